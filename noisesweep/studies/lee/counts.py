"""Lee's figures of what single runs did in 1D: how long their episodes were, and when they crossed θ."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.report import plots
from noisesweep.report.document import Chart
from noisesweep.report.plots import text
from noisesweep.report.statistics import with_sem
from noisesweep.report.style import DIVERGED, MARKS, Look, Looks
from noisesweep.report.view import View
from noisesweep.studies.lee.cells import THRESHOLDS, WINDOWS, Cells, crossings
from noisesweep.studies.lee.drawing import CROSSES, by_run, legend, named, place
from noisesweep.studies.lee.paper import CUTS, EPISODES, RUNS, Agent, Spot
from noisesweep.studies.options import options_of

SHORTEST, SHORT, LONGEST = 19, 22, CUTS["grid1d"]
LENGTHS = range(SHORTEST, LONGEST + 1)


def _grouped_boxes(ax: Axes, rows: pd.DataFrame, columns: list[str], looks: Looks) -> None:
    """At each column, a box for each series. Crosses stand above them, so that they hide nothing."""
    groups = plots.split(rows, "series")
    width = 0.84 / len(groups)
    for number, (name, runs) in enumerate(groups.items()):
        places = np.arange(len(columns)) - 0.42 + (number + 0.5) * width
        plots.box_row(ax, places, list(runs[columns].to_numpy().T), looks[name]["color"], 0.8 * width, name)
        if runs["diverged"].any():
            cross: Look = MARKS[DIVERGED] | {"color": looks[name]["color"], "markersize": 4}
            ax.plot(places, [1.07 * EPISODES] * len(places), gid=DIVERGED, label=f"_{DIVERGED}", **cross)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_xlim(-0.6, len(columns) - 0.4)


def _box_rows(view: View, number: str, caption: str, data: pd.DataFrame, labels: tuple[str, str]) -> Chart:
    def paint(ax: Axes, rows: pd.DataFrame) -> None:
        _grouped_boxes(ax, rows, list(filter(str.isdigit, data.columns)), view.looks)

    caption += f" Within a group, agents are in the legend's order. {plots.BOXES} {CROSSES}"
    options = options_of(view.results[0], height=0.9 + 1.6 * data["panel"].nunique())
    return plots.panel_chart(*named(number), caption, data, paint, labels, view.looks, 1, options=options)


def _every_length(view: View, data: pd.DataFrame) -> Chart:
    """A panel for each agent and σ: side by side, their 656 boxes could not be told apart."""

    def draw() -> Figure:
        agents, sigmas = (list(data[name].unique()) for name in ("series", "panel"))
        figure = plots.new_figure(0.7 + 0.75 * len(agents))
        axes = figure.subplots(len(agents), len(sigmas), squeeze=False)
        for (agent, sigma), runs in data.groupby(["series", "panel"], sort=False):
            ax, colour = axes[agents.index(agent), sigmas.index(sigma)], view.looks[str(agent)]["color"]
            low, median, high = np.percentile(runs[list(map(str, LENGTHS))], [25, 50, 75], axis=0)
            ax.vlines(LENGTHS, low, high, color=colour, linewidth=1.3, alpha=0.4, label=f"_{agent}")
            ax.plot(LENGTHS, median, ".", color=colour, markersize=3, mew=0, label=agent)
            lost = f", {count} diverged" if (count := runs["diverged"].sum()) else ""
            title = text.wrapped(f"{agent}, {sigma}{lost}", 5.5 / len(sigmas), text.SMALL)
            ax.text(
                0.5, 1, title, ha="center", va="top", size=text.SMALL, transform=ax.transAxes, in_layout=False
            )
        for ax in axes.flat:
            ax.set_yscale("symlog", linthresh=1, linscale=0.5)
            ax.set(xlim=(SHORTEST - 3, LONGEST + 3), ylim=(-0.5, 3 * EPISODES))
            ax.set_xticks(range(20, LONGEST + 1, 20))
            ax.set_yticks([0, 10, 1000], ["0", "10", "1,000"])
            ax.minorticks_off()
            ax.set_xlabel(view.words.axis("episode_length"), visible=ax in axes[-1])
            ax.set_ylabel("Episodes", visible=ax in axes[:, 0])
            ax.tick_params(labelbottom=ax in axes[-1], labelleft=ax in axes[:, 0])
        return figure

    caption = (
        "Each run's count of episodes at every length in the 1D grid, zeros included, on a log scale. Dots"
        " are medians over runs, and bars span the quartiles. Odd and even lengths lie apart because a step"
        " back costs two. A panel says how many of its runs diverged."
    )
    return Chart(*named("A1"), caption, data, draw)


def length_counts(view: View, cells: Cells) -> Iterator[Chart]:
    def count(lengths: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(run, minlength=LONGEST + 1)[SHORTEST:] for run in lengths.astype(int)])

    data = by_run(view, cells, lambda result: result.reduced("curves", ["length"], count), LENGTHS)
    extremes = data.drop(columns=[str(length) for length in range(SHORT, LONGEST)])
    caption = (
        f"Each run's count of episodes in the 1D grid, zeros included, at each length under {SHORT} and at"
        " the time limit."
    )
    yield _box_rows(view, "5", caption, extremes, (view.words.axis("episode_length"), "Episodes"))
    yield _every_length(view, data)


def crossing_times(view: View, cells: Cells) -> Iterator[Chart]:
    what = (
        f"first {FINAL_EPISODES}-episode window whose mean length is under θ, in the 1D grid."
        f" A run that never crosses scores {WINDOWS:,}."
    )
    labels = x_label, y_label = "Threshold θ (steps)", "First window under θ"
    yield _box_rows(view, "A2", f"Each run's {what}", by_run(view, cells, crossings, THRESHOLDS), labels)
    means = pd.concat(
        pd.DataFrame(
            {**place(view, spot, result), "theta": THRESHOLDS, **with_sem(crossings(result), "first_window")}
            | {
                "never_percent": 100 * (crossings(result) == WINDOWS).mean(axis=0),
                "diverged": result.diverged,
            }
        )
        for spot, result in cells.items()
    )
    traces = np.empty((0, EPISODES))
    if shown := cells.get(Spot("grid1d", 0.05, Agent("q"))):
        for (lengths,) in shown.chunks("curves", "length"):
            traces = np.concatenate([traces, lengths[: RUNS - len(traces)]])
    episodes = np.arange(1, EPISODES + 1)

    def draw() -> Figure:
        panels, figure = plots.split(means, "panel"), plots.new_figure(5.6 if shown else 4)
        mosaic = [[f"{row} {title}" for title in panels] for row in ("first_window", "never_percent")]
        axes = figure.subplot_mosaic([["A"] * len(panels)] * bool(shown) + mosaic)  # type: ignore[arg-type]
        if shown:
            paths, agent = np.stack(np.broadcast_arrays(episodes, traces), axis=2), view.agent(shown)
            look = {
                "color": view.looks[agent]["color"],
                "linewidth": 0.3,
                "alpha": max(0.06, 1 / len(traces)),
            }
            axes["A"].add_collection(LineCollection(list(paths), rasterized=True, label=agent, **look))
            axes["A"].set(xlim=(0, EPISODES), ylim=(15, 104), xlabel="Episode")
            axes["A"].set_ylabel(view.words.axis("episode_length"))
            axes["A"].set_title(f"A: {len(traces)} runs of {agent}, σ=0.05")
        for letter, (title, rows) in zip("BCD", panels.items(), strict=False):
            above, below = axes[f"first_window {title}"], axes[f"never_percent {title}"]
            plots.lines(above, rows, "theta", "first_window", view.looks)
            plots.lines(below, rows.drop(columns=["low", "high"]), "theta", "never_percent", view.looks)
            above.set(title=f"{letter}: {title}", ylim=(-150, 3150))
            below.set_ylim(-5, 105)
            for ax, label in ((above, y_label), (below, "Never crossed (%)")):
                ax.set_xlabel(x_label, visible=ax is below)
                ax.set_ylabel(label, visible=letter == "B")
        legend(figure, view, means)
        return figure

    lengths_by_run = pd.DataFrame(traces.T).add_prefix("run_").assign(panel="A", episode=episodes)
    data = pd.concat([means, lengths_by_run]) if shown else means
    caption = "A: episode lengths of single runs. " * bool(shown)
    caption += f"From B on: mean ± SEM of the {what} Below is the share of such runs. {CROSSES}"
    yield Chart(*named("6"), caption, data, draw)
