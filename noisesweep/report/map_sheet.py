"""A figure of maps of any shape, each with its title and colour bar. Lengths are in inches."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisesweep.report.maps import draw_map, draw_policy
from noisesweep.report.plots import text
from noisesweep.report.plots.text import NORMAL, SMALL
from noisesweep.report.style import Look
from noisesweep.world.grid import Grid

GAP, BAR = 0.16, 0.44  # around a panel, and under it for its colour bar
NARROWEST, LONGEST_BAR = 1.4, 1.6
TALL, TALLEST = 1.9, 6.0  # a map is made taller than the first only to keep its squares legible
SMALLEST, LEGIBLE, LARGEST = 0.045, 0.11, 0.3  # a square; the first has room for an arrow
HUGE = 1e100  # beyond this a colour scale overflows


class Panel(NamedTuple):
    title: str
    grid: Grid
    values: np.ndarray
    policy: np.ndarray | None = None
    ringed: int | None = None  # a state


class Group(NamedTuple):
    heading: str
    panels: Sequence[Panel]


def _legible(panel: Panel) -> float:
    """The side that its squares should have. Colours need half of what arrows do."""
    return min(LEGIBLE, TALLEST / panel.grid.shape[0]) / (2 if panel.policy is None else 1)


def _square(panel: Panel, room: float) -> float:
    rows, columns = panel.grid.shape
    return min(room / columns, LARGEST, max(TALL / rows, _legible(panel)))


def _rows(panels: Sequence[Panel], width: float) -> list[list[Panel]]:
    """In their order, as many abreast as stay legible, in rows that are evenly filled."""
    rows: list[list[Panel]] = []
    rest = list(panels)
    while rest:
        for count in (math.ceil(len(rest) / lines) for lines in range(1, len(rest) + 1)):
            if (
                max(NARROWEST, *(_legible(panel) * panel.grid.shape[1] for panel in rest[:count])) + GAP
                <= width / count
            ):
                break
        rows, rest = [*rows, rest[:count]], rest[count:]
    return rows


def _paint(ax: Axes, panel: Panel, square: float, room: float, quantity: str) -> None:
    image = draw_map(ax, panel.grid, panel.values.clip(-HUGE, HUGE), square)
    height, width = square * np.array(panel.grid.shape)
    if np.isfinite(panel.values).any():
        length = min(0.75 * room, LONGEST_BAR) / width
        below = ax.inset_axes((0.5 - length / 2, -0.13 / height, length, 0.07 / height))
        bar = ax.figure.colorbar(image, below, orientation="horizontal", format="{x:.3g}")
        bar.ax.locator_params(nbins=3 if np.abs(image.get_clim()).max() < 1000 else 2)
        bar.ax.tick_params(length=2, pad=1.5)
        bar.set_label(quantity, size=SMALL, labelpad=1)
    else:
        ax.text(
            0.5, -0.08 / height, "no finite values", ha="center", va="top", size=SMALL, transform=ax.transAxes
        )
    if panel.policy is not None and square >= SMALLEST:
        draw_policy(ax, panel.grid, panel.policy)
    if panel.ringed is not None:
        row, column = divmod(panel.ringed, panel.grid.shape[1])
        ring: Look = {"markersize": max(50 * square, 4), "mfc": "none", "mec": "#E69F00", "clip_on": False}
        ax.plot(column, row, "o", label="_the field's square", scalex=False, scaley=False, **ring)


def map_sheet(groups: Sequence[Group], quantity: str, width: float) -> Figure:
    """Laid out by hand, since a layout engine clips what stands around axes of a fixed aspect."""
    top, headings, placed = 0.0, [], []
    for heading, panels in groups:
        if heading := text.wrapped(heading, 0.84 * width, NORMAL):  # bold is wider
            headings.append((top + GAP / 2, heading))
            top += GAP / 4 + text.height(heading, NORMAL)
        for row in _rows(panels, width):
            slot = width / len(row)
            titles = [text.wrapped(panel.title, slot - GAP, SMALL) for panel in row]
            squares = [_square(panel, slot - GAP) for panel in row]
            top += GAP + max(text.height(title, SMALL) for title in titles)
            for place, (panel, title, square) in enumerate(zip(row, titles, squares, strict=True)):
                placed.append((panel._replace(title=title), square, slot, (place + 0.5) * slot, top))
            top += BAR + max(square * panel.grid.shape[0] for panel, square in zip(row, squares, strict=True))
    figure = Figure(figsize=(width, height := top + GAP / 4))
    for above, heading in headings:
        figure.text(0.5, 1 - above / height, heading, ha="center", va="top", weight="bold")
    for panel, square, slot, middle, above in placed:
        tall, wide = square * np.array(panel.grid.shape)
        ax = figure.add_axes(
            ((middle - wide / 2) / width, 1 - (above + tall) / height, wide / width, tall / height)
        )
        ax.set_title(panel.title, y=1, size=SMALL, pad=4)
        _paint(ax, panel, square, slot - GAP, quantity)
    return figure
