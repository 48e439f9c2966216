"""Compare two sets of predictions on the same rows."""

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._metrics.intervals import Z_95, Estimate, kish_size
from accviz._tally import TOLERANCE, Tally, ratio

SIGNIFICANCE = 0.05


def paired_p_value(fixed: Tally, broken: Tally, total: Tally) -> Floats:
    """Test whether as many rows were fixed as broken, two-sided.

    This is the exact McNemar test, or with `sample_weight` a normal test on the differences.
    """
    if total.weighted:
        difference, variance = _weighted_difference(fixed, broken, total)
        # Where every row changed the same way there is no spread, and only the size is evidence.
        is_unanimous = np.abs(difference) > 1 - TOLERANCE
        variance = np.where(is_unanimous, ratio(1, kish_size(total)), variance)
        z = np.where(variance > 0, ratio(np.abs(difference), np.sqrt(variance)), 0.0)
        return np.where(np.abs(difference) > TOLERANCE, 2 * special.ndtr(-z), 1.0)
    fewer, more = np.minimum(fixed.rows, broken.rows), np.maximum(fixed.rows, broken.rows)
    tail = special.betainc(np.where(more > 0, more, 1.0), fewer + 1.0, 0.5)
    return np.asarray(np.minimum(2 * tail, 1))


def paired_difference(fixed: Tally, broken: Tally, total: Tally) -> Estimate:
    """Estimate the gain in accuracy, with Bonett and Price's (2012) adjusted Wald interval."""
    gained, lost = ratio(fixed.weight, total.weight), ratio(broken.weight, total.weight)
    difference, variance = _weighted_difference(fixed, broken, total)
    n = np.fmin(kish_size(total), ratio(gained + lost - difference**2, variance))
    gained, lost = (gained * n + 1) / (n + 2), (lost * n + 1) / (n + 2)
    centre = gained - lost
    half = Z_95 * np.sqrt((gained + lost - centre**2) / (n + 2))
    return Estimate(
        difference, np.clip(centre - half, -1, difference), np.clip(centre + half, difference, 1)
    )


def holm_adjusted(p_values: Floats) -> Floats:
    """Allow for making several tests, by Holm's (1979) step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _weighted_difference(fixed: Tally, broken: Tally, total: Tally) -> tuple[Floats, Floats]:
    difference = ratio(fixed.weight - broken.weight, total.weight)
    spread = (
        fixed.square * (1 - difference) ** 2
        + broken.square * (1 + difference) ** 2
        + (total - fixed - broken).square * difference**2
    )
    return difference, ratio(spread, total.weight.astype(np.float64) ** 2)
