"""The `report.` keys: each way to give them, what they come to, and what is refused."""

import re
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from harness import write, write_plugin

from noisesweep import NoisesweepError
from noisesweep.cli.completion import candidates
from noisesweep.config.compose import compose
from noisesweep.config.report_options import Contrast, OwnFigure, Plot, Recovery, ReportOptions
from noisesweep.config.reporting.declared import PLOT, RECOVERY
from noisesweep.config.reporting.values import colour_names

SWEEP = ["env=grid1d", "agent=q,sf,pf", "noise.sigma=0,0.25"]
STUDY = """\
settings: {env: grid1d, agent: [q, sf, pf], noise.sigma: [0, 0.25]}
report:
  title: "Noise: σ, [and more]"
  series: [agent, lambda]
  labels: {sf: Successor, noise: {sigma: Noise}, 0.25: high}
  colors: {pf: '#0072B2'}
  contrasts:
    - sf vs q
    - {compare: {agent: [pf, q], sigma: [0.25, 0]}, metric: final_length}
  figures:
    main: {x: sigma, width: single, where: {agent: [sf, pf]}}
    fig2.1: {where: {noise.sigma: 0.25}, series: null, caption: 'It costs \\${5}'}
"""


def options(*words):
    return compose([*SWEEP, *words]).report


def of_study(*words, text=STUDY):
    write("conf/study/mine.yaml", text)
    return compose(["study=mine", *words]).report


def test_every_field_is_declared():
    assert (list(PLOT), list(RECOVERY)) == tuple([f.name for f in fields(each)] for each in (Plot, Recovery))


def test_the_colours_are_matplotlibs():
    from matplotlib.colors import get_named_colors_mapping

    assert colour_names() == set(get_named_colors_mapping())


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("series=agent", ("agent",)),
        ("panels=sigma,map", ("noise.sigma", "env.map")),
        ("panels=[noise.sigma, agent]", ("noise.sigma", "agent")),
        ("panels=[]", ()),
        ("x=episode", "episode"),
        ("x=lambda", "agent.lambda"),
        ("xlim=0,200", (0, 200)),
        ("ylim=[null,1e3]", (None, 1000)),
        ("ylim=-5,", (-5, None)),
        ("width=single", 3.4),
        ("width=127mm", 5),
        ("height=2.54 cm", 1),
        ("height=2.5", 2.5),
        ("baselines=false", False),
        ("band='sem'", "sem"),
        ("metric=null", None),
    ],
)
def test_a_plots_key_as_typed(word, value):
    assert getattr(options(f"report.{word}").plot, word.partition("=")[0]) == value


@pytest.mark.parametrize(
    "text", ["Q(λ), tuned", "[a] = {b}: #1", "it's 5\" wide", "null", "'a'", "0.10", "a\\"]
)
def test_text_stays_as_it_is(text):
    plan = compose([*SWEEP, {"report": {"title": text, "labels": {"q": text}}}])
    assert (plan.report.title, plan.report.labels) == (text, {"q": text})
    assert compose(plan.overrides).report == plan.report


def test_labels_and_colours_go_by_any_name():
    found = options(
        *(
            "report.labels.sigma=Noise, σ",
            'report.labels.0.250="high (0.25)"',
            "report.labels.final_length=Steps",
        ),
        *("report.colors={q:#0072B2,pf:tab:blue}", "report.colors.sf=Light Blue", "report.colors.0=0.5"),
    )
    assert found.labels == {"noise.sigma": "Noise, σ", "0.25": "high (0.25)", "final_length": "Steps"}
    assert found.colors == {"q": "#0072B2", "pf": "tab:blue", "sf": "lightblue", "0": "#808080"}


def test_a_value_can_be_labelled_under_its_key_alone():
    found = options("report.labels.sigma.0.25=high", {"report.labels": {"noise.sigma=0": "none"}})
    assert found.labels == {"noise.sigma=0.25": "high", "noise.sigma=0": "none"}


def test_a_map_a_matrix_and_a_plugins_setting_go_by_their_names():
    write_plugin()
    write("maps/my maze.txt", "S.G")
    write("m.csv", "1,0\n0,1\n1,1\n")
    words = [
        "agent=mine",
        "agent.bonus=1,2",
        "env.map=maps/my maze.txt",
        "encoding=matrix",
        "encoding.file=m.csv",
    ]
    where = {"map": Path("maps/my maze.txt"), "encoding.file": "m.csv"}
    plan = compose([*words, {"report": {"x": "bonus", "figures": {"a": {"where": where}}}}])
    assert plan.report.plot.x == "agent.bonus"
    assert plan.report.figures[0].where == {
        key: (plan.jobs[0].cell[key],) for key in ("env.map", "encoding.file")
    }


def test_contrasts_in_short():
    assert options("report.contrasts=sf vs q, 0.25 vs. 0, pf vs q by sigma=0.25 vs 0").contrasts == (
        Contrast("sf vs q", {"agent": ("sf", "q")}),
        Contrast("0.25 vs 0", {"noise.sigma": (0.25, 0)}),
        Contrast("pf vs q by 0.25 vs 0", {"agent": ("pf", "q"), "noise.sigma": (0.25, 0)}),
    )


def test_a_named_agent_stays_though_it_lacks_a_key_of_where():
    report = {
        "contrasts": {"a": {"compare": "pf vs q", "where": {"lambda": 0.5}}},
        "figures": {
            "b": {"where": {"lambda": 0.5}},
            "c": {"where": {"lambda": 0.5, "agent": ["q", "pf"]}},
            "d": {},
        },
    }
    found = options("agent.lambda=0.5,0.9", {"report": report})
    wheres = [each.where.get("agent.lambda") for each in (*found.contrasts, *found.figures)]
    assert wheres == [(0.5, None), (0.5,), (0.5, None), None]


def test_experiments_add_up_over_the_primary_config():
    write("conf/config.yaml", "defaults: [config, _self_]\nreport.band: sd")
    write("conf/experiment/a.yaml", "# @package _global_\nreport: {band: sem, labels.noise.sigma: Noise}")
    write("conf/experiment/b.yaml", "# @package _global_\nagent.alpha: 0.5\nreport.title: B")
    found = options("experiment=a,b", "report.labels.sigma=null")
    assert (found.plot.band, found.title, found.labels) == ("sem", "B", {})


def test_a_key_without_its_section_is_pointed_to_it():
    with pytest.raises(NoisesweepError, match=r"there are report\.band"):
        options("band=sd")


def test_a_window_alone_keeps_the_share_of_good_episodes():
    assert options("env.map=goal_moves", "report.recovery.window=20").recovery == Recovery(window=20, good=16)


def test_a_study_gives_them_all():
    plot = Plot(series=("agent", "agent.lambda"))
    assert of_study() == ReportOptions(
        title="Noise: σ, [and more]",
        plot=plot,
        labels={"sf": "Successor", "noise.sigma": "Noise", "0.25": "high"},
        colors={"pf": "#0072B2"},
        contrasts=(
            Contrast("sf vs q", {"agent": ("sf", "q")}),
            Contrast(
                "pf vs q by 0.25 vs 0 (final_length)",
                {"agent": ("pf", "q"), "noise.sigma": (0.25, 0)},
                metric="final_length",
            ),
        ),
        figures=(
            OwnFigure("main", Plot(series=plot.series, x="noise.sigma", width=3.4), {"agent": ("sf", "pf")}),
            OwnFigure("fig2.1", Plot(), {"noise.sigma": (0.25,)}, caption="It costs ${5}"),
        ),
    )


def test_the_command_line_wins_key_by_key():
    found = of_study(
        *("report.labels.sf=SR", "report.labels.0.25=null", "report.figures.main.band=sd"),
        *("report.figures.fig2.1=null", "report.contrasts=pf vs sf"),
    )
    assert found.labels == {"sf": "SR", "noise.sigma": "Noise"}
    assert [(each.plot.band, each.plot.width) for each in found.figures] == [("sd", 3.4)]
    assert [each.name for each in found.contrasts] == ["pf vs sf"]


def test_narrowing_drops_what_no_longer_applies_but_no_misspelling():
    found = of_study("agent=q,sf", "noise.sigma=0")
    assert (found.plot.series, found.colors) == (("agent",), {})
    assert [each.name for each in found.contrasts] == ["sf vs q"]
    assert [(each.name, each.where) for each in found.figures] == [("main", {"agent": ("sf",)})]
    write("conf/study/less.yaml", "defaults: [mine, _self_]\nsettings: {agent: q}")
    assert compose(["study=less"]).report.contrasts == ()
    with pytest.raises(NoisesweepError, match=r"mine\.yaml: report\.labels\.sff.*did you mean sf"):
        of_study("noise.sigma=0", text=STUDY.replace("{sf:", "{sff:"))
    with pytest.raises(NoisesweepError, match=r"mine\.yaml: .*no noise\.sigma=0\.5; it has 0,0\.25"):
        of_study("seeds.count=3", text=STUDY.replace("sigma: 0.25}", "sigma: 0.5}"))


def test_a_world_that_was_narrowed_away_may_still_be_named():
    write("conf/env/lab.yaml", "map: ../arms.yaml")
    write("conf/arms.yaml", "map: S.G\nregions: {stem: {columns: 1}}")
    text = "settings: {env: [lab, grid1d, frozenlake]}\nreport.labels: {stem: A, arms: B, lab: C, grid1d: D}"
    assert len(of_study(text=text).labels) == 4
    assert of_study("env=grid1d", text=text).labels == {"grid1d": "D"}


def test_a_label_for_every_sweep_stops_none(caplog):
    write("conf/config.yaml", "defaults: [config, _self_]\nreport.labels: {my_labyrinth: A, sff: B}")
    assert options().labels == {}
    assert "did you mean sf" in caplog.text
    assert "my_labyrinth" not in caplog.text


def test_a_primary_config_and_an_experiment_lie_about_the_study():
    write("conf/config.yaml", "defaults: [_self_, config]\nreport: {band: sd, title: a, labels: {sarsa: S}}")
    write("conf/experiment/e.yaml", "# @package _global_\nreport.title: On ${env}\nreport: {ylim: [0, 9]}")
    assert (of_study().plot.band, of_study().title) == ("sd", "Noise: σ, [and more]")
    found = of_study("+experiment=e")
    assert (found.title, found.plot.ylim) == ("On grid1d", (0, 9))


def test_a_layout_in_either_form():
    write("conf/study/mine.yaml", "settings: {agent: q}\nreport: {layout: lee, title: Mine}")
    words = [
        "study=mine",
        "report=lee",
        "report.layout=lee",
        "study=audit report=null",
        "study=mine report=audit",
    ]
    assert [compose(each.split()).study.report for each in words] == ["lee", "lee", "lee", None, "audit"]


def test_a_mapping_takes_numpys_values_and_tuples():
    report = {
        "ylim": (np.float64(0), None),
        "panels": np.array(["sigma"]),
        "labels": {np.float64(0.25): "high"},
        "colors": {"q": (1.0, 0.0, np.float32(0))},
        "contrasts": [{"compare": {"agent": ("sf", "q")}, "where": {"sigma": np.float64(0.25)}}],
    }
    assert options({"report": report}) == ReportOptions(
        plot=Plot(ylim=(0, None), panels=("noise.sigma",)),
        labels={"0.25": "high"},
        colors={"q": "#ff0000"},
        contrasts=(Contrast("sf vs q (sigma=0.25)", {"agent": ("sf", "q")}, {"noise.sigma": (0.25,)}),),
    )


def test_they_change_no_id_store_or_folder():
    store = "hydra.sweep.dir=o/${hydra:job.override_dirname}"
    plain, styled = (
        compose([*SWEEP, store, *more]) for more in ([], ["report.x=sigma", "+report.title=a,b"])
    )
    assert [job.cell.id for job in plain.jobs] == [job.cell.id for job in styled.jobs]
    assert (plain.name, plain.output) == (styled.name, styled.output)
    assert compose([*SWEEP, "report.name=Figure 2"]).name == "Figure 2"


def test_the_resolved_config_keeps_them(printed):
    expected = of_study("report.name=x", "report.width=89mm")
    write("conf/again.yaml", printed("study=mine report.name=x report.width=89mm -c job --resolve"))
    assert compose([], config_name="again").report == expected


def test_help_and_completion_know_them(printed):
    assert "report.recovery.window" in printed("--help")
    assert candidates("noisesweep report.la", []) == ["report.labels.", "report.layout="]
    assert candidates("noisesweep report.band=s", []) == ["report.band=sd", "report.band=sem"]
    assert candidates("noisesweep report.panels=env,noise.sig", []) == ["report.panels=env,noise.sigma"]


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("metrik=a", "did you mean metric"),
        ("colours.q=red", "did you mean colors"),
        ("recovery.windw=3", "did you mean recovery.window"),
        ("metric=length", "one of cumulative_reward"),
        ("metric=test_length", "add test.episodes"),
        ("series=sigm", "did you mean sigma"),
        ("series=noise", "did you mean noise.sigma"),
        ("x=policy.beta", "no key policy.beta; it varies agent, noise.sigma"),
        ("labels.sarsa=S", "the sweep has no sarsa"),
        ("labels.q=", "has no value"),
        ("colors.q=bleu", "did you mean blue"),
        ("colors.q=0072B2", "did you mean #0072B2"),
        ("colors.q=#12345", "write a colour"),
        ("colors.agent=red", "one of its values: q,sf,pf"),
        ("name=../up", "try up"),
        ("name=a:b", "try a-b"),
        ("name=end.", "try end"),
        ("name=NUL.txt", "Windows"),
        ("width=89", "such as 89mm"),
        ("xlim=5", "as in [0,200]"),
        ("xlim=5,1", "low end comes first"),
        ("xlim=a,b", "a finite number"),
        ("ylim=0,5 report.yscale=log", "a log scale has no 0"),
        ("recovery.window=5", "no task of the sweep changes"),
        ("recovery.good=11", "cannot hold 11"),
        ("contrasts=sf", "'sf vs q'"),
        ("contrasts=sff vs q", "did you mean sf"),
        ("contrasts=q vs q", "two different values"),
        ("contrasts.a.compare.agent=q", "two values"),
        ("contrasts.a.metric=final_length", "needs a `compare`"),
        ("figures.a.where.agent=q report.figures.a.where.lambda=0.7", "no condition with"),
        ("figures.main=null", "none to drop"),
        ("figures.a.bnd=sd", "did you mean band"),
        ("figures.a/b.band=sd", "try a-b"),
        ("figures.a.band=sd report.figures.A.band=sd", "rename one"),
        ("figures=[{x:sigma}]", "needs a name"),
        ("title=${noise.sigma}", "a sweep has only one"),
        ("title=a report.title=b", "given twice"),
    ],
)
def test_a_slip_is_refused_with_advice(word, said):
    with pytest.raises(NoisesweepError) as caught:
        options(*re.split(r" (?=report\.)", f"report.{word}"))
    assert said in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_colour_that_yaml_took_for_a_comment_is_named():
    with pytest.raises(NoisesweepError, match=r"mine\.yaml: report\.colors\.q has no value.*quotes"):
        of_study(text="settings: {agent: q}\nreport:\n  colors:\n    q: #0072B2\n")
