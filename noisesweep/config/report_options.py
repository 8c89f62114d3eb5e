"""What the user decides about a report. None of it touches a cell's id."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

BANDS = ("ci", "sem", "sd", "percentiles", "none")
SCALES = ("linear", "log")
TIMES = ("episode", "step")  # as `x`, they ask for a learning curve
# What a figure of the user's can also show. The first are learning curves alone.
CURVE_METRICS = ("episodes", "detours_percent", "optimal_actions_percent")
FIGURE_METRICS = ("mean_reward", *CURVE_METRICS)

Selection = Mapping[str, tuple[Any, ...]]  # the cells that give each key one of its values
Limits = tuple[float | None, float | None]


@dataclass(frozen=True)
class Plot:
    """What a figure shows, and how. What is None is left to the report. Keys are spelt in full."""

    metric: str | None = None
    series: tuple[str, ...] | None = None  # the keys that make lines
    panels: tuple[str, ...] | None = None
    x: str | None = None  # a key, or one of TIMES
    band: str | None = None
    xlim: Limits = (None, None)
    ylim: Limits = (None, None)
    xscale: str | None = None
    yscale: str | None = None
    width: float | None = None  # inches
    height: float | None = None
    baselines: bool = True  # whether chance and the optimum are drawn


@dataclass(frozen=True)
class OwnFigure:
    name: str  # of its files
    plot: Plot  # the report's, under the figure's own keys
    where: Selection = field(default_factory=dict)
    title: str | None = None
    caption: str | None = None


@dataclass(frozen=True)
class Contrast:
    """A planned comparison: a key's first value minus its second. With two keys, a difference of those."""

    name: str
    compare: Mapping[str, tuple[Any, Any]]
    where: Selection = field(default_factory=dict)
    metric: str | None = None


@dataclass(frozen=True)
class Recovery:
    """A run has recovered once `good` of `window` episodes in a row are near their phase's optimum."""

    length: float = 1.5  # times the optimum's, which leaves room for exploring
    reward: float = 0.1  # the share of the optimum's that may be lost
    window: int = 10
    good: int = 8


@dataclass(frozen=True)
class ReportOptions:
    name: str | None = None  # of its folder
    title: str | None = None
    plot: Plot = field(default_factory=Plot)
    labels: Mapping[str, str] = field(default_factory=dict)  # by an agent, key, metric or value, as typed
    colors: Mapping[str, str] = field(default_factory=dict)
    recovery: Recovery = field(default_factory=Recovery)
    contrasts: tuple[Contrast, ...] = ()
    figures: tuple[OwnFigure, ...] = ()
