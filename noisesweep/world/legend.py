"""A map's legend: the kinds of square that its entries make, and the entries that would do nothing."""

from dataclasses import replace
from typing import Any

from noisesweep import limits
from noisesweep.errors import NoisesweepError
from noisesweep.rules import FLAG, FRACTION, TEMPERATURE, Rule, checked
from noisesweep.world.grid import LEGEND, MOVES, Grid, Kind
from noisesweep.world.rewards import RewardRule

KIND_RULES = {
    **dict.fromkeys(["wall", "start", "goal", "terminal", "restart", "heated"], FLAG),
    "reward": RewardRule(float),
    "temperature": TEMPERATURE,
    "drift": Rule(str, choices=tuple(MOVES)),
    "drift_probability": FRACTION,
    "wind": Rule(str, choices=tuple(MOVES)),
    "wind_strength": Rule(float, 0, limits.STATES),
}


def extended(legend: dict[str, Kind], entries: dict[str, Any], name: str) -> dict[str, Kind]:
    """Entries add kinds of square, or alter the fields of known ones."""
    changed: dict[str, Kind] = {}
    for key, entry in entries.items():
        symbol, where = key.upper(), f"{name}, legend entry {key!r}"
        if len(symbol) != 1 or symbol.isspace() or symbol in changed:
            raise NoisesweepError(f"{where}: a kind is one character, the same in either case")
        kind = replace(legend.get(symbol, Kind()), **checked(KIND_RULES, entry, where))
        if kind.wall + kind.start + kind.ends + kind.restart > 1:
            raise NoisesweepError(f"{where}: wall, start, goal or terminal, and restart exclude each other")
        if kind.drift_probability is not None and not kind.drift:
            raise NoisesweepError(f"{where}: drift_probability needs a drift direction")
        if kind.wind_strength is not None and not kind.wind:
            raise NoisesweepError(f"{where}: wind_strength needs a wind direction")
        changed[symbol] = kind
    return legend | changed


def check_effects(written: dict[str, list[tuple[str, Any]]], grids: list[Grid], name: str) -> None:
    """Refuse a field that its author wrote for squares on which, in every phase, it would be ignored."""
    drawn: dict[str, set[Kind]] = {}
    for symbol, kind in {entry for grid in grids for entry in grid.legend}:
        drawn.setdefault(symbol, set()).add(kind)
    all_heated = not any(grid.has_heat for grid in grids)
    for key, fields in written.items():
        kinds = drawn.get(key.upper(), set())
        floor = any(kind.is_floor for kind in kinds)
        was_heated = LEGEND.get(key.upper(), Kind()).heated
        for field, value in fields if kinds else ():
            if field == "reward" and value and all(kind.wall for kind in kinds):
                problem = "a wall is never entered, so its reward would never be paid"
            elif field in ("heated", "temperature", "drift", "wind") and value and not floor:
                problem = f"{field} applies to actions taken from a square, and none is taken from these"
            elif field in ("drift", "wind") and value not in list(MOVES)[: grids[0].actions]:
                problem = f"a map of one row has no {value} {'to drift' if field == 'drift' else 'for wind'}"
            elif field == "heated" and not (value or was_heated) and all_heated and _takes_heat(kinds):
                problem = "noise.T heats all the floor of a map with no heated square; write temperature: 0"
            else:
                continue
            raise NoisesweepError(f"{name}, legend entry {key!r}: {problem}")


def _takes_heat(kinds: set[Kind]) -> bool:
    return any(kind.is_floor and kind.temperature is None for kind in kinds)
