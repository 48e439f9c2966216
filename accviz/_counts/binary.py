"""Count a binary task, where a row is flagged when its score is at least the threshold."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from accviz._arrays import Floats, Integers
from accviz._counts.interface import (
    ALL_ROWS,
    UNSURE_SHARE_OF_MARGINS,
    Confusion,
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
from accviz._data.tally import Tally


class BinaryCounter(SliderCounter):
    """Counts from the sorted scores of each class, so a threshold costs two binary searches."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        assert dataset.classes.positive is not None
        self.positive = dataset.classes.positive

    @cached_property
    def ranking(self) -> Ranking:
        """The sorted scores of the positive class and of the negative class."""
        dataset = self.dataset
        is_positive = dataset.true == self.positive
        return Ranking.of(self.scores, is_positive, dataset.weights, dataset.clusters)

    def confusion(self, thresholds: Floats) -> Confusion:
        cuts, (positives, negatives) = self.cuts(thresholds), self.ranking.parts
        counts = self.confusion_at_ranks(positives.rank(cuts), negatives.rank(cuts))
        return replace(counts, thresholds=np.asarray(thresholds, np.float64))

    @cached_property
    def at_peaks(self) -> tuple[Floats, Confusion]:
        """The cuts at which a metric can peak, with their counts: each positive, all and none."""
        positives, negatives = self.ranking.parts
        cuts = np.append(positives.scores, [self.ranking.lowest, np.inf])
        return cuts, self.confusion_at_ranks(positives.rank(cuts), negatives.rank(cuts))

    def confusion_at_ranks(self, positive_ranks: Integers, negative_ranks: Integers) -> Confusion:
        """Return the counts at thresholds that are given by the rank of each in either class."""
        positives, negatives = self.ranking.parts
        tn, fp = negatives.below(negative_ranks), negatives.above(negative_ranks)
        fn, tp = positives.below(positive_ranks), positives.above(positive_ranks)
        # One class's misses are the other's false alarms. The positive class may be 0 or 1.
        order = 1 if self.positive else -1
        hits, misses = (Tally.stack(pair[::order]) for pair in ([tn, tp], [fp, fn]))

        def cross_term(gradient: Gradient) -> Floats:
            products = gradient.misses * gradient.false_alarms[:, ::-1]
            return np.asarray((misses.squared_weight * products).sum(axis=1))

        return one_label_confusion(hits, misses, misses[::-1], cross_term)

    def cells(self, thresholds: Floats) -> Cells:
        confusion = self.confusion(thresholds)
        hits, misses = confusion.hits.weight, confusion.misses.weight
        return Cells.from_dense(np.array([[hits[0], misses[0]], [misses[1], hits[1]]]))

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        flagged = self.is_at_or_above(threshold, rows)
        predicted = (flagged if self.positive else ~flagged).view(np.int8)
        right = predicted == self.dataset.true[rows]
        return Decisions(predicted, right, np.ones(len(right), bool))

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        cuts = self.cuts(thresholds)
        sure = self._confident_beyond(cuts)
        windows = zip(*self._window(cuts, np.array(shares)[:, None]), strict=True)
        return [self._slice_counts(cuts, low, high, *sure) for low, high in windows]

    def row_confidence(
        self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS
    ) -> RowConfidence:
        cuts = self.cuts(thresholds)[:, None]
        values = self.scores.values[rows].astype(np.float64)
        low, high = self._window(cuts, share)
        sure_below, sure_above = self._confident_beyond(cuts)
        unsure = (values >= low) & (values <= high)
        flagged = values >= cuts
        sure = np.where(flagged, values > sure_above, values < sure_below)
        wrong = flagged != (self.dataset.true[rows] == self.positive)
        with np.errstate(over="ignore"):
            distance = np.abs(values - self.ranking.clip_to_scores(cuts))
        return RowConfidence(distance, unsure, confidently_wrong=wrong & sure & ~unsure)

    def _window(self, cuts: Floats, share: float | Floats) -> tuple[Floats, Floats]:
        """Return the ends of the range of scores around each cut that holds `share` of the rows."""
        return window(self.ranking, cuts, share * self.ranking.total.weight, both_sides=True)

    def _confident_beyond(self, cuts: Floats) -> tuple[Floats, Floats]:
        """Return the scores below which a "no" is confident, and above which a "yes" is."""
        if self.scores.kind == "margin":
            return self._window(cuts, UNSURE_SHARE_OF_MARGINS)
        no, yes = self.confident_bounds(cuts)
        return np.nextafter(no, np.inf), np.nextafter(yes, -np.inf)

    def _slice_counts(
        self, cuts: Floats, low: Floats, high: Floats, sure_below: Floats, sure_above: Floats
    ) -> SliceCounts:
        """Count the slice of rows with a score from `low` to `high`, at each cut."""
        positives, negatives = self.ranking.parts
        # The ranks of the slice's ends and of the cut, among the positives (p) and negatives (n).
        (p_low, p_cut, p_high), (n_low, n_cut, n_high) = (
            (part.rank(low), part.rank(cuts), part.rank(high, "right"))
            for part in (positives, negatives)
        )
        fn, tn = positives.between(p_low, p_cut), negatives.between(n_low, n_cut)

        expected = np.full(len(cuts), np.nan)
        if self.scores.kind == "probability":
            # A flagged row is right with probability p, its score, and any other with 1 - p.
            expected = (fn + tn).weight + sum(
                part.probability_between(cut, top) - part.probability_between(bottom, cut)
                for part, bottom, cut, top in (
                    (positives, p_low, p_cut, p_high),
                    (negatives, n_low, n_cut, n_high),
                )
            )
        sure_misses = positives.below(np.minimum(p_low, positives.rank(sure_below)))
        sure_alarms = negatives.above(np.maximum(n_high, negatives.rank(sure_above, "right")))
        return SliceCounts(
            low=low,
            high=high,
            right=tn + positives.between(p_cut, p_high),
            wrong=fn + negatives.between(n_cut, n_high),
            rest_right=negatives.below(n_low) + positives.above(p_high),
            rest_wrong=positives.below(p_low) + negatives.above(n_high),
            expected=expected,
            sure_errors=sure_misses + sure_alarms,
        )
