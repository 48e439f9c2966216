"""The metrics of the scores themselves, which no threshold changes: ROC AUC and its kin."""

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
from accviz._data.tally import ratio, share
from accviz._metrics.influence import ScoreBins
from accviz._metrics.losses import loss_estimates
from accviz._stats import design_of
from accviz._stats.design import SamplingDesign
from accviz._stats.intervals import Estimate, roc_auc_interval, wilson_interval
from accviz._stats.variance import kish_size
from accviz._threads import in_parallel

Rate = Literal["Recall", "False positive rate", "Coverage", "Precision", "Accuracy"]

# The positives are placed among the negatives in runs of this many. A short run has a short search.
AREA_RUN = 1 << 15


@dataclass(frozen=True)
class Areas:
    """The areas under one ranking's ROC and precision–recall curves."""

    roc: float
    average_precision: float
    tied: float  # the share of positive-negative pairs that have equal scores
    sizes: tuple[float, ...]  # the effective numbers of positives and of negatives, for ROC AUC


def areas(design: SamplingDesign, ranking: Ranking) -> Areas:
    """Return ROC AUC and average precision, from one pass over the positives' distinct scores.

    ROC AUC is the Mann–Whitney statistic: the weighted share of positive-negative pairs in which
    the positive scores higher, with ties as a half.
    """
    positives, negatives = ranking.parts
    # Equal scores stay in one run.
    edges = [*np.unique(positives.rank(positives.scores[::AREA_RUN])).tolist(), len(positives)]
    runs = starmap(slice, pairwise(edges))
    sums = in_parallel(partial(_area_sums, ranking), runs, len(negatives))
    wins, ties, precisions = np.reshape(sums, (-1, 3)).sum(axis=0).tolist()
    totals = positives.total, negatives.total
    sizes = [float(kish_size(total)) for total in totals]
    if pairs := float(positives.total.weight) * float(negatives.total.weight):
        effects = design.design_effects(
            lambda: ScoreBins.of(ranking, ties_apart=True).roc_auc_influence(), totals
        )
        sizes = [max(size / effect, 1) for size, effect in zip(sizes, effects, strict=True)]
    return Areas(
        roc=min(float(ratio(wins + ties / 2, pairs)), 1.0),
        average_precision=float(ratio(precisions, positives.total.weight)),
        tied=float(ratio(ties, pairs)),
        sizes=tuple(sizes),
    )


def _area_sums(ranking: Ranking, run: slice) -> tuple[float, float, float]:
    """Return weighted sums over a run of positives: negatives below, negatives tied, precision."""
    positives, negatives = ranking.parts
    scores = positives.scores[run]
    firsts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
    distinct = scores[firsts]
    positives_below = positives.weight_below(run.start + np.append(firsts, len(scores)))
    weights = np.diff(positives_below).astype(np.float64)

    # Searching only the negatives in this range keeps the search in the cache.
    offset = int(negatives.rank(scores[0]))
    nearby = negatives.scores[offset : negatives.rank(scores[-1], "right")]
    rank = nearby.searchsorted(distinct)
    negatives_below = negatives.weight_below(offset + rank)
    tied = np.flatnonzero(nearby.take(rank, mode="clip") == distinct) if len(nearby) else rank[:0]
    with_ties = negatives.weight_below(offset + nearby.searchsorted(distinct[tied], "right"))

    tp = float(positives.total.weight) - positives_below[:-1]
    flagged = np.maximum(tp + (float(negatives.total.weight) - negatives_below), 1e-300)
    ties = _dot(weights[tied], with_ties - negatives_below[tied])
    return _dot(weights, negatives_below), ties, _dot(weights, tp / flagged)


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
    (tp_before, tp), (fp_before, fp) = positives, negatives
    in_bin = tp - tp_before
    most = in_bin * np.nan_to_num(ratio(tp, tp + fp_before))
    least = in_bin - special.xlog1py(fp, np.nan_to_num(ratio(in_bin, tp_before + fp)))
    total = float(ranking.positives.total.weight)
    return max(float(least.sum()) / total, 0.0), min(float(most.sum()) / total, 1.0)


def operating_points(ranking: Ranking, cuts: Floats) -> dict[Rate, Floats]:
    """Return the rates that the curves plot, at each cut, by the titles of their axes.

    Under a confidence floor the positives are the right answers, so precision is accuracy.
    """
    tp, fp = ranking.above(cuts)
    precision = share(tp, fp)
    return {
        "Recall": ratio(tp.weight, ranking.positives.total.weight),
        "False positive rate": ratio(fp.weight, ranking.negatives.total.weight),
        "Coverage": ratio((tp + fp).weight, ranking.total.weight),
        "Precision": precision,
        "Accuracy": precision,
    }


@dataclass(frozen=True)
class ScoreStatistics:
    """A dataset's areas under its curves, and the estimates that follow from its scores."""

    dataset: Dataset
    areas: Sequence[Areas]  # of the positive class, or of each class against the rest
    ranking: Ranking | None  # of the positive class, where there is one

    @property
    def roc_auc_error(self) -> float | None:
        """For binned scores, the most by which ROC AUC can differ from that of the raw scores."""
        tied = [area.tied for area in self.areas if not np.isnan(area.tied)]
        is_binned = self.dataset.scores is not None and self.dataset.scores.grid is not None
        return float(np.mean(tied)) / 2 if is_binned and tied else None

    @property
    def roc_auc(self) -> Estimate:
        """ROC AUC and the limits of its interval, averaged over the classes that have one."""
        rows = [(area.roc, *area.sizes) for area in self.areas if not np.isnan(area.roc)]
        if not rows:
            return Estimate.bare(np.nan)
        return roc_auc_interval(*np.transpose(rows)).map(np.mean).widened(self.roc_auc_error or 0)

    @property
    def average_precision(self) -> Estimate:
        """The positive class's average precision, with Wilson's interval at its effective size."""
        (area,), design = self.areas, design_of(self.dataset)
        if self.ranking is None or np.isnan(area.average_precision):
            return Estimate.bare(np.nan)
        value, bins = np.asarray(area.average_precision), ScoreBins.of(self.ranking)
        size = np.asarray(bins.average_precision_size(design))
        least, most = map(np.asarray, self.average_precision_range or (value, value))
        low = wilson_interval(least.clip(0, 1), size).around(least).low
        high = wilson_interval(most.clip(0, 1), size).around(most).high
        if design.is_stratified:
            fall = bins.fall_from_unseen_negatives(design)
            low = np.maximum(least - np.hypot(least - low, fall), 0)
        return Estimate(value, low, high).around(value)

    @cached_property
    def average_precision_range(self) -> tuple[float, float] | None:
        """For binned scores, the least and the most that the raw scores could give."""
        scores, ranking = self.dataset.scores, self.ranking
        if scores is None or scores.grid is None or ranking is None:
            return None
        return average_precision_bounds(ranking) if ranking.positives.total.weight else None

    @cached_property
    def losses(self) -> dict[str, Estimate]:
        """The log loss and the Brier score, by name."""
        return loss_estimates(self.dataset)


def top_k_accuracies(dataset: Dataset, detail: ScoreMatrix | ScoreDigest) -> Floats:
    """Return the top-k accuracy for k from 1 up. The predicted class is always first."""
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
    values, row = matrix.values[rows][wrong], np.arange(len(wrong))
    of_truth = values[row, true[wrong], None]
    is_earlier = np.arange(values.shape[1]) < true[wrong, None]
    ahead = (values > of_truth) | ((values == of_truth) & is_earlier)
    ahead[row, predicted[wrong]] = True
    ranks = np.zeros(len(true), np.intp)
    ranks[wrong] = ahead.sum(axis=1)
    return ranks


def _dot(left: Array, right: Array) -> float:
    """Multiply and add without BLAS, whose threads cost more than they save at this size."""
    return float((left * right).sum())
