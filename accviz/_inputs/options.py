"""Check the numbers that users pass to a report's methods."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Floats
from accviz._data.classes import Classes, positions_of
from accviz._data.dataset import Dataset
from accviz._errors import InputError, listing
from accviz._inputs.containers import is_unnamed, unwrap
from accviz._inputs.labels.column_names import match_names
from accviz._inputs.numeric import read_numbers


def finite_number(value: object, argument: str) -> float:
    """Return an argument as a float, and refuse anything but one finite number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(argument, f"is {value!r}.", "Pass a finite number.")
    return float(value)


def share_argument(value: object, argument: str) -> float:
    """Return an argument as a float, and refuse it unless it is above 0 and at most 1."""
    number = finite_number(value, argument)
    if not 0 < number <= 1:
        example = number / 100 if 1 < number <= 100 else 0.8
        raise InputError(
            argument,
            f"is {value!r}, but it must be a fraction above 0 and at most 1.",
            f"For {100 * example:g}%, pass {example:g}.",
        )
    return number


def read_thresholds(thresholds: object) -> Floats:
    """Return one threshold, or a flat list of them, as a 1-D array of floats."""
    listed = [thresholds] if np.isscalar(thresholds) else thresholds
    values = read_numbers(unwrap(listed, "thresholds")).values.astype(np.float64)
    if values.ndim > 1 or not len(values) or np.isnan(values).any():
        raise InputError(
            "thresholds",
            "is empty, is nested or has a missing value.",
            "Pass a flat list of numbers.",
        )
    return values


def is_by_label(dataset: Dataset, threshold: object) -> bool:
    """Return whether `threshold` holds a number for each label, and not one for all."""
    return dataset.task == "multilabel" and pd.api.types.is_list_like(threshold)


def read_label_thresholds(given: Any, classes: Classes) -> tuple[float, ...]:
    """Return a threshold for each label: from a Series or a mapping by name, and else by order."""
    if isinstance(given, Mapping):
        given = pd.Series(list(given.values()), list(given))
    values = read_numbers(unwrap(given, "threshold")).values.astype(np.float64)
    if values.shape != (len(classes),) or np.isnan(values).any():
        raise InputError(
            "threshold",
            f"must contain one number for each of {len(classes):,} labels, with none missing.",
            f"Pass a Series with the index {listing(classes.labels)}, or one number for all.",
        )
    if not isinstance(given, pd.Series):
        return tuple(values.tolist())
    labels = match_names(list(given.index), classes.labels, classes.names)
    if labels is None and not is_unnamed(given.index):
        raise InputError(
            "threshold",
            f"is for {listing(given.index)}, but the labels are {listing(classes.labels)}.",
            "Name each label once.",
        )
    return tuple(values[positions_of(classes.labels, labels or classes.labels)].tolist())


def wants_rows(rows: object) -> bool:
    """Return the argument `rows` of `to_html`, or refuse it."""
    if not isinstance(rows, bool | np.bool_):
        raise InputError("rows", f"is {rows!r}.", "Pass True to add example rows, or False.")
    return bool(rows)
