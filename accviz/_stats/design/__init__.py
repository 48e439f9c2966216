"""The sampling design: how the rows were drawn, and so how much information they hold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Integers
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, ratio, share
from accviz._stats.design.correlated_errors import ErrorRows, IndependentErrors
from accviz._stats.distributions import multipliers
from accviz._stats.variance import Influence, Stratum, Variance, kish_size

CountsT = TypeVar("CountsT", bound="Tallies")


class Tallies(Protocol):
    """Any collection of tallies, such as a confusion matrix, from which statistics follow."""

    def map(self: CountsT, function: Callable[[Tally], Tally]) -> CountsT:
        """Return the same collection with the function applied to every tally."""


class SamplingDesign:
    """Independent rows, which may have weights.

    `ClusterDesign` extends this to `groups=`, and `CrossValidatedDesign` to `from_cv`.

    Get a dataset's design from `design_of`, and pass it tallies of that dataset's rows. Where a
    method takes a function, it is because only clusters need the result, which is dear to work out.

    The *design effect* of a statistic is its variance over the variance that independent rows would
    give it. An *effective sample size* is the number of independent rows of equal weight that would
    give the same variance (Kish, 1965).
    """

    # By which to multiply a variance that was found by resampling the test rows.
    variance_factor = 1.0

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @property
    def without_training(self) -> SamplingDesign:
        """The design for a statistic that no model has a part in, such as a class's share."""
        return self

    def for_metric(self, name: str, mcc: Callable[[], Floats]) -> SamplingDesign:
        """Return the design for one metric that is a proportion, given the model's MCC."""
        return self

    @property
    def is_stratified(self) -> bool:
        """Whether `prevalence=` has fixed the two classes' shares, which then have no variance."""
        return self._dataset.reweighting is not None

    @property
    def n_units(self) -> float:
        """How many independent units were drawn: the groups, or else the rows."""
        return float(self._dataset.n_groups or self._dataset.total.rows)

    @property
    def sums_per_count(self) -> int:
        """How many sums an interval needs of each count, for callers that must budget memory."""
        return 1 if self._dataset.clusters is None else self._dataset.clusters.n

    # From the counts of a proportion

    def effective_size(self, successes: Tally, failures: Tally) -> Floats:
        """Return the effective sample size of the proportion p of successes.

        Without weights it is the number of rows. With weights w it is the smaller of Kish's size
        and p(1 - p) / variance, where the variance is Σw²(x - p)² / (Σw)² for x = 1 in a success
        and 0 in a failure. Kish's alone is too large where the heavy rows are those that go wrong.
        """
        total = successes + failures
        if not total.weighted:
            return total.rows
        p = share(successes, failures)
        squared_residuals = successes.squared_weight * (1 - p) ** 2 + failures.squared_weight * p**2
        return np.fmin(kish_size(total), ratio(p * (1 - p) * total.weight**2, squared_residuals))

    def effective_counts(self, successes: Tally, failures: Tally) -> tuple[Floats, Floats]:
        """Return the successes and failures of a binomial sample of that size, for exact tests."""
        size = np.nan_to_num(self.effective_size(successes, failures))
        p = np.nan_to_num(share(successes, failures))
        return size * p, size * (1 - p)

    def size_for_guarantee(self, successes: Tally, failures: Tally) -> Floats:
        """Return the effective sample size at which a guaranteed minimum is tested."""
        return np.nan_to_num(self.effective_size(successes, failures))

    def sizes_for_mean(self, successes: Tally, failures: Tally) -> Floats:
        """Return sizes at which proportions along the first axis average as if independent."""
        return self.effective_size(successes, failures)

    def sizes_for_goodness_of_fit(
        self, successes: Tally, failures: Tally, expected: Floats
    ) -> tuple[Floats, Floats]:
        """Return each bin's size, and that of all bins, for a test against `expected` rates."""
        total = successes + failures
        return kish_size(total), kish_size(total.sum())

    def minimum_size(self, rows: Tally) -> Floats:
        """Return the least that any effective sample size of these rows can be."""
        return kish_size(rows)

    def proportion_design_effect(self, successes: Tally, failures: Tally) -> Floats:
        """Return the design effect of a proportion, relative to Kish's size."""
        return np.ones(successes.rows.shape)

    def correlation(self, successes: Tally, failures: Tally) -> Floats:
        """Return the correlation of two proportions of different rows, along the first axis."""
        return np.zeros(successes.rows.shape[1:])

    # From any statistic of counts

    def variances(
        self,
        statistics: Sequence[Callable[[CountsT], Floats]],
        counts: CountsT,
        total: Tally,
        if_independent: Floats,
    ) -> Floats:
        """Return the variance of each statistic of `counts`, given that over independent rows.

        `total` tallies the counted rows. `if_independent` and the result are of shape
        (statistics, thresholds).
        """
        return if_independent

    def subgroup_degrees_of_freedom(self) -> float:
        """Return the degrees of freedom of a test of this dataset against other rows."""
        return np.inf

    # From an influence function

    def cluster_sums(self, values: Floats, rows: slice) -> Floats:
        """Return Σ weight · value over these rows for each cluster, of which there may be none."""
        return np.zeros(0)

    def design_effects(
        self, influence: Callable[[], Influence], samples: Sequence[Tally]
    ) -> list[float]:
        """Return a statistic's design effect, by which to divide the size of each of `samples`."""
        return [1.0] * len(samples)

    def variance_and_skewness(
        self, strata: Callable[[], Sequence[Stratum]], variance: Floats, skewness: Floats
    ) -> tuple[Floats, Floats]:
        """Return the variance and skewness of a total, given those over independent rows."""
        return variance, skewness

    def variance_from_rows(self, influence: Floats, is_delong: bool = False) -> Variance:
        """Return a statistic's variance from each row's influence on it.

        For a paired difference, pass one model's influences minus the other's. The variance is
        Σd² for the jackknife deviations d = weight · influence / (1 - leverage), where a row's
        leverage is its share of its class. The degrees of freedom are 2(Σd²)² / Σd⁴, after
        Satterthwaite (1946). Its factor of 2 is more cautious than the 3 in `jackknife`.

        `is_delong` leaves out both corrections where there are no weights, so that a difference in
        ROC AUC gets exactly DeLong's test.
        """
        rows, influence = self._dataset.row_tally, self._centered(influence)
        is_delong &= not self._dataset.weighted
        if not is_delong:
            influence = self._corrected_for_leverage(influence, rows.weight / rows.rows)
        squares = rows.squared_weight * influence**2
        if not (variance := float(squares.sum())) > 0:
            return Variance(0)
        if is_delong:
            return Variance(variance)
        return Variance(variance, 2 / float(((squares / variance) ** 2 / rows.rows).sum()))

    def error_correlation(self, rows: ErrorRows) -> IndependentErrors:
        """Return a model of how these rows' errors go together, for tests of their subsets."""
        return IndependentErrors()

    # For resampling

    def resampled_weights(self, *tallies: Tally) -> list[Floats]:
        """Return the weight of bins that share no row, in each resample along a new last axis.

        This is the Bayesian bootstrap (Rubin, 1981), in which each row's weight is multiplied by an
        exponential variable. A bin of several rows gets one such variable, scaled to the variance
        of their sum. All `tallies` are of the same bins, and may be negative, as prices may.
        """
        shape = tallies[0].weight.shape
        noise = multipliers(tallies[0].weight.size).reshape(*shape, -1) - 1
        return [
            bins.weight[..., None]
            + np.copysign(np.sqrt(bins.squared_weight), bins.weight)[..., None] * noise
            for bins in tallies
        ]

    def units(self, order: Integers) -> Integers | None:
        """Number the units that a resample must keep whole, for the rows taken in this order.

        A unit is a group, or all the tests of one row in a repeated cross-validation. Return None
        where every row stands alone.
        """
        dataset = self._dataset
        if dataset.groups is not None:
            return pd.factorize(dataset.groups[order])[0]
        if dataset.origin.max_times_tested > 1 and dataset.rows is not None:
            return pd.factorize(dataset.rows.index[order])[0]
        return None

    @property
    def _class_of_row(self) -> Array:
        """Each row's true class. Multilabel rows are all taken as one class."""
        true = self._dataset.true
        return true if true.ndim == 1 else np.zeros(len(true), np.int8)

    def _sum_by_class(self, values: Floats) -> Floats:
        """Return for each row the weighted sum of the values over its class."""
        classes = self._class_of_row
        return np.asarray(np.bincount(classes, self._dataset.row_weights * values)[classes])

    def _centered(self, influence: Floats) -> Floats:
        """Remove each class's mean influence where the classes' shares are fixed."""
        if not self.is_stratified:
            return influence
        return influence - self._sum_by_class(influence) / self._sum_by_class(np.ones(1))

    def _corrected_for_leverage(self, influence: Floats, left_out: Floats) -> Floats:
        """Divide by 1 - leverage, for the weight `left_out` of each row's class, but by ≥ 0.5."""
        leverage = ratio(left_out, self._sum_by_class(np.ones(1)))
        return np.asarray(influence / np.fmax(1 - leverage, 0.5))
