"""The command line's `key=value` words, in Hydra's grammar."""

import csv
import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, QuotedString, RangeSweep, Transformer
from hydra.errors import HydraException

from noisesweep import limits
from noisesweep.config.folders import options, typed_path
from noisesweep.config.settings import GROUPS
from noisesweep.errors import NoisesweepError

Axes = dict[str, list[Any]]  # each key's values; a sweep has several


def parse_overrides(words: Iterable[str], folders: list[Path]) -> Axes:
    parser, axes = OverridesParser.create(), {}
    for word in words:
        if not isinstance(word, str):
            raise NoisesweepError(f"{word!r} is not an override: pass each as a string, or unpack a list")
        key, equals, text = word.lstrip("+").partition("=")
        if not (equals and key and text) or key.startswith("~"):
            raise NoisesweepError(f"{word} is not an override: write key=value, with no spaces around = or ,")
        if key in axes:
            raise NoisesweepError(f"{key} is given twice; to sweep it, write {key}=one,another")
        if key in ("output", "env.map"):
            axes[key] = _paths(text, several=key == "env.map")
        elif key in (*GROUPS, "study") and "(" not in text:
            axes[key] = _paths(text, several=True)
        else:
            axes[key] = _values(parser, key, text, folders)
        if not axes[key] or any(value in ("", []) for value in axes[key]):
            raise NoisesweepError(f"{word} is not allowed: it has an empty value, or none")
    return axes


def _paths(text: str, several: bool) -> list[str]:
    """Hydra's grammar refuses spaces and accents unless they are quoted."""
    quote = "'" if text.startswith("'") else '"'
    if several and not os.path.isfile(typed_path(text)):  # noqa: PTH113  (Path raises on a long list)
        return next(csv.reader([" ".join(text.splitlines())], quotechar=quote, skipinitialspace=True))
    return [text[1:-1] if text[0] == text[-1] == quote else text]


def _values(parser: OverridesParser, key: str, text: str, folders: list[Path]) -> list[Any]:
    try:
        override = parser.parse_overrides([f"{key}={text}"])[0]
        if not override.is_sweep_override():
            return [override.value()]
        if isinstance(value := override.value(), Glob):
            return value.filter(list(options(key, folders)))
        if isinstance(value, RangeSweep):
            value.shuffle = False  # order changes no result, and shuffling would list a huge range
        sweep = itertools.islice(override.sweep_iterator(Transformer.identity), limits.CELLS + 1)
        return [each.text if isinstance(each, QuotedString) else each for each in sweep]
    except (HydraException, AssertionError, ValueError, ArithmeticError) as error:
        problem = (str(error).splitlines() or ["it is not a list of values"])[0]
        raise NoisesweepError(f"{key}={text} cannot be read: {problem}") from None
