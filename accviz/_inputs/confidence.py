"""Read a confidence that comes in words, as a language model often gives it."""

from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Floats
from accviz._errors import InputError
from accviz._inputs.containers import read_array
from accviz._inputs.features import read_features


def ranks_of_words(confidence: Any) -> Floats | None:
    """Return each row's position among ordered words such as "low" and "high", from 0.

    Return None where `confidence` does not hold such words.
    """
    given = None if confidence is None else read_array(confidence, "confidence")
    if given is None or given.values.ndim > 1 or not isinstance(given.first, str):
        return None
    column = read_features(confidence, "confidence").iloc[:, 0]
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return np.where(column.isna(), np.nan, column.cat.codes)
    if any(character.isdigit() for character in given.first):  # numbers, held as text
        return None
    raise InputError(
        f"confidence holds words such as {given.first!r}, which have no order. Pass an ordered "
        "categorical that lists them from the least sure, as in "
        'pandas.Categorical(confidence, ["low", "medium", "high"], ordered=True).'
    )
