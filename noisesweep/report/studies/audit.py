"""Which of Lee's conclusions survive other conventions, and how much of the poster's bias is discounting."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from noisesweep.report.cells import Result
from noisesweep.report.document import Chart, Report, Table
from noisesweep.report.plots import line_chart, lines, panel_chart
from noisesweep.report.studies import interval, lee, papers
from noisesweep.report.studies.interval import GAMMA, Intervals
from noisesweep.report.studies.lee_cells import GRIDS, RUNS, Cells, departures, looks_of, paper_cells
from noisesweep.report.studies.lee_claims import CLAIMS, RULE, judge, our_means
from noisesweep.report.style import AGENTS, Looks, spoken
from noisesweep.world import exact

SWITCHES: dict[str, dict[str, Any]] = {
    "Gaussian noise": {"noise.fold": False},
    "traces reset": {"agent.reset_traces": True},
    "successor target": {"agent.terminal_target": "successor"},
}
VARIANTS = {
    "published": {},
    **SWITCHES,
    "text": {k: v for switch in SWITCHES.values() for k, v in switch.items()},
}


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    variants = {
        name: cells
        for name, switched in VARIANTS.items()
        if (cells := paper_cells([result for result in results if not departures(result, switched)]))
    }
    grids = list(dict.fromkeys(result for cells in variants.values() for result in cells.values()))
    intervals = interval.interval_cells(results)
    report = Report(papers.seed_note(grids, RUNS) + papers.seed_note(list(intervals.values()), interval.RUNS))
    if variants:
        report += _reproduced(variants) + _survival(variants)
        report += _means(variants, "cumulative_reward") + _means(variants, "final_length")
    if intervals:
        report += _discounting(intervals)
    # Cells that differ only in their protocol's name have the same runs, so one stands for all.
    covered = [result for result in results if paper_cells([result]) and _in_a_variant(result)]
    return report, [*covered, *intervals.values()]


def _in_a_variant(result: Result) -> bool:
    return any(not departures(result, switched) for switched in VARIANTS.values())


def _reproduced(variants: dict[str, Cells]) -> Report:
    rows = []
    for name, cells in variants.items():
        scores = pd.DataFrame(lee.scores(cells))
        hits = scores["verdict"] == papers.REPRODUCED
        rows.append(
            {
                "conventions": name,
                "means": (scores["verdict"] != papers.UNDECIDED).sum(),
                "reproduced": hits.sum(),
            }
            | {f"in {source}": group.sum() for source, group in hits.groupby(scores["source"])}
            | {
                "runs": sum(r.count for r in cells.values()),
                "diverged": sum(r.diverged for r in cells.values()),
            }
        )
    totals = "; ".join(f"{row['conventions']} {row['reproduced']} of {row['means']}" for row in rows)
    caption = (
        "The published conventions, each of the three switched alone, and all three switched, which is the"
        " paper's text. Where a switch does not apply to a cell, the published cell stands."
    )
    data = pd.DataFrame(rows)
    table = Table(
        "conventions", "Lee's means by convention", caption, data, dict.fromkeys(data.columns, ",.0f")
    )
    return Report([f"Lee's published means reproduced, by convention: {totals}."], [table])


def _survival(variants: dict[str, Cells]) -> Report:
    data = pd.DataFrame({"claim": list(CLAIMS)})
    for name, cells in variants.items():
        means = our_means(cells)
        data[name] = [judge(comparisons, means)[0] for comparisons in CLAIMS.values()]
    verdicts = data.set_index("claim")
    findings = [
        f"{(verdicts == papers.HOLDS).all(axis=1).sum()} of {len(CLAIMS)} claims hold under every convention"
        f" tried, and {(verdicts == papers.FAILS).all(axis=1).sum()} fail under every one."
    ]
    if untested := (verdicts == papers.UNTESTED).any(axis=1).sum():
        findings.append(f"{untested} claims lack the runs for a test under some convention.")
    for claim, row in verdicts.iterrows():
        if (tested := row[row != papers.UNTESTED]).nunique() > 1:
            parts = [
                f"{verdict} ({', '.join(names.index)})"
                for verdict, names in tested.groupby(tested, sort=False)
            ]
            findings.append(f"“{str(claim).rstrip('.')}” depends on the conventions: {'; '.join(parts)}.")
    return Report(findings, [Table("survival", "Lee's claims by convention", RULE, data)])


def _means(variants: dict[str, Cells], metric: str) -> Report:
    data = pd.DataFrame(
        {
            "panel": f"{GRIDS[spot.env]}, {name}",
            "series": spot.agent,
            "grid": GRIDS[spot.env],
            "conventions": name,
        }
        | {"sigma": spot.sigma, **result.estimate(metric).columns(metric), **result.levels(metric)}
        for name, cells in variants.items()
        for spot, result in cells.items()
    ).sort_values("grid", kind="stable")
    wide = data.pivot_table(metric, ["grid", "sigma", "series", "chance"], "conventions", sort=False)
    name, title = f"{metric}_by_convention", f"{spoken(metric).capitalize()} by convention"
    caption = (
        "Means over runs, beside the exact level of chance. The figure of this name has their intervals."
    )
    table = Table(name, title, caption, wide.reset_index().rename(columns={"series": "agent"}))
    looks = looks_of({spot: result for cells in variants.values() for spot, result in cells.items()})
    caption = "Means with 95 % bootstrap intervals."
    chart = line_chart(name, title, caption, data, "sigma", metric, looks, columns=len(variants))
    return Report([], [table], [chart])


def _discounting(intervals: Intervals) -> Report:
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
        f"In {len(biased)} of {len(data)} settings of the heated interval, the most common learned policy"
        f" leans further towards the heat than the quickest. In {explained} of those it acts near the start"
        f" as the exact optimum at γ = {GAMMA} does, so discounting accounts for the bias there."
    )
    caption = (
        f"The quickest named policy, the exact optimum at γ = {GAMMA}, and the most common learned policy,"
        " named by their actions at the start and the two cells left of it, with the named policies' times."
    )
    tables = [Table("discounting", "Bias and discounting", caption, data)]
    return Report([finding], tables, [_discounting_chart(data)])


def _discounting_chart(data: pd.DataFrame) -> Chart:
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
        ax.set_xlabel(x)

    caption = f"Passage times of the quickest policy, the optimum at γ = {GAMMA}, and the usual learned one."
    return panel_chart(
        "discounting", "Bias and discounting", caption, tidy, paint, ("", "passage time"), looks
    )
