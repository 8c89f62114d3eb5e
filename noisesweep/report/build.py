"""From a plan to its report: the study's own layout, and the general one for cells that do not fit it."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from matplotlib.figure import Figure

from noisesweep import seeds
from noisesweep.config.plan import Plan
from noisesweep.errors import NoisesweepError
from noisesweep.report.cells import Result, grouped, results_of
from noisesweep.report.document import Report
from noisesweep.report.general import (
    after_training,
    curves,
    graphs,
    one_run,
    recovery,
    summary,
    surfaces,
    tuning,
)
from noisesweep.report.style import styled
from noisesweep.report.view import View
from noisesweep.report.words import Words
from noisesweep.sweep.run import open_sweep

# A study's own report, and the results that it covers.
Layout = Callable[[list[Result]], tuple[Report, list[Result]]]


def build(plan: Plan, seed: int | None = None, layout: Layout | None = None) -> Report:
    """`seed` chooses the run whose weights are drawn. A study's own layout draws one only if asked."""
    sweep = open_sweep(plan)
    results = results_of(sweep)
    report, covered = layout(results) if layout else (Report(), [])
    if outdated := len(sweep.outdated):
        report.findings.insert(
            0,
            f"The runs of {outdated:,} of the {len(results):,} cells are from an older version of noisesweep,"
            " and may differ now. Run the sweep again to replace them.",
        )
    done = set(covered)
    if others := [result for result in results if result not in done]:
        if layout:
            report.findings.append(
                f"{len(others)} of the {len(results)} cells do not fit the layout '{plan.study.report}'."
                " They get the general report, which compares nothing with a published number."
            )
        trained = View([alike[0] for alike in grouped(others, _training).values()])
        report += summary.report(trained) + after_training.report(View(others))
        for part in (recovery, curves, surfaces):
            report += part.report(trained)
    if sweep.tuning:
        report += tuning.report(View(results), sweep.tuning)
    if others or seed is not None:
        view = View(_with_seed(others or results, seed))
        report += one_run.report(view, seed) + graphs.report(view, seed)
    report.tables = [replace(table, labels=Words(plan.report.labels).headings) for table in report.tables]
    return report


def _training(result: Result) -> Hashable:
    """Equal for cells that differ only in their tests, whose training is shown once."""
    settings = {key: value for key, value in result.cell.settings.items() if not key.startswith("test.")}
    return replace(result.cell, settings=settings).lineage, result.job.seeds, bool(result.job.search)


def _with_seed(results: list[Result], seed: int | None) -> list[Result]:
    found = [result for result in results if seed is None or any(seed in part for part in result.job.seeds)]
    if not found:
        known = seeds.describe(seeds.union(part for result in results for part in result.job.seeds))
        raise NoisesweepError(f"--seed {seed} is not a run of this sweep; its seeds are {known}")
    return found


def draw(report: Report) -> dict[str, Figure]:
    with styled():
        figures = {chart.name: chart.draw() for chart in report.charts}
        for figure in figures.values():
            figure.draw_without_rendering()  # ticks take their style when they are first drawn
    return figures
