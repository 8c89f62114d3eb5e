"""Drawing a map, and numbers or a policy over it."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgb

from noisesweep.world.grid import MOVES, Grid, Kind

RULED = 0.06  # inches: the least square that has lines around it
MOST_LETTERS, FEW = 200, 4
BLUES = ListedColormap(colormaps["Blues"](np.linspace(0, 0.75, 256)))  # arrows and walls stay darker


def _colour(kind: Kind) -> tuple[float, float, float]:
    if kind.wall:
        return to_rgb("0.3")
    if kind.wind:
        return to_rgb("#D3E4F0")
    return to_rgb("#E8A87C" if kind.drift else "#F8DCC0" if kind.heated or kind.temperature else "0.95")


def map_frame(grid: Grid) -> pd.DataFrame:
    rows, columns = np.divmod(np.arange(len(grid.cells)), grid.shape[1])
    return pd.DataFrame({"row": rows, "column": columns, "symbol": list("".join(grid.rows))})


def draw_map(
    ax: Axes, grid: Grid, values: np.ndarray | None = None, square: float = 0.15, **scale: Any
) -> Any:
    """`values` colours each state that is no wall and not NaN. Returns their image, for a colour bar.

    `square` is the side of one in inches, by which letters and lines are sized.
    """
    image = ax.imshow(
        np.reshape([_colour(kind) for kind in grid.cells], (*grid.shape, 3)),
        label="map",
        interpolation="none",
    )
    height, width = grid.shape
    if values is not None:
        shown = np.where(grid.where("wall") | ~np.isfinite(values), np.nan, values)
        image = ax.imshow(shown.reshape(grid.shape), BLUES, label="values", interpolation="none", **scale)
    if square >= RULED:
        ax.hlines(np.arange(height + 1) - 0.5, -0.5, width - 0.5, color="0.75", linewidth=0.3)
        ax.vlines(np.arange(width + 1) - 0.5, -0.5, height - 0.5, color="0.75", linewidth=0.3)
    symbols = "".join(grid.rows)
    lettered = [state for state, symbol in enumerate(symbols) if symbol not in "#.HD"]
    counts = Counter(symbols)
    if square < RULED or len(lettered) > MOST_LETTERS:  # then letters would hide the map
        lettered = [state for state in lettered if counts[symbols[state]] <= FEW]
    for state in lettered[:MOST_LETTERS]:
        paper = {"facecolor": "white", "linewidth": 0, "pad": 0.3, "alpha": 0.85}
        aside = 0.27 * (values is not None and grid.cells[state].is_floor)  # clear of a policy's arrows
        place = state % width - aside, state // width - aside
        size = np.clip(72 * square * (0.45 if aside else 0.7), 4.5, 7)
        ax.text(*place, symbols[state], ha="center", va="center", size=size, bbox=paper)
    ax.set_axis_off()
    return image


def draw_policy(ax: Axes, grid: Grid, policy: np.ndarray) -> None:
    """An arrow for each action that the policy may take."""
    states, actions = np.nonzero((policy > 0) & grid.where("is_floor")[:, None])
    down, right = 0.45 * np.array(list(MOVES.values()))[actions].T
    rows, columns = np.divmod(states, grid.shape[1])
    look: dict[str, Any] = {
        "units": "xy",
        "width": 0.07,
        "headlength": 3,
        "headaxislength": 3,
        "edgecolor": "white",
        "label": "greedy actions",
    }
    ax.quiver(columns, rows, right, down, angles="xy", scale_units="xy", scale=1, linewidth=0.2, **look)
