"""An axis's scale and limits. The data decide them, and a baseline only if it lies near."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import scale
from matplotlib.axes import Axes

from noisesweep.config.report_options import Limits
from noisesweep.report.style import LEVELS

FAR = 4  # a baseline, a band or another panel may stretch an axis to so many times its data, and no further
MARGIN = 0.05


def finite(values: Any) -> np.ndarray:
    numbers = np.asarray(values, float).ravel()
    return numbers[np.isfinite(numbers)]


def is_wide(values: np.ndarray, ratio: float) -> bool:
    return bool(len(values) and 0 < ratio * values.min() < values.max())


def _extent(data: pd.DataFrame, y: str, means: np.ndarray) -> float:
    """Of the means. It leaves out an interval's longer arm, which may stand for a run that no seed showed."""
    arms = finite(data.filter(["low", "high"]).sub(data[y].to_numpy(), axis=0).abs().min(axis=1))
    context = max(np.ptp([*means, *finite(data.filter(list(LEVELS)))]) / 2, arms.max(initial=0))
    return float(max(np.ptp(means), min(context, np.abs(means).max())))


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
        reach = FAR * _extent(data, y, means) if scale.name == "linear" else 0
        bands, reach = finite(data.filter(["low", "high"])), reach or np.inf
        # An interval that allows for a run as bad as chance can be as far off as chance is.
        near = bands[(bands >= means.min() - reach) & (bands <= means.max() + reach)]
        cut = np.clip(bands, means.min() - (spread := np.ptp([*means, *near])) / 2, means.max() + spread / 2)
        shown = scale.positions([*means, *near, *cut])
        span = own = cls(scale, shown.min(), shown.max())
        baselines = [scale.positions(data[name]) for name in LEVELS if name in data]
        for wider in sorted((own.over(each) for each in baselines), key=lambda each: each.size):
            if (both := span.over([wider.low, wider.high])).size <= FAR * (own.size or span.size or np.inf):
                span = both
        return span

    @property
    def size(self) -> float:
        size = self.high - self.low
        return size if size > 1e-9 * max(abs(self.low), abs(self.high)) else 0

    def over(self, positions: Any) -> "Span":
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
    """One for all, unless that would flatten a panel from data to baselines. Then one for each world."""
    common, own = Span.of(pd.concat(panels), y, scale), [Span.of(rows, y, scale) for rows in panels]
    baselines = [tuple(np.unique(scale.positions(rows.filter(list(LEVELS))))) for rows in panels]
    if not any(baselines) or all(
        common.size <= FAR * span.over(each).size for span, each in zip(own, baselines, strict=True)
    ):
        return [common] * len(panels)
    alike: dict[tuple[float, ...], list[pd.DataFrame]] = {}
    for each, rows in zip(baselines, panels, strict=True):
        alike.setdefault(each, []).append(rows)
    shared = {each: Span.of(pd.concat(frames), y, scale) for each, frames in alike.items()}
    return [shared[each] for each in baselines]
