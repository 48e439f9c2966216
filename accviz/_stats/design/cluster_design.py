"""The sampling design of rows that come in groups, such as one patient's visits."""

from collections.abc import Callable, Sequence

import numpy as np

from accviz._arrays import Floats
from accviz._data.dataset import Dataset
from accviz._data.tally import Clusters, Tally, cluster_weights, n_clusters, ratio, share
from accviz._stats.design import CountsT, SamplingDesign
from accviz._stats.design.correlated_errors import ErrorRows, ErrorsInGroups, IndependentErrors
from accviz._stats.design.jackknife import (
    ProportionSums,
    from_moments,
    inflate,
    inflated_variance,
    influence_deviations,
    jackknife,
    proportion_deviations,
    proportion_sums,
    sum_of_squares,
    without_each_cluster,
)
from accviz._stats.distributions import multipliers
from accviz._stats.tuned_constants import UNSEEN_GROUPS
from accviz._stats.variance import ZERO_VARIANCE, Influence, Stratum, Variance, kish_size
from accviz._threads import in_parallel


class ClusterDesign(SamplingDesign):
    """Clusters are independent, and the rows within one may be correlated.

    Variances here rest on the delete-one-cluster jackknife, under two rules:

    - None is less than that of independent rows, so groups never narrow an interval.
    - Where the data cannot show how correlated the rows are, as with a single cluster or with no
      errors at all, they are taken as perfectly correlated. The size is then `minimum_size`.
    """

    def __init__(self, dataset: Dataset, clusters: Clusters) -> None:
        super().__init__(dataset)
        self._clusters = clusters

    def effective_size(self, successes: Tally, failures: Tally) -> Floats:
        """Return p(1 - p) / variance, kept between `minimum_size` and the size without groups.

        The variance is the larger of the jackknife's and `_exchangeable_variance`.

        >>> from accviz import Report
        >>> from accviz._stats import design_of
        >>> patient = np.arange(2000) // 20  # a hundred, of whom 80 are always right
        >>> is_right = patient < 80
        >>> dataset = Report(is_right, is_right, groups=patient)._view.study.dataset
        >>> rows = dataset.tally_by(is_right, 2)
        >>> round(float(design_of(dataset).effective_size(rows[1], rows[0])))
        100
        """
        p, total = share(successes, failures), successes + failures
        sums = proportion_sums(successes, failures)
        by_jackknife = inflate(*from_moments(sums.squares, sums.fourth_powers, sums.n_clusters))
        variance = np.fmax(by_jackknife, _exchangeable_variance(p, total, sums))
        implied = np.where(sums.n_clusters > 1, ratio(p * (1 - p), variance), 0)
        least = np.fmin(ratio(total.weight**2, sums.squared_sizes), kish_size(total))
        without_groups = super().effective_size(successes, failures)
        return np.asarray(np.fmin(without_groups, np.fmax(implied, least)))

    def size_for_guarantee(self, successes: Tally, failures: Tally) -> Floats:
        """Add `UNSEEN_GROUPS` / g² to the reciprocal of the size, for the minimum size g."""
        size = super().size_for_guarantee(successes, failures)
        least = np.nan_to_num(self.minimum_size(successes + failures))
        return np.asarray(np.fmax(least, ratio(size * least**2, least**2 + UNSEEN_GROUPS * size)))

    def sizes_for_mean(self, successes: Tally, failures: Tally) -> Floats:
        """Divide every size by the design effect of the mean, since clusters span proportions."""
        sizes = super().effective_size(successes, failures)
        p, total = share(successes, failures), successes + failures
        variance = inflated_variance(proportion_deviations(successes, total).sum(axis=0))
        design_effect = np.fmax(ratio(variance, np.nansum(ratio(p * (1 - p), sizes), axis=0)), 1)
        is_unknown = (p == 0) | (p == 1) | (n_clusters(total) == 1)
        cap = np.where(is_unknown, self.minimum_size(total), np.inf)
        return np.fmin(sizes / design_effect, cap)

    def sizes_for_goodness_of_fit(
        self, successes: Tally, failures: Tally, expected: Floats
    ) -> tuple[Floats, Floats]:
        """Divide the sizes by the design effect of the total of observed minus expected.

        A cluster spans many bins, so no bin is given a smaller design effect than that.
        """
        sizes, overall_size = super().sizes_for_goodness_of_fit(successes, failures, expected)
        bins = successes + failures
        total = bins.sum()
        residuals = cluster_weights(successes).sum(axis=0) - expected @ cluster_weights(bins)
        residuals -= residuals.sum() * cluster_weights(total) / total.weight
        if_independent = bins.squared_weight @ (expected * (1 - expected))
        design_effect = np.fmax(ratio(inflated_variance(residuals), if_independent), 1)
        design_effect = np.minimum(design_effect, overall_size / self.minimum_size(total))
        sizes = np.minimum(sizes / design_effect, self.effective_size(successes, failures))
        return sizes, overall_size / design_effect

    def minimum_size(self, rows: Tally) -> Floats:
        """Return Kish's size of the clusters: the size if each is perfectly correlated within."""
        of_clusters = ratio(rows.weight**2, sum_of_squares(cluster_weights(rows)))
        return np.fmin(of_clusters, kish_size(rows))

    def proportion_design_effect(self, successes: Tally, failures: Tally) -> Floats:
        """Return Kish's size over the effective size."""
        return kish_size(successes + failures) / self.effective_size(successes, failures)

    def correlation(self, successes: Tally, failures: Tally) -> Floats:
        """Correlate their deviations. A cluster can be hard in both classes, or score high."""
        first, second = proportion_deviations(successes, successes + failures)
        norms = np.sqrt(sum_of_squares(first) * sum_of_squares(second))
        return np.asarray(np.nan_to_num(ratio((first * second).sum(axis=-1), norms)).clip(-1, 1))

    def variances(
        self,
        statistics: Sequence[Callable[[CountsT], Floats]],
        counts: CountsT,
        total: Tally,
        if_independent: Floats,
    ) -> Floats:
        """Work each statistic out again without each cluster. One cluster gives no estimate."""
        left_out = counts.map(without_each_cluster)
        variances = in_parallel(
            lambda statistic: inflated_variance(statistic(left_out) - statistic(counts)[:, None]),
            statistics,
            np.size(if_independent) * self._clusters.n,
        )
        return np.where(n_clusters(total) > 1, np.maximum(if_independent, variances), np.inf)

    def subgroup_degrees_of_freedom(self) -> float:
        """Return one fewer than the clusters, of the rarer of two classes, but at least 2."""
        dataset = self._dataset
        rows = dataset.tally_by(dataset.true, 2) if dataset.classes.roles else dataset.total
        return max(float(n_clusters(rows).min()) - 1, 2)

    def cluster_sums(self, values: Floats, rows: slice) -> Floats:
        """Return a sum for every cluster, also for those that have none of these rows."""
        weights = self._dataset.weights
        terms = values if weights is None else values * weights.weight[rows]
        return np.bincount(self._clusters.of_row[rows], terms, self._clusters.n).astype(np.float64)

    def design_effects(
        self, influence: Callable[[], Influence], samples: Sequence[Tally]
    ) -> list[float]:
        """Return the influence's `inflated_variance` over that without groups, and at least 1."""
        strata, if_independent = influence()
        variance = float(inflated_variance(influence_deviations(strata)))
        return [
            max(variance / if_independent, 1)
            if n_clusters(rows) > 1 and if_independent > ZERO_VARIANCE
            else float(kish_size(rows) / self.minimum_size(rows))
            for rows in samples
        ]

    def variance_and_skewness(
        self, strata: Callable[[], Sequence[Stratum]], variance: Floats, skewness: Floats
    ) -> tuple[Floats, Floats]:
        """Take both from the jackknife, wherever its variance is the larger."""
        deviations = influence_deviations(strata())
        of_clusters = inflated_variance(deviations)
        skew_of_clusters = ratio(-(deviations**3).sum(axis=-1), sum_of_squares(deviations) ** 1.5)
        skewness = np.where(of_clusters > variance, np.nan_to_num(skew_of_clusters), skewness)
        return np.maximum(variance, of_clusters), skewness

    def variance_from_rows(self, influence: Floats, is_delong: bool = False) -> Variance:
        """Sum the influences by cluster, and take that variance if it gives the wider interval."""
        of_rows = super().variance_from_rows(influence, is_delong)
        if not of_rows.value:
            return of_rows
        weights, cluster_of_row = self._dataset.row_weights, self._clusters.of_row
        cells = self._class_of_row.astype(np.intp) * self._clusters.n + cluster_of_row
        left_out = np.bincount(cells, weights)[cells]
        terms = weights * self._corrected_for_leverage(self._centered(influence), left_out)
        deviations = np.bincount(cluster_of_row, terms).astype(np.float64)
        of_clusters = Variance(*map(float, jackknife(deviations)))
        return max(of_rows, of_clusters, key=lambda variance: variance.half_width)

    def resampled_weights(self, *tallies: Tally) -> list[Floats]:
        """Multiply each cluster's weight, in all bins alike."""
        by_cluster, n = list(map(cluster_weights, tallies)), self._clusters.n
        # The clusters are put in an order that their content decides, and not their names.
        content = by_cluster[0].reshape(-1, n)
        order = np.argsort(np.sqrt(np.arange(len(content)) + np.pi) @ content)
        drawn = multipliers(n)[np.argsort(order)]
        return [np.asarray(weights @ drawn) for weights in by_cluster]

    def error_correlation(self, rows: ErrorRows) -> IndependentErrors:
        """Model the errors as correlated within each of the user's own groups."""
        assert self._dataset.groups is not None
        return ErrorsInGroups(rows, self._dataset.groups)


def _exchangeable_variance(p: Floats, total: Tally, sums: ProportionSums) -> Floats:
    """Return a proportion's variance if all its clusters have the same intraclass correlation.

    Without weights, for N rows in G clusters of sizes W, it is p(1 - p)/N · (1 + r(ΣW²/N - 1)).
    The correlation r is (X² - (G - 1)) / (N - G) and at least 0, for Pearson's X² between the
    clusters. The jackknife trusts a large cluster that happened to go well, and this does not.
    """
    n, between = sums.n_clusters, sums.between
    row_weight = ratio(total.squared_weight, total.weight)
    of_one_row = p * (1 - p) * row_weight
    covariance = np.fmax(ratio(between - (n - 1) * of_one_row, total.weight - n * row_weight), 0)
    pairs = sums.squared_sizes - total.squared_weight
    variance_of_sum = of_one_row * total.weight + covariance * pairs
    return ratio(variance_of_sum, total.weight.astype(np.float64) ** 2)
