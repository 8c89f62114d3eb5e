"""Element-wise algebra on vectors and rows of vectors: `me.w[a] += step * o`.

An expression is evaluated only where it is stored or reduced, in one pass with no temporaries.
Adding a multiple of a one-hot vector touches one number, which makes a linear rule tabular.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from noisesweep.kernels.access import item_address, store_item
from noisesweep.kernels.compiler import extend, primitive
from noisesweep.kernels.layout import OneHot, Operand, Region, describe, padded
from noisesweep.kernels.simd import F64, I64, LANES, Simd, fold, integer, lane_numbers, load

NEGLIGIBLE = 1e-100
SCALARS = (types.Number, types.Boolean)


class Expression(Operand):
    def __init__(self, operation: Callable[..., Simd], *operands: Any) -> None:
        self.operation, self.operands = operation, operands
        self.shape = max((shape_of(kind) for kind in operands), key=len)
        self.description = f"{operation.__name__}({', '.join(map(describe, operands))})"
        super().__init__(f"{operation.__name__}({', '.join(map(str, operands))})")

    @property
    def key(self) -> str:
        return self.description


@register_model(Expression)
class _ExpressionModel(models.StructModel):
    def __init__(self, manager: Any, kind: Expression) -> None:
        super().__init__(manager, kind, [(f"x{i}", x) for i, x in enumerate(kind.operands)])


def shape_of(kind: Any) -> tuple[int, ...]:
    return kind.shape if isinstance(kind, Operand) else ()


def conform(*kinds: Any) -> bool:
    """Whether these are numbers, float vectors and matrices that broadcast to one shape."""
    widest = max(map(shape_of, kinds), key=len)
    for kind in kinds:
        shape = shape_of(kind)
        while isinstance(kind, Region):
            kind = kind.item
        fits = len(shape) <= 2 and shape == widest[len(widest) - len(shape) :]
        numeric = kind == types.float64 or isinstance(kind, Operand if shape else SCALARS)
        if not (fits and numeric):
            return False
    return True


@dataclass
class Term:
    """An operand at code generation: its Numba type and its LLVM value."""

    context: Any
    builder: Any
    kind: Any
    value: Any

    @property
    def parts(self) -> list["Term"]:
        return [
            Term(self.context, self.builder, kind, self.builder.extract_value(self.value, i))
            for i, kind in enumerate(self.kind.operands)
        ]

    def offset(self, row: Simd, column: Simd) -> Simd:
        return column * 8 + (row * self.kind.stride if len(self.kind.shape) == 2 else 0)

    def at(self, row: Simd, column: Simd, width: int = LANES) -> Simd:
        """`width` elements of a row, from `column` on."""
        builder = self.builder
        if isinstance(self.kind, Region):
            return load(builder, self.value, self.offset(row, column), F64, width)
        if isinstance(self.kind, OneHot):
            hot = (lane_numbers(builder, width) + column).compare("==", Simd(builder, self.value))
            return Simd(builder, F64(1)).spread(width).where(hot, 0)
        if isinstance(self.kind, Expression):
            return self.kind.operation(*(part.at(row, column, width) for part in self.parts))
        number = self.context.cast(builder, self.value, self.kind, types.float64)
        return Simd(builder, number).spread(width)


def within(values: Simd, column: Simd, length: int, padding: float = 0.0) -> Simd:
    """Replace the lanes past a row's end, which arithmetic may have made anything."""
    if length % LANES == 0:
        return values
    return values.where((lane_numbers(values.builder, LANES) + column).compare("<", length), padding)


def each_vector(
    builder: Any, length: int, body: Callable[[Simd, list[Simd], bool], Any], start: list[Simd]
) -> list[Simd]:
    """Fold `body(column, carried, is last)` over the vectors of a row."""
    last = padded(length, LANES) - LANES
    carried = fold(builder, range(0, last, LANES), lambda i, held: body(i, held, False), start)
    return body(integer(builder, last), carried, True) or []


def _assign(target: Term, source: Term, combine: Callable[[Simd, Simd], Simd] | None) -> None:
    builder, shape = target.builder, target.kind.shape

    def assign_row(row: Simd, _: Any) -> None:
        def assign_vector(column: Simd, _: Any, last: bool) -> None:
            values = source.at(row, column)
            if combine:
                values = combine(target.at(row, column), values)
            values = within(values, column, shape[-1]) if last else values
            values.store(target.value, target.offset(row, column))

        each_vector(builder, shape[-1], assign_vector, [])

    rows = range(shape[0] if len(shape) == 2 else 1)
    fold(builder, rows, assign_row, unrolled=4 if shape[-1] <= 8 * LANES else 1)


def _hot_index(term: Term) -> Simd | None:
    """The only index at which a one-hot vector, or a multiple of one, is not zero."""
    if isinstance(term.kind, OneHot):
        return Simd(term.builder, term.value)
    if isinstance(term.kind, Expression) and term.kind.operation is operator.mul:
        return next(filter(None, map(_hot_index, term.parts)), None)
    return None


def _define_in_place(symbol: Any, combine: Callable[[Simd, Simd], Simd]) -> None:
    @extend(symbol, (Region, types.Any))
    def define(array: Region, other: Any) -> Any:
        def emit(context: Any, builder: Any, base: Any, value: Any) -> Any:
            target, source = Term(context, builder, array, base), Term(context, builder, other, value)
            additive = combine in (operator.add, operator.sub) and len(array.shape) == 1
            if additive and (hot := _hot_index(source)):
                row = integer(builder, 0)
                combine(target.at(row, hot, 1), source.at(row, hot, 1)).store(base, hot * 8)
            else:
                _assign(target, source, combine)
            return base

        return (array, emit) if _assignable(array, other) else None


def _assignable(array: Any, other: Any) -> bool:
    return isinstance(array, Region) and conform(array, other) and len(array.shape) >= len(shape_of(other))


@extend(operator.setitem, (Region, types.Integer, types.Any), (Region, types.SliceType, types.Any))
def _set_item(array: Region, index: Any, given: Any) -> Any:
    whole = isinstance(index, types.SliceType)
    if not whole and (stored := store_item(array, index, given)):
        return stored
    kind = array if whole else array.item

    def emit(context: Any, builder: Any, base: Any, at: Any, value: Any) -> None:
        if whole:
            _require_whole(context, builder, index, at)
        else:
            base = item_address(context, builder, array, base, index, at)
        _assign(Term(context, builder, kind, base), Term(context, builder, given, value), None)

    return (types.none, emit) if _assignable(kind, given) else None


def _require_whole(context: Any, builder: Any, kind: Any, value: Any) -> None:
    bounds = context.make_helper(builder, kind, value)
    start, stop, step = (Simd(builder, bound) for bound in (bounds.start, bounds.stop, bounds.step))
    partial = start.compare("!=", 0) | stop.compare("!=", 2**63 - 1) | step.compare("!=", 1)
    with cgutils.if_unlikely(builder, partial.value):
        context.call_conv.return_user_exc(builder, IndexError, ("the only slice is [:]",))


def _lazily(operation: Callable[..., Simd]) -> Callable[..., Any]:
    def define(*operands: Any) -> Any:
        kind = Expression(operation, *operands)

        def emit(context: Any, builder: Any, *values: Any) -> Any:
            if not kind.shape:
                terms = [Term(context, builder, *pair) for pair in zip(operands, values, strict=True)]
                zero = integer(builder, 0)
                return operation(*(term.at(zero, zero, 1) for term in terms)).value
            return cgutils.make_anonymous_struct(builder, values)

        return (kind if kind.shape else types.float64, emit) if conform(*operands) else None

    define.__name__, define.__doc__ = operation.__name__, operation.__doc__
    return define


@primitive
@_lazily
def flush(x: Simd) -> Simd:
    """Set entries below 1e-100 to 0. A decaying trace would otherwise turn subnormal, and slow."""
    return x.like(0).where(abs(x).compare("<", NEGLIGIBLE), x)


@primitive
@_lazily
def exp(x: Simd) -> Simd:
    """The exponential, to about 1e-14, with the same bits on every CPU. It is 0 below -700."""
    rounder = 1.5 * 2**52  # adding it leaves the nearest integer in the low bits
    shifted = x * (1 / math.log(2)) + rounder
    rest = x - (shifted - rounder) * math.log(2)
    power = ((shifted.convert("bitcast", I64) + 1023) << 52).convert("bitcast", F64)
    result = rest.polynomial([1 / math.factorial(k) for k in range(13)]) * power
    result = x.like(0).where(x.compare("<", -700), result)
    return x.like(math.inf).where(x.compare(">", 709), result)


@primitive
@_lazily
def at_least(x: Simd, bound: Simd) -> Simd:
    """1 where `x >= bound`, else 0."""
    return x.like(1).where(x.compare(">=", bound), 0)


_PAIRS = [(Operand, Operand), *((Operand, s) for s in SCALARS), *((s, Operand) for s in SCALARS)]
for _name in ("add", "sub", "mul", "truediv"):
    extend(getattr(operator, _name), *_PAIRS)(_lazily(getattr(operator, _name)))
    _define_in_place(getattr(operator, f"i{_name}"), getattr(operator, _name))
for _unary in (abs, operator.neg):
    extend(_unary, (Operand,))(_lazily(_unary))
