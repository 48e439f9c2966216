"""Encode each column of `by` as a small integer, which becomes one more key of every group-by."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._data.dataset import BLOCKS_PER_PERIOD, Subgroups
from accviz._errors import InputError
from accviz._inputs.columns.by import are_codes, code_type_of, durations, subgroups_of
from accviz._inputs.engines import queries
from accviz._inputs.engines.queries import GroupSums, Lazy, add_all, collect, count_by

KEY_PREFIX = "by_"

# The most distinct values that are fetched of a column. Past that, numbers are put in this many
# narrow bins, and text is refused.
MAX_FETCHED = 100_000

_VALUE = nw.col("value")


def encode_subgroups(frame: Lazy, alias: str, name: str) -> tuple[Subgroups, nw.Expr]:
    """Return a column's subgroups, and an expression for each row's subgroup code.

    This takes a pass over the frame. `alias` is the column's name there, and `name` the user's.
    """
    schema = frame.collect_schema()
    dtype, value = schema[alias], nw.col(alias)
    if dtype.is_nested():
        cause = f"is the column {name!r}, of type {dtype}."
        raise InputError("by", cause, "Pass numbers, text or dates.")
    if dtype == nw.Duration:
        raise durations(name)
    is_time = dtype in (nw.Datetime, nw.Date)
    is_gap = value.is_null() | queries.is_nan(value.abs()) if dtype.is_float() else value.is_null()
    if is_time:  # as 2024013123, since every engine can take a date apart
        parts = [value.dt.year(), value.dt.month(), value.dt.day()]
        parts += [value.dt.hour()] if dtype == nw.Datetime else []
        value = add_all(p.fill_null(0).cast(nw.Int64) * 100 ** (3 - i) for i, p in enumerate(parts))
    sums = {"rows": nw.col("counts")} if "counts" in schema else {}
    present = frame.filter(~is_gap).select(value=value, **sums)
    levels = collect(count_by(present, ["value"]).head(MAX_FETCHED + 1))
    if len(levels) > MAX_FETCHED:
        if are_codes(name, pd.Index(levels["value"])):
            raise InputError(
                "by",
                f"is the column {name!r}, which has over {MAX_FETCHED:,} different codes.",
                "Pass a column with fewer codes. If these are measurements, rename the column so "
                "that it is not read as codes.",
            )
        levels = collect(count_by(present, ["value"])) if is_time else _binned_levels(present, name)
    column = values = levels["value"]
    if is_time:
        digits = column.astype("int64").astype(str)
        values = pd.to_datetime(digits, format="%Y%m%d%H", errors="coerce")
    elif dtype in (nw.Categorical, nw.Enum):
        values = column.astype("category")
    subgroups = subgroups_of(name, values, queries.tally_of(levels).rows)
    gap = len(subgroups.values) - 1
    if blanks := column[subgroups.codes == gap].tolist():  # such as empty text, or an infinite date
        is_gap |= value.is_in(blanks).fill_null(False)
    gap *= _codes_per_subgroup(subgroups)
    code = nw.when(is_gap).then(gap).otherwise(_code_of(subgroups, column, value, is_time))
    return subgroups, code.cast(nw.Int32)


def with_codes(subgroups: tuple[Subgroups, ...], groups: GroupSums) -> tuple[Subgroups, ...]:
    """Return the subgroups with a code for each group that a query has fetched."""

    def decoded(column: Subgroups, keys: Any) -> Subgroups:
        codes, blocks = np.divmod(np.asarray(keys, np.int32), _codes_per_subgroup(column))
        return replace(
            column,
            codes=codes.astype(code_type_of(column.values)),
            block_of_row=None if column.block_of_row is None else blocks.astype(np.int8),
        )

    return tuple(decoded(column, groups[f"{KEY_PREFIX}{i}"]) for i, column in enumerate(subgroups))


def _codes_per_subgroup(subgroups: Subgroups) -> int:
    """Return how many keys a subgroup has: a period has one for each of its blocks."""
    return 1 if subgroups.block_of_row is None else BLOCKS_PER_PERIOD


def _binned_levels(present: Lazy, name: str) -> pd.DataFrame:
    """Fetch the lowest value and the count of each narrow bin, in place of very many numbers."""
    if not present.collect_schema()["value"].is_numeric():
        raise InputError(
            "by",
            f"is the column {name!r}, which has over {MAX_FETCHED:,} different values.",
            "Pass a column of categories. If these are times, convert them from text first.",
        )
    number = _VALUE.cast(nw.Float64)
    finite = present.with_columns(value=number).filter(_VALUE.abs() < np.inf)
    low, high = collect(finite.select(low=_VALUE.min(), high=_VALUE.max())).iloc[0]
    binned = finite.with_columns(bin=((_VALUE - low) * (MAX_FETCHED / (high - low))).round(0))
    return collect(count_by(binned, ["bin"], value=_VALUE.min()))


def _code_of(
    subgroups: Subgroups, levels: pd.Series[Any], value: nw.Expr, is_time: bool
) -> nw.Expr:
    """Return an expression for the code of a value that is not missing.

    `levels` holds the fetched values, and `subgroups.codes` the code of each.
    """
    n, keys = _codes_per_subgroup(subgroups), subgroups.codes.astype(np.int64)
    if subgroups.block_of_row is not None:
        keys = keys * n + subgroups.block_of_row
    other = n * (len(subgroups.values) - 2)  # the key of OTHER, and the number of keys before it
    if not other:
        return nw.lit(other)
    are_intervals = isinstance(subgroups.values[0], pd.Interval)
    if are_intervals or is_time:  # the keys rise with the values
        starts = levels.groupby(keys).min().reindex(range(other)).bfill().dropna().tolist()
        if are_intervals:
            starts = [span.left for span in subgroups.values if isinstance(span, pd.Interval)]
        steps = [_one_if(value >= start) for start in starts[1:]]
        return add_all(steps) if steps else nw.lit(0)
    # One membership test for each bit of `other - key`, rather than one for each subgroup.
    distances = (other - keys).clip(0)
    bits = (1 << shift for shift in range(other.bit_length()))
    return other - add_all(
        _one_if(value.is_in(levels[distances & bit > 0].tolist())) * bit for bit in bits
    )


def _one_if(condition: nw.Expr) -> nw.Expr:
    # Dask cannot cast a missing value, even in a branch that is not taken.
    return queries.one_if(condition.fill_null(False))
