"""Who takes the best route at once, in a test that follows a change seen only in part."""

from typing import Any

import pandas as pd

from noisesweep.digits import percent
from noisesweep.report.cells import Result
from noisesweep.report.document import Report, Table
from noisesweep.report.general.recovery import is_good
from noisesweep.report.plots import line_chart, split
from noisesweep.report.statistics import percent_interval
from noisesweep.report.view import View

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
    return view.place(result, SIGMA) | {"sigma": result.cell[SIGMA]} | share


def _verdict(name: str, rows: pd.DataFrame) -> str:
    rows = rows.sort_values("sigma")
    held = rows[(rows["passed_percent"] > 50).cummin()]
    if held.empty:
        return f"{name} fails ({percent(rows['passed_percent'].iloc[0])} % at σ={rows['sigma'].iloc[0]:g})"
    return f"{name} passes up to σ={held['sigma'].iloc[-1]:g}"


def report(results: list[Result]) -> Report:
    if not results:
        return Report()
    view = View(results)
    rows = pd.DataFrame([_row(view, result) for result in results])
    findings = [
        f"At the first try, by most runs, {panel}: "
        + "; ".join(_verdict(*series) for series in split(cells, "series").items())
        + "."
        for panel, cells in split(rows, "panel").items()
    ]
    named = rows.rename(columns={"panel": "task", "series": "agent"})
    about = "first_try", "Right at the first try", CAPTION.format(view.options.recovery)
    chart = line_chart(*about, rows, "sigma", "passed_percent", view.along(SIGMA).looks)
    return Report(findings, [Table(*about, named, {"sigma": ".12g"})], [chart])
