"""Random numbers, eight generators abreast.

A stream is eight SFC64 generators (Doty-Humphrey's, as in NumPy), whose 64-bit words are read
in turn. Its starting state is a hash of the seed, its purpose and the lane, and SFC64's counter
keeps streams from running into one another for 2^64 draws.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
from numba import types

from noisesweep.kernels.compiler import jit, jit_apart, primitive, stay_apart
from noisesweep.kernels.expressions import within
from noisesweep.kernels.layout import LINE, Record, Region
from noisesweep.kernels.simd import F32, F64, I32, I64, LANES, Simd, fold, integer, lane_numbers, load

WARM_UP = 12
UNIFORMS = 4 * LANES  # drawn ahead
NORMALS = 512
PIECE = 8 * LANES  # a vector takes normals so many at a time; too few left over are dropped


class Purpose(IntEnum):
    """One stream for each, so that a new kind of noise moves no old draw. Never renumber."""

    EXPLORATION = 0
    CHOICE = 1
    TRANSITION = 2
    START = 3
    AGENT = 4
    OBSERVATION = 5
    DROPOUT = 6
    REWARD = 7
    NOISE_PLUGIN = 8
    PERCEPTION = 9


def stream(purpose: Purpose) -> Record:
    """A stream's state. The engine seeds it at the start of each run."""
    return Record(
        {
            "purpose": int(purpose),
            "uniforms_left": 0,
            "normals_left": 0,
            "state": np.zeros((4, LANES), np.uint64),
            "normals": np.zeros(NORMALS, np.float32),  # not last: a vector's load may run past it
            "uniforms": np.zeros(UNIFORMS),
        },
        role="stream",
    )


class _Generator:
    """SFC64's state, held in registers while a loop draws from it."""

    def __init__(self, state: list[Simd]) -> None:
        self.state = state

    def words(self) -> Simd:
        a, b, c, counter = self.state
        result = a + b + counter
        self.state = [b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + result, counter + 1]
        return result

    def halves(self) -> Simd:
        return self.words().convert("bitcast", I32, 2 * LANES)


def _generate(
    builder: Any,
    kind: Region,
    base: Any,
    steps: range,
    body: Callable[[_Generator, Simd], Any],
    start: list[Simd] | None = None,
) -> None:
    places = [kind.fields["state"][0] + LINE * i for i in range(4)]

    def advance(index: Simd, state: list[Simd]) -> list[Simd]:
        generator = _Generator(state)
        body(generator, index)
        return generator.state

    start = start or [load(builder, base, place, I64) for place in places]
    for value, place in zip(fold(builder, steps, advance, start, unrolled=4), places, strict=True):
        value.store(base, place)


def _split_mix(x: Simd) -> Simd:
    x = x + 0x9E3779B97F4A7C15
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return x ^ (x >> 31)


@primitive
def _start(source: Region, seed: Any, purpose: Any) -> Any:
    def emit(context: Any, builder: Any, base: Any, *numbers: Any) -> None:
        a = _split_mix(Simd(builder, numbers[0]).spread(LANES))
        b = _split_mix(a ^ Simd(builder, numbers[1]))
        c = _split_mix(b ^ lane_numbers(builder, LANES))
        _generate(builder, source, base, range(WARM_UP), lambda g, _: g.words(), [a, b, c, a.like(1)])

    return types.none, emit


@jit
def reseed(source: Any, seed: int, stage: int) -> None:
    """Start a stream afresh. Each stage of a run (training, evaluation) has draws of its own."""
    _start(source, seed, source.purpose + (stage << 32))
    source.uniforms_left = source.normals_left = 0


@primitive
def fill_bits(source: Region, out: Region) -> Any:
    """Fill an array of unsigned integers."""

    def emit(context: Any, builder: Any, base: Any, target: Any) -> None:
        steps = range(0, out.size, LINE)
        _generate(builder, source, base, steps, lambda g, at: g.words().store(target, at))

    return types.none, emit


@primitive
def fill_uniform(source: Region, out: Region) -> Any:
    """Fill a vector with independent uniform numbers in [0, 1)."""

    def emit(context: Any, builder: Any, base: Any, target: Any) -> None:
        def write(generator: _Generator, column: Simd) -> None:
            values = ((generator.words() >> 12) | 0x3FF0000000000000).convert("bitcast", F64) - 1
            within(values, column, out.shape[0]).store(target, column * 8)

        _generate(builder, source, base, range(0, out.shape[0], LANES), write)

    return (types.none, emit) if _fillable(source, out) else None


def _fillable(source: Any, out: Any) -> bool:
    return getattr(source, "role", "") == "stream" and getattr(out, "item", None) == types.float64


def _minus_log(bits: Simd) -> Simd:
    """-ln u, for u = (the top 31 bits + 1/2) / 2^31."""
    scaled = ((bits >> 1).convert("sitofp", F32) + 0.5).convert("bitcast", I32)
    root_half = 0x3F3504F3
    offset = scaled - root_half
    exponent = (offset.like(31) - (offset >> 23)).convert("sitofp", F32)
    mantissa = ((offset & 0x7FFFFF) + root_half).convert("bitcast", F32)  # from √½ to √2
    ratio = (mantissa - 1) / (mantissa + 1)
    return exponent * math.log(2) - ratio * (ratio * ratio).polynomial([2, 2 / 3, 2 / 5, 2 / 7])


@primitive
def _draw_normals(source: Region, out: Region) -> Any:
    """Box and Muller's method in float32, on one quadrant with random signs. It reaches 6.6 σ."""

    def emit(context: Any, builder: Any, base: Any, target: Any) -> None:
        def radius(generator: _Generator, at: Simd) -> None:
            _minus_log(generator.halves()).call("sqrt").store(target, at)

        def pair(generator: _Generator, at: Simd) -> None:
            size, bits = load(builder, target, at, F32, 2 * LANES), generator.halves()
            angle = (bits << 2).convert("sitofp", F32) * (math.pi / 4 / 2**31)
            square = angle * angle
            sine = angle * square.polynomial([1, -1 / 6, 1 / 120, -1 / 5040])
            cosine = square.polynomial([1, -1 / 2, 1 / 24, -1 / 720, 1 / 40320])
            # cos ± sin is √2 times the sine and the cosine of angle + π/4.
            for place, side, sign in ((at, cosine + sine, bits), (at + LINE, cosine - sine, bits << 1)):
                ((size * side).convert("bitcast", I32) ^ (sign & 0x80000000)).store(target, place)

        # Two short loops overlap their iterations better than one long one.
        for stage in (radius, pair):
            _generate(builder, source, base, range(0, out.size, 2 * LINE), stage)

    return types.none, emit


@jit_apart
def _refill_normals(source: Any) -> None:
    stay_apart()
    _draw_normals(source, source.normals)
    source.normals_left = NORMALS


@jit
def _take_normals(source: Any, count: int) -> int:
    """Where the next `count` normal numbers lie."""
    if source.normals_left < count:
        _refill_normals(source)
    source.normals_left -= count
    return int(NORMALS - source.normals_left - count)


@primitive
def fill_normal(source: Region, out: Region) -> Any:
    """Fill a vector with independent standard normal numbers."""

    def emit(context: Any, builder: Any, base: Any, target: Any) -> None:
        def piece(start: Simd, count: int) -> None:
            function = context.typing_context.resolve_value_type(_take_normals)
            signature = function.get_call_type(context.typing_context, (source, types.int64), {})
            first = Simd(builder, context.get_function(function, signature)(builder, [base, I64(count)]))
            for column in range(0, count, LANES):
                values = load(builder, base, (first + column) * 4 + source.fields["normals"][0], F32)
                if column + LANES > count:
                    values = within(values, integer(builder, column), count)
                values.convert("fpext", F64).store(target, (start + column) * 8)

        rest = out.shape[0] % PIECE
        fold(builder, range(0, out.shape[0] - rest, PIECE), lambda at, _: piece(at, PIECE), unrolled=1)
        if rest:
            piece(integer(builder, out.shape[0] - rest), rest)

    return (types.none, emit) if _fillable(source, out) else None


@jit_apart
def _refill_uniforms(source: Any) -> None:
    stay_apart()
    fill_uniform(source, source.uniforms)
    source.uniforms_left = UNIFORMS


@jit
def uniform(source: Any) -> Any:
    """One uniform number in [0, 1)."""
    if source.uniforms_left == 0:
        _refill_uniforms(source)
    source.uniforms_left -= 1
    return source.uniforms[UNIFORMS - 1 - source.uniforms_left]


@jit
def normal(source: Any) -> float:
    """One standard normal number."""
    return np.float64(source.normals[_take_normals(source, 1)])


@jit
def bits(source: Any) -> int:
    """32 random bits."""
    return int(uniform(source) * 2.0**32)


@jit
def below(count: int, draw: int) -> int:
    """Turn 32 random bits into a whole number from 0 to `count` - 1."""
    return (count * draw) >> 32
