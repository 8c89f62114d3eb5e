"""A search: the `tune.` keys of one cell of a sweep, and the candidates that they give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from noisesweep import limits
from noisesweep.config.cell import Cell
from noisesweep.config.layers import Axes, Values, rule_of, within
from noisesweep.config.ranges import Range, interval
from noisesweep.config.resolve import Resolved
from noisesweep.config.settings import SETTINGS
from noisesweep.rules import Rule


def first_values(key: str, values: list[Any]) -> list[Any]:
    """Those that a search starts from."""
    span = interval(key, values)
    return list(Range.over(span, rule_of(key)).given) if span else values


def _rule(cell: Cell, key: str) -> Rule | None:
    declared = (code.settings.get(key) for code in cell.code.values())
    return next((setting.rule for setting in declared if setting), rule_of(key))


@dataclass(frozen=True, eq=False)
class Search:
    """Cells that differ only in the tuned keys, of which one will be reported."""

    candidates: tuple[Cell, ...]  # to start from
    written: Mapping[str, Any]  # by tuned key: its list, or the text of its interval
    ranges: Mapping[str, Range]  # of the keys that can take other values
    resolve: Callable[[Values], Resolved] = field(repr=False)
    widen: bool
    metric: str | None
    start: int
    runs: int | None = None
    per_candidate: int = SETTINGS["tuning.per_candidate"].default
    older: bool = False  # whether it is retraced as an older version ran it

    @classmethod
    def of(cls, found: Sequence[Resolved], tuned: Axes, resolve: Callable[[Values], Resolved]) -> "Search":
        cells = tuple({each.cell.id: each.cell for each in found}.values())
        written, ranges = {}, {}
        for key, values in tuned.items():
            span, rule = interval(key, values), _rule(cells[0], key)
            written[key] = values[0] if span else values
            if numbers := Range.over(span, rule) if span else Range.through(values, rule):
                ranges[key] = numbers
        return cls(cells, written, ranges, resolve, **within(found[0].values, "tuning", "the search"))

    def changed(self, cell: Cell, key: str, value: Any) -> Cell:
        point = {other: cell[other] for other in self.keys if other in cell.settings}
        return self.resolve(point | {key: value}).cell

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self.written)

    @property
    def budget(self) -> int:
        """Of the first pass, unless `runs` bounds all passes together."""
        return self.runs or min(self.per_candidate * len(self.candidates), limits.RUNS_PER_CELL)
