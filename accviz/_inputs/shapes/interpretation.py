"""Decide what the shapes of the truth and the model's answers mean, and convert them to rows."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._data.origin import GuessedFrom
from accviz._errors import InputError
from accviz._inputs.arguments import MODEL_OUTPUTS, Arguments
from accviz._inputs.containers import Unwrapped, as_array, read_array
from accviz._inputs.labels.class_options import ClassOptions
from accviz._inputs.shapes import misfits
from accviz._inputs.shapes.label_sets import as_matrices
from accviz._inputs.shapes.records import holds_records, read_records, records_as_truth_error
from accviz._inputs.shapes.sequences import Sequences, join_batches, sequence_arrays

# A segmentation mask is seldom this many times as high as it is wide, but a batch of multilabel
# rows often is.
NARROW_ASPECT_RATIO = 2.5

Inputs = dict[str, Unwrapped]  # by the name of the argument
# What each entry of y_true is: a label or a row of 0 and 1 ("rows"), a set of labels ("sets"),
# a sequence or mask of labels ("sequences"), or a batch of rows of 0 and 1 ("matrices").
Reading = Literal["rows", "sets", "sequences", "matrices"]


@dataclass(frozen=True)
class Shaped:
    """`y_true` and the model's answers, as arrays with one entry or matrix row for each case."""

    given: Inputs
    reading: Reading
    sequences: Sequences | None = None  # their original shapes, if they were flattened
    scores_are_records: bool = False  # if so, columns are matched to classes by name alone
    doubt: GuessedFrom | None = None  # why the sequences might be multilabel rows instead


def read_without_reshaping(arguments: Arguments) -> Shaped:
    """Read the truth and the answers without reshaping them, where they are known to be rows."""
    names = ("y_true", *(name for name in MODEL_OUTPUTS if getattr(arguments, name) is not None))
    return Shaped({name: read_array(getattr(arguments, name), name) for name in names}, "rows")


def convert_to_rows(arguments: Arguments, options: ClassOptions) -> Shaped:
    """Read the truth and the answers, and convert any records, sets or sequences to rows."""
    inputs, task = read_without_reshaping(arguments).given, arguments.task
    if not len(inputs["y_true"]):
        return Shaped(inputs, "rows")
    misfits.refuse_identifier_columns(inputs.values())
    inputs, scores_are_records = _unpack_records(inputs, task)
    inputs = _positive_scores_of_pairs(inputs, task)
    true, reading = inputs["y_true"], _choose_reading(inputs, task)
    if reading == "sets":
        return Shaped(as_matrices(inputs, options), reading, scores_are_records=scores_are_records)
    if reading == "rows":
        for name, raw in inputs.items():
            container = getattr(arguments, name)
            inputs[name] = join_batches(raw, len(true), is_list=isinstance(container, list | tuple))
            misfits.refuse_a_known_misfit(inputs[name], true, container)
        return Shaped(inputs, reading, scores_are_records=scores_are_records)

    sequences = Sequences.from_truth(true, kept_axis=-1 if reading == "matrices" else None)
    if not len(sequences.of_row):
        raise InputError("y_true", "contains only empty sequences.", "Pass at least one label.")
    if task in (None, "multiclass") and reading == "sequences":
        misfits.refuse_one_hot_channels(true, arguments.y_true)
    flat, doubt = {}, None
    for name, raw in inputs.items():
        if (rows := sequences.flatten(raw)) is None:
            misfits.refuse_a_known_misfit(raw, true, getattr(arguments, name))
            raise misfits.misfit(raw, true)
        flat[name] = rows
    if task is None and reading == "sequences":
        doubt = _multilabel_doubt(true, flat["y_true"], sequences, arguments.y_true)
    return Shaped(flat, reading, sequences, scores_are_records, doubt)


def _multilabel_doubt(
    true: Unwrapped, flat: Unwrapped, sequences: Sequences, container: Any
) -> GuessedFrom | None:
    """Return why the truth's sequences could as well be multilabel rows, or None.

    `flat` is the truth after flattening, and `container` is the truth as the user passed it.
    """
    # Sets of labels come as Python lists, whereas batches come as arrays or tensors.
    first = next(iter(container)) if isinstance(container, list | tuple | pd.Series) else None
    if isinstance(first, list | tuple) and not _has_repeats(true):
        return "lists with no repeats"
    shape = sequences.shapes[0]
    is_narrow = len(shape) == 2 and 1 < shape[1] <= shape[0] / NARROW_ASPECT_RATIO
    return "narrow masks" if is_narrow and _is_zero_or_one(flat.values) else None


def _unpack_records(inputs: Inputs, task: str | None) -> tuple[Inputs, bool]:
    """Replace an argument that holds records with the predictions or the scores in them.

    Return the new inputs, and whether `y_score` came from records.
    """
    true = inputs["y_true"]
    if holds_records(true):
        raise records_as_truth_error(true)
    for name in ("y_pred", "y_score"):
        if name in inputs and holds_records(inputs[name]):
            others = {key: raw for key, raw in inputs.items() if key != name}
            has_sets = isinstance(true.first, Set) or _are_sets_of_names(true)
            are_sets = task == "multilabel" or (has_sets and task is None)
            is_nested = true.is_ragged and not are_sets
            n_rows = sum(part.size for part in sequence_arrays(true)) if is_nested else len(true)
            answers = read_records(inputs[name], n_rows, are_sets)
            scoring = {"y_score", "confidence"}  # either one rules out both
            supplied = answers.keys() | (scoring if scoring & answers.keys() else set())
            if clash := min(supplied & others.keys(), default=None):
                cause = f"contains records that already provide {clash}."
                raise InputError(name, cause, f"Leave out {clash}.")
            return others | answers, "y_score" in answers
    return inputs, False


def _positive_scores_of_pairs(inputs: Inputs, task: str | None) -> Inputs:
    """Keep only the positive score, where `y_score` has a pair of scores for each label.

    A multi-output model's `predict_proba` has the shape (labels, rows, 2). With
    `task="multilabel"`, the shape (rows, labels, 2) is accepted too.
    """
    true, scores = inputs["y_true"].values, inputs.get("y_score")
    if scores is None or task not in (None, "multilabel") or scores.values.ndim != 3:
        return inputs
    pairs = np.asarray(scores.values)
    if pairs.shape == (*true.shape[::-1], 2) and _is_zero_or_one(true):
        return inputs | {"y_score": replace(scores, values=pairs[..., 1].T)}
    if task and pairs.shape == (*true.shape, 2):
        return inputs | {"y_score": replace(scores, values=pairs[..., 1])}
    return inputs


def _choose_reading(inputs: Inputs, task: str | None) -> Reading:
    """Decide what the entries of the truth are, by the first of these rules that fits.

    1. Python sets, in the truth or in the predictions, are "sets".
    2. One label a row is "rows", unless each is in a list and the predictions are longer lists, or
       the lists hold text and the task is multilabel. Those are "sets".
    3. A matrix of numbers may be decided by `_reading_of_numbers`.
    4. Batches of rows of 0 and 1 are "matrices".
    5. Other lists are what `task` says, or else what `_sets_or_sequences` says.
    """
    true, predicted = inputs["y_true"], inputs.get("y_pred")
    labels = [true] if predicted is None else [true, predicted]
    if any(isinstance(raw.first, Set) for raw in labels):
        if task in ("binary", "multiclass"):
            raise InputError(
                "task", f"is {task!r}, but the rows contain sets of labels.", "Leave task out."
            )
        return "sets"
    if not true.is_ragged and true.values.shape[1:] in ((), (1,)):
        has_lists = any(raw.values.ndim == 2 and isinstance(raw.first, str) for raw in labels)
        are_longer = len(labels[-1]) == len(true) and _holds_label_lists(labels[-1])
        are_sets = true.is_matrix and (are_longer or (has_lists and task == "multilabel"))
        return "sets" if are_sets else "rows"
    has_numbers = true.is_matrix and not isinstance(true.first, str | None)
    if has_numbers and (reading := _reading_of_numbers(inputs, task)) is not None:
        return reading
    if not true.is_matrix and _are_matrices(sequence_arrays(true), task):
        return "matrices"
    if task is not None:
        return "sets" if task == "multilabel" else "sequences"
    return _sets_or_sequences(inputs, labels)


def _sets_or_sequences(inputs: Inputs, labels: list[Unwrapped]) -> Reading:
    """Decide whether lists of labels are sets or sequences, where `task` does not say.

    `labels` holds the truth and any predictions. A label that repeats within a list makes them
    sequences. Otherwise text labels make them sets, unless there are scores with no column names.
    Failing that, they are sequences if every answer has the truth's shape.
    """
    true = inputs["y_true"]
    if any(len(raw) != len(true) or _has_repeats(raw) for raw in labels):
        return "sequences"
    scores = (inputs[name] for name in inputs.keys() - {"y_true", "y_pred"})
    if _are_sets_of_names(true) and all(raw.columns is not None for raw in scores):
        return "sets"
    sequences = Sequences.from_truth(true)
    is_flat = all(sequences.flatten(raw) is not None for raw in inputs.values())
    return "sequences" if is_flat and len(sequences.of_row) else "sets"


def _are_sets_of_names(true: Unwrapped) -> bool:
    """Tell whether the rows are lists of text in which no label repeats."""
    if not _holds_label_lists(true) or _has_repeats(true):
        return False
    return any(part.size and isinstance(part.flat[0], str) for part in sequence_arrays(true))


def _reading_of_numbers(inputs: Inputs, task: str | None) -> Reading | None:
    """Decide what a numeric matrix of truth is, or return None if it may be sets or sequences.

    A matrix of 0 and 1 is "rows" or "sequences". One that cannot hold lists of labels is also
    "rows", so that it is refused later as an indicator matrix.
    """
    true, scores = inputs["y_true"], inputs.get("y_score")
    values = np.asarray(true.values)
    if not _is_zero_or_one(values):
        has_fractions = values.dtype.kind == "f" and bool((values > np.floor(values)).any())
        is_table = true.columns is not None and task is None
        holds_no_sets = task == "multilabel" and _has_repeats(true)
        return "rows" if has_fractions or is_table or holds_no_sets else None
    has_class_axis = scores is not None and scores.values.shape[:-1] == values.shape
    if task in (None, "multilabel"):
        return "sequences" if has_class_axis and task is None else "rows"
    is_one_hot = _is_one_hot(values) and (task == "multiclass" or values.shape[1] == 2)
    return "rows" if is_one_hot and not has_class_axis else "sequences"


def _are_matrices(parts: list[Array], task: str | None) -> bool:
    """Tell whether the truth's parts are batches of rows of 0 and 1, and not segmentation masks.

    Batches all have the same width, and may differ only in length.
    """
    if any(part.ndim < 2 for part in parts):
        return False
    if len({part.shape[-1] for part in parts}) > 1 or parts[0].shape[-1] == 1:
        return False
    if task == "multilabel":
        return True
    if not all(map(_is_zero_or_one, parts)):
        return False
    is_uneven = all(part.ndim == 2 for part in parts) and len(set(map(len, parts))) > 1
    return (is_uneven and task is None) or all(map(_is_one_hot, parts))


def _is_zero_or_one(values: Any) -> bool:
    """Tell whether every value that is not missing is 0 or 1."""
    if values.dtype.kind in "biu":
        return bool(values.size and values.min() >= 0 and values.max() <= 1)
    known = values[~pd.isna(values)] if values.dtype == object else values
    return values.dtype.kind in "fO" and bool(((known == 0) | (known == 1) | pd.isna(known)).all())


def _is_one_hot(values: Array) -> bool:
    """Tell whether each row of 0 and 1, along the last axis, has one 1 or a missing value."""
    gaps = pd.isna(values)
    return bool(((np.where(gaps, 0, values).sum(axis=-1) == 1) | gaps.any(axis=-1)).all())


def _holds_label_lists(raw: Unwrapped) -> bool:
    """Tell whether the rows are lists of unequal length, or several columns of text."""
    is_wide = raw.is_matrix and raw.values.shape[1] != 1
    return raw.is_ragged or (is_wide and isinstance(raw.first, str | None))


def _has_repeats(raw: Unwrapped) -> bool:
    """Tell whether some row cannot be a set of labels, as it repeats one or is not a flat list."""
    if not (raw.is_ragged or raw.is_matrix):
        return True
    parts = (part for part in map(as_array, raw.values) if part.ndim)
    known = ((part.ndim, part[~pd.isna(part)]) for part in parts)
    return any(ndim > 1 or len(set(map(str, row.tolist()))) < len(row) for ndim, row in known)
