"""The influence functions of ROC AUC and of average precision.

A row's *influence* on a statistic is the derivative of the statistic with respect to the row's
weight. Both functions take the weight of the positives and of the negatives in rising bins of
score, and return the influence of a positive and of a negative in each bin. With a bin for each
distinct score they are exact.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np

from accviz._arrays import Floats, Integers, Mask
from accviz._counts.ranking import Ranking
from accviz._counts.sorted_scores import ascending_order
from accviz._data.tally import Tally, ratio
from accviz._stats.design import SamplingDesign
from accviz._stats.tuned_constants import UNSEEN_NEGATIVES, UNSEEN_POSITIVES
from accviz._stats.variance import ZERO_VARIANCE, Influence, Stratum, kish_size

# Influence changes slowly with the score, so for one report's interval the scores are cut at no
# more than this many quantiles of the positives.
MAX_CUTS = 200

SIDES: Final = ("left", "right")


def roc_auc_influence(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """Return the influences on ROC AUC: (placement - AUC) / the weight of the row's class.

    A row's *placement* is the share of the other class against which it is ranked rightly, with
    ties as a half (DeLong, DeLong and Clarke-Pearson, 1988).
    """
    of_positive = (np.cumsum(negatives) - negatives / 2) / negatives.sum()
    of_negative = 1 - (np.cumsum(positives) - positives / 2) / positives.sum()
    auc = np.einsum("i,i", positives, of_positive) / positives.sum()
    return (of_positive - auc) / positives.sum(), (of_negative - auc) / negatives.sum()


def average_precision_influence(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """Return the influences on average precision.

    A positive adds its own precision to the average. Any row also changes the precision at every
    positive whose score is no higher than its own.
    """
    precision, per_flagged = _precision_by_bin(positives, negatives)
    recall_step = positives / positives.sum()
    dilution = recall_step * per_flagged
    own = (precision - recall_step @ precision) / positives.sum()
    return own + np.cumsum(dilution * (1 - precision)), -np.cumsum(dilution * precision)


def _precision_by_bin(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """Return the precision from each bin up, and 1 / the weight that is flagged there."""
    found, flagged = (np.cumsum(bins[::-1])[::-1] for bins in (positives, positives + negatives))
    per_flagged = np.nan_to_num(ratio(1, flagged))
    return found * per_flagged, per_flagged


@dataclass(frozen=True)
class RowBins:
    """Rows in rising bins of score, in which both influence functions are exact.

    Each distinct score of a positive has a bin, and so have the gaps below, between and above them.
    The negatives under every positive are in the first. With a good model that is nearly all of
    them, and they need no sorting.
    """

    positives: Floats  # the weight in each bin
    negatives: Floats
    n_rows: int
    positive_rows: Integers
    bin_of_positive: Integers
    sorted_negatives: Integers  # the rows of those that are not in the first bin
    n_negatives: Integers  # in each bin after the first

    @classmethod
    def of(cls, scores: Floats, is_positive: Mask, weights: Tally | None) -> "RowBins":
        """Bin rows by their scores. With no `weights`, each counts once."""
        positive_rows = np.flatnonzero(is_positive)
        distinct, place = np.unique(scores[positive_rows], return_inverse=True)
        is_under = scores < (distinct[0] if len(distinct) else np.inf)
        rows = ascending_order(scores, np.flatnonzero(~(is_under | is_positive)))
        rising = scores.take(rows)
        starts = np.column_stack([rising.searchsorted(distinct, side) for side in SIDES])
        edges, bin_of_positive = np.append(starts, len(rows)), 2 * place + 1
        if weights is None:
            of_positives, negatives = None, np.append(np.count_nonzero(is_under), np.diff(edges))
        else:
            weight = weights.weight
            of_positives, running = weight[positive_rows], np.append(0, weight[rows].cumsum())
            negatives = np.append(np.einsum("i,i", weight, is_under), np.diff(running[edges]))
        return cls(
            positives=np.bincount(bin_of_positive, of_positives, len(edges)).astype(np.float64),
            negatives=negatives.astype(np.float64),
            n_rows=len(scores),
            positive_rows=positive_rows,
            bin_of_positive=bin_of_positive,
            sorted_negatives=rows,
            n_negatives=np.diff(edges),
        )

    @property
    def roc_auc(self) -> float:
        """The weighted share of pairs in which the positive scores higher, with ties as a half."""
        wins = np.einsum("i,i", self.positives, np.cumsum(self.negatives) - self.negatives / 2)
        return float(wins / self.positives.sum() / self.negatives.sum())

    def by_row(self, of_positive: Floats, of_negative: Floats) -> Floats:
        """Return for each row the value of its bin, among the positives or the negatives."""
        values = np.full(self.n_rows, of_negative[0])
        values[self.sorted_negatives] = np.repeat(of_negative[1:], self.n_negatives)
        values[self.positive_rows] = of_positive[self.bin_of_positive]
        return values


@dataclass(frozen=True)
class ScoreBins:
    """The positives and the negatives of a ranking, tallied in rising bins of score."""

    positives: Tally
    negatives: Tally

    @classmethod
    def of(cls, ranking: Ranking, ties_apart: bool = False) -> "ScoreBins":
        """Start a bin at each of `MAX_CUTS` weighted quantiles of the positives' scores.

        With `ties_apart`, the scores that equal such a quantile get a bin to themselves.
        """
        positives = ranking.positives
        steps = np.arange(MAX_CUTS) / MAX_CUTS * positives.total.weight * (1 + 1e-9)
        running = positives.running
        ranks = steps if running is None else running.weight.searchsorted(steps) - 1
        cuts = np.unique(positives.scores[ranks.astype(int).clip(0)])
        if ties_apart:
            cuts = np.union1d(cuts, np.nextafter(cuts, np.inf))
        lower, upper = np.append(-np.inf, cuts), np.append(cuts, np.inf)
        return cls(*(part.between(part.rank(lower), part.rank(upper)) for part in ranking.parts))

    def roc_auc_influence(self) -> Influence:
        """Return the influence function of ROC AUC."""
        return self._influence(*roc_auc_influence(self.positives.weight, self.negatives.weight))

    def average_precision_size(self, design: SamplingDesign) -> float:
        """Return the n at which average precision A has a proportion's variance, A(1 - A) / n."""
        weights = self.positives.weight, self.negatives.weight
        by_class = list(average_precision_influence(*weights))
        if design.is_stratified:
            by_class = [by_class[i] - np.average(by_class[i], weights=weights[i]) for i in (0, 1)]
        influence, positives = self._influence(*by_class), self.positives.sum()
        if influence.variance <= ZERO_VARIANCE:
            return float(design.minimum_size(positives))
        (design_effect,) = design.design_effects(lambda: influence, [positives])
        value, seen = self._average_precision(self.negatives.weight), float(kish_size(positives))
        size = value * (1 - value) / (influence.variance * design_effect)
        return size * seen / (seen + UNSEEN_POSITIVES)

    def fall_from_unseen_negatives(self, design: SamplingDesign) -> float:
        """Return how far average precision would fall if `UNSEEN_NEGATIVES` more scored highest."""
        negatives, with_more = self.negatives.sum(), self.negatives.weight.astype(np.float64)
        with_more[-1] += UNSEEN_NEGATIVES * negatives.weight / design.minimum_size(negatives)
        return self._average_precision(self.negatives.weight) - self._average_precision(with_more)

    def _average_precision(self, negatives: Floats) -> float:
        positives = self.positives.weight
        return float(positives @ _precision_by_bin(positives, negatives)[0] / positives.sum())

    def _influence(self, of_positive: Floats, of_negative: Floats) -> Influence:
        classes = (self.positives, of_positive), (self.negatives, of_negative)
        strata = [Stratum(bins.sum(), bins.map(by_bin.dot)) for bins, by_bin in classes]
        return Influence(strata, sum(float(bins.squared_weight @ x**2) for bins, x in classes))
