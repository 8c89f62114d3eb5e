"""Walker's alias tables: any transition costs one draw, however many outcomes it has."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from noisesweep.engine.compiling import cached_kernel
from noisesweep.kernels.choice import either
from noisesweep.kernels.compiler import jit
from noisesweep.kernels.random import below
from noisesweep.world.table import Task, outcomes_of

# Entries come in pairs: the first is taken if the draw is under its threshold, else the second.
ENTRY = np.dtype(
    [("reward", "f8"), ("threshold", "u4"), ("next", "u2"), ("terminated", "u1"), ("success", "u1")]
)


class Sampler(NamedTuple):
    """Both are indexed by the task's phase, column, row and pair member."""

    moves: np.ndarray  # a row for each state and action
    starts: np.ndarray  # one row


@jit
def sample(columns: Any, width: int, row: int, draw: int) -> Any:
    """The entry that 32 random bits pick from a row."""
    pair = columns[below(width, draw)][row]
    return either(draw < pair[0].threshold, pair[0], pair[1])


def _pair_up(shares: Any, partners: Any, small: Any, large: Any) -> None:
    """Vose's method on each row of `shares`, which average 1 and become the thresholds."""
    for row in range(shares.shape[0]):
        smalls = larges = 0
        for column in range(shares.shape[1]):
            partners[row, column] = column
            if shares[row, column] < 1:
                small[smalls], smalls = column, smalls + 1
            else:
                large[larges], larges = column, larges + 1
        while smalls and larges:
            poor, rich = small[smalls - 1], large[larges - 1]
            partners[row, poor] = rich
            shares[row, rich] -= 1 - shares[row, poor]
            if shares[row, rich] < 1:
                small[smalls - 1], larges = rich, larges - 1
            else:
                smalls -= 1


def _alias_table(outcomes: np.ndarray, rows: np.ndarray, width: int) -> np.ndarray:
    counts = np.bincount(rows)
    firsts = counts.cumsum() - counts
    shares = np.zeros((len(counts), width))
    shares[rows, np.arange(len(rows)) - firsts[rows]] = outcomes["probability"] * width
    partners = np.zeros(shares.shape, np.int64)
    if width > 1:
        cached_kernel(_pair_up)(shares, partners, *np.zeros((2, width), np.int64))
    own = np.broadcast_to(np.arange(width), shares.shape)
    chosen = firsts[:, None, None] + np.stack([own, partners], -1).clip(max=counts[:, None, None] - 1)
    entries = np.zeros(chosen.shape, ENTRY)
    for name in ("reward", "next", "terminated", "success"):
        entries[name] = outcomes[name][chosen]
    entries["threshold"][..., 0] = ((own + shares) / width * 2**32).clip(0, 2**32 - 1)
    return entries.swapaxes(0, 1)


def _by_phase(distributions: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    width = max(int(np.bincount(rows).max()) for _, rows in distributions)
    return np.ascontiguousarray([_alias_table(*distribution, width) for distribution in distributions])


@lru_cache(maxsize=8)
def sampler_of(task: Task) -> Sampler:
    starts = [
        outcomes_of(next=np.flatnonzero(t.start), probability=t.start[t.start > 0]) for t in task.tables
    ]
    return Sampler(
        _by_phase([(table.outcomes, table.rows) for table in task.tables]),
        _by_phase([(outcomes, outcomes["state"]) for outcomes in starts]),
    )
