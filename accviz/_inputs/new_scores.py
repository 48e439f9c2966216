"""Read the scores of new rows for a decision rule, in the way that its report read `y_score`."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Floats, Integers, Label
from accviz._errors import InputError, listing
from accviz._inputs.classes import ClassOptions, ColumnLayout, labels_of_scores
from accviz._inputs.column_names import is_numbering, label_in_name, match_names
from accviz._inputs.containers import unwrap
from accviz._inputs.dataset import Classes
from accviz._inputs.numeric import read_numbers
from accviz._inputs.scores import class_scores, settle_kind, sums_to_one, worst_row_sum


def read_new_scores(
    container: Any,
    task: str,
    classes: Classes,
    kind: str,
    method: str | None,
    score_type: str | None,
) -> tuple[Floats, Integers | None]:
    """Give the numbers to compare with the threshold, and for multiclass each row's top class."""
    container = _as_rows(container, task, classes, kind)
    given = read_numbers(unwrap(container, "scores"))
    values, columns = given.values, classes.columns
    if score_type is not None:
        largest = float(np.finfo(np.dtype(score_type)).max)
        values = values.astype(np.float64).clip(-largest, largest).astype(score_type)
    if not len(values):
        shape = (0, len(classes)) if task == "multilabel" else (0,)
        return np.empty(shape), np.empty(0, int) if task == "multiclass" else None
    if (gaps := given.missing()).any():
        raise InputError(
            f"scores is missing at position {gaps.argmax():,}. "
            "Fill the gaps, or leave those rows out."
        )
    if values.ndim == 1 and classes.positive is not None:
        _check_kind(values, kind, must_sum_to_one=False)
        if kind == "probability":
            _warn_of_the_other_class(container, classes.labels, classes.positive)
        # A lone decision_function is for the estimator's second class, positive or not.
        is_mirrored = kind == "margin" and method == "decision_function"
        is_mirrored &= classes.labels[classes.positive] == columns[0]
        return -values if is_mirrored else values, None
    if values.shape[1:] != (len(columns),):
        raise InputError(
            f"scores has shape {values.shape}, but the rule needs a column for each of "
            f"{listing(columns)}. Pass just those, as a table: one row is [[a, b, ...]]."
        )
    _check_kind(values, kind, must_sum_to_one=task != "multilabel")

    named = ColumnLayout("scores", len(columns), given.columns)
    found = labels_of_scores(named, columns, ClassOptions(declared=columns))
    place = {label: i for i, label in enumerate(found)}
    if task == "multilabel":
        return values[:, [place[label] for label in classes.labels]], None
    if found != columns:  # a tie goes to the report's first column, whatever the order here
        values = values[:, [place[label] for label in columns]]
    scores, top = class_scores(values, classes, None, kind)
    return scores.values, top


def _as_rows(container: Any, task: str, classes: Classes, kind: str) -> Any:
    """Turn a Series or a mapping whose keys name the classes into a table of one row."""
    if isinstance(container, Mapping) and all(map(np.isscalar, container.values())):
        return pd.DataFrame([container])
    if not isinstance(container, pd.Series) or len(container) != len(classes.columns):
        return container
    index, row = container.index, container.to_frame().T.infer_objects()
    if task != "binary":  # one number a row would be of no use
        return row
    if index.dtype.kind not in "Ob":  # numbers or dates, which may as well name two rows
        return container
    values = read_numbers(unwrap(container, "scores")).values
    is_complete = kind == "probability" and sums_to_one(float(values.sum()))
    is_named = match_names(list(index), classes.columns) is not None
    # "p_0" and "p_1" are classes, but "id_0" and "id_1" are rows.
    if is_named and (is_complete or not is_numbering(list(index)) or set(index) == {"0", "1"}):
        return row
    if is_named or is_complete:
        warnings.warn(
            f"scores is read as two rows, {listing(index)}. If it is one row with a score for "
            "each class, pass scores.to_frame().T; if not, scores.to_numpy().",
            stacklevel=4,
        )
    return container


def _warn_of_the_other_class(container: Any, labels: tuple[Label, ...], positive: int) -> None:
    name = next(iter(getattr(container, "columns", ())), getattr(container, "name", None))
    if label_in_name(name, labels) == labels[1 - positive]:
        warnings.warn(
            f"scores is named {name!r}, but one column is read as the score of "
            f"{labels[positive]!r}. Pass that class's column, or both; or if the name misleads, "
            "a plain array.",
            stacklevel=4,
        )


def _check_kind(values: Floats, kind: str, must_sum_to_one: bool) -> None:
    if kind == "margin":
        return
    low, high = float(values.min()), float(values.max())
    if settle_kind("auto", low, high) != kind:
        fault = f"runs from {low:.4g} to {high:.4g}"
    elif must_sum_to_one and settle_kind("auto", low, high, total := worst_row_sum(values)) != kind:
        fault = f"has a row that sums to {total:.4g}"
    else:
        return
    raise InputError(
        f"scores {fault}, but the rule was chosen on probabilities. Pass the same kind of score."
    )
