"""Read the scores of new rows for a decision rule, in the way that its report read `y_score`."""

from typing import Any

import numpy as np

from accviz._arrays import Floats, Integers
from accviz._errors import InputError, listing
from accviz._inputs.classes import ClassOptions, ColumnLayout, labels_of_scores
from accviz._inputs.containers import unwrap
from accviz._inputs.dataset import Classes
from accviz._inputs.numeric import read_numbers
from accviz._inputs.scores import class_scores, settle_kind, worst_row_sum


def read_new_scores(
    container: Any, task: str, classes: Classes, kind: str, method: str | None
) -> tuple[Floats, Integers | None]:
    """Give the numbers to compare with the threshold, and for multiclass each row's top class."""
    given = read_numbers(unwrap(container, "scores"))
    values, columns = given.values, classes.columns
    if not len(values):
        shape = (0, len(classes)) if task == "multilabel" else (0,)
        return np.empty(shape), np.empty(0, int) if task == "multiclass" else None
    if (gaps := given.missing()).any():
        raise InputError(
            f"scores is missing at position {gaps.argmax():,}. "
            "Fill the gaps, or leave those rows out."
        )
    if values.ndim == 1 and classes.positive is not None:
        _check_kind(values, kind, sums_to_one=False)
        # A lone decision_function is for the estimator's second class, positive or not.
        is_mirrored = kind == "margin" and method == "decision_function"
        is_mirrored &= classes.labels[classes.positive] == columns[0]
        return -values if is_mirrored else values, None
    if values.shape[1:] != (len(columns),):
        raise InputError(
            f"scores has shape {values.shape}, but the rule needs a column for each of "
            f"{listing(columns)}. Pass a row of scores for each row to decide."
        )
    _check_kind(values, kind, sums_to_one=task != "multilabel")

    named = ColumnLayout("scores", len(columns), given.columns)
    found = labels_of_scores(named, columns, ClassOptions(declared=columns))
    place = {label: i for i, label in enumerate(found)}
    if task == "multilabel":
        return values[:, [place[label] for label in classes.labels]], None
    if found != columns:  # a tie goes to the report's first column, whatever the order here
        values = values[:, [place[label] for label in columns]]
    scores, top = class_scores(values, classes, None, kind)
    return scores.values, top


def _check_kind(values: Floats, kind: str, sums_to_one: bool) -> None:
    if kind == "margin":
        return
    low, high = float(values.min()), float(values.max())
    if settle_kind("auto", low, high) != kind:
        fault = f"runs from {low:.4g} to {high:.4g}"
    elif sums_to_one and settle_kind("auto", low, high, total := worst_row_sum(values)) != kind:
        fault = f"has a row that sums to {total:.4g}"
    else:
        return
    raise InputError(
        f"scores {fault}, but the rule was chosen on probabilities. Pass the same kind of score."
    )
