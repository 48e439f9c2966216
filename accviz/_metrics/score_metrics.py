"""The metrics that judge the scores themselves, on all rows and whatever the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise, starmap
from typing import Literal

import numpy as np
from scipy import special

from accviz._arrays import Array, Floats, chunks
from accviz._counts.ranking import Ranking
from accviz._data.dataset import Dataset, ScoreDigest, ScoreMatrix
from accviz._data.tally import ratio
from accviz._metrics.influence import ScoreBands
from accviz._metrics.losses import losses
from accviz._stats.intervals import Estimate, area_interval, wilson_interval
from accviz._stats.sample_size import kish_size, share
from accviz._threads import in_parallel

Rate = Literal["Recall", "False positive rate", "Coverage", "Precision", "Accuracy"]

# The positives that are placed among the negatives at a time. A short run has a short search.
AREA_RUN = 1 << 15


@dataclass(frozen=True)
class Areas:
    """The areas under one ranking's curves."""

    roc: float
    average_precision: float
    tied: float  # the share of positive-negative pairs with equal scores, each counted as half
    sizes: tuple[float, ...]  # the independent positives and negatives that the rows are worth


def areas(ranking: Ranking) -> Areas:
    """Walk the positives' distinct scores once, for ROC AUC and average precision."""
    positives, negatives = ranking.parts
    positive, negative = float(positives.total.weight), float(negatives.total.weight)
    # Equal scores stay in one run.
    edges = [*np.unique(positives.rank(positives.scores[::AREA_RUN])).tolist(), len(positives)]
    sums = in_parallel(
        partial(_area_sums, ranking), starmap(slice, pairwise(edges)), len(negatives)
    )
    wins, ties, precisions = np.reshape(sums, (-1, 3)).sum(axis=0).tolist()
    pairs = positive * negative
    roc = min(float(ratio(wins + ties / 2, pairs)), 1.0)
    average_precision = float(ratio(precisions, positive))
    sizes = tuple(float(kish_size(part.total)) for part in ranking.parts)
    if positives.clusters is not None and pairs:
        sizes = ScoreBands.of(ranking).roc_auc_sizes()
    return Areas(roc, average_precision, float(ratio(ties, pairs)), sizes)


def _area_sums(ranking: Ranking, run: slice) -> tuple[float, float, float]:
    """Sum, by weight over a run of the positives: negatives beaten, those tied, and precision."""
    positives, negatives = ranking.parts
    scores = positives.scores[run]
    firsts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
    distinct = scores[firsts]
    missed = positives.weight_below(run.start + np.append(firsts, len(scores)))
    gained = np.diff(missed).astype(np.float64)

    # Searching only the negatives in this range keeps the search in the cache.
    offset = int(negatives.rank(scores[0]))
    nearby = negatives.scores[offset : negatives.rank(scores[-1], "right")]
    rank = nearby.searchsorted(distinct)
    passed = negatives.weight_below(offset + rank)
    tied = np.flatnonzero(nearby.take(rank, mode="clip") == distinct) if len(nearby) else rank[:0]
    through = negatives.weight_below(offset + nearby.searchsorted(distinct[tied], "right"))

    found = float(positives.total.weight) - missed[:-1]
    flagged = np.maximum(found + (float(negatives.total.weight) - passed), 1e-300)
    ties = _dot(gained[tied], through - passed[tied])
    return _dot(gained, passed), ties, _dot(gained, found / flagged)


def average_precision_bounds(ranking: Ranking) -> tuple[float, float]:
    """Return the least and the most average precision, over all orders of the rows in each bin.

    It is most where a bin's positives tie above its negatives. It is least where they come one by
    one below them, which is no less than the integral of precision over their weight.
    """
    bins = np.unique(ranking.positives.scores)
    positives, negatives = (
        [
            float(part.total.weight) - part.weight_below(part.rank(bins, side))
            for side in ("right", "left")
        ]
        for part in ranking.parts
    )
    (found_before, found), (false_before, false) = positives, negatives
    gained = found - found_before
    most = gained * np.nan_to_num(ratio(found, found + false_before))
    least = gained - special.xlog1py(false, np.nan_to_num(ratio(gained, found_before + false)))
    total = float(ranking.positives.total.weight)
    return max(float(least.sum()) / total, 0.0), min(float(most.sum()) / total, 1.0)


def operating_points(ranking: Ranking, cuts: Floats) -> dict[Rate, Floats]:
    """Give, at each cut, the rates between which ROC and its kin are drawn, by their titles.

    For a confidence floor the good rows are the right answers, so precision is accuracy.
    """
    good, bad = ranking.above(cuts)
    precision = share(good, bad)
    return {
        "Recall": ratio(good.weight, ranking.positives.total.weight),
        "False positive rate": ratio(bad.weight, ranking.negatives.total.weight),
        "Coverage": ratio((good + bad).weight, ranking.total.weight),
        "Precision": precision,
        "Accuracy": precision,
    }


@dataclass(frozen=True)
class ScoreStatistics:
    """What the metrics of the scores are worked out from."""

    dataset: Dataset
    areas: Sequence[Areas]  # of the positive class, or of each class against the rest
    ranking: Ranking | None  # of the positive class, where there is one

    @property
    def roc_auc_error(self) -> float | None:
        """For binned scores, the most by which ROC AUC can differ from that of the raw scores."""
        tied = [each.tied for each in self.areas if not np.isnan(each.tied)]
        is_binned = self.dataset.scores is not None and self.dataset.scores.grid is not None
        return float(np.mean(tied)) / 2 if is_binned and tied else None

    @property
    def roc_auc(self) -> Estimate:
        """ROC AUC and the ends of its interval, averaged over the classes that have one."""
        rows = [(each.roc, *each.sizes) for each in self.areas if not np.isnan(each.roc)]
        if not rows:
            return Estimate.bare(np.nan)
        return area_interval(*np.transpose(rows)).map(np.mean).widened(self.roc_auc_error or 0)

    @property
    def average_precision(self) -> Estimate:
        """The positive class's average precision."""
        (own,) = self.areas
        if self.ranking is None or np.isnan(own.average_precision):
            return Estimate.bare(np.nan)
        value, bands = np.asarray(own.average_precision), ScoreBands.of(self.ranking)
        is_reweighted = self.dataset.reweighting is not None
        size = np.asarray(bands.average_precision_size(is_reweighted))
        least, most = map(np.asarray, self.average_precision_range or (value, value))
        low = wilson_interval(least.clip(0, 1), size).around(least).low
        high = wilson_interval(most.clip(0, 1), size).around(most).high
        if is_reweighted:
            low = np.maximum(least - np.hypot(least - low, bands.loss_to_unseen_negatives()), 0)
        return Estimate(value, np.minimum(low, value), np.maximum(high, value))

    @cached_property
    def average_precision_range(self) -> tuple[float, float] | None:
        """For binned scores, the least and the most that the raw scores could give."""
        scores, ranking = self.dataset.scores, self.ranking
        if scores is None or scores.grid is None or ranking is None:
            return None
        return average_precision_bounds(ranking) if ranking.positives.total.weight else None

    @cached_property
    def losses(self) -> tuple[Estimate, ...]:
        """The log loss and the Brier score."""
        return losses(self.dataset, self.dataset.require_scores("A loss"))


def top_k_accuracies(dataset: Dataset, detail: ScoreMatrix | ScoreDigest) -> Floats:
    """Give the top-k accuracy for k from 1 up. The predicted class is always first."""
    if isinstance(detail, ScoreDigest):
        assert detail.rank_weights is not None
        by_rank = detail.rank_weights
    else:
        width = detail.values.shape[1]
        by_rank = np.zeros(width)
        for rows in chunks(len(dataset.true), width):
            weight = None if dataset.weights is None else dataset.weights.weight[rows]
            by_rank += np.bincount(_rank_of_truth(dataset, detail, rows), weight, width)
    within = np.cumsum(by_rank)
    return np.asarray(within / within[-1])


def _rank_of_truth(dataset: Dataset, matrix: ScoreMatrix, rows: slice) -> Array:
    assert dataset.predicted is not None
    true = matrix.column_of[dataset.true[rows]]
    predicted = matrix.column_of[dataset.predicted[rows]]
    wrong = np.flatnonzero(true != predicted)
    values, each = matrix.values[rows][wrong], np.arange(len(wrong))
    own = values[each, true[wrong], None]
    ahead = (values > own) | ((values == own) & (np.arange(values.shape[1]) < true[wrong, None]))
    ahead[each, predicted[wrong]] = True
    ranks = np.zeros(len(true), np.intp)
    ranks[wrong] = ahead.sum(axis=1)
    return ranks


def _dot(left: Array, right: Array) -> float:
    """Multiply and add without BLAS, whose threads cost more than they save at this size."""
    return float((left * right).sum())
