"""The functions that each kind of part has. A module is the part; abstract ones it must define.

Those that take `me` are compiled. `me` holds the part's settings and whatever its `state` returned.
"""

from abc import abstractmethod
from typing import Any, Protocol

from noisesweep.plugin import Luck, Sizes, State, Values, Vector, any_action, available, choose, total


class Encoding(Protocol):
    """Turns states into features."""

    @staticmethod
    @abstractmethod
    def encode(sizes: Sizes) -> Any:
        """The clean features in one phase of the task, as a row for each state."""


class Stateful(Protocol):
    """Any part but an encoding may remember things."""

    @staticmethod
    def state(sizes: Sizes) -> dict[str, Any]:
        """The arrays and numbers that a run starts with."""
        return {}


class Noise(Stateful, Protocol):
    """Corrupts observations, after the built-in noise."""

    @staticmethod
    @abstractmethod
    def corrupt(me: State, o: Vector) -> None:
        """Change an observation in place."""

    @staticmethod
    def begin(me: State) -> None:
        """An episode starts."""


class Perception(Stateful, Protocol):
    """Stands between the noisy observation and the agent."""

    @staticmethod
    def features(sizes: Sizes) -> int:
        """How long `out` is."""
        return sizes.features

    @staticmethod
    @abstractmethod
    def perceive(me: State, o: Vector, a: int, out: Vector) -> None:
        """Fill `out`, which starts as zeros. `a` led to `o`, and is `FIRST` at an episode's start."""


class Agent(Stateful, Protocol):
    """Learns a value for each action."""

    @staticmethod
    @abstractmethod
    def values(me: State, o: Vector) -> Values:
        """The value of each action. It is also asked outside training, so it must not learn."""

    @staticmethod
    @abstractmethod
    def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
        """After each step. `done` is false at the time limit."""

    @staticmethod
    def act(me: State, o: Vector, q: Values, luck: Luck) -> int:
        """A training step's action. `q` is `masked(me, values(me, o))`, and `luck` a random draw."""
        return choose(me, q, luck)

    @staticmethod
    def begin(me: State) -> None:
        """An episode starts."""


class Policy(Stateful, Protocol):
    """Turns action values into an action."""

    @staticmethod
    @abstractmethod
    def probabilities(me: State, q: Values) -> Values:
        """The probability of each action. It must be 0 where `available(me, q)` is."""

    @staticmethod
    def choose(me: State, q: Values, luck: Luck) -> int:
        """An action with those probabilities. `luck` is a random draw: a uniform number and 32 bits."""
        chances, left = me.probabilities(q.copy()), luck[0]
        if not (abs(total(chances) - 1) < 1e-9 and min(chances) >= 0):
            if total(abs(q) * available(me, q)) < 1e100:
                raise ValueError("the policy's probabilities must be at least 0 and sum to 1")
            return any_action(me, q, luck[1])  # the values have overflowed, so all actions tie
        action, there = 0, available(me, q)
        later = total(there)  # so that rounding cannot pass the last available action
        for earlier in range(len(q) - 1):
            left, later = left - chances[earlier], later - there[earlier]
            action += (left >= 0) & (later > 0)
        return action

    @staticmethod
    def expectation(me: State, q: Values) -> float:
        """The mean of the action values under the policy."""
        return me.probabilities(q.copy()) @ q

    @staticmethod
    def end(me: State) -> None:
        """An episode of training has ended."""


PROTOCOLS: dict[str, type] = {
    "encoding": Encoding,
    "noise": Noise,
    "perception": Perception,
    "agent": Agent,
    "policy": Policy,
}
