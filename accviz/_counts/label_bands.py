"""Follow each multilabel row up the thresholds, for the sums that need a row's labels together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from accviz._arrays import CHUNK, Array, Floats, Integers, Mask, as_sparse, chunks
from accviz._counts.bands import bands_of, later_sums, sum_of_later_bands
from accviz._counts.interface import Gradient, RowSums
from accviz._data.dataset import Dataset
from accviz._data.tally import Clusters, Tally, cluster_weights, tally_by
from accviz._threads import THREAD_CHUNK, in_parallel


@dataclass(frozen=True)
class LabelBands:
    """Whether each label applies, and how many thresholds it clears: both of (labels, rows)."""

    dataset: Dataset
    true: Mask
    band: Integers
    n_stops: int

    @classmethod
    def of(cls, dataset: Dataset, true: Mask, values: Array, cuts: Floats) -> "LabelBands":
        """Set scores of (labels, rows) against rising cuts."""
        return cls(dataset, true, bands_of(values, cuts), len(cuts))

    def by_label(self) -> tuple[Tally, Tally]:
        """Tally into (labels, bands) the rows to which a label applies, and the others."""
        n_bands = self.n_stops + 1
        offset = np.min_scalar_type(2 * n_bands).type(n_bands)
        keys = (band + offset * true for band, true in zip(self.band, self.true, strict=True))
        table = Tally.stack([self.dataset.tally_by(each, 2 * n_bands) for each in keys])
        return table[:, n_bands:], table[:, :n_bands]

    def row_sums(self) -> RowSums:
        """Flag each row's labels one by one from the top, and add up what each changes."""
        with_none_flagged = (self._squares * self._n_true**2).sum()
        changes = in_parallel(self._changes_by_band, self._runs(), self.true.size)
        overlaps, squared, errors = zip(*changes, strict=True)
        overlap = Tally.stack(overlaps).sum()
        if self.dataset.clusters is not None:
            overlap = overlap.with_clusters(
                lambda: reduce(np.add, map(self._by_cluster, self._runs()))
            )
        return RowSums(
            sum_of_later_bands(overlap[None])[0].map(lambda sums: sums.clip(0)),
            later_sums(np.sum(squared, axis=0)),
            later_sums(np.sum(errors, axis=0)) + with_none_flagged,
        )

    def _runs(self) -> Iterator[slice]:
        """Cut the rows up. Each run gives a sum for each band, so many bands call for long runs."""
        n_labels, n_rows = self.true.shape
        return chunks(n_rows, n_labels, max(THREAD_CHUNK, 8 * self.n_stops))

    def _from_the_top(self, rows: slice) -> tuple[Integers, Floats, Floats]:
        """Give each row's falling bands, flat; and after each, its hits and its union's size."""
        if self.n_stops == 1:  # all that are flagged come at once
            true, flagged = self.true[:, rows], self.band[:, rows] > 0
            hits, union = (
                (each.sum(0, np.int32) * 1.0)[None] for each in (true & flagged, true | flagged)
            )
            return np.ones(hits.size, np.intp), hits, union
        # Sorting the two together is far quicker than an argsort.
        packed = (self.band[:, rows].astype(np.int32) << 1 | self.true[:, rows]).T.copy()
        packed.sort(axis=1)
        packed = packed[:, ::-1].T.copy()
        hits = (packed & 1).cumsum(axis=0, dtype=np.float64)
        union = hits[-1] - hits + np.arange(1, len(hits) + 1)[:, None]
        return (packed >> 1).astype(np.intp).ravel(), hits, union

    def _changes_by_band(self, rows: slice) -> tuple[Tally, Floats, Floats]:
        """Give how each band changes the three `RowSums` of some rows."""
        band, hits, union = self._from_the_top(rows)
        jaccard, weights = hits / union.clip(1), self.dataset.weights_of(rows)
        squares = None if weights is None else weights.squared_weight

        def by_band(steps: Floats, of_row: Floats | None) -> Floats:
            each = steps if of_row is None else steps * of_row
            return np.asarray(np.bincount(band, each.ravel(), self.n_stops + 1), np.float64)

        of_overlap = partial(by_band, _steps(jaccard, 0))
        return (
            Tally.of_rows(of_overlap(None)) if weights is None else weights.map(of_overlap),
            by_band(_steps(jaccard**2, 0), squares),
            by_band(_steps((union - hits) ** 2, self._n_true[rows] ** 2), squares),
        )

    def _by_cluster(self, rows: slice) -> Floats:
        """Split the first of those changes by batch of groups."""
        (band, hits, union), clusters = self._from_the_top(rows), self.dataset.clusters
        assert clusters is not None
        steps = _steps(hits / union.clip(1), 0) * self.dataset.row_weights[rows]
        of_steps = Clusters(np.tile(clusters.of_row[rows], len(hits)), clusters.n)
        return cluster_weights(
            tally_by(band, self.n_stops + 1, Tally.of_rows(steps.ravel()), of_steps)
        )

    def delta_variance(self, slopes: Gradient) -> Floats:
        """Sum the square of how far each row moves some metrics, in the cheaper of two ways."""
        has_few_labels = len(self.true) < self.n_stops
        return self._spread_by_pairs(slopes) if has_few_labels else self._spread_by_stops(slopes)

    def _spread_by_stops(self, slopes: Gradient) -> Floats:
        """Work out each row's move at each stop, in time for rows × labels × stops."""
        n_labels, n_rows = self.true.shape
        # Each is (stops, labels, metrics), and the second has the misses and then the hits.
        of_alarm = slopes.false_alarms.T.copy()
        of_true = np.concatenate([slopes.misses.T, slopes.hits.T], axis=1).copy()

        def of_rows(rows: slice) -> Floats:
            found, squares = np.zeros((len(slopes.hits), self.n_stops)), self._squares[rows].copy()
            true, band = self.true[:, rows].T.copy(), self.band[:, rows].T.copy()
            false_band, true_band = band * ~true, band[true]
            applying = as_sparse(true, 2 * n_labels)
            label = applying.indices.copy()
            for stop in range(self.n_stops):
                applying.indices[:] = label + n_labels * (true_band > stop)
                moves = (false_band > stop).astype(np.float64) @ of_alarm[stop]
                found[:, stop] = squares @ (moves + applying @ of_true[stop]) ** 2
            return found

        # In one thread, since BLAS has threads of its own.
        return np.asarray(sum(map(of_rows, chunks(n_rows, n_labels, 4 * CHUNK))))

    def _spread_by_pairs(self, slopes: Gradient) -> Floats:
        """Multiply the square out, in time for rows × labels², however many the stops.

        A move is a sum of terms, each of which holds below some stop: three a label, for that it
        applies, that it is a hit, and that it is a false alarm. Two hold together below the lower.
        """
        always, n_bands = self.band.dtype.type(self.n_stops), self.n_stops + 1
        until = np.concatenate([always * self.true, self.band * self.true, self.band * ~self.true])
        of_term = np.hstack([slopes.misses, slopes.hits - slopes.misses, slopes.false_alarms])

        def with_later_terms(term: int) -> Floats:
            own = until[term]
            rows = np.flatnonzero(own)  # mostly few, for the labels that apply
            squares = None if self.dataset.weights is None else self._squares[rows]
            lower = np.minimum(until[term:].take(rows, axis=1), own[rows])
            together = later_sums(np.array([np.bincount(each, squares, n_bands) for each in lower]))
            together[1:] *= 2
            others = np.einsum("mts,ts->ms", of_term[:, term:], together)
            return np.asarray(of_term[:, term] * others)

        return np.clip(sum(in_parallel(with_later_terms, range(len(until)), until.size)), 0, None)

    @cached_property
    def _n_true(self) -> Floats:
        return np.asarray(self.true.sum(axis=0, dtype=np.int32), np.float64)

    @property
    def _squares(self) -> Floats:
        weights = self.dataset.weights
        return (
            np.broadcast_to(1.0, self.true.shape[1]) if weights is None else weights.squared_weight
        )


def _steps(values: Floats, at_first: Floats | float) -> Floats:
    """Give the changes down the first axis, without the copy that `np.diff` makes to prepend."""
    steps = np.empty_like(values)
    steps[0] = values[0] - at_first
    np.subtract(values[1:], values[:-1], out=steps[1:])
    return steps
