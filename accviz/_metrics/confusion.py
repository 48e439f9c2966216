"""What the metrics of the predictions are worked out from, and the longer of their formulas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accviz._arrays import Array, Floats
from accviz._counts.interface import Confusion
from accviz._inputs.dataset import Dataset
from accviz._metrics.intervals import Estimate, mean_proportion, proportion, share
from accviz._tally import Tally, ratio


@dataclass(frozen=True)
class ConfusionStatistics:
    """Sums and ratios of confusion counts. Arrays run over thresholds along their last axis."""

    dataset: Dataset
    confusion: Confusion

    @cached_property
    def per_class(self) -> dict[str, Floats]:
        """Precision, recall and F1, each of (classes, thresholds)."""
        hits, support = self.confusion.hits.weight, self.confusion.support.weight
        flagged = self.confusion.flagged.weight
        return {
            "precision": ratio(hits, flagged),
            "recall": ratio(hits, support),
            "f1": ratio(2 * hits, support + flagged),
        }

    @cached_property
    def binary(self) -> dict[str, Tally]:
        """The four cells of a binary matrix."""
        positive = self.dataset.classes.positive
        assert positive is not None
        hits, misses = self.confusion.hits, self.confusion.misses
        tn, fp = hits[1 - positive], misses[1 - positive]
        return {"tn": tn, "fp": fp, "fn": misses[positive], "tp": hits[positive]}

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

    def average(self, name: str, weighted: bool) -> Floats:
        """Average as scikit-learn does: over the classes that occur, with 0 for no value."""
        values, support = self.per_class[name], self.confusion.support
        if weighted:
            weight = support.weight
        elif self.dataset.task == "multilabel":
            weight = np.ones(values.shape)
        else:
            weight = support.rows + self.confusion.false_alarms.rows > 0
        return ratio(np.nansum(values * weight, axis=0), weight.sum(axis=0))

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
        accuracy, true, predicted = self._shares()
        spread = (true * (1 - true)).sum(axis=0) * (predicted * (1 - predicted)).sum(axis=0)
        excess = accuracy - (true * predicted).sum(axis=0)
        # With one class on either side the correlation's limit is 0, which scikit-learn gives too.
        return np.where(spread == 0, 0.0, ratio(excess, np.sqrt(spread)))

    def kappa(self) -> Floats:
        """Give Cohen's kappa."""
        accuracy, true, predicted = self._shares()
        by_chance = (true * predicted).sum(axis=0)
        return ratio(accuracy - by_chance, 1 - by_chance)

    def f1(self) -> Floats:
        """Give the positive class's F1."""
        return self.per_class["f1"][self.dataset.classes.positive]

    def f1_interval(self) -> Estimate:
        """F1 rises with the proportion tp / (tp + fp + fn), so it inherits that interval."""
        jaccard = proportion(self.binary["tp"], self.binary["fp"] + self.binary["fn"])
        f1 = jaccard.map(lambda index: 2 * index / (1 + index))
        return Estimate(self.f1(), f1.low, f1.high)

    def f1_micro(self) -> Floats:
        """Give F1 over all labels of all rows."""
        twice_hits = 2 * self.confusion.hits.sum().weight
        return ratio(twice_hits, twice_hits + self.label_errors)

    def _shares(self) -> tuple[Floats, Floats, Floats]:
        """Give the accuracy, and each class's share of the truth and of the predictions."""
        support, flagged = self.confusion.support.weight, self.confusion.flagged.weight
        accuracy = share(self.confusion.right, self.confusion.wrong)
        return accuracy, ratio(support, support.sum(axis=0)), ratio(flagged, flagged.sum(axis=0))
