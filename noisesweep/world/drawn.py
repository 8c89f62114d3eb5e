"""A map file's content as a source of worlds."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

from noisesweep.world.conditions import Conditions
from noisesweep.world.grid import LEGEND, Grid, Kind
from noisesweep.world.regions import Region
from noisesweep.world.source import Stage

Phases = tuple[tuple[int, Grid], ...]  # each grid, and the episodes or steps finished when it takes over


@dataclass(frozen=True)
class Drawn:
    phases: Phases
    conditions: tuple[Conditions, ...] = (Conditions(),)  # of each phase
    unit: str = "episode"  # what the phases' starts count
    regions: tuple[Region, ...] = field(default=(), compare=False)  # they change no run
    name = None
    cut = None

    @property
    def grids(self) -> tuple[Grid, ...]:
        return tuple(grid for _, grid in self.phases)

    def grid_after(self, episodes: int) -> Grid:
        return [grid for start, grid in self.phases if start <= episodes][-1]

    @property
    def grid(self) -> Grid:
        return self.phases[0][1]

    @property
    def states(self) -> int:
        return len(self.grid.cells)

    @property
    def actions(self) -> int:
        return self.grid.actions

    @property
    def text(self) -> str:
        return "\n".join(self.grid.rows)

    @cached_property
    def details(self) -> str | None:
        """As JSON, what the rows do not say: the legend and the changes."""

        def legend(grid: Grid) -> dict[str, dict[str, object]]:
            plain = asdict(Kind()).items()
            return {
                symbol: {name: value for name, usual in plain if (value := getattr(kind, name)) is not usual}
                for symbol, kind in grid.legend
                if kind != LEGEND.get(symbol)
            }

        changes = [
            {self.unit: at, "map": grid.rows, "legend": legend(grid)} | conditions.details
            for (at, grid), conditions in zip(self.phases[1:], self.conditions[1:], strict=True)
        ]
        found = {"legend": legend(self.grid), "changes": changes} | self.conditions[0].details
        return json.dumps(found) if changes or found != {"legend": {}, "changes": []} else None

    @cached_property
    def takes(self) -> frozenset[str]:
        drifts = any(grid.takes_drift for grid in self.grids)
        moves = ["noise.drift"] * drifts + ["noise.sideways"] * (self.actions == 4)
        return frozenset(["env.step_reward", "env.goal_reward", *moves])

    @cached_property
    def _heats_all_floor(self) -> bool:
        """Over all phases, so that a change that takes the heated squares away does not heat the rest."""
        return not any(grid.has_heat for grid in self.grids)

    @cached_property
    def takes_heat(self) -> bool:
        """Whether `noise.T` decides the random moves from any square."""
        kinds = (kind for grid in self.grids for _, kind in grid.legend)
        return any(
            k.is_floor and k.temperature is None and (k.heated or self._heats_all_floor) for k in kinds
        )

    def stages(self, step_reward: float, goal_reward: float, temperature: float, drift: float) -> list[Stage]:
        def stage(at: int, grid: Grid) -> Stage:
            calm = grid.calm.table(step_reward, goal_reward) if grid.has_wind else None
            climate = replace(grid.climate(temperature, drift, self._heats_all_floor), calm=calm)
            return Stage(at, grid.table(step_reward, goal_reward), climate)

        return [stage(*phase) for phase in self.phases]

    def versions(self, temperature: float) -> dict[str, int]:
        """Version 1 heated all the floor of each phase in which no kind of square had `heated` set."""
        for grid in self.grids if temperature else ():
            kinds = [kind for _, kind in grid.legend]
            plain = any(kind.is_floor and not kind.heated and kind.temperature is None for kind in kinds)
            if plain and self._heats_all_floor == any(kind.heated for kind in kinds):
                return {"heat": 2}
        return {}
