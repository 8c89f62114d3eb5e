"""The Python file behind an agent, a noise model or a perception."""

import hashlib
import importlib
import linecache
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from noisesweep.engine.faults import blaming
from noisesweep.errors import NoisesweepError
from noisesweep.files import read_text
from noisesweep.rules import Rule

PACKAGES = {"agent": "agents", "noise": "observation", "perception": "observation"}


@dataclass(frozen=True)
class Code:
    """A built-in module's name, or a plugin's path and the source it had when the sweep began."""

    name: str
    source: str | None = None

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(self.name) if self.source is None else _load(self.name, self.source)

    @property
    def settings(self) -> list[str]:
        return list(getattr(self.module, "SETTINGS", []))


def find_code(group: str, name: str) -> Code:
    if name.endswith(".py"):
        return Code(name, read_text(Path(name)))
    folder = Path(__file__).parent.parent / PACKAGES[group]
    shipped = tuple(file.stem for file in folder.glob("[a-z]*.py"))
    Rule(str, choices=(*shipped, "a file ending in .py")).check(f"{group}.code", name)
    return Code(f"noisesweep.{folder.name}.{name}")


@cache
def _load(path: str, source: str) -> ModuleType:
    # The name is part of a kernel's cache key, so an edit compiles anew.
    module = ModuleType("noisesweep_plugin_" + hashlib.sha256((path + source).encode()).hexdigest()[:16])
    module.__file__, sys.modules[module.__name__] = path, module
    linecache.checkcache(path)
    with blaming([path]):
        exec(compile(source, path, "exec"), module.__dict__)
    names = getattr(module, "SETTINGS", [])
    if not (isinstance(names, list | tuple) and all(str(name).isidentifier() for name in names)):
        raise NoisesweepError(f"{path}: SETTINGS must be a list of names")
    return module
