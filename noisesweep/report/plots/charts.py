"""Whole figures: every panel painted alike, under one legend."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisesweep.config.report_options import Limits, Plot, ReportOptions
from noisesweep.report.document import Chart
from noisesweep.report.plots import text
from noisesweep.report.plots.heights import Heights
from noisesweep.report.plots.marks import MOST_MARKED, boxes, heat_map, is_ordered, lines, split
from noisesweep.report.plots.scales import Scale, Span, finite, is_wide
from noisesweep.report.plots.sheet import Sheet, stem
from noisesweep.report.plots.ticks import tick
from noisesweep.report.style import LEVELS, MARKS, Look, Looks
from noisesweep.report.words import Words

MOST_PANELS = 16
CATEGORY = 0.15  # the inches that one needs, with its name on its side
BOXES = (
    "Boxes span the quartiles, with a bar at the median, whiskers to 1.5 times their range and dots beyond."
)
USUAL = ReportOptions()

Painter = Callable[[Axes, pd.DataFrame], None]


def is_flat(chart: Chart, y: str) -> bool:
    """Whether it has one value, baselines and all, as the length of an episode in a bandit has."""
    values = finite(chart.data.filter([y, *LEVELS]))
    return y in chart.data and len(values) > len(chart.data) and bool(np.allclose(values, values[0], atol=0))


def some_panels(data: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], str]:
    """The panels that fit a figure, evenly spread over the sweep, and a sentence if some do not."""
    stems = {each: place for place, each in enumerate(dict.fromkeys(map(stem, data["panel"].unique())))}
    panels = sorted(split(data, "panel").items(), key=lambda panel: stems[stem(panel[0])])
    if len(panels) <= MOST_PANELS:
        return dict(panels), ""
    picked = np.linspace(0, len(panels) - 1, MOST_PANELS).round().astype(int)
    note = (
        f" {MOST_PANELS} of {len(panels)} panels are drawn. The CSV has all; narrow the sweep to see others."
    )
    return dict(panels[index] for index in picked), note


def _marks(axes: Sequence[Axes], options: ReportOptions) -> dict[str, Look]:
    """Gives the baselines and other marks the user's labels and colours. Returns those that can be seen."""
    seen = set()
    for ax in axes:
        for line in (line for line in ax.lines if line.get_gid()):
            name, (low, high) = str(line.get_gid()), sorted(ax.get_ylim())
            line.set_label(str(line.get_label()).replace(name, options.labels.get(name, name)))
            line.set_color(options.colors.get(name, line.get_color()))
            if name in MARKS or any(low <= level <= high for level in finite(line.get_ydata())):
                seen.add(name)
    return {
        options.labels.get(name, name): look | {"color": options.colors.get(name, look["color"])}
        for name, look in {**LEVELS, **MARKS}.items()
        if name in seen
    }


def _within(rows: pd.DataFrame, x: str, limits: Limits) -> pd.DataFrame:
    """Or all of them, if none is."""
    ends = [free if end is None else end for end, free in zip(limits, (-np.inf, np.inf), strict=True)]
    inside = rows[x].between(min(ends), max(ends))
    return rows[inside] if inside.any() else rows


def _share_by_eye(sheet: Sheet) -> None:
    """Where only the painter knows what is on the y axis."""
    limits = np.array([ax.get_ylim() for ax in sheet.axes])
    sheet.share_y()
    sheet.axes[0].set_ylim(limits.min(), limits.max())


def panel_chart(
    name: str,
    title: str,
    caption: str,
    data: pd.DataFrame,
    paint: Painter,
    labels: tuple[str, str],
    looks: Looks,
    columns: int | None = None,
    *,
    options: ReportOptions = USUAL,
    x: str | None = None,
    y: str | None = None,
    log: bool = False,
) -> Chart:
    """`x` and `y` are the columns that the axes show, unless only the painter knows."""
    panels, note = some_panels(data)
    categories = x if x and data[x].dtype.kind not in "iuf" else None
    seen = [_within(rows, x, options.plot.xlim) if x and not categories else rows for rows in panels.values()]
    heights = Heights.of(seen, y, log, options) if y else None
    least = max(rows[categories].nunique() for rows in seen) * CATEGORY + 0.55 if categories else 0

    def draw() -> Figure:
        sheet = Sheet(list(panels), options.plot, None if note else columns, least)
        for ax, rows in zip(sheet.axes, panels.values(), strict=True):
            paint(ax, rows)
        if heights:
            heights.apply(sheet)
        else:
            _share_by_eye(sheet)
        shown = {name for rows in panels.values() for name in rows["series"].unique()}
        entries = {name: look for name, look in looks.items() if name in shown}
        ticks_say = categories and (data[categories].astype(str) == data["series"]).all()
        figure = sheet.finish(*labels, {} if ticks_say else entries, _marks(sheet.axes, options))
        if heights:
            heights.note_the_rest(sheet)
        return figure

    return Chart(name, title, caption + (heights.caption if heights else "") + note, data, draw)


def _x_scale(places: np.ndarray, plot: Plot, log: bool) -> Scale:
    """Unless the user says, it is logarithmic where that spreads a wide range of places more evenly."""
    above = np.unique(places[places > 0])
    wide = log and is_wide(above, 25) and np.median(np.unique(places)) < above.max() / 4 and places.min() >= 0
    ends = [end for end in plot.xlim if end is not None]
    return Scale.of(plot.xscale == "log" if plot.xscale else bool(wide), np.append(places, ends))


def line_chart(
    name: str,
    title: str,
    caption: str,
    data: pd.DataFrame,
    x: str,
    y: str,
    looks: Looks,
    log: str = "",
    columns: int | None = None,
    *,
    options: ReportOptions = USUAL,
    curve: bool = False,
) -> Chart:
    """The axes in `log` may be logarithmic. Categories on x get points instead of lines."""
    numeric, words = data[x].dtype.kind in "iuf", Words(options.labels)
    scale = _x_scale(finite(data[x]), options.plot, "x" in log) if numeric else None

    def paint(ax: Axes, rows: pd.DataFrame) -> None:
        if scale:
            scale.apply(ax, "x")
        lines(ax, rows, x, y, looks, curve)
        if scale and len(places := scale.positions(rows[x])):
            spare = 0 if curve else 0.03  # for the points that are moved aside
            ax.set_xlim(Span(scale, places.min(), places.max()).limits(options.plot.xlim, spare, spare))

    if not is_ordered(data[x]):
        looks = {name: look | {"linestyle": ""} for name, look in looks.items()}
    elif numeric and data.groupby(["panel", "series"]).size().min() > MOST_MARKED:
        looks = {name: look | {"marker": ""} for name, look in looks.items()}
    about, labels = (name, title, caption, data), (words.axis(x), words.axis(y))
    return panel_chart(*about, paint, labels, looks, columns, options=options, x=x, y=y, log="y" in log)


def box_chart(
    name: str,
    title: str,
    caption: str,
    data: pd.DataFrame,
    y: str,
    looks: Looks,
    options: ReportOptions = USUAL,
) -> Chart:
    def paint(ax: Axes, rows: pd.DataFrame) -> None:
        boxes(ax, rows, y, looks)

    about, labels = (name, title, BOXES + caption, data), ("", Words(options.labels).axis(y))
    return panel_chart(
        *about, paint, labels, looks, options=options, x="series", y=y, log=y.endswith("length")
    )


def heat_chart(
    name: str,
    title: str,
    caption: str,
    data: pd.DataFrame,
    x: str,
    y: str,
    value: str,
    options: ReportOptions = USUAL,
) -> Chart:
    (panels, note), words = some_panels(data), Words(options.labels)

    def draw() -> Figure:
        sheet, limits = Sheet(list(panels), options.plot, aside=0.8), (data[value].min(), data[value].max())
        for ax, rows in zip(sheet.axes, panels.values(), strict=True):
            image = heat_map(ax, rows, x, y, value, limits, sheet.room)
        figure = sheet.finish(words.axis(x), words.axis(y), {}, _marks(sheet.axes, options))
        label = text.wrapped(
            words.axis(value), sheet.tall * np.ceil(len(panels) / sheet.columns), text.NORMAL
        )
        bar = figure.colorbar(image, ax=sheet.axes, label=label, aspect=10 * figure.get_figheight(), pad=0.02)
        tick(bar.ax.yaxis)
        return figure

    return Chart(name, title, caption + note, data, draw)
