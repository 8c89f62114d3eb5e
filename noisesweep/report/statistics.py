"""The report's statistics. Each is a function of its data alone, so a report repeats exactly."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from noisesweep.digits import number

LEVEL = 0.05  # of every test; intervals cover the rest
ROUNDING = 1e-9  # relative; sums that differ by less are equal


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    def words(self, decimals: int = 2) -> str:
        value, low, high = (number(x, self.high - self.low, decimals).replace("inf", "∞") for x in self)
        return value if math.isnan(self.low) else f"{value} [{low}, {high}]"

    def __str__(self) -> str:
        return self.words()

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, "low": self.low, "high": self.high}


class Bounds(NamedTuple):
    """Of any one run's value."""

    low: float
    high: float

    def around(self, values: ArrayLike) -> "Bounds":
        """Widened to hold these."""
        numbers = present(values)
        return Bounds(float(numbers.min(initial=self.low)), float(numbers.max(initial=self.high)))


def present(values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, float)
    return numbers[~np.isnan(numbers)]


def sem(values: np.ndarray) -> np.ndarray:
    """The standard error of the mean over the first axis; NaN for one run."""
    if len(values) < 2:
        return np.full(values.shape[1:], math.nan)
    varies = np.ptp(values, axis=0) > ROUNDING * np.abs(values).max(axis=0)
    return values.std(axis=0, ddof=1) / math.sqrt(len(values)) * varies


def with_sem(values: np.ndarray, name: str) -> dict[str, Any]:
    """The mean over the first axis ± its standard error, as a figure's columns."""
    mean, error = values.mean(axis=0) if len(values) else math.nan, sem(values)
    return {name: mean, "low": mean - error, "high": mean + error}


def _pearson_quantile(skew: float) -> float:
    """The upper one of a standardised gamma variable, without the overhead of `stats.pearson3`."""
    if abs(skew) < 1e-4:
        return float(special.ndtri(1 - LEVEL / 2))
    shape = 4 / skew**2
    return float(skew / 2 * (special.gammaincinv(shape, 1 - LEVEL / 2 if skew > 0 else LEVEL / 2) - shape))


def _highest_mean(shares: np.ndarray) -> float:
    """Gaffke's upper bound on the mean of values between 0 and 1.

    It is a quantile of the mean of the values and one more at 1, under uniformly random weights. That
    mean's first three moments are known, and the quantile is that of Pearson's curve through them.
    """
    values = np.append(shares, 1)
    count, deviations = len(values), values - values.mean()
    variance = np.mean(squares := deviations * deviations) / (count + 1)
    if variance < ROUNDING**4:
        return 1.0
    skew = 2 * np.mean(squares * deviations) / ((count + 1) * (count + 2)) / variance**1.5
    return min(float(values.mean() + math.sqrt(variance) * _pearson_quantile(skew)), 1.0)


def mean_interval(values: ArrayLike, bounds: Bounds) -> Estimate:
    """The mean of the values that exist, with an interval if there are two or more.

    It needs the bounds, since a sample says nothing of a rare value that it happens to lack.
    """
    numbers = present(values)
    if len(numbers) < 2:
        return Estimate(float(numbers[0]) if len(numbers) else math.nan)
    low, high = bounds.around(numbers)
    mean, span = float(np.clip(numbers.mean(), low, high)), high - low
    if not span:
        return Estimate(mean, low, high)
    least = high - span * _highest_mean((high - numbers) / span)
    most = low + span * _highest_mean((numbers - low) / span)
    return Estimate(mean, min(least, mean), max(most, mean))


def wilson(percent: float, count: int) -> Estimate:
    low, high = stats.binomtest(round(percent / 100 * count), count).proportion_ci(1 - LEVEL, "wilson")
    return Estimate(percent, 100 * low, 100 * high)


def percent_interval(flags: ArrayLike) -> Estimate:
    """The share of true values among those that exist, with Wilson's interval."""
    numbers = present(flags)
    return wilson(100 * float(numbers.mean()), len(numbers)) if len(numbers) else Estimate(math.nan)


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjusted p-values. A NaN is no test, and stays NaN."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: len(present(adjusted))]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def moving_average(values: np.ndarray, window: int) -> np.ndarray:
    """Along the last axis, over full windows."""
    sums = np.insert(values.cumsum(axis=-1), 0, 0, axis=-1)
    return (sums[..., window:] - sums[..., :-window]) / window


def first_true(flags: np.ndarray) -> np.ndarray:
    """Its position along the last axis, or the length of that axis if there is none."""
    return np.insert(flags, flags.shape[-1], True, axis=-1).argmax(axis=-1)


def _first_rise(positions: np.ndarray, curve: np.ndarray, level: float) -> float:
    index = int(first_true(curve >= level))
    if index in (0, len(curve)):
        return math.inf if index else -math.inf
    return float(np.interp(level, curve[index - 1 : index + 1], positions[index - 1 : index + 1]))


def rise_interval(positions: np.ndarray, means: Sequence[Estimate], level: float) -> Estimate:
    """Where the means, interpolated linearly, first reach a level, and where their two bounds do.

    It is -inf if that is at or before the first position, and inf if past the last.
    """
    value, late, early = (_first_rise(positions, curve, level) for curve in np.transpose(means))
    return Estimate(value) if np.isnan(means).any() else Estimate(value, early, late)
