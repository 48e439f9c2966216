"""Read `by`: the columns that divide the rows into subgroups, by value, numeric bin or period."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Integers
from accviz._data.dataset import BLOCKS_PER_PERIOD, MIN_ROWS, OTHER, Rows, Subgroups
from accviz._data.tally import Tally
from accviz._decimals import shortest_decimal
from accviz._errors import InputError
from accviz._inputs.columns.by_forms import (
    ByTable,
    PartPositions,
    check_width,
    joined_columns,
    named_features,
)
from accviz._inputs.columns.dates import read_dates
from accviz._inputs.columns.features import read_features
from accviz._inputs.labels.column_names import is_name_of_codes
from accviz._text.phrases import Argument

# Outside this many of the largest subgroups, those with under MIN_ROWS rows are pooled as OTHER.
MAX_SMALL_SUBGROUPS = 200

# A numeric column with more than FEW_VALUES distinct values is cut into bins. Each edge is a round
# number within QUANTILE_TOLERANCE of one of the quantiles.
FEW_VALUES, BIN_QUANTILES, QUANTILE_TOLERANCE = 20, (0.2, 0.4, 0.6, 0.8), 0.06
_NUMERIC_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas infers them

# Dates are grouped by one of these pandas units, aiming for a number of periods in this range.
PERIOD_UNITS, FEWEST_PERIODS, MOST_PERIODS = ("h", "D", "W", "M", "Q", "Y"), 6, 24
# This share of the rows at each end is ignored, so that a stray date, such as a 1970 that stands
# for a missing one, does not decide the unit.
STRAY_SHARE = 0.01
# Past a year of days, even the user's own periods are merged.
MAX_PERIODS = 400


def read_by(by: object, rows: Rows, weights: Tally | None) -> tuple[Subgroups, ...]:
    """Return the subgroups of each column of `by`, for the rows that a report kept.

    `by` holds names of features, a column or a table. A list inside it crosses its columns.
    """
    by = joined_columns(by, rows.given_length)
    columns = named_features(by, rows) or _read_given_columns(by, rows)
    check_width(len(columns.positions))
    counts = None if weights is None else weights.rows
    parts = [subgroups_of(name, column, counts) for name, column in columns.table.items()]
    return cross_parts(parts, columns.positions, counts)


def _read_given_columns(by: object, rows: Rows) -> ByTable:
    """Read a `by` that holds the values itself, and take the rows that the report kept."""
    table = read_features(by.table if isinstance(by, ByTable) else by, "by")
    table = table.rename(columns={"x0": "by"}) if table.shape[1] == 1 else table
    if len(table) != rows.given_length:
        expected = Argument("y_true"), f" has {rows.given_length:,}."
        raise InputError(
            "by",
            (f"has {len(table):,} rows and ", expected),
            f"Pass one value per row{', or names of features' * (rows.features is not None)}.",
        )
    positions = by.positions if isinstance(by, ByTable) else [[i] for i in range(table.shape[1])]
    return ByTable(table if rows.places is None else table.iloc[rows.places], positions)


def cross_parts(
    parts: Sequence[Subgroups], positions: PartPositions, counts: Floats | None
) -> tuple[Subgroups, ...]:
    """Return a column for each entry of `positions`: one part as it is, or several crossed."""
    entries = ([parts[position] for position in entry] for entry in positions)
    return tuple(entry[0] if len(entry) == 1 else _crossed(entry, counts) for entry in entries)


def _crossed(parts: Sequence[Subgroups], counts: Floats | None) -> Subgroups:
    """Return a subgroup for each combination of the parts' subgroups that has rows."""
    n_rows = len(parts[0].codes)
    combination = np.zeros(n_rows, np.int64)
    for part in parts:  # numbered anew at each step, so that there are never more codes than rows
        combination = pd.factorize(combination * len(part.values) + part.codes, sort=True)[0]
    sizes = np.bincount(combination, counts)
    example_row = np.empty(len(sizes), np.intp)
    example_row[combination] = np.arange(n_rows)
    # A value that its own column pools has too few rows in any combination, so it stays pooled.
    is_pooled = np.any([part.codes[example_row] == len(part.values) - 2 for part in parts], axis=0)
    unpooled = np.flatnonzero(~is_pooled)
    kept = unpooled[_largest(sizes[unpooled], MAX_SMALL_SUBGROUPS)]
    values = [tuple(part.values[part.codes[row]] for part in parts) for row in example_row[kept]]
    subgroup = np.full(len(sizes), len(kept), code_type_of(values))
    subgroup[kept] = np.arange(len(kept))
    name = "+".join(str(part.name) for part in parts)
    return Subgroups(name, subgroup[combination], (*values, OTHER, None))


def subgroups_of(name: Hashable, column: pd.Series[Any], counts: Floats | None) -> Subgroups:
    """Partition the rows by one column: dates by period, measurements by bin, the rest by value.

    `counts` says how many rows each aggregated row stands for. The column's distinct values are
    called its levels here.
    """
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        cause = f"contains values such as lists or dicts, in {name!r}."
        raise InputError("by", cause, "Pass numbers, text or dates.") from error
    levels, are_categories = pd.Index(distinct, tupleize_cols=False), _is_categorical(column.dtype)
    if are_categories and not isinstance(levels, pd.CategoricalIndex):
        levels = pd.Index(levels.tolist(), tupleize_cols=False)
    if isinstance(levels, pd.CategoricalIndex) and not levels.ordered:
        levels = pd.Index(levels.to_numpy(), tupleize_cols=False)
    sizes = np.bincount(codes + 1, counts, len(levels) + 1)[1:]
    dates = None if are_categories else _dates(name, levels, sizes)
    periods = None if dates is None else _periods(levels, dates, sizes)
    is_continuous = len(levels) > FEW_VALUES and not (are_categories or are_codes(name, levels))
    if periods is not None:
        subgroup, values = _by_value(periods, sizes, len(periods))
    elif is_continuous and levels.inferred_type in _NUMERIC_TYPES:
        subgroup, values = _by_bin(levels.to_numpy(float), sizes)
    elif is_continuous and levels.dtype.kind == "m":
        raise durations(name)
    else:
        is_blank = [isinstance(level, str) and not level.strip() for level in levels]
        levels = levels.where(~np.array(is_blank)) if any(is_blank) else levels
        subgroup, values = _by_value(levels, sizes, MAX_SMALL_SUBGROUPS)
    # A missing value has the code -1, which indexes the entry appended here.
    subgroup = np.append(subgroup, len(values) + 1).astype(code_type_of(values))
    values += [OTHER, None]
    if dates is None or periods is None:
        return Subgroups(name, subgroup[codes], tuple(values))
    blocks = np.append(blocks_within(periods, dates), np.int8(0))
    block_of_row = blocks[codes] if blocks.any() else None
    return Subgroups(name, subgroup[codes], tuple(values), True, block_of_row)


def blocks_within(periods: pd.PeriodIndex, dates: pd.DatetimeIndex) -> Integers:
    """Return which of `BLOCKS_PER_PERIOD` equal parts of its period each date lies in."""
    # In seconds, which reach far enough for a stray date in the year 9999.
    starts, ends, instants = (
        np.asarray(times, "datetime64[s]")
        for times in (periods.start_time, periods.end_time, dates)
    )
    is_long = ends - starts > np.timedelta64(BLOCKS_PER_PERIOD, "D")  # enough to keep days whole
    instants = np.where(is_long, instants.astype("datetime64[D]"), instants)
    elapsed = (instants - starts) / (ends - starts)
    blocks = np.nan_to_num(elapsed * BLOCKS_PER_PERIOD).clip(0, BLOCKS_PER_PERIOD - 1)
    return np.asarray(blocks, np.int8)


def are_codes(name: Hashable, levels: pd.Index) -> bool:
    """Tell whether a column holds whole numbers that only name things, such as store numbers.

    Such a column is not binned, since a bin would hide the one store where the model fails.
    """
    if levels.inferred_type not in _NUMERIC_TYPES or not is_name_of_codes(name):
        return False
    values = levels.to_numpy(float)
    return bool((np.floor(values) == values).all())


def code_type_of(values: Sized) -> type[np.int16] | type[np.int32]:
    """Return an integer type for the codes of these subgroups. NumPy sorts int16 much faster."""
    return np.int16 if len(values) + 2 < np.iinfo(np.int16).max else np.int32


def _is_categorical(dtype: Any) -> bool:
    is_dictionary = isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type")
    return is_dictionary or isinstance(dtype, pd.CategoricalDtype)


def durations(name: Hashable) -> InputError:
    """Return the error for a column of durations, which needs a unit to have round bin edges."""
    return InputError(
        "by", f"contains durations, in {name!r}.", "Convert them to numbers, such as hours."
    )


def calendar_periods(
    dates: pd.DatetimeIndex, sizes: Array, most: int = MOST_PERIODS
) -> pd.PeriodIndex:
    """Return each date's period, in the finest unit that gives from 6 to `most` periods.

    If no unit does, take the one that comes nearest. `sizes` is the number of rows at each date.
    """
    known = pd.Series(sizes, dates)[dates.notna()].sort_index()
    cumulative_share = (known.cumsum() / known.sum()).to_numpy()
    first, last = known.index[cumulative_share.searchsorted([STRAY_SHARE, 1 - STRAY_SHARE])]

    def distance_from_range(unit: str) -> float:
        n = last.to_period(unit).ordinal - first.to_period(unit).ordinal + 1
        return float(max(min(FEWEST_PERIODS, most) / n, n / most, 1))

    # No unit is finer than the dates themselves.
    days = pd.DatetimeIndex(known.index)
    finest = "h" if (days != days.normalize()).any() else "M" if (days.day == 1).all() else "D"
    units = PERIOD_UNITS[PERIOD_UNITS.index(finest) :]
    periods = dates.to_period(min(units, key=distance_from_range))
    return periods if periods.nunique() <= MAX_PERIODS else dates.to_period(PERIOD_UNITS[-1])


def _dates(name: Hashable, levels: pd.Index, sizes: Array) -> pd.DatetimeIndex | None:
    """Return when each level begins, or None unless they are periods, dates or dates as text."""
    if not sizes.sum():
        return None
    if isinstance(levels, pd.PeriodIndex):
        return levels.start_time
    if levels.inferred_type == "string":
        return read_dates(name, levels, sizes)
    if levels.dtype.kind == "M":
        return pd.DatetimeIndex(levels).tz_localize(None)
    if levels.inferred_type in ("date", "datetime"):  # objects, whose time zones may differ
        return _dates(name, pd.Index([date.isoformat() for date in levels]), sizes)
    return None


def _periods(levels: pd.Index, dates: pd.DatetimeIndex, sizes: Array) -> pd.PeriodIndex:
    """Return the period of each level: the user's own, unless they are too many."""
    is_kept = isinstance(levels, pd.PeriodIndex) and len(levels) <= MAX_PERIODS
    return pd.PeriodIndex(levels) if is_kept else calendar_periods(dates, sizes)


def _by_value(levels: pd.Index, sizes: Array, n_largest: int) -> tuple[Integers, list[object]]:
    """Return each level's subgroup code, and the sorted values that have a subgroup of their own.

    Those are the `n_largest` values by rows, and any others with at least `MIN_ROWS` rows. The two
    codes after theirs stand for `OTHER` and for a missing value.
    """
    codes, values = levels.factorize(sort=levels.dtype != object)
    if levels.dtype == object:  # whose values may be of several kinds
        order = sorted(range(len(values)), key=lambda i: _sort_key(values[i]))
        codes, values = np.append(np.argsort(order), -1)[codes], values[order]
    kept = _largest(np.bincount(codes + 1, sizes, len(values) + 1)[1:], n_largest)
    subgroup = np.append(np.full(len(values), len(kept)), len(kept) + 1)
    subgroup[kept] = np.arange(len(kept))
    return subgroup[codes], values[kept].tolist()


def _largest(sizes: Array, n_largest: int) -> Integers:
    """Return the sorted positions of the `n_largest` sizes, and of all of `MIN_ROWS` or more."""
    n_kept = max(n_largest, np.count_nonzero(sizes.round(6) >= MIN_ROWS))
    return np.sort(np.argsort(-sizes, kind="stable")[:n_kept])


def _sort_key(value: object) -> tuple[bool, float, str]:
    """Return a key that sorts numbers first, by size, and everything else by its text."""
    return (False, float(value), "") if isinstance(value, numbers.Real) else (True, 0, str(value))


def _by_bin(levels: Floats, sizes: Array) -> tuple[Integers, list[object]]:
    """Return each level's bin, and the bins as intervals with a round edge near each quintile."""
    order = np.argsort(levels)
    ascending, cumulative = levels[order], np.cumsum(sizes[order]) / sizes.sum()
    cuts = set()
    for quantile in BIN_QUANTILES:
        low, middle, high = cumulative.searchsorted(
            quantile + QUANTILE_TOLERANCE * np.array([-1, 0, 1])
        )
        above, at_most = ascending[[low, min(max(high, low + 1), len(ascending) - 1)]].tolist()
        if np.isfinite([above, at_most]).all() and above < at_most:
            cuts.add(shortest_decimal(above, at_most, float(ascending[middle]), np.dtype(float)))
    edges = [-np.inf, *sorted(cuts), np.inf]
    bins = pd.IntervalIndex.from_breaks(edges, closed="left")
    return np.searchsorted(edges[1:-1], levels, "right"), list(bins)
