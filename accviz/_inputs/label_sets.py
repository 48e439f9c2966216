"""Turn sets or lists of labels into the 0/1 matrices of a multilabel task."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from accviz._arrays import Label
from accviz._errors import InputError, listing
from accviz._inputs.classes import ClassOptions, ColumnLayout, LabelList, known_labels
from accviz._inputs.containers import Unwrapped, as_array, is_gap
from accviz._inputs.dataset import positions_of
from accviz._inputs.labels import Labels, as_label, check_one_type

# Rows times labels. Past this, the matrices of one report take several gigabytes.
MAX_CELLS = 250_000_000

LabelSets = list[list[Label] | None]


def as_matrices(given: Mapping[str, Unwrapped], options: ClassOptions) -> dict[str, Unwrapped]:
    """Give `y_true` and `y_pred` a column for each label, unless one is a matrix already."""
    sets = {
        name: _read(given[name])
        for name in ("y_true", "y_pred")
        if name in given and not _is_indicators(given[name])
    }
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
            "y_true holds sets of labels, with fewer than two labels in all. List them in classes=."
        )
    if layout is not None and layout.width != len(labels):
        raise InputError(
            f"{layout.argument} has {layout.width:,} columns, but the sets hold {len(labels):,} "
            f"labels: {listing(labels)}. List each column's label in classes=."
        )
    if "y_true" not in sets and given["y_true"].columns is None:
        given = {**given, "y_true": replace(given["y_true"], columns=labels)}
    return {**given, **{name: _matrix(name, rows, labels) for name, rows in sets.items()}}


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
            f"{argument} holds the single label {as_label(row, argument)!r}, among sets of labels. "
            "Give every row a set, as with {label} for each label."
        )
    items = list(row if isinstance(row, Set | list | tuple) else as_array(row))
    if items and all(map(is_gap, items)):
        return None
    return [as_label(item, argument) for item in items if not is_gap(item)]


def _matrix(argument: str, rows: LabelSets, labels: LabelList) -> Unwrapped:
    if len(rows) * len(labels) > MAX_CELLS:
        raise InputError(
            f"{argument} has {len(rows):,} rows and {len(labels):,} labels, and the limit on their "
            f"product is {MAX_CELLS:,}. Judge a sample of the rows, or keep the commonest labels."
        )
    marks = np.zeros((len(rows), len(labels)), np.float16)  # the narrowest type that has gaps
    lines = np.repeat(np.arange(len(rows)), [len(row or ()) for row in rows])
    marks[lines, positions_of((label for row in rows for label in row or ()), labels)] = 1
    marks[[row is None for row in rows]] = np.nan
    return Unwrapped(argument, marks, labels)
