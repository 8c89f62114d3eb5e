"""Which keys make a figure's lines, and which its panels."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from noisesweep.report.cells import Result
from noisesweep.report.style import PALETTE, Looks, agent_colour, agent_marker, ramp, series_looks
from noisesweep.report.words import chosen

if TYPE_CHECKING:
    from noisesweep.report.view import View


def _colours(key: str, values: list[Any]) -> dict[Any, tuple[str, int]]:
    """Each value's, with the number of its marker. Numbers go from dark to light."""
    if key == "agent":
        return {name: (agent_colour(name), agent_marker(name)) for name in values}
    numbers = all(type(value) in (int, float) for value in values)
    colours = ramp(len(values)) if numbers or len(values) > len(PALETTE) else PALETTE
    return {value: (colours[i], i) for i, value in enumerate(sorted(values) if numbers else values)}


class Arrangement:
    """For a figure that has some keys `along` its axes. Every other key that varies gets a role."""

    def __init__(self, view: "View", along: Sequence[str]) -> None:
        self._view, plot = view, view.plot
        series, panels = (
            [key for key in keys or () if key not in along] for keys in (plot.series, plot.panels)
        )
        self._taken = {*along, *series, *panels}
        rest = [key for key in view.axes if key not in self._taken and not self._stood_in_for(key)]
        agents = {self._words(result, ["agent"]) for result in view.results}
        free = not series  # the user chose none, or only what this figure has on an axis
        if free:
            series = ["agent"] * ("agent" not in self._taken)
        elif "agent" not in self._taken and len(agents) > 1:
            rest.append("agent")
        if free and plot.panels is not None:
            series += rest
        else:
            panels += rest
        self._worlds_meet = not {"env", "env.map"}.isdisjoint([*along, *series])
        self.series_keys, self.panel_keys = series or ["agent"], panels

    def _stood_in_for(self, key: str) -> bool:
        """Whether the user named the env for the map, or the map for the env."""
        other = {"env": "env.map", "env.map": "env"}.get(key, "")
        pairs = {(result.point[other], result.point[key]) for result in self._view.results}
        return other in self._taken and len(pairs) == len(dict(pairs))

    def _words(self, result: Result, keys: Sequence[str]) -> str:
        view = self._view
        return ", ".join(
            view.agent(result, *self._taken) if key == "agent" else view.phrase(result, key)
            for key in keys
            if result.point[key] is not None
        )

    def series(self, result: Result) -> str:
        return self._words(result, self.series_keys) or self._words(result, ["agent"])

    def panel(self, result: Result) -> str:
        return self._words(result, self.panel_keys) or ("" if self._worlds_meet else self._view.world(result))

    def place(self, result: Result) -> dict[str, str]:
        return {"panel": self.panel(result), "series": self.series(result)}

    @cached_property
    def looks(self) -> Looks:
        """The agent gives a line its colour if agents differ, and otherwise the first key that does."""
        view, colours = self._view, self._view.options.colors
        points = {self.series(result): result.point for result in view.results}
        values = {key: list(dict.fromkeys(p[key] for p in points.values())) for key in self.series_keys}
        differing = sorted((key for key in values if len(values[key]) > 1), key=lambda key: key != "agent")
        lead = (differing or self.series_keys)[0]
        own, bases = _colours(lead, [value for value in values[lead] if value is not None]), {}
        for label, point in points.items():
            wishes = [colours.get(label), *(chosen(colours, key, point[key]) for key in [lead, *values])]
            colour, marker = own.get(point[lead]) or _colours("agent", [point["agent"]])[point["agent"]]
            bases[label] = next(filter(None, wishes), colour), marker
        return series_looks(bases)
