"""A table as LaTeX that fits a manuscript's page. Whatever a user named stays plain text."""

import math
import re
import unicodedata

from noisesweep.report.document import Table
from noisesweep.report.formats import is_numeric, text_rows

LINES_ON_A_PAGE = 30
LETTER, GAP = 0.5, 0.8  # ems: a character's width, and the space between columns
LINE, NARROWEST = 42, 12  # ems: a usual page's line, and the least of a column that wraps

_SHRINK = (
    r"\providecommand{\resizebox}[3]{#3}% graphicx has the real one",
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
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


def _widths(headings: list[list[str]], rows: list[list[str]]) -> tuple[list[float], list[bool]]:
    """Each column's in ems, and whether it wraps. Those of long text share the rest of a line."""
    columns = [[*lines, *(row[n] for row in rows)] for n, lines in enumerate(headings)]
    whole = [LETTER * max(map(len, column)) for column in columns]
    long = [
        ems > NARROWEST and any(" " in entry for entry in column)
        for ems, column in zip(whole, columns, strict=True)
    ]
    taken = sum(GAP + ems * (not wraps) for ems, wraps in zip(whole, long, strict=True))
    room = max(NARROWEST, (LINE - taken) / max(1, sum(long)))
    wrapped = [wraps and ems > room for ems, wraps in zip(whole, long, strict=True)]
    return [room if wraps else ems for ems, wraps in zip(whole, wrapped, strict=True)], wrapped


def latex(table: Table) -> str:
    """A booktabs table that shrinks to the line's width, as a longtable if it needs more than a page."""
    (names, *rows), numeric = text_rows(table), is_numeric(table)
    headings = [_stacked(name, max((len(row[n]) for row in rows), default=0)) for n, name in enumerate(names)]
    widths, wrapped = _widths(headings, rows)
    columns = "".join(
        f"p{{{ems:.1f}em}}" if wraps else "lr"[right]
        for ems, wraps, right in zip(widths, wrapped, numeric, strict=True)
    )
    caption = rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}\label{{tab:{table.name}}}"
    top = [r"\toprule", " & ".join(map(_heading, headings, numeric)) + r" \\", r"\midrule"]
    bottom = [*(" & ".join(map(latex_text, row)) + r" \\" for row in rows), r"\bottomrule"]
    spacing = rf"\setlength{{\tabcolsep}}{{{GAP / 2}em}}"
    height = sum(
        max(math.ceil(LETTER * len(entry) / ems) for entry, ems in zip(row, widths, strict=True))
        for row in rows
    )
    if height > LINES_ON_A_PAGE:  # pages cannot be scaled, so the type gets smaller and then closer
        too_wide = rf"\ifdim\linewidth<{sum(widths) + GAP * len(widths):.0f}em"
        steps = rf"{too_wide}\scriptsize\fi{too_wide}\tiny\fi{spacing}{too_wide}\divide\tabcolsep2\fi"
        start = [rf"{{\footnotesize{steps}", rf"\begin{{longtable}}{{{columns}}}", caption + r" \\"]
        lines = [*start, *top, r"\endfirsthead", *top, r"\endhead", *bottom, r"\end{longtable}}"]
    else:
        start = [rf"\begin{{table}}[htbp]\centering\footnotesize{spacing}", caption + r"\smallskip", *_SHRINK]
        lines = [*start, rf"\begin{{tabular}}{{{columns}}}", *top, *bottom, r"\end{tabular}}", r"\end{table}"]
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
