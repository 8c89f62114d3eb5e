"""The best of the policies that go by the state alone, with no cut."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from noisesweep.world.exact.chains import solver, steps_per_solve
from noisesweep.world.exact.process import Process, possible_outcomes, process_of, step_means
from noisesweep.world.table import Table

NEARLY_ONE = 1 - 1e-9  # a discount that keeps the equations of a looping policy solvable
TIE = 1e-13  # values that differ by less than this share of their size are equal
FAINT = 1e-150  # smaller values are too near underflow to be trusted
NOTHING = 1e-200


class Solution(NamedTuple):
    """A `policy` and its `values`, by state and action. Ties are shared, and a missing action is -inf."""

    policy: np.ndarray
    values: np.ndarray


def best_by_return(table: Table, gamma: float) -> Solution:
    """The policy with the highest discounted return from every state."""
    gamma, outcomes = min(gamma, NEARLY_ONE), table.outcomes
    rewards, ends = outcomes["reward"], outcomes["terminated"]
    # Take out the usual reward, beside whose endless sum a distant reward would be rounded off.
    paid, counts = np.unique(rewards[possible_outcomes(table) & ~ends], return_counts=True)
    usual = paid[counts.argmax()] if len(paid) and (1 - gamma) * table.states > 1 else 0.0
    forever = usual / (1 - gamma)
    policy, values = _solve(table, rewards - np.where(ends, forever, usual), gamma)
    return Solution(policy, values + forever)


def best_by_passage_time(table: Table) -> Solution:
    """The quickest of the policies likeliest to reach a goal. Its values are minus the steps left.

    An episode that reaches none counts as 10⁹ steps.
    """
    success = table.outcomes["success"]
    if (success == table.outcomes["terminated"]).all():
        return _solve(table, np.full(len(success), -1.0), NEARLY_ONE)
    policy, chances = _solve(table, success, NEARLY_ONE)
    return Solution(policy, (NEARLY_ONE * chances - 1) / (1 - NEARLY_ONE))


def _solve(table: Table, rewards: np.ndarray, gamma: float) -> Solution:
    """States whose values come out faint are solved again, magnified, with the others' values as rewards."""
    reward = step_means(table, rewards)
    unit = np.abs(reward).max() or 1.0
    process = replace(process_of(table), reward=reward / unit)
    ties, values = np.zeros(reward.shape, bool), None
    states = np.arange(table.states)
    while True:
        worth = _worth(process, gamma)
        found, ties[:, states] = _greedy(process, gamma, worth)
        values = found * unit if values is None else values
        faint = np.abs(worth) < FAINT
        if faint.all() or not worth[faint].any():
            ties &= table.available.T
            return Solution((ties / ties.sum(axis=0)).T, np.where(table.available, values.T, -np.inf))
        inflow = process.reward + gamma * process.ahead(worth * ~faint)
        process = replace(process, reward=inflow.clip(-1e-50, 1e-50) / FAINT).within(faint)
        states = states[faint]


def _greedy(process: Process, gamma: float, worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By action and state: the values, and which tie for best."""
    values = process.reward + gamma * process.ahead(worth)
    sizes = np.abs(process.reward) + gamma * process.ahead(np.abs(worth))
    top = values.max(axis=0)
    return values, values >= top - TIE * (sizes + np.abs(top)) - NOTHING


def _worth(process: Process, gamma: float) -> np.ndarray:
    """Each state's best return: by value iteration while that is the cheaper, then by policy iteration."""
    worth = np.zeros(len(process.start))
    for _ in range(steps_per_solve(len(worth))):
        before, worth = worth, (process.reward + process.ahead(gamma * worth)).max(axis=0)
        if (np.abs(worth - before) <= 1e-15 * np.abs(worth) + NOTHING).all():
            return worth
    ties, before = _greedy(process, gamma, worth)[1], np.full_like(worth, -np.inf)
    while True:
        policy = ties / ties.sum(axis=0)
        worth = solver(gamma * process.under(policy.T))((policy * process.reward).sum(axis=0))
        ties = _greedy(process, gamma, worth)[1]
        if ties[policy > 0].all() or (worth <= before + TIE * np.abs(worth) + NOTHING).all():
            return worth
        before = np.maximum(before, worth)
