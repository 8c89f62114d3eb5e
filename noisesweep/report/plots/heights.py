"""The y axes of a figure, and what they have no room for."""

from dataclasses import dataclass

import pandas as pd

from noisesweep.config.report_options import ReportOptions
from noisesweep.digits import number
from noisesweep.report.plots import text
from noisesweep.report.plots.marks import arrowheads
from noisesweep.report.plots.scales import Scale, Span, finite, is_wide, spans
from noisesweep.report.plots.sheet import Sheet
from noisesweep.report.plots.ticks import tick
from noisesweep.report.style import LEVELS

NOTE = {"ha": "right", "size": text.SMALL, "color": "0.3", "in_layout": False}
BEHIND = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}


@dataclass(frozen=True)
class Heights:
    """A span for each panel."""

    panels: list[pd.DataFrame]
    spans: list[Span]
    options: ReportOptions

    @classmethod
    def of(cls, panels: list[pd.DataFrame], y: str, log: bool, options: ReportOptions) -> "Heights":
        """They are logarithmic if the user says so, or if `log` allows it and the data span a wide range."""
        data, plot = pd.concat(panels), options.plot
        means = finite(data[y])
        ends = [end for end in plot.ylim if end is not None]
        wide = (
            log
            and is_wide(means, 3)
            and is_wide(finite(data.filter([y, *LEVELS])), 12)
            and min(ends, default=1) > 0
        )
        scale = Scale.of(plot.yscale == "log" if plot.yscale else wide, means)
        return cls(panels, spans(panels, y, scale), options)

    @property
    def caption(self) -> str:
        for rows, span in zip(self.panels, self.spans, strict=True):
            low, high = sorted(span.limits((None, None)))
            if any(not low <= end <= high for end in finite(rows.filter(["low", "high"]))):
                return " Some intervals run off the axis; the CSV has their ends."
        return ""

    def apply(self, sheet: Sheet) -> None:
        if len(set(self.spans)) == 1:
            sheet.share_y()
        for ax, span in zip(sheet.axes, self.spans, strict=True):
            span.scale.apply(ax, "y")
            ax.set_ylim(span.limits(self.options.plot.ylim))
            tick(ax.yaxis)

    def _beyond(self, rows: pd.DataFrame, limits: tuple[float, float], above: bool) -> str:
        """The baselines that lie wholly beyond one end of the axis, with their values."""
        notes, sign = [], 1 if above else -1
        for name in filter(rows.__contains__, LEVELS):
            if len(levels := finite(rows[name])) and (sign * levels > sign * sorted(limits)[above]).all():
                ends = (number(end, decimals=0).replace("-", "−") for end in (levels.min(), levels.max()))
                label = self.options.labels.get(name, name)
                notes.append(f"{'↑' if above else '↓'} {label}: {' to '.join(dict.fromkeys(ends))}")
        return "\n".join(notes)

    def note_the_rest(self, sheet: Sheet) -> None:
        """At the edges, where the axes grow to leave room."""
        limits = [ax.get_ylim() for ax in sheet.axes]
        clear: dict[Span, list[float]] = {span: [0, 0] for span in self.spans}
        for ax, rows, span, ends in zip(sheet.axes, self.panels, self.spans, limits, strict=True):
            for above in (False, True):
                if note := text.wrapped(self._beyond(rows, ends, above), sheet.room - 0.05, text.SMALL):
                    side = "top" if above else "bottom"
                    ax.text(
                        0.98, 0.015 + 0.97 * above, note, NOTE, va=side, bbox=BEHIND, transform=ax.transAxes
                    )
                    clear[span][above] = max(clear[span][above], text.height(note, text.SMALL) / sheet.tall)
        for ax, span in zip(sheet.axes, self.spans, strict=True):
            ax.set_ylim(span.limits(self.options.plot.ylim, *clear[span]))
            arrowheads(ax)
