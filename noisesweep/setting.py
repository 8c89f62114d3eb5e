"""A setting's one declaration, from which its checks, its help, its reference and its column follow."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from noisesweep.rules import Rule

ALWAYS = ...  # as `neutral`: the setting is in a cell's id whatever its value


@dataclass(frozen=True)
class Setting:
    """A key that can be swept. A plugin writes `Setting(name, default, meaning, low=..., high=...)`."""

    name: str
    default: Any  # its type is the setting's: write 0.0 for a float and 0 for a whole number
    meaning: str
    low: float = -math.inf
    high: float = math.inf
    _: KW_ONLY
    choices: tuple[str, ...] = ()  # compiled code sees the position of the one chosen
    kind: type | None = None  # for a setting that may be null
    fractions: bool = False  # whether a whole number's setting takes these too
    neutral: Any = ALWAYS  # for one added later: the value that changes nothing, and is left out of ids
    needs: str = ""  # the setting of the same part that must be above 0 for this one to apply
    section: str = ""  # of its key, if that is not the part's own group
    column: str = ""  # in the store, if not its name
    read: Callable[[Path], Any] | None = None  # for a file: the part gets, and the id hashes, this array

    @cached_property
    def rule(self) -> Rule:
        kind = self.kind or type(self.default)
        return Rule(kind, self.low, self.high, self.choices, self.kind is not None, self.fractions)

    def key(self, group: str) -> str:
        return f"{self.section or group}.{self.name}"
