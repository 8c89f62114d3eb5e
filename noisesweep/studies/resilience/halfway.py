"""The σ at which each agent falls halfway from the optimum to chance."""

import math

import numpy as np
import pandas as pd

from noisesweep.digits import number
from noisesweep.report.cells import Result, grouped
from noisesweep.report.document import Table
from noisesweep.report.statistics import Estimate, rise_interval
from noisesweep.report.view import View
from noisesweep.studies.resilience.standing import METRIC, SIGMA, score

CAPTION = (
    "The σ at which mean final length first gets halfway from the optimum to chance, interpolated"
    " linearly, and the σ at which the ends of its 95 % intervals do. Outside the range of σ"
    " tried it is censored, and shown as ±∞."
)


def table(view: View) -> Table:
    rows = []
    for sweep in grouped(view.results, lambda r: (view.panel(r, SIGMA), view.agent(r))).values():
        sweep.sort(key=lambda result: result.cell[SIGMA])
        half = _halfway(sweep)
        rows.append(
            view.columns(sweep[0], SIGMA)
            | half.columns("halfway_sigma")
            | {"censored": "yes" if math.isinf(half.value) else "no"}
            | {"reading": _words(half, sweep[0].cell[SIGMA], sweep[-1].cell[SIGMA])}
        )
    return Table("halfway", "Halfway to chance", CAPTION, pd.DataFrame(rows), view.formats)


def _halfway(sweep: list[Result]) -> Estimate:
    losses = [Estimate(*(1 - score(r, np.array(r.estimate(METRIC))) / 100)) for r in sweep]
    return rise_interval(np.array([result.cell[SIGMA] for result in sweep]), losses, 0.5)


def _words(estimate: Estimate, least: float, greatest: float) -> str:
    value, low, high = (
        {-math.inf: f"≤ {least:g}", math.inf: f"> {greatest:g}"}.get(x, number(x, digits=2)) for x in estimate
    )
    return value if math.isnan(estimate.low) or low == high else f"{value} [{low}, {high}]"
