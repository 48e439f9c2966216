"""Read the table of features that stands beside the rows, as a private pandas copy."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence, Sized
from itertools import combinations
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_list_like

from accviz._errors import InputError
from accviz._inputs.alignment import indexes_disagree, user_index
from accviz._inputs.containers import as_list_if_sequence, lone_column_name

# More unnamed columns than this are pixels or an embedding: a rule on one tells nobody anything.
MAX_UNNAMED_COLUMNS = 200


def read_features(features: object, argument: str = "features") -> pd.DataFrame:
    """Return a pandas copy of any kind of table, with distinct column names.

    The index of a pandas input is kept.
    """
    try:
        table = _as_frame(features)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            argument,
            f"cannot be read as a table: {str(error).rstrip('.')}.",
            "Pass a DataFrame, a dict of columns or a 2-D array, with one row for each label.",
        ) from error
    table = table.copy(deep=True)
    table.index = table.index.copy(deep=True)
    names = _deduplicate(table.columns)
    if names != list(table.columns):
        table.columns = pd.Index(names, tupleize_cols=False)
    return table


def table_of_columns(data: Any, n_rows: int, argument: str) -> Any:
    """Join a list of columns, each `n_rows` long, into a table.

    Anything else, such as a list of rows, is returned unchanged.
    """
    if not isinstance(data, list | tuple) or not data or len(data) == n_rows:
        return data
    if not all(is_column(column, n_rows) for column in data):
        return data
    return join_columns(data, n_rows, argument)


def is_column(data: object, n_rows: int) -> bool:
    """Tell whether something holds one entry for each row."""
    return is_list_like(data) and isinstance(data, Sized) and len(data) == n_rows


def join_columns(columns: Sequence[Any], n_rows: int, argument: str) -> pd.DataFrame:
    """Put columns side by side, and refuse those whose indexes differ. Names may repeat."""
    tables = [read_features(column, argument) for column in columns]
    if any(indexes_disagree(a.index, b.index) for a, b in combinations(tables, 2)):
        raise InputError(
            argument,
            "contains columns whose indexes differ, but rows are paired by position.",
            f"Pass pandas.concat({argument}, axis=1), in the order of y_true.",
        )
    index = user_index((table.index for table in tables), n_rows)
    joined = pd.concat([table.reset_index(drop=True) for table in tables], axis=1)
    names = [f"x{i}" if name == "x0" else name for i, name in enumerate(joined.columns)]
    return joined.set_axis(names, axis=1).set_axis(index)


def features_of(X: object) -> pd.DataFrame | None:
    """Return an estimator's input as a table of features, or None if it is not one.

    Documents, sparse data, and wide arrays such as pixels are not.
    """
    shape = _shape(X)
    is_wide = len(shape) == 2 and shape[1] > MAX_UNNAMED_COLUMNS
    if is_wide and (not hasattr(X, "columns") or isinstance(X.columns, pd.RangeIndex)):
        return None
    if isinstance(X, pd.DataFrame) and all(isinstance(d, pd.SparseDtype) for d in X.dtypes):
        return None
    try:
        table = read_features(X)
    except InputError:
        return None
    are_documents = len(shape) == 1 == table.shape[1] and table.dtypes.iloc[0].kind in "OSU"
    return None if are_documents else table


def _shape(X: Any) -> tuple[int, ...]:
    """Return the shape of an array or of nested lists without copying, or () if it is unknown."""
    if isinstance(X, list | tuple) and X:
        return () if isinstance(X[0], Mapping) else (len(X), *_shape(X[0]))
    shape = getattr(X, "shape", None)
    return shape if isinstance(shape, tuple) and all(isinstance(n, int) for n in shape) else ()


def _as_frame(features: Any) -> pd.DataFrame:
    if isinstance(features, Sequence) and (name := lone_column_name(features)) is not None:
        features = {name: features}
    features = as_list_if_sequence(features)
    if isinstance(features, pd.Index | ExtensionArray) and not isinstance(features, pd.MultiIndex):
        # NumPy would lose a categorical's or a period's type.
        table = pd.DataFrame({"x0": features})
    elif isinstance(features, pd.Series):
        table = features.to_frame("x0" if features.name is None else features.name)
    elif isinstance(features, pd.DataFrame):
        table = features
    elif isinstance(features, Mapping):
        table = _from_columns(features.items())
    elif isinstance(features, list | tuple):
        table = _from_rows(features)
    elif hasattr(features, "column_names") and hasattr(features, "with_format"):  # a data set
        table = _from_columns((name, features[name]) for name in features.column_names)
    elif hasattr(features, "column_names") and hasattr(features, "columns"):
        # PyArrow, column by column, since narwhals refuses its repeated names.
        table = _from_columns(
            zip(_deduplicate(features.column_names), features.columns, strict=True)
        )
    else:
        table = _from_other_library(features)
    if table.shape[1] == 0:
        raise ValueError("it has no columns")
    return table


def _from_other_library(features: Any) -> pd.DataFrame:
    """Convert a frame or series that narwhals knows, or anything that NumPy takes for an array."""
    wrapped = nw.from_native(features, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError("it is lazy, so collect it first")
    if isinstance(wrapped, nw.DataFrame):
        return _from_columns((name, wrapped.get_column(name)) for name in wrapped.columns)
    if isinstance(wrapped, nw.Series):
        return _from_columns([(wrapped.name or "x0", wrapped)])
    if not hasattr(features, "__array__"):
        raise TypeError(f"its type is {type(features).__name__}")
    array = np.asanyarray(features)
    if array.ndim not in (1, 2):
        raise ValueError(f"it has {array.ndim} dimensions")
    return pd.DataFrame(array) if array.dtype.names else _with_default_names(pd.DataFrame(array))


def _from_rows(rows: Sequence[Any]) -> pd.DataFrame:
    if rows and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame([dict(row) for row in rows])
    # pandas would pad short rows in silence.
    if len({len(row) if is_list_like(row) else None for row in rows}) > 1:
        raise ValueError("its rows differ in length")
    if len(_shape(rows)) > 2:
        raise ValueError(f"it has {len(_shape(rows))} dimensions")
    table = pd.DataFrame(list(rows)).reset_index(drop=True)
    return _with_default_names(table) if isinstance(table.columns, pd.RangeIndex) else table


def _from_columns(named: Iterable[tuple[Hashable, Any]]) -> pd.DataFrame:
    columns = {name: _as_series(name, values) for name, values in named}
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError("its columns differ in length")
    return pd.DataFrame(columns)


def _as_series(name: Hashable, values: Any) -> pd.Series[Any]:
    """Return one column as a Series with the default index, since rows pair by position."""
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    column = nw.from_native(values, allow_series=True, pass_through=True)
    if isinstance(column, nw.Series):
        return _from_narwhals(column)
    if not is_list_like(values) or isinstance(values, Mapping):
        raise TypeError(f"{name!r} is not a column of values")
    return pd.Series(as_list_if_sequence(values))


def _from_narwhals(column: nw.Series[Any]) -> pd.Series[Any]:
    """Convert a column to pandas by way of NumPy or a list, because `to_pandas` needs PyArrow."""
    dtype = column.dtype
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        in_utc = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.Series(pd.DatetimeIndex(in_utc, tz="UTC").tz_convert(dtype.time_zone))
    if dtype.is_float() or dtype in (nw.Datetime, nw.Date, nw.Duration):
        return pd.Series(column.to_numpy())
    if dtype in (nw.Int128, nw.UInt128):
        return pd.Series(column.to_list(), dtype=object)
    if dtype.is_integer() or dtype == nw.Boolean:
        if not column.null_count():
            return pd.Series(column.to_numpy())
        # NumPy would turn integers with gaps into floats, and round the large ones.
        return pd.Series(column.to_list(), dtype="boolean" if dtype == nw.Boolean else str(dtype))
    if isinstance(dtype, nw.Enum):
        return pd.Series(pd.Categorical(column.to_list(), list(dtype.categories), ordered=True))
    return pd.Series(column.to_list(), dtype="category" if dtype == nw.Categorical else None)


def _with_default_names(table: pd.DataFrame) -> pd.DataFrame:
    """Name a table's numbered columns x0, x1..., and infer their types."""
    return table.infer_objects().rename(columns="x{}".format)


def _deduplicate(names: Iterable[Hashable]) -> list[Hashable]:
    """Return the names with repeats numbered, as `age_2`. Names that print alike are repeats."""
    distinct = list(names)
    taken, last_number = {str(name) for name in distinct}, dict[str, int]()
    for position, text in enumerate(map(str, distinct)):
        number = last_number.get(text, 0) + 1
        if number > 1:
            while f"{text}_{number}" in taken:
                number += 1
            distinct[position] = f"{text}_{number}"

        last_number[text] = number
    return distinct
