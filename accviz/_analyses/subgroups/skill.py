"""Each period's skill: ROC AUC or balanced accuracy, which the mix of classes does not move."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.subgroups.partition import Partition, Subgroup
from accviz._analyses.subgroups.timeline import Timeline
from accviz._arrays import Floats, Integers
from accviz._data.dataset import ScoreMatrix
from accviz._data.tally import ratio
from accviz._metrics.mean_roc_auc import mean_area_interval, mean_over_classes
from accviz._metrics.table import Metrics
from accviz._stats.intervals import Estimate
from accviz._stats.mover import mean_proportion_interval

# ROC AUC is worked out for each class in each period, which past this many classes takes too long.
MAX_RANKED_CLASSES = 100

_TIMELINES: WeakKeyDictionary[Partition, Timeline] = WeakKeyDictionary()


def skill_metric(study: Study) -> str:
    """Return the name of the metric used to detect drift.

    It is ROC AUC where that can be had. A lazy engine's bins of several classes cannot be
    reweighted to a common mix, and so get balanced accuracy.
    """
    dataset = study.dataset
    can_rank = dataset.task == "binary" or (
        dataset.rows is not None and len(dataset.classes) <= MAX_RANKED_CLASSES
    )
    return "roc_auc" if dataset.has_class_scores and can_rank else "balanced_accuracy"


def skill_by_period(study: Study, partition: Partition, to_compare: bool = False) -> Estimate:
    """Estimate each period's skill on the classes that all have; NaN for a period of one class.

    `to_compare` asks for the intervals that a test between periods needs.
    """
    counted = partition.by_period(study.undeferred_threshold)
    support = np.array([period.confusion.support.weight[:, 0] for period in counted], np.float64)
    has_class = support > 0
    if study.task.has_label_sets:
        has_class &= support < np.array([period.confusion.total.weight for period in counted])
    least = 1 if study.task.has_label_sets else 2
    is_judged = has_class.sum(axis=1) >= least
    common = np.flatnonzero(has_class[is_judged].all(axis=0))
    estimates = [Estimate.bare(np.nan)] * len(counted)
    for i in np.flatnonzero(is_judged & (len(common) >= least)):
        if skill_metric(study) == "balanced_accuracy":
            estimates[i] = _mean_recall(counted[i], common)
        elif study.dataset.task == "binary":
            estimates[i] = (partition.roc_auc_to_compare if to_compare else partition.roc_auc)[i]
        else:
            factors = np.zeros(support.shape[1])
            factors[common] = ratio(support.sum(axis=0), support[i])[common]
            estimates[i] = _mean_area(study, partition.periods[i], common, factors)
    return Estimate.stack(estimates)


def skill_timeline(study: Study, partition: Partition) -> Timeline:
    """Return the periods' skill, ready for tests. Several findings and panels ask for it."""
    if partition not in _TIMELINES:
        _TIMELINES[partition] = Timeline.of(
            partition, lambda part: skill_by_period(study, part, to_compare=True)[:, None]
        )
    return _TIMELINES[partition]


def _mean_recall(metrics: Metrics, classes: Integers) -> Estimate:
    """Estimate balanced accuracy. For multilabel, average each label's recall and specificity."""
    counts = metrics.confusion
    right, wrong = counts.hits[classes], counts.misses[classes]
    if not metrics.has_one_label:
        passed = (counts.total - counts.support - counts.false_alarms)[classes]
        right, wrong = (
            a.map(lambda *both: np.concatenate(both), b)
            for a, b in ((right, passed), (wrong, counts.false_alarms[classes]))
        )
    return mean_proportion_interval(metrics.design, right, wrong)[0]


def _mean_area(study: Study, period: Subgroup, classes: Integers, factors: Floats) -> Estimate:
    """Average each class's ROC AUC against the rest, whose classes are weighed by `factors`."""
    whole, part = study.dataset, period.counter.dataset
    detail = whole.require_scores("ROC AUC").detail
    if isinstance(detail, ScoreMatrix):
        detail = replace(detail, values=detail.values[period.rows])
        scores = replace(part.require_scores("ROC AUC"), detail=detail)
        part = replace(part, scores=scores, weights=part.row_tally.times(factors[part.true]))
    return mean_area_interval(part, mean_over_classes(part, classes.tolist()))
