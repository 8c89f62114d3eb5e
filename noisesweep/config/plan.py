"""A plan: which runs a command asks for, and where they are to be done."""

import hashlib
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noisesweep.config.cell import Cell
from noisesweep.config.settings import LAUNCH_RULES, column
from noisesweep.config.study import Study
from noisesweep.seeds import Seeds


@dataclass(frozen=True)
class Search:
    """Cells that differ only in the tuned keys, of which one will be reported."""

    candidates: tuple[Cell, ...]
    keys: tuple[str, ...]
    runs: int
    metric: str | None
    start: int


@dataclass(frozen=True)
class Job:
    cell: Cell  # under a search, its first candidate until the winner is known
    seeds: Seeds
    search: Search | None = None


@dataclass(frozen=True)
class Plan:
    jobs: tuple[Job, ...]
    study: Study
    output: Path
    workers: int | None
    slurm: Mapping[str, Any] | None  # the launcher's settings, if it is Slurm
    overrides: tuple[str, ...]
    config_dir: str | None

    @property
    def name(self) -> str:
        """Of its report: the study's own name only if nothing that matters is overridden."""
        keyed = [(word.lstrip("+").partition("=")[0], word.lstrip("+")) for word in self.overrides]
        words = sorted(
            w for key, w in keyed if key not in (*LAUNCH_RULES, "study") and not key.startswith("hydra")
        )
        if not words:
            return self.study.name or "default"
        slug = re.sub(r"[^A-Za-z0-9.]+", "-", " ".join([self.study.name or "", *words])).strip("-.")
        return f"{slug[:60]}-{hashlib.sha256(repr(words).encode()).hexdigest()[:6]}"

    def command(self, module: str = "noisesweep") -> str:
        folder = ["--config-dir", self.config_dir] if self.config_dir else []
        return shlex.join(["python", "-m", module, *self.overrides, *folder])


def varying(cells: Sequence[Cell]) -> list[str]:
    """The keys that tell cells apart, leaving out any that merely follows from those before it."""
    first = ["env", "env.map", "agent", "agent.lambda", "perception", "protocol", "noise"]
    keys = dict.fromkeys([*first, *(key for cell in cells for key in cell.description)])
    ranked = sorted(
        keys, key=lambda key: (key not in first, key not in ("noise.sigma", "noise.T", "noise.drift"))
    )
    axes: list[str] = []
    labels: list[tuple[Any, ...]] = [()] * len(cells)
    for key in ranked:
        finer = [(*label, cell[key]) for label, cell in zip(labels, cells, strict=True)]
        if len(set(finer)) > len(set(labels)):
            axes, labels = [*axes, key], finer
    return axes


def show(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def label(cell: Cell, keys: Sequence[str]) -> str:
    shown = [key for key in keys or ("env", "agent") if cell[key] is not None]
    return " ".join(f"{column(key)}={show(cell[key])}" for key in shown)
