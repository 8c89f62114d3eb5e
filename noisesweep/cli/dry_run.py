"""What a sweep would do and cost. Nothing is written to the store."""

import time

from noisesweep import seeds
from noisesweep.cli.text import cell_columns, counted, duration, print_table, size
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job, Plan
from noisesweep.config.settings import column
from noisesweep.sweep import cost
from noisesweep.sweep.idle_heat import refuse_idle_heat
from noisesweep.sweep.late_changes import warn_of_late_changes
from noisesweep.sweep.pilots import costs
from noisesweep.sweep.results import Results
from noisesweep.sweep.run import worker_count
from noisesweep.sweep.tuning import Outcome, schedule, tune

INTERPRETER_BYTES = 280e6


def _stored(results: Results, job: Job) -> int:
    return seeds.count(job.seeds) - sum(seeds.count(gap.seeds) for gap in results.missing([job]))


def _counts(results: Results, job: Job, settled: Outcome | None) -> tuple[int, int]:
    """The runs that a job takes, and how many are stored: an estimate until its search is settled."""
    wanted = seeds.count(job.seeds)
    if not job.search:
        return wanted, _stored(results, job)
    if settled:
        return settled.runs + wanted, settled.runs + _stored(results, job)
    budget, searched = 0, range(0)
    for count, so_far in schedule(job.search):
        budget, searched = budget + count * (len(so_far) - len(searched)), so_far
    tried = sum(_stored(results, Job(cell, (searched,))) for cell in job.search.candidates)
    budget = job.search.runs if job.search.runs and job.search.ranges else budget
    return budget + wanted, min(budget, tried)


def _memory(cell: Cell, runs: int) -> int:
    """Of one worker: the run and its template, and a chunk's results before and after tabulating."""
    outputs = cost.output_bytes(cell)
    return 2 * cost.run_bytes(cell) + 2 * min(runs * outputs, max(cost.CHUNK_BYTES, outputs))


def _print_costs(work: dict[Cell, int], workers: int, plan: Plan) -> None:
    starting = time.process_time()  # a sweep spends as much on imports and configs
    found = list(zip(costs(list(work), list(work.values())), work.values(), strict=True))
    training = [each.per_run * runs for each, runs in found]
    shared = max(sum(training) / workers, *(each.per_run for each, _ in found))
    seconds = (
        starting + shared + sum(each.per_cell for each, _ in found) / (plan.slurm or {}).get("shards", 1)
    )
    disk = sum(each.bytes_per_cell + each.bytes_per_run * runs for each, runs in found)
    largest = {cost.kind_of(cell): (cell, runs) for cell, runs in work.items()}.values()
    print(f"Time:   about {duration(seconds)}, now that its kernels are compiled.")
    print(f"Memory: about {size(INTERPRETER_BYTES + workers * max(_memory(*each) for each in largest))}.")
    print(f"Disk:   about {size(disk)} more in {plan.output}.")


def run(plan: Plan) -> None:
    cost.check_limits(plan.jobs)
    refuse_idle_heat(plan.jobs)
    warn_of_late_changes(plan.jobs)
    results, workers = Results(plan), worker_count(plan)
    jobs, outcomes = tune(results, plan.jobs, lambda trials: None)
    settled = {outcome.job: outcome for outcome in outcomes}
    rows, work = cell_columns([job.cell for job in plan.jobs]), {}
    for row, job in zip(rows, jobs, strict=True):
        wanted, stored = _counts(results, job, settled.get(job))
        row |= {"tuned": " ".join(map(column, job.search.keys)) if job.search else "", "runs": f"{wanted:,}"}
        row |= {"stored": f"{stored:,}", "to compute": f"{wanted - stored:,}"}
        if wanted > stored:
            work[job.cell] = wanted - stored
    print_table(rows)
    runs = counted(sum(work.values()), "run")
    print(
        f"\n{counted(len(rows), 'condition')}; {runs} to compute on {counted(workers, 'worker')}.", flush=True
    )
    if any(job.search and job.search.ranges and not job.search.runs for job in set(jobs) - settled.keys()):
        print("A search that tries values beside its winner takes more runs than these.")
    if work:
        _print_costs(work, workers, plan)
