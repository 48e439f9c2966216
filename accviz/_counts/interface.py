"""What every task's counter can answer, and the records that hold the answers.

Arrays run over thresholds along their last axis. Where there is no slider, the threshold is NaN
and changes nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._counts.ranking import Ranking
from accviz._data.cells import Cells
from accviz._data.dataset import Dataset, Scores
from accviz._data.tally import TOLERANCE, Tally, is_heaviest
from accviz._decimals import as_compared

# A class given this probability or more is a confident answer. Where a threshold decides, so is a
# score whose odds are this many times the threshold's, or less: at 0.5, the two say the same.
CONFIDENT, CONFIDENT_ODDS = 0.9, 9

# Margins have no such scale, so an answer is confident outside this least sure share of rows.
UNSURE_SHARE_OF_MARGINS = 0.5

RowChoice: TypeAlias = Integers | slice
ALL_ROWS = slice(None)


class Gradient(NamedTuple):
    """How far a unit of weight in each cell moves some metrics: (metrics, classes, thresholds)."""

    hits: Floats
    misses: Floats
    false_alarms: Floats


# Gives the variance of such metrics over independent rows: the sum, over the rows, of the square of
# how far each moves them. A row is in several cells, so only its counter can tell.
DeltaVariance: TypeAlias = Callable[[Gradient], Floats]


class RowSums(NamedTuple):
    """Sums over multilabel rows of what each row's labels come to together."""

    overlap: Tally  # the rows, each times its Jaccard index
    overlap_squared: Floats  # their squared weights, times the square of that
    errors_squared: Floats  # their squared weights, times the square of their wrong labels

    def without(self, part: "RowSums") -> "RowSums":
        """Give the sums of the other rows."""
        return RowSums(
            self.overlap - part.overlap,
            self.overlap_squared - part.overlap_squared,
            self.errors_squared - part.errors_squared,
        )


@dataclass(frozen=True)
class Confusion:
    """The counts from which every metric that depends on the threshold follows."""

    hits: Tally  # (classes, thresholds): true positives
    misses: Tally  # false negatives
    false_alarms: Tally  # false positives
    right: Tally  # (thresholds,): rows
    wrong: Tally
    commonest: Integers  # the class that a baseline always answers; unused for multilabel
    baseline_right: Tally  # rows that the baseline gets right
    delta_variance: DeltaVariance
    # One label a row: the rows of the largest class that the model gets right, and those that it
    # misses. Of equally large classes, it is the one with the most misses, whatever their order.
    of_baseline: tuple[Tally, Tally] | None = None
    deferred: Tally | None = None  # (classes, thresholds); multiclass with scores
    row_sums: Callable[[], RowSums] | None = None  # multilabel; put off, since it sorts each row
    thresholds: Floats | None = None  # binary: those that were counted at, where there are any

    def map(self, function: Callable[[Tally], Tally]) -> "Confusion":
        """Change each of the tallies that a metric can depend on."""
        names = ("hits", "misses", "false_alarms", "right", "wrong")
        changed: dict[str, Any] = {name: function(getattr(self, name)) for name in names}
        return replace(self.with_overlap(function), **changed)

    def with_overlap(self, function: Callable[[Tally], Tally]) -> "Confusion":
        """Change the tally of a multilabel task's Jaccard indexes, if there is one."""
        if (sums := self.row_sums) is None:
            return self
        return replace(self, row_sums=lambda: sums()._replace(overlap=function(sums().overlap)))

    def without(self, part: "Confusion") -> "Confusion":
        """Give the counts of the other rows. The baseline stays that of the whole."""
        names = ("hits", "misses", "false_alarms", "right", "wrong", "deferred")
        left = {name: own - getattr(part, name) for name in names if (own := getattr(self, name))}
        of_all, of_part = self.row_sums, part.row_sums
        return replace(
            self,
            **left,
            delta_variance=lambda slopes: (
                self.delta_variance(slopes) - part.delta_variance(slopes)
            ).clip(0),
            row_sums=of_all and of_part and (lambda: of_all().without(of_part())),
        )

    @cached_property
    def support(self) -> Tally:
        """The true rows of each class."""
        return self.hits + self.misses

    @cached_property
    def flagged(self) -> Tally:
        """The rows predicted as each class."""
        return self.hits + self.false_alarms

    @cached_property
    def total(self) -> Tally:
        """The rows that got an answer."""
        return self.right + self.wrong

    @property
    def baseline_wrong(self) -> Tally:
        """The rows that the baseline gets wrong."""
        return self.total - self.baseline_right


def one_label_confusion(
    hits: Tally,
    misses: Tally,
    false_alarms: Tally,
    crossed: DeltaVariance,
    deferred: Tally | None = None,
) -> Confusion:
    """Complete the counts of a task in which each row has one class.

    An error is one class's miss and another's false alarm. `crossed` sums, over the errors, the
    squared weight times those two slopes.
    """
    support, stops = hits + misses, np.arange(hits.rows.shape[1])
    is_largest = is_heaviest(support.weight)
    commonest = is_largest.argmax(axis=0)
    hardest = np.where(is_largest, misses.weight, -1).argmax(axis=0), stops

    def delta_variance(slopes: Gradient) -> Floats:
        cells = zip((hits, misses, false_alarms), slopes, strict=True)
        apart = sum(tally.squared_weight * slope**2 for tally, slope in cells)
        return np.asarray(np.sum(apart, axis=1) + 2 * crossed(slopes)).clip(0)

    return Confusion(
        hits, misses, false_alarms, hits.sum(), misses.sum(),
        commonest, support[commonest, stops], delta_variance,
        (hits[hardest], misses[hardest]), deferred,
    )  # fmt: skip


@dataclass(frozen=True)
class Decisions:
    """What happens to each row at one threshold."""

    predicted: Array
    right: Mask
    accepted: Mask


@dataclass(frozen=True)
class SliceCounts:
    """The least sure rows: those with a score from `low` to `high`, both included."""

    low: Floats
    high: Floats
    right: Tally
    wrong: Tally
    rest_right: Tally
    rest_wrong: Tally
    expected: Floats  # the weight that the scores expect to be right; NaN for margins
    sure_errors: Tally  # confidently wrong, outside the slice


@dataclass(frozen=True)
class RowConfidence:
    """How sure the model is of some rows, in arrays of (thresholds, rows)."""

    distance: Floats
    unsure: Mask
    confidently_wrong: Mask


class Counter(ABC):
    """Counts the right and wrong answers of one dataset."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @abstractmethod
    def confusion(self, thresholds: Floats) -> Confusion:
        """Count at each threshold. They must be in rising order."""

    @abstractmethod
    def cells(self, thresholds: Floats) -> Cells:
        """Give the confusion matrix, with any deferred rows as a last column."""

    @abstractmethod
    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        """Decide each of these rows."""


class SliderCounter(Counter):
    """A counter whose answers a threshold changes."""

    @property
    def scores(self) -> Scores:
        """The scores that the threshold cuts."""
        return self.dataset.require_scores("A threshold")

    @property
    @abstractmethod
    def ranking(self) -> Ranking:
        """The sorted scores, split into those that belong above the threshold and the rest."""

    def cuts(self, thresholds: Floats | float) -> Floats:
        """Round thresholds to the scores' float type, without the cost of sorting the scores."""
        return as_compared(thresholds, self.scores.values.dtype)

    def reaches(self, threshold: float, rows: RowChoice) -> Mask:
        """Mark the scores that are at least the threshold."""
        values = self.scores.values[rows]
        return values >= self.cuts(threshold).astype(values.dtype)

    def confident_bounds(self, cuts: Floats) -> tuple[Floats, Floats]:
        """Give the probabilities up to which a "no" is confident, and from which a "yes" is."""
        cuts = cuts.clip(0, 1)
        no, yes = (
            cuts * odds / (cuts * odds + 1 - cuts) for odds in (1 / CONFIDENT_ODDS, CONFIDENT_ODDS)
        )
        return self.cuts(no * (1 + TOLERANCE)), self.cuts(yes * (1 - TOLERANCE))

    @abstractmethod
    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        """Count the rows nearest to each threshold, for rising shares of the total weight."""

    @abstractmethod
    def doubt(self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS) -> RowConfidence:
        """Mark which of these rows `least_sure` counts."""
