"""A plugin's files: its own, the user's modules that it imports, and the data that it reads."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from noisesweep.config.cell import Cell
from noisesweep.config.code import find_code
from noisesweep.engine.faults import is_users
from noisesweep.engine.starting import starting_digest

_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


@cache
def _listen() -> None:
    """Once, since Python cannot take such a hook off again."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (files := _opened.get()) is not None and not isinstance(arguments[0], int):
            files.add(Path(os.path.normpath(os.fsdecode(arguments[0]))))

    sys.addaudithook(hook)


@contextmanager
def _watching() -> Iterator[set[Path]]:
    _listen()
    token = _opened.set(files := set[Path]())
    try:
        yield files
    finally:
        _opened.reset(token)


def files_of(group: str, plugin: Path, cells: Iterable[Cell]) -> dict[str, Path]:
    """By their paths from the plugin's folder in a copy of conf/, where it will find them."""
    with _watching() as opened:
        code = find_code(group, str(plugin))
        for cell in cells:
            starting_digest(cell.setup, group)
    files = {plugin.name: plugin}
    for name, file in ((name, Path(file)) for name, file in code.imports):
        files["/".join([*name.split(".")[: None if file.stem == "__init__" else -1], file.name])] = file
    # A module finds its data from its own place, which may differ in the copy.
    folders = {file.parent: Path(name).parent for name, file in reversed(files.items())}
    for file in sorted(opened):
        if (
            file.suffix in (".py", ".pyc")
            or not is_users(str(file.absolute()))
            or Path(sys.prefix) in file.parents
        ):
            continue
        if file.parts[0] == "conf":
            files[Path("..", *file.parts[1:]).as_posix()] = file
        elif homes := [folder for folder in folders if folder in file.parents]:
            home = max(homes, key=lambda folder: len(folder.parts))
            files[(folders[home] / file.relative_to(home)).as_posix()] = file
        elif plugin.parent.name == group and plugin.parents[1] in file.parents:
            files[Path("..", file.relative_to(plugin.parents[1])).as_posix()] = file
        else:
            logging.getLogger("noisesweep").warning(
                "The report's conf/ lacks %s, which %s reads. Keep it beside that file, found by __file__.",
                *(file, plugin.name),
            )
    return files
