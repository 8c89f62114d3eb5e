"""A sweep as the report sees it: each cell's stored runs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from noisesweep import seeds
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job
from noisesweep.config.settings import METRICS, TEST_METRICS, higher_is_better
from noisesweep.report.bounds import bounds_of, narrowed
from noisesweep.report.statistics import ROUNDING, Bounds, Estimate, mean_interval
from noisesweep.report.style import CEILING
from noisesweep.sweep.baselines import Kind, level_of, metric_in_test, metric_of, speed_matters
from noisesweep.sweep.results import Results
from noisesweep.sweep.run import Sweep
from noisesweep.sweep.unseen import informed

TUNED = "tuned"
LONG_RUN = 40  # episodes in a step budget; with fewer, the unfinished last one biases the mean lengths
MOST_SAMPLED = 10_000  # runs
NEAR_CHANCE = 0.2  # of the way to the optimum
BETTER, NO_BETTER, UNRESOLVED, UNKNOWN = "better", "no better", "unresolved", "unknown"
BASELINES: dict[str, Kind] = {"chance": "chance", "optimum": "optimal"}

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


@dataclass(eq=False)
class Result:
    """One cell's reported runs."""

    job: Job
    store: Results
    point: Cell  # for labels: the cell, with TUNED in place of what a search chose
    _estimates: dict[str, Estimate] = field(default_factory=dict)
    _values: dict[str, pd.Series] = field(default_factory=dict)
    _bounds: dict[str, Bounds] = field(default_factory=dict)

    @property
    def cell(self) -> Cell:
        return self.job.cell

    @property
    def count(self) -> int:
        return seeds.count(self.job.seeds)

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.read(*METRICS, "diverged_at", "passage_time")

    def read(self, *names: str) -> pd.DataFrame:
        """Columns of its runs, by seed. What a run lacks is NaN."""
        return self.store.frame("runs", [self.job], ["seed", *names]).set_index("seed").astype(float)

    @cached_property
    def diverged(self) -> int:
        return int(self.runs["diverged_at"].count())

    @property
    def is_ceiling(self) -> bool:
        """Whether no perception could know its state better."""
        return self.cell["perception"] == "true_model" and self.cell.exact_filter

    @property
    def _chosen(self) -> str | None:
        """The user's metric, if its runs have that."""
        metric = self.store.plan.report.plot.metric
        untested = metric in TEST_METRICS and not self.cell["test.episodes"]
        return metric if metric in (*METRICS, "passage_time") and not untested else None

    @property
    def metric(self) -> str:
        return self.metrics[0]

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """What it is judged by: the user's choice, or else what tuning goes by.

        Reward can be at its ceiling while speed differs, so final length joins it where both matter.
        """
        if self._chosen:
            return (self._chosen,)
        first = metric_of(self.cell, self.job.search)
        if first in TEST_METRICS:
            return tuple(dict.fromkeys([first, *self.test_metrics]))[:2]
        stale = self.cell.world.task.unit == "step" and self.cell["train.steps"]  # as `metric_of` says
        both = first.endswith("reward") and not stale and speed_matters(self.cell.world, self.cell.cut)
        return (first, "final_length") if both else (first,)

    @property
    def supplement(self) -> tuple[str, ...]:
        """The whole of training tells apart runs that end alike."""
        whole = {"final_length": "mean_length", "final_reward": "cumulative_reward"}.get(self.metric)
        return (whole,) if whole and len(self.metrics) == 1 and not self._chosen else ()

    @property
    def test_metrics(self) -> tuple[str, ...]:
        first = metric_in_test(self.cell)
        both = first != "test_length" and speed_matters(self.cell.world, self.cell.test_cut)
        return (first, "test_length") if both else (first,)

    def overruled_by(self, metric: str) -> str | None:
        """The reward to read a length beside, where a short episode may be a bad one."""
        judged = metric_in_test(self.cell) if metric in TEST_METRICS else metric_of(self.cell)
        return judged if metric.endswith("length") and higher_is_better(judged) else None

    def values(self, metric: str) -> pd.Series:
        """By seed, of the runs that have one."""
        if metric not in self._values:
            values = self.runs[metric]
            self._values[metric] = values.dropna() if values.hasnans else values
        return self._values[metric]

    def mean(self, metric: str) -> float:
        return self.estimate(metric).value

    def bounds(self, metric: str) -> Bounds:
        if metric not in self._bounds:
            values = self.values(metric).to_numpy()
            bounds = narrowed(bounds_of(self.cell, metric), self.cell, metric, values)
            self._bounds[metric] = bounds.around(values)
        return self._bounds[metric]

    def estimate(self, metric: str) -> Estimate:
        if metric not in self._estimates:
            self._estimates[metric] = mean_interval(self.values(metric), self.bounds(metric))
        return self._estimates[metric]

    def levels(self, metric: str, kinds: dict[str, Kind] = BASELINES) -> dict[str, float]:
        return {name: level_of(cell, kind, metric) for name, (cell, kind) in self.baselines(kinds).items()}

    def baselines(self, kinds: dict[str, Kind] = BASELINES) -> dict[str, tuple[Cell, Kind]]:
        """Which level of which cell each is. Where states look alike, a ceiling joins the optimum."""
        own = {name: (self.cell, kind) for name, kind in kinds.items()}
        return own | ({CEILING: (self._informed, "optimal")} if self._informed else {})

    @cached_property
    def _informed(self) -> Cell | None:
        return informed(self.cell)

    def against_chance(self, metric: str) -> str:
        """By its whole interval. Unknown if it has none, or if the comparison would mislead."""
        if self.overruled_by(metric):
            return UNKNOWN
        if metric != "cumulative_reward":
            steps = metric not in TEST_METRICS and self.cell["train.steps"]
            if steps and not steps / self.runs["mean_length"].mean() >= LONG_RUN:
                return UNKNOWN
        estimate, chance = self.estimate(metric), level_of(self.cell, "chance", metric)
        if np.isnan(estimate.low) or np.isnan(chance):
            return UNKNOWN
        leads = np.subtract(estimate[1:], chance) * (1 if higher_is_better(metric) else -1)
        ahead = leads > ROUNDING * np.abs(estimate[1:]).max()
        return BETTER if ahead.all() else UNRESOLVED if ahead.any() else NO_BETTER

    def is_near_chance(self, metric: str) -> bool:
        """Or worse, by its mean."""
        metric = self.overruled_by(metric) or metric
        chance, optimum = (level_of(self.cell, kind, metric) for kind in BASELINES.values())
        return not np.isclose(chance, optimum, atol=0) and (
            (self.mean(metric) - chance) / (optimum - chance) < NEAR_CHANCE
        )

    @cached_property
    def sample(self) -> "Result":
        """Its first runs, which are enough for whatever needs every episode of each."""
        if self.count <= MOST_SAMPLED:
            return self
        rest = range(int(self.runs.index[MOST_SAMPLED]), int(self.runs.index[-1]) + 1)
        return Result(replace(self.job, seeds=seeds.subtract(self.job.seeds, [rest])), self.store, self.point)

    def chunks(self, table: str, *names: str) -> Iterator[list[np.ndarray]]:
        """Some runs at a time, each column by run and row, and by state for `greedy_actions`."""
        for chunk in self.store.chunks(table, self.job, list(dict.fromkeys(["seed", *names]))):
            shape = (len(chunk["seed"].unique()), -1)
            yield [
                chunk[name]
                .combine_chunks()
                .flatten()
                .to_numpy()
                .reshape(shape[0], len(chunk) // shape[0], -1)
                if name == "greedy_actions"
                else chunk[name].to_numpy().reshape(shape)
                for name in names
            ]

    def reduced(self, table: str, names: Sequence[str], reduce: Callable[..., np.ndarray]) -> np.ndarray:
        """A few numbers for each run. Only they are kept, never a whole cell's rows."""
        return np.concatenate([np.array(reduce(*columns)) for columns in self.chunks(table, *names)])


def results_of(sweep: Sweep) -> list[Result]:
    results = []
    for job in sweep.jobs:
        settings = {**job.cell.settings, **dict.fromkeys(job.search.keys if job.search else (), TUNED)}
        results.append(Result(job, sweep.results, replace(job.cell, settings=settings)))
    return results


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _training(result: Result) -> Hashable:
    settings = {key: value for key, value in result.cell.settings.items() if not key.startswith("test.")}
    return replace(result.cell, settings=settings).lineage, result.job.seeds, bool(result.job.search)


def distinct(results: Iterable[Result], metric: Callable[[Result], str] = lambda _: "") -> list[Result]:
    """Cells that differ only in their tests count once, unless their metric is a test's."""
    groups = grouped(results, lambda result: result if metric(result) in TEST_METRICS else _training(result))
    return [alike[0] for alike in groups.values()]
