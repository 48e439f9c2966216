"""95% intervals for proportions, means, and the area under a ROC curve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats
from accviz._data.tally import Tally, ratio
from accviz._stats.sample_size import Z_95, effective_size, share, sizes_for_a_mean


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval, which is NaN where there is none."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def bare(cls, value: Any) -> Estimate:
        """Wrap a value that has no interval."""
        value = np.asarray(value, np.float64)
        return cls(value, np.full_like(value, np.nan), np.full_like(value, np.nan))

    @classmethod
    def stack(cls, parts: Sequence[Estimate]) -> Estimate:
        """Join estimates along a new first axis."""
        return cls(*map(np.array, zip(*(vars(each).values() for each in parts), strict=True)))

    @property
    def standard_error(self) -> Floats:
        """That which the interval's width implies."""
        return (self.high - self.low) / (2 * Z_95)

    def map(self, rising: Any) -> Estimate:
        """Carry the value and its interval through a rising function."""
        return Estimate(rising(self.value), rising(self.low), rising(self.high))

    def around(self, value: Floats) -> Estimate:
        """Keep the interval for the same value as another formula rounds it."""
        return Estimate(value, np.minimum(self.low, value), np.maximum(self.high, value))

    def widened(self, by: float | Floats) -> Estimate:
        """Allow for a known error in a share."""
        return Estimate(self.value, np.maximum(self.low - by, 0), np.minimum(self.high + by, 1))

    def __getitem__(self, key: Any) -> Estimate:
        return self.map(lambda array: array[key])


def wilson_interval(p: Array, n: Array) -> Estimate:
    """Give Wilson's (1927) score interval for a proportion `p` of `n`."""
    z2_n = ratio(Z_95**2, n)
    centre = (p + z2_n / 2) / (1 + z2_n)
    half = np.sqrt(z2_n * (p * (1 - p) + z2_n / 4)) / (1 + z2_n)
    low, high = np.maximum(centre - half, 0), np.minimum(centre + half, 1)
    return Estimate(p, np.minimum(low, p), np.maximum(high, p))


def proportion(good: Tally, bad: Tally) -> Estimate:
    """Estimate the good rows' share."""
    return wilson_interval(share(good, bad), effective_size(good, bad))


def mean_proportion(good: Tally, bad: Tally) -> Estimate:
    """Estimate the mean of independent proportions along the first axis, skipping empty ones.

    The interval takes the wider ends of combined Wilson intervals (MOVER) and of Price and
    Bonett's (2004) adjusted Wald interval, since each alone covers too little somewhere.
    """
    p, n = share(good, bad), sizes_for_a_mean(good, bad)
    k = np.count_nonzero(~np.isnan(p), axis=0)

    def mean(values: Array) -> Floats:
        return ratio(np.nansum(values, axis=0), k)

    def spread(variances: Array) -> Floats:
        return ratio(np.sqrt(np.nansum(variances, axis=0)), k)

    each = wilson_interval(p, n)
    padded_n = n + ratio(4, k)
    padded_p = (p * n + ratio(2, k)) / padded_n
    half = Z_95 * spread(padded_p * (1 - padded_p) / padded_n)
    low = np.minimum(mean(p) - spread((p - each.low) ** 2), mean(padded_p) - half)
    high = np.maximum(mean(p) + spread((each.high - p) ** 2), mean(padded_p) + half)
    return Estimate(mean(p), np.maximum(low, 0), np.minimum(high, 1))


def weighted_terms(estimates: Estimate, weights: Floats) -> Floats:
    """Give each estimate's four terms of a weighted mean, on a new first axis. NaN gives 0."""
    weights = np.where(np.isnan(estimates.low), 0, weights)
    value, low, high = (np.nan_to_num(each) for each in vars(estimates).values())
    return np.array(
        [weights, weights * value, (weights * (value - low)) ** 2, (weights * (high - value)) ** 2]
    )


def weighted_mean(sums: Floats) -> Estimate:
    """Average independent estimates, from sums of their `weighted_terms` (MOVER)."""
    weight, total, under, over = sums
    # A sum that was found by subtraction may round to just under 0.
    ends = total - np.sqrt(np.abs(under)), total + np.sqrt(np.abs(over))
    return Estimate(ratio(total, weight), *(ratio(end, weight) for end in ends))


def ratio_of(top: Estimate, bottom: Estimate) -> Estimate:
    """Estimate the ratio of two independent shares, by Donner and Zou's (2012) MOVER-R.

    Where the bottom can be 0, the largest float stands for infinity.
    """

    def low_end(a: Estimate, b: Estimate) -> Floats:
        product, under = a.value * b.value, a.low * (2 * a.value - a.low)
        root = np.sqrt(np.maximum(product**2 - under * b.high * (2 * b.value - b.high), 0))
        return np.asarray(np.nan_to_num(ratio(under, product + root)))

    value, high = ratio(top.value, bottom.value), ratio(1, low_end(bottom, top))
    most = float(np.finfo(float).max)
    return Estimate(np.fmin(value, most), low_end(top, bottom), np.fmin(high, most))


def unpaired_z_score(own: Estimate, other: Estimate) -> Floats:
    """Give two independent estimates' gap in standard errors, by the ends that face each other.

    For proportions that is the test which goes with Newcombe's (1998) hybrid score interval.
    """
    gap = own.value - other.value
    sides = [
        np.where(sign * gap > 0, each.value - each.low, each.high - each.value)
        for sign, each in ((1, own), (-1, other))
    ]
    return np.where(gap == 0, 0.0, Z_95 * ratio(np.abs(gap), np.hypot(*sides)))


def bounded_mean(mean: Floats, variance: Floats, rows: Floats) -> Estimate:
    """Estimate a mean of shares by Wilson's interval, at the size that its variance implies.

    Shares vary no more than hits and misses do, so that size is never under the `rows` they are of.
    """
    return wilson_interval(mean, np.fmax(ratio(mean * (1 - mean), variance), rows))


def area_variance(area: Floats, n_positive: Floats, n_negative: Floats) -> Floats:
    """Give Hanley and McNeil's variance of ROC AUC, in Newcombe's symmetric form."""
    others = (n_positive + n_negative) / 2 - 1
    inflation = 1 + others * ((1 - area) / (2 - area) + area / (1 + area))
    return ratio(area * (1 - area) * inflation, n_positive * n_negative)


def area_interval(area: Floats, n_positive: Floats, n_negative: Floats) -> Estimate:
    """Give Newcombe's (2006) score interval for ROC AUC, on Hanley and McNeil's variance."""
    # Halve the way to 0 and to 1 at once.
    inside, outside = np.array([area, area]), np.array([np.zeros_like(area), np.ones_like(area)])
    for _ in range(40):
        middle = (inside + outside) / 2
        plausible = (middle - area) ** 2 <= Z_95**2 * area_variance(middle, n_positive, n_negative)
        inside, outside = np.where(plausible, middle, inside), np.where(plausible, outside, middle)
    return Estimate(area, *inside)
