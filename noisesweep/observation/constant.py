"""The observation and one more feature that is always 1, so that an action can have a bias."""

from noisesweep.plugin import State, Vector, jit

EXTRA_FEATURES = 1


@jit
def certain(me: State, o: Vector, out: Vector) -> None:
    for i in range(len(o)):
        out[i] = o[i]
    out[len(o)] = 1.0


@jit
def perceive(me: State, o: Vector, a: int, out: Vector) -> None:
    certain(me, o, out)
