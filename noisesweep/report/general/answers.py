"""What a sweep says: who is ahead and who copes better, by each metric, the clearest answers first."""

from collections.abc import Callable, Sequence

from noisesweep.config.settings import TEST_METRICS
from noisesweep.report.cells import Result, distinct, grouped
from noisesweep.report.contests import Contest
from noisesweep.report.document import Caution, Report, Table
from noisesweep.report.general import coping, differences, interaction, summary, wins
from noisesweep.report.lineup import Lineup, is_noise
from noisesweep.report.view import View

MOST_LATER = 3  # sentences on who is ahead by a metric that is not the first


def report(results: Sequence[Result]) -> Report:
    """Of training and of the tests. These come first if their noise varies. The second is told in brief."""
    main = View(distinct(results, lambda result: result.metric))
    found = _by(main, "", lambda result: (*result.metrics, *result.supplement))
    if not (tested := [r for r in results if r.cell["test.episodes"] and r.metric not in TEST_METRICS]):
        return found
    tests = _by(view := View(tested), "test_", lambda result: result.test_metrics)
    leading = not view.plot.metric and any(key.startswith("test.") for key in view.axes)
    first, second = (tests, found) if leading else (found, tests)
    later = [text for text in second.findings if not isinstance(text, Caution)][MOST_LATER + 1 :]
    both = first + second
    return Report([text for text in dict.fromkeys(both.findings) if text not in later], both.tables)


def _news(contests: list[Contest], earlier: list[Contest]) -> list[Contest]:
    """Those that have a win which the earlier metric lacks."""
    known = {duel[:2] for contest in earlier for duel in contest.duels if duel.resolved}
    return [c for c in contests if any(duel.resolved and duel[:2] not in known for duel in c.duels)]


def _by(view: View, prefix: str, metrics_of: Callable[[Result], Sequence[str]]) -> Report:
    lineup = Lineup(view)
    coping_lineup = Lineup(view, ["agent"]) if all(map(is_noise, lineup.keys)) else lineup
    metrics = differences.shared_metrics(lineup, metrics_of)
    ranked = [{r: own[rank] for r, own in metrics.items() if rank < len(own)} for rank in (0, 1)]

    tables, first = differences.compared(lineup, f"{prefix}differences", ranked[0])
    more: list[Table] = []
    second: list[Contest] = []
    for metric, own in grouped(ranked[1], ranked[1].__getitem__).items():
        table, contests = differences.compared(lineup, f"differences_in_{metric}", dict.fromkeys(own, metric))
        more, second = more + table, second + contests
    extra = [contest for contest in second if contest.metric in contest.sample.supplement]
    second = [contest for contest in second if contest not in extra]
    ahead = wins.resolved(lineup, first)
    ahead += wins.resolved(lineup, second + _news(extra, first), MOST_LATER if ahead else wins.MOST_SENTENCES)
    level = wins.unresolved(lineup, first + second)

    responses = [r for rank in (0, 1) for r in interaction.responses(coping_lineup, ranked[rank], rank)]
    noise_tables = interaction.interaction_table(coping_lineup, f"{prefix}interaction", responses)
    noise_tables += interaction.losses_table(coping_lineup, f"{prefix}losses", responses)
    better, others = coping.sentences(coping_lineup, responses)

    alone = [] if first else summary.means(view, ranked[0])
    cautions = [caution for table in tables for caution in differences.too_few_seeds(table)]
    cautions += differences.other_seeds(first)
    findings = [*better[:1], *ahead, *better[1:], *level, *others, *alone, *cautions]
    return Report(findings, [*tables, *more, *noise_tables])
