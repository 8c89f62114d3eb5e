"""The wheel on Windows and on ARM: make test-windows, make test-arm. docs/platforms.md has the limits."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import systems
from systems import PROJECT, run

sys.path += [str(PROJECT / "tests" / folder) for folder in ("science", "system")]

import golden
from harness import PLUGIN, assert_same_rows, files, rows, wait_until

# Emulated, a kernel is slow to compile. These take each path through the arithmetic.
ON_ARM = [
    *golden.PORTABLE,
    "env=grid1d agent=dyna_q_plus noise.sigma=0 noise.T=3",
    "env=taxi agent=double_q perception=true_model noise.sigma=0.3",
]
STORE = "résultats de Zoë"
MAZE = "S..#.\n.#...\n...#G\n"
FILES = {
    "mes cartes/dédale 1.txt": MAZE,
    "conf/agent/mine.py": f"# δ = r + γ max Q − Q\n{PLUGIN}",
    "conf/agent/mine.yaml": "code: mine.py\nbonus: -0.01\n",
}
SWEEP = [
    "env.map=mes cartes/dédale 1.txt",
    "agent=sf,mine",
    "noise.sigma=0.05,0.2",
    "train.episodes=40",
    "test.episodes=3",
    "workers=2",
    f"output={STORE}",
]


@pytest.fixture(
    scope="module", params=[pytest.param(s, marks=getattr(pytest.mark, s)) for s in ("windows", "arm")]
)
def system(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", folder, PROJECT)
    return getattr(systems, request.param)(*folder.glob("*.whl"))


@pytest.fixture(scope="module")
def there(system, tmp_path_factory):
    """How to run a command in a user's folder, with files as Notepad saves them and no kernel compiled."""
    folder = project(tmp_path_factory.mktemp("there"), encoding="utf-8-sig", newline="\r\n")
    return {"cwd": folder, "env": system.env | {"NUMBA_CACHE_DIR": "noyaux compilés"}}


def project(parent, **saved):
    for name, text in FILES.items():
        path = parent / "mes études" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, **saved)
    return parent / "mes études"


def printed(*words, **options):
    return run(*words, **options).stdout.decode("utf-8").replace("\r\n", "\n")


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    """The same project's store on this machine, and the report's printed findings."""
    folder = project(tmp_path_factory.mktemp("here"), encoding="utf-8")
    command = sys.executable, "-m", "noisesweep"
    run(*command, *SWEEP, "seeds.count=6", cwd=folder)
    return folder / STORE, printed(*command, "report", *SWEEP, "seeds.count=6", cwd=folder)


@pytest.fixture(scope="module")
def resumed(system, there):
    """A sweep that was killed once it had stored something, and then run again for more seeds."""
    store = there["cwd"] / STORE
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    words = *system.python, "-m", "noisesweep", *SWEEP, "seeds.count=4"
    with subprocess.Popen(words, **there, **pipes, encoding="utf-8") as first:
        wait_until(lambda: files(store), first, timeout=3600)
        first.kill()
    kept = len(rows(store))
    return kept, printed(*system.command, *SWEEP, "seeds.count=6", **there)


def test_a_killed_sweep_goes_on_to_the_rows_of_this_machine(resumed, there, here):
    kept, summary = resumed
    assert 0 < kept <= 16
    assert f"Computed {24 - kept} runs" in summary
    assert_same_rows(there["cwd"] / STORE, here[0])


def test_piped_output_keeps_its_letters(resumed):
    assert "±" in resumed[1]
    assert STORE in resumed[1]


def test_the_report_says_what_it_says_on_this_machine(system, resumed, there, here):
    findings = printed(*system.command, "report", *SWEEP, "seeds.count=6", **there)
    assert "σ" in findings
    assert findings.replace("\\", "/") == here[1]
    (ours,), (theirs,) = (store.glob("reports/*/") for store in (here[0], there["cwd"] / STORE))
    assert names(theirs) == names(ours)
    tables = list(ours.rglob("*.csv"))
    assert tables
    for table in tables:
        pd.testing.assert_frame_equal(
            pd.read_csv(theirs / table.relative_to(ours)), pd.read_csv(table), obj=table.name
        )


def names(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def test_the_golden_runs_have_the_same_bits(system, there):
    for script in (Path(__file__).with_name("probe.py"), golden.__file__, golden.FILE.with_name("lab.py")):
        shutil.copy(script, there["cwd"])
    cells = ON_ARM if "aarch64" in system.identity and not os.environ.get("ALL_GOLDEN") else golden.CELLS
    found = json.loads(printed(*system.python, "probe.py", *cells, **there))
    assert found["identity"] == system.identity
    assert systems.INSTALLED in found["package"]
    assert found["digests"] == {overrides: golden.stored()[overrides]["digest"] for overrides in cells}
    assert found["for_one_size"] == found["digests"][cells[0]]
