"""Who copes better with a noise, in sentences."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from noisesweep.config.plan import show
from noisesweep.report.cells import Result, grouped
from noisesweep.report.contests import Contest, Duel, amount, leads, mean_words, size
from noisesweep.report.general.interaction import Loss, Response, level
from noisesweep.report.general.wins import earns_less, is_ahead, may_just_fail
from noisesweep.report.lineup import Lineup, divergence, joined, noted
from noisesweep.report.statistics import LEVEL

MOST_SENTENCES = 3  # of each kind


class Sentences(NamedTuple):
    better: list[str]
    others: list[str]


def p_words(p: float) -> str:
    return "p < 1e-15" if p < 1e-15 else f"p = {p:.2g}"


def _in_order(loss: Loss) -> tuple[Result, ...]:
    """The ends of the one that loses less come first."""
    return loss.ends if loss.estimate.value <= 0 else loss.ends[2:] + loss.ends[:2]


def _catch(loss: Loss, metric: str) -> str:
    """Why losing less is not coping better, if it is not."""
    least, most, _, other = _in_order(loss)
    if least.is_near_chance(metric):
        return "it is near chance from the start, and so has little to lose"
    if not is_ahead(most, other, metric):
        return "it is not shown to end ahead"
    if may_just_fail(most, metric):
        return "its reward ends near chance"
    return "it ends with less reward" if earns_less(most, other, metric) else ""


class _Story:
    """Of one world, noise and metric."""

    def __init__(self, lineup: Lineup, responses: list[Response]) -> None:
        self.lineup, self.responses = lineup, responses
        self.key, self.metric = responses[0].key, responses[0].metric
        self.noise, self.what = map(lineup.view.words.name, (self.key, self.metric))
        world = lineup.world(responses[0].sample)
        self.among = [result for result in lineup.view.results if lineup.world(result) == world]
        self.catches = {
            loss: _catch(loss, self.metric) for r in responses for loss in r.excesses if loss in r.resolved
        }

    def _opening(self, some: Sequence[Result]) -> str:
        return self.lineup.opening(some, self.among, self.key)

    def _name(self, results: Sequence[Result]) -> str:
        return noted(self.lineup.name(results[0]), divergence(dict.fromkeys(results)))

    def _span(self, ends: Sequence[Result]) -> str:
        least, most = (level(result, self.key) for result in ends[:2])
        words = self.lineup.view.words
        return f"from {words.setting(self.key, least)} to {show(words.value(self.key, most))}"

    def _course(self, ends: Sequence[Result]) -> str:
        least, most = (result.mean(self.metric) for result in ends)
        return f"from {mean_words(least, most - least)} to {mean_words(most, most - least)}"

    def _both(self, loss: Loss) -> str:
        ends = _in_order(loss)
        return (
            f"{self._span(ends)} its {self.what} goes {self._course(ends[:2])} and that of"
            f" {self.lineup.name(ends[2])} {self._course(ends[2:])}, so it loses"
            f" {amount(size(loss.estimate), self.metric)} less"
        )

    def _duel(self, loss: Loss) -> Duel:
        return Duel.of(loss.ends[0], loss.ends[2], loss.estimate, -1, self.catches.get(loss) == "")

    def _test(self, response: Response) -> str:
        known = not math.isnan(response.p)
        return f" ({self.lineup.kind} × {self.noise}: corrected {p_words(response.p)})" * known

    def better(self, most: int) -> list[str]:
        contests, sentences = {}, []
        for response in self.responses:
            lost = {self.lineup.name(loss.ends[0]): loss.estimate.value for loss in response.losses}
            scores = {r: -lost[self.lineup.name(r)] for loss in response.excesses for r in loss.ends[::2]}
            contests[Contest(self.metric, scores, list(map(self._duel, response.excesses)))] = response
        for lead in leads(self.lineup, list(contests), most):
            told = [
                (contests[contest], contests[contest].excesses[contest.duels.index(duel)])
                for contest, duels in lead.wins.items()
                for duel in duels
            ]
            ends = [_in_order(loss) for _, loss in told]
            losers = grouped((result for each in ends for result in each[2:]), self.lineup.name)
            response, loss = told[0]
            where = self.lineup.where([response.sample], self.among, self.key)
            example = f"{where}, for example, ".lstrip(", ") * (len(lead.wins) > 1)
            sentences.append(
                f"{self._opening(lead.samples)}, {self._name([r for each in ends for r in each[:2]])} copes"
                f" with {self.noise} better than {joined(map(self._name, losers.values()))}:"
                f" {example}{self._both(loss)}{self._test(response)}."
            )
        return sentences

    def hollow(self) -> list[str]:
        """The widest gap in losses that is no sign of coping."""
        found = [loss for loss, catch in self.catches.items() if catch]
        if not found:
            return []
        loss = max(found, key=lambda each: abs(each.estimate.value))
        ends, response = _in_order(loss), next(each for each in self.responses if loss in each.excesses)
        return [
            f"{self._opening(ends[:1])}, {self._name(ends[:2])} loses less to {self.noise} than"
            f" {self._name(ends[2:])} in {self.what}, by {amount(size(loss.estimate), self.metric)}"
            f" {self._span(ends)}, but {self.catches[loss]}{self._test(response)}."
        ]

    def without_a_pair(self) -> list[str]:
        """Where no two losses are told apart, or there is only one."""
        known = [
            (r, loss) for r in self.responses for loss in r.losses if not math.isnan(loss.estimate.value)
        ]
        if self.catches or not known:
            return []
        response, loss = max(known, key=lambda each: abs(each[1].estimate.value))
        if not response.excesses:
            way = "gain" if loss.estimate.value < 0 else "loss"
            change = f"a {way} of {amount(size(loss.estimate), self.metric)}"
            return [
                f"{self._opening(loss.ends[:1])}, {self._span(loss.ends)} the {self.what} of"
                f" {self._name(loss.ends)} goes {self._course(loss.ends)}:"
                f" {change if loss in response.resolved else f'{change}, which is unresolved'}."
            ]
        response = min(self.responses, key=lambda each: (not each.p < LEVEL, each is not response))
        verdict = (
            f"the effect of {self.noise} depends on the {self.lineup.kind}"
            if response.p < LEVEL
            else f"it is unresolved which {self.lineup.kind} copes better with {self.noise}"
        )
        courses = joined(f"{self._course(each.ends)} for {self._name(each.ends)}" for each in response.losses)
        return [
            f"{self._opening([response.sample])}, {verdict}{self._test(response)}:"
            f" {self._span(response.losses[0].ends)}, {self.what} goes {courses}."
        ]


def sentences(lineup: Lineup, responses: Sequence[Response]) -> Sentences:
    """For each world and noise, by the first metric that has an answer."""
    alike = grouped(responses, lambda each: (lineup.world(each.sample), each.key))
    share = max(MOST_SENTENCES // max(len(alike), 1), 1)
    first: list[str] = []
    second, hollow, others = [], [], []
    for own in alike.values():
        if len(first) >= MOST_SENTENCES:
            break
        story, *later = (_Story(lineup, some) for some in grouped(own, lambda each: each.metric).values())
        first += (better := story.better(share))
        second += later[0].better(share) if later and not better else []
        hollow += story.hollow()
        others += story.without_a_pair()
    return Sentences((first + second)[:MOST_SENTENCES], (hollow[:1] + others)[:MOST_SENTENCES])
