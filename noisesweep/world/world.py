"""A world as a value: where its dynamics come from, its rewards, and the noise in them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Self

from noisesweep.world.conditions import Conditions
from noisesweep.world.drawn import Drawn
from noisesweep.world.graph import Graph
from noisesweep.world.grid import Grid
from noisesweep.world.noise import check_heat, with_climate, with_sidesteps, with_slip
from noisesweep.world.regions import Region
from noisesweep.world.source import Source
from noisesweep.world.table import Task
from noisesweep.world.toy_text import Imported

__all__ = ["Drawn", "Graph", "Imported", "Source", "World"]

# By the name of the `noise.` key.
NOISE_FIELDS = {"T": "temperature", "drift": "drift", "slip": "slip", "sideways": "sideways"}


@dataclass(frozen=True)
class World:
    source: Source
    step_reward: float = 0.0
    goal_reward: float = 1.0
    temperature: float = 0
    drift: float = 0.0
    slip: float = 0.0
    sideways: float = 0.0

    def __post_init__(self) -> None:
        noises = self.noises
        slips = any(noise["slip"] or noise["sideways"] for noise in noises)
        if isinstance(self.source, Graph):
            return self.source.check_noise(max(noise["temperature"] for noise in noises), slips)
        own = [{kind.temperature or 0 for _, kind in grid.legend} for grid in self.source.grids] or [set()]
        temperatures = [{noise["temperature"], *phase} for noise, phase in zip(noises, own, strict=True)]
        check_heat(self.source.states, self.source.actions, slips, temperatures)

    @property
    def conditions(self) -> tuple[Conditions, ...]:
        """Of each phase. Only a map or a graph changes them."""
        return self.source.conditions if isinstance(self.source, Drawn | Graph) else (Conditions(),)

    @property
    def regions(self) -> tuple[Region, ...]:
        """No part of its value: two worlds that differ in these alone are equal."""
        return getattr(self.source, "regions", ())

    @property
    def noises(self) -> list[dict[str, Any]]:
        """The noise in the moves of each phase, by field."""
        own = {name: getattr(self, name) for name in NOISE_FIELDS.values()}
        return [own | _as_fields(dict(phase.noise)) for phase in self.conditions]

    def under(self, noise: Mapping[str, Any]) -> Self:
        """With this noise in every phase, whatever its changes say."""
        source = self.source
        if isinstance(source, Drawn | Graph):
            source = replace(source, conditions=tuple(phase.without(noise) for phase in source.conditions))
        return replace(self, source=source, **_as_fields(noise))

    @property
    def versions(self) -> dict[str, int]:
        """Of the rules that shape this world and are past their first version. They are in a cell's id."""
        return self.source.versions(self.temperature)

    @property
    def restricts_actions(self) -> bool:
        """Whether some state lacks some action, which is known without folding in the noise."""
        return isinstance(self.source, Graph) and self.source.restricts_actions

    @property
    def takes_heat(self) -> bool:
        return not isinstance(self.source, Drawn) or self.source.takes_heat

    @property
    def task(self) -> Task:
        return _task(self)

    def grid_after(self, episodes: int) -> Grid | None:
        """The map in force once so many episodes have finished; None for a world that is not drawn."""
        return self.source.grid_after(episodes)


def _as_fields(noise: Mapping[str, Any]) -> dict[str, Any]:
    return {NOISE_FIELDS[name]: value for name, value in noise.items() if name in NOISE_FIELDS}


@lru_cache(maxsize=16)
def _task(world: World) -> Task:
    source, starts, tables = world.source, [], []
    stages = cache(source.stages)
    for phase, noise in enumerate(world.noises):
        at, plain, climate = stages(
            world.step_reward, world.goal_reward, noise["temperature"], noise["drift"]
        )[phase]
        starts.append(at)
        moved = with_slip(with_sidesteps(plain, noise["sideways"]), noise["slip"])
        tables.append(with_climate(moved, plain, climate))
    return Task(tuple(starts), tuple(tables), source.unit if isinstance(source, Drawn | Graph) else "episode")
