"""Naive Q(λ), whose trace exploring does not cut: e *= γλ; e[a] += o; w += α δ e."""

from noisesweep.agents import q
from noisesweep.plugin import Setting, Sizes, State, Vector, best, flush, jit, masked, step_size

TRACE_SETTINGS = [
    Setting("lambda", 0.7, "decay of the eligibility trace", 0, 1),
    Setting("reset_traces", True, "whether an episode starts with no trace"),
]
SETTINGS = [*q.SETTINGS, *TRACE_SETTINGS]

values = q.values


def state(sizes: Sizes) -> dict[str, object]:
    return q.state(sizes) | {"e": sizes.traces(sizes.actions)}


@jit
def begin(me: State) -> None:
    if me.reset_traces:
        me.e[:] = 0.0


@jit
def update(me: State, o: Vector, a: int, r: float, ahead: float, done: bool) -> None:
    error = q.td_error(me, o, a, r, ahead, done)
    me.e[:] = flush(me.gamma * me.lambda_ * me.e)
    me.e[a] += o
    me.w += step_size(me, me.alpha, me.e) * error * me.e


@jit
def learn(me: State, o: Vector, a: int, r: float, o2: Vector, done: bool) -> None:
    update(me, o, a, r, best(masked(me, values(me, o2))), done)
