"""One run in full. None of this is stored, because the seed gives it back exactly."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from noisesweep import limits
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job
from noisesweep.config.settings import SEED
from noisesweep.engine.file_terms import in_file_terms
from noisesweep.engine.notes import asks_if_watched
from noisesweep.engine.simulate import Batch, Stop, simulate
from noisesweep.engine.watching import Vectors, Watch
from noisesweep.errors import NoisesweepError
from noisesweep.rules import Rule
from noisesweep.sweep.cost import check_limits
from noisesweep.world.pomdp import pairs_of

Weights = dict[str, np.ndarray]


class _Run(NamedTuple):
    cell: Cell
    id: str
    seed: int

    def compute(self, traced: int = 1, watch: Watch | None = None) -> Batch:
        """On a thread, since compiled code cannot hear Ctrl-C."""
        if replace(self.cell).id != self.id:
            raise NoisesweepError("a file that a plugin reads has changed since this replay; replay again")
        stop, seeds = Stop(), range(self.seed, self.seed + 1)
        with ThreadPoolExecutor(1) as pool:
            try:
                batch = pool.submit(simulate, self.cell.setup, seeds, stop, traced, watch=watch).result()
            finally:
                stop.set()
        return in_file_terms(self.cell.world, batch)


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """What a run has learned by the end of its training."""

    weights: Weights
    """The agent's arrays after training, by their names in its `state`, such as `w`, or `W` and `v`."""
    values: np.ndarray
    """Action values after training, as seen without noise: by state (a POMDP's by observation) and action."""
    path: np.ndarray
    """The states of the greedy rollout that follows training."""


@dataclass(frozen=True, eq=False, repr=False)
class Replay(Trained):
    """One run in full, as `noisesweep.replay` returns it.

    The arrays with a vector for each step have the rows of `trajectory`. Each is computed when it is first
    read, and refused if it would take over 1 GiB.
    """

    trajectory: pd.DataFrame
    """A row for each step, indexed by its number from 0: `episode`, `state`, `action`, `next`, `reward`, the
    action values `q0`, `q1`, …, and `noisy_reward`, `td_error` and `reward_error`."""
    occupancy: np.ndarray
    """By state, how many steps were taken from it in all of training."""
    checkpoints: pd.DataFrame
    """The `episode`, `step` and `epsilon` of each checkpoint."""
    checkpoint_weights: Sequence[Weights]
    """The `weights` at each checkpoint. They are computed when read, as many at a time as fit in 1 GiB."""
    _run: _Run
    _steps: range  # those of `trajectory`, which is the user's to change

    @cached_property
    def sensed(self) -> np.ndarray:
        """By step and feature, what the senses got at `state`: its encoding, with the noise."""
        return self._vectors(Vectors.SENSED)

    @cached_property
    def observations(self) -> np.ndarray:
        """By step and feature, what perception made of that, which the agent acted on."""
        return self._vectors(Vectors.OBSERVATIONS)

    @cached_property
    def next_sensed(self) -> np.ndarray:
        """As `sensed`, at `next`. Only here is an episode's last state seen."""
        return self._vectors(Vectors.NEXT_SENSED)

    @cached_property
    def next_observations(self) -> np.ndarray:
        """As `observations`, at `next`."""
        return self._vectors(Vectors.NEXT_OBSERVATIONS)

    @cached_property
    def feature_errors(self) -> np.ndarray:
        """By step and feature, the TD error of the successor features. NaN for an agent that notes none."""
        return self._vectors(Vectors.FEATURE_ERRORS)

    @property
    def occupancy_map(self) -> np.ndarray:
        """`occupancy` by row and column of the map, with NaN for walls."""
        return self.on_map(self.occupancy)

    def on_map(self, by_state: ArrayLike) -> np.ndarray:
        """Lay out an array whose first axis is the state by row and column, with NaN for lasting walls."""
        grids, numbers = self._run.cell.world.source.grids, np.array(by_state, float)
        if not grids:
            raise NoisesweepError("this world is not drawn as a map, so its states have no rows and columns")
        if numbers.shape[:1] != self.occupancy.shape:
            raise NoisesweepError(
                f"on_map needs a first axis of {len(self.occupancy):,} states, not the shape {numbers.shape}"
            )
        numbers[np.all([grid.where("wall") for grid in grids], axis=0)] = np.nan
        return numbers.reshape(*grids[0].shape, *numbers.shape[1:])

    def __repr__(self) -> str:
        kept = f"{len(self.trajectory):,} of its {self.occupancy.sum():,} steps"
        return f"<Replay of agent={self._run.cell['agent']}, seed {self._run.seed}, with {kept}>"

    def _vectors(self, kind: Vectors) -> np.ndarray:
        steps, length = self._steps, kind.length(self._run.cell.setup)
        if len(steps) > (most := limits.BYTES_PER_RUN // (8 * length)):
            raise NoisesweepError(
                f"{kind.name.lower()} would take over {limits.BYTES_PER_RUN // 2**30} GiB, for {len(steps):,}"
                f" steps of {length:,} features; replay with max_steps={most} or fewer, from any first_step"
            )
        self._run.compute(len(steps), watch := Watch(steps.start, kind, last_step=steps.stop))
        return watch.rows


@dataclass
class _CheckpointWeights(Sequence[Weights]):
    run: _Run
    steps: list[int]
    at_once: int
    held: dict[int, Weights] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<the weights at {len(self)} checkpoints>"

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(wanted := range(len(self))[index], range):
            return [self[each] for each in wanted]
        if wanted not in self.held:
            self.held.clear()
            near = range(len(self))[wanted - wanted % self.at_once :][: self.at_once]
            watch = Watch(checkpoints=near, last_step=self.steps[near[-1]])
            batch = self.run.compute(watch=watch)
            self.held = dict(zip(near, map(batch.agent_state, watch.blocks), strict=True))
        return self.held[wanted]


def _checked(cell: Cell, seed: int) -> _Run:
    check_limits([Job(cell, ())])
    return _Run(cell, cell.id, _whole("seed", seed, SEED))


def _whole(name: str, number: Any, rule: Rule) -> int:
    return rule.check(name, number.item() if isinstance(number, np.generic) else number)


def _trained(batch: Batch) -> Trained:
    return Trained(
        batch.agent_state(), batch.values, batch.paths[0, : abs(batch.summaries[0]["rollout"]) + 1]
    )


def _outcome(batch: Batch) -> bytes:
    return b"".join(part.tobytes() for part in (batch.summaries, batch.curves, batch.values))


def replay_run(cell: Cell, seed: int) -> Trained:
    """With the sweep's own kernel, so nothing is compiled."""
    return _trained(_checked(cell, seed).compute())


def watch_run(cell: Cell, seed: int, first_step: int, max_steps: int) -> Replay:
    run, watch = _checked(cell, seed), Watch(_whole("first_step", first_step, Rule(int, 0, limits.STEPS)))
    batch = run.compute(_whole("max_steps", max_steps, Rule(int, 1, limits.REPLAYED_STEPS)), watch)
    if asks_if_watched(agent := cell.setup.agent) and _outcome(batch) != _outcome(run.compute()):
        raise NoisesweepError(
            f"{agent.module.__file__}: the code under watched(me) changes the run; it may only note errors"
        )
    total, occupancy = int(batch.summaries[0]["steps"]), watch.visits
    if not (steps := range(watch.skipped, total)[: len(batch.trace)]):
        raise NoisesweepError(f"first_step={watch.skipped} is past the end of this run of {total:,} steps")
    trajectory = pd.DataFrame(batch.trace[: len(steps)], steps)
    if pairs := pairs_of(cell.world.source):
        trajectory.insert(2, "observation", pairs.observation[trajectory["state"]])
        trajectory[["state", "next"]] = pairs.hidden[trajectory[["state", "next"]]]
        occupancy = np.bincount(pairs.hidden, occupancy, pairs.states).astype(int)
    values = pd.DataFrame(batch.traced_values[: len(steps)], steps).add_prefix("q")
    checkpoints = pd.DataFrame(batch.checkpoints[0])
    at_once = max(1, limits.BYTES_PER_RUN // (2 * batch.plan.bytes))  # each is held packed and unpacked
    return Replay(
        **vars(_trained(batch)),
        trajectory=pd.concat([trajectory, values, pd.DataFrame(watch.signals[: len(steps)], steps)], axis=1),
        occupancy=occupancy,
        checkpoints=checkpoints,
        checkpoint_weights=_CheckpointWeights(run, checkpoints["step"].tolist(), at_once),
        _run=run,
        _steps=steps,
    )
