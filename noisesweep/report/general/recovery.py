"""How long a run needs to perform well again after its task changes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from noisesweep.config.cell import Cell
from noisesweep.config.report_options import Plot, Recovery
from noisesweep.digits import percent
from noisesweep.report import censored
from noisesweep.report.cells import Result
from noisesweep.report.document import Caution, Chart, Report, Table
from noisesweep.report.general.differences import pairs, tested
from noisesweep.report.lineup import divergence, noted
from noisesweep.report.plots import line_chart, split
from noisesweep.report.statistics import Estimate, first_true, moving_average, percent_interval
from noisesweep.report.view import View
from noisesweep.sweep.baselines import episode_levels

LOOK_BACK = 3  # windows before a change
MOST_NAMED = 12

RACES = (
    "On the same seeds, how often the first agent recovered sooner and later than the other, and the median"
    " of its time minus the other's, with a 95 % interval. The median is blank, or a bound is ∞, where runs"
    " that never recovered hide it. The p-values are of sign tests, before and after Holm's correction over"
    " this table."
)


def definition(rule: Recovery) -> str:
    return (
        f"An episode is good if it is at most {rule.length:g} times as long as the exact optimum of its"
        f" phase, and earns within {100 * rule.reward:g} % of the optimum's reward, less the extra steps'"
        f" cost. Recovery time runs from a change to the first {rule.window} episodes in a row of which"
        f" {rule.good} are good. A run had learned the task if it had such a stretch in the"
        f" {LOOK_BACK * rule.window} before."
        " Times count episodes or, where the map's changes go by step, steps to the stretch's first good one."
    )


def _episodes(episode: np.ndarray, length: np.ndarray, reward: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From one run's curve. Under a step budget, each episode takes the means of its bin."""
    counts = np.diff(episode, prepend=0)
    return np.repeat(length, counts), np.repeat(reward / counts.clip(1), counts)


def good_episodes(
    cell: Cell, episode: np.ndarray, length: np.ndarray, reward: np.ndarray, rule: Recovery
) -> np.ndarray:
    lengths, rewards = _episodes(episode, length, reward)
    phases = cell.world.task.phase_of(np.arange(1, len(lengths) + 1), lengths.cumsum().round())
    return is_good(cell, phases, lengths, rewards, rule)


def is_good(cell: Cell, phases: Any, lengths: np.ndarray, rewards: np.ndarray, rule: Recovery) -> np.ndarray:
    _, shortest, most = np.array(episode_levels(cell.world, cell.cut, "optimal"))[phases].T
    slack = rule.reward * np.abs(most) + (rule.length - 1) * shortest * abs(cell.world.step_reward)
    return (lengths <= rule.length * shortest + 1e-9) & (rewards >= most - slack - 1e-9)


def _stretches(good: np.ndarray, rule: Recovery) -> np.ndarray:
    return moving_average(good, rule.window) >= rule.good / rule.window


def recovery_times(result: Result) -> pd.DataFrame:
    """A row for each run and each change that it outlasted. A censored time is the time watched."""
    task, rule, rows = result.cell.world.task, result.store.plan.report.recovery, []
    changes, timed = task.starts[1:], task.unit == "step"
    for columns in result.chunks("curves", "seed", "step", "episode", "length", "reward"):
        for seed, step, episode, length, reward in zip(*columns, strict=True):
            good = good_episodes(result.cell, episode, length, reward, rule)
            clock = np.append(
                0, _episodes(episode, length, reward)[0].cumsum().round()
            )  # when each episode begins
            firsts = np.searchsorted(clock[1:], changes, "right") if timed else np.array(changes)
            phases, ends = np.split(good, firsts), np.minimum([*changes[1:], np.inf], step[-1])
            for change, first, end, before, after in zip(
                changes, firsts, ends, phases, phases[1:], strict=False
            ):
                stretches = _stretches(after, rule)
                time, recovered = int(first_true(stretches)), stretches.any()
                if timed:  # a run that the change defeats may finish no episode, and still counts
                    # A bad episode can take any number of steps, and one under way may be past the change.
                    time += int(first_true((after & (clock[first:][: len(after)] >= change))[time:]))
                    time = int(max(clock[first + time] - change, 0) if recovered else end - change)
                if change < end if timed else len(stretches):
                    learned = _stretches(before[-LOOK_BACK * rule.window :], rule).any()
                    rows.append((seed[0], change, learned, recovered, time))
    return pd.DataFrame(rows, columns=["seed", "change", "learned", "recovered", "time"]).set_index("seed")


def report(view: View) -> Report:
    changing = [result for result in view.results if len(result.cell.world.task.starts) > 1]
    times = {result: frame for result in changing if len(frame := recovery_times(result.sample))}
    findings: list[str] = []
    if short := len(changing) - len(times):
        findings.append(
            Caution(
                f"In {short} conditions, training ends too soon to measure recovery from the change of task."
            )
        )
    if not times:
        return Report(findings)
    view = View(list(times), view.plot)  # without the keys that only tell other conditions apart
    cases = [(result, runs) for result, frame in times.items() for _, runs in frame.groupby("change")]
    rows = pd.DataFrame([view.columns(result) | _summary(runs) for result, runs in cases])
    caption = (
        f"{definition(view.options.recovery)} The median is Kaplan and Meier's, with its 95 % interval."
        " A run that never recovers is censored, and ∞ is beyond the time watched. The last column keeps to"
        f" runs that had learned the task, since the others had nothing to unlearn.{view.sampled}"
    )
    counts = dict.fromkeys(list(_summary(cases[0][1])), 0)
    tables = [Table("recovery", "Recovery after a change", caption, rows, view.formats | counts)]
    if differences := _differences(view, times):
        races = tested("recovery_differences", "recovery time", RACES + view.sampled, view, differences)
        tables.append(replace(races, formats=counts | {"difference": 0, **races.formats}))
    return Report(findings + _findings(view, cases, rows), tables, [_chart(view, cases)])


def _times(runs: pd.DataFrame) -> censored.Times:
    return censored.Times(runs["time"].to_numpy(), runs["recovered"].to_numpy())


def _summary(runs: pd.DataFrame) -> dict[str, Any]:
    learned, recovered = runs[runs["learned"]], percent_interval(runs["recovered"])
    return {
        "change": runs["change"].iloc[0],
        "runs": len(runs),
        "learned_percent": 100 * runs["learned"].mean(),
        "recovered_percent": recovered.value,
        "percent_low": recovered.low,
        "percent_high": recovered.high,
        **censored.median(_times(runs)).columns("median"),
        "median_if_learned": censored.median(_times(learned)).value if len(learned) else np.nan,
    }


def _differences(view: View, times: dict[Result, pd.DataFrame]) -> list[dict[str, Any]]:
    rows = []
    for change in sorted({int(change) for frame in times.values() for change in frame["change"]}):
        at = {result: frame[frame["change"] == change] for result, frame in times.items()}
        for first, second, columns in pairs(view, (result for result in at if len(at[result]))):
            ours, theirs = at[first].align(at[second], join="inner", axis=0)
            race = censored.race(_times(ours), _times(theirs))
            counts = {"change": change, "pairs": len(ours), "sooner": race.sooner, "later": race.later}
            rows.append(columns | counts | race.difference.columns("difference") | {"p": race.p})
    return rows


def _title(panel: str, result: Result, runs: pd.DataFrame) -> str:
    several = len(result.cell.world.task.starts) > 2
    return panel + (f", change at {runs['change'].iloc[0]}" if several else "")


def _units(results: Iterable[Result]) -> str:
    return " or ".join(sorted({f"{result.cell.world.task.unit}s" for result in results}))


def _findings(view: View, cases: list[tuple[Result, pd.DataFrame]], rows: pd.DataFrame) -> list[str]:
    findings = []
    titled = rows.assign(
        agent=[noted(view.agent(result), divergence([result])) for result, _ in cases],
        panel=[_title(view.panel(case[0]), *case) for case in cases],
        unit=[_units([result]) for result, _ in cases],
    )
    panels = split(titled, "panel")
    stuck = [title for title, agents in panels.items() if not np.isfinite(agents["median"]).any()]
    told = [title for title in panels if len(stuck) < 2 or title not in stuck][:MOST_NAMED]
    for title in told:
        agents = panels[title]
        parts = [
            f"{row['agent']} {Estimate(row['median'], row['low'], row['high']).words(0)}"
            if np.isfinite(row["median"])
            else f"{row['agent']} not reached ({percent(row['recovered_percent'])} % recovered)"
            for row in agents.sort_values("median", kind="stable").to_dict("records")
        ]
        unready = [
            f"{agent} {percent(share)} %"
            for agent, share in zip(agents["agent"], agents["learned_percent"], strict=True)
            if share < 100
        ]
        before = f"Not all had learned the task before: {', '.join(unready)}." if unready else ""
        findings.append(
            f"Median {agents['unit'].iloc[0]} to recover, {title}: {'; '.join(parts)}. {before}".strip()
        )
    if rest := [title for title in panels if title not in told]:
        count = "all" if stuck == rest else len(stuck)
        hopeless = f" In {count} of them, every agent recovered in under half of its runs."
        findings.append(
            f"The table recovery has {len(rest):,} {'more ' * bool(told)}settings."
            + hopeless * (len(stuck) > 1)
        )
    return findings


def _chart(view: View, cases: list[tuple[Result, pd.DataFrame]]) -> Chart:
    frames, time = [], _units(result for result, _ in cases)
    for result, runs in cases:
        moments, (share, low, high) = censored.crossed_percent(_times(runs))
        curve = {time: moments, "recovered_percent": share, "diverged": result.diverged}
        place = view.place(result)
        place["panel"] = _title(place["panel"], result, runs)
        frames.append(
            pd.DataFrame(place | curve | ({} if view.plot.band == "none" else {"low": low, "high": high}))
        )
    looks = {name: look | {"marker": "", "drawstyle": "steps-post"} for name, look in view.looks.items()}
    bands = ", with 95 % bands" * (view.plot.band != "none")
    caption = (
        f"Kaplan and Meier's share of runs that have recovered{bands}. {definition(view.options.recovery)}"
    )
    caption += view.diverged(dict(cases)) + view.sampled
    labels = {**view.options.labels, time: f"{time.capitalize()} since the change"}
    plot = Plot(width=view.plot.width, ylim=(-3, 103))
    options, data = replace(view.options, labels=labels, plot=plot), pd.concat(frames)
    about = "recovery", "Recovery over time", caption
    return line_chart(*about, data, time, "recovered_percent", looks, options=options, curve=True)
