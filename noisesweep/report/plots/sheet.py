"""A figure of panels at its printed size, with every text wrapped to the room that it has."""

import math
import string
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from noisesweep.config.report_options import Plot
from noisesweep.errors import NoisesweepError
from noisesweep.report.plots import text
from noisesweep.report.plots.text import NORMAL, SMALL
from noisesweep.report.style import LEVELS, WIDTH, Looks

# In inches.
NARROWEST, LOWEST = 1.3, 0.45  # of a panel
Y_LABEL, Y_TICKS, X_TICKS, GAP = 0.25, 0.45, 0.22, 0.14
PAGE = 9  # the height that a figure keeps to, if its panels allow
HANDLE = 0.36  # a legend's, with the space around it
UPRIGHT = 1.1  # the length at which a label that is turned on its side wraps


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def stem(title: str) -> str:
    return title.rpartition(", ")[0]


def _columns(titles: Sequence[str], most: int) -> int:
    """If it fits, a row is the panels that differ only in their last setting, or several such runs."""
    count, stems = len(titles), list(map(stem, titles))
    run = stems.count(stems[0])
    if 1 < run <= most and count % run == 0:
        return run if count <= 3 * run else max(run, min(most, 4) // run * run)
    return math.ceil(count / math.ceil(count / min(most, 4)))


def _arranged(names: Iterable[str], room: float) -> tuple[list[str], int]:
    """A legend's labels, and the columns that fill the fewest rows most evenly."""
    labels = [text.wrapped(name, min(room, WIDTH / 2) - HANDLE, SMALL) for name in names]

    def fits(count: int) -> bool:
        return sum(text.width("\n".join(labels[i::count]), SMALL) + HANDLE for i in range(count)) <= room

    counts = [1, *filter(fits, range(2, len(labels) + 1))]
    return labels, min(counts, key=lambda count: math.ceil(len(labels) / count))


def _legend(figure: Figure, entries: Looks, side: str = "upper") -> float:
    """Beside the panels, in rows. Returns its height."""
    if not entries:
        return 0
    labels, count = _arranged(entries, figure.get_figwidth() - GAP)
    handles = [Line2D([], [], **look) for look in entries.values()]
    order = sorted(range(len(labels)), key=lambda place: place % count)  # Matplotlib fills column by column
    where: Any = f"outside {side} center"
    figure.legend([handles[i] for i in order], [labels[i] for i in order], loc=where, ncols=count)
    tallest = max(text.height("\n".join(labels[i::count]), SMALL) for i in range(count))
    return tallest + 0.03 * len(labels) / count + GAP


def _legends(figure: Figure, series: Looks, marks: Looks) -> float:
    """Beside long labels, the short ones of baselines and marks would each waste a row, so they go below."""
    both = {**series, **marks}
    if len(marks) < 2 or _arranged(both, figure.get_figwidth() - GAP)[1] > 1:
        return _legend(figure, both)
    return _legend(figure, series) + _legend(figure, marks, "lower")


def legend(figure: Figure, data: pd.DataFrame, looks: Looks) -> None:
    shown = set(data["series"])
    entries = {name: look for name, look in looks.items() if name in shown}
    _legend(figure, entries | {name: look for name, look in LEVELS.items() if name in data})


class Sheet:
    """Paint its `axes`, then `finish` it. A panel needs `least` inches, and a colour bar takes `aside`."""

    def __init__(
        self,
        titles: Sequence[str],
        plot: Plot,
        columns: int | None = None,
        least: float = 0,
        aside: float = 0,
    ) -> None:
        self._titles, self._height, width = titles, plot.height, plot.width or WIDTH
        self._inner = width - Y_LABEL - aside
        short = len(titles) <= 3 and text.width("\n".join(titles), NORMAL) < 0.7  # three then fit a column
        most = max(1, int((self._inner - 0.15) / max(least, 0.95 if short else NARROWEST)))
        self.columns = min(columns, most) if columns else _columns(titles, most)
        self._rows = math.ceil(len(titles) / self.columns)
        self.figure = new_figure(1, width)
        grid = self.figure.add_gridspec(self._rows, self.columns)
        self.axes = [self.figure.add_subplot(grid[place]) for place in range(len(titles))]
        self.room = max(self._inner / self.columns - Y_TICKS - GAP / 2, LOWEST)  # a panel's width, at least
        self.tall = 0.0  # its height, once finished

    def share_y(self) -> None:
        for place, ax in enumerate(self.axes[1:], start=1):
            ax.sharey(self.axes[0])
            ax.tick_params(labelleft=place % self.columns == 0)
        self.room = max((self._inner - Y_TICKS) / self.columns - GAP, LOWEST)

    def _fit_names(self, ax: Axes) -> float:
        """Of the categories under a panel: level if they fit, or else on their side. Returns their height."""
        if not isinstance(places := ax.xaxis.get_major_locator(), ticker.FixedLocator) or ax.images:
            return 0
        names = [label.get_text() for label in ax.get_xticklabels()]
        slot = self.room / max(abs(ax.viewLim.width), len(names)) - 0.03
        if level := text.width("\n".join(" ".join(names).split()), SMALL) <= slot:
            fitted = [text.wrapped(name, slot, SMALL) for name in names]
        else:
            lines, length = max(slot, text.height("x", SMALL)), UPRIGHT
            while max(text.height(text.wrapped(name, length, SMALL), SMALL) for name in names) > lines:
                if (length := 1.3 * length) > text.width("\n".join(names), SMALL):
                    break
            fitted = [text.wrapped(name, length, SMALL) for name in names]
        ax.set_xticks(places(), fitted, rotation=0 if level else 90)
        if level:
            return max(text.height(name, SMALL) for name in fitted) - text.height("x", SMALL)
        return text.width("\n".join(fitted), SMALL)

    def _title(self) -> float:
        size = NORMAL if text.width("\n".join(self._titles), NORMAL) <= self.room else SMALL
        titles = [text.wrapped(title, self.room - 0.05, size) for title in self._titles]
        for ax, title, letter in zip(self.axes, titles, string.ascii_lowercase, strict=False):
            ax.set_title(title, y=1, size=size)  # a fixed y spares a costly search for one
            if len(self.axes) > 1:
                ax.set_title(letter, loc="left", y=1, ha="right", size=NORMAL + 1, weight="bold")
        return max(text.height(title or "x", size) for title in titles) + GAP

    def finish(self, x_label: str, y_label: str, series: Looks, marks: Looks) -> Figure:
        """Every panel has the labels, and the outer ones show them."""
        x_label = text.wrapped(x_label, self.room + GAP / 2, NORMAL)
        each = self._title() + X_TICKS + max(map(self._fit_names, self.axes))
        taken = _legends(self.figure, series, marks) + text.height(x_label, NORMAL) + self._rows * each
        usual = min(max(0.72 * self.room, 1.5 if self._rows == 1 else 1.1), 2.3)
        usual = min(usual, max((PAGE - taken) / self._rows, 0.9))
        self.tall = (self._height - taken) / self._rows if self._height else usual
        if self.tall < LOWEST:
            raise NoisesweepError(
                f"a height of {self._height:.3g} in is too little for this figure's panels and legend;"
                f" give it {taken + self._rows * LOWEST + 0.05:.1f}in or more, or a greater width"
            )
        self.figure.set_figheight(self._height or round(taken + self._rows * self.tall, 2))
        y_label = text.wrapped(y_label, self.tall + 2 * GAP, NORMAL)
        for place, ax in enumerate(self.axes):
            if x_label:
                ax.set_xlabel(x_label, visible=place + self.columns >= len(self.axes))
            ax.set_ylabel(y_label, visible=place % self.columns == 0)
        return self.figure
