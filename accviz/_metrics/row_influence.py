"""Each row's influence on a metric: the metric's derivative with respect to that row's weight.

Two models' influences, subtracted row by row, give the variance of their difference in the metric.
"""

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._data.dataset import Dataset
from accviz._data.tally import ratio
from accviz._metrics.influence import average_precision_influence, roc_auc_influence
from accviz._metrics.losses import losses_by_row
from accviz._metrics.table import Metrics, formula_of
from accviz._stats.variance import kish_size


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


def on_area(name: str, binary: Dataset) -> Floats:
    """Return the influences on a binary task's ROC AUC or average precision."""
    is_positive, weights = binary.true == binary.classes.positive, binary.row_weights
    _, bin_of_row = np.unique(binary.require_scores(name).values, return_inverse=True)
    positives = np.bincount(bin_of_row, weights * is_positive).astype(float)
    negatives = np.bincount(bin_of_row, weights * ~is_positive).astype(float)
    if name == "average_precision":
        of_positive, of_negative = average_precision_influence(positives, negatives)
    else:
        of_positive, of_negative = roc_auc_influence(positives, negatives)
        of_positive *= _bessel_correction(binary, is_positive)
        of_negative *= _bessel_correction(binary, ~is_positive)
    return np.where(is_positive, of_positive[bin_of_row], of_negative[bin_of_row])


def _bessel_correction(dataset: Dataset, rows: Mask) -> float:
    """Return √(n / (n - 1)) for a class's size n, since DeLong's variance divides by n - 1."""
    size = float(kish_size(dataset.tally_by(rows, 2)[1]))
    return float(np.sqrt(size / max(size - 1, 1)))


def _on_mean(dataset: Dataset, values: Floats) -> Floats:
    weights = dataset.row_weights
    return np.asarray((values - np.average(values, weights=weights)) / weights.sum())
