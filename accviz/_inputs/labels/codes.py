"""Read a column of labels as small integer codes."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers, Label, Mask
from accviz._data.classes import positions_of
from accviz._data.tally import Tally, tally_by
from accviz._errors import InputError
from accviz._inputs.containers import Unwrapped, object_array
from accviz._text.phrases import InPython, Keyword, Phrase, Sentences

# Over twice the 21,841 classes of the full ImageNet, the largest label set in common use.
MAX_CLASSES = 50_000

# A column looks like identifiers if it has more distinct values than the first number, and they
# are at least the second number's share of its rows.
IDENTIFIER_COUNT = 100
IDENTIFIER_SHARE = 0.9

# In a column this long, the first rows are checked first, so that identifiers are refused quickly.
LONG_COLUMN = 10 * MAX_CLASSES

# An odd number near 2**32 over the golden ratio, whose powers scatter characters well.
HASH_MULTIPLIER = 2_654_435_761

# Enough rows to find both of two labels, unless one is very rare.
SAMPLED_TEXTS = 2000

MISSING = -1


@dataclass(frozen=True)
class Labels:
    """A column of labels: row `i` holds `values[codes[i]]`, unless its code is `MISSING`."""

    argument: str
    codes: Integers
    values: tuple[Label, ...]
    categories: tuple[Label, ...] = ()  # a pandas categorical's, in its order, used or not

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Mask:
        """Return a mask of the rows with no label."""
        return np.asarray(self.codes == MISSING)

    def among(self, labels: Iterable[Label]) -> Mask:
        """Return a mask of the rows that have one of these labels."""
        wanted = set(labels)
        return np.array([*(value in wanted for value in self.values), False])[self.codes]

    def rows_by_label(self, counts: Array | None) -> dict[Label, float]:
        """Return the number of rows with each label. The column must have no missing values."""
        repeats = None if counts is None else Tally.of_rows(counts)
        rows = tally_by(self.codes, len(self.values), repeats).rows
        return dict(zip(self.values, rows.tolist(), strict=True))

    def take(self, rows: Integers | Mask) -> Labels:
        """Return only these rows, without the labels that none of them has."""
        codes = self.codes[rows]
        is_used = np.zeros(len(self.values) + 1, bool)  # MISSING, being -1, indexes the extra entry
        is_used[codes] = True
        is_used[MISSING] = False
        new_code = np.where(is_used, np.cumsum(is_used) - 1, MISSING).astype(codes.dtype)
        return replace(self, codes=new_code[codes], values=tuple(compress(self.values, is_used)))

    def recode(self, labels: tuple[Label, ...]) -> Integers:
        """Return the position of each row's label among `labels`."""
        if labels[: len(self.values)] == self.values:
            return self.codes
        lookup = np.array(positions_of(self.values, labels), code_type(len(labels)))
        return lookup[self.codes]


def code_type(n_classes: int) -> np.dtype[Any]:
    """Return the smallest integer type that holds every class position and `MISSING`."""
    return np.min_scalar_type(-n_classes - 1)


def read_labels(column: Unwrapped, declared: Iterable[Label] | None = None) -> Labels:
    """Encode a column of labels. Blank text is missing, unless it is a `declared` class."""
    argument = column.argument
    if len(column.values) >= LONG_COLUMN:
        start = column.values[: 2 * MAX_CLASSES]
        _check_distinct(_factorize(start)[1], argument, f", in its first {len(start):,} rows,")
    codes, distinct = _factorize(column.values)
    _check_distinct(distinct, argument)

    values = [as_label(value, argument) for value in distinct.tolist()]
    allowed = set(declared or ())
    kept = tuple(dict.fromkeys(v for v in values if v in allowed or not _is_blank(v)))
    codes = codes.astype(code_type(len(values)), copy=False)
    if len(kept) < len(values):
        position = {label: code for code, label in enumerate(kept)}
        lookup = [position.get(value, MISSING) for value in values]
        codes = np.array([*lookup, MISSING], codes.dtype)[codes]
    return Labels(argument, codes, kept, _categories(column, kept))


def as_label(value: object, argument: str) -> Label:
    """Return one value as a built-in `str`, `bool` or `int`, and refuse what cannot be a label."""
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return _as_text(value, argument)
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, float | Decimal | np.floating):
        if not float(value).is_integer():
            raise _fraction_error(float(value), argument)
        return int(value)
    cure: Phrase = InPython("convert each, for example with str()", "save the column as text")
    if isinstance(value, Collection):
        or_sets = InPython(", or for a multilabel task a set of them in every row", "")
        cure = "pass one per row", or_sets
    raise InputError(
        argument,
        f"contains {value!r}, of type {type(value).__name__}.",
        ("Labels are text, integers or booleans: ", cure, "."),
    )


def check_one_type(labels: Iterable[Label], argument: str) -> None:
    """Refuse text among numbers, where 1 and "1" would count as two classes."""
    examples = {isinstance(label, str): label for label in labels}
    if len(examples) > 1:
        raise InputError(
            argument,
            f"mixes text such as {examples[True]!r} with numbers such as {examples[False]!r}.",
            "Convert all the values to text, or all to numbers.",
        )


def check_not_identifiers(labels: Labels, n_rows: float) -> None:
    """Refuse a column in which nearly every row is a class of its own."""
    n_classes = len(labels.values)
    if n_classes > IDENTIFIER_COUNT and n_classes >= IDENTIFIER_SHARE * n_rows:
        reason = f"there are only {n_rows:,.0f} rows"
        advice = "Pass the column of class labels, or if these are classes, list them in "
        cure = advice, Keyword("classes"), "."
        raise too_many_classes(labels.argument, n_classes, reason=reason, cure=cure)


def too_many_classes(
    argument: str,
    n_classes: int,
    aside: Phrase = "",
    reason: str = f"the limit is {MAX_CLASSES:,}",
    cure: Phrase = "Pass the column of class labels, or merge classes to get within the limit.",
) -> InputError:
    """Return the error for a column with too many distinct values to be classes.

    `aside` follows the argument's name in the message, to say which rows or other arguments were
    counted. `reason` says why the number is too high.
    """
    cause = f"has {n_classes:,} different values, and {reason}."
    diagnosis = "This looks like identifiers or a regression target, not classes."
    return InputError(argument, Sentences(aside, cause, diagnosis), cure)


def _as_text(value: str, argument: str) -> str:
    """Return a string as a built-in `str`, and refuse one that cannot be encoded as UTF-8."""
    text = str.__str__(value)  # the text itself, also of a subclass such as an enum
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            argument,
            f"contains {text!r}, which is not valid text.",
            ("Read the file again with the right ", Keyword("encoding"), "."),
        ) from error
    return text


def _categories(column: Unwrapped, used: tuple[Label, ...]) -> tuple[Label, ...]:
    """Return a categorical's categories, without any unused ones that could not be classes."""
    if not isinstance(column.values, pd.Categorical) or not used:
        return ()
    is_text, present = isinstance(used[0], str), set(used)
    categories = []
    for value in column.values.categories.tolist():
        with suppress(InputError):
            label = as_label(value, column.argument)
            if label in present or (isinstance(label, str) == is_text and not _is_blank(label)):
                categories.append(label)
    return tuple(dict.fromkeys(categories))


def _factorize(values: Any) -> tuple[Integers, Array]:
    """Return a new array of codes, with `MISSING` for missing values, and the distinct values.

    The distinct values are in no set order. For dates and unhashable values, which cannot be
    labels, just one example is returned, for `as_label` to refuse.
    """
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "mM":
            return np.zeros(len(values), np.int8), np.array(list(values[:1]), dtype=object)
        if values.dtype.kind in "biu" and len(values):
            low, high = values.min(), values.max()
            if int(high) - int(low) <= 1:  # the commonest input needs no hashing
                return (values != low).view(np.int8), np.unique([low, high])
        elif values.dtype.kind == "f":
            values = values.astype(np.float64, copy=False)
        elif values.dtype.kind == "U" and values.size and (hashed := _factorize_text(values)):
            return hashed
        else:
            values = values.astype(object, copy=False)
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # values such as sets
        unhashable = next(value for value in values if not np.isscalar(value) and value is not None)
        return np.zeros(len(values), np.int8), object_array([unhashable])
    # Arrow keeps NaN apart from null, and both are missing values here.
    distinct = np.asarray(distinct)
    gaps = pd.isna(distinct)
    if gaps.any():
        codes = np.append(np.where(gaps, MISSING, np.cumsum(~gaps) - 1), MISSING)[codes]
    return codes, distinct[~gaps]


def _factorize_text(values: Array) -> tuple[Integers, Array] | None:
    """Factorize NumPy's fixed-width text without making a Python string of each row.

    Return the codes and the distinct texts, or None if two texts share a hash.
    """
    characters = _code_points(values)
    sampled = np.unique(values[:: len(values) // SAMPLED_TEXTS + 1]).astype(values.dtype)
    if len(sampled) == 2:  # the commonest input needs no hashing: one character tells them apart
        first, second = _code_points(sampled)
        position = (first != second).argmax()
        codes = (characters[:, position] != first[position]).view(np.int8)
        if _codes_match(codes, sampled, characters):
            return codes, sampled

    powers = np.full(characters.shape[1], HASH_MULTIPLIER, np.uint32).cumprod(dtype=np.uint32)
    codes, hashes = pd.factorize(np.einsum("ij,j->i", characters, powers))
    example_row = np.empty(len(hashes), np.intp)
    example_row[codes] = np.arange(len(codes))
    distinct = values[example_row]
    return (codes, distinct) if _codes_match(codes, distinct, characters) else None


def _codes_match(codes: Integers, distinct: Array, characters: Array) -> bool:
    """Tell whether the codes give back every row's text.

    They may not, since a sample can miss a label and two labels can share a hash.
    """
    return np.array_equal(_code_points(distinct).take(codes, axis=0), characters)


def _code_points(texts: Array) -> Array:
    """Return fixed-width text as a matrix of code points, with a row for each text."""
    return np.ascontiguousarray(texts).view(np.uint32).reshape(len(texts), -1)


def _check_distinct(distinct: Array, argument: str, where: str = "") -> None:
    """Refuse distinct values that include fractions, or are more than `MAX_CLASSES`."""
    if distinct.dtype.kind == "f":
        fractions = distinct[distinct != np.floor(distinct)]
        if len(fractions):
            raise _fraction_error(float(fractions[0]), argument)
    if len(distinct) > MAX_CLASSES:
        raise too_many_classes(argument, len(distinct), where)


def _fraction_error(value: float, argument: str) -> InputError:
    """Return the error for a label that is a float but not a whole number."""
    if not np.isfinite(value):
        return InputError(
            argument, f"contains {value}, which is not a valid label.", "Remove or replace it."
        )
    if argument == "y_pred":
        looks_like, advice = "probabilities" if 0 <= value <= 1 else "scores", "Pass them as "
    else:
        looks_like = "a regression target or scores"
        advice = "accviz evaluates classifiers: pass class labels here, and scores as "
    cause = f"contains fractions such as {value:.6g}, which look like {looks_like}."
    return InputError(argument, cause, (advice, Keyword("y_score"), "."))


def _is_blank(label: Label) -> bool:
    return isinstance(label, str) and not label.strip()
