"""One square matrix per action: `W @ o` gives every `W[a] o`, and `add_outer` updates one.

The matrices outgrow the L1 cache, so the cost is the number of passes over them. There is one a
step: an update waits until the next product streams its matrix anyway, and the products of the
last two observations are kept, and corrected for an update rather than computed again.
"""

import math
import operator
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from noisesweep.kernels.compiler import INLINED, jit_apart, primitive, stay_apart
from noisesweep.kernels.layout import LINE, Blank, OneHot, Record, Region, array_of
from noisesweep.kernels.reductions import strongest
from noisesweep.kernels.simd import F64, LANES, Simd, fold, integer, load, pointer

PANEL = 13  # vectors of a product that stay in registers, beside as many of the update's
SPARE = 2  # the slot for the product of a vector that is not an observation


def identities(count: int, size: int) -> Record:
    """`count` matrices of `size` by `size`, each starting as the identity."""
    return Record(
        {
            "updates": 0,
            "action": 0,  # the latest update is W[action] += left rightᵀ
            "waiting": False,
            "left": np.zeros(size),
            "right": np.zeros(size),
            "stamps": np.full(2, -1),  # whose product each slot holds
            "included": np.zeros(2, np.int64),  # and after how many updates
            "products": np.zeros((3, count, size)),
            "columns": Blank(array_of(types.float64, count, size, size), _fill_diagonals),
        },
        role="matrices",
    )


def _fill_diagonals(columns: np.ndarray) -> None:
    np.einsum("aii->ai", columns)[:] = 1


def to_array(fields: dict[str, np.ndarray]) -> np.ndarray:
    """The matrices of a finished run, indexed by action, row and column."""
    matrices = fields["columns"].transpose(0, 2, 1).copy()
    if fields["waiting"]:
        with np.errstate(all="ignore"):
            matrices[fields["action"]] += np.outer(fields["left"], fields["right"])
    return matrices


def _define_multiply(backwards: bool) -> Any:
    def in_order(steps: range) -> range:
        return steps[::-1] if backwards else steps

    def multiply(matrix: Region, vector: Region, out: Region, *update: Region) -> Any:
        """`out = matrix @ vector`, after adding `left rightᵀ` to the matrix if `update` is those two."""
        vectors = out.size // LINE
        height = math.ceil(vectors / math.ceil(vectors / PANEL))

        def emit(context: Any, builder: Any, base: Any, x: Any, target: Any, *outer: Any) -> None:
            def panel(top: Simd, count: int) -> None:
                rows = [top + LINE * i for i in in_order(range(count))]
                left = [load(builder, outer[0], row) for row in rows] if outer else []

                def add_column(j: Simd, sums: list[Simd]) -> list[Simd]:
                    column = pointer(builder, base, j * matrix.stride)
                    weight = load(builder, x, j * 8, F64, 1).spread(LANES)
                    entries = [load(builder, column, row) for row in rows]
                    if outer:
                        right = load(builder, outer[1], j * 8, F64, 1).spread(LANES)
                        entries = [entry + y * right for entry, y in zip(entries, left, strict=True)]
                        for entry, row in zip(entries, rows, strict=True):
                            entry.store(column, row)
                    return [held + entry * weight for held, entry in zip(sums, entries, strict=True)]

                zeros = [Simd(builder, F64(0)).spread(LANES)] * count
                sums = fold(builder, in_order(range(matrix.shape[0])), add_column, zeros, unrolled=1)
                for result, row in zip(sums, rows, strict=True):
                    result.store(target, row)

            rest = vectors % height
            whole = range(0, (vectors - rest) * LINE, height * LINE)
            fold(builder, in_order(whole), lambda top, _: panel(top, height), unrolled=1)
            if rest:
                panel(integer(builder, whole.stop), rest)

        return types.none, emit

    return primitive(multiply)


_forwards, _backwards = _define_multiply(False), _define_multiply(True)


@primitive
def _column_of_each(columns: Region, index: Any) -> Any:
    count, size = columns.shape[:2]
    column = columns.item.item
    kind = Region(0, (count, size), column, columns.stride)
    return kind, lambda _, builder, base, j: pointer(builder, base, Simd(builder, j) * column.size)


@jit_apart
def _settle(matrices: Any) -> None:
    stay_apart()
    matrices.waiting = False
    for j in range(len(matrices.right)):
        if matrices.right[j] != 0:
            matrices.columns[matrices.action][j] += matrices.left * matrices.right[j]


@jit_apart
def _multiply_all(matrices: Any, o: Any, out: Any) -> None:
    stay_apart()
    columns, updated = matrices.columns, matrices.action if matrices.waiting else -1
    # To and fro, so that a pass starts on what the last one left in the cache.
    if o.stamp & 1:
        for a in range(len(out) - 1, -1, -1):
            if a == updated:
                _backwards(columns[a], o, out[a], matrices.left, matrices.right)
            else:
                _backwards(columns[a], o, out[a])
    else:
        for a in range(len(out)):
            if a == updated:
                _forwards(columns[a], o, out[a], matrices.left, matrices.right)
            else:
                _forwards(columns[a], o, out[a])
    matrices.waiting = False


def _times_observation(matrices: Any, o: Any) -> Any:
    slot = o.stamp & 1
    out, missed = matrices.products[slot], matrices.updates - matrices.included[slot]
    if matrices.stamps[slot] != o.stamp or missed > 1:
        _multiply_all(matrices, o, out)
    elif missed:
        out[matrices.action] += matrices.left * (matrices.right @ o)
    matrices.stamps[slot], matrices.included[slot] = o.stamp, matrices.updates
    return out


def _times_one_hot(matrices: Any, o: Any) -> Any:
    if matrices.waiting:
        _settle(matrices)
    return _column_of_each(matrices.columns, strongest(o))


def _times_vector(matrices: Any, o: Any) -> Any:
    if matrices.waiting:
        _settle(matrices)
    out = matrices.products[SPARE]
    out[:] = 0.0
    for j in range(len(o)):
        if o[j] != 0:
            out += _column_of_each(matrices.columns, j) * o[j]
    return out


@overload(operator.matmul, jit_options=INLINED, strict=False)
def _times(matrices: Any, o: Any) -> Any:
    if getattr(matrices, "role", "") != "matrices" or not _fits(matrices, o):
        return None
    if isinstance(o, OneHot):
        return _times_one_hot
    return _times_observation if getattr(o, "role", "") == "observation" else _times_vector


def _fits(matrices: Region, vector: Any) -> bool:
    return bool(getattr(vector, "shape", None) == matrices.fields["left"][1].shape)


def add_outer(matrices: Any, a: int, left: Any, right: Any) -> None:
    """`W[a] += left rightᵀ`."""
    raise TypeError("add_outer can be called only from compiled code")


def _add_to_column(matrices: Any, a: int, left: Any, right: Any) -> None:
    if matrices.waiting:
        _settle(matrices)
    matrices.columns[a][strongest(right)] += left
    matrices.updates += 2  # more than a kept product can be corrected for


def _add_later(matrices: Any, a: int, left: Any, right: Any) -> None:
    if matrices.waiting:
        _settle(matrices)
    matrices.left[:] = left
    matrices.right[:] = right
    matrices.action, matrices.waiting = a, True
    matrices.updates += 1


@overload(add_outer, jit_options=INLINED, strict=False)
def _add_outer(matrices: Any, a: Any, left: Any, right: Any) -> Any:
    return _add_to_column if isinstance(right, OneHot) else _add_later
