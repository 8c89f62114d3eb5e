"""A report's page: the answer first, and long tables last."""

import base64
import shlex
import struct
from collections.abc import Mapping
from typing import NamedTuple

from noisesweep import engine, seeds
from noisesweep.config.plan import Plan, show
from noisesweep.report import formats
from noisesweep.report.document import MAIN_LENGTH, Caution, Lead, Report
from noisesweep.report.index import Card
from noisesweep.report.rendering import render
from noisesweep.report.title import title_of
from noisesweep.store.marker import versions

ROWS_SHOWN = 300
PROMINENT, UNFOLDED = 3, 10  # findings
DPI = 300  # the least that journals take
PIXELS = 128  # on the page, for an inch of a figure
LONGEST_ON_A_CARD = 2000  # characters


class Embedded(NamedTuple):
    data: str
    width: int
    height: int


def page(report: Report, plan: Plan, files: Mapping[str, bytes]) -> bytes:
    """`files` are the others in its folder."""
    leads = [finding for finding in report.findings if isinstance(finding, Lead)]
    findings = [finding for finding in report.findings if not isinstance(finding, Lead | Caution)]
    opening = report.charts[:1] + [chart for chart in report.charts[1:2] if chart.name == MAIN_LENGTH]
    later = report.charts[len(opening) :]  # which often have those again
    charts = opening + [chart for chart in later if not any(chart.data.equals(o.data) for o in opening)]
    pngs = {chart.name: f"figures/{chart.name}.png" for chart in charts}
    title, description = title_of(plan, report.title), " ".join(plan.study.description.split())
    card = Card(
        title,
        plan.command(),
        " ".join(leads or findings[:1] or report.findings[:1]),
        next(iter(pngs.values()), ""),
    )
    return render(
        "page.html",
        title=title,
        description=description * (not report.title and description.removesuffix(".") != title),
        card={name: _clipped(text) for name, text in card._asdict().items()},
        leads=leads,
        findings=findings,
        cautions=[finding for finding in report.findings if isinstance(finding, Caution)],
        opening=opening,
        charts=charts[len(opening) :],
        images={name: _embedded(files[path]) for name, path in pngs.items()},
        contrasts=[table for table in report.tables if table.name == "contrasts"],
        tables=[table for table in report.tables if table.name != "contrasts"],
        conf=sorted(name for name in files if name.startswith("conf/")),
        rerun=[f"noisesweep {verb}{shlex.quote(f'study={plan.name}')}" for verb in ("", "report ")],
        provenance=_provenance(plan),
        formats=formats,
        rows_shown=ROWS_SHOWN,
        prominent=PROMINENT,
        unfolded=UNFOLDED,
    )


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST_ON_A_CARD else f"{text[:LONGEST_ON_A_CARD]}…"


def _embedded(png: bytes) -> Embedded:
    """Sized by its inches, so that lettering is as large in a narrow figure as in a wide one."""
    width, height = (round(PIXELS * side / DPI) for side in struct.unpack_from(">II", png, 16))
    return Embedded(base64.b64encode(png).decode(), width, height)


def _provenance(plan: Plan) -> dict[str, str]:
    cells = [job.cell for job in plan.jobs]
    tuned = {key for job in plan.jobs if job.search for key in job.search.keys}
    shared = [
        f"{key}={show(value)}"
        for key, value in cells[0].description.items()
        if key not in tuned and value is not None and all(cell[key] == value for cell in cells)
    ]
    return {
        "Runs computed by": plan.command(),
        "Report written by": plan.command("noisesweep.report"),
        "Conditions": f"{len(cells):,}",
        "Runs": f"{sum(seeds.count(job.seeds) for job in plan.jobs):,}",
        "Seeds": "; ".join(dict.fromkeys(seeds.describe(job.seeds) for job in plan.jobs)),
        "Settings of every condition": " ".join(shared),
        "Engine": str(engine.VERSION),
        "Versions of this report": ", ".join(f"{name} {number}" for name, number in versions().items()),
    }
