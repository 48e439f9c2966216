"""Give a file's columns their types: labels, numbers or text."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from accviz._cli.files import Table, wanted_columns
from accviz._cli.messages import UsageError

# How programs write a gap among numbers. Among labels, these are labels.
GAPS = ("", "na", "n/a", "nan", "null", "none", "#n/a", "<na>")
_TRUTHS = {"true": True, "false": False}
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(?:[.,]0+)?")  # so not 01, which is a code
_CODE = re.compile(r"0\d+|\d{16,}")
_FRACTION = re.compile(r"-?0?[.,]\d+")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)


def with_types(table: Table, flags: Namespace, predicted: Sequence[str]) -> Any:
    """Read labels as labels, scores and prices as numbers, and the rest as whichever they are."""
    if table.is_typed:
        return table.frame
    frame, of_labels = table.frame, list(dict.fromkeys([flags.true, *predicted]))
    frame = frame.assign(**{name: _without_gaps(frame[name], flags) for name in of_labels})
    if flags.pred:
        _refuse_scores_as_labels(frame[flags.pred], frame[flags.true])
    typed = dict(zip(of_labels, _labels([frame[name] for name in of_labels]), strict=True))
    for name, flag in wanted_columns(flags).items():
        if flag == "--groups":
            (typed[name],) = _labels([_without_gaps_among_numbers(frame[name])])
        elif name not in typed:
            typed[name] = _numbers(frame[name], flag, flags.decimal)
    return pd.DataFrame(typed, frame.index)


def labels_in(column: pd.Series[Any], flags: Namespace) -> set[object]:
    """Give the distinct labels that a column would hold, if it were read as labels."""
    return _spellings(_without_gaps(column, flags))


def as_label(text: str) -> object:
    """Read true, false and whole numbers as such. Anything else is text."""
    whole = _WHOLE.fullmatch(text.strip())
    return int(whole[1]) if whole else _TRUTHS.get(text.strip().lower(), text)


def _without_gaps(labels: pd.Series[Any], flags: Namespace) -> pd.Series[Any]:
    """Take a word such as NA for a gap, where `--classes` shows that it is no label."""
    if not flags.classes:
        return labels
    text = labels.astype(str)
    return labels.mask(text.str.lower().isin(GAPS) & ~text.isin(flags.classes))


def _without_gaps_among_numbers(column: pd.Series[Any]) -> pd.Series[Any]:
    known = column.mask(column.astype(str).str.lower().isin(GAPS))
    return column if any(isinstance(each, str) for each in _spellings(known)) else known


def _spellings(column: pd.Series[Any]) -> set[object]:
    return {as_label(text) for text in column.dropna().astype(str).unique()}


def _refuse_scores_as_labels(predicted: pd.Series[Any], true: pd.Series[Any]) -> None:
    """As text, each score would pass for a class of its own."""
    strays = (str(each) for each in _spellings(predicted) - _spellings(true))
    if fraction := min(filter(_FRACTION.fullmatch, strays), default=None):
        raise UsageError(
            f"--pred holds fractions such as {fraction}, which look like scores. "
            "Pass that column as --score."
        )


def _labels(columns: Sequence[pd.Series[Any]]) -> list[pd.Series[Any]]:
    """Keep the labels as text, unless every one of them is a whole number or a truth."""
    texts = [column.dropna().astype(str) for column in columns]
    values = {text: as_label(text) for column in texts for text in column.unique()}
    if any(isinstance(value, str) for value in values.values()):
        return texts
    are_truths = all(isinstance(value, bool) for value in values.values())
    kind = pd.BooleanDtype() if are_truths else pd.Int64Dtype()
    return [column.astype(object).map(values).astype(kind) for column in texts]


def _numbers(column: pd.Series[Any], flag: str, decimal: str) -> pd.Series[Any]:
    """Read a column as numbers. One of subgroups or features may be anything else instead."""
    may_be_text, given = flag in ("--by", "--features"), column.dropna().infer_objects()
    if given.dtype.kind in "biufM":
        return given
    codes, distinct = pd.factorize(given.astype(str))
    numbers = np.full(len(distinct), np.nan)
    for i, text in enumerate(distinct.str.strip()):
        if may_be_text and _CODE.fullmatch(text):
            return given.astype(str)
        try:
            numbers[i] = np.nan if text.lower() in GAPS else _number(text, decimal)
        except ValueError:
            has_comma = decimal == "." and _DECIMAL_COMMA.fullmatch(text)
            if may_be_text and not has_comma:
                return given.astype(str)
            cure = f"Write plain numbers, with {decimal!r} as the decimal mark and no other sign."
            if has_comma:
                cure = "If the commas are decimal marks, pass --decimal ','."
            elif flag == "--score":
                cure += " Predicted labels go in --pred."
            elif flag == "--model":
                cure += " Predicted labels must be spelt as in --true."
            raise UsageError(
                f"{flag} {column.name!r} holds {text!r}, which is not a number. {cure}"
            ) from None
    is_whole = may_be_text and (numbers % 1 == 0).all()
    return pd.Series(numbers[codes], given.index, int if is_whole else float)


def _number(text: str, decimal: str) -> float:
    if "_" in text or (decimal == "," and "." in text):  # a point then parts thousands
        raise ValueError(text)
    return float(text.replace(decimal, "."))
