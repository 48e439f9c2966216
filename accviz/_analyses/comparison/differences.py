"""Test the difference between two models in one metric, with their thresholds taken as fixed."""

from collections.abc import Callable

import numpy as np

from accviz._analyses.comparison.models import ComparedModel, least_sure
from accviz._arrays import Floats, Mask
from accviz._metrics import row_influence
from accviz._metrics.losses import LOSSES
from accviz._stats.paired import PairedTest, mcnemar_test, paired_t_test
from accviz._stats.variance import Variance

# The proportions whose denominator is the same rows for every model, so that McNemar's exact test
# applies. From masks of the right, flagged and positive rows, each gives its numerator and
# denominator.
_PAIRED_PROPORTIONS: dict[str, Callable[[Mask, Mask, Mask], tuple[Mask, Mask | bool]]] = {
    "accuracy": lambda right, *_: (right, True),
    "error_rate": lambda right, *_: (~right, True),
    "recall": lambda right, _, positive: (right, positive),
    "specificity": lambda right, _, positive: (right, ~positive),
    "false_positive_rate": lambda _, flagged, positive: (flagged, ~positive),
    "flag_rate": lambda _, flagged, __: (flagged, True),
}


def has_exact_test(metric: str) -> bool:
    """Return whether a difference in this metric gets McNemar's exact test."""
    return metric in _PAIRED_PROPORTIONS


def at_fixed_thresholds(a: ComparedModel, b: ComparedModel, metric: str) -> PairedTest:
    """Test `b`'s metric minus `a`'s.

    The test is McNemar's where that applies. Otherwise it is Student's t, on the variance of the
    difference between the two models' influence functions. For ROC AUC, that is DeLong's test.
    """
    dataset, design = a.sweep.dataset, least_sure([a, b]).design
    if has_exact_test(metric):
        positive = dataset.true == dataset.classes.positive
        (in_a, among), (in_b, _) = (
            _PAIRED_PROPORTIONS[metric](m.decisions.right, _flagged(m), positive) for m in (a, b)
        )
        cells = dataset.tally_by(np.where(among, 2 * in_a + in_b, 4), 5)[:4]
        design = design.for_metric(metric, lambda: np.asarray(min(m.value("mcc") for m in (a, b))))
        return mcnemar_test(design, cells[1], cells[2], cells.sum())
    influence = _influence(b, metric) - _influence(a, metric)
    variance = design.variance_from_rows(influence, is_delong=metric == "roc_auc")
    return t_test(a, b, metric, variance)


def t_test(a: ComparedModel, b: ComparedModel, metric: str, variance: Variance) -> PairedTest:
    """Test `b`'s metric minus `a`'s by Student's t, given the variance of that difference."""
    study = least_sure([a, b])
    discordant = total = study.dataset.total
    if metric not in study.score_metrics and study.dataset.classes.positive is not None:
        differs = (a.decisions.right != b.decisions.right) | (_flagged(a) != _flagged(b))
        discordant = study.dataset.tally_by(differs, 2)[1]
    n_discordant, n_units = np.nan_to_num(list(map(study.design.minimum_size, (discordant, total))))
    return paired_t_test(b.value(metric) - a.value(metric), variance, n_discordant, n_units)


def _flagged(model: ComparedModel) -> Mask:
    return np.asarray(model.decisions.predicted == model.sweep.dataset.classes.positive)


def _influence(model: ComparedModel, metric: str) -> Floats:
    """Return each row's influence on one model's metric."""
    study, dataset = model.sweep.study, model.sweep.dataset
    if model.sweep.has(metric):
        return row_influence.on_predictions(metric, model.sweep.metrics, model.decisions.predicted)
    if metric in LOSSES:
        return row_influence.on_loss(metric, dataset)
    if metric == "average_precision":
        return row_influence.on_average_precision(dataset)
    return (study.score_statistics.over_folds or study.score_statistics.over_classes).influence
