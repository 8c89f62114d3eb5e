"""The poster's tables, and how our runs bear on its numbers."""

from typing import Any

import numpy as np
import pandas as pd

from noisesweep import published
from noisesweep.report.cells import Result
from noisesweep.report.document import Report, Table
from noisesweep.report.general.summary import rollout_columns
from noisesweep.report.studies import interval, larchenko_claims, larchenko_figures, papers, square
from noisesweep.report.studies.interval import (
    PLACES,
    Intervals,
    best_policy,
    excess,
    policy_name,
    right_shares,
)
from noisesweep.report.studies.square import Spot, Squares

SHARE, EXCESS, STEPS = 6.0, 0.5, 1.0  # tolerances, in points and in steps


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    intervals, squares = interval.interval_cells(results), square.square_cells(results)
    if not (intervals or squares):
        return Report(), []
    notes = papers.seed_note(list(intervals.values()), interval.RUNS)
    notes += papers.seed_note(list(squares.values()), square.RUNS)
    if any(
        result.count < usual
        for cells, usual in ((intervals, interval.RUNS), (squares, square.RUNS))
        for result in cells.values()
    ):
        notes.append(
            "The tolerances assume the published numbers of runs, so a miss here may be mere chance."
        )
    caption = (
        "Shares and excesses are in percent, and passage times in steps."
        f" The tolerances assume {interval.RUNS:,} runs a cell in 1D and {square.RUNS} in 2D."
    )
    ranking = square.ranking(squares)
    report = Report(notes) + papers.scorecard(_scores(intervals, squares), caption) + _policies(intervals)
    report += larchenko_claims.report(intervals, squares, ranking)
    report.tables += [table for table in _tables(intervals, squares) if len(table.data)] + ranking
    report.charts += larchenko_figures.charts(intervals, squares)
    return report, [*intervals.values(), *squares.values()]


def _printed(name: str, intervals: Intervals) -> list[tuple[dict[str, str], Result]]:
    rows = {(int(row["T"]), float(row.get("drift", 0))): row for row in published.rows(name)}
    return [(row, intervals[key]) for key, row in rows.items() if key in intervals]


def _printed_shares(row: dict[str, str]) -> list[float]:
    return [float(value) for name, value in row.items() if name.startswith("right_at")]


def _scores(intervals: Intervals, squares: Squares) -> list[dict[str, Any]]:
    rows = []

    def add(source: str, item: str, theirs: str | float, ours: float, tolerance: float) -> None:
        rows.append(
            {"source": source, **papers.score(item, float(theirs), ours, tolerance), "runs": result.count}
        )

    for row, result in _printed("larchenko_table1", intervals):
        for place, theirs, ours in zip(PLACES, _printed_shares(row), right_shares(result), strict=True):
            add("Table 1", f"right at {place}, T={row['T']}", theirs, ours, SHARE)
    for row, result in _printed("larchenko_table2", intervals):
        where = f"T={row['T']}, drift={row['drift']}"
        add("Table 2", f"excess of π_R, {where}", row["excess_percent"], excess(result, "R", "L"), EXCESS)
        add("Table 2", f"right at x0, {where}", row["right_at_x0"], right_shares(result)[0], SHARE)
    for row in published.rows("larchenko_2d"):
        if (spot := Spot("q", int(row["T"]), float(row["alpha"]), int(row["steps"]))) in squares:
            result, when = squares[spot], f"after {spot.steps:,} steps"
            means = result.runs.mean()
            add("2D text", f"passage time {when}", row["mean_passage_time"], means["passage_time"], STEPS)
            add(
                "2D text",
                f"heated route {when}",
                row["heated_route_percent"],
                100 * means["heated_route"],
                SHARE,
            )
    return rows


def _policies(intervals: Intervals) -> Report:
    rows = []
    for row, result in _printed("larchenko_table1", intervals):
        common, accepted = policy_name(right_shares(result)), {row["common_policy"]}
        if 50 in (shares := _printed_shares(row))[1:]:  # the published vote is itself a coin toss
            accepted = {policy_name(np.add(shares, nudge)) for nudge in (-0.1, 0.1)}
        for kind, theirs, ours, right in (
            ("best", row["best_policy"], best_policy(result), {row["best_policy"]}),
            ("most common", row["common_policy"], common, accepted),
        ):
            verdict = papers.REPRODUCED if ours in right else papers.NOT_REPRODUCED
            rows.append((kind, int(row["T"]), f"π_{theirs}", f"π_{ours}", verdict))
    if not rows:
        return Report()
    data = pd.DataFrame(sorted(rows), columns=["policy", "T", "published", "ours", "verdict"])
    findings = [
        f"The {kind} policy is as published at {hits.sum()} of {len(hits)} temperatures."
        for kind, hits in (data["verdict"] == papers.REPRODUCED).groupby(data["policy"])
    ]
    caption = (
        "The best of the named policies by exact passage time, and the most common learned one. Where the"
        " published vote at a cell left of the start is 50 %, either outcome of it counts."
    )
    return Report(findings, [Table("policies", "Scorecard of policies", caption, data)])


def _tables(intervals: Intervals, squares: Squares) -> list[Table]:
    still, drifting = [], []
    for (temperature, drift), result in intervals.items():
        shares = right_shares(result)
        if drift:
            drifting.append((temperature, drift, excess(result, "R", "L"), shares[0]))
        else:
            still.append((temperature, f"π_{policy_name(shares)}", *shares))
    rights = [f"right_at_{place.replace('−', '-')}" for place in PLACES]
    formats = dict.fromkeys(rights, ".1f")
    routes = [spot._asdict() | rollout_columns(result) for spot, result in squares.items()]
    return [
        Table(
            "table1",
            "Table 1",
            "The most common policy, and the percentage of runs that go right at and left of the start x0.",
            pd.DataFrame(still, columns=["T", "most_common", *rights]),
            formats,
        ),
        Table(
            "table2",
            "Table 2",
            "In percent, the exact excess of π_R's passage time over π_L's, and the runs that go right.",
            pd.DataFrame(drifting, columns=["T", "drift", "excess", rights[0]]),
            formats,
        ),
        Table(
            "routes",
            "Rollouts in 2D",
            "One greedy rollout a run, with a 95 % interval. Failures enter neither mean nor route.",
            pd.DataFrame(routes),
        ),
    ]
