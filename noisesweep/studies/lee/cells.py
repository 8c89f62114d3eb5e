"""Lee's cells: which results are his, and the statistics that he takes of them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.report.cells import Result
from noisesweep.report.censored import Times
from noisesweep.report.statistics import first_true, moving_average
from noisesweep.report.style import agent_label
from noisesweep.studies.lee.paper import EPISODES, GRIDS, Spot, departures, printed, spot_of

WINDOWS = EPISODES - FINAL_EPISODES + 1
THRESHOLDS = (20, 40, 60)

Cells = Mapping[Spot, Result]


def paper_cells(results: Sequence[Result]) -> Cells:
    """The untuned ones, in the paper's order. Of several for one spot, the nearest to his conventions."""
    found: dict[Spot | None, Result] = {}
    for result in sorted(results, key=lambda result: len(departures(result.cell))):
        if not result.job.search:
            found.setdefault(spot_of(result.cell), result)
    return {entry.spot: found[entry.spot] for entry in printed() if entry.spot in found}


def series(spot: Spot) -> str:
    return agent_label(*spot.agent)


def described(spot: Spot) -> str:
    return f"{series(spot)}, {GRIDS[spot.env]}, σ={spot.sigma:g}"


def smoothed(lengths: np.ndarray) -> np.ndarray:
    return moving_average(lengths, FINAL_EPISODES)


def crossing_times(windows: np.ndarray) -> Times:
    return Times(windows, windows < WINDOWS)


@lru_cache(maxsize=256)
def crossings(result: Result) -> np.ndarray:
    """By run and threshold, the first window under it; WINDOWS if there is none."""
    limits = np.array(THRESHOLDS)[:, None]
    return result.reduced(
        "curves", ["length"], lambda lengths: first_true(smoothed(lengths)[:, None] < limits)
    )
