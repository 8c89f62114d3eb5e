"""Replay must not fit the noise in the few observations that a table holds."""

import pytest
from lab import cell_of

from noisesweep.cli.main import dispatch
from noisesweep.engine.simulate import simulate


@pytest.mark.parametrize("agent", ["dyna_q", "dyna_q_plus"])
def test_it_learns_under_mild_noise(agent):
    cell = cell_of(f"env=grid2d agent={agent} noise.sigma=0.05 train.episodes=500")
    runs = simulate(cell.setup, range(4)).summaries
    assert not runs["diverged_at"].any()
    assert runs["final_length"].max() < 25


@pytest.mark.parametrize(
    ("others", "changed"),
    [
        ("", False),
        ("noise.slip=0.1 noise.reward=0.1 perception=constant", False),
        ("noise.sigma=0.1 perception=belief", False),
        ("noise.sigma=0.1 agent.planning_steps=0", False),
        ("noise.sigma=0.1", True),
        ("noise.dropout=0.1 perception=constant", True),
    ],
)
def test_only_cells_whose_results_changed_have_a_new_version(others, changed):
    assert cell_of(f"agent=dyna_q {others}").versions == ({"agents.dyna_q": 2} if changed else {})


def test_the_version_follows_the_parts_and_not_their_keys(draw_map, tmp_path, capsys):
    """Here the map alone turns the noise on."""
    file = draw_map("map: S..G\nchanges: [{episode: 2, noise: {sigma: 0.1}}]\n")
    assert cell_of("agent=dyna_q", file).versions == {"agents.dyna_q": 2}
    store = f"output={tmp_path / 'store'}"
    dispatch(["agent=dyna_q", f"env.map={file}", "train.episodes=3", "seeds.count=1", "workers=1", store])
    capsys.readouterr()
    dispatch(["status", store])
    assert "older" not in capsys.readouterr().out
