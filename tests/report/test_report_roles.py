import itertools
import math
from dataclasses import replace

import pytest
from matplotlib.colors import to_hex

from noisesweep.config.report_options import Plot, ReportOptions
from noisesweep.errors import NoisesweepError
from noisesweep.report.cells import results_of
from noisesweep.report.style import AGENTS, NEAR, agent_looks
from noisesweep.report.view import View
from noisesweep.sweep.run import open_sweep

GRID = "agent=q,sf,random noise.sigma=0.05,0.5 noise.T=0,1 train.episodes=40 seeds.count=6"


@pytest.fixture
def viewed(planned):
    def view(labels=None, colors=None, **plot):
        options = ReportOptions(plot=Plot(**plot), labels=labels or {}, colors=colors or {})
        return View(results_of(open_sweep(replace(planned(GRID), report=options))))

    return view


@pytest.mark.parametrize(
    ("roles", "panel", "series"),
    [
        ({}, "σ=0.05, T=0", "Q"),
        ({"series": ("noise.sigma",)}, "T=0, Q", "σ=0.05"),
        ({"series": ("noise.sigma",), "panels": ("agent",)}, "Q, T=0", "σ=0.05"),
        ({"series": ("agent", "noise.T")}, "σ=0.05", "Q, T=0"),
        ({"panels": ("agent",)}, "Q", "σ=0.05, T=0"),
        ({"panels": ()}, "grid2d", "Q, σ=0.05, T=0"),
    ],
)
def test_keys_take_their_roles_and_no_two_conditions_share_a_place(viewed, roles, panel, series):
    view = viewed(**roles)
    places = [tuple(view.place(result).values()) for result in view.results]
    assert places[0] == (panel, series)
    assert len(set(places)) == len(places)
    assert len({str(look) for look in view.looks.values()}) == len({series for _, series in places})


def test_labels_and_colours_are_the_users(viewed):
    labels = {"q": "Q_$1$", "noise.sigma": "Blur", "noise.T=1": "hot", "final_length": "Steps_to go"}
    view = viewed(labels, {"sf": "#123456"}, metric="final_length")
    assert view.name(view.results[1]) == "Q_$1$ (Blur=0.05, hot)"
    assert view.columns(view.results[1]) == {"sigma": 0.05, "T": "hot", "agent": "Q_$1$"}
    assert view.words.axis(view.metric) == view.words.name(view.metric) == "Steps_to go"
    assert to_hex(view.looks["SF"]["color"]) == "#123456"
    by_noise = viewed(colors={"0.5": "red"}, series=("noise.sigma",))
    assert to_hex(by_noise.looks["σ=0.5"]["color"]) == "#ff0000"


@pytest.mark.parametrize("labels", [{"q": "SF"}, {"0.05": "x", "0.5": "x"}])
def test_one_label_for_two_values_is_refused(viewed, labels):
    with pytest.raises(NoisesweepError, match="the same label"):
        viewed(labels)


def test_a_plugin_keeps_its_colour_in_any_company_and_looks_like_no_other():
    names = [*AGENTS, *(f"mine_{number}" for number in range(8))]
    together, backwards = (agent_looks({name: name for name in order}) for order in (names, names[::-1]))
    for name in names:
        assert together[name]["color"] == backwards[name]["color"] == agent_looks({name: name})[name]["color"]
    assert len({look["color"] for look in together.values()}) == len(names)
    for pair in itertools.combinations((f"mine_{number}" for number in range(30)), 2):
        one, other = agent_looks({name: name for name in pair}).values()
        assert math.dist(one["color"], other["color"]) >= NEAR or one["linestyle"] != other["linestyle"]
