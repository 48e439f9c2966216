"""Turn sets or lists of labels into the 0/1 matrices of a multilabel task."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from accviz._arrays import Label
from accviz._data.classes import positions_of
from accviz._data.dataset import OTHER
from accviz._errors import InputError, listing
from accviz._inputs.containers import Unwrapped, as_array, check_cells, is_missing
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.class_order import ColumnLayout, known_labels
from accviz._inputs.labels.codes import Labels, as_label, check_one_type
from accviz._inputs.labels.stray_answers import free_text_test

LabelSets = list[list[Label] | None]  # each row's labels, or None for a missing row


def as_matrices(inputs: Mapping[str, Unwrapped], options: ClassOptions) -> dict[str, Unwrapped]:
    """Return the inputs, with the sets in `y_true` and `y_pred` turned into indicator matrices.

    An argument that is already such a matrix keeps its values. It, or else a matrix of scores, must
    have one column for each label.
    """
    sets = {
        name: [_read_row(row, inputs[name].argument) for row in inputs[name].values]
        for name in ("y_true", "y_pred")
        if name in inputs and not _is_indicators(inputs[name])
    }
    if sets.keys() == {"y_true", "y_pred"} and not options.declared and "y_score" not in inputs:
        sets["y_pred"] = _without_free_text(sets["y_pred"], sets["y_true"])
    seen = []
    for name, rows in sets.items():
        if distinct := tuple(dict.fromkeys(_all_labels(rows))):
            seen.append(Labels(name, codes=np.empty(0, int), values=distinct))
    check_one_type([label for labels in seen for label in labels.values], " with ".join(sets))
    others = (name for name in ("y_true", "y_score", "y_pred") if name not in sets)
    matrix, layout = next((inputs[name] for name in others if name in inputs), None), None
    if matrix is not None and matrix.is_matrix:
        layout = ColumnLayout(matrix.argument, matrix.values.shape[1], matrix.columns)
    labels = known_labels(seen, layout, options) if seen or options.declared else ()
    if len(labels) < 2:
        raise InputError(
            "y_true",
            "contains sets of labels, with fewer than two different labels in total.",
            "List all the labels in classes=.",
        )
    if layout is not None and layout.width != len(labels):
        raise InputError(
            layout.argument,
            f"has {layout.width:,} columns, but the sets contain {len(labels):,} labels: "
            f"{listing(labels)}.",
            "List each column's label in classes=.",
        )
    if "y_true" not in sets and inputs["y_true"].columns is None:
        inputs = {**inputs, "y_true": replace(inputs["y_true"], columns=labels)}
    return {
        **inputs,
        **{name: _indicator_matrix(name, rows, labels) for name, rows in sets.items()},
    }


def _without_free_text(predicted: LabelSets, true: LabelSets) -> LabelSets:
    """Replace predicted free text with `OTHER`, since labels are shown in every export."""
    known = set(_all_labels(true))
    unseen = set(_all_labels(predicted)) - known
    is_text = bool(known) and all(isinstance(label, str) for label in known)
    if not is_text or not (strays := set(filter(free_text_test(known), unseen))):
        return predicted
    return [row and [OTHER if label in strays else label for label in row] for row in predicted]


def _all_labels(rows: LabelSets) -> Iterator[Label]:
    """Iterate over the labels of every row in turn, with repeats."""
    return (label for row in rows for label in row or ())


def _is_indicators(raw: Unwrapped) -> bool:
    """Tell whether an argument is already a matrix of 0 and 1, with two or more columns."""
    values = np.asarray(raw.values)
    is_wide = raw.is_matrix and values.shape[1] > 1
    return is_wide and values.dtype.kind in "biuf" and bool(np.isin(values, (0, 1)).all())


def _read_row(row: Any, argument: str) -> list[Label] | None:
    """Return one row's labels, or None if the row is missing or holds only missing values."""
    if is_missing(row):
        return None
    if np.isscalar(row) or not (np.iterable(row) or hasattr(row, "__array__")):
        raise InputError(
            argument,
            f"contains the single label {as_label(row, argument)!r}, among sets of labels.",
            "Give every row a set, as with {label} for each label.",
        )
    items = list(row if isinstance(row, Set | list | tuple) else as_array(row))
    if items and all(map(is_missing, items)):
        return None
    return [as_label(item, argument) for item in items if not is_missing(item)]


def _indicator_matrix(argument: str, rows: LabelSets, labels: LabelList) -> Unwrapped:
    """Return a matrix of 0 and 1 with a column for each label, and NaN in the missing rows."""
    check_cells(argument, len(rows), len(labels))
    matrix = np.zeros((len(rows), len(labels)), np.float16)  # the narrowest type that has NaN
    row_indices = np.repeat(np.arange(len(rows)), [len(row or ()) for row in rows])
    matrix[row_indices, positions_of(_all_labels(rows), labels)] = 1
    matrix[[row is None for row in rows]] = np.nan
    return Unwrapped(argument, matrix, columns=labels)
