"""Every function names a sweep, or one condition, by the same arguments.

- `overrides` are the command line's words, such as `"agent=q,sf"`, or mappings such as
  `{"agent": ["q", "sf"]}`, in which a list, a range or an array is an axis. `output` names the store.
- `config_dir` is your folder of configs, by default `conf`, and `config_name` a primary config in it.

Bad input raises `NoisesweepError`.
"""

from typing import TYPE_CHECKING

import pandas as pd

from noisesweep.config.compose import Folder, compose, compose_cell
from noisesweep.config.words import Override
from noisesweep.errors import NoisesweepError
from noisesweep.rules import Rule
from noisesweep.studies import build_report
from noisesweep.sweep.replay import Replay, watch_run
from noisesweep.sweep.run import open_sweep, run_sweep
from noisesweep.sweep.unseen import SECONDS, solve_cell
from noisesweep.world.hidden import Bounds
from noisesweep.world.world import World

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Name = str | None


def run(*overrides: Override, config_dir: Folder = None, config_name: Name = None) -> pd.DataFrame:
    """Compute and store the runs that the store lacks, and return all of the sweep's, a row each.

    If a condition fails, the others are stored before the error is raised.
    """
    sweep = run_sweep(compose(overrides, config_dir, config_name))
    sweep.raise_failures()
    return sweep.results.frame("runs", sweep.jobs)


def _load(table: str, overrides: tuple[Override, ...], config_dir: Folder, config_name: Name) -> pd.DataFrame:
    sweep = open_sweep(compose(overrides, config_dir, config_name))
    return sweep.results.frame(table, sweep.jobs)


def load_runs(*overrides: Override, config_dir: Folder = None, config_name: Name = None) -> pd.DataFrame:
    """A stored sweep's runs, a row each. It never trains, so a missing run is an error."""
    return _load("runs", overrides, config_dir, config_name)


def load_curves(*overrides: Override, config_dir: Folder = None, config_name: Name = None) -> pd.DataFrame:
    """A stored sweep's learning curves: a row for each run and episode, or bin under a step budget.

    `cell` and `seed` join them to the runs.
    """
    return _load("curves", overrides, config_dir, config_name)


def load_checkpoints(
    *overrides: Override, config_dir: Folder = None, config_name: Name = None
) -> pd.DataFrame:
    """A stored sweep's greedy actions and ε over training: a row for each run and checkpoint."""
    return _load("checkpoints", overrides, config_dir, config_name)


def load_world(*overrides: Override, config_dir: Folder = None, config_name: Name = None) -> World:
    """One condition's world, with the noise in its moves, for the solvers in `noisesweep.world.exact`."""
    return compose_cell(overrides, config_dir, config_name).world


def solve(
    *overrides: Override,
    seconds: float = SECONDS,
    phase: int | None = None,
    config_dir: Folder = None,
    config_name: Name = None,
) -> Bounds:
    """`lower` and `upper` bounds on the best discounted value at the start, given what the agent sees.

    They are narrowed for at most about so many `seconds`. A task that changes needs a `phase`, from 0.
    """
    cell = compose_cell(overrides, config_dir, config_name)
    last = len(cell.world.task.tables) - 1
    if last and phase is None:
        raise NoisesweepError(f"this task changes, so say which phase to solve: phase=0 to {last}")
    chosen = Rule(int, 0, last).check("phase", phase or 0)
    return solve_cell(cell, chosen, Rule(float, 0, 10**6).check("seconds", seconds))


def replay(
    *overrides: Override,
    seed: int = 0,
    first_step: int = 0,
    max_steps: int = 1_000_000,
    config_dir: Folder = None,
    config_name: Name = None,
) -> Replay:
    """Compute one run again, to look inside it. It has the bits of the stored run, and needs no store.

    Args:
        seed: Which run of the condition.
        first_step: The first step of training to keep, counting from 0.
        max_steps: How many steps to keep, at most. The whole run is computed all the same.
    """
    return watch_run(compose_cell(overrides, config_dir, config_name), seed, first_step, max_steps)


def figures(
    *overrides: Override, seed: int | None = None, config_dir: Folder = None, config_name: Name = None
) -> dict[str, "Figure"]:
    """The Matplotlib figures of a stored sweep's report, by name. Nothing is written.

    The `report.` keys shape them, and `seed` picks the run whose values and weights are drawn.
    """
    from noisesweep.report.build import draw  # Matplotlib is slow to import

    return draw(build_report(compose(overrides, config_dir, config_name), seed))
