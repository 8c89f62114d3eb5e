"""Products with matrices too large for the cache, in one pass for several steps.

Noise does not depend on the state, so the next observations are known but for a one-hot term.
One pass applies the updates that have waited and multiplies all of that noise. Each step then
adds the columns by which its observation differs from the forecast, and the updates since.
A wrong forecast costs time, and nothing else.
"""

from typing import Any

import numpy as np
from numba import types

from noisesweep.kernels.access import item_of_each
from noisesweep.kernels.compiler import primitive, stay_apart
from noisesweep.kernels.layout import LINE, Region
from noisesweep.kernels.simd import F64, LANES, Simd, fold, integer, load

AHEAD = 8  # steps to a pass
STRIP = 16  # columns that are updated, then multiplied while the cache has them
HEIGHT = 3  # vectors of each of the AHEAD products that stay in registers
WORTHWHILE = 256 * 1024  # bytes of matrices; below this, the plain pass is as fast


def state(count: int, size: int) -> dict[str, Any]:
    return {
        "block": -1,  # the number of the pass that `ahead` comes from
        "forecast": np.zeros((AHEAD, size)),
        "ahead": np.zeros((count, AHEAD, size)),
    }


@primitive
def _add_strip(matrix: Region, vectors: Region, out: Region, first: Any) -> Any:
    """Add to each `out[k]` the part of `matrix @ vectors[k]` from the strip that starts at `first`."""
    size = matrix.shape[0]

    def emit(context: Any, builder: Any, base: Any, x: Any, target: Any, start: Any) -> None:
        def tile(top: Simd, height: int, width: int) -> None:
            rows = [top + LINE * i for i in range(height)]
            places = [row + k * out.stride for k in range(AHEAD) for row in rows]

            def add_column(step: Simd, sums: list[Simd]) -> list[Simd]:
                j, held, added = step + Simd(builder, start), iter(sums), []
                entries = [load(builder, base, j * matrix.stride + row) for row in rows]
                for k in range(AHEAD):
                    weight = load(builder, x, j * 8 + k * vectors.stride, F64, 1).spread(LANES)
                    added += [next(held) + entry * weight for entry in entries]
                return added

            sums = fold(builder, range(width), add_column, [load(builder, target, p) for p in places], 0)
            for result, place in zip(sums, places, strict=True):
                result.store(target, place)

        def strip(width: int) -> None:
            rest = out.stride // LINE % HEIGHT
            whole = range(0, out.stride - rest * LINE, HEIGHT * LINE)
            fold(builder, whole, lambda top, _: tile(top, HEIGHT, width), unrolled=0)
            if rest:
                tile(integer(builder, whole.stop), rest, width)

        with builder.if_else(Simd(builder, start).compare("<=", size - STRIP).value) as (full, last):
            with full:
                strip(STRIP)
            with last:
                strip(size % STRIP)

    return types.none, emit


def multiply_foreseen(matrices: Any, o: Any, out: Any) -> None:
    stay_apart()
    if matrices.block != o.stamp // AHEAD:
        matrices.block = o.stamp // AHEAD
        matrices.forecast[:] = o.forecast
        for a in range(len(out)):
            columns = matrices.columns[a]
            matrices.ahead[a] = 0.0
            for first in range(0, len(o), STRIP):
                for k in range(matrices.waiting):
                    if matrices.actions[k] == a:
                        for j in range(first, min(first + STRIP, len(o))):
                            columns[j] += matrices.lefts[k] * matrices.rights[k][j]
                _add_strip(columns, matrices.forecast, matrices.ahead[a], first)
        matrices.waiting = 0
    foreseen = matrices.forecast[o.stamp % AHEAD]
    out[:] = item_of_each(matrices.ahead, o.stamp % AHEAD)
    for j in range(len(o)):
        if o[j] != foreseen[j]:
            out += item_of_each(matrices.columns, j) * (o[j] - foreseen[j])
    for k in range(matrices.waiting):
        out[matrices.actions[k]] += matrices.lefts[k] * (matrices.rights[k] @ o)
