"""Measuring text, and wrapping it to the room that it has. Lengths are in inches, and sizes in points."""

import textwrap
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

SMALL, NORMAL = 7, 8  # journals accept no less than the first
LEADING = 1.25


@lru_cache(maxsize=1024)
def _advance(symbol: str) -> float:
    """In units of the font's size, with a little to spare for hinting."""
    font = FontProperties(family="DejaVu Sans", size=1)
    pair, alone = (
        text_to_path.get_text_width_height_descent(t, font, False)[0] for t in (f"|{symbol}|", "||")
    )
    return 1.03 * float(pair - alone)


def width(text: str, size: float) -> float:
    return max(sum(map(_advance, line)) for line in text.split("\n")) * size / 72


def height(text: str, size: float) -> float:
    return len(text.splitlines()) * size * LEADING / 72


def wrapped(text: str, room: float, size: float) -> str:
    """Its own line breaks stay. A word that is too long is split, at underscores if it has any."""
    if "\n" in text:
        return "\n".join(wrapped(line, room, size) for line in text.split("\n"))
    loose = " ".join(
        word.replace("_", "_\v") if width(word, size) > room else word for word in text.split(" ")
    )
    fitted, letters = text, len(loose)
    while letters > 1 and (excess := width(fitted, size) / room) > 1:
        letters = max(1, min(letters - 1, int(1.3 * letters / excess)))
        fitted = textwrap.fill(loose, letters, replace_whitespace=False).replace("\v", "")
    return fitted
