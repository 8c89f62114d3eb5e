"""A part as a record: its settings, its state and its hooks, each checked against what the engine needs."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import numpy as np

from noisesweep import plugin
from noisesweep.engine.setup import Part, Setup
from noisesweep.errors import NoisesweepError
from noisesweep.hooks import PROTOCOLS
from noisesweep.kernels.fingerprints import fingerprint
from noisesweep.kernels.layout import Blank, Record, Repeated
from noisesweep.kernels.random import Purpose
from noisesweep.sizes import Settings, Sizes
from noisesweep.world.pomdp import pairs_of

Hooks = dict[str, Callable[..., Any]]

PURPOSES = {
    "noise": Purpose.NOISE_PLUGIN,
    "perception": Purpose.PERCEPTION,
    "agent": Purpose.AGENT,
    "policy": Purpose.POLICY,
}
NUMBERS = {np.dtype(name) for name in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split()}  # noqa: SIM905


def defined_at(function: Any) -> str:
    return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


@cache
def hooks_of(group: str, module: ModuleType) -> Hooks:
    """Every function of the group's protocol: the module's own, or the default."""
    found = {}
    for name, default in inspect.getmembers(PROTOCOLS[group], inspect.isfunction):
        if not name.startswith("_"):
            parameters = list(inspect.signature(default).parameters)
            own = getattr(module, name, default)  # `import *` brings the agent's `choose`, which is no hook
            hook = found[name] = default if own is getattr(plugin, name, None) else own
            if not inspect.isfunction(hook) or getattr(hook, "__isabstractmethod__", False):
                raise NoisesweepError(
                    f"{module.__file__}: the function {name}({', '.join(parameters)}) is missing"
                )
            if hook.__code__.co_argcount != len(parameters):
                raise NoisesweepError(f"{defined_at(hook)}: {name} must take ({', '.join(parameters)})")
    return found


def compiled_hooks(part: Part) -> Hooks:
    hooks = hooks_of(part.group, part.module)
    return {name: hook for name, hook in hooks.items() if name not in ("state", "features", "encode")}


def sizes_for(part: Part, setup: Setup, features: int) -> Sizes:
    source, one_hot = setup.world.source, bool(setup.encoding.declares("IDENTITY"))
    if part.group == "agent":
        pairs, filtered = pairs_of(source), bool(setup.perception.declares("POSTERIOR"))
        one_hot = filtered or (one_hot and features == (pairs.observations if pairs else source.states))
    return Sizes(
        features,
        source.actions,
        source.states,
        Settings(part.settings),
        PURPOSES[part.group] if part.is_plugin else part.declares("PURPOSE") or PURPOSES[part.group],
        one_hot=one_hot,
        noisy=setup.is_noisy,
        tabular=setup.tabular,
        ordinal=bool(setup.policy.declares("ORDINAL")) and not setup.optimism,
        grids=source.grids if part.group == "noise" else None,
    )


def record_of(part: Part, sizes: Sizes, given: Mapping[str, Any] | None = None) -> Record:
    """`given` are fields that the engine keeps in it."""
    hooks, state = compiled_hooks(part), hooks_of(part.group, part.module)["state"]
    before = list(map(fingerprint, hooks.values()))
    own, fields = state(sizes), {**part.settings, **(given or {})}
    problem = _fault_in_state(own, {*fields, *hooks})
    if part.is_plugin and before != list(map(fingerprint.__wrapped__, hooks.values())):
        problem = "state changes a global that a hook reads; return the value in its dict instead"
    if problem:
        raise NoisesweepError(f"{defined_at(state)}: {problem}")
    return Record(fields | own, hooks)


def _fault_in_state(own: Any, taken: set[str]) -> str | None:
    if not isinstance(own, dict):
        return "state must return a dict of arrays and numbers"
    earlier: dict[str, Any] = {}
    for name, value in own.items():
        if name in taken:
            return f"the name {name} is taken by a setting or a hook"
        if not isinstance(value, Record | Blank | Repeated) and np.asarray(value).dtype not in NUMBERS:
            return f"{name} must be a number or an array of numbers"
        for other in (other for other, twin in earlier.items() if _is_shared(value, twin)):
            return f"{other} and {name} are one array; make each its own"
        earlier[name] = value
    streams = [value for value in own.values() if isinstance(value, Record) and value.role == "stream"]
    return "two streams would give the same numbers; draw from one" if len(streams) > 1 else None


def _is_shared(value: Any, other: Any) -> bool:
    if isinstance(value, np.ndarray) and isinstance(other, np.ndarray):
        return np.shares_memory(value, other)
    return value is other and isinstance(value, Record | Blank | Repeated)


def clean_features(setup: Setup) -> np.ndarray | None:
    """By phase, state and feature; None for the one-hot."""
    part = setup.encoding
    if setup.encodes_state:
        return None
    source: Any = setup.world.source  # hashable, which its protocol cannot say
    features = _encoded(_Encoding(part), source, len(setup.world.conditions))
    for noise in setup.noises:
        most = noise.declares("NEEDS_RATES")
        if most and not 0 <= (rate := min(features.min(), 0) or features.max()) <= most:
            key = f"noise.{next(iter(noise.settings))}"
            raise NoisesweepError(
                f"{key} takes features to be rates, from 0 to {most:,}, but the encoding gives {rate:g}"
            )
    return features


class _Encoding:
    """A part as a key: a file's content counts by its identity."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.key = part.module, *(id(v) if isinstance(v, np.ndarray) else v for v in part.settings.values())

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Encoding) and self.key == other.key


@lru_cache(maxsize=8)
def _encoded(encoding: _Encoding, source: Any, count: int) -> np.ndarray:
    part = encoding.part
    encode = hooks_of(part.group, part.module)["encode"]
    pairs = pairs_of(source)  # of a POMDP, it is the observations that are encoded
    rows, each = (pairs.observations, "observations, with none yet,") if pairs else (source.states, "states")
    sizes = Sizes(rows, source.actions, rows, Settings(part.settings), grids=source.grids)
    phases = [np.asarray(encode(replace(sizes, phase=phase))) for phase in range(count)]
    for matrix in phases:
        shaped = matrix.ndim == 2 and matrix.size and matrix.shape == (rows, *phases[0].shape[1:])
        if not (shaped and matrix.dtype in NUMBERS and np.isfinite(matrix).all()):
            raise NoisesweepError(
                f"{defined_at(encode)}: encode must return finite numbers, in a row for each of the"
                f" {rows:,} {each} and as many columns in every phase; it gave shape {matrix.shape}"
            )
    return np.array([matrix[pairs.observation] for matrix in phases] if pairs else phases, float)
