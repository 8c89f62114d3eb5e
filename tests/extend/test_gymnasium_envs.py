import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import noisesweep.gym
from noisesweep.config.folders import options

LEFT, RIGHT, DOWN, UP = range(4)


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize(
    ("name", "overrides"),
    [*((name, []) for name in options("env", [])), ("grid2d", ["noise.sigma=0.3", "noise.reward=1"])],
)
def test_every_world_passes_check_env(name, overrides):
    env = gymnasium.make(f"noisesweep/{name}-v0", overrides=overrides).unwrapped
    assert isinstance(env, noisesweep.gym.WorldEnv)
    check_env(env)


def test_termination_is_apart_from_truncation():
    env = gymnasium.make("noisesweep/grid1d-v0", overrides=["env.max_steps=19"], render_mode="ansi")
    for action, last in ((RIGHT, (19, 1.0, True, False)), (LEFT, (0, 0.0, False, True))):
        env.reset()
        steps = [env.step(action)[:4] for _ in range(19)]
        assert steps[-1] == last
        assert not any(terminated or truncated for _, _, terminated, truncated in steps[:-1])
    assert env.render() == "@" + "." * 18 + "G"


def test_a_task_changes_with_its_episodes_and_a_seed_starts_it_over():
    env = gymnasium.make("noisesweep/grid2d-v0", overrides=["env.map=shortcut"])

    def gets_through(**seed):
        env.reset(**seed)
        return [env.step(RIGHT)[2] for _ in range(4)][-1]

    assert [gets_through() for _ in range(502)] == [False] * 500 + [True] * 2
    assert not gets_through(seed=1)


def test_noise_reaches_observations_and_rewards():
    overrides = ["noise.sigma=0.3", "noise.reward=2", "env.max_steps=null"]
    env = gymnasium.make("noisesweep/grid2d-v0", overrides=overrides)
    _, info = env.reset(seed=0)
    observations, rewards = zip(*(env.step(DOWN)[:2] for _ in range(3000)), strict=True)
    assert np.std(observations - np.eye(49)[info["state"]]) == pytest.approx(0.3, rel=0.02)
    assert np.std(rewards) == pytest.approx(2, rel=0.06)


def test_an_action_out_of_range_is_refused():
    env = gymnasium.make("noisesweep/grid1d-v0")
    env.reset()
    with pytest.raises(gymnasium.error.InvalidAction):
        env.unwrapped.step(UP)
