"""Importing this registers each world with Gymnasium, as `noisesweep/<env>-v0`."""

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np

from noisesweep.config.compose import compose_cell
from noisesweep.config.folders import options, user_folders
from noisesweep.engine.stepping import BEGIN, Stepper

Info = dict[str, Any]


class WorldEnv(gymnasium.Env):
    """The engine's own world, noise and perception. Observations are state numbers where they are clean."""

    metadata: ClassVar[Info] = {"render_modes": ["ansi"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        env: str,
        overrides: Sequence[str] = (),
        config_dir: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.cell = compose_cell([f"env={env}", "agent=random", *overrides], config_dir)
        self.render_mode = render_mode
        self._setup, source = self.cell.setup, self.cell.world.source
        self._stepper = Stepper(self._setup, 0)
        self._state = self._steps = self._episodes = 0
        self.action_space = gymnasium.spaces.Discrete(source.actions)
        self.observation_space = (
            gymnasium.spaces.Discrete(source.states)
            if self._setup.tabular
            else gymnasium.spaces.Box(-np.inf, np.inf, self._stepper.observation.shape, np.float64)
        )

    def _observation(self) -> Any:
        return self._state if self._setup.tabular else self._stepper.observation.copy()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """A seed also takes a changing task back to its first episode."""
        super().reset(seed=seed)
        if seed is not None or not self._episodes:
            self._stepper, self._episodes = Stepper(self._setup, int(self.np_random.integers(2**62))), 0
        self._state, self._steps = self._stepper.step(BEGIN)[0], 0
        self._episodes += 1
        return self._observation(), {"state": self._state}

    def step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        if not self._episodes:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not self.action_space.contains(action):
            raise gymnasium.error.InvalidAction(f"{action!r} is not in {self.action_space}")
        self._state, reward, terminated, success = self._stepper.step(int(action))
        self._steps += 1
        cut = self.cell["env.max_steps"]
        truncated = not terminated and cut is not None and self._steps >= cut
        return (
            self._observation(),
            reward,
            terminated,
            truncated,
            {"state": self._state, "is_success": success},
        )

    def render(self) -> Any:
        """The map, with @ for the agent."""
        if self.render_mode != "ansi":
            return None
        grid = self.cell.world.grid_after(max(0, self._episodes - 1))
        if grid is None:
            return f"state {self._state}"
        row, column = divmod(self._state, grid.shape[1])
        marked = grid.rows[row][:column] + "@" + grid.rows[row][column + 1 :]
        return "\n".join([*grid.rows[:row], marked, *grid.rows[row + 1 :]])


for _name in options("env", user_folders(None)):
    if gymnasium.envs.registration.ENV_ID_RE.fullmatch(_id := f"noisesweep/{_name}-v0"):
        gymnasium.register(_id, "noisesweep.gym:WorldEnv", kwargs={"env": _name})
