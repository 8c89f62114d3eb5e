"""The engine's front door: train seeds of a cell, replay one, or roll out a fixed policy."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from noisesweep.agents import q
from noisesweep.engine import loops
from noisesweep.engine.assembly import agent_record, allocate_outputs, run_record
from noisesweep.engine.compiling import cached_kernel
from noisesweep.engine.faults import blaming
from noisesweep.engine.setup import Part, Setup
from noisesweep.kernels import matrices
from noisesweep.kernels.layout import LINE, Region, allocate, offsets, pack, view
from noisesweep.observation import raw, sensor
from noisesweep.world.world import World

CACHE_BYTES = 52 * 1024  # runs go abreast while what they touch fits in about this


@dataclass
class Stop:
    """A flag that ends every kernel holding it within a few steps."""

    flag: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))

    def set(self) -> None:
        self.flag[0] = 1

    def __bool__(self) -> bool:
        return bool(self.flag[0])


@dataclass
class Batch:
    """Results by run; `recording` gives the fields. Worthless if the kernel was stopped."""

    summaries: np.ndarray
    curves: np.ndarray
    checkpoints: np.ndarray
    greedy: np.ndarray  # by run, checkpoint and state
    paths: np.ndarray  # a run's first |rollout| + 1 entries are the states of its evaluation
    trace: np.ndarray
    traced_values: np.ndarray
    values: np.ndarray  # of a traced run after training, by state and action
    layout: Region
    block: np.ndarray

    def agent_state(self) -> dict[str, np.ndarray]:
        """The arrays of the agent of a traced run, after training."""
        offset, kind = self.layout.fields["agent"]
        arrays = {}
        for name, value in view(kind, self.block, offset).items():
            if getattr(kind.fields[name][1], "role", "") == "matrices":
                arrays[name] = matrices.to_array(value)
            elif not isinstance(value, dict) and value.ndim:
                arrays[name] = value.copy()
        return arrays


def simulate(setup: Setup, seeds: range, stop: Stop | None = None, traced: int = 0) -> Batch:
    """Train and evaluate each seed. With one seed, `traced` keeps so many steps, and the weights."""
    with blaming(setup.plugins):
        return _simulate(setup, seeds, Stop() if stop is None else stop, traced)


def _simulate(setup: Setup, seeds: range, stop: Stop, traced: int) -> Batch:
    outputs = allocate_outputs(setup, len(seeds), traced)
    record = run_record(setup, agent_record(setup), seeds.start, outputs, stop.flag)
    layout, template = pack(record)
    stride = layout.size | LINE  # an odd number of lines spreads the runs over the cache's sets
    abreast = min(len(seeds), _abreast(layout, setup.tabular))
    arena = allocate(abreast * stride)
    snapshot = allocate(layout.size if traced else 0)
    view(layout, template)["snapshot"][...] = snapshot.ctypes.data
    kernel = cached_kernel(loops.train, layout, _label(setup))
    kernel(template.ctypes.data, arena.ctypes.data, stride, abreast, len(seeds))
    return Batch(**outputs, layout=layout, block=snapshot)


def _abreast(layout: Region, tabular: bool) -> int:
    """A stream is mostly its buffer of normal numbers, which only the sensor keeps using."""
    idle = len(list(offsets(layout, "stream"))) - (not tabular)
    touched = layout.size - idle * layout.fields["start"][1].size
    return max(1, min(16 if tabular else 4, CACHE_BYTES // touched))


def _label(setup: Setup) -> str:
    name = Path(str(setup.agent.module.__file__)).stem
    return f"{name} for {setup.world.source.states} {'states' if setup.tabular else 'features'}"


def roll_out(world: World, policy: np.ndarray, rollouts: int, limit: int = 500, seed: int = 0) -> np.ndarray:
    """Sampled passage times of the likeliest actions of a policy; NaN where no goal came in time."""
    quiet = Part(sensor, {"sigma": 0.0, "dropout": 0.0})
    fixed = Part(q, {})
    setup = Setup(world, fixed, quiet, None, Part(raw, {}), 0.0, None, 1, None, 1, limit)
    agent = agent_record(setup)
    agent = replace(agent, fields={**agent.fields, "w": np.asarray(policy, float).T})
    record = run_record(setup, agent, seed, allocate_outputs(setup, 1), Stop().flag)
    layout, template = pack(record)
    times = np.zeros(rollouts)
    cached_kernel(loops.evaluate, layout, "the rollouts")(template.ctypes.data, times)
    return np.where(times > 0, times, np.nan)
