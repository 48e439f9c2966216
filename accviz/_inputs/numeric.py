"""Read scores, weights and 0/1 matrices as arrays of numbers."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers, Mask
from accviz._data.tally import Tally
from accviz._errors import InputError
from accviz._inputs.containers import LARGEST_EXACT_INTEGER, Unwrapped, numpy_type
from accviz._text.phrases import InPython, Keyword, OnCommandLine, Phrase, Sentences

# Intervals square the weights and sum them; past this, that leaves the range of a float.
LARGEST_WEIGHT = 1e50


@dataclass(frozen=True)
class Numbers:
    """A private copy of an argument's numbers, of shape (n,) or (n, k), with NaN where missing."""

    argument: str
    values: Array
    columns: tuple[Hashable, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Mask:
        """Return a mask of the rows with any missing value."""
        gaps: Mask = np.isnan(self.values)
        return gaps if gaps.ndim == 1 else np.asarray(gaps.any(axis=1))

    def take(self, rows: Integers | Mask) -> Numbers:
        """Return only the rows at these positions, or those that a mask marks."""
        return replace(self, values=self.values[rows])


def read_numbers(column: Unwrapped, are_logits: bool = False) -> Numbers:
    """Return a copy of an argument as floats, and refuse anything but finite numbers and NaN.

    float16 and float32 are kept, since a threshold is compared in the scores' own type. With
    `are_logits`, infinite values are clipped to the type's range instead of refused.
    """
    values = column.values
    source_type = numpy_type(values.dtype)
    is_narrow = source_type.kind == "f" and source_type.itemsize < 8
    dtype = source_type.newbyteorder("=") if is_narrow else np.dtype(np.float64)
    if source_type.kind in "mM":
        raise InputError(column.argument, "contains dates or durations.", "Pass numbers.")
    if source_type.kind not in "biuf":
        floats = _from_objects(np.asarray(values, dtype=object), column.argument)
    elif isinstance(values, np.ndarray):
        floats = values.astype(dtype, order="C")
    else:
        floats = np.array(values.to_numpy(dtype=dtype, na_value=np.nan))
    if are_logits:  # -inf is a valid logit: the logarithm of a probability of 0
        floats = floats.clip(np.finfo(floats.dtype).min, np.finfo(floats.dtype).max)
    if np.isinf(floats).any():
        raise infinite_values(column.argument)
    if source_type.kind != "f" and column.argument == "y_score":
        _refuse_merged_integers(np.asarray(values), floats)
    return Numbers(column.argument, floats, column.columns)


def infinite_values(argument: str) -> InputError:
    """Return the error for an argument that holds infinite values."""
    cure = "Replace them with finite ones", InPython(", for example with numpy.clip", ""), "."
    return InputError(argument, "contains infinite values.", cure)


def as_indicators(matrix: Numbers) -> Mask:
    """Return a label indicator matrix as booleans, and refuse any value but 0 and 1."""
    ones: Mask = matrix.values == 1
    others = matrix.values[~ones & (matrix.values != 0)]
    if len(others):
        cure = (
            "If these are scores, pass them as y_score=."
            if matrix.argument == "y_pred"
            else (
                "Pass one label per row, or a column of 0 and 1 for each label. If each row is a "
                'sequence of labels, pass task="multiclass".'
            )
        )
        raise InputError(
            matrix.argument,
            f"has {matrix.values.shape[1]} columns and contains {others[0]:.6g}, but a matrix of "
            "labels contains only 0 and 1.",
            cure,
        )
    return ones


def check_weights(weights: Numbers) -> None:
    """Refuse `sample_weight` or `counts` that cannot weigh rows."""
    argument, values = weights.argument, weights.values
    if values.ndim > 1:
        raise InputError(argument, f"has {values.shape[1]} columns.", "Pass one number per row.")
    if values.min() < 0:
        raise InputError(
            argument, f"contains {values.min():.6g}, and cannot be negative.", "Pass 0 or more."
        )
    if values.max() == 0:
        raise InputError(argument, "is 0 for every row.", "Give at least one row a value above 0.")
    if not 1 / LARGEST_WEIGHT < float(values.max()) < LARGEST_WEIGHT:
        raise InputError(
            argument,
            f"reaches {values.max():.3g}.",
            "Rescale it, so that its values are nearer to 1.",
        )
    cure = "Pass weights as ", Keyword("sample_weight"), "."
    if argument == "counts" and len(fractions := values[values != np.floor(values)]):
        raise InputError("counts", f"contains {fractions[0]:.6g}, but it counts whole rows.", cure)
    if argument == "counts" and (total := values.sum(dtype=np.float64)) > LARGEST_EXACT_INTEGER:
        raise InputError(
            "counts", f"adds up to {total:.3g}, which is too many rows to count exactly.", cure
        )


def combine_weights(sample_weight: Array | None, counts: Array | None) -> Tally | None:
    """Return each row's tally of rows, weight and squared weight, or None if neither is given."""
    repeats = None if counts is None else counts.astype(np.float64, copy=False)
    if sample_weight is None:
        return None if repeats is None else Tally.of_rows(repeats)
    weight = sample_weight.astype(np.float64, copy=False)
    if repeats is None:
        return Tally(np.broadcast_to(1.0, len(weight)), weight, weight**2)
    return Tally(repeats, repeats * weight, repeats * weight**2)


def _refuse_merged_integers(original: Array, floats: Array) -> None:
    """Refuse distinct integer scores that became ties when they were converted to floats."""
    is_large = np.abs(floats) >= LARGEST_EXACT_INTEGER
    if is_large.any() and len(pd.unique(original[is_large])) > len(pd.unique(floats[is_large])):
        ranks_hint = InPython(", from scipy.stats.rankdata", "")
        raise InputError(
            "y_score",
            "contains integers beyond 2**53, and some of them are equal as floats.",
            ("Subtract the smallest from them all, or pass their ranks", ranks_hint, "."),
        )


def _from_objects(objects: Array, argument: str) -> Array:
    """Convert an array of Python objects to float64, with NaN for missing values."""
    gaps = pd.isna(objects)
    present = objects[~gaps]
    if pd.api.types.infer_dtype(present) not in ("floating", "integer", "boolean"):
        _refuse_non_numbers(present, argument)
    try:
        return np.where(gaps, np.nan, objects).astype(np.float64)
    except OverflowError as error:
        raise infinite_values(argument) from error


def _refuse_non_numbers(present: Array, argument: str) -> None:
    texts = [value for value in present if isinstance(value, str | bytes)]
    if texts:
        unreadable = pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").isna()
        example = texts[int(unreadable.argmax())]
        raise InputError(
            argument, f"contains text such as {example!r}, not numbers.", _text_cure(str(example))
        )
    for value in present:
        if not hasattr(value, "__float__") or isinstance(value, complex | np.ndarray):
            raise InputError(
                argument, f"contains {value!r}, which is not a number.", "Pass numbers."
            )


def _text_cure(example: str) -> Phrase:
    """Return advice on converting text to numbers, chosen by one example of the text."""
    # The command line parses a text file's numbers itself, so this is a column typed as text.
    retype = "Save the column as plain numbers."
    if "%" in example:
        return InPython(
            "Remove the percent signs, convert with pandas.to_numeric, and divide by 100.", retype
        )
    if "," in example:
        return InPython('If the commas are decimal marks, read the file with decimal=",".', retype)
    labels = "Predicted labels go in ", Keyword("y_pred"), "."
    return Sentences(
        InPython("Convert it with pandas.to_numeric.", retype),
        InPython(labels, OnCommandLine(labels, "report")),
    )
