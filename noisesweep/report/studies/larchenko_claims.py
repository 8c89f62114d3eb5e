"""The poster's qualitative claims, in our words. Each is tested on the cells that it speaks of."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from noisesweep.report.document import Report, Table
from noisesweep.report.statistics import Estimate, percent_interval, wilson
from noisesweep.report.studies.interval import Intervals, best_policy, excess, policy_name, right_shares
from noisesweep.report.studies.papers import FAILS, HOLDS, UNRESOLVED, UNTESTED, claim_findings
from noisesweep.report.studies.square import AGENTS, SHORT, Spot, Squares

LOW_ALPHA, HIGH_ALPHA = 0.07, 0.9
HALF = Estimate(50, 50, 50)

Judgement = tuple[str, str]  # the verdict and its evidence


def _above(pairs: Sequence[tuple[Estimate, Estimate]]) -> str:
    """Whether the first of each pair exceeds the second, by intervals that do not overlap."""
    if any(first.high < second.low for first, second in pairs):
        return FAILS
    return HOLDS if all(first.low > second.high for first, second in pairs) else UNRESOLVED


def _heated(squares: Squares, temperature: int, alpha: float) -> Estimate:
    return percent_interval(squares[Spot(T=temperature, alpha=alpha)].runs["heated_route"])


def _high_rate_avoids_heat(squares: Squares) -> Judgement:
    pairs = {T: (_heated(squares, T, LOW_ALPHA), _heated(squares, T, HIGH_ALPHA)) for T in (1, 2, 3)}
    falls = "; ".join(f"{low.value:.0f} % to {high.value:.0f} % at T={T}" for T, (low, high) in pairs.items())
    return _above(
        list(pairs.values())
    ), f"From α={LOW_ALPHA} to {HIGH_ALPHA} the heated route goes from {falls}."


def _low_rate_seeks_heat(squares: Squares) -> Judgement:
    shares = {T: _heated(squares, T, LOW_ALPHA) for T in (1, 2, 3)}
    listed = "; ".join(f"{share.value:.0f} % at T={T}" for T, share in shares.items())
    return _above([(share, HALF) for share in shares.values()]), f"At α={LOW_ALPHA}: {listed}."


def _slower(squares: Squares, slow: Spot, quick: Spot) -> Judgement:
    first, second = (squares[spot].estimate("passage_time") for spot in (slow, quick))
    return _above([(first, second)]), f"Passage time {first} against {second}."


def _turns_early(intervals: Intervals) -> Judgement:
    cells = [intervals[temperature, 0] for temperature in range(1, 11)]
    early = [policy_name(right_shares(cell)).count("R") > best_policy(cell).count("R") for cell in cells]
    evidence = f"The most common turns right sooner at {sum(early)} of {len(early)} temperatures."
    return HOLDS if all(early) else FAILS, evidence


def _majority_loses(intervals: Intervals) -> Judgement:
    result = intervals[3, 0.3]
    share, loss = right_shares(result)[0], excess(result, "R", "L")
    majority = wilson(share, result.count)
    evidence = f"At T=3 and drift 0.3, {share:.0f} % go right, which takes {loss:.1f} % longer."
    return _above([(majority, HALF)]) if loss >= 7 else FAILS, evidence


def _q_is_best(ranking: Sequence[Table]) -> Judgement:
    if not ranking or len(ranking[0].data) < len(AGENTS):
        return UNTESTED, ""
    means, differences = (table.data for table in ranking)
    against_q = differences[differences["agent"] == "Q"]
    clear = against_q["difference"][against_q["differs"] == "yes"]
    verdict = FAILS if (clear > 0).any() else HOLDS if len(clear) == len(against_q) else UNRESOLVED
    times = ", ".join(f"{row['agent']} {row['passage_time']:.2f}" for row in means.to_dict("records"))
    return verdict, f"Exact passage times: {times}."


def report(intervals: Intervals, squares: Squares, ranking: Sequence[Table]) -> Report:
    claims: dict[str, Callable[[], Judgement]] = {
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
        "Q-learning does better than Double Q, SARSA and Expected SARSA.": partial(_q_is_best, ranking),
    }
    rows = []
    for claim, test in claims.items():
        try:
            rows.append((claim, *test()))
        except KeyError:  # the sweep lacks one of its cells
            rows.append((claim, UNTESTED, ""))
    data = pd.DataFrame(rows, columns=["claim", "verdict", "evidence"])
    caption = (
        "The poster's claims in our words. Two estimates differ if their 95 % intervals do not overlap;"
        " agents are compared on paired seeds."
    )
    return Report(claim_findings(data), [Table("claims", "Claims", caption, data)])
