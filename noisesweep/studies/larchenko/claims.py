"""Their qualitative claims, in our words. Each is tested on the cells that it speaks of."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from noisesweep.report.document import Report
from noisesweep.report.style import agent_label
from noisesweep.studies import claims
from noisesweep.studies.claims import Comparison, fact, lead, mean_of
from noisesweep.studies.larchenko import interval
from noisesweep.studies.larchenko.interval import Intervals, best_policy, excess, policy_name
from noisesweep.studies.larchenko.square import AGENTS, SHORT, Spot, Squares, exact_times, heated
from noisesweep.studies.papers import Mean

MARGIN = 2  # standard errors, the usual 5 % level: a claim makes few comparisons
LOW_ALPHA, HIGH_ALPHA = 0.07, 0.9
HEATS = (1, 2, 3)
HALF = Mean(50)


def _heated(squares: Squares, temperature: int, alpha: float) -> Mean:
    return mean_of(100 * heated(squares[Spot(T=temperature, alpha=alpha)]))


def _high_rate_avoids_heat(squares: Squares) -> Iterator[Comparison]:
    for T in HEATS:
        low, high = (_heated(squares, T, alpha) for alpha in (LOW_ALPHA, HIGH_ALPHA))
        shares = f"{low.value:.0f} % at α={LOW_ALPHA} against {high.value:.0f} % at {HIGH_ALPHA}"
        yield Comparison(lead(low, high), f"the heated route at T={T}: {shares}")


def _low_rate_seeks_heat(squares: Squares) -> Iterator[Comparison]:
    for T in HEATS:
        share = _heated(squares, T, LOW_ALPHA)
        yield Comparison(lead(share, HALF), f"the heated route at T={T}, α={LOW_ALPHA}: {share.value:.0f} %")


def _slower(squares: Squares, slow: Spot, quick: Spot) -> Iterator[Comparison]:
    first, second = (mean_of(squares[spot].runs["passage_time"]) for spot in (slow, quick))
    yield Comparison(lead(first, second), f"passage time: {first.value:.2f} against {second.value:.2f}")


def _turns_early(intervals: Intervals) -> Iterator[Comparison]:
    """Most runs go right at each square up to the first at which the best policy does not."""
    for T in range(1, 11):
        result = intervals[T, 0]
        best, choices = best_policy(result), interval.rights(result)
        votes = [lead(mean_of(choices[:, place]), HALF) for place in range(best.count("R") + 1)]
        common = policy_name(interval.right_shares(result))
        yield Comparison(float(np.min(votes)), f"T={T}: π_{common} is the most common, and π_{best} the best")


def _majority_loses(intervals: Intervals) -> Iterator[Comparison]:
    result, where = intervals[3, 0.3], "at T=3 and drift 0.3"
    share, loss = mean_of(interval.rights(result)[:, 0]), excess(result, "R", "L")
    yield Comparison(lead(share, HALF), f"the majority {where}: {share.value:.0f} % go right")
    yield fact(loss >= 7, f"the loss {where}: going right takes {loss:.1f} % longer")


def _q_is_best(squares: Squares) -> Iterator[Comparison]:
    """On paired seeds."""
    ours = exact_times(squares[Spot("q")])
    for agent in AGENTS[1:]:
        theirs = exact_times(squares[Spot(agent)])
        times = f"Q {ours.mean():.2f} against {agent_label(agent)} {theirs.mean():.2f}"
        yield Comparison(lead(mean_of(theirs - ours), Mean(0)), f"exact passage time: {times}")


def _made(comparisons: Callable[[], Iterator[Comparison]]) -> list[Comparison]:
    try:
        return list(comparisons())
    except KeyError:  # the sweep lacks one of its cells
        return []


def report(intervals: Intervals, squares: Squares) -> Report:
    tests: dict[str, Callable[[], Iterator[Comparison]]] = {
        "In 1D, learned policies lean further towards the heat than the best one.": partial(
            _turns_early, intervals
        ),
        "A majority can prefer the heat at a loss of 7 % or more.": partial(_majority_loses, intervals),
        "A high learning rate keeps agents out of the heated region.": partial(
            _high_rate_avoids_heat, squares
        ),
        "With a low learning rate, most agents cross the heated region.": partial(
            _low_rate_seeks_heat, squares
        ),
        "Heat lengthens the learned passage in 2D (T=3 against 0).": partial(
            _slower, squares, Spot(), Spot(T=0)
        ),
        "Longer learning shortens the passage.": partial(_slower, squares, Spot(steps=SHORT), Spot()),
        "Q-learning does better than Double Q, SARSA and Expected SARSA.": partial(_q_is_best, squares),
    }
    caption = "Larchenko and Palyulin's claims in our words. Agents are compared on paired seeds."
    return claims.report({claim: _made(test) for claim, test in tests.items()}, MARGIN, caption)
