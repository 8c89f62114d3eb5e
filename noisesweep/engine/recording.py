"""What a run writes down: its curve, its checkpoints, its summary and, on request, every step."""

import math
from typing import Any

import numpy as np

from noisesweep.engine.run import NEVER, WINDOW, Run
from noisesweep.kernels.choice import Values, greedy_set
from noisesweep.kernels.language import jit, jit_apart
from noisesweep.plugin import action_mask, masked

FINAL_EPISODES = 20

CURVE = np.dtype([("episode", "i8"), ("step", "i8"), ("length", "f8"), ("reward", "f8")])
CHECKPOINT = np.dtype([("episode", "i8"), ("step", "i8"), ("epsilon", "f8")])
SUMMARY = np.dtype(
    [
        *((name, "i8") for name in ("steps", "episodes", "cut_episodes", "diverged_at", "rollout")),
        *((name, "f8") for name in ("cumulative_reward", "final_length", "mean_length")),
    ]
)
SCORE = np.dtype([(name, "f8") for name in ("final_reward", "test_length", "test_reward", "test_success")])
STEP = np.dtype([*((name, "i8") for name in ("episode", "state", "action", "next")), ("reward", "f8")])


@jit
def arrive(run: Run, state: int) -> None:
    """Tell the agent which actions a state has."""
    run.agent._arrive(run.masks, run.phase * len(run.states) + state)


@jit
def _mean(total: float, count: int) -> float:
    return total / count if count else math.nan


@jit_apart
def record(run: Run, now: int) -> bool:
    """Close a row of the curve, set when the next is due, and say whether that was the last."""
    row = run.curves[run.index * run.rows + run.row]
    run.steps = now - run.origin
    row.episode, row.step, row.reward = run.episodes, run.steps, run.reward
    row.length = _mean(run.began - run.recorded_steps, run.episodes - run.recorded_episodes)
    run.recorded_steps, run.recorded_episodes = run.began, run.episodes
    run.cumulative_reward += run.reward
    run.earned += run.reward
    run.reward = 0.0
    run.row += 1
    if run.row * run.checkpoint_rows >= (run.checkpoint + 1) * run.rows:
        _checkpoint(run)
    if run.last_step == NEVER:
        run.row_episode += 1
    else:
        run.row_step = run.origin + (run.row + 1) * run.last_step // run.rows
    return run.row == run.rows


@jit
def _checkpoint(run: Run) -> None:
    index = run.index * run.checkpoint_rows + run.checkpoint
    entry = run.checkpoints[index]
    entry.episode, entry.step, entry.epsilon = run.episodes, run.steps, run.agent._policy.epsilon
    run.checkpoint += 1
    run.senses.scout(run.agent, run.first_seed + run.index, run.row == run.rows)
    for state in range(len(run.states)):
        q = run.senses.appraise(run.agent, state)
        arrive(run, state)
        run.greedy[index * len(run.states) + state] = greedy_set(masked(run.agent, q))
        if run.tracing:
            _put(run, run.values, state, q)
    run.watcher.checkpoint(run)


@jit
def _put(run: Run, rows: Any, row: int, q: Values) -> None:
    for action, value in enumerate(q + run.agent._optimism()):
        rows[row * len(q) + action] = value if action_mask(run.agent) >> action & 1 else math.nan


@jit
def summarise(run: Run, rollout: int) -> None:
    out = run.summaries[run.index]
    out.steps, out.episodes, out.cut_episodes = run.steps, run.episodes, run.cut_episodes
    out.cumulative_reward, out.diverged_at, out.rollout = run.cumulative_reward, run.diverged_at, rollout
    count, recent, earned = min(FINAL_EPISODES, run.episodes), 0, 0.0
    for episode in range(run.episodes - count, run.episodes):
        recent += run.lengths[episode & (WINDOW - 1)]
        earned += run.earnings[episode & (WINDOW - 1)]
    run.scores[run.index].final_reward = _mean(earned, count)
    out.final_length, out.mean_length = _mean(recent, count), _mean(run.began - run.origin, run.episodes)


@jit_apart
def trace(run: Run, now: int, q: Values) -> None:
    row = run.watcher.row(now)
    if 0 <= row < run.tracing:
        step, outcome = run.trace[row], run.outcome
        step.episode, step.state, step.action = run.episodes + 1, run.state, run.action
        step.next, step.reward = outcome.next, outcome.reward + run.payout.deviation()
        _put(run, run.traced_values, row, q)
