"""From one point of a sweep to its settings, and from those to a cell."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from noisesweep.config import noise_keys
from noisesweep.config.cell import Cell, Content
from noisesweep.config.code import Code, find_code
from noisesweep.config.folders import options, typed_path
from noisesweep.config.groups import GROUPS, PACKAGES
from noisesweep.config.interpolation import is_pending
from noisesweep.config.layers import Extension, Values, canonical, merged
from noisesweep.config.library import Library
from noisesweep.config.map_names import MapNames, map_file
from noisesweep.config.settings import (
    BUDGETS,
    CELL_RULES,
    CELL_SETTINGS,
    JOB_RULES,
    PART_SETTINGS,
    RULES,
    SETTINGS,
    TEST_METRICS,
    shipped,
)
from noisesweep.errors import NoisesweepError, one_of
from noisesweep.rules import TEXT, Rule
from noisesweep.world.graph import read_graph
from noisesweep.world.maps import read_map
from noisesweep.world.pomdp import Pomdp, read_pomdp
from noisesweep.world.source import OPTIONAL_KEYS, Source
from noisesweep.world.world import Imported, World

_DEPENDENT = {key: f"{key.split('.')[0]}.{s.needs}" for key, s in CELL_SETTINGS.items() if s.needs}
NEEDS = {
    **{key: f"{needed} above 0" for key, needed in _DEPENDENT.items()},
    **{
        key: f"{group}={name}"
        for group in ("encoding", "perception", "policy")
        for name in shipped(group)
        for key in Code(group, name).settings
    },
    "agent.optimism": "an agent with a discount",
    "noise.drift": "a map with a D",
    "noise.sideways": "a map of more than one row",
    "env.gym_options": "env.gym",
    "env.step_reward": "a map",
    "env.goal_reward": "a map",
}
_OF_THE_TEST = {key for key in CELL_SETTINGS if key.startswith("test.noise.")}
NEEDS |= {
    key: " and ".join(filter(None, ["test.episodes above 0", NEEDS.get(key.removeprefix("test."))]))
    for key in _OF_THE_TEST
}


@dataclass(frozen=True)
class Resolved:
    cell: Cell
    values: Values  # every key that the point uses, the groups' names included
    formulas: Values  # those that refer to others, as they were written


class Resolver:
    """A setting comes from the first of: `layers` from the last back, a group's file, the protocol,
    the env's presets, a POMDP's file, the primary config's `everywhere`, and its declaration."""

    def __init__(self, library: Library, map_names: MapNames | None = None) -> None:
        self.library, self._map_names = library, map_names or MapNames()
        # Each file is read once, so that all cells see the same content.
        self._code, self._file, self._map = cache(find_code), cache(map_file), cache(_drawn)
        self._imported, self.group_values = cache(Imported), cache(self._group_values)
        self._from_files, self.presets = cache(self._files_values), cache(self._preset_layers)
        self._content = cache(_content)
        self.known = {*RULES, *GROUPS}

    def resolve(self, *layers: Values) -> Resolved:
        given = self.library.primary.choices | {
            key: value for layer in layers for key, value in layer.items()
        }
        names = {group: str(given[group]) for group in GROUPS}
        values, formulas = self._values(layers, names)
        code = {
            group: self._code(group, values[f"{group}.code"])
            for group in PACKAGES
            if f"{group}.code" in values
        }
        if not getattr(code["agent"].module, "HAS_POLICY", True):
            del code["policy"]
        if getattr(code["agent"].module, "PERCEIVES", False) and code["perception"].name != "raw":
            raise NoisesweepError(
                f"agent={names['agent']} brings its own perception, so it needs perception=raw,"
                f" not {names['perception']}"
            )
        source = self._source(values, names["env"])
        if isinstance(source, Pomdp):
            values, formulas = self._values(layers, names, source)
            if values["noise.T"] or values["test.noise.T"]:
                raise NoisesweepError("a POMDP has no random moves, so noise.T must be 0; try noise.slip")
        settings = self._settings(values, code, source)
        settings |= noise_keys.of_the_test(values, settings, code.get("noise"))
        noise_keys.check_changes(source, settings, code.get("noise"), NEEDS, str(values.get("env.map")))
        if values["tuning.metric"] in TEST_METRICS and not values["test.episodes"]:
            raise NoisesweepError(f"tuning.metric={values['tuning.metric']} needs test.episodes above 0")
        if not any(settings[key] for key in BUDGETS):
            raise NoisesweepError("train.episodes and train.steps are both null; set one")
        world = World(
            source,
            step_reward=settings.get("env.step_reward", 0.0),
            goal_reward=settings.get("env.goal_reward", 0.0),
            temperature=settings["noise.T"],
            drift=settings.get("noise.drift", 0.0),
            slip=settings["noise.slip"],
            sideways=settings.get("noise.sideways", 0.0),
        )
        own = {group: names[group] for group in ("env", *code, "protocol")}  # a preset is only its values
        map_name = self._map_name(values, source)
        others = {key: value for key, value in values.items() if key in RULES and key not in CELL_RULES}
        others = {key: value for key, value in others.items() if key not in OPTIONAL_KEYS - source.takes}
        written = {
            key: values[key] if isinstance(value, Content) else value for key, value in settings.items()
        }
        file = None if isinstance(source, Imported) else self._file(values["env.map"])
        return Resolved(Cell(own, settings, code, world, map_name, file), names | others | written, formulas)

    def _values(
        self, layers: tuple[Values, ...], names: dict[str, str], pomdp: Pomdp | None = None
    ) -> tuple[Values, Values]:
        from_files = self._from_files(pomdp, *names.values())
        values = merged([from_files, *map(_canonical, layers), names])
        if pending := {key: value for key, value in values.items() if is_pending(value)}:
            filled = self.library.interpolator.filled(values)
            values |= {key: canonical(key, filled[key]) for key in pending}
        return self._with_harmless_options(values, from_files.get("env.gym_options")), pending

    def _files_values(self, pomdp: Pomdp | None, *chosen: str) -> Values:
        names = dict(zip(GROUPS, chosen, strict=True))
        files = [self.group_values(group, names[group]) for group in GROUPS if group != "protocol"]
        presets = self.presets(names["env"], names["protocol"])
        code = [self._code(g, file[f"{g}.code"]) for g in PACKAGES for file in files if f"{g}.code" in file]
        declared = SETTINGS | {
            key: setting for part in code for key, setting in part.settings.items() if setting
        }
        defaults = {key: setting.default for key, setting in declared.items()}
        own = {"agent.gamma": pomdp.file.discount, "env.max_steps": pomdp.cut} if pomdp else {}
        return _canonical(merged([defaults, self.library.primary.everywhere, own, *presets, *files]))

    def _preset_layers(self, env: str, protocol: str) -> list[Values]:
        library = self.library
        world, conventions = library.option("env", env), library.option("protocol", protocol)
        by_env: dict[str, Values] = {env: {}}
        envs = Rule(str, choices=tuple(options("env", library.folders)))
        for key in library.section(conventions, "protocol.by_env"):
            name = max((n for n in envs.choices if f"{key}.".startswith(f"{n}.")), key=len, default=None)
            name = envs.check(f"{conventions.file}: by_env", name or key.partition(".")[0])
            by_env[name] = library.section(conventions, f"protocol.by_env.{name}")
        presets, general = (
            library.section(world, "env.presets"),
            library.section(conventions, "protocol", "by_env"),
        )
        for file, values in (
            (world.file, presets),
            *((conventions.file, v) for v in (general, *by_env.values())),
        ):
            _check_keys(file, values, {*CELL_RULES, *JOB_RULES})
        return [presets, general, by_env[env]]

    def _group_values(self, group: str, name: str) -> Values:
        option = self.library.option(group, name)
        values = self.library.section(option, group, *["presets"] * (group == "env"), prefix=f"{group}.")
        if values.get("env.gym_options") and values.get("env.map"):
            raise NoisesweepError(f"{option.file}: gym_options needs gym, and this env has a map")
        allowed = {key for key in RULES if key.startswith(f"{group}.")}
        if group in PACKAGES and (group != "noise" or "noise.code" in values):
            code = self._code(group, TEXT.check(f"{option.file}: code", values.get(f"{group}.code")))
            own = {key for key in code.settings if key.startswith(f"{group}.")}
            bare = {key for key in own if not code.settings[key]}
            if unset := bare - {*values, *self.library.primary.everywhere}:
                raise NoisesweepError(f"{option.file}: {min(unset)} is in SETTINGS, so it needs a value here")
            # Of the group's other keys, those that no one part of it owns.
            common = {
                k for k in allowed if group == "noise" or k not in PART_SETTINGS or PART_SETTINGS[k].section
            }
            allowed = own | {f"{group}.code"} | common
            self.known |= own | {f"test.{key}" for key in own if group == "noise"}
        _check_keys(option.file, values, allowed)
        return values

    def _source(self, values: Values, env: str) -> Source:
        if values.get("env.gym"):
            return self._imported(values["env.gym"], _as_json(values.get("env.gym_options", {})))
        if not values.get("env.map"):
            raise NoisesweepError(f"env={env} names neither a map nor a gym environment")
        return self._map(self._file(values["env.map"]))

    def _with_harmless_options(self, values: Values, former: Values | None) -> Values:
        """A world in the env's place keeps the env's options if they do not change it. They are in its id."""
        if former and values.get("env.gym") and "env.gym_options" not in values:
            with suppress(NoisesweepError):
                own, heir = (self._imported(values["env.gym"], _as_json(given)) for given in ({}, former))
                if own.table_digest == heir.table_digest:
                    return values | {"env.gym_options": dict(former)}
        return values

    def _map_name(self, values: Values, source: Source) -> str:
        """Short, but enough to tell the worlds of one sweep apart."""
        return source.name or self._map_names.name(self._file(values["env.map"]), source)

    def _settings(self, values: Values, code: dict[str, Code], source: Source) -> Values:
        """Those that the cell uses."""
        declared = {key: setting for part in code.values() for key, setting in part.settings.items()}
        lacking = {key for key in PART_SETTINGS if not key.startswith("noise.")} | (
            OPTIONAL_KEYS - source.takes
        )
        lacking |= _OF_THE_TEST
        later = noise_keys.switched_on(source)
        lacking |= {key for key, needed in _DEPENDENT.items() if not (values[needed] or needed in later)}
        if "agent.gamma" not in declared:
            lacking.add("agent.optimism")
        settings = {key: values.get(key) for key in CELL_SETTINGS if key in declared or key not in lacking}
        for key, setting in declared.items():
            if setting and setting.read:
                if not values[key]:
                    raise NoisesweepError(f"{key} is not set: name {setting.meaning}")
                settings[key] = self._content(setting.read, values[key])
            elif setting is not CELL_SETTINGS.get(key) or not setting:
                settings[key] = setting.rule.check(key, values[key]) if setting else values[key]
        return settings


def _as_json(options: Values) -> str:
    return json.dumps(options, sort_keys=True)


def _content(read: Callable[[Path], Any], name: str) -> Content:
    file = typed_path(name)
    return Content.of(file, read(file))


def _canonical(values: Values) -> Values:
    """What is still to be filled in is checked then. An extension must stay one."""
    return {k: v if is_pending(v) or isinstance(v, Extension) else canonical(k, v) for k, v in values.items()}


def _check_keys(file: Path, values: Values, allowed: set[str]) -> None:
    for key in values.keys() - allowed:
        raise NoisesweepError(
            f"{file}: {key}={values[key]} is not allowed; it can set {one_of(key, allowed)}"
        )
    for key, value in values.items():
        if not is_pending(value):
            canonical(key, value, f"{file}: ")


def _drawn(file: Path) -> Source:
    return read_pomdp(file) if file.suffix.lower() == ".pomdp" else read_graph(file) or read_map(file)
