"""Rivals' scores at one setting, the tests between them, and who leads at which settings."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from noisesweep.config.settings import higher_is_better
from noisesweep.digits import number
from noisesweep.report.cells import Result, grouped
from noisesweep.report.lineup import Lineup
from noisesweep.report.statistics import Estimate

MOST_WORLDS = 6
MOST_LEADERS = 2  # of one world, where there are too many settings to tell each


def merit(metric: str) -> int:
    """The sign of a change for the better."""
    return 1 if higher_is_better(metric) else -1


def unit(metric: str) -> str:
    return "" if higher_is_better(metric) else " steps"


def size(gap: Estimate) -> Estimate:
    """Turned round if it is negative."""
    return Estimate(-gap.value, -gap.high, -gap.low) if gap.value < 0 else gap


def amount(estimate: Estimate, metric: str) -> str:
    """With its unit and its interval."""
    value, bracket, interval = estimate.words(0).partition(" [")
    return value + unit(metric) + bracket + interval


def mean_words(value: float, gap: float = math.inf) -> str:
    """Finely enough to show the gap to another mean."""
    return number(value, abs(gap), decimals=0)


class Duel(NamedTuple):
    ahead: Result
    behind: Result
    lead: Estimate  # never negative
    resolved: bool

    @classmethod
    def of(cls, first: Result, second: Result, gap: Estimate, sign: int, resolved: bool) -> "Duel":
        """The first is ahead if the gap has that sign."""
        return cls(*((first, second) if gap.value * sign >= 0 else (second, first)), size(gap), resolved)


@dataclass(eq=False)
class Contest:
    metric: str
    scores: Mapping[Result, float]  # higher is better
    duels: Sequence[Duel]

    @property
    def sample(self) -> Result:
        """It stands for the setting."""
        return next(iter(self.scores))

    @cached_property
    def wins(self) -> dict[Result, list[Duel]]:
        """From the best rival down, and for each from the nearest that it beats."""
        resolved = [duel for duel in self.duels if duel.resolved]
        resolved.sort(key=lambda duel: (-self.scores[duel.ahead], duel.lead.value))
        return grouped(resolved, lambda duel: duel.ahead)


class Wins(NamedTuple):
    """One rival's wins over the same others, in each of some contests."""

    wins: dict[Contest, list[Duel]]

    @property
    def samples(self) -> list[Result]:
        return [contest.sample for contest in self.wins]

    @property
    def duels(self) -> list[Duel]:
        return [duel for duels in self.wins.values() for duel in duels]


def by_world(lineup: Lineup, contests: Iterable[Contest]) -> list[list[Contest]]:
    """Apart too if their metrics differ."""
    return list(grouped(contests, lambda contest: (lineup.world(contest.sample), contest.metric)).values())


def leads(lineup: Lineup, contests: Sequence[Contest], most: int) -> list[Wins]:
    """Of one world: each contest's leader if so many can be told, and else those that beat most learners."""
    tops = {contest: next(iter(contest.wins.values())) for contest in contests if contest.wins}
    if len(tops) <= most:
        return [Wins({contest: duels}) for contest, duels in tops.items()]
    records = Counter(
        (lineup.name(duels[0].ahead), frozenset(lineup.name(duel.behind) for duel in duels))
        for duels in tops.values()
    )
    aimless = {lineup.name(r) for contest in tops for r in contest.scores if r.cell["agent"] == "random"}
    told: dict[str, frozenset[str]] = {}
    for name, beaten in sorted(records, key=lambda r: (-records[r] * len(r[1] - aimless), -records[r])):
        told.setdefault(name, beaten)
    return [_wins(lineup, tops, *record) for record in list(told.items())[: min(most, MOST_LEADERS)]]


def _wins(lineup: Lineup, contests: Iterable[Contest], name: str, beaten: frozenset[str]) -> Wins:
    """At every setting at which it beats them all."""
    wins = {
        contest: [duel for duel in duels if lineup.name(duel.behind) in beaten]
        for contest in contests
        for winner, duels in contest.wins.items()
        if lineup.name(winner) == name
    }
    return Wins({contest: duels for contest, duels in wins.items() if len(duels) == len(beaten)})
