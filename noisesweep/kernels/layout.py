"""A run's whole state as one block of memory, whose layout is known at compile time.

`pack` turns a tree of NumPy arrays and numbers into such a block and its Numba type. Compiled
code then reaches any field from one pointer, with constant offsets and sizes.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np
from numba import types

from noisesweep.kernels.simd import LANES

LINE = 8 * LANES  # bytes in a vector, and in a cache line


class Operand(types.Type):
    """Whatever takes part in vector algebra."""

    shape: tuple[int, ...]


class OneHot(Operand):
    """A one-hot vector, held as its index."""

    def __init__(self, length: int) -> None:
        self.shape = (length,)
        super().__init__(f"one_hot[{length}]")


class Region(Operand):
    """A pointer to an array of `item`, or to named fields, or to an array followed by fields."""

    mutable = True

    def __init__(
        self,
        size: int,
        shape: tuple[int, ...] = (),
        item: Any = None,
        stride: int = 0,
        fields: Mapping[str, tuple[int, Any]] | None = None,
        hooks: Mapping[str, Callable[..., Any]] | None = None,
        role: str = "",
        returns: Mapping[str, Any] | None = None,
    ) -> None:
        self.size, self.shape, self.item, self.stride = size, shape, item, stride
        self.fields, self.hooks, self.role = dict(fields or {}), dict(hooks or {}), role
        self.returns = dict(returns or {})
        members = [(name, offset, describe(kind)) for name, (offset, kind) in self.fields.items()]
        code = [(name, hook.__module__, hook.__qualname__) for name, hook in self.hooks.items()]
        self.description = f"{role}{shape, stride, item and describe(item), members, code}"
        short = f"{role or 'array'}{list(shape)}" if shape else role or "state"
        super().__init__(short)

    @property
    def key(self) -> str:
        return self.description

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return "Region", (zlib.crc32(self.description.encode()),)


class Link(types.Type):
    """A field that holds the address of a region outside the block."""

    def __init__(self, target: Region) -> None:
        self.target = target
        super().__init__(f"link to {target.description}")


def describe(kind: Any) -> str:
    return str(getattr(kind, "description", kind))


@dataclass
class Record:
    """Named fields, with the functions that compiled code calls as their methods."""

    fields: Mapping[str, Any]
    hooks: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    role: str = ""
    returns: Mapping[str, Any] = field(default_factory=dict)  # the type that a hook must give back


@dataclass
class Shared:
    """An array that every run reaches by address. The length of its first axis is not compiled in."""

    array: np.ndarray


@dataclass
class Blank:
    """Zeroed room for a value of a given Numba type, which costs nothing until it is packed."""

    kind: Any
    fill: Callable[[np.ndarray], None] = lambda _: None


def size_of(kind: Any) -> int:
    return int(kind.size if isinstance(kind, Region) else getattr(kind, "bitwidth", 64) // 8)


def padded(size: int, unit: int = LINE) -> int:
    return -(-size // unit) * unit


def array_of(item: Any, *shape: int) -> Region:
    """Each row starts on a cache line, and is padded with zeros to a whole vector."""
    for length in reversed(shape):
        inner = item.shape if isinstance(item, Region) else ()
        item = Region(padded(length * size_of(item)), (length, *inner), item, size_of(item))
    assert isinstance(item, Region)
    return item


def _type_of_dtype(dtype: np.dtype) -> Any:
    if dtype.fields is None:
        return numba.from_dtype(dtype)
    fields = {name: (entry[1], _type_of_dtype(entry[0])) for name, entry in dtype.fields.items()}
    return Region(dtype.itemsize, fields=fields)


def type_of(value: Any) -> Any:
    match value:
        case Blank(kind):
            return kind
        case Shared(array):
            item = _type_of_dtype(array.dtype)
            for length in reversed(array.shape[1:]):
                item = Region(length * size_of(item), (length,), item, size_of(item))
            return Link(Region(0, (0,), item, size_of(item)))
        case Record(members, hooks, role, returns):
            kinds = {name: type_of(member) for name, member in members.items()}
            fields, end = {}, 0
            # Numbers first, so that the ones in constant use share cache lines.
            for name in sorted(kinds, key=lambda name: isinstance(kinds[name], Region)):
                start = padded(end, LINE if isinstance(kinds[name], Region) else 8)
                fields[name], end = (start, kinds[name]), start + size_of(kinds[name])
            return Region(padded(end), fields=fields, hooks=hooks, role=role, returns=returns)
    array = np.asarray(value)
    number = types.int64 if array.dtype == bool else numba.from_dtype(array.dtype)
    return array_of(number, *array.shape) if array.ndim else number


def view(kind: Any, block: np.ndarray, offset: int = 0) -> Any:
    """The field at `offset` as a NumPy array on `block`'s memory, or a dict of such."""
    if isinstance(kind, Region) and not kind.shape:
        return {name: view(inner, block, offset + at) for name, (at, inner) in kind.fields.items()}
    shape, strides = [], []
    while isinstance(kind, Region) and kind.shape:
        shape.append(kind.shape[0])
        strides.append(kind.stride)
        kind = kind.item
    dtype = str(kind) if isinstance(kind, types.Number) else "int64"
    return np.ndarray(shape, dtype, block.data, offset, strides)


def allocate(size: int) -> np.ndarray:
    """Zeroed bytes that start on a cache line."""
    room = np.zeros(size + LINE, np.uint8)
    start = -room.ctypes.data % LINE
    return room[start : start + size]


def pack(record: Record) -> tuple[Region, np.ndarray]:
    """The record's type, and a block holding its values. Keep `record` alive for its links."""
    kind = type_of(record)
    block = allocate(kind.size)
    _write(record, view(kind, block))
    return kind, block


def _write(value: Any, target: Any) -> None:
    if isinstance(value, Record):
        for name, member in value.fields.items():
            _write(member, target[name])
    elif isinstance(value, Blank):
        value.fill(target)
    else:
        target[...] = value.array.ctypes.data if isinstance(value, Shared) else value


def offsets(kind: Any, role: str, base: int = 0) -> Iterator[int]:
    """Where each record of a given role lies."""
    if isinstance(kind, Region):
        if kind.role == role:
            yield base
        for offset, inner in kind.fields.values():
            yield from offsets(inner, role, base + offset)
