"""Read a threshold for each label of a multilabel task."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from accviz._data.classes import Classes, positions_of
from accviz._data.dataset import Dataset
from accviz._errors import InputError, listing
from accviz._inputs.containers import is_unnamed, unwrap
from accviz._inputs.labels.column_names import match_names
from accviz._inputs.numeric import read_numbers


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
            f"must hold one number for each of {len(classes):,} labels, with no gap.",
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
