"""The YAML files, ours and the user's, composed by Hydra once each."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from noisesweep.config.folders import SHIPPED, options
from noisesweep.errors import NoisesweepError
from noisesweep.files import load_yaml, read_text, yaml_fault
from noisesweep.rules import Rule

Values = dict[str, Any]  # by dotted key

PATH_KEYS = ("env.map", "agent.code", "noise.code", "perception.code")
WHOLE_KEYS = ("env.gym_options",)


def flatten(tree: dict[Any, Any], prefix: str = "") -> Values:
    flat = {}
    for name, value in tree.items():
        key = f"{prefix}{name}"
        nested = isinstance(value, dict) and key not in WHOLE_KEYS
        flat.update(flatten(value, f"{key}.") if nested else {key: value})
    return flat


def beside(file: Path, values: Values) -> Values:
    """Take a relative path from the file's own folder, or from that of the shipped file it builds on."""
    folders = file.parent, SHIPPED / file.parent.name

    def locate(path: Any) -> Any:
        if isinstance(path, list):
            return list(map(locate, path))
        places = [(folder / str(path)).resolve() for folder in folders]
        return next((str(place) for place in places if place.is_file()), path)

    return {key: locate(value) if key in PATH_KEYS else value for key, value in values.items()}


@dataclass(frozen=True)
class Option:
    """One file of a config group."""

    file: Path
    content: dict[str, Any]


class Library:
    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self._options: dict[tuple[str, str], Option] = {}
        path = create_config_search_path(str(SHIPPED))
        for folder in folders:
            _refuse_namesakes(folder)
        # Launchers are read from within hydra/, or Hydra would hold them to the schema of its own.
        for folder in (*folders, *(each / "hydra" for each in (SHIPPED, *folders))):
            path.prepend("user", f"file://{folder}", anchor=SearchPathQuery(provider="schema"))
        self._loader = ConfigLoaderImpl(path)

    @cached_property
    def _root(self) -> dict[str, Any]:
        return self._compose("config", SHIPPED / "config.yaml")

    @property
    def default_options(self) -> dict[str, str]:
        return dict(self._root["hydra"]["runtime"]["choices"])

    @cached_property
    def everywhere(self) -> Values:
        return flatten(self._root["everywhere"])

    def option(self, group: str, name: Any) -> Option:
        if (group, str(name)) not in self._options:
            files = options(group, self.folders)
            file = files[Rule(str, choices=tuple(files)).check(group, str(name))]
            self._options[group, str(name)] = Option(file, self._group_content(group, file))
        return self._options[group, str(name)]

    def _group_content(self, group: str, file: Path) -> dict[str, Any]:
        content, _ = load_yaml(read_text(file), str(file))
        if not isinstance(content, dict | None):
            raise NoisesweepError(f"{file}: it must hold keys and their values")
        group = group.removeprefix("hydra/")
        tree = self._compose(f"{group}/{file.stem}", file)
        if strays := tree.keys() - {"hydra", group}:
            raise NoisesweepError(f"{file}: {min(strays)} lies outside {group}; a study can set any key")
        return dict(tree.get(group) or {})

    def _compose(self, name: str, file: Path) -> dict[str, Any]:
        try:
            config = self._loader.load_configuration(name, [], RunMode.RUN)
        except yaml.YAMLError as error:
            raise yaml_fault(error, str(file)) from None
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            problem = str(error) or str(error.__context__)
            raise NoisesweepError(f"{file}: {problem.strip().splitlines()[0]}") from None
        tree: Any = OmegaConf.to_container(config)
        return dict(tree)


def _refuse_namesakes(folder: Path) -> None:
    """Hydra would read our file and silently pass over the user's."""
    for ours in [*SHIPPED.rglob("*.yaml"), *SHIPPED.glob("maps/*.txt")]:
        theirs = folder / ours.relative_to(SHIPPED)
        for file in (theirs, theirs.with_suffix(".yml")):
            if file.is_file() and read_text(file) != read_text(ours):
                raise NoisesweepError(f"{file} is named like a config that noisesweep ships; {_advice(ours)}")


def _advice(ours: Path) -> str:
    if ours.parent == SHIPPED:
        return "move its settings to a study, or name another folder with --config-dir"
    if ours.parent.name == "maps":
        return "rename it, and give its path as env.map"
    return f"rename it, and begin it with `defaults: [{ours.stem}, _self_]` to build on ours"
