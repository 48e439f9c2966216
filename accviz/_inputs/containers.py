"""The one reader that turns lists, arrays, series, frames and tensors into NumPy arrays."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from scipy import sparse

from accviz._arrays import Array
from accviz._errors import InputError

# From here up, a float cannot tell neighbouring integers apart.
LARGEST_EXACT_INTEGER = 2**53

# Rows times labels. Past this, the matrices of one report take several gigabytes.
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class Unwrapped:
    """An argument's values, taken out of their container but not yet copied or checked.

    `values` may share memory with the user's data. Rows of unequal length are held as a 1-D array
    of objects. `columns` holds a table's column names, or None if it has no names.
    """

    argument: str
    values: Array | ExtensionArray
    columns: tuple[Hashable, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_matrix(self) -> bool:
        """Whether there are several values a row."""
        return self.values.ndim == 2

    @property
    def first(self) -> Any:
        """The first value that is not missing, or None."""
        return _first_present(
            self.values.flat if isinstance(self.values, np.ndarray) else self.values
        )

    @property
    def is_ragged(self) -> bool:
        """Whether the rows are sequences of several shapes."""
        return self.values.dtype == object and self.values.ndim == 1 and _is_sequence(self.first)


def read_array(container: Any, argument: str) -> Unwrapped:
    """Return the values of any container, in whatever shape they have.

    `argument` is the name to use in error messages.
    """
    if isinstance(container, Unwrapped):
        return container
    container = as_list_if_sequence(container)
    if isinstance(container, pd.DataFrame) and container.shape[1] == 1:
        container = container.iloc[:, 0]
    if (n_rows_and_columns := _sparse_shape(container)) is not None:
        check_cells(argument, *n_rows_and_columns)
    if isinstance(container, pd.Series | pd.Index):
        is_numpy = isinstance(container.dtype, np.dtype)
        container = container.to_numpy() if is_numpy else container.array
    if isinstance(container, ExtensionArray) and not _is_arrow_nested(container):
        return Unwrapped(argument, container)
    if isinstance(container, Mapping):
        raise InputError(
            argument, "is a mapping, not one value per row.", _mapping_cure(container, argument)
        )

    values, columns = _to_numpy(container, argument)
    if values.ndim == 0:
        raise InputError(
            argument,
            f"is a single {type(container).__name__}, not one value per row.",
            "For column names, use Report.from_frame."
            if isinstance(container, str)
            else "Pass a list, an array or a column, even for one row.",
        )
    return Unwrapped(argument, values, columns)


def unwrap(container: Any, argument: str) -> Unwrapped:
    """Return values of shape (n,), or (n, k) with k above 1, and refuse any other shape.

    A matrix with one column is flattened to shape (n,).
    """
    raw = read_array(container, argument)
    values = raw.values
    if values.ndim == 2 and values.shape[1] == 1:
        return replace(raw, values=np.asarray(values)[:, 0], columns=None)
    if raw.is_ragged:
        raise InputError(
            argument, "has rows of different lengths.", "Give every row the same number of values."
        )
    if values.ndim > 2 or 0 in values.shape[1:]:
        raise InputError(
            argument, f"has shape {values.shape}.", "Pass one value per row, or one for each class."
        )
    return raw


def as_list_if_sequence(container: Any) -> Any:
    """Return a sequence that NumPy does not know, such as a data set's column, as a list.

    Any other container is returned unchanged.
    """
    is_known = isinstance(container, list | tuple | range | str | bytes | bytearray)
    is_foreign = isinstance(container, Sequence) and not hasattr(container, "__array__")
    return list(container) if is_foreign and not is_known else container


def check_cells(argument: str, n_rows: int, n_labels: int) -> None:
    """Refuse labels whose dense matrix would not fit in memory, before it is made."""
    if n_rows * n_labels > MAX_CELLS:
        raise InputError(
            argument,
            f"has {n_rows:,} rows and {n_labels:,} labels, and the limit on their product is "
            f"{MAX_CELLS:,}.",
            "Evaluate a sample of the rows, or keep only the most common labels.",
        )


def _sparse_shape(container: Any) -> tuple[int, int] | None:
    """Return the shape of a sparse matrix, table or list of batches, or None if it is dense."""
    if isinstance(container, pd.DataFrame):
        is_sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in container.dtypes)
        return container.shape if is_sparse else None
    parts: Any = container if isinstance(container, list | tuple) and container else [container]
    if not all(map(sparse.issparse, parts)) or any(part.ndim != 2 for part in parts):
        return None
    return sum(part.shape[0] for part in parts), max(part.shape[1] for part in parts)


def lone_column_name(container: Any) -> Hashable | None:
    """Return the name of a series or of a table's only column, or None for anything else."""
    if isinstance(container, pd.DataFrame):
        return container.columns[0] if container.shape[1] == 1 else None
    if isinstance(container, pd.Series):
        return container.name
    if isinstance(container, Sequence):  # such as a data set's column
        return getattr(container, "column_name", None)
    foreign = nw.from_native(container, allow_series=True, pass_through=True)
    if isinstance(foreign, nw.DataFrame):
        return foreign.columns[0] if len(foreign.columns) == 1 else None
    return foreign.name if isinstance(foreign, nw.Series) else None


def as_array(container: Any) -> Array:
    """Convert one list, array, tensor or vector to NumPy. Masked values become NaN."""
    if isinstance(container, list | tuple):
        return _from_list(container)
    if isinstance(container, np.ma.MaskedArray) and np.ma.is_masked(container):
        is_float = container.dtype.kind == "f"
        values = np.array(container.data, dtype=None if is_float else object)
        values[container.mask] = np.nan
        return values
    if sparse.issparse(container):
        return np.asarray(container.todense())  # type: ignore[attr-defined]
    if hasattr(container, "toArray"):  # Spark's vectors
        container = container.toArray()
    if hasattr(container, "detach"):  # NumPy takes no gradients, no GPU and no bfloat16
        container = container.detach()
        container = container.cpu() if hasattr(container, "cpu") else container
        container = container.float() if _is_bfloat16(container) else container
    if _has_arrow_nulls(container):  # a bare Arrow array, which narwhals does not take
        return object_array(container.to_pylist())
    values = np.asarray(container)
    return values.astype(np.float32) if _is_bfloat16(values) else values


def object_array(items: Sequence[Any]) -> Array:
    """Return a 1-D array of the items, which `np.array` would unpack or convert to fixed text."""
    return np.fromiter(items, object, len(items))


def is_missing(value: object) -> bool:
    """Tell whether one value, of any type, is None, `pd.NA` or NaN."""
    is_float = isinstance(value, float | np.floating)
    return value is None or value is pd.NA or (is_float and bool(np.isnan(value)))  # type: ignore[call-overload]


def is_unnamed(axis: pd.Index) -> bool:
    """Tell whether an axis has pandas' default numbering, and not labels that are 0, 1, 2..."""
    is_range = isinstance(axis, pd.RangeIndex) and axis.equals(pd.RangeIndex(len(axis)))
    return is_range and axis.name is None


def numpy_type(dtype: Any) -> np.dtype[Any]:
    """Return the NumPy type behind a nullable, Arrow or sparse one, or else `object`."""
    underlying = dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype
    underlying = getattr(underlying, "numpy_dtype", underlying)
    return underlying if isinstance(underlying, np.dtype) else np.dtype(object)


def _to_numpy(container: Any, argument: str) -> tuple[Array, tuple[Hashable, ...] | None]:
    """Return a container's values as an array, and its column names or None."""
    if sparse.issparse(container) and argument in ("y_true", "y", "y_pred"):
        stored = container.tocsr()  # type: ignore[attr-defined]
        if np.isin(stored.data, (0, 1)).all():  # float16 holds 0 and 1 in a quarter of the memory
            return stored.astype(np.uint8).toarray().astype(np.float16), None
    if isinstance(container, pd.DataFrame):
        columns = None if is_unnamed(container.columns) else tuple(container.columns)
        return _from_pandas(container), columns
    foreign = nw.from_native(container, allow_series=True, pass_through=True)
    if isinstance(foreign, nw.LazyFrame):
        raise InputError(argument, "is a lazy frame.", "Collect it, or use Report.from_frame.")
    if isinstance(foreign, nw.DataFrame):
        names = foreign.columns
        if len(names) != 1:
            unnamed = names == [f"column_{i}" for i in range(len(names))]  # Polars' own numbering
            return foreign.to_numpy(), None if unnamed else tuple(names)
        foreign = foreign.get_column(names[0])
    if isinstance(foreign, nw.Series):
        container = _from_series(foreign)
    try:
        values = as_array(container)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            argument, f"cannot be read as an array ({error}).", "Convert it to a NumPy array."
        ) from error
    return _stack_rows(values), None


def _from_pandas(frame: pd.DataFrame) -> Array:
    types = {numpy_type(dtype) for dtype in frame.dtypes}
    is_nullable = not all(isinstance(dtype, np.dtype) for dtype in frame.dtypes)
    if is_nullable and all(dtype.kind == "f" for dtype in types):
        # Left alone, nullable columns become objects, and float32 is widened.
        return frame.to_numpy(dtype=np.result_type(*types), na_value=np.nan)
    return frame.to_numpy()


def _from_series(series: nw.Series[Any]) -> Array:
    if series.dtype == nw.Struct or (series.null_count() and not series.dtype.is_float()):
        # On the way to NumPy, integers become floats, and Arrow's dictionaries lose their gaps.
        return object_array(series.to_list())
    inner = getattr(series.dtype, "inner", None)
    return _from_list(series.to_list()) if inner == nw.Struct else series.to_numpy()


def _mapping_cure(mapping: Mapping[Any, Any], argument: str) -> str:
    """Return advice on which entry of a mapping to pass instead."""
    if "logits" in mapping:
        return f'Pass {argument}["logits"] as y_score=, with score_kind="logit".'
    return (
        "Pass the entry that contains the values. If there is one entry per class, convert the "
        "mapping with pandas.DataFrame."
    )


def _is_bfloat16(array: Any) -> bool:
    dtype = getattr(array, "dtype", None)
    is_numpys = isinstance(dtype, np.dtype) and dtype.kind != "V"  # whose names are slow to write
    return not is_numpys and str(dtype).endswith("bfloat16")


def _has_arrow_nulls(array: Any) -> bool:
    """Tell whether an Arrow array has nulls, and is not of a float type that holds them as NaN."""
    has_gaps = hasattr(array, "to_pylist") and getattr(array, "null_count", 0) > 0
    return has_gaps and str(array.type) not in ("halffloat", "float", "double")


def _from_list(items: list[Any] | tuple[Any, ...]) -> Array:
    """Convert a list, without letting NumPy turn numbers into text or round large integers."""
    if items and isinstance(items[0], str):
        return object_array(items)
    if _needs_conversion(_first_present(items)):
        items = [as_array(item) if _needs_conversion(item) else item for item in items]
    try:
        values = np.asarray(items)
    except ValueError:  # rows of several lengths, or missing ones
        return object_array(items)
    is_rounded = values.dtype == np.float64 and (np.abs(values) >= LARGEST_EXACT_INTEGER).any()
    return np.array(items, dtype=object) if is_rounded or values.dtype.kind in "US" else values


def _is_arrow_nested(values: ExtensionArray) -> bool:
    return isinstance(values.dtype, pd.ArrowDtype) and values.dtype.type in (list, dict)


def _first_present(values: Any) -> Any:
    return next((value for value in values if not is_missing(value)), None)


def _needs_conversion(value: object) -> bool:
    """Tell whether a value is, or begins with, a tensor or a vector that NumPy cannot take."""
    if isinstance(value, list | tuple):
        return _needs_conversion(_first_present(value))
    return hasattr(value, "detach") or hasattr(value, "toArray") or _is_bfloat16(value)


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _stack_rows(values: Array) -> Array:
    """Turn a column of equally long lists into a matrix. A missing list becomes a row of NaN."""
    if values.ndim != 1 or values.dtype != object:
        return values
    if _needs_conversion(_first_present(values)):
        values = _from_list(values.tolist())
    if values.ndim != 1 or not _is_sequence(first := _first_present(values)):
        return values
    if isinstance(first, np.ndarray) and _is_sequence(
        _first_present(first.flat)
    ):  # as Arrow nests lists
        return _from_list([row if is_missing(row) else _stack_rows(row) for row in values])
    gap = np.full(len(first), np.nan, np.float16)  # the narrowest type widens no other row
    stacked = _from_list([gap if is_missing(row) else row for row in values])
    return values if stacked.ndim == 1 else stacked
