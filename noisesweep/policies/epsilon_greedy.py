"""With probability ε any action, else a greedy one. After each episode ε falls towards its floor."""

from noisesweep.plugin import (
    Luck,
    Setting,
    Sizes,
    State,
    Values,
    any_action,
    at_least,
    available,
    best,
    either,
    greedy,
    jit,
    total,
)

ORDINAL = True  # it heeds only the order of the values
SETTINGS = [
    Setting("epsilon", 1.0, "ε, the chance of exploring, at the start", 0, 1, section="agent"),
    Setting("epsilon_decay", 0.99, "what ε is multiplied by after each episode", 0, 1, section="agent"),
    Setting("epsilon_min", 0.01, "the lowest that ε falls to", 0, 1, section="agent"),
]


def state(sizes: Sizes) -> dict[str, object]:
    return {"floor": min(sizes.settings.epsilon, sizes.settings.epsilon_min)}  # so that ε never rises


@jit
def probabilities(me: State, q: Values) -> Values:
    there, top = available(me, q), at_least(q, best(q))
    return me.epsilon / total(there) * there + (1 - me.epsilon) * top / total(top)


@jit
def choose(me: State, q: Values, luck: Luck) -> int:
    return either(luck[0] < me.epsilon, any_action(me, q, luck[1]), greedy(q, luck[1]))


@jit
def expectation(me: State, q: Values) -> float:
    there, worth = available(me, q), 0.0
    for action in range(len(q)):
        worth += q[action] * there[action]
    return (1 - me.epsilon) * best(q) + me.epsilon * (worth / total(there))


@jit
def end(me: State) -> None:
    me.epsilon = max(me.epsilon * me.epsilon_decay, me.floor)
