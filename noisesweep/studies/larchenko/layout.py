"""Larchenko and Palyulin's tables, and how our runs bear on their numbers."""

from typing import Any

import numpy as np
import pandas as pd

from noisesweep.digits import percent
from noisesweep.report.cells import Result
from noisesweep.report.document import Lead, Report, Table
from noisesweep.report.general.summary import rollout_columns
from noisesweep.report.statistics import Estimate, percent_interval, wilson
from noisesweep.studies import scorecard
from noisesweep.studies.larchenko import claims, figures, interval, square
from noisesweep.studies.larchenko.interval import (
    PLACES,
    Intervals,
    best_policy,
    excess,
    policy_name,
    right_shares,
)
from noisesweep.studies.larchenko.square import Spot, Squares
from noisesweep.studies.papers import printed_rows

TITLE = "A replication of Larchenko and Palyulin: Q-learning's bias towards heated ground"
SHARE, EXCESS, STEPS = 6.0, 0.5, 1.0  # tolerances, in points and in steps


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    intervals, squares = interval.interval_cells(results), square.square_cells(results)
    if not (intervals or squares):
        return Report(), []
    notes = scorecard.seed_note(list(intervals.values()), interval.RUNS)
    notes += scorecard.seed_note(list(squares.values()), square.RUNS)
    caption = (
        "Shares and excesses are in percent, and passage times in steps."
        f" The tolerances assume {interval.RUNS:,} runs a condition in 1D and {square.RUNS} in 2D."
    )
    report = scorecard.report(_scores(intervals, squares), caption, _printed_numbers())
    judged = claims.report(intervals, squares)
    report += Report([Lead(judged.findings[0]), *judged.findings[1:]], title=TITLE)
    report += Report(_heat_by_rate(squares)) + _policies(intervals)
    report += Report(notes, judged.tables)
    report.tables += [table for table in _tables(intervals, squares) if len(table.data)] + square.ranking(
        squares
    )
    report.charts += figures.charts(intervals, squares)
    return report, [*intervals.values(), *squares.values()]


def _printed_numbers() -> int:
    """As `_scores` counts them."""
    each = {"table1": len(PLACES), "table2": 2, "text_2d": 2}
    return sum(count * len(printed_rows("larchenko", name)) for name, count in each.items())


def _printed(name: str, intervals: Intervals) -> list[tuple[dict[str, str], Result]]:
    rows = {(int(row["T"]), float(row.get("drift", 0))): row for row in printed_rows("larchenko", name)}
    return [(row, intervals[key]) for key, row in rows.items() if key in intervals]


def _printed_shares(row: dict[str, str]) -> list[float]:
    return [float(value) for name, value in row.items() if name.startswith("right_at")]


def _scores(intervals: Intervals, squares: Squares) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []

    def add(source: str, item: str, theirs: str | float, ours: Estimate, tolerance: float) -> None:
        enough = result.count >= (square.RUNS if result in squares.values() else interval.RUNS)
        score = scorecard.score(item, float(theirs), ours, tolerance, enough)
        rows.append({"source": source, **score, "runs": result.count})

    for row, result in _printed("table1", intervals):
        for place, theirs, ours in zip(PLACES, _printed_shares(row), right_shares(result), strict=True):
            add("Table 1", f"right at {place}, T={row['T']}", theirs, wilson(ours, result.count), SHARE)
    for row, result in _printed("table2", intervals):
        where, exact = f"T={row['T']}, drift={row['drift']}", excess(result, "R", "L")
        add(
            "Table 2", f"excess of π_R, {where}", row["excess_percent"], Estimate(exact, exact, exact), EXCESS
        )
        right = wilson(right_shares(result)[0], result.count)
        add("Table 2", f"right at x0, {where}", row["right_at_x0"], right, SHARE)
    for row in printed_rows("larchenko", "text_2d"):
        if (spot := Spot("q", int(row["T"]), float(row["alpha"]), int(row["steps"]))) in squares:
            result, when = squares[spot], f"after {spot.steps:,} steps"
            time, route = result.estimate("passage_time"), percent_interval(square.heated(result))
            add("2D text", f"passage time {when}", row["mean_passage_time"], time, STEPS)
            add("2D text", f"heated route {when}", row["heated_route_percent"], route, SHARE)
    return rows


def _heat_by_rate(squares: Squares) -> list[str]:
    """At the highest temperature, from the lowest learning rate to the highest."""
    swept = sorted(filter(square.in_figure, squares))
    hottest = [spot for spot in swept if spot.T == swept[-1].T]
    if len(hottest) < 2:
        return []
    low, high = (
        f"{percent(100 * square.heated(squares[spot]).mean())} % at α={spot.alpha:g}"
        for spot in (hottest[0], hottest[-1])
    )
    return [f"In 2D at T={swept[-1].T}, the share of runs that take the heated route is {low}, and {high}."]


def _policies(intervals: Intervals) -> Report:
    rows = []
    for row, result in _printed("table1", intervals):
        common, accepted = policy_name(right_shares(result)), {row["common_policy"]}
        if 50 in (shares := _printed_shares(row))[1:]:  # the published vote is itself a coin toss
            accepted = {policy_name(np.add(shares, nudge)) for nudge in (-0.1, 0.1)}
        for kind, theirs, ours, right in (
            ("best", row["best_policy"], best_policy(result), {row["best_policy"]}),
            ("most common", row["common_policy"], common, accepted),
        ):
            sure = kind == "best" or result.count >= interval.RUNS
            miss = scorecard.NOT_REPRODUCED if sure else scorecard.UNDECIDED
            verdict = scorecard.REPRODUCED if ours in right else miss
            rows.append((kind, int(row["T"]), f"π_{theirs}", f"π_{ours}", verdict))
    if not rows:
        return Report()
    data = pd.DataFrame(sorted(rows), columns=["policy", "T", "published", "ours", "verdict"])
    findings = [
        f"The {kind} policy is as published at {hits.sum()} of {len(hits)} temperatures."
        for kind, hits in (data["verdict"] == scorecard.REPRODUCED).groupby(data["policy"])
    ]
    caption = (
        "The best of the named policies by exact passage time, and the most common learned one. Where the"
        " published vote at a square left of the start is 50 %, either outcome of it counts."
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
    formats = {"excess": scorecard.AS_PRINTED, **dict.fromkeys(rights, ".1f")}
    routes = [
        spot._asdict()
        | rollout_columns(result)
        | {"heated_route_percent": 100 * square.heated(result).mean()}
        for spot, result in squares.items()
    ]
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
