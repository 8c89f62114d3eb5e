"""All that an agent, a noise model or a perception imports, built in or a user's.

docs/plugins.md describes the hooks and each name.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from noisesweep.kernels.access import one_hot
from noisesweep.kernels.choice import Luck, Values, best, either, epsilon_greedy, greedy, roll
from noisesweep.kernels.compiler import jit
from noisesweep.kernels.expressions import at_least, exp, flush
from noisesweep.kernels.layout import Blank, OneHot, Record, array_of
from noisesweep.kernels.matrices import add_outer, identities
from noisesweep.kernels.random import (
    Purpose,
    below,
    bits,
    fill_normal,
    fill_uniform,
    normal,
    stream,
    uniform,
)
from noisesweep.kernels.reductions import largest, squared_norm, strongest, total

__all__ = [
    "Luck", "Sizes", "State", "Values", "Vector", "add_outer", "at_least", "below", "best", "bits",
    "either", "epsilon_greedy", "exp", "fill_normal", "fill_uniform", "flush", "greedy",
    "identities", "jit", "largest", "normal", "one_hot", "roll", "squared_norm", "step_size",
    "strongest", "total", "uniform",
]  # fmt: skip

# Numba's types, which Python's type checkers cannot see into.
State = Any
Vector = Any


@dataclass(frozen=True)
class Sizes:
    """What a `state` function is told."""

    features: int
    actions: int
    tabular: bool = False
    purpose: Purpose = Purpose.AGENT

    def stream(self) -> Record:
        """This part's own random numbers. Declare at most one."""
        return stream(self.purpose)

    def observations(self, count: int) -> Blank | np.ndarray:
        """Room to remember observations, one number each where they are one-hot."""
        if self.tabular:
            return Blank(array_of(OneHot(self.features), count))
        return np.zeros((count, self.features))


@jit
def step_size(me: State, alpha: float, direction: Vector) -> float:
    """α, divided under `agent.normalize` by the squared length of the update's direction, if over 1."""
    return float(alpha / max(1.0, squared_norm(direction))) if me.normalize else alpha
