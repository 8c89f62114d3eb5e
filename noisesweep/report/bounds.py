"""The least and the most that a run can score. An interval must allow for runs that no seed has shown."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from noisesweep.config.cell import Cell
from noisesweep.config.settings import TEST_METRICS
from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.report.statistics import Bounds
from noisesweep.sweep.baselines import level_of
from noisesweep.world import exact
from noisesweep.world.world import World

WORSE = 10  # times the worst run that was seen


class Reach(NamedTuple):
    """What can happen in an episode, in any phase of a task."""

    fewest: float  # steps to its end; infinite if it has none
    passing: np.ndarray  # the rewards of steps that do not end it
    ending: np.ndarray
    variances: tuple[float, float]  # the largest of a Gaussian reward among each of those two
    certain: bool  # whether starts, moves and rewards are, so that no luck takes a run past the optimum


@lru_cache(maxsize=4096)
def _reach(world: World) -> Reach:
    tables = world.task.tables
    outcomes = np.concatenate([table.outcomes[exact.possible_outcomes(table)] for table in tables])
    ends, rewards = outcomes["terminated"], outcomes["reward"]
    fewest = min(exact.fewest_steps(table, None) for table in tables)
    passing, ending = (float(outcomes["spread"][among].max(initial=0)) ** 2 for among in (~ends, ends))
    certain = bool((outcomes["probability"] == 1).all()) and all(table.start.max() == 1 for table in tables)
    return Reach(fewest, np.unique(rewards[~ends]), np.unique(rewards[ends]), (passing, ending), certain)


def _scatter(cell: Cell, reach: Reach, metric: str, longest: float) -> float:
    """Gaussian rewards have no bounds, so four standard deviations of their sum stand in."""
    passing, ending = reach.variances
    if steps := cell["train.steps"]:
        variance = steps * passing + steps / reach.fewest * ending
    else:
        variance = cell["train.episodes"] * (longest * passing + ending)
    return 4 * float(np.sqrt(variance if metric == "cumulative_reward" else longest * passing + ending))


def _episodes(reach: Reach, longest: float) -> np.ndarray:
    """The lengths and rewards of the extreme ones. Reward is linear in length, so no others count."""
    episodes = [(longest, longest * each) for each in reach.passing]
    if reach.fewest <= longest:
        passing = (reach.passing[0], reach.passing[-1]) if len(reach.passing) else (0,)
        episodes += [
            (length, (length - 1) * each + last)
            for length in (reach.fewest, longest)
            for each in passing
            for last in (reach.ending[0], reach.ending[-1])
        ]
    return np.transpose(episodes)


def _of_the_test(cell: Cell, metric: str) -> Bounds:
    reach, cut = _reach(cell.as_tested.world), cell.test_cut
    if metric == "test_reward":
        rewards = _episodes(reach, cut)[1]
        return Bounds(rewards.min(), rewards.max())
    return Bounds(min(reach.fewest, cut), cut) if metric == "test_length" else Bounds(0, 1)


def _shortest(cell: Cell, fewest: float) -> float:
    """Of a mean of episodes. Each change by step may end one early, but not before its own step."""
    task = cell.world.task
    if task.unit != "step" or len(task.starts) == 1:
        return fewest
    whole = FINAL_EPISODES - (len(task.starts) - 1)
    return max(1, min(fewest * whole, task.starts[1]) / FINAL_EPISODES)


def bounds_of(cell: Cell, metric: str) -> Bounds:
    """They are strict if episodes are cut. If not, nothing limits how badly a run can do, and a run that
    fails is taken to fall at most twice as far short as chance does, or to earn nothing.
    """
    if metric in TEST_METRICS:
        return _of_the_test(cell, metric)
    reach = _reach(cell.world)
    if metric == "passage_time":
        return Bounds(min(reach.fewest, cell["train.rollout_steps"]), cell["train.rollout_steps"])
    longest = min(filter(None, (cell.cut, cell["train.steps"])))
    if metric.endswith("reward"):
        steps, rewards = _episodes(reach, longest)
        if metric == "cumulative_reward":
            rewards = rewards * (cell["train.episodes"] or cell["train.steps"] / steps)
        low, high = rewards.min(), rewards.max()
        if cell.safety_cut or (cell.cut is None and metric == "final_reward"):
            low = max(low, min(2 * level_of(cell, "chance", metric) - high, 0))
        if metric == "cumulative_reward" and reach.certain:
            high = min(high, level_of(cell, "optimal", metric))
        scatter = _scatter(cell, reach, metric, longest)
        return Bounds(low - scatter, high + scatter)
    shortest = _shortest(cell, min(reach.fewest, longest))
    if cell.cut is None or cell.safety_cut:
        longest = min(longest, 2 * level_of(cell, "chance", metric) - shortest)
    return Bounds(shortest, longest)


def narrowed(bounds: Bounds, cell: Cell, metric: str, values: np.ndarray) -> Bounds:
    """With no time limit, chance can be thousands of times worse than any learner that sees its state.

    No noise in its senses can trap such a learner, so its failures are measured by the runs that were seen.
    """
    unlimited = cell["env.max_steps"] is None and metric not in (*TEST_METRICS, "passage_time")
    if not unlimited or not len(values) or not cell.setup.tabular or cell.plugins:
        return bounds
    if metric.endswith("length"):
        return Bounds(bounds.low, min(bounds.high, WORSE * values.max()))
    worst = values.min()
    return Bounds(max(bounds.low, worst - (WORSE - 1) * max(bounds.high - worst, abs(worst))), bounds.high)
