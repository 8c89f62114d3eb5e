"""Reading each kind of value, from YAML or as people type it. A reader takes the key, to name it."""

import re
import runpy
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from noisesweep.config.report_options import Limits
from noisesweep.errors import NoisesweepError, nearest
from noisesweep.files import load_yaml
from noisesweep.rules import NUMBER, Rule

Reader = Callable[[str, Any], Any]

COLUMNS = {"single": 3.4, "double": 7.0}  # a journal's, in inches
PER_INCH = {"": 1, "in": 1, "cm": 2.54, "mm": 25.4, "pt": 72}
LONGEST_NAME = 100
_DEVICES = r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?"  # Windows has no files of these names


def refusal(key: str, value: Any, advice: str) -> NoisesweepError:
    return NoisesweepError(f"{key}={' '.join(str(value).splitlines())} is not allowed: {advice}")


def scalar(value: Any) -> Any:
    """Text that spells a number, a flag or null is that."""
    if isinstance(value, str) and re.fullmatch(r"[-+.]*\w[-+.\w]*", typed := value.replace("−", "-")):
        return load_yaml(typed, typed)[0]
    return value


def items(value: Any) -> list[Any]:
    """A list, or a,b with or without brackets."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    inner = re.sub(r"^\[(.*)\]$|^\((.*)\)$", r"\1\2", value.strip()).strip()
    parts = re.findall(r"""\s*("[^"]*"|'[^']*'|[^,]*?)\s*,""", f"{inner},") if inner else []
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", part) for part in parts]


def by(rule: Rule) -> Reader:
    return lambda key, value: rule.check(key, value if rule.kind is str else scalar(value))


def text(key: str, value: Any) -> str:
    if type(value) not in (str, int, float):
        raise refusal(key, value, "it must be text, so put it in quotes")
    return str(value)


def names(key: str, value: Any) -> tuple[str, ...]:
    return () if value == "none" else tuple(text(key, each) for each in items(value))


def file_name(key: str, value: Any) -> str:
    name = text(key, value)
    if not re.fullmatch(r"\w[\w .+()-]*(?<![ .])", name) or len(name) > LONGEST_NAME:
        plain = re.sub(r"[^\w.+-]+", "-", name)[:LONGEST_NAME].strip("-.+") or "mine"
        allowed = f"up to {LONGEST_NAME} letters, digits, spaces and _ - + . ( )"
        raise refusal(key, name, f"it names a file or folder, with {allowed}; try {plain}")
    if re.fullmatch(rf"{_DEVICES}|index\.html", name, re.I):
        raise refusal(key, name, f"Windows or the store keeps that name for itself; try my-{name}")
    return name


def limits(key: str, value: Any) -> Limits:
    ends = [None if end in ("", "None", "auto") else scalar(end) for end in items(value)]
    if len(ends) != 2:
        raise refusal(key, value, "write the low end and the high, as in [0,200], with null for a free one")
    low, high = (None if end is None else NUMBER.check(key, end) for end in ends)
    if low is not None and high is not None and low >= high:
        raise refusal(key, value, "the low end comes first, and lies below the high")
    return low, high


def inches(key: str, value: Any) -> float:
    found = re.fullmatch(rf"(\d+\.?\d*|\.\d+) ?({'|'.join(PER_INCH)})", str(value).lower())
    if not (found and 1 <= (length := float(found[1]) / PER_INCH[found[2]]) <= 40):
        named = f"{', '.join(COLUMNS)} or " * key.endswith("width")
        raise refusal(key, value, f"write {named}a length from 1 to 40 inches, such as 89mm, 12cm or 3.4in")
    return length


def width(key: str, value: Any) -> float:
    return COLUMNS.get(str(value).lower()) or inches(key, value)


@cache
def colour_names() -> frozenset[str]:
    """Matplotlib's, from its file of them: importing it would slow every sweep."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    tables = runpy.run_path(str(Path(spec.origin).with_name("_color_data.py")))
    known = [name for table in tables if table.endswith("_COLORS") for name in tables[table]]
    greys = [name.replace("grey", "gray") for name in known if name.startswith("xkcd:")]
    return frozenset([*known, *greys, "tab:grey"])


def colour(key: str, value: Any) -> str:
    """As Matplotlib takes it. Shares of red, green and blue, or one for a grey, become hex."""
    name = str(value).strip()
    if re.fullmatch(r"#([0-9a-fA-F]{3,4}){1,2}|C\d", name) and len(name) != 8:
        return name
    shares = list(map(scalar, items(value)))
    if len(shares) in (1, 3, 4) and all(type(each) in (int, float) and 0 <= each <= 1 for each in shares):
        return "#" + "".join(f"{round(255 * each):02x}" for each in shares * (3 if len(shares) == 1 else 1))
    for spelling in {name.lower(), name.lower().replace(" ", "")} & colour_names():
        return spelling
    meant = [f"#{name}"] if re.fullmatch("[0-9a-fA-F]{6}", name) else colour_names()
    advice = "write a colour as '#0072B2', or by Matplotlib's name for it"
    raise refusal(key, value, advice + nearest(name.lower(), meant))
