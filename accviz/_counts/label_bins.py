"""Multilabel sums that need all of a row's labels together, at many thresholds at once.

Those are the `RowSums` and the variance by the delta method. Both start from each score's bin.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from accviz._arrays import CHUNK, Array, Floats, Integers, Mask, as_sparse, chunks
from accviz._counts.bins import bins_of, sum_above, sum_bins_above
from accviz._counts.interface import Gradient, RowSums
from accviz._data.dataset import Dataset
from accviz._data.tally import Clusters, Tally, cluster_weights, tally_by
from accviz._threads import THREAD_CHUNK, in_parallel


@dataclass(frozen=True)
class LabelBins:
    """Whether each label applies to each row, and the bin of its score: both (labels, rows)."""

    dataset: Dataset
    true: Mask
    bins: Integers
    n_stops: int  # the number of thresholds

    @classmethod
    def of(cls, dataset: Dataset, true: Mask, values: Array, cuts: Floats) -> "LabelBins":
        """Put scores of (labels, rows) into the bins between ascending cuts."""
        return cls(dataset, true, bins_of(values, cuts), len(cuts))

    def by_label(self) -> tuple[Tally, Tally]:
        """Return two tallies of (labels, bins): the rows to which a label applies, and the rest."""
        n_bins = self.n_stops + 1
        offset = np.min_scalar_type(2 * n_bins).type(n_bins)
        keys = (bins + offset * true for bins, true in zip(self.bins, self.true, strict=True))
        table = Tally.stack([self.dataset.tally_by(key, 2 * n_bins) for key in keys])
        return table[:, n_bins:], table[:, :n_bins]

    def row_sums(self) -> RowSums:
        """Return the `RowSums` at each threshold.

        As the threshold falls, a row's labels are flagged one at a time. Each changes the row's
        terms of the sums by an increment, which is booked to that label's bin. The sum at a
        threshold is then its value with nothing flagged, plus the increments of the bins above.
        """
        with_none_flagged = (self._squared_weights * self._n_true**2).sum()
        increments = in_parallel(self._increments_by_bin, self._row_chunks(), self.true.size)
        overlaps, squared, errors = zip(*increments, strict=True)
        overlap = Tally.stack(overlaps).sum()
        if self.dataset.clusters is not None:
            overlap = overlap.with_clusters(
                lambda: reduce(np.add, map(self._overlap_by_cluster, self._row_chunks()))
            )
        return RowSums(
            overlap=sum_above(overlap[None])[0].map(lambda sums: sums.clip(0)),
            overlap_squared=sum_bins_above(np.sum(squared, axis=0)),
            errors_squared=sum_bins_above(np.sum(errors, axis=0)) + with_none_flagged,
        )

    def _row_chunks(self) -> Iterator[slice]:
        """Split the rows into chunks. Each yields a sum per bin, so more bins need longer ones."""
        n_labels, n_rows = self.true.shape
        return chunks(n_rows, n_labels, max(THREAD_CHUNK, 8 * self.n_stops))

    def _flag_in_turn(self, rows: slice) -> tuple[Integers, Floats, Floats]:
        """Flag each row's labels in descending order of score, and return the state after each.

        The result is the flagged label's bin, the row's hits so far, and the size of the union of
        its true and flagged labels. All are (steps, rows), but the bins are flattened.
        """
        if self.n_stops == 1:  # one step flags every label that is above the threshold
            true, flagged = self.true[:, rows], self.bins[:, rows] > 0
            masks = true & flagged, true | flagged
            hits, union = ((mask.sum(0, np.int32) * 1.0)[None] for mask in masks)
            return np.ones(hits.size, np.intp), hits, union
        # The truth rides in the last bit of the bin, since a sort is far faster than an argsort.
        packed = (self.bins[:, rows].astype(np.int32) << 1 | self.true[:, rows]).T.copy()
        packed.sort(axis=1)
        packed = packed[:, ::-1].T.copy()
        hits = (packed & 1).cumsum(axis=0, dtype=np.float64)
        union = hits[-1] - hits + np.arange(1, len(hits) + 1)[:, None]
        return (packed >> 1).astype(np.intp).ravel(), hits, union

    def _increments_by_bin(self, rows: slice) -> tuple[Tally, Floats, Floats]:
        """Return the increments of the three `RowSums` of some rows, summed by bin."""
        bins, hits, union = self._flag_in_turn(rows)
        jaccard, weights = hits / union.clip(1), self.dataset.weights_of(rows)
        squares = None if weights is None else weights.squared_weight

        def by_bin(increments: Floats, factors: Floats | None) -> Floats:
            terms = increments if factors is None else increments * factors
            return np.asarray(np.bincount(bins, terms.ravel(), self.n_stops + 1), np.float64)

        overlap_by_bin = partial(by_bin, _increments(jaccard, 0))
        return (
            Tally.of_rows(overlap_by_bin(None)) if weights is None else weights.map(overlap_by_bin),
            by_bin(_increments(jaccard**2, 0), squares),
            by_bin(_increments((union - hits) ** 2, self._n_true[rows] ** 2), squares),
        )

    def _overlap_by_cluster(self, rows: slice) -> Floats:
        """Return the increments of the weighted Jaccard index of some rows, as (bins, clusters)."""
        (bins, hits, union), clusters = self._flag_in_turn(rows), self.dataset.clusters
        assert clusters is not None
        increments = _increments(hits / union.clip(1), 0) * self.dataset.row_weights[rows]
        tiled = Clusters(np.tile(clusters.of_row[rows], len(hits)), clusters.n)
        by_bin = tally_by(bins, self.n_stops + 1, Tally.of_rows(increments.ravel()), tiled)
        return cluster_weights(by_bin)

    def delta_variance(self, gradient: Gradient) -> Floats:
        """Return the sum over rows of weight² × influence², as (metrics, thresholds).

        A row's influence is the sum of the gradient over its labels that are hits, misses or false
        alarms. True negatives add nothing. The two methods agree, and the faster one is used.
        """
        if len(self.true) < self.n_stops:
            return self._variance_by_pairs(gradient)
        return self._variance_by_stops(gradient)

    def _variance_by_stops(self, gradient: Gradient) -> Floats:
        """Compute every row's influence at every threshold, in O(rows × labels × thresholds)."""
        n_labels, n_rows = self.true.shape
        # Both are (thresholds, labels, metrics). The second has the misses and then the hits.
        if_false = gradient.false_alarms.T.copy()
        if_true = np.concatenate([gradient.misses.T, gradient.hits.T], axis=1).copy()

        def chunk_variance(rows: slice) -> Floats:
            variance = np.zeros((len(gradient.hits), self.n_stops))
            squares = self._squared_weights[rows].copy()
            true, bins = self.true[:, rows].T.copy(), self.bins[:, rows].T.copy()
            false_bins, true_bins = bins * ~true, bins[true]
            # Each label that applies has a 1, in its column among the misses or among the hits.
            true_cells = as_sparse(true, 2 * n_labels)
            label = true_cells.indices.copy()
            for stop in range(self.n_stops):
                true_cells.indices[:] = label + n_labels * (true_bins > stop)
                from_alarms = (false_bins > stop).astype(np.float64) @ if_false[stop]
                variance[:, stop] = squares @ (from_alarms + true_cells @ if_true[stop]) ** 2
            return variance

        # In one thread, since BLAS has threads of its own.
        return np.asarray(sum(map(chunk_variance, chunks(n_rows, n_labels, 4 * CHUNK))))

    def _variance_by_pairs(self, gradient: Gradient) -> Floats:
        """Expand the squared influence into pairs of terms, in O(rows × labels²).

        A row's influence has three terms per label, each a coefficient times an indicator:

            g_miss × [applies] + (g_hit - g_miss) × [is a hit] + g_alarm × [is a false alarm]

        Each indicator is 1 at the thresholds before some position, `until`, and 0 from there on. So
        the product of two is 1 before the lower of their positions, and one histogram of those
        minima gives a pair's sum of squared weights at every threshold.
        """
        always, n_bins = self.bins.dtype.type(self.n_stops), self.n_stops + 1
        until = np.concatenate([always * self.true, self.bins * self.true, self.bins * ~self.true])
        hits, misses, false_alarms = gradient
        coefficients = np.hstack([misses, hits - misses, false_alarms])

        def with_later_terms(term: int) -> Floats:
            rows = np.flatnonzero(until[term])  # usually few, since most labels do not apply
            squares = None if self.dataset.weights is None else self._squared_weights[rows]
            minima = np.minimum(until[term:].take(rows, axis=1), until[term][rows])
            together = sum_bins_above(
                np.array([np.bincount(pair, squares, n_bins) for pair in minima])
            )
            together[1:] *= 2  # a pair of different terms occurs twice in the square
            others = np.einsum("mts,ts->ms", coefficients[:, term:], together)
            return np.asarray(coefficients[:, term] * others)

        return np.clip(sum(in_parallel(with_later_terms, range(len(until)), until.size)), 0, None)

    @cached_property
    def _n_true(self) -> Floats:
        """The number of labels that apply to each row."""
        return np.asarray(self.true.sum(axis=0, dtype=np.int32), np.float64)

    @property
    def _squared_weights(self) -> Floats:
        weights, n_rows = self.dataset.weights, self.true.shape[1]
        return np.broadcast_to(1.0, n_rows) if weights is None else weights.squared_weight


def _increments(values: Floats, initial: Floats | float) -> Floats:
    """Return `np.diff(values, axis=0, prepend=initial)`, without the copy that it makes."""
    increments = np.empty_like(values)
    increments[0] = values[0] - initial
    np.subtract(values[1:], values[:-1], out=increments[1:])
    return increments
