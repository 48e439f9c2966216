"""The metrics that judge the scores themselves, on all rows and whatever the threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from accviz._arrays import Array, Floats
from accviz._counts.ranking import Ranking
from accviz._inputs.dataset import Dataset, ScoreDigest, ScoreMatrix, Scores
from accviz._metrics.intervals import Estimate, area_interval, kish_size, share
from accviz._tally import ratio

# Numbers handled at a time: few enough that temporary arrays stay in the processor's cache.
CHUNK = 1 << 16

# So many probabilities, each at least a float's epsilon, multiply without underflow.
FACTORS = 16

Rate = Literal["Recall", "False positive rate", "Coverage", "Precision", "Accuracy"]


@dataclass(frozen=True)
class Areas:
    """The areas under one ranking's curves."""

    roc: float
    average_precision: float
    tied: float  # the share of positive-negative pairs with equal scores, each counted as half
    n_positive: float  # effective sizes
    n_negative: float


def areas(ranking: Ranking) -> Areas:
    """Walk the positives' distinct scores once, for ROC AUC and average precision."""
    positives, negatives = ranking.parts
    positive, negative = float(positives.total.weight), float(negatives.total.weight)
    wins = ties = precisions = 0.0
    start = 0
    while start < len(positives):
        last = positives.scores[min(start + CHUNK, len(positives)) - 1]
        stop = int(positives.rank(last, "right"))
        scores = positives.scores[start:stop]
        firsts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
        distinct = scores[firsts]
        missed = positives.weight_below(start + np.append(firsts, len(scores)))
        gained = np.diff(missed).astype(np.float64)

        # Searching only the negatives in this range keeps the search in the cache.
        offset = int(negatives.rank(distinct[0]))
        nearby = np.append(negatives.scores[offset : negatives.rank(last, "right")], np.inf)
        rank = nearby.searchsorted(distinct)
        passed = negatives.weight_below(offset + rank)
        tied = np.flatnonzero(nearby[rank] == distinct)
        through = negatives.weight_below(offset + nearby.searchsorted(distinct[tied], "right"))

        found = positive - missed[:-1]
        wins += _dot(gained, passed)
        ties += _dot(gained[tied], through - passed[tied])
        precisions += _dot(gained, found / np.maximum(found + (negative - passed), 1e-300))
        start = stop
    pairs = positive * negative
    return Areas(
        roc=min(float(ratio(wins + ties / 2, pairs)), 1.0),
        average_precision=float(ratio(precisions, positive)),
        tied=float(ratio(ties, pairs)),
        n_positive=float(kish_size(positives.total)),
        n_negative=float(kish_size(negatives.total)),
    )


def operating_points(ranking: Ranking, cuts: Floats) -> dict[Rate, Floats]:
    """Give, at each cut, the rates between which ROC and its kin are drawn, by their titles.

    For a confidence floor the good rows are the right answers, so precision is accuracy.
    """
    good, bad = ranking.above(cuts)
    precision = share(good, bad)
    return {
        "Recall": ratio(good.weight, ranking.good.total.weight),
        "False positive rate": ratio(bad.weight, ranking.bad.total.weight),
        "Coverage": ratio((good + bad).weight, ranking.total.weight),
        "Precision": precision,
        "Accuracy": precision,
    }


@dataclass(frozen=True)
class ScoreStatistics:
    """What the metrics of the scores are worked out from."""

    dataset: Dataset
    areas: Sequence[Areas]  # of the positive class, or of each class against the rest

    @property
    def roc_auc_error(self) -> float | None:
        """For binned scores, the most by which ROC AUC can differ from that of the raw scores."""
        tied = [each.tied for each in self.areas if not np.isnan(each.tied)]
        is_binned = self.dataset.scores is not None and self.dataset.scores.grid is not None
        return float(np.mean(tied)) / 2 if is_binned and tied else None

    @property
    def roc_auc(self) -> Estimate:
        """ROC AUC and the ends of its interval, averaged over the classes that have one."""
        rows = [(a.roc, a.n_positive, a.n_negative) for a in self.areas if not np.isnan(a.roc)]
        if not rows:
            return Estimate.bare(np.nan)
        return area_interval(*np.transpose(rows)).map(np.mean).widened(self.roc_auc_error or 0)

    @cached_property
    def losses(self) -> tuple[float, float]:
        """The log loss and the Brier score."""
        return _losses(self.dataset, self.dataset.require_scores("A loss"))


def _losses(dataset: Dataset, scores: Scores) -> tuple[float, float]:
    detail = scores.detail
    if isinstance(detail, ScoreDigest):
        return detail.log_loss, detail.brier
    tiny = float(np.finfo(scores.values.dtype).eps)  # scikit-learn's floor under the logarithm
    width = 1 if detail is None else detail.values.shape[1]
    log_loss = brier = 0.0
    for rows in _chunks(len(dataset.true), width):
        if detail is None:
            of_truth, squared_error = _binary_errors(dataset, scores, rows)
        else:
            values = _probabilities(detail.values[rows])
            of_truth = values[np.arange(len(values)), detail.column_of[dataset.true[rows]]]
            squared_error = np.einsum("ij,ij->i", values, values) - 2 * of_truth + 1
        log_loss -= _sum_of_logs(of_truth.clip(tiny, 1 - tiny), dataset, rows)
        brier += _weighted_sum(squared_error, dataset, rows)
    total = float(dataset.total.weight)
    return log_loss / total, brier / total


def top_k_accuracies(dataset: Dataset, detail: ScoreMatrix | ScoreDigest) -> Floats:
    """Give the top-k accuracy for k from 1 up. The predicted class is always first."""
    if isinstance(detail, ScoreDigest):
        assert detail.rank_weights is not None
        by_rank = detail.rank_weights
    else:
        width = detail.values.shape[1]
        by_rank = np.zeros(width)
        for rows in _chunks(len(dataset.true), width):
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


def _binary_errors(dataset: Dataset, scores: Scores, rows: slice) -> tuple[Floats, Floats]:
    """Give each row's probability of the truth, and its squared error."""
    is_positive = dataset.true[rows] == dataset.classes.positive
    positive = _probabilities(scores.values[rows])
    outcome = is_positive.astype(np.float64)
    squared_error = (positive - outcome) ** 2
    if scores.negative is None:
        return np.abs(positive - (1 - outcome)), squared_error
    negative = _probabilities(scores.negative[rows])
    squared_error = (squared_error + (negative - (1 - outcome)) ** 2) / 2
    return np.where(is_positive, positive, negative), squared_error


def _probabilities(values: Floats) -> Floats:
    return np.asarray(values.astype(np.float64, copy=False).clip(0, 1))


def _chunks(n_rows: int, width: int) -> Iterator[slice]:
    step = max(CHUNK // width, 1)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def _weighted_sum(values: Floats, dataset: Dataset, rows: slice) -> float:
    weights = dataset.weights
    return float(values.sum()) if weights is None else _dot(values, weights.weight[rows])


def _sum_of_logs(values: Floats, dataset: Dataset, rows: slice) -> float:
    """Take one logarithm for several rows, where they weigh the same."""
    if dataset.weights is None and len(values) % FACTORS == 0:
        values = values.reshape(FACTORS, -1).prod(axis=0)
    return _weighted_sum(np.log(values), dataset, rows)


def _dot(left: Array, right: Array) -> float:
    """Multiply and add without BLAS, whose threads cost more than they save at this size."""
    return float((left * right).sum())
