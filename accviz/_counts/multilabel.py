"""Count a multilabel task, where a row is right only if all of its labels are."""

from collections.abc import Callable
from functools import cache, cached_property, partial, reduce
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._counts.bands import bands_of, sum_of_earlier_bands, sum_of_later_bands
from accviz._counts.interface import (
    ALL_ROWS,
    UNSURE_SHARE_OF_MARGINS,
    Confusion,
    Counter,
    Decisions,
    RowChoice,
    RowConfidence,
    SliceCounts,
    SliderCounter,
)
from accviz._counts.label_bands import LabelBands
from accviz._counts.ranking import Ranking
from accviz._counts.sorted_labels import Nearness, SortedLabels
from accviz._counts.sorted_scores import SortedScores, rising_order
from accviz._counts.windows import rounding_slack
from accviz._data.cells import Cells
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE, Tally, is_heaviest, tally_by
from accviz._threads import in_parallel

CELL_NAMES = ("tn", "fp", "fn", "tp")

# A page asks again and again for its stops, its threshold and its two optima. More thresholds than
# a slider has are asked for once, and their counts are large.
KEPT_COUNTS, MAX_KEPT_THRESHOLDS = 4, 1000

# The kinds of row that the least sure slices count.
RIGHT, UNSURE_ERROR, SURE_ERROR = KINDS = range(3)


class LabelSetCounter(Counter):
    """Predicted sets of labels, with no slider. Arrays here are (labels, rows), to sum quickly."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self._kept: dict[bytes, tuple[LabelBands, Confusion]] = {}

    def confusion(self, thresholds: Floats) -> Confusion:
        return self._count(thresholds)[1]

    def cells(self, thresholds: Floats) -> Cells:
        """Give a row a label, with the columns of `CELL_NAMES`."""
        confusion = self.confusion(thresholds)
        passed = confusion.total - confusion.support - confusion.false_alarms
        cells = passed, confusion.false_alarms, confusion.misses, confusion.hits
        return Cells.from_dense(np.stack([each.weight for each in cells], axis=1))

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        flagged = bands_of(self._values[:, rows], self._value_cuts(np.array([threshold]))) > 0
        right = np.asarray((flagged == self._true[:, rows]).all(axis=0))
        return Decisions(flagged.T, right, np.ones(len(right), bool))

    def _count(self, thresholds: Floats) -> tuple[LabelBands, Confusion]:
        """Count at some thresholds, unless that has just been done."""
        key = np.asarray(thresholds, np.float64).tobytes()
        if key in self._kept:
            return self._kept[key]
        bands = LabelBands.of(self.dataset, self._true, self._values, self._value_cuts(thresholds))
        applies, others = bands.by_label()
        hits, false_alarms = sum_of_later_bands(applies), sum_of_later_bands(others)
        counts = hits, sum_of_earlier_bands(applies), false_alarms
        found = bands, self._with_rows(thresholds, *counts, lambda: bands)
        if len(thresholds) <= MAX_KEPT_THRESHOLDS:
            self._kept = dict([*self._kept.items(), (key, found)][-KEPT_COUNTS:])
        return found

    def _with_rows(
        self,
        thresholds: Floats,
        hits: Tally,
        misses: Tally,
        false_alarms: Tally,
        bands: Callable[[], LabelBands],
    ) -> Confusion:
        """Complete the labels' counts with those of whole rows."""
        cuts = self._value_cuts(thresholds)
        started, stopped = (each.below(each.rank(cuts)) for each in self._right_between)
        right, same = started - stopped, np.zeros(len(thresholds), int)
        return Confusion(
            hits, misses, false_alarms, right, self.dataset.total - right,
            commonest=same,
            baseline_right=self._commonest_set[None][same],
            delta_variance=lambda slopes: bands().delta_variance(slopes),
            row_sums=cache(lambda: bands().row_sums()),
        )  # fmt: skip

    def _value_cuts(self, thresholds: Floats) -> Floats:
        """Give what `_values` must reach for a label to be flagged."""
        return np.ones(len(thresholds))

    @cached_property
    def _true(self) -> Mask:
        return np.ascontiguousarray(self.dataset.true.T)

    @cached_property
    def _values(self) -> Array:
        assert self.dataset.predicted is not None
        return np.ascontiguousarray(self.dataset.predicted.T)

    @cached_property
    def _edges(self) -> tuple[Floats, Floats]:
        """Each row's highest value of a label that does not apply, and lowest of one that does."""
        labels = list(zip(self._true, self._values, strict=True))
        highest = reduce(np.maximum, (np.where(true, -np.inf, values) for true, values in labels))
        lowest = reduce(np.minimum, (np.where(true, values, np.inf) for true, values in labels))
        return highest.astype(np.float64), lowest.astype(np.float64)

    @cached_property
    def _right_between(self) -> list[SortedScores]:
        """A row is right once its last wrong label has dropped out, until a true one drops too."""
        can_be_right, dataset = np.less(*self._edges), self.dataset
        return [
            SortedScores.of(edge, can_be_right, dataset.weights, clusters=dataset.clusters)
            for edge in self._edges
        ]

    @cached_property
    def _commonest_set(self) -> Tally:
        """The rows that have the commonest set of labels."""
        packed = np.packbits(self.dataset.true, axis=1)
        packed = np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]))
        as_one = ">u8" if packed.shape[1] == 8 else f"V{packed.shape[1]}"  # integers sort quicker
        sets, which = np.unique(packed.view(as_one).ravel(), return_inverse=True)
        is_commonest = is_heaviest(tally_by(which, len(sets), self.dataset.weights).weight)
        return self.dataset.tally_by(which == is_commonest.argmax(), 2)[1]


class MultilabelCounter(LabelSetCounter, SliderCounter):
    """A score for each label, all cut by one threshold."""

    @cached_property
    def ranking(self) -> Ranking:
        """Every label of every row: those that apply against those that do not."""
        weights, n_labels = self.dataset.weights, len(self.dataset.classes)
        each = None if weights is None else weights.map(lambda row: np.repeat(row, n_labels))
        return Ranking.of(self.scores, self.dataset.true, each)

    @cached_property
    def peaks(self) -> Floats:
        """Every metric peaks at the score of a label that applies, or where nothing is flagged."""
        return np.append(np.unique(self.ranking.positives.scores), np.inf)

    @cached_property
    def pooled_at_peaks(self) -> Confusion:
        """The counts there of all the labels as one, which are quick however many the peaks."""
        hits, false_alarms = self.ranking.above(self.peaks[None])
        misses = self.ranking.positives.total - hits
        bands = partial(LabelBands.of, self.dataset, self._true, self._values, self.peaks)
        return self._with_rows(self.peaks, hits, misses, false_alarms, bands)

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        by_stop = self._at_each_stop(thresholds, partial(self._rings, shares))
        reaches, tallies, expected = zip(*by_stop, strict=True)
        by_ring = [Tally.stack(tallies)[:, kind :: len(KINDS)] for kind in KINDS]
        right, wrong = by_ring[RIGHT], by_ring[UNSURE_ERROR] + by_ring[SURE_ERROR]
        centre = self.ranking.centre(self.cuts(thresholds))
        with np.errstate(over="ignore"):
            return [
                SliceCounts(
                    low=centre - reach,
                    high=centre + reach,
                    right=sum_of_earlier_bands(right)[:, ring],
                    wrong=sum_of_earlier_bands(wrong)[:, ring],
                    rest_right=sum_of_later_bands(right)[:, ring],
                    rest_wrong=sum_of_later_bands(wrong)[:, ring],
                    expected=np.cumsum(expected, axis=1)[:, ring],
                    sure_errors=sum_of_later_bands(by_ring[SURE_ERROR])[:, ring],
                )
                for ring, reach in enumerate(np.transpose(reaches))
            ]

    def _rings(self, shares: tuple[float, ...], near: Nearness) -> tuple[Floats, Tally, Floats]:
        """Count the rings between slices that lie one inside the other, and the rows beyond them.

        Give each slice's reach; each ring's tally of each of the `KINDS` in turn; and the weight
        that the scores expect to be right in each ring.
        """
        reach, weights = self._reaches(near, shares), self.dataset.weights
        ring = (near.distance > reach[:, None]).sum(axis=0, dtype=np.uint8)
        kind = self._wrong(near.cut).view(np.uint8) + self._sure_errors(near)
        tally = self.dataset.tally_by(len(KINDS) * ring + kind, len(KINDS) * (len(shares) + 1))
        if self.scores.kind == "margin":
            return reach, tally, np.full(len(shares), np.nan)
        rows = np.flatnonzero(ring < len(shares))
        chances = self._sorted.chances.take(near.places[rows])
        chances *= 1 if weights is None else weights.weight[rows]
        return reach, tally, np.asarray(np.bincount(ring[rows], chances, len(shares)), np.float64)

    def doubt(self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS) -> RowConfidence:
        def marks(near: Nearness) -> tuple[Floats, Mask, Mask]:
            unsure = near.distance[rows] <= self._reaches(near, (share,))
            return near.distance[rows], unsure, self._sure_errors(near)[rows] & ~unsure

        return RowConfidence(
            *map(np.array, zip(*self._at_each_stop(thresholds, marks), strict=True))
        )

    @cached_property
    def _values(self) -> Floats:
        return np.ascontiguousarray(self.scores.values.T)

    @cached_property
    def _sorted(self) -> SortedLabels:
        return SortedLabels.of(self.scores)

    def _value_cuts(self, thresholds: Floats) -> Floats:
        # Never -inf, which is the edge of a row whose labels all apply.
        return np.maximum(self.cuts(thresholds), float(np.finfo(self.scores.values.dtype).min))

    def _at_each_stop(self, thresholds: Floats, judge: Callable[[Nearness], Any]) -> list[Any]:
        band, cuts = self._count(thresholds)[0].band, self._value_cuts(thresholds)
        labels, centres = self._sorted, self.ranking.centre(cuts)

        def at(stop: int) -> Any:
            n_under = (band <= stop).view(np.uint8).sum(0, np.min_scalar_type(len(band)))
            return judge(labels.nearness(cuts[stop], centres[stop], n_under))

        return in_parallel(at, range(len(cuts)), band.size)

    @np.errstate(over="ignore")  # a distance past the largest float is rightly infinite
    def _reaches(self, near: Nearness, shares: tuple[float, ...]) -> Floats:
        """Give the distance that takes in each of some rising shares of the weight."""
        distance = near.distance
        wanted = np.array(shares) * (1 - TOLERANCE)
        if (weights := self.dataset.weights) is None:
            last = np.ceil(wanted * len(distance)).astype(int) - 1
            reach = np.sort(np.partition(distance, last[-1])[: last[-1] + 1])[last]
        else:
            order = rising_order(distance)
            held = np.cumsum(weights.weight[order])
            reach = distance[order[held.searchsorted(wanted * held[-1])]]
        return np.asarray(reach + rounding_slack(abs(near.centre) + reach, self.ranking.dtype))

    def _wrong(self, cut: float) -> Mask:
        highest_false, lowest_true = self._edges
        return (highest_false >= cut) | (lowest_true < cut)

    def _sure_errors(self, near: Nearness) -> Mask:
        cut = near.cut
        if self.scores.kind == "margin":
            reach = self._reaches(near, (UNSURE_SHARE_OF_MARGINS,))
            return self._wrong(cut) & (near.distance > reach)
        (highest_false, lowest_true), (no, yes) = (
            self._edges,
            self.confident_bounds(np.asarray(cut)),
        )
        adds = highest_false >= max(cut, float(yes))
        return np.asarray(adds | (lowest_true < cut) & (lowest_true <= no))
