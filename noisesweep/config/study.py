"""A study: blocks of axes, each a Cartesian product, which the command line can narrow."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from noisesweep.config.layers import Axes, Values, flatten, merged, outside, within
from noisesweep.config.library import IN_PLACE_OF_OURS, Library, Option, blaming
from noisesweep.config.reporting.entries import Given
from noisesweep.config.reporting.words import apart
from noisesweep.errors import NoisesweepError
from noisesweep.rules import FLAG, TEXT, Rule, checked

RULES = {
    "description": TEXT,
    "report": Rule(object),
    "settings": Rule(dict),
    "blocks": Rule(list),
    IN_PLACE_OF_OURS: FLAG,
}


@dataclass(frozen=True)
class Study:
    name: str | None = None
    description: str = ""
    report: str | None = None  # its own layout, if it has one
    blocks: list[Axes] = field(default_factory=lambda: [{}])
    file: Path | None = None
    report_keys: tuple[Given, ...] = ()  # of each file that it builds on, and its own

    def axis(self, key: str) -> list[Any]:
        """The values that the study gives a key."""
        return [value for block in self.blocks for value in block.get(key, [])]


def load_study(library: Library, name: str | None) -> Study:
    """The study of that name, under whatever the primary config writes at `study:`."""
    sheets = [*(library.option("study", name).sheets if name else ()), *library.primary.study]
    if not sheets:
        return Study()
    option = Option(library.option("study", name).file if name else sheets[-1].file, sheets)
    content: Values = {}
    blocks: list[Values] = []
    report_keys: list[Given] = []
    for sheet in sheets:
        own, report = apart(within(sheet.values, "study", sheet.file))
        shaping, more = apart(within(own, "settings", sheet.file))
        if shaping or "blocks" in own:
            report_keys = [replace(given, narrowed=True, general=True) for given in report_keys]
        report_keys.append(Given(report | more, sheet.file))
        own = outside(own, "settings")
        content |= checked(RULES, own, str(sheet.file))
        if "blocks" in own:
            trees = (Rule(dict).check(f"{sheet.file}: a block", block) for block in own["blocks"])
            blocks = [library.settle(sheet.file, flatten(tree, sheet.file)) for tree in trees]
            for key in (key for block in blocks for key in apart(block)[1]):
                raise NoisesweepError(f"{sheet.file}: {key} is not for one block; put it under `report:`")
    settings = library.section(option, "study.settings", "report")
    if name and not (settings or blocks):
        raise NoisesweepError(f"{option.file}: a study needs settings, blocks or both")
    with blaming(option.file):
        axes = [as_axes(option.file, merged(map(_whole, (settings, block)))) for block in blocks or [{}]]
    description = str(library.interpolator.early("description", content.get("description", "")))
    return Study(name, description, None, axes, option.file, tuple(report_keys))


def _whole(values: Values) -> Values:
    """A study's mapping replaces the one beneath it, as one on the command line does."""
    return {key: dict(value) if isinstance(value, dict) else value for key, value in values.items()}


def as_axes(file: Path, values: Values) -> Axes:
    """A list is an axis, unless it is a launcher's setting."""
    axes = {
        key: value if isinstance(value, list) and not key.startswith("hydra.launcher.") else [value]
        for key, value in values.items()
    }
    if empty := [key for key in axes if not axes[key]]:
        raise NoisesweepError(f"{file}: {empty[0]} has no values")
    return axes
