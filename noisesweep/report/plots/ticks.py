"""Ticks that are chosen as the axis is drawn, so that their labels never meet, whatever its size."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import scale, ticker
from matplotlib.axis import Axis, XAxis

from noisesweep.report.plots import text

MOST_TICKS = 8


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
        for bins in (7, 6, 5, 4, 3, 2):
            yield ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=self._whole).tick_values(low, high)

    def _apart(self, ticks: np.ndarray, ends: np.ndarray, inches: float) -> bool:
        shape = self.axis.get_transform()
        gaps = np.diff(shape.transform(ticks)) * inches / np.ptp(shape.transform(ends))
        if not isinstance(self.axis, XAxis):
            return bool((gaps > 0.17).all())
        widths = np.array([text.width(_tick_label(tick), text.SMALL) for tick in ticks])
        return bool((gaps > (widths[1:] + widths[:-1]) / 2 + 0.1).all())

    def _choose(self, low: float, high: float, inches: float) -> list[float]:
        if len(self._places) == 1 and low <= self._places[0] <= high:  # others could be a noise below 0
            return list(self._places)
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
