"""The one scorecard: published numbers beside ours."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from noisesweep import seeds
from noisesweep.digits import number
from noisesweep.report.cells import Result
from noisesweep.report.document import Caution, Lead, Report, Table
from noisesweep.report.statistics import Estimate

AS_PRINTED = ",.2f"  # the format of the papers' numbers
REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "undecided"


def score(item: str, published: float, ours: Estimate, tolerance: float, enough: bool) -> dict[str, Any]:
    """Without `enough` runs, a miss counts only if our whole interval misses."""
    distance = abs(ours.value - published)
    if distance <= tolerance:
        verdict = REPRODUCED
    elif distance > tolerance and (enough or max(ours.low - published, published - ours.high) > tolerance):
        verdict = NOT_REPRODUCED
    else:
        verdict = UNDECIDED
    numbers = {"published": published, "ours": ours.value, "distance": distance, "tolerance": tolerance}
    return {"item": item, **numbers, "verdict": verdict}


def report(rows: Sequence[dict[str, Any]], caption: str, printed: int) -> Report:
    """Each row has a `source`, by which the totals are given. The paper has `printed` numbers in all."""
    if not rows:
        return Report()
    data = pd.DataFrame(rows)
    hits = data["verdict"] == REPRODUCED
    totals = [
        f"{group.sum()} of {len(group)} in {source}"
        for source, group in hits.groupby(data["source"], sort=False)
    ]
    sources = "" if hits.all() else f": {'; '.join(totals)}"
    sentences = [f"{hits.sum()} of {len(data)} published numbers are reproduced{sources}."]
    misses = data[data["verdict"] == NOT_REPRODUCED].to_dict("records")
    for row in misses if len(misses) <= 3 else []:
        numbers = f"Published {row['published']:g}, ours {number(row['ours'])}."
        sentences.append(f"Not reproduced: {row['source']}, {row['item']}. {numbers}")
    if undecided := (data["verdict"] == UNDECIDED).sum():
        sentences.append(f"Undecided, for lack of runs: {undecided}.")
    if len(data) < printed:
        sentences.append(f"This sweep leaves out the other {printed - len(data)}.")
    table = Table("scorecard", "Scorecard", caption, data, dict.fromkeys(data.columns, AS_PRINTED))
    return Report([Lead(" ".join(sentences))], [table])


def seed_note(results: Sequence[Result], usual: int) -> list[str]:
    if odd := dict.fromkeys(r.job.seeds for r in results if r.job.seeds != (range(usual),)):
        used = "; ".join(map(seeds.describe, odd))
        return [Caution(f"The published numbers rest on {usual:,} runs a condition. Ours use seeds {used}.")]
    return []
