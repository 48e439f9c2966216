"""Each metric's gradient with respect to the cells of the confusion matrix.

The delta method makes an interval from a gradient, and `compare` makes each row's influence. Every
function takes the `observed` counts and the `smoothed` ones, which have pseudo-counts added, and
differentiates at the second. A comparison passes the observed counts as both.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats
from accviz._counts.interface import Gradient
from accviz._data.tally import ratio
from accviz._metrics.confusion import ConfusionStatistics as Counts

# Precision, recall and F1 are each a·hits / (a·hits + b·misses + c·false alarms).
COEFFICIENTS = {"precision": (1, 0, 1), "recall": (1, 1, 0), "f1": (2, 1, 1)}


class Linearization(NamedTuple):
    """A metric's first-order expansion. The gradient's arrays are (classes, thresholds)."""

    center: Floats  # of its interval
    gradient: Gradient
    lower_bound: Floats | float = 0  # of the metric itself
    # Added to an average's upper limit, for the classes that have no value.
    undefined_share: Floats | float = 0


Linearize = Callable[[Counts, Counts], Linearization]


def binary_proportion(
    _: Counts, smoothed: Counts, successes: tuple[str, ...], failures: tuple[str, ...]
) -> Linearization:
    """Linearize p = successes / n, of named binary cells: by (1 - p) / n, and -p / n."""
    weights = [sum(smoothed.binary[cell].weight for cell in part) for part in (successes, failures)]
    p, per_row = ratio(weights[0], sum(weights)), ratio(1, sum(weights))
    by_cell = dict.fromkeys(smoothed.binary, 0 * per_row)
    by_cell |= dict.fromkeys(successes, (1 - p) * per_row) | dict.fromkeys(failures, -p * per_row)
    return Linearization(p, binary_gradient(smoothed, **by_cell))


def one_class_rate(_: Counts, smoothed: Counts, name: str, negative: bool = False) -> Linearization:
    """Linearize the precision, recall or F1 of the positive class, or of the `negative` one."""
    (a, b, c), counts = COEFFICIENTS[name], smoothed.confusion
    position = smoothed.dataset.classes.positive or 0
    position = 1 - position if negative else position
    denominator = a * counts.hits.weight + b * counts.misses.weight + c * counts.false_alarms.weight
    scale, value = np.zeros(denominator.shape), smoothed.per_class[name][position]
    scale[position] = ratio(1, denominator[position])
    gradient = Gradient(a * (1 - value) * scale, -b * value * scale, -c * value * scale)
    return Linearization(value, gradient)


def balanced_accuracy(_: Counts, smoothed: Counts, adjusted: bool = False) -> Linearization:
    """Linearize balanced accuracy, or its `adjusted` form in which chance scores 0."""
    value, recall = smoothed.balanced_accuracy(), np.nan_to_num(smoothed.per_class["recall"])
    support = smoothed.confusion.support.weight
    scale = np.nan_to_num(ratio(1, support * (smoothed.n_present - adjusted)))
    center = smoothed.above_chance(value) if adjusted else value
    return Linearization(center, Gradient((1 - recall) * scale, -recall * scale, 0 * scale))


def mcc(_: Counts, smoothed: Counts) -> Linearization:
    """Linearize the Matthews correlation."""
    value, (accuracy, true, predicted) = smoothed.mcc(), smoothed.shares
    true_scale = ratio(1, 1 - (true**2).sum(axis=0))
    predicted_scale = ratio(1, 1 - (predicted**2).sum(axis=0) - smoothed.off_list_share**2)
    scale = np.sqrt(true_scale * predicted_scale)
    as_true = (accuracy - predicted) * scale - value * (1 - true) * true_scale
    as_predicted = -true * scale - value * (1 - predicted) * predicted_scale
    if smoothed.dataset.classes.off_list:  # such a row is only a miss, which must carry all of it
        as_other = -value * (1 - smoothed.off_list_share) * predicted_scale
        as_true, as_predicted = as_true + as_other, as_predicted - as_other
    return _agreement(smoothed, value, as_true, as_predicted, as_right=scale)


def kappa(_: Counts, smoothed: Counts) -> Linearization:
    """Linearize Cohen's kappa."""
    value, (accuracy, true, predicted) = smoothed.kappa(), smoothed.shares
    scale = ratio(1, 1 - (true * predicted).sum(axis=0))
    as_true = (accuracy - predicted - value * (2 - predicted)) * scale
    return _agreement(smoothed, value, as_true, (value - 1) * true * scale, as_right=scale)


def _agreement(
    smoothed: Counts, value: Floats, as_true: Floats, as_predicted: Floats, as_right: Floats
) -> Linearization:
    """Sum a row's effects through its true class, its predicted class, and being right."""
    per_row = ratio(1, smoothed.confusion.total.weight)
    of_hit = as_true + as_predicted + as_right
    gradient = Gradient(of_hit * per_row, as_true * per_row, as_predicted * per_row)
    return Linearization(value, gradient, lower_bound=-1)


def lift(_: Counts, smoothed: Counts) -> Linearization:
    """Linearize lift, which is tp · n / ((tp + fp) (tp + fn))."""
    tn, fp, fn, tp = (cell.weight for cell in smoothed.binary.values())
    value, n = smoothed.lift(), tn + fp + fn + tp
    of_any, of_flagged, of_true = ratio(value, n), -ratio(value, tp + fp), -ratio(value, tp + fn)
    of_hit = ratio(n, (tp + fp) * (tp + fn)) + of_any + of_flagged + of_true
    gradient = binary_gradient(smoothed, of_any, of_any + of_flagged, of_any + of_true, of_hit)
    return Linearization(value, gradient)


def net_benefit(observed: Counts, smoothed: Counts) -> Linearization:
    """Linearize net benefit. The pseudo-counts widen its interval, and do not move it."""
    value, odds = observed.net_benefit(), smoothed.threshold_odds
    per_row = ratio(1, smoothed.confusion.total.weight)
    by_unflagged, by_fp, by_tp = ((gain - value) * per_row for gain in (0, -odds, 1))
    gradient = binary_gradient(smoothed, tn=by_unflagged, fp=by_fp, fn=by_unflagged, tp=by_tp)
    return Linearization(value, gradient, lower_bound=-odds)


def binary_gradient(counts: Counts, tn: Floats, fp: Floats, fn: Floats, tp: Floats) -> Gradient:
    """Arrange the derivatives by the four binary cells as a gradient by class.

    A false positive is a miss of the negative class and a false alarm of the positive one, and an
    answer that is no class is only the first. So the false alarm carries what `fp` adds to `tn`.
    """
    order = 1 if counts.dataset.classes.positive else -1
    return Gradient(*(np.array(pair[::order]) for pair in ([tn, tp], [tn, fn], [0 * tn, fp - tn])))


def f1_micro(_: Counts, smoothed: Counts) -> Linearization:
    """Linearize F1 over all labels."""
    value, hits = smoothed.f1_micro(), smoothed.confusion.hits.weight
    scale = ratio(np.ones(hits.shape), 2 * hits.sum(axis=0) + smoothed.label_errors)
    return Linearization(value, Gradient(2 * (1 - value) * scale, -value * scale, -value * scale))


def class_average(observed: Counts, smoothed: Counts, name: str, weighted: bool) -> Linearization:
    """Linearize an average of precision, recall or F1 over the classes.

    Each class's ratio has a second-order bias, which many small classes add up. It is taken off the
    center.
    """
    (a, b, c), counts = COEFFICIENTS[name], smoothed.confusion
    denominator = a * counts.hits.weight + b * counts.misses.weight + c * counts.false_alarms.weight
    # A class with no value counts as 0, and pseudo-counts must not give it one.
    is_undefined = np.isnan(observed.per_class[name])
    scale = np.where(is_undefined, 0, ratio(1, denominator))
    values = a * counts.hits.weight * scale
    of_hit, of_error = a * (1 - values) * scale, -values * scale

    hits, misses = observed.confusion.hits.squared_weight, observed.confusion.misses.squared_weight
    errors = b * misses + c * observed.confusion.false_alarms.squared_weight
    biases = -(a * hits * of_hit + errors * of_error) * scale

    weights = counts.support.weight if weighted else observed.is_averaged
    per_weight = ratio(1, weights.sum(axis=0))
    shares = weights * per_weight
    center, bias = (shares * values).sum(axis=0), (shares * biases).sum(axis=0)
    of_true_row = 0.0
    if weighted:  # a true row also adds to its class's weight
        of_true_row = (values - center) * per_weight
        bias += (hits * of_hit + b * misses * of_error).sum(axis=0) * per_weight
    of_error = shares * of_error
    gradient = Gradient(shares * of_hit + of_true_row, b * of_error + of_true_row, c * of_error)
    undefined_share = (shares * is_undefined).sum(axis=0)
    return Linearization(center - bias, gradient, undefined_share=undefined_share)
