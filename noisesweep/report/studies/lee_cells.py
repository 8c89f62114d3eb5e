"""Lee's cells: which results are his, and the statistics that he takes of them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisesweep import published
from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.report.cells import Result
from noisesweep.report.statistics import first_true, moving_average
from noisesweep.report.studies.papers import has_settings
from noisesweep.report.style import Looks, agent_label, agent_looks

RUNS, EPISODES = 100, 3000
WINDOWS = EPISODES - FINAL_EPISODES + 1
THRESHOLDS = (20, 40, 60)
CUTS = {"grid1d": 100, "grid2d": 200}
GRIDS = {"grid1d": "1D", "grid2d": "2D"}
SETTINGS = {
    "env.goal_reward": 1,
    "agent.alpha": 0.1,
    "agent.alpha_r": 0.1,
    "agent.gamma": 0.95,
    "agent.epsilon": 1,
    "agent.epsilon_decay": 0.99,
    "agent.epsilon_min": 0.01,
    "train.episodes": EPISODES,
}
CONVENTIONS = ("noise.fold", "agent.reset_traces", "agent.terminal_target")


class Spot(NamedTuple):
    env: str
    sigma: float
    agent: str  # its label

    def __str__(self) -> str:
        return f"{self.agent}, {GRIDS[self.env]}, σ={self.sigma:g}"


Cells = Mapping[Spot, Result]


def printed() -> pd.DataFrame:
    """The paper's tables, in its order."""
    data = pd.read_csv(published.path("lee"))
    data["spot"] = [
        Spot(env, sigma, agent_label(agent, None if pd.isna(decay) else decay))
        for env, sigma, agent, decay in data[["env", "sigma", "agent", "lambda"]].to_numpy()
    ]
    return data


def spot_of(result: Result) -> Spot | None:
    """None unless it has the paper's settings, whatever its conventions."""
    cell = result.cell
    free = (*CONVENTIONS, "noise.sigma", "agent.lambda", "train.rollout_steps")
    if cell["env"] in CUTS and has_settings(
        result, cell["env"], SETTINGS | {"env.max_steps": CUTS[cell["env"]]}, free
    ):
        return Spot(cell["env"], cell["noise.sigma"], agent_label(cell["agent"], cell["agent.lambda"]))
    return None


def departures(result: Result, switched: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Its conventions that differ from those behind the published tables, once some of these are switched."""
    cell = result.cell
    wanted = dict(zip(CONVENTIONS, (cell["env"] == "grid1d", False, "observation"), strict=True)) | dict(
        switched or {}
    )
    return {key: cell[key] for key in CONVENTIONS if cell[key] not in (None, wanted[key])}


def paper_cells(results: Sequence[Result]) -> Cells:
    """In the paper's order. Of several for one spot, the nearest to the published conventions."""
    found: dict[Spot | None, Result] = {}
    for result in sorted(results, key=lambda result: len(departures(result))):
        found.setdefault(spot_of(result), result)
    return {spot: found[spot] for spot in printed()["spot"] if spot in found}


def looks_of(cells: Cells) -> Looks:
    return agent_looks({spot.agent: result.cell["agent"] for spot, result in cells.items()})


def smoothed(lengths: np.ndarray) -> np.ndarray:
    return moving_average(lengths, FINAL_EPISODES)


@lru_cache(maxsize=256)
def crossings(result: Result) -> np.ndarray:
    """By run and threshold, the first window under it; WINDOWS if there is none."""
    limits = np.array(THRESHOLDS)[:, None]
    return result.reduced(
        "curves", ["length"], lambda lengths: first_true(smoothed(lengths)[:, None] < limits)
    )
