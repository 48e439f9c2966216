"""Ask a fitted classifier for its predictions and scores."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from accviz._arrays import Array, Integers, Label
from accviz._data.classes import label_array, positions_of
from accviz._data.dataset import Dataset, ScoreKind
from accviz._data.origin import Origin
from accviz._errors import InputError, check_choice, listing
from accviz._inputs.alignment import check_lengths
from accviz._inputs.arguments import Arguments
from accviz._inputs.assemble import Source, assemble
from accviz._inputs.containers import read_array, unwrap
from accviz._inputs.estimators.wrappers import innermost, model_name, model_pos_label, parameters_of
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
    """A classifier's predictions and scores for some rows."""

    predicted: Array
    scores: Array | None = None
    method: str | None = None  # the estimator's method that gave the scores
    fitted: LabelList | None = None  # the label of each column of scores
    outliers: Label | None = None  # the class that a detector's -1 was read as


def read_estimator(estimator: Any, X: Any, response_method: str, arguments: Arguments) -> Dataset:
    """Return the dataset of a fitted classifier's output on `X`, against `arguments.y_true`."""
    check_classifier(estimator)
    check_same_rows(X, arguments.y_true)
    try:
        response = get_response(estimator, X, method_for(estimator, response_method, arguments))
    except Exception as error:
        # Checked only on failure, since scikit-learn may take a working custom model for unfitted.
        if error.__cause__ is not None or not isinstance(error, InputError):
            check_fitted(estimator)
        raise
    response = relabel_outliers(response, arguments)
    return assemble_response(estimator, X, response, arguments, Origin())


def assemble_response(
    estimator: Any,
    X: Any,
    response: Response,
    arguments: Arguments,
    origin: Origin,
    tested: Integers | None = None,
    folds: Integers | None = None,
) -> Dataset:
    """Return the dataset of a response, with `X` as the features unless others were given.

    After a cross-validation, `tested` holds the row of `X` that each prediction is for, and
    `folds` its fold.
    """
    name = model_name(estimator)
    source = Source(
        replace(origin, model=name, method=response.method, outliers=response.outliers),
        fitted=response.fitted,
        estimator_pos_label=model_pos_label(estimator),
        X=X,
        tested=tested,
        folds=folds,
    )
    score_kind, scores = arguments.score_kind, response.scores
    if scores is not None and response.method == "predict_proba":
        score_kind = _kind_of_predict_proba(scores, score_kind, response.fitted is not None)
    elif score_kind == "auto" and response.method is not None:
        score_kind = KIND_OF_METHOD[response.method]
    dataset = assemble(
        replace(arguments, y_pred=response.predicted, y_score=scores, score_kind=score_kind), source
    )
    if response.outliers == -1 and not dataset.classes.positive_is_named:
        # The positive class is then 1, the inliers, whom a detector's user is seldom looking for.
        return replace(dataset, classes=replace(dataset.classes, positive_is_guessed=True))
    return dataset


def _kind_of_predict_proba(scores: Array, score_kind: str, are_exclusive: bool) -> str:
    """Return the `score_kind` with which to read the output of `predict_proba`.

    "auto" becomes "probability", unless the scores leave 0 to 1, or the classes `are_exclusive`
    and some row does not add up to 1.
    """
    if scores.dtype.kind != "f" or not np.isfinite(scores).all():
        return "probability" if score_kind == "auto" else score_kind
    total = worst_row_sum(scores) if are_exclusive else 1.0
    is_in_range = settle_kind("auto", scores) == "probability"
    if score_kind == "logit" and (sums_to_one(total) if are_exclusive else is_in_range):
        cure = (
            "Leave score_kind out."
            if is_in_range
            else "Pass its second column to Report as y_score=, with that score_kind."
        )
        raise InputError(
            "score_kind", 'is "logit", but predict_proba does not give one logit per class.', cure
        )
    are_probabilities = is_in_range and abs(total - 1) <= DECLARED_SUM_SLACK
    return "probability" if score_kind == "auto" and are_probabilities else score_kind


def method_for(estimator: Any, response_method: str, arguments: Arguments) -> str:
    """Return the response method to use. For logits, "auto" means any `decision_function`."""
    wants_logits = arguments.score_kind == "logit" and hasattr(estimator, "decision_function")
    return "decision_function" if wants_logits and response_method == "auto" else response_method


def relabel_outliers(response: Response, arguments: Arguments) -> Response:
    """Replace an outlier detector's -1 and 1 by the two labels that the truth uses.

    Any other model's response is returned unchanged.
    """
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
            "is an outlier detector, which tells two classes apart, and y contains "
            f"{listing(sorted(labels, key=str))}.",
            "Pass a y with two classes, and the outliers' label as pos_label=.",
        )
    fitted = as_label(outliers, "pos_label"), others[0]
    predicted = label_array(fitted)[(response.predicted == 1).astype(int)]
    return replace(response, predicted=predicted, fitted=fitted, outliers=fitted[0])


def check_classifier(estimator: Any, will_be_fitted: bool = False) -> None:
    """Refuse an object that does not predict classes.

    `will_be_fitted` admits a model, such as a stack, that has `predict` only once it is fitted.
    """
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
            "Pass a classifier first, then X and y. A hyperparameter search needs refit=True.",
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
            f"is a regressor ({name}), and accviz evaluates classifiers.",
            "Pass a classifier, or pass this model's output to Report as y_score=.",
        )


def sklearn_tags(estimator: Any) -> Any:
    """Return a model's scikit-learn tags, or None if it has none."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:  # also from a mixin with no BaseEstimator beside it
        return None


@contextmanager
def explaining_failure(
    estimator: Any, action: str, cure: Callable[[Exception], str]
) -> Iterator[None]:
    """Turn an error that a model raises about its data into an `InputError`.

    The message reads "cannot `action`", then the error's first line, then `cure(error)`.
    """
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
    """Return whether a model has been fitted, or None where it has no way to say."""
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
    """Return a classifier's `classes_`, or None if it has none or a list for each output."""
    classes = getattr(estimator, "classes_", None)
    if classes is None or not all(np.isscalar(label) for label in classes):
        return None
    return tuple(as_label(label, "the estimator's classes_") for label in classes)


def get_response(
    estimator: Any, X: Any, response_method: str, trained_on: LabelList | None = None
) -> Response:
    """Return a model's predictions on `X`, and any scores, with a column for each class or label.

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
    is_detector = getattr(sklearn_tags(estimator), "estimator_type", None) == "outlier_detector"
    if is_detector and np.isin(predicted, (-1, 1)).all():
        fitted = -1, 1
        scores = _scores_by_class(_call(estimator, method, X), method, fitted) if method else None
        return Response(predicted, scores, method, fitted, outliers=-1)
    if method is None or (fitted is not None and len(fitted) == 1):
        return Response(predicted, fitted=fitted)

    output = _call(estimator, method, X)
    if is_multilabel and isinstance(output, list) and np.ndim(output[0]) == 2:
        classes = getattr(estimator, "classes_", [(0, 1)] * len(output))
        # Each label's probability of being 1, which is 0 if it was never 1 in training.
        pairs = zip(output, map(np.asarray, classes), strict=False)
        output = np.column_stack([scores[:, values == 1].sum(axis=1) for scores, values in pairs])
    if fitted is None:
        return Response(predicted, np.asarray(unwrap(output, "y_score").values), method)
    return Response(predicted, _scores_by_class(output, method, fitted), method, fitted)


def _call(estimator: Any, method: str, X: Any) -> Any:
    # A step such as StandardScaler(copy=False) would change the user's X at each call.
    settings = parameters_of(estimator)
    if any(name.split("__")[-1] == "copy" and value is False for name, value in settings.items()):
        X = deepcopy(X)
    with explaining_failure(estimator, f"run {method} on X", _cure_for_failed_call):
        return getattr(estimator, method)(X)


def _cure_for_failed_call(error: Exception) -> str:
    if isinstance(error, TypeError) and re.search(r"missing \d+ required", str(error)):
        return "It needs more than X, so call it yourself, and pass the result: Report(y, y_pred)."
    return "Pass X in the same form as in training."


def _scores_by_class(output: Any, method: str, fitted: LabelList) -> Array:
    """Return the output of `method` as a matrix, with a column for each label of `fitted`."""
    unwrapped = unwrap(output, "y_score")
    scores = np.asarray(unwrapped.values)
    if scores.ndim == 1:
        # As two columns, a lone score follows classes_ whichever class is positive.
        pair = [1 - scores, scores] if method == "predict_proba" else [-scores / 2, scores / 2]
        scores = np.column_stack(pair)
    if scores.shape[1] != len(fitted):
        raise InputError(
            None,
            f"The estimator's {method} does not give one column for each of its {len(fitted):,} "
            "classes.",
            'Pass response_method="predict" to evaluate it without scores.',
        )
    if by_name := match_names(unwrapped.columns, fitted):
        return scores[:, positions_of(fitted, by_name)]
    return scores


def _choose_method(estimator: Any, response_method: str) -> str | None:
    """Return the name of the estimator's method to call for scores, or None for no scores."""
    check_choice("response_method", response_method, RESPONSE_METHODS)
    usable = [method for method in KIND_OF_METHOD if hasattr(estimator, method)]
    if "decision_function" in usable and _is_one_vs_one(estimator):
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


def _is_one_vs_one(estimator: Any) -> bool:
    """Return whether `decision_function` gives a column for each pair of classes."""
    model = innermost(estimator, "best_estimator_", "final_estimator_", "estimator_")
    is_pairwise = getattr(model, "decision_function_shape", None) == "ovo"
    return is_pairwise and len(getattr(estimator, "classes_", ())) > 2
