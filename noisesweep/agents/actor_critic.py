"""One-step actor-critic (Sutton and Barto 2018, §13.5). Its action values are the actor's preferences.

δ = r + γ v·o' − v·o;  v += α δ o;  w[b] += α_actor δ (1[b = a] − π(b | o)) o for every action b.
Under `policy=softmax` that is the policy gradient, with its factor β taken into α_actor.
"""

import numpy as np

from noisesweep.agents import q
from noisesweep.plugin import (
    Luck,
    Setting,
    Sizes,
    State,
    Values,
    Vector,
    choose,
    either,
    jit,
    note_td_error,
    probabilities,
    step_size,
)

SETTINGS = [*q.SETTINGS, Setting("alpha_actor", 0.1, "step size of the actor", 0, 1000)]

values = q.values


def state(sizes: Sizes) -> dict[str, object]:
    return q.state(sizes) | {"v": np.zeros(sizes.features), "chances": np.zeros(sizes.actions)}


@jit
def act(me: State, o: Vector, worth: Values, luck: Luck) -> int:
    me.chances[:] = probabilities(me, worth)
    return choose(me, worth, luck)


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    error = r + me.gamma * either(done, 0.0, me.v @ o2) - me.v @ o
    note_td_error(me, error)
    me.v += step_size(me, me.alpha, o) * error * o
    push = step_size(me, me.alpha_actor, o) * error
    for b in range(len(me.chances)):
        me.w[b] += push * (either(b == a, 1.0, 0.0) - me.chances[b]) * o
