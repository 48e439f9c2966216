"""Read the dates that the library would not see: numbers, and those of `--date-format`."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._cli.cells.names import as_text
from accviz._cli.cells.number_formats import is_gap
from accviz._cli.columns import Column
from accviz._cli.messages import UsageError
from accviz._inputs.columns.by import FEW_VALUES
from accviz._inputs.columns.dates import MIN_SHARE_OF_DATES, SAMPLED_VALUES, read_dates_as
from accviz._inputs.labels.column_names import is_name_of_codes

# What `--date-format` takes beside a format of strptime.
EXCEL, EPOCH, NO_DATES = "excel", "epoch", "none"

# A name that says "date", and one that ends as a date's may. "income_per_month" does neither.
_SAYS_DATE = re.compile(
    r"(?i)(?<![a-z])(date(time)?|timestamp|epoch|datum|fecha)(?![a-z])|(?<!up)(?<!i)(?<!man)date$"
)
_HINTS_AT_DATE = re.compile(
    r"(?i)(?<![a-z])(?<!per.)(time|day|week|month|period|when|created|updated|cohort|vintage"
    r"|ts|dt|ds|(?<=.)at|(?<=.)on)$"
)
# The years in which numbers are dates: if the flag and the name agree, by the name, or by neither.
_ANY_YEARS, _YEARS_IF_NAMED, _LIKELY_YEARS = (1900, 2100), (1980, 2100), (2000, 2040)
# Dates without separators, and what the year is multiplied by in each.
_COMPACT = {"%Y%m%d%H%M%S": 1e10, "%Y%m%d%H": 1e6, "%Y%m%d": 1e4, "%Y%m": 1e2}
_SECONDS_A_DAY, _MILLISECOND = 86_400, 1e-3
_UNMISTAKABLE = "a way that no measurement is likely to fit"
# Each way to count time: its seconds, and the count at the start of 1970.
_COUNTS: dict[str, list[tuple[float, int]]] = {
    EXCEL: [(_SECONDS_A_DAY, 25_569)],
    EPOCH: [(1.0, 0), (_MILLISECOND, 0), (1e-6, 0), (1e-9, 0)],
}
_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(?:Z|[-+]\d\d(?::?\d\d)?)")
# In the wrong order of day and month, 12 days in 31 still fit. Fewer fit another column by chance.
_SHARE_MEANT = 0.25


def in_given_format(column: Column, form: str, subject: str) -> Column | None:
    """Read a column as `--date-format` says, or return None if it is about other columns."""
    codes, texts = pd.factorize(as_text(column).str.removesuffix(".0"))
    dates = read_dates_as(pd.Index(texts, dtype=object), form)
    is_known = np.array([not is_gap(text) for text in texts], bool)
    if not dates.notna().any() or np.mean(dates.notna()[is_known]) < _SHARE_MEANT:
        return None
    for text in texts[dates.isna()]:
        if re.search("[1-9]", text):
            raise UsageError(
                f"{subject} holds {text!r}, which does not fit --date-format {form!r}. "
                "Check the format, or write all the dates alike."
            )
    return of_rows(dates, codes, column)


def from_numbers(numbers: Column, form: str | None, flag: str) -> Column | None:
    """Read 20240131, Excel's serial days or epoch time as dates, or else return None."""
    name, values = str(numbers.name), numbers.astype(float)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    says_date = bool(_SAYS_DATE.search(words))
    is_named = says_date or bool(_HINTS_AT_DATE.search(words))
    known = (values[values != 0] if is_named else values).dropna()  # 0 stands for a gap
    if form == NO_DATES or known.empty or (is_name_of_codes(name) and not says_date):
        return None
    years = _LIKELY_YEARS if not says_date else _ANY_YEARS if form in _COUNTS else _YEARS_IF_NAMED
    enough, is_many = MIN_SHARE_OF_DATES if says_date else 1, known.nunique() > FEW_VALUES
    subject = f"{flag} {name!r} holds numbers such as {known.iloc[0]:.0f}"

    for kind, dates in _readings(values, years, form, is_weeks="week" in words.lower()):
        if dates[known.index].notna().mean() < enough:
            continue
        example = f"{dates.dropna().iloc[0]:%Y-%m-%d}"
        if is_named or (kind == form and flag == "--by") or (kind == _UNMISTAKABLE and is_many):
            if not is_named:
                warnings.warn(
                    f"{subject}, which are read as dates such as {example}.", stacklevel=1
                )
            return dates
        if is_many and flag == "--by" and form is None:
            raise UsageError(
                f"{subject}, which could stand for dates such as {example}. If they do, pass "
                f"--date-format {kind}. If not, pass --date-format {NO_DATES}."
            )
    if (
        says_date
        and is_many
        and flag == "--by"
        and form is None
        and known.median() > _LIKELY_YEARS[1]
    ):
        raise UsageError(
            f"{subject}, which are no dates that accviz knows. Write them as in 2024-01-31. For "
            f"Excel's days before 1980, pass --date-format {EXCEL}, and for bands --date-format "
            f"{NO_DATES}."
        )
    return None


def _readings(
    values: Column, years: tuple[int, int], form: str | None, is_weeks: bool
) -> Iterator[tuple[str, Column]]:
    """Yield each way in which the median is a date of those years. Other numbers give NaT."""
    middle = values[values != 0].median()
    for digits, scale in _COMPACT.items():
        if years[0] <= middle / scale < years[1]:
            texts = values.where(values.between(years[0] * scale, years[1] * scale)).map(
                "{:.0f}".format
            )
            if is_weeks and digits == "%Y%m":
                yield _UNMISTAKABLE, pd.to_datetime(texts + "1", format="%G%V%u", errors="coerce")
            else:
                yield _UNMISTAKABLE, pd.to_datetime(texts, format=digits, errors="coerce")
    low, high = (pd.Timestamp(year, 1, 1).timestamp() for year in years)
    for kind in [form] if form in _COUNTS else _COUNTS:
        for unit, start in _COUNTS[kind]:
            if low <= (middle - start) * unit <= high:
                seconds = ((values - start) * unit).round().where(values != 0)
                seconds = seconds.where(seconds.between(low, high))
                are_whole_days = kind == EPOCH and (seconds.dropna() % _SECONDS_A_DAY == 0).all()
                # Few measurements have 13 digits, as the milliseconds of pandas' to_json do.
                is_plain = are_whole_days or unit == _MILLISECOND
                yield (
                    _UNMISTAKABLE if is_plain and form != kind else kind,
                    pd.Series(pd.to_datetime(seconds, unit="s")),
                )


def in_utc(column: Column) -> Column:
    """Put times that have a zone on one clock, as JSON and Parquet may already have.

    Where all are midnight, they are days, and stay the days that they are.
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
    return of_rows(dates.tz_convert(None), codes, column)


def of_rows(dates: pd.DatetimeIndex, codes: Array, column: Column) -> Column:
    """Give each row the date of its distinct value. Code -1 is a gap."""
    return pd.Series(np.append(dates.to_numpy(), np.datetime64("NaT"))[codes], column.index)
