import numpy as np
import pandas as pd
import pytest

import noisesweep
from noisesweep.config.report_options import Recovery
from noisesweep.errors import NoisesweepError
from noisesweep.report.build import draw
from noisesweep.report.cells import results_of
from noisesweep.report.general.recovery import good_episodes, recovery_times
from noisesweep.report.plots import MOST_PANELS, some_panels
from noisesweep.studies import build_report
from noisesweep.sweep.run import open_sweep

SMALL = "train.episodes=40 seeds.count=6"
GRID = f"agent=q,sf,random noise.sigma=0.05,0.5 noise.T=0,1 {SMALL}"


def test_means_differences_and_divergence_agree_with_the_store(planned, reported):
    runs = noisesweep.load_runs(*planned(GRID).overrides)
    _, tables, charts = reported(GRID)
    cells = runs.groupby(["agent", "sigma", "T"], sort=False)
    means = tables["final_length"]
    np.testing.assert_allclose(means["mean"], cells["final_length"].mean())
    assert list(means["diverged"]) == list(cells["diverged_at"].count())
    assert means["diverged"].any()
    assert means.query("T == 0")["chance"].to_numpy() == pytest.approx(94.6872, abs=1e-4)
    first, lengths = tables["differences"].iloc[0], cells["final_length"].mean()
    assert (first["agent"], first["minus"], first["pairs"]) == ("Q", "SF", 6)
    assert first["difference"] == pytest.approx(lengths["q", 0.05, 0] - lengths["sf", 0.05, 0])
    assert {"heat_map", "final_length_by_sigma", "final_length_by_T", "place_fields"} <= set(charts)


def test_curves_are_the_mean_of_the_stored_episodes(planned, reported):
    line = f"noise.sigma=0.05 {SMALL}"
    stored = noisesweep.load_curves(*planned(line).overrides).groupby("episode")["length"]
    curve = reported(line)[2]["length_by_episode"]
    np.testing.assert_allclose(curve["episode_length"], stored.mean())
    np.testing.assert_allclose(curve["high"], stored.quantile(0.9))


@pytest.mark.parametrize(
    ("line", "present", "absent"),
    [
        ("agent=sf noise.sigma=0.05 train.episodes=1 seeds.count=1", "place_fields", "heat_map"),
        ("noise.sigma=0.05 train.steps=3 seeds.count=2", "reward_by_step", "length_by_episode"),
        (f"env=frozenlake agent=random {SMALL}", "distributions", "values"),
    ],
)
def test_the_smallest_and_oddest_sweeps_can_be_drawn(planned, line, present, absent):
    plan = planned(line)
    figures = noisesweep.figures(*plan.overrides)
    assert present in figures and absent not in figures
    assert not (plan.output / "reports" / plan.name).exists()


def test_a_figure_of_too_many_panels_says_so():
    panels, note = some_panels(pd.DataFrame({"panel": map(str, range(300))}))
    assert len(panels) == MOST_PANELS and {"0", "299"} <= set(panels)
    assert "of 300 panels" in note


def test_the_chosen_run_is_drawn_and_must_be_of_the_sweep(planned):
    plan = planned(f"noise.sigma=0.05 {SMALL}")
    values = next(
        chart.data for chart in build_report(plan, seed=4).charts if chart.name == "values"
    ).dropna()
    expected = noisesweep.replay(*plan.overrides, seed=4).values.max(axis=1)
    np.testing.assert_array_equal(values["value"], expected[values.index])
    with pytest.raises(NoisesweepError, match="its seeds are 0 to 5"):
        build_report(plan, seed=6)


def test_missing_runs_are_named_with_their_command(tmp_path):
    with pytest.raises(NoisesweepError, match="Compute them with: python -m noisesweep study=lee"):
        noisesweep.figures("study=lee", f"output={tmp_path}")


def test_tuned_keys_are_no_axes_and_only_held_out_seeds_are_reported(planned, reported):
    line = f"noise.sigma=0.05,0.5 tune.alpha=0.001,0.01,0.1 tuning.runs=12 {SMALL}"
    _, tables, charts = reported(line)
    outcomes = open_sweep(planned(line)).tuning
    assert list(tables["winners"]["best_alpha"]) == [outcome.job.cell["agent.alpha"] for outcome in outcomes]
    assert "alpha" not in tables["final_length"]
    assert set(charts["distributions"]["seed"]) == set(range(6))
    finals = [outcome.rounds[-1] for outcome in outcomes]
    seconds = tables["leaderboard"].query("rank == 2")
    assert list(seconds["alpha"]) == [final.cells[1]["agent.alpha"] for final in finals]
    assert list(seconds["mean"]) == pytest.approx([final.scores[1] for final in finals])
    assert list(tables["winners"]["margin"]) == pytest.approx([f.scores[1] - f.scores[0] for f in finals])
    scores = [score for outcome in outcomes for score in outcome.rounds[0].scores]
    assert list(charts["sensitivity_of_final_length_to_alpha"]["final_length"]) == scores


def test_a_good_episode_is_both_short_and_well_paid_in_its_own_phase(planned):
    cell = planned("env.map=shortcut noise.sigma=0.05 train.episodes=5 seeds.count=1").jobs[0].cell
    # The optimum is 10 steps until episode 500, and 4 from then on.
    lengths, rewards = np.full(504, 10.0), np.ones(504)
    lengths[[498, 501, 502, 503]], rewards[503] = (16, 6, 7, 4), 0.5
    good = good_episodes(cell, np.arange(1, 505), lengths, rewards, Recovery())
    assert good[497:].tolist() == [True, False, True, False, True, False, False]


def test_recovery_is_timed_from_the_change_and_censored(planned, reported):
    line = "study=revaluation env.map=goal_moves agent=sf,random noise.sigma=0.05 seeds.count=5"
    plan = planned(line)
    learner, walker = map(recovery_times, results_of(open_sweep(plan)))
    assert not walker["recovered"].any() and not walker["learned"].any() and (walker["time"] == 491).all()
    curve = noisesweep.load_curves(*plan.overrides).iloc[500:1000]
    good = ((curve["length"] <= 9) & (curve["reward"] == 1)).tolist()
    assert learner["time"][0] == next(start for start in range(491) if sum(good[start : start + 10]) >= 8)
    findings, tables, _ = reported(line)
    assert tables["recovery"]["median"].tolist() == [learner["time"].median(), np.inf]
    assert "Random not reached (0 % recovered)" in findings
    assert "recovery" in draw(build_report(plan))


def test_settings_at_which_nobody_recovers_share_a_sentence(reported):
    findings = reported("env.map=goal_moves agent=random noise.slip=0,0.1 train.episodes=530 seeds.count=2")[
        0
    ]
    assert (
        "Median" not in findings and "2 settings. In all of them, every agent recovered in under" in findings
    )


def test_a_run_whose_path_is_blocked_takes_steps_to_recover(planned):
    (result,) = results_of(open_sweep(planned("env=blocking_maze agent=dyna_q_plus seeds.count=30")))
    times = recovery_times(result).query("learned and recovered")["time"]
    assert len(times) > 5 and times.min() > 0


def test_any_sweep_with_a_change_reports_recovery_even_under_a_step_budget(reported):
    line = (
        "env.map=goal_moves agent=sf noise.sigma=0.05 agent.epsilon=0.1 agent.epsilon_decay=1 seeds.count=3"
    )
    assert reported(line, "train.steps=20000")[1]["recovery"]["runs"].tolist() == [3]
    findings, tables, _ = reported(line, "train.episodes=20")
    assert "recovery" not in tables and "ends too soon" in findings


def test_a_key_of_one_agent_makes_variants_that_are_compared_with_the_others(reported):
    differences = reported(f"agent=q,sf agent.alpha_r=0.05,0.1 noise.sigma=0.05 {SMALL}")[1]["differences"]
    assert list(differences.query("agent == 'Q'")["minus"]) == ["SF, α_r=0.05", "SF, α_r=0.1"]


def test_a_random_agent_stays_on_the_chance_line_under_a_step_budget(reported):
    curve = reported("env=heated1d agent=random seeds.count=1000")[2]["length_by_step"].iloc[10:]
    assert curve["episode_length"].mean() == pytest.approx(curve["chance"].mean(), rel=0.02)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("env=heated1d agent=random train.steps=600 seeds.count=300", "unknown"),  # too few episodes
        ("env=frozenlake agent=random train.episodes=40 seeds.count=6", "unknown"),  # short may be bad
        ("env.map=shortcut agent=random train.episodes=501 seeds.count=100", "unresolved"),
    ],
)
def test_length_is_judged_against_chance_only_where_that_is_fair(reported, line, verdict):
    (row,) = reported(line)[1]["final_length"].to_dict("records")
    assert row["against_chance"] == verdict
    if verdict != "unknown":
        assert row["mean"] == pytest.approx(row["chance"], rel=0.05)
