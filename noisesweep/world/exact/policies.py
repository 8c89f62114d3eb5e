"""What one episode of a given policy comes to."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from noisesweep.errors import NoisesweepError
from noisesweep.world.exact import chains
from noisesweep.world.exact.process import hops, process_of
from noisesweep.world.table import Table

SUCCESS, LENGTH, REWARD, ENDING = range(4)  # the quantities of a policy's chain
LONGEST_MEAN = 1e12  # steps; past it, an uncut episode's chance of ending drowns in rounding errors


class Passage(NamedTuple):
    """The `probability` of reaching a goal, and the mean `time` to it among the episodes that do."""

    probability: float
    time: float


class Episode(NamedTuple):
    """An episode's probability of `success`, its mean `length` and its mean `reward`."""

    success: float
    length: float
    reward: float


def uniform_policy(table: Table) -> np.ndarray:
    """Chance: each of a state's actions is as likely."""
    return table.available / table.available.sum(axis=1, keepdims=True)


def greedy_policy(masks: np.ndarray, actions: int) -> np.ndarray:
    """The policy of a run's `greedy_actions`."""
    chosen = (np.asarray(masks)[..., None] >> np.arange(actions)) & 1
    return np.asarray(chosen / chosen.sum(axis=-1, keepdims=True))


def chain_of(table: Table, policy: np.ndarray, cut: int | None) -> chains.Chain:
    """On the states that the policy can reach before the cut."""
    process, policy = process_of(table), np.asarray(policy, float)
    for state, action in np.argwhere((policy > 0) & ~table.available):
        raise NoisesweepError(f"the policy takes action {action} in state {state}, which lacks it")
    onward = process.under(policy)
    kept = hops(onward, process.start) < (cut or math.inf)
    means = np.array([process.success, np.ones_like(process.ends), process.reward, process.ends])
    gains = (means * policy.T).sum(axis=1)
    return chains.Chain(onward[kept][:, kept].T.tocsr(), process.start[kept], gains[:, kept])


def scores(table: Table, policy: np.ndarray, cut: int | None) -> tuple[Episode, Passage]:
    """`episode` and `passage` for the price of one."""
    chain = chain_of(table, policy, cut)
    plain, timed = chains.sums(chain, cut) if cut else chains.endless_sums(chain, chain.gains[ENDING])
    success, length, reward, ending = map(float, plain)
    if not cut and not 0 <= length < LONGEST_MEAN:
        return Episode(math.nan, math.inf, math.nan), Passage(math.nan, math.inf)
    time = float(timed[SUCCESS]) / success if success > 0 else math.inf
    if not cut and np.isfinite(hops(chain.forward, chain.gains[ENDING])).all():
        success /= ending  # which is 1 but for a rounding error that they share
    elif not cut:
        length, reward = math.inf, math.nan
    return Episode(success, length, reward), Passage(success, time)


def episode(table: Table, policy: np.ndarray, cut: int | None) -> Episode:
    """The means of one episode. With no time limit, the length of one that may not end is infinite."""
    return scores(table, policy, cut)[0]


def passage(table: Table, policy: np.ndarray, cut: int | None = None) -> Passage:
    """A policy's mean first-passage time, among the episodes that reach a goal within the time limit."""
    return scores(table, policy, cut)[1]


def finished_length(table: Table, policy: np.ndarray, steps: int) -> float:
    """The mean length of the episodes that end within so many steps; NaN if none does."""
    ending, timed = map(float, chains.sums(chain_of(table, policy, steps), steps)[:, ENDING])
    return timed / ending if ending > 0 else math.nan


def passage_distribution(table: Table, policy: np.ndarray, steps: int) -> np.ndarray:
    """Entry k is the probability of first reaching a goal at step k, for k up to `steps`."""
    return np.append(0.0, chains.series(chain_of(table, policy, steps), steps)[:, SUCCESS])


def best_blind(table: Table, cut: int | None) -> np.ndarray:
    """The one distribution over actions, used in every state, that gives the shortest episodes.

    A search over quarters, then over ever smaller shifts of probability between two actions. A state that
    lacks some actions takes the others in proportion.
    """

    def everywhere(mixture: np.ndarray) -> np.ndarray:
        if table.available.all():
            return np.tile(mixture, (table.states, 1))
        weights = table.available * np.where((table.available @ mixture)[:, None] > 0, mixture, 1)
        return weights / weights.sum(axis=1, keepdims=True)

    def length(mixture: np.ndarray) -> float:
        return episode(table, everywhere(mixture), cut).length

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
    return everywhere(best)
