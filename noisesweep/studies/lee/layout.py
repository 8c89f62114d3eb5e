"""Lee's tables, and how our runs bear on his numbers and claims."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from noisesweep.config.plan import show
from noisesweep.report import censored
from noisesweep.report.cells import Result
from noisesweep.report.document import Lead, Report, Table
from noisesweep.report.general import differences, summary
from noisesweep.report.statistics import sem
from noisesweep.report.style import spoken
from noisesweep.report.view import View
from noisesweep.studies import scorecard
from noisesweep.studies.lee import claims, figures, folding
from noisesweep.studies.lee.cells import (
    THRESHOLDS,
    WINDOWS,
    Cells,
    crossing_times,
    crossings,
    described,
    paper_cells,
    series,
)
from noisesweep.studies.lee.paper import GRIDS, RUNS, departures, printed

TITLE = "A replication of Lee (2025): successor and predecessor features under observation noise"
STANDARD_ERRORS, ROUNDING = 4, 0.02


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    if not (cells := paper_cells(results)):
        return Report(), []
    view = View(list(cells.values()))
    caption = (
        f"A mean is reproduced if it lies within {STANDARD_ERRORS} × √(SEM² + published SEM²) + {ROUNDING}"
        " of the published one."
    )
    report, controls = scorecard.report(scores(cells), caption, len(printed())), folding.controls(cells)
    report += Report(_departures(cells) + folding.lead(controls), title=TITLE) + claims.report(cells)
    report.findings += scorecard.seed_note(view.results, RUNS) + summary.cautions(view)
    report.tables += _paper_tables(cells) + _crossing_tables(cells)
    report.tables += [
        summary.means_table(view, metric, "lee_") for metric in ("cumulative_reward", "final_length")
    ]
    report.charts += figures.charts(cells, controls)
    return report + differences.report(view, "lee_"), view.results


def _departures(cells: Cells) -> list[str]:
    changed = [departures(result.cell) for result in cells.values()]
    if words := sorted({f"{key}={show(value)}" for change in changed for key, value in change.items()}):
        return [
            Lead(
                f"{sum(map(bool, changed))} of {len(cells)} conditions depart from the conventions behind the"
                f" published tables ({', '.join(words)}), so a miss there is no failure to replicate."
            )
        ]
    return []


def scores(cells: Cells) -> list[dict[str, Any]]:
    rows = []
    for table, metric, spot, theirs in printed():
        if result := cells.get(spot):
            values = result.runs[metric].to_numpy()
            tolerance = STANDARD_ERRORS * np.hypot(sem(values), theirs.error) + ROUNDING
            item = f"{spoken(metric)}, {described(spot)}"
            score = scorecard.score(
                item, theirs.value, result.estimate(metric), tolerance, result.count >= RUNS
            )
            conventions = "changed" if departures(result.cell) else "published"
            rows.append(
                {"source": f"Table {table}", **score, "runs": len(values), "conventions": conventions}
            )
    return rows


def _paper_tables(cells: Cells) -> list[Table]:
    tables = []
    for (number, env, metric), part in itertools.groupby(
        printed(), lambda entry: (entry.table, entry.spot.env, entry.metric)
    ):
        rows = []
        for spot in filter(cells.__contains__, (entry.spot for entry in part)):
            values = cells[spot].runs[metric].to_numpy()
            row = {
                "sigma": spot.sigma,
                "agent": series(spot),
                "mean": values.mean(),
                "SEM": float(sem(values)),
            }
            row |= {f"{percent}%": np.percentile(values, percent) for percent in (25, 50, 75)}
            if metric == "cumulative_reward":
                row["mean/SEM"] = row["mean"] / row["SEM"] if row["SEM"] else np.nan
            rows.append(row)
        if rows:
            what = (
                "Cumulative reward"
                if metric == "cumulative_reward"
                else "Mean length of the last 20 episodes"
            )
            caption = f"{what} in the {GRIDS[env]} grid: mean, standard error and quartiles over runs."
            caption = " ".join(
                [caption, *scorecard.seed_note(list(cells.values()), RUNS), *_departures(cells)]
            )
            fine = any(0 < row["SEM"] < 0.01 for row in rows)  # with far more runs than the paper has
            formats = {} if fine else dict.fromkeys(rows[0], scorecard.AS_PRINTED)
            tables.append(Table(f"table{number}", f"Table {number}", caption, pd.DataFrame(rows), formats))
    return tables


def _crossing_tables(cells: Cells) -> list[Table]:
    rows = [
        {"sigma": spot.sigma, "agent": series(spot), "theta": threshold, "mean": windows.mean()}
        | {"never_percent": 100 * np.mean(windows == WINDOWS)}
        | censored.median(crossing_times(windows)).columns("median")
        for spot, result in cells.items()
        if spot.env == "grid1d"
        for threshold, windows in zip(THRESHOLDS, crossings(result).T, strict=True)
    ]
    caption = (
        "The first window whose mean length is under θ, in 1D. The mean, as in the paper, scores a run that"
        f" never crosses as {WINDOWS:,}. Kaplan and Meier's median, with its 95 % interval, treats it as"
        " censored; ∞ is past the end of training."
    )
    formats = dict.fromkeys(["never_percent", "median", "low", "high"], 0)
    return [Table("crossings", "Crossing times", caption, pd.DataFrame(rows), formats)] if rows else []
