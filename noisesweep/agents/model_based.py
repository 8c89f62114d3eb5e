"""Certainty equivalence (Kumar and Varaiya 1986): value iteration on a model that is learned from counts.

The state s is the strongest feature. On the nth try of a in s, its reward R and its row P of next states
move max(1/n, α) of the way to what happened. Then that pair, and the next few of all those tried, get
Q(s, a) = R(s, a) + γ Σ P(s' | s, a) max Q(s', ·). An episode's end is no next state.
"""

import numpy as np

from noisesweep.agents import dyna_q, q
from noisesweep.errors import NoisesweepError
from noisesweep.plugin import (
    Luck,
    Sizes,
    State,
    Values,
    Vector,
    action_mask,
    best,
    choose,
    either,
    flush,
    jit,
    masked_by,
    note_reward_error,
    one_hot,
    strongest,
)

SETTINGS = [q.ALPHA, q.GAMMA, dyna_q.PLANNING_STEPS]


def require_states(sizes: Sizes) -> None:
    if not sizes.one_hot:
        raise NoisesweepError(
            "agent=model_based, sr_mb and sr_dyna take the strongest feature to be the state, so they need"
            " encoding=one_hot with perception=raw, softmax or belief, or else perception=true_model"
        )


def model(sizes: Sizes) -> dict[str, object]:
    """Each pair lists the next states that it has led to, so that sums skip all others."""
    require_states(sizes)
    pairs = sizes.features, sizes.actions
    return {
        "tries": np.zeros(pairs),
        "R": np.zeros(pairs),
        "V": np.zeros(sizes.features),
        "branches": np.zeros(pairs, int),
        "successors": np.zeros((*pairs, sizes.features), np.int32),
        "P": np.zeros((*pairs, sizes.features)),
    }


def state(sizes: Sizes) -> dict[str, object]:
    queue = {"known": 0, "turn": 0, "queue": np.zeros((sizes.features * sizes.actions, 2), int)}
    return model(sizes) | q.state(sizes) | queue | {"mask": np.zeros(sizes.features, int)}


@jit
def count(me: State, s: int, a: int, r: float, s2: int, done: bool) -> None:
    me.tries[s, a] += 1
    rate = min(1.0, max(1 / me.tries[s, a], me.alpha))
    surprise = r - me.R[s, a]
    note_reward_error(me, surprise)
    me.R[s, a] = flush(me.R[s, a] + rate * surprise)
    listed, chances, new = me.successors[s, a], me.P[s, a], not done
    for k in range(me.branches[s, a]):
        hit = listed[k] == s2 and not done
        chances[k] = flush(chances[k] + rate * (either(hit, 1.0, 0.0) - chances[k]))
        new = new and not hit
    if new:
        listed[me.branches[s, a]], chances[me.branches[s, a]] = s2, rate
        me.branches[s, a] += 1


@jit
def look_ahead(me: State, s: int, a: int) -> float:
    listed, chances, ahead = me.successors[s, a], me.P[s, a], 0.0
    for k in range(me.branches[s, a]):
        ahead += chances[k] * me.V[listed[k]]
    return me.R[s, a] + me.gamma * ahead


@jit
def values(me: State, o: Vector) -> Values:
    return me.w @ one_hot(strongest(o), me.w)


@jit
def revalue(me: State, s: int) -> None:
    me.V[s] = best(masked_by(me, me.w @ one_hot(s, me.w), me.mask[s]))


@jit
def back_up(me: State, s: int, a: int) -> None:
    me.w[a, s] = flush(look_ahead(me, s, a))
    revalue(me, s)


@jit
def act(me: State, o: Vector, worth: Values, luck: Luck) -> int:
    me.mask[strongest(o)] = action_mask(me)
    return choose(me, worth, luck)


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    s = strongest(o)
    if me.tries[s, a] == 0:
        me.queue[me.known, 0], me.queue[me.known, 1] = s, a
        me.known += 1
    count(me, s, a, r, strongest(o2), done)
    back_up(me, s, a)
    for _ in range(me.planning_steps):
        me.turn = either(me.turn > 0, me.turn, me.known) - 1  # backwards, as values flow
        back_up(me, me.queue[me.turn, 0], me.queue[me.turn, 1])
