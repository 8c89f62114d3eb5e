"""Plain-text tables and quantities."""

import math
import shutil
import sys
from collections.abc import Sequence
from operator import or_

from noisesweep.config.cell import Cell
from noisesweep.config.naming import telling_keys, world_key
from noisesweep.config.plan import show
from noisesweep.config.settings import column
from noisesweep.digits import counted as counted
from noisesweep.digits import number as number

MOST_ROWS = 100
WIDTH = 160  # characters, where the output is no terminal

Row = dict[str, str]


def _lines(rows: Sequence[Row]) -> list[str]:
    """Columns with nothing in them are left out."""
    names = [
        name for name in dict.fromkeys(k for row in rows for k in row) if any(row.get(name) for row in rows)
    ]
    lines = [names, *([row.get(name) or "-" for name in names] for row in rows)]
    widths = [max(map(len, entries)) for entries in zip(*lines, strict=True)]
    return [
        "  ".join(entry.rjust(width) for entry, width in zip(line, widths, strict=True)) for line in lines
    ]


def print_table(rows: Sequence[Row], left_out: int = 0) -> None:
    print(*_lines(rows), sep="\n")
    if left_out > 0:
        print(f"and {counted(left_out, 'more condition')}")


def print_side_by_side(labels: Sequence[Row], rows: Sequence[Sequence[Row]], left_out: int = 0) -> None:
    """Each row is groups of columns. Those that the terminal has no room for go on in a table below."""
    width, tables = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH, [labels]
    for group in (group for group in zip(*rows, strict=True) if any(group)):
        wider = list(map(or_, tables[-1], group))
        if tables[-1] is labels or len(_lines(wider)[0]) <= width:
            tables[-1] = wider
        else:
            tables.append(list(map(or_, labels, group)))
    for table in tables:
        print_table(table, left_out)
        print()


def cell_columns(cells: Sequence[Cell], also: Sequence[str] = ()) -> list[dict[str, str]]:
    keys = dict.fromkeys([world_key(cells), "agent", *telling_keys(cells), *also])
    return [{column(key): show(cell[key]) for key in keys} for cell in cells]


def size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{math.ceil(count / 1e6)} MB"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
