"""LLVM values with Python's operators, so that vector code reads as arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

LANES = 8  # fixed whatever the CPU has, because it sets the order of summation
UNROLLED = 8

F32, F64 = ir.FloatType(), ir.DoubleType()
I32, I64 = ir.IntType(32), ir.IntType(64)


def _binary(on_floats: str, on_integers: str) -> Callable[[Simd, Any], Simd]:
    def operate(self: Simd, other: Any) -> Simd:
        emit = getattr(self.builder, on_integers if self.is_integer else on_floats)
        return Simd(self.builder, emit(self.value, self.like(other).value))

    return operate


class Simd:
    """A scalar or a vector. Python numbers and scalars broadcast; shifts are logical."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value
        self.width: int = getattr(value.type, "count", 1)
        self.element = getattr(value.type, "element", value.type)
        self.is_integer = isinstance(self.element, ir.IntType)

    __add__ = __radd__ = _binary("fadd", "add")
    __mul__ = __rmul__ = _binary("fmul", "mul")
    __sub__ = _binary("fsub", "sub")
    __truediv__ = _binary("fdiv", "sdiv")
    __and__ = _binary("", "and_")
    __or__ = _binary("", "or_")
    __xor__ = _binary("", "xor")
    __lshift__ = _binary("", "shl")
    __rshift__ = _binary("", "lshr")

    def __neg__(self) -> Simd:
        return Simd(self.builder, self.builder.fneg(self.value))

    def __abs__(self) -> Simd:
        return self.call("fabs")

    def like(self, other: Any) -> Simd:
        if not isinstance(other, Simd):
            other = Simd(self.builder, self.element(other))
        return other.spread(self.width)

    def spread(self, width: int) -> Simd:
        if self.width == width:
            return self
        single = self.builder.insert_element(ir.VectorType(self.element, 1)(None), self.value, I32(0))
        return Simd(self.builder, single).pick([0] * width)

    def pick(self, lanes: Sequence[int], other: Simd | None = None) -> Simd:
        """Shuffle. Lanes past the last are `other`'s."""
        mask = ir.VectorType(I32, len(lanes))(list(lanes))
        return Simd(self.builder, self.builder.shuffle_vector(self.value, (other or self).value, mask))

    def lane(self, index: int) -> Simd:
        return Simd(self.builder, self.builder.extract_element(self.value, I32(index)))

    def convert(self, instruction: str, element: Any, width: int | None = None) -> Simd:
        kind = vector_type(element, width or self.width)
        return Simd(self.builder, getattr(self.builder, instruction)(self.value, kind))

    def compare(self, relation: str, other: Any) -> Simd:
        emit = self.builder.icmp_signed if self.is_integer else self.builder.fcmp_ordered
        return Simd(self.builder, emit(relation, self.value, self.like(other).value))

    def where(self, condition: Simd, otherwise: Any) -> Simd:
        chosen = self.builder.select(condition.value, self.value, self.like(otherwise).value)
        # Else x86 turns it into a branch, on what is usually a random condition.
        chosen.set_metadata("unpredictable", self.builder.module.add_metadata([]))
        return Simd(self.builder, chosen)

    def call(self, name: str) -> Simd:
        """An exactly rounded LLVM intrinsic of one argument."""
        suffix = (f"v{self.width}" if self.width > 1 else "") + self.element.intrinsic_name
        kind = ir.FunctionType(self.value.type, [self.value.type])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}.{suffix}")
        return Simd(self.builder, self.builder.call(function, [self.value]))

    def polynomial(self, coefficients: Sequence[float]) -> Simd:
        """Horner's rule; the constant term comes first."""
        result = self.like(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            result = result * self + coefficient
        return result

    def store(self, base: Any, offset: Any = 0) -> None:
        address = pointer(self.builder, base, offset, self.value.type)
        _keep_in_place(self.builder.store(self.value, address, align=8), self.width > 1)

    def settle(self) -> None:
        """Have this computed here. LLVM would put it off, and spill the vectors it is made from."""
        slot = cgutils.alloca_once(self.builder, self.value.type)
        _keep_in_place(self.builder.store(self.value, slot), True)


def _keep_in_place(access: Any, wanted: bool) -> Any:
    """Make a load or store volatile, for which llvmlite has no option.

    Left free, LLVM holds whole weight matrices in registers to save a load, then spills them.
    """
    if wanted:
        describe = access.descr

        def describe_as_volatile(parts: list[str]) -> None:
            describe(parts)
            parts[-1] = parts[-1].replace(access.opname, f"{access.opname} volatile", 1)

        access.descr = describe_as_volatile
    return access


def vector_type(element: Any, width: int) -> Any:
    return ir.VectorType(element, width) if width > 1 else element


def integer(builder: Any, value: int) -> Simd:
    return Simd(builder, I64(value))


def lane_numbers(builder: Any, width: int) -> Simd:
    return Simd(builder, ir.VectorType(I64, width)(list(range(width))) if width > 1 else I64(0))


def pointer(builder: Any, base: Any, offset: Simd | int, kind: Any = None) -> Any:
    """`base` plus `offset` bytes, as a pointer to `kind`."""
    moved = builder.gep(base, [offset.value if isinstance(offset, Simd) else I64(offset)], True)
    return moved if kind is None else builder.bitcast(moved, kind.as_pointer())


def load(builder: Any, base: Any, offset: Simd | int, element: Any = F64, width: int = LANES) -> Simd:
    address = pointer(builder, base, offset, vector_type(element, width))
    size_in_bytes = 4 if element in (F32, I32) else 8
    return Simd(builder, _keep_in_place(builder.load(address, align=size_in_bytes), width > 1))


def fold(
    builder: Any,
    steps: range,
    body: Callable[[Simd, list[Simd]], list[Simd] | None],
    start: Sequence[Simd] = (),
    unrolled: int = UNROLLED,
) -> list[Simd]:
    """Emit `carried = body(i, carried)` for each i of `steps`: in line if few, else as a loop."""
    carried = list(start)
    if len(steps) <= unrolled:
        for step in steps:
            carried = body(integer(builder, step), carried) or []
        return carried
    slots = [cgutils.alloca_once_value(builder, value.value) for value in carried]
    with cgutils.for_range(builder, I64(len(steps))) as loop:
        index = Simd(builder, loop.index) * steps.step + steps.start
        carried = body(index, [Simd(builder, builder.load(slot)) for slot in slots]) or []
        for value, slot in zip(carried, slots, strict=True):
            builder.store(value.value, slot)
    return [Simd(builder, builder.load(slot)) for slot in slots]
