"""The Slurm launcher: one job array of balanced shards, each run by the joblib launcher."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from noisesweep.config.plan import Job
from noisesweep.errors import NoisesweepError
from noisesweep.rules import Rule
from noisesweep.store.store import Store
from noisesweep.sweep.chunks import Chunk, balanced_shards, cut_into_chunks
from noisesweep.sweep.local import Failures, run_chunks

COUNT = Rule(int, 1, 10_000)
GENERAL = ("timeout_min", "cpus_per_task", "mem_gb", "name")  # submitit prefixes the others

log = logging.getLogger(__name__)


def run_shard(chunks: Sequence[Chunk], output: Path, workers: int) -> Failures:
    return run_chunks(chunks, Store(output), workers)


def run_on_slurm(jobs: Sequence[Job], store: Store, settings: Mapping[str, Any]) -> Failures:
    try:
        import submitit
    except ImportError:
        raise NoisesweepError("hydra/launcher=submitit_slurm needs noisesweep's slurm extra") from None
    count, workers = (
        COUNT.check(f"hydra.launcher.{key}", settings[key]) for key in ("shards", "cpus_per_task")
    )
    shards = balanced_shards(cut_into_chunks(jobs, count * workers), count)
    root = store.root.resolve()
    try:
        executor = submitit.AutoExecutor(root / "slurm", cluster="slurm")
        given = {key: value for key, value in settings.items() if value is not None and key != "shards"}
        executor.update_parameters(
            **{key if key in GENERAL else f"slurm_{key}": v for key, v in given.items()}
        )
        tasks = executor.map_array(run_shard, shards, [root] * len(shards), [workers] * len(shards))
    except (RuntimeError, AssertionError, NameError, TypeError, ValueError) as error:
        raise NoisesweepError(f"Slurm did not take the sweep: {' '.join(str(error).split())}") from None
    log.info(
        "Submitted job %s: %d shards, logs in %s", tasks[0].job_id.split("_")[0], len(tasks), root / "slurm"
    )
    failures = Failures()
    try:
        for task, shard in zip(tasks, shards, strict=True):
            try:
                failures |= task.result()
            except RuntimeError:  # as submitit reports a crash, a time-out or a cancellation
                cause = f"Slurm task {task.job_id} ended as {task.state}; see {task.paths.stderr}"
                failures |= {chunk.cell.id: cause for chunk in shard}
    except KeyboardInterrupt:
        for task in tasks:
            task.cancel(check=False)
        raise
    return failures
