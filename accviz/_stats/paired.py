"""Compare two sets of predictions on the same rows.

Each test and its interval rest on one statistic, so the interval excludes 0 exactly where the test
rejects. For a share of the rows, that is the share of the changed rows that were fixed.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, ratio
from accviz._stats.intervals import Estimate, proportion
from accviz._stats.sample_size import effective_counts, variance_and_freedom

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


class Variance(NamedTuple):
    """How much a difference varies from sample to sample."""

    variance: float
    freedom: float = np.inf  # Student's degrees of freedom

    @property
    def reach(self) -> float:
        """Half the width of the 95% interval."""
        return float(np.sqrt(self.variance) * special.stdtrit(self.freedom, 1 - SIGNIFICANCE / 2))


def spread_of(dataset: Dataset, influence: Floats, is_delong: bool) -> Variance:
    """Add up the rows' influences on a difference. Groups never narrow it.

    Leaving a row or a group out moves a metric by more than its influence, the more so the larger
    its share of its class. And a variance that rests on few of them has few degrees of freedom, by
    Satterthwaite's formula. DeLong's test allows for neither.
    """
    lines = dataset.weights or Tally.of_rows(np.ones(len(influence)))
    classes = dataset.true if dataset.true.ndim == 1 else np.zeros(len(influence), np.int8)
    totals = np.bincount(classes, lines.weight)[classes]
    if dataset.reweighting is not None:  # the classes' shares are then no luck
        influence = influence - np.bincount(classes, lines.weight * influence)[classes] / totals

    def left_out(weight: Floats) -> Floats:
        return np.asarray(influence / np.fmax(1 - ratio(weight, totals), 0.5))

    is_delong &= not dataset.weighted
    squares = (
        lines.squared_weight
        * (influence if is_delong else left_out(lines.weight / lines.rows)) ** 2
    )
    variance = float(squares.sum())
    if not variance > 0:
        return Variance(0)
    freedom = 2 / float(((squares / variance) ** 2 / lines.rows).sum())
    of_rows = Variance(variance, np.inf if is_delong else freedom)
    if (clusters := dataset.clusters) is None:
        return of_rows
    cells = classes.astype(np.intp) * clusters.n + clusters.of_row
    moves = lines.weight * left_out(np.bincount(cells, lines.weight)[cells])
    shifts = np.bincount(clusters.of_row, moves, clusters.n).astype(np.float64)
    return max(of_rows, Variance(*map(float, variance_and_freedom(shifts))), key=lambda s: s.reach)


def student_test(difference: float, spread: Variance, n_changed: float) -> tuple[Estimate, float]:
    """Give the interval and the p-value of a difference that `n_changed` units could have made.

    Were the models alike, all of those would favour one of them with a chance of 2^(1 - n). No
    p-value is smaller, though a variance that is estimated from them can be 0.
    """
    least_p = 2.0 ** min(1 - n_changed, -1e-3)
    most_t = -special.stdtrit(spread.freedom, max(least_p / 2, 1e-30))
    error = max(float(np.sqrt(spread.variance)), abs(difference) / most_t * (least_p > 2e-30))
    t = abs(difference) / error if error else np.inf if difference else 0.0
    reach = spread._replace(variance=error**2).reach
    ends = (np.asarray(difference + side * reach) for side in (0, -1, 1))
    return Estimate(*ends), float(2 * special.stdtr(spread.freedom, -t))


def holm_adjusted(p_values: Floats) -> Floats:
    """Allow for making several tests, by Holm's (1979) step-down method. NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full_like(p_values, np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
