"""What a store holds, and reading it. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from noisesweep import seeds as seed_sets
from noisesweep.config.cell import Cell
from noisesweep.seeds import Seeds
from noisesweep.store import derived
from noisesweep.store.chunk import Entry, of_seeds
from noisesweep.store.disk import names_in
from noisesweep.store.marker import StoreError, is_marked
from noisesweep.store.parts import OUR_NAME, SHELVES, Part, Shelf
from noisesweep.store.tables import conform, covering, schemas


class Stored(NamedTuple):
    """A chunk, and where it lies."""

    entry: Entry
    part: Part
    position: int


class Store:
    """Another process may move a run to a new part at any moment, so if a file is gone it looks again."""

    def __init__(self, root: Path) -> None:
        self.root = root
        is_marked(root)  # refuses a newer format
        self._parts: dict[tuple[Shelf, str], Part] = {}
        self._lineages: dict[str, list[Stored]] = defaultdict(list)
        self.schemas = schemas()
        self.refresh()

    @property
    def parts(self) -> list[Part]:
        return list(self._parts.values())

    def refresh(self) -> None:
        """Reads only the files that are new since the last look."""
        listed = self._listing() | self._listing()  # one look could miss a run on its way to another part
        for key in self._parts.keys() - listed:
            part = self._parts.pop(key)
            for lineage in {entry.lineage for entry in part.entries}:
                self._lineages[lineage] = [c for c in self._lineages[lineage] if c.part is not part]
        try:
            for key in sorted(listed - self._parts.keys()):
                self._add(Part(self.root, *key))
        except FileNotFoundError:
            if key in self._listing():  # a link to nothing
                raise
            self.refresh()

    def _listing(self) -> set[tuple[Shelf, str]]:
        return {
            (shelf, name)
            for shelf in SHELVES
            for name in names_in(self.root / shelf.path / "runs")
            if OUR_NAME.fullmatch(name)
        }

    def _add(self, part: Part) -> None:
        last = next(reversed(self._parts.values()), None)
        if last and part.schema == last.schema:
            part.schema = last.schema  # one copy serves thousands of files
        else:
            self.schemas["runs"] = covering([self.schemas["runs"], part.schema])
        self._parts[part.shelf, part.name] = part
        for position, entry in enumerate(part.entries):
            self._lineages[entry.lineage].append(Stored(entry, part, position))
            if settings := derived.lacking_settings(entry):
                types = pa.schema((name, pa.scalar(value).type) for name, value in settings.items())
                self.schemas["runs"] = covering([self.schemas["runs"], types])

    def versions_of(self, cell: str) -> list[Stored]:
        """The chunks of every version of a cell, on every shelf, whole or not."""
        return self._lineages.get(cell.partition("-")[0], [])

    def cells(self) -> list[str]:
        return list(dict.fromkeys(entry.cell for part in self.parts for entry in part.entries))

    def chunks(self, cell: str) -> list[Stored]:
        """Those that are whole, in the order of their seeds. They may overlap."""
        try:
            found = [c for c in self.versions_of(cell) if c.entry.cell == cell and c.part.is_whole()]
        except FileNotFoundError:
            self.refresh()
            return self.chunks(cell)
        return sorted(found, key=lambda chunk: chunk.entry.seeds.start)

    def seeds(self, cell: str) -> Seeds:
        return seed_sets.union(chunk.entry.seeds for chunk in self.chunks(cell))

    def schema(self, table: str, columns: Sequence[str] | None = None, of: Cell | None = None) -> pa.Schema:
        schema = self.schemas[table]
        if table == "runs" and of and of.world.regions:
            schema = covering([schema, derived.region_schema(of)])
        return pa.schema(map(schema.field, columns)) if columns else schema

    def read(
        self,
        table: str,
        cell: str,
        seeds: Seeds,
        columns: Sequence[str] | None = None,
        of: Cell | None = None,
    ) -> Iterator[pa.Table]:
        """Chunk by chunk, the rows of those of the seeds that are stored, each once.

        Given the cell that they are `of`, runs get its regions, and what an older version left out.
        """
        left, schema = seed_sets.intersect(seeds, self.seeds(cell)), self.schema(table, columns, of)
        derives = table == "runs" and any(map(derived.is_derived, schema.names))
        try:
            for entry, part, position in self.chunks(cell):
                for piece in seed_sets.intersect([entry.seeds], left):
                    rows = part.read(table, position, columns)
                    if of and derives and derived.is_outdated(entry, of):
                        rows = derived.updated(rows, entry, of, partial(_read, part, position), schema.names)
                    rows = derived.with_settings(rows, entry) if table == "runs" else rows
                    yield conform(of_seeds(rows, entry.seeds, piece), schema)
                    left = seed_sets.subtract(left, [piece])
        except FileNotFoundError:
            self.refresh()
            if seed_sets.subtract(left, self.seeds(cell)):
                raise StoreError(f"runs were removed from {self.root} while they were read") from None
            yield from self.read(table, cell, left, columns, of)


def _read(part: Part, position: int, table: str, columns: Sequence[str]) -> pa.Table:
    return part.read(table, position, columns)
