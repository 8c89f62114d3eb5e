"""A plugin's settings are columns of `runs`, and every function takes a notebook's own kinds of values."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import TINY, rows, sweep, write, write_plugin

import noisesweep
from noisesweep.store import tabulate
from noisesweep.store.tables import plugin_columns

WORDS = f"{TINY} agent=q,mine agent.bonus=1,2.5 workers=1"


def bonuses(runs):
    return runs.fillna({"bonus": -1}).groupby(["agent", "bonus"]).size().to_dict()


EXPECTED = {("mine", 1): 4, ("mine", 2.5): 4, ("q", -1): 4}


def test_pandas_and_the_api_see_them():
    write_plugin()
    sweep(TINY)
    assert bonuses(noisesweep.run(*WORDS.split())) == bonuses(rows()) == EXPECTED


def test_older_runs_get_them_on_loading_and_for_good_at_any_sweep(monkeypatch):
    write_plugin()
    with monkeypatch.context() as older:
        older.setattr(tabulate, "plugin_columns", lambda _: {})
        older.setattr(tabulate.derived, "lacking_settings", lambda _: {})
        older.setattr(tabulate.derived, "SETTINGS", "unknown")
        sweep(WORDS)
    assert "bonus" not in rows()
    assert bonuses(noisesweep.load_runs(*WORDS.split())) == EXPECTED
    assert sweep(TINY).computed == 0
    assert bonuses(rows()) == EXPECTED


def test_no_two_keys_share_a_column():
    columns = {
        "agent.gain": "gain",
        "noise.gain": "noise_gain",
        "test.noise.gain": "test_noise_gain",
        "agent.noise_gain": "agent_noise_gain",
        "agent.beta": "agent_beta",
        "agent.seed": "agent_seed",
        "noise.model": "noise.model",
    }
    assert list(plugin_columns(dict.fromkeys([*columns, "agent", "agent.alpha"]))) == list(columns.values())


def test_every_function_takes_numpys_values_tuples_and_paths():
    one = {
        "env": {"map": write("my maps/a, b.txt", "S.G"), "max_steps": np.int64(20)},
        "agent": np.str_("q"),
        "agent.alpha": np.float32(0.1),
        "train.episodes": np.array(8),
        "seeds": {"count": np.uint8(2)},
        "output": Path("my store"),
        "workers": np.int32(1),
        "report": {"labels": {np.str_("q"): "Q, α"}, "ylim": (np.float32(0.1), None)},
    }
    many = one | {
        "noise": {"sigma": np.linspace(0, 0.2, 2), "fold": (np.False_,)},
        "noise.slip": pd.Series([0.0]),
    }
    runs = noisesweep.run(many)
    assert (len(runs), set(runs["alpha"]), set(runs["map_name"])) == (4, {0.1}, {"a, b"})
    pd.testing.assert_frame_equal(noisesweep.load_runs(many), runs)
    assert len(noisesweep.load_curves(many)) == len(noisesweep.load_checkpoints(many)) == 32
    assert noisesweep.load_world(one).source.text == "S.G"
    assert noisesweep.solve(one, seconds=np.float64(1), phase=np.int64(0)).lower > 0
    assert noisesweep.replay(one, seed=np.int64(1), max_steps=np.int64(5))
