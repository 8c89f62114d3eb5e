"""What a part is told before a run: its settings, and as much of the world as it may know."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from noisesweep import limits
from noisesweep.errors import NoisesweepError
from noisesweep.kernels.layout import Blank, Record, Repeated, Slot
from noisesweep.kernels.random import Purpose, stream

if TYPE_CHECKING:
    import numpy as np

    from noisesweep.world.grid import Grid
    from noisesweep.world.pomdp import Pairs
    from noisesweep.world.table import Task


class Settings:
    """A part's settings as attributes, under the names that `me` has for them."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"no setting {name!r} among {', '.join(vars(self))}")


class Truth(NamedTuple):
    """What only a perception that declares itself `PRIVILEGED` is told."""

    task: Task
    features: np.ndarray | None  # by phase, state and feature; None for the one-hot
    sigma: list[float]  # by phase
    spikes: list[float]
    pairs: Pairs | None = None  # for a POMDP, what the task's states stand for


@dataclass(frozen=True)
class Sizes:
    """A part's `settings`, the number of `features` that it gets, and the world's `actions` and `states`."""

    features: int  # of what the part is handed
    actions: int
    states: int
    settings: Settings
    purpose: Purpose = Purpose.AGENT
    one_hot: bool = True  # whether the encoding, or for an agent its input, has one feature for each state
    noisy: bool = False  # whether observation noise reaches the agent unfiltered
    tabular: bool = False  # whether the agent sees that with no noise
    ordinal: bool = True  # whether the policy heeds only the order of action values, and they start at 0
    phase: int = 0
    grids: tuple[Grid, ...] | None = None
    truth: Truth | None = None

    @property
    def maps(self) -> tuple[Grid, ...]:
        """The map in each phase of the task."""
        if self.grids is None:
            raise AttributeError("only an encoding or a noise may see the map")
        if not self.grids:
            raise NoisesweepError("this encoding or noise needs a world that is drawn as a map")
        return self.grids

    @property
    def map(self) -> Grid:
        """For an encoding, that of the phase to encode; for a noise, the first."""
        return self.maps[self.phase]

    def require_room(self, features: int) -> None:
        """For an encoding to call before it builds a large matrix."""
        if 8 * features * self.states * len(self.grids or [None]) > limits.BYTES_PER_RUN:
            raise NoisesweepError(
                f"{features:,} features on {self.states:,} states need over"
                f" {limits.BYTES_PER_RUN // 2**30} GiB; use fewer, or draw a smaller map"
            )

    def stream(self) -> Record:
        """This part's own random numbers. Declare at most one."""
        return stream(self.purpose)

    def observations(self, count: int) -> Repeated | Blank:
        """Room to remember observations, one number each where they are one-hot. It starts as zeros."""
        return Repeated(Slot(self.features), count) if self.tabular else Blank((count, self.features))

    def traces(self, count: int) -> Repeated | Blank:
        """Rows of zeros. Where observations are one-hot, only their live entries cost time."""
        if not self.tabular:
            return Blank((count, self.features))
        live = {level: Blank((self.features,), dtype="uint8") for level in ("busy", "live")}
        return Repeated(Record(live, role="trace", vector=self.features), count)
