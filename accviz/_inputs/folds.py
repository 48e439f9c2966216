"""Cross-validate a classifier, and pool what it says about the rows that it did not train on."""

import numbers
from collections.abc import Callable, Set
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers, Mask
from accviz._errors import InputError, check_choice
from accviz._inputs import estimators
from accviz._inputs.alignment import check_lengths, incomplete_rows, rows_in
from accviz._inputs.arguments import Arguments, check_choices, class_options
from accviz._inputs.assemble import Source, ignored_rows, read_targets
from accviz._inputs.classes import settle_classes
from accviz._inputs.containers import read_array, unwrap
from accviz._inputs.dataset import Dataset, Origin, label_array
from accviz._inputs.estimators import Response
from accviz._inputs.groups import read_groups
from accviz._inputs.label_sets import as_matrices
from accviz._inputs.labels import Labels, check_not_identifiers
from accviz._inputs.numeric import as_indicators, check_weights, combine_weights, read_numbers
from accviz._inputs.scores import with_every_class
from accviz._inputs.splits import Split, split_rows
from accviz._tally import Tally

# Seconds of fitting before a progress bar appears.
PROGRESS_DELAY = 2.0

# Gives metrics by name, from the truth, predictions, scores and weights of one side of a fold.
FoldScorer = Callable[[Array, Array, Response, Array], dict[str, float]]


@dataclass(frozen=True)
class Plan:
    """How `Report.from_cv` splits, fits and scores."""

    cv: Any
    random_state: Any
    n_jobs: int | None
    response_method: str
    score: FoldScorer


@dataclass(frozen=True)
class _Known:
    y: Array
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

    estimators.check_classifier(estimator)
    estimators.check_same_rows(X, arguments.y_true)
    _check_plan(estimator, plan)
    arguments = _without_sets(arguments)
    known = _read_known(arguments)
    y, weights = known.y, known.weights
    with estimators.explaining_failure(estimator, "be given folds of X", "Pass a table or a list."):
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
        model=estimators.model_name(estimator),
        folds=pd.DataFrame([fold.scores for fold in folds]).rename_axis("fold"),
        fold_sizes=Tally.stack([weights[test].sum() for _, test in splits]),
        dropped=known.dropped,
        given=known.dropped + round(float(weights.rows[known.complete].sum())),
        is_pooled=True,
        splits_groups=groups is not None and _splits_groups(groups, splits),
        ignored=known.ignored,
        is_frozen=_is_frozen(estimator),
    )
    pooled = _pool([fold.response for fold in folds], order)
    source = Source(origin, tested=tested[order])
    return estimators.assemble_response(pooled, X, arguments, source)


def _is_frozen(estimator: Any) -> bool:
    """Tell whether the model, or any that predicts inside it, keeps its training when fitted."""
    from sklearn.frozen import FrozenEstimator

    inner = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    return any(
        isinstance(m, FrozenEstimator) and hasattr(m, "predict") for m in (estimator, *inner)
    )


def _splits_groups(codes: Integers, splits: list[Split]) -> bool:
    return any(np.isin(codes[test], codes[train]).any() for train, test in splits)


def _check_plan(estimator: Any, plan: Plan) -> None:
    check_choice("response_method", plan.response_method, estimators.RESPONSE_METHODS)
    if not hasattr(estimator, "fit"):
        raise InputError(
            f"estimator ({estimators.model_name(estimator)}) has no fit method, so it cannot be "
            "cross-validated. Use Report.from_estimator."
        )
    if plan.n_jobs is not None and not (isinstance(plan.n_jobs, numbers.Integral) and plan.n_jobs):
        raise InputError(f"n_jobs is {plan.n_jobs!r}. Pass a number of processes, or -1 for all.")


def _without_sets(arguments: Arguments) -> Arguments:
    """Give sets of labels a column each, which is what a model is fitted on."""
    y = read_array(arguments.y_true, "y")
    if not isinstance(y.first, Set):
        return arguments
    matrix = as_matrices({"y_true": y}, class_options(arguments))["y_true"]
    index = arguments.y_true.index if isinstance(arguments.y_true, pd.Series) else None
    table = pd.DataFrame(np.asarray(matrix.values, np.float32), index, list(matrix.columns or ()))
    return replace(arguments, y_true=table, task="multilabel")


def _read_known(arguments: Arguments) -> _Known:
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
    return _Known(y, weights or Tally.of_rows(np.ones(len(y))), complete, dropped, n_ignored)


def _fit_fold(
    estimator: Any,
    X: Any,
    known: _Known,
    groups: Integers | None,
    split: Split,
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

    with estimators.explaining_failure(estimator, "be fitted on a fold", "Check X, y and cv."):
        model = _fresh_copy(estimator)
        extra = {"groups": groups[train]} if groups is not None and _takes_groups(model) else {}
        model.fit(part(train), y[train], **extra)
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
        values = plan.score(y[rows], response.predicted, ranking, known.weights.weight[rows])
        for name, value in values.items():
            scores[f"{side}_{name}"] = value
    return _Fold(responses["test"], scores)


def _fresh_copy(estimator: Any) -> Any:
    from sklearn.base import clone

    try:
        return clone(estimator, safe=False)
    except RuntimeError:  # it changes a setting that it is given, as CatBoost does cat_features
        return deepcopy(estimator)


def _takes_groups(model: Any) -> bool:
    """Tell whether the model splits its rows again by their groups, as a nested search does."""
    from sklearn import get_config
    from sklearn.utils.metadata_routing import get_routing_for_object

    if get_config()["enable_metadata_routing"]:
        return bool(get_routing_for_object(model).consumes("fit", ["groups"]))
    splitter = getattr(model, "cv", None)
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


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
