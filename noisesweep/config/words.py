"""From the Python API's mappings to the words that one would type, so that every sweep has a command."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from noisesweep import limits
from noisesweep.config import hydra_forms
from noisesweep.config.layers import STORE_KEYS, flatten, is_group, is_path, rule_of
from noisesweep.config.reporting import words as reporting
from noisesweep.errors import NoisesweepError

Override = str | Mapping[str, Any]


def as_words(overrides: Iterable[Override]) -> list[str]:
    words = []
    for override in overrides:
        if isinstance(override, Mapping):
            words += [as_word(key, value) for key, value in flatten(override, "the mapping").items()]
        elif isinstance(override, str):
            words.append(override)
        else:
            raise NoisesweepError(
                f"{override!r} is not an override: pass strings or mappings, or unpack a list"
            )
    return words


def as_word(key: str, value: Any) -> str:
    value = _plain(value)
    if reporting.is_report(key):
        return reporting.as_word(key, value)
    rule = rule_of(key)
    values = value if isinstance(value, list) and not (rule and rule.kind is list) else [value]
    if not values:
        raise NoisesweepError(f"{key} has no values")
    if key.startswith(f"{hydra_forms.PARAMS}."):
        return f"{key}={','.join(map(str, values))}"
    if key in STORE_KEYS or is_path(key) or is_group(key):
        return f"{key}={','.join(_name(each, escape=key not in STORE_KEYS) for each in values)}"
    return f"{key}={','.join(map(_spelt, values))}"


def _plain(value: Any) -> Any:
    """Arrays, ranges, NumPy's numbers and paths as YAML would give them."""
    if str(getattr(value, "dtype", "")) in ("float16", "float32"):
        value = value.astype(str).astype(float)  # so that 0.1 is 0.1, and gives its cell
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(map(_plain, itertools.islice(value, limits.CELLS + 1)))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _name(value: Any, escape: bool) -> str:
    if not isinstance(value, str) or not re.search(r"""[,"'(\[{]|^ """, value):
        return value if isinstance(value, str) else _spelt(value)
    return '"' + (value.replace('"', '""') if escape else value) + '"'


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}:{_spelt(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_spelt, value)) + "]"
    if isinstance(value, str):
        bare = re.fullmatch(r"(?!(true|false|null|inf|nan)$)[a-z][\w-]*", value, re.I | re.A)
        return value if bare else QuotedString(value, Quote.double).with_quotes()
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else repr(value)
