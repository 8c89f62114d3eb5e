"""A study: blocks of axes, each a Cartesian product, which the command line can narrow."""

from dataclasses import dataclass, field
from typing import Any

from noisesweep.config.library import Library, beside, flatten
from noisesweep.config.overrides import Axes
from noisesweep.errors import NoisesweepError
from noisesweep.rules import TEXT, Rule, checked

RULES = {"description": TEXT, "report": TEXT, "settings": Rule(dict), "blocks": Rule(list)}


@dataclass(frozen=True)
class Study:
    name: str | None = None
    description: str = ""
    report: str | None = None  # its own layout, if it has one
    blocks: list[Axes] = field(default_factory=lambda: [{}])

    def axis(self, key: str) -> list[Any]:
        """The values that the study gives a key."""
        return [value for block in self.blocks for value in block.get(key, [])]


def load_study(library: Library, name: str) -> Study:
    option = library.option("study", name)
    content = checked(RULES, option.content, str(option.file))
    if not (content.get("settings") or content.get("blocks")):
        raise NoisesweepError(f"{option.file}: a study needs settings, blocks or both")
    blocks = []
    for block in content.get("blocks") or [{}]:
        own = flatten(Rule(dict).check(f"{option.file}: a block", block))
        values = beside(option.file, flatten(content.get("settings", {})) | own)
        blocks.append({key: value if isinstance(value, list) else [value] for key, value in values.items()})
        if empty := [key for key, values in blocks[-1].items() if not values]:
            raise NoisesweepError(f"{option.file}: {empty[0]} has no values")
    return Study(name, content.get("description", ""), content.get("report"), blocks)
