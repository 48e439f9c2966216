"""Count predicted classes, either as they stand or above a confidence floor."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from accviz._arrays import Floats, Integers, Mask
from accviz._counts.bins import sum_above, sum_below, tally_by_bin
from accviz._counts.interface import (
    ALL_ROWS,
    CONFIDENT,
    UNSURE_SHARE_OF_MARGINS,
    Confusion,
    Counter,
    Decisions,
    Gradient,
    RowChoice,
    RowConfidence,
    SliceCounts,
    SliderCounter,
    one_label_confusion,
)
from accviz._counts.ranking import Ranking
from accviz._counts.windows import window
from accviz._data.cells import Cells
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, tally_by

# Three parallel arrays, with an entry for each combination of cell and bin that has rows: the cell
# of the confusion matrix, the bin of the confidence, and the tally. Sorted by cell and then by bin.
BinnedCells: TypeAlias = tuple[Integers, Integers, Tally]


class LabelCounter(Counter):
    """Counts predicted classes, which no threshold changes."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        assert dataset.predicted is not None
        self.predicted = dataset.predicted
        self.n_classes, self.n_columns = len(dataset.classes), dataset.classes.n_columns
        self.n_cells = self.n_classes * self.n_columns

    def confusion(self, thresholds: Floats) -> Confusion:
        cell, tally = self._matrix
        bins = np.full(len(cell), len(thresholds))  # every row clears every threshold
        return self._confusion(thresholds, (cell, bins, tally), has_floor=False)

    def cells(self, thresholds: Floats) -> Cells:
        cell, tally = self._matrix
        return Cells((self.n_classes, self.n_columns), np.zeros_like(cell), cell, tally.weight)

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        right = self.predicted[rows] == self.dataset.true[rows]
        return Decisions(self.predicted[rows], right, np.ones(len(right), bool))

    @property
    def _cell_of_row(self) -> Integers:
        """Each row's position in the flattened confusion matrix."""
        column = self.dataset.classes.column_of(self.predicted)
        return np.asarray(self.dataset.true.astype(np.int64) * self.n_columns + column)

    @cached_property
    def _matrix(self) -> tuple[Integers, Tally]:
        """The cells of the confusion matrix that have rows, and the tally of each."""
        return _tally_by_used_keys(self._cell_of_row, self.n_cells, self.dataset.weights)

    def _bin_of_row(self, thresholds: Floats) -> Integers:
        return np.full(len(self.predicted), len(thresholds))

    def _confusion(self, thresholds: Floats, binned: BinnedCells, has_floor: bool) -> Confusion:
        """Add cells up into each class's hits, misses and false alarms."""
        clusters, shape = self.dataset.clusters, (self.n_classes, len(thresholds) + 1)
        weights: Tally | None
        cell, bins, weights = binned
        if clusters is not None:  # a cell mixes clusters, so count the rows themselves
            cell, bins = self._cell_of_row, self._bin_of_row(thresholds)
            weights = self.dataset.weights
        true, predicted = np.divmod(cell, self.n_columns)
        right = true == predicted

        def by_class(classes: Integers, rows: Mask) -> Tally:
            row_weights, row_clusters = weights and weights[rows], clusters and clusters[rows]
            return tally_by_bin(classes[rows], bins[rows], shape, row_weights, row_clusters)

        hits, misses = by_class(true, right), by_class(true, ~right)
        # An answer that is not one of the classes is a miss, but no class's false alarm.
        false_alarms = by_class(predicted, ~right & (predicted < self.n_classes))
        return one_label_confusion(
            hits=sum_above(hits),
            misses=sum_above(misses),
            false_alarms=sum_above(false_alarms),
            cross_term=partial(_cross_term, binned, self.n_columns),
            deferred=sum_below(hits + misses) if has_floor else None,
        )


class FloorCounter(LabelCounter, SliderCounter):
    """Counts predicted classes that have a confidence. Rows under the threshold are deferred."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self._last_binned: tuple[Floats, BinnedCells] | None = None

    @cached_property
    def ranking(self) -> Ranking:
        """The sorted confidences of the right answers (as positives) and of the wrong ones."""
        dataset = self.dataset
        is_right = self.predicted == dataset.true
        return Ranking.of(self.scores, is_right, dataset.weights, dataset.clusters)

    def confusion(self, thresholds: Floats) -> Confusion:
        return self._confusion(thresholds, self._binned_cells(thresholds), has_floor=True)

    def cells(self, thresholds: Floats) -> Cells:
        k, n_stops = self.n_columns, len(thresholds)
        cell, bins, tally = self._binned_cells(thresholds)
        # A cell starts with the weight of all its bins. At the threshold that defers one of them,
        # it drops to the weight of its later bins.
        is_first = np.diff(cell, prepend=-1) != 0
        sums = np.cumsum(tally.weight)
        last = np.append(np.flatnonzero(is_first)[1:], len(cell)) - 1
        later = sums[last][np.cumsum(is_first) - 1] - sums
        opens, changes = is_first & (bins > 0), bins < n_stops
        widened = cell + cell // k  # the position once there is a column of deferred rows

        by_class = self.confusion(thresholds).deferred
        assert by_class is not None
        deferred = Cells.from_dense(by_class.weight[:, None, :])
        stop = np.concatenate([np.zeros(opens.sum(), int), bins[changes], deferred.stop])
        cell = np.concatenate([widened[opens], widened[changes], deferred.cell * (k + 1) + k])
        value = np.concatenate([(later + tally.weight)[opens], later[changes], deferred.value])
        order = np.lexsort((cell, stop))
        return Cells((self.n_classes, k + 1), stop[order], cell[order], value[order], n_aside=1)

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        accepted = self.is_at_or_above(threshold, rows)
        return replace(super().decisions(threshold, rows), accepted=accepted)

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        cuts = self.cuts(thresholds)
        sure_above = self._confident_above(cuts)
        tops = (self._slice_top(cuts, share) for share in shares)
        return [self._slice_counts(cuts, top, sure_above) for top in tops]

    def row_confidence(
        self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS
    ) -> RowConfidence:
        cuts = self.cuts(thresholds)[:, None]
        values = self.scores.values[rows].astype(np.float64)
        unsure = (values >= cuts) & (values <= self._slice_top(cuts, share))
        sure = (values >= cuts) & ~unsure & (values > self._confident_above(cuts))
        wrong = self.predicted[rows] != self.dataset.true[rows]
        return RowConfidence(np.broadcast_to(values, unsure.shape), unsure, sure & wrong)

    def _bin_of_row(self, thresholds: Floats) -> Integers:
        return self.cuts(thresholds).searchsorted(self.scores.values, "right")

    def _binned_cells(self, thresholds: Floats) -> BinnedCells:
        """Tally the rows by cell and bin. Every panel asks in turn, so the last result is kept."""
        last = self._last_binned
        if last is None or not np.array_equal(last[0], thresholds):
            n_bins = len(thresholds) + 1
            keys = self._cell_of_row * n_bins + self._bin_of_row(thresholds)
            used, tally = _tally_by_used_keys(keys, self.n_cells * n_bins, self.dataset.weights)
            self._last_binned = last = thresholds.copy(), (used // n_bins, used % n_bins, tally)
        return last[1]

    def _slice_top(self, cuts: Floats, share: float) -> Floats:
        """Return the confidence up to which lies the least sure `share` of the accepted weight."""
        right, wrong = self.ranking.above(cuts)
        return window(self.ranking, cuts, share * (right + wrong).weight, both_sides=False)[1]

    def _confident_above(self, cuts: Floats) -> Floats:
        """Return, for each cut, the confidence above which an answer is confident."""
        if self.scores.kind == "margin":
            return self._slice_top(cuts, UNSURE_SHARE_OF_MARGINS)
        return np.full_like(cuts, np.nextafter(self.cuts(CONFIDENT), 0))

    def _slice_counts(self, cuts: Floats, high: Floats, sure_above: Floats) -> SliceCounts:
        """Count the slice of accepted rows with a confidence from each cut up to `high`."""
        right, wrong = self.ranking.parts
        right_run = right.rank(cuts), right.rank(high, "right")
        wrong_run = wrong.rank(cuts), wrong.rank(high, "right")
        expected = np.full(len(cuts), np.nan)
        if self.scores.kind == "probability":
            expected = right.probability_between(*right_run) + wrong.probability_between(*wrong_run)
        return SliceCounts(
            low=cuts,
            high=np.maximum(high, cuts),
            right=right.between(*right_run),
            wrong=wrong.between(*wrong_run),
            rest_right=right.above(right_run[1]),
            rest_wrong=wrong.above(wrong_run[1]),
            expected=expected,
            sure_errors=wrong.above(np.maximum(wrong_run[1], wrong.rank(sure_above, "right"))),
        )


def _cross_term(binned: BinnedCells, n_columns: int, gradient: Gradient) -> Floats:
    """Return the cross term of the delta method, as (metrics, thresholds).

    It is the sum, over the accepted errors, of the squared weight times the gradient at the true
    class's misses times the gradient at the predicted class's false alarms.
    """
    (cell, bins, tally), (n_metrics, n_classes, n_stops) = binned, gradient.misses.shape
    row, column = np.divmod(cell, n_columns)
    errors = np.flatnonzero((row != column) & (column < n_classes))
    errors = errors[bins[errors].argsort()]
    cells, slot = np.unique(cell[errors], return_inverse=True)
    true, predicted = np.divmod(cells, n_columns)
    starts = bins[errors].searchsorted(np.arange(1, n_stops + 2))
    squares = tally.squared_weight[errors]
    as_miss = np.ascontiguousarray(gradient.misses.T)
    as_alarm = np.ascontiguousarray(gradient.false_alarms.T)
    # Lower the threshold step by step, and keep each cell's sum of accepted squared weights.
    accepted, cross_term = np.zeros(len(cells)), np.zeros((n_metrics, n_stops))
    for stop in reversed(range(n_stops)):
        joining = slice(starts[stop], starts[stop + 1])
        accepted[slot[joining]] += squares[joining]
        products = as_miss[stop].take(true, axis=0) * as_alarm[stop].take(predicted, axis=0)
        cross_term[:, stop] = accepted @ products
    return cross_term


def _tally_by_used_keys(keys: Integers, size: int, weights: Tally | None) -> tuple[Integers, Tally]:
    """Return the keys that occur, in ascending order, and the tally of each.

    Keys run from 0 to `size` - 1. No table is made that is larger than the number of rows.
    """
    if size <= len(keys):
        tally = tally_by(keys, size, weights)
        used = np.flatnonzero(tally.rows)
        return used, tally[used]
    if weights is None:
        used, rows = np.unique(keys, return_counts=True)
        return used, Tally.of_rows(rows)
    used, positions = np.unique(keys, return_inverse=True)
    return used, tally_by(positions, len(used), weights)
