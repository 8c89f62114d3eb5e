"""The log of a store's sweeps. Each has a file of its own, so rivals and merged stores lose no entry."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from noisesweep import seeds
from noisesweep.config.layers import is_launch
from noisesweep.config.plan import Job, Plan
from noisesweep.config.reporting.words import key_of
from noisesweep.store.disk import write_whole

FOLDER = "sweeps"


@dataclass(frozen=True)
class Logged:
    name: str  # of its report
    time: str
    command: str
    folder: str  # the working one, from which the command's paths start
    overrides: list[str]  # without those that say where it runs and is kept
    config_dir: str | None
    config_name: str | None
    conditions: int
    runs: int
    computed: int | None  # None until it ends
    cells: dict[str, list[list[int]]]  # the first and last seeds of each of its ranges

    @property
    def moment(self) -> datetime:
        return datetime.fromisoformat(self.time).astimezone()

    @property
    def ranges(self) -> dict[str, seeds.Seeds]:
        return {cell: tuple(range(a, b + 1) for a, b in ends) for cell, ends in self.cells.items()}


def record(plan: Plan, jobs: Sequence[Job], computed: int | None = None) -> None:
    """`jobs` are those whose cells are known. To repeat a finished sweep changes nothing."""
    words = [word for word in plan.overrides if not is_launch(key_of(word))]
    identity = words, plan.config_dir, plan.config_name, [(job.cell.id, job.seeds) for job in plan.jobs]
    file = (
        plan.output / FOLDER / f"noisesweep-{hashlib.sha256(repr(identity).encode()).hexdigest()[:32]}.json"
    )
    if computed == 0 and (earlier := _read(file)) and earlier.computed is not None:
        return
    entry = Logged(
        name=plan.name,
        time=datetime.now().astimezone().isoformat(timespec="milliseconds"),
        command=plan.command(),
        folder=str(Path.cwd()),
        overrides=words,
        config_dir=plan.config_dir,
        config_name=plan.config_name,
        conditions=len(plan.jobs),
        runs=sum(seeds.count(job.seeds) for job in plan.jobs),
        computed=computed,
        cells={job.cell.id: [[part[0], part[-1]] for part in job.seeds] for job in jobs},
    )
    file.parent.mkdir(exist_ok=True)
    write_whole(file, json.dumps(asdict(entry)).encode())


def _read(file: Path) -> Logged | None:
    with suppress(OSError, ValueError, KeyError, TypeError):  # it is gone, or damaged
        content = json.loads(file.read_bytes())
        entry = Logged(**{name: content[name] for name in Logged.__annotations__})
        return entry if entry.moment and entry.ranges is not None else None
    return None


def logged(root: Path) -> list[Logged]:
    """The oldest first."""
    entries = filter(None, map(_read, (root / FOLDER).glob("noisesweep-*.json")))
    return sorted(entries, key=lambda entry: entry.moment)
