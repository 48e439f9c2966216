"""Intervals for the metrics that are smooth functions of the classes' counts.

Each is a Wald interval by the delta method, after a few made-up rows are added, half right and half
wrong. As in Agresti and Coull's interval, those keep it honest where a cell is nearly empty.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats
from accviz._counts.interface import Gradient
from accviz._data.tally import Tally, ratio
from accviz._metrics.confusion import ConfusionStatistics as Stats
from accviz._stats.intervals import Estimate
from accviz._stats.sample_size import Z_95, effective_size, jackknife_variance

# So many right rows are added, and as many wrong ones. Small classes get the most of them.
ADDED_ROWS = 1.75

# Precision, recall and F1 are each a·hits / (a·hits + b·misses + c·false alarms).
RATIOS = {"precision": (1, 0, 1), "recall": (1, 1, 0), "f1": (2, 1, 1)}


class Linearization(NamedTuple):
    """A metric near the padded counts: its value there, and its slopes of (classes, thresholds)."""

    centre: Floats
    hits: Floats
    misses: Floats
    false_alarms: Floats
    least: Floats | float = 0  # that the metric can be
    unknown: Floats | float = 0  # how much higher it could be, for classes that have no value


Value = Callable[[Stats], Floats]
Linearize = Callable[[Stats, Stats], Linearization]  # from the real counts and the padded ones


def estimates(stats: Stats, metrics: Sequence[tuple[Value, Linearize]]) -> list[Estimate]:
    """Estimate several metrics at once, since the counter goes through its rows for them."""
    confusion, n_classes = stats.confusion, np.maximum(stats.is_averaged.sum(axis=0), 1)
    row = ratio(confusion.total.weight, effective_size(confusion.right, confusion.wrong))
    is_binary = stats.dataset.classes.positive is not None  # its classes share their errors
    need = stats.is_averaged / (row if is_binary else confusion.support.weight + row)
    added = ADDED_ROWS * row * ratio(need, need.sum(axis=0))
    hits, misses, false_alarms = (
        Tally.of_rows(tally.weight + added)
        for tally in (confusion.hits, confusion.misses, confusion.false_alarms)
    )
    padded = replace(confusion, hits=hits, misses=misses, false_alarms=false_alarms)
    near = Stats(stats.dataset, replace(padded, right=hits.sum(), wrong=misses.sum()))
    tangents = [linearize(stats, near) for _, linearize in metrics]
    stacked = np.array([each[1:4] for each in tangents]).swapaxes(0, 1)
    is_unknown = np.isnan(stacked[0]).any(axis=1)  # as with one class: the metric could be anything
    slopes = Gradient(*np.where(is_unknown[:, None], 0, stacked))

    variances = confusion.delta_variance(slopes)
    if confusion.hits.by_cluster is not None:
        shifts = (value(stats.jackknifed) - value(stats)[:, None] for value, _ in metrics)
        variances = np.maximum(variances, [jackknife_variance(each) for each in shifts])
    of_added = (added * (slopes.hits**2 + slopes.misses**2 + slopes.false_alarms**2)).sum(axis=1)
    if stats.has_one_label:  # an added error is one class's miss, and any other's false alarm
        others = (slopes.false_alarms * stats.is_averaged).sum(axis=1, keepdims=True)
        others = (others - slopes.false_alarms) / np.maximum(n_classes - 1, 1)
        of_added += 2 * (added * slopes.misses * others).sum(axis=1)
    half = Z_95 * np.sqrt(np.maximum(variances + row * of_added, 0))
    half[is_unknown] = np.inf

    values = np.array([value(stats) for value, _ in metrics])
    centres = np.array([each.centre for each in tangents])
    least = [np.broadcast_to(each.least, each.centre.shape) for each in tangents]
    lows = np.minimum(np.fmax(centres - half, least), values)
    tops = np.array([each.centre + each.unknown for each in tangents])
    highs = np.maximum(np.fmin(tops + half, 1), values)
    return list(map(Estimate, values, lows, highs))


def mcc(_: Stats, near: Stats) -> Linearization:
    """Linearise the Matthews correlation."""
    value, (accuracy, true, predicted) = near.mcc(), near.shares
    of_true = ratio(1, 1 - (true**2).sum(axis=0))
    of_predicted = ratio(1, 1 - (predicted**2).sum(axis=0) - near.off_list**2)
    scale = np.sqrt(of_true * of_predicted)
    as_true = (accuracy - predicted) * scale - value * (1 - true) * of_true
    as_predicted = -true * scale - value * (1 - predicted) * of_predicted
    if near.dataset.classes.off_list:  # such a row is only a miss, which must carry all its slope
        as_other = -value * (1 - near.off_list) * of_predicted
        as_true, as_predicted = as_true + as_other, as_predicted - as_other
    return _of_agreement(near, value, as_true, as_predicted, scale)


def kappa(_: Stats, near: Stats) -> Linearization:
    """Linearise Cohen's kappa."""
    value, (accuracy, true, predicted) = near.kappa(), near.shares
    scale = ratio(1, 1 - (true * predicted).sum(axis=0))
    as_true = (accuracy - predicted - value * (2 - predicted)) * scale
    return _of_agreement(near, value, as_true, (value - 1) * true * scale, scale)


def _of_agreement(
    near: Stats, value: Floats, as_true: Floats, as_predicted: Floats, as_right: Floats
) -> Linearization:
    """Add up what a row does through its true class, its predicted one, and by being right."""
    each = ratio(1, near.confusion.total.weight)
    hit = as_true + as_predicted + as_right
    return Linearization(value, hit * each, as_true * each, as_predicted * each, least=-1)


def balanced(_: Stats, near: Stats, is_adjusted: bool = False) -> Linearization:
    """Linearise balanced accuracy, or its form in which chance scores 0."""
    value, recall = near.balanced_accuracy(), np.nan_to_num(near.per_class["recall"])
    each = np.nan_to_num(ratio(1, near.confusion.support.weight * (near.n_present - is_adjusted)))
    centre = near.above_chance(value) if is_adjusted else value
    return Linearization(centre, (1 - recall) * each, -recall * each, 0 * each)


def of_one_class(_: Stats, near: Stats, name: str, is_other: bool = False) -> Linearization:
    """Linearise the precision, recall or F1 of the positive class, or of the other."""
    (a, b, c), counts = RATIOS[name], near.confusion
    own = int(near.dataset.classes.positive != is_other)
    under = a * counts.hits.weight + b * counts.misses.weight + c * counts.false_alarms.weight
    each, value = np.zeros(under.shape), near.per_class[name][own]
    each[own] = ratio(1, under[own])
    return Linearization(value, a * (1 - value) * each, -b * value * each, -c * value * each)


def lift(_: Stats, near: Stats) -> Linearization:
    """Linearise lift, which is tp · n / ((tp + fp) (tp + fn))."""
    tn, fp, fn, tp = (cell.weight for cell in near.binary.values())
    value, of_any = near.lift(), ratio(1, tn + fp + fn + tp)
    of_flagged, of_true = ratio(value, tp + fp), ratio(value, tp + fn)
    of_hit = ratio(tn + fp + fn + tp, (tp + fp) * (tp + fn)) - of_flagged - of_true
    return _of_cells(near, value, value * of_any, -of_flagged, -of_true, of_hit)


def net_benefit(stats: Stats, near: Stats) -> Linearization:
    """Linearise net benefit. The added rows widen its interval, and do not move it."""
    value, each = stats.net_benefit(), ratio(1, near.confusion.total.weight)
    tangent = _of_cells(near, value, -value * each, -near.threshold_odds * each, 0 * each, each)
    return tangent._replace(least=-near.threshold_odds)


def _of_cells(
    near: Stats, value: Floats, of_any: Floats, fp: Floats, fn: Floats, tp: Floats
) -> Linearization:
    """Arrange the slope that every row of a binary task has, and what three cells add to it."""
    order = 1 if near.dataset.classes.positive else -1
    hits, misses, false_alarms = (np.array([0 * each, each][::order]) for each in (tp, fn, fp))
    return Linearization(value, hits + of_any, misses + of_any, false_alarms)


def f1_micro(_: Stats, near: Stats) -> Linearization:
    """Linearise F1 over all labels."""
    value, hits = near.f1_micro(), near.confusion.hits.weight
    each = ratio(np.ones(hits.shape), 2 * hits.sum(axis=0) + near.label_errors)
    return Linearization(value, 2 * (1 - value) * each, -value * each, -value * each)


def average(stats: Stats, near: Stats, name: str, weighted: bool) -> Linearization:
    """Linearise an average over classes, less its bias, which many small classes add up."""
    (a, b, c), real, padded = RATIOS[name], stats.confusion, near.confusion
    under = a * padded.hits.weight + b * padded.misses.weight + c * padded.false_alarms.weight
    # A class with no value counts as 0, and added rows must not give it one.
    has_none = np.isnan(stats.per_class[name])
    each = np.where(has_none, 0, ratio(1, under))
    values = a * padded.hits.weight * each
    of_hit, of_error = a * (1 - values) * each, -values * each
    errors = b * real.misses.squared_weight + c * real.false_alarms.squared_weight
    bias = -(a * real.hits.squared_weight * of_hit + errors * of_error) * each

    weights = padded.support.weight if weighted else stats.is_averaged
    total = ratio(1, weights.sum(axis=0))
    shares = weights * total
    centre, bias = (shares * values).sum(axis=0), (shares * bias).sum(axis=0)
    of_true_row = 0.0
    if weighted:  # a true row also adds to its class's weight
        of_true_row = (values - centre) * total
        bias += (real.hits.squared_weight * of_hit + b * real.misses.squared_weight * of_error).sum(
            axis=0
        ) * total
    of_error = shares * of_error
    slopes = shares * of_hit + of_true_row, b * of_error + of_true_row, c * of_error
    return Linearization(centre - bias, *slopes, unknown=(shares * has_none).sum(axis=0))
