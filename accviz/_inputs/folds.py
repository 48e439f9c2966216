"""Cross-validate a classifier, and pool what it says about the rows that it did not train on."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers, Mask
from accviz._errors import InputError, check_choice
from accviz._inputs import estimators
from accviz._inputs.alignment import check_lengths, incomplete_rows, rows_in
from accviz._inputs.assemble import Arguments, Source, check_choices, class_options, read_targets
from accviz._inputs.classes import settle_classes
from accviz._inputs.containers import unwrap
from accviz._inputs.dataset import Dataset, Origin, label_array
from accviz._inputs.estimators import Response
from accviz._inputs.groups import read_groups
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
    known = _read_known(arguments)
    y, weights = known.y, known.weights
    with estimators.explaining_failure(estimator, "be given folds of X", "Pass a table or a list."):
        (rows,) = indexable(X)
    splits = split_rows(rows, y, known.complete, plan.cv, arguments.groups, plan.random_state)

    fits = Parallel(n_jobs=plan.n_jobs, return_as="generator")(
        delayed(_fit_fold)(
            estimator, rows, y, weights.weight, split, plan.response_method, plan.score
        )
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
        splits_groups=arguments.groups is not None and _splits_groups(arguments.groups, splits),
    )
    pooled = _pool([fold.response for fold in folds], order)
    source = Source(origin, tested=tested[order])
    return estimators.assemble_response(pooled, X, arguments, source)


def _splits_groups(groups: Any, splits: list[Split]) -> bool:
    codes = read_groups(groups).codes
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
    incomplete = incomplete_rows([target, *given.values()], arguments.missing)
    complete = np.ones(len(target), bool) if incomplete is None else ~incomplete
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
    dropped = rows_in(~complete, values.get("counts"))
    return _Known(y, weights or Tally.of_rows(np.ones(len(y))), complete, dropped)


def _fit_fold(
    estimator: Any, X: Any, y: Array, weight: Array, split: Split, method: str, score: FoldScorer
) -> _Fold:
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing

    train, test = split
    tags = estimators.sklearn_tags(estimator)
    is_kernel = tags is not None and tags.input_tags.pairwise

    def part(rows: Integers) -> Any:
        taken = _safe_indexing(X, rows)
        return _safe_indexing(taken, train, axis=1) if is_kernel else taken

    with estimators.explaining_failure(estimator, "be fitted on a fold", "Check X, y and cv."):
        model = clone(estimator, safe=False)
        model.fit(part(train), y[train])
    trained_on = tuple(sorted(pd.unique(y[train]).tolist())) if y.ndim == 1 else None
    scores: dict[str, float] = {}
    responses = {}
    for side, rows in (("test", test), ("train", train)):
        response = estimators.respond(model, part(rows), method, trained_on)
        responses[side] = ranking = response
        # As scikit-learn's own scorer does: probabilities can tie where margins do not.
        has_both = response.method == "predict_proba" and hasattr(model, "decision_function")
        if has_both and method == "auto" and len(response.fitted or ()) == 2:
            ranking = estimators.respond(model, part(rows), "decision_function", trained_on)
        for name, value in score(y[rows], response.predicted, ranking, weight[rows]).items():
            scores[f"{side}_{name}"] = value
    return _Fold(responses["test"], scores)


def _pool(responses: list[Response], order: Integers) -> Response:
    """Join the folds' answers. A fold that never saw a class gives it the lowest score."""
    predicted = np.concatenate([each.predicted for each in responses])[order]
    fitted = tuple(sorted({label for each in responses for label in each.fitted or ()})) or None
    method = responses[0].method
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
