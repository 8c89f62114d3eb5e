"""Gymnasium's own worlds: a textbook result, and the solver against Gymnasium's own steps."""

import numpy as np
import pytest
from lab import assert_mean, cell_of, table_of
from scipy import stats

from noisesweep.engine.simulate import simulate
from noisesweep.world import exact

gymnasium = pytest.importorskip("gymnasium")


def test_sutton_and_bartos_cliff():
    """Example 6.6: Q-learning finds the edge, and SARSA earns more while learning."""
    q, sarsa = (simulate(cell_of(f"env=cliffwalking agent={a}").setup, range(100)) for a in ("q", "sarsa"))
    assert (q.summaries["rollout"] == 13).all()
    assert (q.paths[:, :14] == [36, *range(24, 36), 47]).all()
    earned = [batch.summaries["cumulative_reward"] for batch in (sarsa, q)]
    assert stats.ttest_ind(*earned, alternative="greater").pvalue < 1e-6


def play(name, policy, episodes):
    """Each episode's success, length and reward, under Gymnasium's own time limit."""
    env, played = gymnasium.make(name), []
    env.reset(seed=0)
    for _ in range(episodes):
        state, rewards, ended, cut = env.reset()[0], [], False, False
        while not (ended or cut):
            state, reward, ended, cut, _ = env.step(int(policy[state].argmax()))
            rewards.append(reward)
        played.append((ended and reward > 0, len(rewards), sum(rewards)))
    return np.array(played).T


@pytest.mark.parametrize("env", ["frozenlake", "taxi"])
def test_the_solver_agrees_with_rollouts_in_gymnasium(env):
    cell, table = cell_of(f"env={env}"), table_of(f"env={env}")
    policy = np.eye(table.actions)[exact.best_by_return(table, 0.99).policy.argmax(axis=1)]
    means = exact.episode(table, policy, cell.cut)
    assert means.success > 0.7
    for samples, mean in zip(play(cell.world.source.text, policy, 3000), means, strict=True):
        assert_mean(samples, mean)
