"""Carrying out a plan, or opening one that was carried out."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import joblib

from noisesweep import seeds
from noisesweep.config.cell import Cell
from noisesweep.config.naming import label, telling_keys
from noisesweep.config.plan import Job, Plan
from noisesweep.digits import counted, some_of
from noisesweep.errors import NoisesweepError
from noisesweep.store.log import record
from noisesweep.store.marker import StoreError
from noisesweep.store.upkeep import tidy
from noisesweep.store.writer import Writer
from noisesweep.sweep.cost import check_limits
from noisesweep.sweep.idle_heat import refuse_idle_heat
from noisesweep.sweep.late_changes import warn_of_late_changes
from noisesweep.sweep.local import Failures, run_jobs
from noisesweep.sweep.results import Results
from noisesweep.sweep.slurm import run_on_slurm
from noisesweep.sweep.tuning import Outcome, tune

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweep:
    results: Results
    jobs: list[Job]  # those whose runs are all stored, with tuning's winners in place
    tuning: list[Outcome]
    computed: int = 0  # runs
    failures: tuple[str, ...] = ()

    @property
    def plan(self) -> Plan:
        return self.results.plan

    @property
    def outdated(self) -> list[Cell]:
        """The cells whose runs an older version computed. A sweep would compute them again."""
        return [
            job.cell
            for job in self.jobs
            if self.results.stored_id(job.cell) != job.cell.id or (job.search and job.search.older)
        ]

    def raise_failures(self) -> None:
        if self.failures:
            lines = [
                f"{counted(len(self.failures), 'condition')} failed; any others are stored.",
                *self.failures,
            ]
            raise NoisesweepError("\n  ".join(lines))


def worker_count(plan: Plan) -> int:
    if plan.slurm:
        return int(plan.slurm["shards"] * plan.slurm["cpus_per_task"])
    return plan.workers or int(joblib.cpu_count())


def _count(jobs: Sequence[Job]) -> int:
    return sum(seeds.count(job.seeds) for job in jobs)


def _launch(plan: Plan, jobs: Sequence[Job], writer: Writer) -> Failures:
    if plan.slurm:
        return run_on_slurm(jobs, writer, plan.slurm)
    return run_jobs(jobs, writer, worker_count(plan))


def _tidy_if_possible(writer: Writer, wanted: Mapping[str, seeds.Seeds], cells: list[Cell]) -> None:
    try:
        writer.prepare()
        tidy(writer, wanted, cells)
    except StoreError as error:
        log.warning("Every run is stored, but the store was not tidied: %s", error)


def _log_if_possible(plan: Plan, jobs: Sequence[Job], computed: int | None = None) -> None:
    try:
        if os.access(plan.output, os.W_OK):
            record(plan, jobs, computed)
    except OSError as error:
        log.warning("The sweep is not in the store's log: %s", error)


def run_sweep(plan: Plan) -> Sweep:
    """Compute whatever the store lacks. A failing cell stops no other."""
    check_limits(plan.jobs)
    refuse_idle_heat(plan.jobs)
    warn_of_late_changes(plan.jobs)
    results, failures, computed = Results(plan), Failures(), 0

    def obtain(jobs: Sequence[Job], trials: bool = False) -> None:
        nonlocal computed
        jobs = [job for job in jobs if job.cell.id not in failures]
        missing, writer = results.missing(jobs), Writer(results.store, trials)
        cells = [job.cell for job in jobs]
        wanted: dict[str, seeds.Seeds] = {}
        for job in jobs:
            wanted[job.cell.id] = seeds.union(wanted.get(job.cell.id, ()) + job.seeds)
        if missing:
            writer.prepare()
            if not computed:  # now too, in case it is stopped
                _log_if_possible(plan, [job for job in plan.jobs if not job.search])
            tidy(writer, wanted, cells)
            failures.update(_launch(plan, missing, writer))
            tidy(writer, wanted, cells)
        elif os.access(plan.output, os.W_OK):
            _tidy_if_possible(writer, wanted, cells)
        results.store.refresh()
        computed += _count(missing) - _count(results.missing(missing))

    jobs, outcomes = tune(results, plan.jobs, partial(obtain, trials=True))
    obtain(jobs)
    _log_if_possible(plan, jobs, computed)
    keys, cause = telling_keys([job.cell for job in jobs]), {}
    incomplete = {job.cell.id for job in results.missing(jobs)}
    # A search that failed has no winner, even if the runs to report happen to be stored.
    settled = {outcome.job for outcome in outcomes}
    incomplete |= {job.cell.id for job in jobs if job.search and job not in settled}
    for job in jobs:
        if job.cell.id in incomplete:
            cause[job.cell.id] = failures.get(job.cell.id, "another sweep removed its runs meanwhile")
    named = tuple(f"{label(job.cell, keys)}: {cause[job.cell.id]}" for job in jobs if job.cell.id in cause)
    return Sweep(results, [job for job in jobs if job.cell.id not in cause], outcomes, computed, named)


def _retraced(results: Results, jobs: Sequence[Job]) -> tuple[list[Job], list[Outcome]]:
    winners, outcomes = tune(results, jobs, results.require)
    results.require(winners)
    return winners, outcomes


def _searched_by_first_release(results: Results) -> tuple[list[Job], list[Outcome]] | None:
    """Its stored searches had 200 runs by default, and kept to their lists."""
    jobs = [
        replace(job, search=replace(search, runs=search.runs or 200, ranges={}, older=True))
        if (search := job.search) and not any(span.dense for span in search.ranges.values())
        else job
        for job in results.plan.jobs
    ]
    with suppress(NoisesweepError):
        return _retraced(results, jobs) if any(job.search for job in jobs) else None
    return None


def _opened(plan: Plan) -> Sweep:
    results = Results(plan, older=True)
    try:
        return Sweep(results, *_retraced(results, plan.jobs))
    except NoisesweepError:
        if not (stored := _searched_by_first_release(results)):
            raise
        return Sweep(results, *stored)


def is_stored(plan: Plan) -> bool:
    with suppress(NoisesweepError):
        return bool(_opened(plan))
    return False


def open_sweep(plan: Plan) -> Sweep:
    """The plan's stored runs. It never trains: if any is missing, that is an error."""
    sweep = _opened(plan)
    if outdated := len(sweep.outdated):
        log.warning(
            "The runs of %s are from an older version of noisesweep, and may differ now."
            " Compute them again with: %s",
            some_of(outdated, len(sweep.jobs), "condition"),
            plan.command(),
        )
    return sweep
