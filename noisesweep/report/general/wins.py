"""Who beats whom, where and by how much, in sentences."""

import math
from collections.abc import Sequence

from noisesweep.report import paired
from noisesweep.report.cells import Result, grouped
from noisesweep.report.contests import (
    Contest,
    Duel,
    Wins,
    amount,
    by_world,
    leads,
    mean_words,
    merit,
    unit,
)
from noisesweep.report.lineup import Lineup, divergence, joined, noted
from noisesweep.report.statistics import LEVEL

MOST_SENTENCES = 6


def is_ahead(first: Result, second: Result, metric: str) -> bool:
    """Before any correction, so it only ever qualifies another finding."""
    found = paired.difference([first.values(metric), second.values(metric)])
    return found.p < LEVEL and found.estimate.value * merit(metric) > 0


def earns_less(first: Result, second: Result, metric: str) -> bool:
    """Whether its shorter episodes come with less reward, where a short one may be a bad one."""
    reward = first.overruled_by(metric)
    return reward is not None and is_ahead(second, first, reward)


def may_just_fail(result: Result, metric: str) -> bool:
    return bool(result.overruled_by(metric)) and result.is_near_chance(metric)


def _in_world(lineup: Lineup, contest: Contest) -> list[Result]:
    return [result for result in lineup.view.results if lineup.world(result) == lineup.world(contest.sample)]


def _verb(lineup: Lineup, contest: Contest, beaten: str) -> str:
    name = lineup.view.words.name(contest.metric)
    if contest.sample.overruled_by(contest.metric):
        return f"has a shorter {name} than {beaten}"
    return f"beats {beaten} in {name}"


def _cost(lineup: Lineup, duels: Sequence[Duel], metric: str, hedge: str = "") -> str:
    if any(may_just_fail(duel.ahead, metric) for duel in duels):
        return f" But its reward is near chance{hedge}, so its short episodes may be failures."
    richer = dict.fromkeys(lineup.name(d.behind) for d in duels if earns_less(d.ahead, d.behind, metric))
    return f" But it may earn less than {joined(richer)}{hedge}." if richer else ""


def _at_one_setting(lineup: Lineup, lead: Wins) -> str:
    ((contest, duels),) = lead.wins.items()
    winner, nearest, metric = duels[0].ahead, duels[0], contest.metric

    def told(result: Result) -> str:
        mean = mean_words(result.mean(metric), nearest.lead.value)
        return noted(lineup.name(result), mean, divergence([result]))

    gap = amount(nearest.lead, metric) + " in every seed" * math.isnan(nearest.lead.low)
    text = (
        f"{lineup.opening([winner], _in_world(lineup, contest))}, {told(winner)}"
        f" {_verb(lineup, contest, joined(told(duel.behind) for duel in duels))}"
        + (f", by {gap}." if len(duels) == 1 else f"; its lead over {lineup.name(nearest.behind)} is {gap}.")
        + _cost(lineup, duels, metric)
    )
    level = {r for duel in contest.duels if winner in duel[:2] and not duel.resolved for r in duel[:2]}
    if others := [result for result in contest.scores if result in level and result is not winner]:
        return f"{text} Against {joined(map(told, others))} it is unresolved."
    if (
        len(duels) <= 3
        and not winner.overruled_by(metric)
        and (next_wins := contest.wins.get(nearest.behind))
    ):
        beaten = joined(lineup.name(duel.behind) for duel in next_wins)
        return f"{text} In turn, {lineup.name(nearest.behind)} is ahead of {beaten}."
    return text


def _at_several(lineup: Lineup, lead: Wins) -> str:
    contest, duels = next(iter(lead.wins)), lead.duels
    among, metric = _in_world(lineup, contest), contest.metric
    least, most = (pick(duels, key=lambda duel: duel.lead.value) for pick in (min, max))
    winner = noted(lineup.name(most.ahead), divergence({duel.ahead for duel in duels}))
    losers = grouped((duel.behind for duel in duels), lineup.name)
    beaten = joined(noted(name, divergence(own)) for name, own in losers.items())
    over = f"over {lineup.name(most.behind)} " * (len(losers) > 1)
    return (
        f"{lineup.opening(lead.samples, among)}, {winner} {_verb(lineup, contest, beaten)}, by"
        f" {mean_words(least.lead.value)}{unit(metric)} or more. Its widest lead is"
        f" {amount(most.lead, metric)}, {over}{lineup.where([most.ahead], among)}."
        + _cost(lineup, duels, metric, " in some of them")
    )


def resolved(lineup: Lineup, contests: Sequence[Contest], most: int = MOST_SENTENCES) -> list[str]:
    """A sentence for each setting or, past `most`, for those that lead at most settings of each world."""
    worlds = by_world(lineup, (contest for contest in contests if contest.wins))
    share = most if sum(map(len, worlds)) <= most else max(most // len(worlds), 1)
    sentences = [
        (_at_several if len(lead.wins) > 1 else _at_one_setting)(lineup, lead)
        for own in worlds[:most]
        for lead in leads(lineup, own, share)
    ]
    if rest := dict.fromkeys(lineup.world(own[0].sample) for own in worlds[most:]):
        sentences.append(f"The tables of differences say who is ahead on {joined(rest)}.")
    return sentences


def unresolved(lineup: Lineup, contests: Sequence[Contest], most: int = 2) -> list[str]:
    """A sentence for the settings of a world at which no pair is told apart."""
    sentences = []
    for own in by_world(lineup, (contest for contest in contests if not contest.wins))[:most]:
        among, metric = _in_world(lineup, own[0]), own[0].metric
        duels = [duel for contest in own for duel in contest.duels]
        gap = max(duels, key=lambda duel: duel.lead.value)
        ahead, behind = (
            noted(lineup.name(r), mean_words(r.mean(metric), gap.lead.value), divergence([r]))
            for r in gap[:2]
        )
        opening, name = lineup.opening([c.sample for c in own], among), lineup.view.words.name(metric)
        size = amount(gap.lead, metric)
        if not gap.lead.value and math.isnan(gap.lead.low):
            text = f"no seed shows a difference in {name}"
        elif len(duels) == 1:
            text = f"the difference in {name} between {ahead} and {behind} is unresolved: {size}"
        else:
            where = f" {lineup.where([gap.ahead], among)}" * (len(own) > 1)
            text = f"no difference in {name} is resolved. The widest is {size}, between {ahead} and {behind}"
            text += where
        discounted = ", which does not survive the correction for several tests" * (gap.lead.low > 0)
        sentences.append(f"{opening}, {text}{discounted}.")
    return sentences
