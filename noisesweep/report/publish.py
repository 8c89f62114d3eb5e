"""Writing a report's folder: its tables, its figures and one page that holds them all."""

import io
import os
from pathlib import Path

from noisesweep.config.plan import Plan
from noisesweep.config.sharing.folder import conf_files
from noisesweep.report import formats
from noisesweep.report.document import Chart, Report
from noisesweep.report.folder import PAGE, update
from noisesweep.report.index import update_index
from noisesweep.report.latex import latex, latex_document
from noisesweep.report.page import DPI, page
from noisesweep.report.rendering import encoded
from noisesweep.report.style import styled


def publish(report: Report, plan: Plan) -> Path:
    """Returns the page."""
    files = _table_files(report) | conf_files(plan)
    for chart in report.charts:
        files |= _chart_files(chart)
    files[PAGE] = page(report, plan, files)
    reports = _reports_folder(plan)
    places = update(reports / plan.name, files)
    update_index(reports)
    return places[PAGE]


def _reports_folder(plan: Plan) -> Path:
    """In the store or, if that is read-only, in the working folder."""
    folder = plan.output / "reports"
    return folder if os.access(folder if folder.exists() else plan.output, os.W_OK) else Path("reports")


def _table_files(report: Report) -> dict[str, bytes]:
    texts = {"all.tex": latex_document(report.tables)}
    for table in report.tables:
        texts[f"{table.name}.csv"] = formats.csv(table.data)
        texts[f"{table.name}.md"] = formats.markdown(table)
        texts[f"{table.name}.tex"] = latex(table)
    return {f"tables/{name}": encoded(text) for name, text in texts.items()}


def _chart_files(chart: Chart) -> dict[str, bytes]:
    png, pdf = io.BytesIO(), io.BytesIO()
    with styled():
        figure = chart.draw()
        figure.savefig(png, format="png", dpi=DPI)
        figure.set_layout_engine(None)  # laying out again would double the time
        figure.savefig(pdf, format="pdf", dpi=DPI, metadata={"CreationDate": None})
    kinds = {"csv": encoded(formats.csv(chart.data)), "png": png.getvalue(), "pdf": pdf.getvalue()}
    return {f"figures/{chart.name}.{kind}": data for kind, data in kinds.items()}
