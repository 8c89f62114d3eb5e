"""Tests of weighted sums of means, such as a difference or an interaction, on runs paired by seed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, special

from noisesweep.report.statistics import LEVEL, ROUNDING, Bounds, Estimate, mean_interval

MINUS = (1, -1)
DIFFERENCE_OF_DIFFERENCES = (1, -1, -1, 1)


class Test(NamedTuple):
    F: float = math.nan
    df1: float = math.nan
    df2: float = math.nan
    p: float = math.nan


class Difference(NamedTuple):
    means: tuple[float, ...]  # of each sample, over the runs that were used
    pairs: int  # 0 if the samples are compared as independent
    estimate: Estimate  # with the interval of the test
    guarded: Estimate  # with one that allows for runs that no seed showed
    effect_size: float  # in standard deviations of one seed's difference
    p: float

    def columns(self) -> dict[str, float]:
        guarded = {"guarded_low": self.guarded.low, "guarded_high": self.guarded.high}
        known = {} if math.isnan(self.guarded.value) else guarded
        return self.estimate.columns("difference") | known | {"effect_size": self.effect_size, "p": self.p}


class _Block(NamedTuple):
    """Samples that have the same seeds."""

    members: list[int]
    sums: np.ndarray  # by seed and weighted sum


def _matched(samples: Sequence[pd.Series]) -> list[pd.Series]:
    """On the seeds that all have, unless that would lose over half of even the smallest sample."""
    samples = [sample.dropna() if sample.hasnans else sample for sample in samples]
    shared, fewest = samples[0].index, min(map(len, samples))
    for sample in samples:
        shared = shared if shared.equals(sample.index) else shared.intersection(sample.index)
    if len(shared) < max(fewest / 2, min(fewest, 2)):
        return samples
    return [sample if len(sample) == len(shared) else sample.loc[shared] for sample in samples]


def _blocks(samples: Sequence[pd.Series], weights: np.ndarray) -> list[_Block]:
    groups: dict[int, list[int]] = {}
    for place, sample in enumerate(samples):
        first = next((other for other in groups if samples[other].index.equals(sample.index)), place)
        groups.setdefault(first, []).append(place)
    blocks = []
    for members in groups.values():
        values = np.array([samples[member].to_numpy() for member in members])
        sums = (weights[:, members] @ values).T
        sums[np.abs(sums) <= ROUNDING * np.abs(values).max(initial=0)] = 0
        blocks.append(_Block(members, sums))
    return blocks


def _least_p(blocks: Sequence[_Block]) -> float:
    """The chance of the most extreme arrangement: that all signs agree, or that groups do not overlap.

    No test of exchangeable runs can go under it, while F grows without limit as the spread vanishes.
    """
    if len(blocks) == 1:
        return float(2 * 0.5 ** int(np.count_nonzero(blocks[0].sums.any(axis=1))))
    counts = [len(block.sums) for block in blocks]
    return float(2 / special.comb(sum(counts), min(counts)))


def _test(blocks: Sequence[_Block]) -> Test:
    """Box's F, which assumes no equal variances. For one sum it is the paired t-test, or Welch's."""
    if min(len(block.sums) for block in blocks) < 2:
        return Test()
    scale = max(np.abs(block.sums).max() for block in blocks) or 1  # squares of squares would overflow
    scaled = [block.sums / scale for block in blocks]
    size = float(np.sum(np.sum([sums.mean(axis=0) for sums in scaled], axis=0) ** 2))
    errors = [np.atleast_2d(np.cov(sums.T)) / len(sums) for sums in scaled]
    least, total = min(max(_least_p(blocks), float(np.finfo(float).tiny)), 1), np.sum(errors, axis=0)
    if max(np.ptp(sums, axis=0).max() for sums in scaled) <= ROUNDING:
        return Test(p=least if size > ROUNDING**2 else 1)
    variance = float(np.trace(total))
    df1 = variance**2 / np.sum(total**2)
    df2 = variance**2 / sum(np.sum(e**2) / (len(sums) - 1) for e, sums in zip(errors, scaled, strict=True))
    return Test(size / variance, df1, df2, max(float(special.fdtrc(df1, df2, size / variance)), least))


def _guarded(blocks: Sequence[_Block], weights: Sequence[int], bounds: Sequence[Bounds]) -> Estimate:
    ends = np.sort(np.multiply(bounds, np.array(weights)[:, None]))
    parts = [mean_interval(block.sums, Bounds(*ends[block.members].sum(axis=0))) for block in blocks]
    return Estimate(*map(float, np.sum(parts, axis=0)))


def difference(
    samples: Sequence[pd.Series], weights: Sequence[int] = MINUS, bounds: Sequence[Bounds] = ()
) -> Difference:
    """Of values by seed. Its interval excludes 0 exactly if p is under LEVEL, and needs some spread."""
    samples = _matched(samples)
    blocks = _blocks(samples, np.array([weights], float))
    means = tuple(float(s.to_numpy().mean()) if len(s) else math.nan for s in samples)
    value = math.nan if np.isnan(means).any() else float(sum(block.sums.mean() for block in blocks))
    test, estimate, effect = _test(blocks), Estimate(value), math.nan
    if not math.isnan(test.df2):
        spreads = [float(block.sums.std(ddof=1)) for block in blocks]
        error = math.hypot(*(s / math.sqrt(len(b.sums)) for s, b in zip(spreads, blocks, strict=True)))
        reach = error * float(special.stdtrit(test.df2, 1 - LEVEL / 2))
        ends = [value - reach, value + reach, *[0.0] * (test.p >= LEVEL)]
        estimate, effect = Estimate(value, min(ends), max(ends)), value / math.hypot(*spreads)
    guarded = _guarded(blocks, weights, bounds) if bounds else Estimate(math.nan)
    return Difference(means, len(samples[0]) * (len(blocks) == 1), estimate, guarded, effect, test.p)


def interaction(samples: Sequence[Sequence[pd.Series]]) -> tuple[int, Test]:
    """Whether rows respond alike to the columns, and the number of seeds on which they are paired."""
    weights = np.kron(linalg.helmert(len(samples)), linalg.helmert(len(samples[0])))
    blocks = _blocks(_matched([sample for row in samples for sample in row]), weights)
    return len(blocks[0].sums) * (len(blocks) == 1), _test(blocks)
