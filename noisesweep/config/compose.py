"""Turning overrides, and the study they may name, into a plan."""

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from noisesweep import limits, seeds
from noisesweep.config.cell import Cell
from noisesweep.config.folders import typed_path, user_folders
from noisesweep.config.library import Library, Values
from noisesweep.config.overrides import Axes, parse_overrides
from noisesweep.config.plan import Job, Plan, Search, show
from noisesweep.config.resolve import NEEDS, Resolved, Resolver, canonical
from noisesweep.config.settings import GROUPS, LAUNCH_RULES, LAUNCHER_RULES
from noisesweep.config.study import Study, load_study
from noisesweep.errors import NoisesweepError, one_of
from noisesweep.rules import Rule, checked

LAUNCHERS = Rule(str, choices=tuple(LAUNCHER_RULES))
PRESET_GROUPS = ("noise", "seeds")  # naming one of these on the command line is like typing its values


def compose(overrides: Sequence[str], config_dir: str | Path | None = None) -> Plan:
    library = Library(user_folders(config_dir))
    axes = parse_overrides(overrides, library.folders)
    study = load_study(library, _single(axes, "study")) if "study" in axes else Study()
    slurm = _launcher(library, axes)
    launch = {}
    for key, rule in LAUNCH_RULES.items():
        in_study = [block.pop(key)[0] for block in study.blocks if key in block]
        launch[key] = rule.check(
            key, _single(axes, key) if key in axes else [*in_study, library.everywhere[key]][0]
        )
    jobs = _Expansion(Resolver(library), study, axes).jobs()
    output = typed_path(launch["output"])
    return Plan(
        jobs,
        study,
        output,
        launch["workers"],
        slurm,
        tuple(overrides),
        str(config_dir) if config_dir else None,
    )


def compose_cell(overrides: Sequence[str], config_dir: str | Path | None = None) -> Cell:
    jobs = compose(overrides, config_dir).jobs
    if len(jobs) > 1 or jobs[0].search:
        raise NoisesweepError("this takes one cell; give each key a single value")
    return jobs[0].cell


def _single(axes: Axes, key: str) -> Any:
    values = axes.pop(key)
    if len(values) > 1:
        raise NoisesweepError(f"{key}={_typed(values)} is not allowed: it takes one value")
    return values[0]


def _typed(values: list[Any]) -> str:
    return ",".join(map(show, values[:6])) + ",..." * (len(values) > 6)


def _launcher(library: Library, axes: Axes) -> Values | None:
    """Slurm's settings, if that is the launcher."""
    keys = [key for key in axes if key.startswith("hydra.launcher.")]
    if not keys and "hydra/launcher" not in axes:
        return None
    name = _single(axes, "hydra/launcher") if "hydra/launcher" in axes else "joblib"
    option = library.option("hydra/launcher", name)
    settings = dict(option.content)
    target = LAUNCHERS.check(f"{option.file}: _target_", settings.pop("_target_", None))
    rules = LAUNCHER_RULES[target]
    settings = checked(rules, dict.fromkeys(rules) | settings, str(option.file))
    for key in keys:
        short, value = key.removeprefix("hydra.launcher."), _single(axes, key)
        if short not in rules:
            raise NoisesweepError(f"{key}={show(value)}: no such key; {name} has {one_of(short, rules)}")
        settings[short] = rules[short].check(key, value)
    if target == "slurm":
        return settings
    if settings["n_jobs"] != -1:
        axes.setdefault("workers", [settings["n_jobs"]])
    return None


def _product(axes: Axes) -> Iterator[Values]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _split_tuned(axes: Axes) -> tuple[Axes, Axes]:
    """`tune.alpha=…` is no axis of the sweep, but of a search within each of its cells."""
    tuned = {"agent." + key.removeprefix("tune."): axes[key] for key in axes if key.startswith("tune.")}
    tuned = {key: values[0] if isinstance(values[0], list) else values for key, values in tuned.items()}
    for key in tuned.keys() & axes.keys():
        raise NoisesweepError(f"{key} is both set and tuned; drop one")
    for key, values in axes.items():
        if key.startswith("tuning.") and len(values) > 1:
            _single(axes, key)
    return {key: values for key, values in axes.items() if not key.startswith("tune.")}, tuned


def _akin(key: str, known: set[str]) -> set[str]:
    """The keys of its section; failing that those that end like it, or those of no section."""
    section, name = key.split(".")[0], key.split(".")[-1]
    return (
        {other for other in known if other.split(".")[0] == section}
        or {other for other in known if other.endswith(f".{name}")}
        or {other for other in known if "." not in other}
    )


class _Expansion:
    def __init__(self, resolver: Resolver, study: Study, axes: Axes) -> None:
        self.resolver, self.study = resolver, study
        self.axes, self.tuned = _split_tuned(axes)
        self.blocks = list(map(_split_tuned, study.blocks))
        self.used: set[str] = set()
        self._check_keys()
        self.study_axes = {
            key: [canonical(key, v, f"study {study.name}: ") for v in study.axis(key) if "${" not in str(v)]
            for block, _ in self.blocks
            for key in block
        }

    def _check_keys(self) -> None:
        written = [self.axes, self.tuned, *itertools.chain(*self.blocks)]
        for axes in written:
            for group in axes.keys() & set(GROUPS):
                for name in axes[group]:
                    self.resolver.library.option(group, name)
                    if group != "protocol":
                        self.resolver.group_values(group, str(name))
        known = self.resolver.known | {"study", "hydra/launcher"}
        for axes in written:
            for key in axes.keys() - known:
                raise NoisesweepError(
                    f"{self._as_written(axes, key)}: no such key; there are {one_of(key, _akin(key, known))}"
                )
        # An axis that the command line narrows or replaces counts once.
        points = sum(math.prod(map(len, (a | t | self.axes | self.tuned).values())) for a, t in self.blocks)
        if points > limits.CELLS:
            raise NoisesweepError(f"the sweep has over {limits.CELLS:,} cells; give an axis fewer values")

    def _as_written(self, axes: Axes, key: str) -> str:
        tuned = axes is self.tuned or any(axes is grid for _, grid in self.blocks)
        return f"{key.replace('agent.', 'tune.') if tuned else key}={_typed(axes[key])}"

    def jobs(self) -> tuple[Job, ...]:
        jobs: dict[tuple[str, ...], Job] = {}
        for axes, tuned in self.blocks:
            for given in _product(self.axes):
                grid = {key: values for key, values in tuned.items() if key not in given} | self.tuned
                for point, last in self._narrowed(axes, given):
                    job = self._job(point, last, grid)
                    key = tuple(cell.id for cell in (job.search.candidates if job.search else [job.cell]))
                    earlier = jobs[key].seeds if key in jobs else ()
                    jobs[key] = Job(job.cell, seeds.union(earlier + job.seeds), job.search)
        if not jobs:
            given_text = " ".join(f"{key}={_typed(values)}" for key, values in self.axes.items())
            raise NoisesweepError(f"study={self.study.name} has no cell with {given_text}")
        self._check_used()
        return tuple(jobs.values())

    def _narrowed(self, axes: Axes, given: Values) -> Iterator[tuple[Values, Values]]:
        """A value that the study itself gives a key picks cells; any other applies to all of them."""
        for group in given.keys() & set(PRESET_GROUPS):
            given = self.resolver.group_values(group, given[group]) | given
        picking = {
            key: canonical(key, value)
            for key, value in given.items()
            if "${" not in str(value) and canonical(key, value) in self.study_axes.get(key, [])
            if not key.startswith("seeds")
        }
        applied = {key: value for key, value in given.items() if key not in picking}
        kept = {
            key: [v for v in values if key not in picking or canonical(key, v) == picking[key]] or values[:1]
            for key, values in axes.items()
            if key not in applied and key not in self.tuned
        }
        for point in _product(kept):
            values = self.resolver.resolve(point, applied).values if picking else {}
            if all(values.get(key, wanted) == wanted for key, wanted in picking.items()):
                yield point, applied

    def _job(self, point: Values, applied: Values, grid: Axes) -> Job:
        found: list[Resolved] = [self.resolver.resolve(point, applied, trial) for trial in _product(grid)]
        values, cells = found[0].values, {each.cell.id: each.cell for each in found}
        self.used |= {key for key in values if grid or not key.startswith("tuning.")}
        reported = range(values["seeds.start"], values["seeds.start"] + values["seeds.count"])
        keys = tuple(key for key in grid if key in values)
        if not keys:
            return Job(found[0].cell, (reported,))
        search = Search(
            tuple(cells.values()), keys, *(values[f"tuning.{k}"] for k in ("runs", "metric", "start"))
        )
        if reported.start < search.start + search.runs and search.start < reported.stop:
            raise NoisesweepError(
                f"seeds.start={reported.start} and tuning.start={search.start} would report seeds that the"
                " search uses; move them apart"
            )
        return Job(found[0].cell, (reported,), search)

    def _check_used(self) -> None:
        # Narrowing may leave a study's own key unused.
        written = [self.axes, self.tuned] if self.axes else [self.tuned, *itertools.chain(*self.blocks)]
        for axes in written:
            for key in axes.keys() - self.used:
                section = key.partition(".")[0]
                need = {"tuning": "a tune.* key", "agent": "an agent that has it"}.get(section, "its plugin")
                raise NoisesweepError(
                    f"{self._as_written(axes, key)} is used by no cell of the sweep:"
                    f" it needs {NEEDS.get(key, need)}"
                )
