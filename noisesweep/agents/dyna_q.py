"""Dyna-Q (Sutton 1990): Q-learning, then the same update on transitions drawn from a model.

The model keeps the latest transition for each action and each strongest feature of `o`: the textbook's
table. That is one sample for each weight, so replay would fit the noise in raw observations exactly, and
diverge. Of those it keeps the latest transitions instead, several for each weight.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from noisesweep.agents import q
from noisesweep.plugin import (
    EVERY_ACTION,
    Setting,
    Sizes,
    State,
    Vector,
    action_mask,
    below,
    best,
    bits,
    jit,
    masked_by,
    strongest,
)

PLANNING_STEPS = Setting("planning_steps", 10, "replayed or planned updates a step", 0, 10_000)
SETTINGS = [*q.SETTINGS, PLANNING_STEPS]
SAMPLES_PER_WEIGHT = 10
MOST_NUMBERS = 2**23  # in the observations before them, which leaves a large world fewer samples

values = q.values


def version(config: Mapping[str, Any], noisy: bool) -> int:
    """Version 1 replayed the table under noise too."""
    return 2 if noisy and config.get("agent.planning_steps") != 0 else 1


def capacity(sizes: Sizes) -> int:
    weights = sizes.features * sizes.actions
    return max(weights, sizes.noisy * min(SAMPLES_PER_WEIGHT * weights, MOST_NUMBERS // sizes.features))


def state(sizes: Sizes) -> dict[str, object]:
    room = capacity(sizes)
    return q.state(sizes) | {
        "random": sizes.stream(),
        "noisy": sizes.noisy,
        "known": 0,
        "vacant": 0,
        "slot": np.full((sizes.actions, sizes.features), -1),
        "before": sizes.observations(room),
        "after": sizes.observations(room),
        "action": np.zeros(room, int),
        "reward": np.zeros(room),
        "ended": np.zeros(room, int),
        "mask": np.full(room, EVERY_ACTION),
    }


@jit
def remember(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    """Put a transition to the newest observation in the model."""
    slots, feature = me.slot[a], strongest(o)
    if slots[feature] < 0 or me.noisy:
        slots[feature] = me.vacant
        me.known = max(me.known, me.vacant + 1)
        me.vacant = me.vacant + 1 if me.vacant + 1 < len(me.action) else 0
    k = slots[feature]
    me.before[k], me.action[k], me.reward[k], me.after[k], me.ended[k] = o, a, r, o2, done
    if action_mask(me) != EVERY_ACTION:
        me.mask[k] = action_mask(me)


@jit
def replay(me: State, k: int, r: float) -> None:
    mask = EVERY_ACTION if action_mask(me) == EVERY_ACTION else me.mask[k]  # saves most worlds the lookup
    ahead = best(masked_by(me, values(me, me.after[k]), mask))
    q.update(me, me.before[k], me.action[k], r, ahead, me.ended[k] != 0)


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    q.learn(me, o, a, r, o2, done)
    remember(me, o, a, r, o2, done)
    for _ in range(me.planning_steps):
        k = below(me.known, bits(me.random))
        replay(me, k, me.reward[k])
