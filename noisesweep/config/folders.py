"""Where config files lie. Light, so that `--help` need not import Hydra."""

import os
from pathlib import Path

from noisesweep.config.groups import GROUPS
from noisesweep.errors import NoisesweepError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries conf/ inside the package; a checkout has it alongside.
SHIPPED = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
SUFFIXES = (".yaml", ".yml")


def typed_path(text: str | Path) -> Path:
    """As in a shell, the ~ of an unknown user stays as it is. `Path.expanduser` would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def user_folders(config_dir: str | Path | None) -> list[Path]:
    """The folder that the user named, or else ./conf if there is one."""
    folder = typed_path(config_dir or "conf").resolve()
    if config_dir and not folder.is_dir():
        raise NoisesweepError(f"--config-dir {config_dir} is not a folder")
    return [folder] if folder.is_dir() and folder != SHIPPED else []


def files_in(group: str, folders: list[Path]) -> list[Path]:
    """The configs of a group, or with "" the primary ones. Ours come last."""
    found = (file for folder in (*folders, SHIPPED) for file in sorted((folder / group).glob("[!.]*")))
    return [file for file in found if file.suffix.lower() in SUFFIXES]


def options(group: str, folders: list[Path]) -> dict[str, Path]:
    """Ours hide the user's copies of them, but a study of the user's hides ours."""
    files = files_in(group, folders)
    return {file.stem: file for file in [*files, *(files[::-1] if group == "study" else [])]}


def own_groups(folders: list[Path]) -> list[str]:
    """The folders of configs, such as experiment/, that set other groups' keys and have none of their own."""
    names = {each.name for folder in (*folders, SHIPPED) for each in folder.glob("[!.]*")}
    return sorted(name for name in names - {*GROUPS, "study", "hydra", "maps"} if files_in(name, folders))
