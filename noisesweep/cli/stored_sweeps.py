"""List the sweeps that a store holds, each with the command for its report."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from noisesweep import seeds
from noisesweep.cli.text import MOST_ROWS
from noisesweep.config.cell import Cell
from noisesweep.config.compose import compose
from noisesweep.config.folders import options, user_folders
from noisesweep.config.library import Library
from noisesweep.config.plan import Job, Plan, listed
from noisesweep.config.settings import SETTINGS
from noisesweep.digits import counted
from noisesweep.errors import NoisesweepError
from noisesweep.store.chunk import Entry
from noisesweep.store.log import Logged, logged
from noisesweep.store.store import Store
from noisesweep.sweep.run import is_stored

Held = dict[str, seeds.Seeds]  # by cell


def lines(plan: Plan) -> list[str]:
    """`plan` names only the store. There are none if that holds no runs."""
    parts = Store(plan.output).parts
    entries = [entry for part in parts if not part.shelf.trials for entry in part.entries]
    held: Held = {}
    for entry in entries:
        held[entry.cell] = seeds.union([*held.get(entry.cell, ()), entry.seeds])
    log = [sweep for sweep in logged(plan.output) if _stored(sweep, held)]
    latest = {(s.folder, s.config_dir, s.config_name, *sorted(s.overrides)): s for s in log}
    sweeps = sorted(latest.values(), key=lambda sweep: sweep.moment)
    found = [f"{plan.output} holds {counted(len(sweeps), 'sweep')}, the latest last:"] * bool(sweeps)
    if len(sweeps) > MOST_ROWS:
        found.append(f"({len(sweeps) - MOST_ROWS:,} earlier, in {plan.output / 'sweeps'})")
    found += [line for sweep in sweeps[-MOST_ROWS:] for line in _described(sweep, held, plan)]
    known = {cell for sweep in log for cell in sweep.cells}
    live = (entry for part in parts if not any(part.shelf) for entry in part.entries)
    if others := {entry.cell: entry for entry in live if entry.cell not in known}:
        found += [""] * bool(found) + list(_unlogged(list(others.values()), held, plan))
    return found


def _stored(sweep: Logged, held: Held) -> int:
    return sum(seeds.count(seeds.intersect(own, held.get(cell, ()))) for cell, own in sweep.ranges.items())


def _described(sweep: Logged, held: Held, plan: Plan) -> Iterator[str]:
    elsewhere = Path(sweep.folder) != Path.cwd() and Path(sweep.folder).is_dir()
    again = replace(
        plan,
        overrides=tuple(sweep.overrides),
        output=plan.output.resolve() if elsewhere else plan.output,
        config_dir=sweep.config_dir,
        config_name=sweep.config_name,
    )
    stored = _stored(sweep, held)
    runs = f"{stored:,} of " * (stored < sweep.runs) + counted(sweep.runs, "run")
    yield ""
    yield f"{sweep.moment:%Y-%m-%d %H:%M}  {sweep.name}: {counted(sweep.conditions, 'condition')}, {runs}"
    if elsewhere:
        yield f"  From the folder {sweep.folder}:"
    if stored < sweep.runs:
        yield f"  {again.command()}"
    yield f"  {again.command('noisesweep.report')}"


def _unlogged(entries: list[Entry], held: Held, plan: Plan) -> Iterator[str]:
    runs = sum(seeds.count(held[entry.cell]) for entry in entries)
    yield (
        f"{plan.output} holds {counted(runs, 'run')} of {counted(len(entries), 'condition')}"
        " from sweeps that it has no log of, such as those of version 0.1.0:"
    )
    left = {entry.lineage for entry in entries}
    for study in _studies_among({cell.partition("-")[0] for cell in held}, plan):
        own = {cell.lineage for job in study.jobs for cell in _cells(job)}
        if any(entry.lineage in own for entry in entries) and is_stored(study):
            yield f"  {study.command('noisesweep.report')}"
            left -= own
    if not (entries := [entry for entry in entries if entry.lineage in left]):
        return
    keys = dict.fromkeys(key for entry in entries for key in entry.config)
    values = {key: list(dict.fromkeys(e.config[key] for e in entries if key in e.config)) for key in keys}
    usual = {key: [setting.default] for key, setting in SETTINGS.items()} | {"env.map": values["env"]}
    usual |= {
        group: [name] for group, name in Library([]).primary.choices.items() if group not in ("env", "agent")
    }
    shown = (key for key in keys if values[key] != usual.get(key))
    yield "  " + " ".join(f"{key}={listed(values[key])}" for key in shown)
    yield "For a report, add the keys of its sweep to this command. `noisesweep status` lists them all."


def _cells(job: Job) -> tuple[Cell, ...]:
    return job.search.candidates if job.search else (job.cell,)


def _studies_among(lineages: set[str], plan: Plan) -> list[Plan]:
    """Those that have runs of every condition, whatever their seeds."""
    found = []
    for name in options("study", user_folders(plan.config_dir)):
        with suppress(NoisesweepError):
            study = compose([f"study={name}", *plan.overrides], plan.config_dir)
            if all(any(cell.lineage in lineages for cell in _cells(job)) for job in study.jobs):
                found.append(study)
    return found
