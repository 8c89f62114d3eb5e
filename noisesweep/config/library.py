"""The YAML files, ours and the user's, each read once."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from noisesweep.config import map_names
from noisesweep.config.defaults import OUR_CONFIG, Reader, Sheet
from noisesweep.config.folders import SHIPPED, SUFFIXES, files_in, options, typed_path
from noisesweep.config.interpolation import Interpolator, is_pending
from noisesweep.config.layers import Values, is_path, merged, outside, within
from noisesweep.config.primary import Primary, arrange
from noisesweep.config.reporting.words import apart
from noisesweep.errors import NoisesweepError
from noisesweep.files import load_yaml, read_text
from noisesweep.rules import Rule

IN_PLACE_OF_OURS = "replaces_shipped"


@dataclass(frozen=True)
class Option:
    """One file of a config group, over those that it builds on."""

    file: Path
    sheets: list[Sheet]


class Library:
    """`name` is the primary config's. `picks` gives an option to groups of the user's, such as experiment."""

    def __init__(
        self,
        folders: list[Path],
        name: str = "config",
        picks: Mapping[str, str | None] | None = None,
        facts: Values | None = None,
    ) -> None:
        for folder in folders:
            _refuse_namesakes(folder)
        self.folders, self.name, self.picks = folders, name, dict(picks or {})
        self.interpolator = Interpolator({**(facts or {}), **self.picks})
        self._reader, self._option = Reader(folders), cache(self._read_option)

    @cached_property
    def primary(self) -> Primary:
        """One that does not build on our config.yaml still gets its default options and `everywhere`."""
        root: list[Any] = [f"/{self.name}"]
        Rule(str, choices=tuple(options("", self.folders))).check("--config-name", self.name)
        for group, name in self.picks.items():
            Rule(str, choices=tuple(options(group, self.folders)), optional=True).check(group, name)
        file = next(file for file in files_in("", self.folders) if file.stem == self.name)
        if self.name != "config" and not read_text(file).strip():
            raise NoisesweepError(f"{file} is empty")
        with blaming(file):
            if self.picks:
                placed = self._reader.stack(root, partial=True).groups
                for group in sorted(self.picks, key=placed.__contains__):
                    root.append({f"{'override ' * (group in placed)}{group}": self.picks[group]})
            sheets = self._reader.stack(root).sheets
        primary = arrange(sheets, self.settle)
        if not any(sheet.file == SHIPPED / "config.yaml" for sheet in sheets):
            ours = arrange(self._reader.stack([OUR_CONFIG]).sheets, self.settle)
            primary.choices, primary.floor = ours.choices | primary.choices, ours.floor + primary.floor
        return primary

    def option(self, group: str, name: Any) -> Option:
        return self._option(group, str(self.interpolator.fill(group, {group: name})))

    def _read_option(self, group: str, name: str) -> Option:
        files = options(group, self.folders)
        file = files[Rule(str, choices=tuple(files)).check(group, name)]
        with blaming(file):
            sheets = self._reader.stack([f"/{group}/{name}"]).sheets
        for sheet in sheets:
            for stray in outside(sheet.values, group.replace("/", ".")):
                raise NoisesweepError(f"{file}: {stray} lies outside {group}; an experiment can set any key")
        return Option(file, sheets)

    def section(self, option: Option, name: str, *apart: str, prefix: str = "") -> Values:
        """The settings under a name, save those under the names `apart`, each with `prefix` put before it."""
        layers = []
        for sheet in option.sheets:
            found = outside(within(sheet.values, name, sheet.file), *apart)
            layers.append(self.settle(sheet.file, {prefix + key: value for key, value in found.items()}))
        with blaming(option.file):
            return merged(layers)

    def settle(self, file: Path, values: Values) -> Values:
        """Fill in what needs no other key, and take each path from the folder of the file that gives it."""
        values, report = apart(values)
        values = {key: self.interpolator.early(key, value) for key, value in values.items()}
        for key, value in values.items():
            if is_path(key):
                paths = [_beside(file, path) for path in (value if isinstance(value, list) else [value])]
                if key == "env.map":
                    paths = map_names.ours(paths, [file.parent, file.parent.parent / "maps"], file)
                values[key] = paths if isinstance(value, list) else paths[0]
        return values | report


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Name the file in a fault that begins with none."""
    try:
        yield
    except NoisesweepError as error:
        raise NoisesweepError(error if Path(str(error)).is_absolute() else f"{file}: {error}") from None


def _beside(file: Path, path: Any) -> Any:
    """A copy of one of our files still finds what lies beside the original."""
    if isinstance(path, str) and not is_pending(path):
        for folder in (file.parent, SHIPPED / file.parent.name):
            if os.path.isfile(place := os.path.normpath(folder / typed_path(path))):  # noqa: PTH113
                return str(map_names.settled(Path(place)))
    return path


def _refuse_namesakes(folder: Path) -> None:
    """A group's option means the same on every machine, since its name is in the store."""
    for ours in [*SHIPPED.glob("*/**/*.yaml"), *SHIPPED.glob("maps/*.txt")]:
        theirs = folder / ours.relative_to(SHIPPED)
        for file in theirs.parent.glob(f"{ours.stem}.*"):
            same_kind = file.suffix.lower() in (SUFFIXES if ours.suffix in SUFFIXES else [ours.suffix])
            if same_kind and read_text(file) != read_text(ours) and not _is_in_place_of_ours(file):
                raise NoisesweepError(f"{file} is named like a config that noisesweep ships; {_advice(ours)}")


def _is_in_place_of_ours(file: Path) -> bool:
    """A study may say so, as that of a report named like one of ours does. Its name is in no row."""
    content = load_yaml(read_text(file), str(file))[0] if file.parent.name == "study" else None
    return isinstance(content, dict) and content.get(IN_PLACE_OF_OURS) is True


def _advice(ours: Path) -> str:
    if ours.parent.name == "maps":
        return "rename it, and give its path as env.map"
    return f"rename it, and begin it with `defaults: [{ours.stem}, _self_]` to build on ours"
