"""Double Q-learning (van Hasselt 2010): one table names the best action at o', the other values it."""

import numpy as np

from noisesweep.agents import q
from noisesweep.plugin import (
    Sizes,
    State,
    Values,
    Vector,
    below,
    bits,
    either,
    greedy,
    jit,
    masked,
    note_td_error,
    step_size,
)

SETTINGS = q.SETTINGS


def state(sizes: Sizes) -> dict[str, object]:
    tables = np.zeros((2, sizes.actions, sizes.features))
    return {"w": tables, "share": 1.0 if sizes.ordinal else 0.5, "random": sizes.stream()}


@jit
def values(me: State, o: Vector) -> Values:
    """The tables' sum where only the order of actions matters, and else their mean."""
    return (me.w[0] + me.w[1]) @ o * me.share


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    coin = below(2, bits(me.random))
    w, other = me.w[coin], me.w[1 - coin]
    ahead = other[greedy(masked(me, w @ o2), bits(me.random))] @ o2
    error = r + me.gamma * either(done, 0.0, ahead) - w[a] @ o
    note_td_error(me, error)
    w[a] += step_size(me, me.alpha, o) * error * o
