"""Updating a report's folder, in which the user may keep files of their own and edit ours."""

import hashlib
import logging
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from noisesweep.store.disk import taking_turns, write_whole

PAGE = "index.html"
LEDGER = ".noisesweep.sha256"  # a line for each file as it was written, in the form of sha256sum

log = logging.getLogger(__name__)


def update(folder: Path, files: Mapping[str, bytes]) -> dict[str, Path]:
    """Returns where each file went."""
    with taking_turns(folder.parent):
        folder.mkdir(exist_ok=True)
        if not (folder / LEDGER).exists():
            _shelve_unrecorded(folder)
        return replace_ours(folder, files)


def replace_ours(folder: Path, files: Mapping[str, bytes]) -> dict[str, Path]:
    """Replace or remove only what is still as we wrote it. The caller holds the reports' lock."""
    ledger = folder / LEDGER
    lines = set(ledger.read_text("utf-8", "replace").splitlines()) if ledger.exists() else set()
    ours = _untouched(folder, lines)
    places = {name: _place(folder / name, data, ours) for name, data in files.items()}
    new = {_line(folder, places[name], data) for name, data in files.items()}
    _record(ledger, lines | new)  # first, so that after a kill both reports' files are known
    for name, data in files.items():
        if places[name] != folder / name:
            log.warning("Kept your %s; the new one is %s beside it.", folder / name, places[name].name)
        if places[name] in ours or not places[name].exists():
            places[name].parent.mkdir(parents=True, exist_ok=True)
            write_whole(places[name], data)
    for stale in ours - set(places.values()):
        stale.unlink()
    _record(ledger, new)
    return places


def _line(folder: Path, path: Path, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}  {path.relative_to(folder).as_posix()}"


def _record(ledger: Path, lines: set[str]) -> None:
    write_whole(ledger, "".join(f"{line}\n" for line in sorted(lines)).encode())


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _untouched(folder: Path, lines: set[str]) -> set[Path]:
    listed = {folder / line.partition("  ")[2] for line in lines} & set(folder.rglob("*"))
    return {path for path in listed if _is_plain(path) and _line(folder, path, path.read_bytes()) in lines}


def _place(path: Path, data: bytes, ours: set[Path]) -> Path:
    free = path in ours or not (path.exists() or path.is_symlink())
    if free or (_is_plain(path) and path.read_bytes() == data):
        return path
    return _place(path.with_stem(f"{path.stem}.new"), data, ours)


def _shelve_unrecorded(folder: Path) -> None:
    """With no ledger, an edit shows only if it is later than the page. The other files move to earlier/."""
    page = folder / PAGE
    text = page.read_text("utf-8", "replace") if _is_plain(page) else ""
    if "<dt>Report written by</dt>" not in text:
        return
    names = [*re.findall(r'<a href="((?:tables|figures)/[\w.-]+)">', text), "tables/all.tex", PAGE]
    shelves = (folder / f"earlier{number or ''}" for number in count())
    shelf, written = next(path for path in shelves if not path.exists()), page.stat().st_mtime
    for name in names:
        if _is_plain(folder / name) and (folder / name).stat().st_mtime <= written:
            (shelf / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).rename(shelf / name)
    log.info("The earlier report is now in %s.", shelf)
