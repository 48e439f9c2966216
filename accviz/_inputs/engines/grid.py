"""Choose the round thresholds at which an engine's counts are exact, and bin scores by them."""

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
# Subtracted from the engine's logarithm, so that its rounding can only make a bin narrower,
# which does no harm.
LOG_ALLOWANCE = 0.001


@dataclass(frozen=True)
class Grid:
    """Thresholds for scores from `low` to `high`, each a multiple of a power of ten.

    The step is 10**`coarsest` over most of the range. It shrinks to 10**`finest` near 0, and for
    probabilities near 1 too.
    """

    kind: ScoreKind
    dtype: np.dtype[Any]
    low: float
    high: float
    finest: int
    coarsest: int

    @classmethod
    def of_probabilities(cls, dtype: np.dtype[Any], low: float, high: float) -> Grid:
        """Return every multiple of 0.001, with finer steps near 0 and 1, or in a narrow range."""
        coarsest = -3 if low == high else min(_step_exponent(dtype, low, high), -3)
        return cls("probability", dtype, low, high, finest=FINEST, coarsest=max(coarsest, FINEST))

    @classmethod
    def of_margins(cls, dtype: np.dtype[Any], low: float, high: float, decade: float) -> Grid:
        """Return a grid whose coarsest step suits the range, and whose finest a typical score.

        `decade` is the mean log10 of the scores' magnitude, which outliers barely move.
        """
        limits, magnitude = np.finfo(dtype), max(-low, high)
        if magnitude > float(limits.max) / 2:
            raise InputError(
                "y_score",
                f"reaches {magnitude:.3g}, which leaves no room for a threshold beyond it.",
                "Clip the scores to a smaller range.",
            )
        smallest = math.ceil(math.log10(limits.tiny))
        coarsest = max(_step_exponent(dtype, low, high), smallest)
        finest = max(math.floor(decade) - DIGITS["margin"], smallest)
        return cls("margin", dtype, low, high, finest=min(finest, coarsest), coarsest=coarsest)

    def thresholds(self) -> Floats:
        """Return the thresholds in rising order, from below every score to above every score."""
        step, span = 10.0**self.coarsest, 10 ** DIGITS[self.kind]
        multiples = range(math.floor(self.low / step) - 2, math.ceil(self.high / step) + 3)
        decimals = ["0", *(f"{multiple}e{self.coarsest}" for multiple in multiples)]
        if self.kind == "probability":
            decimals += [f"{multiple}e-3" for multiple in range(-2, 1003)]
        for power in range(self.finest, self.coarsest):
            for anchor in (0, 10**-power) if self.kind == "probability" else (0,):
                decimals += [f"{anchor + multiple}e{power}" for multiple in range(-span, span)]
        return np.unique([float(decimal) for decimal in decimals])

    def with_bins(self, frame: Lazy) -> Lazy:
        """Add a column `bin`, such that no threshold falls between two scores of one bin.

        Engines round differently from NumPy and from each other. So a score within rounding of
        a threshold, of which there are only a few, is a bin of its own, for NumPy to place.
        """
        score, scale, steps = nw.col("score"), nw.col("scale"), nw.col("steps")
        distance = (0.5 - (score - 0.5).abs() if self.kind == "probability" else score).abs()
        decade = nw.col("distance").log(10) - LOG_ALLOWANCE
        power = nw.col("power").clip(self.finest, self.coarsest).cast(nw.Float64)
        rounding = float(np.finfo(self.dtype).eps) + 4 * float(np.finfo(np.float64).eps)
        is_close = (steps - (steps + 0.5).floor()).abs() <= steps.abs() * rounding
        middle = (steps.floor() + 0.5) / scale
        # One column at a time, since in SQL `clip` and `log` repeat their argument.
        return (
            frame.with_columns(distance=distance.clip(lower_bound=10.0**self.finest))
            .with_columns(power=decade.floor() + (1 - DIGITS[self.kind]))
            .with_columns(scale=10.0 ** (0.0 - power))
            .with_columns(steps=score * scale)
            .with_columns(bin=nw.when(is_close).then(score).otherwise(middle))
        )


def _step_exponent(dtype: np.dtype[Any], low: float, high: float) -> int:
    """Return the exponent of the largest power of ten that cuts a range into `MIN_STEPS` steps.

    The step is larger where floats of this `dtype` could not tell such thresholds apart.
    """
    magnitude, eps = max(-low, high), float(np.finfo(dtype).eps)
    step = max((high - low or magnitude or 1) / MIN_STEPS, 20 * magnitude * eps)
    return math.floor(math.log10(max(step, math.ulp(0))))
