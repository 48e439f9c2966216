"""How much a set of rows amounts to, in the three sums that counts and intervals need."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from accviz._arrays import Array

# Sums taken in another order differ by rounding, so a share that is exactly on a limit can land
# this far to either side of it.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Tally:
    """Rows, their summed weight, and their summed squared weight, as arrays of one shape.

    Without `sample_weight` the three are the same array, and each operation runs once.
    """

    rows: Array
    weight: Array
    square: Array

    @classmethod
    def of_rows(cls, rows: Array) -> Tally:
        """Tally rows that each weigh 1."""
        return cls(rows, rows, rows)

    @classmethod
    def stack(cls, parts: Sequence[Tally]) -> Tally:
        """Join tallies along a new first axis."""
        return parts[0].map(lambda *arrays: np.stack(arrays), *parts[1:])

    @property
    def weighted(self) -> bool:
        """Whether weights differ from row counts."""
        return self.weight is not self.rows

    def map(self, function: Callable[..., Any], *others: Tally) -> Tally:
        """Apply a function to each of the three sums, with the same sum of each other tally."""
        tallies = (self, *others)
        rows = function(*(tally.rows for tally in tallies))
        if not any(tally.weighted for tally in tallies):
            return Tally.of_rows(rows)
        return Tally(
            rows,
            function(*(tally.weight for tally in tallies)),
            function(*(tally.square for tally in tallies)),
        )

    def sum(self) -> Tally:
        """Add up along the first axis."""
        return self.map(lambda array: array.sum(axis=0))

    def __getitem__(self, key: Any) -> Tally:
        return self.map(lambda array: array[key])

    def __add__(self, other: Tally) -> Tally:
        return self.map(np.add, other)

    def __sub__(self, other: Tally) -> Tally:
        left = self.map(np.subtract, other)
        if left.rows.dtype.kind != "f":
            return left
        # Sums of floats taken in another order leave a trace where there should be nothing.
        some = left.rows > 1e-9
        return left.map(lambda sums: np.maximum(sums, 0) * some)


def tally_by(keys: Array, size: int, weights: Tally | None) -> Tally:
    """Tally rows by a key from 0 to `size` - 1. With no `weights`, each row counts once."""
    if weights is None:
        return Tally.of_rows(np.bincount(keys, minlength=size))
    return weights.map(lambda each: np.bincount(keys, each, minlength=size))


def heaviest(weights: Array) -> Array:
    """Find the first of the largest along the first axis. Sums that differ by rounding tie."""
    # Class-balancing weights make every class the largest, and rounding must not pick the winner.
    slack = 1e-9 if weights.dtype.kind == "f" else 0
    return np.asarray((weights >= weights.max(axis=0) * (1 - slack)).argmax(axis=0))


def ratio(top: Any, bottom: Any) -> Array:
    """Divide, giving NaN where there is nothing under the line."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.where(bottom > 0, np.true_divide(top, bottom), np.nan)
