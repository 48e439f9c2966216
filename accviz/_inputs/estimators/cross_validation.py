"""Cross-validate a classifier, and pool what it says about the rows that it did not train on."""

import numbers
from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from accviz._arrays import Array, Integers, Mask
from accviz._data.classes import label_array
from accviz._data.dataset import Dataset
from accviz._data.origin import Origin
from accviz._data.tally import Tally
from accviz._errors import InputError, check_choice
from accviz._inputs.alignment import check_lengths, incomplete_rows, rows_in
from accviz._inputs.arguments import Arguments, check_choices, class_options
from accviz._inputs.assemble import Source, ignored_rows, read_targets
from accviz._inputs.columns.groups import read_groups
from accviz._inputs.containers import read_array, unwrap
from accviz._inputs.estimators import responses as estimators
from accviz._inputs.estimators.fitting import fit_a_copy, is_frozen, refuse_trained_network
from accviz._inputs.estimators.fold_scores import score_fold
from accviz._inputs.estimators.responses import Response
from accviz._inputs.estimators.splitters import TrainTestSplit, split_rows
from accviz._inputs.estimators.wrappers import model_name, own_positive_class
from accviz._inputs.labels.class_order import settle_classes
from accviz._inputs.labels.codes import Labels, check_not_identifiers
from accviz._inputs.numeric import as_indicators, check_weights, combine_weights, read_numbers
from accviz._inputs.scores import with_every_class
from accviz._inputs.shapes.label_sets import as_matrices

# Seconds of fitting before a progress bar appears.
PROGRESS_DELAY = 2.0

# Gives metrics by name, from the truth, predictions, scores and weights of one side of a fold.


@dataclass(frozen=True)
class Plan:
    """How `Report.from_cv` splits, fits and scores."""

    cv: Any
    random_state: Any
    n_jobs: int | None
    response_method: str


@dataclass(frozen=True)
class _Known:
    y: Array
    y_to_fit: Array  # the same in the user's own type of number, which a network may need
    weights: Tally
    complete: Mask  # the rows with a label and a weight; `y` means nothing in the others
    dropped: int
    ignored: int


@dataclass(frozen=True)
class _Fold:
    response: Response
    scores: dict[str, float]


def cross_validate(estimator: Any, X: Any, plan: Plan, arguments: Arguments) -> Dataset:
    """Fit a copy of the estimator on each fold, and pool the out-of-fold predictions."""
    from sklearn.utils import indexable
    from sklearn.utils.parallel import Parallel, delayed
    from tqdm.auto import tqdm

    estimators.check_classifier(estimator, will_be_fitted=True)
    refuse_trained_network(estimator)
    estimators.check_same_rows(X, arguments.y_true)
    _check_plan(estimator, plan)
    given = read_array(arguments.y_true, "y").values
    is_numeric = isinstance(given, np.ndarray) and not sparse.issparse(arguments.y_true)
    number_type = given.dtype if is_numeric and given.dtype.kind in "biuf" else None
    arguments = _without_sets(arguments)
    known = _read_known(arguments, number_type)
    y, weights = known.y, known.weights
    cure = "Pass a table or a list."
    with estimators.explaining_failure(estimator, "be given folds of X", lambda _: cure):
        (rows,) = indexable(X)
    splits = split_rows(rows, y, known.complete, plan.cv, arguments.groups, plan.random_state)

    plan = replace(
        plan,
        response_method=estimators.method_for(estimator, plan.response_method, arguments),
        cv=None,
    )
    groups = None if arguments.groups is None else read_groups(arguments.groups).codes
    of_labels = Arguments(
        y[known.complete], classes=arguments.classes, pos_label=arguments.pos_label
    )
    fits = Parallel(n_jobs=plan.n_jobs, return_as="generator")(
        delayed(_fit_fold)(estimator, rows, known, groups, split, plan, of_labels)
        for split in splits
    )
    folds = list(tqdm(fits, "Fitting folds", len(splits), leave=False, delay=PROGRESS_DELAY))

    tested = np.concatenate([test for _, test in splits])
    order = np.argsort(tested, kind="stable")
    origin = Origin(
        model=model_name(estimator),
        folds=pd.DataFrame([fold.scores for fold in folds]).rename_axis("fold"),
        fold_sizes=Tally.stack([weights[test].sum() for _, test in splits]),
        dropped=known.dropped,
        given=known.dropped + round(float(weights.rows[known.complete].sum())),
        is_pooled=True,
        splits_groups=groups is not None and _splits_groups(groups, splits),
        ignored=known.ignored,
        is_frozen=is_frozen(estimator),
    )
    pooled = _pool([fold.response for fold in folds], order)
    source = Source(origin, models_positive=own_positive_class(estimator), tested=tested[order])
    return estimators.assemble_response(pooled, X, arguments, source)


def _splits_groups(codes: Integers, splits: list[TrainTestSplit]) -> bool:
    return any(np.isin(codes[test], codes[train]).any() for train, test in splits)


def _check_plan(estimator: Any, plan: Plan) -> None:
    check_choice("response_method", plan.response_method, estimators.RESPONSE_METHODS)
    if not hasattr(estimator, "fit"):
        raise InputError(
            "estimator",
            f"({model_name(estimator)}) has no fit method, so it cannot be cross-validated.",
            "Use Report.from_estimator.",
        )
    if plan.n_jobs is not None and not (isinstance(plan.n_jobs, numbers.Integral) and plan.n_jobs):
        raise InputError(
            "n_jobs", f"is {plan.n_jobs!r}.", "Pass a number of processes, or -1 for all."
        )


def _without_sets(arguments: Arguments) -> Arguments:
    """Give sets of labels a column each, which is what a model is fitted on."""
    y = read_array(arguments.y_true, "y")
    if not isinstance(y.first, Set):
        return arguments
    matrix = as_matrices({"y_true": y}, class_options(arguments))["y_true"]
    index = arguments.y_true.index if isinstance(arguments.y_true, pd.Series) else None
    table = pd.DataFrame(np.asarray(matrix.values, np.float32), index, list(matrix.columns or ()))
    return replace(arguments, y_true=table, task="multilabel")


def _read_known(arguments: Arguments, number_type: Any) -> _Known:
    """Check labels, weights and options before any time is spent on fitting."""
    check_choices(arguments)
    options = class_options(arguments)
    target = read_targets(arguments.y_true, "y", options.declared)
    given = {
        name: read_numbers(unwrap(container, name))
        for name in ("sample_weight", "counts")
        if (container := getattr(arguments, name)) is not None
    }
    check_lengths({"y": target, **given})
    ignored = ignored_rows(target, options.ignored)
    others = np.flatnonzero(~ignored)
    incomplete = incomplete_rows(
        [each.take(others) for each in (target, *given.values())], arguments.missing
    )
    complete = ~ignored
    complete[others] = True if incomplete is None else ~incomplete
    for column in given.values():
        check_weights(column.take(np.flatnonzero(complete)))

    if isinstance(target, Labels):
        if options.declared is None:
            check_not_identifiers(target, len(target))
        settle_classes([target.take(np.flatnonzero(complete))], None, options)
        y = label_array(target.values)[target.codes]
    else:
        as_indicators(target.take(np.flatnonzero(complete)))
        y = (target.values == 1).astype(int)
    values = {name: column.values for name, column in given.items()}
    weights = combine_weights(values.get("sample_weight"), values.get("counts"))
    dropped, n_ignored = (
        rows_in(rows, values.get("counts")) for rows in (~complete & ~ignored, ignored)
    )
    y_to_fit = y if number_type is None else y.astype(number_type)
    weights = weights or Tally.of_rows(np.ones(len(y)))
    return _Known(y, y_to_fit, weights, complete, dropped, n_ignored)


def _fit_fold(
    estimator: Any,
    X: Any,
    known: _Known,
    groups: Integers | None,
    split: TrainTestSplit,
    plan: Plan,
    of_labels: Arguments,
) -> _Fold:
    from sklearn.utils import _safe_indexing

    (train, test), y, method = split, known.y, plan.response_method
    tags = estimators.sklearn_tags(estimator)
    is_kernel = tags is not None and tags.input_tags.pairwise

    def part(rows: Integers) -> Any:
        taken = _safe_indexing(X, rows)
        return _safe_indexing(taken, train, axis=1) if is_kernel else taken

    of_train = None if groups is None else groups[train]
    model = fit_a_copy(estimator, part(train), known.y_to_fit[train], of_train)
    estimators.check_classifier(model)
    trained_on = tuple(sorted(pd.unique(y[train]).tolist())) if y.ndim == 1 else None
    scores: dict[str, float] = {}
    responses = {}
    for side, rows in (("test", test), ("train", train)):
        response = estimators.respond(model, part(rows), method, trained_on)
        response = estimators.in_true_labels(response, of_labels)
        responses[side] = ranking = response
        # As scikit-learn's own scorer does: probabilities can tie where margins do not.
        has_both = response.method == "predict_proba" and hasattr(model, "decision_function")
        if has_both and method == "auto" and len(response.fitted or ()) == 2:
            ranking = estimators.respond(model, part(rows), "decision_function", trained_on)
        values = score_fold(y[rows], response.predicted, ranking, known.weights.weight[rows])
        for name, value in values.items():
            scores[f"{side}_{name}"] = value
    return _Fold(responses["test"], scores)


def _pool(responses: list[Response], order: Integers) -> Response:
    """Join the folds' answers. A fold that never saw a class gives it the lowest score."""
    predicted = np.concatenate([each.predicted for each in responses])[order]
    fitted = tuple(sorted({label for each in responses for label in each.fitted or ()})) or None
    method, outliers = responses[0].method, responses[0].outliers
    if outliers is not None and method is not None:  # the outliers' column has to stay the first
        scores = np.concatenate([np.asarray(each.scores) for each in responses])[order]
        return replace(responses[0], predicted=predicted, scores=scores)
    blocks = []
    for each in responses:
        if each.scores is None or method is None or each.method != method:
            return Response(predicted, fitted=fitted)
        block = each.scores
        if fitted is not None and each.fitted is not None:
            kind = estimators.KIND_OF_METHOD[method]
            block, labels = with_every_class(block, each.fitted, fitted, kind)
            block = block[:, sorted(range(len(labels)), key=labels.__getitem__)]
        blocks.append(block)
    return Response(predicted, np.concatenate(blocks)[order], method, fitted)
