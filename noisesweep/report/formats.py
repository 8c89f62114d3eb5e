"""A table as CSV, Markdown and LaTeX. In each, whatever a user named stays plain text."""

import math
import re
import unicodedata
from typing import Any

import pandas as pd

from noisesweep.config.plan import show
from noisesweep.digits import number
from noisesweep.report.document import Table
from noisesweep.report.style import spoken

ROWS_ON_A_PAGE = 30
WIDEST_COLUMN = 45  # characters; a wider one wraps

_GREEK = {"σ": "sigma", "λ": "lambda", "α": "alpha", "γ": "gamma", "ε": "epsilon", "θ": "theta", "π": "pi"}
_SIGNS = {"±": "pm", "×": "times", "∞": "infty", "≥": "geq", "≤": "leq", "√": "surd"}
_LATEX = {
    **{symbol: rf"$\{name}$" for symbol, name in (_GREEK | _SIGNS).items()},
    **{symbol: rf"\{symbol}" for symbol in "&%$#_{}"},
    **{symbol: f"${symbol}$" for symbol in "<>|"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # after a row's end these would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "²": "$^2$",
}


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


def _latex_symbol(symbol: str) -> str:
    if symbol in _LATEX:
        return _LATEX[symbol]
    known = " " <= symbol <= "~" or ("À" <= symbol <= "ž" and unicodedata.normalize("NFD", symbol) != symbol)
    return symbol if known else f"(U+{ord(symbol):04X})"  # pdflatex stops at a character that it lacks


def latex_text(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", "".join(map(_latex_symbol, text)))


def latex(table: Table) -> str:
    """A booktabs table, as a longtable if it needs more than a page."""
    rows = text_rows(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    wrapped = f"p{{{0.6 / max(2, sum(width > WIDEST_COLUMN for width in widths)):.2f}\\linewidth}}"
    columns = "".join(
        "r" if numeric else wrapped if width > WIDEST_COLUMN else "l"
        for numeric, width in zip(is_numeric(table), widths, strict=True)
    )
    heading, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in rows)
    caption = rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}\label{{tab:{table.name}}}"
    top, bottom = [r"\toprule", heading, r"\midrule"], [*body, r"\bottomrule"]
    if len(body) > ROWS_ON_A_PAGE:
        start = [rf"{{\footnotesize\begin{{longtable}}{{{columns}}}", caption + r" \\"]
        lines = [*start, *top, r"\endfirsthead", *top, r"\endhead", *bottom, r"\end{longtable}}"]
    else:
        start = [r"\begin{table}[htbp]\centering\footnotesize", caption, rf"\begin{{tabular}}{{{columns}}}"]
        lines = [*start, *top, *bottom, r"\end{tabular}", r"\end{table}"]
    return "\n".join([*lines, ""])


def latex_document(tables: list[Table]) -> str:
    """One that shows every table. Their titles carry the papers' numbers, so LaTeX adds none."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage[landscape,margin=12mm]{geometry}",
        r"\usepackage{booktabs,longtable}",
        r"\usepackage[labelformat=empty]{caption}",
        r"\pagestyle{empty}\setlength{\tabcolsep}{4pt}\setlength{\LTcapwidth}{\linewidth}",
        r"\begin{document}",
        *(rf"\input{{{table.name}.tex}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join([*lines, ""])
