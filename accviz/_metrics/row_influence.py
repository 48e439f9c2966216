"""Each row's influence on a metric: the metric's derivative with respect to that row's weight.

Two models' influences, subtracted row by row, give the variance of their difference in the metric.
"""

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._data.dataset import Dataset
from accviz._data.tally import ratio
from accviz._inputs.columns.prices import Prices
from accviz._metrics.influence import RowBins, average_precision_influence
from accviz._metrics.losses import losses_by_row
from accviz._metrics.table import Metrics, formula_of


def on_predictions(name: str, metrics: Metrics, predicted: Array) -> Floats:
    """Return the influences on a metric of these predictions, which `metrics` has counted."""
    dataset, true = metrics.dataset, metrics.dataset.true
    if name == "hamming_loss":
        return _on_mean(dataset, (true != predicted).mean(axis=1))
    if name == "jaccard_samples":
        index = ratio((true & predicted).sum(axis=1), (true | predicted).sum(axis=1))
        return _on_mean(dataset, np.nan_to_num(index))
    linearize = formula_of(name).linearize
    assert linearize is not None, f"`compare` needs a `linearize` in the formula of {name}."
    hit, miss, alarm = (cell[:, 0] for cell in linearize(metrics, metrics).gradient)
    if true.ndim == 1:
        of_answer = np.append(alarm, 0)[dataset.classes.column_of(predicted)]
        by_row = np.where(true == predicted, hit[true], miss[true] + of_answer)
    else:
        by_row = (true & predicted) @ hit + (true & ~predicted) @ miss + (~true & predicted) @ alarm
    return np.asarray(by_row - np.average(by_row, weights=dataset.row_weights))


def on_loss(name: str, dataset: Dataset) -> Floats:
    """Return the influences on the log loss or the Brier score."""
    return _on_mean(dataset, losses_by_row(dataset)[name])


def on_cost(prices: Prices, dataset: Dataset, flagged: Mask) -> Floats:
    """Return the influences on the total cost, which is the rows' number times their mean price."""
    price, is_positive = prices.of_cell, dataset.true == dataset.classes.positive
    if_flagged = np.where(is_positive, price["tp"], price["fp"])
    if_passed = np.where(is_positive, price["fn"], price["tn"])
    return _on_mean(dataset, np.where(flagged, if_flagged, if_passed)) * float(dataset.total.rows)


def on_average_precision(binary: Dataset) -> Floats:
    """Return the influences on a binary task's average precision."""
    scores, is_positive = (
        binary.require_scores("Average precision").values,
        binary.true == binary.classes.positive,
    )
    bins = RowBins.of(scores, is_positive, binary.weights)
    return bins.by_row(*average_precision_influence(bins.positives, bins.negatives))


def _on_mean(dataset: Dataset, values: Floats) -> Floats:
    weights = dataset.row_weights
    return np.asarray((values - np.average(values, weights=weights)) / weights.sum())
