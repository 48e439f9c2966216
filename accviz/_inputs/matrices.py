"""Read a confusion matrix as aggregated rows: one for each nonzero cell, with its count."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._data.classes import label_array
from accviz._data.dataset import Dataset
from accviz._errors import InputError, listing
from accviz._inputs.arguments import Arguments
from accviz._inputs.assemble import Source, assemble
from accviz._inputs.containers import LARGEST_EXACT_INTEGER, Unwrapped, is_unnamed, unwrap
from accviz._inputs.labels.class_options import LabelList, read_declared
from accviz._inputs.labels.codes import as_label, check_one_type
from accviz._inputs.labels.column_names import match_names, stems
from accviz._inputs.numeric import read_numbers

TOTALS = ("all", "total", "totals", "sum")
# Words that say which axis is which.
_PREDICTED = re.compile(r"(?<![A-Za-z])(?i:pred(s|icted|ictions?)?|y_?hat)(?![a-z])")
_TRUTH = ("true", "truth", "y_true", "actual", "reference", "observed")


def read_matrix(matrix: Any, arguments: Arguments) -> Dataset:
    """Return the dataset of a matrix with true classes down and predicted classes across.

    A DataFrame brings its own labels, and is transposed if its axes are named the other way round.
    """
    if isinstance(matrix, pd.DataFrame) and _has_predictions_down(matrix):
        matrix = matrix.T
    cells = _read_cells(matrix)
    down, across = _axis_labels(*_axis_names(matrix), cells, read_declared(arguments.classes))
    check_one_type(down + across, "matrix")
    true, predicted = np.nonzero(cells)
    # Text that is only predicted may be a stray answer, so it is not taken for a known class.
    only_predicted = {across[column] for column in predicted} - {down[row] for row in true}
    texts = (label for label in only_predicted if isinstance(label, str))
    maybe_stray = {text for text in texts if text not in down or " " in text}
    known = tuple(label for label in dict.fromkeys(down + across) if label not in maybe_stray)
    y_true, y_pred = label_array(down)[true], label_array(across)[predicted]
    rows = replace(arguments, y_true=y_true, y_pred=y_pred, counts=cells[true, predicted])
    return assemble(rows, Source(implied=known, has_rows=False))


def _has_predictions_down(matrix: pd.DataFrame) -> bool:
    """Tell whether the axis names put predictions in the rows, as R's caret and yardstick do."""

    def is_predicted(axis: pd.Index) -> bool:
        labels = [str(label) for label in axis if str(label).casefold() not in TOTALS]
        in_labels = len(labels) > 1 and all(map(_PREDICTED.search, labels))
        return in_labels or bool(_PREDICTED.search(str(axis.name)))

    down, across = matrix.axes
    if down.name is None and str(across.name).casefold() in _TRUTH:
        return True
    return is_predicted(down) and not is_predicted(across)


def _read_cells(matrix: Any) -> Array:
    """Return the cells as a 2-D array, and refuse anything but whole counts of rows."""
    values = np.asarray(unwrap(matrix, "matrix").values)
    if not len(values):
        raise InputError(
            "matrix",
            "is empty.",
            "Pass a row for each true class and a column for each predicted class.",
        )
    cells = read_numbers(Unwrapped("matrix", values.reshape(len(values), -1))).values
    if np.isnan(cells).any() or cells.min() < 0 or cells.max() == 0:
        raise InputError(
            "matrix",
            "has a missing or negative cell, or contains only zeros.",
            "Pass counts of rows.",
        )
    if len(fractions := cells[cells != np.floor(cells)]):
        raise InputError(
            "matrix",
            f"contains {fractions[0]:.6g}, so it is normalised or weighted, and does not say how "
            "many rows there were.",
            "Pass whole counts, or the rows with sample_weight=.",
        )
    if cells.sum(dtype=np.float64) > LARGEST_EXACT_INTEGER:
        raise InputError(
            "matrix", "contains too many rows to count exactly.", "Pass counts of rows."
        )
    return cells


def _axis_names(matrix: Any) -> tuple[LabelList, LabelList]:
    """Return the labels of the rows and of the columns. An axis with no names gives ()."""
    if not isinstance(matrix, pd.DataFrame):
        return (), _as_labels(unwrap(matrix, "matrix").columns or ())
    down, across = (() if is_unnamed(axis) else _as_labels(axis) for axis in matrix.axes)
    return down, across


def _as_labels(names: Iterable[Hashable]) -> LabelList:
    labels = tuple(as_label(name, "matrix") for name in names)
    if len(set(labels)) < len(labels):
        raise InputError(
            "matrix", f"repeats a label among {listing(labels)}.", "Name each class once."
        )
    return labels


def _axis_labels(
    down: LabelList, across: LabelList, cells: Array, declared: LabelList | None
) -> tuple[LabelList, LabelList]:
    """Return the label of every row and every column, filling in an axis that has no names.

    Such an axis takes the other axis's labels, or else those of `classes=`, or else 0, 1, 2...
    """
    _refuse_totals(down, cells, "row")
    _refuse_totals(across, cells.T, "column")
    if down and across:
        return down, _as_row_labels(across, down)
    height, width = cells.shape
    if height != width:
        raise InputError(
            "matrix",
            f"is {height} by {width}.",
            "Pass a square matrix: a row and a column for each class.",
        )
    if down or across:
        return down or across, down or across
    if declared is not None and len(declared) != height:
        raise InputError(
            "classes",
            f"lists {len(declared)} labels, but matrix has {height} rows.",
            "List one label per row.",
        )
    labels = declared or tuple(range(height))
    return labels, labels


def _refuse_totals(labels: LabelList, cells: Array, axis_name: str) -> None:
    """Refuse a last row of `cells` that is named as a total, and is the sum of the others."""
    is_total = labels and str(labels[-1]).strip().casefold() in TOTALS
    if is_total and np.array_equal(cells[-1], cells[:-1].sum(axis=0)):
        raise InputError(
            "matrix",
            f"ends with a {axis_name} of totals, {labels[-1]!r}.",
            "Drop the totals, or pass margins=False to crosstab.",
        )


def _as_row_labels(across: LabelList, down: LabelList) -> LabelList:
    """Return the column labels in the rows' spelling, so "predicted cat" becomes "true cat"."""
    are_numbers = not any(isinstance(label, str) for label in down + across)
    if are_numbers or not set(down).isdisjoint(across):
        return across
    if len(down) > 1 and stems(across) == stems(down):
        return down
    matched = match_names(across, down) if len(down) > 1 else None
    if matched is None:
        raise InputError(
            "matrix",
            f"has the row {down[0]!r} and the column {across[0]!r}, and no label on both axes.",
            "Use the same labels on both axes, or pass matrix.to_numpy() with classes=.",
        )
    return matched
