"""What the poster measures on its own two maps."""

import numpy as np

from noisesweep.world.table import Table
from noisesweep.world.world import World

HEATED_2D = "\n".join([".........G", *[".....#...."] * 3, ".....####.", *[".....HHHHH"] * 4, "S....HHHHH"])
COOL_PASS = (5, 6)  # the sixth and seventh cells of the top row

# Each goes right from this many cells left of the start, and left elsewhere.
INTERVAL_POLICIES = {"L": -1, "R": 0, "RR": 1, "RRR": 2}


def heated_route(world: World, paths: np.ndarray) -> np.ndarray | None:
    """Whether each path kept out of the pass that the cool route takes. None on any other map."""
    if world.source.text != HEATED_2D or world.source.details:
        return None
    return np.asarray(~np.isin(paths, COOL_PASS).any(axis=1))


def interval_policy(table: Table, name: str) -> np.ndarray:
    right = np.arange(table.states) >= table.start.argmax() - INTERVAL_POLICIES[name]
    return np.stack([~right, right], axis=1).astype(float)
