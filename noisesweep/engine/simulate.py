"""The engine's front door: train seeds of a cell, replay one, or roll out a fixed policy."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from noisesweep.engine import loops
from noisesweep.engine.assembly import allocate_outputs, new_run, run_plan
from noisesweep.engine.faults import blaming
from noisesweep.engine.masking import masking_agent
from noisesweep.engine.senses import tabular_senses
from noisesweep.engine.setup import Budget, Setup
from noisesweep.engine.unpacking import arrays_of
from noisesweep.engine.watching import UNWATCHED, Watch, watched
from noisesweep.kernels.cache import Kernel
from noisesweep.kernels.layout import LINE, Record, allocate, paths
from noisesweep.kernels.packing import Plan
from noisesweep.world.world import World

CACHE_BYTES = 52 * 1024  # runs go abreast while what they touch fits in about this
SCATTERED_BYTES = 2**22  # or up to this, if a step touches little of it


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
    scores: np.ndarray
    tallies: np.ndarray  # of a test's episodes: those that ended at each goal, then those of each region
    curves: np.ndarray
    checkpoints: np.ndarray
    greedy: np.ndarray  # by run, checkpoint and state
    paths: np.ndarray  # a run's first |rollout| + 1 entries are the states of its evaluation
    trace: np.ndarray
    traced_values: np.ndarray
    values: np.ndarray  # of a traced run after training, by state and action
    plan: Plan
    block: np.ndarray
    seconds: float  # that training took

    def agent_state(self, block: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """The arrays of the agent of a traced run: after training, or in a watch's copy of the run."""
        held = arrays_of(self.plan, self.block if block is None else block, "agent")
        return {name: array for name, array in held.items() if array.ndim}


def kernels_of(setup: Setup) -> tuple[Kernel, Kernel]:
    """The training kernel for worlds of any size, and the faster one for this size alone."""
    with blaming(setup.plugins):
        return _kernels(run_plan(setup, 0, allocate_outputs(setup, 0), Stop().flag))


def _kernels(plan: Plan) -> tuple[Kernel, Kernel]:
    return Kernel(loops.train, plan.layout), Kernel(loops.train, plan.layout, tuple(plan.sizes))


def simulate(
    setup: Setup,
    seeds: range,
    stop: Stop | None = None,
    traced: int = 0,
    specialise: bool = False,
    watch: Watch | None = None,
) -> Batch:
    """Train and evaluate each seed.

    With one seed, `traced` keeps so many steps, and the weights. A `watch` is filled with more of them.
    """
    with blaming(setup.plugins):
        outputs = allocate_outputs(setup, len(seeds), traced)
        setup, watcher = (watched(setup), watch.record(setup, traced)) if watch else (setup, UNWATCHED)
        plan = run_plan(setup, seeds.start, outputs, (Stop() if stop is None else stop).flag, watcher)
        train = _chosen(*_kernels(plan), specialise).load(plan, label(setup))
        began = time.perf_counter()
        stride = plan.bytes | LINE  # an odd number of lines spreads the runs over the cache's sets
        template, abreast = plan.pack(), min(len(seeds), _abreast(plan, setup.tabular))
        arena, snapshot = allocate(abreast * stride), allocate(plan.bytes if traced else 0)
        plan.view(template, "snapshot")[...] = snapshot.ctypes.data
        if watch:
            watch.make_room(plan.view(template, "watcher"), plan.bytes)
        train(template.ctypes.data, arena.ctypes.data, stride, abreast, len(seeds))
        return Batch(**outputs, plan=plan, block=snapshot, seconds=time.perf_counter() - began)


def _chosen(general: Kernel, special: Kernel, specialise: bool) -> Kernel:
    """Both give the same bits, so while one thread compiles the faster, others go on with what there is."""
    if special.stored() or (specialise and not (special.is_being_built and general.stored())):
        return special
    return general


def _abreast(plan: Plan, tabular: bool) -> int:
    """A stream is mostly its buffer of normal numbers, which only the sensor keeps using."""
    idle = len(list(paths(plan.layout, "stream"))) - (not tabular)
    touched = plan.bytes - idle * plan.layout.fields["start"][1].size
    fewest = 4 if tabular and plan.bytes < SCATTERED_BYTES else 1
    return max(fewest, min(16 if tabular else 4, CACHE_BYTES // touched))


def label(setup: Setup) -> str:
    path = ("tabular" if setup.tabular else "linear") + ", for replays" * setup.watched
    return f"{Path(str(setup.agent.module.__file__)).stem} ({path})"


def roll_out(world: World, policy: np.ndarray, rollouts: int, limit: int = 500, seed: int = 0) -> np.ndarray:
    """Sampled passage times of the likeliest actions of a policy; NaN where no goal came in time."""
    table = masking_agent(Record({"w": np.asarray(policy, float).T}, {"values": _look_up}), world)
    parts = {"senses": tabular_senses(world.source.states), "agent": table, "watcher": UNWATCHED}
    budget, times = Budget(world, 0.0, 0.0, None, 1, None, 1, limit), np.zeros(rollouts)
    run = new_run(budget, parts, seed, allocate_outputs(budget, 1) | {"values": times}, Stop().flag)
    plan = Plan(Record(vars(run)), {world.source.states}, {world.source.actions})
    block = plan.pack()
    Kernel(loops.evaluate, plan.layout).load(plan)(block.ctypes.data, rollouts)
    return np.where(times > 0, times, np.nan)


def _look_up(me: Any, o: Any) -> Any:
    return me.w @ o
