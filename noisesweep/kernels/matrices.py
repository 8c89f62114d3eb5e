"""One square matrix per action: `W @ o` gives every `W[a] o`, and `add_outer` updates one.

The matrices outgrow the L1 cache, so the cost is the number of passes over them. There is at most
one a step (see `lookahead` for fewer): an update waits until the next product streams its
matrix anyway, and the last two observations' products are kept, and corrected for an update.
"""

import math
import operator
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from noisesweep.kernels import lookahead
from noisesweep.kernels.access import item_of_each
from noisesweep.kernels.compiler import APART, INLINED, jit_apart, primitive, stay_apart
from noisesweep.kernels.layout import LINE, Blank, OneHot, Record, Region, array_of
from noisesweep.kernels.reductions import strongest
from noisesweep.kernels.simd import F64, LANES, Simd, fold, integer, load, pointer

PANEL = 13  # vectors of a product that stay in registers, beside as many of the update's
SPARES = 4  # slots, used in turn, for the products of vectors that are not observations


def identities(count: int, size: int) -> Record:
    """`count` matrices of `size` by `size`, each starting as the identity."""
    large = count * size * size * 8 > lookahead.WORTHWHILE
    room = lookahead.AHEAD if large else 1
    return Record(
        {
            **(lookahead.state(count, size) if large else {"block": -1}),
            "updates": 0,
            "waiting": 0,  # updates W[actions[k]] += lefts[k] rights[k]ᵀ that the columns still lack
            "latest": 0,
            "spare": 0,
            "actions": np.zeros(room, np.int64),
            "lefts": np.zeros((room, size)),
            "rights": np.zeros((room, size)),
            "stamps": np.full(2, -1),  # whose product each slot holds
            "included": np.zeros(2, np.int64),  # and after how many updates
            "products": np.zeros((2 + SPARES, count, size)),
            "columns": Blank(array_of(types.float64, count, size, size), _fill_diagonals),
        },
        role="matrices",
    )


def wants_forecast(state: Record) -> bool:
    return any(isinstance(v, Record) and "forecast" in v.fields for v in state.fields.values())


def _fill_diagonals(columns: np.ndarray) -> None:
    np.einsum("aii->ai", columns)[:] = 1


def to_array(fields: dict[str, np.ndarray]) -> np.ndarray:
    """The matrices of a finished run, indexed by action, row and column."""
    matrices = fields["columns"].transpose(0, 2, 1).copy()
    with np.errstate(all="ignore"):
        for k in range(fields["waiting"]):
            matrices[fields["actions"][k]] += np.outer(fields["lefts"][k], fields["rights"][k])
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


@jit_apart
def _settle(matrices: Any) -> None:
    stay_apart()
    for k in range(matrices.waiting):
        columns, right = matrices.columns[matrices.actions[k]], matrices.rights[k]
        for j in range(len(right)):
            if right[j] != 0:
                columns[j] += matrices.lefts[k] * right[j]
    matrices.waiting, matrices.block = 0, -1


def _multiply_all(matrices: Any, o: Any, out: Any) -> None:
    stay_apart()
    if len(matrices.actions) > 1 and matrices.waiting > 1:
        _settle(matrices)
    columns, left, right = matrices.columns, matrices.lefts[0], matrices.rights[0]
    updated = matrices.actions[0] if matrices.waiting else -1
    # To and fro, so that a pass starts on what the last one left in the cache.
    if o.stamp & 1:
        for a in range(len(out) - 1, -1, -1):
            if a == updated:
                _backwards(columns[a], o, out[a], left, right)
            else:
                _backwards(columns[a], o, out[a])
    else:
        for a in range(len(out)):
            if a == updated:
                _forwards(columns[a], o, out[a], left, right)
            else:
                _forwards(columns[a], o, out[a])
    matrices.waiting = 0


def _multiply(matrices: Any, o: Any, out: Any) -> None:
    raise TypeError("_multiply can be called only from compiled code")


@overload(_multiply, jit_options=APART, strict=False)
def _choose_pass(matrices: Any, o: Any, out: Any) -> Any:
    foreseen = "forecast" in o.fields and "forecast" in matrices.fields
    return lookahead.multiply_foreseen if foreseen else _multiply_all


def _times_observation(matrices: Any, o: Any) -> Any:
    slot = o.stamp & 1
    out, missed = matrices.products[slot], matrices.updates - matrices.included[slot]
    if matrices.stamps[slot] != o.stamp or missed > 1:
        _multiply(matrices, o, out)
    elif missed:
        k = matrices.latest % len(matrices.actions)  # a constant, where there is room for one
        out[matrices.actions[k]] += matrices.lefts[k] * (matrices.rights[k] @ o)
    matrices.stamps[slot], matrices.included[slot] = o.stamp, matrices.updates
    return out


def _times_one_hot(matrices: Any, o: Any) -> Any:
    if matrices.waiting:
        _settle(matrices)
    return item_of_each(matrices.columns, strongest(o))


def _times_vector(matrices: Any, o: Any) -> Any:
    if matrices.waiting:
        _settle(matrices)
    matrices.spare = (matrices.spare + 1) % SPARES
    out = matrices.products[2 + matrices.spare]
    out[:] = 0.0
    for j in range(len(o)):
        if o[j] != 0:
            out += item_of_each(matrices.columns, j) * o[j]
    return out


@overload(operator.matmul, jit_options=INLINED, strict=False)
def _times(matrices: Any, o: Any) -> Any:
    if getattr(matrices, "role", "") != "matrices" or not _fits(matrices, o):
        return None
    if isinstance(o, OneHot):
        return _times_one_hot
    return _times_observation if getattr(o, "role", "") == "observation" else _times_vector


def _fits(matrices: Region, vector: Any) -> bool:
    return bool(getattr(vector, "shape", None) == matrices.fields["lefts"][1].shape[1:])


def add_outer(matrices: Any, a: int, left: Any, right: Any) -> None:
    """`W[a] += left rightᵀ`."""
    raise TypeError("add_outer can be called only from compiled code")


def _add_to_column(matrices: Any, a: int, left: Any, right: Any) -> None:
    if matrices.waiting:
        _settle(matrices)
    matrices.columns[a][strongest(right)] += left
    matrices.block = -1
    matrices.updates += 2  # more than a kept product can be corrected for


def _add_later(matrices: Any, a: int, left: Any, right: Any) -> None:
    if matrices.waiting == len(matrices.actions):
        _settle(matrices)
    k = matrices.latest = matrices.waiting % len(matrices.actions)
    matrices.lefts[k], matrices.rights[k], matrices.actions[k] = left, right, a
    matrices.waiting += 1
    matrices.updates += 1


@overload(add_outer, jit_options=INLINED, strict=False)
def _add_outer(matrices: Any, a: Any, left: Any, right: Any) -> Any:
    return _add_to_column if isinstance(right, OneHot) else _add_later
