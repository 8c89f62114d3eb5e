"""The built-in observation noise: Gaussian, perhaps folded or correlated, and dropout."""

import math

import numpy as np

from noisesweep.kernels.random import Purpose, stream
from noisesweep.plugin import Sizes, State, Vector, at_least, fill_normal, fill_uniform, jit

SETTINGS = ["sigma", "fold", "correlation", "dropout"]


def state(sizes: Sizes) -> dict[str, object]:
    return {
        "memory": 0.0,
        "noise": np.zeros(sizes.features),
        "draws": np.zeros(sizes.features),
        "gaussian": stream(Purpose.OBSERVATION),
        "failures": stream(Purpose.DROPOUT),
    }


@jit
def begin(me: State) -> None:
    me.memory = 0.0


@jit
def corrupt(me: State, o: Vector) -> None:
    if me.sigma > 0:
        fill_normal(me.gaussian, me.draws)
        noise = me.draws
        if me.correlation > 0:  # an AR(1) process that starts each episode at unit variance
            me.noise[:] = me.memory * me.noise + math.sqrt(1 - me.memory * me.memory) * noise
            me.memory, noise = me.correlation, me.noise
        if me.fold:
            o += me.sigma * abs(noise)
        else:
            o += me.sigma * noise
    if me.dropout > 0:
        fill_uniform(me.failures, me.draws)
        o *= at_least(me.draws, me.dropout)
