"""Sums along a row: `me.w[a] @ o` is a number, and `me.w @ o` a tuple with one per row."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from numba import types

from noisesweep.kernels.compiler import extend, primitive
from noisesweep.kernels.expressions import Term, conform, each_vector, within
from noisesweep.kernels.layout import OneHot, Operand, Region
from noisesweep.kernels.simd import F64, LANES, Simd, fold, integer

Combine = Callable[[Simd, Simd], Simd]


def _across_lanes(rows: list[Simd], combine: Combine) -> list[Simd]:
    """Reduce each vector as ((0+1)+(2+3))+((4+5)+(6+7)), two vectors to an instruction."""
    count, where = len(rows), [(row, 0) for row in range(len(rows))]
    for distance in (1, 2, 4):
        # A lane whose `distance` bit is clear takes the pair of the first vector, else the second's.
        low = [i if not i & distance else LANES + i - distance for i in range(LANES)]
        high = [i + distance for i in low]
        pairs = [(rows[i], rows[min(i + 1, len(rows) - 1)]) for i in range(0, len(rows), 2)]
        rows = [combine(x.pick(low, y), x.pick(high, y)) for x, y in pairs]
        where = [(row // 2, lane + distance * (row % 2)) for row, lane in where]
    for row in rows:
        row.settle()
    return [rows[row].lane(lane) for row, lane in where[:count]]


def _reduce(
    builder: Any,
    shape: tuple[int, ...],
    elements: Callable[[list[Simd], Simd], list[Simd]],
    combine: Combine,
    padding: float | None,
) -> list[Simd]:
    """Reduce every row at once. `padding` replaces the lanes past its end, unless they are 0."""
    rows = [integer(builder, row) for row in range(shape[0] if len(shape) == 2 else 1)]

    def accumulate(column: Simd, held: list[Simd], last: bool) -> list[Simd]:
        values = elements(rows, column)
        if last and padding is not None:
            values = [within(value, column, shape[-1], padding) for value in values]
        return list(map(combine, held, values))

    # Adding to -0 changes no bit, so LLVM drops the first addition.
    start = Simd(builder, F64(padding or -0.0)).spread(LANES)
    return _across_lanes(each_vector(builder, shape[-1], accumulate, [start] * len(rows)), combine)


@extend(operator.matmul, (Operand, Operand))
def _dot(left: Operand, right: Operand) -> Any:
    if len(right.shape) != 1 or not left.shape or not conform(left, right):
        return None
    rows = left.shape[0] if len(left.shape) == 2 else 0
    result = types.UniTuple(types.float64, rows) if rows else types.float64

    def emit(context: Any, builder: Any, *values: Any) -> Any:
        x, y = Term(context, builder, left, values[0]), Term(context, builder, right, values[1])
        if isinstance(left, OneHot):
            x, y = y, x
        if isinstance(y.kind, OneHot):
            hot = Simd(builder, y.value)
            sums = [x.at(integer(builder, row), hot, 1) for row in range(rows or 1)]
        else:
            padding = None if isinstance(left, Region) and isinstance(right, Region) else 0.0

            def products(rows: list[Simd], column: Simd) -> list[Simd]:
                factor = y.at(rows[0], column)
                return [x.at(row, column) * factor for row in rows]

            sums = _reduce(builder, left.shape, products, operator.add, padding)
        return context.make_tuple(builder, result, [s.value for s in sums]) if rows else sums[0].value

    return result, emit


def _whole(array: Operand, change: Callable[[Simd], Simd], combine: Combine, padding: float) -> Any:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        term = Term(context, builder, array, value)

        def elements(rows: list[Simd], column: Simd) -> list[Simd]:
            return [change(term.at(row, column)) for row in rows]

        return reduce(combine, _reduce(builder, array.shape, elements, combine, padding)).value

    return (types.float64, emit) if array.shape and conform(array) else None


@primitive
def total(array: Operand) -> Any:
    """The sum of all entries."""
    return _whole(array, lambda x: x, operator.add, 0.0)


@primitive
def largest(array: Operand) -> Any:
    """The largest entry."""
    return _whole(array, lambda x: x, lambda x, y: x.where(x.compare(">", y), y), -math.inf)


@primitive
def squared_norm(array: Operand) -> Any:
    """The sum of the squares of all entries."""
    if isinstance(array, OneHot):
        return types.float64, lambda *_: F64(1)
    return _whole(array, lambda x: x * x, operator.add, 0.0)


@primitive
def strongest(vector: Operand) -> Any:
    """The index of the largest entry; the first, if several are equal."""

    def emit(context: Any, builder: Any, value: Any) -> Any:
        if isinstance(vector, OneHot):
            return value
        term, zero = Term(context, builder, vector, value), integer(builder, 0)

        def keep_better(index: Simd, held: list[Simd]) -> list[Simd]:
            entry = term.at(zero, index, 1)
            better = entry.compare(">", held[0])
            return [entry.where(better, held[0]), index.where(better, held[1])]

        start = [term.at(zero, zero, 1), zero]
        return fold(builder, range(1, vector.shape[0]), keep_better, start)[1].value

    return (types.int64, emit) if len(vector.shape) == 1 and conform(vector) else None
