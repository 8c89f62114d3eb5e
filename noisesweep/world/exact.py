"""Answers that need no sampling. A policy is an array of probabilities by state and action."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from noisesweep.world.table import Table

NEARLY_ONE = 1 - 1e-9  # a discount that keeps the equations of a looping policy solvable
LONGEST_SUM = 2000  # steps; past it, first see whether a cut matters at all


class Passage(NamedTuple):
    probability: float  # of ever reaching a goal
    time: float  # mean steps to it, given that it is reached


class Episode(NamedTuple):
    success: float
    length: float
    reward: float


class Solution(NamedTuple):
    policy: np.ndarray  # uniform over the actions that tie for best
    values: np.ndarray  # by state and action


def uniform_policy(table: Table) -> np.ndarray:
    return np.full((table.states, table.actions), 1 / table.actions)


def greedy_policy(masks: np.ndarray, actions: int) -> np.ndarray:
    """The policy of a run's `greedy_actions`."""
    chosen = (np.asarray(masks)[..., None] >> np.arange(actions)) & 1
    return np.asarray(chosen / chosen.sum(axis=-1, keepdims=True))


def _onward(table: Table, policy: np.ndarray) -> sparse.csr_array:
    """The probability of each step from state to state that does not end the episode."""
    outcomes = table.outcomes
    chances = outcomes["probability"] * policy.ravel()[table.rows] * ~outcomes["terminated"]
    kept = chances > 0
    places = outcomes["state"][kept], outcomes["next"][kept]
    return sparse.csr_array((chances[kept], places), shape=(table.states, table.states))


def _per_state(table: Table, policy: np.ndarray, name: str) -> np.ndarray:
    return np.asarray((policy * table.expected(table.outcomes[name])).sum(axis=1))


def _sum_until_the_end(onward: sparse.csr_array, gains: np.ndarray, exits: np.ndarray) -> np.ndarray:
    """Solve x = gains + onward x on the states that can reach one of `exits`; 0 on the others."""
    total = np.zeros_like(gains)
    if exits.any():
        hops = csgraph.dijkstra(onward.T, indices=np.flatnonzero(exits), unweighted=True, min_only=True)
        live = np.flatnonzero(np.isfinite(hops))
        system = sparse.eye_array(len(live)) - onward[live][:, live]
        total[live] = linalg.splu(system.tocsc()).solve(gains[live])
    return total


def passage(table: Table, policy: np.ndarray) -> Passage:
    """A policy's mean first-passage time."""
    onward, arrives = _onward(table, policy), _per_state(table, policy, "success")
    ever = _sum_until_the_end(onward, arrives, arrives)
    probability = float(table.start @ ever)
    steps = float(table.start @ _sum_until_the_end(onward, ever, arrives))
    return Passage(probability, steps / probability if probability > 0 else math.inf)


def passage_distribution(table: Table, policy: np.ndarray, steps: int) -> np.ndarray:
    """Entry k is the probability of first reaching a goal at step k, for k up to `steps`."""
    forward, arrives = _onward(table, policy).T, _per_state(table, policy, "success")
    chances, alive = np.zeros(steps + 1), table.start
    for step in range(1, steps + 1):
        chances[step], alive = alive @ arrives, forward @ alive
    return chances


def episode(table: Table, policy: np.ndarray, cut: int | None) -> Episode:
    """The means of one episode, cut after so many steps. With no cut, one that may not end is infinite."""
    onward, ends = _onward(table, policy), _per_state(table, policy, "terminated")
    success, reward = (_per_state(table, policy, name) for name in ("success", "reward"))
    gains = np.stack([success, np.ones(table.states), reward, ends], axis=1)
    if cut is None or cut > LONGEST_SUM:
        by_state = _sum_until_the_end(onward, gains, ends)
        *means, ending = map(float, table.start @ by_state)
        if ending < 1 - 1e-6 and cut is None:
            return Episode(means[0], math.inf, math.nan)
        # From any state, e times the longest mean length passes with probability under 1/e.
        if cut is None or (ending > 1 - 1e-6 and cut > 30 * math.e * by_state[:, 1].max()):
            return Episode(*means)
    visits, alive, forward = np.zeros(table.states), table.start, onward.T.tocsr()
    for step in range(cut):
        visits += alive
        alive = forward @ alive
        if step % 64 == 63 and alive.sum() < 1e-16:
            break
    return Episode(*map(float, visits @ gains[:, :3]))


def best_by_return(table: Table, gamma: float) -> Solution:
    """The policy with the highest discounted return from every state."""
    return _policy_iteration(table, table.outcomes["reward"], min(gamma, NEARLY_ONE))


def best_by_passage_time(table: Table) -> Solution:
    """The quickest of the policies likeliest to reach a goal. Its values are minus the steps left."""
    failure = table.outcomes["terminated"] & ~table.outcomes["success"]
    return _policy_iteration(table, np.where(failure, -1 / (1 - NEARLY_ONE), -1.0), NEARLY_ONE)


def _policy_iteration(table: Table, rewards: np.ndarray, gamma: float) -> Solution:
    outcomes, immediate = table.outcomes, table.expected(rewards)
    policy = uniform_policy(table)
    for _ in range(10 * table.states):
        system = sparse.eye_array(table.states) - gamma * _onward(table, policy)
        worth = linalg.splu(system.tocsc()).solve((policy * immediate).sum(axis=1))
        values = immediate + gamma * table.expected(worth[outcomes["next"]] * ~outcomes["terminated"])
        top = values.max(axis=1, keepdims=True)
        ties = values >= top - 1e-12 * np.abs(top)
        if ties[policy > 0].all():
            break
        policy = ties / ties.sum(axis=1, keepdims=True)
    return Solution(ties / ties.sum(axis=1, keepdims=True), values)


def best_blind(table: Table, cut: int | None) -> np.ndarray:
    """The one distribution over actions, used in every state, that gives the shortest episodes.

    A search over quarters, then over ever smaller shifts of probability between two actions.
    """

    def length(mixture: np.ndarray) -> float:
        return episode(table, np.tile(mixture, (table.states, 1)), cut).length

    single = np.eye(table.actions)
    quarters = itertools.combinations_with_replacement(single, 4)
    best = min((np.mean(four, axis=0) for four in quarters), key=length)
    for shift in 0.5 ** np.arange(3, 9):
        while True:
            near = [best + shift * (more - less) for more, less in itertools.permutations(single, 2)]
            better = min([best, *(mixture for mixture in near if mixture.min() >= 0)], key=length)
            if better is best:
                break
            best = better
    return np.tile(best, (table.states, 1))
