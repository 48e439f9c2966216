"""95% intervals for proportions, their mean, and the area under a ROC curve."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats
from accviz._tally import Tally, ratio

Z_95 = 1.959963984540054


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

    def map(self, rising: Any) -> Estimate:
        """Carry the value and its interval through a rising function."""
        return Estimate(rising(self.value), rising(self.low), rising(self.high))

    def widened(self, by: float) -> Estimate:
        """Allow for a known error in a share."""
        return Estimate(self.value, np.maximum(self.low - by, 0), np.minimum(self.high + by, 1))

    def __getitem__(self, key: Any) -> Estimate:
        return self.map(lambda array: array[key])


def share(good: Tally, bad: Tally) -> Floats:
    """Give the good rows' share of the weight."""
    return ratio(good.weight, good.weight + bad.weight)


def kish_size(rows: Tally) -> Floats:
    """Give the number of equal rows that hold as much information as these weighted ones."""
    if not rows.weighted:
        return rows.rows
    # Beside a far heavier row, a light row's square is lost from the running sums.
    return np.where(rows.weight > 0, np.fmin(ratio(rows.weight**2, rows.square), rows.rows), 0.0)


def effective_size(good: Tally, bad: Tally) -> Floats:
    """Give a proportion's sample size: the smaller of Kish's and what its variance implies.

    Kish's alone is too large where the heavy rows are also the ones that go wrong.
    """
    total = good + bad
    if not total.weighted:
        return total.rows
    p = share(good, bad)
    spread = good.square * (1 - p) ** 2 + bad.square * p**2
    return np.fmin(kish_size(total), ratio(p * (1 - p) * total.weight**2, spread))


def wilson_interval(p: Array, n: Array) -> Estimate:
    """Give Wilson's (1927) score interval for a proportion `p` of `n`."""
    z2_n = ratio(Z_95**2, n)
    centre = (p + z2_n / 2) / (1 + z2_n)
    half = np.sqrt(z2_n * (p * (1 - p) + z2_n / 4)) / (1 + z2_n)
    return Estimate(p, np.clip(centre - half, 0, p), np.clip(centre + half, p, 1))


def proportion(good: Tally, bad: Tally) -> Estimate:
    """Estimate the good rows' share."""
    return wilson_interval(share(good, bad), effective_size(good, bad))


def mean_proportion(good: Tally, bad: Tally) -> Estimate:
    """Estimate the mean of independent proportions along the first axis, skipping empty ones.

    The interval takes the wider ends of combined Wilson intervals (MOVER) and of Price and
    Bonett's (2004) adjusted Wald interval, since each alone covers too little somewhere.
    """
    p, n = share(good, bad), effective_size(good, bad)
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


def area_interval(area: Floats, n_positive: Floats, n_negative: Floats) -> Estimate:
    """Give Newcombe's (2006) score interval for ROC AUC, on Hanley and McNeil's variance."""
    others = (n_positive + n_negative) / 2 - 1

    def end(outer: float) -> Floats:
        inside, outside = area, np.full_like(area, outer)
        for _ in range(40):
            middle = (inside + outside) / 2
            inflation = 1 + others * ((1 - middle) / (2 - middle) + middle / (1 + middle))
            variance = ratio(middle * (1 - middle) * inflation, n_positive * n_negative)
            plausible = (middle - area) ** 2 <= Z_95**2 * variance
            inside, outside = (
                np.where(plausible, middle, inside),
                np.where(plausible, outside, middle),
            )
        return inside

    return Estimate(area, end(0), end(1))
