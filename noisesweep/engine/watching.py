"""What a replay keeps of one run, beyond its trace. It only reads the run, so it changes no bit of it.

A sweep has `UNWATCHED` in its place, which compiles to nothing.
"""

import math
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np

from noisesweep.engine.run import NEVER, Run
from noisesweep.engine.senses import ignore, raw_features, seen_features
from noisesweep.engine.setup import Setup
from noisesweep.kernels.language import copy, jit, region_at
from noisesweep.kernels.layout import Record, Shared, allocate
from noisesweep.plugin import State

SIGNALS = np.dtype([(name, "f8") for name in ("noisy_reward", "td_error", "reward_error")])


class Vectors(IntEnum):
    """Which of a step's vectors to keep."""

    NONE = 0
    SENSED = 1
    NEXT_SENSED = 2
    OBSERVATIONS = 3
    NEXT_OBSERVATIONS = 4
    FEATURE_ERRORS = 5

    def length(self, setup: Setup) -> int:
        return raw_features(setup) if self in (self.SENSED, self.NEXT_SENSED) else seen_features(setup)


NONE, SENSED, NEXT_SENSED, OBSERVATIONS, NEXT_OBSERVATIONS, FEATURE_ERRORS = map(int, Vectors)


@dataclass
class Watch:
    """What to keep of the traced steps, and then what was kept."""

    skipped: int = 0  # steps before the first that is traced
    vectors: Vectors = Vectors.NONE
    checkpoints: range = range(0)  # at which to copy the whole run
    last_step: int = NEVER  # after which the rest of the run is of no interest

    signals: np.ndarray = field(init=False)
    rows: np.ndarray = field(init=False)  # of the vectors
    visits: np.ndarray = field(init=False)  # steps taken from each state, traced or not
    blocks: np.ndarray = field(init=False)  # a row for each of those checkpoints

    def record(self, setup: Setup, traced: int) -> Record:
        self.signals, self.visits = np.empty(traced, SIGNALS), np.zeros(setup.world.source.states, np.int64)
        self.rows = np.full((traced, self.vectors.length(setup) if self.vectors else 0), np.nan)
        fields = {
            "skipped": self.skipped,
            "vectors": int(self.vectors),
            "last_step": self.last_step,
            "first_checkpoint": self.checkpoints.start,
            "checkpoints": len(self.checkpoints),
            "blocks": 0,  # their address
            "block_bytes": 0,
            **{name: Shared(getattr(self, name).ravel()) for name in ("signals", "rows", "visits")},
        }
        return Record(fields, {"row": _row, "step": _step, "checkpoint": _checkpoint})

    def make_room(self, own: dict[str, np.ndarray], run_bytes: int) -> None:
        """For the checkpoints, once the run is laid out. `own` are the packed fields of its record."""
        self.blocks = allocate(len(self.checkpoints) * run_bytes).reshape(-1, run_bytes)
        own["blocks"][...], own["block_bytes"][...] = self.blocks.ctypes.data, run_bytes


def watched(setup: Setup) -> Setup:
    """The test's parts too, since they take over training's state."""
    test = setup.test and setup.test._replace(setup=watched(setup.test.setup))
    return replace(setup, watched=True, test=test)


def _from_the_start(me: State, now: int) -> int:
    return now - 1


UNWATCHED = Record({}, {"row": _from_the_start, "step": ignore, "checkpoint": ignore})


def _row(me: State, now: int) -> int:
    return now - 1 - me.skipped


def _step(me: State, run: Run, now: int, before: int, slot: int) -> None:
    """After the agent has learned from it."""
    row, notes = me.row(now), run.agent._notes
    me.visits[before] += 1
    if 0 <= row < run.tracing:
        signals, noise = me.signals[row], run.course.reward_scale(run.phase) * run.reward_draws[slot]
        signals.noisy_reward = run.trace[row].reward + noise
        signals.td_error, signals.reward_error = _noted(notes.td_error), _noted(notes.reward_error)
        if not run.senses.is_lost():
            _keep_vector(me, run, row, before)
    notes.td_error.is_noted = notes.reward_error.is_noted = notes.feature_error.is_noted = False
    if now > me.last_step:
        run.stop[0] = 1


@jit
def _noted(note: Any) -> float:
    return note.value if note.is_noted else math.nan


@jit
def _keep_vector(me: State, run: Run, row: int, before: int) -> None:
    senses, errors = run.senses, run.agent._notes.feature_error
    if me.vectors == SENSED:
        _put(me, row, senses.sensed_before(before))
    elif me.vectors == NEXT_SENSED:
        _put(me, row, senses.sensed_now(run.state))
    elif me.vectors == OBSERVATIONS:
        _put(me, row, senses.previous(before))
    elif me.vectors == NEXT_OBSERVATIONS:
        _put(me, row, senses.current(run.state))
    elif me.vectors == FEATURE_ERRORS and errors.is_noted:
        _put(me, row, errors.value)


@jit
def _put(me: State, row: int, vector: Any) -> None:
    for j in range(len(vector)):
        me.rows[row * len(vector) + j] = vector[j]


def _checkpoint(me: State, run: Run) -> None:
    place = run.checkpoint - 1 - me.first_checkpoint
    if 0 <= place < me.checkpoints:
        copy(region_at(me.blocks, place * me.block_bytes, run), run)
