"""Runs of an older engine, of an edited plugin and of an edited map."""

import pandas as pd
import pytest
from harness import PLUGIN, TABLES, TINY, plan, rows, sweep, write, write_plugin

import noisesweep
from noisesweep import NoisesweepError, engine
from noisesweep.cli import status
from noisesweep.config.folders import SHIPPED
from noisesweep.sweep.run import open_sweep
from noisesweep.world.recorded import recorded_source
from noisesweep.world.world import Drawn

BOTH = f"{TINY} agent.alpha=0.1,0.2"


@pytest.fixture(params=["engine", "world"])
def upgrade(request, monkeypatch):
    if request.param == "engine":
        return lambda: monkeypatch.setattr(engine, "VERSION", engine.VERSION + 1)
    monkeypatch.setattr(status, "_revisions", status._revisions.__wrapped__)
    return lambda: monkeypatch.setattr(Drawn, "versions", lambda *_: {"walls": 2})


def test_older_runs_load_and_are_marked_until_a_sweep_supersedes_them(upgrade, caplog, printed):
    sweep(BOTH)
    before = noisesweep.load_runs(*BOTH.split())
    assert (open_sweep(plan(BOTH)).outdated, "older" in printed("status")) == ([], False)
    upgrade()
    pd.testing.assert_frame_equal(noisesweep.load_runs(*BOTH.split()), before)
    assert "all 2 conditions are from an older version" in caplog.text
    assert printed("status").count(" older  ") == 2
    assert "8 runs to compute" in printed(f"{BOTH} --dry-run")
    assert sweep(TINY).computed == 4
    assert [cell["agent.alpha"] for cell in open_sweep(plan(BOTH)).outdated] == [0.2]
    assert printed("status").count(" older  ") == 1
    assert list(rows("outputs/superseded")["alpha"]) == [0.1] * 4
    assert rows().groupby("alpha")["cell"].nunique().to_dict() == {0.1: 1, 0.2: 1}


def test_a_world_is_known_again_from_its_columns():
    pytest.importorskip("gymnasium")
    maps = ",".join(file.stem for file in (SHIPPED / "maps").iterdir())
    for job in (*plan(f"env.map={maps}").jobs, *plan("env=frozenlake,cliffwalking").jobs):
        columns = job.cell.columns
        assert recorded_source(columns["map"], columns["map_details"]) == job.cell.world.source


def test_a_cell_never_mixes_versions(upgrade):
    sweep(TINY)
    upgrade()
    sweep(TINY.replace("count=4", "count=2"))
    with pytest.raises(NoisesweepError, match="seeds 2 to 3"):
        open_sweep(plan(TINY))


def test_an_edited_plugin_supersedes_its_own_runs_and_reverting_it_brings_them_back():
    words = f"{TINY} agent=q,mine"
    write_plugin()
    sweep(words)
    before = {table: rows(table=table) for table in TABLES}
    write_plugin(source=PLUGIN.replace("r + me.bonus", "r - me.bonus"))
    with pytest.raises(NoisesweepError, match=r"mine\.py was edited"):
        open_sweep(plan(words))
    assert sweep(words).computed == 4
    old, new = rows("outputs/superseded"), rows().query("agent == 'mine'")
    pd.testing.assert_frame_equal(old, before["runs"].query("agent == 'mine'").reset_index(drop=True))
    assert len(new) == 4
    assert list(map(list, new["greedy_actions"])) != list(map(list, old["greedy_actions"]))
    write_plugin()
    assert set(noisesweep.load_runs(*words.split())["cell"]) == set(before["runs"]["cell"])
    assert sweep(words).computed == 0
    for table in TABLES:
        pd.testing.assert_frame_equal(rows(table=table), before[table])
        assert set(rows("outputs/superseded", table)["cell"]) == set(new["cell"])


def test_status_names_a_map_and_says_how_its_versions_differ(printed):
    drawings = ["S..................G", "G..................S"]
    write("maze.txt", drawings[0])
    sweep(f"{TINY} env.map=maze.txt")
    assert printed("status").splitlines()[1].split()[:2] == ["grid1d", "maze"]
    write("maze.txt", drawings[1])
    sweep(f"{TINY} env.map=maze.txt")
    lines = printed("status").splitlines()
    for number, drawing in enumerate(drawings, 1):
        (note,) = [line for line in lines if line.startswith(f"maze ({number}), first run on ")]
        assert note.endswith(f"row 1: {drawing}")
        assert f"maze ({number})" in lines[number]
        assert rows().query("map == @drawing")["cell"].iloc[0] in lines[number]
