"""SR-Dyna (Russek et al. 2017): a successor representation of state-action pairs, kept fresh by replay.

H[sa] += α (1_sa + γ H[s'b] − H[sa]), with b greedy at s';  R[sa] += α_r (r − R[sa]);  Q = H R.
H gets that update for the step just taken, and again for the latest outcomes of pairs drawn at random.
The state s is the strongest feature. Q is kept up to date, which spares every product with H.
"""

import numpy as np

from noisesweep.agents import dyna_q, model_based, q, sf
from noisesweep.plugin import (
    Sizes,
    State,
    Vector,
    action_mask,
    below,
    bits,
    either,
    flush,
    greedy,
    jit,
    masked_by,
    note_reward_error,
    note_td_error,
    one_hot,
    strongest,
    watched,
)

SETTINGS = [q.ALPHA, q.GAMMA, sf.ALPHA_R, dyna_q.PLANNING_STEPS]
STATE, ACTION, AFTER, ENDED, MASK = range(5)

values = model_based.values


def state(sizes: Sizes) -> dict[str, object]:
    model_based.require_states(sizes)
    pairs = sizes.features * sizes.actions
    return q.state(sizes) | {
        "random": sizes.stream(),
        "known": 0,
        "slot": np.full((sizes.actions, sizes.features), -1),
        "memory": np.zeros((pairs, 5), int),
        "H": np.eye(pairs),
        "R": np.zeros(pairs),
    }


@jit
def replay(me: State, k: int) -> None:
    s, a, s2 = me.memory[k, STATE], me.memory[k, ACTION], me.memory[k, AFTER]
    b = greedy(masked_by(me, me.w @ one_hot(s2, me.w), me.memory[k, MASK]), bits(me.random))
    onward = either(me.memory[k, ENDED] != 0, 0.0, me.alpha * me.gamma)
    here, there = a * len(me.w[a]) + s, b * len(me.w[b]) + s2
    if watched(me):  # since Q = H R, the TD error of Q is that of H times R
        ahead = either(me.memory[k, ENDED] != 0, 0.0, me.w[b, s2])
        note_td_error(me, me.R[here] + me.gamma * ahead - me.w[a, s])
    me.H[here] = flush((1 - me.alpha) * me.H[here] + onward * me.H[there])
    me.H[here, here] += me.alpha
    me.w[a, s] = flush((1 - me.alpha) * me.w[a, s] + onward * me.w[b, s2] + me.alpha * me.R[here])


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    s, states = strongest(o), len(o)
    if me.slot[a, s] < 0:
        me.slot[a, s] = me.known
        me.known += 1
    latest = me.memory[me.slot[a, s]]
    latest[STATE], latest[ACTION], latest[AFTER], latest[ENDED] = s, a, strongest(o2), done
    latest[MASK] = action_mask(me)
    here = a * states + s
    surprise = r - me.R[here]
    note_reward_error(me, surprise)
    change = flush(me.alpha_r * surprise)
    if change != 0:
        me.R[here] += change
        for k in range(me.known):
            i, b = me.memory[k, STATE], me.memory[k, ACTION]
            me.w[b, i] += change * me.H[b * states + i, here]
    replay(me, me.slot[a, s])
    for _ in range(me.planning_steps):
        replay(me, below(me.known, bits(me.random)))
