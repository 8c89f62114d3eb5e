"""Lee's conventions, then Larchenko and Palyulin's discounting."""

from noisesweep.report.cells import Result
from noisesweep.report.document import Report
from noisesweep.studies.audit import conventions, discounting
from noisesweep.studies.larchenko import interval
from noisesweep.studies.lee import paper
from noisesweep.studies.scorecard import seed_note

TITLE = "An audit: what the published results owe to conventions and to discounting"


def layout(results: list[Result]) -> tuple[Report, list[Result]]:
    variants, intervals = conventions.variants_of(results), interval.interval_cells(results)
    # Cells that differ only in their protocol's name have the same runs, so one stands for all.
    grids = list(filter(conventions.in_a_variant, results))
    report = Report(seed_note(grids, paper.RUNS) + seed_note(list(intervals.values()), interval.RUNS))
    report.title = TITLE if variants or intervals else ""
    if variants:
        report += conventions.report(variants)
    if intervals:
        report += discounting.report(intervals)
    return report, [*grids, *intervals.values()]
