import shutil
import subprocess

import pandas as pd
import pytest

from noisesweep.cli import report as command
from noisesweep.config.folders import SHIPPED
from noisesweep.report import formats
from noisesweep.report.document import Table
from noisesweep.report.latex import latex

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")  # the figures' font has no Chinese

NAME = "=1+1 <i>$x^$ & 50%_#[a]|~é迷"


@pytest.fixture(scope="module")
def plan(planned, tmp_path_factory):
    """Of two maps, one of them with a name that means something in every format."""
    folder = tmp_path_factory.mktemp("conf")
    (folder / "study").mkdir()
    shutil.copy(SHIPPED / "maps" / "u_maze.txt", folder / "study" / f"{NAME}.txt")
    (folder / "study" / "mine.yaml").write_text(
        f"description: <script>\nsettings: {{env.map: ['{NAME}.txt', grid2d]}}", encoding="utf-8"
    )
    return planned("study=mine noise.sigma=0.05 train.episodes=20 seeds.count=3", config_dir=folder)


@pytest.fixture(scope="module")
def folder(plan):
    command.run(plan)
    return plan.output / "reports" / plan.name


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_names_stay_text(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert "<i>" not in page and "<script" not in page and "&lt;i&gt;$x^$ &amp;" in page
    assert pd.read_csv(folder / "tables" / "final_length.csv")["map"][0] == f"'{NAME}"
    assert r"\<i\>\$x^\$ \& 50%\_#\[a\]\|" in (folder / "tables" / "final_length.md").read_text(
        encoding="utf-8"
    )


def test_the_page_needs_nothing_else_and_each_figure_has_three_files(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    figures = {path.stem for path in (folder / "figures").iterdir()}
    assert (
        page.count(" src=") == page.count(' src="data:image/png') == len(figures - {"length_by_episode"})
    )  # as main
    assert len(list((folder / "figures").iterdir())) == 3 * len(figures)
    assert page.index("<h1") < page.index("<img") < page.index("<li>") < page.index("<table")


def test_a_second_report_is_identical(plan, folder):
    first = contents(folder)
    command.run(plan)
    assert contents(folder) == first


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(folder, tmp_path):
    shutil.copytree(folder / "tables", tmp_path, dirs_exist_ok=True)
    symbols = [
        *map(chr, range(1, 0x180)),
        r"\input{absent}",
        "[",
        "*",
        "σ ± ∞ ≥ − † “–”",
        *map(chr, range(0x391, 0x3CA)),
    ]
    long = Table("rollouts", NAME, NAME, pd.DataFrame({"name": symbols, "value": -1.0}))
    (tmp_path / "rollouts.tex").write_text(latex(long), encoding="utf-8")
    arguments = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]


def test_csv_guards_text_and_leaves_negative_numbers_alone():
    assert formats.csv(pd.DataFrame({"@a": ["-x", "y"], "b": [-1.5, 2]})) == "'@a,b\n'-x,-1.5\ny,2\n"
