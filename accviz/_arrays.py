"""Type aliases for arrays, and helpers to process them in chunks or as sparse matrices."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Label: TypeAlias = str | int | float | bool

# Numbers handled at a time: few enough that temporary arrays stay in the processor's cache.
CHUNK = 1 << 16


def chunks(n_rows: int, width: int = 1, size: int = CHUNK) -> Iterator[slice]:
    """Yield slices of `n_rows` rows of `width` numbers each, with about `size` numbers a slice."""
    step = max(size // width, 1)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def as_sparse(mask: Mask, width: int | None = None) -> "sparse.csr_array[np.float64]":
    """Return a mostly false mask as a sparse matrix of ones, padded to `width` columns.

    SciPy's own conversion from a dense array is far slower.
    """
    row, column = np.divmod(np.flatnonzero(mask), mask.shape[1])
    starts = np.append(0, np.bincount(row, minlength=len(mask)).cumsum())
    shape = len(mask), width or mask.shape[1]
    return sparse.csr_array((np.ones(len(row)), column, starts), shape)
