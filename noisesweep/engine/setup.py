"""What the engine needs to know of a cell."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple

from noisesweep.world.pomdp import pairs_of
from noisesweep.world.world import World

BINS = 100  # rows of a learning curve under a step budget


@dataclass(frozen=True)
class Part:
    """The code of one group, and the values of its settings."""

    group: str
    module: ModuleType
    settings: Mapping[str, Any]
    is_plugin: bool = False
    lent: tuple[str, ...] = ()  # those of a policy's settings whose keys are the agent's
    phases: tuple[Mapping[str, Any], ...] = ()  # a noise's settings that the task changes, in each phase

    def declares(self, flag: str) -> Any:
        return getattr(self.module, flag, None)


def noise_gets_through(has_noise: bool, perception: ModuleType | None) -> bool:
    """Whether observation noise reaches the agent unfiltered."""
    return has_noise and not getattr(perception, "POSTERIOR", False)


class Test(NamedTuple):
    episodes: int
    cut: int
    setup: "Setup"  # as if training had had the test's noise
    keeps_plugin: bool  # whether a user's noise goes on from where training left it


@dataclass(frozen=True)
class Budget:
    """Where a run takes place, and for how long."""

    world: World
    optimism: float
    reward_noise: float
    cut: int | None
    episodes: int | None
    steps: int | None
    checkpoints: int
    rollout_steps: int
    test: Test | None = field(default=None, kw_only=True)

    @property
    def pauses(self) -> bool:
        """Whether learning is off in some phase."""
        return not all(phase.learning for phase in self.world.conditions)

    @property
    def reward_noises(self) -> list[float]:
        """In each phase; empty unless the task changes it."""
        each = [dict(phase.noise).get("reward", self.reward_noise) for phase in self.world.conditions]
        return each if len(set(each)) > 1 else []

    @property
    def curve_rows(self) -> int:
        return self.episodes or min(BINS, self.steps or 0)

    @property
    def checkpoint_rows(self) -> int:
        return min(self.checkpoints, self.curve_rows)


@dataclass(frozen=True)
class Setup(Budget):
    encoding: Part
    noises: tuple[Part, ...]  # those that are on, in their order
    perception: Part
    agent: Part
    policy: Part
    force_linear: bool = False  # to check the tabular path against the linear one
    watched: bool = False  # for a replay: the agent's errors are noted, and what the senses got is kept

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.encoding, *self.noises, self.perception, self.agent, self.policy

    @property
    def plugins(self) -> tuple[str, ...]:
        """The user's files among the parts."""
        return tuple(str(part.module.__file__) for part in self.parts if part.is_plugin)

    @property
    def agent_perceives(self) -> bool:
        """Whether the agent is its own perception, with one `me` for both."""
        return bool(self.agent.declares("PERCEIVES"))

    @property
    def encodes_state(self) -> bool:
        """Whether the clean features are the one-hot of the state."""
        return bool(self.encoding.declares("IDENTITY")) and not pairs_of(self.world.source)

    @property
    def is_clean(self) -> bool:
        """Whether the agent sees clean one-hot vectors."""
        untouched = self.encoding.declares("IDENTITY") and self.perception.declares("IDENTITY")
        return bool(untouched) and not self.noises

    @property
    def is_noisy(self) -> bool:
        return noise_gets_through(bool(self.noises), self.perception.module)

    @property
    def tabular(self) -> bool:
        return self.is_clean and self.encodes_state and not self.force_linear
