"""A plan's runs as the store has them."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from noisesweep import seeds
from noisesweep.config.plan import Job, Plan, label, varying
from noisesweep.errors import NoisesweepError
from noisesweep.store.store import Part, Store
from noisesweep.store.tables import SCHEMAS

if TYPE_CHECKING:
    import pandas as pd

MOST_NAMED = 12

log = logging.getLogger(__name__)


class Results:
    """Reads only. It checks a chunk's files the first time that it needs them."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.store = plan, Store(plan.output)
        self.damaged: list[Part] = []
        self._intact: dict[str, bool] = {}
        self.refresh()

    def refresh(self) -> None:
        self._parts = self.store.parts()
        self._intact = {name: True for name, intact in self._intact.items() if intact}

    def parts(self, job: Job) -> list[Part]:
        parts = self._parts.get(job.cell.id, [])
        for part in parts:
            if part.name not in self._intact:
                damage = self.store.damage(part)
                self._intact[part.name] = damage is None
                if damage:
                    log.warning("%s is damaged or missing, so its runs do not count as stored.", damage)
                    self.damaged.append(part)
        return [part for part in parts if self._intact[part.name]]

    def missing(self, jobs: Sequence[Job]) -> list[Job]:
        gaps = [
            Job(job.cell, seeds.subtract(job.seeds, (part.seeds for part in self.parts(job)))) for job in jobs
        ]
        return [gap for gap in gaps if gap.seeds]

    def require(self, jobs: Sequence[Job]) -> None:
        """Refuse to go on with part of a sweep, and say how to get the rest."""
        if gaps := self.missing(jobs):
            keys = varying([job.cell for job in jobs])
            lines = [f"  {label(gap.cell, keys)}: seeds {seeds.describe(gap.seeds)}" for gap in gaps]
            if len(lines) > MOST_NAMED:
                lines[MOST_NAMED:] = [f"  and {len(lines) - MOST_NAMED} more cells"]
            count = sum(seeds.count(gap.seeds) for gap in gaps)
            heading = f"{count:,} runs are missing from {self.plan.output}:"
            raise NoisesweepError("\n".join([heading, *lines, f"Compute them with: {self.plan.command()}"]))

    def chunks(self, table: str, job: Job, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A cell's rows in the order of its seeds, some seeds at a time, for flat memory."""
        return self.store.read(table, self.parts(job), job.seeds, columns)

    def table(self, table: str, jobs: Sequence[Job], columns: Sequence[str] | None = None) -> pa.Table:
        chunks = [chunk for job in jobs for chunk in self.chunks(table, job, columns)]
        return pa.concat_tables(chunks) if chunks else SCHEMAS[table].empty_table()

    def frame(self, table: str, jobs: Sequence[Job], columns: Sequence[str] | None = None) -> "pd.DataFrame":
        frame: pd.DataFrame = self.table(table, jobs, columns).to_pandas()
        return frame
