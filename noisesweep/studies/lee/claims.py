"""Lee's qualitative claims, each as comparisons of means that either his tables or our runs can settle."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from noisesweep.config.settings import higher_is_better
from noisesweep.report.censored import race
from noisesweep.report.document import Report
from noisesweep.report.style import spoken
from noisesweep.studies import claims
from noisesweep.studies.claims import FAILS, Comparison, judge, lead, mean_of
from noisesweep.studies.lee.cells import THRESHOLDS, Cells, crossing_times, crossings, described, series
from noisesweep.studies.lee.paper import GRIDS, Agent, Spot, printed
from noisesweep.studies.papers import Mean

MARGIN = 3  # standard errors; high, since a claim makes up to 48 comparisons
REWARD, FINAL = "cumulative_reward", "final_length"
CROSSINGS = [f"first_window_under_{threshold}" for threshold in THRESHOLDS]
SIGMAS = LOW, MEDIUM, HIGH = 0.05, 0.25, 0.5
ONE, TWO = GRIDS
Q, SF, CHANCE = Agent("q"), Agent("sf"), Agent("chance")
TRACED_Q, PF = ([Agent(name, decay) for decay in (0.7, 0.8, 0.9)] for name in ("q_lambda", "pf"))
AGENTS = [Q, SF, *TRACED_Q, *PF]

Means = Mapping[tuple[str, Spot], Mean]  # by metric and spot


class Ranking(NamedTuple):
    metric: str
    better: Spot
    worse: Spot
    strict: bool = True  # if not, it is only claimed to be no worse


def _over(
    envs: Iterable[str],
    metrics: Sequence[str],
    sigmas: Sequence[float],
    better: Sequence[Agent],
    worse: Sequence[Agent] | None = None,
    strict: bool = True,
) -> list[Ranking]:
    worse = worse or [agent for agent in AGENTS if agent not in better]
    return [
        Ranking(metric, Spot(env, sigma, first), Spot(env, sigma, second), strict)
        for env, metric, sigma, first, second in itertools.product(envs, metrics, sigmas, better, worse)
    ]


def _falling(env: str, metric: str, agents: Sequence[Agent], sigmas: Sequence[float]) -> list[Ranking]:
    return [
        Ranking(metric, Spot(env, first, agent), Spot(env, second, agent))
        for agent in agents
        for first, second in itertools.pairwise(sigmas)
    ]


CLAIMS = {
    "PF does not surpass SF.": _over(GRIDS, [REWARD, FINAL], SIGMAS, [SF], PF, strict=False),
    "λ = 0.7 is consistently better than 0.8 and 0.9.": [
        ranking
        for best, *others in (TRACED_Q, PF)
        for ranking in _over(GRIDS, [REWARD], SIGMAS, [best], others)
    ],
    "In 1D, SF is robust: it earns more than chance at every σ.": _over(
        [ONE], [REWARD], SIGMAS, [SF], [CHANCE]
    ),
    "In 1D at σ ≥ 0.25, SF earns more than Q and Q(λ).": _over(
        [ONE], [REWARD], SIGMAS[1:], [SF], [Q, *TRACED_Q]
    ),
    "In 1D at σ ≥ 0.25, no agent ends with shorter episodes than SF.": _over(
        [ONE], [FINAL], SIGMAS[1:], [SF], strict=False
    ),
    "In 1D, every agent earns less as σ rises.": _falling(ONE, REWARD, AGENTS, SIGMAS),
    "In 1D at σ = 0.05, Q and PF(0.9) earn the least.": _over(
        [ONE], [REWARD], [LOW], [SF, *TRACED_Q, *PF[:2]], [Q, PF[2]]
    ),
    "In 1D at σ = 0.5, SF is the first under 40 and under 60 steps.": _over(
        [ONE], CROSSINGS[1:], [HIGH], [SF]
    ),
    "In 2D, Q and SF end with longer episodes as σ rises.": _falling(TWO, FINAL, [Q, SF], SIGMAS),
    "In 2D, agents with λ = 0.9 earn more at σ = 0.25 than at 0.05.": _falling(
        TWO, REWARD, [TRACED_Q[2], PF[2]], [MEDIUM, LOW]
    ),
    "In 2D at σ = 0.25, SF earns the most.": _over([TWO], [REWARD], [MEDIUM], [SF]),
    "In 2D at σ = 0.5, all agents perform well, taken as earning more than chance.": _over(
        [TWO], [REWARD], [HIGH], AGENTS, [CHANCE]
    ),
    "In 2D at σ = 0.5, Q(0.7) and Q(0.8) end with shorter episodes than chance.": _over(
        [TWO], [FINAL], [HIGH], TRACED_Q[:2], [CHANCE]
    ),
}


def _chance(cells: Cells) -> dict[tuple[str, Spot], Mean]:
    return {
        (metric, spot._replace(agent=CHANCE)): Mean(result.levels(metric)["chance"])
        for spot, result in cells.items()
        for metric in (REWARD, FINAL)
    }


def our_means(cells: Cells) -> Means:
    return _chance(cells) | {
        (metric, spot): mean_of(result.runs[metric])
        for spot, result in cells.items()
        for metric in (REWARD, FINAL)
    }


def printed_means(cells: Cells) -> Means:
    return _chance(cells) | {(entry.metric, entry.spot): entry.mean for entry in printed()}


def _of_means(ranking: Ranking, means: Means) -> Comparison:
    metric, *spots, strict = ranking
    if not all((metric, spot) in means for spot in spots):
        return Comparison()
    better, worse = (means[metric, spot] for spot in spots)
    sides = " against ".join(f"{means[metric, spot].value:,.1f} ({described(spot)})" for spot in spots)
    ahead = lead(better, worse) if higher_is_better(metric) else lead(worse, better)
    return Comparison(ahead, f"{spoken(metric)}: {sides}", strict)


def _of_crossings(ranking: Ranking, cells: Cells) -> Comparison:
    """These times are censored, so they get a sign test on paired seeds."""
    metric, *spots, strict = ranking
    if not all(spot in cells for spot in spots):
        return Comparison()
    column = CROSSINGS.index(metric)
    first, second = (pd.Series(crossings(cells[spot])[:, column], cells[spot].runs.index) for spot in spots)
    sooner, later, *_ = race(*(crossing_times(side.to_numpy()) for side in first.align(second, join="inner")))
    evidence = (
        f"{described(spots[0])} is sooner than {series(spots[1])} on {sooner} seeds, and later on {later}"
    )
    enough = len(first.index.intersection(second.index)) >= claims.FEWEST_RUNS
    ahead = (sooner - later) / math.sqrt(max(sooner + later, 1)) if enough else math.nan
    return Comparison(ahead, f"{spoken(metric)}: {evidence}", strict)


def comparisons(means: Means, cells: Cells) -> dict[str, list[Comparison]]:
    """Crossing times are from the runs of `cells`, since the paper's tables have none."""
    return {
        claim: [
            _of_crossings(each, cells) if each.metric in CROSSINGS else _of_means(each, means)
            for each in rankings
        ]
        for claim, rankings in CLAIMS.items()
    }


def report(cells: Cells) -> Report:
    ours, theirs = comparisons(our_means(cells), cells), comparisons(printed_means(cells), {})
    caption = "The paper's claims in our words, tested on our runs and on its own tables."
    caption += " Crossing times are compared seed by seed."
    on_tables = [judge(each, MARGIN).verdict for each in theirs.values()]
    judged = claims.report(ours, MARGIN, caption, on_published_tables=on_tables)
    if both := ((judged.tables[0].data[["verdict", "on_published_tables"]] == FAILS).all(axis=1)).sum():
        judged.findings[0] += f" The paper's own tables contradict {both} of those that do not hold."
    return judged
