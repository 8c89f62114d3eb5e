"""Expected SARSA (van Seijen et al. 2009): bootstrap on the ε-greedy expectation of Q(o', ·)."""

from noisesweep.agents import q
from noisesweep.plugin import State, Vector, best, jit

SETTINGS = q.SETTINGS

state, values = q.state, q.values


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    ahead = values(me, o2)
    expected = (1 - me.epsilon) * best(ahead) + me.epsilon * (sum(ahead) / len(ahead))
    q.update(me, o, a, r, expected, done)
