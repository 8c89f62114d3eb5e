"""The command line's `key=value` words, in Hydra's grammar."""

import csv
import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, QuotedString, RangeSweep, Transformer
from hydra.errors import HydraException

from noisesweep import limits
from noisesweep.config import hydra_forms
from noisesweep.config.folders import options, typed_path
from noisesweep.config.interpolation import check_nesting
from noisesweep.config.layers import STORE_KEYS, Axes, Values, flatten, is_group, is_path, rule_of
from noisesweep.config.words import as_word
from noisesweep.errors import NoisesweepError


def parse_overrides(words: Iterable[str], folders: list[Path]) -> Axes:
    axes: Axes = {}
    for word in words:
        for key, values in _parsed(word, folders).items():
            if key in axes:
                raise NoisesweepError(f"{key} is given twice; to sweep it, write {key}=one,another")
            axes[key] = values
    return axes


def _parsed(word: str, folders: list[Path]) -> Axes:
    key, equals, text = word.lstrip("+").partition("=")
    if key.startswith("~"):
        raise NoisesweepError(
            f"{word} is not allowed: nothing is removed, so give {key[1:]} a value, or null"
        )
    if not (equals and key and text):
        raise NoisesweepError(f"{word} is not an override: write key=value, with no spaces around = or ,")
    if "@" in key:
        raise NoisesweepError(f"{word} is not allowed: a group has one place, so write it without the @")
    check_nesting(key, text)
    key = key.removeprefix(f"{hydra_forms.PARAMS}.").lstrip("+")
    if key in STORE_KEYS or is_path(key):
        values = _paths(text, several=key not in STORE_KEYS)
    elif is_group(key) and not re.match(r"\w+\(|[\[{]", text):
        values = [None if name == "null" else name for name in _paths(text, several=True)]
    elif key.startswith("tune.") and re.match(r"\s*(\w+\s*\(.*)?interval\s*\(", text):
        values = [text.strip()]  # as a file gives it
    else:
        values = _values(key, text, folders)
    if not values or any(value in ("", []) for value in values):
        raise NoisesweepError(f"{word} is not allowed: it has an empty value, or none")
    if key == hydra_forms.PARAMS and len(values) == 1 and isinstance(values[0], dict):
        return parse_params(flatten(values[0], key), folders)
    if is_group(key) and any(isinstance(value, list | dict) for value in values):
        raise NoisesweepError(
            f"{word} is not allowed: write {key}=one,another to sweep, or {key}.<key>=value"
        )
    return {key: values}


def parse_params(params: Values, folders: list[Path]) -> Axes:
    """Each value of `hydra.sweeper.params` is what one would type after the key."""
    words = (f"{key}={v}" if isinstance(v, str) else as_word(key, v) for key, v in params.items())
    return parse_overrides(words, folders)


def _paths(text: str, several: bool) -> list[Any]:
    """Hydra's grammar refuses spaces and accents unless they are quoted."""
    quote = "'" if text.startswith("'") else '"'
    if several and not os.path.isfile(typed_path(text)):  # noqa: PTH113  (Path raises on a long list)
        # A resolver's commas part no values.
        masked = re.sub(r"\$\{.*?\}+", lambda call: call[0].replace(",", "\x1f"), " ".join(text.splitlines()))
        parts = next(csv.reader([masked], quotechar=quote, skipinitialspace=True))
        return [part.replace("\x1f", ",") for part in parts]
    return [text[1:-1] if text[0] == text[-1] == quote else text]


def _values(key: str, text: str, folders: list[Path]) -> list[Any]:
    try:
        override = OverridesParser.create().parse_overrides([f"{key}={_unpadded(key, text)}"])[0]
        if not override.is_sweep_override():
            return [override.value()]
        if override.is_interval_sweep():
            raise ValueError("an interval is for a tune.<key>; to sweep, write range(start,stop,step)")
        if isinstance(value := override.value(), Glob):
            return value.filter(list(options(key, folders)))
        if isinstance(value, RangeSweep):
            value.shuffle = False  # order changes no result, and shuffling would list a huge range
        sweep = itertools.islice(override.sweep_iterator(Transformer.identity), limits.CELLS + 1)
        return [each.text if isinstance(each, QuotedString) else each for each in sweep]
    except (HydraException, AssertionError, ValueError, ArithmeticError) as error:
        problem = (str(error).splitlines() or ["it is not a list of values"])[0]
        raise NoisesweepError(f"{key}={text} cannot be read: {problem}") from None


def _unpadded(key: str, text: str) -> str:
    """0100 is a hundred, as in a file. Hydra would take it for text."""
    rule = rule_of(key)
    if rule and rule.kind not in (int, float):
        return text
    if "(" not in text and (split := re.search(r"(?<![\w.])(0|[1-9]\d*),0\d+", text)):
        raise ValueError(
            f"{split[0]} would be two values; write no comma in a number, and decimals with a point"
        )
    return text if "${" in text else re.sub(r"(?<![\w.])(?<![eE][-+])0+(?=\d)", "", text)
