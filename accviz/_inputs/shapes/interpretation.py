"""Decide what the shape of the truth and of the answers means, and bring them to plain rows."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._data.origin import GuessedFrom
from accviz._errors import InputError
from accviz._inputs.arguments import ANSWERS, Arguments
from accviz._inputs.containers import Unwrapped, as_array, read_array
from accviz._inputs.labels.class_options import ClassOptions
from accviz._inputs.shapes.label_sets import as_matrices
from accviz._inputs.shapes.misfits import (
    misfit,
    refuse_a_known_misfit,
    refuse_identifier_columns,
    refuse_one_hot_channels,
)
from accviz._inputs.shapes.records import holds_records, read_records, refuse_as_truth
from accviz._inputs.shapes.sequences import Sequences, joined, parts_of

# A mask is seldom so many times as high as it is wide, and a batch of multilabel rows often is.
NARROW = 2.5

Given = dict[str, Unwrapped]
# A label or a 0/1 row each; a set of labels each; sequences of labels; or batches of 0/1 rows.
Reading = Literal["rows", "sets", "sequences", "matrices"]


@dataclass(frozen=True)
class Shaped:
    """`y_true` and those of `ANSWERS` that there are, with one value or one matrix row a row."""

    given: Given
    reading: Reading
    sequences: Sequences | None = None
    scores_are_records: bool = False  # and so only their names can tell their classes
    doubt: GuessedFrom | None = None


def as_they_are(arguments: Arguments) -> Shaped:
    """Read the truth and the answers, where they are known to be plain rows."""
    named = ("y_true", *(name for name in ANSWERS if getattr(arguments, name) is not None))
    return Shaped({name: read_array(getattr(arguments, name), name) for name in named}, "rows")


def into_rows(arguments: Arguments, options: ClassOptions) -> Shaped:
    """Read the truth and the answers, whatever their shape."""
    given, containers = as_they_are(arguments).given, vars(arguments)
    if not len(given["y_true"]):
        return Shaped(given, "rows")
    refuse_identifier_columns(given.values())
    given, scores_are_records = _without_records(given, arguments.task)
    given = _without_pairs(given, arguments.task)
    true, reading = given["y_true"], _reading(given, arguments.task)
    if reading == "sets":
        return Shaped(as_matrices(given, options), reading, None, scores_are_records)
    if reading == "rows":
        for name, each in given.items():
            given[name] = joined(each, len(true), isinstance(containers[name], list | tuple))
            refuse_a_known_misfit(given[name], true, containers[name])
        return Shaped(given, reading, None, scores_are_records)

    sequences = Sequences.of(true, -1 if reading == "matrices" else None)
    if not len(sequences.of_row):
        raise InputError("y_true", "holds only empty sequences.", "Pass at least one label.")
    if arguments.task in (None, "multiclass") and reading == "sequences":
        refuse_one_hot_channels(true, arguments.y_true)
    flat = {}
    for name, each in given.items():
        if (rows := sequences.flatten(each)) is None:
            refuse_a_known_misfit(each, true, containers[name])
            raise misfit(each, true)
        flat[name] = rows
    is_guess = arguments.task is None and reading == "sequences"
    doubt = (
        _doubt_on_sequences(true, flat["y_true"], sequences, arguments.y_true) if is_guess else None
    )
    return Shaped(flat, reading, sequences, scores_are_records, doubt)


def _doubt_on_sequences(
    true: Unwrapped, flat: Unwrapped, sequences: Sequences, container: Any
) -> GuessedFrom | None:
    """Notice sequences that could as well be multilabel."""
    if _are_lists(container) and not _has_repeats(true):
        return "lists with no repeats"
    shape = sequences.shapes[0]
    is_narrow = len(shape) == 2 and 1 < shape[1] <= shape[0] / NARROW
    return "narrow masks" if is_narrow and _is_zero_or_one(flat.values) else None


def _are_lists(container: Any) -> bool:
    """Tell rows that are plain lists from arrays and tensors, as batches are."""
    rows = container if isinstance(container, list | tuple | pd.Series) else [None]
    return isinstance(next(iter(rows)), list | tuple)


def _without_records(given: Given, task: str | None) -> tuple[Given, bool]:
    true = given["y_true"]
    if holds_records(true):
        raise refuse_as_truth(true)
    for name in ("y_pred", "y_score"):
        if name in given and holds_records(given[name]):
            others = {key: each for key, each in given.items() if key != name}
            are_sets = isinstance(true.first, Set) or _are_sets_of_names(true)
            if task == "multilabel" or (are_sets and task is None):
                found = read_records(given[name], len(true), are_sets=True)
            else:
                n_rows = sum(part.size for part in parts_of(true)) if true.is_ragged else len(true)
                found = read_records(given[name], n_rows)
            sureness = {"y_score", "confidence"}
            said = found.keys() | (sureness if sureness & found.keys() else set())
            if clash := said & others.keys():
                raise InputError(
                    name,
                    f"holds records, which say what {min(clash)} does too.",
                    f"Leave out {min(clash)}.",
                )
            return others | found, "y_score" in found
    return given, False


def _without_pairs(given: Given, task: str | None) -> Given:
    """Keep the second of each label's two scores, which a model of several outputs gives."""
    true, scores = given["y_true"].values, given.get("y_score")
    if scores is None or task not in (None, "multilabel") or scores.values.ndim != 3:
        return given
    pairs = np.asarray(scores.values)
    if pairs.shape == (*true.shape[::-1], 2) and _is_zero_or_one(true):
        return given | {"y_score": replace(scores, values=pairs[..., 1].T)}
    if task and pairs.shape == (*true.shape, 2):
        return given | {"y_score": replace(scores, values=pairs[..., 1])}
    return given


def _reading(given: Given, task: str | None) -> Reading:
    """Take the first of these that fits the truth.

    1. Python sets, in it or in the predictions, are sets.
    2. One label a row is rows, unless it is a list of one, beside longer lists.
    3. A matrix of numbers may be settled by `_reading_of_numbers`.
    4. Batches of 0/1 rows are matrices.
    5. Other lists are what `task` says, or else `_sets_or_sequences`.
    """
    true, predicted = given["y_true"], given.get("y_pred")
    labels = [true] if predicted is None else [true, predicted]
    if any(isinstance(each.first, Set) for each in labels):
        if task in ("binary", "multiclass"):
            raise InputError(
                "task", f"is {task!r}, but the rows hold sets of labels.", "Leave task out."
            )
        return "sets"
    if not true.is_ragged and true.values.shape[1:] in ((), (1,)):
        has_lists = any(each.values.ndim == 2 and isinstance(each.first, str) for each in labels)
        are_longer = len(labels[-1]) == len(true) and _has_several_names(labels[-1])
        are_sets = true.is_matrix and (are_longer or (has_lists and task == "multilabel"))
        return "sets" if are_sets else "rows"
    has_numbers = true.is_matrix and not isinstance(true.first, str | None)
    if has_numbers and (reading := _reading_of_numbers(given, task)) is not None:
        return reading
    if not true.is_matrix and _are_matrices(parts_of(true), task):
        return "matrices"
    if task is not None:
        return "sets" if task == "multilabel" else "sequences"
    return _sets_or_sequences(given, labels)


def _sets_or_sequences(given: Given, labels: list[Unwrapped]) -> Reading:
    """A repeat makes lists sequences, and names make them sets. Else the answers' shape decides."""
    true = given["y_true"]
    if any(len(each) != len(true) or _has_repeats(each) for each in labels):
        return "sequences"
    has_plain_scores = any(
        given[name].columns is None for name in given.keys() - {"y_true", "y_pred"}
    )
    if _are_sets_of_names(true) and not has_plain_scores:
        return "sets"
    sequences = Sequences.of(true)
    is_flat = all(sequences.flatten(each) is not None for each in given.values())
    return "sequences" if is_flat and len(sequences.of_row) else "sets"


def _are_sets_of_names(true: Unwrapped) -> bool:
    if not _has_several_names(true) or _has_repeats(true):
        return False
    return any(part.size and isinstance(part.flat[0], str) for part in parts_of(true))


def _reading_of_numbers(given: Given, task: str | None) -> Reading | None:
    """Read a matrix of 0 and 1, or one that can hold no labels. Leave other labels undecided."""
    true, scores = given["y_true"], given.get("y_score")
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
    """Tell batches of 0/1 rows from masks. Only a batch's length differs from the others'."""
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
    if values.dtype.kind in "biu":
        return bool(values.size and values.min() >= 0 and values.max() <= 1)
    known = values[~pd.isna(values)] if values.dtype == object else values
    return values.dtype.kind in "fO" and bool(((known == 0) | (known == 1) | pd.isna(known)).all())


def _is_one_hot(values: Array) -> bool:
    gaps = pd.isna(values)
    return bool(((np.where(gaps, 0, values).sum(axis=-1) == 1) | gaps.any(axis=-1)).all())


def _has_several_names(given: Unwrapped) -> bool:
    is_wide = given.is_matrix and given.values.shape[1] != 1
    return given.is_ragged or (is_wide and isinstance(given.first, str | None))


def _has_repeats(given: Unwrapped) -> bool:
    """Tell whether some row could not be a set of labels."""
    if not (given.is_ragged or given.is_matrix):
        return True
    parts = (part for part in map(as_array, given.values) if part.ndim)
    known = ((part.ndim, part[~pd.isna(part)]) for part in parts)
    return any(ndim > 1 or len(set(map(str, row.tolist()))) < len(row) for ndim, row in known)
