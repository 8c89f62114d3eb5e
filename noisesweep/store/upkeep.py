"""What a sweep does to the store before and after it trains. A kill at any moment loses nothing."""

import logging
import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from noisesweep import limits
from noisesweep import seeds as seed_sets
from noisesweep.config.cell import Cell
from noisesweep.seeds import Seeds
from noisesweep.store import derived
from noisesweep.store.chunk import Entry, Rows
from noisesweep.store.disk import DRAFT, names_in
from noisesweep.store.marker import TABLES
from noisesweep.store.parts import OUR_NAME, SHELVES, Part, Shelf
from noisesweep.store.store import Store
from noisesweep.store.writer import PART_BYTES, Writer, finish_publishing

MANY_PARTS, MANY_SMALL = 80, 16  # a shelf that has more than both gets its small parts merged
SMALL_BYTES = PART_BYTES // 8
ABANDONED = 3600  # seconds, after which no process is still writing a draft
# Format 1 told trials from results only by their seeds.
FORMAT_1_TRIALS = range(1_000_000_000, 1_000_000_000 + limits.RUNS_PER_CELL)

log = logging.getLogger(__name__)


def tidy(writer: Writer, wanted: Mapping[str, Seeds], cells: Iterable[Cell] = ()) -> None:
    """`wanted` has the sweep's seeds by cell. Those that are stored anywhere come to the writer's shelf."""
    store = writer.store
    writer.locked(
        partial(_clear_leftovers, store.root),
        partial(_migrate, writer),
        lambda: writer.supersede([cell for cell in wanted if store.seeds(cell)]),
        partial(_fetch, writer, wanted),
        lambda: writer.repack(doubled(store)),
        partial(_derive, writer, {cell.id: cell for cell in cells}),
        partial(_merge, writer),
        writer.widen,
        partial(_set_damaged_aside, store),
    )


def uncommitted(folder: Path) -> set[str]:
    """The names on a shelf that have a curves or checkpoints file but no runs file."""
    *others, runs = ({*filter(OUR_NAME.fullmatch, names_in(folder / table))} for table in TABLES)
    return set.union(*others) - runs


def _clear_leftovers(root: Path) -> None:
    for folder in (root / shelf.path for shelf in SHELVES):
        for name in uncommitted(folder):
            finish_publishing(folder / table / name for table in TABLES)
            if not (folder / "runs" / name).exists():
                _set_aside(root, [folder / table / name for table in TABLES[:-1]])
        for draft in (draft for place in (".", *TABLES) for draft in (folder / place).glob(DRAFT)):
            if time.time() - draft.stat().st_mtime > ABANDONED:
                draft.unlink()


def _set_damaged_aside(store: Store) -> None:
    for part in store.parts:
        if part.damage:
            log.warning("%s is damaged or missing, so its batch moves to damaged/.", part.damage)
            _set_aside(store.root, list(part.paths.values()))


def _set_aside(root: Path, paths: list[Path]) -> None:
    for source in filter(Path.exists, reversed(paths)):
        target = root / "damaged" / source.parent.name / source.name
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target.with_stem(f"{target.stem}.{time.time_ns()}") if target.exists() else target)


def _migrate(writer: Writer) -> None:
    def place(entry: Entry, part: Part) -> list[tuple[range, Shelf]]:
        trials = entry.seeds[0] in FORMAT_1_TRIALS and entry.seeds[-1] in FORMAT_1_TRIALS
        return [(entry.seeds, Shelf(part.shelf.superseded, trials))]

    if old := [part for part in writer.store.parts if part.is_format_1 and not part.damage]:
        log.info("Bringing %s to store format 2. This is done once, and may be stopped.", writer.store.root)
        writer.repack(old, place)


def _fetch(writer: Writer, wanted: Mapping[str, Seeds]) -> None:
    """Bring back a version that was superseded, and trials whose seeds are now asked for as results."""

    def place(entry: Entry, part: Part) -> list[tuple[range, Shelf]]:
        if entry.cell not in wanted:
            return [(entry.seeds, part.shelf)]
        home = part.shelf._replace(superseded=False)
        asked = seed_sets.intersect([entry.seeds], wanted[entry.cell]) if writer.shelf < home else ()
        return [*((seeds, writer.shelf) for seeds in asked), (entry.seeds, home)]

    chunks = [chunk for cell in wanted for chunk in writer.store.chunks(cell)]
    writer.repack((part for entry, part, _ in chunks if place(entry, part)[0][1] != part.shelf), place)


def _derive(writer: Writer, cells: Mapping[str, Cell]) -> None:
    """Write into the files what noisesweep's own reading works out, for those who read them with pandas."""

    def is_due(entry: Entry) -> bool:
        return entry.cell in cells and derived.is_outdated(entry, cells[entry.cell])

    def revise(rows: Rows) -> Rows:
        rows = derived.rows_with_settings(rows)
        return derived.updated_rows(rows, cells[rows.entry.cell]) if is_due(rows.entry) else rows

    due = [part for cell in cells for entry, part, _ in writer.store.chunks(cell) if is_due(entry)]
    due += [part for part in writer.store.parts if any(map(derived.lacking_settings, part.entries))]
    writer.repack(due, revise=revise)


def doubled(store: Store) -> list[Part]:
    """The parts that hold a run which another part holds too."""
    found = []
    for cell in store.cells():
        chunks = [chunk for chunk in store.versions_of(cell) if chunk.entry.cell == cell]
        furthest, *rest = sorted(chunks, key=lambda chunk: chunk.entry.seeds.start)
        for chunk in rest:
            if chunk.entry.seeds.start < furthest.entry.seeds.stop:
                found += [furthest.part, chunk.part]
            furthest = max(furthest, chunk, key=lambda chunk: chunk.entry.seeds.stop)
    return list(dict.fromkeys(found))


def _merge(writer: Writer) -> None:
    for shelf in SHELVES:
        parts = [part for part in writer.store.parts if part.shelf == shelf]
        small = [part for part in parts if part.size < SMALL_BYTES and not part.damage]
        if len(parts) > MANY_PARTS and len(small) > MANY_SMALL:
            writer.repack(sorted(small, key=lambda part: part.entries[0].time))
