"""Cells side by side: the agents, the axes that tell them apart, and their names."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from noisesweep.config.naming import telling_keys
from noisesweep.config.plan import show
from noisesweep.config.report_options import TIMES, Plot, ReportOptions
from noisesweep.config.settings import column
from noisesweep.report.arrangement import Arrangement
from noisesweep.report.cells import TUNED, Result
from noisesweep.report.style import Looks, agent_label
from noisesweep.report.words import Words, chosen, require_distinct
from noisesweep.report.words import heading as heading

MOST_LAMBDAS = 3  # with more, λ is a key like any other
MOST_SERIES = 8
MOST_NAMED = 4
SHORTEST = "shortest possible"  # no optimum, where the shortest episode may end in a pit


def _is_agents(key: str) -> bool:
    return key.startswith(("agent.", "policy"))


class View:
    """Results to show together, under the user's labels.

    Tables and findings set agents side by side (`agent`) at each setting of the other keys that vary, the
    `axes` (`panel`, `columns`). Figures do so too, unless `plot` gives the keys other roles (`place`).
    """

    def __init__(self, results: Sequence[Result], plot: Plot | None = None) -> None:
        self.results = list(results)
        options = results[0].store.plan.report if results else ReportOptions()
        self.options, self.words = replace(options, plot=plot or options.plot), Words(options.labels)
        decays = {result.point["agent.lambda"] for result in results} - {None}
        self._named = {"agent", "agent.lambda"} if len(decays) <= MOST_LAMBDAS else {"agent"}
        self._decays_differ = len(decays) > 1
        keys = [key for key in self._varying() if key not in self._named]
        # A key that only some agents have makes variants of them, so that they meet the others in one panel.
        own = [key for key in keys if _is_agents(key) and any(r.point[key] is None for r in results)]
        variants = {tuple(result.point[key] for key in (*self._named, *own)) for result in results}
        self._variants = own if len(variants) <= MOST_SERIES else []
        self.axes = [key for key in keys if key not in self._variants]
        metrics = {result.metric for result in results}
        self.metric = self.plot.metric or (metrics.pop() if len(metrics) == 1 else "cumulative_reward")
        self._arrangements: dict[tuple[str, ...], Arrangement] = {}
        if self.words.labels:
            require_distinct((r.cell["agent"], self.agent(r, "agent.lambda", *own)) for r in results)
            for key in keys:
                require_distinct((r.point[key], self.phrase(r, key)) for r in results)

    @property
    def plot(self) -> Plot:
        return self.options.plot

    def showing(self, x: str | None, metric: str | None, results: Sequence[Result] = ()) -> "View":
        """For another figure. The user's limits and scales hold for it only on the axes that are the same."""
        plot, usual = self.plot, Plot()
        same_y = metric == plot.metric and (x in TIMES) == (plot.x in TIMES)
        same = {"xlim": x == plot.x, "xscale": x == plot.x, "ylim": same_y, "yscale": same_y}
        same["height"] = same_y and x == plot.x
        dropped: dict[str, Any] = {name: getattr(usual, name) for name in same if not same[name]}
        view, labels = copy(self), self.words.labels
        view.metric, view.results = metric or self.metric, list(results) or self.results
        if metric and any(result.overruled_by(metric) for result in view.results):
            labels = {"optimum": SHORTEST, **labels}
        view.options = replace(self.options, plot=replace(plot, x=x, metric=metric, **dropped), labels=labels)
        return view

    def _varying(self) -> list[str]:
        """With the world's keys even where they follow from the agent: a panel has one set of levels."""
        points = [result.point for result in self.results]
        worlds = [
            replace(
                point,
                names={**point.names, "agent": "", "policy": ""},
                settings={key: value for key, value in point.settings.items() if not _is_agents(key)},
            )
            for point in points
        ]
        return list(dict.fromkeys([*telling_keys(worlds), *telling_keys(points)]))

    @property
    def numeric_axes(self) -> list[str]:
        return [key for key in self.axes if len({r.point[key] for r in self.having(key)}) > 1]

    def having(self, *keys: str) -> list[Result]:
        """The results that give each of the keys a number."""
        return [r for r in self.results if all(type(r.point[key]) in (int, float) for key in keys)]

    def agent(self, result: Result, *without: str) -> str:
        name, point = result.cell["agent"], result.point
        told = "agent.lambda" in self._named and "agent.lambda" not in without
        decay = point["agent.lambda"] if told and point["agent.lambda"] != TUNED else None
        keys = [key for key in self._variants if key not in without and point[key] is not None]
        if (label := chosen(self.words.labels, "agent", name)) is None:
            label = agent_label(name, decay)
        elif decay is not None and self._decays_differ:
            keys.insert(0, "agent.lambda")
        return ", ".join([label, *(self._variant(result, key) for key in keys)])

    def _variant(self, result: Result, key: str) -> str:
        """Beside its agent, a plugin's key needs no section."""
        text = self.phrase(result, key)
        return column(key) + text.removeprefix(key) if text.startswith(f"{key}=") else text

    def world(self, result: Result) -> str:
        return show(self.words.value("env.map", result.point.map_name))

    def _marked(self, result: Result, key: str, value: Any) -> Any:
        return f"{value} (ceiling)" if key == "perception" and result.is_ceiling else value

    def value(self, result: Result, key: str) -> Any:
        return self._marked(result, key, self.words.value(key, result.point[key]))

    def phrase(self, result: Result, key: str) -> str:
        return str(self._marked(result, key, self.words.setting(key, result.point[key])))

    def setting(self, result: Result, *without: str) -> dict[str, Any]:
        """Its place on the axes, as a table's columns."""
        return {heading(key): self.value(result, key) for key in self.axes if key not in without}

    def columns(self, result: Result, *without: str) -> dict[str, Any]:
        return self.setting(result, *without) | {"agent": self.agent(result)}

    @property
    def formats(self) -> dict[str, str]:
        return dict.fromkeys(map(heading, self.axes), ".12g")

    @property
    def sampled(self) -> str:
        """For the caption of what uses each result's `sample`."""
        counts = [result.sample.count for result in self.results if result.sample is not result]
        return f" Only each condition's first {counts[0]:,} runs are used." if counts else ""

    def left_out(self, shown: Collection[Result]) -> str:
        """For the caption of a figure that has no place for some."""
        count = len(self.results) - len(shown)
        return f" It does not apply to {count:,} of the {len(self.results):,} conditions." if count else ""

    def diverged(self, shown: Iterable[Result]) -> str:
        """For the caption of a figure that marks them."""
        found = [
            f"{self.agent(r)}, {self.panel(r)} ({r.diverged:,} of {r.count:,})" for r in shown if r.diverged
        ]
        if not found:
            return ""
        where = (
            "; ".join(found)
            if len(found) <= MOST_NAMED
            else f"the CSV counts them, in {len(found):,} conditions"
        )
        return f" Crosses mark runs that diverged, which stay in the averages: {where}."

    def panel(self, result: Result, *without: str) -> str:
        """Its place on the axes in words, or the name of its world if that leaves nothing to say."""
        keys = [key for key in self.axes if key not in without and result.point[key] is not None]
        return ", ".join(self.phrase(result, key) for key in keys) or self.world(result)

    def name(self, result: Result) -> str:
        return f"{self.agent(result)} ({self.panel(result)})"

    def along(self, *keys: str) -> Arrangement:
        """The lines and panels of a figure that has these keys on its axes."""
        if keys not in self._arrangements:
            self._arrangements[keys] = Arrangement(self, keys)
        return self._arrangements[keys]

    def place(self, result: Result, *without: str) -> dict[str, str]:
        """Where it is drawn. The looks that go with it are `along(*without).looks`."""
        return self.along(*without).place(result)

    @property
    def looks(self) -> Looks:
        return self.along().looks
