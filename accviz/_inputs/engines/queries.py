"""The few things that are asked of an engine, and the only places where engines differ."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import narwhals
import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._arrays import Array
from accviz._data.tally import Tally

Lazy: TypeAlias = "nw.LazyFrame[Any]"
GroupSums: TypeAlias = "pd.DataFrame | Mapping[str, Array]"  # sums that have been fetched

# The columns that say what a row amounts to, where the user gave `counts` or `sample_weight`.
SUMS = ("rows", "weight", "square")


def collect(frame: Lazy) -> pd.DataFrame:
    """Run a query whose result is small."""
    is_polars = frame.implementation.is_polars()
    result = frame.collect(engine="streaming") if is_polars else frame.collect()
    if isinstance(native := result.to_native(), pd.DataFrame):
        return native.reset_index(drop=True)
    return pd.DataFrame(as_arrays(result))


def as_arrays(rows: nw.DataFrame[Any]) -> dict[str, Array]:
    """Give each column in NumPy."""
    return {name: _to_numpy(rows.get_column(name)) for name in rows.columns}


def is_dask(frame: Lazy) -> bool:
    """Tell Dask, which narwhals knows only through a plug-in."""
    return hasattr(type(frame.to_native()), "partitions")


def renamed(frame: Lazy, aliases: Mapping[Any, str]) -> Lazy:
    """Select columns under other names.

    Not by `nw.col`, in which engines take a name for a pattern or a path, or ignore its case.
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
    """Make float64 of some columns."""
    if is_dask(frame):  # which takes milliseconds to plan each step on each column
        return _lazy(frame.to_native().astype(dict.fromkeys(columns, "float64")))
    schema = frame.collect_schema()
    others = [name for name in columns if schema[name] != nw.Float64]
    return frame.with_columns(nw.col(others).cast(nw.Float64)) if others else frame


def across(frame: Lazy, columns: Sequence[str], **wanted: Literal["min", "max", "sum"]) -> Lazy:
    """Add each row's least, greatest or sum of some columns. Only a sum keeps a gap."""
    if is_dask(frame):
        native = frame.to_native()
        block = native[list(columns)]
        new = {
            name: getattr(block, how)(axis=1, skipna=how != "sum") for name, how in wanted.items()
        }
        return _lazy(native.assign(**new))
    ways = {
        "min": nw.min_horizontal(nw.col(columns)),
        "max": nw.max_horizontal(nw.col(columns)),
        "sum": total(map(nw.col, columns)),
    }
    return frame.with_columns(**{name: ways[how] for name, how in wanted.items()})


def first_rows(frame: Lazy, n_rows: int) -> pd.DataFrame:
    """Fetch up to so many rows, without a pass over the rest."""
    if is_dask(frame):  # which would visit every partition
        frame = nw.from_native(frame.to_native().partitions[0])
    return collect(frame.head(n_rows))


def stack_scores(frame: Lazy, columns: Sequence[str], kept: Sequence[str]) -> Lazy:
    """Put columns one under another, as `score`, with each one's name as `of`."""
    version = tuple(map(int, narwhals.__version__.split(".")[:2]))
    if version >= (2, 31) or not frame.implementation.is_duckdb():
        return frame.unpivot(
            list(columns), index=list(kept), variable_name="of", value_name="score"
        )
    # Python 3.10 has only older narwhals, whose unpivot needs DuckDB's default connection.
    return nw.concat([frame.select(*kept, of=nw.lit(name), score=nw.col(name)) for name in columns])


def grouped(frame: Lazy, keys: Sequence[str], **aggregates: nw.Expr) -> Lazy:
    """Count the `lines` of each group, and add up whichever of `SUMS` the frame has."""
    sums = [nw.col(name).sum() for name in sums_in(frame)]
    return frame.group_by(*keys).agg(*sums, lines=nw.len(), **aggregates)


def sums_in(frame: Lazy) -> list[str]:
    """Name the columns of `SUMS` that a frame has."""
    return [name for name in frame.collect_schema().names() if name in SUMS]


def by_weight(frame: Lazy, value: nw.Expr, squared: bool = False) -> nw.Expr:
    """Multiply a value by the weight of its row, or by the squared weight."""
    wanted = "square" if squared else "weight", "rows"
    weights = [name for name in wanted if name in sums_in(frame)]
    return value * nw.col(weights[0]) if weights else value


def tally_of(groups: GroupSums) -> Tally:
    """Say what each group amounts to."""
    rows = np.asarray(groups["rows" if "rows" in groups else "lines"], np.float64)
    if "weight" not in groups:
        return Tally.of_rows(rows)
    weight, square = (np.asarray(groups[name], np.float64) for name in ("weight", "square"))
    return Tally(rows, weight, square)


def total(terms: Iterable[nw.Expr]) -> nw.Expr:
    """Add by halves, since engines limit how deep an expression goes. A gap stays a gap."""
    parts = list(terms)
    half = len(parts) // 2
    return total(parts[:half]) + total(parts[half:]) if half else parts[0]


def is_nan(size: nw.Expr) -> nw.Expr:
    """Mark NaN among numbers that are 0 or more."""
    # DuckDB 2.0 answers from a Parquet file's statistics, which leave NaN out. It carries them
    # through sums, products and quotients, but not through a power.
    return (size**0.5).is_nan()


def one_if(condition: nw.Expr) -> nw.Expr:
    """Give 1 where a condition holds, and 0 elsewhere."""
    return condition.cast(nw.Int32)


def _lazy(native: Any) -> Lazy:
    frame: Lazy = nw.from_native(native)
    return frame


def _to_numpy(column: nw.Series[Any]) -> Array:
    if column.null_count() and column.dtype.is_integer():  # as floats, long labels would merge
        return np.array(column.to_list(), dtype=object)
    return column.to_numpy()
