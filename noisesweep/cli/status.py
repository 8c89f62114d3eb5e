"""List what a store holds."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import zip_longest
from types import ModuleType
from typing import Any, NamedTuple

from noisesweep import engine, noises, seeds
from noisesweep.cli.text import counted, print_table
from noisesweep.config.code import LANGUAGE, version_of
from noisesweep.config.groups import NEUTRAL_PARTS, PACKAGES
from noisesweep.config.plan import Plan, show
from noisesweep.config.settings import column, shipped
from noisesweep.engine.setup import noise_gets_through
from noisesweep.errors import NoisesweepError
from noisesweep.store.chunk import Entry
from noisesweep.store.inspection import faults
from noisesweep.store.store import Store, Stored
from noisesweep.world.recorded import recorded_source

MOST_DIFFERENCES = 3  # rows shown of each version of a map


class Map(NamedTuple):
    name: str
    text: str
    details: str | None


def run(plan: Plan) -> None:
    if any(not word.startswith("experiment=") for word in plan.choosing):
        raise NoisesweepError(
            "status takes only output=; to see what a sweep has stored, add --dry-run to it"
        )
    store = Store(plan.output)
    for fault in faults(store):
        print(fault)
    live = (
        [chunk for chunk in store.chunks(cell) if not chunk.part.shelf.superseded] for cell in store.cells()
    )
    cells = list(filter(None, live))
    if not cells:
        return print(f"{plan.output} holds no runs.")
    maps = [_map_of(store, chunks[0]) for chunks in cells]
    names, notes = _tell_apart(
        zip(maps, (min(c.entry.time for c in chunks) for chunks in cells), strict=True)
    )
    configs = [{**c[0].entry.config, "env.map": names[each]} for c, each in zip(cells, maps, strict=True)]
    keys = dict.fromkeys(["env", "env.map", *(key for config in configs for key in config)])
    values = {key: {show(config[key]) for config in configs if key in config} for key in keys}
    shown = [key for key in keys if len(values[key]) > 1 or key in ("env", "agent", "env.map")]
    if all(config["env.map"] == config["env"] for config in configs):
        shown.remove("env.map")
    rows = [
        _settings(config, shown) | _contents(chunks, each)
        for config, chunks, each in zip(configs, cells, maps, strict=True)
    ]
    print_table(sorted(rows, key=lambda row: list(row.values())))
    if any(row["version"] for row in rows):
        notes.append("Runs of an older version still load and report; a sweep computes them again.")
    common = [f"{key}={min(values[key])}" for key in keys if key not in shown and values[key] != {"-"}]
    notes.append(" ".join(["Wherever they apply:", *(word for word in common if "env.map=" not in word)]))
    print("", *notes, f"{counted(len(rows), 'condition')} in {plan.output}.", sep="\n")


def _settings(config: dict[str, Any], keys: list[str]) -> dict[str, str]:
    """Two keys with one short name, such as agent.beta and noise.beta, keep their full names."""
    short = [column(key) for key in keys]
    return {
        name if short.count(name) == 1 else key: show(config.get(key))
        for key, name in zip(keys, short, strict=True)
    }


def _contents(chunks: list[Stored], world: Map) -> dict[str, str]:
    results, trials = (
        seeds.union(entry.seeds for entry, part, _ in chunks if part.shelf.trials == kind)
        for kind in (False, True)
    )
    entry = chunks[0].entry
    return {
        "runs": f"{seeds.count(results):,}",
        "seeds": seeds.describe(results),
        "trials": f"{seeds.count(trials):,}" if trials else "",
        "version": "older" if _is_older(entry, world) else "",
        "cell": entry.cell,
    }


def _is_older(entry: Entry, world: Map) -> bool:
    now = _revisions(world, entry.config.get("noise.T", 0)) | _part_versions(entry)
    revised = any(entry.origin["revisions"].get(name, 1) != version for name, version in now.items())
    return revised or entry.origin["engine"] != engine.VERSION


def _part_versions(entry: Entry) -> dict[str, int]:
    """Today's, of the parts that computed it. Format 1 does not list them, so its config must tell."""
    modules: dict[str, ModuleType] = {}
    for group, package in PACKAGES.items():
        for name, module in shipped(group).items():
            if "parts" in entry.origin:
                used = f"{package}.{name}" in entry.origin["parts"]
            elif group == "noise":
                used = bool(entry.config.get(module.SETTINGS[0].key(group)))
            else:
                used = entry.config.get(group, NEUTRAL_PARTS.get(group)) == name
            modules |= {f"{package}.{name}": module} if used else {}
    has_noise = bool(entry.config.get("noise")) or any(
        module in noises.BUILT_IN for module in modules.values()
    )
    perception = shipped("perception").get(entry.config.get("perception", ""))
    noisy = entry.origin.get("noisy", noise_gets_through(has_noise, perception))  # older files do not say
    versions = {name: version_of(module, entry.config, noisy) for name, module in modules.items()}
    return versions | ({"language": LANGUAGE} if entry.origin["plugins"] else {})


@cache
def _revisions(world: Map, temperature: float) -> dict[str, int]:
    try:
        return recorded_source(world.text, world.details).versions(temperature)
    except NoisesweepError:  # say, Gymnasium is not installed here
        return {}


def _map_of(store: Store, chunk: Stored) -> Map:
    first = (chunk.entry.seeds[:1],)
    rows = next(store.read("runs", chunk.entry.cell, first, ["map_name", "map", "map_details"]))
    return Map(*rows.to_pylist()[0].values())


def _tell_apart(uses: Iterable[tuple[Map, float]]) -> tuple[dict[Map, str], list[str]]:
    """Number the maps that share a name, as they were first run, and say how they differ."""
    namesakes: dict[str, dict[Map, float]] = defaultdict(dict)
    for each, moment in sorted(uses, key=lambda use: use[1]):
        namesakes[each.name].setdefault(each, moment)
    names, notes = {}, []
    for name, versions in namesakes.items():
        for number, (each, moment) in enumerate(versions.items(), 1):
            names[each] = name if len(versions) == 1 else f"{name} ({number})"
            if len(versions) > 1:
                date = time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
                notes.append(f"{names[each]}, first run on {date}, has {_particulars(each, list(versions))}")
    return names, notes


def _particulars(own: Map, versions: list[Map]) -> str:
    across = zip_longest(*(each.text.splitlines() for each in [own, *versions]))
    rows = [
        f"row {number}: {texts[0]}" if texts[0] else f"no row {number}"
        for number, texts in enumerate(across, 1)
        if len(set(texts)) > 1
    ]
    if len(rows) > MOST_DIFFERENCES:
        rows[MOST_DIFFERENCES:] = [f"{counted(len(rows) - MOST_DIFFERENCES, 'more row')} of its own"]
    if len({each.details for each in versions}) > 1:
        rows.append(own.details or "no legend or changes")
    return "; ".join(rows)
