"""The interface that every counter implements, and the records that it returns.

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

# A multiclass answer is confident if its probability is at least CONFIDENT. Where a threshold
# decides, an answer is confident if the odds of its score are at least CONFIDENT_ODDS times the
# threshold's odds, or at most 1 / CONFIDENT_ODDS of them. At a threshold of 0.5 the rules agree.
CONFIDENT, CONFIDENT_ODDS = 0.9, 9

# Margins have no probability scale, so all but this least sure share of the rows are confident.
UNSURE_SHARE_OF_MARGINS = 0.5

RowChoice: TypeAlias = Integers | slice
ALL_ROWS = slice(None)


class Gradient(NamedTuple):
    """The partial derivatives of some metrics with respect to the weight in each cell.

    Each array has the shape (metrics, classes, thresholds). For example, `misses[m, k, t]` is the
    derivative of metric m with respect to the false negatives of class k, at threshold t.
    """

    hits: Floats
    misses: Floats
    false_alarms: Floats


# Maps a `Gradient` to an array of (metrics, thresholds). See `Confusion.delta_variance`.
DeltaVariance: TypeAlias = Callable[[Gradient], Floats]


class RowSums(NamedTuple):
    """Sums over multilabel rows, for the metrics that are a mean of one value per row.

    For a row of weight w, J is the Jaccard index of its true and predicted labels, and E is its
    number of wrong labels. Each sum has the shape (thresholds,).
    """

    overlap: Tally  # ΣJ, ΣwJ and Σw²J
    overlap_squared: Floats  # Σw²J²
    errors_squared: Floats  # Σw²E²

    def without(self, part: "RowSums") -> "RowSums":
        """Return the sums over the rows that are not in `part`."""
        return RowSums(
            overlap=self.overlap - part.overlap,
            overlap_squared=self.overlap_squared - part.overlap_squared,
            errors_squared=self.errors_squared - part.errors_squared,
        )


@dataclass(frozen=True)
class Confusion:
    """The counts from which every metric that depends on the threshold follows.

    Attributes
    ----------
    hits, misses, false_alarms : Tally of (classes, thresholds)
        The true positives (TP), false negatives (FN) and false positives (FP) of each class or
        label, against the rest. A binary task has both classes here, so the negative class's hits
        are the true negatives.
    right, wrong : Tally of (thresholds,)
        The rows that are answered correctly and incorrectly. A multilabel row is right only if all
        of its labels are.
    commonest : array of (thresholds,)
        The majority class, which the baseline always predicts. It is unused in a multilabel task,
        whose baseline predicts the commonest set of labels.
    baseline_right : Tally of (thresholds,)
        The rows that the baseline gets right.
    delta_variance : function from a `Gradient` to an array of (metrics, thresholds)
        The variance of some metrics by the delta method, taking the rows as independent. A row's
        *influence* on a metric is the sum of the gradient over the cells that the row is in, and

            variance = Σ over rows of weight² × influence².

        A row can be in several cells, so the square has cross terms, which the tallies of single
        cells cannot give. That is why each counter supplies this function. The influences are not
        centred: a metric that is unchanged when all counts are scaled has a mean influence of 0.
    majority_cells : pair of Tally of (thresholds,), or None
        The hits and the misses of the majority class, to compare the model with the baseline row by
        row. Of equally large classes it takes the one with the most misses, so that their order
        does not matter. None in a multilabel task.
    deferred : Tally of (classes, thresholds), or None
        Under a confidence floor, the rows of each true class that get no answer. They are in none
        of the other counts.
    row_sums : function that returns `RowSums`, or None
        Multilabel only. It is computed on demand, since it sorts each row's labels.
    thresholds : array of (thresholds,), or None
        Binary only: the thresholds that were counted at, if the counts were not made from ranks.
    """

    hits: Tally
    misses: Tally
    false_alarms: Tally
    right: Tally
    wrong: Tally
    commonest: Integers
    baseline_right: Tally
    delta_variance: DeltaVariance
    majority_cells: tuple[Tally, Tally] | None = None
    deferred: Tally | None = None
    row_sums: Callable[[], RowSums] | None = None
    thresholds: Floats | None = None

    def map(self, function: Callable[[Tally], Tally]) -> "Confusion":
        """Return a copy with `function` applied to each tally that a metric can depend on."""
        names = ("hits", "misses", "false_alarms", "right", "wrong")
        changed: dict[str, Any] = {name: function(getattr(self, name)) for name in names}
        return replace(self.with_overlap(function), **changed)

    def with_overlap(self, function: Callable[[Tally], Tally]) -> "Confusion":
        """Return a copy with `function` applied to the tally of Jaccard indexes, if it has one."""
        if (sums := self.row_sums) is None:
            return self
        return replace(self, row_sums=lambda: sums()._replace(overlap=function(sums().overlap)))

    def without(self, part: "Confusion") -> "Confusion":
        """Return the counts of the rows that are not in `part`. The baseline is left as it is."""
        names = ("hits", "misses", "false_alarms", "right", "wrong", "deferred")
        rest = {name: ours - getattr(part, name) for name in names if (ours := getattr(self, name))}

        def delta_variance(gradient: Gradient) -> Floats:
            return (self.delta_variance(gradient) - part.delta_variance(gradient)).clip(0)

        all_sums, part_sums = self.row_sums, part.row_sums
        row_sums = all_sums and part_sums and (lambda: all_sums().without(part_sums()))
        return replace(self, **rest, delta_variance=delta_variance, row_sums=row_sums)

    @cached_property
    def support(self) -> Tally:
        """The rows that truly are of each class: TP + FN."""
        return self.hits + self.misses

    @cached_property
    def flagged(self) -> Tally:
        """The rows that are predicted as each class: TP + FP."""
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
    cross_term: DeltaVariance,
    deferred: Tally | None = None,
) -> Confusion:
    """Return the `Confusion` of a task in which each row has one class.

    A right row is in one cell, the hits of its class. A wrong row is in two: it is a miss of its
    true class and a false alarm of its predicted class. If the gradient at those cells is a and b,
    the row adds w²(a + b)² = w²a² + w²b² + 2w²ab to the variance. The tallies give the squares.
    `cross_term` must give the rest: the sum of w²ab over the wrong rows.
    """
    support, stops = hits + misses, np.arange(hits.rows.shape[1])
    is_largest = is_heaviest(support.weight)
    commonest = _first_largest(is_largest)
    hardest = _first_largest(np.where(is_largest, misses.weight, -1)), stops

    def delta_variance(gradient: Gradient) -> Floats:
        cells = zip((hits, misses, false_alarms), gradient, strict=True)
        squares = sum(tally.squared_weight * derivative**2 for tally, derivative in cells)
        return np.asarray(np.sum(squares, axis=1) + 2 * cross_term(gradient)).clip(0)

    return Confusion(
        hits=hits,
        misses=misses,
        false_alarms=false_alarms,
        right=hits.sum(),
        wrong=misses.sum(),
        commonest=commonest,
        baseline_right=support[commonest, stops],
        delta_variance=delta_variance,
        majority_cells=(hits[hardest], misses[hardest]),
        deferred=deferred,
    )


def _first_largest(by_class: Array) -> Integers:
    """Return `argmax` over the classes. For two, one comparison is many times as quick."""
    is_binary = len(by_class) == 2
    return np.asarray(by_class[1] > by_class[0] if is_binary else by_class.argmax(axis=0), np.intp)


@dataclass(frozen=True)
class Decisions:
    """What happens to each row at one threshold."""

    predicted: Array  # each row's class; in a multilabel task, a mask of (rows, labels)
    right: Mask
    accepted: Mask  # False for a row that is deferred under a confidence floor


@dataclass(frozen=True)
class SliceCounts:
    """Counts in and outside the slice of least sure rows, at each threshold.

    The slice holds the rows with a score from `low` to `high`, both included.
    """

    low: Floats
    high: Floats
    right: Tally  # in the slice
    wrong: Tally
    rest_right: Tally  # outside the slice
    rest_wrong: Tally
    expected: Floats  # the slice's right weight if the scores were calibrated; NaN for margins
    sure_errors: Tally  # confidently wrong, outside the slice


@dataclass(frozen=True)
class RowConfidence:
    """How sure the model is of some rows, in arrays of (thresholds, rows)."""

    distance: Floats  # from the threshold, or under a confidence floor the confidence itself
    unsure: Mask  # in the slice of least sure rows
    confidently_wrong: Mask


class Counter(ABC):
    """Counts the right and wrong answers of one dataset."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @abstractmethod
    def confusion(self, thresholds: Floats) -> Confusion:
        """Return the counts at each threshold. The thresholds must be in ascending order."""

    @abstractmethod
    def cells(self, thresholds: Floats) -> Cells:
        """Return the confusion matrix at each threshold, with deferred rows as a last column."""

    @abstractmethod
    def decisions(self, threshold: float, rows: RowChoice = ALL_ROWS) -> Decisions:
        """Return the prediction for each of `rows` at one threshold, and whether it is right."""


class SliderCounter(Counter):
    """A counter whose answers depend on a threshold."""

    @property
    def scores(self) -> Scores:
        """The scores that are compared with the threshold."""
        return self.dataset.require_scores("A threshold")

    @property
    @abstractmethod
    def ranking(self) -> Ranking:
        """The sorted scores of the positives and of the negatives."""

    def cuts(self, thresholds: Floats | float) -> Floats:
        """Round thresholds to the scores' float type, without the cost of sorting the scores."""
        return as_compared(thresholds, self.scores.values.dtype)

    def is_at_or_above(self, threshold: float, rows: RowChoice) -> Mask:
        """Return a mask of the `rows` whose score is at least the threshold."""
        values = self.scores.values[rows]
        return values >= self.cuts(threshold).astype(values.dtype)

    def confident_bounds(self, cuts: Floats) -> tuple[Floats, Floats]:
        """Return the probabilities up to which a "no" is confident, and from which a "yes" is."""
        cuts = cuts.clip(0, 1)
        no, yes = (
            cuts * odds / (cuts * odds + 1 - cuts) for odds in (1 / CONFIDENT_ODDS, CONFIDENT_ODDS)
        )
        return self.cuts(no * (1 + TOLERANCE)), self.cuts(yes * (1 - TOLERANCE))

    @abstractmethod
    def least_sure(self, thresholds: Floats, shares: tuple[float, ...]) -> list[SliceCounts]:
        """Return the counts of the slice of rows nearest to each threshold, one for each share.

        `shares` are of the weight of the rows that get an answer, and must be in ascending order.
        """

    @abstractmethod
    def row_confidence(
        self, thresholds: Floats, share: float, rows: RowChoice = ALL_ROWS
    ) -> RowConfidence:
        """Return which of `rows` are in the slice that `least_sure` counts, or are sure errors."""
