"""The keys that say where a sweep runs and is kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noisesweep.config import hydra_forms
from noisesweep.config.folders import typed_path
from noisesweep.config.interpolation import is_pending
from noisesweep.config.layers import STORE_KEYS, Layer, Values, is_launch, merged, within
from noisesweep.config.library import Library
from noisesweep.config.plan import listed, show
from noisesweep.config.settings import LAUNCH_RULES, LAUNCHER_RULES
from noisesweep.errors import NoisesweepError, one_of
from noisesweep.rules import TEXT, Rule

LAUNCHERS = Rule(str, choices=tuple(LAUNCHER_RULES))
MODES = Rule(str, choices=("RUN", "MULTIRUN"), optional=True)


@dataclass(frozen=True)
class Launch:
    output: Path
    workers: int | None
    slurm: Values | None


def single(layer: Layer, key: str) -> Any:
    if len(values := layer.axes[key]) > 1:
        raise NoisesweepError(f"{layer.where}{key}={listed(values)} is not allowed: it takes one value")
    return values[0]


def launch_values(layer: Layer) -> Values:
    values = {key: single(layer, key) for key in layer.axes if is_launch(key)}
    for key, value in values.items():
        hydra_forms.check(key, value, layer.where)
    return values


def launch(library: Library, layers: list[Values], points: list[Values], multirun: bool) -> Launch:
    """`layers` has the weakest first, and ends with the command line's."""
    values = merged(layers)
    mode = MODES.check("hydra.mode", values.get("hydra.mode"))
    several = multirun or mode == "MULTIRUN" or len(points) > 1
    store = next(keys for layer in reversed(layers) if (keys := [k for k in STORE_KEYS if k in layer]))
    if {"hydra.sweep.dir", "hydra.run.dir"} <= set(store):
        store.remove("hydra.run.dir" if several else "hydra.sweep.dir")
    values["hydra.runtime.output_dir"] = f"${{{store[-1]}}}"

    def filled(key: str) -> Any:
        return filled_alike(library, key, values, points)

    folders = {typed_path(TEXT.check(key, filled(key))) for key in store}
    if len(folders) > 1:
        raise NoisesweepError(
            " and ".join(f"{key}={values[key]}" for key in store) + " both name the store; set one"
        )
    workers = LAUNCH_RULES["workers"].check("workers", filled("workers"))
    name = values.get("hydra/launcher") or "joblib"
    option = library.option("hydra/launcher", name)
    own = library.section(option, "hydra.launcher", prefix="hydra.launcher.")
    target = LAUNCHERS.check(f"{option.file}: _target_", own.pop("hydra.launcher._target_", None))
    rules = LAUNCHER_RULES[target]
    values = merged([own, values])
    settings = {short: filled(f"hydra.launcher.{short}") for short in within(values, "hydra.launcher", name)}
    # Choosing another launcher sets aside what the layers beneath say of theirs.
    chosen_at = max((index for index, layer in enumerate(layers) if "hydra/launcher" in layer), default=0)
    binding = merged([own, *layers[chosen_at:]])
    for short in settings.keys() - rules.keys():
        key = f"hydra.launcher.{short}"
        if key in binding or not any(short in others for others in LAUNCHER_RULES.values()):
            where = f"{option.file}: " * (key in own)
            raise NoisesweepError(
                f"{where}{key}={show(values[key])}: no such key; {name} has {one_of(short, rules)}"
            )
    settings = {
        short: rule.check(f"hydra.launcher.{short}", settings.get(short)) for short, rule in rules.items()
    }
    if target == "joblib" and settings["n_jobs"] != -1 and "workers" not in layers[-1]:
        workers = LAUNCH_RULES["workers"].check("workers", settings["n_jobs"])
    return Launch(folders.pop(), workers, settings if target == "slurm" else None)


def filled_alike(library: Library, key: str, values: Values, points: list[Values]) -> Any:
    """The one value that a key has at every point."""
    if not is_pending(values[key]):
        return values[key]
    first, *others = (library.interpolator.fill(key, point | values) for point in points)
    if any(other != first for other in others):
        raise NoisesweepError(f"{key}={values[key]} differs between conditions, but a sweep has only one")
    return first
