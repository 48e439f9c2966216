"""The metrics of the scores themselves, which no threshold changes: ROC AUC and its kin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise, starmap
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from accviz._arrays import Array, Floats, chunks
from accviz._counts.binary import BinaryCounter
from accviz._counts.ranking import Ranking
from accviz._data.dataset import Dataset, ScoreDigest, ScoreMatrix
from accviz._data.one_vs_rest import one_vs_rest
from accviz._data.tally import Tally, ratio, share
from accviz._metrics.influence import ScoreBins
from accviz._metrics.losses import loss_estimates
from accviz._metrics.mean_roc_auc import (
    MeanArea,
    mean_area_interval,
    mean_over_classes,
    mean_over_folds,
)
from accviz._stats import design_of
from accviz._stats.design import SamplingDesign
from accviz._stats.intervals import Estimate, wilson_interval
from accviz._stats.roc_auc import bessel_correction, mean_roc_auc_interval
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
    # For ROC AUC, of the positives and of the negatives: their effective numbers, their parts of
    # DeLong's variance over independent rows, and their design effects.
    sizes: Floats
    variances: Floats
    design_effects: Floats

    @property
    def variance(self) -> float:
        """DeLong's variance of ROC AUC, allowing for the design."""
        return float(self.variances @ self.design_effects)


class _AreaSums(NamedTuple):
    """Weighted sums over some positives. Those of different runs add up."""

    wins: float  # the negatives below each, with ties as a half
    ties: float
    precisions: float
    # Σw²x and Σw²x², for the placements x of the positives, and for those of the negatives.
    positive_placements: float
    positive_squares: float
    negative_placements: float
    negative_squares: float


def areas(design: SamplingDesign, ranking: Ranking) -> Areas:
    """Return ROC AUC and average precision, from one pass over the positives' distinct scores.

    ROC AUC is the Mann–Whitney statistic: the weighted share of positive-negative pairs in which
    the positive scores higher, with ties as a half.
    """
    positives, negatives = ranking.parts
    # Equal scores stay in one run.
    edges = [*np.unique(positives.rank(positives.scores[::AREA_RUN])).tolist(), len(positives)]
    runs = starmap(slice, pairwise(edges))
    by_run = in_parallel(partial(_area_sums, ranking), runs, len(negatives))
    sums = _AreaSums(*np.reshape(by_run, (-1, len(_AreaSums._fields))).sum(axis=0).tolist())
    totals = positives.total, negatives.total
    pairs = float(positives.total.weight) * float(negatives.total.weight)
    roc, sizes = (
        min(float(ratio(sums.wins, pairs)), 1.0),
        np.array(list(map(kish_size, totals)), float),
    )
    effects, variances = np.ones(2), np.zeros(2)
    if pairs:
        effects[:] = design.design_effects(
            lambda: ScoreBins.of(ranking, ties_apart=True).roc_auc_influence(), totals
        )
        variances = _delong_variances(roc, totals, sums) * bessel_correction(sizes)
    return Areas(
        roc=roc,
        average_precision=float(ratio(sums.precisions, positives.total.weight)),
        tied=float(ratio(sums.ties, pairs)),
        sizes=np.maximum(sizes / effects, 1),
        variances=variances,
        design_effects=effects,
    )


def _delong_variances(roc: float, totals: Sequence[Tally], sums: _AreaSums) -> Floats:
    """Return Σw²(placement - AUC)² / (Σw)² of the positives and of the negatives."""
    weights = np.array([total.weight for total in totals], np.float64)
    first = np.array([sums.positive_placements, sums.negative_placements])
    second = np.array([sums.positive_squares, sums.negative_squares])
    squared_weights = np.array([total.squared_weight for total in totals], np.float64)
    variances = (second - 2 * roc * first + roc**2 * squared_weights) / weights**2
    # That subtraction loses its digits where the area is very near 0 or 1, but this bound holds.
    return np.asarray(variances.clip(0, (2 * roc * (1 - roc)) ** 2))


def _area_sums(ranking: Ranking, run: slice) -> _AreaSums:
    """Return the sums over a run of positives."""
    positives, negatives = ranking.parts
    n_positives, n_negatives = float(positives.total.weight), float(negatives.total.weight)
    scores = positives.scores[run]
    firsts = np.flatnonzero(np.append(True, scores[1:] != scores[:-1]))
    distinct, edges = scores[firsts], run.start + np.append(firsts, len(scores))
    positives_below = positives.weight_below(edges)
    weights = np.diff(positives_below).astype(np.float64)
    # Searching only the negatives in this range keeps the search in the cache.
    offset = int(negatives.rank(scores[0]))
    nearby = negatives.scores[offset : negatives.rank(scores[-1], "right")]
    rank = nearby.searchsorted(distinct)
    tied = np.flatnonzero(nearby.take(rank, mode="clip") == distinct) if len(nearby) else rank[:0]
    rank += offset
    past_ties = offset + nearby.searchsorted(distinct[tied], "right")

    below = negatives.weight_below(rank).astype(np.float64)
    tp = n_positives - positives_below[:-1]
    precisions = _dot(weights, tp / np.maximum(tp + (n_negatives - below), 1e-300))
    ties = negatives.weight_below(past_ties) - below[tied]
    below[tied] += ties / 2

    # A positive's placement is the share of the negatives below it.
    squares_times_below = np.diff(positives.squared_weight_below(edges)) * below
    # A negative's is the share of the positives above it. So each of these scores takes the
    # negatives below it from tp - weight to tp, and those that tie with it half as far.
    squares_below = negatives.squared_weight_below(rank)
    squares_tied = negatives.squared_weight_below(past_ties) - squares_below[tied]
    steps, half_steps = weights * squares_below, weights[tied] / 2 * squares_tied
    steps_of_squares = 2 * _dot(steps, tp) - _dot(steps, weights)
    steps_of_squares += _dot(half_steps, 2 * tp[tied] - 1.5 * weights[tied])
    return _AreaSums(
        wins=_dot(weights, below),
        ties=_dot(weights[tied], ties),
        precisions=precisions,
        positive_placements=float(ratio(squares_times_below.sum(), n_negatives)),
        positive_squares=float(ratio(_dot(squares_times_below, below), n_negatives**2)),
        negative_placements=float(ratio(steps.sum() + half_steps.sum(), n_positives)),
        negative_squares=float(ratio(steps_of_squares, n_positives**2)),
    )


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
    classes: Sequence[int]  # those with scores: the positive one, or each against the rest
    ranking: Ranking | None  # of the positive class, in a binary task

    @cached_property
    def areas(self) -> list[Areas]:
        """The areas of each of `classes`, over all the rows."""
        design = design_of(self.dataset)
        if self.ranking is not None:
            return [areas(design, self.ranking)]

        def of_class(position: int) -> Areas:
            return areas(design, BinaryCounter(one_vs_rest(self.dataset, position)).ranking)

        return in_parallel(of_class, self.classes, len(self.dataset.true) * len(self.classes))

    @property
    def roc_auc_error(self) -> float | None:
        """For binned scores, the most by which ROC AUC can differ from that of the raw scores."""
        if self.dataset.scores is None or self.dataset.scores.grid is None:
            return None
        tied = [area.tied for area in self.areas if not np.isnan(area.tied)]
        return float(np.mean(tied)) / 2 if tied else None

    @cached_property
    def over_folds(self) -> MeanArea | None:
        """The mean of the folds' own ROC AUC, if this is a cross-validation and each has one."""
        return mean_over_folds(self.dataset, self.classes)

    @cached_property
    def over_classes(self) -> MeanArea:
        """The mean of the classes' ROC AUC over all the rows, with each row's influence."""
        return mean_over_classes(self.dataset, self.classes)

    @property
    def roc_auc(self) -> Estimate:
        """ROC AUC: the mean of the folds' own where they have one, and else `pooled_roc_auc`."""
        by_fold = self.over_folds
        return mean_area_interval(self.dataset, by_fold) if by_fold else self.pooled_roc_auc

    @cached_property
    def pooled_roc_auc(self) -> Estimate:
        """ROC AUC over all the rows together, averaged over the classes that have one."""
        is_digest = isinstance(self.dataset.require_scores("ROC AUC").detail, ScoreDigest)
        if self.dataset.task != "binary" and not is_digest:
            return mean_area_interval(self.dataset, self.over_classes)
        known = [area for area in self.areas if not np.isnan(area.roc)]
        if not known:
            return Estimate.bare(np.nan)
        values, sizes = np.array([a.roc for a in known]), np.array([a.sizes for a in known])
        variance = known[0].variance if len(known) == 1 else _variance_bound(known)
        estimate = mean_roc_auc_interval(float(values.mean()), values, sizes, variance)
        return estimate.widened(self.roc_auc_error or 0)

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


def _variance_bound(by_class: Sequence[Areas]) -> float:
    """Return the most that the variance of a mean over classes can be, without the rows.

    A lazy engine counts each class apart. Their positives are different rows, so those variances
    add. The rest may be perfectly correlated, and then it is the standard errors that add.
    """
    of_positives, of_negatives = np.transpose([area.variances for area in by_class])
    return float((np.sqrt(of_positives.sum()) + np.sqrt(of_negatives).sum()) / len(by_class)) ** 2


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
    return float(np.einsum("i,i", left, right))
