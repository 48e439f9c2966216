"""Compare two sets of predictions on the same rows.

The test and the interval rest on one proportion, the share of the changed rows that were fixed. So
the interval excludes 0 exactly where the test rejects.
"""

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._metrics.intervals import Estimate, proportion
from accviz._metrics.sample_size import effective_counts
from accviz._tally import Tally, ratio

SIGNIFICANCE = 0.05


def paired_p_value(fixed: Tally, broken: Tally) -> Floats:
    """Test whether as many rows were fixed as broken: the exact McNemar test, two-sided."""
    sizes = effective_counts(fixed, broken)
    fewer, more = np.minimum(*sizes), np.maximum(*sizes)
    tail = special.betainc(np.where(more > 0, more, 1.0), fewer + 1.0, 0.5)
    return np.asarray(np.minimum(2 * tail, 1))


def paired_difference(fixed: Tally, broken: Tally, total: Tally) -> Estimate:
    """Estimate the gain in accuracy: the share that changed, times the lean of the changes.

    The lean has Clopper and Pearson's interval and the share Wilson's. Each end of their product
    adds in squares how far each of the two can move it.
    """
    changed = proportion(fixed + broken, total - fixed - broken)
    difference = ratio(fixed.weight - broken.weight, total.weight)

    def low_end(won: Floats, lost: Floats, value: Floats) -> Floats:
        half = 0.5 * (won < lost)  # the end away from 0 need not be so cautious, and is Jeffreys's
        least = special.betaincinv(np.maximum(won + half, 1e-9), lost + 1 - half, SIGNIFICANCE / 2)
        lean = 2 * np.where(won > 0, least, 0) - 1
        shift = np.where(lean > 0, changed.low, changed.high) - changed.value
        return np.asarray(value - np.hypot(value - changed.value * lean, lean * shift)).clip(-1)

    won, lost = effective_counts(fixed, broken)
    return Estimate(difference, low_end(won, lost, difference), -low_end(lost, won, -difference))


def holm_adjusted(p_values: Floats) -> Floats:
    """Allow for making several tests, by Holm's (1979) step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
