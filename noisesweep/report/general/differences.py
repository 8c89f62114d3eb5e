"""Differences between agents, or the user's series, on the seeds that they share."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from noisesweep.report import paired
from noisesweep.report.cells import Result, grouped
from noisesweep.report.contests import Contest, Duel, merit
from noisesweep.report.document import Caution, Report, Table
from noisesweep.report.general import wins
from noisesweep.report.lineup import Lineup, joined
from noisesweep.report.statistics import LEVEL, holm
from noisesweep.report.view import View

METHOD = (
    "Low to high is the 95 % interval of the t-test, paired by seed (Welch's where pairs is 0). The effect"
    " size is the difference over its standard deviation across seeds. No p is below what the signs alone"
    " allow."
)
GUARDED = "The guarded interval also allows for rare failures that no seed showed."
MEANS = f"The first minus the second. {METHOD} Holm's correction is over this table. {GUARDED}"


def _pairs(lineup: Lineup, results: Iterable[Result]) -> Iterator[tuple[Result, Result, dict[str, Any]]]:
    for rivals in lineup.meetings(results):
        for first, second in itertools.combinations(rivals, 2):
            names = {lineup.heading: lineup.name(first), "minus": lineup.name(second)}
            diverged = {"diverged": first.diverged, "minus_diverged": second.diverged}
            yield first, second, lineup.setting(first) | names | diverged


def pairs(view: View, results: Iterable[Result]) -> Iterator[tuple[Result, Result, dict[str, Any]]]:
    """Each pair of rivals at each setting, with the columns that name it."""
    return _pairs(Lineup(view), results)


def corrected(rows: list[dict[str, Any]], families: Sequence[Any] | None = None) -> pd.DataFrame:
    """Adds Holm's correction, within each family, and a verdict to rows that have a `p`."""
    data = pd.DataFrame(rows)
    data["p_Holm"] = data["p"].groupby(np.array(families or [0] * len(rows))).transform(holm)
    verdicts = np.where(data["p_Holm"] < LEVEL, "yes", "unresolved")
    data["differs"] = np.where(data["p"].isna(), "not estimable", verdicts)
    return data


def formats(view: View) -> dict[str, str]:
    return view.formats | {"p": ".2g", "p_Holm": ".2g"}


def tested(name: str, what: str, caption: str, view: View, rows: list[dict[str, Any]]) -> Table:
    return Table(name, f"Differences in {what}", caption, corrected(rows), formats(view))


def _difference(values: Mapping[Result, pd.Series], metric: str) -> paired.Difference:
    bounds = [result.bounds(metric).around(own) for result, own in values.items()]
    return paired.difference(list(values.values()), bounds=bounds)


def of_means(name: str, what: str, view: View, values: Mapping[Result, pd.Series], metric: str) -> Table:
    """Of values by seed, which have the bounds of that metric."""
    rows = []
    for first, second, columns in pairs(view, values):
        found = _difference({first: values[first], second: values[second]}, metric)
        rows.append(columns | {"pairs": found.pairs} | found.columns())
    return tested(name, what, MEANS, view, rows)


def compared(lineup: Lineup, name: str, metrics: Mapping[Result, str]) -> tuple[list[Table], list[Contest]]:
    """Those results, each by its metric. There is no table if no two of them meet."""
    rows, found = [], []
    for first, second, columns in _pairs(lineup, metrics):
        metric = metrics[first]
        gap = _difference({result: result.values(metric) for result in (first, second)}, metric)
        rows.append(columns | {"metric": lineup.view.words.name(metric), "pairs": gap.pairs} | gap.columns())
        found.append((first, second, gap.estimate))
    if not rows:
        return [], []
    what = joined(dict.fromkeys(lineup.view.words.name(metrics[first]) for first, _, _ in found))
    table = tested(name, what, MEANS, lineup.view, rows)
    duels = [
        Duel.of(first, second, gap, merit(metrics[first]), verdict == "yes")
        for (first, second, gap), verdict in zip(found, table.data["differs"], strict=True)
    ]
    table.data["ahead"] = [lineup.name(duel.ahead) if duel.resolved else "" for duel in duels]
    contests = []
    for own in grouped(duels, lambda duel: lineup.place(duel.ahead)).values():
        if known := [duel for duel in own if not np.isnan(duel.lead.value)]:
            metric = metrics[known[0].ahead]
            scores = {r: merit(metric) * r.mean(metric) for duel in known for r in duel[:2]}
            contests.append(Contest(metric, scores, known))
    return [table], contests


def too_few_seeds(table: Table) -> list[str]:
    tests, seeds = int(table.data["p"].count()), table.data["pairs"]
    if not tests or not seeds.all() or tests * 2 * 0.5 ** seeds.max() < LEVEL:
        return []
    needed = int(np.log2(2 * tests / LEVEL)) + 1
    text = f"With {seeds.max()} seeds no row of the table {table.name} can be resolved."
    return [Caution(f"{text} That takes {needed} or more.")]


def other_seeds(contests: Sequence[Contest]) -> list[str]:
    for contest in contests:
        for duel in contest.duels:
            ours, theirs = (result.values(contest.metric).index for result in duel[:2])
            if not ours.equals(theirs) and len(ours.intersection(theirs)):
                text = "Where runs are paired by seed, some have no partner and are left out."
                return [Caution(f"{text} So a lead may differ from the gap between two means.")]
    return []


def shared_metrics(lineup: Lineup, own: Callable[[Result], Sequence[str]]) -> dict[Result, Sequence[str]]:
    """Rivals are judged alike: as a tuned one is, if there is one."""
    return {
        result: own(max(rivals, key=lambda rival: bool(rival.job.search)))
        for rivals in lineup.meetings(lineup.view.results)
        for result in rivals
    }


def report(view: View, prefix: str = "") -> Report:
    """By each condition's first metric alone."""
    metrics = shared_metrics(lineup := Lineup(view), lambda result: result.metrics)
    tables, contests = compared(lineup, prefix + "differences", {r: own[0] for r, own in metrics.items()})
    cautions = [caution for table in tables for caution in too_few_seeds(table)]
    return Report(wins.resolved(lineup, contests) + wins.unresolved(lineup, contests) + cautions, tables)
