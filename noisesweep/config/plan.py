"""A plan: which runs a command asks for, and where they are to be done."""

import hashlib
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from noisesweep.config.cell import Cell
from noisesweep.config.hydra_forms import PARAMS
from noisesweep.config.layers import STORE_KEYS, Values, is_launch
from noisesweep.config.report_options import ReportOptions
from noisesweep.config.reporting.words import is_report, key_of
from noisesweep.config.search import Search
from noisesweep.config.study import Study
from noisesweep.seeds import Seeds


@dataclass(frozen=True)
class Job:
    cell: Cell  # under a search, its first candidate until the winner is known
    seeds: Seeds
    search: Search | None = None


@dataclass(frozen=True)
class Plan:
    jobs: tuple[Job, ...]
    study: Study
    output: Path
    workers: int | None
    slurm: Mapping[str, Any] | None  # the launcher's settings, if it is Slurm
    overrides: tuple[str, ...]
    config_dir: str | None
    config_name: str | None = None  # of the primary config, unless that is config.yaml
    points: tuple[Values, ...] = ()  # every key of every job, as a study's block would give it
    report: ReportOptions = field(default_factory=ReportOptions)

    @property
    def choosing(self) -> list[str]:
        """The overrides that decide which runs it has."""
        words = (word.lstrip("+") for word in self.overrides if not is_report(key_of(word)))
        return sorted(word for word in words if word.startswith(PARAMS) or not is_launch(_key(word)))

    @property
    def name(self) -> str:
        """Of its report: the primary config's and the study's, if nothing that matters is overridden."""
        if self.report.name:
            return self.report.name
        own = "-".join(dict.fromkeys(filter(None, [self.config_name, self.study.name])))
        if not (words := [word for word in self.choosing if _key(word) != "study"]):
            return own or "default"
        slug = re.sub(r"[^A-Za-z0-9.]+", "-", " ".join([own, *words])).strip("-.")
        return f"{slug[:60]}-{hashlib.sha256(repr(words).encode()).hexdigest()[:6]}"

    def command(self, module: str = "noisesweep") -> str:
        """It names the store itself wherever the time, the environment or a file chose it."""
        words = list(self.overrides)
        stores = [word for word in words if _key(word) in STORE_KEYS]
        if len(stores) > 1 or "${" in "".join(stores) or (not stores and self.output != Path("outputs")):
            words = [*(word for word in words if word not in stores), f"output={self.output}"]
        flags = {"--config-dir": self.config_dir, "--config-name": self.config_name}
        return shlex.join(
            ["python", "-m", module, *words, *(w for f in flags.items() if f[1] for w in f if w)]
        )


def _key(word: str) -> str:
    return word.lstrip("+").partition("=")[0]


def varying(cells: Sequence[Cell]) -> list[str]:
    """The keys that tell cells apart, leaving out any that merely follows from those before it."""
    first = [
        "env",
        "env.map",
        "agent",
        "agent.lambda",
        "encoding",
        "perception",
        "policy",
        "protocol",
        "noise",
    ]
    keys = dict.fromkeys([*first, *(key for cell in cells for key in cell.description)])
    ranked = sorted(
        keys,
        key=lambda key: (
            key not in first,
            key not in ("noise.sigma", "noise.spikes", "noise.T", "noise.drift"),
        ),
    )
    axes: list[str] = []
    labels: list[tuple[Any, ...]] = [()] * len(cells)
    for key in ranked:
        finer = [(*label, cell[key]) for label, cell in zip(labels, cells, strict=True)]
        if len(set(finer)) > len(set(labels)):
            axes, labels = [*axes, key], finer
    return axes


def show(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def listed(values: Sequence[Any]) -> str:
    return ",".join(map(show, values[:6])) + ",..." * (len(values) > 6)
