"""Which of the user's files have changed since runs that are otherwise like the missing ones were stored."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from noisesweep.config.cell import Cell, Content
from noisesweep.config.groups import NEUTRAL_PARTS
from noisesweep.config.map_names import shipped_maps
from noisesweep.store.chunk import Entry
from noisesweep.store.derived import region_digests
from noisesweep.store.store import Store
from noisesweep.world.pomdp import Pomdp

MOST_TRIED = 20  # cells for each choice of files, since each is set against the whole store


def edits(store: Store, cells: Sequence[Cell]) -> list[str]:
    """A sentence for each file."""
    by_files: dict[tuple[object, ...], list[Cell]] = {}
    for cell in cells:
        files = (*filter(None, [_own_map(cell)]), *_matrices(cell), *_plugins(cell))
        if files and not store.seeds(cell.id):
            by_files.setdefault(files, []).append(cell)
    live = (part for part in store.parts if not (part.shelf.superseded or part.damage))
    entries = list({entry.cell: entry for part in live for entry in part.entries}.values())
    found = []
    for cell in (cell for alike in by_files.values() for cell in alike[:: 1 + len(alike) // MOST_TRIED]):
        if alike := [entry for entry in entries if _is_like(entry, cell)]:
            fewest = min((list(_changes(store, entry, cell)) for entry in _latest(alike)), key=len)
            found += fewest
    return list(dict.fromkeys(found))


def _latest(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.time)[:MOST_TRIED]


def _own_map(cell: Cell) -> Path | None:
    return None if cell.map_file in shipped_maps().values() else cell.map_file


def _matrices(cell: Cell) -> list[Content]:
    return [value for value in cell.settings.values() if isinstance(value, Content)]


def _plugins(cell: Cell) -> list[str]:
    return [code.name for code in cell.code.values() if code.source is not None]


def _is_like(entry: Entry, cell: Cell) -> bool:
    """Whether the same command could have given it, before an edit."""
    # A plugin and a POMDP bring defaults of their own.
    free = {"agent.gamma", "env.max_steps"} if isinstance(cell.world.source, Pomdp) else set()
    free |= {key for code in cell.code.values() for key in code.settings if key in cell.params}
    for key, value in cell.description.items():
        stored = entry.config.get(key, NEUTRAL_PARTS.get(key, value))
        if isinstance(value, Content):
            stored, value = (name.rpartition("@")[0] for name in (str(stored), value))
        elif key == "env.map" and (file := _own_map(cell)) and stored == file.stem in shipped_maps():
            value = PurePosixPath(value).stem  # a copy of one of ours has its name until it is edited
        if stored != value and key not in free:
            return False
    return True


def _changes(store: Store, entry: Entry, cell: Cell) -> Iterator[str]:
    since = "was edited after its runs were stored"
    if (file := _own_map(cell)) and entry.lineage != cell.lineage and _is_another_world(store, entry, cell):
        yield f"The map {file} {since}, or they are of another file of that name."
    for matrix in _matrices(cell):
        if matrix not in entry.config.values():
            yield f"The matrix {matrix.file} {since}, or they are of another file of that name."
    changed = {key for key, _ in entry.origin["plugins"].items() - cell.plugins.items()}
    for group, code in cell.code.items():
        modules = [file for _, file in code.imports if f"{group}: {Path(file).name}" in changed]
        if group in changed and code.source is not None:
            yield f"The plugin {code.name} {since}."
        elif modules:
            yield from (f"{file}, which the plugin {code.name} imports, {since}." for file in modules)
        elif entry.lineage == cell.lineage and any(key.startswith(f"{group}:") for key in changed):
            yield f"The plugin {code.name} {since}, or something that it reads was."


def _is_another_world(store: Store, entry: Entry, cell: Cell) -> bool:
    source = cell.world.source
    for rows in store.read("runs", entry.cell, (entry.seeds[:1],), ["map", "map_details"]):
        if tuple(rows.to_pylist()[0].values()) != (source.text, source.details):
            return True
    return bool(cell["test.episodes"]) and entry.origin.get("regions", {}) != region_digests(cell)
