"""Importing this registers each world with Gymnasium, as `noisesweep/<env>-v0`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.envs.registration import ENV_ID_RE, EnvSpec, WrapperSpec
from gymnasium.wrappers import TimeLimit

from noisesweep.config.cell import Cell
from noisesweep.config.compose import compose_cell
from noisesweep.config.folders import options, user_folders
from noisesweep.config.words import Override
from noisesweep.engine.stepping import BEGIN, Stepper
from noisesweep.errors import NoisesweepError
from noisesweep.world.graph import Graph
from noisesweep.world.pomdp import pairs_of

Info = dict[str, Any]


def _cell(env: str, overrides: Sequence[Override] = (), config_dir: str | None = None) -> Cell:
    return compose_cell([f"env={env}", "agent=random", *overrides], config_dir)


class _Actions(gymnasium.spaces.Discrete):
    """A graph's. Unless told otherwise, it samples among those that the present state has."""

    mask: np.ndarray | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(self.mask if mask is None and probability is None else mask, probability)


class WorldEnv(gymnasium.Env):
    """The world, encoding, noise and perception of a sweep's condition, for an agent of any library.

    A clean one-hot observation is given as its number, and any other as a vector. `info` has the true
    `state`; `is_success` after a step; a graph's `action_mask`; and `learning`, if the task turns that off.

    Args:
        env: The env's name, which `gymnasium.make` takes from the id.
        overrides: The command line's words, or mappings, with one value for each key.
        config_dir: Your folder of configs, by default `conf`.
        render_mode: `"ansi"` makes `render` return the map as text.
    """

    metadata: ClassVar[Info] = {"render_modes": ["ansi"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        env: str,
        overrides: Sequence[Override] = (),
        config_dir: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.cell = _cell(env, overrides, config_dir)
        self.render_mode = render_mode
        self._setup, source = self.cell.setup, self.cell.world.source
        self._stepper = Stepper(self._setup, 0)
        self._state = self._episodes = 0
        self.action_space = (_Actions if isinstance(source, Graph) else gymnasium.spaces.Discrete)(
            source.actions
        )
        self._pairs = pairs_of(source)
        self.observation_space = (
            gymnasium.spaces.Discrete(self._pairs.observations if self._pairs else source.states)
            if self._setup.is_clean
            else gymnasium.spaces.Box(-np.inf, np.inf, self._stepper.observation.shape, np.float64)
        )

    def __getstate__(self) -> Info:
        return vars(self) | {"_setup": None, "_stepper": self._stepper.save()}

    def __setstate__(self, state: Info) -> None:
        vars(self).update(state)
        self._setup = self.cell.setup
        self._stepper = Stepper(self._setup, 0)
        self._stepper.restore(state["_stepper"])

    def _observation(self) -> Any:
        if not self._setup.is_clean:
            return self._stepper.observation.copy()
        return int(self._pairs.observation[self._state]) if self._pairs else self._state

    @property
    def _true_state(self) -> int:
        return int(self._pairs.hidden[self._state]) if self._pairs else self._state

    @property
    def _available(self) -> np.ndarray:
        return self.cell.world.task.tables[self._stepper.phase].available[self._state]

    def _info(self) -> Info:
        """Only a task that switches learning off says whether it is on, for the next step."""
        info: Info = {"state": self._true_state}
        if self._setup.pauses:
            info["learning"] = self.cell.world.conditions[self._stepper.phase].learning
        if isinstance(self.action_space, _Actions):
            self.action_space.mask = self._available.astype(np.int8)
            info["action_mask"] = self.action_space.mask.copy()
        return info

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """A seed also takes a changing task back to its first episode."""
        super().reset(seed=seed)
        if seed is not None or not self._episodes:
            self._stepper, self._episodes = Stepper(self._setup, int(self.np_random.integers(2**62))), 0
        self._state = self._stepper.step(BEGIN)[0]
        self._episodes += 1
        return self._observation(), self._info()

    def step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        """`terminated` means a goal or another ending, and `truncated` that the episode ran out of time."""
        if not self._episodes:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not self.action_space.contains(action):
            raise gymnasium.error.InvalidAction(f"{action!r} is not in {self.action_space}")
        if isinstance(self.action_space, _Actions) and not self._available[action]:
            raise gymnasium.error.InvalidAction(f"this state lacks action {action}; heed info['action_mask']")
        self._state, reward, terminated, success, cut = self._stepper.step(int(action))
        return self._observation(), reward, terminated, cut, self._info() | {"is_success": success}

    def render(self) -> Any:
        """The map, with @ for the agent."""
        if self.render_mode != "ansi":
            return None
        grid = self.cell.world.grid_after(self.cell.world.task.starts[self._stepper.phase])
        if grid is None:
            return f"state {self._true_state}"
        row, column = divmod(self._state, grid.shape[1])
        marked = grid.rows[row][:column] + "@" + grid.rows[row][column + 1 :]
        return "\n".join([*grid.rows[:row], marked, *grid.rows[row + 1 :]])


class _Cut(TimeLimit):
    """As in the engine, an episode that ends on its last step is not truncated."""

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = super().step(action)
        return observation, reward, terminated, truncated and not terminated, info


class _Registered(int):
    """The env's own time limit, which `overrides` can change, as opposed to one given to `gymnasium.make`."""


def _with_cut(env: Any) -> gymnasium.Env:
    """The last wrapper that `gymnasium.make` applies, and the first to know both time limits."""
    world = env.unwrapped
    world.spec.additional_wrappers = (_WITH_CUT,)  # so that the spec makes the same env again
    cut = world.cell["env.max_steps"]
    if isinstance(env, TimeLimit):
        given, env = env.get_wrapper_attr("_max_episode_steps"), env.env
        cut = cut if isinstance(given, _Registered) else given
    elif getattr(gymnasium.registry.get(world.spec.id), "max_episode_steps", None):
        cut = None  # max_episode_steps=-1
    return _Cut(env, cut) if cut else env


_WITH_CUT = WrapperSpec("Cut", "noisesweep.gym:_with_cut", {})


class _Spec(EnvSpec):
    """Reads the env's time limit when first asked, so that the import need not compose every env."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_episode_steps is None:
            del self.max_episode_steps

    @cached_property
    def max_episode_steps(self) -> int | None:  # type: ignore[override]
        try:
            cut = _cell(self.name)["env.max_steps"]
        except NoisesweepError:  # overrides may mend it; if not, making the env says why
            return None
        return cut and _Registered(cut)


for _name in options("env", user_folders(None)):
    if ENV_ID_RE.fullmatch(_id := f"noisesweep/{_name}-v0"):
        gymnasium.registry[_id] = _Spec(
            _id, "noisesweep.gym:WorldEnv", kwargs={"env": _name}, additional_wrappers=(_WITH_CUT,)
        )
