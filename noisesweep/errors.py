"""The one exception that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class NoisesweepError(Exception):
    """A fault that the user can mend. The commands print it as one line, with no traceback."""


def one_of(wrong: str, allowed: Iterable[str]) -> str:
    """List what is allowed, and the likeliest meaning of a misspelling."""
    names = sorted(allowed)
    return ", ".join(names) + nearest(wrong, names)


def nearest(wrong: str, allowed: Iterable[str]) -> str:
    return "".join(f" (did you mean {name}?)" for name in get_close_matches(wrong, sorted(allowed), n=1))
