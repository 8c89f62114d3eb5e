"""What the findings say, and that the stored runs bear it out."""

import itertools
import re

import numpy as np
import pytest
from scipy import stats

import noisesweep
from noisesweep.report.cells import results_of
from noisesweep.report.general import answers, contrasts, differences, summary
from noisesweep.report.lineup import Lineup
from noisesweep.report.statistics import holm
from noisesweep.report.view import View
from noisesweep.studies import build_report
from noisesweep.sweep.run import open_sweep

SHORT = "train.episodes=100 seeds.count=16"
MAZE = f"env=u_maze agent=q,sf,random noise.sigma=0,0.05 {SHORT}"
SWAMPED = MAZE.replace("0,0.05", "0,0.05,3")


@pytest.fixture(scope="module")
def answered(planned):
    """Gives a sweep's findings as a list, its tables by name, and its runs."""

    def answer(*words, **options):
        plan = planned(*words, **options)
        view = View(results_of(open_sweep(plan)))
        found = contrasts.report(view) + answers.report(view.results)
        tables = {table.name: table.data for table in found.tables}
        return (
            found.findings + summary.cautions(view),
            tables,
            noisesweep.load_runs(*plan.overrides, **options),
        )

    return answer


def lengths(runs, agent, sigma, metric="final_length"):
    return runs[(runs["agent"] == agent) & (runs["sigma"] == sigma)][metric].to_numpy()


def test_reward_at_its_ceiling_does_not_hide_speed(answered, tmp_path):
    (file := tmp_path / "pit.yaml").write_text(f"map: X{'.' * 40}S...G\nlegend: {{X: {{terminal: true}}}}")
    findings, tables, _ = answered(f"env.map={file} agent.epsilon=0.1,0.5 agent.epsilon_decay=1 {SHORT}")
    assert list(tables["differences"][["metric", "differs"]].iloc[0]) == ["cumulative reward", "unresolved"]
    assert list(tables["differences_in_final_length"]["ahead"]) == ["ε=0.1"]
    assert re.match(r"On pit, ε=0.1 \(.*\) has a shorter final length than ε=0.5", findings[0])


def test_runs_that_end_alike_are_told_apart_by_their_whole_training(answered):
    findings, tables, _ = answered(
        "env=dyna_maze agent=q,dyna_q agent.alpha=1 train.episodes=60 seeds.count=12"
    )
    assert list(tables["differences_in_mean_length"]["ahead"]) == ["Dyna-Q"]
    assert any(re.search(r"Dyna-Q \(.*\) beats Q \(.*\) in mean length", text) for text in findings[:2])


def test_a_world_keeps_its_metric_beside_others(answered, reported):
    line = "agent=q,random train.episodes=30 seeds.count=8"
    whole = answered("env=u_maze,t_maze", *line.split())[1]["differences"]
    assert list(whole["metric"]) == ["final length", "cumulative reward"]
    charts = reported("env=u_maze,t_maze noise.slip=0,0.1", *line.split())[2]
    assert set(charts["main_length"]["panel"]) == {"t_maze"}
    for name in ("main", "distributions"):
        assert "final_length" in charts[name] and "cumulative_reward" in charts[f"{name}_2"]
    for row, env in enumerate(["u_maze", "t_maze"]):
        alone = answered(f"env={env} {line}")[1]["differences"]
        assert (
            alone[["metric", "difference", "p"]]
            .iloc[0]
            .equals(whole[["metric", "difference", "p"]].iloc[row])
        )


@pytest.mark.parametrize("metric", ["mean_length", "cumulative_reward", "final_reward", "test_success"])
def test_the_users_metric_is_the_only_one(answered, metric):
    _, tables, runs = answered(MAZE, "test.episodes=2", f"report.metric={metric}", "report.contrasts=q vs sf")
    for name in ("contrasts", "differences", "interaction", "losses"):
        assert set(tables[name]["metric"]) == {metric.replace("_", " ")}
    gap = (lengths(runs, "q", 0.05, metric) - lengths(runs, "sf", 0.05, metric)).mean()
    assert (
        tables["differences"]["difference"][3] == tables["contrasts"]["difference"][1] == pytest.approx(gap)
    )


def test_passage_time_says_which_runs_it_leaves_out(answered):
    findings, tables, runs = answered(MAZE, "report.metric=passage_time")
    gaps = lengths(runs, "q", 0.05, "passage_time") - lengths(runs, "sf", 0.05, "passage_time")
    assert tables["differences"]["difference"][3] == pytest.approx(np.nanmean(gaps))
    assert "leaves out rollouts that reached no goal: Q and SF at σ=0.05" in findings[-1]
    assert any("have no partner" in text for text in findings)


def test_wins_are_told_for_each_noise_level_with_their_size(answered):
    findings, tables, runs = answered(MAZE)
    (text,) = [text for text in findings if text.startswith("On u_maze at σ=0.05, SF") and "final" in text]
    mean, lead = map(float, re.search(r"SF \(([\d.]+)\) beats .* over Q is ([\d.]+) steps", text).groups())
    assert mean == pytest.approx(lengths(runs, "sf", 0.05).mean(), rel=0.01)
    assert lead == pytest.approx(lengths(runs, "q", 0.05).mean() - mean, rel=0.01)
    assert any(re.match(r"On u_maze at σ=0, .* beats Random .* it is unresolved", text) for text in findings)
    assert list(tables["differences"]["ahead"])[:4] == ["", "Q", "SF", "SF"]


def test_coping_is_a_smaller_loss_but_not_for_an_agent_at_chance(answered):
    findings, tables, runs = answered(MAZE)
    q, sf = (lengths(runs, agent, 0.05) - lengths(runs, agent, 0) for agent in ("q", "sf"))
    omnibus, row = tables["interaction"].to_dict("records")[:2]
    assert omnibus["differs"] == row["differs"] == "yes" and (row["agent"], row["minus"]) == ("Q", "SF")
    assert (row["loss"], row["minus_loss"]) == pytest.approx((q.mean(), sf.mean()))
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_rel(q, sf).confidence_interval())
    assert findings[0].startswith("On u_maze, SF copes with σ better than Q:")
    assert not any("Random copes" in text for text in findings)
    assert any(re.search("Random loses less .* near chance from the start", text) for text in findings)


def test_a_noise_that_defeats_all_does_not_hide_who_copes_below_it(answered):
    findings, tables, runs = answered(SWAMPED)
    assert re.match("On u_maze, SF copes with σ better than Q: from σ=0 to 0.05 ", findings[0])
    losses = tables["losses"].query("agent == 'Q' and metric == 'final length'").set_index("to")["loss"]
    expected = {to: (lengths(runs, "q", to) - lengths(runs, "q", 0)).mean() for to in (3, 0.05)}
    assert losses.to_dict() == pytest.approx(expected)


def test_a_contrast_with_many_rows_leaves_room_for_the_next(answered):
    findings, tables, _ = answered(SWAMPED, "report.contrasts=sf vs q, q vs random")
    assert len(tables["contrasts"]) == 6 and "It goes this way" in findings[0]
    assert any(text.startswith("Planned contrast q vs random") for text in findings[:3])
    assert list(tables["contrasts"]).index("differs") < list(tables["contrasts"]).index("guarded_low")


def test_each_noise_runs_from_its_least_to_its_most(answered):
    words = "agent=q,random noise.spikes=2,0,50 test.episodes=1 test.noise.slip=0.5,null noise.slip=0.1"
    _, tables, _ = answered(f"env=u_maze {words} train.episodes=10 seeds.count=3")
    spans = set(tables["test_interaction"][["noise", "from", "to"]].itertuples(index=False))
    assert spans == {("spikes", 0, 2), ("test slip", 0.1, 0.5)}
    assert (
        len(tables["interaction"].query("metric == 'final length' and to == 2")) == 2
    )  # training counts once


def test_the_users_series_are_compared_but_never_across_noise(answered):
    line = f"env=u_maze agent=q,sf agent.alpha=0,0.1 noise.sigma=0,0.05 {SHORT}"
    findings, tables, _ = answered(line, "report.series=[alpha,sigma]")
    assert list(tables["differences"]["series"] + tables["differences"]["minus"]) == ["α=0α=0.1"] * 4
    assert any(re.match(r"On u_maze for Q at σ=0, α=0.1 \(.*\) beats α=0 ", text) for text in findings)


def test_lines_for_noise_levels_leave_the_agents_as_rivals(answered):
    assert answered(MAZE, "report.series=sigma")[0] == answered(MAZE)[0]
    alone = answered(MAZE.replace("q,sf,random", "q"), "report.series=sigma")[1]["differences"]
    assert list(alone["ahead"]) == ["σ=0"]


def test_agents_of_which_the_same_is_said_share_a_phrase(answered):
    findings, _, _ = answered("agent=q,sf,random noise.sigma=0.05,3 train.episodes=40 seeds.count=3")
    assert findings[-1].endswith("mean: Q and SF at σ=3 (diverged in every run).")


def test_a_contrast_says_why_an_interval_without_zero_is_unresolved(answered, monkeypatch):
    monkeypatch.setattr(differences, "holm", lambda p: p * 0 + 0.2)
    (_, text, *_), _, _ = answered(MAZE, "report.contrasts=sf vs q")
    assert text.endswith("which does not survive the correction for several tests (corrected p = 0.2).")


def test_whoever_diverged_is_marked_wherever_it_is_named(answered):
    findings, tables, runs = answered("agent=sf,random noise.sigma=0.05,1 train.episodes=40 seeds.count=12")
    assert list(runs.groupby(["agent", "sigma"])["diverged_at"].count()) == [0, 0, 0, 12]
    assert list(tables["differences"]["diverged"]) == [0, 12]
    assert findings[-1].endswith("SF at σ=1 (diverged in every run).")
    named = [text for text in findings if re.search(r"(σ=1|to 1)\b", text) and "SF" in text]
    assert len(named) > 2 and all("diverged" in text for text in named)


def test_where_is_true_of_just_those_settings(planned):
    plan = planned("agent=random noise.slip=0,0.1,0.2,0.3 noise.T=0,1,2 train.episodes=1 seeds.count=1")
    view = View(results_of(open_sweep(plan)))

    def where(test):
        some = [r for r in view.results if test(r.cell["noise.slip"], r.cell["noise.T"])]
        return Lineup(view).where(some, view.results)

    assert where(lambda slip, T: slip > 0 and T == 1) == "at T=1 and slip=0.1 to 0.3"
    assert where(lambda slip, T: slip != 0.1) == "at slip=0, 0.2 and 0.3"
    assert where(lambda slip, T: T == 2 or slip == 0) == "at T=2, and also in 2 other settings"
    assert where(lambda slip, T: round(slip * 10) == T) == "in 3 of 12 settings (one is at T=0 and slip=0)"
    assert where(lambda slip, T: True) == "in every setting"


def test_where_leaves_out_what_goes_without_saying(planned, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "mine.yaml").write_text("""
settings: {agent: random, train.episodes: 1, seeds.count: 1}
blocks:
  - {env: u_maze, noise.slip: [0.1, 0.2]}
  - {env: u_maze, noise.T: [1, 2]}
  - {env: grid1d, noise.slip: [0, 0.1], train.episodes: 2}
""")
    view = View(results := results_of(open_sweep(planned("study=mine", config_dir=tmp_path))))
    assert [Lineup(view).where([result], results[:4]) for result in results[1:3]] == ["at slip=0.2", "at T=1"]
    assert Lineup(view).where(results[4:5], results[4:]) == "at slip=0"


def test_many_conditions_get_few_short_sentences(answered):
    sigmas = ",".join(f"{0.002 * step:g}" for step in range(12))
    findings, _, _ = answered(f"env=u_maze,grid2d agent=q,sf,random noise.sigma={sigmas} {SHORT}")
    assert len(findings) <= 14 and max(map(len, findings)) < 330
    assert any(re.match(r"On grid2d at (every σ|σ=.* to ).* beats .*Random", text) for text in findings)


def test_a_test_adds_few_sentences_to_those_of_training(answered):
    line = f"env=u_maze,grid2d agent=q,sf,random noise.sigma=0,0.002,0.004 {SHORT}"
    trained, tested = answered(line)[0], answered(line, "test.episodes=2")[0]
    assert len(tested) == len(trained) + 4 and set(trained) < set(tested)


def test_contrasts_lead_and_are_corrected_among_themselves(planned, answered):
    asked = "report.contrasts=sf vs q, sf vs q by 0.05 vs 0"
    findings, tables, runs = answered(MAZE, asked)
    rows, values = (
        tables["contrasts"],
        [lengths(runs, *at) for at in itertools.product(["sf", "q"], [0.05, 0])],
    )
    for row, (first, second) in {1: values[::2], 2: (values[0] - values[1], values[2] - values[3])}.items():
        test = stats.ttest_rel(first, second)
        assert list(rows.loc[row, ["first_mean", "second_mean", "low", "high", "p"]]) == pytest.approx(
            [first.mean(), second.mean(), *test.confidence_interval(), max(test.pvalue, 0.5**15)]
        )
    np.testing.assert_array_equal(rows["p_Holm"], holm(rows["p"]))
    assert "is the same for SF" in findings[0] and "is lower for SF" in findings[1]
    assert findings[2].count("the change in final length from σ=0 to σ=0.05 is lower for SF") == 1
    report = build_report(planned(MAZE, asked))
    assert report.tables[0].name == "contrasts" and report.findings[:3] == findings[:3]


def test_a_contrast_meets_each_variant_and_copes_with_other_seeds(answered, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "mine.yaml").write_text("""
blocks:
  - {agent: q, noise.sigma: [0, 0.05], agent.alpha: 0.3, seeds.start: 100, seeds.count: 5}
  - {agent: q_lambda, noise.sigma: [0.05, 0.1], agent.lambda: [0.2, 0.4], seeds.count: 8}
report: {contrasts: [q_lambda vs q]}
""")
    _, tables, runs = answered("study=mine env=u_maze train.episodes=20", config_dir=tmp_path)
    rows = tables["contrasts"]
    assert rows[["sigma", "lambda", "pairs"]].to_numpy().tolist() == [[0.05, 0.2, 0], [0.05, 0.4, 0]]
    first, second = lengths(runs[runs["lambda"] == 0.4], "q_lambda", 0.05), lengths(runs, "q", 0.05)
    welch = stats.ttest_ind(first, second, equal_var=False).pvalue
    assert rows["p"][1] == pytest.approx(max(welch, 2 / 1287))


def test_with_no_time_limit_intervals_stay_on_the_scale_of_the_runs(planned):
    for result in results_of(
        open_sweep(planned("env=cliff agent=q,sarsa train.episodes=100 seeds.count=30"))
    ):
        value, low, _ = result.estimate("cumulative_reward")
        assert 3 * value < low < 1.2 * value
    (result,) = results_of(open_sweep(planned("env=shortcut_maze agent=q seeds.count=2")))
    assert result.bounds("cumulative_reward") == (0, result.levels("cumulative_reward")["optimum"])
    assert result.bounds("final_length").low == 9.5  # one of 20 episodes may be ended by the change
