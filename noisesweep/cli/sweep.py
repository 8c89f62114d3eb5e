"""Run a sweep, and close with a table of its cells."""

import math

import numpy as np

from noisesweep import limits, published
from noisesweep.cli.text import MOST_ROWS, cell_columns, counted, number, print_table
from noisesweep.config.cell import Cell
from noisesweep.config.compose import compose
from noisesweep.config.plan import Job, Plan
from noisesweep.sweep.baselines import level
from noisesweep.sweep.run import Sweep, run_sweep

METRICS = {"cumulative_reward": "reward", "final_length": "final length"}
CONVENTIONS = ("protocol", "noise.fold", "agent.reset_traces", "agent.terminal_target")


def run(plan: Plan) -> None:
    sweep = run_sweep(plan)
    if sweep.jobs:
        _print_summary(sweep)
    sweep.raise_failures()


def _mean_and_sem(values: np.ndarray) -> str:
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return number(values[0] if len(values) else math.nan)
    return f"{number(values.mean())} ± {number(values.std(ddof=1) / math.sqrt(len(values)))}"


def _in_paper(cell: Cell) -> dict[str, str]:
    """Lee's means for a cell with this world, agent, λ and σ."""
    wanted = cell["env"], cell["agent"], cell["agent.lambda"] or 0, cell["noise.sigma"]
    return {
        row["metric"]: f"{number(float(row['mean']))} ± {float(row['sem']):.2f}"
        for row in published.rows("lee")
        if (row["env"], row["agent"], float(row["lambda"] or 0), float(row["sigma"])) == wanted
    }


def _essentials(cell: Cell) -> str:
    others = {key: value for key, value in cell.description.items() if key not in (*CONVENTIONS, "env.map")}
    return repr((others, cell.world))


def _row(sweep: Sweep, job: Job, in_paper: bool) -> dict[str, str]:
    table = sweep.results.table("runs", [job], [*METRICS, "diverged_at", "cut_episodes", "episodes"])
    chance, row = level(job.cell, "chance")._asdict(), {"runs": f"{len(table):,}"}
    for metric, name in METRICS.items():
        short = name.split()[-1]
        row[name] = _mean_and_sem(table[metric].to_numpy())
        row[f"published {short}"] = _in_paper(job.cell)[metric] if in_paper else ""
        row[f"chance {short}"] = number(chance[metric])
    row["diverged"] = f"{100 - 100 * table['diverged_at'].null_count / len(table):.3g}%"
    if job.cell.safety_cut:
        cut, episodes = (table[name].to_numpy().sum() for name in ("cut_episodes", "episodes"))
        row[f"safety cut at {limits.SAFETY_CUT:,}"] = f"{cut:,} of {episodes:,} episodes"
    return row


def _print_summary(sweep: Sweep) -> None:
    plan, shown = sweep.plan, sweep.jobs[:MOST_ROWS]
    paper: dict[str, Cell] = {}
    if any(_in_paper(job.cell) and job.cell["train.episodes"] == 3000 for job in shown):
        paper = {_essentials(job.cell): job.cell for job in compose(["study=lee"], plan.config_dir).jobs}
    originals = [paper.get(_essentials(job.cell)) if paper else None for job in shown]
    tuned = [key for job in shown if job.search for key in job.search.keys]
    labels = cell_columns([job.cell for job in sweep.jobs], tuned)
    rows = [
        name | _row(sweep, job, bool(theirs))
        for name, job, theirs in zip(labels, shown, originals, strict=False)
    ]
    print_table(rows, len(sweep.jobs) - len(shown))
    print("\nMeans ± SEM over runs; chance is exact.")
    if any(job.cell["train.steps"] for job in shown):
        print("Under a step budget, chance is the long-run level, which a few episodes do not reach.")
    if any(theirs and theirs.id != job.cell.id for job, theirs in zip(shown, originals, strict=True)):
        print("Lee's values were made under protocol=published, which these cells do not all follow.")
    if tuned:
        print("Tuned values are the winners; these runs use seeds that the search never saw.")
    print(f"Computed {counted(sweep.computed, 'run')}. The store is {plan.output}, with the runs in runs/.")
    print(f"For a report: {plan.command('noisesweep.report')}")
