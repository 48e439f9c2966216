"""Infer the type of a column of `--by` or `--features`: dates, numbers, booleans or text."""

from __future__ import annotations

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from accviz._cli.cells import date_formats
from accviz._cli.cells.names import as_label, as_labels, as_text, correct_spellings, is_nested
from accviz._cli.cells.number_formats import SAMPLED_CELLS, NumberFormat, is_missing, is_number
from accviz._cli.columns import Column
from accviz._cli.messages import warn
from accviz._errors import InputError, listing
from accviz._inputs.columns.by import FEW_VALUES
from accviz._inputs.columns.dates import read_dates
from accviz._inputs.labels.column_names import is_name_of_codes

_CODE = re.compile(r"0\d+(\.\d+)?|\d{16,}|\d+E\d+")
_VERSION = re.compile(r"\d+(?:\.(0|[1-9]\d?))?")
_LETTER_BESIDE_DIGIT = re.compile(r"[A-Za-z]\d|\d[A-Za-z]")  # as in the code V45
# Among many distinct numbers, words up to this share of their count are read as missing values.
MAX_SHARE_OF_WORDS = 0.1


def infer_type(
    column: Column, flag: str, numbers: NumberFormat, keeps_types: bool, date_format: str | None
) -> Column:
    """Return a column converted to the type that its values look like.

    `keeps_types` says that the file stores types, so that a text of digits stays text.
    """
    subject = f"{flag} {column.name!r}"
    without_empty = column.mask(column.isin([""])) if column.dtype == object else column
    kind = pd.api.types.infer_dtype(without_empty)
    if kind in ("datetime", "datetime64", "date"):
        with suppress(ValueError):  # such as the year 9999, which the library can read
            return date_formats.in_utc(pd.to_datetime(column))
    if is_nested(column) or kind in ("period", "interval", "timedelta64"):
        return column
    if date_format and "%" in date_format:
        dates = date_formats.from_format(column, date_format, subject)
        if dates is not None:
            return dates
    if kind == "categorical":  # which is also how some programs store any text
        converted = _dates_or_text(as_text(column))
        return converted if converted.dtype.kind == "M" else column
    values = column if column.dtype.kind in "iuf" else None
    if values is None and kind != "boolean":
        values = _as_measurements(column, numbers, subject)
    if values is not None:
        dates = date_formats.from_numbers(values, date_format, flag)
        if dates is not None:
            return dates
        if not (keeps_types and kind == "string") and not _are_codes(column):
            return _as_integers_if_whole(values)
    texts = as_text(column)
    distinct = texts.dropna().unique()
    if distinct.size and all(isinstance(as_label(text), bool) for text in distinct):
        return as_labels([texts])[0]
    texts = date_formats.in_utc(texts)
    if texts.dtype != object:
        return texts
    return correct_spellings(texts, subject) if flag == "--by" else _dates_or_text(texts)


def _as_measurements(column: Column, numbers: NumberFormat, subject: str) -> Column | None:
    """Read a column as numbers, or return None if too many of its values are words."""
    sample = pd.unique(column.iloc[:: len(column) // SAMPLED_CELLS + 1].dropna().map(str))
    if not any(is_number(text.split()[0]) for text in sample if text.strip()):
        return None
    values, texts, is_word = numbers.read_column(column, subject)
    n_numbers = len(np.unique(values[~np.isnan(values)]))
    words = texts[is_word].tolist()
    if n_numbers <= FEW_VALUES:  # then "3 months" and "$5" are good names for subgroups
        ends = (text.strip()[end] for text in texts if not is_missing(text) for end in (0, -1))
        is_plain = all(end.isdecimal() or end in ".,+-" for end in ends)
        if words or not n_numbers or not is_plain:
            return None
    elif words:
        are_codes = is_name_of_codes(column.name) or any(map(_LETTER_BESIDE_DIGIT.search, words))
        if are_codes or len(words) > MAX_SHARE_OF_WORDS * n_numbers:
            return None
        warn(f"{subject} contains numbers, so {listing(words, 3)} is read as missing.")
    return pd.Series(values, column.index, name=column.name)


def _are_codes(column: Column) -> bool:
    """Tell whether numbers must stay text: 007, ids of many digits, or versions 3.1 and 3.10."""
    if column.dtype != object and not isinstance(column.dtype, pd.StringDtype):
        return False
    if "version" in str(column.name).lower():
        return True
    cells = [cell for cell in column.dropna().unique() if not isinstance(cell, float)]
    texts = [text for text in (str(cell).strip() for cell in cells) if text[:1].isdecimal()]
    if any(map(_CODE.fullmatch, texts)):
        return True
    minors = set()
    for text in texts:
        if (version := _VERSION.fullmatch(text)) is None:
            return False
        minors.add(version[1] or "")
    return {1, 2} <= set(map(len, minors)) and any(minor[1:] == "0" for minor in minors)


def _as_integers_if_whole(values: Column) -> Column:
    known = values.dropna()
    if values.dtype.kind != "f" or not ((known % 1 == 0) & (known.abs() < 2**53)).all():
        return values
    return values.astype("int64" if len(known) == len(values) else "Int64")


def _dates_or_text(texts: Column) -> Column:
    """Return text as dates if the library would read it so for `by=`, and otherwise unchanged."""
    codes, distinct = pd.factorize(texts)
    with suppress(InputError):
        sizes = np.bincount(codes[codes >= 0])
        if len(distinct) and (dates := read_dates(texts.name, distinct, sizes)) is not None:
            return date_formats.expand_to_rows(dates, codes, texts)
    return texts
