"""Count predicted classes, either as they stand or above a floor of confidence."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from accviz._arrays import Floats, Integers, Mask
from accviz._counts.bands import sum_of_earlier_bands, sum_of_later_bands, tally_by_band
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

# Each pair of a cell of the matrix and a band that has rows, and those rows.
Banded: TypeAlias = tuple[Integers, Integers, Tally]


class LabelCounter(Counter):
    """Predicted labels, with no slider."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        assert dataset.predicted is not None
        self.predicted = dataset.predicted
        self.n_classes, self.n_columns = len(dataset.classes), dataset.classes.n_columns

    def confusion(self, thresholds: Floats) -> Confusion:
        cell, tally = self._matrix
        band = np.full(len(cell), len(thresholds))  # every row clears every threshold
        return self._confusion(thresholds, (cell, band, tally), has_floor=False)

    def cells(self, thresholds: Floats) -> Cells:
        cell, tally = self._matrix
        return Cells((self.n_classes, self.n_columns), np.zeros_like(cell), cell, tally.weight)

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        right = self.predicted[rows] == self.dataset.true[rows]
        return Decisions(self.predicted[rows], right, np.ones(len(right), bool))

    @property
    def _cell_of_row(self) -> Integers:
        column = self.dataset.classes.column_of(self.predicted)
        return np.asarray(self.dataset.true.astype(np.int64) * self.n_columns + column)

    @cached_property
    def _matrix(self) -> tuple[Integers, Tally]:
        return _group(self._cell_of_row, self.n_classes * self.n_columns, self.dataset.weights)

    def _bands(self, thresholds: Floats) -> Integers:
        return np.full(len(self.predicted), len(thresholds))

    def _confusion(self, thresholds: Floats, banded: Banded, has_floor: bool) -> Confusion:
        """Add cells up into each class's hits, misses and false alarms."""
        clusters, shape = self.dataset.clusters, (self.n_classes, len(thresholds) + 1)
        weights: Tally | None
        cell, band, weights = banded
        if clusters is not None:  # a cell's rows are of many groups, so count the rows themselves
            cell, band, weights = self._cell_of_row, self._bands(thresholds), self.dataset.weights
        true, predicted = np.divmod(cell, self.n_columns)
        right = true == predicted

        def by(classes: Integers, rows: Mask) -> Tally:
            own = weights and weights[rows], clusters and clusters[rows]
            return tally_by_band(classes[rows], band[rows], shape, *own)

        hits, misses = by(true, right), by(true, ~right)
        false_alarms = by(predicted, ~right & (predicted < self.n_classes))
        return one_label_confusion(
            *(sum_of_later_bands(hits), sum_of_later_bands(misses)),
            sum_of_later_bands(false_alarms),
            crossed=partial(_crossed, banded, self.n_columns),
            deferred=sum_of_earlier_bands(hits + misses) if has_floor else None,
        )


class FloorCounter(LabelCounter, SliderCounter):
    """Predicted classes with a confidence each. Rows under the threshold are deferred."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self._last_bands: tuple[Floats, Banded] | None = None

    @cached_property
    def ranking(self) -> Ranking:
        """Right answers against wrong ones."""
        dataset = self.dataset
        is_right = self.predicted == dataset.true
        return Ranking.of(self.scores, is_right, dataset.weights, dataset.clusters)

    def confusion(self, thresholds: Floats) -> Confusion:
        return self._confusion(thresholds, self._banded(thresholds), has_floor=True)

    def cells(self, thresholds: Floats) -> Cells:
        k, n_stops = self.n_columns, len(thresholds)
        cell, band, tally = self._banded(thresholds)
        # Groups come by cell and then by band. Once a band is deferred, its cell holds the later
        # bands; before its first band is, the cell holds them all.
        is_first = np.diff(cell, prepend=-1) != 0
        sums = np.cumsum(tally.weight)
        last = np.append(np.flatnonzero(is_first)[1:], len(cell)) - 1
        later = sums[last][np.cumsum(is_first) - 1] - sums
        opens, changes = is_first & (band > 0), band < n_stops
        widened = cell + cell // k  # for the column of deferred rows

        by_class = self.confusion(thresholds).deferred
        assert by_class is not None
        deferred = Cells.from_dense(by_class.weight[:, None, :])
        stop = np.concatenate([np.zeros(opens.sum(), int), band[changes], deferred.stop])
        cell = np.concatenate([widened[opens], widened[changes], deferred.cell * (k + 1) + k])
        value = np.concatenate([(later + tally.weight)[opens], later[changes], deferred.value])
        order = np.lexsort((cell, stop))
        return Cells((self.n_classes, k + 1), stop[order], cell[order], value[order], n_aside=1)

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        return replace(super().decisions(threshold, rows), accepted=self.reaches(threshold, rows))

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        cuts = self.cuts(thresholds)
        sure_above = self._sure_bound(cuts)
        return [self._slice(cuts, self._reach(cuts, share), sure_above) for share in shares]

    def doubt(self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS) -> RowConfidence:
        cuts = self.cuts(thresholds)[:, None]
        values = self.scores.values[rows].astype(np.float64)
        unsure = (values >= cuts) & (values <= self._reach(cuts, share))
        sure = (values >= cuts) & ~unsure & (values > self._sure_bound(cuts))
        wrong = self.predicted[rows] != self.dataset.true[rows]
        return RowConfidence(np.broadcast_to(values, unsure.shape), unsure, sure & wrong)

    def _bands(self, thresholds: Floats) -> Integers:
        return self.cuts(thresholds).searchsorted(self.scores.values, "right")

    def _banded(self, thresholds: Floats) -> Banded:
        """Group the rows by cell and band. Each panel asks in turn, so keep the last answer."""
        last = self._last_bands
        if last is None or not np.array_equal(last[0], thresholds):
            n_bands = len(thresholds) + 1
            keys = self._cell_of_row * n_bands + self._bands(thresholds)
            groups, tally = _group(
                keys, self.n_classes * self.n_columns * n_bands, self.dataset.weights
            )
            self._last_bands = last = (
                thresholds.copy(),
                (groups // n_bands, groups % n_bands, tally),
            )
        return last[1]

    def _reach(self, cuts: Floats, share: float) -> Floats:
        right, wrong = self.ranking.above(cuts)
        return window(self.ranking, cuts, share * (right + wrong).weight, both_sides=False)[1]

    def _sure_bound(self, cuts: Floats) -> Floats:
        if self.scores.kind == "margin":
            return self._reach(cuts, UNSURE_SHARE_OF_MARGINS)
        return np.full_like(cuts, np.nextafter(self.cuts(CONFIDENT), 0))

    def _slice(self, cuts: Floats, high: Floats, sure_above: Floats) -> SliceCounts:
        right, wrong = self.ranking.parts
        right_run = right.rank(cuts), right.rank(high, "right")
        wrong_run = wrong.rank(cuts), wrong.rank(high, "right")
        expected = np.full(len(cuts), np.nan)
        if self.scores.kind == "probability":
            expected = right.probability_between(*right_run) + wrong.probability_between(*wrong_run)
        return SliceCounts(
            cuts,
            np.maximum(high, cuts),
            right=right.between(*right_run),
            wrong=wrong.between(*wrong_run),
            rest_right=right.above(right_run[1]),
            rest_wrong=wrong.above(wrong_run[1]),
            expected=expected,
            sure_errors=wrong.above(np.maximum(wrong_run[1], wrong.rank(sure_above, "right"))),
        )


def _crossed(banded: Banded, n_columns: int, slopes: Gradient) -> Floats:
    """Sum, over the accepted errors, the squared weight times the slopes of its two classes."""
    (cell, band, tally), (n_metrics, n_classes, n_stops) = banded, slopes.misses.shape
    row, column = np.divmod(cell, n_columns)
    errors = np.flatnonzero((row != column) & (column < n_classes))
    errors = errors[band[errors].argsort()]
    cells, slot = np.unique(cell[errors], return_inverse=True)
    true, predicted = np.divmod(cells, n_columns)
    starts, squares = (
        band[errors].searchsorted(np.arange(1, n_stops + 2)),
        tally.squared_weight[errors],
    )
    of_miss, of_alarm = (np.ascontiguousarray(each.T) for each in slopes[1:])
    accepted, found = np.zeros(len(cells)), np.zeros((n_metrics, n_stops))
    for stop in reversed(range(n_stops)):
        joining = slice(starts[stop], starts[stop + 1])
        accepted[slot[joining]] += squares[joining]
        both = of_miss[stop].take(true, axis=0) * of_alarm[stop].take(predicted, axis=0)
        found[:, stop] = accepted @ both
    return found


def _group(keys: Integers, size: int, weights: Tally | None) -> tuple[Integers, Tally]:
    """Tally rows by key, for the keys that occur, without a table larger than the rows."""
    if size <= len(keys):
        tally = tally_by(keys, size, weights)
        used = np.flatnonzero(tally.rows)
        return used, tally[used]
    if weights is None:
        used, rows = np.unique(keys, return_counts=True)
        return used, Tally.of_rows(rows)
    used, group = np.unique(keys, return_inverse=True)
    return used, tally_by(group, len(used), weights)
