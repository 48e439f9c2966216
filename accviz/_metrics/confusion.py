"""What the metrics of the predictions are worked out from, and the longer of their formulas."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._counts.interface import Confusion, RowSums
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, ratio
from accviz._stats.intervals import Estimate, bounded_mean, mean_proportion, proportion, ratio_of
from accviz._stats.sample_size import (
    jackknife_variance,
    least_size,
    n_clusters,
    share,
    without_each_cluster,
)

# A class's metrics, from the weight of its hits, of its true rows and of the rows predicted as it.
CLASS_RATES: dict[str, Callable[[Array, Array, Array], Floats]] = {
    "precision": lambda hits, _, flagged: ratio(hits, flagged),
    "recall": lambda hits, support, _: ratio(hits, support),
    "f1": lambda hits, support, flagged: ratio(2 * hits, support + flagged),
}


@dataclass(frozen=True)
class ConfusionStatistics:
    """Sums and ratios of confusion counts. Arrays run over thresholds along their last axis."""

    dataset: Dataset
    confusion: Confusion

    @property
    def has_one_label(self) -> bool:
        """Whether each row has one class."""
        return self.confusion.row_sums is None

    @cached_property
    def jackknifed(self) -> ConfusionStatistics:
        """The same without each batch of groups in turn, along a further last axis."""
        return ConfusionStatistics(self.dataset, self.confusion.map(without_each_cluster))

    @cached_property
    def per_class(self) -> dict[str, Floats]:
        """Precision, recall and F1, each of (classes, thresholds)."""
        counts = self.confusion
        weights = counts.hits.weight, counts.support.weight, counts.flagged.weight
        return {name: rate(*weights) for name, rate in CLASS_RATES.items()}

    @cached_property
    def binary(self) -> dict[str, Tally]:
        """The four cells of a binary matrix. An answer outside the classes is not flagged."""
        positive = self.dataset.classes.positive
        assert positive is not None
        hits, misses = self.confusion.hits, self.confusion.misses
        tn, fp = hits[1 - positive], misses[1 - positive]
        if self.dataset.classes.off_list:
            fp = self.confusion.false_alarms[positive]
            tn = self.confusion.support[1 - positive] - fp
        return {"tn": tn, "fp": fp, "fn": misses[positive], "tp": hits[positive]}

    def of_negatives(self, errors: Tally) -> tuple[Tally, Tally]:
        """Give the negative class's hits, and its own among the misses or the false alarms."""
        negative = int(not self.dataset.classes.positive)
        return self.confusion.hits[negative], errors[negative]

    @cached_property
    def n_present(self) -> Array:
        """How many classes have true rows."""
        return np.asarray(np.count_nonzero(self.confusion.support.weight, axis=0))

    @property
    def label_errors(self) -> Array:
        """The weight of all misses and false alarms."""
        return (self.confusion.misses + self.confusion.false_alarms).sum().weight

    def coverage(self) -> tuple[Tally, Tally]:
        """Give the accepted rows and the deferred ones."""
        assert self.confusion.deferred is not None
        return self.confusion.total, self.confusion.deferred.sum()

    @cached_property
    def is_averaged(self) -> Mask:
        """The classes in a macro average: as in scikit-learn, those that occur, or all listed."""
        rows = self.confusion.support.rows + self.confusion.false_alarms.rows
        are_listed = not self.has_one_label or self.dataset.classes.off_list
        occurs = np.ones(rows.shape, bool) if are_listed else rows > 0
        if not self.dataset.origin.ignored_labels:
            return occurs
        return np.asarray((occurs.T & ~self.dataset.is_ignored).T)

    def average(self, name: str, weighted: bool) -> Floats:
        """Average as scikit-learn does, with 0 for no value."""
        weight = self.class_weights(weighted)
        return ratio((np.fmax(self.per_class[name], 0) * weight).sum(axis=0), weight.sum(axis=0))

    def class_weights(self, weighted: bool) -> Array:
        """Give what each class counts for in a weighted or a macro average."""
        return self.confusion.support.weight if weighted else self.is_averaged

    def average_interval(self, name: str, weighted: bool) -> Estimate | None:
        """Give an average of recalls the interval of the accuracy that it is another name for."""
        if name != "recall" or not self.has_one_label:
            return None
        if weighted:
            same = proportion(self.confusion.right, self.confusion.wrong)
        else:
            with_rows = ratio(self.n_present, self.is_averaged.sum(axis=0))
            same = self.balanced_interval.map(lambda balanced: balanced * with_rows)
        return same.around(self.average(name, weighted))

    def balanced_accuracy(self) -> Floats:
        """Give the mean recall of the classes that have true rows."""
        return ratio(np.nansum(self.per_class["recall"], axis=0), self.n_present)

    @cached_property
    def balanced_interval(self) -> Estimate:
        """The interval of balanced accuracy."""
        return mean_proportion(self.confusion.hits, self.confusion.misses)

    def above_chance(self, balanced_accuracy: Floats) -> Floats:
        """Rescale balanced accuracy so that chance scores 0."""
        chance = ratio(1, self.n_present)
        return ratio(balanced_accuracy - chance, 1 - chance)

    def mcc(self) -> Floats:
        """Give the Matthews correlation."""
        accuracy, true, predicted = self.shares
        of_predicted = (predicted * (1 - predicted)).sum(axis=0) + self.off_list * (
            1 - self.off_list
        )
        spread = (true * (1 - true)).sum(axis=0) * of_predicted
        excess = accuracy - (true * predicted).sum(axis=0)
        # With one class on either side the correlation's limit is 0, which scikit-learn gives too.
        return np.where(spread == 0, 0.0, ratio(excess, np.sqrt(spread)))

    def kappa(self) -> Floats:
        """Give Cohen's kappa."""
        accuracy, true, predicted = self.shares
        by_chance = (true * predicted).sum(axis=0)
        return ratio(accuracy - by_chance, 1 - by_chance)

    def f1(self) -> Floats:
        """Give the positive class's F1."""
        return self.per_class["f1"][self.dataset.classes.positive]

    def f1_interval(self) -> Estimate:
        """F1 rises with the proportion tp / (tp + fp + fn), so it inherits that interval."""
        jaccard = proportion(self.binary["tp"], self.binary["fp"] + self.binary["fn"])
        return jaccard.map(lambda index: 2 * index / (1 + index)).around(self.f1())

    def lift(self) -> Floats:
        """Give how many times commoner the positives are among the flagged rows than among all."""
        cells = self.binary
        prevalence = ratio((cells["tp"] + cells["fn"]).weight, self.confusion.total.weight)
        return ratio(share(cells["tp"], cells["fp"]), prevalence)

    def lift_interval(self) -> Estimate:
        """Estimate lift as 1 / (p + (1 - p) r), of the prevalence p and the ratio r of two rates.

        Those are the false positive rate and recall. Their ratio has Donner and Zou's (2012)
        interval, and its reach and that of the prevalence add in squares.
        """
        tn, fp, fn, tp = self.binary.values()
        value, prevalence = self.lift(), proportion(tp + fn, fp + tn)
        rates = ratio_of(proportion(fp, tn), proportion(tp, fn))

        def reach(rate: Floats, shares: tuple[Floats, Floats], side: int) -> Floats:
            def move(p: Floats, r: Floats) -> Floats:
                return np.asarray(np.fmax(side * (ratio(1, p + (1 - p) * r) - value), 0))

            by_share = np.maximum(*(move(each, rates.value) for each in shares))
            return np.asarray(np.hypot(move(prevalence.value, rate), by_share))

        shares = prevalence.low, prevalence.high
        low, high = value - reach(rates.high, shares, -1), value + reach(rates.low, shares, 1)
        return Estimate(value, np.maximum(low, 0), high)

    def net_benefit(self) -> Floats:
        """Give Vickers and Elkin's (2006) true positives a row, less the false ones' worth."""
        tp, fp = self.binary["tp"].weight, self.binary["fp"].weight
        return ratio(tp - fp * self.threshold_odds, self.confusion.total.weight)

    @property
    def threshold_odds(self) -> Floats:
        """How many true positives a false one is worth, to someone who chose each threshold."""
        thresholds, total = self.confusion.thresholds, self.confusion.total.weight
        if thresholds is None:
            return np.full(total.shape, np.nan)
        odds = np.where(thresholds >= 0, ratio(thresholds, 1 - thresholds), np.nan)
        return odds.reshape(-1, *[1] * (total.ndim - 1))

    def f1_micro(self) -> Floats:
        """Give F1 over all labels of all rows."""
        twice_hits = 2 * self.confusion.hits.sum().weight
        return ratio(twice_hits, twice_hits + self.label_errors)

    def hamming_loss(self) -> Floats:
        """Give the share of single answers that are wrong."""
        return ratio(self.label_errors, self.confusion.total.weight * len(self.dataset.classes))

    def hamming_interval(self) -> Estimate:
        """Estimate it as the mean of each row's share."""
        confusion, n_labels = self.confusion, len(self.dataset.classes)
        by_square = (confusion.misses + confusion.false_alarms).sum().squared_weight / n_labels
        squared = self._row_sums.errors_squared / n_labels**2
        return self._mean_of_rows(ConfusionStatistics.hamming_loss, by_square, squared)

    def jaccard(self) -> Floats:
        """Give the mean of the rows' Jaccard indexes."""
        return ratio(self._row_sums.overlap.weight, self.confusion.total.weight)

    def jaccard_interval(self) -> Estimate:
        """Estimate that mean."""
        overlap, squared, _ = self._row_sums
        return self._mean_of_rows(ConfusionStatistics.jaccard, overlap.squared_weight, squared)

    @cached_property
    def _row_sums(self) -> RowSums:
        assert self.confusion.row_sums is not None
        return self.confusion.row_sums()

    def _mean_of_rows(
        self, value: Callable[[ConfusionStatistics], Floats], by_square: Floats, squared: Floats
    ) -> Estimate:
        mean, total = value(self), self.confusion.total
        spread = squared - 2 * mean * by_square + mean**2 * total.squared_weight
        variance = ratio(spread * (spread > 1e-9 * squared), total.weight.astype(float) ** 2)
        if total.by_cluster is not None:
            shifts = value(self.jackknifed) - mean[:, None]
            variance = np.maximum(variance, jackknife_variance(shifts))
            variance = np.where(n_clusters(total) > 1, variance, np.inf)
        return bounded_mean(mean.clip(0, 1), variance, least_size(total)).around(mean)

    @cached_property
    def shares(self) -> tuple[Floats, Floats, Floats]:
        """The accuracy, and each class's share of the truth and of the predictions."""
        support, flagged = self.confusion.support.weight, self.confusion.flagged.weight
        accuracy = share(self.confusion.right, self.confusion.wrong)
        predicted = ratio(
            flagged, (support if self.dataset.classes.off_list else flagged).sum(axis=0)
        )
        return accuracy, ratio(support, support.sum(axis=0)), predicted

    @property
    def off_list(self) -> Floats | float:
        """The share of the predictions that are no class."""
        return (1 - self.shares[2].sum(axis=0)).clip(0) if self.dataset.classes.off_list else 0.0
