"""Run a sweep, and close with a table of its cells."""

from noisesweep import studies
from noisesweep.cli.summary import groups, is_quick_to_solve
from noisesweep.cli.text import MOST_ROWS, cell_columns, counted, print_side_by_side
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Plan
from noisesweep.sweep.baselines import has_goal
from noisesweep.sweep.run import Sweep, run_sweep


def run(plan: Plan) -> None:
    sweep = run_sweep(plan)
    if sweep.jobs:
        _print_summary(sweep)
    sweep.raise_failures()


def _notes(cells: list[Cell]) -> list[str]:
    notes = {
        "Means ± SEM over runs; chance, and the optimum for an agent that sees the state, are exact.": True,
        "Under a step budget, chance is the long-run mean, which a few episodes do not reach.": any(
            cell["train.steps"] for cell in cells
        ),
        "Passage time: steps to a goal in each run's greedy rollout, beside the quickest policy's.": any(
            has_goal(cell.world) for cell in cells
        ),
        "Regions: the share of test episodes or, with no test, of the greedy rollouts.": any(
            cell.world.regions for cell in cells
        ),
        "A large world takes long to solve, so its baselines are left to the report.": not all(
            map(is_quick_to_solve, cells)
        ),
    }
    return [note for note, applies in notes.items() if applies]


def _print_summary(sweep: Sweep) -> None:
    plan, shown = sweep.plan, sweep.jobs[:MOST_ROWS]
    papers = [studies.published(job.cell) for job in shown]
    tuned = [key for job in shown if job.search for key in job.search.keys]
    labels = cell_columns([job.cell for job in sweep.jobs], tuned)[:MOST_ROWS]
    rows = [groups(sweep.results, job, theirs) for job, theirs in zip(shown, papers, strict=True)]
    print_side_by_side(labels, rows, len(sweep.jobs) - len(shown))
    for caveat in dict.fromkeys(paper.caveat for paper in papers if paper and paper.caveat):
        print(caveat, end="\n\n")
    print(*_notes([job.cell for job in shown]), sep="\n")
    if tuned:
        print("Tuned values are the winners; these runs use seeds that the search never saw.")
    print(f"Computed {counted(sweep.computed, 'run')}. The store is {plan.output}, with the runs in runs/.")
    print(f"For a report: {plan.command('noisesweep.report')}")
