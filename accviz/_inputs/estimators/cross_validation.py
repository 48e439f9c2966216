"""Cross-validate a classifier, and pool its out-of-fold predictions."""

import numbers
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from accviz._arrays import Array, Integers, Mask
from accviz._data.classes import label_array, positions_of
from accviz._data.dataset import Dataset
from accviz._data.origin import Origin
from accviz._data.tally import Tally
from accviz._errors import InputError, check_choice
from accviz._inputs.alignment import check_lengths, count_rows_in, incomplete_rows
from accviz._inputs.arguments import WEIGHTS, Arguments, check_choices, class_options
from accviz._inputs.assemble import ignored_rows, read_targets
from accviz._inputs.columns.groups import read_groups
from accviz._inputs.containers import read_array, unwrap
from accviz._inputs.estimators import responses
from accviz._inputs.estimators.fitting import (
    fit_a_copy,
    is_frozen,
    refuse_trained_network,
    score_fold,
)
from accviz._inputs.estimators.responses import Response
from accviz._inputs.estimators.splitters import TrainTestSplit, split_rows
from accviz._inputs.estimators.wrappers import model_name
from accviz._inputs.labels.class_order import settle_classes
from accviz._inputs.labels.codes import Labels, check_not_identifiers
from accviz._inputs.numeric import as_indicators, check_weights, combine_weights, read_numbers
from accviz._inputs.scores import with_every_class
from accviz._inputs.shapes.label_sets import as_matrices

# Seconds of fitting before a progress bar appears.
PROGRESS_DELAY = 2.0


@dataclass(frozen=True)
class _Targets:
    """The checked labels and weights, with an entry for every row of `X`."""

    y: Array
    y_to_fit: Array  # `y` in the user's own numeric type, which a neural network may need
    weights: Tally
    usable: Mask  # the rows that are not ignored and have no gap; `y` means nothing in the others
    n_dropped: int
    n_ignored: int


def cross_validate(
    estimator: Any,
    X: Any,
    arguments: Arguments,
    *,
    cv: Any,
    random_state: Any,
    n_jobs: Any,
    method: str,
) -> Dataset:
    """Fit a copy of the estimator on each fold, and return the pooled out-of-fold predictions."""
    from sklearn.utils import indexable
    from sklearn.utils.parallel import Parallel, delayed
    from tqdm.auto import tqdm

    responses.check_classifier(estimator, will_be_fitted=True)
    refuse_trained_network(estimator)
    responses.check_same_rows(X, arguments.y_true)
    _check_options(estimator, n_jobs, method)
    raw_y = read_array(arguments.y_true, "y").values
    is_numpy = isinstance(raw_y, np.ndarray) and not sparse.issparse(arguments.y_true)
    number_type = raw_y.dtype if is_numpy and raw_y.dtype.kind in "biuf" else None
    arguments = _sets_as_indicators(arguments)
    targets = _read_y_and_weights(arguments, number_type)
    y, weights, usable = targets.y, targets.weights, targets.usable
    cure = "Pass a table or a list."
    with responses.explaining_failure(estimator, "be given folds of X", lambda _: cure):
        (rows,) = indexable(X)
    splits = split_rows(rows, y, usable, cv, arguments.groups, random_state)

    method = responses.method_for(estimator, method, arguments)
    groups = None if arguments.groups is None else read_groups(arguments.groups).codes
    truth = Arguments(y[usable], classes=arguments.classes, pos_label=arguments.pos_label)
    fits = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(_fit_fold)(estimator, rows, targets, groups, split, method, truth)
        for split in splits
    )
    progress = tqdm(fits, "Fitting folds", len(splits), leave=False, delay=PROGRESS_DELAY)
    fold_responses, fold_scores = zip(*progress, strict=True)

    tested = np.concatenate([test for _, test in splits])
    order = np.argsort(tested, kind="stable")
    splits_groups = groups is not None and any(
        np.isin(groups[test], groups[train]).any() for train, test in splits
    )
    origin = Origin(
        folds=pd.DataFrame(list(fold_scores)).rename_axis("fold"),
        fold_sizes=Tally.stack([weights[test].sum() for _, test in splits]),
        dropped=targets.n_dropped,
        given=targets.n_dropped + round(float(weights.rows[usable].sum())),
        is_pooled=True,
        splits_groups=splits_groups,
        ignored=targets.n_ignored,
        is_frozen=is_frozen(estimator),
    )
    response = _pool(fold_responses, order)
    folds = np.repeat(np.arange(len(splits), dtype=np.int32), [len(test) for _, test in splits])
    return responses.assemble_response(
        estimator, X, response, arguments, origin, tested[order], folds[order]
    )


def _check_options(estimator: Any, n_jobs: Any, method: str) -> None:
    check_choice("response_method", method, responses.RESPONSE_METHODS)
    if not hasattr(estimator, "fit"):
        raise InputError(
            "estimator",
            f"({model_name(estimator)}) has no fit method, so it cannot be cross-validated.",
            "Use Report.from_estimator.",
        )
    if n_jobs is not None and not (isinstance(n_jobs, numbers.Integral) and n_jobs):
        cure = "Pass a number of processes, or -1 for all."
        raise InputError("n_jobs", f"is {n_jobs!r}.", cure)


def _sets_as_indicators(arguments: Arguments) -> Arguments:
    """Replace a truth of label sets by a 0/1 column for each label, as a model needs to fit."""
    y = read_array(arguments.y_true, "y")
    if not isinstance(y.first, Set):
        return arguments
    matrix = as_matrices({"y_true": y}, class_options(arguments))["y_true"]
    index = arguments.y_true.index if isinstance(arguments.y_true, pd.Series) else None
    table = pd.DataFrame(np.asarray(matrix.values, np.float32), index, list(matrix.columns or ()))
    return replace(arguments, y_true=table, task="multilabel")


def _read_y_and_weights(arguments: Arguments, number_type: Any) -> _Targets:
    """Check the labels, weights and options before any time is spent on fitting."""
    check_choices(arguments)
    options = class_options(arguments)
    target = read_targets(arguments.y_true, "y", options.declared)
    weight_columns = {
        name: read_numbers(unwrap(container, name))
        for name in WEIGHTS
        if (container := getattr(arguments, name)) is not None
    }
    check_lengths({"y": target, **weight_columns})
    ignored = ignored_rows(target, options.ignored)
    columns = [part.take(~ignored) for part in (target, *weight_columns.values())]
    usable = ~ignored
    usable[~ignored] = ~incomplete_rows(columns, arguments.missing, np.flatnonzero(~ignored))
    for column in weight_columns.values():
        check_weights(column.take(usable))

    if isinstance(target, Labels):
        if options.declared is None:
            check_not_identifiers(target, len(target))
        settle_classes([target.take(usable)], None, options)
        y = label_array(target.values)[target.codes]
    else:
        as_indicators(target.take(usable))
        y = (target.values == 1).astype(int)
    values = {name: column.values for name, column in weight_columns.items()}
    weights = combine_weights(values.get("sample_weight"), values.get("counts"))
    return _Targets(
        y=y,
        y_to_fit=y if number_type is None else y.astype(number_type),
        weights=weights or Tally.of_rows(np.ones(len(y))),
        usable=usable,
        n_dropped=count_rows_in(~usable & ~ignored, values.get("counts")),
        n_ignored=count_rows_in(ignored, values.get("counts")),
    )


def _fit_fold(
    estimator: Any,
    X: Any,
    targets: _Targets,
    groups: Integers | None,
    split: TrainTestSplit,
    method: str,
    truth: Arguments,
) -> tuple[Response, dict[str, float]]:
    """Fit one fold, and return its response on the test rows and its test and training metrics.

    `truth` holds the labels and options that say which class an outlier detector's -1 means.
    """
    from sklearn.utils import _safe_indexing

    (train, test), y = split, targets.y
    tags = responses.sklearn_tags(estimator)
    is_kernel = tags is not None and tags.input_tags.pairwise

    def take(rows: Integers) -> Any:
        subset = _safe_indexing(X, rows)
        return _safe_indexing(subset, train, axis=1) if is_kernel else subset

    train_groups = None if groups is None else groups[train]
    model = fit_a_copy(estimator, take(train), targets.y_to_fit[train], train_groups)
    responses.check_classifier(model)
    trained_on = tuple(sorted(pd.unique(y[train]).tolist())) if y.ndim == 1 else None
    response_on, metrics = {}, {}
    for side, rows in (("test", test), ("train", train)):
        response = responses.get_response(model, take(rows), method, trained_on)
        response_on[side] = ranking = response = responses.relabel_outliers(response, truth)
        # Rank by margins, as scikit-learn's scorer does: probabilities can tie where they do not.
        has_both = response.method == "predict_proba" and hasattr(model, "decision_function")
        if has_both and method == "auto" and len(response.fitted or ()) == 2:
            ranking = responses.get_response(model, take(rows), "decision_function", trained_on)
        values = score_fold(y[rows], response.predicted, ranking, targets.weights.weight[rows])
        for name, value in values.items():
            metrics[f"{side}_{name}"] = value
    return response_on["test"], metrics


def _pool(folds: Sequence[Response], order: Integers) -> Response:
    """Join the folds' responses, and put their rows in `order`.

    A fold that never saw a class gives it the lowest score. The result has scores only if every
    fold has them, from the same method.
    """
    predicted = np.concatenate([fold.predicted for fold in folds])[order]
    fitted = tuple(sorted({label for fold in folds for label in fold.fitted or ()})) or None
    method, outliers = folds[0].method, folds[0].outliers
    if outliers is not None and method is not None:  # the outliers' column has to stay the first
        scores = np.concatenate([np.asarray(fold.scores) for fold in folds])[order]
        return replace(folds[0], predicted=predicted, scores=scores)
    blocks = []
    for fold in folds:
        if fold.scores is None or method is None or fold.method != method:
            return Response(predicted, fitted=fitted)
        block = fold.scores
        if fitted is not None and fold.fitted is not None:
            kind = responses.KIND_OF_METHOD[method]
            block, labels = with_every_class(block, fold.fitted, fitted, kind)
            block = block[:, positions_of(fitted, labels)]
        blocks.append(block)
    return Response(predicted, scores=np.concatenate(blocks)[order], method=method, fitted=fitted)
