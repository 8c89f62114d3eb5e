"""Stores as earlier versions wrote them. The fixtures are never written again."""

import errno
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from harness import (
    TABLES,
    assert_same_rows,
    command,
    files,
    make_read_only,
    obeying_permissions,
    posix_only,
    rows,
    sweep,
)

import noisesweep
from noisesweep import engine
from noisesweep.config import cell, settings
from noisesweep.store import tables

HERE = Path(__file__).parent
MADE_BY = [
    "env=grid1d agent=q,q_lambda noise.sigma=0.25 train.episodes=5 seeds.count=3",
    "env=heated1d noise.drift=0.1 train.steps=2000 seeds.count=2",
]
SEARCH = "env=grid1d train.episodes=5 seeds.count=2 tune.alpha=0,0.1 tuning.runs=4"

each_format = pytest.mark.parametrize("fixture", [HERE / "format1", HERE / "format2"], ids=["1", "2"])


@pytest.fixture(autouse=True)
def under_the_engine_that_wrote_them(monkeypatch):
    monkeypatch.setattr(engine, "VERSION", 1)


def assert_holds(found, expected):
    """Columns may have been added."""
    found = found.merge(expected[["cell", "seed"]].drop_duplicates())[expected.columns]
    order = [name for name in ("cell", "seed", "step") if name in found]
    found = found.sort_values(order, ignore_index=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@each_format
def test_it_loads_whole_and_is_not_touched(fixture, printed):
    shutil.copytree(fixture, "outputs")
    before = contents("outputs")
    assert [len(rows(fixture, table)) for table in TABLES] == [8, 230, 70]
    for table in TABLES:
        load = getattr(noisesweep, f"load_{table}")
        assert_holds(pd.concat(load(*words.split()) for words in MADE_BY), rows(fixture, table))
    status = printed("status")
    assert "3 conditions" in status
    assert ":" not in status.splitlines()[0]
    assert contents("outputs") == before


@each_format
def test_it_takes_more_seeds_and_new_settings_with_nothing_recomputed(fixture, monkeypatch):
    shutil.copytree(fixture, "outputs")
    columns, usual = settings.cell_columns() | {"later": settings.Column(str, "off")}, cell.Cell.columns.fget
    monkeypatch.setattr(tables, "cell_columns", lambda: columns)
    monkeypatch.setattr(cell.Cell, "columns", property(lambda self: usual(self) | {"later": "on"}))
    assert set(noisesweep.load_runs(*MADE_BY[1].split())["later"]) == {"off"}
    assert sweep(MADE_BY[1].replace("count=2", "count=3")).computed == 1
    for table in TABLES:
        assert_holds(rows(table=table), rows(fixture, table))
    assert set(rows()) >= set(columns)
    assert rows().groupby("later").size().to_dict() == {"off": 8, "on": 1}
    assert all("later" in pd.read_parquet(file) for file in files())


@posix_only
def test_a_read_only_store_of_format_1_reports_into_the_working_folder():
    shutil.copytree(HERE / "format1", "outputs")
    make_read_only("outputs")
    assert command(f"report {MADE_BY[1]}", before=obeying_permissions()).returncode == 0
    assert len(list(Path("reports").glob("*/index.html"))) == 1


def test_a_migration_that_finds_no_room_leaves_format_1_whole_and_usable(monkeypatch, caplog):
    shutil.copytree(HERE / "format1", "outputs")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert sweep(MADE_BY[0]).computed == 0
    assert "No space left" in caplog.text
    assert_same_rows(HERE / "format1", "outputs")


def test_format_1s_trials_are_found_and_leave_the_results():
    shutil.copytree(HERE / "format1_search", "outputs")
    before = rows()
    assert len(noisesweep.load_runs(*SEARCH.split())) == 2
    assert sweep(SEARCH).computed == 0
    assert list(rows()["seed"]) == [0, 1]
    assert len(rows("outputs/trials")) == 4
    assert_holds(pd.concat([rows(), rows("outputs/trials")]), before)


def test_a_damaged_file_of_format_1_costs_only_its_own_runs():
    shutil.copytree(HERE / "format1", "outputs")
    victim = files(table="curves")[-1]
    victim.write_bytes(victim.read_bytes()[:-1])
    assert [sweep(words).computed for words in MADE_BY] == [0, 2]
    assert [file.name for file in files("outputs/damaged")] == [victim.name]
    assert len(rows()) == 8
