"""Turn the arguments of a report into a `Dataset`. Every constructor ends here."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers
from accviz._errors import InputError, check_choice
from accviz._inputs import alignment, indicators
from accviz._inputs.classes import (
    ClassOptions,
    ColumnLayout,
    LabelList,
    read_declared,
    settle_classes,
)
from accviz._inputs.column_names import match_names
from accviz._inputs.containers import unwrap
from accviz._inputs.dataset import Classes, Dataset, Origin, Rows, Scores, TaskName
from accviz._inputs.features import read_features
from accviz._inputs.groups import Groups, read_groups
from accviz._inputs.labels import Labels, check_not_identifiers, read_labels
from accviz._inputs.numeric import (
    Numbers,
    as_indicators,
    check_weights,
    combine_weights,
    read_numbers,
)
from accviz._inputs.prevalence import at_prevalence, check_prevalence
from accviz._inputs.scores import SCORE_KINDS, class_scores, independent_scores
from accviz._inputs.subgroups import read_by


@dataclass(frozen=True)
class Arguments:
    """The arguments of `Report` that describe the data, not yet checked."""

    y_true: Any
    y_pred: Any = None
    y_score: Any = None
    sample_weight: Any = None
    counts: Any = None
    features: Any = None
    classes: Any = None
    pos_label: Any = None
    class_names: Any = None
    score_kind: str = "auto"
    missing: str = "raise"
    title: Any = None
    groups: Any = None
    by: Any = None
    prevalence: Any = None


@dataclass(frozen=True)
class Source:
    """What a constructor knows beyond those arguments."""

    origin: Origin = field(default_factory=Origin)
    fitted: LabelList | None = None  # an estimator's classes_, which its score columns follow
    implied: LabelList | None = None  # classes that exist, with rows or without
    table: pd.DataFrame | None = None  # features that are already read
    indexes: Mapping[str, pd.Index] = field(default_factory=dict)  # of other arguments, as X
    tested: Integers | None = None  # the row that each prediction is for, after a splitter
    has_rows: bool = True


@dataclass(frozen=True)
class _Outcomes:
    task: TaskName
    classes: Classes
    true: Array
    predicted: Array | None
    scores: Scores | None


def assemble(arguments: Arguments, source: Source | None = None) -> Dataset:
    """Check, copy and encode everything, once."""
    source = source or Source()
    check_options(arguments)
    options = replace(class_options(arguments), implied=source.implied, fitted=source.fitted)
    columns = _read_columns(arguments, options)
    table = source.table if arguments.features is None else read_features(arguments.features)
    _check_lengths(columns, table, source)
    indexes = {**alignment.pandas_indexes(vars(arguments)), **source.indexes}
    rows = Rows(alignment.user_index(indexes, len(columns["y_true"])), table)

    if source.tested is not None:
        of_rows = {name: column for name, column in columns.items() if name not in _PREDICTIONS}
        of_rows, rows = _take(of_rows, rows, source.tested)
        columns |= of_rows
    kept, dropped = _rows_to_keep(columns, arguments.missing)
    if kept is not None:
        columns, rows = _take(columns, rows, kept)

    sample_weight, counts = _weights(columns, "sample_weight"), _weights(columns, "counts")
    most_tests = 1
    if source.tested is not None:
        tests = np.bincount(source.tested)[source.tested if kept is None else source.tested[kept]]
        most_tests = int(tests.max())
        if most_tests > 1:  # a row is one piece of evidence, however often it is tested
            counts = (1.0 if counts is None else counts.astype(np.float64)) / tests

    n_rows = len(rows.index) if counts is None else float(counts.sum(dtype=np.float64))
    outcomes = _read_outcomes(columns, options, arguments.score_kind, n_rows)
    groups = columns.get("groups")
    origin = replace(
        source.origin,
        title=None if arguments.title is None else str(arguments.title),
        most_tests=most_tests,
        dropped=source.origin.dropped + dropped,
        misaligned=alignment.misaligned_pair(indexes),
        score_columns=_score_columns(columns, outcomes.classes),
    )
    weights = combine_weights(sample_weight, counts)
    dataset = Dataset(
        **vars(outcomes),
        weights=weights,
        rows=rows if source.has_rows else None,
        origin=origin,
        groups=groups.codes if isinstance(groups, Groups) else None,
        subgroups=() if arguments.by is None else read_by(arguments.by, rows, weights),
    )
    return at_prevalence(dataset, arguments.prevalence)


def check_options(arguments: Arguments) -> None:
    """Check what can be checked without reading any data."""
    check_choices(arguments)
    if hasattr(type(arguments.y_true), "predict") or hasattr(type(arguments.y_true), "fit"):
        raise InputError("y_true is a model. Use Report.from_estimator(model, X, y).")
    if arguments.y_pred is None and arguments.y_score is None:
        raise InputError(
            "There is nothing to judge. Pass predicted labels as y_pred, or scores as y_score=."
        )


def check_choices(arguments: Arguments) -> None:
    """Check the options that take one of a few words, or one number."""
    if arguments.prevalence is not None:
        check_prevalence(arguments.prevalence)
    check_choice("score_kind", arguments.score_kind, SCORE_KINDS)
    check_choice("missing", arguments.missing, alignment.MISSING_CHOICES)


def class_options(arguments: Arguments) -> ClassOptions:
    """Gather what the user has said about the classes."""
    declared = read_declared(arguments.classes)
    return ClassOptions(declared, arguments.pos_label, arguments.class_names)


def read_targets(container: object, argument: str, declared: LabelList | None) -> Labels | Numbers:
    """Read truth or predictions: a column of labels, or a matrix of 0 and 1."""
    column = unwrap(container, argument)
    if not column.is_matrix:
        return read_labels(column, declared or ())
    if len(column.values) and isinstance(column.values[0][0], str):
        raise InputError(
            f"{argument} has several columns of text. Pass one label a row, or for a multilabel "
            "task a matrix of 0 and 1, such as MultiLabelBinarizer gives."
        )
    return read_numbers(column)


_PREDICTIONS = ("y_pred", "y_score")
_Columns = dict[str, Labels | Numbers | Groups]


def _read_columns(arguments: Arguments, options: ClassOptions) -> _Columns:
    columns: _Columns = {"y_true": read_targets(arguments.y_true, "y_true", options.declared)}
    if arguments.y_pred is not None:
        columns["y_pred"] = read_targets(arguments.y_pred, "y_pred", options.declared)
    for name in ("y_score", "sample_weight", "counts"):
        if (container := getattr(arguments, name)) is not None:
            columns[name] = read_numbers(unwrap(container, name))
    if arguments.groups is not None:
        columns["groups"] = read_groups(arguments.groups)
    return columns


def _check_lengths(columns: _Columns, table: pd.DataFrame | None, source: Source) -> None:
    sized: dict[str, Sized] = {
        name: column
        for name, column in columns.items()
        if source.tested is None or name not in _PREDICTIONS
    }
    alignment.check_lengths(sized if table is None else {**sized, "features": table})


def _rows_to_keep(columns: _Columns, missing: str) -> tuple[Integers | None, int]:
    """Give the rows that count, or None for all, and how many were dropped for gaps."""
    incomplete = alignment.incomplete_rows(columns.values(), missing)
    counts = columns.get("counts")
    if not isinstance(counts, Numbers) or counts.values.ndim > 1:
        if incomplete is None:
            return None, 0
        return np.flatnonzero(~incomplete), int(incomplete.sum())
    if incomplete is None:
        incomplete = np.zeros(len(counts), bool)
    dropped = alignment.rows_in(incomplete, counts.values)
    # A row repeated no times is not there. If that is every row, `check_weights` says so.
    keep = ~incomplete & (counts.values != 0)
    if keep.all():
        return None, 0
    return np.flatnonzero(keep if keep.any() else ~incomplete), dropped


def _take(columns: _Columns, rows: Rows, kept: Integers) -> tuple[_Columns, Rows]:
    features = None if rows.features is None else rows.features.iloc[kept]
    taken = {name: column.take(kept) for name, column in columns.items()}
    places = kept if rows.places is None else rows.places[kept]
    return taken, Rows(rows.index[kept], features, places, rows.n_given or len(rows.index))


def _score_columns(columns: _Columns, classes: Classes) -> Literal["by classes", "fixed"] | None:
    scores = columns.get("y_score")
    if not isinstance(scores, Numbers) or scores.values.ndim == 1:
        return None
    is_one_hot = any(isinstance(columns.get(name), Numbers) for name in ("y_true", "y_pred"))
    is_named = scores.columns and match_names(scores.columns, classes.labels, classes.names)
    return "fixed" if is_one_hot or is_named else "by classes"


def _weights(columns: _Columns, name: str) -> Array | None:
    column = columns.get(name)
    if not isinstance(column, Numbers):
        return None
    check_weights(column)
    return column.values


def _read_outcomes(
    columns: _Columns, options: ClassOptions, score_kind: str, n_rows: float
) -> _Outcomes:
    true, predicted, scores = columns["y_true"], columns.get("y_pred"), columns.get("y_score")
    assert not isinstance(true, Groups)
    assert not isinstance(predicted, Groups)
    assert scores is None or isinstance(scores, Numbers)
    if isinstance(true, Numbers):
        of_columns = indicators.labels_of_columns(true, options.declared)
        if indicators.is_multilabel(true, predicted, scores):
            return _multilabel(true, predicted, scores, of_columns, options, score_kind)
        true = indicators.one_hot_labels(true, of_columns)
        options = replace(options, implied=of_columns)
    return _single_label(true, predicted, scores, options, score_kind, n_rows)


def _multilabel(
    true: Numbers,
    predicted: Labels | Numbers | None,
    scores: Numbers | None,
    of_columns: LabelList,
    options: ClassOptions,
    score_kind: str,
) -> _Outcomes:
    classes = indicators.multilabel_classes(of_columns, options)

    def arranged(matrix: Labels | Numbers) -> Array:
        return indicators.in_label_order(matrix, of_columns, classes.labels)

    def marks(matrix: Labels | Numbers) -> Array:
        return as_indicators(Numbers(matrix.argument, arranged(matrix)))

    return _Outcomes(
        "multilabel",
        classes,
        marks(replace(true, columns=None)),
        None if predicted is None else marks(predicted),
        None if scores is None else independent_scores(arranged(scores), score_kind),
    )


def _single_label(
    true: Labels,
    predicted: Labels | Numbers | None,
    given: Numbers | None,
    options: ClassOptions,
    score_kind: str,
    n_rows: float,
) -> _Outcomes:
    if isinstance(predicted, Numbers):
        as_indicators(predicted)
        marked = settle_classes([true], _shape(predicted), options)
        predicted = indicators.one_hot_labels(predicted, marked.columns)
        options = replace(options, implied=options.implied or marked.columns)

    seen = [true] if predicted is None else [true, predicted]
    has_class_columns = given is not None and given.values.ndim == 2
    if not (options.declared or options.implied or has_class_columns):
        for labels_seen in seen:
            check_not_identifiers(labels_seen, n_rows)
    classes = settle_classes(seen, None if given is None else _shape(given), options)
    codes = None if predicted is None else predicted.recode(classes.labels)

    scores = None
    if given is not None and has_class_columns:
        scores, codes = class_scores(given.values, classes, codes, score_kind)
    elif given is not None:
        scores = independent_scores(given.values, score_kind)
    task: TaskName = "multiclass" if classes.positive is None else "binary"
    return _Outcomes(task, classes, true.recode(classes.labels), codes, scores)


def _shape(numbers: Numbers) -> ColumnLayout:
    return ColumnLayout(numbers.argument, numbers.values[0].size, numbers.columns)
