"""Final results over the axes of a sweep: lines, heat maps and each run's value."""

import re
from typing import Any

import pandas as pd

from noisesweep.config.plan import show
from noisesweep.report.bands import MEANINGS, band
from noisesweep.report.cells import BASELINES, Result
from noisesweep.report.course import unit
from noisesweep.report.document import Chart, Report
from noisesweep.report.plots import box_chart, heat_chart, is_flat, line_chart
from noisesweep.report.view import View
from noisesweep.report.words import heading
from noisesweep.sweep.baselines import Kind

MOST_AXES = 3


def report(view: View) -> Report:
    keys = view.numeric_axes[:MOST_AXES]
    metrics = dict.fromkeys(["final_length", "cumulative_reward", view.metric])
    charts = [against(view, key, metric) for key in keys for metric in metrics]
    return Report(charts=[chart for chart in charts if not is_flat(chart, "final_length")])


def overviews(view: View) -> list[Chart]:
    """Of the view's metric alone."""
    view, keys = view.showing(None, view.metric), view.numeric_axes[:2]
    heat = [_heat_maps(view, *keys)] if len(keys) > 1 and view.having(*keys) else []
    return [*heat, _distributions(view)]


def file_name(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII)[:40]


def _point(view: View, result: Result, levels: dict[str, Kind]) -> dict[str, float]:
    metric, per = view.metric, 1
    if metric == "mean_reward":
        metric, per = "cumulative_reward", result.cell[f"train.{unit(result)}s"]
    point = result.estimate(metric).columns(view.metric)
    if view.plot.band and view.plot.band != "ci":
        ends = band(view.plot.band, result.runs[[metric]].to_numpy())
        point = {view.metric: point[view.metric], **{name: end[0] for name, end in ends.items()}}
    point |= result.levels(metric, levels) if view.plot.baselines else {}
    return {name: value / per for name, value in point.items()} | {"diverged": result.diverged}


def _places(view: View, key: str) -> dict[Result, Any]:
    """On the x axis: numbers, labels of numbers, or else names."""
    if key == "agent":
        roles = (*(view.plot.series or ()), *(view.plot.panels or ()))
        return {result: view.agent(result, *roles) for result in view.results}
    values = {result: view.value(result, key) for result in view.results if result.point[key] is not None}
    if len(view.having(key)) < len(values):
        return {result: show(value) for result, value in values.items()}
    return values


def _in_order(view: View, key: str) -> pd.CategoricalDtype:
    """The labels of a key's numbers."""
    results = sorted(view.having(key), key=lambda result: result.point[key])
    return pd.CategoricalDtype(list(dict.fromkeys(show(view.value(r, key)) for r in results)), ordered=True)


def against(
    view: View, key: str, metric: str, levels: dict[str, Kind] = BASELINES, columns: int | None = None
) -> Chart:
    view, x = view.showing(key, metric), heading(key)
    places = _places(view, key)
    rows = [view.place(result, key) | {x: at} | _point(view, result, levels) for result, at in places.items()]
    data, y = pd.DataFrame(rows), metric
    if data[x].dtype.kind not in "iuf" and len(view.having(key)) == len(places):
        data[x] = data[x].map(show).astype(_in_order(view, key))
    if metric == "mean_reward" and metric not in view.options.labels:
        y = "reward_per_" + "_or_".join(sorted(set(map(unit, places))))
    name, title = f"{metric}_by_{file_name(x)}", f"{view.words.title(y)} against {view.words.name(key)}"
    caption = MEANINGS[view.plot.band or "ci"] + " The baselines are exact." * view.plot.baselines
    caption += view.left_out(places) + view.diverged(places)
    log, looks = "xy" if metric.endswith("length") else "x", view.along(key).looks
    data = data.rename(columns={metric: y})
    return line_chart(name, title, caption, data, x, y, looks, log, columns, options=view.options)


def _heat_maps(view: View, across: str, up: str) -> Chart:
    x, y, metric, results = heading(across), heading(up), view.metric, view.having(across, up)
    rows = [
        {"panel": "{series}: {panel}".format(**view.place(result, across, up)).strip(": ")}
        | {x: result.point[across], y: result.point[up], metric: result.estimate(metric).value}
        | {"diverged": result.diverged}
        for result in results
    ]
    title = f"{view.words.title(metric)} over {view.words.name(across)} and {view.words.name(up)}"
    caption = "Means over runs, on one scale." + view.left_out(results) + view.diverged(results)
    return heat_chart("heat_map", title, caption, pd.DataFrame(rows), x, y, metric, view.options)


def _distributions(view: View) -> Chart:
    metric = view.metric
    data = pd.concat(
        result.sample.runs[[metric]]
        .assign(diverged=result.sample.runs["diverged_at"].notna().astype(int), **view.place(result))
        .assign(**result.levels(metric) if view.plot.baselines else {})
        .reset_index()
        for result in view.results
    )
    title, caption = f"{view.words.title(metric)} of each run", view.diverged(view.results) + view.sampled
    return box_chart("distributions", title, caption, data, metric, view.looks, view.options)
