"""A ceiling, not a contender: the exact Bayes filter, given the world's model and the true σ."""

import numpy as np

from noisesweep.observation import FIRST, softmax
from noisesweep.plugin import Sizes, State, Vector, jit, total
from noisesweep.world.table import Task

PRIVILEGED = True  # `state` is handed the task and σ, and `enter` each change of task


def state(sizes: Sizes, task: Task, sigma: float) -> dict[str, object]:
    n = sizes.features
    moves = np.zeros((len(task.tables), sizes.actions, n, n))
    for model, table in zip(moves, task.tables, strict=True):
        outcomes = table.outcomes
        # The episode went on, so the agent was in no state that would have ended it.
        ended = np.setdiff1d(outcomes["next"], outcomes["next"][~outcomes["terminated"]])
        outcomes = outcomes[~np.isin(outcomes["state"], ended[table.start[ended] == 0])]
        np.add.at(model, (outcomes["action"], outcomes["state"], outcomes["next"]), outcomes["probability"])
    return {
        "phase": 0,
        "variance": max(sigma**2, softmax.SMALLEST_VARIANCE),
        "belief": np.zeros(n),
        "evidence": np.zeros(n),
        "starts": np.array([table.start for table in task.tables]),
        "moves": moves,
    }


@jit
def enter(me: State, phase: int) -> None:
    me.phase = phase


@jit
def perceive(me: State, o: Vector, a: int, out: Vector) -> None:
    if a == FIRST:
        out[:] = me.starts[me.phase]
    else:
        out[:] = 0.0
        for i in range(len(out)):
            if me.belief[i] > 0:
                out += me.belief[i] * me.moves[me.phase][a][i]
    softmax.likelihood(o, me.variance, me.evidence)
    out *= me.evidence
    if total(out) == 0:  # only noise that the filter's Gaussian likelihood leaves out can do this
        out[:] = me.evidence
    softmax.normalise(out)
    me.belief[:] = out
