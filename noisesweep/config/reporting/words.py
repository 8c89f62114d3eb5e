"""`report.` words. A value is one text whatever it holds, so only its quotes follow Hydra's grammar."""

import json
import re
from collections.abc import Iterable
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from noisesweep.config.hydra_forms import PARAMS
from noisesweep.config.layers import Values
from noisesweep.errors import NoisesweepError

_QUOTED = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1""", re.S)


def key_of(word: str) -> str:
    return word.lstrip("+").partition("=")[0].removeprefix(f"{PARAMS}.")


def is_report(key: str) -> bool:
    return key.lstrip("+").partition(".")[0] == "report"


def apart(values: Values) -> tuple[Values, Values]:
    """The sweep's keys, and the report's."""
    own = {key: value for key, value in values.items() if is_report(key)}
    return {key: value for key, value in values.items() if key not in own}, own


def parse(words: Iterable[str]) -> Values:
    values: Values = {}
    for word in words:
        key, text = key_of(word), word.partition("=")[2]
        if not text:
            raise NoisesweepError(f"{word} has no value: write {key}=value, and quote one with spaces or a #")
        if key in values:
            raise NoisesweepError(f"{key} is given twice; keep one")
        values[key] = None if text == "null" else _unquoted(text)
    return values


def _unquoted(text: str) -> str:
    """As in Hydra, a backslash escapes only in a run that ends at a quote."""
    if not (found := _QUOTED.fullmatch(text)):
        return text
    return re.sub(rf"\\+(?={found[1]}|\Z)", lambda run: run[0][: len(run[0]) // 2], found[2])


def as_word(key: str, value: Any) -> str:
    key = key.replace("=", ".")  # as in labels: {noise.sigma=0.1: low}
    if not isinstance(value, str):
        return f"{key}={json.dumps(value, ensure_ascii=False, separators=(',', ':'), default=str)}"
    bare = value not in ("", "null") and not _QUOTED.fullmatch(value)
    return f"{key}={value if bare else QuotedString(value, Quote.double).with_quotes()}"
