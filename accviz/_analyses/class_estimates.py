"""Each class's precision, recall and F1 against the rest, with their intervals."""

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._stats.intervals import Estimate

# Of two classes, these metrics of the negative one are the report's own, under another name.
OF_NEGATIVE_CLASS = {"recall": "specificity", "precision": "npv", "roc_auc": "roc_auc"}


def of_every_class(sweep: ThresholdSweep, metric: str) -> Estimate:
    """Return "precision", "recall" or "f1" at the first stop, of shape (classes,)."""
    metrics, positions = sweep.metrics, range(len(sweep.dataset.classes))
    has_tuned_labels = sweep.task.has_label_sets and metrics.optimism
    if sweep.dataset.classes.positive is not None or has_tuned_labels:
        estimates = Estimate.stack([_of_one_class(sweep, metric, i) for i in positions])
    else:
        estimates = _from_counts(sweep, metric)
    return estimates.around(metrics.per_class[metric][:, 0])


def allowing_for_choice(sweep: ThresholdSweep, metric: str, of_part: Estimate) -> Estimate:
    """Take a tuned threshold to be as optimistic for a part of the rows as for the whole."""
    if metric not in sweep.all_metric_names:
        return of_part
    return sweep.metrics.allowing_for_choice(metric, of_part[None])[0]


def against_rest(sweep: ThresholdSweep, binary: ThresholdSweep, metric: str) -> Estimate:
    """Return a metric of `binary`, which is one class of `sweep` against the rest."""
    estimate = binary.estimate(metric)
    return estimate if binary.goal else allowing_for_choice(sweep, f"{metric}_macro", estimate)


def _of_one_class(sweep: ThresholdSweep, metric: str, position: int) -> Estimate:
    positive = sweep.dataset.classes.positive
    if position == positive:
        return sweep.estimate(metric)
    if positive is not None and metric in OF_NEGATIVE_CLASS:
        return sweep.estimate(OF_NEGATIVE_CLASS[metric])
    if sweep.task.defers:  # `one_vs_rest` would count the deferred rows too
        return _from_counts(sweep, metric)[position]
    return against_rest(sweep, sweep.one_vs_rest(position), metric)


def _from_counts(sweep: ThresholdSweep, metric: str) -> Estimate:
    """Return Wilson's interval for every class at once. F1's is that of the Jaccard index."""
    counts = sweep.metrics.confusion
    errors = {
        "precision": counts.false_alarms,
        "recall": counts.misses,
        "f1": counts.false_alarms + counts.misses,
    }
    estimates = sweep.metrics.proportion(counts.hits, errors[metric])[:, 0]
    if metric != "f1":
        return estimates
    return estimates.map(lambda jaccard: np.asarray(2 * jaccard / (1 + jaccard)))
