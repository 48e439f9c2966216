"""Read the dates that the library would not see: numbers, and those of `--date-format`."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._cli.cells.names import as_text
from accviz._cli.cells.number_formats import is_gap
from accviz._cli.columns import Column
from accviz._cli.messages import UsageError
from accviz._inputs.column_names import is_name_of_codes
from accviz._inputs.dates import MIN_SHARE_OF_DATES, SAMPLED_VALUES, read_dates_as
from accviz._inputs.subgroups import FEW_VALUES

# What `--date-format` takes beside a format of strptime.
EXCEL, EPOCH, NO_DATES = "excel", "epoch", "none"

_NAME_OF_DATES = re.compile(
    r"(?i:(?<![a-z])(date(time)?|time(stamp)?|day|week|month|period|epoch|when|created|updated"
    r"|cohort|vintage|ts|dt|ds|datum|fecha)(?![a-z])|[\W_](at|on)$|[^p]date$)"
    r"|[a-z](Date|Time|Day|Month|At)"
)
# The years in which numbers are taken for dates, in a column that is named so and in any other.
_YEARS_IF_NAMED, _LIKELY_YEARS = (1980, 2100), (2000, 2040)
_SECONDS_A_DAY = 86_400
# Each way to count time: its seconds, and the count at the start of 1970.
_COUNTS: dict[str, list[tuple[float, int]]] = {
    EXCEL: [(_SECONDS_A_DAY, 25_569)],
    EPOCH: [(1.0, 0), (1e-3, 0), (1e-6, 0), (1e-9, 0)],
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


def from_numbers(numbers: Column, form: str | None, subject: str) -> Column | None:
    """Read 20240131, Excel's serial days or epoch time as dates, or else return None."""
    name, values = str(numbers.name), numbers.astype(float)
    is_named = form in _COUNTS or bool(_NAME_OF_DATES.search(name))
    known = values[values != 0].dropna() if is_named else values.dropna()  # 0 stands for a gap
    if form == NO_DATES or known.empty or (is_name_of_codes(name) and form not in _COUNTS):
        return None
    first, last = _YEARS_IF_NAMED if is_named else _LIKELY_YEARS
    enough, is_many = MIN_SHARE_OF_DATES if is_named else 1, known.nunique() > FEW_VALUES

    for digits, scale in {
        "%Y%m%d%H%M%S": 1e10,
        "%Y%m%d%H": 1e6,
        "%Y%m%d": 1e4,
        "%Y%m": 1e2,
    }.items():
        if (is_named or is_many) and known.between(first * scale, last * scale).mean() >= enough:
            dates = pd.to_datetime(values.map("{:.0f}".format), format=digits, errors="coerce")
            if dates[known.index].notna().mean() >= enough:
                return dates

    low, high = (pd.Timestamp(year, 1, 1).timestamp() for year in (first, last))
    for kind in [form] if form in _COUNTS else _COUNTS:
        for unit, start in _COUNTS[kind]:
            seconds = ((values - start) * unit).round()
            fits = seconds.between(low, high)
            if fits[known.index].mean() < enough:
                continue
            are_whole_days = kind == EPOCH and (seconds.dropna() % _SECONDS_A_DAY == 0).all()
            # No measurement has 13 digits, as the milliseconds of pandas' to_json do.
            if is_named or are_whole_days or unit == 1e-3:
                return pd.Series(pd.to_datetime(seconds.where(fits), unit="s"))
            if is_many and subject.startswith("--by"):
                example = pd.to_datetime(seconds[known.index[0]], unit="s")
                raise UsageError(
                    f"{subject} holds numbers such as {known.iloc[0]:.0f}, which could stand for "
                    f"dates such as {example:%Y-%m-%d}. If they do, pass --date-format {kind}. "
                    f"If not, pass --date-format {NO_DATES}."
                )
    return None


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
