"""Noise in the dynamics, folded exactly into the table: slips, then heat, then drift."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noisesweep.world.table import Table, merged


@dataclass(frozen=True)
class Climate:
    """For each state: its random moves, and the action that drift makes with what probability."""

    temperature: np.ndarray
    drift_action: np.ndarray
    drift: np.ndarray


def with_slip(table: Table, slip: float) -> Table:
    """With probability `slip`, a uniformly random action replaces the one chosen."""
    kept = table.outcomes.copy()
    kept["probability"] *= 1 - slip
    slipped = np.repeat(table.outcomes, table.actions)
    slipped["action"] = np.tile(np.arange(table.actions), len(kept))
    slipped["probability"] *= slip / table.actions
    return Table(merged(np.concatenate([kept, slipped])), table.start, table.actions)


def with_climate(table: Table, moves: Table, climate: Climate) -> Table:
    """Follow each outcome by the free `moves` of the state that the agent acted from."""
    chain = _FreeMoves(moves)
    conditions = np.stack([climate.temperature, climate.drift_action, climate.drift], axis=1)
    kinds, kind_of_state = np.unique(conditions, axis=0, return_inverse=True)
    outcomes, stops = table.outcomes, table.outcomes["stops"]
    parts = [outcomes[stops]]
    for kind, (temperature, action, drift) in enumerate(kinds):
        going_on = outcomes[~stops & (kind_of_state[outcomes["state"]] == kind)]
        parts.append(chain.follow(going_on, int(temperature), int(action), drift))
    return Table(merged(np.concatenate(parts)), table.start, table.actions)


class _FreeMoves:
    """Moves that cost nothing, as a Markov chain on the states and the outcomes that stop a step."""

    def __init__(self, table: Table) -> None:
        self.table = table
        stops = table.outcomes["stops"]
        self.stopping = table.outcomes[stops]
        self.size = table.states + len(self.stopping)
        self.target = np.where(stops, table.states + stops.cumsum() - 1, table.outcomes["next"])

    def move(self, weights: np.ndarray) -> sparse.csr_array:
        """One move, drawn with these weights on the actions."""
        outcomes, absorbed = self.table.outcomes, np.arange(self.table.states, self.size)
        chances = outcomes["probability"] * weights[outcomes["action"]]
        entries = np.concatenate([chances, np.ones(len(absorbed))])
        rows = np.concatenate([outcomes["state"], absorbed])
        columns = np.concatenate([self.target, absorbed])
        return sparse.csr_array((entries, (rows, columns)), shape=(self.size, self.size))

    def follow(self, outcomes: np.ndarray, kicks: int, action: int, drift: float) -> np.ndarray:
        actions = self.table.actions
        after = sparse.eye_array(self.size, format="csr")
        power = self.move(np.full(actions, 1 / actions))
        while kicks:
            after = after @ power if kicks & 1 else after
            kicks >>= 1
            power = power @ power if kicks else power
        if drift:
            after = (1 - drift) * after + drift * (after @ self.move(np.eye(actions)[action]))
        reached = after[outcomes["next"]].tocoo()
        followed = outcomes[reached.row]
        followed["probability"] *= reached.data
        followed["next"] = reached.col
        stopped = reached.col >= self.table.states
        for name in ("next", "reward", "terminated", "success", "stops"):
            followed[name][stopped] = self.stopping[name][reached.col[stopped] - self.table.states]
        return followed
