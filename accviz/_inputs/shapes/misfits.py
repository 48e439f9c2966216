"""Refuse answers whose shape does not fit the truth's, with the line of code that mends it."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._errors import InputError
from accviz._inputs.containers import Unwrapped, as_array
from accviz._inputs.labels.column_names import ID_NAME
from accviz._inputs.shapes.sequences import parts_of
from accviz._text.phrases import InPython

# So many positions, each with exactly one 1 along the same axis, are no accident.
ONE_HOT_POSITIONS = 16

# A column of labels repeats one within so many rows.
DISTINCT_ROWS = 50
_INDEX_NAME = re.compile(r"(?i)(^|[\W_])(ids|idx|index|key)$|^unnamed")


def refuse_identifier_columns(tables: Iterable[Unwrapped]) -> None:
    """Refuse a table of truth or answers that still has the column which names its rows."""
    for table in tables:
        argument, names = table.argument, list(table.columns or ())
        for i, name in enumerate(names if table.is_matrix else ()):
            # Scores may be whole numbers that all differ, so there the name has to say it too.
            is_named = bool(ID_NAME.search(str(name)) or _INDEX_NAME.search(str(name)))
            least_rows = 3 if is_named else DISTINCT_ROWS if argument != "y_score" else np.inf
            if len(table) >= least_rows and _are_identifiers(np.asarray(table.values)[:, i]):
                others = names[:i] + names[i + 1 :]
                cure = InPython(
                    "Rows pair by position, so put the truth and the answers in the same order of "
                    f"{name!r}, and pass {argument}"
                    + (f"[{others[0]!r}]." if len(others) == 1 else f".drop(columns={name!r})."),
                    otherwise="Leave that column out.",
                )
                raise InputError(argument, f"has the column {name!r}, which names its rows.", cure)


def _are_identifiers(column: Array) -> bool:
    """Tell text or whole numbers that all differ. Most columns are ruled out by their start."""
    start = column[:DISTINCT_ROWS].tolist()
    are_whole = all(
        isinstance(x, str | int) or (isinstance(x, float) and x.is_integer()) for x in start
    )
    return are_whole and len(set(start)) == len(start) and pd.Series(column).is_unique


def refuse_a_known_misfit(answer: Unwrapped, true: Unwrapped, container: Any) -> None:
    """Name the cure for the shapes in which answers often come by mistake."""
    name, shape, n_rows = answer.argument, answer.values.shape, len(true)
    if answer is true or (len(answer) == n_rows and len(shape) < 3 and not answer.is_ragged):
        return
    if isinstance(container, tuple) and hasattr(container, "indices"):
        raise InputError(name, "holds both values and indices.", f"Pass y_pred={name}.indices.")
    if len(answer) != n_rows and (answer.is_ragged or len(shape) > 2):
        first = parts_of(answer)[0]
        if first.shape[:1] == (n_rows,) and not true.is_ragged:
            raise InputError(
                name,
                f"holds {len(answer):,} outputs, such as logits and hidden states.",
                f"Pass the one to judge, such as {name}[0].",
            )
    if len(shape) == 2 and shape[0] != n_rows == shape[1]:
        turned = f"{name}.T" if hasattr(container, "T") else f"numpy.transpose({name})"
        raise InputError(
            name,
            f"has shape {shape}, with a column for each of y_true's {n_rows:,} rows.",
            f"Pass {turned}.",
        )
    if (axis := _class_axis(answer, true, container)) is not None:
        raise InputError(
            name,
            "has its classes before other axes.",
            f"They go last: pass {_moved(name, container, axis)}.",
        )
    if true.values.ndim == 1 and not true.is_ragged and answer.is_ragged and len(answer) == n_rows:
        cure = (
            "Give each row one score a class."
            if name == "y_score"
            else "For a multilabel task, give y_true sets too: [{label} for label in y_true]."
        )
        raise InputError(name, "has rows of different lengths, and y_true one label a row.", cure)


def misfit(answer: Unwrapped, true: Unwrapped) -> InputError:
    """Point out where the answers' shape first departs from the truth's."""
    name = answer.argument
    if len(answer) != len(true):
        return InputError(
            "y_true",
            f"has {len(true):,} sequences but {name} has {len(answer):,}.",
            "They pair by position, so pass the same ones in each.",
        )
    if answer.values.ndim == 1 and not answer.is_ragged:
        or_else = ", or for sets of labels, [{label} for label in y_pred]" * (name == "y_pred")
        return InputError(
            "y_true",
            f"has several labels a row, but {name} has one value a row.",
            f"Pass one for each true label{or_else}.",
        )
    pairs = enumerate(zip(parts_of(true), parts_of(answer), strict=True))
    differing = ((i, a.shape, b.shape) for i, (a, b) in pairs if a.shape != b.shape[: a.ndim])
    i, wanted, found = next(differing, (0, parts_of(true)[0].shape, parts_of(answer)[0].shape))
    return InputError(
        f"y_true[{i}]",
        f"has shape {wanted}, but {name}[{i}] has shape {found}.",
        "Give each sequence one answer for each true label, with any classes as a last axis.",
        'If the rows are sets of labels, pass task="multilabel".',
    )


def refuse_one_hot_channels(true: Unwrapped, container: Any) -> None:
    """Refuse masks with a channel for each class, unless the channels come last."""
    first = as_array(true.values[0])
    if first.ndim < 2 or first.dtype.kind not in "biuf" or not np.isin(first, (0, 1)).all():
        return
    for axis, length in enumerate(first.shape[:-1]):
        if length > 1 and first.size >= ONE_HOT_POSITIONS * length and (first.sum(axis) == 1).all():
            raise InputError(
                "y_true",
                "is one-hot along an axis that is not the last.",
                f"Pass {_moved('y_true', container, axis)}, and move that axis of the answers "
                "likewise.",
            )


def _class_axis(answer: Unwrapped, true: Unwrapped, container: Any) -> int | None:
    """Find an axis of each sequence's scores, other than the last, that the truth lacks."""
    if len(answer) != len(true) or not all(
        e.is_ragged or e.values.ndim > 1 for e in (answer, true)
    ):
        return None
    shape, wanted = (as_array(each.values[0]).shape for each in (answer, true))
    # Where sizes coincide, take PyTorch's order: the classes follow the axis of the batch.
    axes = (1, 0) if isinstance(container, list | tuple) else (0, 1)
    fitting = (axis for axis in axes if (*shape[:axis], *shape[axis + 1 :]) == wanted)
    return next((axis for axis in fitting if axis < len(shape) - 1), None)


def _moved(name: str, container: Any, axis: int) -> str:
    """Write the code that moves an axis of each sequence to the end."""
    is_whole = hasattr(container, "shape") and len(container.shape) > 1
    sample, of, axis = (
        (container, name, axis + 1) if is_whole else (next(iter(container)), "each", axis)
    )
    code = (
        f"{of}.movedim({axis}, -1)"
        if hasattr(sample, "movedim")
        else f"numpy.moveaxis({of}, {axis}, -1)"
    )
    return code if is_whole else f"[{code} for each in {name}]"
