"""Where config files lie. Light, so that `--help` need not import Hydra."""

import os
from pathlib import Path

from noisesweep.errors import NoisesweepError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries conf/ inside the package; a checkout has it alongside.
SHIPPED = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def typed_path(text: str | Path) -> Path:
    """As in a shell, the ~ of an unknown user stays as it is. `Path.expanduser` would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def user_folders(config_dir: str | Path | None) -> list[Path]:
    """The folder that the user named, or else ./conf if there is one."""
    folder = typed_path(config_dir or "conf").resolve()
    if config_dir and not folder.is_dir():
        raise NoisesweepError(f"--config-dir {config_dir} is not a folder")
    return [folder] if folder.is_dir() and folder != SHIPPED else []


def options(group: str, folders: list[Path]) -> dict[str, Path]:
    return {
        file.stem: file for folder in (*folders, SHIPPED) for file in sorted(folder.glob(f"{group}/*.yaml"))
    }
