"""Turn one feature of any type into bins, and list the conditions worth testing on it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.segments.conditions import (
    MISSING,
    NOT_MISSING,
    PAIRED_BINS,
    BinnedColumn,
    Condition,
)
from accviz._analyses.segments.cuts import are_measurements, cuts_between, round_cuts
from accviz._analyses.segments.identifiers import (
    FEW_VALUES,
    is_numeric_identifier,
    is_private,
    is_text_or_identifier,
)
from accviz._arrays import Array, Floats, Mask
from accviz._data.dataset import MIN_ROWS

# Each level of a categorical feature costs time and adds to the correction for multiple testing,
# so only this many of the commonest are tried.
MAX_LEVELS = 500
# This many levels are enough to tell prose from the names of categories.
EXAMPLE_LEVELS = 100


def bin_column(
    name: Hashable, series: pd.Series[Any], counts: Floats | None
) -> tuple[BinnedColumn | None, bool]:
    """Return a feature's binned column, and whether it is fit to search for segments.

    Identifiers and free text are binned, but are not fit. Lists and dicts give None for the column.
    `counts` says how many identical rows each row stands for.
    """
    try:
        present = series.notna().to_numpy(dtype=bool)
        ordered = _ordered_values(series if present.all() else series[present])
        if ordered is None:
            return _bin_levels(name, series, counts)
    except (TypeError, NotImplementedError):  # pandas and PyArrow, on unhashable values
        return None, False
    if ordered.dtype.kind == "f" and (is_nan := np.isnan(ordered)).any():
        present = present.copy()  # PyArrow and nullable floats can hold NaN beside null
        present[present] = ~is_nan
        ordered = ordered[~is_nan]
    return _bin_ordered(name, np.ascontiguousarray(ordered), present, counts)


def _ordered_values(series: pd.Series[Any]) -> Array | None:
    """Return numbers, dates and durations as a NumPy array, and None for anything else."""
    if isinstance(series.dtype, pd.CategoricalDtype) or series.empty:
        return None
    if series.dtype.kind in "iuf":
        return np.asarray(series.to_numpy(dtype=getattr(series.dtype, "numpy_dtype", None)))
    kind = {"M": "datetime", "m": "timedelta"}.get(series.dtype.kind)
    try:
        match kind or pd.api.types.infer_dtype(series):
            case "integer":
                integers = pd.to_numeric(series).to_numpy()
                is_exact = integers.dtype.kind in "iu"
                return integers if is_exact else np.array([int(v) for v in series], dtype=object)
            case "floating" | "mixed-integer-float" | "decimal":
                return series.to_numpy(dtype=float)
            case "datetime" | "datetime64" | "date":
                # Keep the local time, so that a condition is in the column's own time zone.
                return pd.DatetimeIndex(series).tz_localize(None).to_numpy()
            case "timedelta" | "timedelta64":
                return pd.TimedeltaIndex(series).to_numpy()
    except (ValueError, OverflowError):  # mixed time zones, or beyond pandas' range
        pass
    return None


def _bin_ordered(
    name: Hashable, ordered: Array, present: Mask, counts: Floats | None
) -> tuple[BinnedColumn, bool]:
    """Bin numbers, dates or durations. `ordered` holds the values of the rows marked `present`.

    A few distinct values get a bin each. Many are cut into ranges near their deciles.
    """
    sizes: Array
    if counts is None:
        values, sizes = np.unique(ordered, return_counts=True)
    else:
        values, inverse = np.unique(ordered, return_inverse=True)
        sizes = np.bincount(inverse, counts[present])
    is_searched = not is_numeric_identifier(name, values, sizes)
    has_ranges = len(values) > FEW_VALUES
    if has_ranges:
        values = np.concatenate([values[:1], round_cuts(values, sizes)])
    elif has_ranges := are_measurements(values):
        values = np.concatenate([values[:1], cuts_between(values)])
    bins = np.zeros(len(present), dtype=np.uint8)
    bins[present] = sum((ordered >= start).view(np.uint8) for start in values)

    end = len(values) + 1
    # Where `=` is offered, skip the inequalities that would select only the first or last value.
    skip = 0 if has_ranges else 1
    conditions = [
        *_missing_conditions(present),
        *(Condition("=", k, k + 1) for k in range(1, end) if not has_ranges and end > 2),
        *(Condition(">=", k, end) for k in range(2, end - skip)),
        *(Condition("<", 1, k) for k in range(2 + skip, end)),
    ]
    return BinnedColumn(name, bins, values, tuple(conditions), has_ranges), is_searched


def _bin_levels(
    name: Hashable, series: pd.Series[Any], counts: Floats | None
) -> tuple[BinnedColumn, bool]:
    """Bin a categorical feature, with a bin for each level from the commonest down."""
    codes, distinct = series.factorize()
    levels = pd.Index(distinct, tupleize_cols=False)
    sizes = np.bincount(codes + 1, counts)[1:].astype(float)
    commonest = np.argsort(-sizes, kind="stable")
    levels, sizes = levels[commonest], sizes[commonest]
    bin_of = np.zeros(len(levels) + 1, dtype=np.min_scalar_type(len(levels) + 1))
    bin_of[commonest] = np.arange(1, len(levels) + 1)  # a missing value's code, -1, gets bin 0
    bins = bin_of[codes]
    if is_text_or_identifier(name, levels[:EXAMPLE_LEVELS].tolist(), sizes):
        return BinnedColumn(name, bins, levels, ()), False

    conditions = _missing_conditions(codes >= 0)
    common = levels[sizes >= MIN_ROWS][:MAX_LEVELS].tolist() if len(levels) > 1 else []
    for k, level in enumerate(common, start=1):
        if not is_private(level):
            conditions.append(Condition("=", k, k + 1))
            if len(levels) > 2 and k + 1 < PAIRED_BINS:
                conditions.append(Condition("!=", k, k + 1))
    return BinnedColumn(name, bins, levels, tuple(conditions)), True


def _missing_conditions(present: Mask) -> list[Condition]:
    return [MISSING, NOT_MISSING] if present.any() and not present.all() else []
