"""How a state becomes what the agent sees: an index, or a vector that went through the stages.

Both offer the same hooks, so the loops and the agents are written once.
"""

from typing import Any

import numpy as np
from numba import types

from noisesweep.kernels.access import copy, one_hot
from noisesweep.kernels.layout import LINE, Blank, OneHot, Record, Region, array_of, type_of
from noisesweep.kernels.lookahead import AHEAD
from noisesweep.observation import FIRST, raw

State = Any


def tabular(states: int) -> Record:
    hooks: dict[str, Any] = {
        "open": _index_open,
        "current": _index,
        "previous": _index,
        "probe": _index,
        "observe": _index_after,
        "is_lost": _never,
        "enter": ignore,
        "freeze": ignore,
    }
    return Record({"clean": Blank(OneHot(states)), "lost": False}, hooks)


def _observation(features: int, foreseen: bool) -> Region:
    """A vector and a serial number, by which a matrix knows one that it has multiplied."""
    vector, forecast = array_of(types.float64, features), array_of(types.float64, AHEAD, features)
    fields, size = {"stamp": (vector.size, types.int64)}, vector.size + LINE
    if foreseen:
        fields, size = fields | {"forecast": (size, forecast)}, size + forecast.size
    return Region(size, vector.shape, vector.item, vector.stride, fields, role="observation")


def linear(
    states: int, features: int, sensor: Record, plugin: Record, perception: Record, foresee: bool
) -> Record:
    plain = perception.hooks["perceive"] is raw.perceive
    foresee = foresee and plain and plugin.hooks["corrupt"] is ignore
    fields = {
        "count": 0,
        "lost": False,
        "raw": np.zeros(states),
        "seen": Blank(array_of(_observation(features, foresee), 2)),
        "probed": np.zeros(features),
        "sensor": sensor,
        "plugin": plugin,
        "scout": Blank(type_of(sensor)) if foresee else 0,
        "perception": perception,
    }
    hooks: dict[str, Any] = {
        "open": _open,
        "current": _current,
        "previous": _previous,
        "probe": _probe,
        "observe": _observe,
        "sense": _sense,
        "fill": _foresee_and_sense if foresee else _sense if plain else _sense_and_perceive,
        "is_lost": _is_lost,
        "enter": _enter,
        "freeze": _freeze,
    }
    return Record(fields, hooks)


def ignore(me: State, argument: Any = None) -> None:
    pass


def _index_open(me: State, state: int) -> None:
    pass


def _index(me: State, state: int) -> Any:
    return one_hot(state, me.clean)


def _index_after(me: State, state: int, action: int) -> None:
    pass


def _never(me: State) -> bool:
    return False


def _open(me: State, state: int) -> None:
    me.sensor.begin()
    me.plugin.begin()
    me.observe(state, FIRST)


def _current(me: State, state: int) -> Any:
    return me.seen[me.count & 1]


def _previous(me: State, state: int) -> Any:
    return me.seen[~me.count & 1]


def _observe(me: State, state: int, action: int) -> None:
    me.count += 1
    o = me.current(state)
    o.stamp = me.count
    me.fill(state, action, o)


def _sense(me: State, state: int, action: int, out: Any) -> None:
    out[:] = one_hot(state, out)
    me.sensor.corrupt(out)
    me.plugin.corrupt(out)


def _foresee_and_sense(me: State, state: int, action: int, out: Any) -> None:
    """Every few steps, a copy of the sensor runs ahead on nothing, to learn the noise to come."""
    if me.count % AHEAD == 0:
        copy(me.scout, me.sensor)
        out.forecast[:] = 0.0
        for step in range(AHEAD):
            me.scout.corrupt(out.forecast[step])
        me.previous(state).forecast[:] = out.forecast
    me.sense(state, action, out)


def _sense_and_perceive(me: State, state: int, action: int, out: Any) -> None:
    me.sense(state, action, me.raw)
    me.perception.perceive(me.raw, action, out)


def _probe(me: State, state: int) -> Any:
    """The features of a state seen without noise."""
    me.raw[:] = one_hot(state, me.raw)
    me.perception.certain(me.raw, me.probed)
    return me.probed


def _is_lost(me: State) -> bool:
    return me.lost != 0


def _enter(me: State, phase: int) -> None:
    me.perception.enter(phase)


def _freeze(me: State) -> None:
    me.perception.learning = False
