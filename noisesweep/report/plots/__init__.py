"""Drawing from tidy frames, which are also the figures' CSV files.

A frame has the columns `panel` and `series`. It may have `low` and `high`, a column for each baseline,
`diverged` (a count of runs) and `changed_at` (when the row's phase of the task began).
"""

from noisesweep.report.plots.charts import (
    BOXES,
    MOST_PANELS,
    box_chart,
    heat_chart,
    is_flat,
    line_chart,
    panel_chart,
    some_panels,
)
from noisesweep.report.plots.marks import box_row, boxes, lines, split
from noisesweep.report.plots.sheet import legend, new_figure

__all__ = [
    "BOXES",
    "MOST_PANELS",
    "box_chart",
    "box_row",
    "boxes",
    "heat_chart",
    "is_flat",
    "legend",
    "line_chart",
    "lines",
    "new_figure",
    "panel_chart",
    "some_panels",
    "split",
]
