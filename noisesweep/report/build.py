"""From a plan to its report: the study's own layout, and the general one for cells that do not fit it."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from noisesweep import seeds
from noisesweep.config.plan import Plan
from noisesweep.config.report_options import Plot
from noisesweep.errors import NoisesweepError
from noisesweep.report.cells import Result, distinct, grouped, results_of
from noisesweep.report.document import Caution, Chart, Report
from noisesweep.report.general import (
    after_training,
    answers,
    chosen,
    contrasts,
    curves,
    graphs,
    one_run,
    recovery,
    summary,
    surfaces,
    tuning,
)
from noisesweep.report.lineup import joined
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
    if plan.report.contrasts:
        report = contrasts.report(View(results)) + report
    if outdated := len(sweep.outdated):
        report.findings.insert(
            0,
            Caution(
                f"The runs of {outdated:,} of the {len(results):,} conditions are from an older version of"
                " noisesweep, and may differ now. Run the sweep again to replace them."
            ),
        )
    done = set(covered)
    if others := [result for result in results if result not in done]:
        if layout:
            report.findings.append(
                f"{len(others)} of the {len(results)} conditions do not fit the layout '{plan.study.report}'."
                " They get the general report, which compares nothing with a published number."
            )
        report += _general(others, plan)
    if sweep.tuning:
        report += tuning.report(View(results), sweep.tuning)
    if others or seed is not None:
        view = View(_with_seed(others or results, seed))
        report += one_run.report(view, seed) + graphs.report(view, seed)
    if covered:
        report.charts = _with_main(report.charts, _unshown(results, plan), plan.report.plot)
    charts: dict[str, Chart] = {}
    for chart in [*(chosen.own_chart(figure, results) for figure in plan.report.figures), *report.charts]:
        charts.setdefault(chart.name.casefold(), chart)  # the user's replaces one of ours with its name
    report.charts = list(charts.values())
    report.tables = [replace(table, labels=Words(plan.report.labels).headings) for table in report.tables]
    return report


def _unshown(results: list[Result], plan: Plan) -> list[Result]:
    """Those that need figures. A study's blocks may be unrelated, so there its own take the others' place."""
    figures = plan.report.figures if len(plan.study.blocks) > 1 else ()
    shown = {result for figure in figures for result in chosen.shown_by(figure, results)}
    return [result for result in results if result not in shown]


def _general(results: list[Result], plan: Plan) -> Report:
    plot = plan.report.plot
    trained = View(distinct(results), chosen.in_training(results, plot))
    report = answers.report(results) + recovery.report(trained)
    report += summary.report(trained) + after_training.report(View(results))
    if unshown := _unshown(results, plan):
        mains = chosen.by_metric(unshown, plot)
        view = View(distinct(unshown), chosen.in_training(unshown, replace(plot, x=mains[0].plot.x)))
        beside = not plan.report.figures and not plot.metric
        report.charts[:0] = _told_apart(
            {main: [chosen.chart(main), *(chosen.length_beside(main) if beside else [])] for main in mains}
        )
        report += after_training.charts(View(unshown)) + curves.report(view) + surfaces.report(view)
        alike = grouped(view.results, lambda result: chosen.in_training([result], plot).metric).values()
        views = (View(own, chosen.in_training(own, replace(plot, x=view.plot.x))) for own in alike)
        report.charts += _told_apart({own: surfaces.overviews(own) for own in views})
    return report


def _told_apart(charts: Mapping[View, list[Chart]]) -> list[Chart]:
    """Of worlds that have different metrics. Their titles name them, and later names are name_2 and so on."""
    counts, found = Counter[str](), []
    for view, own in charts.items():
        worlds = f" on {joined(dict.fromkeys(map(view.world, view.results)))}" * (len(charts) > 1)
        for chart in own:
            counts[chart.name] += 1
            number = f"_{counts[chart.name]}" * (counts[chart.name] > 1)
            found.append(replace(chart, name=chart.name + number, title=chart.title + worlds))
    return found


def _with_main(charts: list[Chart], results: list[Result], plot: Plot) -> list[Chart]:
    """A study's layout leads with a figure of its own, unless the user says what the main one shows."""
    if plot == Plot() or not results:
        return charts
    main = chosen.chart(chosen.settled(results, plot))
    decided = plot.metric or plot.x or plot.series is not None or plot.panels is not None
    return [main, *charts] if decided else [*charts, main]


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
