"""Decide what the shape of the truth and of the answers means, and bring them to plain rows."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._errors import InputError
from accviz._inputs.arguments import ANSWERS, Arguments
from accviz._inputs.classes import ClassOptions
from accviz._inputs.containers import Unwrapped, read_array
from accviz._inputs.label_sets import as_matrices
from accviz._inputs.records import holds_records, read_records, refuse_as_truth
from accviz._inputs.sequences import Sequences, joined, parts_of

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


def as_they_are(arguments: Arguments) -> Shaped:
    """Read the truth and the answers, where they are known to be plain rows."""
    named = ("y_true", *(name for name in ANSWERS if getattr(arguments, name) is not None))
    return Shaped({name: read_array(getattr(arguments, name), name) for name in named}, "rows")


def into_rows(arguments: Arguments, options: ClassOptions) -> Shaped:
    """Read the truth and the answers, whatever their shape."""
    given, containers = as_they_are(arguments).given, vars(arguments)
    if not len(given["y_true"]):
        return Shaped(given, "rows")
    given, scores_are_records = _without_records(given)
    given = _without_pairs(given, arguments.task)
    true, reading = given["y_true"], _reading(given, arguments.task)
    if reading == "sets":
        return Shaped(as_matrices(given, options), reading, None, scores_are_records)
    if reading == "rows":
        given = {name: joined(each, len(true)) for name, each in given.items()}
        for name, each in given.items():
            _refuse_a_known_misfit(each, true, containers[name])
        return Shaped(given, reading, None, scores_are_records)

    kept_axis = -1 if reading == "matrices" else None
    sequences = Sequences([part.shape[:kept_axis] for part in parts_of(true)])
    if not len(sequences.of_row):
        raise InputError("y_true holds only empty sequences. Pass at least one label.")
    flat = {}
    for name, each in given.items():
        if (rows := sequences.flatten(each)) is None:
            _refuse_a_known_misfit(each, true, containers[name])
            raise _misfit(each, true)
        flat[name] = rows
    return Shaped(flat, reading, sequences, scores_are_records)


def _without_records(given: Given) -> tuple[Given, bool]:
    true = given["y_true"]
    if holds_records(true):
        raise refuse_as_truth(true)
    for name in ("y_pred", "y_score"):
        if name in given and holds_records(given[name]):
            others = {key: each for key, each in given.items() if key != name}
            n_rows = sum(part.size for part in parts_of(true)) if true.is_ragged else len(true)
            found = read_records(given[name], n_rows)
            sureness = {"y_score", "confidence"}
            said = found.keys() | (sureness if sureness & found.keys() else set())
            if clash := said & others.keys():
                raise InputError(
                    f"{name} holds records, which say what {min(clash)} does too. "
                    f"Leave out {min(clash)}."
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
    true, predicted = given["y_true"], given.get("y_pred")
    labels = [true] if predicted is None else [true, predicted]
    if any(isinstance(each.first, Set) for each in labels):
        if task in ("binary", "multiclass"):
            raise InputError(f"task is {task!r}, but the rows hold sets of labels. Leave task out.")
        return "sets"
    if not true.is_ragged and true.values.shape[1:] in ((), (1,)):  # one label a row
        has_lists = any(each.values.ndim == 2 and isinstance(each.first, str) for each in labels)
        are_longer = len(labels[-1]) == len(true) and _has_several_names(labels[-1])
        are_sets = true.is_matrix and (are_longer or (has_lists and task == "multilabel"))
        return "sets" if are_sets else "rows"
    has_numbers = true.is_matrix and not isinstance(true.first, str | None)
    if has_numbers and (reading := _reading_of_numbers(given, task)) is not None:
        return reading

    parts = parts_of(true)
    if all(part.ndim > 1 for part in parts) and _are_matrices(parts, task):
        return "matrices"
    if task is not None:
        return "sets" if task == "multilabel" else "sequences"
    if any(len(each) != len(true) or _has_repeats(each) for each in labels):
        return "sequences"
    has_names = any(part.size and isinstance(part.flat[0], str) for part in parts)
    if has_names and len(labels) == len(given):
        return "sets"
    sequences = Sequences([part.shape for part in parts])
    is_flat = all(sequences.flatten(each) is not None for each in given.values())
    return "sequences" if is_flat and len(sequences.of_row) else "sets"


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
    parts = (part for part in parts_of(given) if part.ndim)
    known = ((part.ndim, part[~pd.isna(part)]) for part in parts)
    return any(ndim > 1 or len(set(map(str, row.tolist()))) < len(row) for ndim, row in known)


def _refuse_a_known_misfit(answer: Unwrapped, true: Unwrapped, container: Any) -> None:
    """Name the cure for the shapes in which answers often come by mistake."""
    name, shape, n_rows = answer.argument, answer.values.shape, len(true)
    if answer is true or (len(answer) == n_rows and len(shape) < 3 and not answer.is_ragged):
        return
    if isinstance(container, tuple) and hasattr(container, "indices"):
        raise InputError(f"{name} holds both values and indices. Pass y_pred={name}.indices.")
    if len(answer) != n_rows and (answer.is_ragged or len(shape) > 2):
        first = parts_of(answer)[0]
        if first.shape[:1] == (n_rows,) and not true.is_ragged:
            raise InputError(
                f"{name} holds {len(answer):,} outputs, such as logits and hidden states. "
                f"Pass the one to judge, such as {name}[0]."
            )
    if len(shape) == 2 and shape[0] != n_rows == shape[1]:
        turned = f"{name}.T" if hasattr(container, "T") else f"numpy.transpose({name})"
        raise InputError(
            f"{name} has shape {shape}, with a column for each of y_true's {n_rows:,} rows. "
            f"Pass {turned}."
        )
    if len(shape) > 2 and (shape[0], *shape[2:]) == true.values.shape:
        moved = (
            f"{name}.movedim(1, -1)"
            if hasattr(container, "movedim")
            else f"numpy.moveaxis({name}, 1, -1)"
        )
        raise InputError(
            f"{name} has shape {shape}, with the classes second. They go last: pass {moved}."
        )
    if true.values.ndim == 1 and not true.is_ragged and answer.is_ragged and len(answer) == n_rows:
        cure = (
            "Give each row one score a class."
            if name == "y_score"
            else "For a multilabel task, give y_true sets too: [{label} for label in y_true]."
        )
        raise InputError(
            f"{name} has rows of different lengths, and y_true one label a row. {cure}"
        )


def _misfit(answer: Unwrapped, true: Unwrapped) -> InputError:
    name = answer.argument
    if len(answer) != len(true):
        return InputError(
            f"y_true has {len(true):,} sequences but {name} has {len(answer):,}. They pair by "
            "position, so pass the same ones in each."
        )
    if answer.values.ndim == 1 and not answer.is_ragged:
        or_else = ", or for sets of labels, [{label} for label in y_pred]" * (name == "y_pred")
        return InputError(
            f"y_true has several labels a row, but {name} has one value a row. Pass one for each "
            f"true label{or_else}."
        )
    pairs = enumerate(zip(parts_of(true), parts_of(answer), strict=True))
    differing = ((i, a.shape, b.shape) for i, (a, b) in pairs if a.shape != b.shape[: a.ndim])
    i, wanted, found = next(differing, (0, parts_of(true)[0].shape, parts_of(answer)[0].shape))
    return InputError(
        f"y_true[{i}] has shape {wanted}, but {name}[{i}] has shape {found}. Give each sequence "
        "one answer for each true label, with any classes as a last axis. If the rows are sets of "
        'labels, pass task="multilabel".'
    )
