"""A replay is the stored run, and what it shows of it is what the oracle met."""

import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from lab import AGENTS, RIVALS, assert_close, cell_of, results
from numpy.testing import assert_array_equal
from oracle import Run

import noisesweep
from noisesweep import NoisesweepError, limits
from noisesweep.engine.simulate import simulate
from noisesweep.engine.watching import Vectors, Watch

VECTORS = ["sensed", "next_sensed", "observations", "next_observations"]
SHORT = "env=grid1d env.max_steps=60 train.steps=600 train.checkpoints=5 noise.reward=0.1"
CORRIDOR = "agent=q agent.alpha=0.5 agent.gamma=0.9 train.episodes=3 train.checkpoints=3".split()  # noqa: SIM905
PLUGIN = """\
import numpy as np

from noisesweep.plugin import jit, note_feature_error, note_td_error


def state(sizes):
    return {"w": np.zeros((sizes.actions, sizes.features)), "count": float(open("start.txt").read())}


@jit
def values(me, o):
    return me.w @ o


@jit
def learn(me, o, a, r, o2, done):
    me.count += 1
    if done:
        note_td_error(me, me.count)
        note_td_error(me, -1)
        note_feature_error(me, 2 * o2)
"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def one_way():
    """Three states in a row, with one action each."""
    states = "{a: {go: b}, b: {go: {to: c, reward: 1}}, c: goal}"
    Path("chain.yaml").write_text(f"start: a\nstates: {states}\n")
    return "env.map=chain.yaml"


@pytest.mark.parametrize(
    "parts",
    [
        "agent=dyna_q_plus agent.optimism=0.5",
        "agent=double_q noise.sigma=0.2 perception=constant",
        "agent=actor_critic policy=softmax noise.sigma=0.3 perception=belief",
        "agent=sf",
        "agent=pf noise.sigma=0.05",
        "agent=sr_dyna",
        "agent=sr_mb",
        "agent=belief_planner noise.sigma=0.3 test.episodes=2",
        *(
            pytest.param(f"agent={agent} noise.sigma={sigma}", marks=pytest.mark.slow)
            for agent in AGENTS + RIVALS
            for sigma in (0, 0.1)
        ),
    ],
)
def test_it_shows_what_the_oracle_met(parts):
    cell, one = cell_of(f"{SHORT} {parts}"), noisesweep.replay(*f"{SHORT} {parts}".split(), seed=4)
    run = Run(cell, 4)
    assert list(one.trajectory.iloc[:, :5].itertuples(index=False)) == run.steps
    for name in VECTORS:
        assert_close(getattr(one, name), [step[name] for step in run.signals], name)
    for name in ("noisy_reward", "td_error", "reward_error"):
        assert_close(one.trajectory[name], [step.get(name, np.nan) for step in run.signals], name)
    none = np.full(one.observations.shape[1], np.nan)
    assert_close(one.feature_errors, [step.get("feature_error", none) for step in run.signals])
    assert_array_equal(one.occupancy, np.bincount([step[1] for step in run.steps], minlength=20))
    assert one.checkpoints.step.tolist() == [120, 240, 360, 480, 600]
    for weights, expected in zip(one.checkpoint_weights, run.weights[19::20], strict=True):
        shared = weights.keys() & expected.keys()
        assert shared
        for name in shared:
            assert_close(weights[name].ravel(), expected[name].ravel(), name)
    for name, array in one.weights.items():
        assert_array_equal(one.checkpoint_weights[-1][name], array)

    swept = simulate(cell.setup, range(3, 6))
    seen = simulate(cell.setup, range(4, 5), traced=600, watch=Watch(0, Vectors.SENSED, range(5)))
    assert results(seen) + seen.scores.tobytes() == results(swept, 1) + swept.scores[1].tobytes()


def test_large_matrices_that_look_ahead_keep_their_bits():
    setup = cell_of("env=four_rooms agent=pf noise.sigma=0.02 train.steps=400").setup
    plain, seen = (simulate(setup, range(1), traced=400, watch=watch) for watch in (None, Watch()))
    assert "forecast" in plain.plan.view(plain.block, "agent", "W")
    assert seen.traced_values.tobytes() == plain.traced_values.tobytes()
    assert seen.agent_state()["W"].tobytes() == plain.agent_state()["W"].tobytes()


def test_it_is_the_stored_run():
    words = *SHORT.split(), "agent=pf", "noise.sigma=0.05"
    row = noisesweep.run(*words, "seeds.count=3", "workers=1").set_index("seed").loc[2]
    one, stored = noisesweep.replay(*words, seed=2), noisesweep.load_checkpoints(*words, "seeds.count=3")
    assert one.trajectory.reward.sum() == row.cumulative_reward
    assert_array_equal(one.path, row.path)
    assert_array_equal(one.checkpoints, stored[stored.seed == 2][list(one.checkpoints)])


def test_errors_and_weights_worked_by_hand(one_way):
    one = noisesweep.replay(one_way, *CORRIDOR)
    assert_close(one.trajectory.td_error, [0, 1, 0.45, 0.5, 0.45, 0.25])
    assert_close([w["w"][0, :2] for w in one.checkpoint_weights], [[0, 0.5], [0.225, 0.75], [0.45, 0.875]])
    assert one.occupancy.tolist() == [3, 3, 0]
    assert one.next_observations[:2].tolist() == [[0, 1, 0], [0, 0, 1]]
    with pytest.raises(NoisesweepError, match="not drawn as a map"):
        _ = one.occupancy_map


def test_a_plugin_notes_its_own_errors_and_an_edit_does_not_mix_two_runs(one_way):
    Path("conf/agent").mkdir(parents=True)
    texts = {"conf/agent/mine.py": PLUGIN, "conf/agent/mine.yaml": "code: mine.py", "start.txt": "10"}
    for name, text in texts.items():
        Path(name).write_text(text)
    one = noisesweep.replay(one_way, "agent=mine", "train.episodes=2")
    assert_array_equal(one.trajectory.td_error, [np.nan, 12, np.nan, 14])
    assert_array_equal(one.feature_errors[:2], [[np.nan] * 3, [0, 0, 2]])
    Path("start.txt").write_text("20")
    with pytest.raises(NoisesweepError, match="has changed since this replay"):
        _ = one.observations


def test_a_plugin_may_not_learn_otherwise_when_watched(one_way):
    Path("conf/agent").mkdir(parents=True)
    Path("conf/agent/mine.yaml").write_text("code: mine.py")
    Path("start.txt").write_text("0")
    source = (
        PLUGIN.replace("import jit", "import watched, jit") + "    if watched(me):\n        me.w[a] += o\n"
    )
    Path("conf/agent/mine.py").write_text(source)
    with pytest.raises(NoisesweepError, match=r"mine.py: the code under watched\(me\) changes the run"):
        noisesweep.replay(one_way, "agent=mine", "train.episodes=2")


def test_a_window_is_part_of_the_whole_and_occupancy_counts_all_steps():
    words = *SHORT.split(), "agent=pf", "noise.sigma=0.05"
    whole, part = noisesweep.replay(*words), noisesweep.replay(*words, first_step=np.int64(250), max_steps=70)
    part = pickle.loads(pickle.dumps(part))
    assert part.trajectory.equals(whole.trajectory.iloc[250:320])
    for name in [*VECTORS, "feature_errors"]:
        assert_array_equal(getattr(part, name), getattr(whole, name)[250:320])
    assert_array_equal(part.occupancy, whole.occupancy)
    assert len(noisesweep.replay(*words, first_step=590).sensed) == 10
    with pytest.raises(NoisesweepError, match="past the end of this run of 600 steps"):
        noisesweep.replay(*words, first_step=600)


def test_memory_is_bounded(monkeypatch):
    words = *SHORT.split(), "agent=pf", "noise.sigma=0.05"
    whole = [weights["W"] for weights in noisesweep.replay(*words).checkpoint_weights]
    monkeypatch.setattr(limits, "BYTES_PER_RUN", 8 * 20 * 599)
    one = noisesweep.replay(*words)
    with pytest.raises(NoisesweepError, match="600 steps of 20 features; replay with max_steps=599"):
        _ = one.observations
    assert_array_equal([weights["W"] for weights in one.checkpoint_weights[::-1]], whole[::-1])
    assert len(one.checkpoint_weights.held) < len(whole)


def test_occupancy_on_the_map():
    Path("room.txt").write_text("S#G\n...\n")
    one = noisesweep.replay("env.map=room.txt", "agent=q", "train.episodes=5")
    visits = one.trajectory.state.value_counts()
    assert_array_equal(one.occupancy_map, [[visits[0], np.nan, 0], [visits[3], visits[4], visits[5]]])
    assert one.on_map(one.values)[1, 2].tolist() == one.values[5].tolist()
    with pytest.raises(NoisesweepError, match="first axis of 6 states"):
        one.on_map(one.weights["w"])


def test_a_pomdp_counts_hidden_states():
    one = noisesweep.replay("env=tiger", "agent=q", "train.steps=200")
    assert one.occupancy.tolist() == np.bincount(one.trajectory.state).tolist()
    assert_array_equal(one.observations.argmax(axis=1), one.trajectory.observation)


def test_what_was_never_computed_is_nan():
    """While learning is off, and once a run's values are NaN."""
    Path("paused.yaml").write_text("map: S...G\nchanges: [{step: 50, learning: false}]\n")
    errors = noisesweep.replay("env.map=paused.yaml", "agent=q", "train.steps=80").trajectory.td_error
    assert errors.isna().tolist() == [False] * 50 + [True] * 30
    one = noisesweep.replay(*SHORT.split(), "agent=pf", "noise.sigma=3", "agent.alpha=100")
    assert np.isnan(one.observations).all(axis=1)[[0, -1]].tolist() == [False, True]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_ends_a_long_replay(one_way):
    noisesweep.replay(one_way, *CORRIDOR)  # so that it is compiled
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        noisesweep.replay(one_way, "agent=q", f"train.steps={10**12}")
    signal.signal(signal.SIGINT, previous)
