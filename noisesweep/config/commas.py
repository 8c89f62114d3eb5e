"""Noticing a decimal comma, which would otherwise sweep two whole numbers."""

import logging
from typing import Any

from noisesweep.config.layers import rule_of, twin

# Keys whose values are usually fractions, and the largest whole number that one would sweep beside 0.
_USUAL = {"noise.sigma": 1, "noise.reward": 10, "agent.alpha": 0, "agent.alpha_r": 0}


def hint(key: str, values: list[Any]) -> str:
    """What the values would be if every other comma were a point, where they could be."""
    rule = rule_of(key)
    if (rule and rule.kind is not float) or len(values) % 2 or any(type(v) is not int for v in values):
        return ""
    meant = ",".join(f"{whole}.{part}" for whole, part in zip(values[::2], values[1::2], strict=True))
    return f"a comma separates values, so for a decimal write {key}={meant}"


def warn(key: str, values: list[Any], where: str) -> None:
    """Only where a real sweep is the less likely reading."""
    if not (advice := hint(key, values)):
        return
    usual, pairs = (
        _USUAL.get(key, _USUAL.get(twin(key))),
        list(zip(values[::2], values[1::2], strict=True)),
    )
    odd = usual is not None and all(
        part > usual if whole == 0 else part in (5, 25, 75) for whole, part in pairs
    )
    if odd or values[::2].count(0) > 1:
        swept = ", ".join(map(str, dict.fromkeys(values)))
        logging.getLogger("noisesweep").warning("%s%s takes the values %s: %s", where, key, swept, advice)
