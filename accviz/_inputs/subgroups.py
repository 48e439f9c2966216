"""Read `by`: the columns to break the results down by, as values, round bands or periods."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Integers
from accviz._decimals import shortest_decimal
from accviz._errors import InputError, suggestion
from accviz._inputs.dataset import Rows, Subgroups
from accviz._inputs.features import read_features
from accviz._tally import Tally

OTHER = "(other)"

MAX_COLUMNS = 10
# The smallest beyond so many subgroups are pooled, since each costs a pass over the rows.
MAX_SUBGROUPS = 200

# A number with more values than this is cut into bands, near these shares of the rows.
FEW_VALUES, BAND_EDGES, BAND_SLACK = 20, (0.2, 0.4, 0.6, 0.8), 0.06

CALENDAR, FEWEST_PERIODS, MOST_PERIODS = ("h", "D", "W", "M", "Q", "Y"), 6, 24
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


def read_by(by: object, rows: Rows, weights: Tally | None) -> tuple[Subgroups, ...]:
    """Read names of features, a column or a table, for the rows that a report kept."""
    table = _named_features(by, rows)
    if table is None:
        table = read_features(by, "by")
        table = table.rename(columns={"x0": "by"}) if table.shape[1] == 1 else table
        if len(table) != (n_given := rows.n_given or len(rows.index)):
            raise InputError(
                f"by has {len(table):,} rows and y_true has {n_given:,}. Pass one value a row"
                f"{', or names of features' * (rows.features is not None)}."
            )
        table = table if rows.places is None else table.iloc[rows.places]
    check_width(table.shape[1])
    counts = None if weights is None else weights.rows
    return tuple(subgroups_of(name, column, counts) for name, column in table.items())


def check_width(n_columns: int) -> None:
    """Refuse more columns than a page can show."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"by has {n_columns:,} columns, and the limit is {MAX_COLUMNS}. Pass fewer. To search "
            "many columns for weak segments, pass them as features=."
        )


def subgroups_of(name: Hashable, column: pd.Series[Any], counts: Floats | None) -> Subgroups:
    """Split the rows by one column. `counts` says how many rows each line stands for."""
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        raise InputError(
            f"by holds values such as lists or dicts, in {name!r}. Pass numbers, text or dates."
        ) from error
    levels = pd.Index(distinct, tupleize_cols=False)
    if isinstance(levels, pd.CategoricalIndex) and not levels.ordered:
        levels = pd.Index(levels.to_numpy(), tupleize_cols=False)
    sizes = np.bincount(codes + 1, counts, len(levels) + 1)[1:]
    periods = _periods(levels)
    if periods is not None:
        of_level, values = _by_value(periods, sizes)
    elif len(levels) > FEW_VALUES and levels.inferred_type in _NUMBERS:
        of_level, values = _bands(levels.to_numpy(float), sizes)
    else:
        of_level, values = _by_value(levels, sizes)
    # Code -1, for a gap, finds the last entry.
    of_level = np.append(of_level, len(values) + 1).astype(np.int16)
    return Subgroups(name, of_level[codes], (*values, OTHER, None), periods is not None)


def calendar_periods(dates: pd.DatetimeIndex) -> pd.PeriodIndex:
    """Choose the finest calendar unit that gives 6 to 24 periods, or else comes nearest."""

    def misfit(unit: str) -> float:
        n = dates.max().to_period(unit).ordinal - dates.min().to_period(unit).ordinal + 1
        return max(FEWEST_PERIODS / n, n / MOST_PERIODS, 1)

    has_times = (dates != dates.normalize()).any()
    return dates.to_period(min(CALENDAR[not has_times :], key=misfit))


_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def _named_features(by: object, rows: Rows) -> pd.DataFrame | None:
    """Give the features that `by` names, or None where it holds values itself."""
    available: list[Any] = [] if rows.features is None else list(rows.features.columns)
    is_one = isinstance(by, str | int | np.integer) or (isinstance(by, tuple) and by in available)
    names: Sequence[Any] = [by] if is_one else by if isinstance(by, list | tuple) else []
    if not names or (not is_one and len(names) == (rows.n_given or len(rows.index))):
        return None
    if not is_one and (len(names) > MAX_COLUMNS or not all(isinstance(n, Hashable) for n in names)):
        return None
    if rows.features is None:
        if not all(isinstance(name, str) for name in names):
            return None
        raise InputError(
            f"by is {by!r}, but there are no features to find that in. Pass the column itself, "
            "or a table as features=."
        )
    for name in names:
        if name not in available:
            raise InputError(
                f"by names {name!r}, which is not a column of features. "
                + suggestion(name, available)
            )
    return rows.features.iloc[:, [available.index(name) for name in dict.fromkeys(names)]]


def _periods(levels: pd.Index) -> pd.PeriodIndex | None:
    """Give the period of each level, if they are dates. Those of a file are often still text."""
    if levels.empty or isinstance(levels, pd.PeriodIndex):
        return None if levels.empty else pd.PeriodIndex(levels)
    is_text = levels.inferred_type == "string" and all(map(_ISO_DATE.fullmatch, levels))
    if not (is_text or levels.dtype.kind == "M" or levels.inferred_type in ("date", "datetime")):
        return None
    try:
        dates = pd.DatetimeIndex(pd.to_datetime(levels, format="ISO8601" if is_text else None))
    except ValueError as error:
        raise InputError(
            f"by holds dates that pandas cannot read as one column ({error}). "
            "Convert them with pd.to_datetime(..., utc=True)."
        ) from error
    return calendar_periods(dates.tz_localize(None))  # on the clock of their own time zone


def _by_value(levels: pd.Index, sizes: Array) -> tuple[Integers, list[object]]:
    """Give each level's place among the sorted values that are kept, or else that of OTHER."""
    try:
        codes, values = levels.factorize(sort=True)
    except TypeError:  # values of several kinds
        order = np.argsort(levels.map(str).to_numpy(), kind="stable")
        codes, values = order.argsort(), levels[order]
    kept = np.sort(np.argsort(-np.bincount(codes, sizes), kind="stable")[:MAX_SUBGROUPS])
    place = np.full(len(values), len(kept))
    place[kept] = np.arange(len(kept))
    return place[codes], values[kept].tolist()


def _bands(levels: Floats, sizes: Array) -> tuple[Integers, list[object]]:
    """Cut at the shortest decimal near each fifth of the rows."""
    order = np.argsort(levels)
    rising, held = levels[order], np.cumsum(sizes[order]) / sizes.sum()
    cuts = set()
    for share in BAND_EDGES:
        low, middle, high = held.searchsorted(share + BAND_SLACK * np.array([-1, 0, 1]))
        above, at_most = rising[[low, min(max(high, low + 1), len(rising) - 1)]].tolist()
        if np.isfinite([above, at_most]).all() and above < at_most:
            cuts.add(shortest_decimal(above, at_most, float(rising[middle]), np.dtype(float)))
    edges = [-np.inf, *sorted(cuts), np.inf]
    bands = pd.IntervalIndex.from_breaks(edges, closed="left").tolist()
    return np.searchsorted(edges[1:-1], levels, "right"), list(bands)
