"""Turn each column of `by` into a small number, which is one more key of every group-by."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._data.dataset import Subgroups
from accviz._errors import InputError
from accviz._inputs.columns.by import are_codes, code_type_of, durations, subgroups_of
from accviz._inputs.engines.queries import (
    GroupSums,
    Lazy,
    collect,
    grouped,
    is_nan,
    one_if,
    tally_of,
    total,
)

KEY_PREFIX = "by_"

# A column with more values is not fetched whole. If it is of numbers, so many bins stand for it.
MAX_FETCHED = 100_000

_VALUE = nw.col("value")


def number_subgroups(frame: Lazy, alias: str, name: str) -> tuple[Subgroups, nw.Expr]:
    """Find a column's subgroups in a pass of its own, and give the expression for their codes."""
    schema = frame.collect_schema()
    dtype, value = schema[alias], nw.col(alias)
    if dtype.is_nested():
        raise InputError(
            "by", f"is the column {name!r}, of type {dtype}.", "Pass numbers, text or dates."
        )
    if dtype == nw.Duration:
        raise durations(name)
    is_time = dtype in (nw.Datetime, nw.Date)
    is_gap = value.is_null() | is_nan(value.abs()) if dtype.is_float() else value.is_null()
    if is_time:  # as 2024013123, since every engine can take a date apart
        parts = [value.dt.year(), value.dt.month(), value.dt.day()]
        parts += [value.dt.hour()] if dtype == nw.Datetime else []
        value = total(p.fill_null(0).cast(nw.Int64) * 100 ** (3 - i) for i, p in enumerate(parts))
    sums = {"rows": nw.col("counts")} if "counts" in schema else {}
    present = frame.filter(~is_gap).select(value=value, **sums)
    levels = collect(grouped(present, ["value"]).head(MAX_FETCHED + 1))
    if len(levels) > MAX_FETCHED and are_codes(name, pd.Index(levels["value"])):
        raise InputError(
            "by",
            f"is the column {name!r}, which has over {MAX_FETCHED:,} different codes.",
            "Pass a column with fewer, or if these are measurements, give the column another name.",
        )
    if len(levels) > MAX_FETCHED:
        levels = collect(grouped(present, ["value"])) if is_time else _coarser(present, name)
    column = levels["value"]
    shown = (
        pd.to_datetime(column.astype("int64").astype(str), format="%Y%m%d%H", errors="coerce")
        if is_time
        else column
    )
    shown = shown.astype("category") if dtype in (nw.Categorical, nw.Enum) else shown
    found = subgroups_of(name, shown, tally_of(levels).rows)
    gap = len(found.values) - 1
    if blanks := column[found.codes == gap].tolist():  # such as empty text, or an infinite date
        is_gap |= value.is_in(blanks).fill_null(False)
    code = nw.when(is_gap).then(gap).otherwise(_code(found, column, value, is_time))
    return found, code.cast(nw.Int32)


def with_codes(subgroups: tuple[Subgroups, ...], groups: GroupSums) -> tuple[Subgroups, ...]:
    """Give the subgroups of the groups that a query has fetched."""
    return tuple(
        replace(own, codes=np.asarray(groups[f"{KEY_PREFIX}{i}"], code_type_of(own.values)))
        for i, own in enumerate(subgroups)
    )


def _coarser(present: Lazy, name: str) -> pd.DataFrame:
    """Stand in for very many numbers by the least of each narrow bin."""
    if not present.collect_schema()["value"].is_numeric():
        raise InputError(
            "by",
            f"is the column {name!r}, which has over {MAX_FETCHED:,} different values.",
            "Pass a column of categories, or if these are times, convert them from text.",
        )
    number = _VALUE.cast(nw.Float64)
    finite = present.with_columns(value=number).filter(_VALUE.abs() < np.inf)
    low, high = collect(finite.select(low=_VALUE.min(), high=_VALUE.max())).iloc[0]
    binned = finite.with_columns(bin=((_VALUE - low) * (MAX_FETCHED / (high - low))).round(0))
    return collect(grouped(binned, ["bin"], value=_VALUE.min()))


def _code(found: Subgroups, levels: pd.Series[Any], value: nw.Expr, is_time: bool) -> nw.Expr:
    other = len(found.values) - 2
    if not other:
        return nw.lit(other)
    are_bands = isinstance(found.values[0], pd.Interval)
    if are_bands or is_time:  # in rising order
        starts = levels.groupby(found.codes).min().reindex(range(other)).bfill().tolist()
        if are_bands:
            starts = [band.left for band in found.values[:other] if isinstance(band, pd.Interval)]
        return total(_one_if(value >= start) for start in starts[1:]) if other > 1 else nw.lit(0)
    # One test for each binary digit of the distance from OTHER, however many subgroups there are.
    distances = (other - found.codes.astype(np.int64)).clip(0)
    digits = (1 << place for place in range(other.bit_length()))
    return other - total(
        _one_if(value.is_in(levels[distances & digit > 0].tolist())) * digit for digit in digits
    )


def _one_if(condition: nw.Expr) -> nw.Expr:
    return one_if(condition.fill_null(False))  # Dask cannot cast a gap, even one that is not used
