"""Sorted scores with running sums, which count the rows between any two scores at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal
from weakref import WeakValueDictionary

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask, chunks
from accviz._data.tally import Clusters, Tally
from accviz._threads import in_parallel, sort_in_parallel


@dataclass(frozen=True)
class SortedScores:
    """Some rows in rising order of score. A *rank* is a number of rows from the bottom."""

    scores: Floats  # float64, which holds every narrower float exactly
    running: Tally | None  # sums up to each rank; None where each row counts once
    mean_sums: Floats | None = None  # binned scores: running sums of the scores before binning
    clusters: Clusters | None = None

    @classmethod
    def of(
        cls,
        scores: Floats,
        rows: Mask,
        weights: Tally | None,
        means: Floats | None = None,
        clusters: Clusters | None = None,
    ) -> SortedScores:
        """Sort the scores of `rows`. Only weights and groups need their order, which is slower."""
        if weights is None and clusters is None:
            chosen = _compress(scores, rows, np.promote_types(scores.dtype, "f4"))
            sort_in_parallel(chosen)
            return cls(chosen.astype(np.float64, copy=False), None)
        order = rising_order(scores, np.flatnonzero(rows))
        lookups: list[Callable[[], Any]] = [
            lambda: weights and _running_tally(weights, order),
            lambda: scores.take(order).astype(np.float64, copy=False),
        ]
        running, rising = in_parallel(lambda lookup: lookup(), lookups, len(order))
        mean_sums = None
        if means is not None and weights is not None:
            mean_sums = _add_up(_after_a_zero(means * weights.weight, order))
        return cls(rising, running, mean_sums, clusters and clusters[order])

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def total(self) -> Tally:
        """All the rows."""
        return self.below(np.asarray(len(self)))

    def rank(self, cuts: Any, side: Literal["left", "right"] = "left") -> Integers:
        """Count the scores below each cut, or with `side="right"` those up to it."""
        return np.asarray(self.scores.searchsorted(cuts, side))

    def below(self, rank: Integers) -> Tally:
        """Tally the rows under a rank."""
        tally = Tally.of_rows(rank) if self.running is None else self.running[rank]
        return (
            tally
            if self.clusters is None
            else tally.with_clusters(lambda: self._below_by_cluster(rank))
        )

    def _below_by_cluster(self, rank: Integers) -> Floats:
        """Sum each batch's rows between neighbouring ranks, in one pass, and add those up."""
        assert self.clusters is not None
        key = np.shape(rank), rank.tobytes()
        if (known := self._in_use.get(key)) is not None:
            return known
        (edges, place), n = np.unique(rank, return_inverse=True), self.clusters.n
        cells = self.clusters.of_row[: edges[-1]]
        if len(edges) > 1:
            cells = cells + np.repeat(np.arange(len(edges)) * n, np.diff(edges, prepend=0))
        weights = None if self.running is None else np.diff(self.running.weight[: len(cells) + 1])
        between = np.bincount(cells, weights, len(edges) * n).reshape(-1, n)
        for lower, upper in pairwise(between):  # far quicker than cumsum down so wide a table
            np.add(lower, upper, out=upper)
        found = self._in_use[key] = between[place.reshape(np.shape(rank))].astype(np.float64)
        return found

    @cached_property
    def _in_use(self) -> WeakValueDictionary[object, Floats]:
        """Those results that a tally still holds, since many tallies share a rank."""
        return WeakValueDictionary()

    def above(self, rank: Integers) -> Tally:
        """Tally the rows from a rank up."""
        return self.total - self.below(rank)

    def between(self, start: Integers, stop: Integers) -> Tally:
        """Tally the rows from one rank up to another."""
        return self.below(stop) - self.below(start)

    def rows_below(self, rank: Integers) -> Array:
        """Give the rows alone of `below`, for loops that need no more."""
        return rank if self.running is None else np.asarray(self.running.rows[rank])

    def weight_below(self, rank: Integers) -> Array:
        """Give the weight alone of `below`, for loops that need no more."""
        return rank if self.running is None else np.asarray(self.running.weight[rank])

    def probability_between(self, start: Integers, stop: Integers) -> Floats:
        """Sum the scores, as probabilities and by weight, from one rank up to another."""
        return np.asarray(self._probability_sums[stop] - self._probability_sums[start])

    @cached_property
    def _probability_sums(self) -> Floats:
        if self.mean_sums is not None:
            return self.mean_sums
        sums = np.zeros(len(self) + 1)
        np.clip(self.scores, 0, 1, out=sums[1:])
        if self.running is not None:
            sums[1:] *= np.diff(self.running.weight)
        return np.cumsum(sums, out=sums)


def rising_order(scores: Floats, positions: Integers | None = None) -> Integers:
    """Put some positions, or all, in the order of their scores.

    `np.sort` is several times as quick as `np.argsort`, so each position rides in the last bits of
    its score. The few scores that differ only in those bits are put right afterwards.

    >>> rising_order(np.array([np.nextafter(0.5, 1), -2, 0.5, -np.inf])).tolist()
    [3, 1, 2, 0]
    """
    positions = np.arange(len(scores)) if positions is None else positions
    last_bits = (1 << len(scores).bit_length()) - 1
    # As integers, since some libraries make the processor take tiny floats for 0.
    packed = scores.take(positions).astype(np.float64, copy=False).view(np.int64)
    if packed.min(initial=0) < 0:  # the bits of negative floats run the other way
        packed ^= (packed >> 63) & np.iinfo(np.int64).max
    packed &= ~last_bits
    packed |= positions
    sort_in_parallel(packed)
    order = packed & last_bits
    packed ^= order
    is_close = packed[1:] == packed[:-1]
    close = np.flatnonzero(np.append(is_close, False) | np.append(False, is_close))
    doubtful = scores.take(order[close])
    if (doubtful[1:] < doubtful[:-1]).any():  # and not mere ties
        order[close] = order[close[doubtful.argsort()]]
    return order


def _compress(scores: Floats, rows: Mask, dtype: np.dtype[Any]) -> Floats:
    """Copy the marked scores a chunk at a time, which spares an array of all their positions."""
    chosen, filled = np.empty(np.count_nonzero(rows), dtype), 0
    for run in chunks(len(rows)):
        own = scores[run].compress(rows[run])
        chosen[filled : filled + len(own)] = own
        filled += len(own)
    return chosen


def _running_tally(weights: Tally, order: Integers) -> Tally:
    """Tally the first 0, 1, … n rows, taken in this order."""
    if weights.rows.strides != (0,):
        return weights.map(lambda each: _add_up(_after_a_zero(each, order)))
    weight = _after_a_zero(weights.weight, order)  # each line is one row, which spares two lookups
    sums, squares = in_parallel(_add_up, [weight, np.square(weight)], len(order))
    return Tally(np.arange(len(sums), dtype=np.float64), sums, squares)


def _after_a_zero(values: Array, order: Integers) -> Floats:
    taken = np.empty(len(order) + 1)
    taken[0] = 0
    values.astype(np.float64, copy=False).take(order, out=taken[1:], mode="clip")  # not buffered
    return taken


def _add_up(values: Floats) -> Floats:
    return np.cumsum(values, out=values)
