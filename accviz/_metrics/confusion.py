"""The formulas of the metrics that follow from a confusion matrix."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from accviz._arrays import Array, Floats, Mask
from accviz._counts.interface import Confusion, RowSums
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, ratio, share
from accviz._stats import design_of
from accviz._stats.design import SamplingDesign
from accviz._stats.intervals import Estimate, bounded_mean_interval, proportion_interval
from accviz._stats.mover import mean_proportion_interval, ratio_interval

# A class's metrics, from the weight of its hits, of its true rows and of the rows predicted as it.
CLASS_RATES: dict[str, Callable[[Array, Array, Array], Floats]] = {
    "precision": lambda hits, _, flagged: ratio(hits, flagged),
    "recall": lambda hits, support, _: ratio(hits, support),
    "f1": lambda hits, support, flagged: ratio(2 * hits, support + flagged),
}


class _RatesOnDemand(Mapping[str, Floats]):
    """The `CLASS_RATES` of some counts, each worked out when it is first looked up."""

    def __init__(self, counts: Confusion) -> None:
        self._counts, self._rates = counts, dict[str, Floats]()

    def __getitem__(self, name: str) -> Floats:
        if name not in self._rates:
            tallies = self._counts.hits, self._counts.support, self._counts.flagged
            self._rates[name] = CLASS_RATES[name](*(tally.weight for tally in tallies))
        return self._rates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(CLASS_RATES)

    def __len__(self) -> int:
        return len(CLASS_RATES)


@dataclass(frozen=True)
class ConfusionStatistics:
    """A dataset's confusion counts at some thresholds, and the statistics that follow from them.

    Arrays have the thresholds as their last axis. Counts that are jackknifed or resampled have one
    more axis after that, which every formula for a value must leave alone.
    """

    dataset: Dataset
    confusion: Confusion

    @cached_property
    def design(self) -> SamplingDesign:
        """The dataset's sampling design."""
        return design_of(self.dataset)

    @property
    def has_one_label(self) -> bool:
        """Whether each row has exactly one class, so that the task is not multilabel."""
        return self.confusion.row_sums is None

    def map(self, function: Callable[[Tally], Tally]) -> ConfusionStatistics:
        """Return the statistics of the counts after the function is applied to each tally."""
        return ConfusionStatistics(self.dataset, self.confusion.map(function))

    def with_cells(self, hits: Array, misses: Array, false_alarms: Array) -> ConfusionStatistics:
        """Return the statistics of other weights in each class's cells."""
        tp, fn, fp = map(Tally.of_rows, (hits, misses, false_alarms))
        counts = replace(
            self.confusion, hits=tp, misses=fn, false_alarms=fp, right=tp.sum(), wrong=fn.sum()
        )
        return ConfusionStatistics(self.dataset, counts)

    def proportion(self, successes: Tally, failures: Tally, metric: str = "") -> Estimate:
        """Estimate the successes' share of some of these rows, with Wilson's interval."""
        return proportion_interval(self.design.for_metric(metric, self.mcc), successes, failures)

    def share_of_truth(self, part: Tally, rest: Tally) -> Estimate:
        """Estimate a true class's share of the rows, which no training can change."""
        return proportion_interval(self.design.without_training, part, rest)

    @cached_property
    def per_class(self) -> Mapping[str, Floats]:
        """Precision, recall and F1, each of shape (classes, thresholds)."""
        return _RatesOnDemand(self.confusion)

    @cached_property
    def binary(self) -> dict[str, Tally]:
        """The cells "tn", "fp", "fn" and "tp". An answer that is no class is not flagged."""
        positive = self.dataset.classes.positive
        assert positive is not None
        hits, misses = self.confusion.hits, self.confusion.misses
        tn, fp = hits[1 - positive], misses[1 - positive]
        if self.dataset.classes.off_list:
            fp = self.confusion.false_alarms[positive]
            tn = self.confusion.support[1 - positive] - fp
        return {"tn": tn, "fp": fp, "fn": misses[positive], "tp": hits[positive]}

    def of_negatives(self, errors: Tally) -> tuple[Tally, Tally]:
        """Return the negative class's hits, and its entry of `errors`: misses or false alarms."""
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
        """Return the accepted rows and the deferred ones."""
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
        """Average precision, recall or F1 over the classes. As in scikit-learn, NaN counts as 0."""
        weight = self.class_weights(weighted)
        return ratio((np.fmax(self.per_class[name], 0) * weight).sum(axis=0), weight.sum(axis=0))

    def class_weights(self, weighted: bool) -> Array:
        """Return each class's weight in an average: its support, or for a macro average 0 or 1."""
        return self.confusion.support.weight if weighted else self.is_averaged

    def average_interval(self, name: str, weighted: bool) -> Estimate | None:
        """Return the interval of an average recall that is accuracy or balanced accuracy.

        Return None for any other average, which is left to the delta method.
        """
        if name != "recall" or not self.has_one_label:
            return None
        if weighted:
            estimate = self.proportion(self.confusion.right, self.confusion.wrong)
        else:
            share_present = ratio(self.n_present, self.is_averaged.sum(axis=0))
            estimate = self.balanced_interval.map(lambda balanced: balanced * share_present)
        return estimate.around(self.average(name, weighted))

    def balanced_accuracy(self) -> Floats:
        """Return the mean recall of the classes that have true rows."""
        return ratio(np.nansum(self.per_class["recall"], axis=0), self.n_present)

    @cached_property
    def balanced_interval(self) -> Estimate:
        """The interval of balanced accuracy."""
        return mean_proportion_interval(self.design, self.confusion.hits, self.confusion.misses)

    def above_chance(self, balanced_accuracy: Floats) -> Floats:
        """Return adjusted balanced accuracy, (balanced - 1/k) / (1 - 1/k), for k classes."""
        chance = ratio(1, self.n_present)
        return ratio(balanced_accuracy - chance, 1 - chance)

    def mcc(self) -> Floats:
        """Return the Matthews correlation, (accuracy - Σ t·p) / √((1 - Σt²)(1 - Σp²)).

        t and p are each class's share of the truth and of the predictions.
        """
        accuracy, true, predicted = self.shares
        other = self.off_list_share * (1 - self.off_list_share)
        of_predicted = (predicted * (1 - predicted)).sum(axis=0) + other
        variances = (true * (1 - true)).sum(axis=0) * of_predicted
        covariance = accuracy - (true * predicted).sum(axis=0)
        # With one class on either side the correlation's limit is 0, which scikit-learn gives too.
        return np.where(variances == 0, 0.0, ratio(covariance, np.sqrt(variances)))

    def kappa(self) -> Floats:
        """Return Cohen's kappa, (accuracy - chance agreement) / (1 - chance agreement)."""
        accuracy, true, predicted = self.shares
        by_chance = (true * predicted).sum(axis=0)
        return ratio(accuracy - by_chance, 1 - by_chance)

    def f1(self) -> Floats:
        """Return the positive class's F1."""
        return self.per_class["f1"][self.dataset.classes.positive]

    def f1_interval(self) -> Estimate:
        """Estimate F1 = 2J / (1 + J) through Wilson's interval for J = tp / (tp + fp + fn)."""
        jaccard = self.proportion(self.binary["tp"], self.binary["fp"] + self.binary["fn"], "f1")
        return jaccard.map(lambda index: 2 * index / (1 + index)).around(self.f1())

    def lift(self) -> Floats:
        """Return lift: precision over prevalence."""
        cells = self.binary
        prevalence = ratio((cells["tp"] + cells["fn"]).weight, self.confusion.total.weight)
        return ratio(share(cells["tp"], cells["fp"]), prevalence)

    def lift_interval(self) -> Estimate:
        """Estimate lift as 1 / (p + (1 - p) r), of the prevalence p and the ratio r of two rates.

        r is the false positive rate over recall, and has Donner and Zou's (2012) interval. How far
        the limits of p and of r move lift adds in quadrature.
        """
        tn, fp, fn, tp = self.binary.values()
        value, prevalence = self.lift(), self.proportion(tp + fn, fp + tn)
        rates = ratio_interval(self.proportion(fp, tn), self.proportion(tp, fn))

        def distance(limit_of_rates: Floats, side: int) -> Floats:
            def change(p: Floats, r: Floats) -> Floats:
                return np.asarray(np.fmax(side * (ratio(1, p + (1 - p) * r) - value), 0))

            by_prevalence = np.maximum(*(change(p, rates.value) for p in prevalence.parts[1:]))
            return np.asarray(np.hypot(change(prevalence.value, limit_of_rates), by_prevalence))

        low, high = value - distance(rates.high, -1), value + distance(rates.low, 1)
        return Estimate(value, np.maximum(low, 0), high)

    def likelihood_ratio(self, of_positives: str, of_negatives: str) -> Floats:
        """Return one cell's share of the positives, over another's share of the negatives."""
        return ratio(*(share(*self._within_class(cell)) for cell in (of_positives, of_negatives)))

    def likelihood_interval(self, of_positives: str, of_negatives: str) -> Estimate:
        """Estimate `likelihood_ratio` by MOVER-R, from Wilson's intervals for its two rates.

        If the second cell is empty there is no value, but there is still a lower limit.
        """
        parts = [self._within_class(cell) for cell in (of_positives, of_negatives)]
        # Groups can tie the rates together. As everywhere, they may only widen the interval.
        correlation = self.design.correlation(*map(Tally.stack, zip(*parts, strict=True)))
        above, below = (self.proportion(*part, "recall") for part in parts)
        _, low, high = ratio_interval(above, below, np.minimum(correlation, 0)).parts
        high = np.where(below.low > 0, high, np.inf)
        has_both_classes = ~np.isnan(above.value + below.value)
        limits = np.where(has_both_classes, [low, high], np.nan)
        return Estimate(ratio(above.value, below.value), *limits)

    def _within_class(self, cell: str) -> tuple[Tally, Tally]:
        """Return a binary cell, and the other cell of the same true class."""
        other = {"tp": "fn", "fn": "tp", "fp": "tn", "tn": "fp"}[cell]
        return self.binary[cell], self.binary[other]

    def net_benefit(self) -> Floats:
        """Return net benefit at threshold t: (tp - fp·t/(1 - t)) / n (Vickers and Elkin, 2006)."""
        tp, fp = self.binary["tp"].weight, self.binary["fp"].weight
        return ratio(tp - fp * self.threshold_odds, self.confusion.total.weight)

    @property
    def threshold_odds(self) -> Floats:
        """The odds t / (1 - t) of each threshold: the harm of a false positive, in true ones."""
        thresholds, total = self.confusion.thresholds, self.confusion.total.weight
        if thresholds is None:
            return np.full(total.shape, np.nan)
        odds = np.where(thresholds >= 0, ratio(thresholds, 1 - thresholds), np.nan)
        return odds.reshape(-1, *[1] * (total.ndim - 1))

    def f1_micro(self) -> Floats:
        """Return F1 over all labels of all rows."""
        twice_hits = 2 * self.confusion.hits.sum().weight
        return ratio(twice_hits, twice_hits + self.label_errors)

    def hamming_loss(self) -> Floats:
        """Return the Hamming loss: the share of all rows' labels that are wrong."""
        return ratio(self.label_errors, self.confusion.total.weight * len(self.dataset.classes))

    def hamming_interval(self) -> Estimate:
        """Estimate the Hamming loss as the mean of each row's share of wrong labels."""
        confusion, n_labels = self.confusion, len(self.dataset.classes)
        w2x = (confusion.misses + confusion.false_alarms).sum().squared_weight / n_labels
        w2x2 = self._row_sums.errors_squared / n_labels**2
        return self._mean_of_rows(ConfusionStatistics.hamming_loss, w2x, w2x2)

    def jaccard(self) -> Floats:
        """Return the rows' mean Jaccard index: labels in both sets over labels in either."""
        return ratio(self._row_sums.overlap.weight, self.confusion.total.weight)

    def jaccard_interval(self) -> Estimate:
        """Estimate the mean Jaccard index."""
        overlap, w2x2, _ = self._row_sums
        return self._mean_of_rows(ConfusionStatistics.jaccard, overlap.squared_weight, w2x2)

    @cached_property
    def _row_sums(self) -> RowSums:
        assert self.confusion.row_sums is not None
        return self.confusion.row_sums()

    def _mean_of_rows(
        self, metric: Callable[[ConfusionStatistics], Floats], w2x: Floats, w2x2: Floats
    ) -> Estimate:
        """Estimate a metric that is the mean of a value x in [0, 1], given Σw²x and Σw²x²."""
        mean, total = metric(self), self.confusion.total
        squared_residuals = w2x2 - 2 * mean * w2x + mean**2 * total.squared_weight
        squared_residuals *= squared_residuals > 1e-9 * w2x2  # less is rounding error
        if_independent = ratio(squared_residuals, total.weight.astype(float) ** 2)
        (variance,) = self.design.variances([metric], self, total, if_independent[None])
        minimum_size = self.design.minimum_size(total)
        return bounded_mean_interval(mean.clip(0, 1), variance, minimum_size).around(mean)

    @cached_property
    def shares(self) -> tuple[Floats, Floats, Floats]:
        """The accuracy, and each class's share of the truth and of the predictions."""
        support, flagged = self.confusion.support.weight, self.confusion.flagged.weight
        accuracy = share(self.confusion.right, self.confusion.wrong)
        answers = support if self.dataset.classes.off_list else flagged
        predicted = ratio(flagged, answers.sum(axis=0))
        return accuracy, ratio(support, support.sum(axis=0)), predicted

    @property
    def off_list_share(self) -> Floats | float:
        """The share of the predictions that are no class."""
        return (1 - self.shares[2].sum(axis=0)).clip(0) if self.dataset.classes.off_list else 0.0
