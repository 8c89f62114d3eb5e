"""Additive Gaussian noise on every feature, perhaps folded, or correlated from step to step."""

import numpy as np

from noisesweep.kernels.random import Purpose
from noisesweep.plugin import Setting, Sizes, State, Vector, fill_normal, jit, sqrt

PURPOSE = Purpose.OBSERVATION
SETTINGS = [
    Setting("sigma", 0.0, "the standard deviation of Gaussian noise on each feature", 0, 10**6),
    Setting("fold", False, "add the absolute value of that noise instead", needs="sigma"),
    Setting("correlation", 0.0, "that noise's correlation from step to step", 0, 1, needs="sigma"),
]


def state(sizes: Sizes) -> dict[str, object]:
    vectors = {"noise": np.zeros(sizes.features), "draws": np.zeros(sizes.features)}
    return {"memory": 0.0, "random": sizes.stream(), **vectors}


@jit
def begin(me: State) -> None:
    me.memory = 0.0


@jit
def corrupt(me: State, o: Vector) -> None:
    fill_normal(me.random, me.draws)
    noise = me.draws
    if me.correlation > 0:  # an AR(1) process that starts each episode at unit variance
        kept = me.correlation if me.memory > 0 else 0.0
        me.noise[:] = kept * me.noise + sqrt(1 - kept * kept) * noise
        noise = me.noise
    me.memory = me.correlation  # which a change of the task may switch on or off
    if me.fold:
        o += me.sigma * abs(noise)
    else:
        o += me.sigma * noise
