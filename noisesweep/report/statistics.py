"""The report's statistics. Each is a function of its data alone, so a report repeats exactly."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

LEVEL = 0.05  # of every test; intervals cover the rest
RESAMPLES = 2000
RESAMPLED_AT_ONCE = 2_000_000  # values


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    def __format__(self, spec: str) -> str:
        value, low, high = (format(number, spec or ",.2f").replace("inf", "∞") for number in self)
        return value if math.isnan(self.low) else f"{value} [{low}, {high}]"

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, "low": self.low, "high": self.high}


def present(values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, float)
    return numbers[~np.isnan(numbers)]


def sem(values: np.ndarray) -> np.ndarray:
    """The standard error of the mean over the first axis; NaN for one run."""
    if len(values) < 2:
        return np.full(values.shape[1:], math.nan)
    return values.std(axis=0, ddof=1) / math.sqrt(len(values))


def _tail(count: int) -> float:
    """Percentile intervals are too narrow for few runs, so they are expanded (Hesterberg 2015)."""
    return float(stats.norm.cdf(math.sqrt(count / (count - 1)) * stats.t.ppf(LEVEL / 2, count - 1)))


def _resampled_means(values: np.ndarray) -> np.ndarray:
    """Runs are on the last axis, which becomes the resamples."""
    return stats.bootstrap(
        (values,),
        np.mean,
        n_resamples=RESAMPLES,
        batch=max(1, RESAMPLED_AT_ONCE // values.size),
        axis=-1,
        method="percentile",
        rng=np.random.default_rng(0),
    ).bootstrap_distribution


def _with_interval(value: float, resampled: np.ndarray, count: int) -> Estimate:
    tail = _tail(count)
    return Estimate(value, *map(float, np.quantile(resampled, [tail, 1 - tail], method="inverted_cdf")))


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of the values that exist, with a bootstrap interval if there are two or more."""
    numbers = present(values)
    if len(numbers) < 2:
        return Estimate(float(numbers[0]) if len(numbers) else math.nan)
    return _with_interval(float(numbers.mean()), _resampled_means(numbers), len(numbers))


def wilson(percent: float, count: int) -> Estimate:
    low, high = stats.binomtest(round(percent / 100 * count), count).proportion_ci(1 - LEVEL, "wilson")
    return Estimate(percent, 100 * low, 100 * high)


def percent_interval(flags: ArrayLike) -> Estimate:
    """The share of true values among those that exist, with Wilson's interval."""
    numbers = present(flags)
    return wilson(100 * float(numbers.mean()), len(numbers)) if len(numbers) else Estimate(math.nan)


def paired_p(differences: ArrayLike) -> float:
    """The two-sided p-value of the paired t-test."""
    numbers = present(differences)
    if len(numbers) < 2:
        return math.nan
    if not (error := float(sem(numbers))):
        # With no spread there is no t, so the signs alone speak.
        return 1.0 if numbers[0] == 0 else 0.5 ** (len(numbers) - 1)
    return float(2 * stats.t.sf(abs(numbers.mean()) / error, len(numbers) - 1))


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


def survival(times: np.ndarray, crossed: np.ndarray) -> tuple[np.ndarray, ...]:
    """Kaplan and Meier's share that has yet to cross: the times, the share, and Greenwood's bounds."""
    curve = stats.ecdf(stats.CensoredData.right_censored(times, ~crossed)).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # no bounds once all have crossed
        bounds = curve.confidence_interval(1 - LEVEL)
    low, high = (np.nan_to_num(bound.probabilities) for bound in (bounds.low, bounds.high))
    return curve.quantiles, curve.probabilities, low, high


def censored_median(times: np.ndarray, crossed: np.ndarray) -> Estimate:
    """The time by which half have crossed; infinite where that lies beyond what was watched."""
    moments, *shares = survival(times, crossed)
    medians = [float(np.append(moments, math.inf)[first_true(share <= 0.5 + 1e-12)]) for share in shares]
    return Estimate(*medians[: 3 if len(times) > 1 else 1])


def _first_rise(positions: np.ndarray, curve: np.ndarray, level: float) -> float:
    index = int(first_true(curve >= level))
    if index in (0, len(curve)):
        return math.inf if index else -math.inf
    return float(np.interp(level, curve[index - 1 : index + 1], positions[index - 1 : index + 1]))


def rise_interval(positions: np.ndarray, values: np.ndarray, level: float) -> Estimate:
    """Where the mean of `values` (by position and seed) first reaches a level, by linear interpolation.

    It is -inf if that is at or before the first position, and inf if past the last. A seed is
    resampled at all positions together, since they share its random numbers.
    """
    value = _first_rise(positions, values.mean(axis=1), level)
    if values.shape[1] < 2:
        return Estimate(value)
    resampled = [_first_rise(positions, curve, level) for curve in _resampled_means(values).T]
    return _with_interval(value, np.array(resampled), values.shape[1])
