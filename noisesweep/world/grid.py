"""A rectangle of squares, what each kind of square does, and the table that follows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from noisesweep.world.noise import Climate
from noisesweep.world.rewards import Random, as_random, paying, rounded_at_random
from noisesweep.world.table import Table, merged, outcomes_of

MOVES = {"left": (0, -1), "right": (0, 1), "down": (1, 0), "up": (-1, 0)}


@dataclass(frozen=True)
class Kind:
    """A kind of square. Where a field is None, the env's or the noise's setting holds."""

    wall: bool = False
    start: bool = False
    goal: bool = False
    terminal: bool = False
    restart: bool = False
    reward: float | Random | None = None
    heated: bool = False
    temperature: float | None = None
    drift: str | None = None
    drift_probability: float | None = None
    wind: str | None = None
    wind_strength: float | None = None  # 1, if there is wind

    @property
    def ends(self) -> bool:
        return self.goal or self.terminal

    @property
    def is_floor(self) -> bool:
        """Whether an agent can act from it."""
        return not (self.wall or self.ends or self.restart)


LEGEND = {
    "#": Kind(wall=True),
    ".": Kind(),
    "S": Kind(start=True),
    "G": Kind(goal=True),
    "H": Kind(heated=True),
    "D": Kind(heated=True, drift="left"),
}


@dataclass(frozen=True)
class Grid:
    rows: tuple[str, ...]
    legend: tuple[tuple[str, Kind], ...]  # the kinds that `rows` uses

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def actions(self) -> int:
        return 2 if len(self.rows) == 1 else 4

    @cached_property
    def cells(self) -> list[Kind]:
        """The kind of each state, row by row."""
        return list(map(dict(self.legend).__getitem__, "".join(self.rows)))

    def where(self, name: str) -> np.ndarray:
        return np.array([getattr(kind, name) for kind in self.cells], bool)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The state that each action leads to, by state and action."""
        height, width = self.shape
        here = np.arange(height * width)[:, None]
        down, right = np.array(list(MOVES.values())[: self.actions]).T
        there = (here // width + down).clip(0, height - 1) * width
        there += (here % width + right).clip(0, width - 1)
        return np.where(self.where("wall")[there] | ~self.where("is_floor")[here], here, there)

    @property
    def has_wind(self) -> bool:
        return any(kind.wind and kind.is_floor for _, kind in self.legend)

    @property
    def calm(self) -> "Grid":
        return replace(self, legend=tuple((symbol, replace(kind, wind=None)) for symbol, kind in self.legend))

    def _blown(self, state: np.ndarray, action: int, wind: str, strength: int) -> np.ndarray:
        """Move and wind add up. The way stops short of a wall or the edge, and passes over all else."""
        move, push = np.array(list(MOVES.values())[action]), np.array(MOVES[wind])
        along, place = int(move @ push), np.stack(np.divmod(state, self.shape[1]))
        walls, net = np.pad(self.where("wall").reshape(self.shape), 1, constant_values=True), strength + along
        for step in [move] * (not along) + [np.sign(net) * push] * min(abs(net), max(self.shape)):
            place += step[:, None] * ~walls[tuple(place + step[:, None] + 1)]
        return np.ravel_multi_index(tuple(place), self.shape)

    def _landings(self) -> tuple[np.ndarray, np.ndarray]:
        """By state, action and gust: the state that it leads to, and its probability."""
        there = np.repeat(self.neighbours[..., None], 1 + self.has_wind, axis=2)
        chances = np.zeros(there.shape) + (np.arange(there.shape[2]) == 0)
        for symbol, kind in self.legend:
            if kind.wind and kind.is_floor:
                here = np.flatnonzero(np.array(list("".join(self.rows))) == symbol)
                gusts = rounded_at_random(1 if kind.wind_strength is None else kind.wind_strength)
                for gust, (strength, chance) in enumerate(gusts):
                    chances[here, :, gust] = chance
                    for action in range(self.actions):
                        there[here, action, gust] = self._blown(here, action, kind.wind, strength)
        return there, chances

    def table(self, step_reward: float, goal_reward: float) -> Table:
        """The dynamics without noise."""
        start = self.where("start") / self.where("start").sum()
        paid = {
            symbol: as_random((step_reward, goal_reward)[kind.goal] if kind.reward is None else kind.reward)
            for symbol, kind in self.legend
        }
        there, chances = self._landings()
        outcomes = outcomes_of(
            state=np.arange(len(there))[:, None, None],
            action=np.arange(self.actions)[:, None],
            next=there,
            terminated=self.where("ends")[there],
            success=self.where("goal")[there],
            stops=(self.where("ends") | self.where("restart"))[there],
            probability=chances,
        )
        outcomes = paying(
            outcomes, np.array([paid[symbol] for symbol in "".join(self.rows)])[outcomes["next"]]
        )
        falls = self.where("restart")[outcomes["next"]]
        starts = np.flatnonzero(start)
        restarted = np.repeat(outcomes[falls], len(starts))
        restarted["next"] = np.tile(starts, falls.sum())
        restarted["probability"] /= len(starts)
        return Table(merged(np.concatenate([outcomes[~falls], restarted])), start, self.actions)

    def climate(self, temperature: float, drift: float, everywhere: bool) -> Climate:
        """`temperature` holds on heated squares, or `everywhere` on the floor. A square's own comes first."""
        directions = list(MOVES)

        def condition(kind: Kind) -> tuple[float, int, float]:
            usual = temperature if kind.is_floor and (kind.heated or everywhere) else 0
            kicks = usual if kind.temperature is None else kind.temperature
            if kind.drift not in directions[: self.actions]:
                return kicks, 0, 0.0
            chance = drift if kind.drift_probability is None else kind.drift_probability
            return kicks, directions.index(kind.drift), chance

        return Climate(*np.array(list(map(condition, self.cells))).T)

    @property
    def has_heat(self) -> bool:
        return any(kind.is_floor and (kind.heated or kind.temperature) for _, kind in self.legend)

    @property
    def takes_drift(self) -> bool:
        return any(kind.drift and kind.drift_probability is None for _, kind in self.legend)
