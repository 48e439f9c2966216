"""The round thresholds at which an engine's counts are exact."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from accviz._arrays import Floats
from accviz._data.dataset import ScoreKind
from accviz._errors import InputError
from accviz._inputs.engines.queries import Lazy

# Significant digits of a threshold's distance from 0, or for a probability from 0 or 1.
DIGITS = {"probability": 2, "margin": 3}
# The finest step between probabilities, as a power of ten.
FINEST = -12
# The range of scores is cut into at least this many steps, however far from 0 it lies.
MIN_STEPS = 500
# A step that is too fine does no harm, so the engine's logarithm is made to err that way.
LEAN = 0.001


@dataclass(frozen=True)
class Grid:
    """Multiples of a power of ten, from 10**`finest` near a pole up to 10**`coarsest`."""

    kind: ScoreKind
    dtype: np.dtype[Any]
    low: float
    high: float
    finest: int
    coarsest: int

    @classmethod
    def of_probabilities(cls, dtype: np.dtype[Any], low: float, high: float) -> Grid:
        """Give every multiple of 0.001, and finer steps near 0 and 1, or in a narrow range."""
        coarsest = -3 if low == high else min(_power_for(dtype, low, high), -3)
        return cls("probability", dtype, low, high, FINEST, max(coarsest, FINEST))

    @classmethod
    def of_margins(cls, dtype: np.dtype[Any], low: float, high: float, decade: float) -> Grid:
        """Suit the steps to the range, and to the mean `decade`, which outliers barely move."""
        limits, size = np.finfo(dtype), max(-low, high)
        if size > float(limits.max) / 2:
            raise InputError(
                "y_score",
                f"reaches {size:.3g}, which leaves no room for a threshold beyond it.",
                "Clip the scores to a smaller range.",
            )
        smallest = math.ceil(math.log10(limits.tiny))
        coarsest = max(_power_for(dtype, low, high), smallest)
        finest = max(math.floor(decade) - DIGITS["margin"], smallest)
        return cls("margin", dtype, low, high, min(finest, coarsest), coarsest)

    def thresholds(self) -> Floats:
        """List them in rising order, from below every score to above every score."""
        step, reach = 10.0**self.coarsest, 10 ** DIGITS[self.kind]
        multiples = range(math.floor(self.low / step) - 2, math.ceil(self.high / step) + 3)
        decimals = ["0", *(f"{multiple}e{self.coarsest}" for multiple in multiples)]
        if self.kind == "probability":
            decimals += [f"{multiple}e-3" for multiple in range(-2, 1003)]
        for power in range(self.finest, self.coarsest):
            for pole in (0, 10**-power) if self.kind == "probability" else (0,):
                decimals += [f"{pole + multiple}e{power}" for multiple in range(-reach, reach)]
        return np.unique([float(decimal) for decimal in decimals])

    def with_bins(self, frame: Lazy) -> Lazy:
        """Add a `bin` to each `score`, so that no threshold parts two scores of one bin.

        Engines round differently from NumPy and from each other. So a score within rounding of
        a threshold, of which there are only a few, is a bin of its own, for NumPy to place.
        """
        score, scale, steps = nw.col("score"), nw.col("scale"), nw.col("steps")
        distance = (0.5 - (score - 0.5).abs() if self.kind == "probability" else score).abs()
        decade = nw.col("distance").log(10) - LEAN
        power = nw.col("power").clip(self.finest, self.coarsest).cast(nw.Float64)
        rounding = float(np.finfo(self.dtype).eps) + 4 * float(np.finfo(np.float64).eps)
        is_close = (steps - (steps + 0.5).floor()).abs() <= steps.abs() * rounding
        middle = (steps.floor() + 0.5) / scale
        # In steps, since in SQL `clip` and `log` each work out their argument several times.
        return (
            frame.with_columns(distance=distance.clip(lower_bound=10.0**self.finest))
            .with_columns(power=decade.floor() + (1 - DIGITS[self.kind]))
            .with_columns(scale=10.0 ** (0.0 - power))
            .with_columns(steps=score * scale)
            .with_columns(bin=nw.when(is_close).then(score).otherwise(middle))
        )


def _power_for(dtype: np.dtype[Any], low: float, high: float) -> int:
    """Give the power of ten that cuts a range into enough steps, if its floats can part them."""
    size = max(-low, high)
    step = max((high - low or size or 1) / MIN_STEPS, 20 * size * float(np.finfo(dtype).eps))
    return math.floor(math.log10(max(step, math.ulp(0))))
