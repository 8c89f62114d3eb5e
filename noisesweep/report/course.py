"""A condition's learning curves, as frames: its runs in bins of episodes or of steps."""

import bisect
import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from noisesweep.config.report_options import Plot
from noisesweep.report.bands import band
from noisesweep.report.cells import Result
from noisesweep.report.statistics import Bounds
from noisesweep.sweep.baselines import curve_levels
from noisesweep.world import exact
from noisesweep.world.world import World

POINTS, FINE_POINTS = 50, 150
MANY_RUNS = 1000  # their mean needs less smoothing
LENGTH, TOTAL, EPISODES = "episode_length", "cumulative_reward", "episodes"
DETOURS, POLICY = "detours_percent", "optimal_actions_percent"


def unit(result: Result) -> str:
    """Of its budget."""
    return "episode" if result.cell["train.episodes"] else "step"


def _edges(clock: Sequence[int] | np.ndarray, plot: Plot, runs: int) -> np.ndarray:
    """Of the bins, as places on a clock that starts at 0. They are spread over what the axis shows."""
    start, end = (
        own if given is None else given for own, given in zip((0, math.inf), plot.xlim, strict=True)
    )
    last = max(1, min(bisect.bisect_left(clock, max(start, end)), len(clock) - 1))
    first = min(max(bisect.bisect_left(clock, min(start, end)) - 1, 0), last - 1)
    points = FINE_POINTS if runs >= MANY_RUNS else POINTS
    if plot.xscale == "log":
        return np.unique([first, *np.geomspace(first + 1, last, points).round().astype(int)])
    return np.append(np.arange(first, last, math.ceil((last - first) / points)), last)


class _Bins:
    """By run and edge of a bin: episodes, steps and reward so far, and those episodes' steps and detours."""

    def __init__(self, result: Result, plot: Plot, detours: bool) -> None:
        self._result, self._plot, self._detours = result, plot, detours
        sums = result.reduced("curves", ["episode", "step", "length", "reward"], self._sums).swapaxes(0, 1)
        self.episodes, self.steps, self.paid, self.spent, *self.longer = sums
        self.time = (self.episodes if plot.x == "episode" else self.steps)[0].round().astype(int)

    def _sums(
        self, episode: np.ndarray, step: np.ndarray, length: np.ndarray, reward: np.ndarray
    ) -> np.ndarray:
        result, plot, task = self._result, self._plot, self._result.cell.world.task
        added = [reward, np.nan_to_num(length) * np.diff(episode, prepend=0)]
        if self._detours:
            fewest = np.array([exact.fewest_steps(table, None) for table in task.tables])
            added.append(length > fewest[task.phase_of(episode, step)])
        sums = [episode, step, *(each.cumsum(axis=1) for each in added)]
        clock = episode if plot.x == "episode" else step
        if plot.x == unit(result):
            edges = _edges(np.append(0, clock[0]), plot, result.count)
            return np.stack([each[:, edges - 1] * (edges > 0) for each in sums], axis=1).astype(float)
        # Each run keeps its own time here, so the curve ends with the first of them.
        edges = _edges(range(max(self._shortest, 1) + 1), plot, result.count)
        padded = np.insert(np.stack([clock, *sums], axis=1).astype(float), 0, 0, axis=2)
        return np.array([[np.interp(edges, own, each) for each in rest] for own, *rest in padded])

    @cached_property
    def _shortest(self) -> int:
        return int(self._result.read(f"{self._plot.x}s").to_numpy().min())

    def values(self, quantity: str) -> np.ndarray:
        """By run and bin."""
        if quantity in (TOTAL, EPISODES):
            return np.array((self.paid if quantity == TOTAL else self.episodes)[:, 1:])
        if quantity not in (LENGTH, DETOURS):
            return np.array(np.diff(self.paid) / np.diff(self.time).clip(1))
        finished = np.diff(self.episodes)
        sums = np.diff(self.spent) if quantity == LENGTH else 100 * np.diff(self.longer[0])
        return np.array(sums / np.where(finished, finished, np.nan))

    def mean(self, quantity: str, values: np.ndarray) -> pd.Series:
        if quantity != LENGTH:
            return pd.DataFrame(values).mean()
        # Pooled over episodes: a run's own mean gives one long episode the weight of many short ones.
        return pd.Series(np.diff(self.spent).sum(axis=0)) / np.diff(self.episodes).sum(axis=0)


def _marks(result: Result, time: np.ndarray, x: str, episodes: np.ndarray, steps: np.ndarray) -> pd.DataFrame:
    """At each time: the runs that have diverged and, if the task changes, its phase and when that began."""
    task = result.cell.world.task
    begun = episodes + (x == "step" or unit(result) == "step")  # a step falls within the next episode
    marks = pd.DataFrame({"diverged": (result.runs[["diverged_at"]].to_numpy() <= begun).sum(axis=0)})
    if len(task.starts) > 1:
        theirs = np.median(episodes if task.unit == "episode" else steps, axis=0)
        starts = task.starts if task.unit == x else np.interp(task.starts, [0, *theirs], [0, *time])
        marks["phase"] = task.phase_of(theirs, theirs)
        marks["changed_at"] = np.where(marks["phase"], np.array(starts)[marks["phase"]], np.nan)
    return marks


def _bounds(result: Result, quantity: str, x: str, time: np.ndarray) -> list[Bounds]:
    """Of a run's value at each time."""
    if quantity in (DETOURS, POLICY):
        return [Bounds(0, 100)] * len(time)
    if quantity in (LENGTH, EPISODES):
        length = result.bounds("final_length")
        return [length if quantity == LENGTH else Bounds(t // length.high, t / length.low) for t in time]
    budget = result.cell[f"train.{x}s"] or result.read(f"{x}s").to_numpy().min().clip(1)
    low, high = np.divide(result.bounds(TOTAL), budget)
    return [Bounds(low * t, high * t) if quantity == TOTAL else Bounds(low, high) for t in time]


def _baselines(result: Result, quantity: str, x: str, frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Where they are known exactly. Under a step budget, they are long-run rates, which give no total."""
    native, task = x == unit(result), result.cell.world.task
    summable = native and x == "episode" and (task.unit == x or len(task.starts) == 1)
    if not {LENGTH: True, f"reward_per_{x}": native, TOTAL: summable}.get(quantity):
        return {}
    found, phases = {}, frame.get("phase", np.zeros(len(frame), int))
    spent = np.diff(np.minimum([*task.starts, math.inf], frame[[x]].to_numpy()))  # by time and phase
    for name, baseline in result.baselines().items():
        lengths, rewards = np.transpose(curve_levels(*baseline))
        found[name] = (
            spent @ rewards if quantity == TOTAL else (lengths if quantity == LENGTH else rewards)[phases]
        )
    return found


@lru_cache(maxsize=64)
def _optimal_masks(world: World, gamma: float) -> np.ndarray:
    """By phase and state. It is 0 where there is no choice to make."""
    policies = np.array([exact.best_by_return(table, gamma).policy > 0 for table in world.task.tables])
    best = policies @ (1 << np.arange(policies.shape[2]))
    return np.where(best == [table.masks for table in world.task.tables], 0, best)


def _agreement(result: Result) -> np.ndarray:
    """By run and checkpoint: episodes and steps so far, and the share of greedy actions that are optimal."""
    world, gamma = result.cell.world, result.cell["agent.gamma"]
    masks = _optimal_masks(world, 1.0 if gamma is None else gamma)

    def score(episode: np.ndarray, step: np.ndarray, greedy: np.ndarray) -> np.ndarray:
        optimal = masks[world.task.phase_of(episode, step)]
        right = (np.bitwise_count(greedy & optimal) / np.bitwise_count(greedy)).sum(axis=2)
        choices = np.count_nonzero(optimal, axis=2)
        return np.stack([episode, step, 100 * right / np.where(choices, choices, np.nan)], axis=1)

    return result.reduced("checkpoints", ["episode", "step", "greedy_actions"], score).swapaxes(0, 1)


def curves(result: Result, quantities: Sequence[str], plot: Plot) -> dict[str, pd.DataFrame]:
    """Against `plot.x`. The binned quantities share one reading of the store."""
    x, binned = str(plot.x), [quantity for quantity in quantities if quantity != POLICY]

    def frame(
        quantity: str, time: np.ndarray, mean: pd.Series, values: np.ndarray, marks: pd.DataFrame
    ) -> pd.DataFrame:
        spread = band(plot.band or "percentiles", values, lambda: _bounds(result, quantity, x, time))
        rows = pd.DataFrame({x: time, quantity: mean, **spread}).join(marks)
        return rows.assign(**_baselines(result, quantity, x, rows)) if plot.baselines else rows

    found = {}
    if binned:
        bins = _Bins(result, plot, DETOURS in binned)
        marks = _marks(result, bins.time[1:], x, bins.episodes[:, 1:], bins.steps[:, 1:])
        for quantity in binned:
            values = bins.values(quantity)
            found[quantity] = frame(quantity, bins.time[1:], bins.mean(quantity, values), values, marks)
    if POLICY in quantities:
        episodes, steps, shares = _agreement(result)
        time = (episodes if x == "episode" else steps).mean(axis=0).round().astype(int)
        marks = _marks(result, time, x, episodes, steps)
        found[POLICY] = frame(POLICY, time, pd.DataFrame(shares).mean(), shares, marks)
    return found
