"""The Python behind a part: a built-in module, or a user's file with all that it draws on."""

import hashlib
import importlib
import linecache
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from noisesweep.config.settings import CELL_SETTINGS, shipped
from noisesweep.engine.faults import blaming, is_users
from noisesweep.errors import NoisesweepError
from noisesweep.files import read_text
from noisesweep.hooks import PROTOCOLS
from noisesweep.kernels.fingerprints import reached
from noisesweep.rules import Rule
from noisesweep.setting import Setting

LANGUAGE = 2  # the version of what a plugin's code means
CONSTANTS = "constants"

_modules: dict["Code", ModuleType] = {}
_importing = threading.RLock()


@dataclass(frozen=True)
class Code:
    """A built-in module's name, or a plugin's path and what it consisted of when the sweep began."""

    group: str
    name: str
    source: str | None = None
    helpers: tuple[
        tuple[str, str], ...
    ] = ()  # the source of each file that it calls into, and its constants' hash
    folder: str = ""  # the working folder, from which it may import
    imports: tuple[tuple[str, str], ...] = field(
        default=(), compare=False, repr=False
    )  # the user's modules' files

    @property
    def module(self) -> ModuleType:
        if self.source is None:
            return shipped(self.group)[self.name]
        if self not in _modules and _loaded(self) != self:
            raise NoisesweepError(f"{self.name}: something that it imports has changed since the sweep began")
        return _modules[self]

    @cached_property
    def settings(self) -> dict[str, Setting | None]:
        """By key. A plugin may give a bare name: that of a built-in key, or of one that its YAML sets."""
        entries = getattr(self.module, "SETTINGS", [])
        keys = (
            entry.key(self.group) if isinstance(entry, Setting) else f"{self.group}.{entry}"
            for entry in entries
        )
        return {
            key: entry if isinstance(entry, Setting) else CELL_SETTINGS.get(key)
            for key, entry in zip(keys, entries, strict=True)
        }

    @cached_property
    def _ours(self) -> list[str]:
        """The built-in parts that it is or builds on: by name, since a module cannot be pickled."""
        if self.source is None:
            return [self.module.__name__]
        functions = (f for f in reached(_hooks(self.group, self.module)) if isinstance(f, FunctionType))
        return list(dict.fromkeys(f.__module__ for f in functions if f.__module__.startswith("noisesweep.")))

    def versions(self, config: Mapping[str, Any], noisy: bool) -> dict[str, int]:
        found = {
            name.removeprefix("noisesweep."): version_of(importlib.import_module(name), config, noisy)
            for name in self._ours
        }
        return found | ({} if self.source is None else {"language": LANGUAGE})


def version_of(part: ModuleType, config: Mapping[str, Any], noisy: bool) -> int:
    """Its `VERSION` or, if a change touched only some of its cells, its `version` of a cell's description
    and of whether noise reaches the agent unfiltered."""
    return int(part.version(config, noisy) if hasattr(part, "version") else getattr(part, "VERSION", 1))


def find_code(group: str, name: str) -> Code:
    if name.endswith(".py"):
        return _loaded(Code(group, name, read_text(Path(name)), folder=str(Path.cwd())))
    return Code(
        group, Rule(str, choices=(*shipped(group), "a file ending in .py")).check(f"{group}.code", name)
    )


def _loaded(code: Code) -> Code:
    """Run the plugin afresh, and see what it draws on now."""
    module = ModuleType("noisesweep_plugin_" + hashlib.sha256(repr(code).encode()).hexdigest()[:16])
    module.__file__, sys.modules[module.__name__] = code.name, module
    linecache.checkcache()
    folders = [Path(code.name).resolve().parent, Path(code.folder)]
    with _fresh_imports(folders) as imported, blaming([code.name]):
        exec(compile(str(code.source), code.name, "exec"), module.__dict__)
    entries = getattr(module, "SETTINGS", [])
    if not (isinstance(entries, list | tuple) and all(map(_is_setting, entries))):
        raise NoisesweepError(f"{code.name}: SETTINGS must list names, or Settings of numbers and flags")
    found = replace(code, helpers=_helpers(code, module), imports=tuple(imported.items()))
    _modules[found] = module  # a data file that it read may have changed
    return found


def _is_setting(entry: object) -> bool:
    if isinstance(entry, Setting):
        return entry in CELL_SETTINGS.values() or (
            type(entry.default) in (int, float, bool) and not entry.kind
        )
    return isinstance(entry, str) and entry.isidentifier()


@contextmanager
def _fresh_imports(folders: list[Path]) -> Iterator[dict[str, str]]:
    """Within, the modules in these folders can be imported, and the user's own are read anew.

    What it yields has the files of those afterwards, by name.
    """
    imported: dict[str, str] = {}
    known = set(sys.modules)

    def forget() -> dict[str, ModuleType]:
        places = {name: vars(module).get("__file__") for name, module in list(sys.modules.items()) if module}
        prefixes = tuple(f"{folder}{os.sep}" for folder in folders)
        fresh = (
            name
            for name, file in places.items()
            if (name not in known or str(file).startswith(prefixes)) and is_users(file)
        )
        return {name: sys.modules.pop(name) for name in fresh if not name.startswith(("__", "noisesweep"))}

    with _importing:
        earlier, path, writes = forget(), sys.path, sys.dont_write_bytecode
        # Last, so that conf/agent/copy.py hides no library. A .pyc could outlive a quick edit.
        others = [entry for entry in path if Path(entry).resolve() not in folders]
        sys.path, sys.dont_write_bytecode = [*others, *map(str, folders)], True
        importlib.invalidate_caches()
        try:
            yield imported
        finally:
            imported |= {name: str(module.__file__) for name, module in forget().items()}
            sys.modules.update(earlier)
            sys.path, sys.dont_write_bytecode = path, writes


def _hooks(group: str, module: ModuleType, *without: str) -> list[object]:
    declared = dir(PROTOCOLS[group]) + ["features", "perceive"] * bool(getattr(module, "PERCEIVES", False))
    names = (name for name in declared if not name.startswith("_") and name not in without)
    return [vars(module).get(name) for name in names]


def _helpers(code: Code, module: ModuleType) -> tuple[tuple[str, str], ...]:
    """What `state` and `encode` read shows in what they return, which a cell hashes."""

    def theirs(function: FunctionType) -> bool:
        return not (function.__module__ or "").startswith("noisesweep.")

    functions = (
        part for part in reached(_hooks(code.group, module), theirs) if isinstance(part, FunctionType)
    )
    files = {function.__code__.co_filename for function in functions} - {code.name}
    sources = sorted((Path(file).name, read_text(Path(file))) for file in files if Path(file).is_file())
    compiled = reached(_hooks(code.group, module, "state", "encode", "features"), theirs)
    constants = hashlib.sha256(b"\0".join(part for part in compiled if isinstance(part, bytes)))
    return *sources, (CONSTANTS, constants.hexdigest()[:16])
