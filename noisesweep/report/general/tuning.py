"""What each search chose, and how much the choice mattered. Only here do the search's seeds appear."""

from collections.abc import Sequence

import pandas as pd

from noisesweep.config.plan import show
from noisesweep.config.settings import higher_is_better
from noisesweep.report.cells import Result
from noisesweep.report.document import Chart, Report, Table
from noisesweep.report.general.surfaces import file_name
from noisesweep.report.plots import MOST_PANELS, line_chart
from noisesweep.report.style import spoken
from noisesweep.report.view import View, heading
from noisesweep.sweep.tuning import Outcome

Searches = dict[Result, Outcome]


def report(view: View, outcomes: Sequence[Outcome]) -> Report:
    by_job = {id(outcome.job): outcome for outcome in outcomes}
    searches = {result: by_job[id(result.job)] for result in view.results if id(result.job) in by_job}
    keys = list(dict.fromkeys(key for result in searches for key in _grid(result)))
    rows = [
        view.columns(result)
        | {f"best_{heading(key)}": result.cell[key] if key in _grid(result) else None for key in keys}
        | {"at_an_end": ", ".join(map(heading, _at_an_end(result))), "metric": spoken(outcome.metric)}
        | result.estimate(outcome.metric).columns("held_out_mean")
        for result, outcome in searches.items()
    ]
    caption = (
        "Each search's winner, and its mean with a 95 % interval on seeds that the search never saw."
        " Where a winner lies at an end of three or more values, a wider grid might do better."
    )
    formats = view.formats | {f"best_{heading(key)}": ".12g" for key in keys}
    finding = (
        f"Tuned over {', '.join(map(heading, keys))}, and reported on held-out seeds. The winner lies at an"
        f" end of its grid in {sum(bool(row['at_an_end']) for row in rows)} of {len(searches)} searches."
    )
    metrics = dict.fromkeys(outcome.metric for outcome in outcomes)
    charts = [_sensitivity(view, searches, key, metric) for key in keys for metric in metrics]
    table = Table("winners", "Winners of tuning", caption, pd.DataFrame(rows), formats)
    return Report([finding], [table], [chart for chart in charts if chart])


def _grid(result: Result) -> dict[str, list[float]]:
    search = result.job.search
    assert search
    return {key: sorted({cell[key] for cell in search.candidates}) for key in search.keys}


def _at_an_end(result: Result) -> list[str]:
    grid = _grid(result).items()
    return [key for key, values in grid if len(values) > 2 and result.cell[key] not in values[1:-1]]


def _sensitivity(view: View, searches: Searches, key: str, metric: str) -> Chart | None:
    """From the first round, the only one in which every candidate ran, and on the same seeds."""
    x = heading(key)
    tried = {
        result: outcome.rounds[0]
        for result, outcome in searches.items()
        if key in _grid(result) and outcome.metric == metric and outcome.rounds
    }
    if not tried:
        return None
    crowded = len({view.panel(result) for result in tried}) > MOST_PANELS
    pooled = [axis for axis in view.numeric_axes if crowded and axis.startswith("noise.")]
    trials = pd.DataFrame(
        view.place(result, *pooled)
        | {"search": number, x: show(cell[key]) if isinstance(cell[key], bool) else cell[key], metric: score}
        for number, (result, first) in enumerate(tried.items())
        for cell, score in zip(first.cells, first.scores, strict=True)
    )
    best = trials.groupby(["panel", "series", x, "search"], sort=False)[metric]
    profile = best.max() if higher_is_better(metric) else best.min()
    data = profile.groupby(level=[0, 1, 2], sort=False).mean().reset_index()
    caption = (
        "The mean score in the search's first round, at the best values of any other tuned keys."
        " It rests on the search's few seeds, so it shows a trend and is no estimate of performance."
    )
    if pooled:
        caption += f" Scores are averaged over {', '.join(spoken(heading(axis)) for axis in pooled)}."
    log = "xy" if data[x].dtype.kind in "if" else "y"
    name = f"sensitivity_of_{metric}_to_{file_name(x)}"
    return line_chart(
        name, f"Sensitivity to {spoken(x)}", caption, data, x, metric, view.along(*pooled).looks, log
    )
