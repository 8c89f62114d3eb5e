"""Successor features (Lee 2025): ψ(o, a) = W[a] o and Q(o, a) = v·ψ(o, a).

W[a] += α (o + γ ψ(o', b) − ψ(o, a)) oᵀ, with b greedy at o'; v += α_r (r − v·o') o'.
"""

import numpy as np

from noisesweep.agents import q
from noisesweep.plugin import (
    Setting,
    Sizes,
    State,
    Values,
    Vector,
    add_outer,
    bits,
    greedy,
    identities,
    jit,
    masked,
    note_feature_error,
    note_reward_error,
    note_td_error,
    step_size,
    watched,
)

TARGETS = ("successor", "observation")
SUCCESSOR, OBSERVATION = range(2)
ALPHA_R = Setting("alpha_r", 0.1, "step size of the reward weights", 0, 1000)
SETTINGS = [
    *q.SETTINGS,
    ALPHA_R,
    Setting(
        "terminal_target",
        TARGETS[0],
        "the successor features' target at an ending: o + γ o', or o'",
        choices=TARGETS,
    ),
]


def state(sizes: Sizes) -> dict[str, object]:
    return {
        "W": identities(sizes.actions, sizes.features),
        "v": np.zeros(sizes.features),
        "target": np.zeros(sizes.features),
        "random": sizes.stream(),
    }


@jit
def values(me: State, o: Vector) -> Values:
    return me.W @ o @ me.v


@jit
def note_errors(me: State, in_features: Vector, in_reward: float) -> None:
    """Since Q = v·ψ, the TD error of Q is v times that of ψ."""
    note_feature_error(me, in_features)
    note_td_error(me, me.v @ in_features)
    note_reward_error(me, in_reward)


@jit
def update(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool, e: Vector) -> None:
    """The step of SF and of PF, which differ in the direction `e`."""
    if not done:
        b = greedy(masked(me, values(me, o2)), bits(me.random))
        me.target[:] = o + me.gamma * (me.W @ o2)[b]
    elif me.terminal_target == SUCCESSOR:
        me.target[:] = o + me.gamma * o2
    else:
        me.target[:] = o2
    if watched(me):
        note_errors(me, me.target - (me.W @ o)[a], r - me.v @ o2)
    add_outer(me.W, a, step_size(me, me.alpha, e) * (me.target - (me.W @ o)[a]), e)
    me.v += step_size(me, me.alpha_r, o2) * (r - me.v @ o2) * o2


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    update(me, o, a, r, o2, done, o)
