"""Run each cell's parts as plain Python, and compare them with the compiled code."""

from noisesweep.config.naming import label, telling_keys
from noisesweep.config.plan import Plan
from noisesweep.digits import counted, some_of
from noisesweep.engine.checking import check
from noisesweep.errors import NoisesweepError
from noisesweep.sweep.cost import check_limits


def run(plan: Plan) -> None:
    check_limits(plan.jobs)
    keys, failures = telling_keys([job.cell for job in plan.jobs]), []
    for job in plan.jobs:
        name = label(job.cell, keys)
        try:
            found = check(job.cell.setup, job.seeds[0].start)
        except NoisesweepError as error:
            failures.append(f"{name}: {error}")
            continue
        paths = f"{' and '.join(found.paths)} path{'s' * (len(found.paths) > 1)}"
        extent = f"{counted(found.steps, 'step')} and {counted(found.endings, 'ending')}"
        extent += ", until it diverged" * found.diverged
        print(f"{name}: NumPy agrees with the compiled {paths} over {extent}.")
    if failures:
        heading = f"{some_of(len(failures), len(plan.jobs), 'condition')} failed the check."
        raise NoisesweepError("\n  ".join([heading, *failures]))
