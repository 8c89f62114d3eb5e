"""Agent × noise: what each loses as a noise grows, and whether they lose alike."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from noisesweep.report import paired
from noisesweep.report.cells import Result, grouped
from noisesweep.report.contests import merit
from noisesweep.report.document import Table
from noisesweep.report.general.differences import METHOD, corrected, formats
from noisesweep.report.lineup import Lineup, is_noise
from noisesweep.report.statistics import Estimate

ALL = "(all)"
LOSS = (
    "A loss is how much worse the metric gets from the least noise to the most. If that leaves all near"
    " chance, further rows end at the most that does not."
)
CAPTION = (
    f"A row for {ALL} tests whether they respond alike to a noise, over all its levels: a repeated-measures"
    " F-test, with Greenhouse and Geisser's degrees of freedom. The others give one's loss minus"
    f" another's. {LOSS} Whoever starts near chance has little to lose. {METHOD} Holm's correction is over"
    " the rows of one kind and metric."
)
Series = dict[float, Result]  # one rival at each level of a noise, from the least


@dataclass(eq=False)
class Loss:
    """One rival's, or its excess over another's."""

    ends: tuple[Result, ...]  # each rival's at the least noise and at the most
    found: paired.Difference

    @property
    def estimate(self) -> Estimate:
        return self.found.estimate


@dataclass(eq=False)
class Response:
    """Of the rivals at one setting to one noise. Tests gain their corrected p once all are known."""

    key: str
    metric: str
    rank: int  # of the metric among its conditions'
    losses: list[Loss]
    excesses: list[Loss]
    omnibus: tuple[list[Result], int, paired.Test] | None  # what it compares, and on how many seeds
    p: float = float("nan")
    resolved: list[Loss] = field(default_factory=list)

    @property
    def sample(self) -> Result:
        return self.losses[0].ends[0]


def level(result: Result, key: str) -> Any:
    """A test that sets no noise has training's."""
    value = result.point[key]
    if value is None and key.startswith("test."):
        return result.cell.by_phase(key.removeprefix("test."))[-1]
    return value


def _series(results: list[Result], key: str) -> Series:
    """More spikes are less noise, and 0 is none."""
    levels = {value: r for r in results if isinstance(value := level(r, key), int | float)}
    spikes = key.endswith("noise.spikes")
    return {value: levels[value] for value in sorted(levels, key=lambda x: 1 / x if spikes and x else x)}


def _loss(rivals: tuple[Series, ...], metric: str) -> Iterator[Loss]:
    if len(shared := [value for value in rivals[0] if value in rivals[-1]]) > 1:
        ends = tuple(series[value] for series in rivals for value in (shared[0], shared[-1]))
        weights = [merit(metric) * sign for sign in paired.DIFFERENCE_OF_DIFFERENCES[: len(ends)]]
        yield Loss(ends, paired.difference([result.values(metric) for result in ends], weights))


def _losses(rivals: list[Series], count: int, metric: str) -> list[Loss]:
    return [loss for some in itertools.combinations(rivals, count) for loss in _loss(some, metric)]


def _borne(rivals: list[Series], levels: list[float], metric: str) -> list[float]:
    """Up to the most noise that leaves someone clear of chance. Past it, all have lost all that they had."""
    clear = [any(not series[value].is_near_chance(metric) for series in rivals) for value in levels]
    return levels[: max((place + 1 for place, each in enumerate(clear) if each), default=0)]


def responses(lineup: Lineup, metrics: Mapping[Result, str], rank: int) -> Iterator[Response]:
    for key in filter(is_noise, lineup.axes):
        for results in lineup.meetings(metrics, key):
            every = (_series(own, key) for own in grouped(results, lineup.name).values())
            if not (rivals := [series for series in every if len(series) > 1]):
                continue
            metric, omnibus = metrics[results[0]], None
            shared = [value for value in rivals[0] if all(value in series for series in rivals)]
            if len(rivals) > 1 and len(shared) > 1:
                grid = [[series[value] for value in shared] for series in rivals]
                test = paired.interaction([[result.values(metric) for result in row] for row in grid])
                omnibus = [result for row in grid for result in row], *test
            yield Response(key, metric, rank, _losses(rivals, 1, metric), _losses(rivals, 2, metric), omnibus)
            if omnibus and 1 < len(borne := _borne(rivals, shared, metric)) < len(shared):
                rivals = [{value: series[value] for value in borne} for series in rivals]
                yield Response(
                    key, metric, rank, _losses(rivals, 1, metric), _losses(rivals, 2, metric), None
                )


def _about(lineup: Lineup, response: Response, least: Result, most: Result) -> dict[str, Any]:
    key, words = response.key, lineup.view.words
    blank = dict.fromkeys(lineup.setting(least))
    span = {"noise": words.name(key), "from": float(level(least, key)), "to": float(level(most, key))}
    return blank | lineup.setting(least, key) | span | {"metric": words.name(response.metric)}


def _table(name: str, title: str, caption: str, lineup: Lineup, data: pd.DataFrame) -> Table:
    unused = [name for name in lineup.setting(lineup.view.results[0]) if data[name].isna().all()]
    spans = dict.fromkeys(["from", "to"], ".12g")
    return Table(name, title, caption, data.drop(columns=unused), formats(lineup.view) | spans)


def losses_table(lineup: Lineup, name: str, found: list[Response]) -> list[Table]:
    losses = [(response, loss) for response in found for loss in response.losses]
    rows = [
        _about(lineup, response, *loss.ends)
        | {lineup.heading: lineup.name(loss.ends[0]), "diverged": sum(r.diverged for r in loss.ends)}
        | {"pairs": loss.found.pairs, "mean_from": loss.found.means[0], "mean_to": loss.found.means[1]}
        | loss.estimate.columns("loss")
        | {"effect_size": loss.found.effect_size, "p": loss.found.p}
        for response, loss in losses
    ]
    if not rows:
        return []
    data = corrected(rows, [response.rank for response, _ in losses])
    for (response, loss), verdict in zip(losses, data["differs"], strict=True):
        response.resolved += [loss] * (verdict == "yes")
    caption = f"{LOSS} {METHOD} Holm's correction is over the rows of one metric."
    return [_table(name, "Losses to noise", caption, lineup, data)]


def _excess_row(lineup: Lineup, response: Response, loss: Loss) -> dict[str, Any]:
    ours, theirs, means = loss.ends[:2], loss.ends[2:], loss.found.means
    sign = merit(response.metric)
    return (
        _about(lineup, response, *ours)
        | {lineup.heading: lineup.name(ours[0]), "minus": lineup.name(theirs[0])}
        | {"diverged": sum(r.diverged for r in ours), "minus_diverged": sum(r.diverged for r in theirs)}
        | {"pairs": loss.found.pairs, "loss": sign * (means[0] - means[1])}
        | {"minus_loss": sign * (means[2] - means[3])}
        | loss.found.columns()
    )


def interaction_table(lineup: Lineup, name: str, found: list[Response]) -> list[Table]:
    rows: list[dict[str, Any]] = []
    tests: list[tuple[Response, Loss | None]] = []
    for response in found:
        if response.omnibus:
            results, pairs, test = response.omnibus
            counts = {"diverged": sum(result.diverged for result in results), "pairs": pairs}
            about = _about(lineup, response, results[0], results[-1])
            rows.append(about | {lineup.heading: ALL} | counts | test._asdict())
            tests.append((response, None))
        rows += [_excess_row(lineup, response, loss) for loss in response.excesses]
        tests += [(response, loss) for loss in response.excesses]
    if not rows:
        return []
    data = corrected(rows, [2 * response.rank + bool(loss) for response, loss in tests])
    for (response, loss), p, verdict in zip(tests, data["p_Holm"], data["differs"], strict=True):
        if not loss:
            response.p = p
        elif verdict == "yes":
            response.resolved.append(loss)
    last = ["F", "df1", "df2", "p", "p_Holm", "differs"]
    first = next(row for row in rows if "minus" in row)
    data = data.reindex(columns=[*(column for column in first if column != "p"), *last])
    data["minus_diverged"] = data["minus_diverged"].astype("Int64")
    return [_table(name, f"Interaction of {lineup.kind} and noise", CAPTION, lineup, data)]
