"""Refuse answers whose shape does not fit the truth's, and suggest the code that fixes it."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._errors import InputError
from accviz._inputs.containers import Unwrapped, as_array
from accviz._inputs.labels.column_names import ID_NAME
from accviz._inputs.shapes.sequences import is_nested, sequence_arrays
from accviz._text.phrases import InPython

# An array is taken for one-hot along an axis if at least this many positions have one 1 along it.
ONE_HOT_POSITIONS = 16

# A column of labels is expected to repeat a value within this many rows.
DISTINCT_ROWS = 50
_INDEX_NAME = re.compile(r"(?i)(^|[\W_])(ids|idx|index|key)$|^unnamed")


def refuse_identifier_columns(tables: Iterable[Unwrapped]) -> None:
    """Refuse a table of truth or answers that includes a column of row identifiers."""
    for table in tables:
        argument, names = table.argument, list(table.columns or ())
        for i, name in enumerate(names if table.is_matrix else ()):
            # Scores may be whole numbers that all differ, so there the name has to say it too.
            is_named = bool(ID_NAME.search(str(name)) or _INDEX_NAME.search(str(name)))
            min_rows = 3 if is_named else DISTINCT_ROWS if argument != "y_score" else np.inf
            if len(table) >= min_rows and _are_identifiers(np.asarray(table.values)[:, i]):
                others = names[:i] + names[i + 1 :]
                cure = InPython(
                    "Rows are paired by position, so put the truth and the predictions in the "
                    f"same order of {name!r}, and pass {argument}"
                    + (f"[{others[0]!r}]." if len(others) == 1 else f".drop(columns={name!r})."),
                    otherwise="Leave that column out.",
                )
                raise InputError(argument, f"has the column {name!r}, which names its rows.", cure)


def _are_identifiers(column: Array) -> bool:
    """Tell whether a column's values all differ, and its first ones are text or whole numbers."""
    start = column[:DISTINCT_ROWS].tolist()
    are_whole = all(
        isinstance(value, str | int) or (isinstance(value, float) and value.is_integer())
        for value in start
    )
    return are_whole and len(set(start)) == len(start) and pd.Series(column).is_unique


def refuse_a_known_misfit(answer: Unwrapped, true: Unwrapped, container: Any) -> None:
    """Refuse an answer in one of the shapes that often come by mistake, such as a transpose.

    `container` is the answer as the user passed it. Any other wrong shape is left to the caller.
    """
    name, shape, n_rows = answer.argument, answer.values.shape, len(true)
    if answer is true or (len(answer) == n_rows and len(shape) < 3 and not answer.is_ragged):
        return
    if isinstance(container, tuple) and hasattr(container, "indices"):
        raise InputError(name, "contains both values and indices.", f"Pass y_pred={name}.indices.")
    if len(answer) != n_rows and (answer.is_ragged or len(shape) > 2):
        first = sequence_arrays(answer)[0]
        if first.shape[:1] == (n_rows,) and not true.is_ragged:
            raise InputError(
                name,
                f"contains {len(answer):,} outputs, such as logits and hidden states.",
                f"Pass the one to evaluate, such as {name}[0].",
            )
    if len(shape) == 2 and shape[0] != n_rows == shape[1]:
        transposed = f"{name}.T" if hasattr(container, "T") else f"numpy.transpose({name})"
        cause = f"has shape {shape}, with a column for each of y_true's {n_rows:,} rows."
        raise InputError(name, cause, f"Pass {transposed}.")
    if (axis := _class_axis(answer, true, container)) is not None:
        code = _move_axis_code(name, container, axis)
        raise InputError(
            name, "has its classes before other axes.", f"The class axis must be last: pass {code}."
        )
    if not is_nested(true) and answer.is_ragged and len(answer) == n_rows:
        cure = (
            "Give each row one score per class."
            if name == "y_score"
            else "For a multilabel task, give y_true sets too: [{label} for label in y_true]."
        )
        raise InputError(
            name, "has rows of different lengths, but y_true has one label per row.", cure
        )


def misfit(answer: Unwrapped, true: Unwrapped) -> InputError:
    """Return the error that says where an answer's shape first departs from the truth's."""
    name = answer.argument
    if len(answer) != len(true):
        return InputError(
            "y_true",
            f"has {len(true):,} sequences but {name} has {len(answer):,}.",
            "They are paired by position, so pass the same ones in each.",
        )
    if not is_nested(answer):
        or_sets = ", or for sets of labels, [{label} for label in y_pred]" * (name == "y_pred")
        return InputError(
            "y_true",
            f"has several labels per row, but {name} has one value per row.",
            f"Pass one for each true label{or_sets}.",
        )
    true_parts, answer_parts = sequence_arrays(true), sequence_arrays(answer)
    pairs = enumerate(zip(true_parts, answer_parts, strict=True))
    i = next((i for i, (truth, part) in pairs if truth.shape != part.shape[: truth.ndim]), 0)
    return InputError(
        f"y_true[{i}]",
        f"has shape {true_parts[i].shape}, but {name}[{i}] has shape {answer_parts[i].shape}.",
        "Give each sequence one prediction for each true label. For scores, put the classes on "
        "the last axis.",
        'If the rows are sets of labels, pass task="multilabel".',
    )


def refuse_one_hot_channels(true: Unwrapped, container: Any) -> None:
    """Refuse masks that are one-hot along any axis but the last, as with channels first."""
    first = as_array(true.values[0])
    if first.ndim < 2 or first.dtype.kind not in "biuf" or not np.isin(first, (0, 1)).all():
        return
    for axis, length in enumerate(first.shape[:-1]):
        if length > 1 and first.size >= ONE_HOT_POSITIONS * length and (first.sum(axis) == 1).all():
            code = _move_axis_code("y_true", container, axis)
            cure = f"Pass {code}, and move that axis of the predictions in the same way."
            raise InputError("y_true", "is one-hot along an axis that is not the last.", cure)


def _class_axis(answer: Unwrapped, true: Unwrapped, container: Any) -> int | None:
    """Return the axis of the classes within one sequence's scores, if it is not the last.

    That is the axis without which the scores have the shape of the truth.
    """
    if len(answer) != len(true) or not (is_nested(answer) and is_nested(true)):
        return None
    shape, true_shape = as_array(answer.values[0]).shape, as_array(true.values[0]).shape
    # Where sizes coincide, take PyTorch's order: the classes follow the axis of the batch.
    axes = (1, 0) if isinstance(container, list | tuple) else (0, 1)
    fitting = (axis for axis in axes if (*shape[:axis], *shape[axis + 1 :]) == true_shape)
    return next((axis for axis in fitting if axis < len(shape) - 1), None)


def _move_axis_code(name: str, container: Any, axis: int) -> str:
    """Return Python code that moves an axis of each sequence in `name` to the end."""
    if hasattr(container, "shape") and len(container.shape) > 1:
        return _move_call(name, container, axis + 1)
    return f"[{_move_call('each', next(iter(container)), axis)} for each in {name}]"


def _move_call(variable: str, array: Any, axis: int) -> str:
    """Return the PyTorch or NumPy call that moves an axis of one array to the end."""
    if hasattr(array, "movedim"):
        return f"{variable}.movedim({axis}, -1)"
    return f"numpy.moveaxis({variable}, {axis}, -1)"
