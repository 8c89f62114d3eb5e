"""Lee's figures, under his numbers."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.report import plots
from noisesweep.report.document import Chart
from noisesweep.report.statistics import with_sem
from noisesweep.report.view import View
from noisesweep.studies.lee import counts, diagrams, overview
from noisesweep.studies.lee.cells import Cells, smoothed
from noisesweep.studies.lee.drawing import diverged, legend, named, place, view_of
from noisesweep.studies.lee.folding import Control
from noisesweep.studies.lee.paper import EPISODES, GRIDS
from noisesweep.studies.options import options_of

STRIDE = 10  # episodes between the points of a curve


def charts(cells: Cells, controls: Sequence[Control]) -> list[Chart]:
    view = view_of(cells)
    one, two = ({spot: result for spot, result in cells.items() if spot.env == env} for env in GRIDS)
    found = [diagrams.loop(), diagrams.grids(cells), _mean_lengths(view, cells)]
    if one:
        found += [_progress(view, "3", one, "cumulative_reward"), _progress(view, "4", one, "final_length")]
        found += [*counts.length_counts(view, one), *counts.crossing_times(view, one)]
    if two:
        found += [_progress(view, "7", two, "cumulative_reward"), _progress(view, "8", two, "final_length")]
    return [overview.chart(view, cells, controls), *sorted(found, key=lambda chart: chart.name)]


def _progress(view: View, number: str, cells: Cells, metric: str) -> Chart:
    y, column, first = "episode_length", "length", FINAL_EPISODES
    follow: Callable[[np.ndarray], np.ndarray] = smoothed
    if metric == "cumulative_reward":
        y, column, first, follow = metric, "reward", 1, lambda rewards: rewards.cumsum(axis=1)
    episodes = np.append(np.arange(first, EPISODES, STRIDE), EPISODES)
    means, finals = [], []
    for spot, result in cells.items():
        values = result.reduced("curves", [column], lambda rows: follow(rows)[:, episodes - first])
        levels, where = result.levels(metric), place(view, spot, result)
        so_far = {name: level * (episodes / EPISODES if y == metric else 1) for name, level in levels.items()}
        curve = {"episode": episodes, **with_sem(values, y), **so_far}
        last = {"seed": result.runs.index, y: values[:, -1], **levels, "diverged": diverged(result)}
        means.append(pd.DataFrame({"part": "A", **where, **curve}))
        finals.append(pd.DataFrame({"part": "B", **where, **last}))
    curves, runs = pd.concat(means), pd.concat(finals)

    def draw() -> Figure:
        panels, figure = plots.split(curves, "panel"), plots.new_figure(4.6)
        axes = figure.subplots(2, len(panels), sharey="row", squeeze=False)
        for (above, below), (title, rows) in zip(axes.T, panels.items(), strict=True):
            plots.lines(above, rows, "episode", y, view.looks, curve=True)
            plots.boxes(below, runs[runs["panel"] == title], y, view.looks)
            above.set(title=title, xlabel="Episode")
        for row, letter, label in zip(axes, "AB", (y, metric), strict=True):
            row[0].set_title(letter, loc="left", weight="bold")
            for ax in row:
                ax.set_ylabel(view.words.axis(label).replace("Final episode", "Final"), visible=ax is row[0])
        legend(figure, view, runs)
        return figure

    what = (
        "Cumulative reward"
        if y == metric
        else f"The {FINAL_EPISODES}-episode moving average of episode length"
    )
    caption = f"{what} in the {GRIDS[spot.env]} grid. A: mean ± SEM. B: each run's last value. {plots.BOXES}"
    caption += " A cross is the median of the runs whose values diverged."
    return Chart(*named(number), caption, pd.concat([curves, runs]), draw)


def _mean_lengths(view: View, cells: Cells) -> Chart:
    data = pd.DataFrame(
        {"panel": GRIDS[spot.env], "series": view.agent(result), "sigma": spot.sigma}
        | with_sem(result.runs["mean_length"].to_numpy(), "mean_length")
        | {**result.levels("mean_length"), "diverged": result.diverged}
        for spot, result in cells.items()
    )
    caption = "Mean episode length over all of training, ± SEM."
    options = options_of(view.results[0])
    return plots.line_chart(*named("9"), caption, data, "sigma", "mean_length", view.looks, options=options)
