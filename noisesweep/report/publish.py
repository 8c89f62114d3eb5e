"""Writing a report's folder: its tables, its figures and one page that holds them all."""

import base64
import shutil
from pathlib import Path

import jinja2
from filelock import FileLock

from noisesweep import engine, seeds
from noisesweep.config.plan import Plan, show
from noisesweep.report import formats
from noisesweep.report.document import Chart, Report
from noisesweep.report.style import styled
from noisesweep.store.tables import versions

ROWS_SHOWN = 300


def publish(report: Report, plan: Plan) -> Path:
    """The folder is replaced whole, so no file of an earlier report is left in it. Returns the page."""
    folder = plan.output / "reports" / plan.name
    draft = folder.with_name(f".{folder.name}.draft")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        _remove(draft)
        _write_tables(report, draft / "tables")
        images = {chart.name: _write_chart(chart, draft / "figures") for chart in report.charts}
        _write(draft / "index.html", _page(report, plan, images))
        _remove(folder)
        draft.rename(folder)
    return folder / "index.html"


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="replace")


def _write_tables(report: Report, folder: Path) -> None:
    for table in report.tables:
        _write(folder / f"{table.name}.csv", formats.csv(table.data))
        _write(folder / f"{table.name}.md", formats.markdown(table))
        _write(folder / f"{table.name}.tex", formats.latex(table))
    _write(folder / "all.tex", formats.latex_document(report.tables))


def _write_chart(chart: Chart, folder: Path) -> str:
    """Returns the PNG as base 64."""
    _write(folder / f"{chart.name}.csv", formats.csv(chart.data))
    png = folder / f"{chart.name}.png"
    with styled():
        figure = chart.draw()
        figure.savefig(png)
        figure.set_layout_engine(None)  # laying out again would double the time
        figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    return base64.b64encode(png.read_bytes()).decode()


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
        "Cells": f"{len(cells):,}",
        "Runs": f"{sum(seeds.count(job.seeds) for job in plan.jobs):,}",
        "Seeds": "; ".join(dict.fromkeys(seeds.describe(job.seeds) for job in plan.jobs)),
        "Settings of every cell": " ".join(shared),
        "Engine": str(engine.VERSION),
        "Versions of this report": ", ".join(f"{name} {number}" for name, number in versions().items()),
    }


def _page(report: Report, plan: Plan, images: dict[str, str]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("noisesweep.report"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return templates.get_template("page.html").render(
        report=report,
        plan=plan,
        images=images,
        provenance=_provenance(plan),
        formats=formats,
        rows_shown=ROWS_SHOWN,
    )
