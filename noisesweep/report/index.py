"""The page that links all of a store's reports. It is made from their own pages, so it keeps no list."""

import html
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from noisesweep.report.folder import PAGE, replace_ours
from noisesweep.report.rendering import render
from noisesweep.store.disk import taking_turns

HEAD = 1 << 16  # bytes of a page that hold its card
_META = re.compile(r'<meta name="(\w+)" content="([^"]*)">')
_WITHOUT_CARD = re.compile(  # as version 0.1.0 wrote a page
    r"<title>noisesweep: (?P<title>.*?)</title>.*?<code>(?P<command>.*?)</code>"
    r"(?:.*?<li>(?P<description>.*?)</li>)?",
    re.DOTALL,
)


class Card(NamedTuple):
    """What the index says of a report. Its page has each field in a <meta> tag."""

    title: str
    command: str
    description: str
    thumbnail: str  # a path from the page


def update_index(reports: Path) -> Path:
    with taking_turns(reports):  # so whichever report ends last has seen all the others
        cards: dict[str, Card] = {}
        for folder in sorted(reports.iterdir()):
            with suppress(OSError):  # another user's, or deleted meanwhile
                cards |= _entry(folder)
        return replace_ours(reports, {PAGE: render("index.html", title="Reports", cards=cards)})[PAGE]


def _entry(folder: Path) -> dict[str, Card]:
    """The latest page is the last of index.html, index.new.html and so on that is a report's."""
    pages = [page for page in folder.glob("index*.html") if re.fullmatch(r"index(\.new)*", page.stem)]
    for page in sorted(pages, reverse=True):
        if card := _card(page):
            link, found = quote(os.fsencode(folder.name)), (folder / card.thumbnail).is_file()
            thumbnail = f"{link}/{quote(os.fsencode(card.thumbnail))}" * found
            return {f"{link}/{page.name}": card._replace(thumbnail=thumbnail)}
    return {}


def _card(page: Path) -> Card | None:
    with page.open("rb") as file:
        head = file.read(HEAD).decode("utf-8", "replace")
    fields = dict(_META.findall(head))
    if "command" not in fields and (old := _WITHOUT_CARD.search(head)):
        figures = (f"figures/{path.name}" for path in page.parent.glob("figures/*.png"))
        fields |= old.groupdict("") | {"thumbnail": min(figures, default="")}
    if not set(Card._fields) <= set(fields):
        return None
    return Card(*(html.unescape(fields[name]) for name in Card._fields))
