"""A cell: one point of a sweep, with everything that decides its runs."""

import hashlib
import json
import keyword
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from noisesweep import engine, limits, noises
from noisesweep.config.code import Code
from noisesweep.config.groups import NEUTRAL_PARTS, PACKAGES
from noisesweep.config.settings import CELL_SETTINGS, cell_columns, column
from noisesweep.engine.setup import Part, Setup, Test
from noisesweep.engine.starting import starting_digest
from noisesweep.perceptions import pomdp_model, true_model
from noisesweep.policies import epsilon_greedy
from noisesweep.setting import ALWAYS, Setting
from noisesweep.world.pomdp import pairs_of
from noisesweep.world.world import World

SPELLINGS = PACKAGES | {
    "perception": "observation"
}  # of a built-in part's package in an id, which never changes
UNIFORM = Part("policy", epsilon_greedy, {setting.name: 1.0 for setting in epsilon_greedy.SETTINGS})


def _digest(value: Any, length: int) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


class Content(str):
    """A setting that names a file. It reads as the file's name, and counts in an id as its content."""

    array: Any
    digest: str
    file: Path

    @classmethod
    def of(cls, file: Path, array: Any) -> Self:
        digest = hashlib.sha256(str(array.shape).encode() + array.tobytes()).hexdigest()[:16]
        content = cls(f"{file.name}@{digest[:6]}")
        content.array, content.digest, content.file = array, digest, file
        return content


@dataclass(frozen=True, eq=False)
class Cell:
    names: Mapping[str, str]  # the option chosen in each group; for noise, only if it is a plugin
    settings: Mapping[str, Any]  # by key; one that the cell lacks is left out
    code: Mapping[str, Code]  # by group
    world: World
    map_name: str  # for people: two files that hold the same map give the same cell
    map_file: Path | None = None

    @cached_property
    def lineage(self) -> str:
        """What stays the same under a new version or an edited plugin. What is neutral is left out."""
        names = {group: name for group, name in self.names.items() if name != NEUTRAL_PARTS.get(group)}
        shipped = {
            group: f"noisesweep.{SPELLINGS[group]}.{code.name}"
            for group, code in self.code.items()
            if code.source is None and code.name != NEUTRAL_PARTS.get(group)
        }
        settings = {
            key: value.digest if isinstance(value, Content) else value
            for key, value in self.settings.items()
            if key not in CELL_SETTINGS or value != CELL_SETTINGS[key].neutral or key in self._taken_over
        }
        source = self.world.source
        # A test's paths are not stored, so its regions cannot be worked out later as a rollout's can.
        regions = self.world.regions if self["test.episodes"] else ()
        return _digest([names, settings, shipped, source.text, source.details, *regions], 14)

    @cached_property
    def _taken_over(self) -> set[str]:
        """The keys, such as agent.optimism, that a plugin lists as its own. The engine leaves them to it."""
        listed = {key for code in self.code.values() if code.source for key in code.settings}
        return {key for key in listed & CELL_SETTINGS.keys() if CELL_SETTINGS[key].neutral is not ALWAYS}

    @cached_property
    def plugins(self) -> dict[str, str]:
        """The user's own parts: each one's source under its group, and all that it draws on."""
        found: dict[str, str] = {}
        for group, code in self.code.items():
            if code.source is not None:
                found |= {group: code.source} | {f"{group}: {name}": text for name, text in code.helpers}
                found[f"{group}: start"] = starting_digest(self.setup, group)
        return found

    @property
    def part_versions(self) -> dict[str, int]:
        """Of the built-in code that it uses."""
        codes, noisy = [*self.code.values(), *self._built_in_noises], self._training.is_noisy
        return {name: n for code in codes for name, n in code.versions(self.description, noisy).items()}

    @property
    def versions(self) -> dict[str, int]:
        """Of whatever it uses that is past its first version."""
        return self.world.versions | {name: n for name, n in self.part_versions.items() if n > 1}

    @cached_property
    def id(self) -> str:
        revised = [self.versions] if self.versions else []
        return f"{self.lineage}-{_digest([engine.VERSION, self.plugins, *revised], 8)}"

    @cached_property
    def description(self) -> dict[str, Any]:
        """Its names and settings, each under the key that sets it."""
        return {**self.names, "env.map": self.map_name, **self.settings}

    def __getitem__(self, key: str) -> Any:
        """A name or a setting; None if the cell lacks it."""
        return self.description.get(key)

    @property
    def params(self) -> dict[str, Any]:
        """The settings that only plugins know."""
        return {k: v for k, v in self.settings.items() if k not in CELL_SETTINGS or k in self._taken_over}

    @property
    def columns(self) -> dict[str, Any]:
        """What each of its runs' rows says of it, under the names of `cell_columns`."""
        source = self.world.source
        return {
            **{name: entry.absent for name, entry in cell_columns().items()},
            **{column(key): value for key, value in self.settings.items() if key in CELL_SETTINGS},
            **{name: self[name] for name in self.names if name != "noise"},
            "cell": self.id,
            "engine": engine.VERSION,
            "map": source.text,
            "map_name": self.map_name,
            "map_details": source.details,
            "noise_model": self["noise"],
            "max_steps": self.cut,
            "safety_cut": self.safety_cut,
            "params": json.dumps(self.params, sort_keys=True),
        }

    @property
    def safety_cut(self) -> bool:
        return self["env.max_steps"] is None and self["train.episodes"] is not None

    @property
    def cut(self) -> int | None:
        return limits.SAFETY_CUT if self.safety_cut else self["env.max_steps"]

    @property
    def exact_filter(self) -> bool:
        """Whether its noise is all of one of the kinds that perception=true_model allows for."""
        other = any(self.by_phase("noise.fold") + self.by_phase("noise.correlation")) or "noise" in self.code
        return not other and [code.name for code in self._built_in_noises] in ([], ["gaussian"], ["spikes"])

    def by_phase(self, key: str) -> list[Any]:
        """A `noise.` setting in each phase of the task."""
        return [
            dict(phase.noise).get(key.removeprefix("noise."), self[key]) for phase in self.world.conditions
        ]

    @property
    def _built_in_noises(self) -> list[Code]:
        """Those that are on in some phase."""
        return [
            code for key, code in _NOISES.items() if any(self.by_phase(key)) and key not in self._taken_over
        ]

    @property
    def test_noise(self) -> dict[str, Any]:
        """The `noise.` keys that its test sets."""
        given = ((key, value) for key, value in self.settings.items() if key.startswith("test.noise."))
        return {key.removeprefix("test."): value for key, value in given if value is not None}

    @property
    def test_cut(self) -> int:
        return int(self["env.max_steps"] or self["train.rollout_steps"])

    @cached_property
    def as_tested(self) -> "Cell":
        """With its test's noise in every phase, and no test."""
        world = self.world.under(
            {key.removeprefix("noise."): value for key, value in self.test_noise.items()}
        )
        return replace(self, settings={**self.settings, **self.test_noise, "test.episodes": 0}, world=world)

    @property
    def setup(self) -> Setup:
        training = self._training
        if not self["test.episodes"]:
            return training
        tested = replace(self.as_tested._training, force_linear=not training.tabular)
        own = self.code["noise"].settings if "noise" in self.code else None
        same = own is not None and all(self.by_phase(key) == self.as_tested.by_phase(key) for key in own)
        return replace(training, test=Test(self["test.episodes"], self.test_cut, tested, same))

    @property
    def _training(self) -> Setup:
        parts = {group: self._part(code) for group, code in self.code.items()}
        if parts["agent"].declares("PERCEIVES"):
            parts["perception"] = replace(parts["agent"], group="perception")
        plugin = [parts["noise"]] if "noise" in parts else []
        return Setup(
            world=self.world,
            encoding=parts["encoding"],
            noises=(*map(self._part, self._built_in_noises), *plugin),
            perception=parts["perception"],
            agent=parts["agent"],
            policy=parts.get("policy", UNIFORM),
            optimism=0.0 if "agent.optimism" in self._taken_over else self["agent.optimism"] or 0.0,
            reward_noise=self["noise.reward"],
            cut=self.cut,
            episodes=self["train.episodes"],
            steps=self["train.steps"],
            checkpoints=self["train.checkpoints"],
            rollout_steps=self["train.rollout_steps"],
        )

    def _part(self, code: Code) -> Part:
        settings, lent, changing = {}, [], {}
        for key, setting in code.settings.items():
            section, _, name = key.partition(".")
            if setting and setting.section and code.group == section:
                continue  # an agent that lists epsilon gets the policy's, like any other
            field = name + "_" * keyword.iskeyword(name)
            settings[field] = _as_compiled(setting, self[key])
            if section == "noise" and len(set(values := self.by_phase(key))) > 1:
                changing[field] = [_as_compiled(setting, value) for value in values]
            lent += [name] * (section != code.group)
        module = pomdp_model if code.module is true_model and pairs_of(self.world.source) else code.module
        phases = tuple(dict(zip(changing, row, strict=True)) for row in zip(*changing.values(), strict=True))
        return Part(code.group, module, settings, code.source is not None, tuple(lent), phases)


_NOISES = {
    f"noise.{module.SETTINGS[0].name}": Code("noise", module.__name__.rpartition(".")[2])
    for module in noises.BUILT_IN
}


def _as_compiled(setting: Setting | None, value: Any) -> Any:
    """Always of one type: a choice is its position, and what is null is 0."""
    if isinstance(value, Content):
        return value.array
    if setting and setting.choices:
        return setting.choices.index(value)
    if setting:
        return setting.rule.kind() if value is None else setting.rule.kind(value)
    return float(value) if type(value) is int else value
