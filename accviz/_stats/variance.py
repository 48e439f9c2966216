"""Variances and sample sizes of independent weighted rows, and the records that carry them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats
from accviz._data.tally import Tally, ratio
from accviz._stats.distributions import t_95

# A variance under this is rounding error: no row differs from the rest.
ZERO_VARIANCE = 1e-24


class Variance(NamedTuple):
    """An estimated sampling variance, with the degrees of freedom for Student's t."""

    value: float
    degrees_of_freedom: float = np.inf

    @property
    def half_width(self) -> float:
        """Half the width of the 95% interval: t times the standard error."""
        return float(np.sqrt(self.value) * t_95(self.degrees_of_freedom))


class Stratum(NamedTuple):
    """Some rows, such as one class's, and their summed influence on a statistic.

    A row's *influence* is the derivative of the statistic with respect to that row's weight.
    `influence.weight` is Σ weight · influence. It is a tally, so that a design can split it by
    cluster.
    """

    rows: Tally
    influence: Tally

    @classmethod
    def of_total(cls, rows: Tally, total: Tally, scale: float = 1) -> "Stratum":
        """Describe `scale` · Σ weight · x, where the rows' summed weight is held fixed.

        `total.weight` is Σ weight · x. A row's influence is then `scale` · (x - mean).
        """
        mean = ratio(total.weight, rows.weight)

        def residuals(of_x: Floats, weight: Floats) -> Floats:
            return np.asarray(scale * (of_x.T - mean * weight.T).T)

        return cls(rows, total.map(residuals, rows))


class Influence(NamedTuple):
    """A statistic's influence function, as a sampling design needs it.

    `variance` is Σ (weight · influence)², which is the variance if the rows are independent.
    """

    strata: Sequence[Stratum]
    variance: float


def kish_size(rows: Tally) -> Floats:
    """Return Kish's (1965) effective sample size, (Σw)² / Σw². It takes no account of groups."""
    if not rows.weighted:
        return rows.rows
    # Beside a far heavier row, a light row's square is lost from the running sums.
    size = np.fmin(ratio(rows.weight**2, rows.squared_weight), rows.rows)
    return np.where(rows.weight > 0, size, 0.0)


def mean_and_variance(strata: Tally, sums: Floats, shares: Floats) -> tuple[float, float]:
    """Return the stratified weighted mean of x, and its variance over independent rows.

    `shares` holds each stratum's known share of the population, and `sums` its Σwx, Σw²x and
    Σw²x². The variance is the sum over the strata of share² · Σw²(x - mean)² / (Σw)².
    """
    wx, w2x, w2x2 = sums.T
    means = wx / strata.weight
    squared_residuals = np.maximum(w2x2 - 2 * means * w2x + means**2 * strata.squared_weight, 0)
    return float(shares @ means), float((shares / strata.weight) ** 2 @ squared_residuals)
