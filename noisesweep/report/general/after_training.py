"""What the agents do once trained: their tests, the goals that they reach and the regions that they pass."""

from dataclasses import replace

import pandas as pd

from noisesweep.config.settings import TEST_METRICS
from noisesweep.report.cells import Result
from noisesweep.report.document import Report, Table
from noisesweep.report.general.chosen import tested
from noisesweep.report.general.summary import means_table
from noisesweep.report.general.surfaces import MOST_AXES, against
from noisesweep.report.statistics import Bounds, mean_interval, percent_interval
from noisesweep.report.view import View
from noisesweep.store.derived import region_columns
from noisesweep.sweep.baselines import has_goal
from noisesweep.world.graph import Graph

MOST_GOALS = 12


def report(view: View) -> Report:
    found = Report(tables=[*_regions(view), *_goals(view)])
    if test := tested(view.results, view.plot):
        found.tables += [means_table(test, metric) for metric in TEST_METRICS]
    return found


def charts(view: View) -> Report:
    if not (test := tested(view.results, replace(view.plot, ylim=(None, None), yscale=None))):
        return Report()
    axes = sorted(test.numeric_axes, key=lambda key: not key.startswith("test.noise."))[:MOST_AXES]
    drawn = TEST_METRICS if any(has_goal(result.cell.world) for result in test.results) else ["test_reward"]
    return Report(charts=[against(test, key, metric) for key in axes for metric in drawn])


def _regions(view: View) -> list[Table]:
    rows = []
    for result in view.results:
        for name, column in region_columns(result.cell).items():
            shares = result.read(column)[column]
            many = result.cell["test.episodes"]
            share = mean_interval(100 * shares, Bounds(0, 100)) if many else percent_interval(shares > 0)
            region = view.words.labels.get(name, name)
            rows.append(view.columns(result) | {"region": region} | share.columns("percent"))
    caption = (
        "The share of test episodes that count for each of the map's regions, with its 95 % interval over"
        " runs. A condition with no test has one greedy rollout of each run."
    )
    return [Table("regions", "Regions", caption, pd.DataFrame(rows), view.formats)] if rows else []


def _goal_name(result: Result, state: float) -> str:
    if isinstance(source := result.cell.world.source, Graph):
        return source.state_names[int(state)]
    grid = result.cell.world.grid_after(0)
    return "row {}, column {}".format(*divmod(int(state), grid.shape[1])) if grid else f"state {state:.0f}"


def _goals(view: View) -> list[Table]:
    """Only where there is a choice of them."""
    rows = []
    for result in view.results:
        outcomes = result.cell.world.task.tables[-1].outcomes
        if len(set(outcomes["next"][outcomes["success"]])) > 1:
            column = "test_goal" if result.cell["test.episodes"] else "goal"
            reached = result.read(column)[column]
            for goal in sorted(reached.value_counts().index[:MOST_GOALS]):
                share = percent_interval(reached == goal).columns("percent")
                rows.append(view.columns(result) | {"goal": _goal_name(result, goal)} | share)
    caption = (
        "The share of runs whose test most often reached each goal, with its 95 % interval. A condition"
        " with no test has one greedy rollout of each run. Numbers count from 0."
        f" It lists up to {MOST_GOALS} goals."
    )
    return [Table("goals", "Goals reached", caption, pd.DataFrame(rows), view.formats)] if rows else []
