"""A Gymnasium environment that publishes its transition table, as a world."""

from typing import Any

import numpy as np

from noisesweep import limits
from noisesweep.errors import NoisesweepError
from noisesweep.world.table import OUTCOME, Table, merged


def gymnasium_table(name: str, options: dict[str, Any]) -> Table:
    """Gymnasium marks no goal, so an ending counts as a success if no ending pays more."""
    try:
        import gymnasium
    except ImportError:
        raise NoisesweepError(f"env.gym={name} needs noisesweep's gymnasium extra") from None
    try:
        env: Any = gymnasium.make(name, **options).unwrapped
    except (gymnasium.error.Error, ImportError, TypeError, ValueError, KeyError) as error:
        raise NoisesweepError(f"env.gym={name} cannot be made: {error}") from None
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise NoisesweepError(f"env.gym={name} has no transition table (P and initial_state_distrib)")
    if getattr(env, "fickle_passenger", False):
        raise NoisesweepError(f"env.gym={name}: fickle_passenger is not in the transition table")
    if env.observation_space.n > limits.STATES or env.action_space.n > limits.ACTIONS:
        raise NoisesweepError(f"env.gym={name} is over {limits.STATES:,} states or {limits.ACTIONS} actions")
    rows = [
        (state, action, after, reward, ended, False, ended, probability)
        for state, by_action in env.P.items()
        for action, results in by_action.items()
        for probability, after, reward, ended in results
    ]
    outcomes = merged(np.array(rows, OUTCOME))
    ended, rewards = outcomes["terminated"], outcomes["reward"]
    outcomes["success"] = ended & (rewards == rewards[ended].max(initial=-np.inf))
    return Table(outcomes, np.asarray(env.initial_state_distrib, float), int(env.action_space.n))
