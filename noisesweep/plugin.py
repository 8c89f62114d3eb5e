"""All that a part imports, built in or a user's.

Everything here is plain NumPy until a kernel is compiled from it.
"""

from typing import Any

from noisesweep.kernels.algebra import (
    at_least,
    either,
    exp,
    flush,
    largest,
    log,
    one_hot,
    sqrt,
    squared_norm,
    strongest,
    total,
)
from noisesweep.kernels.choice import Luck, Values, best, epsilon_greedy, greedy, roll
from noisesweep.kernels.language import jit, jit_apart
from noisesweep.kernels.matrices import add_outer, identities
from noisesweep.kernels.random import below, bits, fill_normal, fill_uniform, normal, uniform
from noisesweep.setting import Setting
from noisesweep.sizes import Sizes

__all__ = [
    "EVERY_ACTION", "FIRST", "Luck", "Setting", "Sizes", "State", "Values", "Vector", "action_mask",
    "add_outer", "any_action", "at_least", "available", "below", "best", "bits", "choose", "either",
    "epsilon_greedy", "exp", "expectation", "fill_normal", "fill_uniform", "flush", "greedy", "identities",
    "jit", "jit_apart", "largest", "log", "masked", "masked_by", "normal", "note_feature_error",
    "note_reward_error", "note_td_error", "one_hot", "probabilities", "roll", "shifted", "sqrt",
    "squared_norm", "step_size", "strongest", "total", "uniform", "watched",
]  # fmt: skip

EVERY_ACTION = -1
"""The `action_mask` in a world whose states all have every action."""
FIRST = -1
"""In place of the action that led to an episode's first observation."""

# Compiled code has types of its own for these, which Python's type checkers cannot see into.
State = Any
"""The type of `me`: a part's settings, and whatever its `state` returned, as attributes."""
Vector = Any
"""The type of an observation, or of any other row of numbers."""


@jit
def step_size(me: State, alpha: float, direction: Vector) -> float:
    """α, divided under `agent.normalize` by the squared length of the update's direction, if over 1."""
    return float(alpha / max(1.0, squared_norm(direction))) if me.normalize else alpha


@jit
def action_mask(me: State) -> int:
    """A bit for each action that is available at the newest observation: `o` in `act`, `o2` in `learn`."""
    return me._mask()


@jit
def masked_by(me: State, q: Values, mask: int) -> Values:
    """Action values, with those outside an `action_mask` so low that no maximum or policy takes them."""
    return me._masked(q, mask)


@jit
def masked(me: State, q: Values) -> Values:
    """`masked_by` for the action values at the newest observation."""
    return masked_by(me, q, action_mask(me))


@jit
def available(me: State, q: Values) -> Values:
    """1 for each action that masked values leave in, and 0 for the rest."""
    return me._available(q)


@jit
def any_action(me: State, q: Values, draw: int) -> int:
    """One of the available actions, each as likely, by 32 random bits."""
    return me._any(q, draw)


@jit
def choose(me: State, q: Values, luck: Luck) -> int:
    """The action that the policy takes at an agent's action values, by the random draw `luck`."""
    return me._policy.choose(q + me._optimism(), luck)


@jit
def probabilities(me: State, q: Values) -> Values:
    """The policy's probability of each action."""
    return me._policy.probabilities(q + me._optimism())


@jit
def expectation(me: State, q: Values) -> float:
    """The mean of the action values under the policy."""
    return me._policy.expectation(q + me._optimism()) - me._optimism()


@jit
def shifted(me: State, r: float, done: bool) -> float:
    """An imagined reward, as `learn` would be handed it: under `agent.optimism`, real ones come shifted."""
    return r - me._toll(done)


@jit
def note_td_error(me: State, error: float) -> None:
    """Give a replay this step's `td_error`. Only a step's first note counts, and a sweep spends nothing."""
    me._note_td_error(float(error))


@jit
def note_reward_error(me: State, error: float) -> None:
    """Give a replay this step's `reward_error`: the reward, less what a model of rewards predicted."""
    me._note_reward_error(float(error))


@jit
def note_feature_error(me: State, error: Vector) -> None:
    """Give a replay this step's row of `feature_errors`: a vector as long as `o`."""
    me._note_feature_error(error)


@jit
def watched(me: State) -> bool:
    """True in a replay alone. Under it goes what is worked out only to be noted, to spare sweeps that."""
    return me._watched()
