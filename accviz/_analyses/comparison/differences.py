"""Test the difference between two models in one metric, with their thresholds taken as fixed."""

from collections.abc import Callable

import numpy as np

from accviz._analyses.comparison.models import ComparedModel
from accviz._arrays import Floats, Mask
from accviz._data.one_vs_rest import one_vs_rest
from accviz._metrics import row_influence
from accviz._stats.intervals import Estimate
from accviz._stats.paired import paired_difference, paired_p_value, spread_of, student_test
from accviz._stats.sample_size import least_size

# The shares whose rows are the same for every model, and so have McNemar's exact test. Each gives
# the rows that count for it, and those that it is a share of, from the right, flagged and positive.
_SHARES: dict[str, Callable[[Mask, Mask, Mask], tuple[Mask, Mask | bool]]] = {
    "accuracy": lambda right, *_: (right, True),
    "error_rate": lambda right, *_: (~right, True),
    "recall": lambda right, _, positive: (right, positive),
    "specificity": lambda right, _, positive: (right, ~positive),
    "false_positive_rate": lambda _, flagged, positive: (flagged, ~positive),
    "flag_rate": lambda _, flagged, __: (flagged, True),
}


def has_exact_test(metric: str) -> bool:
    """Tell whether a metric is such a share."""
    return metric in _SHARES


def at_fixed_thresholds(a: ComparedModel, b: ComparedModel, metric: str) -> tuple[Estimate, float]:
    """Give `b`'s metric less `a`'s, with its interval, and its p-value."""
    dataset = a.sweep.dataset
    if metric in _SHARES:
        positive = dataset.true == dataset.classes.positive
        (in_a, among), (in_b, _) = (
            _SHARES[metric](m.decisions.right, _flagged(m), positive) for m in (a, b)
        )
        cells = dataset.tally_by(np.where(among, 2 * in_a + in_b, 4), 5)[:4]
        only_b, only_a = cells[1], cells[2]
        return paired_difference(only_b, only_a, cells.sum()), float(paired_p_value(only_b, only_a))
    influence = _influence(b, metric) - _influence(a, metric)
    spread = spread_of(dataset, influence, is_delong=metric == "roc_auc")
    return student_test(b.value(metric) - a.value(metric), spread, n_changed(a, b, metric))


def n_changed(a: ComparedModel, b: ComparedModel, metric: str) -> float:
    """Count the independent rows or groups on which the two can differ in this metric."""
    dataset = a.sweep.dataset
    if metric in a.sweep.study.score_metrics or dataset.classes.positive is None:
        return float(least_size(dataset.total))
    changed = dataset.tally_by(
        (a.decisions.right != b.decisions.right) | (_flagged(a) != _flagged(b)), 2
    )[1]
    return float(np.nan_to_num(least_size(changed)))


def _flagged(model: ComparedModel) -> Mask:
    return np.asarray(model.decisions.predicted == model.sweep.dataset.classes.positive)


def _influence(model: ComparedModel, metric: str) -> Floats:
    study, dataset = model.sweep.study, model.sweep.dataset
    if model.sweep.has(metric):
        return row_influence.of_predictions(metric, model.sweep.metrics, model.decisions.predicted)
    if metric in ("log_loss", "brier"):
        return row_influence.of_loss(metric, dataset)
    if dataset.task == "binary":
        return row_influence.of_area(metric, dataset)
    areas = zip(study.ranked_classes, study.score_statistics.areas, strict=True)
    ranked = [position for position, own in areas if not np.isnan(own.roc)]
    total = sum(row_influence.of_area(metric, one_vs_rest(dataset, each)) for each in ranked)
    return np.asarray(np.divide(total, len(ranked)))
