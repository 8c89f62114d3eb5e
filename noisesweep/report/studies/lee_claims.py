"""Lee's qualitative claims, each as comparisons of means that either his tables or our runs can settle."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from noisesweep.config.settings import METRICS
from noisesweep.report.cells import higher_is_better
from noisesweep.report.statistics import sem
from noisesweep.report.studies.lee_cells import GRIDS, THRESHOLDS, Cells, Spot, crossings, printed
from noisesweep.report.studies.papers import FAILS, HOLDS, UNRESOLVED, UNTESTED
from noisesweep.report.style import spoken

MARGIN = 3  # standard errors; high, since a claim makes up to 48 comparisons
RULE = (
    f"One mean beats another if it is better by over {MARGIN} standard errors of their difference."
    " A claim holds if all its comparisons do, does not hold if one is clearly reversed,"
    " and is otherwise unresolved."
)
REWARD, FINAL = "cumulative_reward", "final_length"
SIGMAS = LOW, MEDIUM, HIGH = 0.05, 0.25, 0.5
ONE, TWO = GRIDS
TRACED_Q, PF = (["Q(0.7)", "Q(0.8)", "Q(0.9)"], ["PF(0.7)", "PF(0.8)", "PF(0.9)"])
AGENTS = ["Q", "SF", *TRACED_Q, *PF]

Means = Mapping[tuple[str, Spot], tuple[float, float]]  # by metric and spot, the mean and its SEM


class Comparison(NamedTuple):
    metric: str
    better: Spot
    worse: Spot
    strict: bool = True  # if not, it is only claimed to be no worse


def _over(
    envs: Iterable[str],
    metrics: Sequence[str],
    sigmas: Sequence[float],
    better: Sequence[str],
    worse: Sequence[str] | None = None,
    strict: bool = True,
) -> list[Comparison]:
    worse = worse or [agent for agent in AGENTS if agent not in better]
    return [
        Comparison(metric, Spot(env, sigma, first), Spot(env, sigma, second), strict)
        for env, metric, sigma, first, second in itertools.product(envs, metrics, sigmas, better, worse)
    ]


def _falling(env: str, metric: str, agents: Sequence[str], sigmas: Sequence[float]) -> list[Comparison]:
    return [
        Comparison(metric, Spot(env, first, agent), Spot(env, second, agent))
        for agent in agents
        for first, second in itertools.pairwise(sigmas)
    ]


CLAIMS = {
    "PF does not surpass SF.": _over(GRIDS, [REWARD, FINAL], SIGMAS, ["SF"], PF, strict=False),
    "λ = 0.7 is consistently better than 0.8 and 0.9.": [
        comparison
        for best, *others in (TRACED_Q, PF)
        for comparison in _over(GRIDS, [REWARD], SIGMAS, [best], others)
    ],
    "In 1D, SF is robust: it earns more than chance at every σ.": _over(
        [ONE], [REWARD], SIGMAS, ["SF"], ["chance"]
    ),
    "In 1D at σ ≥ 0.25, SF earns more than Q and Q(λ).": _over(
        [ONE], [REWARD], SIGMAS[1:], ["SF"], ["Q", *TRACED_Q]
    ),
    "In 1D at σ ≥ 0.25, no agent ends with shorter episodes than SF.": _over(
        [ONE], [FINAL], SIGMAS[1:], ["SF"], strict=False
    ),
    "In 1D, every agent earns less as σ rises.": _falling(ONE, REWARD, AGENTS, SIGMAS),
    "In 1D at σ = 0.05, Q and PF(0.9) earn the least.": _over(
        [ONE], [REWARD], [LOW], ["SF", *TRACED_Q, *PF[:2]], ["Q", PF[2]]
    ),
    "In 1D at σ = 0.5, SF is the first under 40 and under 60 steps.": _over(
        [ONE], ["first_window_under_40", "first_window_under_60"], [HIGH], ["SF"]
    ),
    "In 2D, Q and SF end with longer episodes as σ rises.": _falling(TWO, FINAL, ["Q", "SF"], SIGMAS),
    "In 2D, agents with λ = 0.9 earn more at σ = 0.25 than at 0.05.": _falling(
        TWO, REWARD, [TRACED_Q[2], PF[2]], [MEDIUM, LOW]
    ),
    "In 2D at σ = 0.25, SF earns the most.": _over([TWO], [REWARD], [MEDIUM], ["SF"]),
    "In 2D at σ = 0.5, all agents perform well, taken as earning more than chance.": _over(
        [TWO], [REWARD], [HIGH], AGENTS, ["chance"]
    ),
    "In 2D at σ = 0.5, Q(0.7) and Q(0.8) end with shorter episodes than chance.": _over(
        [TWO], [FINAL], [HIGH], TRACED_Q[:2], ["chance"]
    ),
}


def _chance(cells: Cells) -> dict[tuple[str, Spot], tuple[float, float]]:
    return {
        (metric, spot._replace(agent="chance")): (result.levels(metric)["chance"], 0.0)
        for spot, result in cells.items()
        for metric in (REWARD, FINAL)
    }


def our_means(cells: Cells) -> Means:
    means = _chance(cells)
    for spot, result in cells.items():
        samples = {metric: result.runs[metric].to_numpy() for metric in METRICS}
        if spot.env == ONE:
            samples |= {
                f"first_window_under_{t}": w for t, w in zip(THRESHOLDS, crossings(result).T, strict=True)
            }
        means |= {(metric, spot): (values.mean(), float(sem(values))) for metric, values in samples.items()}
    return means


def printed_means(cells: Cells) -> Means:
    rows = printed().to_dict("records")
    return _chance(cells) | {(row["metric"], row["spot"]): (row["mean"], row["sem"]) for row in rows}


def judge(comparisons: Sequence[Comparison], means: Means) -> tuple[str, str]:
    """The verdict, and the evidence: the count, and the comparison that is least kind to the claim."""
    leads = {}
    for each in comparisons:
        (first, first_error), (second, second_error) = (
            means.get((each.metric, spot), (math.nan, math.nan)) for spot in (each.better, each.worse)
        )
        lead = first - second if higher_is_better(each.metric) else second - first
        if not math.isnan(error := math.hypot(first_error, second_error)):
            leads[each] = lead / max(error, 1e-12)
    if not leads:
        return UNTESTED, ""
    met = sum(lead > (MARGIN if each.strict else -MARGIN) for each, lead in leads.items())
    weakest = min(leads, key=leads.__getitem__)
    if leads[weakest] < -MARGIN:
        verdict = FAILS
    else:
        verdict = UNTESTED if len(leads) < len(comparisons) else HOLDS if met == len(leads) else UNRESOLVED
    sides = [f"{means[weakest.metric, spot][0]:,.1f} ({spot})" for spot in (weakest.better, weakest.worse)]
    missing = f", and {len(comparisons) - len(leads)} lack runs" * (len(leads) < len(comparisons))
    return verdict, (
        f"{met} of {len(leads)} comparisons agree{missing}."
        f" The weakest is {spoken(weakest.metric)}: {' against '.join(sides)}."
    )
