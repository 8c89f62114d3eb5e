"""Settings by dotted key, and how one layer of them lies over another."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noisesweep.config.groups import GROUPS, PACKAGES
from noisesweep.config.hydra_forms import PARAMS
from noisesweep.config.settings import BUDGETS, LAUNCH_RULES, LAUNCHER_RULES, RULES
from noisesweep.errors import NoisesweepError
from noisesweep.rules import FLAG, NUMBER, TEXT, Rule

Values = dict[str, Any]
Axes = dict[str, list[Any]]  # each key's values; a sweep has several

CHOSEN = (*GROUPS, "study", "hydra/launcher")  # the keys whose value names a file
STORE_KEYS = ("output", "hydra.sweep.dir", "hydra.run.dir")
# Setting one of a pair replaces the other, wherever that came from.
RIVALS = (BUDGETS, ("env.map", "env.gym"), ("tuning.runs", "tuning.per_candidate"))
_ALL_RULES = RULES | {
    f"hydra.launcher.{key}": rule for rules in LAUNCHER_RULES.values() for key, rule in rules.items()
}
_SECTIONS = {part for key in (*_ALL_RULES, f"{PARAMS}.*") for part in key.split(".")[:-1]}
_SECTIONS |= {*GROUPS, "tune", "study", "settings", "presets", "by_env", "everywhere"}
_MAPPINGS = tuple(f".{key}" for key, rule in _ALL_RULES.items() if rule.kind is dict)


class Extension(dict[str, Any]):
    """A mapping in a file, which adds to the one beneath it as it would in Hydra."""


@dataclass(frozen=True)
class Layer:
    """The axes that one file gives, or with no file the command line."""

    axes: Axes
    file: Path | None = None

    @property
    def where(self) -> str:
        return f"{self.file}: " if self.file else ""


def is_group(key: str) -> bool:
    return "." not in key and key not in RULES


def is_path(key: str) -> bool:
    return key.endswith((".map", ".code", ".file"))


def is_launch(key: str) -> bool:
    """Whether it says where the runs are done or kept, and so changes no result."""
    return key in LAUNCH_RULES or key.startswith(("hydra.", "hydra/"))


def rule_of(key: str) -> Rule | None:
    """None for a key that only a plugin could know."""
    if key in CHOSEN or key in STORE_KEYS or key.endswith(".code"):
        return TEXT
    return _ALL_RULES.get(twin(key) if key.startswith("tune.") else key)


def twin(key: str) -> str:
    """policy.beta for tune.policy.beta, agent.alpha for tune.alpha, and the other way about."""
    section, dot, name = key.partition(".")
    if section == "tune" and dot:
        return name if "." in name else f"agent.{name}"
    return f"tune.{key.removeprefix('agent.')}" if dot and section in PACKAGES else key


def canonical(key: str, value: Any, where: str = "") -> Any:
    if key in GROUPS or key.endswith(".code"):
        return str(value)
    rule = RULES.get(key) or (FLAG if isinstance(value, bool) else NUMBER)
    if rule.kind is float and isinstance(value, str) and re.fullmatch(r"-?\d+,\d+", value):
        raise NoisesweepError(
            f"{where}{key}={value} is not allowed: write a decimal with a point, and an axis as a list"
        )
    return rule.check(where + key, value)


def flatten(tree: Mapping[Any, Any], where: object, prefix: str = "") -> Values:
    flat: Values = {}
    for name, value in tree.items():
        key = f"{prefix}{name}"
        if not isinstance(value, Mapping):
            found = {key: value}
        elif f".{key}".endswith(_MAPPINGS):
            found = {key: Extension(value)}
        elif not (value or name in _SECTIONS or prefix.endswith("by_env.")):
            found = {key: {}}  # so that a misspelt section is noticed though it is empty
        else:
            found = flatten(value, where, f"{key}.")
        for twice in found.keys() & flat.keys():
            raise NoisesweepError(f"{where}: {twice} is set twice; keep one")
        flat |= found
    return flat


def within(values: Values, section: str, where: object) -> Values:
    """The keys under a section, without its name."""
    if values.get(section) is not None:
        Rule(dict).check(f"{where}: {section}", values[section])
    return {key[len(section) + 1 :]: value for key, value in values.items() if key.startswith(f"{section}.")}


def outside(values: Values, *sections: str) -> Values:
    return {k: v for k, v in values.items() if not any(f"{k}.".startswith(f"{name}.") for name in sections)}


def merged(layers: Iterable[Values]) -> Values:
    """Each layer over those before it."""
    values: Values = {}
    for layer in filter(None, layers):
        if values.get("env.gym") and (layer.get("env.map") or layer.get("env.gym")) not in (
            None,
            values["env.gym"],
        ):
            values.pop("env.gym_options", None)  # they were another world's
        for pair in RIVALS:
            chosen = [key for key in pair if layer.get(key) is not None]
            if len(chosen) > 1:
                raise NoisesweepError(
                    " and ".join(f"{key}={layer[key]}" for key in pair) + " are both set; set one"
                )
            for key in pair if chosen else ():
                values.pop(key, None)
        for key, value in layer.items():
            extends = isinstance(value, Extension) and isinstance(values.get(key), dict)
            values[key] = type(values[key])(values[key] | value) if extends else value
    return values
