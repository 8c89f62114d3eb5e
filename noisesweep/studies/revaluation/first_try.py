"""Who takes the best route at once, in a test that follows a change seen only in part."""

from typing import Any

import pandas as pd

from noisesweep.config.report_options import Plot
from noisesweep.digits import percent
from noisesweep.report.cells import Result
from noisesweep.report.document import Caution, Lead, Report, Table
from noisesweep.report.general.recovery import is_good
from noisesweep.report.lineup import joined
from noisesweep.report.plots import line_chart
from noisesweep.report.statistics import percent_interval
from noisesweep.report.view import View
from noisesweep.studies.options import options_of

CAPTION = (
    "The share of runs that pass, with its 95 % interval. A run passes if its test's episodes are on average"
    " at most {0.length:g} times as long as the optimum's, and earn within {0.reward:.0%} of it."
)
SIGMA = "noise.sigma"


def is_probe(result: Result) -> bool:
    """Whether it is tested in a phase in which it has learned nothing."""
    return bool(result.cell["test.episodes"]) and not result.cell.world.conditions[-1].learning


def _row(view: View, result: Result) -> dict[str, Any]:
    test = result.read("test_length", "test_reward")
    lengths, rewards = test.to_numpy().T
    passed = is_good(result.cell, -1, lengths, rewards, view.options.recovery)
    share = percent_interval(passed).columns("passed_percent")
    return view.place(result, SIGMA) | {"sigma": result.cell[SIGMA]} | share | {"diverged": result.diverged}


def _limits(rows: pd.DataFrame) -> pd.DataFrame:
    """For each task and agent: its row at the least σ, and the σ up to which most runs pass, if they do."""
    rows = rows.sort_values("sigma", kind="stable")
    keys = [rows["panel"], rows["series"]]
    held = (rows["passed_percent"] > 50).groupby(keys).cummin()
    rows = rows.assign(limit=rows["sigma"].where(held).groupby(keys).transform("max"))
    return rows.drop_duplicates(["panel", "series"]).sort_values("limit", ascending=False, kind="stable")


def _finding(task: str, limits: pd.DataFrame) -> str:
    verdicts = (
        f"{row['series']} fails ({percent(row['passed_percent'])} % of runs pass at σ={row['sigma']:g})"
        if pd.isna(row["limit"])
        else f"{row['series']} passes up to σ={row['limit']:g}"
        for row in limits[limits["panel"] == task].to_dict("records")
    )
    return f"At the first try ({task}): {'; '.join(verdicts)}."


def _lead(limits: pd.DataFrame) -> Lead:
    """The agents that pass the most tests, and those that pass the fewest."""
    tests = limits.groupby("series", sort=False)["limit"].agg(["count", "size"])
    groups = [
        f"{count} of {size} tests for {joined(map(str, alike.index))}"
        for (count, size), alike in tests.groupby(["count", "size"])
    ]
    extremes = ", and in ".join(dict.fromkeys([groups[-1], groups[0]]))
    between = " The other agents lie between." * (len(groups) > 2)
    least = limits["sigma"].min()
    return Lead(f"At σ={least:g}, most runs take the best route at the first try in {extremes}.{between}")


def report(results: list[Result]) -> Report:
    if not results:
        return Report()
    view = View(results, Plot(series=("agent",), panels=("agent.alpha", "env.map")))
    rows = pd.DataFrame([_row(view, result) for result in results])
    limits = _limits(rows)
    findings = [_lead(limits), *(_finding(task, limits) for task in rows["panel"].unique())]
    if len(lost := rows[rows["diverged"] > 0]):
        agents = "; ".join(
            f"{name} from σ={sigma:g}" for name, sigma in lost.groupby("series")["sigma"].min().items()
        )
        findings.append(
            Caution(f"In the tests of the first try, {lost['diverged'].sum():,} runs diverged: {agents}.")
        )
    named = rows.rename(columns={"panel": "task", "series": "agent"})
    about = "first_try", "Right at the first try", CAPTION.format(view.options.recovery)
    looks, options = view.along(SIGMA).looks, options_of(results[0])
    chart = line_chart(*about, rows, "sigma", "passed_percent", looks, options=options)
    return Report(findings, [Table(*about, named, {"sigma": ".12g"})], [chart])
