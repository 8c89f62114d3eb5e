"""From each layer's `report.` keys, in any of their forms, to one tree of checked values."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noisesweep.config.interpolation import is_pending
from noisesweep.config.layers import Values
from noisesweep.config.library import blaming
from noisesweep.config.reporting import values
from noisesweep.config.reporting.declared import CONTRAST, FIGURE, KEYS, SECTIONS
from noisesweep.errors import NoisesweepError, nearest, one_of
from noisesweep.files import load_yaml

Place = tuple[str, ...]  # a key in its parts, of which a name may hold dots
Found = Iterator[tuple[Place, Any]]
Fill = Callable[[str, Any], Any]
Tree = dict[str, Any]  # of trees and entries

ANY_KEY = "?"  # in `compare`, before a number: the sweep's values say which key is meant
_VERSUS = re.compile(r"(?:(\S+?) *= *)?(.+?) +(?:vs\.?|versus) +(.+)", re.I)
_FIELDS = {"figures": (*FIGURE, "where"), "contrasts": (*CONTRAST, "where", "compare")}


@dataclass(frozen=True)
class Given:
    """The keys of one file or, with no file, of the command line."""

    values: Values
    file: Path | None = None
    narrowed: bool = False  # whether the sweep may be another than the one that they were written for
    general: bool = False  # whether they may speak of files that this sweep does not read

    def blaming(self) -> AbstractContextManager[None]:
        return blaming(self.file) if self.file else nullcontext()


@dataclass(frozen=True)
class Entry:
    key: str
    value: Any
    given: Given


def gathered(layers: Sequence[Given], fill: Fill) -> Tree:
    """Each layer over those before it, key by key. A list, or null, replaces all beneath its key."""
    tree: Tree = {}
    for given in layers:
        with given.blaming():
            reader = _Reader(fill, is_file=given.file is not None)
            found = [each for key, value in given.values.items() for each in reader.read(key, value)]
        for place, value in sorted(found, key=lambda each: each[1] != {}):
            branch = tree
            for name in place[:-1]:
                branch = branch.setdefault(name, {})
            key = ".".join(("report", *place))
            if value is _KEEP:
                branch.setdefault(place[-1], {})
            elif value is _DROP:
                if branch.pop(place[-1], None) is None and len(place) == 2 and place[0] in _FIELDS:
                    with given.blaming():
                        raise NoisesweepError(
                            f"{key} is null, but there is none to drop{nearest(place[1], branch)}"
                        )
            else:
                branch[place[-1]] = {} if value == {} else Entry(key, value, given)
    return tree


_DROP, _KEEP = object(), object()


def _place(key: str) -> Place:
    rest = key.lstrip("+").partition(".")[2]
    section, _, name = rest.partition(".")
    if not rest or rest in KEYS or rest in SECTIONS:
        return tuple(filter(None, [section, name]))
    if name and section in ("labels", "colors"):
        return section, name
    if name and section in _FIELDS:
        fields = "|".join(_FIELDS[section])
        found = re.fullmatch(rf"(.+?)\.(where|compare)\.(.+)|(.+)\.({fields})", name)
        if found and found[2] in (None, *_FIELDS[section]):
            return section, *filter(None, found.groups())
        return section, name
    known = {*KEYS, *SECTIONS} - {"recovery"}
    raise NoisesweepError(
        f"{key}: no such key; `report` has {one_of(rest if section == 'recovery' else section, known)}"
    )


def _structure(key: str, text: str) -> Any:
    """YAML, which also takes Hydra's {a:b}, and a colour's # with no quotes."""
    marks = r""""(?:\\.|[^"\\])*"|'[^']*'|\b(?:tab|xkcd):|(?P<colon>:)|(?P<colour>#\w+)"""
    return load_yaml(
        re.sub(marks, lambda m: ": " if m["colon"] else f'"{m[0]}"' if m["colour"] else m[0], text), key
    )[0]


@dataclass(frozen=True)
class _Reader:
    fill: Fill
    is_file: bool

    def read(self, key: str, value: Any) -> Found:
        return self._at(_place(key), value)

    def _at(self, place: Place, value: Any) -> Found:
        key = ".".join(("report", *place))
        value = self.fill(key, value) if is_pending(value) and not _holds_mappings(value) else value
        match place:
            case ("labels" | "colors", _) if value is None and self.is_file:
                raise NoisesweepError(f"{key} has no value; put one that has a # or a comma in quotes")
            case ("labels" | "colors", name) if isinstance(value, dict):
                for more, each in value.items():
                    yield from self._at((place[0], f"{name}.{more}"), each)
            case ("labels" | "colors" as section, _):
                read = values.text if section == "labels" else values.colour
                yield place, None if value is None else read(key, value)
            case _ if ".".join(place) in KEYS:
                yield place, _DROP if value is None else KEYS[".".join(place)].read(key, value)
            case (_, _, "where" | "compare", _) if not isinstance(value, dict):
                yield place, _listed(key, value, pair=place[2] == "compare")
            case (_, _, field) if field in FIGURE:
                yield place, None if value is None else FIGURE[field].read(key, value)
            case _:
                yield from self._section(place, key, value)

    def _section(self, place: Place, key: str, value: Any) -> Found:
        if isinstance(value, str) and re.match(r"\{|\[\s*[{\]]", value):
            value = _structure(key, value)
        match place, value:
            case (section, name), dict() if not value and section in _FIELDS:
                yield place, _KEEP
            case _, dict():
                for name, each in value.items():
                    yield from self.read(f"{key}.{name}", each)
            case (), None | str():
                yield from self._at(("layout",), value)
            case _, None:
                yield place, {} if len(place) == 1 else _DROP
            case (("contrasts",), str() | list()) | (("figures",), list()):
                yield place, {}
                yield from self._by_name(place[0], key, values.items(value))
            case (("contrasts", name) | ("contrasts", name, "compare"), str()) if _VERSUS.fullmatch(value):
                yield ("contrasts", name, "compare"), {}
                yield from _shorthand(name, value)
            case (section, name), _ if "." in name:
                field = name.rpartition(".")[2]
                raise NoisesweepError(f"{key}: no such key; there are {one_of(field, _FIELDS[section])}")
            case _:
                short = "'sf vs q', or " * (place[:1] == ("contrasts",) and place[-1] != "where")
                raise values.refusal(key, value, f"write {short}its keys one by one, as {key}.<key>=value")

    def _by_name(self, section: str, key: str, listed: list[Any]) -> Found:
        taken = set()
        for item in listed:
            content = dict(item) if isinstance(item, dict) else item
            name = content.pop("name", None) if isinstance(content, dict) else None
            if name is None and section == "figures":
                raise NoisesweepError(f"{key}: each figure of a list needs a name, which its files take")
            if not (isinstance(item, dict) or _VERSUS.fullmatch(str(item))):
                raise values.refusal(key, item, "write two values as 'sf vs q', all in quotes")
            name = _spoken(list(self._at((section, "_"), content))) if name is None else str(name)
            if name in taken:
                raise NoisesweepError(f"{key} has {name} twice; keep one, or give each a name")
            taken.add(name)
            yield (section, name), {}
            yield from self._at((section, name), content)


def _holds_mappings(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_mappings, value)))


def _listed(key: str, value: Any, pair: bool) -> list[Any]:
    found = _VERSUS.fullmatch(value) if pair and isinstance(value, str) else None
    listed = list(found.groups()[1:]) if found else values.items(value)
    if not listed or any(isinstance(each, list | dict) for each in listed) or (pair and len(listed) != 2):
        raise values.refusal(key, value, f"give it {'two values' if pair else 'one value or more'}, as [a,b]")
    return listed


def _shorthand(name: str, text: str) -> Found:
    """sf vs q; sigma=0.3 vs 0; or, for an interaction, sf vs q by 0.3 vs 0."""
    for index, part in enumerate(re.split(r" +(?:by|x|×) +(?=.* v)", text.strip())):
        if not (found := _VERSUS.fullmatch(part)):
            raise values.refusal("report.contrasts", text, "write 'sf vs q', or 'sf vs q by 0.3 vs 0'")
        yield ("contrasts", name, "compare", found[1] or f"{ANY_KEY}{index}"), [found[2], found[3]]


def _spoken(found: list[tuple[Place, Any]]) -> str:
    """A name for a contrast that has none."""
    pairs, conditions = [], []
    for place, value in found:
        if place[2:] == ("metric",) and value:
            conditions.append(value)
        elif len(place) == 4 and place[2] == "compare":
            pairs.append(" vs ".join(map(str, value)))
        elif len(place) == 4:
            conditions.append(f"{place[3]}={','.join(map(str, value))}")
    return " by ".join(pairs) + f" ({', '.join(conditions)})" * bool(conditions)
