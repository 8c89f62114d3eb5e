"""Numbers as people read them, whatever their magnitude."""

import math

MOST_DIGITS = 12  # any further ones are rounding noise
FIXED = range(-4, MOST_DIGITS)  # the powers of ten that are written out


def _power(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def number(value: float, within: float = math.inf, decimals: int = 2, digits: int = 3) -> str:
    """With so many decimals, or more if its significant digits or a difference of `within` need them."""
    if math.isnan(value):
        return "-"
    if value == 0 or math.isinf(value):
        return f"{value + 0.0:.{decimals}f}"  # the sum takes the sign off a zero
    power = _power(value)
    if 0 < within < math.inf:
        digits = min(max(digits, power - _power(within) + 1), MOST_DIGITS)
    if power not in FIXED:
        return f"{value:.{digits - 1}e}"
    whole, _, fraction = f"{value:,.{max(decimals, digits - power - 1)}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(decimals, '0')}".rstrip(".")


def plus_minus(mean: float, error: float) -> str:
    """The error to two significant digits, and the mean as finely."""
    if math.isnan(error):
        return number(mean)
    if error < abs(mean) * 10**-MOST_DIGITS:
        error = 0
    return f"{number(mean, error / 10)} ± {number(error, digits=2)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some_of(count: int, total: int, noun: str) -> str:
    """2 of the 5 runs, all 5 runs, or the one run."""
    if total == 1:
        return f"the one {noun}"
    return f"{'all' if count == total else f'{count:,} of the'} {counted(total, noun)}"


def percent(value: float) -> str:
    """It reads 0 or 100 only if it is."""
    return number(value, 100 - value, decimals=0, digits=2)
