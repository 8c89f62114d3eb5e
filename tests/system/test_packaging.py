"""Installed as users install it: make test-packaging. Interpreters are found on PATH as python3.N."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import TINY, assert_same_rows, make_read_only, obeying_permissions, skip_unless_it_works, sweep

pytestmark = pytest.mark.packaging

PROJECT = Path(__file__).parents[2]
CASES = [
    *(("wheel", f"python3.{minor}") for minor in (11, 12, 13)),
    pytest.param("sdist", sys.executable, id="sdist"),
    pytest.param("git", sys.executable, id="git"),
]


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "--outdir", folder, PROJECT)
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{PROJECT.as_uri()}"}


@pytest.mark.parametrize(("source", "python"), CASES)
def test_a_read_only_install_sweeps_and_reports_from_another_folder(source, python, sources, tmp_path):
    skip_unless_it_works(python, "--version")
    if source == "git":
        skip_unless_it_works("git", "-C", PROJECT, "rev-parse", "HEAD")
    venv, work, home = (tmp_path / name for name in ("mon environnement é", "mes études", "chez moi"))
    run(python, "-m", "venv", venv)
    run(venv / "bin/python", "-m", "pip", "install", "--no-compile", sources[source])
    make_read_only(venv)
    work.mkdir()
    home.mkdir()
    user = {"cwd": work, "env": {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}}
    python, script = ((*obeying_permissions(), venv / "bin" / name) for name in ("python", "noisesweep"))
    words = f"{TINY} noise.sigma=0.1,0.5".split()

    assert "Compiling" in run(*python, "-m", "noisesweep", *words, "output=first", **user).stderr
    assert "Compiling" not in run(*script, *words, "output=~/second é", **user).stderr
    run(*python, "-m", "noisesweep.report", *words, "output=first", **user)
    run(*script, "report", *words, "output=~/second é", **user)

    sweep(" ".join(words))
    for store in (work / "first", home / "second é"):
        assert_same_rows(store, "outputs")
        assert list(store.glob("reports/*/*.html"))
    assert not list(venv.rglob("*.nbi"))
