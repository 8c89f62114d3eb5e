"""Each cell's means beside chance and the optimum."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from noisesweep.config.settings import TEST_METRICS
from noisesweep.report.cells import BETTER, NO_BETTER, UNKNOWN, UNRESOLVED, Result, grouped
from noisesweep.report.contests import MOST_WORLDS, amount, mean_words
from noisesweep.report.document import Caution, Report, Table
from noisesweep.report.lineup import MOST_LISTED, Lineup, divergence, joined, noted
from noisesweep.report.statistics import present, sem
from noisesweep.report.style import CEILING
from noisesweep.report.view import View

MOST_DIVERGED = 12  # agents on worlds
ALWAYS = ("final_length", "cumulative_reward", "final_reward")


def report(view: View) -> Report:
    judged = (metric for result in view.results for metric in (*result.metrics, *result.supplement))
    metrics = [
        metric
        for metric in dict.fromkeys([*ALWAYS, *judged])
        if metric not in (*TEST_METRICS, "passage_time")
    ]
    return Report(cautions(view), [*(means_table(view, metric) for metric in metrics), _rollouts(view)])


def means_table(view: View, metric: str, prefix: str = "") -> Table:
    rows = [
        view.columns(result)
        | {"runs": result.count, "diverged": result.diverged}
        | result.estimate(metric).columns("mean")
        | {"SEM": float(sem(present(result.runs[metric]))), "median": result.runs[metric].dropna().median()}
        | result.levels(metric)
        | {"against_chance": result.against_chance(metric)}
        for result in view.results
    ]
    caption = (
        "The mean over runs, beside the exact baselines. Its 95 % interval allows for rare runs that no seed"
        " showed, such as one that never learns; the SEM does not. Diverged runs are included. A condition is"
        " better than chance, or no better, if its whole interval is."
    )
    return Table(prefix + metric, view.words.title(metric), caption, pd.DataFrame(rows), view.formats)


def rollout_columns(result: Result) -> dict[str, float]:
    columns = result.estimate("passage_time").columns("passage_time")
    columns["failed_percent"] = 100 * result.runs["passage_time"].isna().mean()
    return columns


def _rollouts(view: View) -> Table:
    rows = [view.columns(result) | rollout_columns(result) for result in view.results]
    caption = (
        "One greedy rollout of each run after training: the mean steps to a goal with its 95 % interval."
        " Rollouts that reached no goal in time stay out of the mean."
    )
    return Table("rollouts", "Greedy rollouts", caption, pd.DataFrame(rows), view.formats)


def _baselines(results: Sequence[Result], metric: str) -> str:
    """Those that they all share."""
    levels = [{name: mean_words(value) for name, value in r.levels(metric).items()} for r in results]
    shared = [each for each in levels[0].items() if all(each in own.items() for own in levels)]
    return ", ".join(f"{name} {value}" for name, value in shared if value != "-")


def means(view: View, metrics: Mapping[Result, str]) -> list[str]:
    """For conditions that have no rival: each one's mean, if they are few."""
    lineup, sentences = Lineup(view, ["agent"]), []
    for world in list(grouped(metrics, lineup.world).values())[:MOST_WORLDS]:
        for result in world if len(world) == 1 or len(metrics) <= 3 else ():
            if len(result.values(metric := metrics[result])):
                name = noted(lineup.name(result), divergence([result]))
                mean = noted(amount(result.estimate(metric), metric), _baselines([result], metric))
                sentences.append(
                    f"{lineup.opening([result], world)}, the {view.words.name(metric)} of {name} is {mean}."
                )
    return sentences


def _named(view: View, some: Sequence[Result], most: int = MOST_LISTED) -> str:
    """Each agent, with where on each world. Those of which the same is said share a phrase."""
    lineup, alike = Lineup(view, ["agent"]), defaultdict(list)
    every = grouped(view.results, lambda result: (lineup.world(result), lineup.name(result)))
    several = len({world for world, _ in every}) > 1
    for (world, name), own in grouped(some, lambda r: (lineup.world(r), lineup.name(r))).items():
        where = filter(None, [f"on {world}" * several, lineup.where(own, every[world, name])])
        alike[tuple(where), divergence(own)].append(name)
    phrases = [
        noted(
            " ".join([joined(names, most=None), *where]),
            lost + " each" * (lost.endswith("runs") and len(names) > 1),
        )
        for (where, lost), names in alike.items()
    ]
    rest = len(phrases) - most
    return "; ".join(phrases[:most]) + f"; and {rest:,} more in the tables" * (rest > 0)


def _against_chance(view: View) -> list[str]:
    findings = []
    for metric, results in grouped(view.results, lambda result: result.metric).items():
        marks = grouped(results, lambda result: result.against_chance(result.metric))
        if marks.keys() == {UNKNOWN}:
            continue
        own = view.showing(None, metric, results)
        verdicts = {
            NO_BETTER: "these are no better than chance",
            UNRESOLVED: "these are not shown to beat chance, allowing for rare failures that no seed showed",
        }
        parts = [f"{words}: {_named(own, marks[mark])}" for mark, words in verdicts.items() if mark in marks]
        if BETTER in marks:
            others = "every other condition" if parts else "every condition"
            parts.append(f"{others}{' that can be judged' * (UNKNOWN in marks)} beats chance")
        worlds = dict.fromkeys(map(view.world, results)) if len(results) < len(view.results) else ()
        by = view.words.name(metric) + f" on {joined(worlds)}" * bool(worlds)
        text = ". ".join([parts[0], *(part[0].upper() + part[1:] for part in parts[1:])])
        findings.append(f"By {noted(by, _baselines(results, metric))}, {text}.")
    return findings


def cautions(view: View) -> list[str]:
    results = view.results
    findings = _against_chance(view)
    if diverged := [result for result in results if result.diverged]:
        findings.append(
            Caution(
                f"Runs whose values diverged stay in every mean: {_named(view, diverged, MOST_DIVERGED)}."
            )
        )
    else:
        findings.append("No run diverged.")
    if any(CEILING in result.baselines() for result in results):
        findings.append(
            Caution(
                f"The optimum is that of an agent that sees the state. The {CEILING} is a bound that no"
                " agent beats which has only the observations and rewards. It may not be attainable."
            )
        )
    if any(result.count == 1 for result in results):
        findings.append(Caution("A condition with one run has no interval and enters no test."))
    timed = [r for r in results if r.metric == "passage_time" and len(r.values(r.metric)) < r.count]
    if timed:
        findings.append(
            Caution(f"Passage time leaves out rollouts that reached no goal: {_named(view, timed)}.")
        )
    if unfinished := sum(result.count - len(result.values("final_length")) for result in results):
        findings.append(Caution(f"Runs that finished no episode, and so have no length: {unfinished:,}."))
    return findings
