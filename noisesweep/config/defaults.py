"""Reading a config and all that its defaults list brings in, file by file."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import MISSING

from noisesweep import limits
from noisesweep.config import hydra_forms
from noisesweep.config.folders import SHIPPED, SUFFIXES, files_in, options
from noisesweep.config.hydra_internals import Heading, in_order
from noisesweep.config.interpolation import is_pending
from noisesweep.config.layers import CHOSEN, Values, flatten
from noisesweep.errors import NoisesweepError
from noisesweep.files import load_yaml, read_text
from noisesweep.rules import Rule

OUR_CONFIG = "_shipped_"  # the path of our config.yaml, which a user's hides
_PACKAGE = re.compile(r"(?:\s*(?:#.*|---)\n)*?\s*#\s*@package[ \t]+(\S+)")
_ENTRY = re.compile(r"(?P<words>(?:(?:override|optional) +)*)/?(?P<group>[^@]*)(?P<package>@.*)?", re.S)


@dataclass(frozen=True)
class Sheet:
    """What one file sets, or one entry of its defaults list that chooses an option."""

    file: Path
    path: str  # the file as a defaults list names it
    values: Values
    is_default: bool = False  # an entry that gives a group its place, rather than overriding it


class Stack(NamedTuple):
    sheets: list[Sheet]  # the weakest first
    groups: set[str]  # the user's own groups that have a place in it


class _Document(NamedTuple):
    file: Path
    heading: Heading
    content: dict[str, Any]


class Reader:
    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self._document = cache(self._read)
        self._choices: dict[str, Sheet] = {}

    def stack(self, defaults: list[Any], partial: bool = False) -> Stack:
        asked: Counter[str] = Counter()

        def heading(path: str) -> Heading | None:
            if path in self._choices:
                return Heading([])
            document = self._document(path)
            asked[path] += 1
            if asked.total() > 2 * limits.DEFAULTS:  # Hydra asks twice for each
                raise NoisesweepError(
                    f"the defaults lists bring in over {limits.DEFAULTS} configs:"
                    f" does {asked.most_common(1)[0][0]} build on itself?"
                )
            return document.heading if document else None

        order = in_order(defaults, heading, partial)
        return Stack([self._sheet(path, package) for path, package in order.packages], order.groups)

    def _sheet(self, path: str, package: str) -> Sheet:
        if path in self._choices:
            return self._choices[path]
        document = self._document(path)
        assert document
        return Sheet(document.file, path, flatten(document.content, document.file, package and f"{package}."))

    def _file(self, path: str) -> Path | None:
        if path == OUR_CONFIG:
            return SHIPPED / "config.yaml"
        group, _, name = path.rpartition("/")
        files = [
            f for f in files_in(group, self.folders) if name in (f.stem, *(f.stem + s for s in SUFFIXES))
        ]
        if len(files) > 1 and files[0].parent == files[1].parent:
            raise NoisesweepError(f"{files[0]} and {files[1].name} have one name; rename one")
        # A namesake of one of our options is an unchanged copy, whose maps may not have come along.
        return files[0 if group in ("", "study") else -1] if files else None

    def _read(self, path: str) -> _Document | None:
        if not (file := self._file(path)):
            return None
        text = read_text(file)
        content = load_yaml(text, str(file))[0]
        if not isinstance(content, dict | None):
            raise NoisesweepError(f"{file}: it must hold keys and their values")
        content = content or {}
        entries = Rule(list, optional=True).check(f"{file}: defaults", content.pop("defaults", None)) or []
        if len(entries) > limits.DEFAULTS:
            raise NoisesweepError(f"{file}: its defaults list has over {limits.DEFAULTS} entries")
        if is_pending(entries):
            raise NoisesweepError(f"{file}: a defaults list takes no ${{…}}; name the option itself")
        if not any(path.startswith(f"{group}/") for group in CHOSEN):
            entries = sorted(
                filter(None, (self._entry(file, path, each) for each in entries)), key=_is_override
            )
        header = _PACKAGE.match(text)
        package = header[1] if header and header[1] != "_group_" else None
        return _Document(file, Heading(entries, package), content)

    def _entry(self, file: Path, path: str, entry: Any) -> Any:
        """Our groups' files differ from cell to cell, so Hydra gets only a marker of where one was chosen."""
        if entry in ("config", "/config", "config.yaml") and path == "config":
            return OUR_CONFIG
        if isinstance(entry, str) and (parts := entry.lstrip("/").rpartition("/"))[0] in CHOSEN:
            entry = {parts[0]: parts[2]}
        if not (isinstance(entry, dict) and len(entry) == 1):
            return entry
        ((key, name),) = entry.items()
        written = _ENTRY.fullmatch(key)
        assert written
        group = written["group"]
        if group not in CHOSEN:
            hydra_forms.check(group, name, f"{file}: ")
            return None if group.startswith("hydra/") else entry
        if written["package"] or "optional" in written["words"]:
            raise NoisesweepError(f"{file}: `{key}` is not allowed; write `override /{group}: {name}`")
        if isinstance(name, list):
            raise NoisesweepError(f"{file}: {group} takes one option; sweep it under hydra.sweeper.params")
        name = name.removesuffix(".yaml") if isinstance(name, str) else name
        if name not in (None, MISSING):
            Rule(str, choices=tuple(options(group, self.folders))).check(f"{file}: {group}", str(name))
        marker = f"_choice_{len(self._choices)}"
        self._choices[marker] = Sheet(file, path, {group: name}, is_default=not written["words"])
        return f"/{marker}"


def _is_override(entry: Any) -> bool:
    """Hydra wants these last."""
    return isinstance(entry, dict) and any(key.startswith("override ") for key in entry)
