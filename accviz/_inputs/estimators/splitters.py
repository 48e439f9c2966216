"""Divide the rows into the training and test rows of each fold."""

import numbers
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers, Mask
from accviz._errors import InputError
from accviz._inputs.alignment import check_lengths
from accviz._inputs.containers import unwrap
from accviz._text.wording import counted

DEFAULT_FOLDS = 5  # what cv=None means to scikit-learn

TrainTestSplit = tuple[Integers, Integers]


def split_rows(
    X: Any, y: Array, usable: Mask, cv: Any, groups: Any, random_state: Any
) -> list[TrainTestSplit]:
    """Return the positions of each fold's training and test rows, among the `usable` ones."""
    group_ids = None if groups is None else _read_groups(groups, usable)
    try:
        splitter = _splitter(cv, y, group_ids is not None, random_state)
        rows = np.flatnonzero(usable) if _can_split_a_subset(splitter) else np.arange(len(y))
        if len(rows) < len(y):
            X, y, group_ids = rows, y[rows], None if group_ids is None else group_ids[rows]
        splits = [(rows[train], rows[test]) for train, test in splitter.split(X, y, group_ids)]
    except (ValueError, TypeError, IndexError) as error:
        cure = "Pass a number of folds that there are enough rows for, or a scikit-learn splitter."
        if group_ids is None and "groups" in str(error):
            cure = "Pass each row's group as groups=."
        cause = f"cannot split these rows: {str(error).rstrip('.')}."
        raise InputError("cv", cause, cure) from error
    splits = [(train[usable[train]], test[usable[test]]) for train, test in splits]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise InputError("cv", "gives no folds, or a fold with no rows.", "Use fewer folds.")
    return splits


def _read_groups(groups: Any, usable: Mask) -> Array:
    group_ids = np.asarray(unwrap(groups, "groups").values)
    check_lengths({"y": usable, "groups": group_ids})
    if group_ids.ndim == 1 and (gaps := pd.isna(group_ids) & usable).any():
        raise InputError(
            "groups",
            f"is missing in {counted(gaps.sum(), 'row')}, first at position {gaps.argmax():,}.",
            "Give every row a group. A row may be alone in its group.",
        )
    return group_ids


def _splitter(cv: Any, y: Array, has_groups: bool, random_state: Any) -> Any:
    from sklearn import model_selection

    cv = DEFAULT_FOLDS if cv is None else cv
    if not isinstance(cv, numbers.Integral):
        return model_selection.check_cv(cv, y, classifier=True)
    if y.ndim == 2:  # multilabel rows cannot be stratified
        splitter_type = model_selection.GroupKFold if has_groups else model_selection.KFold
    elif has_groups:
        splitter_type = model_selection.StratifiedGroupKFold
    else:
        splitter_type = model_selection.StratifiedKFold
    return splitter_type(cv, shuffle=True, random_state=random_state)


def _can_split_a_subset(splitter: Any) -> bool:
    """Return whether a splitter may be given only some of the rows.

    scikit-learn's own may. A list of splits, a `PredefinedSplit` or a custom splitter may refer
    to rows by their position in the whole of `X`.
    """
    is_fixed = type(splitter).__name__.startswith(("PredefinedSplit", "_"))
    return type(splitter).__module__.startswith("sklearn.") and not is_fixed
