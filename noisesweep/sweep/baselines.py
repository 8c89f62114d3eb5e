"""Exact baselines to set beside a cell's runs: chance, the optimum, and the best blind policy.

docs/solvers.md defines them.
"""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from noisesweep import limits
from noisesweep.config.cell import Cell
from noisesweep.config.search import Search
from noisesweep.config.settings import TEST_METRICS, higher_is_better
from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.sweep.course import Course, by_phase, episode_starts, episodes_within
from noisesweep.world import exact
from noisesweep.world.table import Table
from noisesweep.world.world import World

Kind = Literal["chance", "optimal", "blind"]

SETTLING_EPISODES = 25  # after so many in the last phase, a fixed policy earns at its long-run rate
EXACT_STEPS = 20_000, 1_000_000  # the least and the most of a long budget that is followed step by step


class Level(NamedTuple):
    """Named as the runs' columns are. Each has its own optimum, which may take its own policy."""

    cumulative_reward: float
    final_length: float
    mean_length: float
    final_reward: float


def level(cell: Cell, kind: Kind) -> Level:
    return Level(*(level_of(cell, kind, metric) for metric in Level._fields))


def level_of(cell: Cell, kind: Kind, metric: str) -> float:
    """One metric does not wait for another's optimum, which can take far longer."""
    world, steps = cell.world, cell["train.steps"]
    if metric == "cumulative_reward" and steps:
        return _total(world, _horizon(cell), steps, kind)
    if metric == "passage_time":
        return least_passage_time(cell) if kind == "optimal" else math.nan
    if metric in TEST_METRICS:
        tested = _of_the_test(cell.as_tested.world, cell.test_cut, kind, metric)
        return _in_last_phase(cell, kind, tested, higher_is_better(metric))
    lengths = _lengths(world, cell.cut, steps, kind)
    course = Course(world.task, cell["train.episodes"], steps, cell.cut)
    paid = metric.endswith("reward")
    each = _rewards(world, _horizon(cell), kind) if paid else lengths
    if paid and steps and steps < (cell.cut or math.inf):  # it is unknown if only lucky episodes finish
        whole = [means.length for means in episode_levels(world, steps, kind)]
        each = np.where(np.isclose(whole, lengths, rtol=1e-3), each, math.nan).tolist()
    last = FINAL_EPISODES if metric.startswith("final") else math.inf
    mean = course.best(lengths, each, last, paid) if kind == "optimal" else course.mean(lengths, each, last)
    return mean * cell["train.episodes"] if metric == "cumulative_reward" else mean


def least_passage_time(cell: Cell) -> float:
    """With no cut. There is none where a gamble that often fails arrives sooner when it does arrive."""
    if any(map(_allows_gambles, cell.world.task.tables)):
        return math.nan
    time = _in_last_phase(cell, "optimal", _passage_times(cell.world), False)
    return time if math.isfinite(time) else math.nan


@lru_cache(maxsize=256)
def _allows_gambles(table: Table) -> bool:
    """Whether moves are random, and an episode can end short of a goal."""
    outcomes = table.outcomes[exact.possible_outcomes(table)]
    same_choice = (np.diff(outcomes["state"]) == 0) & (np.diff(outcomes["action"]) == 0)
    random = (same_choice & (np.diff(outcomes["next"]) != 0)).any()
    return bool(random and (outcomes["terminated"] & ~outcomes["success"]).any())


@lru_cache(maxsize=256)
def _passage_times(world: World) -> list[float]:
    return [
        exact.passage(table, exact.best_by_passage_time(table).policy).time for table in world.task.tables
    ]


def _in_last_phase(cell: Cell, kind: Kind, values: list[float], highest: bool) -> float:
    """The value of the phase in which training ends."""
    task, episodes, steps = cell.world.task, cell["train.episodes"], cell["train.steps"]
    if len(values) == 1 or (task.unit == "step") == bool(steps):
        return values[int(task.phase_of(episodes or 1, steps or 1))]
    course, lengths = Course(task, episodes, steps, cell.cut), _lengths(cell.world, cell.cut, steps, kind)
    return course.best(lengths, values, 1, highest) if kind == "optimal" else course.mean(lengths, values, 1)


def curve_levels(cell: Cell, kind: Kind) -> list[tuple[float, float]]:
    """For each phase, an episode's length, and the reward an episode or, under a step budget, a step."""
    world, steps, cut = cell.world, cell["train.steps"], _horizon(cell)
    if kind != "optimal":
        paid = [means.reward / (means.length if steps else 1) for means in episode_levels(world, cut, kind)]
    elif steps:
        paid = [exact.best_rate(table, cut) for table in world.task.tables]
    else:
        paid = _rewards(world, cut, kind)
    return list(zip(_lengths(world, cell.cut, steps, kind), paid, strict=True))


@lru_cache(maxsize=4096)
def episode_levels(world: World, cut: int | None, kind: Kind) -> tuple[exact.Episode, ...]:
    """One episode's means in each phase. The optimal policy is the quickest among the best paid."""
    if kind == "optimal":
        return tuple(exact.best_episode(table, cut or limits.STEPS) for table in world.task.tables)
    return tuple(exact.episode(table, _policy(table, cut, kind), cut) for table in world.task.tables)


def metric_of(cell: Cell, search: Search | None = None) -> str:
    """Final reward where there is no goal, length where shorter is always better, and else all reward."""
    if search and search.metric:
        return search.metric
    task = cell.world.task
    if task.unit == "step" and cell["train.steps"]:
        return "cumulative_reward"  # a run that a change defeats would keep the last episodes before it
    if not has_goal(cell.world):
        endless = not cell.cut and math.isinf(exact.fewest_steps(task.tables[-1], None))
        return "cumulative_reward" if endless else "final_reward"
    return "final_length" if _is_a_race(cell.world) else "cumulative_reward"


def metric_in_test(cell: Cell) -> str:
    return "test_length" if _is_a_race(cell.world) else "test_reward"


@lru_cache(maxsize=4096)
def speed_matters(world: World, cut: int | None) -> bool:
    """Whether it is a merit to reach a goal sooner, and episodes can differ in length."""
    table = world.task.tables[-1]
    outcomes = table.outcomes[exact.possible_outcomes(table)]
    goals, steps = outcomes["reward"][outcomes["success"]], outcomes["reward"][~outcomes["terminated"]]
    if not len(goals) or not len(steps) or np.median(steps) > min(goals.max(), 0):
        return False
    return not math.isclose(episode_levels(world, cut, "chance")[-1].length, exact.fewest_steps(table, cut))


def has_goal(world: World) -> bool:
    """In its last phase."""
    return bool(world.task.tables[-1].outcomes["success"].any())


@lru_cache(maxsize=4096)
def _is_a_race(world: World) -> bool:
    """Whether every ending is a goal, all pay alike, and no step pays more than nothing or than a goal."""
    outcomes = np.concatenate([table.outcomes[exact.possible_outcomes(table)] for table in world.task.tables])
    ends = outcomes["terminated"]
    goals, steps = np.unique(outcomes["reward"][ends]), np.unique(outcomes["reward"][~ends])
    alike = outcomes["success"][ends].all() and len(goals) == 1 and len(steps) <= 1
    return bool(alike and (steps <= min(goals[0], 0)).all())


def _horizon(cell: Cell) -> int:
    """The most steps that an episode can have."""
    return int(min(cell.cut or math.inf, cell["train.steps"] or math.inf))


def _policy(table: Table, cut: int | None, kind: Kind) -> np.ndarray:
    return exact.uniform_policy(table) if kind == "chance" else _best_blind(table, cut)


_best_blind = lru_cache(maxsize=16)(exact.best_blind)


@lru_cache(maxsize=4096)
def _rewards(world: World, cut: int, kind: Kind) -> list[float]:
    """An episode's, in each phase."""
    if kind == "optimal":
        return [exact.most_reward(table, cut) for table in world.task.tables]
    return [means.reward for means in episode_levels(world, cut, kind)]


def _of_the_test(world: World, cut: int, kind: Kind, metric: str) -> list[float]:
    """In each phase."""
    if metric == "test_length":
        return _lengths(world, cut, None, kind)
    if metric == "test_reward":
        return _rewards(world, cut, kind)
    if kind == "optimal":
        return [exact.most_success(table, cut) for table in world.task.tables]
    return [means.success for means in episode_levels(world, cut, kind)]


@lru_cache(maxsize=4096)
def _total(world: World, cut: int, steps: int, kind: Kind) -> float:
    """The reward under a step budget."""
    task = world.task
    if kind == "optimal":
        return exact.best_total(task, cut, steps)
    _, each, rewards = np.transpose(episode_levels(world, cut, kind))
    starts = episode_starts(task, each)
    settled = 2 * by_phase(starts, starts[-1] + SETTLING_EPISODES) @ each
    followed = min(steps, int(np.clip(settled, *EXACT_STEPS)))
    followed += (steps - followed) % (2 * cut if cut < followed else 60)  # episodes may keep a rhythm
    early, whole = (by_phase(starts, episodes_within(starts, each, n)) @ rewards for n in (followed, steps))
    return exact.total(task, lambda table: _policy(table, cut, kind), cut, followed) + float(whole - early)


@lru_cache(maxsize=4096)
def _lengths(world: World, cut: int | None, steps: int | None, kind: Kind) -> list[float]:
    """The mean length of a finished episode, in each phase."""
    if steps and steps < (cut or math.inf):
        return [_finished_length(table, cut, steps, kind) for table in world.task.tables]
    if kind == "optimal":
        return [exact.least_length(table, cut or limits.STEPS) for table in world.task.tables]
    return [means.length for means in episode_levels(world, cut, kind)]


def _finished_length(table: Table, cut: int | None, steps: int, kind: Kind) -> float:
    """Where the budget may run out before any episode ends. Only the lucky ones are then counted."""
    if kind != "optimal":
        return exact.finished_length(table, _policy(table, steps, kind), steps)
    least, shortest = exact.least_length(table, steps), exact.fewest_steps(table, cut)
    if shortest > steps:
        return math.nan
    return least if math.isclose(least, exact.least_length(table, steps + 1), abs_tol=1e-9) else shortest
