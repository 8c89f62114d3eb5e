"""The declared keys, for `--help`. `python -m noisesweep.cli.keys` prints the reference page's table."""

import math

from noisesweep.config.groups import PACKAGES
from noisesweep.config.reporting.declared import KEYS, NAMED
from noisesweep.config.settings import SETTINGS, shipped
from noisesweep.setting import Setting

_OF_THE_REPORT = KEYS | NAMED


def _shown(value: object) -> str:
    if isinstance(value, bool | None):
        return {True: "true", False: "false", None: "null"}[value]
    return (
        f"{value:g}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)
    )


def _allowed(setting: Setting) -> str:
    if setting.choices or setting.rule.kind in (bool, str):
        return ", ".join(setting.choices) or {bool: "true, false", str: "a file"}[setting.rule.kind]
    bounded = setting.high < math.inf
    return "whole, " * (setting.rule.kind is int and not setting.fractions) + (
        f"{_shown(setting.low)} to {_shown(setting.high)}" if bounded else "any"
    )


def _owners(key: str) -> str:
    """The parts that use it, unless most of a group's do."""
    for group in PACKAGES.keys() - {"noise"}:
        parts = shipped(group)
        names = [
            name
            for name, part in parts.items()
            if any(s.key(group) == key for s in getattr(part, "SETTINGS", []))
        ]
        if 0 < len(names) <= len(parts) / 2:
            return f" ({', '.join(names)})"
    return ""


def help_lines() -> list[str]:
    entries = {
        f"{key}={_shown(s.default).replace(',', '')}": s.meaning + _owners(key) for key, s in SETTINGS.items()
    }
    entries |= {f"report.{name}": key.meaning for name, key in _OF_THE_REPORT.items()}
    return [f"  {entry:<33}{meaning}" for entry, meaning in entries.items()]


def reference_table() -> str:
    rows = [
        (f"`{key}`", _shown(s.default), _allowed(s), s.meaning + _owners(key)) for key, s in SETTINGS.items()
    ]
    rows += [
        (f"`report.{name}`", _shown(key.default), key.allowed, key.meaning)
        for name, key in _OF_THE_REPORT.items()
    ]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in [("key", "default", "range", "meaning"), ("---",) * 4, *rows]
    )


if __name__ == "__main__":
    print(reference_table())
