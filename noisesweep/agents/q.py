"""Q-learning (Watkins 1989): w[a] += α (r + γ max_b Q(o', b) − Q(o, a)) o."""

import numpy as np

from noisesweep.plugin import (
    Setting,
    Sizes,
    State,
    Values,
    Vector,
    best,
    either,
    jit,
    masked,
    note_td_error,
    step_size,
)

ALPHA = Setting("alpha", 0.1, "step size, or learning rate", 0, 1000)
GAMMA = Setting("gamma", 0.95, "discount of later rewards, for each step", 0, 1)
SETTINGS = [
    ALPHA,
    GAMMA,
    Setting("normalize", False, "divide each step by the squared length of its direction, if over 1"),
]


def state(sizes: Sizes) -> dict[str, object]:
    return {"w": np.zeros((sizes.actions, sizes.features))}


@jit
def values(me: State, o: Vector) -> Values:
    return me.w @ o


@jit
def td_error(me: State, o: Vector, a: int, r: float, ahead: float, done: bool) -> float:
    error = r + me.gamma * either(done, 0.0, ahead) - me.w[a] @ o
    note_td_error(me, error)
    return error


@jit
def update(me: State, o: Vector, a: int, r: float, ahead: float, done: bool) -> None:
    me.w[a] += step_size(me, me.alpha, o) * td_error(me, o, a, r, ahead, done) * o


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    update(me, o, a, r, best(masked(me, values(me, o2))), done)
