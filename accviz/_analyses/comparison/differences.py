"""Test the difference between two models in one metric, with their thresholds taken as fixed."""

from collections.abc import Callable
from functools import partial

import numpy as np

from accviz._analyses.comparison.models import ComparedModel, least_sure
from accviz._arrays import Floats, Mask
from accviz._metrics import row_influence
from accviz._metrics.losses import LOSSES
from accviz._metrics.table import METRICS
from accviz._stats.design import SamplingDesign
from accviz._stats.paired import PairedTest, mcnemar_test, paired_t_test
from accviz._stats.variance import Variance

# The proportions whose denominator is the same rows for every model, so that McNemar's exact test
# applies. From a model and a mask of the positive rows, each gives its numerator and denominator.
_PAIRED_PROPORTIONS: dict[str, Callable[[ComparedModel, Mask], tuple[Mask, Mask | bool]]] = {
    "accuracy": lambda model, _: (model.decisions.right, True),
    "error_rate": lambda model, _: (~model.decisions.right, True),
    "recall": lambda model, positive: (model.decisions.right, positive),
    "specificity": lambda model, positive: (model.decisions.right, ~positive),
    "false_positive_rate": lambda model, positive: (model.flagged, ~positive),
    "flag_rate": lambda model, _: (model.flagged, True),
    "coverage": lambda model, _: (model.decisions.accepted, True),
}


def has_exact_test(metric: str) -> bool:
    """Return whether a difference in this metric gets McNemar's exact test."""
    return metric in _PAIRED_PROPORTIONS


def at_fixed_thresholds(
    a: ComparedModel,
    b: ComparedModel,
    metric: str,
    influence_of: Callable[[ComparedModel], Floats] | None = None,
) -> PairedTest:
    """Test `b`'s metric minus `a`'s. `influence_of` can supply `influence` from a cache.

    The test is McNemar's where that applies. Otherwise it is Student's t, on the variance of the
    difference between the two models' influence functions. For ROC AUC, that is DeLong's test.
    """
    dataset = a.sweep.dataset
    if has_exact_test(metric):
        positive = dataset.true == dataset.classes.positive
        (in_a, among), (in_b, _) = (_PAIRED_PROPORTIONS[metric](m, positive) for m in (a, b))
        cells = dataset.tally_by(np.where(among, 2 * in_a + in_b, 4), 5)[:4]
        return mcnemar_test(design_for(a, b, metric), cells[1], cells[2], cells.sum())
    influence_of = influence_of or partial(influence, metric=metric)
    design, change = least_sure([a, b]).design, influence_of(b) - influence_of(a)
    return t_test(a, b, metric, design.variance_from_rows(change, is_delong=metric == "roc_auc"))


def design_for(a: ComparedModel, b: ComparedModel, proportion: str) -> SamplingDesign:
    """Return the design by which to test the difference between two models in a proportion."""
    design = least_sure([a, b]).design
    if not a.sweep.has("mcc"):
        return design
    return design.for_metric(proportion, lambda: np.asarray(min(m.value("mcc") for m in (a, b))))


def t_test(
    a: ComparedModel, b: ComparedModel, metric: str, variance: Variance, bias: float = 0
) -> PairedTest:
    """Test `b`'s metric minus `a`'s by Student's t, given its variance and any known bias."""
    study = least_sure([a, b])
    discordant = total = study.dataset.total
    if not METRICS[metric].is_of_scores and study.dataset.classes.positive is not None:
        differs = (a.decisions.right != b.decisions.right) | (a.flagged != b.flagged)
        differs |= a.decisions.accepted != b.decisions.accepted
        discordant = study.dataset.tally_by(differs, 2)[1]
    n_discordant, n_units = np.nan_to_num(list(map(study.design.minimum_size, (discordant, total))))
    return paired_t_test(b.value(metric) - a.value(metric) - bias, variance, n_discordant, n_units)


def influence(model: ComparedModel, metric: str) -> Floats:
    """Return each row's influence on one model's metric."""
    study, dataset = model.sweep.study, model.sweep.dataset
    if model.sweep.has(metric):
        return row_influence.on_predictions(metric, model.sweep.metrics, model.decisions.predicted)
    if model.costs and METRICS[metric].is_money:  # in a difference, the saving is minus the cost
        on_cost = row_influence.on_cost(model.costs.prices, dataset, model.flagged)
        return on_cost if metric == "cost" else -on_cost
    if metric in LOSSES:
        return row_influence.on_loss(metric, dataset)
    if metric == "average_precision":
        return row_influence.on_average_precision(dataset)
    return (study.score_statistics.over_folds or study.score_statistics.over_classes).influence
