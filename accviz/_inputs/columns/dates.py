"""Read text as dates, where one format with a year, a month and a separator fits it."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from accviz._arrays import Array, Mask
from accviz._errors import InputError
from accviz._text.phrases import InPython, Keyword

# A text column holds dates if this share of its rows does. The rest, such as "pending", count as
# missing.
MIN_SHARE_OF_DATES = 0.9
# At most this many distinct texts that are not dates may have digits, as a typo or 9999-99-99 does.
MAX_MISTYPED_DAYS = 3
SPREADSHEET_ERRORS = frozenset({"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"})
# How programs and people write a missing value among dates or numbers, in lower case.
GAPS = SPREADSHEET_ERRORS | {
    *("", "-", "--", "–", "—", ".", "?"),
    *("n/a", "na", "<na>", "nan", "nat", "none", "null", "(null)", "\\n"),
}
# Most columns hold no dates, and a sample of this size is enough to show that.
SAMPLED_VALUES = 200

# A time of day, of which only the hour matters. It is read on its own clock, whatever its zone.
_ZONE = (
    r"(?:\s?(?:Z|[A-Z]{2,5}|[A-Z][a-z]+/[\w/]+)\b)?"
    r"(?:\s?[-+]\d{1,2}(?::?\d\d)?)?(?:\s?[\[(][^\])]*[\])])?"
)
_BEFORE_THE_HOUR = (
    r"(?<=\d)T(?=\d\d)|\s(?=\d{1,2}(?::\d\d|\s?[AaPp][Mm]\b))"
    r"|(?<=\d{4}):|(?<=\d{4}-\d\d-\d\d)[-\s_](?=\d\d(?![-\d:]))"
)
_TIME = re.compile(
    rf"(?:{_BEFORE_THE_HOUR})(?P<hour>\d{{1,2}})(?:[:.]?\d\d){{0,2}}(?:[.,]\d+)?"
    rf"(?:\s?(?P<half>[AaPp])\.?[Mm]\b\.?)?{_ZONE}"
)
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_BESIDE_THE_DATE = re.compile(
    rf"(?i){_WEEKDAY}|(?<=\d)(?:st|nd|rd|th|z)\b|\b(?:utc|of|at)\b|[-+]\d\d:\d\d$"
)
_SEPARATORS = re.compile(r"[-/._,\s年月日]+|(?<=\d)(?=[A-Za-z]{3}\d)|(?<=\d[A-Za-z]{3})(?=\d)")
# Versions such as 1.2.10 and 2024.1 would fit a format too. Such dates have two digits a part.
_VERSION = re.compile(r"(?=.*\b\d\b)(\d{1,2}[-._]\d{1,2}[-._]\d{1,2}|\d{4}\.\d|\d\.\d{4})")
# A part of a date that takes more values than a month can is its day.
MONTHS = 12
# With no day beside it, a number outside these years is more likely a code, as in 4012-01.
_LIKELY_YEARS = 1900, 2100

_MONTH_NAMES = ("%b", "%B")
_WITH_DAY = (
    *("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y"),
    *(form.format(m) for m in _MONTH_NAMES for form in ("%d-{}-%Y", "{}-%d-%Y", "%Y-{}-%d")),
)
_WITHOUT_DAY = tuple(form.format(m) for m in ("%m", *_MONTH_NAMES) for form in ("%Y-{}", "{}-%Y"))
_SHORT_YEAR = ("%d-%b-%y", "%b-%d-%y", "%b-%y")


def read_dates(name: Hashable, texts: pd.Index, sizes: Array) -> pd.DatetimeIndex | None:
    """Return the date and hour of each distinct text, or None where the column holds no dates.

    `sizes` is the number of rows that hold each text. A text that is no date gives NaT.
    """
    values = pd.Series(texts, dtype=object)
    sample = np.union1d(
        np.argsort(-sizes)[:SAMPLED_VALUES],
        np.arange(0, len(texts), len(texts) // SAMPLED_VALUES + 1),
    )
    if _parse_all_formats(_split_off_time(values.iloc[sample])[0].unique()).isna().all(axis=None):
        return None

    days, hours = _split_off_time(values)
    codes, distinct = pd.factorize(days)
    parsed, rows = _parse_all_formats(distinct), np.bincount(codes, sizes)
    is_date: Mask = parsed.notna().any(axis=1).to_numpy()
    is_missing = values.str.strip().str.lower().isin(GAPS).to_numpy()
    if rows[is_date].sum() < MIN_SHARE_OF_DATES * sizes[~is_missing].sum():
        return None

    def example(mask: Mask) -> str:
        return repr(values.iloc[int(mask[codes].argmax())])

    fitting = parsed.loc[:, parsed[is_date].notna().all()]
    # If the dates of a month that is spelt differently counted as missing, a change in that month
    # would be hidden.
    is_unread = ~is_date & np.array([bool(re.search(r"[1-9]", day)) for day in distinct], bool)
    if fitting.empty or is_unread.sum() > MAX_MISTYPED_DAYS:
        commonest = parsed.iloc[:, int((rows @ parsed.notna().to_numpy()).argmax())]
        fits: Mask = commonest.notna().to_numpy()
        raise InputError(
            "by",
            f"contains dates of several forms in {name!r}, such as {example(fits)} and "
            f"{example((is_date if fitting.empty else is_unread) & ~fits)}.",
            "Write them all year first, as in 2024-01-31.",
        )
    differs: Mask = is_date & fitting.ne(fitting.iloc[:, 0], axis=0).any(axis=1).to_numpy()
    if differs.any():
        day_first, month_first = (
            Keyword("date_format", form.replace("-", "/")) for form in fitting.columns[:2]
        )
        raise InputError(
            "by",
            f"contains dates such as {example(differs)} in {name!r}, which could be day first or "
            "month first.",
            InPython(
                "Write them year first, as in 2024-01-31. Or convert them with "
                "pandas.to_datetime(column, dayfirst=True), or for month first dayfirst=False.",
                otherwise=("Pass ", day_first, " or ", month_first, "."),
            ),
        )
    dates = fitting.iloc[:, 0].to_numpy("M8[s]")[codes]
    return pd.DatetimeIndex(dates + hours.astype("m8[h]"))


def read_dates_as(texts: pd.Index, form: str) -> pd.DatetimeIndex:
    """Return each text as a date in the `strptime` format `form`, or NaT where it does not fit.

    The format may leave out the time of day, and may have other separators than the text.
    """
    dates = pd.Series(pd.to_datetime(texts, format=form, errors="coerce", utc=True))
    dates = dates.dt.tz_localize(None).astype("M8[s]")
    if dates.isna().any() and "%z" not in form:
        days, hours = _split_off_time(pd.Series(texts[dates.isna().to_numpy()], dtype=object))
        codes, distinct = pd.factorize(days)
        dashed = pd.Index([re.sub(r"[-/.\s]+", "-", day.strip()) for day in distinct], dtype=object)
        parsed = pd.to_datetime(dashed, format=re.sub(r"[-/.\s]+", "-", form), errors="coerce")
        dates[dates.isna()] = parsed.to_numpy("M8[s]")[codes] + hours.astype("m8[h]")
    # In any format, pandas takes "now" and "today" for dates.
    return pd.DatetimeIndex(dates.mask(texts.isin(["now", "today"])))


def _split_off_time(values: "pd.Series[str]") -> "tuple[pd.Series[str], Array]":
    """Return each text without its time of day, and the hour, which is 0 if it has no time.

    This takes one pass over the texts, since every row may have a different time.
    """
    days, hours = [], np.zeros(len(values), np.int64)
    for i, text in enumerate(values.tolist()):
        if time := _TIME.search(text):
            hour, half = int(time["hour"]), time["half"]
            hours[i] = hour % 12 + 12 * (half in "Pp") if half else min(hour, 23)
        days.append(text[: time.start()] + text[time.end() :] if time else text)
    return pd.Series(days, dtype=object), hours


def _parse_all_formats(days: Array | pd.Index) -> pd.DataFrame:
    """Parse each text in each format. Return a column of dates a format, with NaT for no fit."""
    parts = [_date_parts(text) for text in days]
    formats = (*_WITH_DAY, *_WITHOUT_DAY, *_SHORT_YEAR, *_short_number_formats(days, parts))
    dashed = pd.Series(map("-".join, parts), dtype=object)
    table = {form: pd.to_datetime(dashed, format=form, errors="coerce") for form in formats}
    for form in _WITHOUT_DAY:
        table[form] = table[form].where(table[form].dt.year.between(*_LIKELY_YEARS))
    table["%Y-%m-%d"] = table["%Y-%m-%d"].fillna(table["%Y-%m"])  # ISO 8601 may leave out the day
    return pd.DataFrame(table)


def _short_number_formats(days: Array | pd.Index, parts: list[list[str]]) -> tuple[str, ...]:
    """Return the formats that texts such as 31/01/24 may have, with no four-digit year."""
    short = [
        (text, fields)
        for text, fields in zip(days, parts, strict=True)
        if len(fields) == 3 and all(part.isdecimal() and len(part) <= 2 for part in fields)
    ]
    # Without slashes, a few such values are as likely to be versions or codes.
    if not short or ("/" not in short[0][0] and len(short) <= MONTHS):
        return ()
    n_first, n_last = (len({fields[end] for _, fields in short}) for end in (0, 2))
    return ("%y-%m-%d",) if n_last > max(MONTHS, n_first) else ("%d-%m-%y", "%m-%d-%y")


def _date_parts(text: str) -> list[str]:
    """Split a date into its day, month and year as written. Return [] if it cannot be a date."""
    # In any format, pandas takes "now" and "today" for dates.
    if _VERSION.fullmatch(text.strip()) or not re.search(r"\d", text):
        return []
    bare = _BESIDE_THE_DATE.sub("", text.strip())
    return [re.sub(r"(?i)^sept$", "Sep", part) for part in _SEPARATORS.split(bare) if part]
