"""What the engine needs to know of a cell."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType

from noisesweep.observation import raw
from noisesweep.world.world import World

BINS = 100  # rows of a learning curve under a step budget


@dataclass(frozen=True)
class Part:
    """An agent, a noise model or a perception: its code, and the values of its settings."""

    module: ModuleType
    settings: Mapping[str, float]


@dataclass(frozen=True)
class Setup:
    world: World
    agent: Part
    sensor: Part
    noise_plugin: Part | None
    perception: Part
    reward_noise: float
    cut: int | None
    episodes: int | None
    steps: int | None
    checkpoints: int
    rollout_steps: int
    plugins: tuple[str, ...] = ()  # the user's files among the parts
    force_linear: bool = False  # to check the tabular path against the linear one

    @property
    def tabular(self) -> bool:
        """Whether the agent sees clean one-hot vectors."""
        noisy = self.sensor.settings["sigma"] or self.sensor.settings["dropout"] or self.noise_plugin
        return not (noisy or self.force_linear) and self.perception.module is raw

    @property
    def features(self) -> int:
        """How many the agent sees."""
        return self.world.source.states + getattr(self.perception.module, "EXTRA_FEATURES", 0)

    @property
    def curve_rows(self) -> int:
        return self.episodes or min(BINS, self.steps or 0)

    @property
    def checkpoint_rows(self) -> int:
        return min(self.checkpoints, self.curve_rows)
