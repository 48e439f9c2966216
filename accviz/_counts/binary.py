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
    """Two arrays of sorted scores, so that a threshold costs two binary searches."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        assert dataset.classes.positive is not None
        self.positive = dataset.classes.positive

    @cached_property
    def ranking(self) -> Ranking:
        """Positives against negatives."""
        dataset = self.dataset
        is_positive = dataset.true == self.positive
        return Ranking.of(self.scores, is_positive, dataset.weights, dataset.clusters)

    def confusion(self, thresholds: Floats) -> Confusion:
        cuts = self.cuts(thresholds)
        counts = self.confusion_at_ranks(
            self.ranking.positives.rank(cuts), self.ranking.negatives.rank(cuts)
        )
        return replace(counts, thresholds=np.asarray(thresholds, np.float64))

    def confusion_at_ranks(self, missed: Integers, passed: Integers) -> Confusion:
        """Count where so many positives and so many negatives lie under the threshold."""
        positives, negatives = self.ranking.parts
        tn, fp = negatives.below(passed), negatives.above(passed)
        fn, tp = positives.below(missed), positives.above(missed)
        order = 1 if self.positive else -1
        hits, misses = (Tally.stack(pair[::order]) for pair in ([tn, tp], [fp, fn]))

        def crossed(slopes: Gradient) -> Floats:
            both = slopes.misses * slopes.false_alarms[:, ::-1]
            return np.asarray((misses.squared_weight * both).sum(axis=1))

        return one_label_confusion(hits, misses, misses[::-1], crossed)

    def cells(self, thresholds: Floats) -> Cells:
        confusion = self.confusion(thresholds)
        hits, misses = confusion.hits.weight, confusion.misses.weight
        return Cells.from_dense(np.array([[hits[0], misses[0]], [misses[1], hits[1]]]))

    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        flagged = self.reaches(threshold, rows)
        predicted = (flagged if self.positive else ~flagged).view(np.int8)
        right = predicted == self.dataset.true[rows]
        return Decisions(predicted, right, np.ones(len(right), bool))

    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        cuts = self.cuts(thresholds)
        sure = self._sure_bounds(cuts)
        windows = zip(*self._window(cuts, np.array(shares)[:, None]), strict=True)
        return [self._slice(cuts, low, high, *sure) for low, high in windows]

    def doubt(self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS) -> RowConfidence:
        cuts = self.cuts(thresholds)[:, None]
        values = self.scores.values[rows].astype(np.float64)
        low, high = self._window(cuts, share)
        sure_below, sure_above = self._sure_bounds(cuts)
        unsure = (values >= low) & (values <= high)
        flagged = values >= cuts
        sure = np.where(flagged, values > sure_above, values < sure_below)
        wrong = flagged != (self.dataset.true[rows] == self.positive)
        with np.errstate(over="ignore"):
            distance = np.abs(values - self.ranking.centre(cuts))
        return RowConfidence(distance, unsure, wrong & sure & ~unsure)

    def _window(self, cuts: Floats, share: float | Floats) -> tuple[Floats, Floats]:
        return window(self.ranking, cuts, share * self.ranking.total.weight, both_sides=True)

    def _sure_bounds(self, cuts: Floats) -> tuple[Floats, Floats]:
        """Give the scores beyond which a "no" and a "yes" are confident."""
        if self.scores.kind == "margin":
            return self._window(cuts, UNSURE_SHARE_OF_MARGINS)
        no, yes = self.confident_bounds(cuts)
        return np.nextafter(no, np.inf), np.nextafter(yes, -np.inf)

    def _slice(
        self, cuts: Floats, low: Floats, high: Floats, sure_below: Floats, sure_above: Floats
    ) -> SliceCounts:
        positives, negatives = self.ranking.parts
        (p_low, p_cut, p_high), (n_low, n_cut, n_high) = (
            (part.rank(low), part.rank(cuts), part.rank(high, "right"))
            for part in (positives, negatives)
        )
        missed, passed = positives.between(p_low, p_cut), negatives.between(n_low, n_cut)

        expected = np.full(len(cuts), np.nan)
        if self.scores.kind == "probability":
            # A flagged row is right with its probability, and any other with 1 less it.
            expected = (missed + passed).weight + sum(
                part.probability_between(cut, top) - part.probability_between(bottom, cut)
                for part, bottom, cut, top in (
                    (positives, p_low, p_cut, p_high),
                    (negatives, n_low, n_cut, n_high),
                )
            )
        sure_misses = positives.below(np.minimum(p_low, positives.rank(sure_below)))
        sure_alarms = negatives.above(np.maximum(n_high, negatives.rank(sure_above, "right")))
        return SliceCounts(
            low,
            high,
            right=passed + positives.between(p_cut, p_high),
            wrong=missed + negatives.between(n_cut, n_high),
            rest_right=negatives.below(n_low) + positives.above(p_high),
            rest_wrong=positives.below(p_low) + negatives.above(n_high),
            expected=expected,
            sure_errors=sure_misses + sure_alarms,
        )
