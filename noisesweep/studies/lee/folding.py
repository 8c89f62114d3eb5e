"""Whether the 1D result needs folded noise. The sweep has only that, so the report runs a small control."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from noisesweep.digits import number
from noisesweep.engine.simulate import simulate
from noisesweep.report.cells import Result
from noisesweep.report.document import Lead
from noisesweep.report.statistics import Estimate, mean_interval
from noisesweep.studies.lee.cells import Cells, series
from noisesweep.studies.lee.paper import Agent, Spot, departures

METRIC = "cumulative_reward"
RUNS = 10
CONVENTION = "a convention that the paper does not state: the noise is folded to its absolute value"


class Control(NamedTuple):
    spot: Spot
    folded: Result
    gaussian: Estimate
    diverged: int


def controls(cells: Cells) -> list[Control]:
    """In the order of σ, for SF, on which the paper's conclusion rests, or else for the first agent."""
    spots = [spot for spot, result in cells.items() if spot.env == "grid1d" and not departures(result.cell)]
    spots.sort(key=lambda spot: (spot.agent != Agent("sf"), spot.sigma))
    return [_control(spot, cells[spot]) for spot in spots if spot.agent == spots[0].agent]


def _control(spot: Spot, result: Result) -> Control:
    cell = replace(result.cell, settings={**result.cell.settings, "noise.fold": False})
    runs = simulate(cell.setup, range(RUNS)).summaries
    reward = mean_interval(runs[METRIC], result.bounds(METRIC))
    return Control(spot, result, reward, int((runs["diverged_at"] > 0).sum()))


def lead(found: Sequence[Control]) -> list[str]:
    """Of the highest σ. The result rests on folding only if the two intervals lie apart."""
    if not found:
        return []
    spot, result, gaussian, _ = found[-1]
    folded, chance = result.estimate(METRIC), result.levels(METRIC)["chance"]
    ours, theirs, blind = (number(value, decimals=0) for value in (folded.value, gaussian.value, chance))
    rewards = (
        f"At σ={spot.sigma:g}, {series(spot)} earns {ours} that way, and {theirs} in {RUNS} runs under the"
        f" Gaussian noise of the paper's text. Chance earns {blind}."
    )
    if gaussian.high < folded.low:
        return [Lead(f"The 1D result rests on {CONVENTION}. {rewards}")]
    return [Lead(f"The 1D runs follow {CONVENTION}. {rewards} These runs do not show that folding helps.")]
