"""How a state becomes what the agent sees: an index, or a vector that went through the parts.

Both offer the same hooks, so the loops and the agents are written once.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from noisesweep.engine import probing
from noisesweep.engine.acting import perceiving_agent
from noisesweep.engine.parts import clean_features, defined_at, hooks_of, record_of, sizes_for
from noisesweep.engine.phases import noise_record
from noisesweep.engine.setup import Part, Setup
from noisesweep.errors import NoisesweepError
from noisesweep.kernels.language import copy, frozen, jit
from noisesweep.kernels.layout import Blank, Record, Repeated, Slot, padded_rows
from noisesweep.kernels.matrices import AHEAD
from noisesweep.plugin import FIRST, Sizes, State, one_hot
from noisesweep.sizes import Truth
from noisesweep.world.pomdp import pairs_of


def raw_features(setup: Setup) -> int:
    """How many the encoding gives."""
    clean = clean_features(setup)
    return setup.world.source.states if clean is None else clean.shape[2]


def perception_sizes(setup: Setup) -> Sizes:
    sizes = sizes_for(setup.perception, setup, raw_features(setup))
    if not setup.perception.declares("PRIVILEGED"):
        return sizes
    sigmas, spikes = (_by_phase(setup, name) for name in ("sigma", "spikes"))
    pairs = pairs_of(setup.world.source)
    return replace(sizes, truth=Truth(setup.world.task, clean_features(setup), sigmas, spikes, pairs))


def _by_phase(setup: Setup, name: str) -> list[float]:
    """A setting of a built-in noise."""
    own = next((p.settings[name] for p in setup.noises if name in p.settings and not p.is_plugin), None)
    return [0.0 if own is None else dict(phase.noise).get(name, own) for phase in setup.world.conditions]


def seen_features(setup: Setup) -> int:
    """How many the agent sees."""
    hook = hooks_of("perception", setup.perception.module)["features"]
    count = hook(perception_sizes(setup))
    if not isinstance(count, int | np.integer) or count < 1:
        raise NoisesweepError(f"{defined_at(hook)}: features must return a whole number above 0")
    return int(count)


def is_foreseeable(setup: Setup) -> bool:
    """Whether observations differ from noise that can be drawn in advance in one feature only."""
    plain = setup.encodes_state and setup.perception.declares("IDENTITY")
    blind = not any(noise.is_plugin or noise.declares("NEEDS_RATES") for noise in setup.noises)
    steady = not (setup.pauses or any(noise.phases for noise in setup.noises))
    return bool(plain) and blind and steady and not setup.tabular


def _chain(setup: Setup, noises: list[Part]) -> Record:
    """One noise after another, as one."""
    if not noises:
        return Record({}, dict.fromkeys(["begin", "corrupt", "_enter"], ignore))
    first = noise_record(noises[0], sizes_for(noises[0], setup, raw_features(setup)))
    if len(noises) == 1:
        return first
    hooks: dict[str, Any] = {"begin": _begin, "corrupt": _corrupt, "_enter": _enter_each}
    return Record({"first": first, "rest": _chain(setup, noises[1:])}, hooks)


def tabular_senses(states: int) -> Record:
    silent = dict.fromkeys(["open", "observe", "enter", "set_learning"], ignore)
    indexed = dict.fromkeys(["current", "previous", "sensed_now", "sensed_before", "probe"], _index)
    hooks = {**silent, **indexed, **probing.DIRECT, "is_lost": _never}
    return Record({"clean": Slot(states), "lost": False}, hooks)


def senses_record(setup: Setup, foresee: bool = False) -> Record:
    states = setup.world.source.states
    if setup.tabular:
        return tabular_senses(states)
    clean, raw, features = clean_features(setup), raw_features(setup), seen_features(setup)
    plain = setup.perception.declares("IDENTITY")
    sensor = _chain(setup, [noise for noise in setup.noises if not noise.is_plugin])
    given = {"learning": True} | ({"phase": 0} if setup.perception.declares("PRIVILEGED") else {})
    stages = {
        "plugin": _chain(setup, [noise for noise in setup.noises if noise.is_plugin]),
        "perception": perceiving_agent(setup, features)
        if setup.agent_perceives
        else record_of(setup.perception, perception_sizes(setup), given),
    }
    # A vector and a serial number, by which a matrix knows one that it has multiplied.
    labels = {"stamp": 0} | ({"forecast": Blank((AHEAD, features))} if foresee else {})
    fields: dict[str, Any] = {
        "count": 0,
        "lost": False,
        "states": states,
        "first_row": 0,  # of this phase, in tables with a row for each phase and state
        "raw": Blank((raw,)),
        "seen": Repeated(Record(labels, role="observation", vector=features), 2),
        "probed": Blank((features,)),
        "sensor": sensor,
        "stages": Record(stages),
        **({"forerunner": sensor} if foresee else {}),
        **({} if clean is None else {"clean": padded_rows(clean.reshape(-1, raw))}),
    }
    hooks: dict[str, Any] = {
        "open": _open,
        "current": _current,
        "previous": _previous,
        "sensed_now": _current,
        "sensed_before": _previous,
        "keep": ignore,
        "observe": _observe,
        "encode": _one_hot if clean is None else _row,
        "sense": _sense,
        "fill": _foresee_and_sense if foresee else _sense if plain else _sense_and_perceive,
        "is_lost": _is_lost,
        "enter": _enter_and_tell if "phase" in given else _enter,
        "set_learning": _set_learning,
    }
    if setup.watched and not plain:
        fields["sensed"] = Blank((2, raw))
        hooks |= {"keep": _keep, "sensed_now": _sensed_now, "sensed_before": _sensed_before}
    probe = probing.probe_record(setup, fields["stages"], features)
    returns = {"appraise": setup.world.source.actions}
    return Record(fields | dict(probe.fields), hooks | dict(probe.hooks), returns=returns)


def ignore(me: State, *arguments: Any) -> None:
    pass


def _begin(me: State) -> None:
    me.first.begin()
    me.rest.begin()


def _corrupt(me: State, o: Any) -> None:
    me.first.corrupt(o)
    me.rest.corrupt(o)


def _enter_each(me: State, phase: int) -> None:
    me.first._enter(phase)
    me.rest._enter(phase)


def _index(me: State, state: int) -> Any:
    return one_hot(state, me.clean)


def _never(me: State) -> bool:
    return False


def _open(me: State, state: int) -> None:
    me.sensor.begin()
    me.stages.plugin.begin()
    me.observe(state, FIRST)


def _current(me: State, state: int) -> Any:
    return frozen(me.seen[me.count & 1])


def _previous(me: State, state: int) -> Any:
    return frozen(me.seen[~me.count & 1])


def _observe(me: State, state: int, action: int) -> None:
    me.count += 1
    o = me.seen[me.count & 1]
    o.stamp = me.count
    me.fill(state, action, o)


def _one_hot(me: State, state: int, out: Any) -> None:
    out[:] = one_hot(state, out)


def _row(me: State, state: int, out: Any) -> None:
    out[:] = me.clean[me.first_row + state]


def _sense(me: State, state: int, action: int, out: Any) -> None:
    me.encode(state, out)
    me.sensor.corrupt(out)
    me.stages.plugin.corrupt(out)


def _foresee_and_sense(me: State, state: int, action: int, out: Any) -> None:
    """Every few steps, a copy of the sensor runs ahead on nothing, to learn the noise to come."""
    if me.count % AHEAD == 0:
        copy(me.forerunner, me.sensor)
        out.forecast[:] = 0.0
        for step in range(AHEAD):
            me.forerunner.corrupt(out.forecast[step])
        me.seen[~me.count & 1].forecast[:] = out.forecast
    me.sense(state, action, out)


def _sense_and_perceive(me: State, state: int, action: int, out: Any) -> None:
    me.sense(state, action, me.raw)
    me.keep()
    out[:] = 0.0
    me.stages.perception.perceive(me.raw, action, out)


def _keep(me: State) -> None:
    """A perception may change `raw`, and so does a checkpoint."""
    me.sensed[me.count & 1] = me.raw


def _sensed_now(me: State, state: int) -> Any:
    return frozen(me.sensed[me.count & 1])


def _sensed_before(me: State, state: int) -> Any:
    return frozen(me.sensed[~me.count & 1])


def _is_lost(me: State) -> bool:
    return me.lost != 0


@jit
def _enter(me: State, phase: int) -> None:
    me.first_row = phase * me.states
    me.sensor._enter(phase)
    me.stages.plugin._enter(phase)


def _enter_and_tell(me: State, phase: int) -> None:
    _enter(me, phase)
    me.stages.perception.phase = phase


def _set_learning(me: State, learning: bool) -> None:
    me.stages.perception.learning = learning
