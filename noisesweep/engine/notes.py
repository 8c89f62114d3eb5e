"""The errors that an agent notes as it learns. Unless its run is watched, these hooks compile to nothing."""

from dataclasses import replace
from typing import Any

import numpy as np

from noisesweep import plugin
from noisesweep.engine.parts import compiled_hooks
from noisesweep.engine.setup import Part
from noisesweep.kernels.fingerprints import reached
from noisesweep.kernels.layout import Record
from noisesweep.plugin import State

KINDS = "td_error", "reward_error", "feature_error"


def noting_agent(agent: Record, features: int, watched: bool) -> Record:
    if not watched:
        silent = {f"_note_{kind}": _forget for kind in KINDS}
        return replace(agent, hooks={**agent.hooks, **silent, "_watched": _no})
    notes = {
        kind: Record({"is_noted": False, "value": blank})
        for kind, blank in zip(KINDS, (0.0, 0.0, np.zeros(features)), strict=True)
    }
    hooks: dict[str, Any] = {
        "_note_td_error": _td_error,
        "_note_reward_error": _reward_error,
        "_note_feature_error": _feature_error,
        "_watched": _yes,
    }
    return replace(agent, fields={**agent.fields, "_notes": Record(notes)}, hooks={**agent.hooks, **hooks})


def asks_if_watched(agent: Part) -> bool:
    """Whether it is a user's code that could learn otherwise in a replay."""
    return agent.is_plugin and any(part is plugin.watched for part in reached(compiled_hooks(agent).values()))


def _no(me: State) -> bool:
    return False


def _yes(me: State) -> bool:
    return True


def _forget(me: State, error: Any) -> None:
    pass


def _td_error(me: State, error: float) -> None:
    """A step's first note stands, since planning may reuse the rule that made it."""
    note = me._notes.td_error
    if not note.is_noted:
        note.is_noted, note.value = True, error


def _reward_error(me: State, error: float) -> None:
    note = me._notes.reward_error
    if not note.is_noted:
        note.is_noted, note.value = True, error


def _feature_error(me: State, error: Any) -> None:
    note = me._notes.feature_error
    if not note.is_noted:
        note.is_noted = True
        note.value[:] = error
