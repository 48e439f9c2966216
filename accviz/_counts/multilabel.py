"""Count a multilabel task, where a row is right only if all of its labels are."""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._cells import Cells
from accviz._counts.bands import sum_of_earlier_bands, sum_of_later_bands, tally_by_band
from accviz._counts.interface import (
    ALL_ROWS,
    CONFIDENT,
    UNSURE_SHARE_OF_MARGINS,
    Confusion,
    Counter,
    Decisions,
    Doubt,
    RowChoice,
    Slice,
    SliderCounter,
)
from accviz._counts.ranking import Ranking
from accviz._counts.windows import rounding_slack
from accviz._tally import TOLERANCE, Tally, heaviest, ratio, tally_by

CELL_NAMES = ("tn", "fp", "fn", "tp")


class LabelSetCounter(Counter):
    """Predicted sets of labels, with no slider. Arrays here are (labels, rows), to sum quickly."""

    def confusion(self, thresholds: Floats, pooled: bool = False) -> Confusion:
        """Count at each threshold. `pooled` adds the labels up as one, which is much less work."""
        true, n_bands = self._true, len(thresholds) + 1
        band = self._bands(thresholds)

        def by_label(entries: Mask) -> Tally:
            label, row = np.nonzero(entries)
            weights = self.dataset.weights_of(row)
            if pooled:
                return tally_by_band(0 * label, band[entries], (1, n_bands), weights)
            return tally_by_band(label, band[entries], (len(true), n_bands), weights)

        # A row is right once its last wrong label has dropped out, until a true one drops too.
        stops_right = np.where(true, band, n_bands - 1).min(axis=0)
        starts_right = np.minimum(np.where(true, 0, band).max(axis=0), stops_right)

        def right_among(rows: Mask) -> Tally:
            started, stopped = (
                tally_by(edge[rows], n_bands, self.dataset.weights_of(rows)).map(
                    sum_of_earlier_bands
                )
                for edge in (starts_right, stops_right)
            )
            return started - stopped

        applies, right = by_label(true), right_among(np.ones(true.shape[1], bool))
        baseline = self._tally(self._has_commonest_set).map(lambda sums: np.full(n_bands - 1, sums))
        overlap = np.bincount(band.ravel(), self._jaccard_steps.ravel(), n_bands)
        return Confusion(
            hits=applies.map(sum_of_later_bands),
            misses=applies.map(sum_of_earlier_bands),
            false_alarms=by_label(~true).map(sum_of_later_bands),
            right=right,
            wrong=self.dataset.total - right,
            commonest=np.zeros(len(thresholds), int),
            baseline_right=baseline,
            baseline_only=baseline - right_among(self._has_commonest_set),
            overlap=sum_of_later_bands(overlap).clip(0),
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
        sets, group = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
        commonest = heaviest(tally_by(group, len(sets), self.dataset.weights).weight)
        return np.asarray(group == commonest)

    @cached_property
    def _jaccard_steps(self) -> Floats:
        """How much each label adds to its row's weighted Jaccard index when it is flagged."""
        order = np.argsort(self._values, axis=0)[::-1]
        true = np.take_along_axis(self._true, order, axis=0)
        index = ratio(true.cumsum(axis=0), true.sum(axis=0) + (~true).cumsum(axis=0))
        steps = np.empty_like(index)
        np.put_along_axis(steps, order, np.diff(index, axis=0, prepend=0), axis=0)
        return np.asarray(steps * self._weight)

    def _bands(self, thresholds: Floats) -> Integers:
        return self._values * len(thresholds)

    def _flagged(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Mask:
        return self._values[:, rows]

    def _tally(self, rows: Mask) -> Tally:
        if self.dataset.weights is None:
            return Tally.of_rows(np.asarray(np.count_nonzero(rows)))
        return self.dataset.weights[rows].sum()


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
        no, yes = self.ranking.cuts([round(1 - CONFIDENT, 9), CONFIDENT])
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


def _join(slices: list[Slice]) -> Slice:
    """Put the slices of single thresholds side by side."""
    columns = zip(*(vars(each).values() for each in slices), strict=True)
    joined: list[Any] = [
        Tally.stack(parts) if isinstance(parts[0], Tally) else np.array(parts) for parts in columns
    ]
    return Slice(*joined)
