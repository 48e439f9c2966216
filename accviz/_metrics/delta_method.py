"""Intervals by the delta method, for the metrics that are smooth functions of the classes' counts.

A metric's variance is Σ (weight · influence)² over the rows, where a row's influence is the sum of
the metric's gradient over the cells that the row is in. The interval is Wald's, after pseudo-counts
are shared among the cells. As in Agresti and Coull's (1998) interval, those keep its coverage
where a cell is nearly empty.
"""

from collections.abc import Callable, Sequence

import numpy as np

from accviz._arrays import Floats
from accviz._counts.interface import Gradient
from accviz._data.tally import ratio
from accviz._metrics.confusion import ConfusionStatistics
from accviz._metrics.gradients import Linearize
from accviz._stats.intervals import Estimate, wald_interval
from accviz._stats.tuned_constants import PSEUDO_COUNT

Value = Callable[[ConfusionStatistics], Floats]


def delta_method_intervals(
    observed: ConfusionStatistics, metrics: Sequence[tuple[Value, Linearize, float]]
) -> list[Estimate]:
    """Estimate several metrics at once, since their variances may take a pass over the rows.

    Each is given as its value, its linearization, and the most that it can be.
    """
    counts, design = observed.confusion, observed.design
    row_weight = ratio(counts.total.weight, design.effective_size(counts.right, counts.wrong))
    added = _pseudo_counts(observed, row_weight)
    cells = counts.hits, counts.misses, counts.false_alarms
    smoothed = observed.with_cells(*(cell.weight + added for cell in cells))
    linearized = [linearize(observed, smoothed) for _, linearize, _ in metrics]
    stacked = np.array([metric.gradient for metric in linearized]).swapaxes(0, 1)
    is_unknown = np.isnan(stacked[0]).any(axis=1)  # as with one class: the metric could be anything
    gradient = Gradient(*np.where(is_unknown[:, None], 0, stacked))

    values = [value for value, _, _ in metrics]
    variances = design.variances(values, observed, counts.total, counts.delta_variance(gradient))
    variances = variances + row_weight * _variance_of_pseudo_counts(observed, gradient, added)
    variances[is_unknown] = np.inf

    estimates = []
    for (value, _, upper_bound), metric, variance in zip(
        metrics, linearized, variances, strict=True
    ):
        center, low, high = wald_interval(metric.center, variance).parts
        low = np.fmax(low, metric.lower_bound)
        high = np.fmin(high + metric.undefined_share, upper_bound)
        estimates.append(Estimate(center, low, high).around(value(observed)))
    return estimates


def _pseudo_counts(observed: ConfusionStatistics, row_weight: Floats) -> Floats:
    """Return the weight to add to each class's cells, where one effective row has `row_weight`.

    Two classes share their errors, and so get equal parts. Of more, the small ones get the most.
    """
    is_binary = observed.dataset.classes.positive is not None
    sizes = row_weight if is_binary else observed.confusion.support.weight + row_weight
    need = observed.is_averaged / sizes
    return np.asarray(PSEUDO_COUNT * row_weight * ratio(need, need.sum(axis=0)))


def _variance_of_pseudo_counts(
    observed: ConfusionStatistics, gradient: Gradient, added: Floats
) -> Floats:
    """Return Σ weight · influence² over the added rows."""
    hits, misses, false_alarms = gradient
    variance = (added * (hits**2 + misses**2 + false_alarms**2)).sum(axis=1)
    if observed.has_one_label:  # an added error is one class's miss, and any other's false alarm
        n_others = np.maximum(observed.is_averaged.sum(axis=0) - 1, 1)
        of_all = (false_alarms * observed.is_averaged).sum(axis=1, keepdims=True)
        variance += 2 * (added * misses * (of_all - false_alarms) / n_others).sum(axis=1)
    return np.asarray(variance)
