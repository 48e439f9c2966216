"""Read a confidence that comes in words, as a language model often gives it."""

from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Floats
from accviz._errors import InputError
from accviz._inputs.columns.features import read_features
from accviz._inputs.containers import read_array
from accviz._text.phrases import InPython


def ranks_of_words(confidence: Any) -> Floats | None:
    """Return each row's position among ordered words such as "low" and "high", from 0.

    Return None where `confidence` does not hold such words.
    """
    if (word := _first_word(confidence)) is None:
        return None
    column = read_features(confidence, "confidence").iloc[:, 0]
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return np.where(column.isna(), np.nan, column.cat.codes)
    if any(character.isdigit() for character in word):  # numbers, held as text
        return None
    raise InputError(
        "confidence",
        f"contains words such as {word!r}, which have no order.",
        InPython(
            "Pass an ordered categorical that lists them from least to most confident, as in "
            'pandas.Categorical(confidence, ["low", "medium", "high"], ordered=True).',
            otherwise="Replace each word with a number, where higher means more confident.",
        ),
    )


def refuse_words(confidence: Any) -> None:
    """Refuse a confidence in words for a decision rule.

    A rule knows only the words' positions, and new data may list other categories.
    """
    if (word := _first_word(confidence)) is not None and not any(map(str.isdigit, word)):
        raise InputError(
            "confidence",
            f"contains words such as {word!r}, and a rule takes numbers.",
            "Pass each word's position in the order that the report had, as in "
            '[["low", "medium", "high"].index(word) for word in confidence].',
        )


def _first_word(confidence: Any) -> str | None:
    """Return the first value of `confidence` if it is a column of text, or else None."""
    if confidence is None:
        return None
    raw = read_array(confidence, "confidence")
    return str(raw.first) if raw.values.ndim == 1 and isinstance(raw.first, str) else None
