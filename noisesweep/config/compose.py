"""Turning overrides, and the configs that they name, into a plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from noisesweep import seeds
from noisesweep.config import map_names
from noisesweep.config.cell import Cell
from noisesweep.config.expansion import check_size, product
from noisesweep.config.folders import SUFFIXES, own_groups, user_folders
from noisesweep.config.launch import filled_alike, launch
from noisesweep.config.layering import Layering, sweeper_params
from noisesweep.config.layers import Axes, Values, is_launch
from noisesweep.config.library import Library
from noisesweep.config.overrides import parse_overrides
from noisesweep.config.plan import Job, Plan
from noisesweep.config.report_options import ReportOptions
from noisesweep.config.reporting import words as reporting
from noisesweep.config.reporting.entries import Given, gathered
from noisesweep.config.reporting.fitting import fitted, value_of
from noisesweep.config.reporting.vocabulary import Vocabulary
from noisesweep.config.words import Override, as_words
from noisesweep.errors import NoisesweepError

Folder = str | Path | None


def compose(
    overrides: Sequence[Override],
    config_dir: Folder = None,
    config_name: str | None = None,
    multirun: bool = False,
) -> Plan:
    words, folders, name = as_words(overrides), user_folders(config_dir), _primary_name(config_name)
    of_the_report = [word for word in words if reporting.is_report(reporting.key_of(word))]
    of_the_sweep = [word for word in words if word not in of_the_report]
    typed = parse_overrides(of_the_sweep, folders)
    facts = {
        "hydra.runtime.cwd": str(Path.cwd()),
        "hydra.job.name": "noisesweep",
        "hydra.job.config_name": name,
        "hydra.job.override_dirname": ",".join(
            sorted(w for w in of_the_sweep if not is_launch(w.lstrip("+").partition("=")[0]))
        ),
    }
    names = map_names.MapNames()
    sweeps = [Layering(library, typed, names) for library in _libraries(folders, name, facts, typed, {})]
    check_size(sum(sweep.expansion.size for sweep in sweeps))
    found = [each for sweep in sweeps for each in sweep.expansion.jobs()]
    if names.revised:
        found = [each for sweep in sweeps for each in sweep.expansion.jobs()]
    points = [point for _, point in found]
    first, *others = ((launch(s.library, s.launching, points, multirun), s.study.name) for s in sweeps)
    if any(other != first for other in others):
        raise NoisesweepError(
            "these experiments differ in their study, store or launcher; run them one at a time"
        )
    where = first[0]
    jobs = _distinct([job for job, _ in found])
    layout, report = _report(sweeps, reporting.parse(of_the_report), jobs, points)
    return Plan(
        jobs,
        replace(sweeps[0].study, report=layout),
        where.output,
        where.workers,
        where.slurm,
        tuple(words),
        str(config_dir) if config_dir else None,
        None if name == "config" else name,
        tuple(points),
        report,
    )


def _report(
    sweeps: list[Layering], typed: Values, jobs: Sequence[Job], points: list[Values]
) -> tuple[str | None, ReportOptions]:
    """Its layout and its options. Of several experiments, each lies over those before it."""
    library = sweeps[0].library
    layers: list[Given] = []
    for given in (given for sweep in sweeps for given in sweep.report_keys):
        layers += [given] * all((given.file, given.values) != (each.file, each.values) for each in layers)
    layers.append(Given(typed))
    tree = gathered(layers, lambda key, value: filled_alike(library, key, {key: value}, points))
    known = {key for sweep in sweeps for key in sweep.known}
    vocabulary = Vocabulary(
        jobs, known, lambda: (name for sweep in sweeps for name in sweep.names()), library.folders
    )
    return value_of(tree, "layout"), fitted(tree, vocabulary)


def compose_cell(
    overrides: Sequence[Override], config_dir: Folder = None, config_name: str | None = None
) -> Cell:
    jobs = compose(overrides, config_dir, config_name).jobs
    if len(jobs) > 1 or jobs[0].search:
        raise NoisesweepError("this takes one condition; give each key a single value")
    return jobs[0].cell


def _primary_name(typed: str | None) -> str:
    path = Path(typed or "config")
    if path.name != (typed or "config"):
        raise NoisesweepError(f"--config-name takes no folder: write -cp {path.parent} -cn {path.stem}")
    return path.stem if path.suffix.lower() in SUFFIXES else path.name


def _libraries(folders: list[Path], name: str, facts: Values, axes: Axes, picks: Values) -> Iterator[Library]:
    """One for each choice of experiment, which the command line or `hydra.sweeper.params` may sweep."""
    groups = {"experiment", *own_groups(folders)} - picks.keys()
    swept = {key: values for key, values in axes.items() if key in groups}
    for point in product(swept):
        library = Library(folders, name, picks | point, facts)
        more = {key: values for layer in sweeper_params(library) for key, values in layer.axes.items()}
        if more.keys() & (groups - point.keys()):
            yield from _libraries(folders, name, facts, more, picks | point)
        else:
            yield library


def _distinct(jobs: list[Job]) -> tuple[Job, ...]:
    found: dict[tuple[str, ...], Job] = {}
    for job in jobs:
        key = tuple(cell.id for cell in (job.search.candidates if job.search else [job.cell]))
        if key in found and found[key].cell.world.regions != job.cell.world.regions:
            raise NoisesweepError(
                f"the maps {found[key].cell.map_name} and {job.cell.map_name} differ only in their regions,"
                " so they share their runs; name all the regions in one of them"
            )
        found[key] = replace(job, seeds=seeds.union(found[key].seeds + job.seeds)) if key in found else job
    return tuple(found.values())
