"""The sampling design of out-of-fold predictions, which share their training rows."""

from collections.abc import Callable, Sequence

import numpy as np

from accviz._arrays import Floats
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally
from accviz._stats.design import CountsT, SamplingDesign
from accviz._stats.design.correlated_errors import ErrorRows, IndependentErrors
from accviz._stats.tuned_constants import CROSS_VALIDATION_FACTOR, UNSTEADY_THRESHOLD
from accviz._stats.variance import Influence, Stratum, Variance


class CrossValidatedDesign(SamplingDesign):
    """The design of the test rows, with every variance multiplied by `CROSS_VALIDATION_FACTOR`.

    Each row helps to train the models that predict the other folds, so the errors of different
    folds are correlated. No unbiased estimate of that correlation exists (Bengio and Grandvalet,
    2004), so the allowance is fixed, as in Nadeau and Bengio's (2003) corrected t-test.
    """

    variance_factor = CROSS_VALIDATION_FACTOR

    def __init__(self, dataset: Dataset, of_test_rows: SamplingDesign) -> None:
        super().__init__(dataset)
        self._rows = of_test_rows
        self._of_proportions: Floats | float = self.variance_factor

    @property
    def without_training(self) -> SamplingDesign:
        """The design of the test rows alone."""
        return self._rows

    def for_metric(self, name: str, mcc: Callable[[], Floats]) -> SamplingDesign:
        """Allow more for a proportion that moves with how many rows are flagged.

        A weak learner's scores crowd round the threshold, so the luck of its training rows decides
        how many pass. Such a metric's factor is at least 1 + `UNSTEADY_THRESHOLD` · (1 - |MCC|).
        """
        if name not in UNSTEADY_THRESHOLD:
            return self
        design = CrossValidatedDesign(self._dataset, self._rows)
        factor = 1 + UNSTEADY_THRESHOLD[name] * (1 - np.abs(mcc()))
        design._of_proportions = np.fmax(factor, self.variance_factor)
        return design

    def effective_size(self, successes: Tally, failures: Tally) -> Floats:
        return self._rows.effective_size(successes, failures) / self._of_proportions

    def size_for_guarantee(self, successes: Tally, failures: Tally) -> Floats:
        return self._rows.size_for_guarantee(successes, failures) / self.variance_factor

    def sizes_for_mean(self, successes: Tally, failures: Tally) -> Floats:
        return self._rows.sizes_for_mean(successes, failures) / self.variance_factor

    def sizes_for_goodness_of_fit(
        self, successes: Tally, failures: Tally, expected: Floats
    ) -> tuple[Floats, Floats]:
        of_bins, overall = self._rows.sizes_for_goodness_of_fit(successes, failures, expected)
        return of_bins / self.variance_factor, overall / self.variance_factor

    def minimum_size(self, rows: Tally) -> Floats:
        return self._rows.minimum_size(rows) / self.variance_factor

    def proportion_design_effect(self, successes: Tally, failures: Tally) -> Floats:
        return self._rows.proportion_design_effect(successes, failures) * self.variance_factor

    def correlation(self, successes: Tally, failures: Tally) -> Floats:
        return self._rows.correlation(successes, failures)

    def variances(
        self,
        statistics: Sequence[Callable[[CountsT], Floats]],
        counts: CountsT,
        total: Tally,
        if_independent: Floats,
    ) -> Floats:
        return (
            self._rows.variances(statistics, counts, total, if_independent) * self.variance_factor
        )

    def subgroup_degrees_of_freedom(self) -> float:
        return self._rows.subgroup_degrees_of_freedom()

    def cluster_sums(self, values: Floats, rows: slice) -> Floats:
        return self._rows.cluster_sums(values, rows)

    def design_effects(
        self, influence: Callable[[], Influence], samples: Sequence[Tally]
    ) -> list[float]:
        return [
            effect * self.variance_factor
            for effect in self._rows.design_effects(influence, samples)
        ]

    def variance_and_skewness(
        self, strata: Callable[[], Sequence[Stratum]], variance: Floats, skewness: Floats
    ) -> tuple[Floats, Floats]:
        variance, skewness = self._rows.variance_and_skewness(strata, variance, skewness)
        return variance * self.variance_factor, skewness

    def variance_from_rows(self, influence: Floats, is_delong: bool = False) -> Variance:
        variance = self._rows.variance_from_rows(influence, is_delong)
        return variance._replace(value=variance.value * self.variance_factor)

    def resampled_weights(self, *tallies: Tally) -> list[Floats]:
        return self._rows.resampled_weights(*tallies)

    def error_correlation(self, rows: ErrorRows) -> IndependentErrors:
        return self._rows.error_correlation(rows)
