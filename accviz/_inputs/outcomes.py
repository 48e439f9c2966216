"""Settle the task, and encode the truth, the predictions and the scores."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset, ScoreKind
from accviz._errors import InputError, listing
from accviz._inputs.labels import indicators
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.class_order import ColumnLayout, names_to_labels, settle_classes
from accviz._inputs.labels.codes import Labels, check_not_identifiers
from accviz._inputs.labels.column_names import match_names
from accviz._inputs.labels.label_hints import hint_on_labels
from accviz._inputs.labels.positive_class import has_one_as_positive
from accviz._inputs.labels.stray_answers import find_stray_answers
from accviz._inputs.numeric import Numbers, as_indicators
from accviz._inputs.scores import (
    are_top_probabilities,
    class_scores,
    complement,
    from_logits,
    independent_scores,
    logit_confidence_error,
    positive_probability,
    settle_kind,
)


def read_outcomes(
    columns: Mapping[str, Any],
    options: ClassOptions,
    score_kind: str,
    task: str | None,
    counts: Array | None,
) -> Dataset:
    """Return a dataset with only its task, classes, truth, predictions and scores filled in.

    `columns` holds the arguments by name, with no gaps. `task` is the one that the user asked
    for, if any, and `counts` says how many rows each row stands for.
    """
    true, predicted = columns["y_true"], columns.get("y_pred")
    scores, confidence = columns.get("y_score"), columns.get("confidence")

    is_multilabel = indicators.is_multilabel(true, predicted, scores, task)
    if score_kind == "logit" and scores is not None:
        scores = replace(scores, values=from_logits(scores.values, not is_multilabel))
        score_kind = "probability"

    if isinstance(true, Numbers):
        column_labels = indicators.labels_of_columns(true, options.declared)
        if is_multilabel and confidence is not None:
            raise InputError(
                "confidence",
                "is one number per row, and a multilabel task needs a score for every label.",
                "Pass those scores as y_score=. A Hugging Face pipeline gives them with "
                "top_k=None.",
            )
        if is_multilabel:
            return _multilabel(true, predicted, scores, column_labels, options, score_kind)
        true = indicators.one_hot_labels(true, column_labels)
        options = replace(options, implied=column_labels)
    if isinstance(predicted, Numbers):  # one-hot rows
        as_indicators(predicted)
        column_labels = settle_classes([true], _layout(predicted), options).columns
        predicted = indicators.one_hot_labels(predicted, column_labels)
        options = replace(options, implied=options.implied or column_labels)
    layout = None if scores is None else _layout(scores)
    dataset = encode_labels(true, predicted, layout, options, counts)
    if scores is not None:
        dataset = _with_scores(dataset, scores.values, score_kind)
    check_task(task, dataset.classes)
    return dataset if confidence is None else _with_confidence(dataset, confidence, score_kind)


def encode_labels(
    true: Labels,
    predicted: Labels | None,
    score_layout: ColumnLayout | None,
    options: ClassOptions,
    counts: Array | None,
) -> Dataset:
    """Settle the classes of a task with one label a row, and return a dataset of the labels.

    Of any scores, this needs only `score_layout`: the number and the names of their columns. So
    it serves both rows in memory and the pairs of labels that a lazy engine has counted.
    """
    if predicted is not None:
        predicted = names_to_labels(predicted, options.class_names, options.declared or true.values)

    # Every score belongs to a class, so with scores every prediction has to be a class.
    off_list = () if predicted is None or score_layout else _outside_declared(predicted, options)
    seen = [true] if predicted is None or off_list else [true, predicted]
    if not (options.declared or options.implied or (score_layout and score_layout.width > 1)):
        n_rows = len(true) if counts is None else float(counts.sum(dtype=np.float64))
        for labels in seen:
            check_not_identifiers(labels, n_rows)
    if predicted is not None and not (score_layout or options.declared or options.fitted):
        off_list = _stray_answers(true, predicted, options, counts)
        if off_list:
            listed = predicted.take(~predicted.among(off_list))
            seen = [true, listed] if len(listed) else [true]
    classes = replace(settle_classes(seen, score_layout, options, counts), off_list=off_list)
    return Dataset(
        task="multiclass" if classes.positive is None else "binary",
        classes=classes,
        true=true.recode(classes.labels),
        predicted=None if predicted is None else predicted.recode(classes.labels + off_list),
        scores=None,
        weights=None,
        rows=None,
    )


def check_task(task: str | None, classes: Classes) -> None:
    """Refuse `task="binary"` where there are more than two classes."""
    if task == "binary" and len(classes) > 2:
        raise InputError(
            "task",
            f"is 'binary', but there are {len(classes):,} classes: {listing(classes.labels)}.",
            hint_on_labels(classes.labels),
            'Pass task="multiclass", or list the two in classes=.',
        )


def confidence_gives_probability(confidence: Floats, kind: ScoreKind, classes: Classes) -> bool:
    """Return whether the positive class's probability can be recovered from these confidences.

    That takes two classes, no prediction outside them, and probabilities from 0.5 to 1.
    """
    is_binary = classes.positive is not None and not classes.off_list
    return is_binary and kind == "probability" and are_top_probabilities(confidence)


def names_match_classes(names: tuple[Hashable, ...] | None, classes: Classes) -> bool:
    """Return whether the names of the columns of scores say which class each is for."""
    return bool(match_names(names, classes.labels, classes.names))


def read_sigmoid_records(
    columns: dict[str, Any], options: ClassOptions, counts: Array | None
) -> tuple[dict[str, Any], ClassOptions]:
    """Turn the records of a model with one sigmoid output into a column of scores.

    Such records all name the same one of two classes, and some score is under 0.5. So their score
    is that class's probability, and their label is not a prediction. Any other records leave
    `columns` and `options` unchanged.
    """
    true, predicted, values = columns["y_true"], columns["y_pred"], columns["confidence"].values
    is_probability = settle_kind("auto", values) == "probability"
    if not (isinstance(true, Labels) and len(predicted.values) == 1 and is_probability):
        return columns, options
    labels = options.declared or true.values
    (label,) = names_to_labels(predicted, options.class_names, labels).values
    if are_top_probabilities(values) or len(labels) != 2 or label not in labels:
        return columns, options
    if not has_one_as_positive(labels):  # it names its class, as a column of scores may
        options = replace(options, estimator_pos_label=label)
    classes = settle_classes([true], None, options, counts)
    scores = Numbers("y_score", values if label == classes.pos_label else complement(values))
    others = {name: columns[name] for name in columns if name not in ("y_pred", "confidence")}
    return others | {"y_score": scores}, replace(options, pos_label=classes.pos_label)


def _multilabel(
    true: Numbers,
    predicted: Labels | Numbers | None,
    scores: Numbers | None,
    column_labels: LabelList,
    options: ClassOptions,
    score_kind: str,
) -> Dataset:
    classes = indicators.multilabel_classes(column_labels, options)

    def in_order(matrix: Labels | Numbers) -> Array:
        return indicators.in_label_order(matrix, column_labels, classes)

    def as_mask(matrix: Labels | Numbers) -> Array:
        return as_indicators(Numbers(matrix.argument, in_order(matrix)))

    return Dataset(
        task="multilabel",
        classes=classes,
        true=as_mask(replace(true, columns=None)),
        predicted=None if predicted is None else as_mask(predicted),
        scores=None if scores is None else independent_scores(in_order(scores), score_kind),
        weights=None,
        rows=None,
    )


def _with_scores(dataset: Dataset, values: Floats, score_kind: str) -> Dataset:
    """Add a single column of scores, or a matrix with a column for each class."""
    if values.ndim == 1:
        return replace(dataset, scores=independent_scores(values, score_kind))
    scores, predicted = class_scores(values, dataset.classes, dataset.predicted, score_kind)
    return replace(dataset, scores=scores, predicted=predicted)


def _outside_declared(predicted: Labels, options: ClassOptions) -> LabelList:
    """Return the predicted labels that `classes=` does not list.

    Return none if the predictions and the classes differ in type, which is refused later.
    """
    declared = set(options.declared or ())
    types = {isinstance(label, str) for label in predicted.values}
    if not any(isinstance(label, str) in types for label in declared):
        return ()
    return tuple(sorted(set(predicted.values) - declared, key=str))


def _stray_answers(
    true: Labels, predicted: Labels, options: ClassOptions, counts: Array | None
) -> LabelList:
    """Return the predicted texts that do not look like classes, where `classes=` is not given."""
    known = {*true.values, *(options.implied or ()), *options.ignored}
    texts = {label for label in predicted.values if isinstance(label, str)}
    if not all(isinstance(label, str) for label in true.values):
        # Where the model answers by the names of numbered classes, any other text is a stray.
        has_names = options.class_names is not None and len(texts) < len(predicted.values)
        return tuple(sorted(texts)) if has_names else ()
    if len(texts) < len(predicted.values) or texts <= known:
        return ()
    strays = find_stray_answers(true.rows_by_label(counts), predicted.rows_by_label(counts))
    return tuple(sorted(set(strays) - known, key=str))


def _with_confidence(dataset: Dataset, confidence: Numbers, score_kind: str) -> Dataset:
    """Add the scores: a binary task's probabilities, or else confidences for a confidence floor."""
    values, classes = confidence.values, dataset.classes
    if values.ndim > 1:
        raise InputError(
            "confidence",
            f"has {values.shape[1]} columns.",
            "Pass one number per row, or pass a score for each class as y_score=.",
        )
    if score_kind == "logit":  # the confidence came from records, so `check_options` missed it
        raise logit_confidence_error()
    scores = independent_scores(values, score_kind, "confidence")
    if confidence_gives_probability(values, scores.kind, classes):
        recovered = positive_probability(values, np.asarray(dataset.predicted == classes.positive))
        return replace(dataset, scores=replace(scores, values=recovered))
    return replace(dataset, task="multiclass", scores=scores)


def _layout(numbers: Numbers) -> ColumnLayout:
    return ColumnLayout(numbers.argument, numbers.values[0].size, numbers.columns)
