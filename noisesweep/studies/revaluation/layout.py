"""Changing tasks: who is right at the first try, how soon each recovers, and the curves."""

import numpy as np

from noisesweep.report.cells import Result
from noisesweep.report.document import Lead, Report, Table
from noisesweep.report.general import curves, recovery, summary
from noisesweep.report.view import View
from noisesweep.studies.revaluation import first_try

TITLE = "Revaluation: which agents adapt when their task changes"


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    probes = list(filter(first_try.is_probe, results))
    report, others = first_try.report(probes), [result for result in results if result not in probes]
    if not others or not (recovered := recovery.report(view := View(others))).tables:
        return report + Report(title=TITLE * bool(probes)), probes
    report += Report(_quickest(view, recovered.tables[0]), title=TITLE) + recovered
    means = [summary.means_table(view, metric) for metric in ("final_length", "cumulative_reward")]
    cautions = summary.cautions(view)
    if any(result.diverged for result in probes):
        cautions = [caution for caution in cautions if not caution.startswith("No run diverged")]
    return report + Report(cautions, means) + curves.report(view), results


def _quickest(view: View, times: Table) -> list[str]:
    """The agent that most often has the least median time. A tie counts for each."""
    settings = times.data.groupby([*view.setting(view.results[0]), "change"], dropna=False)
    medians = times.data["median"]
    least = times.data["agent"][np.isfinite(medians) & (medians == settings["median"].transform("min"))]
    if least.empty or times.data["agent"].nunique() == 1:
        return []
    counts = least.value_counts()
    return [
        Lead(
            f"{counts.index[0]} has the shortest median time to recover from a change of task in"
            f" {counts.iloc[0]} of {settings.ngroups} settings, ties included."
        )
    ]
