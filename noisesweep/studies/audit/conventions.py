"""Lee's means and claims under each convention."""

from typing import Any

import pandas as pd

from noisesweep.report.cells import Result
from noisesweep.report.document import Caution, Lead, Report, Table
from noisesweep.report.plots import line_chart
from noisesweep.report.style import spoken
from noisesweep.studies import claims, scorecard
from noisesweep.studies.lee.cells import Cells, paper_cells
from noisesweep.studies.lee.claims import CLAIMS, MARGIN, comparisons, our_means
from noisesweep.studies.lee.drawing import view_of
from noisesweep.studies.lee.layout import scores
from noisesweep.studies.lee.paper import GRIDS, departures
from noisesweep.studies.options import options_of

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
UNDER = {  # each variant, in a sentence
    "published": "under the conventions behind his tables",
    "Gaussian noise": "with Gaussian noise in place of its absolute value",
    "traces reset": "with traces reset at each episode",
    "successor target": "with the successor target at a goal",
    "text": "with all three changes, as the paper's text has it",
}


def variants_of(results: list[Result]) -> dict[str, Cells]:
    return {
        name: cells
        for name, switched in VARIANTS.items()
        if (cells := paper_cells([result for result in results if not departures(result.cell, switched)]))
    }


def in_a_variant(result: Result) -> bool:
    followed = any(not departures(result.cell, switched) for switched in VARIANTS.values())
    return followed and bool(paper_cells([result]))


def report(variants: dict[str, Cells]) -> Report:
    means = _means(variants, "cumulative_reward") + _means(variants, "final_length")
    return _reproduced(variants) + _survival(variants) + means


def _reproduced(variants: dict[str, Cells]) -> Report:
    rows = []
    for name, cells in variants.items():
        card = pd.DataFrame(scores(cells))
        hits = card["verdict"] == scorecard.REPRODUCED
        rows.append(
            {
                "conventions": name,
                "means": (card["verdict"] != scorecard.UNDECIDED).sum(),
                "reproduced": hits.sum(),
            }
            | {f"in {source}": group.sum() for source, group in hits.groupby(card["source"])}
            | {
                "runs": sum(r.count for r in cells.values()),
                "diverged": sum(r.diverged for r in cells.values()),
            }
        )
    totals = "; ".join(
        f"{row['reproduced']} of {row['means']} {UNDER[name]}"
        for name, row in zip(variants, rows, strict=True)
    )
    caption = (
        "The published conventions, each of the three switched alone, and all three switched, which is the"
        " paper's text. Where a switch does not apply to a condition, the published one stands."
    )
    data = pd.DataFrame(rows)
    table = Table(
        "conventions", "Lee's means by convention", caption, data, dict.fromkeys(data.columns, ",.0f")
    )
    findings: list[str] = [Lead(f"Of Lee's published means, the runs reproduce {totals}.")]
    if data["diverged"].any():
        counts = "; ".join(f"{row['diverged']:,} of {row['runs']:,} ({row['conventions']})" for row in rows)
        findings.append(Caution(f"Runs whose values diverged stay in the means, and have crosses: {counts}."))
    return Report(findings, [table])


def _survival(variants: dict[str, Cells]) -> Report:
    data = pd.DataFrame({"claim": list(CLAIMS)})
    for name, cells in variants.items():
        data[name] = [
            claims.judge(each, MARGIN).verdict for each in comparisons(our_means(cells), cells).values()
        ]
    verdicts = data.set_index("claim")
    hold, fail = ((verdicts == verdict).all(axis=1).sum() for verdict in (claims.HOLDS, claims.FAILS))
    findings = [
        f"Of his {len(CLAIMS)} claims, {hold} hold under every convention tried,"
        f" and {fail} fail under every one."
    ]
    if untested := (verdicts == claims.UNTESTED).any(axis=1).sum():
        findings[0] += f" {untested} lack the runs for a test under some convention."
    for claim, row in verdicts.iterrows():
        if (tested := row[row != claims.UNTESTED]).nunique() > 1:
            parts = [
                f"{verdict} ({', '.join(names.index)})"
                for verdict, names in tested.groupby(tested, sort=False)
            ]
            findings.append(f"“{str(claim).rstrip('.')}” depends on the conventions: {'; '.join(parts)}.")
    return Report(
        [Lead(findings[0]), *findings[1:]],
        [Table("survival", "Lee's claims by convention", claims.rule(MARGIN), data)],
    )


def _means(variants: dict[str, Cells], metric: str) -> Report:
    views = {name: view_of(cells) for name, cells in variants.items()}
    data = pd.DataFrame(
        {
            "panel": f"{GRIDS[spot.env]}, {name}",
            "series": views[name].agent(result),
            "grid": GRIDS[spot.env],
            "conventions": name,
        }
        | {"sigma": spot.sigma, **result.estimate(metric).columns(metric), **result.levels(metric)}
        | {"diverged": result.diverged}
        for name, cells in variants.items()
        for spot, result in cells.items()
    ).sort_values("grid", kind="stable")
    wide = data.pivot_table(metric, ["grid", "sigma", "series", "chance"], "conventions", sort=False)
    name, title = f"{metric}_by_convention", f"{spoken(metric).capitalize()} by convention"
    caption = (
        "Means over runs, beside the exact value of chance. The figure of this name has their intervals."
    )
    table = Table(name, title, caption, wide.reset_index().rename(columns={"series": "agent"}))
    looks = {agent: look for view in views.values() for agent, look in view.looks.items()}
    options = options_of(next(iter(views.values())).results[0], height=0.9 + 2.1 * data["grid"].nunique())
    caption = (
        "Means with 95 % intervals: under the published conventions, with each switched alone, and with all"
        " three switched, as in the paper's text."
    )
    chart = line_chart(
        name, title, caption, data, "sigma", metric, looks, columns=len(variants), options=options
    )
    return Report([], [table], [chart])
