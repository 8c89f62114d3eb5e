"""What a report calls keys, metrics and values: the user's labels, or else its own words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from noisesweep.config.plan import show
from noisesweep.config.settings import RULES, column
from noisesweep.errors import NoisesweepError
from noisesweep.report.style import spoken

# On an axis, by column.
AXES = {
    "final_length": "Final episode length (steps)",
    "mean_length": "Mean episode length (steps)",
    "episode_length": "Episode length (steps)",
    "test_length": "Test episode length (steps)",
    "passage_time": "Passage time (steps)",
    "final_reward": "Final reward per episode",
    "test_reward": "Test reward per episode",
    "test_success": "Test success (share of episodes)",
    "optimal_actions_percent": "Optimal greedy actions (%)",
    "episodes": "Episodes finished",
    "detours_percent": "Episodes with a detour (%)",
    "recovered_percent": "Runs recovered (%)",
    "sigma": "Observation noise σ",
    "spikes": "Spikes per unit of a feature",
    "correlation": "Noise correlation",
    "dropout": "Dropout probability",
    "T": "Temperature T (random moves)",
    "drift": "Drift probability",
    "slip": "Slip probability",
    "sideways": "Sideways probability",
    "reward_noise": "Reward noise (SD)",
    "alpha": "Learning rate α",
    "alpha_r": "Reward learning rate",
    "gamma": "Discount γ",
    "lambda": "Trace decay λ",
    "epsilon": "Exploration ε",
    "beta": "Inverse temperature β",
    "max_steps": "Time limit (steps)",
    "train_episodes": "Training (episodes)",
    "train_steps": "Training (steps)",
    "encoding_width": "Field width (squares)",
    "encoding_count": "Place cells",
    "env": "Environment",
}
_IN_TESTS = {column(key): key.removeprefix("test.") for key in RULES if key.startswith("test.noise.")}
_SELF_EVIDENT = ("env", "env.map", "perception")  # their values need no key


def heading(key: str) -> str:
    """A plugin's key keeps its section, so that it can meet no other column."""
    return column(key) if key in RULES else key


def chosen(choices: Mapping[str, str], key: str, value: Any) -> str | None:
    """The user's label or colour for a value: under its key, as `noise.sigma=0.1`, or wherever it occurs."""
    spellings = [show(value), repr(value)] if isinstance(value, float) else [show(value)]
    names = (f"{prefix}{text}" for prefix in (f"{key}=", f"{heading(key)}=", "") for text in spellings)
    return next((choices[name] for name in names if name in choices), None)


@dataclass(frozen=True)
class Words:
    labels: Mapping[str, str]

    @property
    def headings(self) -> dict[str, str]:
        """The labels, under the columns that their keys have in tables."""
        return {**self.labels, **{heading(name): label for name, label in self.labels.items()}}

    def name(self, name: str) -> str:
        """A key, column or metric within a sentence."""
        return self.headings.get(heading(name), spoken(heading(name)))

    def title(self, name: str) -> str:
        """The same at a sentence's start."""
        text = self.name(name)
        keep = heading(name) in self.headings or "." in text or not text[:1].isascii()
        return text if keep else text[:1].upper() + text[1:]

    def axis(self, name: str) -> str:
        """The same in full, with its unit."""
        short = heading(name)
        if short in _IN_TESTS and short not in self.headings:
            return f"{self.axis(_IN_TESTS[short])} in the test"
        return self.headings.get(short, AXES.get(short, self.title(name)))

    def value(self, key: str, value: Any) -> Any:
        """Its label, or else itself."""
        label = None if value is None else chosen(self.labels, key, value)
        return value if label is None else label

    def setting(self, key: str, value: Any) -> str:
        label = self.value(key, value)
        return (
            show(label) if label is not value or key in _SELF_EVIDENT else f"{self.name(key)}={show(value)}"
        )


def require_distinct(named: Iterable[tuple[Any, str]]) -> None:
    """Of values and their labels. Two values under one label would be drawn and tested as one."""
    values: dict[str, Any] = {}
    for value, label in named:
        if values.setdefault(label, value) != value:
            raise NoisesweepError(
                f"report.labels gives {show(values[label])} and {show(value)} the same label, {label!r}"
            )
