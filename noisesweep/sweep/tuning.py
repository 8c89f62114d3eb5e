"""Successive halving (Karnin, Koren and Somekh 2013), run again with the winner's neighbours until it stands.

A search is a function of its trials' stored runs, so it resumes and a report can retrace it.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from noisesweep import limits
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job
from noisesweep.config.search import Search
from noisesweep.config.settings import higher_is_better
from noisesweep.errors import NoisesweepError
from noisesweep.sweep.baselines import metric_of
from noisesweep.sweep.cost import run_bytes
from noisesweep.sweep.results import Results

FEWEST_SEEDS = 2  # before anything is dropped
MOST_PASSES = 10
FIRST_SHARE = 2 / 3  # of tuning.runs, where later passes may need the rest


@dataclass(frozen=True)
class Round:
    """The candidates still in, each scored on the same seeds; the best comes first."""

    seeds: range
    cells: tuple[Cell, ...]
    scores: tuple[float, ...]  # means of the metric


@dataclass(frozen=True)
class Outcome:
    job: Job  # with the winner as its cell, and the held-out seeds
    metric: str
    rounds: tuple[Round, ...]  # of the last pass, whose first round has every candidate
    runs: int

    def tried(self, key: str) -> list:
        return sorted({cell[key] for each in self.rounds[:1] for cell in each.cells} - {None})

    @property
    def edges(self) -> dict[str, bool]:
        """The keys whose best value is the least or the greatest tried, and whether one lies beyond it."""
        search, found = self.job.search, {}
        assert search
        for key, span in search.ranges.items():
            value, tried = self.job.cell[key], self.tried(key)
            if value in tried[:1] + tried[-1:]:
                beyond = span.beyond(value, -1 if value == tried[0] else 1)
                found[key] = any(_changed(search, self.job.cell, key, beyond))
        return found


def schedule(search: Search) -> list[tuple[int, range]]:
    """For each round: how many candidates it has, and all the seeds that they have had by its end."""
    count, left = len(search.candidates), search.budget
    rounds = math.ceil(math.log2(count))
    needed = FEWEST_SEEDS * count * rounds
    if search.runs and search.runs < needed:
        raise NoisesweepError(
            f"tuning.runs={search.runs} is too few for {count} candidates: it must be at least {needed}"
        )
    if search.runs and any(search.widen or span.dense for span in search.ranges.values()):
        left = int(FIRST_SHARE * left)
    steps, left, seeds = [], max(left, needed), 0
    for done in range(rounds):
        more = left // (rounds - done) // count
        left, seeds = left - more * count, seeds + more
        steps.append((count, range(search.start, search.start + seeds)))
        count = math.ceil(count / 2)
    return steps


def _changed(search: Search, cell: Cell, key: str, values: Sequence[float]) -> Iterator[Cell]:
    """The cell with each value that its parts accept."""
    for value in values:
        with suppress(NoisesweepError, MemoryError):
            if run_bytes(changed := search.changed(cell, key, value)) <= limits.BYTES_PER_RUN:
                yield changed


class _Tuner:
    """One search. Its generators yield the trials that they need, and go on once those are stored."""

    def __init__(self, results: Results, job: Job) -> None:
        assert job.search
        self.results, self.job, self.search = results, job, job.search
        self.metric, self.steps = metric_of(job.cell, job.search), schedule(job.search)
        self.cells = {cell.id: cell for cell in job.search.candidates}
        self.scores: dict[str, np.ndarray] = {}  # of each run, by cell

    def outcome(self) -> Generator[list[Job], None, Outcome]:
        rounds: list[Round] = []
        for _ in range(MOST_PASSES):
            if not (latest := (yield from self._halving())):
                break
            rounds = latest
            if not (new := {cell.id: cell for cell in self._neighbours(rounds) if cell.id not in self.cells}):
                break
            self.cells |= new
        if rounds and self.search.runs and self._left > 1:  # what was held back goes to the finalists
            seeds = range(self.search.start, rounds[-1].seeds.stop + int(self._left) // 2)
            rounds += yield from self._round(rounds[-1].cells, seeds)
        return self._summary(rounds)

    def _summary(self, rounds: Sequence[Round]) -> Outcome:
        job = replace(self.job, cell=rounds[-1].cells[0]) if rounds else self.job
        return Outcome(job, self.metric, tuple(rounds), self._spent)

    @property
    def _spent(self) -> int:
        return sum(map(len, self.scores.values()))

    @property
    def _left(self) -> float:
        return (self.search.runs or math.inf) - self._spent

    def _neighbours(self, rounds: Sequence[Round]) -> Iterator[Cell]:
        best = self._summary(rounds)
        for key, span in self.search.ranges.items():
            if (value := best.job.cell[key]) is not None:
                values = span.beside(value, best.tried(key), self.search.widen)
                yield from _changed(self.search, best.job.cell, key, values)

    def _halving(self) -> Generator[list[Job], None, list[Round]]:
        """Earlier trials count again, so a later pass costs only what its newcomers do."""
        rounds: list[Round] = []
        for count, seeds in self.steps:
            alive = rounds[-1].cells[:count] if rounds else tuple(self.cells.values())
            if not (ranked := (yield from self._round(alive, seeds))):
                return []
            rounds += ranked
        return rounds

    def _round(self, cells: Sequence[Cell], seeds: range) -> Generator[list[Job], None, list[Round]]:
        """One, or none if the budget does not allow it."""
        lacking = {cell: len(seeds) - len(self.scores.get(cell.id, ())) for cell in cells}
        trials = [Job(cell, (seeds,)) for cell in cells if lacking[cell] > 0]
        if sum(lacking[trial.cell] for trial in trials) > self._left:
            return []
        if trials:
            yield trials
        self.scores |= {trial.cell.id: self._read(trial) for trial in trials}
        return [self._ranked(cells, seeds)]

    def _read(self, trial: Job) -> np.ndarray:
        runs = self.results.table("runs", [trial], list({self.metric, "final_length"}))
        if runs[self.metric].null_count > runs["final_length"].null_count:
            raise NoisesweepError(
                f"tuning.metric={self.metric} is missing from the trials of version 0.1.0; raise tuning.start"
            )
        return runs[self.metric].to_numpy()

    def _ranked(self, cells: Sequence[Cell], seeds: range) -> Round:
        scores = [float(self.scores[cell.id][: len(seeds)].mean()) for cell in cells]
        # A run that finished no episode has no length: NaN, which sorts last. In a tie, newcomers lose.
        order = np.argsort(np.multiply(scores, -1 if higher_is_better(self.metric) else 1), kind="stable")
        return Round(seeds, tuple(cells[i] for i in order), tuple(scores[i] for i in order))


def tune(
    results: Results, jobs: Sequence[Job], obtain: Callable[[Sequence[Job]], None]
) -> tuple[list[Job], list[Outcome]]:
    """The jobs with each search's winner in place. `obtain` sees to it that runs are stored."""
    settled, outcomes = list(jobs), {}
    going = {index: _Tuner(results, job).outcome() for index, job in enumerate(jobs) if job.search}
    while going:
        trials = {}
        for index in list(going):
            try:
                trials[index] = next(going[index])
            except StopIteration as end:
                outcomes[index], settled[index] = end.value, end.value.job
                del going[index]
        if trials:
            obtain([trial for group in trials.values() for trial in group])
        for index, group in trials.items():
            if failed := results.missing(group):
                # No fair winner: the failed trial stands for the search, to be named as failed.
                settled[index] = replace(jobs[index], cell=failed[0].cell)
                del going[index]
    return settled, [outcomes[index] for index in sorted(outcomes)]
