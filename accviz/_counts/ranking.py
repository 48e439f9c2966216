"""Scores split into the rows that belong above a threshold and those that do not."""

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
    """Positives and negatives, or for a confidence floor, right and wrong answers.

    A *cut* is a threshold as NumPy compares it with the scores: rounded to their float type.
    """

    positives: SortedScores
    negatives: SortedScores
    dtype: np.dtype[Any]
    grid: Floats | None = None  # the only thresholds at which binned scores count exactly

    @classmethod
    def of(
        cls, scores: Scores, is_good: Mask, weights: Tally | None, clusters: Clusters | None = None
    ) -> Ranking:
        """Split and sort the scores."""
        values = scores.values.ravel()
        good, bad = in_parallel(
            lambda rows: SortedScores.of(values, rows, weights, scores.means, clusters),
            [is_good.ravel(), ~is_good.ravel()],
            len(values),
        )
        return cls(good, bad, values.dtype, scores.grid)

    @property
    def parts(self) -> tuple[SortedScores, SortedScores]:
        """The good rows and the bad ones."""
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
        """All the rows."""
        return self.positives.total + self.negatives.total

    def cuts(self, thresholds: Any) -> Floats:
        """Round thresholds to the scores' float type."""
        return as_compared(thresholds, self.dtype)

    def centre(self, cuts: Floats) -> Floats:
        """Bring cuts within the scores: beyond them, the nearest rows are the same."""
        return np.clip(cuts, self.lowest, self.highest)

    def above(self, cuts: Any) -> tuple[Tally, Tally]:
        """Tally the good and the bad rows with a score of at least each cut."""
        return self.positives.above(self.positives.rank(cuts)), self.negatives.above(
            self.negatives.rank(cuts)
        )

    def score_from_top(self, amounts: Array, by_weight: bool = False) -> Floats:
        """Find the highest cuts that keep at least these amounts of rows, or else the lowest."""
        below = SortedScores.weight_below if by_weight else SortedScores.rows_below
        total = sum(below(part, np.asarray(len(part))) for part in self.parts)
        found = np.full(len(amounts), self.lowest)
        for own, other in (self.parts, self.parts[::-1]):
            low, high = np.full(len(amounts), -1), np.full(len(amounts), len(own))
            for _ in range(len(own).bit_length()):
                middle = np.maximum((low + high) // 2, 0)
                kept = total - below(own, middle) - below(other, other.rank(own.scores[middle]))
                enough = kept >= amounts
                low, high = np.where(enough, middle, low), np.where(enough, high, middle)
            found[low >= 0] = np.maximum(found[low >= 0], own.scores[low[low >= 0]])
        return found

    def threshold_for(self, cut: float, near: float) -> float:
        """Give the shortest decimal that splits the rows as `cut` does."""
        above, at_most = -np.inf, np.inf
        for part in self.parts:
            rank = int(part.rank(cut))
            if rank > 0:
                above = max(above, part.scores[rank - 1])
            if rank < len(part):
                at_most = min(at_most, part.scores[rank])
        return self.threshold_within(float(above), float(at_most), near)

    def threshold_within(self, above: float, at_most: float, near: float) -> float:
        """Give the shortest decimal in (`above`, `at_most`] at which counts are exact."""
        shortest = shortest_decimal(above, at_most, near, self.dtype)
        if self.grid is None or shortest in self.grid:
            return shortest
        cuts = self.cuts(self.grid)
        fitting = self.grid[(cuts > above) & (cuts <= at_most)].tolist() or [self.snap(shortest)]
        return float(min(fitting, key=lambda value: (len(repr(value)), abs(value - near))))

    def snap(self, threshold: float) -> float:
        """Move a threshold to the nearest at which counts are exact."""
        if self.grid is None:
            return threshold
        return float(self.grid[np.abs(self.grid - threshold).argmin()])


def reproducing_range(dataset: Dataset, axis: int | None = None) -> tuple[Floats, Floats]:
    """Give the ends of (above, at most]: the thresholds that give the user's own predictions.

    With `axis=0`, each label has its own.
    """
    values = dataset.require_scores("A threshold").values
    positive = True if dataset.task == "multilabel" else dataset.classes.positive
    flagged = dataset.predicted == positive
    return (
        np.asarray(np.where(flagged, -np.inf, values).max(axis), np.float64),
        np.asarray(np.where(flagged, values, np.inf).min(axis), np.float64),
    )
