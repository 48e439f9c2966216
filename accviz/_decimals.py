"""Pick thresholds with few digits, which a person can copy from the screen."""

import math
import sys
from decimal import Decimal
from typing import Any

import numpy as np

from accviz._arrays import Floats

# Seventeen digits tell any two floats apart. Three more allow for ends near a power of ten.
FLOAT_DIGITS = 20
LARGEST = sys.float_info.max


def as_compared(thresholds: Any, dtype: np.dtype[Any]) -> Floats:
    """Round thresholds as NumPy does when it compares them with scores of this type."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, np.float64).astype(dtype).astype(np.float64)


def shortest_decimal(above: float, at_most: float, near: float, dtype: np.dtype[Any]) -> float:
    """Return the shortest decimal in (`above`, `at_most`]; of several, the nearest to `near`.

    Every threshold between two neighbouring scores gives the same counts. A decimal is in the range
    if it is once rounded to `dtype`, the scores' type. Either end may be infinite.
    """
    is_double = dtype == np.float64
    ends = _last_to_round_to(above, dtype), _last_to_round_to(at_most, dtype)

    def fits(candidate: float) -> bool:
        if not (ends[0] <= candidate <= ends[1] and math.isfinite(candidate)):  # a fast check
            return False
        return bool(above < (candidate if is_double else as_compared(candidate, dtype)) <= at_most)

    if fits(0.0):
        return 0.0
    numerator, denominator = min(max(near, ends[0], -LARGEST), ends[1], LARGEST).as_integer_ratio()
    exponents = [_exponent(end) for end in ends if math.isfinite(end)] or [0]
    coarsest = (
        max(exponents) + 1 if len(exponents) == 2 else max(exponents[0] + 1, 0)
    )  # an open end reaches 1
    if 0 < (width := ends[1] - ends[0]) < math.inf:
        # The range holds at most one multiple of a wider step, so coarser steps add no candidate.
        coarsest = min(coarsest, _exponent(width) + 1)
    candidates: list[float] = []
    for power in range(coarsest, min(exponents) - FLOAT_DIGITS, -1):
        floor = numerator * 10 ** max(-power, 0) // (denominator * 10 ** max(power, 0))
        nearby = [float(f"{multiple}e{power}") for multiple in range(floor - 1, floor + 3)]
        candidates += filter(fits, nearby)
        # Whole numbers all have no decimals, so they compete by significant digits.
        if candidates and power <= 0:
            break
    if len(candidates) == 1:  # as is usual
        return candidates[0]
    return min(
        candidates,
        key=lambda value: (value.is_integer() and _significant_digits(value), abs(value - near)),
        default=at_most,
    )


def shorter_decimals(value: float) -> dict[float, int]:
    """Return the decimals around `value` that have fewer significant digits, with their digits.

    For each number of digits, they go ten steps to either side, which is one step of a digit fewer.

    >>> sorted(decimal for decimal in shorter_decimals(0.0443) if 0.04 <= decimal < 0.043)
    [0.04, 0.041, 0.042]
    """
    written, n_digits = Decimal(repr(value)), {}
    for digits in range(1, _significant_digits(value)):
        power = written.adjusted() + 1 - digits
        nearest = round(written.scaleb(-power))
        for multiple in range(nearest - 10, nearest + 11):
            if math.isfinite(decimal := float(f"{multiple}e{power}")):
                n_digits[decimal] = _significant_digits(decimal)
    return {decimal: n for decimal, n in n_digits.items() if n < _significant_digits(value)}


def _exponent(value: float) -> int:
    """Return the power of ten of a number's first digit, or at a rounding error one more."""
    return math.floor(math.log10(abs(value)) + 1e-9) if value else 0


def _last_to_round_to(value: float, dtype: np.dtype[Any]) -> float:
    """Return the highest threshold that is at most `value` once it is rounded to `dtype`."""
    if dtype == np.float64:
        return value
    with np.errstate(over="ignore"):
        below = dtype.type(value)
        if float(below) > value:
            below = np.nextafter(below, dtype.type(-np.inf))
        gap = float(np.nextafter(below, dtype.type(np.inf))) - float(below)
    return float(below) + gap / 2 if math.isfinite(gap) else value


def _significant_digits(value: float) -> int:
    return len(Decimal(repr(value)).normalize().as_tuple().digits) if value else 0
