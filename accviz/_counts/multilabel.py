"""Count a multilabel task, where a row is right only if all of its labels are."""

from collections.abc import Callable
from functools import cache, cached_property, partial, reduce
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._counts.bins import bins_of, sum_above, sum_below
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
from accviz._counts.label_bins import LabelBins
from accviz._counts.ranking import Ranking
from accviz._counts.sorted_labels import Nearness, SortedLabels
from accviz._counts.sorted_scores import SortedScores, ascending_order
from accviz._counts.windows import rounding_slack
from accviz._data.cells import Cells
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE, Tally, is_heaviest, tally_by
from accviz._threads import in_parallel

CELL_NAMES = ("tn", "fp", "fn", "tp")

# A page asks repeatedly for four sets of thresholds: its stops, its current one and its two optima.
# A set that is larger than a slider's is asked for only once, and its counts take much memory.
CACHED_COUNTS, MAX_CACHED_THRESHOLDS = 4, 1000

# The kinds of row that the least sure slices count.
RIGHT, UNSURE_ERROR, SURE_ERROR = KINDS = range(3)


class LabelSetCounter(Counter):
    """Counts predicted sets of labels, which no threshold changes.

    Arrays here are (labels, rows), the transpose of the dataset's, which is faster to sum.
    """

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self._cache: dict[bytes, tuple[LabelBins, Confusion]] = {}

    def confusion(self, thresholds: Floats) -> Confusion:
        return self._count(thresholds)[1]

    def cells(self, thresholds: Floats) -> Cells:
        """Return a matrix with a row for each label, and the columns of `CELL_NAMES`."""
        confusion = self.confusion(thresholds)
        true_negatives = confusion.total - confusion.support - confusion.false_alarms
        cells = true_negatives, confusion.false_alarms, confusion.misses, confusion.hits
        return Cells.from_dense(np.stack([cell.weight for cell in cells], axis=1))

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        flagged = bins_of(self._values[:, rows], self._value_cuts(np.array([threshold]))) > 0
        right = np.asarray((flagged == self._true[:, rows]).all(axis=0))
        return Decisions(flagged.T, right, np.ones(len(right), bool))

    def _count(self, thresholds: Floats) -> tuple[LabelBins, Confusion]:
        """Return the scores' bins and the counts at some thresholds, from the cache if possible."""
        key = np.asarray(thresholds, np.float64).tobytes()
        if key in self._cache:
            return self._cache[key]
        bins = LabelBins.of(self.dataset, self._true, self._values, self._value_cuts(thresholds))
        applies, others = bins.by_label()
        hits, misses, false_alarms = sum_above(applies), sum_below(applies), sum_above(others)
        counted = bins, self._confusion_from(thresholds, hits, misses, false_alarms, lambda: bins)
        if len(thresholds) <= MAX_CACHED_THRESHOLDS:
            self._cache = dict([*self._cache.items(), (key, counted)][-CACHED_COUNTS:])
        return counted

    def _confusion_from(
        self,
        thresholds: Floats,
        hits: Tally,
        misses: Tally,
        false_alarms: Tally,
        bins: Callable[[], LabelBins],
    ) -> Confusion:
        """Return a `Confusion` of the labels' counts, adding the counts of whole rows.

        `bins` is a function, since only the variance and the row sums need its result.
        """
        cuts = self._value_cuts(thresholds)
        started, stopped = (edge.below(edge.rank(cuts)) for edge in self._sorted_edges)
        right, zeros = started - stopped, np.zeros(len(thresholds), int)
        return Confusion(
            hits=hits,
            misses=misses,
            false_alarms=false_alarms,
            right=right,
            wrong=self.dataset.total - right,
            commonest=zeros,
            baseline_right=self._commonest_set[None][zeros],
            delta_variance=lambda gradient: bins().delta_variance(gradient),
            row_sums=cache(lambda: bins().row_sums()),
        )

    def _value_cuts(self, thresholds: Floats) -> Floats:
        """Return, for each threshold, the least of `_values` at which a label is flagged."""
        return np.ones(len(thresholds))

    @cached_property
    def _true(self) -> Mask:
        return np.ascontiguousarray(self.dataset.true.T)

    @cached_property
    def _values(self) -> Array:
        """What is compared with the cuts: the predictions here, and the scores in the subclass."""
        assert self.dataset.predicted is not None
        return np.ascontiguousarray(self.dataset.predicted.T)

    @cached_property
    def _edges(self) -> tuple[Floats, Floats]:
        """Each row's highest value among its false labels, and its lowest among its true ones.

        The row is right exactly when the cut is above the first and at most the second.
        """
        labels = list(zip(self._true, self._values, strict=True))
        highest = reduce(np.maximum, (np.where(true, -np.inf, values) for true, values in labels))
        lowest = reduce(np.minimum, (np.where(true, values, np.inf) for true, values in labels))
        return highest.astype(np.float64), lowest.astype(np.float64)

    @cached_property
    def _sorted_edges(self) -> list[SortedScores]:
        """Both `_edges`, sorted, of the rows that are right at some threshold."""
        can_be_right, dataset = np.less(*self._edges), self.dataset
        return [
            SortedScores.of(edge, can_be_right, dataset.weights, clusters=dataset.clusters)
            for edge in self._edges
        ]

    @cached_property
    def _commonest_set(self) -> Tally:
        """The tally of the rows that have the commonest set of labels, which is the baseline."""
        packed = np.packbits(self.dataset.true, axis=1)
        packed = np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]))
        as_one = ">u8" if packed.shape[1] == 8 else f"V{packed.shape[1]}"  # integers sort quicker
        sets, which = np.unique(packed.view(as_one).ravel(), return_inverse=True)
        is_commonest = is_heaviest(tally_by(which, len(sets), self.dataset.weights).weight)
        return self.dataset.tally_by(which == is_commonest.argmax(), 2)[1]


class MultilabelCounter(LabelSetCounter, SliderCounter):
    """Counts a score for each label, with one threshold for all the labels."""

    @cached_property
    def ranking(self) -> Ranking:
        """The sorted scores of all labels of all rows. The positives are those that apply."""
        weights, n_labels = self.dataset.weights, len(self.dataset.classes)
        repeated = weights and weights.map(lambda sums: np.repeat(sums, n_labels))
        return Ranking.of(self.scores, self.dataset.true, repeated)

    @cached_property
    def peaks(self) -> Floats:
        """The cuts at which a metric can peak: each score of a label that applies, and infinity."""
        return np.append(np.unique(self.ranking.positives.scores), np.inf)

    @cached_property
    def pooled_at_peaks(self) -> Confusion:
        """The counts at `peaks` with the labels pooled, which is fast however many peaks."""
        hits, false_alarms = self.ranking.above(self.peaks[None])
        misses = self.ranking.positives.total - hits
        bins = partial(LabelBins.of, self.dataset, self._true, self._values, self.peaks)
        return self._confusion_from(self.peaks, hits, misses, false_alarms, bins)

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        by_stop = self._at_each_stop(thresholds, partial(self._count_rings, shares))
        half_widths, tallies, expected = zip(*by_stop, strict=True)
        by_ring = [Tally.stack(tallies)[:, kind :: len(KINDS)] for kind in KINDS]
        right, wrong = by_ring[RIGHT], by_ring[UNSURE_ERROR] + by_ring[SURE_ERROR]
        centre = self.ranking.clip_to_scores(self.cuts(thresholds))
        with np.errstate(over="ignore"):
            return [
                SliceCounts(
                    low=centre - half_width,
                    high=centre + half_width,
                    right=sum_below(right)[:, ring],
                    wrong=sum_below(wrong)[:, ring],
                    rest_right=sum_above(right)[:, ring],
                    rest_wrong=sum_above(wrong)[:, ring],
                    expected=np.cumsum(expected, axis=1)[:, ring],
                    sure_errors=sum_above(by_ring[SURE_ERROR])[:, ring],
                )
                for ring, half_width in enumerate(np.transpose(half_widths))
            ]

    def _count_rings(
        self, shares: tuple[float, ...], nearness: Nearness
    ) -> tuple[Floats, Tally, Floats]:
        """Count the least sure rows at one cut, by ring.

        The slices for ascending shares are nested. Ring i holds the rows that slice i adds to the
        one before, and a last ring holds the rows outside them all. Return each slice's half-width,
        the tally of each ring and kind of row (flattened, ring first), and each ring's expected
        right weight.
        """
        half_width, weights = self._half_widths(nearness, shares), self.dataset.weights
        ring = (nearness.distance > half_width[:, None]).sum(axis=0, dtype=np.uint8)
        kind = self._wrong(nearness.cut).view(np.uint8) + self._sure_errors(nearness)
        tally = self.dataset.tally_by(len(KINDS) * ring + kind, len(KINDS) * (len(shares) + 1))
        if self.scores.kind == "margin":
            return half_width, tally, np.full(len(shares), np.nan)
        rows = np.flatnonzero(ring < len(shares))
        p_right = self._sorted.p_right.take(nearness.places[rows])
        p_right *= 1 if weights is None else weights.weight[rows]
        expected = np.bincount(ring[rows], p_right, len(shares))
        return half_width, tally, np.asarray(expected, np.float64)

    def row_confidence(
        self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS
    ) -> RowConfidence:
        def marks(nearness: Nearness) -> tuple[Floats, Mask, Mask]:
            unsure = nearness.distance[rows] <= self._half_widths(nearness, (share,))
            return nearness.distance[rows], unsure, self._sure_errors(nearness)[rows] & ~unsure

        by_stop = self._at_each_stop(thresholds, marks)
        return RowConfidence(*map(np.array, zip(*by_stop, strict=True)))

    @cached_property
    def _values(self) -> Floats:
        return np.ascontiguousarray(self.scores.values.T)

    @cached_property
    def _sorted(self) -> SortedLabels:
        return SortedLabels.of(self.scores)

    def _value_cuts(self, thresholds: Floats) -> Floats:
        # Never -inf, which is the edge of a row whose labels all apply.
        return np.maximum(self.cuts(thresholds), float(np.finfo(self.scores.values.dtype).min))

    def _at_each_stop(self, thresholds: Floats, function: Callable[[Nearness], Any]) -> list[Any]:
        """Call `function` with the rows' `Nearness` to each threshold, and return the results."""
        bins, cuts = self._count(thresholds)[0].bins, self._value_cuts(thresholds)
        labels, centres = self._sorted, self.ranking.clip_to_scores(cuts)

        def at(stop: int) -> Any:
            n_under = (bins <= stop).view(np.uint8).sum(0, np.min_scalar_type(len(bins)))
            return function(labels.nearness(cuts[stop], centres[stop], n_under))

        return in_parallel(at, range(len(cuts)), bins.size)

    @np.errstate(over="ignore")  # a distance past the largest float is rightly infinite
    def _half_widths(self, nearness: Nearness, shares: tuple[float, ...]) -> Floats:
        """Return the distances from the cut that hold each ascending share of the weight."""
        distance = nearness.distance
        wanted = np.array(shares) * (1 - TOLERANCE)
        if (weights := self.dataset.weights) is None:
            last = np.ceil(wanted * len(distance)).astype(int) - 1
            half_width = np.sort(np.partition(distance, last[-1])[: last[-1] + 1])[last]
        else:
            order = ascending_order(distance)
            cumulative = np.cumsum(weights.weight[order])
            half_width = distance[order[cumulative.searchsorted(wanted * cumulative[-1])]]
        slack = rounding_slack(abs(nearness.centre) + half_width, self.ranking.dtype)
        return np.asarray(half_width + slack)

    def _wrong(self, cut: float) -> Mask:
        """Return a mask of the rows that have a wrong label at this cut."""
        highest_false, lowest_true = self._edges
        return (highest_false >= cut) | (lowest_true < cut)

    def _sure_errors(self, nearness: Nearness) -> Mask:
        """Return a mask of the rows that are confidently wrong.

        With probabilities, that takes one confidently wrong label. With margins, it takes a wrong
        row with no score near the cut.
        """
        cut = nearness.cut
        if self.scores.kind == "margin":
            half_width = self._half_widths(nearness, (UNSURE_SHARE_OF_MARGINS,))
            return self._wrong(cut) & (nearness.distance > half_width)
        highest_false, lowest_true = self._edges
        no, yes = self.confident_bounds(np.asarray(cut))
        has_sure_alarm = highest_false >= max(cut, float(yes))
        return np.asarray(has_sure_alarm | (lowest_true < cut) & (lowest_true <= no))
