"""What a report is made of, before any of it is drawn or written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

MAIN, MAIN_LENGTH = "main", "main_length"  # the charts that a general report opens with


@dataclass(frozen=True)
class Table:
    name: str  # of its files, so never a user's text
    title: str
    caption: str
    data: pd.DataFrame
    formats: Mapping[str, str | int] = field(
        default_factory=dict
    )  # by column: a format, or the fewest decimals
    labels: Mapping[str, str] = field(default_factory=dict)  # the user's headings, by column


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    data: pd.DataFrame
    draw: Callable[[], Figure]


class Lead(str):
    """A study's answer in brief. The page has these under its title."""


class Caution(str):
    """A finding that limits how far the others can be trusted. The page sets these apart."""


@dataclass
class Report:
    """The page makes most of the first chart and the first findings."""

    findings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    title: str = ""  # a study's own

    def __add__(self, other: "Report") -> "Report":
        return Report(
            self.findings + other.findings,
            self.tables + other.tables,
            self.charts + other.charts,
            self.title or other.title,
        )
