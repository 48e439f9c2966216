"""Read the dates that the library would miss: numbers, and text in a `--date-format`."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._cli.cells.names import as_text
from accviz._cli.cells.number_formats import is_missing
from accviz._cli.columns import Column
from accviz._cli.messages import UsageError, warn
from accviz._inputs.columns.by import FEW_VALUES
from accviz._inputs.columns.dates import MIN_SHARE_OF_DATES, SAMPLED_VALUES, read_dates_as
from accviz._inputs.labels.column_names import is_name_of_codes

# What `--date-format` takes beside a format of strptime.
EXCEL, EPOCH, NO_DATES = "excel", "epoch", "none"

# Column names that say "date" outright, and those that only hint at one, as "created_at" does.
# "income_per_month" does neither.
_SAYS_DATE = re.compile(
    r"(?i)(?<![a-z])(date(time)?|timestamp|epoch|datum|fecha)(?![a-z])|(?<!up)(?<!i)(?<!man)date$"
)
_HINTS_AT_DATE = re.compile(
    r"(?i)(?<![a-z])(?<!per.)(time|day|week|month|period|when|created|updated|cohort|vintage"
    r"|ts|dt|ds|(?<=.)at|(?<=.)on)$"
)
# The years in which a number may be a date. The more evidence there is, the wider the range: both
# the column's name and `--date-format` say so, only the name does, or the name does not.
_ANY_YEARS, _YEARS_IF_NAMED, _LIKELY_YEARS = (1900, 2100), (1980, 2100), (2000, 2040)
# Dates without separators, and what the year is multiplied by in each.
_COMPACT = {"%Y%m%d%H%M%S": 1e10, "%Y%m%d%H": 1e6, "%Y%m%d": 1e4, "%Y%m": 1e2}
_SECONDS_A_DAY, _MILLISECOND = 86_400, 1e-3
# The kind of a reading that a measurement is unlikely to fit by chance, such as 20240131.
_UNMISTAKABLE = "unmistakable"
# Each way to count time, as pairs of the unit in seconds and the count on 1970-01-01.
_TIME_COUNTS: dict[str, list[tuple[float, int]]] = {
    EXCEL: [(_SECONDS_A_DAY, 25_569)],
    EPOCH: [(1.0, 0), (_MILLISECOND, 0), (1e-6, 0), (1e-9, 0)],
}
_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(?:Z|[-+]\d\d(?::?\d\d)?)")
# `--date-format` is meant for a column if this share of its values fit. With day and month swapped,
# 12 days in 31 still do, and that mistake should be refused. Fewer may fit any column by chance.
_MIN_SHARE_IN_FORMAT = 0.25


def from_format(column: Column, date_format: str, subject: str) -> Column | None:
    """Read a column in a format of `strptime`, or return None if it is meant for other columns."""
    codes, texts = pd.factorize(as_text(column).str.removesuffix(".0"))
    dates = read_dates_as(pd.Index(texts, dtype=object), date_format)
    is_known = np.array([not is_missing(text) for text in texts], bool)
    if not dates.notna().any() or np.mean(dates.notna()[is_known]) < _MIN_SHARE_IN_FORMAT:
        return None
    for text in texts[dates.isna()]:
        if re.search("[1-9]", text):
            raise UsageError(
                f"{subject} contains {text!r}, which does not fit --date-format {date_format!r}. "
                "Check the format, or write all the dates in the same way."
            )
    return expand_to_rows(dates, codes, column)


def from_numbers(numbers: Column, date_format: str | None, flag: str) -> Column | None:
    """Return a column of numbers as dates, or None if they are to stay numbers.

    Numbers can be compact dates such as 20240131, Excel's serial days, or epoch time. Many
    measurements fit one of those by chance, so a reading that fits needs further evidence:

    - If the column's name suggests a date, the reading is taken.
    - If `--date-format` asks for it, or it is unmistakable, it is taken with a warning.
    - Otherwise, a column of `--by` with many values is refused, so that the user can say which.
    """
    name, values = str(numbers.name), numbers.astype(float)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)  # createdAt is created_At
    says_date = bool(_SAYS_DATE.search(words))
    suggests_date = says_date or bool(_HINTS_AT_DATE.search(words))
    known = (values[values != 0] if suggests_date else values).dropna()  # a date of 0 is missing
    if date_format == NO_DATES or known.empty or (is_name_of_codes(name) and not says_date):
        return None

    years, min_share = _LIKELY_YEARS, 1.0
    if says_date:
        years = _ANY_YEARS if date_format in _TIME_COUNTS else _YEARS_IF_NAMED
        min_share = MIN_SHARE_OF_DATES
    has_many_values = known.nunique() > FEW_VALUES
    asks_if_unsure = has_many_values and flag == "--by" and date_format is None
    subject = f"{flag} {name!r} contains numbers such as {known.iloc[0]:.0f}"

    for kind, dates in _readings(values, years, date_format, is_weeks="week" in words.lower()):
        if dates[known.index].notna().mean() < min_share:
            continue
        if suggests_date:
            return dates
        example = f"{dates.dropna().iloc[0]:%Y-%m-%d}"
        if (kind == date_format and flag == "--by") or (kind == _UNMISTAKABLE and has_many_values):
            warn(f"{subject}, which are read as dates such as {example}.")
            return dates
        if asks_if_unsure:
            raise UsageError(
                f"{subject}, which could stand for dates such as {example}. If they do, pass "
                f"--date-format {kind}. If not, pass --date-format {NO_DATES}."
            )
    # No reading fits, although the name says "date". Smaller numbers may be plain years.
    if says_date and asks_if_unsure and known.median() > _LIKELY_YEARS[1]:
        raise UsageError(
            f"{subject}, which accviz cannot read as dates. Write them as in 2024-01-31. If they "
            f"are Excel dates before 1980, pass --date-format {EXCEL}. To treat them as plain "
            f"numbers, pass --date-format {NO_DATES}."
        )
    return None


def _readings(
    values: Column, years: tuple[int, int], date_format: str | None, is_weeks: bool
) -> Iterator[tuple[str, Column]]:
    """Yield the kind and the dates of each reading that puts the median within `years`.

    The kind is `EXCEL`, `EPOCH` or `_UNMISTAKABLE`. A value that does not fit becomes NaT. With
    `is_weeks`, 202405 is the fifth ISO week of 2024, and not May.
    """
    median = values[values != 0].median()
    for pattern, scale in _COMPACT.items():
        if years[0] <= median / scale < years[1]:
            in_range = values.between(years[0] * scale, years[1] * scale)
            texts = values.where(in_range).map("{:.0f}".format)
            if is_weeks and pattern == "%Y%m":
                yield _UNMISTAKABLE, pd.to_datetime(texts + "1", format="%G%V%u", errors="coerce")
            else:
                yield _UNMISTAKABLE, pd.to_datetime(texts, format=pattern, errors="coerce")
    low, high = (pd.Timestamp(year, 1, 1).timestamp() for year in years)
    for kind in [date_format] if date_format in _TIME_COUNTS else _TIME_COUNTS:
        for unit, count_in_1970 in _TIME_COUNTS[kind]:
            if low <= (median - count_in_1970) * unit <= high:
                seconds = ((values - count_in_1970) * unit).round().where(values != 0)
                seconds = seconds.where(seconds.between(low, high))
                are_whole_days = kind == EPOCH and (seconds.dropna() % _SECONDS_A_DAY == 0).all()
                # Few measurements have 13 digits, as the milliseconds of pandas' to_json do.
                is_unmistakable = (are_whole_days or unit == _MILLISECOND) and date_format != kind
                dates = pd.Series(pd.to_datetime(seconds, unit="s"))
                yield _UNMISTAKABLE if is_unmistakable else kind, dates


def in_utc(column: Column) -> Column:
    """Convert times that have a zone to UTC, as JSON and Parquet writers may already have done.

    If all are local midnights, they stand for days, and keep their local dates.
    """
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        local = column.dt.tz_localize(None)
        are_days = (local.dropna() == local.dropna().dt.normalize()).all()
        return local if are_days else column.dt.tz_convert(None)
    sample = column.dropna().iloc[:SAMPLED_VALUES]
    if column.dtype != object or not any(_WITH_OFFSET.fullmatch(str(text)) for text in sample):
        return column
    codes, texts = pd.factorize(column)
    times = (_WITH_OFFSET.fullmatch(text) for text in texts)
    if not any(time and time[2].strip("0:.") for time in times):
        return column
    dates = pd.DatetimeIndex(pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce"))
    if any(re.search(r"\d", text) for text in texts[dates.isna()]):
        return column  # for the library to read, or to refuse
    return expand_to_rows(dates.tz_convert(None), codes, column)


def expand_to_rows(dates: pd.DatetimeIndex, codes: Array, column: Column) -> Column:
    """Return each row's date, given the distinct `dates` and the rows' codes. -1 gives NaT."""
    return pd.Series(np.append(dates.to_numpy(), np.datetime64("NaT"))[codes], column.index)
