"""A table as LaTeX that fits a manuscript's page. Whatever a user named stays plain text."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from noisesweep.report.document import Table
from noisesweep.report.formats import is_numeric, text_rows

LINES_ON_A_PAGE = 30
LETTER, GAP = 0.5, 0.8  # ems: a character's width, and the space between columns
LINE, NARROWEST = 42, 12  # ems: a usual page's line, and the least of a column that wraps
WIDEST = 52  # ems: more would shrink the type too far
FOLLOWERS = ("low", "high", "Holm")  # the ends of names of columns that stay with the one before

_SPACING = rf"\setlength{{\tabcolsep}}{{{GAP / 2}em}}"
_SHRINK = (
    r"\providecommand{\resizebox}[3]{#3}% graphicx has the real one",
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\begin{tabular}{@{}c@{}}",
)
_GREEK = {
    letter: (str.title if letter.isupper() else str.lower)(unicodedata.name(letter).split()[-1])
    for letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
} | {"λ": "lambda", "Λ": "Lambda"}  # Unicode spells these without the b
_SIGNS = {"±": "pm", "×": "times", "∞": "infty", "≥": "geq", "≤": "leq", "√": "surd", "†": "dagger"}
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
    **{"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"},
}


def _latex_symbol(symbol: str) -> str:
    if symbol in _LATEX:
        return _LATEX[symbol]
    known = " " <= symbol <= "~" or ("À" <= symbol <= "ž" and unicodedata.normalize("NFD", symbol) != symbol)
    return symbol if known else f"(U+{ord(symbol):04X})"  # pdflatex stops at a character that it lacks


def latex_text(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", "".join(map(_latex_symbol, text)))


def _stacked(heading: str, width: int) -> list[str]:
    """A heading in two lines, if in one it would widen its column."""
    words = heading.split()
    splits = [[" ".join(words[:n]), " ".join(words[n:])] for n in range(1, len(words))]
    return (
        min(splits, key=lambda lines: max(map(len, lines))) if splits and len(heading) > width else [heading]
    )


def _heading(lines: list[str], numeric: bool) -> str:
    text = r"\\".join(map(latex_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{'lr'[numeric]}@{{}}}}{text}\end{{tabular}}" if lines[1:] else text


class Column(NamedTuple):
    name: str
    heading: list[str]  # its lines
    entries: Sequence[str]
    numeric: bool
    width: float  # in ems
    wraps: bool = False


def _width(columns: Sequence[Column]) -> float:
    return sum(column.width + GAP for column in columns)


def _columns(table: Table) -> list[Column]:
    """Those of long text wrap, and share the rest of a line."""
    columns, texts = [], zip(*text_rows(table), strict=True)
    for name, (title, *entries), numeric in zip(table.data.columns, texts, is_numeric(table), strict=True):
        heading = _stacked(title, max(map(len, entries), default=0))
        width = LETTER * max(1, *map(len, [*heading, *entries]))
        wordy = width > NARROWEST and any(" " in entry for entry in entries)
        columns.append(Column(name, heading, entries, numeric, width, wordy))
    fixed = _width([column._replace(width=0) if column.wraps else column for column in columns])
    room = max(NARROWEST, (LINE - fixed) / max(1, sum(column.wraps for column in columns)))
    return [
        column._replace(width=room) if column.wraps and column.width > room else column._replace(wraps=False)
        for column in columns
    ]


def _parts(columns: list[Column]) -> list[list[Column]]:
    """Too many to read abreast go in parts. Each repeats the first columns, which tell the rows apart."""
    rows = list(zip(*(column.entries for column in columns), strict=True))
    count = next((n for n in range(1, len(columns)) if len({row[:n] for row in rows}) == len(rows)), 1)
    keys, rest = columns[:count], columns[count:]
    if _width(columns) <= WIDEST or _width(keys) > WIDEST - NARROWEST:
        return [columns]
    share = _width(rest) / math.ceil(_width(rest) / (WIDEST - _width(keys)))
    parts: list[list[Column]] = [[]]
    for place, column in enumerate(rest):
        if _width(rest[:place]) + column.width > share * len(parts) and not column.name.endswith(FOLLOWERS):
            parts.append([])
        parts[-1].append(column)
    return [keys + part for part in parts if part]


def _height(columns: Sequence[Column]) -> int:
    lines = (
        [math.ceil(LETTER * len(entry) / column.width) for entry in column.entries] for column in columns
    )
    return sum(map(max, zip(*lines, strict=True)))


def _grid(columns: Sequence[Column]) -> tuple[str, list[str], list[str]]:
    """The columns' specification, and the lines of the head and of the body."""
    kinds = "".join(f"p{{{c.width:.1f}em}}" if c.wraps else "lr"[c.numeric] for c in columns)
    head = " & ".join(_heading(column.heading, column.numeric) for column in columns)
    rows = zip(*(map(latex_text, column.entries) for column in columns), strict=True)
    return (
        kinds,
        [r"\toprule", rf"{head} \\", r"\midrule"],
        [*(" & ".join(row) + r" \\" for row in rows), r"\bottomrule"],
    )


def _long(columns: Sequence[Column], caption: str) -> list[str]:
    """Pages cannot be scaled, so where it is too wide the type gets smaller, and then closer."""
    (kinds, head, body), too_wide = _grid(columns), rf"\ifdim\linewidth<{_width(columns):.0f}em"
    steps = rf"{too_wide}\scriptsize\fi{too_wide}\tiny\fi{_SPACING}{too_wide}\divide\tabcolsep4\fi"
    start = [rf"{{\footnotesize{steps}", rf"\begin{{longtable}}{{{kinds}}}", rf"{caption} \\"]
    return [*start, *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}"]


def latex(table: Table) -> str:
    """A booktabs table that shrinks to the line's width, as a longtable if it needs more than a page."""
    first, *more = parts = _parts(_columns(table))
    caption = rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}\label{{tab:{table.name}}}"
    if sum(map(_height, parts)) + 4 * len(more) > LINES_ON_A_PAGE:
        lines = _long(first, caption)
        for part in more:
            continued = rf"\caption*{{{latex_text(table.title)}, continued.}}"
            lines += [r"\addtocounter{table}{-1}", *_long(part, continued)]
    else:
        lines = [
            rf"\begin{{table}}[htbp]\centering\footnotesize{_SPACING}",
            caption + r"\smallskip",
            *_SHRINK,
        ]
        for place, (kinds, head, body) in enumerate(map(_grid, parts)):
            lines += [r"\\ \noalign{\medskip}" * bool(place) + rf"\begin{{tabular}}{{{kinds}}}", *head, *body]
            lines.append(r"\end{tabular}")
        lines += [r"\end{tabular}}", r"\end{table}"]
    return "\n".join([*lines, ""])


def latex_document(tables: list[Table]) -> str:
    """One that shows every table. Their titles carry the papers' numbers, so LaTeX adds none."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage[a4paper,margin=20mm]{geometry}",
        r"\usepackage{booktabs,graphicx,longtable}",
        r"\usepackage[labelformat=empty]{caption}",
        r"\pagestyle{empty}\setlength{\LTcapwidth}{\linewidth}",
        r"\begin{document}",
        *(rf"\input{{{table.name}.tex}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join([*lines, ""])
