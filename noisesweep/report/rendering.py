"""Filling the pages' templates. Whatever a user named stays text."""

from functools import cache
from typing import Any

import jinja2


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("noisesweep.report"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["stopped"] = lambda text: text if text.endswith(tuple(".?!")) else f"{text}."
    return templates


def encoded(text: str) -> bytes:
    return text.encode("utf-8", errors="replace")


def render(template: str, **values: Any) -> bytes:
    return encoded(_templates().get_template(template).render(values))
