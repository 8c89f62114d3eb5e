"""Cutting missing runs into chunks, each a unit of scheduling and of what an interruption can lose."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

from noisesweep import seeds
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job
from noisesweep.errors import NoisesweepError
from noisesweep.sweep import cost

SHORTEST, LONGEST = 0.05, 2.0  # seconds: a commit should cost little, and an interruption lose little
PER_WORKER = 24  # chunks, so that no worker waits long for the last one
MOST_BYTES = 48 * 2**20


@dataclass(frozen=True)
class Chunk:
    cell: Cell
    seeds: range
    seconds: float  # estimated


def _seconds_per_run(cell: Cell) -> float:
    try:
        return cost.seconds_per_run(cell)
    except NoisesweepError:  # a faulty plugin, which the worker will report
        return 1e-6


def cut_into_chunks(jobs: Sequence[Job], workers: int) -> list[Chunk]:
    """The slowest cells come first, so that the sweep ends on fine-grained work."""
    costs = [(_seconds_per_run(job.cell), job) for job in jobs]
    total = sum(seconds * seeds.count(job.seeds) for seconds, job in costs)
    target = min(LONGEST, max(SHORTEST, total / (workers * PER_WORKER))) if workers > 1 else LONGEST
    chunks = []
    for seconds, job in sorted(costs, key=lambda pair: -pair[0]):
        most = max(1, min(int(target / seconds), MOST_BYTES // cost.output_bytes(job.cell)))
        for part in job.seeds:
            pieces = math.ceil(len(part) / most)
            for i in range(pieces):
                piece = part[i * len(part) // pieces : (i + 1) * len(part) // pieces]
                chunks.append(Chunk(job.cell, piece, seconds * len(piece)))
    return chunks


def balanced_shards(chunks: Sequence[Chunk], count: int) -> list[list[Chunk]]:
    """Longest first, each to the shard with least work so far."""
    shards: list[list[Chunk]] = [[] for _ in range(min(count, len(chunks)))]
    loads = [(0.0, index) for index in range(len(shards))]
    for chunk in sorted(chunks, key=lambda chunk: -chunk.seconds):
        load, index = loads[0]
        shards[index].append(chunk)
        heapq.heapreplace(loads, (load + chunk.seconds, index))
    return shards
