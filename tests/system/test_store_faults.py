"""Damage, lack of room, failing cells and rival sweeps."""

import errno
import shutil
from pathlib import Path

import pytest
from harness import (
    PLUGIN,
    TABLES,
    TINY,
    assert_same_rows,
    command,
    files,
    finish,
    make_read_only,
    obeying_permissions,
    plan,
    posix_only,
    refusal,
    rows,
    skip_unless_it_works,
    start,
    sweep,
    write,
    write_plugin,
)

from noisesweep import NoisesweepError
from noisesweep.store.parts import Part, Shelf
from noisesweep.store.store import Store
from noisesweep.store.writer import Writer
from noisesweep.sweep.local import run_jobs
from noisesweep.sweep.run import open_sweep

BULKY = "env=grid1d agent.epsilon_decay=1 train.episodes=3000 seeds.count=100"


def flip(path, position=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 8 if position is None else position] ^= 4
    path.write_bytes(data)


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def last_line(done):
    assert done.returncode == 1
    assert done.stderr.count("error:") == 1
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("table", "harm"),
    [("runs", truncate), ("runs", flip), ("curves", flip), ("checkpoints", Path.unlink)],
)
def test_a_damaged_file_is_named_and_only_its_runs_are_recomputed(table, harm, caplog, printed):
    words = f"{TINY} agent.alpha=0.1,0.2"
    sweep(f"{TINY} agent.alpha=0.1")
    sweep(words)
    shutil.copytree("outputs", "sound")
    victim = files(table=table)[0]
    harm(victim)
    assert f"Damaged: {victim}" in printed("status")
    with pytest.raises(NoisesweepError, match="4 runs are missing"):
        open_sweep(plan(words))
    caplog.clear()
    assert sweep(words).computed == 4
    assert str(victim) in caplog.text
    assert_same_rows("sound", "outputs")
    assert [file.name for file in files("outputs/damaged")] == [victim.name]


@pytest.mark.parametrize("table", ["curves", "runs"])
def test_a_flipped_bit_anywhere_is_seen_as_damage(table):
    sweep(TINY)
    (victim,) = files(table=table)

    def damage():
        part = Part(Path("outputs"), Shelf(), victim.name)
        return None if part.is_whole() else part.damage

    for position in range(0, victim.stat().st_size, 1 if table == "curves" else 7):
        flip(victim, position)
        assert damage() == victim, position
        flip(victim, position)
    assert damage() is None


def test_damage_after_a_file_was_checked_is_not_copied_into_a_new_part():
    sweep(TINY)
    store = Store(Path("outputs"))
    (part,) = store.parts
    assert part.is_whole()
    flip(part.paths["curves"])
    Writer(store).repack([part])
    assert (part.damage, files()) == (part.paths["curves"], [part.paths["runs"]])


def test_rows_whose_runs_file_is_gone_are_named_and_cleared(printed):
    sweep(f"{TINY} output=sound")
    sweep("env=grid1d train.episodes=8 seeds.count=3")
    files()[0].unlink()
    assert f"Left over: {files(table='curves')[0]}" in printed("status")
    assert sweep(TINY).computed == 4
    assert_same_rows("sound", "outputs")


@pytest.mark.parametrize("name", ["store.json", "runs/events.out", "curves/figure.png"])
@pytest.mark.parametrize("text", ['{"format": 7}', "[]", "not JSON"])
def test_a_folder_whose_names_are_taken_is_refused_and_left_alone(name, text):
    theirs = write(f"mine/{name}", text)
    assert f"{Path('mine', name.split('/')[0])} was not written by noisesweep" in refusal(
        f"{TINY} output=mine"
    )
    assert [path for path in Path("mine").rglob("*") if path.is_file()] == [theirs]
    assert theirs.read_text() == text


def test_files_put_into_a_store_are_kept_and_those_that_pandas_would_read_are_named(printed):
    sweep(TINY)
    (ours,) = files()
    read = ["runs/notes.txt", f"runs/{ours.stem} copy.parquet", f"curves/backup/{ours.name}"]
    theirs = [write(f"outputs/{name}", "mine") for name in (*read, "runs/.DS_Store", "store.json", ".lock")]
    assert sweep(f"{TINY} seeds.start=2").computed == 2
    assert {path.read_text() for path in theirs} == {"mine"}
    named = [line.partition(" is not")[0] for line in printed("status").splitlines() if "Stray" in line]
    assert sorted(named) == sorted(f"Stray: {path}" for path in theirs[:3])


@posix_only
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_with_no_locks_will_do(code, monkeypatch):
    def refuse(*_):
        raise OSError(code, "no locks")

    monkeypatch.setattr("fcntl.flock", refuse)
    assert sweep(TINY).computed == 4


@posix_only
def test_a_file_size_limit_gives_one_line_and_leaves_no_part_of_a_file():
    import resource

    sweep(TINY)
    limit = resource.RLIMIT_FSIZE, (10_000, 10_000)
    done = command(BULKY, preexec_fn=lambda: resource.setrlimit(*limit))
    assert last_line(done) == "error: cannot write to outputs: File too large"
    assert [len(list(Path("outputs", table).iterdir())) for table in TABLES] == [1, 1, 1]
    assert len(rows()) == 4


@posix_only
def test_a_cache_that_cannot_be_written_or_is_damaged_costs_only_a_compilation(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(write("not_a_folder", "")))
    assert command(f"{TINY} output=uncached").returncode == 0
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    command(f"{TINY} output=first")
    (kernel,) = Path("cache/noisesweep").iterdir()
    whole = kernel.read_bytes()
    kernel.write_bytes(whole[:500] + bytes(500) + whole[1000:])
    assert "Compiling" in command(f"{TINY} output=second").stderr
    assert "Compiling" not in command(f"{TINY} output=third").stderr
    for store in ("uncached", "second", "third"):
        assert_same_rows("first", store)


def test_a_full_disk_gives_one_line():
    Path("disk").mkdir()
    mounting = ("unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=32k tmpfs disk && exec "$@"', "sh")
    skip_unless_it_works(*mounting, "true")
    done = command(f"{BULKY} output=disk", before=mounting)
    assert last_line(done) == "error: cannot write to disk: No space left on device"


@posix_only
def test_a_read_only_store_can_be_read_and_refuses_more_in_one_line():
    sweep(TINY)
    make_read_only("outputs")
    assert "Computed 0 runs" in command(TINY, before=obeying_permissions()).stdout
    done = command(f"{TINY} seeds.start=2", before=obeying_permissions())
    assert (done.returncode, done.stderr) == (1, "error: cannot write to outputs: Permission denied\n")


def test_failing_cells_stop_no_other_and_are_all_named():
    write_plugin("mistyped", PLUGIN.replace("me.bonus", "me.bonsu"))
    write_plugin("raising", PLUGIN.replace('{"w": np', '{"x": 1 / 0, "w": np'))
    write_plugin("reading", PLUGIN.replace('{"w": np', '{"x": np.load("absent.npy"), "w": np'))
    done = command(f"{TINY} agent=mistyped,q,raising,reading")
    heading, *named = done.stderr[done.stderr.index("error:") :].splitlines()
    assert done.returncode == 1
    assert "3 conditions failed" in heading
    assert [line.split()[0] for line in named] == ["agent=mistyped:", "agent=raising:", "agent=reading:"]
    assert "mistyped.py, line 19" in named[0]
    assert "ZeroDivisionError" in named[1]
    assert "absent.npy" in named[2]
    assert list(rows()["agent"]) == ["q"] * 4


def test_a_commit_stores_only_the_seeds_that_a_rival_has_not():
    words = "env=grid1d train.episodes=8 seeds.count=10"
    sweep(f"{words} output=alone")
    writer = Writer(Store(Path("outputs")))
    sweep(f"{TINY} seeds.start=3")
    assert run_jobs(plan(words).jobs, writer, 1) == {}
    assert_same_rows("alone", "outputs")


def test_two_sweeps_at_once_leave_each_run_exactly_once():
    words = "env=grid1d train.episodes=30 agent.alpha=range(0.01,1,0.01)"
    sweep(f"{words} seeds.count=15 output=alone")
    rivals = [start(f"{words} seeds.count=10 seeds.start={first}") for first in (0, 5)]
    assert [finish(rival).returncode for rival in rivals] == [0, 0]
    assert_same_rows("alone", "outputs")
