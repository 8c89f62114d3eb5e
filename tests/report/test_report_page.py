"""What a reader meets: a report's page, the store's index, and tables in a manuscript."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from noisesweep.config.compose import compose
from noisesweep.config.report_options import ReportOptions
from noisesweep.config.study import Study
from noisesweep.report.document import Caution, Chart, Lead, Report, Table
from noisesweep.report.index import update_index
from noisesweep.report.latex import latex
from noisesweep.report.page import page
from noisesweep.report.publish import publish
from noisesweep.report.title import title_of

DATA = pd.DataFrame({"a": [1]})


def chart(name, width=7):
    return Chart(name, name, "", DATA.assign(name=name), lambda: Figure((width, 1)))


def plan_in(store, line="env=u_maze"):
    return compose([*line.split(), f"output={store}"], None)


def text(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("env=u_maze agent=q,sf,pf noise.sigma=0,0.1", "Q, SF and PF under observation noise on u_maze"),
        ("env=u_maze,grid1d agent=q noise.sigma=0", "Q on u_maze and grid1d"),
        (
            "env=u_maze agent=q,sf,pf,sarsa,dyna_q noise.sigma=0 noise.slip=0.1 noise.reward=1",
            "5 agents under movement and reward noise on u_maze",
        ),
    ],
)
def test_a_title_is_made_from_the_sweep(tmp_path, line, title):
    assert title_of(plan_in(tmp_path, line)) == title


def test_the_users_title_and_labels_come_first(tmp_path):
    plan = plan_in(tmp_path, "env=u_maze agent=q noise.sigma=0")
    assert title_of(replace(plan, report=ReportOptions(labels={"q": "TD", "u_maze": "a U"}))) == "TD on a U"
    assert title_of(replace(plan, report=ReportOptions(title="Mine")), "The layout's") == "Mine"
    described = replace(plan, study=Study("mine", "Two agents."))
    assert title_of(replace(described, overrides=("study=mine",))) == "Two agents"
    assert title_of(described) == "Q on u_maze"  # its overrides may have made the description untrue


def test_the_answer_comes_first_and_long_tables_last(tmp_path):
    tables = [Table(name, f"Table of {name}", "", DATA) for name in ("means", "contrasts")]
    findings = [Caution("Beware"), "Found", Lead("In brief")]
    written = publish(Report(findings, tables, [chart("main", 3.5), chart("other")]), plan_in(tmp_path))
    body = text(written).partition("<body>")[2]
    marks = ["<h1", "In brief", "figure-main", "Found", "Beware", "Table of contrasts", "figure-other"]
    places = [body.index(mark) for mark in [*marks, "<summary><b>Table of means"]]
    assert places == sorted(places)
    assert re.findall(r' width="(\d+)"', body) == ["448", "896"]
    assert int.from_bytes((written.parent / "figures" / "other.png").read_bytes()[16:20]) == 7 * 300


def test_the_page_links_its_conf_and_says_how_to_run_it(tmp_path):
    plan = plan_in(tmp_path, "study=lee")
    made = page(Report(), plan, {"conf/maps/a #1.txt": b""}).decode()
    assert 'href="conf/maps/a%20%231.txt"' in made and "noisesweep report study=lee" in made


def test_the_index_has_every_report_that_is_still_there(tmp_path):
    plans = [plan_in(tmp_path, f"env=u_maze noise.sigma=0.{n}") for n in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        pages = list(pool.map(lambda plan: publish(Report([Caution("x"), 'A <b> & "c"']), plan), plans))
    index = tmp_path / "reports" / "index.html"
    assert all(f'href="{plan.name}/index.html"' in text(index) for plan in plans)
    assert text(index).count("<p>A &lt;b&gt; &amp; &#34;c&#34;</p>") == 6
    shutil.rmtree(pages[0].parent)
    pages[1].write_text("my notes")
    publish(Report(charts=[chart("main")]), plans[1])
    assert plans[0].name not in text(index) and plans[2].command() in text(index)
    assert f'href="{plans[1].name}/index.new.html"' in text(index)
    assert re.findall(r'src="(.*?)"', text(index)) == [f"{plans[1].name}/figures/main.png"]


def test_the_index_has_reports_of_the_first_release_and_spares_the_users_page(tmp_path):
    for name, content in {
        "index.html": "mine <dt>Report written by</dt>",
        "notes/index.html": "<title>Notes</title>",
        "old one/index.html": "<title>noisesweep: old</title><code>run &#39;it&#39;</code><li>Found</li>",
        "old one/figures/heat_map.png": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    index = update_index(tmp_path)
    assert index.name == "index.new.html" and text(tmp_path / "index.html").startswith("mine")
    for part in (
        '"old%20one/index.html">old<',
        "run &#39;it&#39;",
        "Found",
        "old%20one/figures/heat_map.png",
    ):
        assert part in text(index)
    assert text(index).count("<article") == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_fit_the_page_of_a_plain_article(tmp_path):
    row = {"agent": "Expected SARSA", **{f"mean_{n}": 1234.5 for n in range(18)}, "verdict": "unresolved"}
    wordy = {"claim": "word " * 15, "verdict": "holds", "evidence": "word " * 30}
    frames = [
        pd.DataFrame([{"row": n} | each for n in range(count)])
        for each in (row, wordy)
        for count in (3, 15, 40)
    ]
    tables = "\\clearpage\n".join(latex(Table(f"t{n}", "T", "", data)) for n, data in enumerate(frames))
    assert tables.count("1,234.50") == 18 * (3 + 15 + 40)  # in parts, with nothing lost or repeated
    start = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(rf"{start}{tables}\end{{document}}", encoding="utf-8")
    arguments = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0 and not re.search("Overfull|too large", done.stdout), done.stdout
