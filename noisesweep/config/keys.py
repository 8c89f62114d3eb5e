"""No key is ever ignored: each must exist, hold a value that it may, and be used."""

import itertools
from contextlib import nullcontext

from noisesweep.config import commas
from noisesweep.config.groups import GROUPS, PACKAGES
from noisesweep.config.interpolation import is_pending
from noisesweep.config.launch import single
from noisesweep.config.layers import CHOSEN, Layer, canonical, is_launch, twin
from noisesweep.config.library import blaming
from noisesweep.config.plan import listed
from noisesweep.config.ranges import interval
from noisesweep.config.reporting.declared import KEYS
from noisesweep.config.resolve import NEEDS, Resolver
from noisesweep.errors import NoisesweepError, one_of


def check_keys(resolver: Resolver, layers: list[Layer]) -> None:
    primary = resolver.library.primary
    floor = [
        Layer({k: [v] for k, v in sheet.values.items() if not is_launch(k)}, sheet.file)
        for sheet in primary.floor
    ]
    for layer in [Layer({group: [name] for group, name in primary.choices.items()}), *layers]:
        for group in layer.axes.keys() & set(GROUPS):
            # Reading a plugin's file makes its keys known.
            for name in itertools.filterfalse(is_pending, layer.axes[group]):
                with blaming(layer.file) if layer.file else nullcontext():
                    resolver.library.option(group, name)
                if group != "protocol":
                    resolver.group_values(group, str(name))
    for layer in floor:
        for group in layer.axes.keys() & set(CHOSEN):
            raise NoisesweepError(
                f"{layer.where}{group} does not belong there; choose it in the defaults list"
            )
    for layer in [*floor, *layers]:
        for key in layer.axes:
            _check_key(layer, key, resolver.known, may_tune=layer not in floor)


def _check_key(layer: Layer, key: str, known: set[str], may_tune: bool) -> None:
    values, tuned = layer.axes[key], may_tune and key.startswith("tune.")
    meant = twin(key) if tuned else key
    if tuned:
        _check_tunable(f"{layer.where}{key}={listed(values)}", meant, known)
    if meant not in known:
        akin = _akin(meant, known | {*CHOSEN, "experiment", *(f"report.{name}" for name in KEYS)})
        raise NoisesweepError(
            f"{layer.where}{key}={listed(values)}: no such key; there are {one_of(meant, akin)}"
        )
    if tuned and meant in layer.axes:
        raise NoisesweepError(f"{layer.where}{meant} is both set and tuned; drop one")
    if key.startswith("tuning."):
        single(layer, key)
    values = values[0] if tuned and len(values) == 1 and isinstance(values[0], list) else values
    if tuned and (span := interval(layer.where + key, values)):
        values = [span.low, span.high]
    for value in values:
        try:
            if not is_pending(value):
                canonical(meant, value, layer.where)
        except NoisesweepError as error:
            hint = (
                f"to sweep, write {key}={listed(value)}"
                if isinstance(value, list)
                else commas.hint(key, values)
            )
            raise NoisesweepError(f"{error}; {hint}" if hint else error) from None


def _check_tunable(word: str, key: str, known: set[str]) -> None:
    tunable = {other for other in known if twin(other) != other and not other.endswith(".code")}
    section, _, name = key.partition(".")
    if key in tunable:
        return
    if others := sorted(twin(other) for other in tunable if other.endswith(f".{name}")):
        raise NoisesweepError(f"{word}: no such key; write {' or '.join(others)}")
    if section not in PACKAGES or name in (*GROUPS, "code"):
        raise NoisesweepError(f"{word} is not allowed: only a setting of the {', '.join(PACKAGES)} is tuned")


def _akin(key: str, known: set[str]) -> set[str]:
    """The keys of its section; failing that those that end like it, or those of no section."""
    section, name = key.split(".")[0], key.split(".")[-1]
    return (
        {other for other in known if other.split(".")[0] == section}
        or {other for other in known if other.endswith(f".{name}")}
        or {other for other in known if "." not in other}
    )


def check_used(used: set[str], beneath: list[Layer], blocks: list[Layer], above: list[Layer]) -> None:
    """A file's key may go unused only where the command line, the last layer, or a study turned from it."""
    *files, typed = above
    narrowed = any(not key.startswith(("tune.", "seeds")) for layer in above for key in layer.axes)
    turned = {_section(key) for layer in (typed, *blocks) for key in layer.axes}
    written = [(layer, key) for layer in (typed, *([] if narrowed else blocks)) for key in layer.axes]
    for layer in (*beneath, *files):
        if layer.file and layer.file.stem != "config":  # which holds defaults for every sweep
            written += [(layer, key) for key in layer.axes if not turned & {"env", _section(key)}]
    for layer, key in written:
        if key not in used and twin(key) not in used:
            meant = twin(key) if key.startswith("tune.") else key
            need = "an agent that has it" if _section(key) == "agent" else "its plugin"
            need += " and test.episodes above 0" * (_section(key) == "test")
            raise NoisesweepError(
                f"{layer.where}{key}={listed(layer.axes[key])} is used by no condition of the sweep:"
                f" it needs {'a tune.* key' if key.startswith('tuning.') else NEEDS.get(meant, need)}"
            )


def _section(key: str) -> str:
    section = (twin(key) if key.startswith("tune.") else key).partition(".")[0]
    return "agent" if section == "tuning" else section
