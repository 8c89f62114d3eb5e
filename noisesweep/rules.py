"""What a setting may be, and the one-line refusal when it is not."""

import math
from dataclasses import dataclass
from typing import Any

from noisesweep.errors import NoisesweepError, one_of


@dataclass(frozen=True)
class Rule:
    kind: type
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    optional: bool = False
    fractions: bool = False  # for a whole number that may also have a fraction, and is then a float

    def check(self, key: str, value: Any) -> Any:
        """The value in canonical form: 1 is 1.0 where a float is due, 0.7000000000000001 is 0.7."""
        value = value.item() if getattr(value, "ndim", None) == 0 else value  # NumPy's numbers
        if value is None and self.optional:
            return None
        if self.kind not in (int, float):
            if isinstance(value, self.kind) and (not self.choices or value in self.choices):
                return value
        elif type(value) in (int, float) and self.low <= value <= self.high and abs(value) < 1e300:
            if self.kind is float or self.fractions:
                value = float(f"{value:.12g}") + 0.0
                return int(value) if self.fractions and value.is_integer() else value
            if value == int(value):
                return int(value)
        shown = {None: "null", True: "true", False: "false"}[value] if _is_word(value) else value
        shown = repr(shown) if "\n" in str(shown) else shown
        quoted = ", not text" * (isinstance(value, str) and self.kind is not str)  # "0.5" looks right
        raise NoisesweepError(f"{key}={shown} is not allowed: it must be {self._allowed(value)}{quoted}")

    def _allowed(self, value: Any) -> str:
        if self.choices:
            return f"one of {one_of(str(value), self.choices)}"
        if self.kind not in (int, float):
            return {bool: "true or false", str: "text", dict: "a mapping", list: "a list"}[self.kind]
        noun = "a whole number" if self.kind is int and not self.fractions else "a finite number"
        if self.high < math.inf:
            return f"{noun} from {self.low:,} to {self.high:,}"
        return f"{noun}, at least {self.low:,}" if self.low > -math.inf else noun


def _is_word(value: Any) -> bool:
    return value is None or isinstance(value, bool)


def checked(rules: dict[str, Rule], values: Any, where: str) -> dict[str, Any]:
    """A mapping whose keys are all known and whose values all obey their rules."""
    Rule(dict).check(where, values)
    for key in values:
        if key not in rules:
            raise NoisesweepError(f"{where}: unknown key {key}; the keys are {one_of(str(key), rules)}")
    return {key: rules[key].check(f"{where}: {key}", value) for key, value in values.items()}


FLAG = Rule(bool)
TEXT = Rule(str)
NUMBER = Rule(float)
FRACTION = Rule(float, 0, 1)
TEMPERATURE = Rule(int, 0, 1_000_000, fractions=True)
