"""The figures that the user decides: the main one, and a study's own."""

from collections.abc import Sequence
from dataclasses import replace

from noisesweep.config.report_options import CURVE_METRICS, TIMES, Contrast, OwnFigure, Plot
from noisesweep.config.settings import TEST_METRICS
from noisesweep.errors import NoisesweepError
from noisesweep.report.cells import TUNED, Result, distinct, grouped
from noisesweep.report.course import EPISODES, unit
from noisesweep.report.document import MAIN, MAIN_LENGTH, Chart
from noisesweep.report.general import curves, surfaces
from noisesweep.report.lineup import WORLD
from noisesweep.report.view import View
from noisesweep.sweep.baselines import metric_in_test, metric_of


def in_training(results: Sequence[Result], plot: Plot) -> Plot:
    """With one of training's metrics, for what has nothing to do with tests."""
    metrics = {plot.metric or result.metric for result in results}
    if not metrics.isdisjoint(TEST_METRICS):
        metrics = {metric_of(result.cell) for result in results}
        plot = replace(plot, ylim=(None, None), yscale=None) if plot.metric else plot
    return replace(plot, metric=metrics.pop() if len(metrics) == 1 else "cumulative_reward")


def tested(results: Sequence[Result], plot: Plot) -> View | None:
    """Those that have a test, under one of its metrics."""
    if not (found := [result for result in results if result.cell["test.episodes"]]):
        return None
    metrics = {plot.metric if plot.metric in TEST_METRICS else metric_in_test(r.cell) for r in found}
    return View(found, replace(plot, metric=metrics.pop() if len(metrics) == 1 else "test_reward"))


def _usual_x(view: View) -> str:
    """The noise if it varies, or else another number that every condition has, or else time."""
    roles = (*(view.plot.series or ()), *(view.plot.panels or ()))
    keys = [key for key in view.numeric_axes if key not in roles and view.having(key) == view.results]
    if keys and view.metric not in CURVE_METRICS:
        return min(keys, key=lambda key: (not key.startswith("test.noise."), not key.startswith("noise.")))
    if view.metric in TEST_METRICS:
        return "agent"
    return "step" if view.metric == EPISODES else unit(view.results[0])


def settled(results: Sequence[Result], plot: Plot) -> View:
    """With the metric and the x axis that the user left open."""
    keys, test = (plot.x or "", *(plot.series or ()), *(plot.panels or ())), tested(results, plot)
    named = any(key.startswith("test.") for key in keys)
    varied = test and not plot.x and any(key.startswith("test.noise.") for key in test.numeric_axes)
    if test and (
        plot.metric in TEST_METRICS or ((named or varied) and not plot.metric and plot.x not in TIMES)
    ):
        view = test
    else:
        view = View(results if named else distinct(results), in_training(results, plot))
    x, metric = plot.x or _usual_x(view), view.metric
    if not plot.metric and (x, metric) == ("episode", "cumulative_reward"):
        metric = "mean_reward"  # a running sum hides what is learned
    return View(view.results, replace(plot, x=x, metric=metric))


def _has_x(results: Sequence[Result], x: str | None) -> bool:
    return any(not x or x in TIMES or result.point[x] is not None for result in results)


def by_metric(results: Sequence[Result], plot: Plot) -> list[View]:
    """Each world under its own metric, unless the user gives one, or has worlds share a panel."""
    if plot.metric or not set(WORLD).isdisjoint([plot.x, *(plot.series or ())]):
        return [settled(results, plot)]
    groups = list(grouped(results, lambda result: metric_of(result.cell)).values())
    return [settled(own, plot) for own in [own for own in groups if _has_x(own, plot.x)] or groups]


def length_beside(main: View) -> list[Chart]:
    """Reward can be at its ceiling while speed differs, so a world that is judged by both shows both."""
    tests = main.metric in TEST_METRICS
    length = "test_length" if tests else "final_length"
    both = [r for r in main.results if length in (r.test_metrics if tests else r.metrics)[1:]]
    if not _has_x(both, main.plot.x):
        return []
    return [chart(main.showing(main.plot.x, length, both), MAIN_LENGTH)]


def chart(view: View, name: str = MAIN) -> Chart:
    """Of a view that is `settled`."""
    if (x := str(view.plot.x)) in TIMES:
        return curves.over_time(view, name)
    if view.metric in CURVE_METRICS:
        raise NoisesweepError(
            f"figure {name}: {view.metric} is a learning curve, so x must be episode or step"
        )
    if not _has_x(view.results, x):
        raise NoisesweepError(f"figure {name}: none of its conditions has a value of {x}; give it another x")
    return replace(surfaces.against(view, x, view.metric), name=name)


def shown_by(figure: OwnFigure | Contrast, results: Sequence[Result]) -> list[Result]:
    def has(result: Result, key: str) -> bool:
        return (None if result.point[key] == TUNED else result.point[key]) in figure.where[key]

    return [result for result in results if all(has(result, key) for key in figure.where)]


def own_chart(figure: OwnFigure, results: Sequence[Result]) -> Chart:
    drawn = chart(settled(shown_by(figure, results), figure.plot), figure.name)
    caption = " ".join(filter(None, [figure.caption, drawn.caption]))
    return replace(drawn, title=figure.title or drawn.title, caption=caption)
