"""A cell's entries in the closing table. They come in groups, which a narrow terminal does not part."""

import math

import numpy as np
import pyarrow as pa

from noisesweep import limits
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job
from noisesweep.config.settings import TEST_METRICS
from noisesweep.digits import number, percent, plus_minus
from noisesweep.store.derived import region_columns
from noisesweep.studies.papers import Published
from noisesweep.sweep.baselines import Kind, has_goal, least_passage_time, level_of
from noisesweep.sweep.results import Results

MOST_OUTCOMES = 200_000  # in a world whose levels take well under a second
COUNTS = ("diverged_at", "cut_episodes", "episodes", "passage_time")
KINDS: tuple[Kind, ...] = ("chance", "optimal")

Group = dict[str, str]


def is_quick_to_solve(cell: Cell) -> bool:
    return sum(len(table.outcomes) for table in cell.world.task.tables) <= MOST_OUTCOMES


def groups(results: Results, job: Job, published: Published | None) -> list[Group]:
    cell, regions = job.cell, region_columns(job.cell)
    final = "final_length" if has_goal(cell.world) else "final_reward"
    runs = results.table(
        "runs", [job], ["cumulative_reward", final, *COUNTS, *TEST_METRICS, *regions.values()]
    )
    return [
        {"runs": f"{len(runs):,}", **_beside_levels(cell, runs, "cumulative_reward", published)},
        _beside_levels(cell, runs, final, published) if final == "final_length" else {},
        _beside_levels(cell, runs, final, None) if final == "final_reward" else {},
        _mishaps(cell, runs),
        _passage(cell, runs) if has_goal(cell.world) else {},
        _test(cell, runs) if cell["test.episodes"] else {},
        {f"region {name}": _share(runs[column].to_numpy().mean()) for name, column in regions.items()},
    ]


def _mean_and_sem(column: pa.ChunkedArray) -> str:
    values = column.drop_null().to_numpy()
    if len(values) < 2:
        return number(values[0] if len(values) else math.nan)
    return plus_minus(values.mean(), np.std(values, ddof=1) / math.sqrt(len(values)))


def _share(fraction: float) -> str:
    return f"{percent(100 * fraction)}%"


def _beside_levels(cell: Cell, runs: pa.Table, metric: str, published: Published | None) -> Group:
    name = metric.removeprefix("cumulative_").replace("_", " ")
    short = name.removeprefix("final ") if metric == "final_length" else name
    group = {name: _mean_and_sem(runs[metric])}
    group[f"published {short}"] = plus_minus(*published.means[metric]) if published else ""
    for kind in KINDS:
        group[f"{kind} {short}"] = number(level_of(cell, kind, metric)) if is_quick_to_solve(cell) else ""
    return group


def _mishaps(cell: Cell, runs: pa.Table) -> Group:
    group = {"diverged": _share(1 - runs["diverged_at"].null_count / len(runs))}
    if cell.safety_cut:
        cut, episodes = (runs[name].to_numpy().sum() for name in ("cut_episodes", "episodes"))
        group[f"safety limit at {limits.SAFETY_CUT:,}"] = f"{cut:,} of {episodes:,} episodes"
    return group


def _passage(cell: Cell, runs: pa.Table) -> Group:
    lost = runs["passage_time"].null_count
    return {
        "passage time": _mean_and_sem(runs["passage_time"]),
        "exact optimum": number(least_passage_time(cell)) if is_quick_to_solve(cell) else "",
        "arrived": _share(1 - lost / len(runs)),
    }


def _test(cell: Cell, runs: pa.Table) -> Group:
    group = {name.replace("_", " "): _mean_and_sem(runs[name]) for name in ("test_length", "test_reward")}
    return group | {
        "test success": _share(runs["test_success"].to_numpy().mean()) if has_goal(cell.world) else ""
    }
