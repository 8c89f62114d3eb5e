"""Reading a map file: plain text, or YAML with a legend and changes over time."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import yaml

from noisesweep import limits
from noisesweep.errors import NoisesweepError
from noisesweep.files import load_yaml, read_text
from noisesweep.rules import FLAG, TEXT, Rule, checked
from noisesweep.world.changes import CHANGE_RULES, conditions_of, nested, timetable
from noisesweep.world.drawn import Drawn
from noisesweep.world.grid import LEGEND, Grid, Kind
from noisesweep.world.legend import check_effects, extended
from noisesweep.world.lost_lines import Comments
from noisesweep.world.regions import read_regions

FILE_RULES = {
    "map": TEXT,
    "legend": Rule(dict),
    "regions": Rule(dict),
    "learning": FLAG,
    "changes": Rule(list),
}


def read_map(path: Path) -> Drawn:
    text = read_text(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        drawn = _read_yaml(text, str(path))
    else:
        drawn = Drawn(((0, parse_grid(text, LEGEND, str(path))),))
    if not any(kind.ends or kind.reward for grid in drawn.grids for _, kind in grid.legend):
        raise NoisesweepError(f"{path}: the map has no goal (G), nor any square with a reward in its legend")
    return drawn


def parse_grid(text: str, legend: dict[str, Kind], name: str, first_line: int = 1, indent: int = 0) -> Grid:
    """Blank lines around the map, margins, trailing spaces and lower case make no difference."""
    lines = [line.rstrip() for line in text.splitlines()]
    filled = [number for number, line in enumerate(lines) if line]
    if not filled:
        raise NoisesweepError(f"{name}: the map is empty")
    block = lines[filled[0] : filled[-1] + 1]
    rows = textwrap.dedent("\n".join(block)).split("\n")
    width, margin = len(rows[0]), indent + len(block[0]) - len(rows[0])
    if sum(map(len, rows)) > limits.STATES:
        raise NoisesweepError(f"{name}: the map has over {limits.STATES:,} squares; draw a smaller one")

    def fault(row: int, column: int, problem: str) -> NoisesweepError:
        place = f"line {first_line + filled[0] + row}, column {margin + column + 1}"
        return NoisesweepError(f"{name}, {place}: {problem}")

    for row, symbols in enumerate(rows):
        for column, symbol in enumerate(symbols):
            if symbol.upper() not in legend:
                raise fault(row, column, f"unknown character {symbol!r}; a map has {' '.join(legend)}")
        if len(symbols) != width:
            problem = f"this row has {len(symbols)} squares, but the first has {width}"
            raise fault(row, min(width, len(symbols)), problem)
    rows = [row.upper() for row in rows]
    grid = Grid(tuple(rows), tuple((symbol, legend[symbol]) for symbol in sorted(set("".join(rows)))))
    if not grid.where("start").any():
        raise NoisesweepError(f"{name}: the map has no start (S)")
    for state, problem in _cut_off(grid) if grid.where("goal").any() else ():
        raise fault(*divmod(state, width), problem)
    return grid


def _cut_off(grid: Grid) -> list[tuple[int, str]]:
    """The goals that no start reaches, then the starts that reach no goal.

    No path leads on through a goal, but goals that touch count as one.
    """
    start, goal = grid.where("start"), grid.where("goal")
    room, patch = (_regions(grid.where(name).reshape(grid.shape)) for name in ("is_floor", "goal"))
    entered = grid.neighbours[np.isin(room, room[start])]
    hopeful = np.isin(room, room[goal[grid.neighbours].any(axis=1)])
    if grid.has_wind:  # which makes some ways one-way
        table = grid.table(0, 0)
        entered, hopeful = table.linked(start), table.linked(goal, backwards=True)
    return [
        (int(state), problem)
        for stranded, problem in (
            (goal & ~np.isin(patch, patch[entered]), "this goal cannot be reached from any start"),
            (start & ~hopeful, "no goal can be reached from this start"),
        )
        for state in np.flatnonzero(stranded)
    ]


def _regions(inside: np.ndarray) -> np.ndarray:
    """A label for each state, shared by the squares `inside` that touch."""
    states = np.arange(inside.size).reshape(inside.shape)
    across, down = inside[:, :-1] & inside[:, 1:], inside[:-1] & inside[1:]
    left = np.concatenate([states[:, :-1][across], states[:-1][down]])
    right = np.concatenate([states[:, 1:][across], states[1:][down]])
    links = scipy.sparse.csr_array((np.ones(len(left)), (left, right)), shape=(states.size, states.size))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]


def _read_yaml(text: str, name: str) -> Drawn:
    content, root = load_yaml(text, name)
    comments = Comments(text, name)
    comments.check_for_entries()
    phases: list[tuple[int, Grid]] = []
    written: dict[str, list[tuple[str, Any]]] = {}  # each legend entry's fields, over all stages
    stages = _stages(content, root, name)
    unit, starts = timetable([stage for stage, _ in stages[1:]], name)
    legend, drawing = LEGEND, _entry(root, "map")[1]
    for start, (stage, node) in zip(starts, stages, strict=True):
        legend = extended(legend, stage.get("legend", {}), name)
        for symbol, fields in stage.get("legend", {}).items():
            written.setdefault(symbol, []).extend(fields.items())
        if "map" in stage:
            key, drawing = _entry(node, "map")
            comments.check_for_rows(key, drawing, legend)
        grid = _parse_drawing(drawing, legend, comments.lines, name)
        _check_case(drawing, written, name)
        if phases and grid.shape != phases[0][1].shape:
            place = f"{name}, line {drawing.start_mark.line + 1}"
            raise NoisesweepError(f"{place}: a changed map must keep the first one's height and width")
        if len(stages) * len(grid.cells) * grid.actions > limits.OUTCOMES:
            raise NoisesweepError(
                f"{name}: its phases have over {limits.OUTCOMES:,} outcomes in all; make fewer changes"
            )
        phases.append((start, grid))
    check_effects(written, [grid for _, grid in phases], name)
    regions = read_regions(stages[0][0].get("regions", {}), [grid for _, grid in phases], name)
    return Drawn(tuple(phases), conditions_of([stage for stage, _ in stages], name), unit, regions)


def _stages(content: Any, root: Any, name: str) -> list[tuple[dict[str, Any], Any]]:
    """The first map and each change: what it says, and its node."""
    first = _checked(FILE_RULES, {} if content is None else content, root, name)
    if "map" not in first:
        raise NoisesweepError(f"{name}: the key map, with the rows as a | block, is missing")
    if len(first.get("changes", [])) > limits.CHANGES:
        raise NoisesweepError(f"{name}: the map has over {limits.CHANGES:,} changes; make fewer")
    stages = [(first, root)]
    for number, change in enumerate(first.get("changes", [])):
        where, node = f"{name}, change {number + 1}", _entry(root, "changes")[1].value[number]
        stages.append((_checked(CHANGE_RULES, nested(change, where), node, where), node))
    return stages


def _checked(rules: dict[str, Rule], content: Any, node: Any, where: str) -> dict[str, Any]:
    """Rows are the text as typed, though YAML would take some for a number."""
    if isinstance(content, dict) and "map" in content:
        rows = _entry(node, "map")[1]
        if not isinstance(rows, yaml.ScalarNode):
            raise NoisesweepError(f"{where}: write `map: |`, and the rows under it with no dashes or quotes")
        content = content | {"map": rows.value}
    return checked(rules, content, where)


def _entry(node: Any, key: str) -> tuple[Any, Any]:
    return next(entry for entry in node.value if entry[0].value == key)


def _parse_drawing(node: Any, legend: dict[str, Kind], lines: list[str], name: str) -> Grid:
    begin, end = node.start_mark, node.end_mark
    if node.style == "|":
        pairs = zip(lines[begin.line + 1 : end.line + 1], node.value.splitlines(), strict=False)
        return parse_grid(
            node.value, legend, name, begin.line + 2, next((len(a) - len(b) for a, b in pairs if b), 0)
        )
    if end.line > begin.line:
        raise NoisesweepError(f"{name}, line {begin.line + 1}: write `map: |`, or YAML joins the rows")
    return parse_grid(node.value, legend, name, begin.line + 1, begin.column + bool(node.style))


def _check_case(drawing: Any, entries: dict[str, Any], name: str) -> None:
    """With g for grass and G for the goal, the grass would be goals."""
    for symbol in set(drawing.value) & entries.keys():
        if symbol != symbol.upper() and symbol.upper() in drawing.value:
            raise NoisesweepError(
                f"{name}, legend entry {symbol}: {symbol} and {symbol.upper()} are one kind of square,"
                " and the map has both; use another character"
            )
