"""The main figure and a study's own: what they show, and that they can be read."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from legibility import faults
from matplotlib.figure import Figure
from matplotlib.image import imread

import noisesweep
from noisesweep.config.report_options import Plot
from noisesweep.errors import NoisesweepError
from noisesweep.report.build import draw
from noisesweep.report.cells import results_of
from noisesweep.report.document import Report
from noisesweep.report.general import chosen
from noisesweep.report.plots import text
from noisesweep.report.plots.scales import Scale, Span
from noisesweep.report.publish import publish
from noisesweep.report.style import styled
from noisesweep.studies import build_report
from noisesweep.sweep.run import open_sweep

SMALL = "train.episodes=40 seeds.count=6"
GRID = f"agent=q,sf,random noise.sigma=0.05,0.5 noise.T=0,1 {SMALL}"
CLIFF = "env=cliff agent=q,sarsa train.episodes=100 seeds.count=4"
CHANGING = (
    "env.map=goal_moves agent=sf noise.sigma=0.05 agent.epsilon=0.1 agent.epsilon_decay=1 seeds.count=3"
)
LONG = [
    "report.labels.q=Q-learning with a linear readout and no eligibility traces at all",
    "report.labels.noise.sigma=Standard deviation of the sensory noise in every input unit",
    "report.labels.final_length=Steps to reach the platform in the last twenty trials of training",
]


@pytest.fixture(scope="module")
def charted(planned):
    @cache
    def charts(*words):
        return {chart.name: chart for chart in build_report(planned(*words)).charts}

    def chart(*words, name="main"):
        if name != "main":
            return charts(*words)[name]
        plan = planned(*words)  # the rest of the report would take longer
        return chosen.chart(chosen.settled(results_of(open_sweep(plan)), plan.report.plot))

    return chart


def drawn(chart):
    return draw(Report(charts=[chart]))[chart.name]


def labelled(ax, label):
    return next(line for line in ax.lines if line.get_label() == label)


@pytest.mark.parametrize(
    ("line", "x", "y"),
    [
        (GRID, "Observation noise σ", "Final episode length (steps)"),
        (f"agent.alpha=0.1,0.2 noise.slip=0,0.1 {SMALL}", "Slip probability", "Final episode length (steps)"),
        (f"agent.alpha=0.1,0.2 {SMALL}", "Learning rate α", "Final episode length (steps)"),
        (CLIFF, "Episode", "Reward per episode"),
        (f"{GRID} report.x=episode report.metric=cumulative_reward", "Episode", "Cumulative reward"),
        (
            f"test.episodes=2 test.noise.slip=0,1 {SMALL}",
            "Slip probability in the test",
            "Test episode length (steps)",
        ),
    ],
)
def test_the_main_figure_has_the_axes_that_the_sweep_calls_for(charted, line, x, y):
    chart = charted(line)
    assert {(ax.get_xlabel(), ax.get_ylabel()) for ax in drawn(chart).axes} == {(x, y)}


def test_the_main_figure_is_first(reported):
    assert next(iter(reported(CLIFF)[2])) == "main"


def test_lines_are_the_stored_means_under_the_users_roles_and_labels(planned, charted):
    keys = "report.series=sigma report.panels=agent report.x=T report.labels.sf=Successor"
    figure = drawn(charted(f"{GRID} {keys}"))
    means = (
        noisesweep.load_runs(*planned(GRID).overrides).groupby(["agent", "sigma", "T"])["final_length"].mean()
    )
    assert [ax.get_title() for ax in figure.axes] == ["Q", "Successor", "Random"]
    assert [ax.get_title("left") for ax in figure.axes] == ["a", "b", "c"]
    np.testing.assert_allclose(labelled(figure.axes[1], "σ=0.5").get_ydata(), means["sf", 0.5])
    assert figure.axes[1].get_legend_handles_labels()[1][:2] == ["σ=0.05", "σ=0.5"]


@pytest.mark.parametrize("x", ["sigma", "episode"])
@pytest.mark.parametrize(
    ("band", "said"), [("sem", "standard error"), ("sd", "standard deviation"), ("percentiles", "90th")]
)
def test_a_band_is_what_its_caption_says(planned, charted, band, said, x):
    line = f"noise.sigma=0.05,0.5 {SMALL}"
    chart, words = charted(line, f"report.band={band}", f"report.x={x}"), planned(line).overrides
    if x == "sigma":
        runs = noisesweep.load_runs(*words).groupby("sigma")["final_length"]
    else:
        runs = noisesweep.load_curves(*words).groupby(["cell", "episode"], sort=False)["length"]
    high = {
        "sem": runs.mean() + runs.sem(),
        "sd": runs.mean() + runs.std(),
        "percentiles": runs.quantile(0.9),
    }
    np.testing.assert_allclose(chart.data["high"], high[band])
    assert said in chart.caption


def test_no_band_no_baselines_and_the_users_limits(charted):
    keys = "band=none", "baselines=false", "ylim=[0,50]", "xscale=log", "xlim=[0.01,null]"
    chart = charted(GRID, *(f"report.{key}" for key in keys))
    ax = drawn(chart).axes[0]
    assert not {"low", "chance"} & set(chart.data) and not ax.collections
    assert (ax.get_ylim(), ax.get_xscale(), ax.get_xlim()[0]) == ((0, 50), "log", 0.01)


def test_numbers_with_labels_are_joined_in_their_order(charted):
    (ax,) = drawn(charted(f"noise.sigma=0.5,0,0.05 {SMALL} report.labels.0.5=high")).axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0", "0.05", "high"]
    assert list(labelled(ax, "Q").get_xdata()) == [0, 1, 2] and labelled(ax, "Q").get_linestyle() == "-"


def test_a_log_axis_keeps_a_noise_of_zero(charted):
    ax = drawn(charted(f"noise.sigma=0,0.05,0.5 {SMALL} report.xscale=log")).axes[0]
    assert ax.get_xscale() == "symlog" and ax.get_xlim()[0] < 0


def test_a_curve_is_binned_over_what_its_axis_shows(charted):
    assert list(charted(f"{CLIFF} report.xlim=[10,30]").data["episode"].unique()) == list(range(10, 31))


def test_a_curve_can_go_by_the_other_clock(planned, charted):
    line = "noise.sigma=0.05 train.episodes=40 seeds.count=1 report.figures.mine.metric=episodes"
    stored, curve = noisesweep.load_curves(*planned(line).overrides), charted(line, name="mine").data
    finished = np.searchsorted(stored["step"], curve["step"], "right")
    np.testing.assert_array_equal(np.floor(curve["episodes"]), finished)


def test_a_far_baseline_is_named_at_the_edge_and_sets_no_scale(charted):
    chart = charted(CLIFF)
    (ax,) = drawn(chart).axes
    assert ax.get_ylim()[0] > 2 * chart.data["low"].min()
    assert [note.get_text() for note in ax.texts] == ["↓ chance: −65,375"]


@pytest.mark.parametrize(
    "name", ["main", "length_by_episode", "policy_by_episode", "distributions", "heat_map"]
)
def test_runs_that_diverged_are_marked_wherever_they_are_and_nowhere_else(charted, name):
    chart = charted(GRID, name=name)
    figure, lost = drawn(chart), set(chart.data.query("diverged > 0")["panel"])
    marked = {
        ax.get_title() for ax in figure.axes if any(line.get_gid() == "runs diverged" for line in ax.lines)
    }
    assert lost and marked == lost
    assert "diverged" in chart.caption and figure.legends[0].texts[-1].get_text() == "runs diverged"


def test_a_change_of_task_is_marked(charted):
    (ax,) = drawn(charted(CHANGING, "train.episodes=600")).axes
    assert labelled(ax, "task changes").get_xdata()[0] == 500


def test_the_user_sets_the_criterion_of_recovery(planned):
    def recovery(*keys):
        tables = build_report(planned(CHANGING, "train.episodes=600", *keys)).tables
        return next(table for table in tables if table.name == "recovery")

    usual, lax = recovery(), recovery("report.recovery={length: 1000, reward: 1, window: 3, good: 2}")
    assert lax.data["median"][0] == 0 < usual.data["median"][0]
    assert "1000 times" in lax.caption and "first 3 episodes in a row of which 2" in lax.caption


@pytest.mark.parametrize(
    ("name", "x"), [("main", "sigma"), ("main", "agent"), ("distributions", "sigma"), ("heat_map", "sigma")]
)
def test_a_single_column_holds_long_labels(charted, name, x):
    assert not faults(drawn(charted(GRID, "report.width=single", f"report.x={x}", *LONG, name=name)))


def test_a_figure_is_saved_at_its_size(charted):
    figure, png = drawn(charted(GRID, "report.width=single", "report.height=2.5in")), io.BytesIO()
    with styled():
        figure.savefig(png, format="png", dpi=300)
    assert imread(io.BytesIO(png.getvalue())).shape[:2] == (750, 1020)
    with pytest.raises(NoisesweepError, match=r"give it [\d.]+in or more"):
        drawn(charted(GRID, "report.width=single", "report.height=1in"))


def test_a_long_file_name_wraps_at_its_underscores():
    name = "the_maze_that_we_used_in_the_second_experiment"
    *lines, last = text.wrapped(name, 1.2, 7).split("\n")
    assert lines and all(line.endswith("_") for line in lines) and "".join([*lines, last]) == name


def test_the_check_of_legibility_finds_faults():
    figure = Figure(figsize=(2, 2))
    for x, y, word, size in [
        (0.1, 0.5, "one", 8),
        (0.12, 0.5, "two", 8),
        (0.95, 0.9, "edge", 8),
        (0.1, 0.1, "wee", 5),
    ]:
        figure.text(x, y, word, size=size)
    assert faults(figure) == ["'wee' is under 7 pt", "'edge' is clipped", "'one' overprints 'two'"]


def test_the_textbook_gets_its_own_figures_and_none_that_cross_its_blocks(planned):
    plan = planned("study=textbook env=maximisation_bias,windy seeds.count=20")
    charts = {chart.name: chart for chart in build_report(plan).charts}
    assert list(charts)[:2] == ["windy_gridworld", "maximisation_bias"]
    assert not {"main", "length_by_episode", "distributions"} & set(charts)
    stored = noisesweep.load_curves(*plan.overrides, "agent=q").query("episode <= 6")
    left = charts["maximisation_bias"].data.query("series == 'Q'")["detours_percent"]
    assert left[0] == pytest.approx(100 * (stored["length"].mean() - 1))


def test_a_study_with_a_layout_gets_the_users_figures_first(planned):
    line = "study=lee env=grid1d agent=q noise.sigma=0.05 seeds.count=2"
    usual = [chart.name for chart in build_report(planned(line)).charts]
    charts = build_report(planned(line, "report.figures.mine.x=episode", "report.x=agent")).charts
    assert [chart.name for chart in charts] == ["mine", "main", *usual]
    assert [chart.name for chart in build_report(planned(line, "report.band=sd")).charts] == [*usual, "main"]


def test_a_maze_with_a_pit_opens_with_reward_and_length(planned, tmp_path):
    (file := tmp_path / "pit.yaml").write_text("map: X.S....G\nlegend: {X: {terminal: true}}")
    plan = planned(f"env.map={file} noise.slip=0,0.1 train.episodes=30 seeds.count=3")
    report = build_report(plan)
    main, length = report.charts[:2]
    assert "cumulative_reward" in main.data and length.name == "main_length"
    means = noisesweep.load_runs(*plan.overrides).groupby("slip")["final_length"].mean()
    assert list(length.data["final_length"]) == pytest.approx(list(means))
    labels = {line.get_label() for line in drawn(length).axes[0].lines}
    assert "shortest possible" in labels and "optimum" not in labels  # it ends in the pit
    again = next(chart for chart in report.charts if chart.name == "final_length_by_slip")
    page = publish(Report(charts=[main, length, again]), plan).read_text(encoding="utf-8")
    assert page.index('"figure-main_length"') < page.index('id="findings"') and again.name not in page
    assert "main_length" not in {
        c.name for c in build_report(planned(*plan.overrides[:4], "report.metric=final_reward")).charts
    }


def test_a_panel_with_one_point_has_one_tick(charted):
    figure = drawn(charted(f"{CLIFF} report.x=sigma"))
    assert list(figure.axes[0].get_xticks()) == [0]


def test_an_x_of_the_users_leaves_each_world_its_metric(planned):
    plan = planned("env=u_maze,t_maze agent=q,random train.episodes=30 seeds.count=8 report.x=agent")
    results = results_of(open_sweep(plan))
    assert [view.metric for view in chosen.by_metric(results, plan.report.plot)] == [
        "final_length",
        "cumulative_reward",
    ]
    assert len(chosen.by_metric(results, Plot(x="env"))) == 1


@pytest.mark.parametrize("baselines", [{}, {"chance": 240, "optimum": 345}])
def test_a_lopsided_interval_does_not_flatten_the_means(baselines):
    data = pd.DataFrame({"y": [243, 297], "low": [-780, -750], "high": [300, 330], **baselines})
    span = Span.of(data, "y", Scale())
    assert 150 < span.low < 240 and span.high >= 330
    assert Span.of(data.assign(low=[-400, -400], high=[900, 1000]), "y", Scale()).low == -400
