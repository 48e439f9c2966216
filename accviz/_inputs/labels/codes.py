"""Read a column of labels as small integer codes."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers, Label, Mask
from accviz._data.classes import positions_of
from accviz._data.tally import Tally, tally_by
from accviz._errors import InputError
from accviz._inputs.containers import Unwrapped
from accviz._text.phrases import InPython, Keyword, Phrase, Sentences

# Over twice the 21,841 classes of the full ImageNet, the largest label set in common use.
MAX_CLASSES = 50_000

# Past this many classes, with this share of the rows each in a class of its own, nobody is
# classifying.
FEW_CLASSES = 100
NEARLY_ALL = 0.9

# A column this long is first tried on its start, so that identifiers are refused at once.
LONG_COLUMN = 10 * MAX_CLASSES

# An odd number near 2**32 over the golden ratio, whose powers scatter characters well.
HASH_MULTIPLIER = 2_654_435_761

# Enough rows to find both of two labels, unless one is very rare.
SAMPLED_TEXTS = 2000

MISSING = -1


@dataclass(frozen=True)
class Labels:
    """A column of labels: `values[codes]`, with `MISSING` for a gap."""

    argument: str
    codes: Integers
    values: tuple[Label, ...]
    categories: tuple[Label, ...] = ()  # a pandas categorical's, in its order, used or not

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Mask:
        """Mark the rows with no label."""
        gaps: Mask = self.codes == MISSING
        return gaps

    def among(self, labels: Iterable[Label]) -> Mask:
        """Mark the rows that have one of these labels."""
        wanted = set(labels)
        return np.array([*(value in wanted for value in self.values), False])[self.codes]

    def rows_by_label(self, counts: Array | None) -> dict[Label, float]:
        """Count each label's rows, in a column that has no gaps."""
        repeats = None if counts is None else Tally.of_rows(counts)
        rows = tally_by(self.codes, len(self.values), repeats).rows
        return dict(zip(self.values, rows.tolist(), strict=True))

    def take(self, rows: Integers) -> Labels:
        """Keep some rows, and forget the labels that only the others had."""
        codes = self.codes[rows]
        return _without_unused(replace(self, codes=codes))

    def recode(self, labels: tuple[Label, ...]) -> Integers:
        """Give each row's position among `labels`."""
        if labels[: len(self.values)] == self.values:
            return self.codes
        lookup = np.array(positions_of(self.values, labels), code_type(len(labels)))
        return lookup[self.codes]


def code_type(n_classes: int) -> np.dtype[Any]:
    """Give the smallest type that holds every class position and `MISSING`."""
    return np.min_scalar_type(-n_classes - 1)


def read_labels(column: Unwrapped, declared: Iterable[Label] = ()) -> Labels:
    """Encode labels. Blank text is a gap, as in a spreadsheet, unless it is a declared class."""
    argument = column.argument
    if len(column.values) >= LONG_COLUMN:
        start = column.values[: 2 * MAX_CLASSES]
        _check_distinct(_factorize(start)[1], argument, f", in its first {len(start):,} rows,")
    codes, distinct = _factorize(column.values)
    _check_distinct(distinct, argument)

    values = [as_label(value, argument) for value in distinct.tolist()]
    allowed = set(declared)
    kept = tuple(dict.fromkeys(v for v in values if v in allowed or not _is_blank(v)))
    codes = codes.astype(code_type(len(values)), copy=False)
    if len(kept) < len(values):
        position = {label: i for i, label in enumerate(kept)}
        lookup = [position.get(value, MISSING) for value in values]
        codes = np.array([*lookup, MISSING], codes.dtype)[codes]
    return Labels(argument, codes, kept, _categories(column, kept))


def as_label(value: object, argument: str) -> Label:
    """Turn one value into plain text, a boolean or an integer."""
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
        cure = (
            "pass one a row",
            InPython(", or for a multilabel task a set of them in every row", ""),
        )
    raise InputError(
        argument,
        f"holds {value!r}, of type {type(value).__name__}.",
        ("Labels are text, integers or booleans: ", cure, "."),
    )


def check_one_type(labels: Iterable[Label], argument: str) -> None:
    """Refuse text among numbers, where 1 and "1" would count as two classes."""
    examples = {isinstance(label, str): label for label in labels}
    if len(examples) > 1:
        raise InputError(
            argument,
            f"mixes text such as {examples[True]!r} with numbers such as {examples[False]!r}.",
            "Convert all of it to one or the other.",
        )


def check_not_identifiers(labels: Labels, n_rows: float) -> None:
    """Refuse a column in which nearly every row is a class of its own."""
    n_classes = len(labels.values)
    if n_classes > FEW_CLASSES and n_classes >= NEARLY_ALL * n_rows:
        reason = f"there are only {n_rows:,.0f} rows"
        cure = (
            "Pass the column of class labels, or if these are classes, list them in ",
            Keyword("classes"),
            ".",
        )
        raise too_many_classes(labels.argument, n_classes, reason=reason, cure=cure)


def too_many_classes(
    argument: str,
    n_classes: int,
    aside: Phrase = "",
    reason: str = f"the limit is {MAX_CLASSES:,}",
    cure: Phrase = "Pass the column of class labels, or merge classes until they fit.",
) -> InputError:
    """Explain that a column is unlikely to hold classes."""
    cause = f"has {n_classes:,} different values, and {reason}."
    doubt = "This looks like identifiers or a regression target, not classes."
    return InputError(argument, Sentences(aside, cause, doubt), cure)


def _as_text(value: str, argument: str) -> str:
    text = str.__str__(value)  # the text itself, also of a subclass such as an enum
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            argument,
            f"holds {text!r}, which is not valid text.",
            ("Read the file again with its own ", Keyword("encoding"), "."),
        ) from error
    return text


def _categories(column: Unwrapped, used: tuple[Label, ...]) -> tuple[Label, ...]:
    """Give a categorical's categories, less any unused ones that could not be classes."""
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
    """Give new codes and the distinct values, in no set order."""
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
    except TypeError:  # unhashable, such as sets: let `as_label` name the first
        odd = next(value for value in values if not np.isscalar(value) and value is not None)
        return np.zeros(len(values), np.int8), np.array([odd, None], dtype=object)[:1]
    # Arrow keeps NaN apart from null, and both are gaps here.
    distinct = np.asarray(distinct)
    gaps = pd.isna(distinct)
    if gaps.any():
        codes = np.append(np.where(gaps, MISSING, np.cumsum(~gaps) - 1), MISSING)[codes]
    return codes, distinct[~gaps]


def _factorize_text(values: Array) -> tuple[Integers, Array] | None:
    """Encode NumPy's fixed-width text without making a Python string of each row."""
    characters = _characters(values)
    sampled = np.unique(values[:: len(values) // SAMPLED_TEXTS + 1]).astype(values.dtype)
    if len(sampled) == 2:  # the commonest input needs no hashing: one character tells them apart
        first, second = _characters(sampled)
        telling = (first != second).argmax()
        codes = (characters[:, telling] != first[telling]).view(np.int8)
        if _spell(codes, sampled, characters):
            return codes, sampled

    powers = np.full(characters.shape[1], HASH_MULTIPLIER, np.uint32).cumprod(dtype=np.uint32)
    codes, hashes = pd.factorize(np.einsum("ij,j->i", characters, powers))
    example = np.empty(len(hashes), np.intp)
    example[codes] = np.arange(len(codes))
    return (codes, values[example]) if _spell(codes, values[example], characters) else None


def _spell(codes: Integers, distinct: Array, characters: Array) -> bool:
    """Check every row, since a sample may miss a label, and two labels may share a hash."""
    return np.array_equal(_characters(distinct).take(codes, axis=0), characters)


def _characters(texts: Array) -> Array:
    return np.ascontiguousarray(texts).view(np.uint32).reshape(len(texts), -1)


def _check_distinct(distinct: Array, argument: str, where: str = "") -> None:
    if distinct.dtype.kind == "f":
        fractions = distinct[distinct != np.floor(distinct)]
        if len(fractions):
            raise _fraction_error(float(fractions[0]), argument)
    if len(distinct) > MAX_CLASSES:
        raise too_many_classes(argument, len(distinct), where)


def _fraction_error(value: float, argument: str) -> InputError:
    if not np.isfinite(value):
        return InputError(argument, f"holds {value}, which is no label.", "Remove or replace it.")
    holds = f"holds fractions such as {value:.6g}"
    if argument == "y_pred":
        looks = "probabilities" if 0 <= value <= 1 else "scores"
        return InputError(
            argument,
            f"{holds}, which look like {looks}.",
            ("Pass them as ", Keyword("y_score"), "."),
        )
    return InputError(
        argument,
        f"{holds}, which look like a regression target or scores.",
        (
            "accviz judges classifiers: pass class labels here, and scores as ",
            Keyword("y_score"),
            ".",
        ),
    )


def _is_blank(label: Label) -> bool:
    return isinstance(label, str) and not label.strip()


def _without_unused(labels: Labels) -> Labels:
    used = np.zeros(len(labels.values) + 1, bool)
    used[labels.codes] = True
    used[MISSING] = False
    lookup = np.where(used, np.cumsum(used) - 1, MISSING).astype(labels.codes.dtype)
    values = tuple(value for value, is_used in zip(labels.values, used, strict=False) if is_used)
    return replace(labels, codes=lookup[labels.codes], values=values)
