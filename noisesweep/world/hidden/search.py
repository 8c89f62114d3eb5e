"""Narrowing both bounds where it matters: at the beliefs that the optimistic policy often meets, and about
which they differ most. That is the rule of HSVI (Smith and Simmons 2004), applied to many beliefs at once.
"""

import time
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from noisesweep.world.exact import best_by_return
from noisesweep.world.hidden.informed import Informed
from noisesweep.world.hidden.model import Model
from noisesweep.world.hidden.plans import Plans
from noisesweep.world.table import Table

LARGEST_GAMMA = 0.999999  # nearer 1, rounding could cross a bound
PRECISION = 1e-5  # of the bounds' size, at which the search ends
ROUNDING = 1e-12  # of the largest value
IMPROVEMENTS = 10  # of the optimistic policy, in a round
SWEEPS = 4  # of backups, in a round
ROUND_WORK = 3_000_000  # what even the smallest round costs
MOST_ENTRIES = 20_000_000  # in the edges' beliefs, past which no node is added


class Bounds(NamedTuple):
    """Of the best discounted value at the start: some agent earns `lower`, and none beats `upper`."""

    lower: float
    upper: float


def _top(scores: np.ndarray, count: int) -> np.ndarray:
    """Where the highest of those above 0 are."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]


class Search:
    def __init__(self, model: Model, gamma: float) -> None:
        self.model, self.gamma, self.rounds = model, gamma, 0
        self.informed, self.plans = Informed(model), Plans(model, gamma)
        self.values = self.informed.nodes @ best_by_return(model.table, gamma).values.max(axis=1)
        self.lower, self.upper = -np.inf, float(self.informed.start @ self.values)
        self._noise = ROUNDING * np.abs(self.values).max()

    @property
    def work(self) -> int:
        return self.informed.work + self.plans.work + ROUND_WORK * self.rounds

    @property
    def is_settled(self) -> bool:
        return self.upper - self.lower <= PRECISION * abs(self.upper) + self._noise

    def _chain(self, edges: np.ndarray) -> sparse.linalg.SuperLU:
        """The equations for the discounted sums along these edges."""
        informed, count = self.informed, len(self.informed)
        entries = informed.edges.chance[edges], (informed.edges.origin[edges], np.arange(len(edges)))
        moves = sparse.csr_array(entries, shape=(count, len(edges))) @ informed.leads(edges)
        factors = splu((sparse.eye_array(count) - self.gamma * moves).T.tocsc())
        informed.work += 50 * factors.nnz
        return factors

    def _optimise(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By policy iteration. Return the edges that the policy takes, and each node's reward and visits."""
        informed, nodes = self.informed, np.arange(len(self.informed))
        paid, action, edges = informed.nodes @ self.model.reward, informed.action, informed.edges
        rows = edges.origin * paid.shape[1] + action

        def backup() -> np.ndarray:
            ahead = np.bincount(rows, edges.chance * informed.edge_values(self.values))
            return paid + self.gamma * ahead.reshape(paid.shape)

        for _ in range(IMPROVEMENTS):  # cheap, and often enough to find the policy
            self.values = backup().max(axis=1)
        worth = backup()
        for _ in range(IMPROVEMENTS):
            policy = worth.argmax(axis=1)
            taken = np.flatnonzero(action == policy[edges.origin])
            chain = self._chain(taken)
            self.values = chain.solve(paid[nodes, policy], "T")
            worth = backup()
            if (gain := max((worth.max(axis=1) - self.values).max(), 0)) <= self._noise:
                break
        self.upper = min(self.upper, float(informed.start @ self.values + gain / (1 - self.gamma)))
        return taken, paid[nodes, policy], chain.solve(informed.start)

    def advance(self) -> None:
        informed, plans = self.informed, self.plans
        taken, paid, visits = self._optimise()
        usual = int(np.clip(2e6 / len(self.model.arrival_state), 4, 30 + len(informed) // 10))
        busiest = _top(visits, 10 * usual)
        # The busiest nodes every round, and the others in turn.
        plans.improve(
            informed.nodes[np.append(busiest[:usual], busiest[usual + self.rounds % 9 :: 9])], SWEEPS
        )
        plans.keep_best(informed.nodes[np.append(busiest, np.flatnonzero(informed.start))])

        # An agent can follow the optimistic policy until it would need a hint, and then a plan.
        edges = informed.edges
        hinted = taken[(informed.share[taken] < 1) & (visits[edges.origin[taken]] != 0)]
        floors = plans.best(edges.beliefs[hinted])[1]
        paid = paid + self.gamma * np.bincount(edges.origin[hinted], edges.chance[hinted] * floors, len(paid))
        followed = self._chain(taken[informed.share[taken] == 1]).solve(paid, "T")
        firsts = np.flatnonzero(informed.start)
        earned = np.maximum(followed[firsts], plans.best(informed.nodes[firsts])[1])
        self.lower = max(self.lower, float(informed.start[firsts] @ earned))
        self.rounds += 1
        if self.is_settled:
            return

        def doubts() -> np.ndarray:
            return (
                visits[edges.origin[hinted]]
                * edges.chance[hinted]
                * (informed.edge_values(self.values)[hinted] - floors)
            )

        growth = 4 + (len(informed) - informed.states) // 16
        informed.tighten(hinted[_top(doubts(), 16 * growth)], self.values)
        if edges.beliefs.nnz < MOST_ENTRIES:
            self.values = informed.expand(hinted[_top(doubts(), growth)], self.values)


def bounds(model: Model, gamma: float, seconds: float) -> Bounds:
    """On the best discounted value at the start, for γ under 1."""
    deadline, search = time.monotonic() + seconds, Search(model, gamma)
    search.advance()
    while not search.is_settled and time.monotonic() < deadline:
        search.advance()
    return Bounds(min(search.lower, search.upper), search.upper)


def informed_table(model: Model, gamma: float, work: float) -> Table:
    """A world whose optima bound the model's, most tightly those like the value at this discount."""
    search = Search(model, gamma)
    while not search.is_settled and search.work < work:
        search.advance()
    informed = search.informed  # another horizon may take actions that this discount's policy never does
    informed.tighten(np.flatnonzero(informed.share < 1), search.values)
    return informed.table()
