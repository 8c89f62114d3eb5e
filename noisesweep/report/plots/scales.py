"""An axis's scale, limits and ticks. The data decide them, and a baseline only if it lies near."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import scale, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis

from noisesweep.config.report_options import Limits
from noisesweep.report.plots import text
from noisesweep.report.style import LEVELS

FAR = 4  # a baseline, a band or another panel may stretch an axis to so many times its data, and no further
MARGIN = 0.05
MOST_TICKS = 8


def finite(values: Any) -> np.ndarray:
    numbers = np.asarray(values, float).ravel()
    return numbers[np.isfinite(numbers)]


def is_wide(values: np.ndarray, ratio: float) -> bool:
    return bool(len(values) and 0 < ratio * values.min() < values.max())


def _tick_label(value: float, _: Any = None) -> str:
    return f"{value + 0.0:,.9g}".replace("-", "−")


class Ticks(ticker.Locator):
    """The most round numbers whose labels keep apart, or else the `places` of the data if theirs do."""

    axis: Axis

    def __init__(self, places: Sequence[float] = (), whole: bool = False) -> None:
        self._places, self._whole = places, whole
        self._last: tuple[Any, list[float]] = None, []

    def _candidates(self, low: float, high: float) -> Iterator[Any]:
        if len(self._places) <= MOST_TICKS:
            yield self._places
        if self.axis.get_scale() == "log" and high > 4 * low:
            yield from (
                ticker.LogLocator(subs=s, numticks=99).tick_values(low, high) for s in ((1, 2, 5), (1,))
            )
            yield from (ticker.LogLocator(numticks=n).tick_values(low, high) for n in (5, 3))
        elif isinstance(shape := self.axis.get_transform(), scale.SymmetricalLogTransform):
            powers = 10.0 ** np.arange(np.floor(np.log10(shape.linthresh)), np.log10(max(-low, high)) + 1)
            yield from ([*-powers[::-stride], 0, *powers[::-stride]] for stride in (1, 2, 3))
        for bins in (6, 5, 4, 3, 2):
            yield ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=self._whole).tick_values(low, high)

    def _apart(self, ticks: np.ndarray, ends: np.ndarray, inches: float) -> bool:
        shape = self.axis.get_transform()
        gaps = np.diff(shape.transform(ticks)) * inches / np.ptp(shape.transform(ends))
        if not isinstance(self.axis, XAxis):
            return bool((gaps > 0.17).all())
        widths = np.array([text.width(_tick_label(tick), text.SMALL) for tick in ticks])
        return bool((gaps > (widths[1:] + widths[:-1]) / 2 + 0.06).all())

    def _choose(self, low: float, high: float, inches: float) -> list[float]:
        digits = 9 - int(np.log10(high - low)) if self.axis.get_scale() == "linear" else 100
        for candidate in self._candidates(low, high):
            ticks = np.unique([round(float(tick), digits) for tick in candidate if low <= tick <= high])
            if 1 < len(ticks) <= MOST_TICKS and self._apart(ticks, np.array([low, high]), inches):
                return list(ticks)
        return list(ticks[-1:])

    def __call__(self) -> list[float]:
        ax = self.axis.axes
        inches = ax.bbox.size[0 if isinstance(self.axis, XAxis) else 1] / ax.figure.dpi
        question = *sorted(self.axis.get_view_interval()), round(inches, 2)
        if self._last[0] != (asked := (question, self.axis.get_scale())):  # it is asked many times over
            self._last = asked, self._choose(*question)
        return self._last[1]


def tick(axis: Axis, places: Sequence[float] = (), whole: bool = False) -> None:
    axis.set_major_locator(Ticks(places, whole))
    axis.set_major_formatter(_tick_label)
    axis.set_minor_locator(ticker.NullLocator())


@dataclass(frozen=True)
class Scale:
    """Linear or logarithmic. One that must show 0 or less is linear about 0, up to the least other value."""

    name: str = "linear"
    linear_up_to: float = 1

    @classmethod
    def of(cls, log: bool, values: np.ndarray) -> "Scale":
        if not log or not values.any():
            return cls()
        sizes = np.abs(values[values != 0])
        return cls("log") if values.min() > 0 else cls("symlog", max(sizes.min(), sizes.max() / 1e6))

    @property
    def _shape(self) -> Any:
        if self.name == "symlog":
            return scale.SymmetricalLogTransform(10, self.linear_up_to, 0.5)
        return scale.LogTransform(10) if self.name == "log" else scale.LinearScale(None).get_transform()

    def positions(self, values: Any) -> np.ndarray:
        numbers = finite(values)
        return np.asarray(self._shape.transform(numbers[numbers > 0] if self.name == "log" else numbers))

    def values(self, positions: Sequence[float]) -> tuple[float, float]:
        low, high = self._shape.inverted().transform(np.array(positions))
        return low, high

    def apply(self, ax: Axes, which: str) -> None:
        if self.name != "linear":
            options = {"linthresh": self.linear_up_to, "linscale": 0.5} if self.name == "symlog" else {}
            getattr(ax, f"set_{which}scale")(self.name, **options)


@dataclass(frozen=True)
class Span:
    """The part of a scale that an axis shows, as positions on it."""

    scale: Scale
    low: float
    high: float

    @classmethod
    def of(cls, data: pd.DataFrame, y: str, scale: Scale) -> "Span":
        """The data, and then whichever bands and baselines leave them room enough."""
        means = finite(data[y]) if data[y].notna().any() else finite([*finite(data.filter(list(LEVELS))), 1])
        reach = FAR * max(np.ptp(means), np.abs(means).max()) if scale.name == "linear" else 0
        bands, reach = finite(data.filter(["low", "high"])), reach or np.inf
        # An interval that allows for a run as bad as chance can be as far off as chance is.
        near = bands[(bands >= means.min() - reach) & (bands <= means.max() + reach)]
        shown = scale.positions([*means, *near])
        span = own = cls(scale, shown.min(), shown.max())
        baselines = [scale.positions(data[name]) for name in LEVELS if name in data]
        for wider in sorted((own._over(each) for each in baselines), key=lambda each: each.size):
            if (both := span._over([wider.low, wider.high])).size <= FAR * (own.size or span.size or np.inf):
                span = both
        return span

    @property
    def size(self) -> float:
        size = self.high - self.low
        return size if size > 1e-9 * max(abs(self.low), abs(self.high)) else 0

    def _over(self, positions: Any) -> "Span":
        return replace(self, low=min([self.low, *positions]), high=max([self.high, *positions]))

    def limits(self, chosen: Limits, below: float = 0, above: float = 0) -> tuple[float, float]:
        """With margins, and these further shares of the axis kept clear, unless the user chose an end."""
        given = [None if end is None else self.scale.positions([end])[0] for end in chosen]
        low, high = (
            own if end is None else end for own, end in zip((self.low, self.high), given, strict=True)
        )
        size = replace(self, low=low, high=high).size or abs(high) or 1
        low, high = (min(low, high), high) if given[0] is None else (low, max(low, high))
        whole = size / max(1 - 2 * MARGIN - below - above, 0.3)
        least, most = self.scale.values([low - (MARGIN + below) * whole, high + (MARGIN + above) * whole])
        return least if chosen[0] is None else chosen[0], most if chosen[1] is None else chosen[1]


def spans(panels: Sequence[pd.DataFrame], y: str, scale: Scale) -> list[Span]:
    """One for all panels, unless their baselines differ and that would flatten one of them."""
    own, common = [Span.of(rows, y, scale) for rows in panels], Span.of(pd.concat(panels), y, scale)
    worlds = {np.unique(finite(rows.filter(list(LEVELS)))).tobytes() for rows in panels}
    shared = len(worlds) == 1 or common.size <= FAR * min(span.size for span in own)
    return [common] * len(panels) if shared else own
