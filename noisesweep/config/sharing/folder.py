"""A `conf/` that gives a plan's rows anywhere: a study, and each file of the user's that it needs."""

import itertools
import posixpath
import shlex
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from noisesweep.config.cell import Cell
from noisesweep.config.folders import options, typed_path
from noisesweep.config.groups import GROUPS
from noisesweep.config.layers import RIVALS, Values, is_path, merged
from noisesweep.config.library import IN_PLACE_OF_OURS, Library, Option
from noisesweep.config.map_names import map_file, shipped_maps
from noisesweep.config.plan import Plan
from noisesweep.config.resolve import Resolver
from noisesweep.config.settings import SETTINGS
from noisesweep.config.sharing import plugins
from noisesweep.config.sharing.blocks import WORLD, factored
from noisesweep.config.sharing.report import as_mapping
from noisesweep.config.sharing.text import as_yaml, literal


def conf_files(plan: Plan) -> dict[str, bytes]:
    """By their paths from the report's folder."""
    folder = _Folder([job.cell for job in plan.jobs])
    settings, blocks = factored(_without_defaults([folder.carried(point) for point in plan.points]))
    report = {"layout": plan.study.report} | as_mapping(plan.report) | {"name": None}  # it is the study's
    study = {
        "description": literal(plan.study.description),
        IN_PLACE_OF_OURS: plan.name.lower() in _ours("study"),
        "settings": settings,
        "blocks": blocks,
        "report": {key: value for key, value in report.items() if value is not None},
    }
    heading = f"# In the folder that holds conf/, run: noisesweep {shlex.quote(f'study={plan.name}')}\n"
    text = heading + as_yaml([{key: value for key, value in study.items() if value}])
    files = folder.files | {f"study/{plan.name}.yaml": text.encode(errors="replace")}
    return {f"conf/{name}": data for name, data in files.items()}


@cache
def _ours(group: str) -> set[str]:
    return set(options(group, []))


def _rank(key: str) -> tuple[int, str]:
    """Tuned keys keep their order, which is that of a search's candidates."""
    return (2, "") if key.startswith("tune.") else (key not in GROUPS, key)


class _Folder:
    """The user's files, by their paths in conf/. An option of theirs keeps its name, which is in the ids."""

    def __init__(self, cells: list[Cell]) -> None:
        self.files: dict[str, bytes] = {}
        self._map_names, self._path = {cell.map_name for cell in cells}, cache(self._copied)
        self._options: dict[tuple[str, str], list[Cell]] = {}
        for cell in cells:
            for option in cell.names.items():
                self._options.setdefault(option, []).append(cell)
        for (group, name), using in self._options.items():
            if name not in _ours(group):
                text = "# The study holds the settings.\n" + as_yaml([self._option(group, using)])
                self.files[f"{group}/{name}.yaml"] = text.encode()

    def carried(self, point: Values) -> Values:
        """With its paths from the study's folder, and without a preset's name: it has the values."""
        return {
            key: self._paths(key, value) if is_path(key) else value
            for key, value in sorted(point.items(), key=lambda item: _rank(item[0]))
            if key not in GROUPS or (key, value) in self._options
        }

    def _option(self, group: str, cells: list[Cell]) -> Values:
        if not (code := cells[0].code.get(group)):
            return {}
        if code.source is None:
            return {"code": code.name}
        plugin = Path(code.name)
        parts = {name: file.read_bytes() for name, file in plugins.files_of(group, plugin, cells).items()}
        undeclared = [key for key, setting in code.settings.items() if not setting]
        place = posixpath.relpath(f"{self._put(group, parts)}/{plugin.name}", group)
        return {"code": place} | {key.partition(".")[2]: cells[0][key] for key in undeclared}

    def _paths(self, key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._paths(key, each) for each in value]
        return value and self._path(value, key == "env.map")

    def _copied(self, name: str, is_map: bool) -> str:
        file = map_file(name) if is_map else typed_path(name)
        if file == shipped_maps().get(file.stem):
            return file.stem
        # Maps with one file name are known by as many of their folders as tell them apart.
        namesakes = (each for each in self._map_names if is_map and Path(each).name.startswith(file.stem))
        depth = max((each.count("/") for each in namesakes), default=0)
        tail = "/".join(file.parts[file.is_absolute() :][-1 - depth :])
        home = "matrices" if not is_map else "maps/own" if file.stem.lower() in shipped_maps() else "maps"
        return f"../{self._put(home, {tail: file.read_bytes()})}/{tail}"

    def _put(self, home: str, files: Mapping[str, bytes]) -> str:
        """In that folder or, if other files have their names there, in a numbered one within it."""
        taken = {name.casefold(): (name, data) for name, data in self.files.items()}  # as on Windows
        for folder in itertools.chain([home], (f"{home}/{number}" for number in itertools.count(2))):
            placed = {posixpath.normpath(f"{folder}/{name}"): data for name, data in files.items()}
            if all(taken.get(item[0].casefold(), item) == item for item in placed.items()):
                break
        self.files |= placed
        return folder


class _Shipped(Library):
    """Our files, with any option of the user's as empty as `_Folder` writes it."""

    def option(self, group: str, name: Any) -> Option:
        return super().option(group, name) if name in _ours(group) else Option(Path(), [])


def _without_defaults(points: list[Values]) -> list[Values]:
    """Without the keys that our files give every point anyway. A POMDP brings defaults of its own."""
    resolver = Resolver(_Shipped([]))
    choices, declared = resolver.library.primary.choices, {key: s.default for key, s in SETTINGS.items()}

    @cache
    def defaults(*chosen: str) -> Values:
        names = dict(zip(GROUPS, chosen, strict=True))
        ours = [
            (group, name) for group, name in names.items() if name in _ours(group) and group != "protocol"
        ]
        files = [resolver.group_values(*option) for option in ours]
        values = merged([declared, *resolver.presets(names["env"], names["protocol"]), *files, choices])
        return values | ({"env.map": Path(values["env.map"]).stem} if "env.map" in values else {})

    needed = {"env", "agent"}
    for point in points:
        usual = defaults(*((choices | point)[group] for group in GROUPS))
        needed |= {key for key, value in point.items() if value != usual.get(key, ...)}
        name = point.get("env.map", "")
        if shipped_maps().get(name, Path(name)).suffix.lower() == ".pomdp":
            needed |= {"agent.gamma", "env.max_steps"}
    for together in (*map(set, RIVALS), WORLD):
        needed |= together if needed & together else set()
    return [
        {k: v for k, v in point.items() if k in needed and not _is_replaced(k, point)} for point in points
    ]


def _is_replaced(key: str, point: Values) -> bool:
    return any(point.get(other) for pair in RIVALS if key in pair for other in pair if other != key)
