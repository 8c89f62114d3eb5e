"""Differences and interactions, against SciPy and by seeded simulation."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from noisesweep.report import paired
from noisesweep.report.statistics import Bounds


def runs(values, start=0):
    return pd.Series(np.asarray(values, float), range(start, start + len(values)))


def from_zero(values):
    return paired.difference([runs(values), runs(np.zeros(len(values)))])


@pytest.mark.parametrize("scale", [1, 1e-100, 1e100])
def test_shared_seeds_give_the_paired_t_test_and_its_interval(scale):
    first, second = np.random.default_rng(0).normal([[1], [0.5]], 1, (2, 30))
    found = paired.difference([runs(first * scale), runs(np.append(second, [99] * 40) * scale)])
    expected = stats.ttest_rel(first, second)
    assert (found.pairs, found.p) == (30, pytest.approx(expected.pvalue))
    assert np.divide(found.estimate[1:], scale) == pytest.approx(expected.confidence_interval())
    assert np.divide(found.means, scale) == pytest.approx([first.mean(), second.mean()])
    assert found.effect_size == pytest.approx(expected.statistic / math.sqrt(30))


@pytest.mark.parametrize("start", [28, 100])
def test_seeds_that_are_hardly_shared_give_welchs_test_on_all_runs(start):
    random = np.random.default_rng(1)
    first, second = random.normal(1, 1, 30), random.normal(0, 3, 12)
    found = paired.difference([runs(first), runs(second, start)], bounds=[Bounds(-20, 20)] * 2)
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert (found.pairs, found.p) == (0, pytest.approx(expected.pvalue))
    assert found.estimate[1:] == pytest.approx(expected.confidence_interval())
    assert found.guarded.low < found.estimate.low < found.estimate.high < found.guarded.high


def test_agents_on_seeds_of_their_own_are_still_paired_across_noise():
    a, b, c, d = np.random.default_rng(2).normal(0, 1, (4, 15))
    samples = [runs(a), runs(b), runs(c, 50), runs(d, 50)]
    p = stats.ttest_ind(a - b, c - d, equal_var=False).pvalue
    assert paired.difference(samples, paired.DIFFERENCE_OF_DIFFERENCES).p == pytest.approx(p)
    assert paired.interaction([samples[:2], samples[2:]])[1].p == pytest.approx(p)


def test_no_p_is_under_what_the_signs_allow():
    assert from_zero([0, 0, 0]).p == 1
    assert from_zero([2, 2, 2]).p == from_zero([0.1] * 3).p == from_zero([190, 190.05, 190]).p == 0.25
    assert paired.difference([runs([0.1 + 0.2] * 30), runs([0.3] * 30)]).p == 1
    assert paired.difference([runs([2e-20] * 30), runs([1e-20] * 30)]).p == 0.5**29
    assert paired.difference([runs([5, 5]), runs([1, 1], 9)]).p == pytest.approx(2 / 6)
    assert math.isnan(from_zero([3]).p) and from_zero([3]).estimate.value == 3
    assert math.isnan(paired.difference([runs([math.nan] * 3), runs([1, 2, 3])]).estimate.value)


def test_the_interval_excludes_zero_exactly_when_the_test_does():
    random, verdicts = np.random.default_rng(3), set()
    for _ in range(200):
        count = random.integers(2, 14)
        found = from_zero(np.append(random.normal(2, 1, count) * (random.random(count) < 0.8), 1))
        assert (found.estimate.low > 0 or found.estimate.high < 0) == (found.p < 0.05)
        verdicts.add(found.p < 0.05)
    assert verdicts == {True, False}
    assert math.isnan(from_zero([2] * 30).estimate.low)  # a point would claim certainty


def test_the_guarded_interval_covers_a_difference_that_rare_failures_make():
    coverage = 0
    for failed in range(11):
        samples = [runs([200] * failed + [12] * (10 - failed)), runs([12] * 10)]
        _, low, high = paired.difference(samples, bounds=[Bounds(10, 200)] * 2).guarded
        coverage += stats.binom.pmf(failed, 10, 0.1) * (low <= 18.8 <= high)
    assert coverage > 0.95


def test_the_interaction_is_the_repeated_measures_f_with_greenhouse_and_geissers_epsilon():
    x = np.random.default_rng(4).normal(0, [[1], [2], [5]], (12, 3, 4))  # by seed, agent and noise
    z = x - x.mean(1, keepdims=True) - x.mean(2, keepdims=True) + x.mean((1, 2), keepdims=True)
    ratio = (12 * (z.mean(0) ** 2).sum() / 6) / (((z - z.mean(0)) ** 2).sum() / (6 * 11))
    spectrum = np.linalg.eigvalsh(np.cov(z.reshape(12, -1).T))
    df = spectrum.sum() ** 2 / (spectrum**2).sum()
    pairs, test = paired.interaction([[runs(x[:, a, n]) for n in range(4)] for a in range(3)])
    assert pairs == 12 and test == pytest.approx((ratio, df, 11 * df, stats.f.sf(ratio, df, 11 * df)))


SHAPES = {  # lengths with a given mean
    "fail": lambda random, mean, n: np.where(
        random.random(n) < (mean - 12) / 188, 200, random.normal(12, 0.5, n)
    ),
    "capped": lambda random, mean, n: 10 + 190 * random.beta((mean - 10) / 95, (200 - mean) / 95, n),
    "skewed": lambda random, mean, n: 10 + (mean - 10) * random.lognormal(-0.5, 1, n),
    "tight": lambda random, mean, n: random.normal(mean, 0.5, n),
}


def rejected(shapes, count, extra=0, samples=250):
    """The share of sweeps with an interaction found. Agents and noise add up, but for the first's `extra`."""
    random, found = np.random.default_rng(0), 0
    for _ in range(samples):
        grid = [
            [
                runs(SHAPES[shape](random, agent + noise + extra * (not agent and noise == 100), count))
                for noise in (14, 30, 100)
            ]
            for shape, agent in zip(shapes, (0, 5, 20, 60), strict=False)
        ]
        found += paired.interaction(grid)[1].p < 0.05
    return found / samples


@pytest.mark.parametrize("shapes", [["fail"] * 4, ["skewed"] * 4, list(SHAPES)])
def test_main_effects_and_unequal_spreads_are_no_interaction(shapes):
    assert rejected(shapes, 20) < 0.05 + 3 * math.sqrt(0.05 * 0.95 / 250)


def test_an_agent_that_loses_more_is_found():
    assert rejected(["capped"] * 4, 100, extra=40, samples=40) > 0.9
