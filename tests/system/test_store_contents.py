"""What the store promises to someone who reads it with pandas."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from harness import PLUGIN, TABLES, TINY, assert_same_rows, files, plan, refusal, rows, sweep, write_plugin

import noisesweep
from noisesweep import engine
from noisesweep.store.store import Store
from noisesweep.store.tables import FORMAT, SCHEMAS

FORMAT_1 = Path(__file__).parent / "format1"
MADE_BY = [
    "env=grid1d agent=q,q_lambda noise.sigma=0.25 train.episodes=5 seeds.count=3",
    "env=heated1d noise.drift=0.1 train.steps=2000 seeds.count=2",
]
PROMISED = """cell engine env map agent protocol sigma T drift alpha lambda params seed steps episodes
cumulative_reward final_length mean_length diverged_at passage_time heated_route greedy_actions"""


def test_one_row_a_run_with_one_schema_for_every_cell():
    sweep(f"{TINY} agent=q,q_lambda")
    sweep("env=heated1d train.steps=1000 seeds.count=2")
    runs = rows()
    assert set(PROMISED.split()) <= set(runs)
    assert runs.groupby(["env", "agent", "T", "drift"]).size().to_dict() == {
        ("grid1d", "q", 0, 0): 4,
        ("grid1d", "q_lambda", 0, 0): 4,
        ("heated1d", "q", 3, 0): 2,
    }
    assert (runs["lambda"].isna() == (runs["agent"] == "q")).all()
    for table in TABLES:
        assert all(pq.read_schema(file).equals(SCHEMAS[table]) for file in files(table=table))
    curves = rows(table="curves").groupby(["cell", "seed"])
    assert list(curves.size()) == [100 if env == "heated1d" else 8 for env in runs["env"]]
    assert list(curves["reward"].sum()) == list(runs["cumulative_reward"])


def test_sigma_keeps_its_type():
    sweep(f"{TINY} noise.sigma=0,0.25,1")
    runs = rows()
    assert (runs["sigma"].dtype, runs["T"].dtype) == ("float64", "int64")
    assert sorted(set(runs["sigma"])) == [0, 0.25, 1]
    assert sweep(f"{TINY} noise.sigma=0.0,25e-2,1.0").computed == 0


def test_greedy_actions_are_a_bit_mask_by_feature():
    sweep("env=grid1d train.episodes=300 seeds.count=1")
    assert list(rows()["greedy_actions"][0]) == [2] * 19 + [3]  # right; nothing is learnt at the goal


def test_each_file_carries_its_config_versions_and_format():
    sweep(TINY)
    for table in TABLES:
        provenance = json.loads(pq.read_metadata(files(table=table)[0]).metadata[b"noisesweep"])
        assert (provenance["format"], provenance["engine"]) == (FORMAT, engine.VERSION)
        assert provenance["config"]["train.episodes"] == 8
        assert {"noisesweep", "numba", "python"} <= set(provenance["versions"])


def test_workers_order_and_resuming_change_no_bit():
    cell = "env=grid1d noise.sigma=0.25 train.episodes=100"
    sweep(f"{cell} workers=1 output=whole")
    assert sweep(f"{cell} workers=2 seeds.start=30 seeds.count=50 agent.alpha=0.1").computed == 50
    assert sweep(f"{cell} workers=2").computed == 50
    assert_same_rows("whole", "outputs")
    assert list(noisesweep.load_runs(*cell.split(), "seeds.start=25", "seeds.count=9")["seed"]) == [
        *range(25, 34)
    ]


def test_part_of_a_sweep_is_never_loaded_as_the_whole():
    sweep(TINY)
    with pytest.raises(noisesweep.NoisesweepError, match="seeds 4 to 5"):
        noisesweep.load_runs("env=grid1d", "train.episodes=8", "seeds.count=6")


def test_a_store_copied_into_another_counts_no_run_twice():
    sweep(TINY)
    sweep(f"{TINY} seeds.start=2 output=other")
    shutil.copytree("other", "outputs", dirs_exist_ok=True)
    runs = noisesweep.load_runs("env=grid1d", "train.episodes=8", "seeds.count=6")
    assert list(runs["seed"]) == [*range(6)]


def test_an_edited_plugin_supersedes_its_own_runs_and_deletes_nothing():
    write_plugin()
    sweep(f"{TINY} agent=q,mine")
    before = rows()
    assert set(before["params"]) == {"{}", '{"agent.bonus": -0.5}'}
    write_plugin(source=PLUGIN.replace("r + me.bonus", "r - me.bonus"))
    assert sweep(f"{TINY} agent=q,mine").computed == 4
    old, new = rows("outputs/superseded"), rows().query("agent == 'mine'")
    pd.testing.assert_frame_equal(old, before.query("agent == 'mine'").reset_index(drop=True))
    assert len(new) == 4
    assert list(map(list, new["greedy_actions"])) != list(map(list, old["greedy_actions"]))
    for table in TABLES:
        assert set(rows(table=table)["cell"]) == set(rows()["cell"])
        assert set(rows("outputs/superseded", table)["cell"]) == set(old["cell"])


@pytest.mark.parametrize("place", ["marker", "file"])
def test_a_store_from_a_newer_version_is_refused_by_name(place):
    sweep(TINY)
    newer = json.dumps({"format": FORMAT + 1, "versions": {"noisesweep": "99.0"}})
    if place == "marker":
        Path("outputs/store.json").write_text(newer)
    else:
        pq.write_table(pq.read_table(files()[0]).replace_schema_metadata({"noisesweep": newer}), files()[0])
    assert f"store format {FORMAT + 1}, written by noisesweep 99.0" in refusal(TINY)
    assert len(files()) == 1


def test_format_1_opens_whole_in_pandas():
    runs = rows(FORMAT_1)
    assert [len(rows(FORMAT_1, table)) for table in TABLES] == [8, 230, 70]
    assert set(PROMISED.split()) <= set(runs)
    assert sorted(set(runs["agent"])) == ["q", "q_lambda"]


def test_format_1_opens_whole_under_a_later_engine(monkeypatch, printed):
    monkeypatch.setattr(engine, "VERSION", engine.VERSION + 1)
    store = Store(FORMAT_1)
    for table in TABLES:
        chunks = [chunk for _, parts in sorted(store.parts().items()) for chunk in store.read(table, parts)]
        read = pd.concat([chunk.to_pandas() for chunk in chunks], ignore_index=True)
        pd.testing.assert_frame_equal(read, rows(FORMAT_1, table), check_dtype=False, check_exact=True)
    status = printed("status", f"output={FORMAT_1}")
    assert "3 cells" in status
    assert "old engine" in status
    assert "Damaged" not in status


def test_format_1s_cells_keep_their_ids_under_its_engine(monkeypatch):
    monkeypatch.setattr(engine, "VERSION", 1)
    loaded = [noisesweep.load_runs(*words.split(), f"output={FORMAT_1}") for words in MADE_BY]
    assert list(map(len, loaded)) == [6, 2]


def test_a_later_engine_supersedes_format_1_cell_by_cell(monkeypatch):
    shutil.copytree(FORMAT_1, "outputs")
    monkeypatch.setattr(engine, "VERSION", engine.VERSION + 1)
    assert sweep(MADE_BY[1]).computed == 2
    runs = rows()
    assert dict(runs["engine"].value_counts()) == {1: 6, engine.VERSION: 2}
    assert set(runs) == set(SCHEMAS["runs"].names)
    assert set(runs.query("engine > 1")["cell"]) == {plan(MADE_BY[1]).jobs[0].cell.id}
    assert list(rows("outputs/superseded")["env"]) == ["heated1d"] * 2
