"""Laying out one run: the parts' own state, the loop's counters, and where results go."""

import inspect
import keyword
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numba import types

from noisesweep.engine import recording, senses
from noisesweep.engine.loops import BLOCK
from noisesweep.engine.recording import NEVER
from noisesweep.engine.sampling import sampler_of
from noisesweep.engine.setup import Part, Setup
from noisesweep.errors import NoisesweepError
from noisesweep.kernels.access import defined_at
from noisesweep.kernels.choice import Luck, Values, epsilon_greedy
from noisesweep.kernels.layout import Blank, Link, Record, Shared, offsets, type_of
from noisesweep.kernels.matrices import wants_forecast
from noisesweep.kernels.random import Purpose, stream
from noisesweep.plugin import Sizes

DIVERGED = 1e6  # times the largest reward


def _act(me: Any, o: Any, q: Values, luck: Luck) -> int:
    return epsilon_greedy(q, me.epsilon, luck)


def _begin(me: Any) -> None:
    pass


def _certain(me: Any, o: Any, out: Any) -> None:
    out[:] = o


# Each hook's parameters, and its default; None where a part must have it.
Hooks = dict[str, tuple[str, Callable[..., Any] | None]]
AGENT_HOOKS: Hooks = {
    "values": ("me, o", None),
    "learn": ("me, o, a, r, o2, done", None),
    "act": ("me, o, q, luck", _act),
    "begin": ("me", _begin),
}
NOISE_HOOKS: Hooks = {"corrupt": ("me, o", None), "begin": ("me", _begin)}
PERCEPTION_HOOKS: Hooks = {"perceive": ("me, o, a, out", None), "certain": ("me, o, out", _certain)}


def _record(part: Part, hooks: Hooks, given: dict[str, Any], *arguments: Any) -> Record:
    module, found = part.module, {}
    for name, (parameters, default) in hooks.items():
        hook = found[name] = getattr(module, name, default)
        if not inspect.isfunction(hook):
            raise NoisesweepError(f"{module.__file__}: the function {name}({parameters}) is missing")
        if hook.__code__.co_argcount != len(parameters.split()):
            raise NoisesweepError(f"{defined_at(hook)}: {name} must take ({parameters})")
    settings = {name + "_" * keyword.iskeyword(name): value for name, value in part.settings.items()}
    own = module.state(*arguments) if hasattr(module, "state") else {}
    if problem := _fault_in_state(own, {*settings, *given, *hooks}):
        raise NoisesweepError(f"{defined_at(module.state)}: {problem}")
    return Record(settings | given | own, found)  # type: ignore[arg-type]


def _fault_in_state(own: Any, taken: set[str]) -> str | None:
    if not isinstance(own, dict):
        return "state must return a dict of arrays and numbers"
    for name, value in own.items():
        if name in taken:
            return f"the name {name} is taken by a setting or a hook"
        if not isinstance(value, Record | Blank) and np.asarray(value).dtype.kind not in "biuf":
            return f"{name} must be a number or an array of numbers"
    purposes = [v.fields["purpose"] for v in own.values() if isinstance(v, Record) and v.role == "stream"]
    return (
        "two streams would give the same numbers; draw from one"
        if len(set(purposes)) < len(purposes)
        else None
    )


def agent_record(setup: Setup) -> Record:
    source, settings = setup.world.source, setup.agent.settings
    epsilon = settings.get("epsilon", 1.0)
    schedule = {
        "epsilon": epsilon,
        "epsilon_decay": settings.get("epsilon_decay", 1.0),
        "epsilon_min": min(epsilon, settings.get("epsilon_min", 1.0)),
    }
    agent = _record(setup.agent, AGENT_HOOKS, schedule, Sizes(setup.features, source.actions, setup.tabular))
    agent.returns = {"values": types.UniTuple(types.float64, source.actions), "act": types.int64}
    return agent


def senses_record(setup: Setup, foresee: bool = False) -> Record:
    source, module = setup.world.source, setup.perception.module
    if setup.tabular:
        return senses.tabular(source.states)
    sizes = Sizes(source.states, source.actions, purpose=Purpose.NOISE_PLUGIN)
    plugin = Record({}, {"begin": _begin, "corrupt": senses.ignore})
    if setup.noise_plugin:
        plugin = _record(setup.noise_plugin, NOISE_HOOKS, {}, sizes)
    privileged = getattr(module, "PRIVILEGED", False)
    secrets = (setup.world.task, setup.sensor.settings["sigma"]) if privileged else ()
    perception = _record(
        setup.perception,
        PERCEPTION_HOOKS,
        {"learning": True},
        replace(sizes, purpose=Purpose.PERCEPTION),
        *secrets,
    )
    perception.hooks = {**perception.hooks, "enter": module.enter if privileged else senses.ignore}
    sensor = _record(setup.sensor, NOISE_HOOKS, {}, sizes)
    return senses.linear(source.states, setup.features, sensor, plugin, perception, foresee)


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
        "senses": senses_record(setup, wants_forecast(agent)),
        "agent": agent,
    }
    # Last, so that adding it moves none of the offsets it lists.
    fields["streams"] = np.array(list(offsets(type_of(Record(fields)), "stream")))
    return Record(fields)
