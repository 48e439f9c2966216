"""Fit a new copy of a model on one fold, so that it knows nothing of other rows, and score it."""

import warnings
from copy import deepcopy
from typing import Any

import numpy as np

from accviz._arrays import Array, Integers
from accviz._errors import InputError
from accviz._inputs.estimators.responses import Response, explaining_failure, is_fitted
from accviz._inputs.estimators.wrappers import model_name, parameters_of


def fit_a_copy(estimator: Any, X: Any, y: Array, groups: Integers | None) -> Any:
    """Return a fitted copy of the estimator. It gets `groups` if a splitter inside needs them."""
    from sklearn import config_context

    def cure(error: Exception) -> str:
        if "groups" not in str(error):
            return "Check X, y and cv."
        if groups is None:
            return "Pass each row's group as groups=."
        return (
            "from_cv has groups, but the model does not pass them on to its inner splitter. Set "
            "the model's own cv to a number of folds."
        )

    with explaining_failure(estimator, "be fitted on a fold", cure):
        model = _fresh_copy(estimator)
        if groups is not None and _routes_groups(model):
            with config_context(enable_metadata_routing=True):
                model.fit(X, y, groups=groups)
        elif groups is not None and _splits_by_groups(model):
            model.fit(X, y, groups=groups)
        else:
            model.fit(X, y)
    return model


def score_fold(y: Array, predicted: Array, ranking: Response, weight: Array) -> dict[str, float]:
    """Return the metrics of a fold's training or test rows by name, as scikit-learn gives them.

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


def is_frozen(estimator: Any) -> bool:
    """Return whether the model, or a predictor inside it, is frozen and so cannot be refitted."""
    from sklearn.frozen import FrozenEstimator

    models = (estimator, *parameters_of(estimator).values())
    return any(isinstance(model, FrozenEstimator) and hasattr(model, "predict") for model in models)


def refuse_trained_network(estimator: Any) -> None:
    """Refuse a fitted model that holds a network as a parameter, whose weights a copy keeps."""

    def is_network(value: Any) -> bool:  # of PyTorch or Keras
        has_weights = hasattr(value, "state_dict") or hasattr(value, "get_weights")
        return has_weights and callable(value) and not isinstance(value, type)

    for model in (estimator, *parameters_of(estimator).values()):
        parameters = {} if isinstance(model, type) else parameters_of(model)
        # A nested parameter is seen with its own model, and a criterion is only a loss function.
        direct = (key for key in parameters if "__" not in key and not key.startswith("criterion"))
        name = next((key for key in direct if is_network(parameters[key])), None)
        if name is not None and is_fitted(model):
            raise InputError(
                "estimator",
                f"({model_name(estimator)}) is already trained, and every fold would start from "
                f"the weights in its {name}, which may have seen the test rows.",
                f"Build it again with a new {name}, or use Report.from_estimator on new rows.",
            )


def _fresh_copy(estimator: Any) -> Any:
    from sklearn.base import clone

    try:
        return clone(estimator, safe=False)
    except RuntimeError:  # its constructor copies a parameter, as CatBoost does cat_features
        return deepcopy(estimator)


def _splits_by_groups(model: Any) -> bool:
    """Return whether the model's own `cv` needs `groups`, as in another library's search."""
    from sklearn.utils.metadata_routing import get_routing_for_object

    return bool(get_routing_for_object(getattr(model, "cv", None)).consumes("split", ["groups"]))


def _routes_groups(model: Any) -> bool:
    """Return whether scikit-learn's metadata routing would take `groups` to a splitter inside."""
    from sklearn import config_context
    from sklearn.utils.metadata_routing import get_routing_for_object

    with config_context(enable_metadata_routing=True):
        try:
            return bool(get_routing_for_object(model).consumes("fit", ["groups"]))
        except NotImplementedError:  # as from AdaBoost, which routes nothing
            return False
