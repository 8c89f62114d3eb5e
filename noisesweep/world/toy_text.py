"""A Gymnasium environment that publishes its transition table, as a source of worlds."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy
from numpy.lib.recfunctions import repack_fields

from noisesweep.errors import NoisesweepError
from noisesweep.world.importing import Published, read_environment
from noisesweep.world.noise import Climate
from noisesweep.world.source import Stage
from noisesweep.world.table import Table

# The fields of an outcome that are in a cell's id. No table of Gymnasium's sets another.
HASHED = ["state", "action", "next", "reward", "terminated", "success", "stops", "probability"]


@dataclass(frozen=True)
class Imported:
    """An environment's id, and its keyword arguments as JSON."""

    text: str
    options: str
    takes = frozenset({"env.gym_options"})
    grids = ()

    @cached_property
    def _published(self) -> Published:
        return read_environment(self.text, json.loads(self.options))

    @property
    def states(self) -> int:
        return self.table.states

    @property
    def actions(self) -> int:
        return self.table.actions

    @property
    def cut(self) -> int | None:
        return self._published.cut

    @property
    def name(self) -> str:
        options = ",".join(f"{key}={value}" for key, value in json.loads(self.options).items())
        return f"{self.text}({options})" if options else self.text

    @cached_property
    def table_digest(self) -> str:
        table = self._published.table
        digest = hashlib.sha256(repack_fields(table.outcomes[HASHED]).tobytes() + table.start.tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def details(self) -> str:
        """The options, and a hash of the published table, which Gymnasium could change."""
        return json.dumps({"options": json.loads(self.options), "table": self.table_digest})

    def grid_after(self, episodes: int) -> None:
        return None

    @cached_property
    def table(self) -> Table:
        """With its goals: the squares marked G, or else the best-paid endings that an episode can reach."""
        table, goals = self._published.table, self._published.goals
        outcomes, live = table.outcomes, _live(table)
        ended, rewards = outcomes["terminated"], outcomes["reward"]
        if goals is None:
            success = ended & (rewards == rewards[ended & live].max(initial=-np.inf))
        else:
            success = ended & goals[outcomes["next"]] & ~goals[outcomes["state"]]
        if (ended.any() or goals is not None) and not success[live].any():
            raise NoisesweepError(f"env.gym={self.text}: no goal can be reached from its start")
        return table if (success == outcomes["success"])[live].all() else _marked(table, success=success)

    @cached_property
    def _falls(self) -> np.ndarray:
        """The outcomes that are a map's `restart`, as off a cliff.

        They are told by a reward of their own, which is paid only on arriving at a start, and at
        least once from further than one move away.
        """
        outcomes, live = self.table.outcomes, _live(self.table)
        going_on, here, there = ~outcomes["terminated"], outcomes["state"], outcomes["next"]
        rewards, kind = np.unique(outcomes["reward"], return_inverse=True)

        def counted(among: np.ndarray) -> np.ndarray:
            return np.bincount(kind[among & going_on & live], minlength=len(rewards))

        pairs = np.ravel_multi_index(([here, there], [there, here]), (self.states, self.states))
        jumps = ~np.isin(pairs[1], pairs[0])
        special = (counted(jumps) > 0) & (counted(self.table.start[there] == 0) == 0)
        special[counted(live).argmax()] = False  # an ordinary step's
        return going_on & special[kind]

    def stages(self, step_reward: float, goal_reward: float, temperature: float, drift: float) -> list[Stage]:
        table, nothing = self.table, np.zeros(self.states)
        if temperature:
            table = _marked(table, stops=table.outcomes["stops"] | self._falls)
        return [Stage(0, table, Climate(nothing + temperature, nothing, nothing))]

    def versions(self, temperature: float) -> dict[str, int]:
        """Version 1 of heat let a random move fall for free, and that of goals took the best-paid endings."""
        revised = {
            "heat": temperature and self._falls.any(),
            "goals": self.table is not self._published.table,
        }
        return {rule: 2 for rule, differs in revised.items() if differs}


def _marked(table: Table, **flags: np.ndarray) -> Table:
    outcomes = table.outcomes.copy()
    for name, values in flags.items():
        outcomes[name] = values
    return replace(table, outcomes=outcomes)


def _live(table: Table) -> np.ndarray:
    """Whether each outcome is from a state that an episode can be in."""
    moves = table.outcomes[~table.outcomes["terminated"]]
    links = scipy.sparse.csr_matrix(
        (np.ones(len(moves)), (moves["state"], moves["next"])), shape=(table.states,) * 2
    )
    distances = scipy.sparse.csgraph.dijkstra(
        links, indices=np.flatnonzero(table.start), unweighted=True, min_only=True
    )
    return np.isfinite(distances)[table.outcomes["state"]]
