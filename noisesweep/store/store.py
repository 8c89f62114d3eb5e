"""A folder of Parquet files in which a chunk of runs is either whole or absent."""

import json
import os
import re
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from noisesweep import seeds as seed_sets
from noisesweep.errors import NoisesweepError
from noisesweep.seeds import Seeds
from noisesweep.store.tables import FORMAT, METADATA_KEY, SCHEMAS, encode, versions

MARKER = "store.json"
_NAME = re.compile(r"(\w+-\w+)\.(\d+)-(\d+)\.([0-9a-f]{8})-([0-9a-f]{8})-([0-9a-f]{8})\.parquet")
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, pa.ArrowException)
_writing = threading.Lock()  # spares this process's threads the file lock's polling


class StoreError(NoisesweepError):
    """The store cannot be used, so no cell can go on."""


@dataclass(frozen=True)
class Part:
    """A chunk: one file of this name in each table's folder. The name holds their checksums."""

    name: str
    cell: str
    seeds: range
    checksums: tuple[str, ...]


def _checksum(data: Any) -> str:
    return f"{zlib.crc32(data):08x}"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        with suppress(*_UNREADABLE):  # each file carries its format too
            self._require_known(json.loads((root / MARKER).read_bytes()), root)

    @staticmethod
    def _require_known(provenance: dict[str, Any], place: Path) -> None:
        if provenance["format"] > FORMAT:
            writer = provenance.get("versions", {}).get("noisesweep", "of a later version")
            raise StoreError(
                f"{place} is in store format {provenance['format']}, written by noisesweep {writer};"
                f" this version reads up to format {FORMAT}, so upgrade it"
            )

    def _names(self, table: str, prefix: str = "") -> list[str]:
        folder = self.root / table
        names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208  (Path objects are slow here)
        return [name for name in names if name.startswith(prefix)]

    def parts(self, prefix: str = "") -> dict[str, list[Part]]:
        """The committed chunks of each cell, in the order of their seeds."""
        found = defaultdict(list)
        for match in filter(None, map(_NAME.fullmatch, self._names("runs", prefix))):
            seeds = range(int(match[2]), int(match[3]) + 1)
            found[match[1]].append(Part(match[0], match[1], seeds, match.groups()[3:]))
        return {cell: sorted(parts, key=lambda part: part.seeds.start) for cell, parts in found.items()}

    def damage(self, part: Part) -> Path | None:
        """A file of this chunk that is missing, or not what was written."""
        for table, checksum in zip(SCHEMAS, part.checksums, strict=True):
            path = self.root / table / part.name
            if not path.is_file():
                return path
            if _checksum(path.read_bytes()) != checksum:
                self._refuse_newer_rewrite(path)
                return path
        return None

    def _refuse_newer_rewrite(self, path: Path) -> None:
        """Arrow stores the metadata twice, so a flipped bit in the format number is not taken for one."""
        with suppress(*_UNREADABLE), path.open("rb") as file:
            if pq.read_schema(file).metadata[METADATA_KEY] == pq.read_metadata(file).metadata[METADATA_KEY]:
                self.provenance(path)

    def provenance(self, path: Path) -> dict[str, Any]:
        """A file's format, resolved config and versions."""
        with path.open("rb") as file:
            provenance: dict[str, Any] = json.loads(pq.read_metadata(file).metadata[METADATA_KEY])
        self._require_known(provenance, path)
        return provenance

    def read(
        self,
        table: str,
        parts: Iterable[Part],
        seeds: Seeds | None = None,
        columns: Sequence[str] | None = None,
    ) -> Iterator[pa.Table]:
        """Chunk by chunk, the rows of these seeds of one cell."""
        reached = 0  # chunks overlap if one store was copied into another
        for part in parts:
            wanted = seed_sets.subtract([part.seeds], [range(reached)])
            reached = max(reached, part.seeds.stop)
            if seeds is not None:
                wanted = seed_sets.subtract(wanted, seed_sets.subtract(wanted, seeds))
            if wanted:
                path = self.root / table / part.name
                file = pq.ParquetFile(pa.BufferReader(path.read_bytes()))
                self._require_known(json.loads(file.metadata.metadata[METADATA_KEY]), path)
                rows = file.read(columns and list(columns), use_threads=False).replace_schema_metadata()
                yield from (_slice(rows, part.seeds, piece) for piece in wanted)

    def commit(self, cell: str, seeds: range, tables: dict[str, pa.Table]) -> None:
        """Store those of the seeds that no other sweep has stored meanwhile."""
        encoded = {name: encode(table) for name, table in tables.items()}
        with self._locked():
            stored = self._tidy(cell)
            for piece in seed_sets.subtract([seeds], stored):
                if piece != seeds:
                    encoded = {name: encode(_slice(table, seeds, piece)) for name, table in tables.items()}
                checksums = "-".join(_checksum(encoded[table]) for table in SCHEMAS)
                for table in SCHEMAS:
                    self._write(
                        self.root / table / f"{cell}.{piece[0]}-{piece[-1]}.{checksums}.parquet",
                        encoded[table],
                    )

    def prepare(self) -> None:
        """Fail now, rather than after the first chunk, if the store cannot be written."""
        with self._locked():
            for table in SCHEMAS:
                (self.root / table).mkdir(exist_ok=True)
            self._write(self.root / MARKER, json.dumps({"format": FORMAT, "versions": versions()}).encode())

    def discard(self, part: Part) -> None:
        with self._locked():
            if self.damage(part):  # another sweep may have mended it
                self._set_aside(part.name, "damaged")

    def _tidy(self, cell: str) -> list[range]:
        """Set aside the cell's earlier versions, and what a killed commit left. Return its seeds."""
        lineage = cell.partition("-")[0]
        parts = self.parts(lineage)
        ours = parts.pop(cell, [])
        for part in (part for older in parts.values() for part in older):
            self._set_aside(part.name, "superseded")
        for name in {*self._names("curves", lineage), *self._names("checkpoints", lineage)} - {
            p.name for p in ours
        }:
            self._set_aside(name, "damaged" if name.startswith(cell) else "superseded")
        return [part.seeds for part in ours]

    def _set_aside(self, name: str, folder: str) -> None:
        for table in reversed(SCHEMAS):
            source, target = self.root / table / name, self.root / folder / table / name
            if source.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(
                    target.with_stem(f"{target.stem}.{time.time_ns()}") if target.exists() else target
                )

    @staticmethod
    def _write(path: Path, data: Any) -> None:
        temporary = path.with_name(".writing")  # pandas skips names that start with a dot
        try:
            temporary.write_bytes(data)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with _writing, FileLock(self.root / ".lock"):
                yield
        except OSError as error:
            raise StoreError(f"cannot write to {self.root}: {error.strerror or error}") from None


def _slice(table: pa.Table, seeds: range, piece: range) -> pa.Table:
    each = len(table) // len(seeds)
    return table.slice((piece.start - seeds.start) * each, len(piece) * each)
