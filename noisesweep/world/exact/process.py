"""A table as the matrices that the solvers multiply."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from noisesweep.world.table import Table


def hops(steps: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    """The fewest steps to each state from any at which `sources` is not 0; infinite if there is no way."""
    return csgraph.dijkstra(steps, indices=np.flatnonzero(sources), unweighted=True, min_only=True)


@dataclass(frozen=True, eq=False)
class Process:
    """Actions come first in every array, because NumPy takes a maximum quickest along the first axis.

    An action that a state lacks acts as the first that it has, which changes no maximum.
    """

    onward: sparse.csr_array  # from each action and state, to each state, where the episode goes on
    reward: np.ndarray  # these three are means of one step, by action and state
    success: np.ndarray
    ends: np.ndarray
    start: np.ndarray

    def ahead(self, values: np.ndarray) -> np.ndarray:
        """By action and state, the mean of the next state's values, with 0 after the episode's end."""
        means = self.onward @ values.reshape(len(values), -1)
        return means.reshape(len(self.ends), *values.shape)

    def under(self, policy: np.ndarray) -> sparse.csr_array:
        """The probability of each step from state to state that does not end the episode."""
        states, actions = np.nonzero(policy)
        places = np.array([states, actions * len(policy) + states], np.int32)
        choice = sparse.csr_array((policy[states, actions], places), shape=self.onward.shape[::-1])
        return choice @ self.onward

    def within(self, kept: np.ndarray) -> "Process":
        """On the states that a mask keeps. A step to any other is lost."""
        if kept.all():
            return self
        onward = self.onward[np.tile(kept, len(self.ends))][:, kept]
        return Process(
            onward, self.reward[:, kept], self.success[:, kept], self.ends[:, kept], self.start[kept]
        )

    @cached_property
    def distances(self) -> np.ndarray:
        """The fewest steps from a start to each state."""
        return hops(self.under(np.ones(self.ends.T.shape)), self.start)

    @cached_property
    def reachable(self) -> "Process":
        return self.within(np.isfinite(self.distances))


@lru_cache(maxsize=8)
def process_of(table: Table) -> Process:
    outcomes = table.outcomes
    going = ~outcomes["terminated"]
    rows = outcomes["action"] * table.states + outcomes["state"]
    entries = outcomes["probability"][going], (rows[going], outcomes["next"][going])
    onward = sparse.csr_array(entries, shape=(table.actions * table.states, table.states))
    if not table.available.all():
        onward = onward[(_stand_ins(table) * table.states + np.arange(table.states)).ravel()]
    means = (step_means(table, outcomes[name]) for name in ("reward", "success", "terminated"))
    return Process(onward, next(means), next(means), next(means), table.start)


def _stand_ins(table: Table) -> np.ndarray:
    return np.where(table.available.T, np.arange(table.actions)[:, None], table.available.argmax(axis=1))


def step_means(table: Table, values: np.ndarray) -> np.ndarray:
    """The mean of a value per outcome, laid out as a process has it."""
    return np.ascontiguousarray(table.expected(values)[np.arange(table.states), _stand_ins(table)])


def possible_outcomes(table: Table) -> np.ndarray:
    """Whether an agent can ever meet each of the table's outcomes."""
    return np.isfinite(process_of(table).distances)[table.outcomes["state"]]


def stranded(table: Table) -> np.ndarray:
    """The states to which no episode leads. A change that finds an agent there truncates its episode."""
    return np.isinf(process_of(table).distances)


def fewest_steps(table: Table, cut: int | None) -> float:
    """The length of the shortest episode that can happen, however unlikely."""
    process = process_of(table)
    return float((process.distances[process.ends.any(axis=0)] + 1).min(initial=cut or np.inf))
