"""Choosing among action values. Where one of them is NaN, all tie."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from noisesweep.kernels.algebra import either
from noisesweep.kernels.language import jit
from noisesweep.kernels.random import below, bits, uniform

Values = Any
"""A vector with one number for each action."""
Luck = tuple[float, int]
"""A random draw for one choice: a uniform number in [0, 1), and 32 random bits."""


def best(q: Values) -> float:
    """The largest action value."""
    return np.max(q)


def greedy_set(q: Sequence[float]) -> int:
    """The greedy actions, as a bit mask."""
    return sum(1 << action for action, value in enumerate(q) if not value < best(q))


@jit
def greedy(q: Values, draw: int) -> int:
    """A greedy action. The 32 bits of `draw` break ties."""
    top, ties = q[0], 0
    for value in q:
        top = value if value > top or value != value else top
    for value in q:
        ties += not value < top
    skip = below(ties, draw)
    for action in range(len(q)):
        skip -= not q[action] < top
        if skip < 0:
            return action
    return 0


@jit
def epsilon_greedy(q: Values, epsilon: float, luck: Luck) -> int:
    """With probability ε any action, else a greedy one. `luck` is a random draw, as from `roll`."""
    return either(luck[0] < epsilon, below(len(q), luck[1]), greedy(q, luck[1]))


@jit
def roll(source: Any) -> Luck:
    """A random draw for one more choice, from a part's stream."""
    return uniform(source), bits(source)
