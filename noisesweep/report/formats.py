"""A table as text, CSV and Markdown. In each, whatever a user named stays plain text."""

import math
import re
from typing import Any

import pandas as pd

from noisesweep.config.plan import show
from noisesweep.digits import number
from noisesweep.report.document import Table
from noisesweep.report.style import spoken


def _entry(value: Any, spec: str | int, within: float) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return " ".join(show(value).split())
    return (number(value, within, spec) if isinstance(spec, int) else format(value, spec)).replace("inf", "∞")


def _finest(data: pd.DataFrame) -> pd.DataFrame:
    """For each entry, the least difference that must show: an interval's width, or a share's from all."""
    finest = pd.DataFrame(math.inf, data.index, data.columns)
    for name in data.filter(like="percent").select_dtypes("number"):
        finest[name] = 100 - data[name]
    if "low" in data:
        for name in (data.columns[list(data).index("low") - 1], "low", "high"):
            finest[name] = data["high"] - data["low"]
    return finest


def is_numeric(table: Table) -> list[bool]:
    return [kind.kind in "iuf" for kind in table.data.dtypes]


def text_rows(table: Table) -> list[list[str]]:
    """The heading, then each row, as people read them."""
    specs = [table.formats.get(name, 2) for name in table.data.columns]
    entries = zip(table.data.itertuples(index=False), _finest(table.data).to_numpy(), strict=True)
    rows = [list(map(_entry, row, specs, finest)) for row, finest in entries]
    return [[table.labels.get(name, spoken(name)) for name in table.data.columns], *rows]


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"[\t\r]|\s*[=+\-@]", value) else value


def csv(data: pd.DataFrame) -> str:
    safe = data.apply(lambda column: column.map(_inert) if column.dtype.kind == "O" else column)
    return safe.rename(columns=_inert).to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text)


def markdown(table: Table) -> str:
    heading, *rows = ([_markdown_text(entry) for entry in row] for row in text_rows(table))
    rule = ["--:" if numeric else "---" for numeric in is_numeric(table)]
    lines = [f"| {' | '.join(row)} |" for row in (heading, rule, *rows)]
    return "\n".join([f"**{_markdown_text(table.title)}.** {_markdown_text(table.caption)}", "", *lines, ""])
