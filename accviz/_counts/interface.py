"""What every task's counter can answer, and the records that hold the answers.

Arrays run over thresholds along their last axis. Where there is no slider, the threshold is NaN
and changes nothing.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._cells import Cells
from accviz._counts.ranking import Ranking
from accviz._decimals import as_compared
from accviz._inputs.dataset import Dataset, Scores
from accviz._tally import Tally, heaviest

# An answer given this probability or more is confident.
CONFIDENT = 0.9

# Margins have no such scale, so an answer is confident outside this least sure share of rows.
UNSURE_SHARE_OF_MARGINS = 0.5

RowChoice: TypeAlias = Integers | slice
ALL_ROWS = slice(None)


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
    baseline_only: Tally  # those of them that the model gets wrong
    deferred: Tally | None = None  # (classes, thresholds); multiclass with scores
    overlap: Floats | None = None  # multilabel: the weighted sum of each row's Jaccard index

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
    hits: Tally, misses: Tally, false_alarms: Tally, deferred: Tally | None = None
) -> Confusion:
    """Complete the counts of a task in which each row has one class."""
    support = hits + misses
    commonest = heaviest(support.weight)
    at = commonest, np.arange(len(commonest))
    right, wrong = hits.sum(), misses.sum()
    return Confusion(
        hits, misses, false_alarms, right, wrong, commonest, support[at], misses[at], deferred
    )


@dataclass(frozen=True)
class Decisions:
    """What happens to each row at one threshold."""

    predicted: Array
    right: Mask
    accepted: Mask


@dataclass(frozen=True)
class Slice:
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
class Doubt:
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

    @abstractmethod
    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[Slice]:
        """Count the rows nearest to each threshold, for each share of the total weight."""

    @abstractmethod
    def doubt(self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS) -> Doubt:
        """Mark which of these rows `least_sure` counts."""
