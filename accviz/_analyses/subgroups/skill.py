"""Each period's skill, in a figure that the mix of classes does not move."""

from dataclasses import replace

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.subgroups.partition import Partition, Subgroup
from accviz._arrays import Floats, Integers
from accviz._counts.binary import BinaryCounter
from accviz._counts.interface import Confusion
from accviz._data.dataset import ScoreMatrix
from accviz._data.one_vs_rest import one_vs_rest
from accviz._data.tally import Tally, ratio
from accviz._metrics.score_metrics import ScoreStatistics, areas
from accviz._stats.intervals import Estimate, mean_proportion

# ROC AUC is worked out for each class in each period, which past so many classes takes too long.
MAX_RANKED_CLASSES = 100


def skill_metric(study: Study) -> str:
    """Name that figure. An engine's bins of several classes cannot be weighed to one mix."""
    dataset = study.dataset
    can_rank = dataset.task == "binary" or (
        dataset.rows is not None and len(dataset.classes) <= MAX_RANKED_CLASSES
    )
    return "roc_auc" if dataset.has_class_scores and can_rank else "balanced_accuracy"


def skill_by_period(study: Study, partition: Partition) -> Estimate:
    """Give it for each period, on the classes that all have; NaN where a period has but one."""
    counted = partition.by_period(study.undeferred_threshold)
    support = np.array([each.confusion.support.weight[:, 0] for each in counted], np.float64)
    has_class = support > 0
    if study.task.has_label_sets:
        has_class &= support < np.array([each.confusion.total.weight for each in counted])
    least = 1 if study.task.has_label_sets else 2
    is_judged = has_class.sum(axis=1) >= least
    common = np.flatnonzero(has_class[is_judged].all(axis=0))
    found = [Estimate.bare(np.nan)] * len(counted)
    for i in np.flatnonzero(is_judged & (len(common) >= least)):
        if skill_metric(study) == "balanced_accuracy":
            found[i] = _mean_recall(counted[i].confusion, common, study.task.has_label_sets)
        elif study.dataset.task == "binary":
            found[i] = partition.roc_auc[i]
        else:
            factors = np.zeros(support.shape[1])
            factors[common] = ratio(support.sum(axis=0), support[i])[common]
            found[i] = _mean_area(study, partition.periods[i], common, factors)
    return Estimate.stack(found)


def _mean_recall(counts: Confusion, classes: Integers, has_label_sets: bool) -> Estimate:
    """Average the recalls; for a label, of the rows that have it and of those that do not."""
    good, bad = counts.hits[classes], counts.misses[classes]
    if has_label_sets:
        passed = (counts.total - counts.support - counts.false_alarms)[classes]
        good, bad = (
            a.map(lambda *both: np.concatenate(both), b)
            for a, b in ((good, passed), (bad, counts.false_alarms[classes]))
        )
    return mean_proportion(good, bad)[0]


def _mean_area(study: Study, period: Subgroup, classes: Integers, factors: Floats) -> Estimate:
    """Average each class's ROC AUC against the rest, whose classes are weighed by `factors`."""
    whole, own = study.dataset, period.counter.dataset
    scores = whole.require_scores("ROC AUC")
    if isinstance(scores.detail, ScoreMatrix):
        weights, by = own.weights or Tally.of_rows(own.row_weights), factors[own.true]
        detail = replace(scores.detail, values=scores.detail.values[period.rows])
        own = replace(
            own,
            scores=replace(own.require_scores("ROC AUC"), detail=detail),
            weights=weights.times(by),
        )
    found = [areas(BinaryCounter(one_vs_rest(own, int(each))).ranking) for each in classes]
    return ScoreStatistics(whole, found, None).roc_auc
