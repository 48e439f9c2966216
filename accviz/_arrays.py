"""Short names for the kinds of array that pass between the layers, and their cutting up."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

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
