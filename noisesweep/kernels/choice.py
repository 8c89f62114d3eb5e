"""Choosing among a tuple of action values. Where one of them is NaN, all tie."""

import math
from typing import Any

from llvmlite import ir
from numba import types

from noisesweep.kernels.compiler import jit, primitive
from noisesweep.kernels.random import below, bits, uniform
from noisesweep.kernels.simd import F64, I32, I64, Simd

Values = tuple[float, ...]
Luck = tuple[float, int]  # a uniform number that decides on exploring, and 32 bits to pick with


def _unpack(builder: Any, q: Any, value: Any) -> list[Simd]:
    return [Simd(builder, builder.extract_value(value, i)) for i in range(q.count)]


def _maximum(values: list[Simd]) -> Simd:
    if len(values) == 1:
        return values[0]
    left, right = _maximum(values[: len(values) // 2]), _maximum(values[len(values) // 2 :])
    return left.where(left.compare(">", right), right)


@primitive
def best(q: Any) -> Any:
    """The largest action value."""

    def emit(context: Any, builder: Any, value: Any) -> Any:
        return _maximum(_unpack(builder, q, value)).value

    return (types.float64, emit) if isinstance(q, types.UniTuple) else None


def _greedy_mask(builder: Any, q: Any, value: Any) -> Simd:
    width = 1 << (q.count - 1).bit_length()
    packed = ir.VectorType(F64, width)([-math.inf] * width)
    for action, entry in enumerate(_unpack(builder, q, value)):
        packed = builder.insert_element(packed, entry.value, I32(action))
    values = top = Simd(builder, packed)
    for level in range(width.bit_length() - 1):
        top = _maximum([top, top.pick([lane ^ (1 << level) for lane in range(width)])])

    def as_mask(flags: Simd) -> Simd:
        return Simd(builder, builder.zext(builder.bitcast(flags.value, ir.IntType(width)), I64))

    ordered = as_mask(values.compare("==", values)).compare("==", 2**width - 1)
    return as_mask(values.compare("==", top)).where(ordered, -1) & (2**q.count - 1)


@primitive
def greedy_set(q: Any) -> Any:
    """The greedy actions, as a bit mask."""
    if not isinstance(q, types.UniTuple):
        return None
    return types.int64, lambda context, builder, value: _greedy_mask(builder, q, value).value


@primitive
def _leader(q: Any) -> Any:
    """A greedy action, and whether it is the only one."""
    result = types.Tuple([types.int64, types.boolean])

    def emit(context: Any, builder: Any, value: Any) -> Any:
        if q.count == 2:  # one comparison tells both
            left, right = _unpack(builder, q, value)
            action, alone = right.compare(">", left).convert("zext", I64).value, right.compare("!=", left)
        else:
            mask = _greedy_mask(builder, q, value)
            action, alone = builder.cttz(mask.value, ir.IntType(1)(1)), (mask & (mask - 1)).compare("==", 0)
        return context.make_tuple(builder, result, [action, alone.value])

    return (result, emit) if isinstance(q, types.UniTuple) else None


@primitive
def _count(mask: Any) -> Any:
    return types.int64, lambda context, builder, value: builder.ctpop(value)


@primitive
def either(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise` without a branch, for a condition that is random."""

    def emit(context: Any, builder: Any, flag: Any, *values: Any) -> Any:
        flag = Simd(builder, context.cast(builder, flag, condition, types.boolean))
        return Simd(builder, values[0]).where(flag, Simd(builder, values[1])).value

    return (chosen, emit) if chosen == otherwise else None


@jit
def greedy(q: Values, draw: int) -> int:
    """A greedy action. The 32 bits of `draw` break ties."""
    action, alone = _leader(q)
    if not alone:
        mask = greedy_set(q)
        skip, action = below(_count(mask), draw), 0
        for candidate in range(len(q) - 1):
            action += _count(mask & ((2 << candidate) - 1)) <= skip
    return int(action)


@jit
def epsilon_greedy(q: Values, epsilon: float, luck: Luck) -> int:
    """With probability ε any action, else a greedy one."""
    return int(either(luck[0] < epsilon, below(len(q), luck[1]), greedy(q, luck[1])))


@jit
def roll(source: Any) -> Luck:
    """The luck for one more ε-greedy choice."""
    return uniform(source), bits(source)


@primitive
def repeat(value: Any, like: Any) -> Any:
    """A tuple of one value, as long as the array `like`."""
    kind = types.UniTuple(value, like.shape[0])
    return kind, lambda context, builder, item, _: context.make_tuple(builder, kind, [item] * kind.count)
