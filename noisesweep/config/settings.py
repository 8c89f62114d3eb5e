"""Every built-in key: those that the parts declare, and those of the world, the budget and the sweep."""

import pkgutil
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from noisesweep import limits
from noisesweep.config.groups import GROUPS, NEUTRAL_PARTS, PACKAGES
from noisesweep.rules import TEMPERATURE, TEXT, Rule
from noisesweep.setting import ALWAYS, Setting

TEST_METRICS = ("test_length", "test_reward", "test_success")
METRICS = ("final_length", "mean_length", "cumulative_reward", "final_reward", *TEST_METRICS)
BUDGETS = ("train.episodes", "train.steps")
SEED = Rule(int, 0, 2**62)

# What the world and the loop read, whatever the parts.
_OF_THE_RUN = {
    "env": [
        Setting("max_steps", None, "an episode's time limit, in steps", 1, limits.STEPS, kind=int),
        Setting("step_reward", 0.0, "what a step pays on a map", -(10**12), 10**12),
        Setting("goal_reward", 1.0, "what its goal pays instead", -(10**12), 10**12),
    ],
    "noise": [
        Setting(
            "T",
            0,
            "random moves after an action from a heated square, on average",
            0,
            TEMPERATURE.high,
            fractions=True,
        ),
        Setting("drift", 0.0, "the chance of a push left from a `D`", 0, 1),
        Setting("slip", 0.0, "the chance of a random action", 0, 1),
        Setting("sideways", 0.0, "the chance that a move goes at right angles instead", 0, 1, neutral=0.0),
        Setting("reward", 0.0, "the standard deviation of reward noise", 0, 10**6, column="reward_noise"),
    ],
    "agent": [Setting("optimism", 0.0, "what every action value starts at", -(10**12), 10**12, neutral=0.0)],
    "train": [
        Setting("episodes", 3000, "the budget", 1, limits.EPISODES, kind=int, column="train_episodes"),
        Setting(
            "steps",
            None,
            "or this: either replaces the env's",
            1,
            limits.STEPS,
            kind=int,
            column="train_steps",
        ),
        Setting("checkpoints", 20, "snapshots of the greedy policy", 1, 100),
        Setting("rollout_steps", 500, "the time limit of the rollout after training", 1, 1_000_000),
    ],
    "test": [
        Setting("episodes", 0, "greedy episodes after training", 0, 10**6, neutral=0, column="test_episodes"),
    ],
}
# Which runs to do.
_OF_THE_JOB = {
    "seeds": [
        Setting("count", 100, "runs of each condition", 1, limits.RUNS_PER_CELL),
        Setting("start", 0, "the first seed", SEED.low, SEED.high),
    ],
    "tuning": [
        Setting("per_candidate", 50, "a search's runs, for each candidate", 1, limits.RUNS_PER_CELL),
        Setting("runs", None, "or this: the most runs that it may use", 1, limits.RUNS_PER_CELL, kind=int),
        Setting("widen", True, "whether it goes past the edge at which a winner lies"),
        Setting("metric", None, "what it ranks by; null lets the world decide", choices=METRICS, kind=str),
        Setting("start", 10**9, "its first seed", SEED.low, SEED.high),
    ],
}


@cache
def shipped(group: str) -> dict[str, ModuleType]:
    """The built-in parts of a group, by name."""
    package = import_module(f"noisesweep.{PACKAGES[group]}")
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    return {name: import_module(f"{package.__name__}.{name}") for name in names}


def _by_key(sections: Mapping[str, list[Setting]]) -> dict[str, Setting]:
    return {setting.key(section): setting for section, settings in sections.items() for setting in settings}


def _declared(group: str) -> list[Setting]:
    return [setting for module in shipped(group).values() for setting in getattr(module, "SETTINGS", [])]


PART_SETTINGS = _by_key({group: _declared(group) for group in PACKAGES})
_SECTIONS = [*GROUPS, "train", "test"]


def _for_the_test(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    """`test.noise.<key>` for each `noise.<key>`."""
    return {
        f"test.{key}": replace(
            setting,
            default=None,
            meaning=f"`{key}` in the test; null keeps training's",
            kind=setting.rule.kind,
            neutral=None,
            needs="",
            column=f"test_{setting.column or setting.name}",
        )
        for key, setting in settings.items()
        if key.startswith("noise.")
    }


# The keys that decide a run's result. Each is a column of the store.
CELL_SETTINGS = dict(
    sorted(
        (PART_SETTINGS | _by_key(_OF_THE_RUN)).items(),
        key=lambda item: _SECTIONS.index(item[0].split(".")[0]),
    )
)
CELL_SETTINGS |= _for_the_test(CELL_SETTINGS)
SETTINGS = CELL_SETTINGS | _by_key(_OF_THE_JOB)

CELL_RULES = {key: setting.rule for key, setting in CELL_SETTINGS.items()}
JOB_RULES = {"env.map": TEXT, "env.gym": TEXT, "env.gym_options": Rule(dict)}
JOB_RULES |= {key: setting.rule for key, setting in _by_key(_OF_THE_JOB).items()}
# The keys that say where, and change no result.
LAUNCH_RULES = {"output": TEXT, "workers": Rule(int, 1, 4096, optional=True)}
RULES = CELL_RULES | JOB_RULES | LAUNCH_RULES
# The keys under hydra.launcher, by the launcher's _target_.
LAUNCHER_RULES = {
    "joblib": {"n_jobs": Rule(int, -1, 4096)},
    "slurm": {
        **dict.fromkeys(("shards", "cpus_per_task", "array_parallelism"), Rule(int, 1, 10_000)),
        "timeout_min": Rule(int, 1, 1_000_000),
        "name": TEXT,
        "mem_gb": Rule(float, 0.1, 1_000_000, optional=True),
        **dict.fromkeys(("partition", "account", "qos", "constraint"), Rule(str, optional=True)),
        "setup": Rule(list, optional=True),
        "additional_parameters": Rule(dict, optional=True),
    },
}


def higher_is_better(metric: str) -> bool:
    return not metric.endswith(("length", "time"))


def column(key: str) -> str:
    """A setting's name in the store and in reports."""
    return (key in SETTINGS and SETTINGS[key].column) or key.partition(".")[2] or key


class Column(NamedTuple):
    kind: type
    absent: Any = None  # its value for a cell that lacks the setting, or that was stored before it existed


def _absent(key: str, setting: Setting) -> Any:
    """A noise that a cell lacks is 0 rather than null, which a groupby would drop."""
    if setting.neutral is not ALWAYS:
        return setting.neutral
    return setting.rule.kind() if key.startswith("noise.") else None


@cache
def cell_columns() -> dict[str, Column]:
    """The store's columns that describe a cell."""
    names = ["env", "map", "map_name", "map_details", "agent", "perception", "protocol", "noise_model"]
    return {
        "cell": Column(str),
        "engine": Column(int),
        **dict.fromkeys(names, Column(str)),
        **{group: Column(str, name) for group, name in NEUTRAL_PARTS.items()},
        **{column(key): Column(entry.rule.kind, _absent(key, entry)) for key, entry in CELL_SETTINGS.items()},
        "safety_cut": Column(bool),
        "params": Column(str),
    }
