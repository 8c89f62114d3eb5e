"""Larchenko and Palyulin's figures under their numbers, and one on when the bias sets in."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisesweep.engine.simulate import roll_out
from noisesweep.report import plots
from noisesweep.report.cells import Result
from noisesweep.report.document import Chart
from noisesweep.report.maps import draw_map, map_frame
from noisesweep.report.statistics import percent_interval, with_sem
from noisesweep.report.style import AGENTS, Looks, ordered_looks
from noisesweep.report.words import Words
from noisesweep.studies.larchenko import interval
from noisesweep.studies.larchenko.interval import INTERVAL_POLICIES, PLACES, Intervals, interval_policy
from noisesweep.studies.larchenko.square import Squares, heated, in_figure
from noisesweep.studies.options import options_of

ROLLOUTS = 10**6
MOST_DENSITIES = 5


def charts(intervals: Intervals, squares: Squares) -> list[Chart]:
    swept = {spot: squares[spot] for spot in sorted(filter(in_figure, squares))}
    still = {temperature: result for (temperature, drift), result in intervals.items() if not drift}
    return ([_routes(swept)] if swept else []) + ([_policies(still), _onset(still)] if still else [])


def _density(result: Result) -> np.ndarray:
    """The percentage of rollouts that end a step on each state."""
    visits = np.zeros(interval.table_of(result).states)
    for chunk in result.store.chunks("runs", result.job, ["path"]):
        for path in chunk["path"].to_numpy():
            visits[np.unique(path)] += 1
    return 100 * visits / result.count


def _routes(cells: Squares) -> Chart:
    hottest = max(spot.T for spot in cells)
    shown = [spot for spot in cells if hottest == spot.T][:MOST_DENSITIES]
    densities = {f"T={spot.T}, α={spot.alpha:g}": _density(cells[spot]) for spot in shown}
    grid = cells[shown[0]].cell.world.grid_after(0)
    assert grid
    curves = pd.DataFrame(
        {"panel": name, "series": f"T={spot.T}", "alpha": spot.alpha, **estimate}
        for spot, result in cells.items()
        for name, estimate in (
            ("heated route (%)", percent_interval(heated(result)).columns("value")),
            ("passage time", with_sem(result.runs["passage_time"].dropna().to_numpy(), "value")),
        )
    )
    looks, words = ordered_looks(curves["series"]), Words(options_of(cells[shown[0]]).labels)

    def draw() -> Figure:
        figure = plots.new_figure(4.2)
        rows_of = figure.add_gridspec(2, 1, height_ratios=(1.15, 2.4))
        above, below = rows_of[0], rows_of[1]
        (maps,) = above.subgridspec(1, len(densities) + 1).subplots(squeeze=False)
        draw_map(maps[0], grid, square=0.1)
        maps[0].set_title("The map")
        for ax, (title, density) in zip(maps[1:], densities.items(), strict=True):
            image = draw_map(ax, grid, density, 0.1, vmin=0, vmax=100)
            ax.set_title(title)
        figure.colorbar(image, maps[-1].inset_axes((1.06, 0, 0.07, 1)), label="Rollouts (%)")
        for ax, (name, rows) in zip(
            below.subgridspec(1, 2).subplots(squeeze=False)[0],
            plots.split(curves, "panel").items(),
            strict=True,
        ):
            plots.lines(ax, rows, "alpha", "value", looks)
            ax.set(
                xlabel=words.axis("alpha"),
                ylabel=words.axis(name.replace(" (%)", "_percent").replace(" ", "_")),
            )
        plots.legend(figure, curves, looks)
        return figure

    maps = [map_frame(grid).assign(panel=title, value=density) for title, density in densities.items()]
    caption = (
        "Above: the map with its heated region shaded, and the share of greedy rollouts that end a step on"
        " each square. Below: the share that take the heated route, with 95 % intervals, and the mean"
        " passage time of all that arrive, ± SEM."
    )
    return Chart("figure1", "Figure 1", caption, pd.concat([curves, *maps]), draw)


def _policies(cells: dict[int, Result]) -> Chart:
    rows = []
    for temperature, result in cells.items():
        table, times = interval.table_of(result), interval.passage_times(result)
        place = {"T": temperature}
        for name in INTERVAL_POLICIES:
            sampled = np.nanmean(roll_out(result.cell.world, interval_policy(table, name), ROLLOUTS))
            rows.append(place | {"series": f"π_{name}", "passage_time": times[name], "sampled": sampled})
        learned = interval.policy_name(interval.right_shares(result))
        for series, name in (("best", interval.best_policy(result)), ("most common learned", learned)):
            rows.append(place | {"series": series, "passage_time": times[name], "policy": f"π_{name}"})
    data, grid = pd.DataFrame(rows), result.cell.world.grid_after(0)
    assert grid
    named, chosen = data[data["policy"].isna()], data[data["policy"].notna()]
    looks: Looks = {
        **ordered_looks(named["series"]),
        "best": {"color": "black", "marker": "o"},
        "most common learned": {"color": AGENTS["q"][1], "marker": "s", "linestyle": "--"},
    }

    words = Words(options_of(result).labels)
    labels = {"xlabel": words.axis("T"), "ylabel": words.axis("passage_time")}

    def draw() -> Figure:
        figure = plots.new_figure(4.2)
        axes = figure.subplot_mosaic("aa;bc", height_ratios=(1, 2.3))
        draw_map(axes["a"], grid)
        for row, name in enumerate(INTERVAL_POLICIES, start=1):
            turn, colour = (
                interval_policy(table, name)[:, interval.RIGHT].argmax(),
                looks[f"π_{name}"]["color"],
            )
            for states, marker in ((np.arange(1, turn), "<"), (np.arange(turn, table.states - 1), ">")):
                axes["a"].plot(
                    states,
                    np.full(len(states), row),
                    marker,
                    color=colour,
                    fillstyle="none" if marker == "<" else "full",
                    ms=4,
                    label=f"_π_{name}",
                )
            axes["a"].text(0.4, row, f"π_{name}", ha="right", va="center", size=7)
        axes["a"].set(xlim=(-2.5, table.states), ylim=(len(INTERVAL_POLICIES) + 0.6, -0.6))
        for name, part in plots.split(named, "series").items():
            axes["b"].plot(part["T"], part["passage_time"], label=name, **looks[name])[0].set_marker("")
            axes["b"].plot(part["T"], part["sampled"], label=f"_{name}", **looks[name])[0].set_linestyle("")
        plots.lines(axes["c"], chosen, "T", "passage_time", looks)
        axes["c"].sharey(axes["b"])
        axes["b"].sharex(axes["c"])
        for key, title in zip(
            "abc", ("a: the policies", "b: each policy", "c: the best and the learned"), strict=True
        ):
            axes[key].set_title(title)
            axes[key].set(**({} if key == "a" else labels))
        plots.legend(figure, data, looks)
        return figure

    caption = (
        "a: the interval, heated where shaded, with drift possible where darker, and each policy's actions."
        f" b, c: lines are exact mean passage times. In b, markers are means of {ROLLOUTS:,} rollouts."
    )
    return Chart("figure2", "Figure 2", caption, data, draw)


def _onset(cells: dict[int, Result]) -> Chart:
    frames = []
    for temperature, result in cells.items():
        shares = result.reduced("checkpoints", ["greedy_actions"], partial(interval.goes_right, result)).mean(
            axis=0
        )
        steps = next(result.chunks("checkpoints", "step"))[0][0]
        for place, share in zip(PLACES, shares.T, strict=True):
            labels = {"panel": f"at {place}", "series": f"T={temperature}"}
            frames.append(pd.DataFrame(labels | {"step": steps, "going_right_percent": share}))
    data = pd.concat(frames)
    caption = "The share of runs whose greedy action is right at each checkpoint of training, without drift."
    caption += " x0 is the start, and x0−1 the square on its left."
    looks = ordered_looks(data["series"])
    return plots.line_chart(
        "onset",
        "When the bias sets in",
        caption,
        data,
        "step",
        "going_right_percent",
        looks,
        options=options_of(result),
        curve=True,
    )
