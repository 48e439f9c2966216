"""Whether a model beats the best answer that ignores the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accviz._arrays import Floats, Mask
from accviz._data.tally import Tally, ratio
from accviz._metrics.table import Metrics
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._stats.paired import mcnemar_p_value, paired_difference_interval

# Where one class holds this share of the rows, accuracy says more of it than of the model.
DOMINANT_SHARE = 0.6


@dataclass(frozen=True)
class BaselineComparison:
    """A model against its baseline, at each threshold.

    It is judged on accuracy. Where rows have sets of labels it is judged on micro F1, since with
    many labels even a good model seldom gets a whole row right.
    """

    metrics: Metrics

    @cached_property
    def name(self) -> str:
        """The name of the metric that the two are compared on."""
        return "accuracy" if self.metrics.has_one_label else "f1_micro"

    @cached_property
    def baseline(self) -> Floats:
        """What the best constant answer scores: the largest class, or the commonest labels."""
        if self.metrics.has_one_label:
            return self.metrics.value("baseline_accuracy")
        confusion = self.metrics.confusion
        hits = np.cumsum(-np.sort(-confusion.support.weight, axis=0), axis=0)
        flagged = np.arange(1, len(hits) + 1)[:, None] * confusion.total.weight
        return np.asarray(ratio(2 * hits, hits[-1] + flagged).max(axis=0))

    @cached_property
    def errors_removed(self) -> Floats:
        """The share of the way from the baseline to perfect that the model goes."""
        return ratio(self.metrics.value(self.name) - self.baseline, 1 - self.baseline)

    @cached_property
    def p_value(self) -> Floats:
        """The p-value of McNemar's test against the baseline; NaN for multilabel."""
        if not self.metrics.has_one_label:
            return np.full(len(self.baseline), np.nan)
        return mcnemar_p_value(self.metrics.design, *self._discordant)

    @cached_property
    def gain(self) -> Estimate:
        """The paired difference in accuracy: the model's less the baseline's."""
        design, total = self.metrics.design, self.metrics.confusion.total
        return paired_difference_interval(design, *self._discordant, total)

    @cached_property
    def interval_is_above(self) -> Mask:
        """Whether the metric's whole interval lies above the baseline."""
        return np.asarray(self.metrics[self.name].low > self.baseline)

    @cached_property
    def is_above(self) -> Mask:
        """Whether the model is better, by its interval or by McNemar's test."""
        return self.interval_is_above | (self.errors_removed > 0) & (self.p_value < SIGNIFICANCE)

    @cached_property
    def is_below(self) -> Mask:
        """Whether the model is worse, by its interval or by McNemar's test."""
        estimate = self.metrics[self.name]
        by_test = (estimate.value < self.baseline) & (self.p_value < SIGNIFICANCE)
        return np.asarray((estimate.high < self.baseline) | by_test)

    @cached_property
    def _discordant(self) -> tuple[Tally, Tally]:
        """The rows that only the model gets right, and those that only the baseline does."""
        confusion = self.metrics.confusion
        assert confusion.majority_cells is not None
        both, baseline_only = confusion.majority_cells
        return confusion.right - both, baseline_only
