"""Carrying out a plan, or opening one that was carried out."""

from collections.abc import Sequence
from dataclasses import dataclass

import joblib

from noisesweep import seeds
from noisesweep.config.plan import Job, Plan, label, varying
from noisesweep.errors import NoisesweepError
from noisesweep.sweep.chunks import cut_into_chunks
from noisesweep.sweep.cost import check_limits
from noisesweep.sweep.local import Failures, run_chunks
from noisesweep.sweep.results import Results
from noisesweep.sweep.slurm import run_on_slurm
from noisesweep.sweep.tuning import Outcome, tune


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

    def raise_failures(self) -> None:
        if self.failures:
            lines = [f"{len(self.failures)} of the cells failed; any others are stored.", *self.failures]
            raise NoisesweepError("\n  ".join(lines))


def worker_count(plan: Plan) -> int:
    if plan.slurm:
        return int(plan.slurm["shards"] * plan.slurm["cpus_per_task"])
    return plan.workers or int(joblib.cpu_count())


def run_sweep(plan: Plan) -> Sweep:
    """Compute whatever the store lacks. A failing cell stops no other."""
    check_limits(plan.jobs)
    results, failures, computed = Results(plan), Failures(), 0

    def obtain(jobs: Sequence[Job]) -> None:
        nonlocal computed
        missing = results.missing([job for job in jobs if job.cell.id not in failures])
        while results.damaged:
            results.store.discard(results.damaged.pop())
        if missing:
            results.store.prepare()
            if plan.slurm:
                failures.update(run_on_slurm(missing, results.store, plan.slurm))
            else:
                workers = worker_count(plan)
                failures.update(run_chunks(cut_into_chunks(missing, workers), results.store, workers))
            results.refresh()
            computed += sum(seeds.count(job.seeds) for job in missing)
            computed -= sum(seeds.count(job.seeds) for job in results.missing(missing))

    jobs, outcomes = tune(results, obtain)
    obtain(jobs)
    keys, cause = varying([job.cell for job in jobs]), {}
    incomplete = {job.cell.id for job in results.missing(jobs)}
    # A search that failed has no winner, even if the runs to report happen to be stored.
    settled = {outcome.job for outcome in outcomes}
    incomplete |= {job.cell.id for job in jobs if job.search and job not in settled}
    for job in jobs:
        if job.cell.id in incomplete:
            cause[job.cell.id] = failures.get(job.cell.id, "another sweep removed its runs meanwhile")
    named = tuple(f"{label(job.cell, keys)}: {cause[job.cell.id]}" for job in jobs if job.cell.id in cause)
    return Sweep(results, [job for job in jobs if job.cell.id not in cause], outcomes, computed, named)


def open_sweep(plan: Plan) -> Sweep:
    """The plan's stored runs. It never trains: if any is missing, that is an error."""
    results = Results(plan)
    jobs, outcomes = tune(results, results.require)
    results.require(jobs)
    return Sweep(results, jobs, outcomes)
