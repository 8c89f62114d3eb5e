"""How the agents rank under each kind of senses, over mazes and strengths of noise."""

import math
from typing import Any

import pandas as pd

from noisesweep.report import paired
from noisesweep.report.cells import Result, grouped
from noisesweep.report.document import Lead, Report, Table
from noisesweep.report.lineup import divergence, noted
from noisesweep.report.view import View

SIGMA, SPIKES, METRIC = "noise.sigma", "noise.spikes", "final_length"
NOISES = {SIGMA: "Gaussian noise", SPIKES: "spiking noise"}
CAPTION = (
    "A run's score is how far its final length lies from chance (0) towards the optimum (100). Each seed's"
    " scores are averaged over the settings at which all these agents ran, and the 95 % interval is over"
    " seeds. It leaves out the uncertainty of tuning, and says nothing of other mazes."
)


def has_score(result: Result) -> bool:
    levels = result.levels(METRIC)
    return not result.runs[METRIC].isna().any() and 0 < levels["chance"] - levels["optimum"] < math.inf


def score(result: Result, lengths: Any) -> Any:
    levels = result.levels(METRIC)
    return 100 * (levels["chance"] - lengths) / (levels["chance"] - levels["optimum"])


def senses(view: View, result: Result) -> str:
    """Its code, its perception and the kind of its noise."""
    code, perception = (view.value(result, key) for key in ("encoding", "perception"))
    noise = " and ".join(name for key, name in NOISES.items() if result.cell[key]) or "no noise"
    return f"{code}{f' with {perception}' * (result.cell['perception'] != 'raw')} under {noise}"


def report(view: View) -> Report:
    findings: list[str] = []
    rows = []
    for name, results in grouped(view.results, lambda result: senses(view, result)).items():
        meetings = grouped(results, view.panel).values()
        fullest = max(map(len, meetings))
        agents = grouped((r for rivals in meetings if len(rivals) == fullest for r in rivals), view.agent)
        ranked = [_row(agent, own) for agent, own in agents.items()]
        ranked.sort(key=lambda row: -row["score"])
        rows += [{"senses": name} | row for row in ranked]
        scores = (
            noted(f"{row['agent']} {round(row['score'])}", divergence(agents[row["agent"]])) for row in ranked
        )
        findings.append(Lead(f"{name[0].upper()}{name[1:]}: {', '.join(scores)}."))
    scale = Lead(
        "Each agent's mean score over mazes and noise levels, where chance is 0 and the optimum 100:"
    )
    return Report(
        [scale, *findings], [Table("standing", "Standing", CAPTION, pd.DataFrame(rows), {"score": 1})]
    )


def _row(agent: str, results: list[Result]) -> dict[str, Any]:
    by_seed = pd.concat([score(result, result.runs[METRIC]) for result in results], axis=1).mean(axis=1)
    return {
        "agent": agent,
        "settings": len(results),
        "diverged": sum(result.diverged for result in results),
        **paired.difference([by_seed], [1]).estimate.columns("score"),
    }
