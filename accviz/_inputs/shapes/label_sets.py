"""Turn sets or lists of labels into the 0/1 matrices of a multilabel task."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from accviz._arrays import Label
from accviz._data.classes import positions_of
from accviz._data.dataset import OTHER
from accviz._errors import InputError, listing
from accviz._inputs.containers import Unwrapped, as_array, check_cells, is_gap
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.class_order import ColumnLayout, known_labels
from accviz._inputs.labels.codes import Labels, as_label, check_one_type
from accviz._inputs.labels.stray_answers import free_text_test

LabelSets = list[list[Label] | None]


def as_matrices(given: Mapping[str, Unwrapped], options: ClassOptions) -> dict[str, Unwrapped]:
    """Give `y_true` and `y_pred` a column for each label, unless one is a matrix already."""
    sets = {
        name: _read(given[name])
        for name in ("y_true", "y_pred")
        if name in given and not _is_indicators(given[name])
    }
    if sets.keys() == {"y_true", "y_pred"} and not options.declared and "y_score" not in given:
        sets["y_pred"] = _without_free_text(sets["y_pred"], sets["y_true"])
    seen = []
    for name, rows in sets.items():
        distinct = tuple(dict.fromkeys(label for row in rows for label in row or ()))
        seen += [Labels(name, np.empty(0, int), distinct)] * bool(distinct)
    check_one_type([each for labels in seen for each in labels.values], " with ".join(sets))
    matrix = next(
        (given[n] for n in ("y_true", "y_score", "y_pred") if n in given and n not in sets), None
    )
    layout = None
    if matrix is not None and matrix.is_matrix:
        layout = ColumnLayout(matrix.argument, matrix.values.shape[1], matrix.columns)
    labels = known_labels(seen, layout, options) if seen or options.declared else ()
    if len(labels) < 2:
        raise InputError(
            "y_true",
            "holds sets of labels, with fewer than two labels in all.",
            "List them in classes=.",
        )
    if layout is not None and layout.width != len(labels):
        raise InputError(
            layout.argument,
            f"has {layout.width:,} columns, but the sets hold {len(labels):,} labels: "
            f"{listing(labels)}.",
            "List each column's label in classes=.",
        )
    if "y_true" not in sets and given["y_true"].columns is None:
        given = {**given, "y_true": replace(given["y_true"], columns=labels)}
    return {**given, **{name: _matrix(name, rows, labels) for name, rows in sets.items()}}


def _without_free_text(predicted: LabelSets, true: LabelSets) -> LabelSets:
    """Replace each sentence among the predicted labels, since labels are shown in every export."""
    known = {label for row in true for label in row or ()}
    unseen = {label for row in predicted for label in row or ()} - known
    is_text = bool(known) and all(isinstance(label, str) for label in known)
    if not is_text or not (strays := set(filter(free_text_test(known), unseen))):
        return predicted
    return [row and [OTHER if one in strays else one for one in row] for row in predicted]


def _is_indicators(given: Unwrapped) -> bool:
    values = np.asarray(given.values)
    is_wide = given.is_matrix and values.shape[1] > 1
    return is_wide and values.dtype.kind in "biuf" and bool(np.isin(values, (0, 1)).all())


def _read(given: Unwrapped) -> LabelSets:
    return [_labels_of(row, given.argument) for row in given.values]


def _labels_of(row: Any, argument: str) -> list[Label] | None:
    if is_gap(row):
        return None
    if np.isscalar(row):
        raise InputError(
            argument,
            f"holds the single label {as_label(row, argument)!r}, among sets of labels.",
            "Give every row a set, as with {label} for each label.",
        )
    items = list(row if isinstance(row, Set | list | tuple) else as_array(row))
    if items and all(map(is_gap, items)):
        return None
    return [as_label(item, argument) for item in items if not is_gap(item)]


def _matrix(argument: str, rows: LabelSets, labels: LabelList) -> Unwrapped:
    check_cells(argument, len(rows), len(labels))
    marks = np.zeros((len(rows), len(labels)), np.float16)  # the narrowest type that has gaps
    lines = np.repeat(np.arange(len(rows)), [len(row or ()) for row in rows])
    marks[lines, positions_of((label for row in rows for label in row or ()), labels)] = 1
    marks[[row is None for row in rows]] = np.nan
    return Unwrapped(argument, marks, labels)
