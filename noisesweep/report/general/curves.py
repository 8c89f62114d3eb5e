"""Learning over time: lengths, rewards, and how the greedy policy nears the optimal one."""

from dataclasses import replace

import pandas as pd

from noisesweep.errors import NoisesweepError
from noisesweep.report import course
from noisesweep.report.bands import MEANINGS
from noisesweep.report.cells import Result, grouped
from noisesweep.report.course import DETOURS, LENGTH, POLICY, unit
from noisesweep.report.document import Chart, Report
from noisesweep.report.plots import is_flat, line_chart
from noisesweep.report.view import View
from noisesweep.report.words import Words
from noisesweep.world.pomdp import pairs_of

SO_FAR = (course.TOTAL, course.EPISODES)
ABOUT = {
    POLICY: "At each checkpoint, the share of states whose greedy action, seen without noise, is optimal at"
    " the agent's discount. Ties count in proportion, and states without a choice are left out. ",
    DETOURS: "The share of episodes that are longer than the shortest possible. ",
}


def _quantity(metric: str, x: str) -> str:
    """What a metric is over time."""
    if metric.endswith("length"):
        return LENGTH
    return f"reward_per_{x}" if metric in ("final_reward", "mean_reward") else metric


def _has(result: Result, quantity: str) -> bool:
    """The best action in a POMDP goes by belief, and a step budget keeps no single episodes."""
    if quantity == POLICY:
        return not pairs_of(result.cell.world.source)
    return quantity != DETOURS or unit(result) == "episode"


def _chart(view: View, name: str, y: str, frames: dict[Result, pd.DataFrame]) -> Chart:
    x, labels = str(view.plot.x), view.options.labels
    data = pd.concat(frame.assign(**view.place(result)) for result, frame in frames.items())
    short = "length" if y == LENGTH else "reward" if y.startswith("reward") else y
    own = labels.get(view.metric, labels.get(short))
    options = view.options if own is None else replace(view.options, labels={**labels, y: own})
    caption = ABOUT.get(y, "") + MEANINGS[view.plot.band or "percentiles"]
    widest = max(frame[x].diff().max() for frame in frames.values())
    if y != POLICY and widest > 1:
        caption += f" A point sums up the {widest:,.0f} {x}s before it, or fewer." * (y not in SO_FAR)
    if any(unit(result) != x for result in frames):
        caption += f" Runs are interpolated between {x}s, for as long as all of them last."
    if "changed_at" in data and data["changed_at"].notna().any():
        caption += " Vertical lines mark changes of task."
    caption += view.left_out(frames) + view.diverged(frames) + view.sampled
    what = Words(options.labels).title(y).removesuffix(" (%)").removesuffix(f" per {x}")
    title = f"{what} by {view.words.name(x)}"
    log = "y" * (y == LENGTH)
    return line_chart(name, title, caption, data, x, y, view.looks, log, options=options, curve=True)


def _charts(view: View, metrics: dict[str, str]) -> list[Chart]:
    """From their names and metrics."""
    ys = {name: _quantity(metric, str(view.plot.x)) for name, metric in metrics.items()}
    found = {
        result: course.curves(result.sample, [y for y in ys.values() if _has(result, y)], view.plot)
        for result in view.results
    }
    frames = {name: {r: each[y] for r, each in found.items() if y in each} for name, y in ys.items()}
    return [
        _chart(view.showing(view.plot.x, metric), name, ys[name], frames[name])
        for name, metric in metrics.items()
        if frames[name]
    ]


def over_time(view: View, name: str) -> Chart:
    """The view's metric against its x, which is `episode` or `step`."""
    if view.metric.startswith("test_"):
        raise NoisesweepError(f"figure {name}: {view.metric} is measured once, after training; give x a key")
    if not (charts := _charts(view, {name: view.metric})):
        needs = "a budget of episodes" if view.metric == DETOURS else "a world whose states can be seen"
        raise NoisesweepError(f"figure {name}: {view.metric} needs {needs}")
    return charts[0]


def report(view: View) -> Report:
    metrics, charts = {"length": "mean_length", "reward": "mean_reward", "policy": POLICY}, []
    for x, results in grouped(view.results, unit).items():
        named = {f"{name}_by_{x}": metric for name, metric in metrics.items()}
        charts += _charts(view.showing(x, None, results), named)
    return Report(charts=[chart for chart in charts if not is_flat(chart, LENGTH)])
