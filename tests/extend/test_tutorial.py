"""The tutorial and the README's question, followed as typed, give what their text says."""

import re

import matplotlib.image
import matplotlib.text
import pandas as pd
import pytest
from pages import follow, page_text
from scipy import stats

import noisesweep


def rows(store, table):
    found = pd.read_parquet(store / table)
    return found.sort_values([c for c in ("cell", "seed", "step") if c in found], ignore_index=True)


def check_figure(project):
    figures = project / "outputs/reports/spikes/figures"
    box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (figures / "main.pdf").read_bytes())
    assert float(box[1]) / 72 * 25.4 == pytest.approx(89, abs=0.05)
    assert matplotlib.image.imread(figures / "main.png").shape[1] >= 300 * 89 // 25.4

    figure = noisesweep.figures("study=spikes", f"output={project / 'outputs'}", config_dir=project / "conf")
    texts = {text.get_text() for text in figure["main"].findobj(matplotlib.text.Text)}
    assert {"Q-learning", "Successor features", "Peak spike count", "Steps per test episode"} <= texts


def check_contrasts(project, page):
    """Against SciPy on the stored runs, and against the page's table."""
    steps = rows(project / "outputs", "runs").pivot(
        index="seed", columns=["agent", "spikes"], values="test_length"
    )
    cost = {agent: steps[agent, 1] - steps[agent, 30] for agent in ("q", "sf")}
    planned = {
        "noise": cost["q"],
        "agent": steps["sf", 1] - steps["q", 1],
        "interaction": cost["sf"] - cost["q"],
    }
    table = pd.read_csv(project / "outputs/reports/spikes/tables/contrasts.csv", index_col="contrast")
    assert list(table.index) == list(planned)
    for name, differences in planned.items():
        row, test = table.loc[name], stats.ttest_1samp(differences, 0)
        expected = [differences.mean(), *test.confidence_interval(), test.pvalue]
        assert list(row[["difference", "low", "high", "p"]]) == pytest.approx(expected)
        shown = [name, *(f"{x:.1f}" for x in expected[:3]), f"{row.p_Holm:.2g}", row.differs]
        assert f"| {' | '.join(shown)} |" in page
        assert row.guarded_low < 0 < row.guarded_high
    means = steps.mean()
    assert f"Q-learning takes {means['q', 1]:.1f} steps and\nSF {means['sf', 1]:.1f}" in page
    assert max(means["q", 30], means["sf", 30]) < 12 + 1


def test_the_tutorial_gives_its_figure_and_contrasts_and_a_colleague_the_same_rows(installed, tmp_path):
    page, project = page_text("docs/tutorial.md"), tmp_path / "project"
    printed = follow(page, project, installed)
    assert "No run diverged" in printed
    check_figure(project)
    check_contrasts(project, page)
    assert len(rows(tmp_path / "colleague/outputs", "runs")) == 400
    for table in ("runs", "curves", "checkpoints"):
        pd.testing.assert_frame_equal(
            rows(project / "outputs", table), rows(tmp_path / "colleague/outputs", table)
        )


@pytest.mark.slow
def test_the_readme_answers_its_question_with_no_diverged_run(installed, tmp_path):
    section = page_text("README.md").split("## Ask a question")[1].split("\n## ")[0]
    follow(section, tmp_path, installed)
    runs = rows(tmp_path / "outputs", "runs")
    assert runs.diverged_at.isna().all()
    assert (tmp_path / "outputs/reports/maze/figures/main.png").exists()
    lengths = runs[runs.sigma == 0.2].groupby("agent").final_length.mean()
    assert "PF takes {pf:.0f} steps, Q-learning {q:.0f} and SF {sf:.0f}".format(**lengths) in section
