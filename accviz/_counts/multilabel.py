"""Count a multilabel task, where a row is right only if all of its labels are."""

from collections.abc import Iterator
from functools import cached_property, partial, reduce
from itertools import chain, repeat
from typing import Any

import numpy as np
from scipy import sparse

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._cells import Cells
from accviz._counts.bands import sum_of_earlier_bands, sum_of_later_bands, tally_by_band
from accviz._counts.interface import (
    ALL_ROWS,
    UNSURE_SHARE_OF_MARGINS,
    Confusion,
    Counter,
    Decisions,
    Doubt,
    RowChoice,
    Slice,
    SliderCounter,
    Slopes,
)
from accviz._counts.ranking import Ranking
from accviz._counts.windows import rounding_slack
from accviz._tally import TOLERANCE, Batches, Tally, is_heaviest, ratio, tally_by

CELL_NAMES = ("tn", "fp", "fn", "tp")


class LabelSetCounter(Counter):
    """Predicted sets of labels, with no slider. Arrays here are (labels, rows), to sum quickly."""

    def confusion(self, thresholds: Floats, pooled: bool = False) -> Confusion:
        """Count at each threshold. `pooled` adds the labels up as one, which is much less work."""
        true, n_bands, dataset = self._true, len(thresholds) + 1, self.dataset
        band = self._bands(thresholds)

        def by_label(entries: Mask) -> Tally:
            label, row = np.nonzero(entries)
            own = dataset.weights_of(row), dataset.batches and dataset.batches[row]
            if pooled:
                return tally_by_band(0 * label, band[entries], (1, n_bands), *own)
            return tally_by_band(label, band[entries], (len(true), n_bands), *own)

        # A row is right once its last wrong label has dropped out, until a true one drops too.
        stops_right = np.where(true, band, n_bands - 1).min(axis=0)
        starts_right = np.minimum(np.where(true, 0, band).max(axis=0), stops_right)

        started, stopped = (
            sum_of_earlier_bands(dataset.tally_by(edge, n_bands)[None])[0]
            for edge in (starts_right, stops_right)
        )

        def of_steps(steps: Tally, batches: Batches | None = None) -> Tally:
            return sum_of_later_bands(tally_by(band.ravel(), n_bands, steps, batches)[None])[0]

        applies, right = by_label(true), started - stopped
        baseline = self._tally(self._has_commonest_set)[None][np.zeros(n_bands - 1, int)]
        batches = dataset.batches and dataset.batches[np.tile(np.arange(true.shape[1]), len(true))]
        return Confusion(
            hits=sum_of_later_bands(applies),
            misses=sum_of_earlier_bands(applies),
            false_alarms=sum_of_later_bands(by_label(~true)),
            right=right,
            wrong=dataset.total - right,
            commonest=np.zeros(len(thresholds), int),
            baseline_right=baseline,
            spread=partial(self._spread, thresholds),
            overlap=of_steps(self._overlap_steps, batches).map(lambda sums: sums.clip(0)),
            overlap_squared=lambda: of_steps(self._jaccard_steps(power=2)).square,
        )

    def cells(self, thresholds: Floats) -> Cells:
        """Give a row a label, with the columns of `CELL_NAMES`."""
        confusion = self.confusion(thresholds)
        passed = confusion.total - confusion.support - confusion.false_alarms
        cells = passed, confusion.false_alarms, confusion.misses, confusion.hits
        return Cells.from_dense(np.stack([each.weight for each in cells], axis=1))

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        flagged = self._flagged(threshold, rows)
        right = np.asarray((flagged == self._true[:, rows]).all(axis=0))
        return Decisions(flagged.T, right, np.ones(len(right), bool))

    @cached_property
    def _true(self) -> Mask:
        return np.ascontiguousarray(self.dataset.true.T)

    @cached_property
    def _values(self) -> Array:
        assert self.dataset.predicted is not None
        return np.ascontiguousarray(self.dataset.predicted.T)

    @cached_property
    def _weight(self) -> Array:
        weights = self.dataset.weights
        return np.ones(len(self.dataset.true)) if weights is None else weights.weight

    @cached_property
    def _has_commonest_set(self) -> Mask:
        packed = np.ascontiguousarray(np.packbits(self.dataset.true, axis=1))
        sets, which = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
        is_commonest = is_heaviest(tally_by(which, len(sets), self.dataset.weights).weight)
        return np.asarray(which == is_commonest.argmax())

    @cached_property
    def _overlap_steps(self) -> Tally:
        return self._jaccard_steps(power=1)

    def _jaccard_steps(self, power: int) -> Tally:
        """Give what flagging each label adds to its row times a power of its Jaccard index."""
        order = np.argsort(self._values, axis=0)[::-1]
        true = np.take_along_axis(self._true, order, axis=0)
        index = ratio(true.cumsum(axis=0), true.sum(axis=0) + (~true).cumsum(axis=0)) ** power
        steps = np.empty_like(index)
        np.put_along_axis(steps, order, np.diff(index, axis=0, prepend=0), axis=0)
        weights = self.dataset.weights or Tally.of_rows(self._weight)
        return weights.map(lambda each: (steps * each).ravel())

    def _spread(self, thresholds: Floats, slopes: Slopes) -> Floats:
        """Follow every row up the thresholds, since its labels are not independent."""
        true, band = self._true, self._bands(thresholds)
        square = self._weight if self.dataset.weights is None else self.dataset.weights.square
        # True labels are mostly few, and so sparse: a column for each hit, and one for each miss.
        (row, label), passing = np.nonzero(true.T), ~true
        shape = len(square), 2 * len(true)
        applying = sparse.csr_array((np.ones(len(row)), (row, label)), shape)
        alarms, found = passing.astype(np.float64), []
        misses = _dropping_out(band.T[true.T], np.arange(applying.nnz))
        passes = _dropping_out(band[passing], np.flatnonzero(passing))
        for stop in range(len(thresholds)):
            applying.indices[next(misses)] += len(true)
            alarms.flat[next(passes)] = 0
            of_hit, of_miss, of_alarm = (each[:, :, stop] for each in slopes)
            moves = np.ascontiguousarray(of_alarm) @ alarms
            moves += np.asarray(applying @ np.hstack([of_hit, of_miss]).T).T
            found.append(moves**2 @ square)
        return np.transpose(found)

    def _bands(self, thresholds: Floats) -> Integers:
        return self._values * len(thresholds)

    def _flagged(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Mask:
        return self._values[:, rows]

    def _tally(self, rows: Mask) -> Tally:
        weights, batches = self.dataset.weights, self.dataset.batches
        tally = (
            weights[rows].sum() if weights else Tally.of_rows(np.asarray(np.count_nonzero(rows)))
        )
        if batches is None:
            return tally
        by_batch = np.bincount(batches.of_row, self._weight * rows, batches.n)
        return tally.split(partial(np.asarray, by_batch))  # at once, so as not to keep `rows`


class MultilabelCounter(LabelSetCounter, SliderCounter):
    """A score for each label, all cut by one threshold."""

    @cached_property
    def ranking(self) -> Ranking:
        """Every label of every row: those that apply against those that do not."""
        weights, n_labels = self.dataset.weights, len(self.dataset.classes)
        each = None if weights is None else weights.map(lambda row: np.repeat(row, n_labels))
        return Ranking.of(self.scores, self.dataset.true, each)

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[Slice]:
        by_stop = [self._slices_at(threshold, shares) for threshold in thresholds]
        return [_join([slices[i] for slices in by_stop]) for i in range(len(shares))]

    def doubt(self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS) -> Doubt:
        marks = []
        for threshold in thresholds:
            distance, (reach,), sure_error = self._nearness(threshold, (share,))
            unsure = distance[rows] <= reach
            marks.append((distance[rows], unsure, sure_error[rows] & ~unsure))
        return Doubt(*map(np.array, zip(*marks, strict=True)))

    @cached_property
    def _values(self) -> Floats:
        return np.ascontiguousarray(self.scores.values.T, np.float64)

    def _bands(self, thresholds: Floats) -> Integers:
        return self.cuts(thresholds).searchsorted(self._values, "right")

    def _flagged(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Mask:
        return self._values[:, rows] >= self.cuts(threshold)

    @np.errstate(over="ignore")  # a distance past the largest float is rightly infinite
    def _nearness(self, threshold: float, shares: tuple[float, ...]) -> tuple[Floats, Floats, Mask]:
        """Give each row's distance, each share's reach, and the confident errors."""
        centre = self.ranking.centre(self.cuts(threshold))
        distance = reduce(np.minimum, (np.abs(label - centre) for label in self._values))
        if self.dataset.weights is None:
            rising, held = np.sort(distance), np.arange(1, len(distance) + 1)
        else:
            order = distance.argsort()
            rising, held = distance[order], np.cumsum(self._weight[order])
        wanted = np.array([*shares, UNSURE_SHARE_OF_MARGINS]) * held[-1] * (1 - TOLERANCE)
        reach = rising[held.searchsorted(wanted)]
        reach += rounding_slack(np.abs(centre) + reach, self.ranking.dtype)

        cut, (highest_false, lowest_true) = self.cuts(threshold), self._edges
        adds, misses = highest_false >= cut, lowest_true < cut
        if self.scores.kind == "margin":
            return distance, reach[:-1], (adds | misses) & (distance > reach[-1])
        no, yes = self.confident_bounds(cut)
        return distance, reach[:-1], adds & (highest_false >= yes) | misses & (lowest_true <= no)

    @cached_property
    def _edges(self) -> tuple[Floats, Floats]:
        """Each row's highest score of a label that does not apply, and lowest of one that does."""
        return (
            np.where(self._true, -np.inf, self._values).max(axis=0),
            np.where(self._true, self._values, np.inf).min(axis=0),
        )

    def _slices_at(self, threshold: float, shares: tuple[float, ...]) -> list[Slice]:
        distance, reaches, sure_error = self._nearness(threshold, shares)
        cut, right = self.cuts(threshold), self.decisions(threshold).right
        chance = np.full(len(right), np.nan)
        if self.scores.kind == "probability":
            near = np.flatnonzero(distance <= reaches.max())
            values = self._values[:, near]
            # The chance that every label is right, taking the labels as independent.
            chance[near] = np.where(values >= cut, values, 1 - values).clip(0, 1).prod(axis=0)
        centre = float(self.ranking.centre(cut))
        return [
            Slice(
                np.asarray(centre - float(reach)),
                np.asarray(centre + float(reach)),
                right=self._tally(inside & right),
                wrong=self._tally(inside & ~right),
                rest_right=self._tally(~inside & right),
                rest_wrong=self._tally(~inside & ~right),
                expected=np.asarray(chance[inside] @ self._weight[inside]),
                sure_errors=self._tally(~inside & sure_error),
            )
            for reach, inside in zip(reaches, distance <= reaches[:, None], strict=True)
        ]


def _dropping_out(bands: Integers, entries: Integers) -> Iterator[Integers]:
    """Give the entries of each band in turn, which no longer clear that threshold; then none."""
    order = bands.astype(np.min_scalar_type(bands.max(initial=0))).argsort(kind="stable")
    return chain(np.split(entries[order], np.bincount(bands).cumsum()), repeat(entries[:0]))


def _join(slices: list[Slice]) -> Slice:
    """Put the slices of single thresholds side by side."""
    columns = zip(*(vars(each).values() for each in slices), strict=True)
    joined: list[Any] = [
        Tally.stack(parts) if isinstance(parts[0], Tally) else np.array(parts) for parts in columns
    ]
    return Slice(*joined)
