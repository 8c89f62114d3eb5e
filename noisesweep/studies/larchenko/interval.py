"""The heated interval: its cells, its named policies, and what the runs chose near the start."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from noisesweep.report.cells import Result
from noisesweep.studies.papers import has_settings
from noisesweep.world import exact
from noisesweep.world.table import Table

RUNS = 10_000
GAMMA = 0.9
POSTER_SETTINGS = {
    "env.step_reward": -1,
    "agent.gamma": GAMMA,
    "agent.epsilon": 0.1,
    "agent.epsilon_decay": 1,
    "agent.epsilon_min": 0.01,
    "train.rollout_steps": 500,
}
PLACES = ("x0", "x0−1", "x0−2")
RIGHT = 1  # the action
# Each goes right from this many squares left of the start, and left elsewhere.
INTERVAL_POLICIES = {"L": -1, "R": 0, "RR": 1, "RRR": 2}

Intervals = Mapping[tuple[int, float], Result]  # by T and drift


def interval_cells(results: Sequence[Result]) -> Intervals:
    fixed = POSTER_SETTINGS | {"agent.alpha": 0.1, "train.steps": 50_000}
    found = {
        (result.cell["noise.T"], result.cell["noise.drift"]): result
        for result in results
        if result.cell["agent"] == "q"
        and not result.job.search
        and has_settings(result.cell, "heated1d", fixed, ("noise.T", "noise.drift"))
    }
    return dict(sorted(found.items(), key=lambda item: (item[0][1] > 0, item[0])))


def table_of(result: Result) -> Table:
    return result.cell.world.task.tables[0]


def interval_policy(table: Table, name: str) -> np.ndarray:
    right = np.arange(table.states) >= table.start.argmax() - INTERVAL_POLICIES[name]
    return np.stack([~right, right], axis=1).astype(float)


def places(table: Table) -> np.ndarray:
    return table.start.argmax() - np.arange(len(PLACES))


def goes_right(result: Result, greedy: np.ndarray) -> np.ndarray:
    """In percent, for each of the places on the last axis. A tie counts half."""
    return 100 * exact.greedy_policy(greedy[..., places(table_of(result))], 2)[..., RIGHT]


@lru_cache(maxsize=64)
def rights(result: Result) -> np.ndarray:
    """By run and place, whether it ends up going right."""
    return result.reduced("runs", ["greedy_actions"], lambda greedy: goes_right(result, greedy[:, 0]))


def right_shares(result: Result) -> np.ndarray:
    return rights(result).mean(axis=0)


def policy_name(shares: np.ndarray) -> str:
    """By a vote at each place, in percent for right; "0" is a tie at the start."""
    if shares[0] == 50:
        return "0"
    return "R" * int(np.cumprod(shares > 50).sum()) or "L"


@lru_cache(maxsize=64)
def passage_times(result: Result) -> dict[str, float]:
    """Of each named policy. π_0 is half π_L and half π_R."""
    table = table_of(result)
    times = {name: exact.passage(table, interval_policy(table, name)).time for name in INTERVAL_POLICIES}
    return times | {"0": (times["L"] + times["R"]) / 2}


def best_policy(result: Result) -> str:
    times = passage_times(result)
    best = min(times, key=times.__getitem__)
    return "0" if math.isclose(times["0"], times[best]) else best


def excess(result: Result, name: str, over: str) -> float:
    """In percent, of one named policy's passage time over another's."""
    times = passage_times(result)
    return 100 * (times[name] / times[over] - 1)
