"""Laying out one run: the parts' own state, the loop's counters, and where results go."""

import keyword
from collections.abc import Callable
from typing import Any

import numpy as np

from noisesweep.engine import recording, senses
from noisesweep.engine.loops import BLOCK
from noisesweep.engine.recording import NEVER
from noisesweep.engine.sampling import sampler_of
from noisesweep.engine.setup import Part, Setup
from noisesweep.errors import NoisesweepError
from noisesweep.kernels.choice import Luck, Values, epsilon_greedy
from noisesweep.kernels.layout import Blank, Link, Record, Shared, offsets, type_of
from noisesweep.kernels.random import Purpose, stream
from noisesweep.plugin import Sizes

DIVERGED = 1e6  # times the largest reward
Hooks = dict[str, Callable[..., Any] | None]  # each with its default; None where a part must have it


def _act(me: Any, o: Any, q: Values, luck: Luck) -> int:
    return epsilon_greedy(q, me.epsilon, luck)


def _begin(me: Any) -> None:
    pass


def _certain(me: Any, o: Any, out: Any) -> None:
    out[:] = o


AGENT_HOOKS: Hooks = {"values": None, "learn": None, "act": _act, "begin": _begin}
NOISE_HOOKS: Hooks = {"corrupt": None, "begin": _begin}
PERCEPTION_HOOKS: Hooks = {"perceive": None, "certain": _certain}


def _record(part: Part, hooks: Hooks, given: dict[str, Any], *arguments: Any) -> Record:
    module = part.module
    found: dict[str, Any] = {name: getattr(module, name, default) for name, default in hooks.items()}
    settings = {name + "_" * keyword.iskeyword(name): value for name, value in part.settings.items()}
    own = module.state(*arguments) if hasattr(module, "state") else {}
    if missing := [name for name, hook in found.items() if not callable(hook)]:
        raise NoisesweepError(f"{module.__file__}: the function {missing[0]} is missing")
    if not isinstance(own, dict):
        raise NoisesweepError(f"{module.__file__}: state must return a dict of arrays and numbers")
    if clashes := sorted(own.keys() & {*settings, *given, *hooks}):
        raise NoisesweepError(
            f"{module.__file__}: the state's name {clashes[0]} is taken by a setting or hook"
        )
    return Record(settings | given | own, found)


def agent_record(setup: Setup) -> Record:
    source, settings = setup.world.source, setup.agent.settings
    features = source.states + getattr(setup.perception.module, "EXTRA_FEATURES", 0)
    epsilon = settings.get("epsilon", 1.0)
    schedule = {
        "epsilon": epsilon,
        "epsilon_decay": settings.get("epsilon_decay", 1.0),
        "epsilon_min": min(epsilon, settings.get("epsilon_min", 1.0)),
    }
    return _record(setup.agent, AGENT_HOOKS, schedule, Sizes(features, source.actions, setup.tabular))


def senses_record(setup: Setup) -> Record:
    source, module = setup.world.source, setup.perception.module
    if setup.tabular:
        return senses.tabular(source.states)
    sizes = Sizes(source.states, source.actions, purpose=Purpose.NOISE_PLUGIN)
    plugin = Record({}, {"begin": _begin, "corrupt": senses.ignore})
    if setup.noise_plugin:
        plugin = _record(setup.noise_plugin, NOISE_HOOKS, {}, sizes)
    privileged = getattr(module, "PRIVILEGED", False)
    secrets = (setup.world.task, setup.sensor.settings["sigma"]) if privileged else ()
    perception = _record(setup.perception, PERCEPTION_HOOKS, {"learning": True}, sizes, *secrets)
    perception.hooks = {**perception.hooks, "enter": module.enter if privileged else senses.ignore}
    sensor = _record(setup.sensor, NOISE_HOOKS, {}, sizes)
    features = source.states + getattr(module, "EXTRA_FEATURES", 0)
    return senses.linear(source.states, features, sensor, plugin, perception)


def allocate_outputs(setup: Setup, runs: int, traced: int = 0) -> dict[str, np.ndarray]:
    source = setup.world.source
    return {
        "summaries": np.zeros(runs, recording.SUMMARY),
        "curves": np.empty((runs, setup.curve_rows), recording.CURVE),
        "checkpoints": np.empty((runs, setup.checkpoint_rows), recording.CHECKPOINT),
        "greedy": np.empty((runs, setup.checkpoint_rows, source.states), np.int32),
        "paths": np.empty((runs, setup.rollout_steps + 1), np.int32),
        "trace": np.empty(traced, recording.STEP),
        "values": np.empty((source.states if traced else 0, source.actions)),
        "traced_values": np.empty((traced, source.actions)),
    }


def run_record(
    setup: Setup, agent: Record, first_seed: int, outputs: dict[str, np.ndarray], stop: np.ndarray
) -> Record:
    """A run before its first step."""
    task, source = setup.world.task, setup.world.source
    sampler = sampler_of(task)
    largest_reward = max(np.abs(table.outcomes["reward"]).max() for table in task.tables)
    counters = (
        "state action deadline cut_at began episodes cut_episodes diverged_at until origin"
        " index steps row checkpoint recorded_steps recorded_episodes"
    )
    fields: dict[str, Any] = {
        "active": True,
        "reward": 0.0,
        "width": sampler.moves.shape[1],
        "moves": Shared(sampler.moves[0]),
        "outcome": Blank(Link(type_of(Shared(sampler.moves.ravel())).target.item)),
        **dict.fromkeys(counters.split(), 0),
        "tracing": len(outputs["trace"]),
        "cut": setup.cut or NEVER,
        "last_step": setup.steps or NEVER,
        "row_step": setup.steps // setup.curve_rows if setup.steps else NEVER,
        "row_episode": NEVER if setup.steps else 1,
        "largest_value": DIVERGED * max(largest_reward, setup.reward_noise),
        "reward_noise": setup.reward_noise,
        "cumulative_reward": 0.0,
        "phase": -1,
        "phase_ends": Shared(np.array([*task.starts[1:], NEVER])),
        "all_moves": Shared(sampler.moves[0]),
        "all_starts": Shared(sampler.starts[0]),
        "starts": Shared(sampler.starts[0]),
        "start_width": sampler.starts.shape[1],
        "first_seed": first_seed,
        "snapshot": 0,
        "states": source.states,
        "rows": setup.curve_rows,
        "checkpoint_rows": setup.checkpoint_rows,
        "rollout_steps": setup.rollout_steps,
        "stop": Shared(stop),
        **{name: Shared(array.ravel()) for name, array in outputs.items()},
        "exploration_draws": np.zeros(BLOCK),
        "reward_draws": np.zeros(BLOCK),
        "choice_draws": np.zeros(BLOCK, np.uint32),
        "transition_draws": np.zeros(BLOCK, np.uint32),
        "lengths": np.zeros(recording.WINDOW, np.int64),
        "actions": np.arange(source.actions),
        "exploration": stream(Purpose.EXPLORATION),
        "choice": stream(Purpose.CHOICE),
        "transition": stream(Purpose.TRANSITION),
        "start": stream(Purpose.START),
        "rewards": stream(Purpose.REWARD),
        "senses": senses_record(setup),
        "agent": agent,
    }
    # Last, so that adding it moves none of the offsets it lists.
    fields["streams"] = np.array(list(offsets(type_of(Record(fields)), "stream")))
    return Record(fields)
