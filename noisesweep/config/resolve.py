"""From one point of a sweep to its settings, and from those to a cell."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from noisesweep.config.cell import Cell, settings_of
from noisesweep.config.code import PACKAGES, Code, find_code
from noisesweep.config.folders import SHIPPED, typed_path
from noisesweep.config.library import Library, Values, beside, flatten
from noisesweep.config.settings import BUDGETS, CELL_RULES, GROUPS, JOB_RULES, RULES
from noisesweep.errors import NoisesweepError, one_of
from noisesweep.rules import FLAG, NUMBER, TEXT, Rule
from noisesweep.world.maps import read_map
from noisesweep.world.world import Drawn, Imported, World

# Setting one of a pair replaces the other, wherever that came from.
RIVALS = (BUDGETS, ("env.map", "env.gym"))
NEEDS = {
    "noise.drift": "a map with a D",
    "noise.fold": "noise.sigma above 0",
    "noise.correlation": "noise.sigma above 0",
    "env.gym_options": "env.gym",
    "study": "to be on the command line",
    "hydra/launcher": "to be on the command line",
    "env.step_reward": "a map",
    "env.goal_reward": "a map",
}


@dataclass(frozen=True)
class Resolved:
    cell: Cell
    values: Values  # every key that the point uses, the groups' names included


class Resolver:
    """A setting comes from the first of: `layers` from the last back, a group's file, the protocol,
    the env's presets, and config.yaml."""

    def __init__(self, library: Library) -> None:
        self.library = library
        # Each file is read once, so that all cells see the same content.
        self._code, self._map = cache(find_code), cache(_read_named_map)
        self._imported, self.group_values = cache(Imported), cache(self._group_values)
        self._presets = cache(self._preset_layers)
        self._named: dict[str, Drawn] = {}
        self.known = {*RULES, *GROUPS}

    def resolve(self, *layers: Values) -> Resolved:
        given = {key: value for layer in layers for key, value in layer.items()}
        names = {group: str(given.get(group, self.library.default_options[group])) for group in GROUPS}
        files = [self.group_values(group, names[group]) for group in GROUPS if group != "protocol"]
        values = _merged([*self._presets(names["env"], names["protocol"]), *files, *layers])
        values = {key: canonical(key, value) for key, value in _interpolated(values).items()}
        code = {
            group: self._code(group, values[f"{group}.code"])
            for group in PACKAGES
            if f"{group}.code" in values
        }
        source = self._source(values, names["env"])
        used = self._used(values, code, source)
        settings: Values = {key: values.get(key) for key in used}
        if not any(settings[key] for key in BUDGETS):
            raise NoisesweepError("train.episodes and train.steps are both null; set one")
        world = World(
            source,
            step_reward=settings.get("env.step_reward", 0.0),
            goal_reward=settings.get("env.goal_reward", 0.0),
            temperature=settings["noise.T"],
            drift=settings.get("noise.drift", 0.0),
            slip=settings["noise.slip"],
        )
        own = {group: names[group] for group in ("env", "agent", "perception", "protocol", "noise")}
        if "noise" not in code:
            del own["noise"]  # a preset is only its values
        map_name = self._map_name(values, source)
        others = {key: value for key, value in values.items() if key in RULES and key not in CELL_RULES}
        if isinstance(source, Drawn):
            others.pop("env.gym_options", None)
        return Resolved(Cell(own, settings, code, world, map_name), names | others | settings)

    def _preset_layers(self, env: str, protocol: str) -> list[Values]:
        ours, conventions = self.library.option("env", env), self.library.option("protocol", protocol)
        general = {key: value for key, value in conventions.content.items() if key != "by_env"}
        by_env = Rule(dict).check(f"{conventions.file}: by_env", conventions.content.get("by_env", {}))
        layers = [self.library.everywhere]
        for file, name, tree in (
            (ours.file, "presets", ours.content.get("presets", {})),
            (conventions.file, "protocol", general),
            (conventions.file, env, by_env.get(env, {})),
        ):
            layers.append(flatten(Rule(dict).check(f"{file}: {name}", tree)))
            _check_keys(file, layers[-1], {*CELL_RULES, *JOB_RULES})
        return layers

    def _group_values(self, group: str, name: str) -> Values:
        option = self.library.option(group, name)
        content = {key: value for key, value in option.content.items() if (group, key) != ("env", "presets")}
        values = beside(option.file, flatten(content, f"{group}."))
        allowed = {key for key in RULES if key.startswith(f"{group}.")}
        if group in PACKAGES and (group != "noise" or "noise.code" in values):
            code = self._code(group, TEXT.check(f"{option.file}: code", values.get(f"{group}.code")))
            own = {f"{group}.{name}" for name in settings_of(group, code)}
            if unset := own - {*values, *self.library.everywhere, *RULES}:
                raise NoisesweepError(f"{option.file}: {min(unset)} is in SETTINGS, so it needs a value here")
            allowed = own | {f"{group}.code"} | (allowed if group == "noise" else set())
            self.known |= own
        _check_keys(option.file, values, allowed)
        return values

    def _source(self, values: Values, env: str) -> Drawn | Imported:
        if values.get("env.gym"):
            return self._imported(
                values["env.gym"], json.dumps(values.get("env.gym_options", {}), sort_keys=True)
            )
        if not values.get("env.map"):
            raise NoisesweepError(f"env={env} names neither a map nor a gym environment")
        return self._map(values["env.map"])

    def _map_name(self, values: Values, source: Drawn | Imported) -> str:
        """Short, but enough to tell the worlds of one sweep apart."""
        if isinstance(source, Imported):
            options = ",".join(f"{key}={value}" for key, value in json.loads(source.options).items())
            return f"{source.text}({options})" if options else source.text
        stem = Path(values["env.map"]).stem
        return stem if self._named.setdefault(stem, source) == source else values["env.map"]

    @staticmethod
    def _used(values: Values, code: dict[str, Code], source: Drawn | Imported) -> list[str]:
        lacking = {key for key in CELL_RULES if key.startswith("agent.")}
        if not values["noise.sigma"]:
            lacking |= {"noise.fold", "noise.correlation"}
        if isinstance(source, Imported):
            lacking |= {"env.step_reward", "env.goal_reward"}
        if isinstance(source, Imported) or not any(grid.takes_drift for _, grid in source.phases):
            lacking.add("noise.drift")
        parts = [f"{group}.{name}" for group in code for name in settings_of(group, code[group])]
        return [key for key in dict.fromkeys([*CELL_RULES, *parts]) if key in parts or key not in lacking]


def canonical(key: str, value: Any, where: str = "") -> Any:
    if key in RULES:
        return RULES[key].check(where + key, value)
    if key in GROUPS or key.endswith(".code"):
        return str(value)
    return (FLAG if isinstance(value, bool) else NUMBER).check(where + key, value)


def _check_keys(file: Path, values: Values, allowed: set[str]) -> None:
    for key in values.keys() - allowed:
        raise NoisesweepError(
            f"{file}: {key}={values[key]} is not allowed; it can set {one_of(key, allowed)}"
        )
    for key, value in values.items():
        if "${" not in str(value):
            canonical(key, value, f"{file}: ")


def _merged(layers: list[Values]) -> Values:
    values: Values = {}
    for layer in layers:
        for pair in RIVALS:
            chosen = [key for key in pair if layer.get(key) is not None]
            if len(chosen) > 1:
                raise NoisesweepError(
                    " and ".join(f"{key}={layer[key]}" for key in pair) + " are both set; set one"
                )
            if chosen:
                values = {key: value for key, value in values.items() if key not in pair}
        values |= layer
    return values


def _interpolated(values: Values) -> Values:
    """Fill in `${agent.alpha}` and the like, against the values that finally hold."""
    pending = [key for key, value in values.items() if isinstance(value, str) and "${" in value]
    if not pending:
        return values
    tree = OmegaConf.create()
    try:
        for key in values.keys() - set(GROUPS):
            OmegaConf.update(tree, key, values[key])
        return values | {key: OmegaConf.select(tree, key) for key in pending}
    except OmegaConfBaseException as error:
        raise NoisesweepError(f"{pending[0]}={values[pending[0]]}: {str(error).splitlines()[0]}") from None


def _read_named_map(name: str) -> Drawn:
    path, shipped = typed_path(name), {file.stem: file for file in (SHIPPED / "maps").iterdir()}
    if not path.is_file() and name not in shipped:
        raise NoisesweepError(
            f"env.map={name} is neither a file nor one of our maps: {one_of(name, shipped)}"
        )
    return Drawn(read_map(path if path.is_file() else shipped[name]))
