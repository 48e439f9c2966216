"""Read cells that name something: labels, subgroups and identifiers."""

import re
import unicodedata
from argparse import Namespace
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from accviz._cli.cells.number_formats import is_missing
from accviz._cli.columns import Column
from accviz._cli.messages import UsageError, warn
from accviz._data.dataset import MIN_ROWS
from accviz._inputs.columns.dates import GAPS, SPREADSHEET_ERRORS
from accviz._inputs.labels.label_hints import normalize_spelling

# Only words count as missing here. A symbol such as "-" or "?" may be a grade, or a model's answer.
_MISSING_WORDS = {text for text in GAPS if re.search("[a-z]", text)}
_BOOLEANS = {"true": True, "false": False}
# A whole number, but not 01, which is a code. Excel shows 1 as 1.00.
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(?:[.,]0+)?", re.ASCII)
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE]\+\d\d")  # numpy.savetxt writes 1 as 1.000e+00
# From here on, a float or a spreadsheet has lost some of a whole number's digits.
_ROUNDED_FROM = 2**53
# A spelling is taken for a typo if it is this many times rarer than the usual one.
RARER_BY = 10


def normalize_text(text: str) -> str:
    """Strip a text, and give it composed accents (NFC) and ordinary spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.strip()


def map_distinct(column: Column, convert: Callable[[Sequence[str]], Sequence[object]]) -> Column:
    """Convert a column by calling `convert` on its distinct cells as text. Missing ones stay so."""
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = pd.Series(list(map(str, column)), column.index, object).mask(column.isna())
    codes, distinct = pd.factorize(column)
    converted = np.full(len(distinct) + 1, None, object)
    converted[:-1] = convert([str(cell) for cell in distinct.tolist()])
    return pd.Series(converted[codes], column.index, object, column.name)


def as_text(column: Column) -> Column:
    """Return a column as text, in which an empty cell or a spreadsheet's error is missing."""

    def convert(texts: Sequence[str]) -> list[str | None]:
        cells = map(normalize_text, texts)
        return [cell if cell and cell.lower() not in SPREADSHEET_ERRORS else None for cell in cells]

    return map_distinct(column, convert)


def as_label(text: str) -> object:
    """Return a text as a boolean or a whole number if it is one, and otherwise as text."""
    text = normalize_text(text)
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    if _EXPONENT.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number) if abs(number) < _ROUNDED_FROM else text
    return _BOOLEANS.get(text.lower(), text)


def label_text(column: Column, flags: Namespace, is_truth: bool) -> Column:
    """Return labels as text, deciding whether words such as NA are missing values.

    Such a word is missing if `--classes` is given and lacks it, or if it is among true labels
    that are numbers. From a model it may be an answer, which then counts as an error.
    """
    texts = as_text(column)
    distinct = texts.dropna().unique()
    listed = (*flags.classes, *flags.ignore)
    missing = [text for text in distinct if text.lower() in _MISSING_WORDS and text not in listed]
    if not missing:
        return texts
    others = {as_label(text) for text in distinct if text not in missing}
    are_numbers = len(others) > 1 and not any(isinstance(label, str) for label in others)
    return texts.mask(texts.isin(missing)) if flags.classes or (is_truth and are_numbers) else texts


def as_labels(texts: Sequence[Column]) -> list[Column]:
    """Convert columns of text to integers or booleans if all their labels are, or leave them."""
    values = {text: as_label(text) for column in texts for text in column.dropna().unique()}
    if any(isinstance(value, str) for value in values.values()):
        return list(texts)
    are_booleans = all(isinstance(value, bool) for value in values.values())
    kind = pd.BooleanDtype() if are_booleans else pd.Int64Dtype()
    return [
        map_distinct(column, lambda distinct: [values[text] for text in distinct]).astype(kind)
        for column in texts
    ]


def correct_spellings(texts: Column, subject: str, kept: Collection[str] = ()) -> Column:
    """Replace rare spellings, such as "north" or "North.", by the usual one, and warn of it.

    Spellings in `kept` are left alone. If nothing changes, `texts` itself is returned.
    """
    counts = texts.value_counts()
    common = counts[counts >= RARER_BY]
    if common.empty:
        return texts
    usual = {normalize_spelling(str(text)): str(text) for text in common.index[::-1]}
    corrections = {}
    for text in map(str, counts.index[counts < MIN_ROWS]):
        meant = usual.get(normalize_spelling(text), text)
        # Single letters in two cases, as in handwriting, are different classes.
        if len(text) > 1 and text not in kept and counts[meant] >= RARER_BY * counts[text]:
            corrections[text] = meant
    if not corrections:
        return texts
    (text, meant), *others = corrections.items()
    more = f", and {len(others):,} more such spellings are corrected too" if others else ""
    warn(f"In {subject}, {text!r} is read as {meant!r}{more}.")
    return texts.mask(texts.isin(corrections), texts.map(corrections))


def as_identifiers(column: Column, flag: str) -> Column:
    """Read identifiers as text, so that 7, 7.0 and "7" are the same one. Refuse rounded ones."""
    subject = f"{flag} {column.name!r}"
    ids = map_distinct(column, lambda texts: [_identifier(text, subject) for text in texts])
    known = ids.dropna().unique()
    missing = [text for text in known if not text.isdecimal() and is_missing(text)]
    if "NA" in missing and all(len(text) == len("NA") and text.isalpha() for text in known):
        return ids  # Namibia, or North America
    return ids.mask(ids.isin(missing)) if missing else ids


def _identifier(text: str, subject: str) -> str | None:
    text = normalize_text(text)
    if text.isdecimal() or not text:
        return text or None
    label = as_label(text)
    is_float = _EXPONENT.fullmatch(text) or (isinstance(label, int) and abs(label) >= _ROUNDED_FROM)
    # A spreadsheet shows six digits of a number that has twelve or more.
    if is_float and (not isinstance(label, int) or abs(label) >= 1e11) and not text[1:].isdecimal():
        raise UsageError(
            f"{subject} contains {text!r}, a long number that was rounded, so different ids may "
            "have become one. Export the ids again, as text."
        )
    return text if isinstance(label, bool) else str(label)


def is_nested(column: Column) -> bool:
    """Tell whether the cells are lists or mappings, which the library reads itself."""
    if column.dtype != object:
        return False
    is_mixed = pd.api.types.infer_dtype(column).startswith("mixed")
    return is_mixed and any(isinstance(cell, list | dict) for cell in column)
