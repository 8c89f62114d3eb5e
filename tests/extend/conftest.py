import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pages import ROOT


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """An environment in which noisesweep comes from its wheel, and the dependencies from here."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "PATH": path}
    where = [sys.executable, "-c", "import noisesweep; print(noisesweep.__file__)"]
    assert str(folder) in subprocess.check_output(where, cwd=folder, env=environment, text=True)
    return environment
