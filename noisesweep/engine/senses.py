"""How a state becomes what the agent sees: an index, or a vector that went through the stages.

Both offer the same hooks, so the loops and the agents are written once.
"""

from typing import Any

import numpy as np
from numba import types

from noisesweep.kernels.access import one_hot
from noisesweep.kernels.layout import LINE, Blank, OneHot, Record, Region, array_of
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


def linear(states: int, features: int, sensor: Record, plugin: Record, perception: Record) -> Record:
    vector = array_of(types.float64, features)
    # An observation is a vector and a serial number, by which a matrix knows one it has multiplied.
    stamp = {"stamp": (vector.size, types.int64)}
    observation = Region(vector.size + LINE, vector.shape, vector.item, 8, stamp, role="observation")
    fields = {
        "count": 0,
        "lost": False,
        "raw": np.zeros(states),
        "seen": Blank(array_of(observation, 2)),
        "probed": np.zeros(features),
        "sensor": sensor,
        "plugin": plugin,
        "perception": perception,
    }
    hooks: dict[str, Any] = {
        "open": _open,
        "current": _current,
        "previous": _previous,
        "probe": _probe,
        "observe": _observe,
        "sense": _sense,
        "fill": _sense if perception.hooks["perceive"] is raw.perceive else _sense_and_perceive,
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
