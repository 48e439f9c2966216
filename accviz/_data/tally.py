"""How much a set of rows amounts to, in the sums that counts and intervals need."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask

# Sums taken in another order differ by rounding, so a share that is exactly on a limit can land
# this far to either side of it.
TOLERANCE = 1e-12

# Within these, a pass over the rows for each key beats one pass that counts them all.
MAX_COMPARED_KEYS, MIN_COMPARED_ROWS = 16, 10_000


@dataclass(frozen=True)
class Clusters:
    """The independent units of grouped rows: each group, or several where groups are very many."""

    of_row: Integers
    n: int

    def __getitem__(self, rows: Any) -> Clusters:
        return Clusters(self.of_row[rows], self.n)


@dataclass(frozen=True)
class Tally:
    """Rows, their summed weight, and their summed squared weight, as arrays of one shape.

    Without `sample_weight` the three are the same array, and each operation runs once.

    With `groups=`, `by_cluster()` gives the weight once more, split along a further last axis. Only
    intervals and tests need that, so it is put off until one asks.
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
        """Say how to split the weight by batch."""
        return replace(self, by_cluster=cache(by_cluster))

    def map(self, function: Callable[..., Any], *others: Tally) -> Tally:
        """Apply a function to each of the sums, with the same sum of each other tally.

        It must leave a further last axis alone.
        """
        tallies = (self, *others)
        rows = weight = squared_weight = function(*(tally.rows for tally in tallies))
        if any(tally.weighted for tally in tallies):
            weight = function(*(tally.weight for tally in tallies))
            squared_weight = function(*(tally.squared_weight for tally in tallies))
        if self.by_cluster is None:
            return Tally(rows, weight, squared_weight)
        return Tally(rows, weight, squared_weight).with_clusters(
            lambda: function(*map(cluster_weights, tallies))
        )

    def times(self, factors: Floats) -> Tally:
        """Multiply each row's weight."""
        return Tally(self.rows, self.weight * factors, self.squared_weight * factors**2)

    def sum(self) -> Tally:
        """Add up along the first axis."""
        return self.map(lambda array: array.sum(axis=0))

    def __getitem__(self, key: Any) -> Tally:
        return self.map(lambda array: array[key])

    def __add__(self, other: Tally) -> Tally:
        return self.map(np.add, other)

    def __sub__(self, other: Tally) -> Tally:
        left = self.map(np.subtract, other)
        if left.rows.dtype.kind == "f":
            # Sums of floats taken in another order leave a trace where there should be nothing.
            some = left.rows > 1e-9
            left = Tally(left.rows, left.weight, left.squared_weight).map(
                lambda x: np.maximum(x, 0) * some
            )
        if self.by_cluster is None:
            return left
        return left.with_clusters(lambda: remainder(cluster_weights(self), cluster_weights(other)))


def cluster_weights(tally: Tally) -> Floats:
    """Give the weight by batch of a tally of grouped rows."""
    assert tally.by_cluster is not None
    return tally.by_cluster()


def remainder(whole: Array, part: Array) -> Floats:
    """Subtract sums, leaving exactly nothing where they differ only by rounding."""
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
        tally, weight = weights.map(lambda each: np.bincount(keys, each, size)), weights.weight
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


def mean_and_variance(strata: Tally, sums: Floats, shares: Floats) -> tuple[float, float]:
    """Give the weighted mean of x over strata of known `shares`, and the variance of that mean.

    `sums` holds each stratum's Σwx, Σw²x and Σw²x².
    """
    by_weight, by_square, squared_by_square = sums.T
    means = by_weight / strata.weight
    spreads = np.maximum(
        squared_by_square - 2 * means * by_square + means**2 * strata.squared_weight, 0
    )
    return float(shares @ means), float((shares / strata.weight) ** 2 @ spreads)


def is_heaviest(weights: Array) -> Mask:
    """Mark the largest along the first axis. Sums that differ by rounding tie."""
    # Class-balancing weights make every class the largest, and rounding must not pick the winner.
    slack = 1e-9 if weights.dtype.kind == "f" else 0
    return np.asarray(weights >= weights.max(axis=0) * (1 - slack))


def ratio(top: Any, bottom: Any) -> Array:
    """Divide, giving NaN where there is nothing under the line."""
    is_defined = np.greater(bottom, 0)
    with np.errstate(invalid="ignore", over="ignore"):
        if is_defined.all():  # as is usual, and much quicker
            return np.asarray(np.divide(top, bottom))
        return np.asarray(top / np.where(is_defined, bottom, np.nan))
