"""Ask a fitted classifier for its predictions and scores."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from accviz._arrays import Array, Label
from accviz._data.classes import label_array, positions_of
from accviz._data.dataset import Dataset, ScoreKind
from accviz._data.origin import Origin
from accviz._errors import InputError, check_choice, listing
from accviz._inputs.alignment import check_lengths, pandas_indexes
from accviz._inputs.arguments import Arguments
from accviz._inputs.assemble import Source, assemble
from accviz._inputs.columns.features import features_of
from accviz._inputs.containers import read_array, unwrap
from accviz._inputs.estimators.wrappers import (
    innermost,
    model_name,
    own_positive_class,
    parameters_of,
)
from accviz._inputs.labels.class_options import LabelList, read_declared, read_ignored
from accviz._inputs.labels.codes import as_label, read_labels
from accviz._inputs.labels.column_names import match_names
from accviz._inputs.scores import DECLARED_SUM_SLACK, settle_kind, sums_to_one, worst_row_sum

KIND_OF_METHOD: dict[str, ScoreKind] = {
    "predict_proba": "probability",
    "decision_function": "margin",
}
RESPONSE_METHODS = ("auto", *KIND_OF_METHOD, "predict")

# What a model raises when it is given the wrong data.
DATA_ERRORS = (ValueError, TypeError, LookupError, AttributeError)


@dataclass(frozen=True)
class Response:
    """What a classifier says about some rows."""

    predicted: Array
    scores: Array | None = None
    method: str | None = None
    fitted: LabelList | None = None  # the label of each column of scores
    outliers: Label | None = None  # the class that a detector's -1 was read as


def read_estimator(estimator: Any, X: Any, response_method: str, arguments: Arguments) -> Dataset:
    """Judge a fitted classifier on `X` against `arguments.y_true`."""
    check_classifier(estimator)
    check_same_rows(X, arguments.y_true)
    try:
        response = respond(estimator, X, method_for(estimator, response_method, arguments))
    except Exception as error:
        # Only now: to scikit-learn, a working model of the user's own can look unfitted.
        if error.__cause__ is not None or not isinstance(error, InputError):
            check_fitted(estimator)
        raise
    response = in_true_labels(response, arguments)
    origin = Origin(model=model_name(estimator))
    source = Source(origin, models_positive=own_positive_class(estimator))
    return assemble_response(response, X, arguments, source)


def assemble_response(response: Response, X: Any, arguments: Arguments, source: Source) -> Dataset:
    """Encode a classifier's answers, with `X` as the features unless others were given."""
    score_kind, scores = arguments.score_kind, response.scores
    if scores is not None and response.method == "predict_proba":
        score_kind = _kind_of_probabilities(scores, score_kind, response.fitted is not None)
    elif score_kind == "auto" and response.method is not None:
        score_kind = KIND_OF_METHOD[response.method]
    dataset = assemble(
        replace(
            arguments, y_pred=response.predicted, y_score=response.scores, score_kind=score_kind
        ),
        replace(
            source,
            origin=replace(source.origin, method=response.method, outliers=response.outliers),
            fitted=response.fitted,
            table=features_of(X) if arguments.features is None else None,
            indexes={**pandas_indexes({"X": X}), **source.indexes},
        ),
    )
    if response.outliers == -1 and not dataset.classes.positive_is_named:
        # The positive class is then 1, the inliers, whom a detector's user is seldom looking for.
        return replace(dataset, classes=replace(dataset.classes, positive_is_guessed=True))
    return dataset


def _kind_of_probabilities(scores: Array, score_kind: str, are_exclusive: bool) -> str:
    """Believe `predict_proba`, unless it gives raw scores or ones that do not add up."""
    if scores.dtype.kind != "f" or not np.isfinite(scores).all():
        return "probability" if score_kind == "auto" else score_kind
    total = worst_row_sum(scores) if are_exclusive else 1.0
    is_in_range = settle_kind("auto", float(scores.min()), float(scores.max())) == "probability"
    if score_kind == "logit" and (sums_to_one(total) if are_exclusive else is_in_range):
        cure = (
            "Leave score_kind out."
            if is_in_range
            else "Pass its second column to Report as y_score=, with that score_kind."
        )
        raise InputError(
            "score_kind", 'is "logit", but predict_proba does not give a logit a class.', cure
        )
    are_probabilities = is_in_range and abs(total - 1) <= DECLARED_SUM_SLACK
    return "probability" if score_kind == "auto" and are_probabilities else score_kind


def method_for(estimator: Any, response_method: str, arguments: Arguments) -> str:
    """Take logits from `decision_function`, unless the user has named a method."""
    wants_logits = arguments.score_kind == "logit" and hasattr(estimator, "decision_function")
    return "decision_function" if wants_logits and response_method == "auto" else response_method


def in_true_labels(response: Response, arguments: Arguments) -> Response:
    """Name an outlier detector's two answers as the truth does."""
    if response.outliers is None:
        return response
    true = read_labels(unwrap(arguments.y_true, "y"))
    known = read_declared(arguments.classes) or true.values
    labels = set(known) - set(read_ignored(arguments.ignore))
    if labels <= {-1, 1} and arguments.pos_label != 0:
        return response
    is_zero_or_one = labels <= {0, 1}
    outliers = 1 if arguments.pos_label is None and is_zero_or_one else arguments.pos_label
    others = [label for label in ({0, 1} if is_zero_or_one else labels) if label != outliers]
    if len(others) != 1 or outliers is None:
        raise InputError(
            "estimator",
            "is an outlier detector, which tells two classes apart, and y holds "
            f"{listing(sorted(labels, key=str))}.",
            "Pass two, with the outliers' as pos_label=.",
        )
    fitted = as_label(outliers, "pos_label"), others[0]
    predicted = label_array(fitted)[(response.predicted == 1).astype(int)]
    return replace(response, predicted=predicted, fitted=fitted, outliers=fitted[0])


def check_classifier(estimator: Any, will_be_fitted: bool = False) -> None:
    """Refuse what does not predict classes. A stack, for one, can only once it is fitted."""
    if isinstance(estimator, type):
        raise InputError(
            "estimator", f"is the class {estimator.__name__}.", "Pass an instance of it."
        )
    name = model_name(estimator)
    may_predict_later = hasattr(type(estimator), "predict") and getattr(estimator, "refit", True)
    if not hasattr(estimator, "predict") and not (may_predict_later and will_be_fitted):
        if may_predict_later:
            check_fitted(estimator)
        raise InputError(
            "estimator",
            f"({name}) has no predict method.",
            "Pass a classifier first, then X and y; a search needs refit=True.",
        )
    tags = sklearn_tags(estimator)
    kind = tags.estimator_type if tags else getattr(estimator, "_estimator_type", None)
    if kind in ("clusterer", "density_estimator", "DensityEstimator"):
        raise InputError(
            "estimator",
            f"({name}) finds clusters, whose numbers are not classes.",
            "Map each cluster to a class, and pass the result to Report as y_pred.",
        )
    if kind == "regressor":
        raise InputError(
            "estimator",
            f"is a regressor ({name}), and accviz judges classifiers.",
            "Pass a classifier, or pass this model's output to Report as y_score=.",
        )


def sklearn_tags(estimator: Any) -> Any:
    """Give what a model declares about itself to scikit-learn, or None."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:  # also from a mixin with no BaseEstimator beside it
        return None


@contextmanager
def explaining_failure(
    estimator: Any, action: str, cure: Callable[[Exception], str]
) -> Iterator[None]:
    """Report a model's own complaint about the data as bad input, with the complaint as cause."""
    try:
        yield
    except DATA_ERRORS as error:
        complaint = str(error).strip().partition("\n")[0].rstrip(".:")
        raise InputError(
            "estimator", f"({model_name(estimator)}) cannot {action}: {complaint}.", cure(error)
        ) from error


def check_fitted(estimator: Any) -> None:
    """Refuse a classifier that says it has not been fitted."""
    if is_fitted(estimator) is False:
        raise InputError(
            "estimator",
            f"({model_name(estimator)}) is not fitted.",
            "Call its fit method first, or use Report.from_cv, which fits it.",
        )


def is_fitted(estimator: Any) -> bool | None:
    """Tell whether a model has been fitted, or return None where it has no way to say."""
    from sklearn.base import BaseEstimator
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    if callable(ask := getattr(innermost(estimator), "is_fitted", None)):  # as CatBoost's do
        return bool(ask())
    # A model of the user's own may be a fixed rule, with nothing to fit.
    if not (isinstance(estimator, BaseEstimator) and hasattr(estimator, "fit")):
        return None
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def check_same_rows(X: Any, y: Any) -> None:
    """Require a label for each row of `X`, before the model spends any time on it."""
    shape = (len(X),) if isinstance(X, list | tuple) else getattr(X, "shape", None)
    if isinstance(shape, tuple) and shape and isinstance(shape[0], int):
        check_lengths({"y": read_array(y, "y"), "X": range(shape[0])})


def fitted_classes(estimator: Any) -> LabelList | None:
    """Give a classifier's `classes_`, where it has one label a row."""
    classes = getattr(estimator, "classes_", None)
    if classes is None or not all(np.isscalar(label) for label in classes):
        return None
    return tuple(as_label(label, "the estimator's classes_") for label in classes)


def respond(
    estimator: Any, X: Any, response_method: str, trained_on: LabelList | None = None
) -> Response:
    """Get predictions, and scores with one column a class or label.

    `trained_on` stands in for `classes_` where a model has none.
    """
    method = _choose_method(estimator, response_method)
    predicted = np.asarray(unwrap(_call(estimator, "predict", X), "y_pred").values)
    if predicted.dtype.kind == "f" and (predicted > np.floor(predicted)).any():
        raise InputError(
            "estimator",
            f"({model_name(estimator)}) predicts fractions, not classes.",
            "If they are scores, pass them to Report as y_score=.",
        )
    is_multilabel = predicted.ndim == 2
    fitted = None if is_multilabel else fitted_classes(estimator) or trained_on
    if _detects_outliers(estimator) and np.isin(predicted, (-1, 1)).all():
        scores = None if method is None else _by_class(_call(estimator, method, X), method, (-1, 1))
        return Response(predicted, scores, method, (-1, 1), outliers=-1)
    if method is None or (fitted is not None and len(fitted) == 1):
        return Response(predicted, fitted=fitted)

    answer = _call(estimator, method, X)
    if is_multilabel and isinstance(answer, list) and np.ndim(answer[0]) == 2:
        classes = getattr(estimator, "classes_", [(0, 1)] * len(answer))
        answer = np.column_stack(list(map(_chance_of_one, answer, classes)))
    if fitted is None:
        return Response(predicted, np.asarray(unwrap(answer, "y_score").values), method)
    return Response(predicted, _by_class(answer, method, fitted), method, fitted)


def _detects_outliers(estimator: Any) -> bool:
    """Tell a model that calls outliers -1, and scores the inliers higher."""
    tags = sklearn_tags(estimator)
    return tags is not None and bool(tags.estimator_type == "outlier_detector")


def _call(estimator: Any, method: str, X: Any) -> Any:
    # A step such as StandardScaler(copy=False) would change the user's X at each call.
    settings = parameters_of(estimator)
    if any(name.split("__")[-1] == "copy" and value is False for name, value in settings.items()):
        X = deepcopy(X)
    with explaining_failure(estimator, f"run {method} on X", _cure_for_a_call):
        return getattr(estimator, method)(X)


def _cure_for_a_call(error: Exception) -> str:
    if isinstance(error, TypeError) and re.search(r"missing \d+ required", str(error)):
        return "It needs more than X, so call it yourself, and pass the result: Report(y, y_pred)."
    return "Pass X as it was in training."


def _by_class(answer: Any, method: str, fitted: LabelList) -> Array:
    """Arrange scores as one column for each of `fitted`."""
    given = unwrap(answer, "y_score")
    scores = np.asarray(given.values)
    if scores.ndim == 1:
        # As two columns, a lone score follows classes_ whichever class is positive.
        pair = [1 - scores, scores] if method == "predict_proba" else [-scores / 2, scores / 2]
        scores = np.column_stack(pair)
    if scores.shape[1] != len(fitted):
        raise InputError(
            None,
            f"The estimator's {method} does not give one column for each of its {len(fitted):,} "
            "classes.",
            'Pass response_method="predict" to judge it without scores.',
        )
    if by_name := match_names(given.columns or (), fitted):
        return scores[:, positions_of(fitted, by_name)]
    return scores


def _choose_method(estimator: Any, response_method: str) -> str | None:
    check_choice("response_method", response_method, RESPONSE_METHODS)
    usable = [method for method in KIND_OF_METHOD if hasattr(estimator, method)]
    if "decision_function" in usable and _scores_pairs(estimator):
        usable.remove("decision_function")
    if response_method == "auto":
        return usable[0] if usable else None
    if response_method == "predict":
        return None
    if response_method not in usable:
        raise InputError(
            "response_method",
            f"is {response_method!r}, but {model_name(estimator)} has no such score for each "
            "class.",
            f"Choose from {['auto', *usable, 'predict']}.",
        )
    return response_method


def _scores_pairs(estimator: Any) -> bool:
    """Tell whether `decision_function` gives a column for each pair of classes."""
    model = innermost(estimator, "best_estimator_", "final_estimator_", "estimator_")
    is_pairwise = getattr(model, "decision_function_shape", None) == "ovo"
    return is_pairwise and len(getattr(estimator, "classes_", ())) > 2


def _chance_of_one(scores: Array, classes: Any) -> Array:
    """Take a label's probability of 1, which is none if training never showed a 1."""
    return np.asarray(scores[:, np.asarray(classes) == 1].sum(axis=1))
