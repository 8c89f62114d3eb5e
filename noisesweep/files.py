"""Reading the text files that users write."""

import re
from pathlib import Path
from typing import Any

import yaml

from noisesweep.errors import NoisesweepError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise NoisesweepError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise NoisesweepError(f"cannot read {path}: {error.strerror}") from None


class _Loader(yaml.SafeLoader):
    """Like Hydra's: 1e-3 is a number, and a key given twice is an error."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise yaml.MarkedYAMLError(problem=f"duplicate key {key.value}", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[0-9.]*[0-9][eE][-+]?[0-9]+$"), "-+0123456789."
)


def load_yaml(text: str, name: str) -> tuple[Any, Any]:
    """The content, and the tree of nodes that knows its line numbers."""
    try:
        return yaml.load(text, _Loader), yaml.compose(text, _Loader)
    except yaml.YAMLError as error:
        raise yaml_fault(error, name) from None
    except ValueError as error:  # a date or a number that only looks like one
        raise NoisesweepError(f"{name}: {error}") from None


def yaml_fault(error: yaml.YAMLError, name: str) -> NoisesweepError:
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        return NoisesweepError(f"{name}, line {mark.line + 1}, column {mark.column + 1}: {error.problem}")
    return NoisesweepError(f"{name}: {str(error).splitlines()[0]}")
