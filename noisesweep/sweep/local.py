"""The joblib launcher: threads over chunks, whose kernels release the GIL."""

import errno
import logging
import math
import sys
import threading
from collections.abc import Sequence

import joblib
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from noisesweep.config.cell import Cell
from noisesweep.engine.simulate import Stop, simulate
from noisesweep.errors import NoisesweepError
from noisesweep.store.store import Store, StoreError
from noisesweep.store.tables import tabulate
from noisesweep.sweep.chunks import Chunk

Failures = dict[str, str]  # the cause, by cell id

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
BAR = "{percentage:3.0f}%|{bar}| {desc} [{elapsed} gone, {remaining} left]"


def _weight(chunk: Chunk) -> int:
    return math.ceil(chunk.seconds * 1e6)


def run_chunks(chunks: Sequence[Chunk], store: Store, workers: int) -> Failures:
    stop, failures = Stop(), Failures()
    turns = threading.Semaphore(workers)

    def compute(cell: Cell, seeds: range) -> None:
        try:
            batch = simulate(cell.setup, seeds, stop)
            if not stop:
                store.commit(cell.id, seeds, tabulate(cell, seeds, batch))
        except StoreError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise StoreError(f"cannot write to the cache of compiled code: {error.strerror}") from None
            failures[cell.id] = str(error) if isinstance(error, NoisesweepError | OSError) else repr(error)

    def work(chunk: Chunk) -> Chunk:
        with turns:
            if not (stop or chunk.cell.id in failures):
                compute(chunk.cell, chunk.seeds)
        return chunk

    # Asked for one job, joblib would compute in this thread, which must stay free to take signals.
    parallel = joblib.Parallel(max(2, workers), "threading", return_as="generator_unordered", batch_size=1)
    done, runs = 0, sum(len(chunk.seeds) for chunk in chunks)
    bar = tqdm(
        desc=f"0/{runs:,} runs",
        total=sum(map(_weight, chunks)),
        bar_format=BAR,
        smoothing=0,
        mininterval=0.2 if sys.stderr.isatty() else 30,
    )
    try:
        with bar, logging_redirect_tqdm([logging.getLogger("noisesweep")]):
            for chunk in parallel(map(joblib.delayed(work), chunks)):
                done += len(chunk.seeds)
                bar.set_description_str(f"{done:,}/{runs:,} runs", refresh=False)
                bar.update(_weight(chunk))
    finally:
        stop.set()
    return failures
