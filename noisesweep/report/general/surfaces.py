"""Final results over the axes of a sweep: curves, heat maps and each run's value."""

import re

import pandas as pd
from matplotlib.figure import Figure

from noisesweep.report.cells import BASELINES
from noisesweep.report.document import Chart, Report
from noisesweep.report.plots import box_chart, heat_map, line_chart, panel_grid, some_panels
from noisesweep.report.style import spoken
from noisesweep.report.view import View, heading
from noisesweep.sweep.baselines import Kind

MOST_AXES = 3


def report(view: View) -> Report:
    keys = view.numeric_axes[:MOST_AXES]
    metrics = dict.fromkeys(["final_length", "cumulative_reward", view.metric])
    charts = [against(view, key, metric) for key in keys for metric in metrics]
    if len(keys) > 1 and view.having(*keys[:2]):
        charts.append(_heat_maps(view, *keys[:2]))
    return Report(charts=[*charts, _distributions(view)])


def file_name(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII)[:40]


def against(
    view: View, key: str, metric: str, levels: dict[str, Kind] = BASELINES, columns: int | None = None
) -> Chart:
    x = heading(key)
    rows = [
        view.place(result, key)
        | {x: result.point[key]}
        | result.estimate(metric).columns(metric)
        | result.levels(metric, levels)
        for result in view.having(key)
    ]
    name, title = f"{metric}_by_{file_name(x)}", f"{spoken(metric).capitalize()} against {spoken(x)}"
    caption = "Means with 95 % intervals. Chance and the optimum are exact."
    log = "xy" if metric.endswith("length") else "x"
    return line_chart(
        name, title, caption, pd.DataFrame(rows), x, metric, view.along(key).looks, log, columns
    )


def heat_chart(name: str, title: str, caption: str, data: pd.DataFrame, x: str, y: str, value: str) -> Chart:
    panels, note = some_panels(data)

    def draw() -> Figure:
        figure, axes = panel_grid(list(panels))
        limits = data[value].min(), data[value].max()
        images = [
            heat_map(ax, rows, x, y, value, limits) for ax, rows in zip(axes, panels.values(), strict=True)
        ]
        figure.colorbar(images[0], ax=axes, label=spoken(value), aspect=30)
        figure.supxlabel(spoken(x))
        figure.supylabel(spoken(y))
        return figure

    return Chart(name, title, caption + note, data, draw)


def _heat_maps(view: View, across: str, up: str) -> Chart:
    x, y, metric = heading(across), heading(up), view.metric
    rows = [
        {"panel": f"{view.agent(result)}: {view.panel(result, across, up)}"}
        | {x: result.point[across], y: result.point[up], metric: result.estimate(metric).value}
        for result in view.having(across, up)
    ]
    title = f"{spoken(metric).capitalize()} over {spoken(x)} and {spoken(y)}"
    return heat_chart("heat_map", title, "Means over runs, on one scale.", pd.DataFrame(rows), x, y, metric)


def _distributions(view: View) -> Chart:
    metric = view.metric
    data = pd.concat(
        result.sample.runs[[metric]].reset_index().assign(**view.place(result), **result.levels(metric))
        for result in view.results
    )
    title = f"{spoken(metric).capitalize()} of each run"
    return box_chart(
        "distributions", title, f"Diverged runs are included.{view.sampled}", data, metric, view.looks
    )
