"""Short names for the arrays that pass between the layers, and two ways to cut them down."""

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
    """Cut rows of `width` numbers each into runs of about `size` numbers."""
    step = max(size // width, 1)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def as_sparse(marks: Mask, width: int | None = None) -> "sparse.csr_array[np.float64]":
    """Hold a matrix of few marks as ones, widened to any `width`. SciPy's own way is far slower."""
    row, column = np.divmod(np.flatnonzero(marks), marks.shape[1])
    starts = np.append(0, np.bincount(row, minlength=len(marks)).cumsum())
    shape = len(marks), width or marks.shape[1]
    return sparse.csr_array((np.ones(len(row)), column, starts), shape)
