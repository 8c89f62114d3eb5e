import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import noisesweep
from noisesweep import engine, studies
from noisesweep.cli import sweep as command
from noisesweep.config.compose import compose, compose_cell
from noisesweep.config.folders import SHIPPED
from noisesweep.report import cells
from noisesweep.report.bounds import bounds_of
from noisesweep.report.statistics import Estimate
from noisesweep.studies import claims, scorecard
from noisesweep.studies.papers import Mean

SMALL = "noise.sigma=0.05 train.episodes=40"


@pytest.mark.parametrize(
    ("line", "lengths", "rewards"),
    [
        ("env=grid1d", (19, 100), (0, 3000)),
        ("env=grid2d env.step_reward=-1 env.goal_reward=10 train.episodes=2", (8, 200), (-400, 6)),
        ("env=grid2d env.goal_reward=-1 train.steps=80", (8, 80), (-10, 0)),
        ("env=grid1d env.max_steps=5 env.step_reward=-1 train.episodes=2", (5, 5), (-10, -10)),
        ("env=cliff env.max_steps=50 train.episodes=1", (13, 50), (-5000, -13)),
    ],
)
def test_bounds_of_a_run(line, lengths, rewards):
    cell = compose_cell(line.split(), None)
    assert bounds_of(cell, "final_length") == lengths
    assert bounds_of(cell, "cumulative_reward") == pytest.approx(rewards)


def test_without_a_cut_a_failure_falls_twice_as_short_as_chance():
    # A walk that reflects at one end takes 19 × 20 steps to the other.
    cell = compose_cell(["env=grid1d", "env.max_steps=null"], None)
    assert bounds_of(cell, "final_length") == pytest.approx((19, 2 * 380 - 19))
    assert bounds_of(cell, "cumulative_reward") == (0, 3000)


@pytest.mark.parametrize(("count", "verdict"), [(1, "unknown"), (3, "unresolved"), (20, "better")])
def test_beating_chance_takes_enough_runs(reported, count, verdict):
    (row,) = reported(f"noise.sigma=0.05 train.episodes=100 seeds.count={count}")[1]["final_length"].to_dict(
        "records"
    )
    assert row["mean"] < row["chance"] / 2 and row["against_chance"] == verdict


def test_runs_that_all_fail_are_no_better_than_chance(reported):
    line = "env=grid1d noise.sigma=0.05 env.step_reward=1 agent.epsilon=0 agent.epsilon_min=0 env.max_steps=5"
    assert (
        reported(line, "train.episodes=3", "seeds.count=3")[1]["cumulative_reward"]["against_chance"][0]
        == "no better"
    )


def test_agents_that_never_recover_are_not_said_to_be_equal(reported):
    line = "env.map=goal_moves agent=q,random agent.alpha=0 agent.epsilon_decay=1 noise.sigma=0.05"
    _, tables, _ = reported(line, "train.episodes=520", "seeds.count=6")
    (row,) = tables["recovery_differences"].to_dict("records")
    assert row["differs"] == "not estimable" and np.isnan([row["difference"], row["low"], row["p"]]).all()


def test_few_runs_settle_no_claim_and_refute_no_published_number():
    few, many = (claims.lead(claims.mean_of([19.0] * count), Mean(21)) for count in (10, 100))
    assert claims.judge([claims.Comparison(few)], 3).verdict == claims.UNTESTED
    assert claims.judge([claims.Comparison(many)], 3).verdict == claims.FAILS
    assert claims.lead(Mean(0.1 + 0.2), Mean(0.3)) == 0
    verdicts = [
        scorecard.score("", 27, Estimate(19, 19, high), 1, enough)["verdict"]
        for high, enough in ((40, False), (22, False), (40, True))
    ]
    assert verdicts == [scorecard.UNDECIDED, scorecard.NOT_REPRODUCED, scorecard.NOT_REPRODUCED]


def test_a_huge_cell_has_tables_of_all_runs_and_says_what_its_figures_use(planned, monkeypatch):
    monkeypatch.setattr(cells, "MOST_SAMPLED", 4)
    plan = planned(f"{SMALL} seeds.count=6")
    report = studies.build_report(plan)
    assert report.tables[0].data["mean"][0] == noisesweep.load_runs(*plan.overrides)["final_length"].mean()
    curves = noisesweep.load_curves(*plan.overrides).query("seed < 4")
    np.testing.assert_allclose(
        report.charts[0].data["episode_length"], curves.groupby("episode")["length"].mean()
    )
    assert "first 4 runs" in report.charts[0].caption


@pytest.mark.parametrize("others", ["", "{env: grid1d}, ", "{env: grid2d}, "])
def test_a_maze_is_named_by_its_map(planned, tmp_path, capsys, others):
    (tmp_path / "study").mkdir()
    shutil.copy(SHIPPED / "maps" / "u_maze.txt", tmp_path / "study" / "burrow.txt")
    (tmp_path / "study" / "mine.yaml").write_text(f"blocks: [{others}{{env.map: burrow.txt}}]")
    plan = planned(f"study=mine {SMALL} seeds.count=2", config_dir=tmp_path)
    command.run(plan)
    assert capsys.readouterr().out.splitlines()[len(plan.jobs)].split()[:2] == ["burrow", "q"]
    assert studies.build_report(plan).charts[0].data["panel"].iloc[-1] == "burrow"


@pytest.mark.parametrize(("group", "other"), [("agent", "sarsa"), ("perception", "constant")])
def test_other_code_under_a_papers_name_is_not_the_papers(group, other):
    cell, donor = (compose_cell(["noise.sigma=0.25", *more], None) for more in ([], [f"{group}={other}"]))
    assert studies.published(cell)
    assert studies.published(replace(cell, code=donor.code)) is None
    assert studies.published(replace(cell, names={**cell.names, "encoding": "place_cells"})) is None


def test_runs_of_an_older_engine_are_said_to_be(planned, monkeypatch):
    plan = planned(f"{SMALL} seeds.count=2")
    assert "older version" not in studies.build_report(plan).findings[0]
    monkeypatch.setattr(engine, "VERSION", engine.VERSION + 1)
    assert (
        "1 of the 1 conditions are from an older" in studies.build_report(compose(plan.overrides)).findings[0]
    )


def test_reward_is_judged_against_chance_even_on_a_short_step_budget(reported):
    tables = reported("env=heated1d agent=random train.steps=600 seeds.count=300")[1]
    assert tables["cumulative_reward"]["against_chance"][0] == "unresolved"


def test_a_sweep_imports_no_report_and_the_report_no_study():
    check = """
import sys, noisesweep.cli.sweep, noisesweep.config.compose as config, noisesweep.studies as studies
assert studies.published(config.compose_cell(["env=grid1d", "noise.sigma=0.25"], None))
assert not {"matplotlib", "scipy.stats", "noisesweep.report"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", check], check=True)
    sources = (SHIPPED.parent / "noisesweep" / "report").rglob("*.py")
    assert not [path for path in sources if "studies" in path.read_text(encoding="utf-8")]
