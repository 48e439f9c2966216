"""Sums over a set of rows: their number, their weight and their squared weight."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask

# Sums taken in another order differ by rounding, so a share that is exactly on a limit can land
# this far to either side of it.
TOLERANCE = 1e-12

# Within these limits, one comparison of the rows for each key is quicker than `np.bincount`.
MAX_COMPARED_KEYS, MIN_COMPARED_ROWS = 16, 10_000


@dataclass(frozen=True)
class Clusters:
    """Each row's cluster, from 0 to `n` - 1. Clusters are the independent units of grouped rows.

    A cluster is one group of `groups=`, or several where there are too many to count one by one.
    """

    of_row: Integers
    n: int

    def __getitem__(self, rows: Any) -> Clusters:
        return Clusters(self.of_row[rows], self.n)


@dataclass(frozen=True)
class Tally:
    """The number of some rows, Σw and Σw², for their weights w, as arrays of one shape.

    These are sufficient statistics for a proportion and its variance. Through them `counts`,
    `sample_weight`, repeated cross-validation and a lazy engine's bins all share one path. Without
    weights the three are the same array, and each operation runs once.

    With `groups=`, `by_cluster()` returns Σw for each cluster, along a further last axis. Sums and
    slices of tallies keep it. It is worked out only when the sampling design asks.
    """

    rows: Array
    weight: Array
    squared_weight: Array
    by_cluster: Callable[[], Floats] | None = field(default=None, compare=False, repr=False)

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

    def with_clusters(self, by_cluster: Callable[[], Floats]) -> Tally:
        """Attach the function that splits the weight by cluster. It is called at most once."""
        return Tally(self.rows, self.weight, self.squared_weight, cache(by_cluster))

    def map(self, function: Callable[..., Any], *others: Tally, keep: bool = True) -> Tally:
        """Apply a function to each of the sums, together with the same sum of each other tally.

        The function is also applied to the weights by cluster, so it must leave a further last axis
        alone. Without `keep`, those are worked out anew each time, which for a mere sum is quicker
        than the new memory that keeping them takes.
        """
        tallies = (self, *others)
        rows = weight = squared_weight = function(*[tally.rows for tally in tallies])
        if self.weighted or any(other.weighted for other in others):
            weight = function(*(tally.weight for tally in tallies))
            squared_weight = function(*(tally.squared_weight for tally in tallies))
        if self.by_cluster is None:
            return Tally(rows, weight, squared_weight)

        def by_cluster() -> Any:
            return function(*map(cluster_weights, tallies))

        return Tally(rows, weight, squared_weight, cache(by_cluster) if keep else by_cluster)

    def times(self, factors: Floats | float) -> Tally:
        """Multiply each row's weight by its factor."""
        return Tally(self.rows, self.weight * factors, self.squared_weight * factors**2)

    def scaled(self, factor: float) -> Tally:
        """Multiply every weight by one factor, also within each cluster."""
        scaled = self.times(factor)
        if self.by_cluster is None:
            return scaled
        return scaled.with_clusters(lambda: cluster_weights(self) * factor)

    def sum(self) -> Tally:
        """Add up along the first axis."""
        return self.map(lambda array: array.sum(axis=0))

    def __getitem__(self, key: Any) -> Tally:
        return self.map(lambda array: array[key])

    def __add__(self, other: Tally) -> Tally:
        return self.map(np.add, other, keep=False)

    def __sub__(self, other: Tally) -> Tally:
        """Take away a subset of these rows."""
        if not (
            self.weighted or other.weighted or "f" in self.rows.dtype.kind + other.rows.dtype.kind
        ):
            return self.map(np.subtract, other, keep=False)  # whole numbers, which need no rounding
        left = Tally(self.rows, self.weight, self.squared_weight).map(np.subtract, other)
        if left.rows.dtype.kind == "f":
            # Sums of floats taken in another order leave a trace where there should be nothing.
            has_rows = left.rows > 1e-9
            left = left.map(lambda sums: np.maximum(sums, 0) * has_rows)
        if self.by_cluster is None:
            return left
        return left.with_clusters(lambda: remainder(cluster_weights(self), cluster_weights(other)))


def share(part: Tally, rest: Tally) -> Floats:
    """Return the weighted proportion part / (part + rest)."""
    return ratio(part.weight, part.weight + rest.weight)


def cluster_weights(tally: Tally) -> Floats:
    """Return the weight in each cluster of a tally of grouped rows, along a further last axis."""
    assert tally.by_cluster is not None
    return tally.by_cluster()


def n_clusters(tally: Tally) -> Integers:
    """Count the clusters that hold some of a tally's weight."""
    return np.asarray(np.count_nonzero(cluster_weights(tally), axis=-1))


def remainder(whole: Array, part: Array) -> Floats:
    """Subtract sums, leaving exactly 0 where they differ only by rounding."""
    left: Floats = np.subtract(whole, part, dtype=np.float64)
    left[left <= TOLERANCE * whole] = 0
    return left


def tally_by(
    keys: Array, size: int, weights: Tally | None, clusters: Clusters | None = None
) -> Tally:
    """Tally rows by a key from 0 to `size` - 1. With no `weights`, each row counts once."""
    if weights is None:
        tally, weight = Tally.of_rows(_count_keys(keys, size)), None
    else:
        tally, weight = weights.map(lambda values: np.bincount(keys, values, size)), weights.weight
    if clusters is None:
        return tally

    def by_cluster() -> Floats:
        cells = keys.astype(np.intp) * clusters.n + clusters.of_row
        return np.bincount(cells, weight, size * clusters.n).reshape(size, -1).astype(np.float64)

    return tally.with_clusters(by_cluster)


def _count_keys(keys: Array, size: int) -> Integers:
    if keys.itemsize > 1 or size > MAX_COMPARED_KEYS or len(keys) < MIN_COMPARED_ROWS:
        return np.bincount(keys, minlength=size)
    return np.array([np.count_nonzero(keys == key) for key in range(size)])


def is_heaviest(weights: Array) -> Mask:
    """Mark the largest along the first axis. Sums that differ only by rounding tie."""
    # Class-balancing weights make every class the largest, and rounding must not pick the winner.
    slack = 1e-9 if weights.dtype.kind == "f" else 0
    return np.asarray(weights >= weights.max(axis=0) * (1 - slack))


def ratio(numerator: Any, denominator: Any) -> Array:
    """Divide, with NaN and no warning where the denominator is not positive."""
    is_defined = np.greater(denominator, 0)
    with np.errstate(invalid="ignore", over="ignore"):
        if np.count_nonzero(is_defined) == is_defined.size:  # as is usual, and much quicker
            return np.asarray(np.divide(numerator, denominator))
        return np.asarray(numerator / np.where(is_defined, denominator, np.nan))
