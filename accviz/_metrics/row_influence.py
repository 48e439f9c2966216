"""How far a unit of each row's weight moves a metric.

Two models' influences, subtracted row by row, give the variance of the difference in the metric.
"""

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._data.dataset import Dataset
from accviz._data.tally import ratio
from accviz._metrics.influence import on_average_precision
from accviz._metrics.losses import losses_by_row
from accviz._metrics.table import METRICS, Formula, Metrics
from accviz._stats.sample_size import kish_size


def of_predictions(name: str, metrics: Metrics, predicted: Array) -> Floats:
    """Give the influences on a metric of these predictions, which `metrics` counts at one stop."""
    dataset, formula = metrics.dataset, METRICS[name].formula
    true = dataset.true
    if name == "hamming_loss":
        return _on_a_mean(dataset, (true != predicted).mean(axis=1))
    if name == "jaccard_samples":
        index = ratio((true & predicted).sum(axis=1), (true | predicted).sum(axis=1))
        return _on_a_mean(dataset, np.nan_to_num(index))
    assert isinstance(formula, Formula)
    assert formula.linearize is not None
    hit, miss, alarm = (each[:, 0] for each in formula.linearize(metrics, metrics)[1:4])
    if true.ndim == 1:
        of_answer = np.append(alarm, 0)[dataset.classes.column_of(predicted)]
        moves = np.where(true == predicted, hit[true], miss[true] + of_answer)
    else:
        moves = (true & predicted) @ hit + (true & ~predicted) @ miss + (~true & predicted) @ alarm
    return np.asarray(moves - np.average(moves, weights=dataset.row_weights))


def of_loss(name: str, dataset: Dataset) -> Floats:
    """Give the influences on the log loss or the Brier score."""
    return _on_a_mean(dataset, losses_by_row(dataset)[int(name == "brier")])


def of_area(name: str, binary: Dataset) -> Floats:
    """Give the influences on a binary task's ROC AUC or average precision."""
    is_positive, weights = binary.true == binary.classes.positive, binary.row_weights
    _, level = np.unique(binary.require_scores(name).values, return_inverse=True)
    gained, lost = (
        np.bincount(level, weights * rows).astype(np.float64)
        for rows in (is_positive, ~is_positive)
    )
    if name == "average_precision":
        of_positive, of_negative = on_average_precision(gained, lost)[1]
        return np.where(is_positive, of_positive[level], of_negative[level])
    # DeLong's placements: the share of the other class that a row outranks, with ties as a half.
    beaten, beating = np.cumsum(lost) - lost / 2, gained.sum() - np.cumsum(gained) + gained / 2
    pairs = gained.sum() * lost.sum()
    area = gained @ beaten / pairs
    of_positive = (beaten - area * lost.sum()) * _unbiased(binary, is_positive) / pairs
    of_negative = (beating - area * gained.sum()) * _unbiased(binary, ~is_positive) / pairs
    return np.asarray(np.where(is_positive, of_positive[level], of_negative[level]))


def _unbiased(dataset: Dataset, rows: Mask) -> float:
    """Give the factor by which DeLong's variance divides by one row fewer than a class has."""
    size = float(kish_size(dataset.tally_by(rows, 2)[1]))
    return float(np.sqrt(size / max(size - 1, 1)))


def _on_a_mean(dataset: Dataset, values: Floats) -> Floats:
    weights = dataset.row_weights
    return np.asarray((values - np.average(values, weights=weights)) / weights.sum())
