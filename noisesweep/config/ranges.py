"""The values that a search tries for one key: those it starts from, and those beside a winner."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep
from hydra.errors import HydraException

from noisesweep.errors import NoisesweepError
from noisesweep.rules import Rule

FEWEST_POINTS, MOST_POINTS, POINTS_PER_DECADE = 5, 13, 2  # of an interval, to start from
STRIDE = 2  # values beyond an edge at a time
COUNT_REACH = 4  # times the largest whole number given: more planning or features cost time


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    log: bool


def interval(key: str, values: Sequence[Any]) -> Interval | None:
    """What `interval(low, high)` or `tag(log, interval(low, high))` says, if the values are that text."""
    texts = [value for value in values if isinstance(value, str) and re.search(r"\binterval\s*\(", value)]
    if not texts:
        return None
    forms = "interval(low, high) or tag(log, interval(low, high))"
    try:
        sweep = OverridesParser.create().parse_overrides([f"key={texts[0]}"])[0].value()
    except HydraException:
        sweep = None
    if len(values) > 1 or not isinstance(sweep, IntervalSweep) or sweep.tags - {"log"}:
        raise NoisesweepError(f"{key}={','.join(map(str, values))} cannot be read: write {forms}, alone")
    span = Interval(sweep.start or 0, sweep.end or 0, bool(sweep.tags))
    if not (0 if span.log else -math.inf) < span.low < span.high < math.inf:
        above = ", and above 0" * span.log
        raise NoisesweepError(f"{key}={texts[0]} is not allowed: its ends must be finite and rising{above}")
    return span


@dataclass(frozen=True)
class Range:
    """A key's numbers as steps on a linear or a logarithmic scale."""

    given: tuple[float, ...]  # rising
    rule: Rule
    log: bool
    dense: bool = False  # whether what lies between them is tried too

    @classmethod
    def over(cls, span: Interval, rule: Rule | None) -> "Range":
        ends = cls((span.low, span.high), rule or _undeclared([span.low, span.high], False), span.log, True)
        wanted = 1 + round(POINTS_PER_DECADE * ends._step / math.log(10)) * span.log
        count = min(max(wanted, FEWEST_POINTS), MOST_POINTS)
        spaced = np.geomspace if span.log else np.linspace
        exact = replace(ends, given=tuple(spaced(span.low, span.high, count).tolist()))
        inner = map(exact._rounded, exact.given[1:-1])
        return replace(ends, given=tuple(sorted({*ends.given, *inner})))

    @classmethod
    def through(cls, values: Sequence[Any], rule: Rule | None) -> "Range | None":
        """Of three numbers or more, on the scale that spaces them more evenly."""
        if any(type(value) not in (int, float) for value in values) or len(set(values)) < 3:
            return None
        given = tuple(sorted(set(values)))
        positive = np.array([value for value in given if value > 0], float)
        log = given[0] >= 0 and len(positive) > 2 and _unevenness(np.log(positive)) < _unevenness(positive)
        return cls(given, rule or _undeclared(given, all(value == int(value) for value in given)), log)

    def beside(self, value: float, tried: Iterable[float], widen: bool) -> list[float]:
        """Its neighbours on both sides: values tried already, halfway to those, or past the edge."""
        found, known = [], sorted(tried)
        for side in (-1, 1):
            further = [other for other in known[::side] if (other - value) * side > 0]
            if not further:
                found += [x for x in self.beyond(value, side) if widen and not self._is_dear(x)]
            elif (
                self.dense and abs(gap := self._scaled(further[0]) - self._scaled(value)) > 0.75 * self._step
            ):
                found += [further[0], self._moved(value, gap / 2)]
            else:
                found.append(further[0])
        return found

    def beyond(self, value: float, side: int) -> list[float]:
        """The next values that the setting allows."""
        if self.log and not value:
            return []
        steps = (self._moved(value, side * self._step * count) for count in range(1, STRIDE + 1))
        allowed = (min(max(step, self.rule.low), self.rule.high) for step in steps)
        return [step for step in dict.fromkeys(allowed) if step != value]

    def _is_dear(self, value: float) -> bool:
        return self.rule.kind is int and value > COUNT_REACH * abs(self.given[-1])

    @property
    def _step(self) -> float:
        scaled = [self._scaled(value) for value in self.given if value or not self.log]
        return (scaled[-1] - scaled[0]) / (len(scaled) - 1)

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.log else value

    def _moved(self, value: float, distance: float) -> float:
        return self._rounded(value * math.exp(distance) if self.log else value + distance)

    def _rounded(self, value: float) -> float:
        """To the digits that the step calls for, so that a winner is easy to type."""
        if self.rule.kind is int:
            return round(value)
        if self.log:
            return float(f"{value:.{max(1, math.ceil(1 - math.log10(self._step)))}g}")
        return float(round(value, 1 - math.floor(math.log10(self._step / 2))))


def _unevenness(values: np.ndarray) -> float:
    return float(np.diff(values).max() / np.diff(values).min())


def _undeclared(values: Sequence[float], whole: bool) -> Rule:
    """A plugin's setting with no range of its own stays a count, a fraction or positive if it was one."""
    low = min(values[0], 1) if whole and values[0] >= 0 else 0 if values[0] >= 0 else -math.inf
    return Rule(int if whole else float, low, 1 if values[0] >= 0 and values[-1] <= 1 else math.inf)
