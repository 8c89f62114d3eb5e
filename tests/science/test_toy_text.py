"""Gymnasium's own worlds: a textbook result, and the solver against Gymnasium's own steps."""

import json
import re

import numpy as np
import pytest
from lab import assert_mean, cell_of, table_of
from scipy import stats

from noisesweep.engine.simulate import simulate
from noisesweep.errors import NoisesweepError
from noisesweep.world import exact
from noisesweep.world.world import Imported, World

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


def imported(name="FrozenLake-v1", **options):
    return Imported(name, json.dumps(options))


def dynamics(table, actions):
    """From the states off the cliff, with the actions in a given order."""
    rows = table.outcomes[table.outcomes["state"] <= 36]
    keys = rows[["state", "action", "next", "reward", "terminated", "success"]].tolist()
    return {(s, actions[a], *rest): p for (s, a, *rest), p in zip(keys, rows["probability"], strict=True)}


@pytest.mark.parametrize("noise", ["", "noise.slip=0.2", "noise.T=1", "noise.T=4 noise.slip=0.3"])
def test_the_two_cliffs_are_one_world(noise):
    ours = dynamics(table_of(f"env=cliff {noise}"), "LRDU")
    assert dynamics(table_of(f"env=cliffwalking {noise}"), "URDL") == pytest.approx(ours)


@pytest.mark.parametrize(
    ("source", "temperature", "versions"),
    [
        (imported("CliffWalking-v1"), 0, {}),
        (imported("CliffWalking-v1"), 1, {"heat": 2}),
        (imported("CliffWalkingSlippery-v1"), 1, {"heat": 2}),
        (imported("Taxi-v4", is_rainy=True), 1, {}),
        (imported(desc=["SFFF", "FHFH", "FFFH", "HFFG"], map_name=None, is_slippery=True), 1, {}),
        (imported(reward_schedule=[0, -5, -1]), 1, {}),
        (imported(reward_schedule=[-1, -100, -1]), 0, {"goals": 2}),
    ],
)
def test_only_a_changed_table_has_a_new_version(source, temperature, versions):
    assert World(source, temperature=temperature).versions == versions


@pytest.mark.parametrize("rewards", [[1, 0, 0], [-1, -100, -1], [0, 0, 0], [1, 1, 0], [-1, 5, 0]])
def test_a_lakes_goal_is_its_g_whatever_it_pays(rewards):
    outcomes = imported(reward_schedule=rewards).table.outcomes
    assert set(outcomes[outcomes["success"]][["state", "next"]].tolist()) == {(14, 15)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"success_rate": 1.5}, "has the probability -0.25"),
        ({"map_name": None}, "drawn at random"),
        ({"map_name": "5x5"}, "cannot be made"),
        ({"max_episode_steps": 5}, "set env.max_steps"),
        ({"is_slippery": "flase"}, "true or false"),
        ({"is_slippery": False, "success_rate": 0.8}, "success_rate=0.8 has no effect"),
        ({"desc": ["SG"], "map_name": "8x8"}, "map_name=8x8 has no effect"),
        ({"reward_schedule": [1, 0]}, "cannot be made"),
        ({"reward_schedule": [1, 0, 0, 5]}, "three rewards"),
        ({"reward_schedule": [float("nan"), 0, 0]}, "pays nan"),
        ({"desc": ["FG"]}, "no start"),
        ({"desc": ["SF"]}, "no goal"),
        ({"desc": ["SHG"]}, "no goal"),
        ({"desc": ["S#G"]}, "desc has '#'"),
        ({"desc": ["S" * 1000] * 1000}, "over 40,000 squares"),
        ({"name": "Taxi-v4", "rainy_probability": 0.5}, "has no effect"),
        ({"name": "Taxi-v4", "fickle_passenger": True}, "not in the transition table"),
        ({"name": "Blackjack-v1"}, "no transition table"),
    ],
)
def test_unsound_options_are_refused(options, message):
    with pytest.raises(NoisesweepError, match=re.escape(message)):
        World(imported(**options))


class Chain(gymnasium.Env):
    """0, 1 and the end, 2, which loops for free. `row` is what the one action does in state 1."""

    def __init__(self, row, start=(1, 0, 0)):
        self.P, self.initial_state_distrib = [[[(1, 1, -1, False)]], [row], [[(1, 2, 0, True)]]], start
        self.observation_space, self.action_space = map(gymnasium.spaces.Discrete, (3, 1))


gymnasium.register("Chain-v0", Chain)


def test_an_ending_out_of_reach_is_no_goal():
    table = imported("Chain-v0", row=[(0.5, 2, -1, True), (0.5, 2, -9, True)]).table
    assert table.outcomes[table.outcomes["success"]][["state", "reward"]].tolist() == [(1, -1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"row": [(0.9, 2, 0, True)]}, "P[1][0] sum to 0.9"),
        ({"row": []}, "P[1][0] sum to 0"),
        ({"row": [(1, 3, 0, True)]}, "leads to 3"),
        ({"row": [(1, -1, 0, True)]}, "leads to -1"),
        ({"row": [(1, 2, 0)]}, "P[1][0] must list"),
        ({"row": [(1, 0, 0, False)]}, "no goal"),
        ({"row": [(1, 2, 0, True)], "start": [1, 1, 0]}, "no start"),
        ({"row": [(1, 2, 0, True)], "start": [1, 0]}, "no start"),
    ],
)
def test_an_unsound_table_is_refused(options, message):
    with pytest.raises(NoisesweepError, match=re.escape(message)):
        World(imported("Chain-v0", **options))


def test_an_imported_source_describes_itself():
    lake = imported("FrozenLake8x8-v1", is_slippery=False)
    assert (lake.name, lake.cut, lake.states) == ("FrozenLake8x8-v1(is_slippery=False)", 200, 64)
    assert (lake.takes, lake.grid_after(0)) == ({"env.gym_options"}, None)
