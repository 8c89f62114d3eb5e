import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import noisesweep

PAGE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r'title="(.+?)"\n(.*?)```', PAGE, re.DOTALL))
AGENT = "conf/agent/my_q.py"
SMALL = ["seeds.count=3", "train.episodes=40"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_a_short_copy_of_q_gives_the_same_runs():
    assert len(FILES[AGENT].splitlines()) < 40
    runs = noisesweep.run("agent=q,my_q", "noise.sigma=0,0.1", *SMALL)
    columns = ["sigma", "seed", "steps", "cumulative_reward", "final_length", "path", "greedy_actions"]
    ours, theirs = (runs[runs.agent == name][columns].reset_index(drop=True) for name in ("q", "my_q"))
    pd.testing.assert_frame_equal(ours, theirs)
    assert ours.steps.nunique() > 3

    ours, theirs = (noisesweep.replay(f"agent={name}", "noise.sigma=0.1", *SMALL) for name in ("q", "my_q"))
    np.testing.assert_array_equal(ours.weights["w"], theirs.weights["w"])

    bonus = noisesweep.run("agent=my_q", "agent.bonus=-0.5", *SMALL)
    assert set(bonus.params) == {'{"agent.bonus": -0.5}'}
    assert list(bonus.steps) != list(runs.steps[:3])


def test_an_edit_is_compiled_and_makes_new_cells():
    before = noisesweep.run("agent=my_q", *SMALL)
    Path(AGENT).write_text(FILES[AGENT].replace("me.alpha *", "0.0 *"))
    after = noisesweep.run("agent=my_q", *SMALL)
    assert set(before.cell).isdisjoint(after.cell)
    assert set(np.concatenate(after.greedy_actions)) == {15} != set(np.concatenate(before.greedy_actions))
    assert set(pd.read_parquet("outputs/runs").cell) == set(after.cell)


def test_a_noise_plugin_reaches_the_observations():
    gymnasium = pytest.importorskip("gymnasium")
    env = gymnasium.make("noisesweep.gym:noisesweep/grid1d-v0", overrides=["noise=offset", "noise.spread=2"])
    env.reset(seed=0)
    offsets = []
    for _ in range(300):
        first, _ = env.reset()
        np.testing.assert_array_equal(env.step(0)[0], first)  # left, into the edge
        offsets.append(first[1:])
    assert np.std(offsets) == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("me.gamma *", "me.gama *", "line 20: no setting or state 'gama'"),
        ("best(values", "bset(values", "line 19: .*'bset' is not defined"),
        ("me.w[a] +=", "me.w[a + 4] +=", "line 21: an index is outside 0 to 3"),
        ("o2, done):", "o2):", r"line 17: learn must take \(me, o, a, r, o2, done\)"),
        ("return me.w @ o", "return me.w[0] @ o", "line 12: values returns float64"),
        ("me.w[a] @ o", "np.dot(me.w[a], o)", r"line 20: these arguments do not fit: dot\("),
        ("error = r", "error = np.zeros(2)[0] + r", "line 20: compiled code cannot make arrays"),
        ("ahead = 0.0", "ahead = = 0.0", "line 19: invalid syntax"),
        ("sizes.actions", "sizes.action", "line 9: AttributeError"),
        ('{"w"', '{"alpha": 1, "w"', "line 8: the name alpha is taken"),
    ],
)
def test_a_mistake_names_the_file_and_line(old, new, message):
    Path(AGENT).write_text(FILES[AGENT].replace(old, new))
    with pytest.raises(noisesweep.NoisesweepError, match=rf"my_q\.py, {message}") as raised:
        noisesweep.run("agent=my_q", *SMALL)
    assert len(str(raised.value).splitlines()) <= 2
