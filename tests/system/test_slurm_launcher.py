"""On a real Slurm: make test-slurm."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (
    PLUGIN,
    TINY,
    assert_same_rows,
    command,
    files,
    finish,
    rows,
    start,
    sweep,
    wait_until,
    write,
    write_plugin,
)

pytestmark = pytest.mark.slurm

SLURM = "hydra/launcher=submitit_slurm hydra.launcher.shards=2"
# One shard for each cell, of which one never ends.
ENDLESS = f"env=grid1d seeds.count=1 train.steps=1000000000000,100 {SLURM}"


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()


def queued():
    return slurm("squeue", "--me", "--noheader", "--array", "--format=%i")


def attempts(store="outputs"):
    """How many runs each start of a shard set out to compute, as its progress bars say."""
    logs = sorted(Path(store, "slurm").glob("*.err"))
    bars = [re.findall(r" 0/([\d,]+) runs \[00:00 gone", log.read_text(encoding="utf-8")) for log in logs]
    return [[int(count.replace(",", "")) for count in counts] for counts in bars]


def test_rows_equal_a_local_runs_and_resubmitting_computes_only_what_is_missing():
    write_plugin()
    write("map.txt", "S..................G")
    words, store = "env=grid1d env.map=map.txt train.episodes=50 agent=q,mine", "sur la grappe é"
    first = command(f"{words} seeds.count=10 {SLURM}", f"output={store}")
    assert "2 shards" in first.stderr
    assert "Computed 20 runs" in first.stdout
    assert "Computed 10 runs" in command(f"{words} seeds.count=15 {SLURM}", f"output={store}").stdout
    assert sorted(counts[0] for counts in attempts(store)) == [5, 5, 10, 10]
    again = command(f"{words} seeds.count=15 {SLURM}", f"output={store}")
    assert (again.returncode, again.stderr) == (0, "")
    sweep(f"{words} seeds.count=15")
    assert_same_rows(store, "outputs")


def test_a_search_picks_the_same_winner():
    words = f"{TINY} tune.alpha=0,0.1 tuning.runs=8"
    assert command(f"{words} {SLURM} output=cluster").returncode == 0
    sweep(words)
    assert_same_rows("cluster", "outputs")


def test_a_requeued_shard_does_not_redo_stored_work():
    process = start(ENDLESS.replace("shards=2", "shards=1 hydra.launcher.cpus_per_task=2"))
    wait_until(files, process)
    (task,) = queued()
    slurm("scontrol", "requeue", task)
    wait_until(lambda: slurm("squeue", "--noheader", "--format=%T") == ["PENDING"], process)
    slurm("scontrol", "update", f"job={task}", "StartTime=now")
    wait_until(lambda: attempts()[0][-1] == 1, process, 240)
    slurm("scancel", task)
    assert finish(process).returncode == 1
    assert attempts()[0][0] == 2
    assert len(rows()) == 1


def test_a_dead_shard_fails_its_own_cells_and_names_its_log():
    process = start(ENDLESS)
    wait_until(lambda: files() and len(queued()) == 1, process)
    (task,) = queued()
    slurm("scancel", "--signal=KILL", task)
    done = finish(process, 60)
    assert done.returncode == 1
    assert f"train_steps=1000000000000: Slurm task {task} ended early; see " in done.stderr
    assert list(rows()["steps"]) == [100]


def test_a_failing_cell_is_named_with_its_cause():
    write_plugin(source=PLUGIN.replace("me.bonus", "me.bonsu"))
    done = command(f"{TINY} agent=mine,q {SLURM}")
    assert done.returncode == 1
    assert "mine.py, line 19" in done.stderr.splitlines()[-1]
    assert set(rows()["agent"]) == {"q"}


def test_a_signal_cancels_the_array():
    process = start(ENDLESS)
    wait_until(files, process)
    process.send_signal(signal.SIGINT)
    assert finish(process, 6).returncode == 130
    with subprocess.Popen(["sleep", "15"]) as clock:  # Slurm itself kills only after 30 s
        wait_until(lambda: not queued(), clock)
        clock.kill()


def test_slurms_refusal_is_one_line():
    done = command(f"{TINY} {SLURM} hydra.launcher.partition=nowhere")
    assert done.returncode == 1
    assert "Slurm did not take the sweep" in done.stderr.splitlines()[-1]
    assert "nowhere" in done.stderr.splitlines()[-1]
