import math

import numpy as np
import pytest
from scipy import stats

from noisesweep.report import statistics as st


def test_sem_divides_by_n_minus_one_and_is_missing_for_one_run():
    assert st.sem(np.array([1.0, 2, 3, 6])) == pytest.approx(math.sqrt(14 / 3 / 4))
    assert np.isnan(st.sem(np.array([1.0])))


def test_mean_interval_on_degenerate_samples():
    assert st.mean_interval([5, 5, 5]) == (5, 5, 5)
    assert st.mean_interval([1, math.nan, 3]) == (2, 1, 3)
    assert f"{st.mean_interval([7])}" == "7.00"
    assert math.isnan(st.mean_interval([math.nan]).value)


@pytest.mark.parametrize(("draw", "count", "mean"), [("normal", 10, 0), ("exponential", 50, 1)])
def test_mean_intervals_cover_the_true_mean(draw, count, mean):
    samples = getattr(np.random.default_rng(1), draw)(size=(600, count))
    covered = [low <= mean <= high for _, low, high in map(st.mean_interval, samples)]
    assert 0.91 < np.mean(covered) < 0.98


def test_wilson_interval_of_eight_in_ten():
    assert st.percent_interval([1] * 8 + [0, 0, math.nan]) == pytest.approx((80, 49.02, 94.33), abs=0.01)


def test_paired_p_is_the_t_test_and_falls_back_on_signs():
    assert st.paired_p([1, 2, 4, -1]) == pytest.approx(stats.ttest_1samp([1, 2, 4, -1], 0).pvalue)
    assert st.paired_p([0, 0, 0]) == 1
    assert st.paired_p([2, 2, 2]) == 0.25
    assert math.isnan(st.paired_p([3]))


def test_holm_steps_down_and_skips_missing_tests():
    adjusted = st.holm([0.01, 0.04, math.nan, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, 0.06, math.nan, 0.06, 0.02])
    assert list(st.holm([0.6, 0.7])) == [1, 1]


def test_moving_average_uses_full_windows_and_a_miss_scores_their_number():
    windows = st.moving_average(np.array([[8, 4, 2, 0], [9, 9, 9, 9]]), 2)
    assert windows.tolist() == [[6, 3, 1], [9, 9, 9]]
    assert st.first_true(windows < 3).tolist() == [2, 3]


def test_kaplan_meier_keeps_censored_runs_at_risk():
    times, crossed = np.array([1, 2, 3, 4, 5]), np.array([True, False, True, True, False])
    assert st.survival(times, crossed)[1] == pytest.approx([4 / 5, 4 / 5, 8 / 15, 4 / 15, 4 / 15])
    assert st.censored_median(times, crossed).value == 4
    assert st.censored_median(np.array([1, 9, 9]), np.array([True, False, False])).value == math.inf


def test_censored_median_intervals_cover_the_true_median():
    covered = []
    for times in np.random.default_rng(2).exponential(size=(400, 60)):
        _, low, high = st.censored_median(times.clip(max=1.2), times < 1.2)
        covered.append(low <= math.log(2) <= high)
    assert 0.91 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("level", "expected"), [(3, 0.25), (0, -math.inf), (9, math.inf)])
def test_rise_is_interpolated_or_censored(level, expected):
    values = np.array([[1.0, 1], [2, 2], [6, 6], [2, 2]])
    assert st.rise_interval(np.array([0.1, 0.2, 0.4, 1]), values, level) == pytest.approx([expected] * 3)


def test_rise_intervals_cover_the_true_position():
    positions, random, covered = np.array([0, 0.4, 1.0]), np.random.default_rng(3), []
    for _ in range(120):
        values = positions[:, None] + random.normal(0, 0.2, 30) + random.normal(0, 0.1, (3, 30))
        _, low, high = st.rise_interval(positions, values, 0.5)
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) > 0.89
