"""Read numbers as people write them: with either decimal mark, thousands separators and units."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Mask
from accviz._cli.columns import Column
from accviz._cli.messages import UsageError
from accviz._inputs.columns.dates import GAPS

# This many cells are enough to show what a column holds, and its decimal mark.
SAMPLED_CELLS = 1000

OTHER_MARK = {".": ",", ",": "."}
# Groups of three digits, or as in India of two and then three.
_GROUPED = {
    mark: re.compile(
        rf"[1-9]\d{{0,2}}(?P<by>[ '’{other}])(?:\d{{2,3}}(?P=by))*\d{{3}}(?:[{mark}]\d*)?"
    )
    for mark, other in OTHER_MARK.items()
}
_CURRENCY = r"[A-Z]{,2}[$£¥€₹₩₽₺₪]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)(?= )"
# A minus sign may stand on either side, and in accounts brackets stand for one.
_DECORATED = re.compile(
    rf"(?P<bracket>\()?(?P<before>[-+]?)(?P<currency>{_CURRENCY})? ?(?P<sign>[-+]?)"
    r"(?P<digits>[\d.,](?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)(?P<after>-?)"
    r" ?(?P<unit>[^\d\s()+.,-][^\d\s()]{,9})?(?(bracket)\))"
)
_ACCOUNTING_ZERO = re.compile(r"^(?:[$£¥€] *-|- *[$£¥€])$")
_NO_CENTS = re.compile(r"(?<=\d)[.,]--?(?= |$)")  # as in 1.502,- €
_MULTIPLIER = re.compile(
    r"(?i)\W*(k|m|mm|mn|b|bn|mio|mil|\w+illions?|thousands?|lakhs?|crores?|万|亿|[kmt]eur|[km]usd|‰)\W*"
)
_PLAIN_MONEY = re.compile(_CURRENCY.removesuffix("(?= )"))
_AMBIGUOUS = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_HUNDREDS = re.compile(r"[^\d-]*\d{3}[^\d.,]*")
# Whole hundreds that are under this share of a column's values may be a code for a missing value.
MIN_SHARE_OF_HUNDREDS = 0.05
# No number is written in more characters, and a long text would be slow to match.
LONGEST_NUMBER = 64


def is_missing(text: str) -> bool:
    """Tell whether a text stands for a missing number, as "NA", "-" and "#DIV/0!" do."""
    return text.strip().lower() in GAPS


@lru_cache(maxsize=1024)
def is_number(text: str) -> bool:
    """Tell whether a text is a number under either decimal mark, with at most a % or a currency."""
    readings = (_parse_number(text, mark) for mark in OTHER_MARK)
    units = (unit for value, unit in readings if not math.isnan(value))
    return any(unit in ("", "%") or _PLAIN_MONEY.fullmatch(unit) for unit in units)


def loosely_as_numbers(column: Column) -> Floats:
    """Return a column as numbers, with NaN for other cells. An unclear decimal mark is a point."""
    texts = [str(cell) for cell in column]
    mark = detect_decimal_mark(texts) or "."
    return np.array([_parse_number(text, mark)[0] for text in texts])


def detect_decimal_mark(texts: Iterable[object]) -> str | None:
    """Return the decimal mark of the first text that is a number under one mark alone."""
    for text in texts:
        if isinstance(text, str) and ("." in text or "," in text):
            fitting = [mark for mark in OTHER_MARK if not math.isnan(_parse_number(text, mark)[0])]
            if len(fitting) == 1:
                return fitting[0]
    return None


class NumberFormat:
    """What is known of a file's decimal mark, for a column that does not show its own.

    `columns` are the file's columns of numbers. A mark is `declared` by `--decimal`, or as the
    opposite of `--thousands`.
    """

    def __init__(
        self, columns: Iterable[Column], declared: str | None, has_semicolons: bool
    ) -> None:
        marks = {detect_decimal_mark(column.iloc[:SAMPLED_CELLS]) for column in columns}
        self.declared, self.detected = declared, marks - {None}
        self.usual = "," if has_semicolons else "."

    def read_column(self, column: Column, subject: str) -> tuple[Floats, Array, Mask]:
        """Return the numbers, the distinct texts among the cells, and which of those are words.

        A word is a text that is neither a number nor missing. `subject` names the column in errors.
        """
        cells = column.to_numpy(object)
        values, is_text = np.full(len(cells), np.nan), np.ones(len(cells), bool)
        if pd.api.types.infer_dtype(cells, skipna=False) != "string":
            is_empty = column.isna().to_numpy()
            # A cell that is a number already has no marks to settle.
            is_typed = np.array([hasattr(cell, "__float__") for cell in cells]) & ~is_empty
            values[is_typed], is_text = cells[is_typed], ~is_typed & ~is_empty
            cells = np.array([str(cell) for cell in cells[is_text]], object)
        codes, texts = pd.factorize(cells)
        read, is_word = self._read(texts.tolist(), subject)
        values[is_text] = read[codes]
        return values, texts, is_word

    def _read(self, texts: Sequence[str], subject: str) -> tuple[Floats, Mask]:
        """Return each text's number or NaN, and which texts are neither a number nor missing."""
        mark = self._decimal_mark(texts, subject)
        numbers, units = np.empty(len(texts)), dict[int, str]()
        for position, text in enumerate(texts):
            numbers[position], unit = _parse_number(text, mark)
            if unit:
                units[position] = unit
        if units and not _can_drop_units(units, numbers):
            numbers[list(units)] = np.nan
        is_word = np.zeros(len(texts), bool)
        for position in np.flatnonzero(np.isnan(numbers)).tolist():
            is_word[position] = not is_missing(texts[position])
        return numbers, is_word

    def _decimal_mark(self, texts: Sequence[str], subject: str) -> str:
        """Return a column's decimal mark. Refuse values such as 1.472 if nothing settles it."""
        if known := detect_decimal_mark(texts) or self.declared:
            return known
        with_marks = (text for text in texts if "." in text or "," in text)
        marked = list(filter(_AMBIGUOUS.fullmatch, with_marks))
        if not marked:
            return "."
        mark = "." if "." in marked[0] else ","
        other = OTHER_MARK[mark]
        # Beside 850, a fraction would be hundreds of times smaller, and would not end in a 0.
        n_hundreds = sum(bool(_HUNDREDS.fullmatch(text)) for text in texts)
        has_hundreds = n_hundreds >= MIN_SHARE_OF_HUNDREDS * len(texts)
        ends_in_zero = any(text.endswith("0") for text in marked)
        likely = self.detected or {self.usual}
        if self.detected == {other} or (has_hundreds and (ends_in_zero or likely == {other})):
            return other
        if not n_hundreds and likely == {mark}:
            return mark
        raise UsageError(
            f"{subject} contains {marked[0]!r}, in which {mark!r} could separate the thousands or "
            f"be the decimal mark. Pass --thousands {mark!r} or --decimal {mark!r}."
        )


def _can_drop_units(units: dict[int, str], numbers: Floats) -> bool:
    """Tell whether the units can be ignored. The k of 5k cannot, nor can a second currency.

    `units` maps the position of each of the `numbers` that has a unit to that unit.
    """
    unit, *others = set(units.values())
    is_on_all = not np.nan_to_num(np.delete(numbers, list(units))).any()
    is_plain = is_on_all and not _MULTIPLIER.fullmatch(unit)
    return not others and (is_plain or bool(_PLAIN_MONEY.fullmatch(unit)))


def _parse_number(text: str, mark: str) -> tuple[float, str]:
    """Return a text's value under a decimal mark, or NaN, and any unit beside it."""
    # Python reads 1_000 as a number, where in a file it is a code.
    if "_" in text:
        return math.nan, ""
    if OTHER_MARK[mark] not in text:
        try:
            return float(text.replace(",", ".")), ""
        except ValueError:
            pass
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    plain = _NO_CENTS.sub("", _ACCOUNTING_ZERO.sub("0", plain)) if "-" in plain else plain
    if len(plain) > LONGEST_NUMBER or (parts := _DECORATED.fullmatch(plain)) is None:
        return math.nan, ""
    digits, unit = parts["digits"], (parts["currency"] or "") + (parts["unit"] or "")
    if grouped := _GROUPED[mark].fullmatch(digits):
        digits = digits.replace(grouped["by"], "")
    elif OTHER_MARK[mark] in digits:
        return math.nan, ""
    is_negative = parts["bracket"] or "-" in (parts["before"], parts["sign"], parts["after"])
    try:  # an exponent moves the point with no rounding, where dividing by 100 would round
        value = float(digits.replace(",", ".") + "e-2" * (unit == "%"))
    except ValueError:
        return math.nan, ""
    return -value if is_negative else value, unit
