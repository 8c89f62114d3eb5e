"""SARSA(λ) with accumulating traces (Rummery and Niranjan 1994): SARSA's error, Q(λ)'s update."""

from noisesweep.agents import q_lambda, sarsa
from noisesweep.plugin import Sizes, State, Vector, jit

SETTINGS = q_lambda.SETTINGS

values, act = sarsa.values, sarsa.act


def state(sizes: Sizes) -> dict[str, object]:
    return sarsa.state(sizes) | q_lambda.state(sizes)


@jit
def begin(me: State) -> None:
    sarsa.begin(me)
    q_lambda.begin(me)


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    q_lambda.update(me, o, a, r, sarsa.decide(me, o2), done)
