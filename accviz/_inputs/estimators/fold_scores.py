"""Score one fold of a cross-validation, exactly as scikit-learn's `cross_validate` would."""

import warnings

import numpy as np

from accviz._arrays import Array
from accviz._inputs.estimators.responses import Response


def score_fold(y: Array, predicted: Array, ranking: Response, weight: Array) -> dict[str, float]:
    """Return the metrics of a fold's training or test rows, by name.

    ROC AUC comes from the scores of `ranking`, and averages the classes or labels that have both
    positive and negative rows. If no row has any weight, every metric is NaN.
    """
    from sklearn import metrics

    if not weight.any():
        return dict.fromkeys(score_fold(y, predicted, ranking, np.ones(len(y))), np.nan)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about rare classes; the findings say it
        scores = {"accuracy": metrics.accuracy_score(y, predicted, sample_weight=weight)}
        if y.ndim == 1:
            scores["balanced_accuracy"] = metrics.balanced_accuracy_score(
                y, predicted, sample_weight=weight
            )
        scores["f1_macro"] = metrics.f1_score(y, predicted, average="macro", sample_weight=weight)
    if ranking.scores is not None:
        columns = ranking.scores.reshape(len(y), -1).T
        labels = ranking.fitted or ()
        truths = list(y.T) if y.ndim == 2 else [y == label for label in labels]
        if y.ndim == 1 and len(labels) == 2:
            truths, columns = truths[-1:], columns[-1:]
        areas = [
            metrics.roc_auc_score(truth, column, sample_weight=weight)
            for truth, column in zip(truths, columns, strict=False)
            if len(np.unique(truth[weight > 0])) == 2
        ]
        scores["roc_auc"] = np.mean(areas) if areas else np.nan
    return {name: float(value) for name, value in scores.items()}
