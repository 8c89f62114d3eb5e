"""YAML that reads back as it was written."""

import json
import re
from collections.abc import Iterable
from typing import Any

import yaml

_NUMERIC = re.compile(r"[-+.]*\d")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Quotes any text that begins like a number, since 1e3 is one to us, and not to PyYAML."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> Any:
        quoted = tag.endswith(":str") and (_NUMERIC.match(value) or value.lower() in _WORDS)
        return super().represent_scalar(tag, value, "'" if quoted else style)

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, not any(isinstance(x, dict) for x in sequence))


_WORDS = ("null", "true", "false", "yes", "no", "on", "off", ".inf", ".nan")  # ours are of any case


def as_yaml(documents: Iterable[Any], allow_unicode: bool = True) -> str:
    plain = json.loads(json.dumps(list(documents)))
    return str(yaml.dump_all(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=allow_unicode, width=110))


def literal(value: Any) -> Any:
    """With no text that would be filled in again."""
    if isinstance(value, dict):
        return {name: literal(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(literal, value))
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
