"""What a study's own figures take from the user's choices."""

from dataclasses import replace

from noisesweep.config.report_options import Plot, ReportOptions
from noisesweep.report.cells import Result


def options_of(result: Result, height: float | None = None) -> ReportOptions:
    """Labels and colours. The choice of axes, limits and size is for the user's main figure."""
    return replace(result.store.plan.report, plot=Plot(height=height))
