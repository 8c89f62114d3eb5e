import math

import numpy as np
import pytest
from scipy import stats

from noisesweep.report import statistics as st

LENGTHS = st.Bounds(10, 200)


def test_sem_divides_by_n_minus_one_and_is_missing_for_one_run():
    assert st.sem(np.array([1.0, 2, 3, 6])) == pytest.approx(math.sqrt(14 / 3 / 4))
    assert np.isnan(st.sem(np.array([1.0])))


def test_equal_runs_get_clopper_and_pearsons_interval_not_a_point():
    for count in (5, 20, 100):
        _, low, high = st.mean_interval([10] * count, LENGTHS)
        assert (low, high - 10) == (10, pytest.approx(190 * (1 - 0.025 ** (1 / count)), rel=0.03))
    assert st.mean_interval([5, 5], st.Bounds(5, 5)) == (5, 5, 5)
    assert str(st.mean_interval([17, math.nan], LENGTHS)) == "17.00"
    assert math.isnan(st.mean_interval([math.nan], LENGTHS).value)
    assert st.sem(np.array([0.1 + 0.2, 0.3, 0.3])) == 0


def test_mean_intervals_match_sampled_weights_at_any_scale():
    random = np.random.default_rng(0)
    values = 10 + random.exponential(15, 30)
    weights = random.dirichlet(np.ones(31), 50_000)
    ends = [np.quantile(weights @ np.append(values, end), tail) for end, tail in ((10, 0.025), (200, 0.975))]
    for scale in (1, 1e-150, 1e150):
        estimate = st.mean_interval(values * scale, st.Bounds(10 * scale, 200 * scale))
        assert np.divide(estimate[1:], scale) == pytest.approx(ends, rel=0.02)


@pytest.mark.parametrize("count", [5, 10, 20, 50, 100])
@pytest.mark.parametrize("share", [0.02, 0.1, 0.5])
def test_mean_intervals_cover_the_mean_when_some_runs_are_at_the_cut(count, share):
    """Summed over the number of runs at the cut, so nothing is sampled."""
    mean, coverage = 12 + share * 188, 0
    for cut in range(count + 1):
        _, low, high = st.mean_interval([200] * cut + [12] * (count - cut), LENGTHS)
        coverage += stats.binom.pmf(cut, count, share) * (low <= mean <= high)
    assert coverage > 0.945
    assert count < 50 or coverage < 0.99


def test_wilson_interval_of_eight_in_ten():
    assert st.percent_interval([1] * 8 + [0, 0, math.nan]) == pytest.approx((80, 49.02, 94.33), abs=0.01)


def test_holm_steps_down_and_skips_missing_tests():
    adjusted = st.holm([0.01, 0.04, math.nan, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, 0.06, math.nan, 0.06, 0.02])
    assert list(st.holm([0.6, 0.7])) == [1, 1]


def test_moving_average_uses_full_windows_and_a_miss_scores_their_number():
    windows = st.moving_average(np.array([[8, 4, 2, 0], [9, 9, 9, 9]]), 2)
    assert windows.tolist() == [[6, 3, 1], [9, 9, 9]]
    assert st.first_true(windows < 3).tolist() == [2, 3]


@pytest.mark.parametrize(("level", "expected"), [(3, 0.25), (0, -math.inf), (9, math.inf)])
def test_rise_is_interpolated_or_censored(level, expected):
    means = [st.Estimate(mean, mean, mean) for mean in (1, 2, 6, 2)]
    assert st.rise_interval(np.array([0.1, 0.2, 0.4, 1]), means, level) == pytest.approx([expected] * 3)


def test_rise_intervals_cover_the_true_position():
    positions, random, covered = np.array([0.1, 0.4, 0.9]), np.random.default_rng(3), []
    for _ in range(200):
        failed = random.random(10) < positions[:, None]
        _, low, high = st.rise_interval(
            positions, [st.mean_interval(x, st.Bounds(0, 1)) for x in failed], 0.5
        )
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) > 0.94
