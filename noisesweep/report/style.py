"""One look for every figure, on the colour-blind-safe palettes of Okabe and Ito, and of Tol."""

import colorsys
import hashlib
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.colors import to_hex, to_rgb

WIDTH = 7.0  # inches: a journal's full width

AGENTS = {
    "q": ("Q", "#E69F00"),
    "sf": ("SF", "#CC3311"),
    "q_lambda": ("Q(λ)", "#0072B2"),
    "pf": ("PF", "#009E73"),
    "double_q": ("Double Q", "#332288"),
    "sarsa": ("SARSA", "#56B4E9"),
    "expected_sarsa": ("Expected SARSA", "#CC79A7"),
    "sarsa_lambda": ("SARSA(λ)", "#999933"),
    "watkins_q_lambda": ("Watkins's Q(λ)", "#882255"),
    "dyna_q": ("Dyna-Q", "#AA4499"),
    "dyna_q_plus": ("Dyna-Q+", "#44AA99"),
    "belief_planner": ("Belief planner", "#000000"),
    "actor_critic": ("Actor-critic", "#997700"),
    "expected_traces": ("Expected traces", "#6699CC"),
    "model_based": ("Model-based", "#663300"),
    "sr_mb": ("SR-MB", "#EE3377"),
    "sr_dyna": ("SR-Dyna", "#117733"),
    "random": ("Random", "#888888"),
}
COMMON = 4  # of those agents, the first, from whose colours a plugin's keeps away
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC3311", "#CC79A7", "#56B4E9", "#332288", "#999933")
NEAR = 0.25  # between colours in the RGB cube that are easily confused
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (4, 1, 1, 1)))
MARKERS = "os^Dv<>ph*"
SHADES = ((0, 0), (1, 0.4), (0, 0.5))  # towards black or white, and how far
SYMBOLS = {"sigma": "σ", "alpha": "α", "lambda": "λ", "gamma": "γ", "epsilon": "ε", "theta": "θ"}

Look = dict[str, Any]
Looks = Mapping[str, Look]

CEILING = "hidden-state ceiling"
LEVELS: Looks = {
    "chance": {"color": "0.45", "linestyle": (0, (6, 3)), "linewidth": 0.8},
    "optimum": {"color": "black", "linestyle": (0, (1, 2)), "linewidth": 0.9},
    CEILING: {"color": "black", "linestyle": (0, (4, 1.5, 1, 1.5, 1, 1.5)), "linewidth": 0.9},
    "best blind": {"color": "0.45", "linestyle": (0, (6, 2, 1, 2)), "linewidth": 0.8},
}
DIVERGED, CHANGE = "runs diverged", "task changes"
MARKS: Looks = {
    DIVERGED: {"color": "black", "linestyle": "", "marker": "x", "markersize": 7.5, "mew": 1.1, "zorder": 3},
    CHANGE: {"color": "0.6", "linewidth": 0.7, "zorder": 0.5},
}

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.handlelength": 2.1,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.1,
    "legend.labelspacing": 0.35,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),  # a power of ten above the axis would meet the title
    "lines.linewidth": 1.1,
    "lines.markersize": 3,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
}


def styled() -> AbstractContextManager[None]:
    return matplotlib.style.context(["default", _SETTINGS])


def agent_label(name: str, decay: float | None = None) -> str:
    """With its λ, if that is given."""
    label = AGENTS[name][0] if name in AGENTS else name
    return label if decay is None else f"{label.removesuffix('(λ)')}({decay:g})"


def _hashed(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="replace")).digest()


def agent_colour(name: str) -> str:
    """A plugin's follows from its name alone, so that it is the same in every report."""
    if name in AGENTS:
        return AGENTS[name][1]
    common = [colour for _, colour in list(AGENTS.values())[:COMMON]]
    dice = iter(_hashed(name))
    for hue, lightness in zip(dice, dice, strict=True):
        colour = to_hex(colorsys.hls_to_rgb(hue / 256, 0.25 + 0.3 * lightness / 256, 0.65))
        if not any(_near(colour, other) for other in common):
            break
    return colour


def agent_marker(name: str) -> int:
    return list(AGENTS).index(name) if name in AGENTS else _hashed(name)[-1]


def _near(colour: Any, other: Any) -> bool:
    return math.dist(to_rgb(colour), to_rgb(other)) < NEAR


def ramp(count: int) -> list[str]:
    """From dark to light."""
    return [to_hex(matplotlib.colormaps["viridis"](0.78 * i / max(count - 1, 1))) for i in range(count)]


def series_looks(bases: Mapping[str, tuple[str, int]]) -> Looks:
    """From each label's colour and the number of its marker.

    Labels that share both differ in shade. Those whose colours are alike differ in dash and marker.
    """
    looks: dict[str, Look] = {}
    earlier: list[tuple[str, int]] = []
    for label, (colour, marker) in bases.items():
        twins = earlier.count((colour, marker))
        alike = [look for look, base in zip(looks.values(), earlier, strict=True) if _near(base[0], colour)]
        ink, amount = SHADES[twins % len(SHADES)]
        markers = MARKERS[marker % len(MARKERS) :] + MARKERS
        looks[label] = {
            "color": tuple(part + amount * (ink - part) for part in to_rgb(colour)),
            "linestyle": min(DASHES, key=[look["linestyle"] for look in alike].count),
            "marker": min(markers, key=[look["marker"] for look in alike].count),
        }
        earlier.append((colour, marker))
    return looks


def agent_looks(agents: Mapping[str, str]) -> Looks:
    """From labels and their agents' names."""
    return series_looks({label: (agent_colour(name), agent_marker(name)) for label, name in agents.items()})


def ordered_looks(labels: Iterable[str]) -> Looks:
    """For series that are not agents: from dark to light, in their order."""
    names = list(dict.fromkeys(labels))
    return {
        name: {"color": colour, "linestyle": DASHES[i % len(DASHES)], "marker": MARKERS[i % len(MARKERS)]}
        for i, (name, colour) in enumerate(zip(names, ramp(len(names)), strict=True))
    }


def spoken(column: str) -> str:
    """A column's name as a label."""
    if "." in column:  # a plugin's key
        return column
    words = " ".join(SYMBOLS.get(word, word) for word in column.replace("_percent", " (%)").split("_"))
    return re.sub(r"α (r|z|pi)$", r"α_\1", words)  # a subscript
