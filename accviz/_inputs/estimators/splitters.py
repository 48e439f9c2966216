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
    X: Any, y: Array, complete: Mask, cv: Any, groups: Any, random_state: Any
) -> list[TrainTestSplit]:
    """Give each fold's training and test rows, among the `complete` ones."""
    members = None if groups is None else _read_groups(groups, complete)
    try:
        splitter = _splitter(cv, y, members is not None, random_state)
        rows = np.flatnonzero(complete) if _takes_any_rows(splitter) else np.arange(len(y))
        if len(rows) < len(y):
            X, y, members = rows, y[rows], None if members is None else members[rows]
        splits = [(rows[train], rows[test]) for train, test in splitter.split(X, y, members)]
    except (ValueError, TypeError, IndexError) as error:
        cure = "Pass a number of folds that the rows can fill, or a scikit-learn splitter."
        if members is None and "groups" in str(error):
            cure = "Pass each row's group as groups=."
        raise InputError(
            "cv", f"cannot split these rows: {str(error).rstrip('.')}.", cure
        ) from error
    splits = [(train[complete[train]], test[complete[test]]) for train, test in splits]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise InputError("cv", "gives no folds, or a fold with no rows.", "Use fewer folds.")
    return splits


def _read_groups(groups: Any, complete: Mask) -> Array:
    members = np.asarray(unwrap(groups, "groups").values)
    check_lengths({"y": complete, "groups": members})
    if members.ndim == 1 and (gaps := pd.isna(members) & complete).any():
        raise InputError(
            "groups",
            f"is missing in {counted(gaps.sum(), 'row')}, first at position {gaps.argmax():,}.",
            "Give each row a group, if need be one of its own.",
        )
    return members


def _splitter(cv: Any, y: Array, has_groups: bool, random_state: Any) -> Any:
    from sklearn import model_selection

    cv = DEFAULT_FOLDS if cv is None else cv
    if not isinstance(cv, numbers.Integral):
        return model_selection.check_cv(cv, y, classifier=True)
    if y.ndim == 2:  # multilabel rows cannot be stratified
        kind = model_selection.GroupKFold if has_groups else model_selection.KFold
    elif has_groups:
        kind = model_selection.StratifiedGroupKFold
    else:
        kind = model_selection.StratifiedKFold
    return kind(cv, shuffle=True, random_state=random_state)


def _takes_any_rows(splitter: Any) -> bool:
    """Tell scikit-learn's own rules from splits that may name rows by their position in X."""
    kind = type(splitter)
    is_fixed = kind.__name__ == "PredefinedSplit" or kind.__name__.startswith("_")
    return kind.__module__.startswith("sklearn.") and not is_fixed
