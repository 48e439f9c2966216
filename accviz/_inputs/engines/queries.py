"""The building blocks of every query, with the workarounds that some engines need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, cast

import narwhals
import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._data.tally import Tally

Lazy: TypeAlias = "nw.LazyFrame[Any]"
GroupSums: TypeAlias = "pd.DataFrame | Mapping[str, Array]"  # sums that have been fetched

# The columns that hold a row's tally, where the user gave `counts` or `sample_weight`: its count,
# and that count times its weight and times its squared weight.
TALLY_COLUMNS = ("rows", "weight", "square")


def collect(frame: Lazy) -> pd.DataFrame:
    """Run a query whose result is small, and return the result in pandas."""
    is_polars = frame.implementation.is_polars()
    result = frame.collect(engine="streaming") if is_polars else frame.collect()
    if isinstance(native := result.to_native(), pd.DataFrame):
        return native.reset_index(drop=True)
    return pd.DataFrame(as_arrays(result))


def as_arrays(rows: nw.DataFrame[Any]) -> dict[str, Array]:
    """Return each column as a NumPy array, by name."""
    return {name: _to_numpy(rows.get_column(name)) for name in rows.columns}


def is_dask(frame: Lazy) -> bool:
    """Return whether a frame is Dask's, which narwhals knows only through a plug-in."""
    return hasattr(type(frame.to_native()), "partitions")


def select_as(frame: Lazy, aliases: Mapping[Any, str]) -> Lazy:
    """Select the columns that are the keys of `aliases`, and rename them to its values.

    This avoids `nw.col`, where engines may read a name as a pattern or a path, or ignore its case.
    """
    native = frame.to_native()
    if is_dask(frame):
        return _lazy(native[list(aliases)].rename(columns=dict(aliases)))
    if frame.implementation.is_duckdb():
        chosen = ((i, name) for i, name in enumerate(native.columns, 1) if name in aliases)
        return _lazy(native.project(", ".join(f"#{i} as {aliases[name]}" for i, name in chosen)))
    is_polars = frame.implementation.is_polars()
    old = native.collect_schema().names() if is_polars else native.columns
    new = [aliases.get(name, f"unused_{i}") for i, name in enumerate(old)]
    native = native.rename(dict(zip(old, new, strict=True))) if is_polars else native.toDF(*new)
    return _lazy(native.select(*aliases.values()))


def as_floats(frame: Lazy, columns: Sequence[str]) -> Lazy:
    """Cast these columns to float64."""
    if is_dask(frame):  # which takes milliseconds to plan each step on each column
        return _lazy(frame.to_native().astype(dict.fromkeys(columns, "float64")))
    schema = frame.collect_schema()
    others = [name for name in columns if schema[name] != nw.Float64]
    return frame.with_columns(nw.col(others).cast(nw.Float64)) if others else frame


def across(frame: Lazy, columns: Sequence[str], **named: Literal["min", "max", "sum"]) -> Lazy:
    """Add a column for each keyword, with each row's minimum, maximum or sum over `columns`.

    The sum is missing if any of its values is. The minimum and maximum skip missing values.
    """
    if is_dask(frame):
        native = frame.to_native()
        part = native[list(columns)]
        new = {name: getattr(part, how)(axis=1, skipna=how != "sum") for name, how in named.items()}
        return _lazy(native.assign(**new))
    reductions = {
        "min": nw.min_horizontal(nw.col(columns)),
        "max": nw.max_horizontal(nw.col(columns)),
        "sum": add_all(map(nw.col, columns)),
    }
    return frame.with_columns(**{name: reductions[how] for name, how in named.items()})


def first_rows(frame: Lazy, n_rows: int) -> pd.DataFrame:
    """Fetch up to `n_rows` rows, without a pass over the rest."""
    if is_dask(frame):  # which would visit every partition
        frame = nw.from_native(frame.to_native().partitions[0])
    return collect(frame.head(n_rows))


def stack_scores(frame: Lazy, columns: list[str], kept: list[str]) -> Lazy:
    """Unpivot `columns` into `score`, with their names in `score_column`, and repeat `kept`."""
    # Before narwhals 2.31, `unpivot` works only on DuckDB's default connection. A lower bound
    # cannot replace this check while we support Python 3.10, which narwhals 2.31 does not.
    version = tuple(map(int, narwhals.__version__.split(".")[:2]))
    if version < (2, 31) and frame.implementation.is_duckdb():
        return nw.concat(
            frame.select(*kept, score_column=nw.lit(name), score=nw.col(name)) for name in columns
        )
    return frame.unpivot(columns, index=kept, variable_name="score_column", value_name="score")


def count_by(frame: Lazy, keys: Sequence[str], **aggregates: nw.Expr) -> Lazy:
    """Group by `keys`, and sum whichever of `TALLY_COLUMNS` the frame has.

    `group_size` is the number of the frame's rows in a group, whatever their `counts`.
    """
    sums = [nw.col(name).sum() for name in tally_columns(frame)]
    return frame.group_by(*keys).agg(*sums, group_size=nw.len(), **aggregates)


def tally_columns(frame: Lazy) -> list[str]:
    """Return those of `TALLY_COLUMNS` that a frame has."""
    return [name for name in frame.collect_schema().names() if name in TALLY_COLUMNS]


def tally_of(groups: GroupSums) -> Tally:
    """Return the rows, weight and squared weight of each fetched group."""
    rows = np.asarray(groups["rows" if "rows" in groups else "group_size"], np.float64)
    if "weight" not in groups:
        return Tally.of_rows(rows)
    weight, square = (np.asarray(groups[name], np.float64) for name in ("weight", "square"))
    return Tally(rows, weight, square)


def add_all(terms: Iterable[nw.Expr]) -> nw.Expr:
    """Return the sum of some expressions, which is missing if any of them is.

    They are added as a balanced tree, since engines limit the depth of an expression.
    """
    parts = list(terms)
    half = len(parts) // 2
    return add_all(parts[:half]) + add_all(parts[half:]) if half else parts[0]


def is_nan(magnitude: nw.Expr) -> nw.Expr:
    """Mark NaN among numbers that are 0 or more."""
    # DuckDB 2.0 answers from a Parquet file's statistics, which leave NaN out. It carries them
    # through sums, products and quotients, but not through a power.
    return (magnitude**0.5).is_nan()


def one_if(condition: nw.Expr) -> nw.Expr:
    """Return 1 where a condition holds, and 0 elsewhere."""
    return condition.cast(nw.Int32)


def _lazy(native: Any) -> Lazy:
    return cast(Lazy, nw.from_native(native))


def _to_numpy(column: nw.Series[Any]) -> Array:
    if column.null_count() and column.dtype.is_integer():  # as floats, large labels would merge
        return np.array(column.to_list(), dtype=object)
    return column.to_numpy()
