"""Other systems' Pythons, run on Debian: Windows's under Wine, and 64-bit ARM's under QEMU.

What they download stays in the user's cache. Only the wheel under test is installed anew each time.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

PROJECT = Path(__file__).parents[2]
HOME = platformdirs.user_cache_path("noisesweep-platforms")
INSTALLED = "Zoë's Python"  # as under many a user's home


def run(*words, **options):
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done


@dataclass(frozen=True)
class System:
    identity: str  # its sys.platform and platform.machine()
    python: tuple
    command: tuple  # the `noisesweep` that pip installs
    variables: dict
    packages: Path

    @property
    def env(self):
        """Nothing of this Python's, such as a path to the checkout or a choice of encoding."""
        return {"PATH": os.environ["PATH"], "HOME": str(HOME), "LANG": "C.UTF-8", **self.variables}

    def install(self, wheel, platform, version):
        """uv reads the dependencies' markers as that system would, and spares it their installation."""
        target = "--target", self.packages, "--python-platform", platform, "--python-version", version
        needed = "-r", PROJECT / "pyproject.toml", "--extra", "gymnasium", "pip"
        run(sys.executable, "-m", "uv", "pip", "install", *target, *needed)
        pip = *self.python, "-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall"
        run(*pip, wheel.name, cwd=wheel.parent, env=self.env)
        return self


def _require(program, *packages):
    if not shutil.which(program):
        assert os.geteuid() == 0, f"first run: sudo apt-get install {' '.join(packages)}"
        run("apt-get", "update")
        run("apt-get", "install", "--yes", "--no-install-recommends", *packages)


@contextmanager
def _anew(folder):
    """So that a download that was interrupted is not taken for a whole one."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    yield
    (folder / "ready").touch()


def windows(wheel):
    _require("wine", "wine", "wine64")
    home = HOME / "windows"
    prefix = home / INSTALLED
    variables = {
        "WINEPREFIX": str(home / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",  # Microsoft's C library; no .NET, no browser
    }
    system = System(
        "win32 AMD64",
        ("wine", prefix / "python.exe"),
        ("wine", prefix / "Scripts/noisesweep.exe"),
        variables,
        prefix / "Lib/site-packages",
    )
    if not (home / "ready").exists():
        assert shutil.which("micromamba"), "first install micromamba, which fetches Python for Windows"
        with _anew(home):
            source = "--platform", "win-64", "--override-channels", "--channel", "conda-forge"
            run("micromamba", "create", "--yes", "--prefix", home / "download", *source, "python=3.12")
            (home / "download/DLLs/_wmi.pyd").unlink()  # it crashes in Wine, and Python can do without
            shutil.rmtree(home / "download/lib", ignore_errors=True)  # which Windows would take for Lib
            (home / "download").rename(prefix)
            run("wine", "winecfg", "-v", "win10", env=system.env)
    return system.install(wheel, "x86_64-pc-windows-msvc", "3.12")


def arm(wheel):
    _require("qemu-aarch64-static", "qemu-user-static")
    home = HOME / "arm"
    root, prefix = home / "root", home / INSTALLED
    # Signing pointers, and vectors of any length, are slow to emulate.
    qemu = "qemu-aarch64-static", "-cpu", "max,pauth=off,sve=off", "-L", root
    if not (home / "ready").exists():
        with _anew(home):
            _unpack_debian(root, "arm64", "python3", "libstdc++6")
            run(*qemu, root / "usr/bin/python3", "-m", "venv", "--without-pip", prefix)
    (packages,) = prefix.glob("lib/python*/site-packages")
    python = *qemu, prefix / "bin/python"
    variables = {"NUMBA_CPU_NAME": "apple-m1", "NUMBA_CPU_FEATURES": ""}
    system = System("linux aarch64", python, (*python, prefix / "bin/noisesweep"), variables, packages)
    return system.install(wheel, "aarch64-manylinux_2_28", packages.parent.name.removeprefix("python"))


def _unpack_debian(root, architecture, *packages):
    """With all that they depend on. This machine's own packages and lists are left alone."""
    state = root.with_name("apt")
    for folder in ("lists/partial", "archives/partial"):
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    settings = {"APT::Architecture": architecture, "APT::Architectures": architecture}
    settings |= {"Dir::State": state, "Dir::State::status": state / "status", "Dir::Cache": state}
    apt = "apt-get", *(f"--option={name}={value}" for name, value in settings.items())
    run(*apt, "update")
    run(*apt, "install", "--yes", "--download-only", "--no-install-recommends", *packages)
    for package in state.glob("archives/*.deb"):
        run("dpkg-deb", "--extract", package, root)
    shutil.rmtree(state)
