"""List the sweeps that a store holds, each with the command for its report."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from noisesweep import seeds
from noisesweep.cli.text import MOST_ROWS
from noisesweep.config.plan import Plan, listed
from noisesweep.digits import counted
from noisesweep.store.chunk import Entry
from noisesweep.store.log import Logged, logged
from noisesweep.store.store import Store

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
    keys = dict.fromkeys(key for entry in entries for key in entry.config)
    values = {key: list(dict.fromkeys(e.config[key] for e in entries if key in e.config)) for key in keys}
    shown = (key for key in keys if len(values[key]) > 1 or key in ("env", "agent"))
    yield "  " + " ".join(f"{key}={listed(values[key])}" for key in shown)
    yield "For a report, add the keys of its sweep to this command. `noisesweep status` lists them all."
