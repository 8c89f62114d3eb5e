"""Graph worlds as diagrams, with the action values that one run learned."""

import textwrap
from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisesweep.report.cells import Result, grouped
from noisesweep.report.document import Chart, Report
from noisesweep.report.general.one_run import chosen_run
from noisesweep.report.plots import new_figure, text
from noisesweep.report.style import WIDTH
from noisesweep.report.view import View
from noisesweep.sweep.replay import replay_run
from noisesweep.world.graph import Graph
from noisesweep.world.graph.drawing import layout, reward_text
from noisesweep.world.graph.source import ENDINGS, States

MOST_RUNS = 6
MOST_NODES = 80  # states, and actions of states
LONGEST_NAME = 14  # characters on a line
GREEDY, OTHER = "#0072B2", "0.6"
CAPTION = (
    "Each action has the value that the run ended with, and a state's greedy actions are blue. Labels give"
    " probabilities under 1 and rewards other than 0, before any noise. Starts are bold, and endings square."
)


class Panel(NamedTuple):
    title: str
    start: dict[str, float]
    states: States
    values: dict[tuple[str, str], float]


def report(view: View, seed: int | None) -> Report:
    """Of each agent in each world that is small enough, the first cell."""
    drawable = [
        result
        for result in view.results
        if isinstance(graph := result.cell.world.source, Graph)
        and max(graph.states + table.available[~_ends(table)].sum() for table in graph.tables) <= MOST_NODES
        and result.store.stored_id(result.cell) == result.cell.id
    ]
    groups = grouped(drawable, lambda result: (result.point.map_name, result.cell["agent"]))
    panels = [_panel(view, result, seed) for result, *_ in list(groups.values())[:MOST_RUNS]]
    if not panels:
        return Report()
    rows = [(panel.title, *pair, value) for panel in panels for pair, value in panel.values.items()]
    data = pd.DataFrame(rows, columns=["panel", "state", "action", "value"])
    return Report(
        charts=[
            Chart("graphs", "The task, and one run's action values", CAPTION, data, partial(_figure, panels))
        ]
    )


def _ends(table: Any) -> np.ndarray:
    return np.isin(np.arange(table.states), table.outcomes["next"][table.outcomes["terminated"]])


def _panel(view: View, result: Result, seed: int | None) -> Panel:
    chosen, phase, title = chosen_run(view, result, seed)
    graph: Any = result.cell.world.source
    _, start, states = list(graph.phases())[phase]
    learned = replay_run(result.cell, chosen).values
    values = {
        (name, action): float(learned[state, graph.action_names.index(action)])
        for state, (name, has) in enumerate(states.items())
        for action in (() if has in ENDINGS else has)
    }
    return Panel(title, start, states, values)


def _labels(outcomes: list[Any]) -> dict[str, str]:
    """For each next state, the probabilities and rewards that are worth saying."""
    ways: dict[str, list[str]] = {}
    for after, chance, size, *rest in outcomes:
        words = [f"{chance:.3g}"] * (chance < 1) + [f"r = {reward_text(size, *rest)}"] * any((size, rest[1]))
        ways.setdefault(after, []).append(", ".join(words))
    return {after: "\n".join(filter(None, labels)) for after, labels in ways.items()}


def _folded(name: str) -> str:
    return textwrap.fill(name, LONGEST_NAME)


def _action(panel: Panel, name: str, action: str) -> tuple[str, dict[str, str]]:
    """The text of its box, and the labels of its arrows. A single arrow's goes in the box."""
    labels, value = _labels(panel.states[name][action]), panel.values[name, action]
    words = f"{_folded(action)}: {value:z.3g}" if np.isfinite(value) else f"{_folded(action)}: not finite"
    if len(labels) > 1:
        return words, labels
    return "\n".join(filter(None, [words, *labels.values()])), dict.fromkeys(labels, "")


def _size(panel: Panel, places: dict[Any, tuple[float, float]]) -> tuple[float, float]:
    """The inches that keep its boxes apart."""
    texts = [
        _action(panel, *key)[0] if key in panel.values else _folded(key if isinstance(key, str) else key[1])
        for key in places
    ]
    columns = Counter(x for x, _ in places.values())
    wide, tall = (max(measure(each, 6) for each in texts) for measure in (text.width, text.height))
    return len(columns) * (0.75 * wide + 0.25), (tall + 0.14) * max(*columns.values(), 3) + 0.5


def _figure(panels: list[Panel]) -> Figure:
    places = [layout(panel.start, panel.states) for panel in panels]
    widths, heights = zip(*map(_size, panels, places), strict=True)
    figure = new_figure(sum(heights), max(WIDTH, *widths))
    axes = figure.subplots(len(panels), height_ratios=heights, squeeze=False)[:, 0]
    for ax, panel, where in zip(axes, panels, places, strict=True):
        ax.set_title(text.wrapped(panel.title, WIDTH - 0.3, text.NORMAL), y=1)
        _draw(ax, panel, where)
    return figure


def _draw(ax: Axes, panel: Panel, places: dict[Any, tuple[float, float]]) -> None:
    boxes: dict[Any, Any] = {}

    def node(key: Any, words: str, **box: Any) -> None:
        look = {"facecolor": "white", "linewidth": 0.7} | box
        boxes[key] = ax.text(*places[key], words, ha="center", va="center", size=6, bbox=look, zorder=4)

    def arrow(tail: Any, head: Any, colour: str, label: str = "") -> None:
        (x, y), (dx, dy) = places[tail], np.subtract(places[head], places[tail])
        onward = dx > 0  # a way back arcs over the top, clear of the way there
        look = {"arrowstyle": "-|>", "color": colour, "linewidth": 0.6, "shrinkB": 4 if onward else 10}
        drawn = ax.annotate(
            "",
            (0, 0.5) if onward else (0.5, 1),
            (1, 0.5) if onward else (0.5, 1),
            xycoords=boxes[head],
            textcoords=boxes[tail],
            size=6,
            arrowprops=look | {"connectionstyle": f"arc3,rad={0 if onward else 0.3 / -dx}"},
        )
        drawn.set_in_layout(False)
        paper = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        if label and onward:
            ax.text(
                x + 0.4 * dx, y + 0.3 * dy, label, ha="center", va="center", size=5.5, bbox=paper, zorder=5
            )
        elif label:
            ax.annotate(
                label, (x - 0.2, y), (0, 14), textcoords="offset points", ha="center", size=5.5, bbox=paper
            )

    for key in (key for key in places if key not in panel.values):
        name = key if isinstance(key, str) else key[1]
        shape = "round,pad=0.5,rounding_size=0.9" if name is key else "square,pad=0.5"
        node(
            key,
            _folded(name),
            boxstyle=shape,
            facecolor="0.93",
            linewidth=1.5 if name in panel.start else 0.7,
        )
    for (name, action), value in panel.values.items():
        greedy = all(value >= panel.values[name, rival] for rival in panel.states[name])
        pair, colour, (words, labels) = (
            (name, action),
            GREEDY if greedy else OTHER,
            _action(panel, name, action),
        )
        node(pair, words, boxstyle="round,pad=0.2", edgecolor=colour)
        arrow(name, pair, colour)
        for after, label in labels.items():
            arrow(pair, after if after in places else (places[pair][0], after), colour, label)
    ax.set(xlim=(-0.3, max(x for x, _ in places.values()) + 0.4), ylim=(-1.3, 1.3))
    ax.set_axis_off()
