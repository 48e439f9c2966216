"""Sorted scores with cumulative sums, which count the rows between two scores without a scan."""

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
    """Some rows in ascending order of score.

    A *rank* is a position in that order: the number of entries before it. An entry is one row, or
    an aggregated row that stands for several.
    """

    scores: Floats  # float64, which holds every narrower float exactly
    running: Tally | None  # cumulative sums up to each rank; None where each entry counts once
    mean_sums: Floats | None = None  # if binned, cumulative weighted sums of the original scores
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
        """Sort the scores that the mask `rows` selects.

        `means` is, for binned scores, the mean score of each entry before binning. Only weights
        and clusters need the permutation, which is slower to find than the sorted scores alone.
        """
        if weights is None and clusters is None:
            chosen = _compress(scores, rows, np.promote_types(scores.dtype, "f4"))
            sort_in_parallel(chosen)
            return cls(chosen.astype(np.float64, copy=False), None)
        order = ascending_order(scores, np.flatnonzero(rows))
        lookups: list[Callable[[], Any]] = [
            lambda: weights and _running_tally(weights, order),
            lambda: scores.take(order).astype(np.float64, copy=False),
        ]
        running, ascending = in_parallel(lambda lookup: lookup(), lookups, len(order))
        mean_sums = None
        if means is not None and weights is not None:
            mean_sums = _cumsum_in_place(_take_after_zero(means * weights.weight, order))
        return cls(ascending, running, mean_sums, clusters and clusters[order])

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def total(self) -> Tally:
        """The tally of all the rows."""
        return self.below(np.asarray(len(self)))

    def rank(self, cuts: Any, side: Literal["left", "right"] = "left") -> Integers:
        """Return the number of scores below each cut, or with `side="right"` at or below it."""
        return np.asarray(self.scores.searchsorted(cuts, side))

    def below(self, rank: Integers) -> Tally:
        """Tally the rows under a rank."""
        tally = Tally.of_rows(rank) if self.running is None else self.running[rank]
        if self.clusters is None:
            return tally
        return tally.with_clusters(lambda: self._below_by_cluster(rank))

    def _below_by_cluster(self, rank: Integers) -> Array:
        """Return the weight under each rank, split by cluster along a further last axis.

        Each rank starts from the checkpoint before it, so only the few rows in between are read.
        """
        assert self.clusters is not None
        key = np.shape(rank), rank.tobytes()
        if (cached := self._cluster_cache.get(key)) is not None:
            return cached
        ranks, n = np.ravel(rank), self.clusters.n
        checkpoints, lengths = np.divmod(ranks, n)
        rows = np.arange(lengths.sum()) + np.repeat(ranks - lengths.cumsum(), lengths)
        sums = self._checkpoints[checkpoints]
        self._add_by_cluster(sums, rows, lengths)
        sums = self._cluster_cache[key] = sums.reshape(*np.shape(rank), n)
        return sums

    @cached_property
    def _checkpoints(self) -> Array:
        """Each cluster's weight under every n-th rank, for n clusters: one number for each row."""
        assert self.clusters is not None
        n_steps, n = len(self) // self.clusters.n, self.clusters.n
        sums = np.zeros((n_steps + 1, n), np.int32 if self.running is None else np.float64)
        self._add_by_cluster(sums[1:], slice(n_steps * n), np.full(n_steps, n))
        for lower, upper in pairwise(sums):  # far quicker than cumsum down so wide a table
            np.add(lower, upper, out=upper)
        return sums

    def _add_by_cluster(self, sums: Array, ranks: Integers | slice, lengths: Integers) -> None:
        """Add these entries' weight, in runs of these lengths, to `sums` of (runs, clusters)."""
        assert self.clusters is not None
        cells = np.repeat(np.arange(len(lengths)) * self.clusters.n, lengths)
        cells += self.clusters.of_row[ranks]
        weights: Any = np.int32(1)
        if self.running is not None:
            weights = self.running.weight[1:][ranks] - self.running.weight[:-1][ranks]
        np.add.at(sums.reshape(-1), cells, weights)

    @cached_property
    def _cluster_cache(self) -> WeakValueDictionary[object, Array]:
        """The results of `_below_by_cluster` that a tally still holds. Many share their ranks."""
        return WeakValueDictionary()

    def above(self, rank: Integers) -> Tally:
        """Tally the rows from a rank up."""
        return self.total - self.below(rank)

    def between(self, start: Integers, stop: Integers) -> Tally:
        """Tally the rows from one rank up to another."""
        return self.below(stop) - self.below(start)

    def score_of_row(self, rows: Floats) -> Floats:
        """Return the score with this many rows before it, as if aggregated ones were repeated."""
        ranks = rows if self.running is None else self.running.rows.searchsorted(rows, "right") - 1
        return self.scores.take(ranks.astype(np.intp), mode="clip")

    def rows_below(self, rank: Integers) -> Array:
        """Return `below(rank).rows`, without the cost of building a tally."""
        return rank if self.running is None else np.asarray(self.running.rows[rank])

    def weight_below(self, rank: Integers) -> Array:
        """Return `below(rank).weight`, without the cost of building a tally."""
        return rank if self.running is None else np.asarray(self.running.weight[rank])

    def squared_weight_below(self, rank: Integers) -> Array:
        """Return `below(rank).squared_weight`, without the cost of building a tally."""
        return rank if self.running is None else np.asarray(self.running.squared_weight[rank])

    def probability_between(self, start: Integers, stop: Integers) -> Floats:
        """Return the sum of weight × score, as a probability, from one rank up to another."""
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


def ascending_order(scores: Floats, positions: Integers | None = None) -> Integers:
    """Return `positions`, or all positions, in ascending order of their scores.

    `np.sort` is several times as quick as `np.argsort`, so each position rides in the last bits of
    its score. The few scores that differ only in those bits are put right afterwards.

    >>> ascending_order(np.array([np.nextafter(0.5, 1), -2, 0.5, -np.inf])).tolist()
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
    close_scores = scores.take(order[close])
    if (close_scores[1:] < close_scores[:-1]).any():  # and not mere ties
        order[close] = order[close[close_scores.argsort()]]
    return order


def _compress(scores: Floats, rows: Mask, dtype: np.dtype[Any]) -> Floats:
    """Return `scores[rows]`, copied in chunks to avoid an array of all the positions."""
    chosen, filled = np.empty(np.count_nonzero(rows), dtype), 0
    for chunk in chunks(len(rows)):
        selected = scores[chunk].compress(rows[chunk])
        chosen[filled : filled + len(selected)] = selected
        filled += len(selected)
    return chosen


def _running_tally(weights: Tally, order: Integers) -> Tally:
    """Return the tallies of the first 0, 1, … n entries, taken in `order`."""
    if weights.rows.strides != (0,):
        return weights.map(lambda sums: _cumsum_in_place(_take_after_zero(sums, order)))
    # A stride of 0 is a broadcast 1: no row is aggregated, so the other sums need no lookup.
    weight = _take_after_zero(weights.weight, order)
    sums, squares = in_parallel(_cumsum_in_place, [weight, np.square(weight)], len(order))
    return Tally(np.arange(len(sums), dtype=np.float64), sums, squares)


def _take_after_zero(values: Array, order: Integers) -> Floats:
    """Return `values[order]` as floats, with a 0 in front."""
    taken = np.empty(len(order) + 1)
    taken[0] = 0
    values.astype(np.float64, copy=False).take(order, out=taken[1:], mode="clip")  # not buffered
    return taken


def _cumsum_in_place(values: Floats) -> Floats:
    return np.cumsum(values, out=values)
