"""Final length against each kind of noise, how the agents rank, and what ignoring the senses would earn."""

from dataclasses import replace

from noisesweep.digits import number
from noisesweep.report.cells import BASELINES, Result, grouped
from noisesweep.report.document import Caution, Chart, Report
from noisesweep.report.general import answers, summary, surfaces
from noisesweep.report.view import View
from noisesweep.studies.resilience import halfway, standing
from noisesweep.studies.resilience.standing import METRIC, NOISES, SIGMA
from noisesweep.sweep.baselines import Kind

TITLE = "Resilience: which agent withstands noisy senses, once each is tuned"
LEVELS: dict[str, Kind] = {**BASELINES, "best blind": "blind"}


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    view = View(results)
    noisy = {key: [result for result in results if result.cell[key]] for key in NOISES}
    if view.metric != METRIC or not any(noisy.values()) or not all(map(standing.has_score, results)):
        return Report(), []
    report = standing.report(view) + Report(_blind_findings(view), title=TITLE)
    cautions: list[str] = [finding for finding in summary.cautions(view) if isinstance(finding, Caution)]
    report += Report(cautions, [summary.means_table(view, METRIC), *answers.report(results).tables])
    for key, own in noisy.items():
        if own:
            # Without other noise, a clean condition is the first point of each line.
            own += [r for r in results if key == SIGMA and not any(r.cell[other] for other in NOISES)]
            report.charts.append(_chart(view, own, key))
    if len({result.cell[SIGMA] for result in noisy[SIGMA]}) > 1:
        report.tables.append(halfway.table(View(noisy[SIGMA])))
    return report, results


def _chart(whole: View, results: list[Result], key: str) -> Chart:
    """With a row of panels for each maze."""
    worlds = grouped(results, whole.world).values()
    plot = replace(whole.plot, band=whole.plot.band or "sem")
    view = View([result for own in worlds for result in own], plot)
    columns = len({view.panel(result, key) for result in results}) // len(worlds)
    chart = surfaces.against(view, key, METRIC, LEVELS, columns if 1 < columns < 6 else None)
    return replace(chart, caption=f"{chart.caption} A blind policy ignores its observations.")


def _blind_findings(view: View) -> list[str]:
    findings = []
    for result, *_ in grouped(view.results, lambda result: (result.cell.world, result.cell.cut)).values():
        levels = result.levels(METRIC, LEVELS)
        optimum, chance, blind = (
            number(levels[name], decimals=1) for name in ("optimum", "chance", "best blind")
        )
        findings.append(
            f"On {view.world(result)} the optimum is {optimum} steps and chance {chance}."
            f" The best policy that ignores its observations takes {blind},"
            f" which scores {round(standing.score(result, levels['best blind']))}."
        )
    return findings
