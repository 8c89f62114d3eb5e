"""The heated square: its cells, and the exact worth of what each agent learned."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from noisesweep.report.cells import Result
from noisesweep.report.document import Table
from noisesweep.report.general import differences
from noisesweep.report.statistics import mean_interval
from noisesweep.report.view import View
from noisesweep.studies.larchenko.interval import POSTER_SETTINGS, table_of
from noisesweep.studies.papers import has_settings
from noisesweep.world import exact

RUNS = 500
AGENTS = ("q", "double_q", "sarsa", "expected_sarsa")
SHORT, LONG = 30_000, 300_000


class Spot(NamedTuple):
    agent: str = "q"
    T: int = 3
    alpha: float = 0.1
    steps: int = LONG


Squares = Mapping[Spot, Result]


def square_cells(results: Sequence[Result]) -> Squares:
    keys = ("agent", "noise.T", "agent.alpha", "train.steps")
    found = {
        Spot(*(result.cell[key] for key in keys)): result
        for result in results
        if not result.job.search
        and has_settings(result.cell, "heated2d", POSTER_SETTINGS | {"env.goal_reward": 100}, keys)
    }
    others = {Spot(steps=SHORT), *map(Spot, AGENTS)}
    return {spot: result for spot, result in found.items() if spot in others or in_figure(spot)}


def in_figure(spot: Spot) -> bool:
    return (spot.agent, spot.steps) == ("q", LONG)


@lru_cache(maxsize=64)
def heated(result: Result) -> pd.Series:
    """Whether each run's rollout took the heated route; NaN if it never arrived."""
    return result.read("heated_route")["heated_route"]


@lru_cache(maxsize=len(AGENTS))
def exact_times(result: Result) -> pd.Series:
    """Each run's greedy policy's mean passage time; NaN if it may never arrive."""
    table = table_of(result)

    def solve(greedy: np.ndarray) -> np.ndarray:
        passages = [
            exact.passage(table, policy) for policy in exact.greedy_policy(greedy[:, 0], table.actions)
        ]
        return np.array([time if chance > 1 - 1e-6 else np.nan for chance, time in passages])

    return pd.Series(result.reduced("runs", ["greedy_actions"], solve), result.runs.index)


def ranking(cells: Squares) -> list[Table]:
    """The agents by exact passage time, then their differences; nothing unless there are several."""
    times = {cells[spot]: exact_times(cells[spot]) for spot in map(Spot, AGENTS) if spot in cells}
    if len(times) < 2:
        return []
    view = View(list(times))
    data = pd.DataFrame(
        {
            "agent": view.agent(result),
            **mean_interval(values, result.bounds("passage_time")).columns("passage_time"),
        }
        | {"median": values.dropna().median(), "may_never_arrive_percent": 100 * values.isna().mean()}
        for result, values in times.items()
    )
    caption = (
        "The exact mean passage time of each run's greedy policy in 2D at T = 3, averaged over runs with a"
        " 95 % interval. Policies that may never arrive stay out of the mean."
    )
    return [
        Table("agents", "Agents ranked", caption, data.sort_values("passage_time", kind="stable")),
        differences.of_means("agent_differences", "exact passage time", view, times, "passage_time"),
    ]
