"""Which cells may be set beside a published number, and the scorecard that does so."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import pandas as pd

from noisesweep import seeds
from noisesweep.config.folders import SHIPPED
from noisesweep.report.cells import Result
from noisesweep.report.document import Report, Table
from noisesweep.world.maps import read_map
from noisesweep.world.world import Drawn

REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "undecided"
HOLDS, FAILS, UNRESOLVED, UNTESTED = "holds", "does not hold", "unresolved", "not tested"


@cache
def _shipped_map(name: str) -> Drawn:
    return Drawn(read_map(SHIPPED / "maps" / f"{name}.txt"))


def has_settings(result: Result, env: str, fixed: Mapping[str, Any], free: Sequence[str]) -> bool:
    """Whether it is an untuned cell of built-in parts on the env's own map, with nothing else switched on.

    The papers' values are spelled out in code because a user's configs can replace the shipped ones.
    """
    cell = result.cell
    return (
        (cell["env"], cell["perception"], result.job.search) == (env, "raw", None)
        and cell.world.source == _shipped_map(env)
        and not any(code.source for code in cell.code.values())
        and cell.code["agent"].name == f"noisesweep.agents.{cell['agent']}"
        and all(
            value == fixed[key] if key in fixed else not value
            for key, value in cell.settings.items()
            if key not in (*free, "train.checkpoints")
        )
    )


def score(item: str, published: float, ours: float, tolerance: float) -> dict[str, Any]:
    distance = abs(ours - published)
    verdict = (
        UNDECIDED
        if pd.isna(distance + tolerance)
        else REPRODUCED
        if distance <= tolerance
        else NOT_REPRODUCED
    )
    numbers = {"published": published, "ours": ours, "distance": distance, "tolerance": tolerance}
    return {"item": item, **numbers, "verdict": verdict}


def scorecard(rows: Sequence[dict[str, Any]], caption: str) -> Report:
    """Each row has a `source`, by which the totals are given."""
    if not rows:
        return Report()
    data = pd.DataFrame(rows)
    hits = data["verdict"] == REPRODUCED
    totals = [
        f"{group.sum()} of {len(group)} in {source}"
        for source, group in hits.groupby(data["source"], sort=False)
    ]
    findings = [f"{hits.sum()} of {len(data)} published numbers are reproduced: {'; '.join(totals)}."]
    misses = data[data["verdict"] == NOT_REPRODUCED].to_dict("records")
    for row in misses if len(misses) <= 3 else []:
        numbers = f"Published {row['published']:g}, ours {row['ours']:.2f}."
        findings.append(f"Not reproduced: {row['source']}, {row['item']}. {numbers}")
    if undecided := (data["verdict"] == UNDECIDED).sum():
        findings.append(f"{undecided} are undecided, for lack of runs.")
    return Report(findings, [Table("scorecard", "Scorecard", caption, data)])


def claim_findings(claims: pd.DataFrame) -> list[str]:
    counts = claims["verdict"].value_counts()
    totals = ", ".join(
        f"{name}: {counts[name]}" for name in (HOLDS, FAILS, UNRESOLVED, UNTESTED) if name in counts
    )
    failed = claims[claims["verdict"] == FAILS].to_dict("records")
    return [
        f"Verdicts on {len(claims)} qualitative claims. {totals.capitalize()}.",
        *(f"“{row['claim'].rstrip('.')}” does not hold. {row['evidence']}" for row in failed),
    ]


def seed_note(results: Sequence[Result], usual: int) -> list[str]:
    if odd := dict.fromkeys(r.job.seeds for r in results if r.job.seeds != (range(usual),)):
        used = "; ".join(map(seeds.describe, odd))
        return [f"The published figures rest on {usual:,} runs a cell. Ours use seeds {used}."]
    return []
