"""How uncertain ROC AUC and average precision are.

That follows from each row's *influence*: how far a unit of weight at its score moves the area.
"""

from dataclasses import dataclass

import numpy as np

from accviz._arrays import Floats
from accviz._counts.ranking import Ranking
from accviz._data.tally import Tally, cluster_weights, ratio
from accviz._stats.sample_size import (
    NO_VARIANCE,
    design_effect,
    kish_size,
    least_size,
    without_each_cluster,
)

# Influence changes slowly with the score, so rows share it in this many bands of the positives.
MAX_BANDS = 200

# With few positives the influences understate the variance, as if this many more had been seen.
UNSEEN_POSITIVES = 8

# Where each negative stands for many, the sample may have none among its highest scores by luck.
UNSEEN_NEGATIVES = 1

Influences = tuple[Floats, Floats]  # of a positive and of a negative, in each band


def on_average_precision(gained: Floats, lost: Floats) -> tuple[float, Influences]:
    """Give the area and its influences, from the positives and negatives in rising bands."""
    found, flagged = (np.cumsum(each[::-1])[::-1] for each in (gained, gained + lost))
    per_flagged, recall_gained = np.nan_to_num(ratio(1, flagged)), gained / found[0]
    precision, dilution = found * per_flagged, recall_gained * per_flagged
    area = float(recall_gained @ precision)
    return area, (
        (precision - area) / found[0] + np.cumsum(dilution * (1 - precision)),
        -np.cumsum(dilution * precision),
    )


@dataclass(frozen=True)
class ScoreBands:
    """One ranking's positives and negatives in rising bands of score."""

    positives: Tally
    negatives: Tally

    @classmethod
    def of(cls, ranking: Ranking) -> "ScoreBands":
        """Cut at even steps through the positives' weight."""
        good = ranking.positives
        steps = np.arange(MAX_BANDS) / MAX_BANDS * good.total.weight * (1 + 1e-9)
        ranks = steps if good.running is None else good.running.weight.searchsorted(steps) - 1
        cuts = np.unique(good.scores[ranks.astype(int).clip(0)])
        edges = np.concatenate([[-np.inf], cuts, [np.inf]])
        lower, upper = edges[:-1], edges[1:]
        return cls(*(part.between(part.rank(lower), part.rank(upper)) for part in ranking.parts))

    def roc_auc_sizes(self) -> tuple[float, ...]:
        """Give the independent positives and negatives that grouped rows are worth."""
        totals = self.positives.sum(), self.negatives.sum()
        gained, lost = self.positives.weight, self.negatives.weight
        beaten = (np.cumsum(lost) - lost) / lost.sum()
        beating = 1 - np.cumsum(gained) / gained.sum()
        area = gained @ beaten / gained.sum()
        influences = (beaten - area) / gained.sum(), (beating - area) / lost.sum()
        shifts, variance = self._shifts(influences), self._spread(influences)
        sizes = (kish_size(each) / design_effect(shifts, variance, each) for each in totals)
        return tuple(max(float(size), 1) for size in sizes)

    def average_precision_size(self, has_fixed_prevalence: bool) -> float:
        """Give the size of a proportion that is as uncertain as average precision."""
        area, influences = on_average_precision(self.positives.weight, self.negatives.weight)
        if has_fixed_prevalence:
            of_positive, of_negative = influences
            influences = (
                of_positive - np.average(of_positive, weights=self.positives.weight),
                of_negative - np.average(of_negative, weights=self.negatives.weight),
            )
        variance, positives, effect = self._spread(influences), self.positives.sum(), 1.0
        if variance <= NO_VARIANCE:
            return float(least_size(positives))
        if positives.by_cluster is not None:
            effect = design_effect(self._shifts(influences), variance, positives)
        seen = float(kish_size(positives))
        return area * (1 - area) / (variance * effect) * seen / (seen + UNSEEN_POSITIVES)

    def loss_to_unseen_negatives(self) -> float:
        """Give how far average precision would fall, were one more negative to score highest."""
        gained, lost, negatives = self.positives.weight, self.negatives.weight, self.negatives.sum()
        more = np.zeros(len(lost))
        more[-1] = UNSEEN_NEGATIVES * negatives.weight / least_size(negatives)
        return on_average_precision(gained, lost)[0] - on_average_precision(gained, lost + more)[0]

    def _spread(self, influences: Influences) -> float:
        pairs = zip((self.positives, self.negatives), influences, strict=True)
        return sum(float(rows.squared_weight @ each**2) for rows, each in pairs)

    def _shifts(self, influences: Influences) -> Floats:
        def of(rows: Tally, influence: Floats) -> Floats:
            leverage = ratio(rows.sum().weight, without_each_cluster(rows.sum()).weight)
            return np.asarray(influence @ cluster_weights(rows) * np.nan_to_num(leverage))

        return of(self.positives, influences[0]) + of(self.negatives, influences[1])
