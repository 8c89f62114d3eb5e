"""What Lee's figures share: their names, and the user's labels and colours for his agents."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisesweep.config.report_options import Plot
from noisesweep.report import plots
from noisesweep.report.cells import Result
from noisesweep.report.style import DIVERGED, MARKS
from noisesweep.report.view import View
from noisesweep.studies.lee.cells import Cells
from noisesweep.studies.lee.paper import Spot

CROSSES = "A cross marks where values diverged in some runs."


def named(number: str) -> tuple[str, str]:
    return f"figure{number}", f"Figure {number}"


def view_of(cells: Cells) -> View:
    """Agents are the series, as in the paper, whatever the user's own figures have."""
    return View(list(cells.values()), Plot())


def place(view: View, spot: Spot, result: Result) -> dict[str, Any]:
    return {"panel": view.words.setting("noise.sigma", spot.sigma), "series": view.agent(result)}


def diverged(result: Result) -> np.ndarray:
    """By run, 1 or 0."""
    return result.runs["diverged_at"].notna().to_numpy(int)


def by_run(view: View, cells: Cells, values: Callable[[Result], np.ndarray], columns: Any) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {**place(view, spot, result), "seed": result.runs.index}
            | dict(zip(map(str, columns), values(result).T, strict=True))
            | {"diverged": diverged(result)}
        )
        for spot, result in cells.items()
    )


def legend(figure: Figure, view: View, data: pd.DataFrame) -> None:
    """Of the agents and baselines in a frame, and of the cross if any of its runs diverged."""
    cross = data[data["diverged"] > 0][:1].assign(series=DIVERGED)
    plots.legend(figure, pd.concat([data, cross]), {**view.looks, **MARKS})
