"""One run's whole state. It is packed into a block of memory, which the loops read and write."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from noisesweep.kernels.random import Purpose, stream

BLOCK = 32  # steps whose random numbers are drawn at once
WINDOW = 32  # a power of two that holds the last episodes
NEVER = 2**62


def _zeros(length: int, dtype: type = float) -> Any:
    return field(default_factory=lambda: np.zeros(length, dtype))


def _stream(purpose: Purpose) -> Any:
    return field(default_factory=lambda: stream(purpose))


@dataclass(kw_only=True)
class Run:
    """Times count steps of the clock that the runs abreast share. `Any` is a record or an array."""

    # Where it stands. These come first, to share a cache line.
    active: bool = True
    state: int = 0
    action: int = 0
    outcome: Any  # the entry of `moves` that the last action drew
    deadline: int = 0  # the next time at which something falls due
    reward: float = 0.0  # since the curve's last row
    moves: Any  # this phase's alias table
    width: int  # its columns

    # The episode and the budget.
    cut_at: int = 0  # the time at which this episode is cut
    began: int = 0  # and at which it began
    origin: int = 0  # the time at which the run began
    episodes: int = 0  # finished
    cut_episodes: int = 0
    steps: int = 0  # as of the curve's last row
    cut: int
    last_step: int  # the step budget, or NEVER
    cumulative_reward: float = 0.0
    diverged_at: int = 0  # the episode, from 1; 0 if none
    largest_value: float  # beyond it, the run has diverged
    reward_noise: float  # times the phase's `reward_scale`
    earned: float = 0.0  # this episode's reward so far, less `reward`
    lengths: Any = _zeros(WINDOW, np.int64)
    earnings: Any = _zeros(WINDOW)

    # The task's phases.
    phase: int = -1
    until: int = 0  # the episodes finished when this phase ends
    change_at: int = 0  # or the time at which it ends
    phase_ends: Any
    phase_steps: Any
    course: Any
    all_moves: Any
    all_starts: Any
    starts: Any  # this phase's alias table of starts
    start_width: int
    states: Any  # only the lengths of these two matter, which a kernel may have compiled in
    actions: Any

    # What falls due to be written down.
    row: int = 0  # of the curve
    rows: int
    row_step: int  # the time of the next row, under a step budget
    row_episode: int  # or its episode, under an episode budget
    recorded_steps: int = 0  # when the last episode in the curve so far ended
    recorded_episodes: int = 0
    checkpoint: int = 0
    checkpoint_rows: int
    rollout_steps: int
    tracing: int  # how many steps to keep in full
    snapshot: int = 0  # the address to which a traced run is copied when its training ends

    # Where it is written: arrays that the runs of a batch share, each at its `index`.
    index: int = 0
    first_seed: int
    stop: Any
    summaries: Any
    scores: Any
    tallies: Any
    curves: Any
    checkpoints: Any
    greedy: Any
    paths: Any
    trace: Any
    values: Any
    traced_values: Any

    # Random numbers, a block of steps at a time.
    exploration_draws: Any = _zeros(BLOCK)
    reward_draws: Any = _zeros(BLOCK)
    choice_draws: Any = _zeros(BLOCK, np.uint32)
    transition_draws: Any = _zeros(BLOCK, np.uint32)
    exploration: Any = _stream(Purpose.EXPLORATION)
    choice: Any = _stream(Purpose.CHOICE)
    transition: Any = _stream(Purpose.TRANSITION)
    start: Any = _stream(Purpose.START)
    rewards: Any = _stream(Purpose.REWARD)

    masks: Any  # the available actions, by phase and state
    payout: Any
    tester: Any
    watcher: Any
    senses: Any
    agent: Any
