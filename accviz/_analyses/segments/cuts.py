"""Choose round cut points near the deciles of numbers, dates and durations."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np

from accviz._arrays import Array

DECILES = np.arange(1, 10) / 10
# A cut may move this share of the rows away from its decile to land on a rounder number. The last
# digit keeps the ends of that window off whole rows, where rounding error would decide the result.
LEEWAY = 0.0200001
TIME_UNITS = ("Y", "M", "D", "h", "m", "s", "ms", "us")
# A non-integer with more significant digits than the first is a measurement. An integer needs one
# digit more than that, and the median gap between the column's values must reach the second.
PLAIN_DIGITS, SPARSE_GAP = 2, 10


def round_cuts(values: Array, sizes: Array) -> Array:
    """Return ascending round cuts near the deciles.

    `values` are sorted and distinct, and `sizes` says how many rows hold each.
    """
    if values.dtype.kind == "f":
        finite = slice(int(np.isinf(values[0])), len(values) - int(np.isinf(values[-1])))
        values, sizes = values[finite], sizes[finite]
    running = np.cumsum(sizes, dtype=float)
    shares = DECILES[:, np.newaxis] + [-LEEWAY, 1e-7, LEEWAY]
    windows = np.searchsorted(running, shares * running[-1])
    cuts = {}
    for low, middle, high in windows:
        # One common value may fill the whole window. Then it gets a cut on each side.
        spans = [(low, high)] if low < high else [(low - 1, low), (low, low + 1)]
        for below, above in spans:
            if below >= 0 and above < len(values):
                cut = _roundest(values[below], values[middle], values[above])
                cuts[np.searchsorted(values, cut)] = cut  # one cut per gap, so no bin is empty
    return np.array(sorted(cuts.values()), dtype=values.dtype)


def are_measurements(values: Array) -> bool:
    """Return whether a few sorted values look measured, like salaries, and not codes or counts.

    A measurement may belong to one person, so a segment must not quote it.
    """
    if len(values) < 2:
        return False
    if values.dtype.kind in "mM":
        return bool((values != values.astype(f"{values.dtype.kind}8[h]")).any())
    numbers = [Decimal(str(value)).normalize() for value in values]
    numbers = [number for number in numbers if number.is_finite()]
    # Years and codes have many digits too, but they lie close together.
    is_sparse = len(numbers) > 1 and median(b - a for a, b in pairwise(numbers)) >= SPARSE_GAP
    return any(
        len(number.as_tuple().digits) > PLAIN_DIGITS
        if number != number.to_integral()
        else is_sparse and len(number.as_tuple().digits) > PLAIN_DIGITS + 1
        for number in numbers
    )


def cuts_between(values: Array) -> Array:
    """Return a round cut in each gap between sorted distinct values."""
    finite = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    cuts = []
    for low, high in pairwise(finite):
        middle = low / 2 + high / 2 if finite.dtype.kind == "f" else low + (high - low) // 2
        cuts.append(_roundest(low, middle, high))
    return np.array(cuts, dtype=values.dtype)


def _roundest(low: Any, aim: Any, high: Any) -> Any:
    """Return the roundest value in (`low`, `high`], near `aim` and in the column's own type."""
    is_time = isinstance(aim, np.datetime64 | np.timedelta64)
    candidates = _round_times(aim) if is_time else _round_numbers(low, aim, high)
    return next((cut for cut in candidates if low < cut <= high), high)


def _round_times(aim: Any) -> Iterator[Any]:
    """Yield the whole years, months, days and so on, on either side of a time."""
    # Years and months have no fixed length, so they do not measure a duration.
    for unit in TIME_UNITS if isinstance(aim, np.datetime64) else TIME_UNITS[2:]:
        floor = aim.astype(f"{aim.dtype.kind}8[{unit}]")
        yield floor.astype(aim.dtype)
        yield (floor + np.timedelta64(1, unit)).astype(aim.dtype)  # type: ignore[call-overload]


def _round_numbers(low: Any, aim: Any, high: Any) -> Iterator[Any]:
    """Yield multiples of ..., 100, 50, 10, 5, 1, ... in (`low`, `high`], the roundest first.

    The arithmetic is in fractions, so that no digit is lost.
    """
    lower, target, upper = (Fraction(str(value)) for value in (low, aim, high))
    convert = float if isinstance(aim, np.floating) else int
    # The window holds at most one multiple of a step wider than itself, and some of a finer one.
    width = upper - lower
    coarsest = len(str(width.numerator)) - len(str(width.denominator)) + 1
    for exponent in range(coarsest, coarsest - 3, -1):
        for step in (Fraction(10) ** exponent, Fraction(10) ** exponent / 2):
            floor = target // step * step
            for cut in sorted((floor, floor + step), key=lambda cut: abs(cut - target)):
                if lower < cut <= upper:
                    yield type(aim)(convert(cut))
