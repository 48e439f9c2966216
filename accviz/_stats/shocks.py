"""Estimate how much a figure varies over time by itself, beyond what its rows explain.

Rows of one day share its weather, campaigns and outages. Such *shocks* make even a steady model's
months differ by more than their intervals say. They are estimated from blocks of time that lie side
by side, as in a random-effects meta-analysis (DerSimonian and Laird, 1986).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from accviz._arrays import Floats
from accviz._data.tally import ratio
from accviz._stats.distributions import Z_95
from accviz._stats.intervals import Estimate
from accviz._stats.tuned_constants import LINGERING_SHOCKS

# A set of blocks that differ beyond this level has a real change within it, which must not pass for
# the usual variation. It counts as if it were just at the level.
OUTLYING = 0.005


class Shocks(NamedTuple):
    """The variance that shocks add to some figures, and each figure's degrees of freedom."""

    variance: Floats
    degrees_of_freedom: Floats


def shocks_of_blocks(blocks: Estimate, weights: Floats) -> Shocks:
    """Return the variance of one block's shock, and its degrees of freedom, for each figure.

    `blocks` is of shape (sets, blocks, figures), and `weights` of (sets, blocks). The blocks of a
    set are taken to have one true value. With shares s of its weight and sampling variances v, the
    spread Σ s(x - mean)² is expected to be Σ s(1 - s)(v + shock variance).
    """
    is_known = ~np.isnan(blocks.low) & (weights[..., None] > 0)
    weight = np.where(is_known, weights[..., None], 0)
    shares = np.nan_to_num(ratio(weight, weight.sum(axis=1, keepdims=True)))
    values, variances = np.nan_to_num(blocks.value), np.nan_to_num(blocks.standard_error) ** 2
    spread = (shares * (values - (shares * values).sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
    scale, degrees_of_freedom = (shares * (1 - shares)).sum(axis=1), is_known.sum(axis=1) - 1
    # Both are now for one block, and NaN in a set with fewer than two.
    observed = ratio(spread, scale)
    of_rows = ratio((shares * (1 - shares) * variances).sum(axis=1), scale)

    def quantile(tail: float) -> Floats:
        return np.asarray(
            special.chdtri(degrees_of_freedom.clip(1), tail) / degrees_of_freedom.clip(1)
        )

    excess = pd.DataFrame(observed / quantile(0.5) - of_rows).median().to_numpy()  # skips NaN
    expected = of_rows + np.fmax(excess, 0)
    capped = np.minimum(observed, expected * quantile(OUTLYING))
    precision = np.nan_to_num(ratio(scale, expected**2))
    total, known = (
        ratio(np.nansum(precision * part, axis=0), precision.sum(axis=0))
        for part in (capped, of_rows)
    )
    variance = np.fmax(total - known, 0)
    lingering = 1 + LINGERING_SHOCKS * np.nan_to_num(ratio(variance, total))
    return Shocks(variance * lingering, degrees_of_freedom.clip(0).sum(axis=0))


def with_more_variance(estimate: Estimate, variance: Floats) -> Estimate:
    """Add a variance to an estimate, in quadrature with the distance to each of its limits."""
    value, low, high = estimate.parts
    more = Z_95 * np.sqrt(variance)
    return Estimate(
        value, value - np.hypot(value - low, more), value + np.hypot(high - value, more)
    )
