"""Choose round cut points near the deciles of numbers, dates and durations."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from accviz._arrays import Array

DECILES = np.arange(1, 10) / 10
# A cut may stray this share of the rows from its decile to land on a rounder number. The odd
# digits keep the window's ends off whole rows, where rounding in the counts would decide them.
LEEWAY = 0.0200001
TIME_UNITS = ("Y", "M", "D", "h", "m", "s", "ms", "us")


def round_cuts(values: Array, sizes: Array) -> Array:
    """Give ascending cuts, from the sorted distinct `values` and the rows that hold each."""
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
                cuts[np.searchsorted(values, cut)] = cut  # one cut to a gap, so no bin is empty
    return np.array(sorted(cuts.values()), dtype=values.dtype)


def _roundest(low: Any, aim: Any, high: Any) -> Any:
    """Find the roundest value above `low` and up to `high`, in the column's own type."""
    is_time = isinstance(aim, np.datetime64 | np.timedelta64)
    candidates = _round_times(aim) if is_time else _round_numbers(low, aim, high)
    return next((cut for cut in candidates if low < cut <= high), high)


def _round_times(aim: Any) -> Iterator[Any]:
    # Years and months have no fixed length, so they do not measure a duration.
    for unit in TIME_UNITS if isinstance(aim, np.datetime64) else TIME_UNITS[2:]:
        floor = aim.astype(f"{aim.dtype.kind}8[{unit}]")
        yield floor.astype(aim.dtype)
        yield (floor + np.timedelta64(1, unit)).astype(aim.dtype)  # type: ignore[call-overload]


def _round_numbers(low: Any, aim: Any, high: Any) -> Iterator[Any]:
    """Try multiples of ... 100, 50, 10, 5, 1 ..., in fractions, which lose no digit."""
    least, target, most = (Fraction(str(value)) for value in (low, aim, high))
    convert = float if isinstance(aim, np.floating) else int
    # The window holds at most one multiple of a step wider than itself, and some of a finer one.
    width = most - least
    wider = len(str(width.numerator)) - len(str(width.denominator)) + 1
    for exponent in range(wider, wider - 3, -1):
        for step in (Fraction(10) ** exponent, Fraction(10) ** exponent / 2):
            floor = target // step * step
            for cut in sorted((floor, floor + step), key=lambda cut: abs(cut - target)):
                if least < cut <= most:
                    yield type(aim)(convert(cut))
