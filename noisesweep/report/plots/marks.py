"""What is painted in one panel. Every mark carries its label; one that starts with _ stays out of legends."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import cbook, patheffects
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.markers import CARETDOWN, CARETUP
from matplotlib.transforms import ScaledTranslation

from noisesweep.digits import number
from noisesweep.report.plots import text
from noisesweep.report.plots.ticks import tick
from noisesweep.report.statistics import present
from noisesweep.report.style import CHANGE, DIVERGED, LEVELS, MARKS, Look, Looks

MOST_MARKED = 15  # points of a line; more get a band instead of markers and bars
BARS = "error bars"
CROSSES = 6  # along a curve
HALO = [patheffects.withStroke(linewidth=2.6, foreground="white")]


def split(data: pd.DataFrame, column: str) -> dict[Any, pd.DataFrame]:
    return dict(iter(data.groupby(column, sort=False)))


def is_ordered(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" or isinstance(values.dtype, pd.CategoricalDtype)


def _named(ax: Axes, name: str) -> Look:
    """Of a mark that a panel may have many times, and its legend once."""
    return {"gid": name, "label": "_" * any(line.get_gid() == name for line in ax.lines) + name}


def _crosses(ax: Axes, x: Any, y: Any, colour: Any, **more: Any) -> None:
    if len(x):
        ax.plot(x, y, **(MARKS[DIVERGED] | {"color": colour} | _named(ax, DIVERGED) | more))


def _diverged(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["diverged"] > 0] if "diverged" in rows else rows[:0]


def _series(ax: Axes, name: str, x: Any, rows: pd.DataFrame, y: str, look: Look, band: float) -> None:
    """`band` is the opacity of one, or 0 for markers with bars."""
    ax.plot(x, rows[y], label=name, **(look | {"marker": ""} if band else look))
    if "low" in rows:
        about = {"color": look["color"], "label": f"_{name}"}
        if band:
            step: Any = "post" if "drawstyle" in look else None
            ax.fill_between(x, rows["low"], rows["high"], step=step, alpha=band, linewidth=0, **about)
        else:
            ax.vlines(x, rows["low"], rows["high"], linewidth=0.8, gid=BARS, **about)


def _aside(ax: Axes, marks: Sequence[Artist], place: int, count: int) -> None:
    """Moves a series on paper, not in its data, so that no error bar hides another."""
    inches = min(2, 7 / count) * (place - (count - 1) / 2) / 72
    for mark in marks:
        mark.set_transform(ax.transData + ScaledTranslation(inches, 0, ax.figure.dpi_scale_trans))


def arrowheads(ax: Axes) -> None:
    """On the error bars that run off the axis."""
    low, high = sorted(ax.get_ylim())
    for bars in [each for each in ax.collections if each.get_gid() == BARS]:
        assert isinstance(bars, LineCollection)
        whole = [bar for bar in bars.get_segments() if len(bar) == 2]
        for marker, edge in ((CARETDOWN, low), (CARETUP, high)):
            if at := [x for (x, start), (_, end) in whole if (start - edge) * (end - edge) < 0]:
                look: Look = {"color": bars.get_edgecolor()[0], "markersize": 3.5, "mew": 0, "linestyle": ""}
                ax.plot(at, [edge] * len(at), marker=marker, transform=bars.get_transform(), **look)


def _each_or_all(data: pd.DataFrame, alike: bool, looks: Looks) -> list[tuple[pd.DataFrame, Look]]:
    """What differs between the series is drawn for each, in its colour."""
    if alike:
        return [(data, {})]
    return [(rows, {"color": looks[name]["color"]}) for name, rows in split(data, "series").items()]


def _baselines(ax: Axes, data: pd.DataFrame, x: str, looks: Looks) -> None:
    for name in filter(data.__contains__, LEVELS):
        known = data.dropna(subset=name)
        if known[name].nunique() == 1 and known[x].nunique() == data[x].nunique():
            ax.axhline(known[name].iloc[0], **LEVELS[name], **_named(ax, name))
        elif len(known):
            alike = len(known.drop_duplicates([x, name])) == known[x].nunique()
            for rows, look in _each_or_all(data, alike, looks):
                levels = rows.groupby(x)[name].first()
                dash: Look = {"marker": "_", "markersize": 9} if levels.count() == 1 else {}
                ax.plot(levels.index, levels, **(LEVELS[name] | look | dash), **_named(ax, name))


def _changes(ax: Axes, data: pd.DataFrame, looks: Looks) -> None:
    if "changed_at" in data:
        times = {tuple(rows["changed_at"].dropna().unique()) for rows in split(data, "series").values()}
        for rows, look in _each_or_all(data, len(times) == 1, looks):
            for time in rows["changed_at"].dropna().unique():
                ax.axvline(time, **(MARKS[CHANGE] | look), **_named(ax, CHANGE))


def lines(ax: Axes, data: pd.DataFrame, x: str, y: str, looks: Looks, curve: bool = False) -> None:
    """A line for each series. On a `curve`, x is time, and runs that have diverged stay so."""
    if data[x].dtype.kind not in "iuf":
        return points(ax, data, x, y, looks)
    order = data["series"].unique()
    data = data.sort_values(x, kind="stable")
    groups = split(data, "series")
    for place, name in enumerate(order):
        rows, look, earlier = groups[name], looks[name], set(ax.get_children())
        band = min(0.18, 0.6 / len(order)) * (len(rows) > MOST_MARKED or "drawstyle" in look)
        _series(ax, name, rows[x], rows, y, look, band)
        marked = _diverged(rows).dropna(subset=y)
        if curve and len(marked) > CROSSES:  # the first, and some more, staggered between the series
            later = np.arange(place / len(order) + 0.5, CROSSES) * len(rows) / CROSSES
            marked = marked.iloc[[0, *later[later < len(marked)].astype(int)]]
        _crosses(ax, marked[x], marked[y], look["color"], **({"path_effects": HALO} if band else {}))
        if "low" in rows and not band and len(order) > 1:
            _aside(ax, [mark for mark in ax.get_children() if mark not in earlier], place, len(order))
    _baselines(ax, data, x, looks)
    _changes(ax, data, looks)
    tick(ax.xaxis, [] if curve else data[x].unique().tolist(), data[x].dtype.kind in "iu")


def _categories(ax: Axes, rows: pd.DataFrame, places: np.ndarray, half: float, names: Sequence[str]) -> None:
    """Names the ticks, and draws the baselines of the rows at their places."""
    ax.set_xticks(range(len(names)), names)
    ax.set_xlim(-0.6, len(names) - 0.4)
    for name in filter(rows.__contains__, LEVELS):
        if rows[name].nunique(dropna=False) > 1:
            ends = places[:, None] + [-half, half, np.nan]
            ax.plot(ends.ravel(), rows[name].repeat(3), **LEVELS[name], **_named(ax, name))
        elif rows[name].notna().any():
            ax.axhline(rows[name].iloc[0], **LEVELS[name], **_named(ax, name))


def points(ax: Axes, data: pd.DataFrame, x: str, y: str, looks: Looks) -> None:
    """Over the categories of x, the series side by side. Lines join categories that have an order."""
    data = data.sort_values(x, kind="stable") if is_ordered(data[x]) else data
    names = list(data[x].unique())
    crowded = data.duplicated(x).any()
    beside = pd.factorize(data["series"])[0] if crowded else np.zeros(len(data))
    gap = min(0.8 / (beside.max() + 1), 0.05 if is_ordered(data[x]) else 0.25) if crowded else 0.8
    data = data.assign(place=np.array(list(map(names.index, data[x]))) + gap * (beside - beside.max() / 2))
    for name, rows in split(data, "series").items():
        look = looks[name] | {"markersize": 4} | ({} if is_ordered(data[x]) else {"linestyle": ""})
        _series(ax, name, rows["place"], rows, y, look, band=0)
        _crosses(ax, _diverged(rows)["place"], _diverged(rows)[y], look["color"])
    _categories(ax, data, data["place"].to_numpy(), gap / 2, list(map(str, names)))


def box_row(
    ax: Axes, places: np.ndarray, samples: Sequence[Any], colour: Any, width: float, label: str = ""
) -> None:
    """As a few collections, because a figure may have thousands of boxes."""
    boxes = pd.DataFrame([cbook.boxplot_stats(present(sample))[0] for sample in samples])
    left, right, thin = places - width / 2, places + width / 2, {"color": colour, "linewidth": 0.6}
    corners = [(left, boxes["q1"]), (right, boxes["q1"]), (right, boxes["q3"]), (left, boxes["q3"])]
    ax.add_collection(PolyCollection(list(np.transpose(corners, (2, 0, 1))), alpha=0.45, label=label, **thin))
    ax.vlines(places, boxes["whislo"], boxes["whishi"], label=f"_{label}", **thin)
    ax.hlines(boxes["med"], left, right, color=colour, linewidth=1.5, label=f"_{label}")
    fliers = [np.unique(values) for values in boxes["fliers"]]
    at = np.repeat(places, list(map(len, fliers)))
    ax.plot(at, np.concatenate(fliers), ".", color=colour, ms=2.5, mew=0, label=f"_{label}")


def boxes(ax: Axes, data: pd.DataFrame, y: str, looks: Looks) -> None:
    """A box for each series, from a row for each run. A cross is at the median of those that diverged."""
    groups = split(data, "series")
    for place, (name, rows) in enumerate(groups.items()):
        box_row(ax, np.array([place]), [rows[y]], looks[name]["color"], 0.6, name)
        if len(lost := _diverged(rows)):
            _crosses(ax, [place], [lost[y].median()], "black")
    _categories(ax, data.drop_duplicates("series"), np.arange(len(groups)), 0.5, list(groups))
    if len("".join(groups)) > 12:
        ax.tick_params("x", labelrotation=90)


def heat_map(
    ax: Axes, data: pd.DataFrame, x: str, y: str, value: str, limits: tuple[float, float], room: float
) -> Any:
    """Squares show their values if these fit the panel's `room`, in inches."""
    grid = data.pivot_table(value, y, x, dropna=False)
    image: Any = ax.imshow(
        grid, origin="lower", aspect="auto", cmap="viridis", vmin=limits[0], vmax=limits[1], label=value
    )
    for set_ticks, values in ((ax.set_xticks, grid.columns), (ax.set_yticks, grid.index)):
        names = [f"{each:g}" for each in values]
        most = room // (text.width("\n".join(names), text.SMALL) + 0.06) if values is grid.columns else 6
        stride = int(np.ceil(len(values) / max(most, 1)))
        set_ticks(range(0, len(values), stride), names[::stride])
    means, lost = grid.to_numpy(), _diverged(data).set_index([y, x]).index
    spots = [(int(row), int(column)) for row, column in np.argwhere(~np.isnan(means))]
    shown = [number(means[spot], (limits[1] - limits[0]) / 10, decimals=0) for spot in spots]
    fits = len(grid) <= 6 and (text.width("\n".join(shown), text.SMALL) + 0.03) * grid.shape[1] < room
    for (row, column), label in zip(spots, shown, strict=True):
        ink = "black" if image.norm(means[row, column]) > 0.55 else "white"
        if fits:
            ax.text(column, row, label, ha="center", va="center", size=text.SMALL, color=ink)
        if (grid.index[row], grid.columns[column]) in lost:
            _crosses(ax, [column + 0.36 * fits], [row + 0.3 * fits], ink, markersize=4)
    return image
