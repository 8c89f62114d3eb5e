"""What a primary config and its experiments say: defaults, and layers of settings over the groups' files."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from noisesweep.config.defaults import Sheet
from noisesweep.config.groups import GROUPS
from noisesweep.config.hydra_forms import PARAMS
from noisesweep.config.layers import Values, is_launch, merged, outside, within
from noisesweep.config.reporting.words import apart
from noisesweep.errors import NoisesweepError


@dataclass
class Primary:
    """Each list has the weakest first."""

    choices: dict[str, str] = field(default_factory=dict)  # each group's default option
    floor: list[Sheet] = field(default_factory=list)  # what any group's file or preset replaces
    overlays: list[Sheet] = field(default_factory=list)
    params: list[Sheet] = field(default_factory=list)  # overrides as one would type them, by key
    study: list[Sheet] = field(default_factory=list)  # a study written in place
    report: list[Sheet] = field(default_factory=list)  # the `report.` keys of `everywhere`

    @property
    def everywhere(self) -> Values:
        return merged({k: v for k, v in sheet.values.items() if not is_launch(k)} for sheet in self.floor)


def arrange(sheets: list[Sheet], settle: Callable[[Path, Values], Values]) -> Primary:
    primary, before_groups = Primary(), list[Sheet]()
    for index, sheet in enumerate(sheets):
        file, values = sheet.file, sheet.values
        if sheet.is_default and values.keys() <= set(GROUPS):
            ((group, name),) = values.items()
            if not any(group in each.values for each in primary.overlays):
                primary.choices |= {} if name is None else {group: str(name)}
                continue
        folder = sheet.path.rpartition("/")[0].replace("/", ".")
        if folder and values and not outside(values, folder):
            raise NoisesweepError(f"{file}: make its first line `# @package _global_`, or it sets nothing")
        own = settle(file, outside(values, "everywhere", PARAMS))
        if "env.gym" in own and isinstance(own.get("env.gym_options"), dict):
            own["env.gym_options"] = dict(own["env.gym_options"])  # they describe the world whole
        # As in Hydra, a group that comes after `_self_` wins. The env's presets stand in for the other keys.
        later = {group for each in sheets[index + 1 :] if each.is_default for group in each.values}
        weak = {key: value for key, value in own.items() if _group_of(key) in later}
        study = {key: value for key, value in own.items() if key.startswith("study.")}
        strong = {key: value for key, value in own.items() if key not in weak and key not in study}
        floor, report = apart(settle(file, within(values, "everywhere", file)))
        for layers, found in (
            (primary.floor, floor),
            (primary.report, report),
            (before_groups, weak),
            (primary.overlays, strong),
            (primary.params, within(values, PARAMS, file)),
            (primary.study, study),
        ):
            layers += [replace(sheet, values=found)] * bool(found)
    primary.floor += before_groups
    return primary


def _group_of(key: str) -> str | None:
    section, dot, _ = key.partition(".")
    if not dot or section in ("hydra", "study", "tune", "report"):
        return None
    return section if section in GROUPS else "env"
