"""What each search chose, by what margin, and how much the choice mattered.

Only here do the search's seeds appear.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job, show
from noisesweep.config.settings import higher_is_better
from noisesweep.report import paired
from noisesweep.report.cells import Result
from noisesweep.report.contests import merit
from noisesweep.report.document import Caution, Chart, Report, Table
from noisesweep.report.general.surfaces import file_name
from noisesweep.report.lineup import joined
from noisesweep.report.plots import MOST_PANELS, line_chart
from noisesweep.report.style import spoken
from noisesweep.report.view import View, heading
from noisesweep.sweep.tuning import Outcome

Searches = dict[Result, Outcome]
LEADERS = 5

WINNERS = (
    "Each search's winner, and its mean with a 95 % interval on seeds that the search never saw. The margin"
    " is its lead over the runner-up in the search. An edge is open if the winner has the least or the"
    " greatest value tried, and the setting allows one beyond it."
)
LEADERBOARD = (
    f"Each search's best {LEADERS} candidates, ranked by the round that they reached and their mean in it."
    " Means and 95 % intervals are over the search's own seeds, which flatter the winner. Behind is how far"
    " a candidate trails the winner on the seeds of both, with a paired t interval; if that holds 0, the"
    " search could not tell them apart."
)


def report(view: View, outcomes: Sequence[Outcome]) -> Report:
    by_job = {id(outcome.job): outcome for outcome in outcomes}
    searches = {result: by_job[id(result.job)] for result in view.results if id(result.job) in by_job}
    keys = list(dict.fromkeys(key for outcome in outcomes for key in _keys(outcome)))
    boards = {result: list(_leaders(result, outcome, keys)) for result, outcome in searches.items()}
    winners = pd.DataFrame(_winner(view, r, outcome, keys, boards[r][1:]) for r, outcome in searches.items())
    leaders = pd.DataFrame(view.columns(result) | row for result, rows in boards.items() for row in rows)
    formats = view.formats | {f"{best}{heading(key)}": ".12g" for key in keys for best in ("best_", "")}
    tables = [
        Table("winners", "Winners of tuning", WINNERS, winners, formats),
        Table("leaderboard", "Leaderboard of tuning", LEADERBOARD, leaders, formats),
    ]
    tables = [table for table in tables if len(table.data)]  # one candidate makes no leaderboard
    metrics = dict.fromkeys(outcome.metric for outcome in outcomes)
    charts = [_sensitivity(view, searches, key, metric) for key in keys for metric in metrics]
    return Report(_findings(view, keys, winners), tables, [chart for chart in charts if chart])


def _keys(outcome: Outcome) -> tuple[str, ...]:
    assert outcome.job.search
    return outcome.job.search.keys


def _values(cell: Cell, outcome: Outcome, keys: list[str], prefix: str = "") -> dict[str, Any]:
    return {prefix + heading(key): cell[key] if key in _keys(outcome) else None for key in keys}


def _leaders(result: Result, outcome: Outcome, keys: list[str]) -> Iterator[dict[str, Any]]:
    metric, sign = outcome.metric, merit(outcome.metric)
    standing: dict[Cell, range] = {}
    for each in reversed(outcome.rounds):
        standing |= {cell: each.seeds for cell in each.cells if cell not in standing}
    trials = [Result(Job(cell, (seeds,)), result.store, cell) for cell, seeds in standing.items()][:LEADERS]
    for rank, trial in enumerate(trials, start=1):
        behind = paired.difference([trials[0].runs[metric], trial.runs[metric]], [sign, -sign]).estimate
        yield (
            {"rank": rank, **_values(trial.cell, outcome, keys), "runs": trial.count}
            | {"diverged": trial.diverged, **trial.estimate(metric).columns("mean")}
            | dict(zip(("behind", "behind_low", "behind_high"), behind, strict=True))
        )


def _winner(
    view: View, result: Result, outcome: Outcome, keys: list[str], others: list[dict[str, Any]]
) -> dict[str, Any]:
    second, edges = others[0] if others else {}, outcome.edges
    unlike = [key for key in _keys(outcome) if second and second[heading(key)] != result.cell[key]]
    return (
        view.columns(result)
        | _values(result.cell, outcome, keys, "best_")
        | {"at_an_end": ", ".join(map(heading, edges))}
        | {"open_edge": ", ".join(heading(key) for key in edges if edges[key])}
        | {"diverged": result.diverged}
        | {"metric": spoken(outcome.metric), **result.estimate(outcome.metric).columns("held_out_mean")}
        | {"runner_up": " ".join(f"{heading(key)}={show(second[heading(key)])}" for key in unlike)}
        | {f"margin{end}": second.get(f"behind{end}", float("nan")) for end in ("", "_low", "_high")}
    )


def _findings(view: View, keys: list[str], winners: pd.DataFrame) -> list[str]:
    def within(flags: pd.Series) -> str:
        return f" in {flags.sum():,} of {len(flags):,} searches" if len(flags) > 1 else ""

    clear, unmoved = winners["margin_low"] > 0, winners["open_edge"] != ""
    names = joined(map(view.words.name, keys), most=len(keys))
    lead = f"The winner clearly leads its runner-up{within(clear)}."
    findings: list[str] = [
        f"Tuning chose {names} on other seeds than those reported. "
        + (lead if clear.any() else "No winner clearly leads its runner-up.")
    ]
    if unmoved.any():
        findings.append(Caution(f"The winner lies at an edge of the values tried{within(unmoved)}."))
    return findings


def _sensitivity(view: View, searches: Searches, key: str, metric: str) -> Chart | None:
    """From the first round, the only one in which every candidate ran, and on the same seeds."""
    x = heading(key)
    tried = {
        result: outcome.rounds[0]
        for result, outcome in searches.items()
        if key in _keys(outcome) and outcome.metric == metric and outcome.rounds
    }
    if not tried:
        return None
    crowded = len({view.panel(result) for result in tried}) > MOST_PANELS
    pooled = [axis for axis in view.numeric_axes if crowded and axis.startswith("noise.")]
    trials = pd.DataFrame(
        view.place(result, *pooled)
        | {"search": number, x: show(cell[key]) if isinstance(cell[key], bool) else cell[key], metric: score}
        for number, (result, first) in enumerate(tried.items())
        for cell, score in zip(first.cells, first.scores, strict=True)
    )
    best = trials.groupby(["panel", "series", x, "search"], sort=False)[metric]
    profile = best.max() if higher_is_better(metric) else best.min()
    # Pooled searches widen apart, so only the values that all of them tried are averaged.
    counts = profile.groupby(level=[0, 1, 2], sort=False).transform("size")
    shared = profile[counts == counts.groupby(level=[0, 1], sort=False).transform("max")]
    data = shared.groupby(level=[0, 1, 2], sort=False).mean().reset_index()
    caption = (
        "The mean score in the search's first round, at the best values of any other tuned keys."
        " It rests on the search's few seeds, so it shows a trend and is no estimate of performance."
    )
    if pooled:
        caption += f" Scores are averaged over {', '.join(spoken(heading(axis)) for axis in pooled)}."
    log = "xy" if data[x].dtype.kind in "if" else "y"
    name = f"sensitivity_of_{metric}_to_{file_name(x)}"
    title, options = f"Sensitivity to {view.words.name(key)}", view.showing(key, metric).options
    return line_chart(name, title, caption, data, x, metric, view.along(*pooled).looks, log, options=options)
