"""Search all pairs of distinct scores for the review zone that best meets a goal.

Each search returns two cuts, low and high. Rows under the low one are passed, rows from the high
one up are flagged, and a person reviews the rest. Either cut may be infinite.
"""

from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.guarantees import guaranteed_cuts
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._arrays import Floats, Integers
from accviz._counts.sorted_scores import ascending_order
from accviz._data.tally import TOLERANCE, Tally, ratio
from accviz._inputs.columns.prices import (
    Price,
    rows_of_true_class,
)
from accviz._stats.sequential_tests import tolerance_rank
from accviz._text.phrases import Argument, Keyword

SavingsByHandle: TypeAlias = tuple[tuple[Price, Price], tuple[Price, Price]]


class Minimums(NamedTuple):
    """The least recall and precision that a zone must have. Either may be None."""

    recall: float | None
    precision: float | None
    reviewer_accuracy: float


def found_and_missed(
    flagged: Tally, reviewed: Tally, passed: Tally, reviewer_accuracy: float
) -> tuple[Tally, Tally]:
    """Tally the positives that are found and those that are missed, sharing out the reviewed."""
    if reviewer_accuracy == 1:
        return flagged + reviewed, passed
    found = reviewed.map(lambda sums: sums * reviewer_accuracy)
    return flagged + found, passed + reviewed.map(lambda sums: sums * (1 - reviewer_accuracy))


class _DistinctScores:
    """Every distinct score in rising order and then infinity, with sums from each of them up."""

    def __init__(self, study: Study) -> None:
        self._dataset = study.dataset
        # Sorted classes merge in one pass of a stable sort, and that is all that flat prices need.
        self._parts = study.ranking.parts
        scores = np.concatenate([part.scores for part in self._parts])
        order = scores.argsort(kind="stable")
        scores = scores[order]
        self._starts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
        self.cuts = np.append(scores[self._starts], np.inf)
        n_positives = np.append(0, np.cumsum(order < len(self._parts[0])))
        firsts = np.append(self._starts, len(scores))
        ranks = n_positives[firsts], firsts - n_positives[firsts]
        self.positives, self.negatives = (
            np.asarray(part.total.weight - part.weight_below(rank), np.float64)
            for part, rank in zip(self._parts, ranks, strict=True)
        )

    @cached_property
    def _order(self) -> Integers:
        return ascending_order(self._dataset.require_scores("cost").values)

    def total(self, of_positive: Price, of_negative: Price) -> Floats:
        """Return Σ weight · price from each cut up."""
        if not (np.ndim(of_positive) or np.ndim(of_negative)):
            return np.asarray(of_positive * self.positives + of_negative * self.negatives)
        dataset = self._dataset
        prices = np.where(rows_of_true_class("tp", dataset), of_positive, of_negative)
        by_score = np.add.reduceat((prices * dataset.row_weights)[self._order], self._starts)
        return np.append(np.cumsum(by_score[::-1])[::-1], 0)


def cheapest(study: Study, savings: SavingsByHandle) -> tuple[float, float]:
    """Return the cuts with the least cost, and of those the pair with the fewest reviews.

    Against passing every row, the cost is one term for the rows from the low cut up, which are at
    least reviewed, and one for those from the high cut up, which are flagged instead. So the best
    low cut under each high one is a running minimum of the first term.
    """
    scores = _DistinctScores(study)
    of_low, of_high = (-scores.total(*by_class) for by_class in savings)
    slack = TOLERANCE * max(np.abs(of_low).max(), np.abs(of_high).max())
    least = np.minimum.accumulate(of_low)
    totals = least + of_high
    highs = np.flatnonzero(totals <= totals.min() + slack)
    records = np.flatnonzero(of_low <= least + slack)
    lows = records[records.searchsorted(highs, "right") - 1]
    weight = scores.positives + scores.negatives
    best = (weight[lows] - weight[highs]).argmin()
    return float(scores.cuts[lows[best]]), float(scores.cuts[highs[best]])


def fewest_reviews(study: Study, minimums: Minimums) -> tuple[float, float]:
    """Return the cuts that meet the minimums on these rows with the fewest reviews.

    A lower high cut means fewer reviews and no less recall, so it is the lowest that has the
    precision. If then no review is needed, both cuts are the highest that meets both minimums.
    """
    scores, accuracy = _DistinctScores(study), minimums.reviewer_accuracy
    precision = ratio(scores.positives, scores.positives + scores.negatives)
    # Flagging nothing makes no false alarm, so it meets any minimum.
    precise = np.flatnonzero(~(precision < (minimums.precision or 0) - TOLERANCE))
    if minimums.recall is None:
        return _for_precision_alone(float(scores.cuts[precise[0]]), minimums, "reach")
    recall, high = scores.positives / scores.positives[0], precise[0]
    reached = accuracy * recall + (1 - accuracy) * np.minimum(recall, recall[high])
    if not (n_lows := np.count_nonzero(reached >= minimums.recall - TOLERANCE)):
        raise _recall_out_of_reach(minimums, "reach", float(reached[0]))
    if (low := n_lows - 1) >= high:
        low = high = precise[precise <= low][-1]
    return float(scores.cuts[low]), float(scores.cuts[high])


def guaranteed(study: Study, minimums: Minimums, confidence_level: float) -> tuple[float, float]:
    """Return cuts at which the minimums all hold on new data, with this confidence.

    Two minimums get half of the risk each (Bonferroni). Where no threshold can promise the
    precision, no row is flagged without a review.
    """
    ranking, design, high = study.ranking, study.design, study.ranking.lowest
    alpha = (1 - confidence_level) / (1 if None in (minimums.recall, minimums.precision) else 2)
    if minimums.precision is not None:
        wanted = np.array([minimums.precision])
        (cut,) = guaranteed_cuts(design, ranking, "min_precision", wanted, 1 - alpha)
        high = np.inf if np.isnan(cut) else float(cut)
    if minimums.recall is None:
        return _for_precision_alone(high, minimums, "guarantee")
    positives = ranking.positives
    first_flagged = positives.rank(high)

    def counts_at(n_passed: Integers) -> tuple[Tally, Tally]:
        flagged = np.maximum(n_passed, first_flagged)
        reviewed, passed = positives.between(n_passed, flagged), positives.below(n_passed)
        return found_and_missed(
            positives.above(flagged), reviewed, passed, minimums.reviewer_accuracy
        )

    def ranks_for(recalls: Floats) -> Integers:
        return tolerance_rank(design, counts_at, len(positives), recalls, alpha, False)

    if (rank := ranks_for(np.array([minimums.recall]))[0]) < 0:
        lesser = np.arange(1000) / 1000
        raise _recall_out_of_reach(
            minimums, "guarantee", lesser[ranks_for(lesser) >= 0].max(initial=0)
        )
    low = float(positives.scores[rank])
    if minimums.precision is None:
        return low, low
    # Recall also holds at any lower cut, but precision is promised only where it was tested.
    return min(low, high), high


def _for_precision_alone(cut: float, minimums: Minimums, verb: str) -> tuple[float, float]:
    """Return the zone with no review. With no recall to meet, flagging nothing is no answer."""
    if np.isinf(cut):
        raise OutOfReachError(
            "min_precision",
            f"={minimums.precision:g} is out of reach: no threshold can {verb} it on these rows.",
            ("Ask for less, or add ", Keyword("min_recall"), " to have a person review the rest."),
        )
    return cut, cut


def _recall_out_of_reach(minimums: Minimums, verb: str, best: float) -> OutOfReachError:
    errs = minimums.reviewer_accuracy < 1
    reviewer = (", with this ", Argument("reviewer_accuracy")) if errs else ""
    return OutOfReachError(
        "min_recall",
        (
            f"={minimums.recall:g} is out of reach. Even if no row is passed, the most that these "
            f"rows can {verb} is {np.floor((best + TOLERANCE) * 1000) / 1000:g}",
            reviewer,
            ".",
        ),
        "Ask for less" + ", or evaluate more rows" * (verb == "guarantee") + ".",
        ("A lower ", Keyword("min_precision"), " would flag more rows.") if errs else "",
    )
