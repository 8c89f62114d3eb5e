"""Finds text in a figure that is clipped, overprinted or too small, by its bounding boxes."""

import itertools

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

SMALLEST = 7  # points
SLACK = 0.5  # pixels


def drawn_texts(figure):
    """Each text that is drawn, with its box. An axis also owns ticks that it never draws."""
    shown = []
    canvas = FigureCanvasAgg(figure)
    figure.draw_without_rendering()  # lays it out, and makes the ticks
    for text in figure.findobj(Text):
        text.draw = lambda renderer, text=text: (shown.append(text), type(text).draw(text, renderer))
    canvas.draw()
    for text in figure.findobj(Text):
        vars(text).pop("draw", None)
    return [
        (text, text.get_window_extent()) for text in shown if text.get_visible() and text.get_text().strip()
    ]


def faults(figure, smallest=SMALLEST):
    """In words, so that `assert not faults(figure)` says what is wrong."""
    texts, page = drawn_texts(figure), figure.bbox.padded(SLACK)
    found = [
        f"{text.get_text()!r} is under {smallest} pt" for text, _ in texts if text.get_fontsize() < smallest
    ]
    found += [
        f"{text.get_text()!r} is clipped"
        for text, box in texts
        if not all(page.contains(*p) for p in box.corners())
    ]
    return found + [
        f"{one.get_text()!r} overprints {other.get_text()!r}"
        for (one, box), (other, others) in itertools.combinations(texts, 2)
        if box.padded(-SLACK).overlaps(others.padded(-SLACK))
    ]
