"""Settle the task, and encode the truth, the predictions and the scores."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from accviz._arrays import Array
from accviz._data.classes import Classes
from accviz._data.dataset import Scores, TaskName
from accviz._errors import InputError, listing
from accviz._inputs.labels import indicators
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.class_order import ColumnLayout, by_their_names, settle_classes
from accviz._inputs.labels.codes import Labels, check_not_identifiers
from accviz._inputs.labels.label_hints import hint_on_labels
from accviz._inputs.labels.positive_class import has_one_as_positive
from accviz._inputs.labels.stray_answers import find_stray_answers
from accviz._inputs.numeric import Numbers, as_indicators
from accviz._inputs.scores import (
    class_scores,
    complement,
    from_logits,
    independent_scores,
    is_of_the_likelier,
    no_logit_is_a_confidence,
    positive_probability,
    settle_kind,
)


@dataclass(frozen=True)
class Outcomes:
    """The fields of a `Dataset` that say what is true and what the model answered."""

    task: TaskName
    classes: Classes
    true: Array
    predicted: Array | None
    scores: Scores | None


def read_outcomes(
    columns: Mapping[str, object],
    options: ClassOptions,
    score_kind: str,
    task: str | None,
    counts: Array | None,
) -> Outcomes:
    """Encode columns that have no gaps. `task` is the user's word, if any."""
    true, predicted = columns["y_true"], columns.get("y_pred")
    scores, confidence = columns.get("y_score"), columns.get("confidence")
    assert isinstance(true, Labels | Numbers)
    assert isinstance(predicted, Labels | Numbers | None)
    assert isinstance(scores, Numbers | None)
    assert isinstance(confidence, Numbers | None)
    is_multilabel = indicators.is_multilabel(true, predicted, scores, task)
    if score_kind == "logit" and scores is not None:
        scores = replace(scores, values=from_logits(scores.values, not is_multilabel))
        score_kind = "probability"

    if isinstance(true, Numbers):
        of_columns = indicators.labels_of_columns(true, options.declared)
        if is_multilabel and confidence is not None:
            raise InputError(
                "confidence",
                "is one number a row, and a multilabel task needs a score for every label.",
                "Pass those as y_score=, as a pipeline gives them with top_k=None.",
            )
        if is_multilabel:
            return _multilabel(true, predicted, scores, of_columns, options, score_kind)
        true = indicators.one_hot_labels(true, of_columns)
        options = replace(options, implied=of_columns)
    found = _single_label(true, predicted, scores, options, score_kind, counts)
    if task == "binary" and len(labels := found.classes.labels) > 2:
        raise InputError(
            "task",
            f"is 'binary', but there are {len(labels):,} classes: {listing(labels)}.",
            hint_on_labels(labels),
            'Pass task="multiclass", or list the two in classes=.',
        )
    return found if confidence is None else _with_confidence(found, confidence, score_kind)


def with_one_output(
    columns: dict[str, Any], options: ClassOptions, counts: Array | None
) -> tuple[dict[str, Any], ClassOptions]:
    """Read records that all name one of two classes as that class's probability, where some is low.

    A pipeline with one sigmoid gives such records, and their label is no prediction.
    """
    true, predicted, values = columns["y_true"], columns["y_pred"], columns["confidence"].values
    is_probability = settle_kind("auto", values.min(), values.max()) == "probability"
    if not (isinstance(true, Labels) and len(predicted.values) == 1 and is_probability):
        return columns, options
    predicted = by_their_names(predicted, options.class_names, options.declared or true.values)
    (label,), labels = predicted.values, options.declared or true.values
    if is_of_the_likelier(values) or len(labels) != 2 or label not in labels:
        return columns, options
    if not has_one_as_positive(labels):  # it names its class, as a column of scores may
        options = replace(options, models_positive=label)
    classes = settle_classes([true], None, options, counts)
    scores = Numbers("y_score", values if label == classes.pos_label else complement(values))
    others = {name: own for name, own in columns.items() if name not in ("y_pred", "confidence")}
    return others | {"y_score": scores}, replace(options, pos_label=classes.pos_label)


def _multilabel(
    true: Numbers,
    predicted: Labels | Numbers | None,
    scores: Numbers | None,
    of_columns: LabelList,
    options: ClassOptions,
    score_kind: str,
) -> Outcomes:
    classes = indicators.multilabel_classes(of_columns, options)

    def arranged(matrix: Labels | Numbers) -> Array:
        return indicators.in_label_order(matrix, of_columns, classes)

    def marks(matrix: Labels | Numbers) -> Array:
        return as_indicators(Numbers(matrix.argument, arranged(matrix)))

    return Outcomes(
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
    counts: Array | None,
) -> Outcomes:
    if isinstance(predicted, Numbers):
        as_indicators(predicted)
        marked = settle_classes([true], _shape(predicted), options)
        predicted = indicators.one_hot_labels(predicted, marked.columns)
        options = replace(options, implied=options.implied or marked.columns)
    if predicted is not None:
        predicted = by_their_names(predicted, options.class_names, options.declared or true.values)

    # A score is of a class, so beside scores every prediction has to be one.
    off_list = () if predicted is None or given is not None else _off_list(predicted, options)
    seen = [true] if predicted is None or off_list else [true, predicted]
    has_class_columns = given is not None and given.values.ndim == 2
    if not (options.declared or options.implied or has_class_columns):
        n_rows = len(true) if counts is None else float(counts.sum(dtype=np.float64))
        for labels_seen in seen:
            check_not_identifiers(labels_seen, n_rows)
    if predicted is not None and given is None and not (options.declared or options.fitted):
        off_list = _stray_answers(true, predicted, options, counts)
        if off_list:
            seen = [true, predicted.take(np.flatnonzero(~predicted.among(off_list)))]
            seen = [labels for labels in seen if len(labels)]
    classes = settle_classes(seen, None if given is None else _shape(given), options, counts)
    classes = replace(classes, off_list=off_list)
    codes = None if predicted is None else predicted.recode(classes.labels + off_list)

    scores = None
    if given is not None and has_class_columns:
        scores, codes = class_scores(given.values, classes, codes, score_kind)
    elif given is not None:
        scores = independent_scores(given.values, score_kind)
    task: TaskName = "multiclass" if classes.positive is None else "binary"
    return Outcomes(task, classes, true.recode(classes.labels), codes, scores)


def _off_list(predicted: Labels, options: ClassOptions) -> LabelList:
    """List the predictions outside `classes=`, unless none is even of the classes' type."""
    declared = set(options.declared or ())
    types = {isinstance(label, str) for label in predicted.values}
    if not any(isinstance(label, str) in types for label in declared):
        return ()
    return tuple(sorted(set(predicted.values) - declared, key=str))


def _stray_answers(
    true: Labels, predicted: Labels, options: ClassOptions, counts: Array | None
) -> LabelList:
    """List the text that is predicted and is no class, where no `classes=` says which are."""
    known = {*true.values, *(options.implied or ()), *options.ignored}
    texts = {label for label in predicted.values if isinstance(label, str)}
    if not all(isinstance(label, str) for label in true.values):
        # Where the model answers by the names of numbered classes, other text is no name.
        has_names = options.class_names is not None and len(texts) < len(predicted.values)
        return tuple(sorted(texts)) if has_names else ()
    if len(texts) < len(predicted.values) or texts <= known:
        return ()
    found = find_stray_answers(true.rows_by_label(counts), predicted.rows_by_label(counts))
    return tuple(sorted(set(found) - known, key=str))


def _with_confidence(found: Outcomes, confidence: Numbers, score_kind: str) -> Outcomes:
    """Recover a binary task's probabilities, or else let the slider be a confidence floor."""
    values, classes = confidence.values, found.classes
    if values.ndim > 1:
        raise InputError(
            "confidence",
            f"has {values.shape[1]} columns.",
            "Pass one number a row, or pass a score for each class as y_score=.",
        )
    if score_kind == "logit":  # here, from records
        raise no_logit_is_a_confidence()
    scores = independent_scores(values, score_kind, "confidence")
    is_pair = classes.positive is not None and not classes.off_list
    if is_pair and scores.kind == "probability" and is_of_the_likelier(values):
        recovered = positive_probability(values, np.asarray(found.predicted == classes.positive))
        return replace(found, scores=replace(scores, values=recovered))
    return replace(found, task="multiclass", scores=scores)


def _shape(numbers: Numbers) -> ColumnLayout:
    return ColumnLayout(numbers.argument, numbers.values[0].size, numbers.columns)
