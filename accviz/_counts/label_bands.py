"""Follow each multilabel row up the thresholds, for the sums that need a row's labels together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from accviz._arrays import CHUNK, Floats, Integers, Mask, chunks
from accviz._counts.bands import later_sums, sum_of_later_bands
from accviz._counts.interface import RowSums, Slopes
from accviz._inputs.dataset import Dataset
from accviz._tally import Tally, tally_by
from accviz._threads import in_parallel


@dataclass(frozen=True)
class LabelBands:
    """Whether each label applies, and how many thresholds it clears: both of (labels, rows)."""

    dataset: Dataset
    true: Mask
    band: Integers
    n_stops: int

    def by_label(self) -> tuple[Tally, Tally]:
        """Tally into (labels, bands) the rows to which a label applies, and the others."""
        n_bands = self.n_stops + 1
        offset = np.min_scalar_type(2 * n_bands).type(n_bands)
        keys = (band + offset * true for band, true in zip(self.band, self.true, strict=True))
        table = Tally.stack([self.dataset.tally_by(each, 2 * n_bands) for each in keys])
        return table[:, n_bands:], table[:, :n_bands]

    def row_sums(self) -> RowSums:
        """Flag each row's labels one by one from the top, and add up what each changes."""
        n_labels, n_rows = self.true.shape
        # Each chunk gives a sum for each band, so many bands call for large chunks.
        runs = chunks(n_rows, n_labels, max(CHUNK, 8 * self.n_stops))
        overlaps, squared, errors = zip(
            *in_parallel(self._changes_by_band, runs, self.true.size), strict=True
        )
        overlap = sum_of_later_bands(Tally.stack(overlaps).sum()[None])[0]
        with_none_flagged = self._squares @ self.true.sum(axis=0) ** 2
        return RowSums(
            overlap.map(lambda sums: sums.clip(0)),
            later_sums(np.sum(squared, axis=0)),
            later_sums(np.sum(errors, axis=0)) + with_none_flagged,
        )

    def _changes_by_band(self, rows: slice) -> tuple[Tally, Floats, Floats]:
        """Give how each band changes the three `RowSums` of some rows."""
        # Sorting the two together is far quicker than an argsort.
        packed = (self.band[:, rows].astype(np.int32) << 1 | self.true[:, rows]).T.copy()
        packed.sort(axis=1)
        packed = packed[:, ::-1].T.copy()
        band, hits = (packed >> 1).astype(np.intp).ravel(), (packed & 1).cumsum(axis=0, dtype=float)
        union = hits[-1] - hits + np.arange(1, len(hits) + 1)[:, None]
        jaccard, n_bands = hits / union, self.n_stops + 1

        def squares_by_band(values: Floats, at_first: Floats | float) -> Floats:
            steps = _steps(values**2, at_first**2) * self._squares[rows]
            return np.asarray(np.bincount(band, steps.ravel(), n_bands), np.float64)

        steps, batches = _steps(jaccard, 0), self.dataset.batches
        weights = self.dataset.weights_of(rows) or Tally.of_rows(np.ones(1))
        of_steps = weights.map(lambda each: (steps * each).ravel())
        batches = batches and batches[np.tile(np.arange(len(batches.of_row))[rows], len(hits))]
        overlap = tally_by(band, n_bands, of_steps, batches)
        return overlap, squares_by_band(jaccard, 0), squares_by_band(union - hits, hits[-1])

    def spread(self, slopes: Slopes) -> Floats:
        """Sum the square of how far each row moves some metrics, in the cheaper of two ways."""
        has_few_labels = len(self.true) < self.n_stops
        return self._spread_by_pairs(slopes) if has_few_labels else self._spread_by_stops(slopes)

    def _spread_by_stops(self, slopes: Slopes) -> Floats:
        """Work out each row's move at each stop, in time for rows × labels × stops."""
        n_labels, n_rows = self.true.shape
        # Each is (stops, labels, metrics), and the second has the misses and then the hits.
        of_alarm = slopes.false_alarms.T.copy()
        of_true = np.concatenate([slopes.misses.T, slopes.hits.T], axis=1).copy()

        def of_rows(rows: slice) -> Floats:
            found, squares = np.zeros((len(slopes.hits), self.n_stops)), self._squares[rows].copy()
            true, band = self.true[:, rows].T.copy(), self.band[:, rows].T.copy()
            (row, label), false_band, true_band = np.nonzero(true), band * ~true, band[true]
            applying = sparse.csr_array(
                (np.ones(len(row)), (row, label)), (len(true), 2 * n_labels)
            )
            for stop in range(self.n_stops):
                applying.indices[:] = label + n_labels * (true_band > stop)
                moves = (false_band > stop).astype(np.float64) @ of_alarm[stop]
                found[:, stop] = squares @ (moves + applying @ of_true[stop]) ** 2
            return found

        # In one thread, since BLAS has threads of its own.
        return np.asarray(sum(map(of_rows, chunks(n_rows, n_labels, 4 * CHUNK))))

    def _spread_by_pairs(self, slopes: Slopes) -> Floats:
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

    @property
    def _squares(self) -> Floats:
        weights = self.dataset.weights
        return np.broadcast_to(1.0, self.true.shape[1]) if weights is None else weights.square


def _steps(values: Floats, at_first: Floats | float) -> Floats:
    """Give the changes down the first axis, without the copy that `np.diff` makes to prepend."""
    steps = np.empty_like(values)
    steps[0] = values[0] - at_first
    np.subtract(values[1:], values[:-1], out=steps[1:])
    return steps
