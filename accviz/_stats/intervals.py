"""95% confidence intervals for one statistic: a proportion, a mean or a total."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats
from accviz._data.tally import Tally, ratio, share
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import Z_95, t_95
from accviz._stats.tuned_constants import MIN_DEGREES_OF_FREEDOM_OF_TOTAL, UNSEEN_ROWS


@dataclass(frozen=True)
class Estimate:
    """A value and the limits of its 95% interval, which are NaN where it has none."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def bare(cls, value: Any) -> Estimate:
        """Wrap a value that has no interval."""
        value = np.asarray(value, np.float64)
        return cls(value, np.full_like(value, np.nan), np.full_like(value, np.nan))

    @classmethod
    def stack(cls, estimates: Sequence[Estimate]) -> Estimate:
        """Join estimates along a new first axis."""
        return cls(*map(np.array, zip(*(estimate.parts for estimate in estimates), strict=True)))

    @property
    def parts(self) -> tuple[Floats, Floats, Floats]:
        """The value, the lower limit and the upper limit."""
        return self.value, self.low, self.high

    @property
    def standard_error(self) -> Floats:
        """The standard error of a Wald interval of the same width."""
        return (self.high - self.low) / (2 * Z_95)

    def map(self, increasing: Callable[[Floats], Any]) -> Estimate:
        """Apply an increasing function to the value and to both limits."""
        return Estimate(*map(increasing, self.parts))

    def around(self, value: Floats) -> Estimate:
        """Replace the value, and stretch the interval if need be, so that it holds the value."""
        return Estimate(value, np.minimum(self.low, value), np.maximum(self.high, value))

    def widened(self, by: float | Floats) -> Estimate:
        """Move both limits outwards by a known bound on an error, but not past 0 and 1."""
        return Estimate(self.value, np.maximum(self.low - by, 0), np.minimum(self.high + by, 1))

    def allowing_for(self, optimism: Floats, least: float, most: float) -> Estimate:
        """Move one limit outwards by how far the value is thought to err, within these bounds."""
        low = np.maximum(self.low - optimism.clip(0), np.minimum(self.low, least))
        high = np.minimum(self.high - optimism.clip(max=0), np.maximum(self.high, most))
        return Estimate(self.value, low, high)

    def __getitem__(self, key: Any) -> Estimate:
        return self.map(lambda array: array[key])


def proportion_interval(design: SamplingDesign, successes: Tally, failures: Tally) -> Estimate:
    """Estimate the successes' share of the weight: Wilson's interval at the effective size."""
    return wilson_interval(share(successes, failures), design.effective_size(successes, failures))


def wilson_interval(p: Array, n: Array) -> Estimate:
    """Return Wilson's (1927) score interval for a proportion `p` of `n` independent rows.

    Its limits are (p + z²/2n ± z √(p(1 - p)/n + z²/4n²)) / (1 + z²/n).
    """
    z2_n = ratio(Z_95**2, n)
    center = (p + z2_n / 2) / (1 + z2_n)
    half_width = np.sqrt(z2_n * (p * (1 - p) + z2_n / 4)) / (1 + z2_n)
    low, high = np.maximum(center - half_width, 0), np.minimum(center + half_width, 1)
    return Estimate(p, low, high).around(p)


def wilson_size(p: float, half_width: float) -> float:
    """Return the n at which Wilson's interval for `p` has a half-width that is under 0.5.

    With k = z²/n, that half-width h solves (1/4 - h²)k² + (p(1 - p) - 2h²)k - h² = 0.
    """
    a, b, c = 0.25 - half_width**2, p * (1 - p) - 2 * half_width**2, half_width**2
    return float(Z_95**2 * (b + np.sqrt(b**2 + 4 * a * c)) / (2 * c))


def wald_interval(center: Floats, variance: Floats) -> Estimate:
    """Return center ± z √variance."""
    half_width = Z_95 * np.sqrt(np.maximum(variance, 0))
    return Estimate(center, center - half_width, center + half_width)


def bounded_mean_interval(mean: Floats, variance: Floats, minimum_size: Floats) -> Estimate:
    """Estimate a mean of values in [0, 1]: Wilson's interval at n = mean(1 - mean) / variance.

    Such values vary no more than 0s and 1s do, so n is never under `minimum_size`.
    """
    return wilson_interval(mean, np.fmax(ratio(mean * (1 - mean), variance), minimum_size))


def skewed_mean_interval(mean: float, variance: float, n: float, unseen_value: float) -> Estimate:
    """Estimate a positive mean that a few large values skew, by a Wald interval of its logarithm.

    The limits are mean · exp(± z √variance / mean). For the upper one, half a row with the
    `unseen_value` is first added to the `n` effective rows.
    """
    shift = max(unseen_value - mean, 0) / (2 * n + 1)
    low = mean * np.exp(-Z_95 * np.sqrt(variance) / mean) if mean > 0 else 0.0
    high = (mean + shift) * np.exp(Z_95 * np.sqrt(variance + shift**2) / (mean + shift))
    return Estimate(np.asarray(mean), np.asarray(low), np.asarray(high))


def abc_interval(
    total: Floats, variance: Floats, skewness: Floats, one_more_row: Floats
) -> Estimate:
    """Estimate a skewed total by the ABC interval of DiCiccio and Efron (1992).

    A limit lies √variance · w / (1 - a·w)² from the total, where w = a ± t and the acceleration a
    is skewness / 6. A total that rests on a few rows has a variance that does too, so t has
    4 / skewness² degrees of freedom.

    `one_more_row` holds, along its first axis, how far one more row in each cell would move the
    total. Each limit adds in quadrature what `UNSEEN_ROWS` rows in the worst cell would do.
    """
    acceleration = skewness.clip(-1, 1) / 6
    t = t_95(np.fmax(ratio(4, skewness**2 + 1e-9), MIN_DEGREES_OF_FREEDOM_OF_TOTAL))

    def limit(side: int) -> Floats:
        w = acceleration + side * t
        distance = np.sqrt(variance) * w / (1 - acceleration * w) ** 2
        unseen = UNSEEN_ROWS * np.max(side * one_more_row, axis=0).clip(0)
        return np.asarray(total + side * np.hypot(distance, unseen))

    return Estimate(total, limit(-1), limit(1))
