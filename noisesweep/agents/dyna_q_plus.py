"""Dyna-Q+ (Sutton and Barto 2018, §8.3): planning adds κ √τ to the reward of an action untried for τ steps.

An action that was never tried in a state that has been visited is taken to stay there, and to pay 0.
"""

import numpy as np

from noisesweep.agents import dyna_q, q
from noisesweep.plugin import (
    Luck,
    Setting,
    Sizes,
    State,
    Values,
    Vector,
    action_mask,
    below,
    bits,
    choose,
    jit,
    shifted,
    sqrt,
    strongest,
)

SETTINGS = [*dyna_q.SETTINGS, Setting("kappa", 0.001, "the weight of the bonus for untried actions", 0, 1000)]

values, version = q.values, dyna_q.version


def state(sizes: Sizes) -> dict[str, object]:
    return dyna_q.state(sizes) | {"now": 0.0, "tried": np.zeros((sizes.actions, sizes.features))}


@jit
def act(me: State, o: Vector, worth: Values, luck: Luck) -> int:
    feature = strongest(o)
    for a in range(len(worth)):
        if action_mask(me) >> a & 1 and me.slot[a, feature] < 0:
            dyna_q.remember(me, o, a, shifted(me, 0.0, False), o, False)
    return choose(me, worth, luck)


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    q.learn(me, o, a, r, o2, done)
    me.now += 1
    me.tried[a, strongest(o)] = me.now
    dyna_q.remember(me, o, a, r, o2, done)
    for _ in range(me.planning_steps):
        k = below(me.known, bits(me.random))
        untried = me.now - me.tried[me.action[k], strongest(me.before[k])]
        dyna_q.replay(me, k, me.reward[k] + me.kappa * sqrt(untried))
