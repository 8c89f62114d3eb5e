"""Functions of numbers, vectors and matrices. `exp` and `log` give the same bits on every CPU."""

import math
from typing import Any

import numpy as np

NEGLIGIBLE = 1e-100
LN2 = 0.6931471805599453
EXP_SERIES = [1 / math.factorial(k) for k in range(13)]
EXP_RANGE = -700, 709
LOG_SERIES = [2 / (2 * k + 1) for k in range(12)]

Array = Any  # a number, a vector or a matrix


def exp(x: Array) -> Array:
    """The exponential, to about 1e-13. It is 0 below -700, and infinite above 709."""
    bounded = np.clip(x, *EXP_RANGE)
    power = np.rint(np.nan_to_num(bounded) * (1 / LN2))
    result = np.ldexp(np.polyval(EXP_SERIES[::-1], bounded - power * LN2), power.astype(int))
    return np.select([np.less(x, EXP_RANGE[0]), np.greater(x, EXP_RANGE[1])], [0.0, np.inf], result)[()]


def log(x: Array) -> Array:
    """The natural logarithm."""
    with np.errstate(all="ignore"):
        mantissa, power = np.frexp(x)
        low = mantissa < math.sqrt(0.5)
        ratio = (mantissa * (1 + low) - 1) / (mantissa * (1 + low) + 1)
        result = (power - low) * LN2 + ratio * np.polyval(LOG_SERIES[::-1], ratio * ratio)
        return np.where(np.greater(x, 0) & np.isfinite(x), result, np.log(x))[()]


def sqrt(x: Array) -> Array:
    """The square root."""
    return np.sqrt(x)


def flush(x: Array) -> Array:
    """Set entries below 1e-100 to 0. A decaying trace would otherwise turn subnormal, and slow."""
    return np.where(np.abs(x) < NEGLIGIBLE, 0.0, x)[()]


def at_least(x: Array, bound: Array) -> Array:
    """1 where `x >= bound`, else 0."""
    return np.greater_equal(x, bound) * 1.0


def total(x: Array) -> float:
    """The sum of all entries."""
    return np.sum(x)


def largest(x: Array) -> float:
    """The largest entry."""
    return np.max(x)


def squared_norm(x: Array) -> float:
    """The sum of the squares of all entries."""
    return np.sum(np.square(x))


def strongest(vector: Array) -> int:
    """The index of the largest entry; the first, if several are equal."""
    return int(np.argmax(vector))


def one_hot(index: int, like: Array) -> Array:
    """The one-hot vector at `index`, as long as the rows of `like`."""
    vector = np.zeros(np.shape(like)[-1])
    vector[index] = 1
    return vector


def either(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise` without a branch, for a condition that is random."""
    return chosen if condition else otherwise
