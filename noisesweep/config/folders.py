"""Where config files lie. Light, so that `--help` need not import Hydra."""

from pathlib import Path

from noisesweep.errors import NoisesweepError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries conf/ inside the package; a checkout has it alongside.
SHIPPED = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def user_folders(config_dir: str | Path | None) -> list[Path]:
    """The folder that the user named, or else ./conf if there is one."""
    folder = Path(config_dir or "conf").expanduser().resolve()
    if config_dir and not folder.is_dir():
        raise NoisesweepError(f"--config-dir {config_dir} is not a folder")
    return [folder] if folder.is_dir() and folder != SHIPPED else []


def options(group: str, folders: list[Path]) -> dict[str, Path]:
    return {
        file.stem: file for folder in (*folders, SHIPPED) for file in sorted(folder.glob(f"{group}/*.yaml"))
    }
