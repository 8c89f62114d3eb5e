"""A study's page opens with what its runs show, and its figures can be read."""

import pytest
from legibility import faults

from noisesweep.report.build import draw
from noisesweep.report.cells import results_of
from noisesweep.report.document import Caution, Lead
from noisesweep.report.general import graphs, one_run
from noisesweep.report.view import View
from noisesweep.studies import build_report
from noisesweep.sweep.run import open_sweep

LEE = "study=lee agent=sf noise.sigma=0.5"


def leads(report):
    return " ".join(finding for finding in report.findings if isinstance(finding, Lead))


def test_lees_page_opens_with_the_score_and_a_control_that_is_a_real_sweep(planned, reported):
    report = build_report(planned(f"{LEE} env=grid1d seeds.count=12 report.labels.sf=Successor"))
    assert leads(report).startswith(
        "2 of 2 published numbers are reproduced. This sweep leaves out the other 94."
    )
    gaussian = reported(f"{LEE} env=grid1d noise.fold=false seeds.count=10")[1]["table1"]["mean"][0]
    assert "The 1D result rests on" in leads(report) and f" {gaussian:.0f} in 10 runs" in leads(report)
    assert report.charts[0].data.set_index("series")["mean"]["Gaussian noise"] == pytest.approx(gaussian)
    figures = draw(report)
    assert not [(name, fault) for name in figures for fault in faults(figures[name], smallest=4.5)]
    for name in ("overview", "figure3", "figure9", "figureA1"):
        ax = figures[name].axes[0]
        assert "Successor" in [line.get_label() for line in ax.lines] and ax.get_xlabel() and ax.get_ylabel()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("env=grid1d seeds.count=1", "do not show that folding helps"),
        ("env=grid1d noise.fold=false seeds.count=10", "1 of 1 conditions depart"),
        ("env=grid2d seeds.count=1", "published numbers"),
    ],
)
def test_an_altered_lee_says_only_what_it_shows(planned, change, said):
    opening = leads(build_report(planned(f"{LEE} {change}")))
    assert said in opening and "rests on" not in opening


def test_revaluation_never_says_that_no_run_diverged_if_a_tested_one_did(planned):
    line = "study=revaluation env.map=policy_revaluation,detour agent=sf agent.alpha=0.3 seeds.count=2"
    report = build_report(planned(line, "noise.sigma=0,0.4"))
    assert any(isinstance(f, Caution) and "SF from σ=0.4" in f for f in report.findings)
    assert "No run diverged." not in report.findings


def test_single_runs_on_awkward_worlds_are_legible_and_say_if_they_diverged(planned, tmp_path):
    name = "a_long_name_for_the_maze_of_the_second_cohort_of_animals"
    maps = {f"{name}.txt": "S.\n..\n.G", "wide.txt": f"S{'.' * 40}\n{'.' * 40}G", "row.txt": "S....G"}
    maps["tall.txt"] = "S.\n" + "..\n" * 30 + ".G"
    for file, text in maps.items():
        (tmp_path / file).write_text(text)
    worlds = ",".join([*(f"'{(tmp_path / file).as_posix()}'" for file in maps), "two_step"])
    plan = planned(
        "agent=sf agent.alpha=1 noise.sigma=3 train.episodes=40 seeds.count=1", f"env.map={worlds}"
    )
    view = View(results_of(open_sweep(plan)))
    figures = draw(one_run.report(view, None) + graphs.report(view, None))
    assert set(figures) == {"values", "values_1d", "place_fields", "place_fields_1d", "graphs"}
    for figure in figures.values():
        assert not faults(figure, smallest=4.5)
        titles = [*(ax.get_title() for ax in figure.axes), *(text.get_text() for text in figure.texts)]
        assert any("diverged in episode" in " ".join(title.split()) for title in titles)
