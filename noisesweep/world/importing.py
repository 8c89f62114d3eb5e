"""Making a Gymnasium environment, and checking that its table is sound and is what was asked for."""

import contextlib
import inspect
from typing import Any, NamedTuple

import numpy as np

from noisesweep import limits
from noisesweep.errors import NoisesweepError
from noisesweep.world.table import OUTCOME, Table, merged

TOLERANCE = 1e-6  # on a sum of probabilities, which may be in single precision
LARGEST_REWARD = 1e12


class Published(NamedTuple):
    table: Table  # its successes are the best-paid endings, reachable or not
    goals: np.ndarray | None  # whether each state is a G, if it has a map like FrozenLake's
    cut: int | None

    def same_as(self, other: "Published") -> bool:
        return (
            np.array_equal(self.table.outcomes, other.table.outcomes)
            and np.array_equal(self.table.start, other.table.start)
            and np.array_equal(np.asarray(self.goals), np.asarray(other.goals))
        )


class _UnfitError(Exception):
    """Why an environment cannot be a world."""


def read_environment(name: str, options: dict[str, Any]) -> Published:
    try:
        if "max_episode_steps" in options:
            raise _UnfitError("for a time limit, set env.max_steps, not max_episode_steps")
        env = _make(name, options)
        published = _read(env)
        if not published.same_as(_read(_make(name, options))):
            raise _UnfitError("its table is drawn at random each time; give it a fixed map or seed")
        _check_options(env, name, options, published)
    except _UnfitError as problem:
        raise NoisesweepError(f"env.gym={name}: {problem}") from None
    return published


def _make(name: str, options: dict[str, Any]) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise _UnfitError("it needs noisesweep's gymnasium extra") from None
    try:
        rows = options.get("desc")
        if isinstance(rows, list) and sum(map(len, rows)) > limits.STATES:  # making it would take long
            raise ValueError(f"desc has over {limits.STATES:,} squares")
        with np.errstate(all="ignore"):
            return gymnasium.make(name, **options)
    except Exception as error:  # the environment's own code, on the user's options
        problem = " ".join(str(error).split()).partition(" was raised from")[0][:300]
        raise _UnfitError(f"it cannot be made ({type(error).__name__}: {problem})") from None


def _read(wrapped: Any) -> Published:
    env = wrapped.unwrapped
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise _UnfitError("it has no transition table (P and initial_state_distrib)")
    for wrapper in wrapped.spec.additional_wrappers:
        raise _UnfitError(f"what its wrapper {wrapper.name} does is not in the transition table")
    if getattr(env, "fickle_passenger", False):
        raise _UnfitError("fickle_passenger is not in the transition table")
    spaces = env.observation_space, env.action_space
    if any(getattr(space, "start", None) is None or space.shape or space.start for space in spaces):
        raise _UnfitError("its states and actions must be Discrete, and numbered from 0")
    states, actions = (int(space.n) for space in spaces)
    if states > limits.STATES or actions > limits.ACTIONS:
        raise _UnfitError(f"it is over {limits.STATES:,} states or {limits.ACTIONS} actions")
    table = Table(_outcomes(env.P, states, actions), _start(env.initial_state_distrib, states), actions)
    return Published(table, _goals(env, states), wrapped.spec.max_episode_steps)


def _outcomes(published: Any, states: int, actions: int) -> np.ndarray:
    rows = []
    for state, action in np.ndindex(states, actions):
        where = f"P[{state}][{action}]"
        try:
            results = [(float(p), float(s), float(r), bool(end)) for p, s, r, end in published[state][action]]
        except (LookupError, TypeError, ValueError):
            raise _UnfitError(f"{where} must list (probability, next state, reward, terminated)") from None
        for probability, after, reward, ended in results:
            if not 0 <= probability <= 1 + TOLERANCE:
                raise _UnfitError(f"{where} has the probability {probability:g}; check its options")
            if not (0 <= after < states and after.is_integer()):
                raise _UnfitError(f"{where} leads to {after:g}, which is none of its {states:,} states")
            if not abs(reward) <= LARGEST_REWARD:
                raise _UnfitError(f"{where} pays {reward:g}, and a reward must be within ±{LARGEST_REWARD:g}")
            rows.append((state, action, int(after), reward, ended, False, ended, probability, 0.0))
        if abs((total := sum(result[0] for result in results)) - 1) > TOLERANCE:
            raise _UnfitError(f"the probabilities of {where} sum to {total:.7g}, not 1")
        if len(rows) > limits.OUTCOMES:
            raise _UnfitError(f"its table has over {limits.OUTCOMES:,} outcomes")
    outcomes = merged(np.array(rows, OUTCOME))
    endings, rewards = outcomes["terminated"], outcomes["reward"]
    outcomes["success"] = endings & (rewards == rewards[endings].max(initial=-np.inf))
    return outcomes


def _start(published: Any, states: int) -> np.ndarray:
    with contextlib.suppress(TypeError, ValueError):
        start = np.asarray(published, float)
        if start.shape == (states,) and (start >= 0).all() and abs(start.sum() - 1) <= TOLERANCE:
            return start
    raise _UnfitError("it has no start: initial_state_distrib must be a probability for each state, 1 in all")


def _goals(env: Any, states: int) -> np.ndarray | None:
    from gymnasium.envs.toy_text import FrozenLakeEnv

    if not isinstance(env, FrozenLakeEnv) or np.size(env.desc) != states:
        return None
    letters = np.ravel(env.desc).astype(str)
    if type(env) is FrozenLakeEnv and (unknown := set(letters.tolist()) - set("SFHG")):
        raise _UnfitError(
            f"desc has {min(unknown)!r}, which would be taken for ice; a lake has S, F, H and G"
        )
    return letters == "G"


def _check_options(env: Any, name: str, options: dict[str, Any], published: Published) -> None:
    """Gymnasium takes any text for true, and passes over an option that another one overrules."""
    import gymnasium

    parameters = inspect.signature(type(env.unwrapped)).parameters
    defaults = {key: each.default for key, each in parameters.items()} | gymnasium.spec(env.spec.id).kwargs
    for key, value in options.items():
        default = defaults.get(key)
        if isinstance(default, bool) and value not in (True, False):
            raise _UnfitError(f"{key}={value} is not allowed: it must be true or false")
        if key == "reward_schedule" and isinstance(default, tuple) and len(value) != len(default):
            raise _UnfitError(f"{key} must be three rewards: for the goal, a hole and the ice")
        if isinstance(value, list | dict | None) or value == default:
            continue
        with contextlib.suppress(_UnfitError):  # then it cannot do without the option
            without = _read(_make(name, {other: options[other] for other in options if other != key}))
            if published.same_as(without):
                raise NoisesweepError(f"env.gym={name}: {key}={value} has no effect on its table; drop it")
