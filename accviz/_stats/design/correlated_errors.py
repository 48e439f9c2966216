"""Design effects for the number of errors in any subset of the rows, such as a weak segment."""

from typing import Protocol

import numpy as np

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._stats.design.jackknife import inflated_variance
from accviz._stats.tuned_constants import CORRELATION_MARGIN


class ErrorRows(Protocol):
    """The rows among which subsets are tested. The first four arrays have one entry for each."""

    @property
    def positions(self) -> Integers:
        """Each row's position in the dataset."""

    @property
    def errors(self) -> Array:
        """1 for an error, and else 0."""

    @property
    def expected(self) -> Floats:
        """The probability of an error under the null hypothesis."""

    @property
    def counts(self) -> Floats:
        """How many identical rows each stands for."""

    @property
    def judged_counts(self) -> Floats:
        """The same count for every row of the dataset, with 0 for a row that is not judged."""

    def find(self, subset: Integers) -> Integers:
        """Return the indices into `positions` of those of the dataset's rows that are there."""


class IndependentErrors:
    """Errors that fall independently. A subset is given as positions in the dataset."""

    # Whether `approximate` is exact, so that a subset that passes on it needs no second test.
    approximation_is_exact = True

    def approximate(self, totals: Floats) -> Floats:
        """Divide many subsets' totals, the first being their rows, by a quick design effect."""
        return totals

    def trimmed(self, subset: Integers) -> Integers:
        """Return the rows of a subset that count as evidence."""
        return subset

    def design_effect(self, subset: Integers) -> float:
        """Return the design effect of a subset's number of errors."""
        return 1.0


class ErrorsInGroups(IndependentErrors):
    """Errors that are correlated within groups."""

    approximation_is_exact = False

    def __init__(self, rows: ErrorRows, group_of_row: Integers) -> None:
        self._rows, self._group_of_row = rows, group_of_row
        self._groups = group_of_row[rows.positions]
        self._n_groups = max(np.count_nonzero(np.bincount(self._groups)), 1)
        self._residuals = rows.errors - rows.expected
        self._standard_deviations = np.sqrt(rows.expected * (1 - rows.expected))
        observed = max(_sum_over_pairs(self._groups, rows.counts, self._residuals), 0)
        largest = _sum_over_pairs(self._groups, rows.counts, self._standard_deviations)
        self._correlation = min(CORRELATION_MARGIN * observed / largest, 1) if largest > 0 else 0.0
        n_pairs = self._count_pairs(slice(None))
        self._covariance = observed / n_pairs if n_pairs > 0 else 0.0

    def approximate(self, totals: Floats) -> Floats:
        """Use Kish's 1 + (m - 1)·correlation, as if each subset had m rows in every group."""
        rows_per_group = totals[0] / self._n_groups
        return np.asarray(totals / (1 + self._correlation * np.maximum(rows_per_group - 1, 0)))

    def trimmed(self, subset: Integers) -> Integers:
        """Leave out the subset's worst group, since one can go wrong as no binomial would."""
        if not len(found := self._rows.find(subset)):
            return subset
        by_group = np.bincount(self._groups[found], (self._rows.counts * self._residuals)[found])
        others: Mask = self._group_of_row[subset] != by_group.argmax()
        return subset[others]

    def design_effect(self, subset: Integers) -> float:
        """Return the largest of three estimates, since each is too small somewhere."""
        found = self._rows.find(subset)
        groups, spreads = self._groups[found], self._standard_deviations[found]
        counts, residuals = self._rows.counts[found], self._residuals[found]
        if not (independent := float(counts @ spreads**2)) > 0:
            return 1.0
        centered = residuals - spreads**2 * (counts @ residuals) / independent
        variances = (
            # From the intraclass correlation of all groups.
            independent + self._correlation * _sum_over_pairs(groups, counts, spreads),
            # From the covariance over all judged rows, since it is also by chance that only some
            # of a group's rows can make one kind of error.
            independent + self._covariance * self._count_pairs(subset),
            # From the jackknife over the subset's own groups.
            float(inflated_variance(np.bincount(groups, counts * centered).astype(float))),
        )
        return max(independent, *variances) / independent

    def _count_pairs(self, subset: Integers | slice) -> float:
        """Count the ordered pairs of judged rows of a subset that share a group."""
        counts = self._rows.judged_counts[subset]
        return _sum_over_pairs(self._group_of_row[subset], counts, np.ones(len(counts)))


def _sum_over_pairs(groups: Integers, counts: Floats, values: Floats) -> float:
    """Return Σ xᵢ·xⱼ over the ordered pairs of different rows i and j that share a group."""
    return float((np.bincount(groups, counts * values) ** 2).sum() - counts @ values**2)
