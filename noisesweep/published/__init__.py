"""The numbers that the two papers print.

- `lee`: Tables 1 to 4 of H. Lee, "Exploring the Noise Resilience of Successor Features and
  Predecessor Features Algorithms in One and Two-Dimensional Environments" (journal version:
  Sensors 25(3):979, 2025).
- `larchenko_table1`, `larchenko_table2`, `larchenko_2d`: the tables, and the 2D figures in the
  text, of M. A. Larchenko and V. V. Palyulin's poster "First-passage bias of learning in stochastic
  environments" (full paper: arXiv 2110.02129).
"""

import csv
from functools import cache
from pathlib import Path


def path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.csv")


@cache
def rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(path(name).read_text(encoding="utf-8").splitlines()))
