"""Answers that need no sampling. A policy is an array of probabilities by state and action.

`cut` is the time limit of an episode, in steps.
"""

from noisesweep.world.exact.budget import best_rate
from noisesweep.world.exact.horizon import best_episode, least_length, most_reward, most_success
from noisesweep.world.exact.policies import (
    Episode,
    Passage,
    best_blind,
    episode,
    finished_length,
    greedy_policy,
    passage,
    passage_distribution,
    scores,
    uniform_policy,
)
from noisesweep.world.exact.process import fewest_steps, possible_outcomes, stranded
from noisesweep.world.exact.stationary import Solution, best_by_passage_time, best_by_return
from noisesweep.world.exact.timed import best_total, total

__all__ = [
    "Episode",
    "Passage",
    "Solution",
    "best_blind",
    "best_by_passage_time",
    "best_by_return",
    "best_episode",
    "best_rate",
    "best_total",
    "episode",
    "fewest_steps",
    "finished_length",
    "greedy_policy",
    "least_length",
    "most_reward",
    "most_success",
    "passage",
    "passage_distribution",
    "possible_outcomes",
    "scores",
    "stranded",
    "total",
    "uniform_policy",
]
