"""Reading a map file: plain text, or YAML with a legend and changes over time."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from noisesweep import limits
from noisesweep.errors import NoisesweepError
from noisesweep.files import load_yaml, read_text
from noisesweep.rules import FLAG, FRACTION, NUMBER, TEMPERATURE, TEXT, Rule, checked
from noisesweep.world.grid import LEGEND, MOVES, Grid, Kind

Phases = tuple[tuple[int, Grid], ...]  # each grid, and the episodes finished when it takes over

KIND_RULES = {
    **dict.fromkeys(["wall", "start", "goal", "terminal", "restart", "heated"], FLAG),
    "reward": NUMBER,
    "temperature": TEMPERATURE,
    "drift": Rule(str, choices=tuple(MOVES)),
    "drift_probability": FRACTION,
}
FILE_RULES = {"map": TEXT, "legend": Rule(dict), "changes": Rule(list)}
CHANGE_RULES = {"episode": Rule(int, 1, limits.STEPS), "map": TEXT, "legend": Rule(dict)}


def read_map(path: Path) -> Phases:
    text = read_text(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        return _read_yaml(text, str(path))
    return ((0, parse_grid(text, LEGEND, str(path))),)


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
        raise NoisesweepError(f"{name}: the map has over {limits.STATES:,} cells; draw a smaller one")

    def fault(row: int, column: int, problem: str) -> NoisesweepError:
        place = f"line {first_line + filled[0] + row}, column {margin + column + 1}"
        return NoisesweepError(f"{name}, {place}: {problem}")

    for row, symbols in enumerate(rows):
        for column, symbol in enumerate(symbols):
            if symbol.upper() not in legend:
                raise fault(row, column, f"unknown character {symbol!r}; a map has {' '.join(legend)}")
        if len(symbols) != width:
            problem = f"this row has {len(symbols)} cells, but the first has {width}"
            raise fault(row, min(width, len(symbols)), problem)
    rows = [row.upper() for row in rows]
    grid = Grid(tuple(rows), tuple((symbol, legend[symbol]) for symbol in sorted(set("".join(rows)))))
    for role, symbol in (("start", "S"), ("goal", "G")):
        if not grid.where(role).any():
            raise NoisesweepError(f"{name}: the map has no {role} ({symbol})")
    for state, problem in _cut_off(grid):
        raise fault(*divmod(state, width), problem)
    return grid


def _cut_off(grid: Grid) -> list[tuple[int, str]]:
    """The goals that no start reaches, then the starts that reach no goal.

    No path leads on through a goal, but goals that touch count as one.
    """
    start, goal = grid.where("start"), grid.where("goal")
    room, patch = (_regions(grid.where(name).reshape(grid.shape)) for name in ("is_floor", "goal"))
    entered = grid.neighbours[np.isin(room, room[start])]
    beside_a_goal = goal[grid.neighbours].any(axis=1)
    return [
        (int(state), problem)
        for stranded, problem in (
            (goal & ~np.isin(patch, patch[entered]), "this goal cannot be reached from any start"),
            (start & ~np.isin(room, room[beside_a_goal]), "no goal can be reached from this start"),
        )
        for state in np.flatnonzero(stranded)
    ]


def _regions(inside: np.ndarray) -> np.ndarray:
    """A label for each state, shared by the cells `inside` that touch."""
    states = np.arange(inside.size).reshape(inside.shape)
    across, down = inside[:, :-1] & inside[:, 1:], inside[:-1] & inside[1:]
    left = np.concatenate([states[:, :-1][across], states[:-1][down]])
    right = np.concatenate([states[:, 1:][across], states[1:][down]])
    links = sparse.csr_array((np.ones(len(left)), (left, right)), shape=(states.size, states.size))
    return csgraph.connected_components(links, directed=False)[1]


def _read_yaml(text: str, name: str) -> Phases:
    content, root = load_yaml(text, name)
    first = checked(FILE_RULES, {} if content is None else content, name)
    if "map" not in first:
        raise NoisesweepError(f"{name}: the key map, with the rows as a | block, is missing")
    stages: list[tuple[dict[str, Any], Any]] = [(first | {"episode": 0}, root)]
    for number, change in enumerate(first.get("changes", [])):
        where = f"{name}, change {number + 1}"
        change = checked(CHANGE_RULES, change, where)
        if change.get("episode", 0) <= stages[-1][0]["episode"]:
            raise NoisesweepError(f"{where}: it needs an episode, later than the change before it")
        stages.append((change, _child(root, "changes").value[number]))

    phases: list[tuple[int, Grid]] = []
    legend, drawing = LEGEND, _child(root, "map")
    for stage, node in stages:
        legend = _extended(legend, stage.get("legend", {}), name)
        drawing = _child(node, "map") or drawing
        grid = _parse_drawing(drawing, legend, text, name)
        if phases and grid.shape != phases[0][1].shape:
            place = f"{name}, line {drawing.start_mark.line + 1}"
            raise NoisesweepError(f"{place}: a changed map must keep the first one's height and width")
        phases.append((stage["episode"], grid))
    return tuple(phases)


def _child(node: Any, key: str) -> Any:
    return next((value for name, value in node.value if name.value == key), None)


def _parse_drawing(node: Any, legend: dict[str, Kind], text: str, name: str) -> Grid:
    begin, end = node.start_mark, node.end_mark
    if node.style == "|":
        lines = text.splitlines()[begin.line + 1 :]
        margins = (len(a) - len(b) for a, b in zip(lines, node.value.splitlines(), strict=False) if b)
        return parse_grid(node.value, legend, name, begin.line + 2, next(margins, 0))
    if end.line > begin.line:
        raise NoisesweepError(f"{name}, line {begin.line + 1}: write `map: |`, or YAML joins the rows")
    return parse_grid(node.value, legend, name, begin.line + 1, begin.column + bool(node.style))


def _extended(legend: dict[str, Kind], entries: dict[Any, Any], name: str) -> dict[str, Kind]:
    """Entries add kinds of cell, or alter the fields of known ones."""
    changed: dict[str, Kind] = {}
    for key, entry in entries.items():
        symbol, where = str(key).upper(), f"{name}, legend entry {key}"
        if len(symbol) != 1 or symbol.isspace() or symbol in changed:
            raise NoisesweepError(f"{where}: a kind is one character, the same in either case")
        kind = replace(legend.get(symbol, Kind()), **checked(KIND_RULES, entry, where))
        if kind.wall + kind.start + kind.ends + kind.restart > 1:
            raise NoisesweepError(f"{where}: wall, start, goal or terminal, and restart exclude each other")
        if kind.drift_probability is not None and not kind.drift:
            raise NoisesweepError(f"{where}: drift_probability needs a drift direction")
        changed[symbol] = kind
    return legend | changed
