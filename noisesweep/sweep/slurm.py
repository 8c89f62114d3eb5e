"""The Slurm launcher: one job array of balanced shards, each run by the joblib launcher."""

import logging
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from noisesweep import engine, seeds
from noisesweep.config.plan import Job
from noisesweep.errors import NoisesweepError
from noisesweep.store.store import Store
from noisesweep.sweep.chunks import Chunk, balanced_shards, cut_into_chunks
from noisesweep.sweep.local import Failures, run_chunks

GENERAL = ("timeout_min", "cpus_per_task", "mem_gb", "name")  # submitit prefixes the others
LONGEST_PAUSE = 30  # seconds between two looks at the queue

log = logging.getLogger(__name__)


def run_shard(output: Path, workers: int, version: int, chunks: Sequence[Chunk]) -> Failures:
    """Slurm may start a shard late, or again, so it first looks at what is stored."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # submitit ignores it, and so would outlast scancel
    try:
        if version != engine.VERSION:
            raise NoisesweepError("noisesweep's engine changed while the job was queued")
        store = Store(output)
        stored = store.parts()
        left = [
            replace(chunk, seeds=gap)
            for chunk in chunks
            for gap in seeds.subtract([chunk.seeds], (part.seeds for part in stored.get(chunk.cell.id, [])))
        ]
        return run_chunks(left, store, workers)
    except NoisesweepError as error:
        return {chunk.cell.id: str(error) for chunk in chunks}


def run_on_slurm(jobs: Sequence[Job], store: Store, settings: Mapping[str, Any]) -> Failures:
    count, workers, root = settings["shards"], settings["cpus_per_task"], store.root.resolve()
    shards = balanced_shards(cut_into_chunks(jobs, count * workers), count)
    tasks = _submit(partial(run_shard, root, workers, engine.VERSION), shards, root / "slurm", settings)
    array = tasks[0].job_id.partition("_")[0]
    try:
        log.info("Submitted job %s: %d shards, logs in %s", array, len(tasks), root / "slurm")
        _wait_for(array)
    except KeyboardInterrupt:
        subprocess.run(["scancel", array], check=False)
        raise
    failures = Failures()
    for task, shard in zip(tasks, shards, strict=True):
        if task.paths.result_pickle.exists() and not task.exception():
            failures |= task.result()
        else:
            cause = f"Slurm task {task.job_id} ended early; see {task.paths.stderr}"
            failures |= {chunk.cell.id: cause for chunk in shard}
    return failures


def _submit(work: Any, shards: list[list[Chunk]], folder: Path, settings: Mapping[str, Any]) -> list[Any]:
    try:
        import submitit
    except ImportError:
        raise NoisesweepError("the Slurm launcher needs submitit: install noisesweep's slurm extra") from None
    given = {key: value for key, value in settings.items() if value is not None and key != "shards"}
    try:
        executor = submitit.AutoExecutor(folder, cluster="slurm")
        executor.update_parameters(**{k if k in GENERAL else f"slurm_{k}": v for k, v in given.items()})
        return executor.map_array(work, shards)
    except (RuntimeError, TypeError, ValueError) as error:
        raise NoisesweepError(f"Slurm did not take the sweep: {' '.join(str(error).split())}") from None


def _wait_for(array: str) -> None:
    """submitit asks sacct, so on a cluster without accounting it would wait for a dead shard for ever."""
    command, pause = ["squeue", "--me", "--all", "--noheader", "--format=%F"], 0.5
    while True:
        time.sleep(pause)
        pause = min(1.1 * pause, LONGEST_PAUSE)
        queue = subprocess.run(command, capture_output=True, text=True, check=False)
        if queue.returncode:
            log.warning("squeue failed, and will be asked again: %s", queue.stderr.strip())
        elif array not in queue.stdout.split():
            return
