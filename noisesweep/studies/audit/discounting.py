"""The policies learned on the heated interval, beside the optimum at their own discount."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from noisesweep.report.document import Chart, Lead, Report, Table
from noisesweep.report.plots import lines, panel_chart
from noisesweep.report.style import AGENTS, Looks
from noisesweep.report.words import Words
from noisesweep.studies.larchenko import interval
from noisesweep.studies.larchenko.interval import GAMMA, Intervals
from noisesweep.studies.options import options_of
from noisesweep.world import exact


def report(intervals: Intervals) -> Report:
    rows = []
    for (temperature, drift), result in intervals.items():
        table, shares = interval.table_of(result), interval.right_shares(result)
        optimum = exact.best_by_return(table, GAMMA).policy
        names = {
            "quickest": interval.best_policy(result),
            "discounted": interval.policy_name(100 * optimum[interval.places(table), interval.RIGHT]),
            "learned": interval.policy_name(shares),
        }
        rows.append(
            {"T": temperature, "drift": drift, **{kind: f"π_{name}" for kind, name in names.items()}}
            | {f"{kind}_time": interval.passage_times(result)[name] for kind, name in names.items()}
            | {"right_at_x0": shares[0]}
        )
    data = pd.DataFrame(rows)
    biased = data[data["learned"].str.count("R") > data["quickest"].str.count("R")]
    explained = (biased["learned"] == biased["discounted"]).sum()
    finding = (
        f"In {len(biased)} of {len(data)} conditions of Larchenko and Palyulin's heated interval, the most"
        " common learned policy leans further towards the heat than the quickest."
    )
    if explained:
        finding += (
            f" In {explained} of those it acts near the start as the exact optimum at γ = {GAMMA} does, so"
            " discounting accounts for the bias there."
        )
    caption = (
        f"The quickest named policy, the exact optimum at γ = {GAMMA}, and the most common learned policy,"
        " named by their actions at the start and the two squares left of it, with the named policies' times."
    )
    tables = [Table("discounting", "Bias and discounting", caption, data)]
    return Report([Lead(finding)], tables, [_chart(data, Words(options_of(result).labels))])


def _chart(data: pd.DataFrame, words: Words) -> Chart:
    looks: Looks = {
        "quickest": {"color": "black", "marker": "o"},
        "discounted": {"color": "#0072B2", "marker": "^", "linestyle": ":", "markersize": 6},
        "learned": {"color": AGENTS["q"][1], "marker": "s", "linestyle": "--"},
    }
    times = data.rename(
        columns={kind: f"{kind}_policy" for kind in looks} | {f"{kind}_time": kind for kind in looks}
    )
    tidy = times.melt(["T", "drift"], list(looks), "series", "passage_time")
    tidy["panel"] = np.where(tidy["drift"] > 0, "T=" + tidy["T"].astype(str), "no drift")

    def paint(ax: Axes, rows: pd.DataFrame) -> None:
        x = "drift" if rows["drift"].any() else "T"
        lines(ax, rows, x, "passage_time", looks)
        ax.set_xlabel(words.axis(x))

    caption = f"Passage times of the quickest policy, the optimum at γ = {GAMMA}, and the usual learned one."
    return panel_chart(
        "discounting", "Bias and discounting", caption, tidy, paint, ("", words.axis("passage_time")), looks
    )
