import math

import numpy as np
import pytest

import noisesweep
from noisesweep.report.build import draw
from noisesweep.studies import build_report, claims, scorecard
from noisesweep.studies.larchenko import interval
from noisesweep.studies.lee import claims as lee_claims
from noisesweep.studies.papers import Mean

LEE = "study=lee env=grid1d agent=q,sf noise.sigma=0.05 seeds.count=4"


def test_a_narrowed_lee_has_his_statistics_and_states_its_seeds(planned, reported):
    findings, tables, charts = reported(LEE)
    overrides = planned(LEE).overrides
    rewards = noisesweep.load_runs(*overrides).query("agent == 'sf'")["cumulative_reward"]
    row = tables["table1"].set_index("agent").loc["SF"]
    assert list(row[["mean", "SEM", "25%"]]) == pytest.approx(
        [rewards.mean(), rewards.sem(), rewards.quantile(0.25)]
    )
    score = tables["scorecard"].iloc[1]
    assert (len(tables["scorecard"]), score["published"]) == (4, 2928.07)
    assert score["tolerance"] == pytest.approx(4 * math.hypot(rewards.sem(), 1.8) + 0.02)
    assert "seeds 0 to 3" in findings and "table3" not in tables
    assert set(tables["claims"]["verdict"]) == {claims.UNTESTED}
    lengths = noisesweep.load_curves(*overrides)["length"][:3000]
    assert charts["figure5"].iloc[0]["100"] == (lengths == 100).sum()
    assert charts["figureA2"].iloc[0]["40"] == np.argmax(lengths.rolling(20).mean()[19:] < 40)
    assert len(draw(build_report(planned(LEE)))) == 10


def test_other_conventions_are_compared_but_stated(reported):
    findings, tables, _ = reported(LEE, "protocol=text")
    assert "noise.fold=false" in findings
    assert set(tables["scorecard"]["conventions"]) == {"changed"}
    assert tables["scorecard"]["verdict"][0] == scorecard.NOT_REPRODUCED


@pytest.mark.parametrize(
    "change", ["train.episodes=30", "agent.gamma=0.9", "noise.slip=0.1", "env.max_steps=50"]
)
def test_other_settings_are_never_set_beside_a_published_number(reported, change):
    findings, tables, _ = reported("study=lee env=grid1d agent=q noise.sigma=0.05 seeds.count=1", change)
    assert "scorecard" not in tables and "final_length" in tables
    assert "1 of the 1 conditions do not fit" in findings


def test_a_sweep_that_partly_fits_gets_both_reports(reported):
    _, tables, _ = reported("study=lee env=grid1d agent=q noise.sigma=0.05,0.06 seeds.count=1")
    assert list(tables["scorecard"]["verdict"]) == [scorecard.UNDECIDED] * 2
    assert len(tables["final_length"]) == 1


@pytest.mark.parametrize(
    ("lead", "strict", "verdict"),
    [
        (16, True, claims.HOLDS),
        (14, True, claims.UNRESOLVED),
        (-14, False, claims.HOLDS),
        (-16, False, claims.FAILS),
    ],
)
def test_a_claim_needs_three_standard_errors(lead, strict, verdict):
    ahead = claims.lead(Mean(50, 4), Mean(50 - lead, 3))
    assert claims.judge([claims.Comparison(ahead, "", strict)], lee_claims.MARGIN).verdict == verdict


def test_lees_own_tables_contradict_two_of_his_claims():
    for comparisons in list(lee_claims.comparisons(lee_claims.printed_means({}), {}).values())[:2]:
        assert claims.judge(comparisons, lee_claims.MARGIN).verdict == claims.FAILS


@pytest.mark.parametrize(
    ("shares", "name"), [((50, 0, 0), "0"), ((20, 0, 0), "L"), ((99, 10, 60), "R"), ((99, 80, 51), "RRR")]
)
def test_policies_are_named_by_a_vote_at_each_cell(shares, name):
    assert interval.policy_name(np.array(shares)) == name


def test_the_posters_interval(planned, reported):
    line = "study=larchenko env=heated1d noise.T=3 seeds.count=40"
    _, tables, charts = reported(line)
    assert tables["table2"].set_index("drift")["excess"][0.3] == pytest.approx(7.482, abs=1e-3)
    masks = np.stack(noisesweep.load_runs(*planned(line).overrides).query("drift == 0")["greedy_actions"])
    right = 100 * np.mean((masks[:, 19] == 2) + 0.5 * (masks[:, 19] == 3))
    assert tables["table1"]["right_at_x0-1"][0] == pytest.approx(right)
    assert charts["onset"].query("panel == 'at x0−1'")["going_right_percent"].iloc[-1] == pytest.approx(right)
    sampled = charts["figure2"].dropna(subset="sampled")
    np.testing.assert_allclose(sampled["sampled"], sampled["passage_time"], atol=0.1)


def test_the_audit_switches_each_convention_only_where_it_applies(reported):
    _, tables, _ = reported("study=audit env=grid1d agent=q noise.sigma=0.05 seeds.count=4")
    row = tables["cumulative_reward_by_convention"].iloc[0]
    assert row["published"] == row["traces reset"] == row["successor target"]
    assert row["text"] == row["Gaussian noise"] < row["chance"] < row["published"]


def test_the_audit_sets_the_discounted_optimum_beside_the_quickest(reported):
    row = reported("study=audit env=heated1d noise.T=5 seeds.count=40")[1]["discounting"].iloc[0]
    assert (row["quickest"], row["discounted"]) == ("π_R", "π_RR")
    assert (row["quickest_time"], row["discounted_time"]) == pytest.approx((19.0410, 19.5157), abs=1e-4)


def test_resilience_interpolates_halfway_and_censors_it(reported):
    line = "study=resilience env.map=u_maze encoding=one_hot perception=raw noise.spikes=0 agent=sf,random"
    line += " noise.sigma=0.05,0.9 agent.alpha=0.1 agent.alpha_r=0.1 agent.normalize=false"
    findings, tables, charts = reported(line, "train.episodes=600", "seeds.count=6")
    means, halfway = tables["final_length"].query("agent == 'SF'"), tables["halfway"].set_index("agent")
    middle = (means["chance"].iloc[0] + 10) / 2
    assert halfway["halfway_sigma"]["SF"] == pytest.approx(np.interp(middle, means["mean"], means["sigma"]))
    assert halfway["reading"]["Random"].startswith("≤ 0.05")
    assert "best blind" in charts["final_length_by_sigma"]
    scores = tables["standing"].set_index("agent")["score"]
    assert scores["SF"] == pytest.approx(100 * (2 * middle - 10 - means["mean"].mean()) / (2 * middle - 20))
    assert abs(scores["Random"]) < 10
    assert f"One-hot under Gaussian noise: SF {scores['SF']:.0f}" in findings
