"""Read cells that name something: labels, subgroups and identifiers."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from accviz._cli.cells.number_formats import is_gap
from accviz._cli.columns import Column
from accviz._cli.messages import UsageError
from accviz._data.dataset import MIN_ROWS
from accviz._inputs.columns.dates import GAPS, SPREADSHEET_ERRORS
from accviz._inputs.labels.label_hints import plain_spelling

# A mark such as "-" or "?" may be a grade, or a model's answer.
_GAP_WORDS = {text for text in GAPS if re.search("[a-z]", text)}
_TRUTHS = {"true": True, "false": False}
# So not 01, which is a code. Excel shows 1 as 1.00, and numpy.savetxt writes 1.000e+00.
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(?:[.,]0+)?", re.ASCII)
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE]\+\d\d")
# From here on, a float or a spreadsheet has lost some of a whole number's digits.
_ROUNDED_FROM = 2**53
# A spelling is a slip of the keyboard if it is this many times rarer than the usual one.
RARER_BY = 10


def tidy(text: str) -> str:
    """Drop the spaces around a text, and write its accents and spaces in one way."""
    return (
        text.strip()
        if text.isascii()
        else unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()
    )


def map_distinct(column: Column, convert: Callable[[Sequence[str]], Sequence[object]]) -> Column:
    """Convert each distinct cell once, as text. Gaps stay gaps."""
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = pd.Series(list(map(str, column)), column.index, object).mask(column.isna())
    codes, distinct = pd.factorize(column)
    converted = np.full(len(distinct) + 1, None, object)
    converted[:-1] = convert([str(cell) for cell in distinct.tolist()])
    return pd.Series(converted[codes], column.index, object, column.name)


def as_text(column: Column) -> Column:
    """Read a column as text, in which an empty cell or a spreadsheet's error is a gap."""

    def convert(texts: Sequence[str]) -> list[str | None]:
        tidied = map(tidy, texts)
        return [
            text if text and text.lower() not in SPREADSHEET_ERRORS else None for text in tidied
        ]

    return map_distinct(column, convert)


def as_label(text: str) -> object:
    """Read true, false and whole numbers as such. Anything else is text."""
    text = tidy(text)
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    if _EXPONENT.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number) if abs(number) < _ROUNDED_FROM else text
    return _TRUTHS.get(text.lower(), text)


def label_text(
    column: Column, classes: Sequence[str], ignored: Sequence[str], is_truth: bool = False
) -> Column:
    """Read labels as text. A word such as NA is a gap if `classes` lacks it.

    So it is among true labels that are numbers. From a model it may be an answer, and an error.
    """
    texts = as_text(column)
    distinct = texts.dropna().unique()
    gaps = [
        text for text in distinct if text.lower() in _GAP_WORDS and text not in (*classes, *ignored)
    ]
    if not gaps:
        return texts
    others = {as_label(text) for text in distinct if text not in gaps}
    are_numbers = (
        is_truth and len(others) > 1 and not any(isinstance(label, str) for label in others)
    )
    return texts.mask(texts.isin(gaps)) if classes or are_numbers else texts


def as_labels(texts: Sequence[Column]) -> list[Column]:
    """Keep the labels as text, unless every one of them is a whole number or true or false."""
    values = {text: as_label(text) for column in texts for text in column.dropna().unique()}
    if any(isinstance(value, str) for value in values.values()):
        return list(texts)
    are_truths = all(isinstance(value, bool) for value in values.values())
    kind = pd.BooleanDtype() if are_truths else pd.Int64Dtype()
    return [
        map_distinct(column, lambda own: [values[text] for text in own]).astype(kind)
        for column in texts
    ]


def usual_spellings(texts: Column, subject: str, kept: Collection[str] = ()) -> dict[str, str]:
    """Map a rare spelling, as "north" or "North." is, to the usual one, and say so."""
    counts = texts.value_counts()
    common = counts[counts >= RARER_BY]
    if common.empty:
        return {}
    usual = {plain_spelling(str(text)): str(text) for text in common.index[::-1]}
    mended = {}
    for text in map(str, counts.index[counts < MIN_ROWS]):
        meant = usual.get(plain_spelling(text), text)
        # Single letters in two cases, as in handwriting, are different classes.
        if len(text) > 1 and text not in kept and counts[meant] >= RARER_BY * counts[text]:
            mended[text] = meant
    if mended:
        text, meant = next(iter(mended.items()))
        more = f", and {len(mended) - 1:,} more such spellings likewise" * (len(mended) > 1)
        warnings.warn(f"In {subject}, {text!r} is read as {meant!r}{more}.", stacklevel=1)
    return mended


def as_identifiers(column: Column, flag: str) -> Column:
    """Read identifiers as text, so that 7, 7.0 and "7" are the same one. Refuse rounded ones."""
    subject = f"{flag} {column.name!r}"
    ids = map_distinct(column, lambda texts: [_identifier(tidy(text), subject) for text in texts])
    known = ids.dropna().unique()
    gaps = [text for text in known if not text.isdecimal() and is_gap(text)]
    if "NA" in gaps and all(len(text) == len("NA") and text.isalpha() for text in known):
        return ids  # Namibia, or North America
    return ids.mask(ids.isin(gaps)) if gaps else ids


def _identifier(text: str, subject: str) -> str | None:
    if text.isdecimal() or not text:
        return text or None
    label = as_label(text)
    is_float = _EXPONENT.fullmatch(text) or (isinstance(label, int) and abs(label) >= _ROUNDED_FROM)
    # A spreadsheet shows six digits of a number that has twelve or more.
    if is_float and (not isinstance(label, int) or abs(label) >= 1e11) and not text[1:].isdecimal():
        raise UsageError(
            f"{subject} holds {text!r}, a long number that was rounded, so different ids may "
            "have become one. Export the ids again, as text."
        )
    return text if isinstance(label, bool) else str(label)


def respelt(texts: Column, mended: dict[str, str]) -> Column:
    """Put the usual spellings in place of the rare ones."""
    return texts.mask(texts.isin(mended), texts.map(mended)) if mended else texts


def is_nested(column: Column) -> bool:
    """Tell whether the cells are lists or mappings, which the library reads itself."""
    if column.dtype != object:
        return False
    is_mixed = pd.api.types.infer_dtype(column).startswith("mixed")
    return is_mixed and any(isinstance(cell, list | dict) for cell in column)
