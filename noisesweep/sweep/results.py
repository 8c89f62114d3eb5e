"""A plan's runs as the store has them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa

from noisesweep import seeds
from noisesweep.config.cell import Cell
from noisesweep.config.naming import label, telling_keys
from noisesweep.config.plan import Job, Plan
from noisesweep.digits import counted
from noisesweep.errors import NoisesweepError
from noisesweep.store.chunk import Entry
from noisesweep.store.store import Store
from noisesweep.sweep.edits import edits

if TYPE_CHECKING:
    import pandas as pd

MOST_NAMED = 12
JOINED = 500  # chunks at a time, since each takes some memory beyond its rows


class Results:
    """Reads only. With `older`, a cell that has no runs of this version takes those of another."""

    def __init__(self, plan: Plan, older: bool = False) -> None:
        self.plan, self.store, self._older = plan, Store(plan.output), older
        self._ids: dict[str, str] = {}

    def _other_versions(self, cell: Cell) -> list[Entry]:
        chunks = self.store.versions_of(cell.id)
        return [entry for entry, part, _ in chunks if entry.cell != cell.id and not part.shelf.superseded]

    def stored_id(self, cell: Cell) -> str:
        """The one version whose runs stand for the cell. It is never that of an edited plugin."""
        if cell.id not in self._ids:
            others = self._other_versions(cell) if self._older and not self.store.seeds(cell.id) else []
            usable = [entry for entry in others if entry.origin["plugins"].items() <= cell.plugins.items()]
            self._ids[cell.id] = max(usable, key=lambda entry: entry.time).cell if usable else cell.id
        return self._ids[cell.id]

    def missing(self, jobs: Sequence[Job]) -> list[Job]:
        gaps = [
            Job(job.cell, seeds.subtract(job.seeds, self.store.seeds(self.stored_id(job.cell))))
            for job in jobs
        ]
        return [gap for gap in gaps if gap.seeds]

    def require(self, jobs: Sequence[Job]) -> None:
        """Refuse to go on with part of a sweep, and say why and how to get the rest."""
        if gaps := self.missing(jobs):
            keys = telling_keys([job.cell for job in jobs])
            lines = [f"  {label(gap.cell, keys)}: seeds {seeds.describe(gap.seeds)}" for gap in gaps]
            if len(lines) > MOST_NAMED:
                lines[MOST_NAMED:] = [f"  and {counted(len(lines) - MOST_NAMED, 'more condition')}"]
            count = sum(seeds.count(gap.seeds) for gap in gaps)
            heading = (
                f"{counted(count, 'run')} {'is' if count == 1 else 'are'} missing from {self.plan.output}:"
            )
            advice = f"Compute them with: {self.plan.command()}"
            raise NoisesweepError("\n".join([heading, *lines, *self._causes(gaps), advice]))

    def _causes(self, gaps: Sequence[Job]) -> list[str]:
        return [
            *edits(self.store, [gap.cell for gap in gaps]),
            *(f"{part.damage} is damaged or missing." for part in self.store.parts if part.damage),
        ]

    def chunks(self, table: str, job: Job, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A cell's rows in the order of its seeds, some seeds at a time, for flat memory."""
        return self.store.read(table, self.stored_id(job.cell), job.seeds, columns, job.cell)

    def table(self, table: str, jobs: Sequence[Job], columns: Sequence[str] | None = None) -> pa.Table:
        chunks, joined = (chunk for job in jobs for chunk in self.chunks(table, job, columns)), []
        while some := list(islice(chunks, JOINED)):
            joined.append(pa.concat_tables(some, promote_options="permissive").combine_chunks())
        if not joined:
            return self.store.schema(table, columns).empty_table()
        return pa.concat_tables(joined, promote_options="permissive")

    def frame(self, table: str, jobs: Sequence[Job], columns: Sequence[str] | None = None) -> "pd.DataFrame":
        frame: pd.DataFrame = self.table(table, jobs, columns).to_pandas()
        return frame
