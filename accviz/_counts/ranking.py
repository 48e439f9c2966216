"""The sorted scores of the positives and of the negatives, and searches among them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._counts.sorted_scores import SortedScores
from accviz._data.dataset import Dataset, Scores
from accviz._data.tally import Clusters, Tally
from accviz._decimals import as_compared, shortest_decimal
from accviz._threads import in_parallel


@dataclass(frozen=True)
class Ranking:
    """The sorted scores of the positives and of the negatives.

    The positives are the rows that belong at or above a threshold. Under a confidence floor they
    are the right answers, and the negatives are the wrong ones. In a multilabel task, each label of
    each row counts as a row, and is positive if the label applies.

    A *cut* is a threshold as NumPy compares it with the scores: rounded to `dtype`, their type.
    """

    positives: SortedScores
    negatives: SortedScores
    dtype: np.dtype[Any]
    grid: Floats | None = None  # the only thresholds at which binned scores count exactly

    @classmethod
    def of(
        cls, scores: Scores, positive: Mask, weights: Tally | None, clusters: Clusters | None = None
    ) -> Ranking:
        """Split the scores by the mask `positive`, and sort each part."""
        values = scores.values.ravel()
        positives, negatives = in_parallel(
            lambda rows: SortedScores.of(values, rows, weights, scores.means, clusters),
            [positive.ravel(), ~positive.ravel()],
            len(values),
        )
        return cls(positives, negatives, dtype=values.dtype, grid=scores.grid)

    @property
    def parts(self) -> tuple[SortedScores, SortedScores]:
        """The positives and the negatives, in that order."""
        return self.positives, self.negatives

    @cached_property
    def lowest(self) -> float:
        """The lowest score."""
        return float(min(part.scores[0] for part in self.parts if len(part)))

    @cached_property
    def highest(self) -> float:
        """The highest score."""
        return float(max(part.scores[-1] for part in self.parts if len(part)))

    @cached_property
    def total(self) -> Tally:
        """The tally of all the rows."""
        return self.positives.total + self.negatives.total

    def cuts(self, thresholds: Any) -> Floats:
        """Round thresholds to the scores' float type."""
        return as_compared(thresholds, self.dtype)

    def clip_to_scores(self, cuts: Floats) -> Floats:
        """Clip cuts to the range of the scores, which does not change the rows nearest to them."""
        return np.clip(cuts, self.lowest, self.highest)

    def above(self, cuts: Any) -> tuple[Tally, Tally]:
        """Tally the positives and the negatives with a score of at least each cut."""
        positives, negatives = self.parts
        return positives.above(positives.rank(cuts)), negatives.above(negatives.rank(cuts))

    def n_under(self, thresholds: Any) -> Array:
        """Count the scores under each threshold. Thresholds with the same count decide alike."""
        return np.asarray(sum(part.rank(self.cuts(thresholds)) for part in self.parts))

    def score_from_top(self, amounts: Array, by_weight: bool = False) -> Floats:
        """Return, for each amount, the highest score with at least that many rows at or above it.

        With `by_weight`, the amounts are weights. An amount over the total gets the lowest score.
        """
        below = SortedScores.weight_below if by_weight else SortedScores.rows_below
        total = sum(below(part, np.asarray(len(part))) for part in self.parts)
        cuts = np.full(len(amounts), self.lowest)
        # The answer is a score of one part or the other, so bisect each and keep the higher.
        for searched, other in (self.parts, self.parts[::-1]):
            low, high = np.full(len(amounts), -1), np.full(len(amounts), len(searched))
            for _ in range(len(searched).bit_length()):
                middle = np.maximum((low + high) // 2, 0)
                in_other = other.rank(searched.scores[middle])
                enough = total - below(searched, middle) - below(other, in_other) >= amounts
                low, high = np.where(enough, middle, low), np.where(enough, high, middle)
            cuts[low >= 0] = np.maximum(cuts[low >= 0], searched.scores[low[low >= 0]])
        return cuts

    def threshold_for(self, cut: float, near: float) -> float:
        """Return the shortest decimal that splits the rows as `cut` does. Ties go by `near`."""
        above, at_most = -np.inf, np.inf
        for part in self.parts:
            rank = int(part.rank(cut))
            if rank > 0:
                above = max(above, part.scores[rank - 1])
            if rank < len(part):
                at_most = min(at_most, part.scores[rank])
        return self.threshold_within(float(above), float(at_most), near)

    def threshold_within(self, above: float, at_most: float, near: float) -> float:
        """Return the shortest decimal in (`above`, `at_most`] at which counts are exact.

        Of equally short decimals, it is the nearest to `near`. If the scores are binned and no
        point of their grid is in the range, a point beside the range is returned.
        """
        shortest = shortest_decimal(above, at_most, near, self.dtype)
        if self.grid is None or shortest in self.grid:
            return shortest
        cuts = self.cuts(self.grid)
        fitting = self.grid[(cuts > above) & (cuts <= at_most)].tolist() or [self.snap(shortest)]
        return float(min(fitting, key=lambda value: (len(repr(value)), abs(value - near))))

    def snap(self, threshold: float) -> float:
        """Return the nearest threshold at which counts are exact, which only binning limits."""
        if self.grid is None:
            return threshold
        return float(self.grid[np.abs(self.grid - threshold).argmin()])


def reproducing_range(dataset: Dataset, axis: int | None = None) -> tuple[Floats, Floats]:
    """Return the ends of the range (above, at most] of thresholds that reproduce `y_pred`.

    No threshold does if `above >= at_most`. With `axis=0`, each label gets a range of its own.
    """
    values = dataset.require_scores("A threshold").values
    positive = True if dataset.task == "multilabel" else dataset.classes.positive
    flagged = dataset.predicted == positive
    return (
        np.asarray(np.where(flagged, -np.inf, values).max(axis), np.float64),
        np.asarray(np.where(flagged, values, np.inf).min(axis), np.float64),
    )
