"""A matrix at each of many thresholds, stored as the cells that change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from accviz._arrays import Array, Integers


@dataclass(frozen=True)
class Cells:
    """A matrix at each of some ascending thresholds, stored as a list of changes.

    Change i says that from threshold `stop[i]` on, the cell `cell[i]` holds `value[i]`.
    """

    shape: tuple[int, int]
    stop: Integers  # ascending; every cell is 0 until it is listed
    cell: Integers  # row * width + column
    value: Array
    n_aside: int = 0  # the number of last columns that hold deferred rows, which are not errors

    @classmethod
    def from_dense(cls, matrices: Array) -> Cells:
        """Build the changes from an array of (rows, columns, thresholds)."""
        height, width, n_stops = matrices.shape
        by_stop = matrices.reshape(-1, n_stops).T
        stop, cell = np.nonzero(np.diff(by_stop, axis=0, prepend=0))
        return cls((height, width), stop, cell, by_stop[stop, cell])

    @classmethod
    def from_matrices(cls, matrices: Iterable[Array]) -> Cells:
        """Build the changes from one matrix per threshold, holding only two at a time."""
        last, cells, values = np.zeros((1, 1), np.int8), [], []
        for matrix in matrices:
            cells.append(np.flatnonzero(matrix != last))
            values.append(matrix.take(cells[-1]))
            last = matrix
        stop = np.repeat(np.arange(len(cells)), list(map(len, cells)))
        return cls(last.shape, stop, np.concatenate(cells), np.concatenate(values))

    def worst_confusions(self, heaviest: Sequence[int] = ()) -> tuple[Integers, Integers, Array]:
        """Return the true class, predicted class and value of the errors, largest first.

        These are the errors at the first threshold. Of equal values, the cells that are listed in
        `heaviest` come first, in that order.
        """
        true, predicted = np.divmod(self.cell, self.shape[1])
        is_error = (true != predicted) & (predicted < self.shape[1] - self.n_aside)
        errors = np.flatnonzero(is_error & (self.value != 0) & (self.stop == 0))
        places = {cell: place for place, cell in enumerate(heaviest)}
        if places:
            place = [places.get(cell, len(places)) for cell in self.cell[errors].tolist()]
            errors = errors[np.argsort(place, kind="stable")]
        errors = errors[np.argsort(-self.value[errors], kind="stable")]
        return true[errors], predicted[errors], self.value[errors]

    def first(self) -> Array:
        """Return the whole matrix at the first threshold."""
        matrix = np.zeros(self.shape, self.value.dtype)
        listed = self.stop == 0
        matrix.flat[self.cell[listed]] = self.value[listed]
        return matrix
