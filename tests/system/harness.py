"""Driving noisesweep as a user does, and looking at its store through pandas alone."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from noisesweep import NoisesweepError
from noisesweep.config.compose import compose
from noisesweep.sweep.run import run_sweep

COMMAND = (sys.executable, "-m", "noisesweep")
TINY = "env=grid1d train.episodes=8 seeds.count=4"
TABLES = ("runs", "curves", "checkpoints")
PLUGIN = """\
import numpy as np

from noisesweep.plugin import best, either, jit

SETTINGS = ["alpha", "gamma", "bonus"]


def state(sizes):
    return {"w": np.zeros((sizes.actions, sizes.features))}


@jit
def values(me, o):
    return me.w @ o


@jit
def learn(me, o, a, r, o2, done):
    target = r + me.bonus + me.gamma * either(done, 0.0, best(values(me, o2)))
    me.w[a] += me.alpha * (target - me.w[a] @ o) * o
"""

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or permissions")


def plan(words):
    return compose(words.split())


def cells(words):
    return [job.cell for job in plan(words).jobs]


def sweep(words):
    done = run_sweep(plan(words))
    done.raise_failures()
    return done


def refusal(words):
    with pytest.raises(NoisesweepError) as caught:
        sweep(words)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_plugin(name="mine", source=PLUGIN):
    write(f"conf/agent/{name}.py", source)
    write(f"conf/agent/{name}.yaml", f"code: {name}.py\nbonus: -0.5\n")


def rows(store="outputs", table="runs"):
    frame = pd.read_parquet(Path(store) / table)
    order = [name for name in ("cell", "seed", "step") if name in frame]
    return frame.sort_values(order, ignore_index=True)


def assert_same_rows(one, other):
    for table in TABLES:
        pd.testing.assert_frame_equal(rows(one, table), rows(other, table), check_exact=True)


def files(store="outputs", table="runs"):
    return sorted(Path(store, table).glob("*.parquet"))


def start(words, *more, before=(), **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*before, *COMMAND, *words.split(), *more], **pipes | options)


def finish(process, timeout=300):
    with process:
        try:
            out, err = process.communicate(timeout=timeout)
        finally:
            process.kill()
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def command(words, *more, **options):
    return finish(start(words, *more, **options))


def wait_until(condition, process, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            pytest.fail(f"the awaited moment never came: {finish(process)}")
        time.sleep(0.002)


def skip_unless_it_works(*words):
    try:
        subprocess.run(words, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"{words[0]} does not work here")


def obeying_permissions():
    """What to put before a command so that file modes bind it, as they do not bind root."""
    if os.geteuid():
        return ()
    prefix = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
    skip_unless_it_works(*prefix, "true")
    return prefix


def make_read_only(folder):
    for path in [Path(folder), *Path(folder).rglob("*")]:
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & ~0o222)
