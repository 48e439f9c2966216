"""Divide the rows at random, for cross-validation and the bootstrap. Groups stay whole.

Every draw is seeded, and callers sort the rows first, so their order changes nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats, Integers
from accviz._data.dataset import MIN_CLUSTERS, Dataset, max_clusters
from accviz._data.tally import Clusters, Tally, cluster_weights
from accviz._stats import design_of
from accviz._stats.variance import Variance

# Enough to give a standard error to about 3%.
N_RESAMPLES = 500
# The most counts that are held at once.
MAX_COUNTS = 2_000_000


class Assignment(NamedTuple):
    """Rows of a dataset, by position, with the weight and the part that each is given.

    An aggregated row, which stands for several, is listed once for each part that it is split over.
    """

    rows: Integers
    weights: Tally | None
    part: Integers


def assign_to_parts(
    dataset: Dataset, order: Integers, n_parts: int, rng: np.random.Generator, max_expanded: int = 0
) -> Assignment:
    """Assign the rows, taken in this order, to parts of about equal size.

    Aggregated rows are split by a multinomial draw. If they stand for at most `max_expanded` rows
    in all, they are instead assigned exactly as those single rows would be.
    """
    weights, units = dataset.weights_of(order), design_of(dataset).units(order)
    if units is not None:
        return Assignment(order, weights, rng.permutation(units.max() + 1)[units] % n_parts)
    if weights is None or weights.rows.max() <= 1:
        return Assignment(order, weights, rng.permutation(len(order)) % n_parts)
    counts = weights.rows.round().astype(np.int64)
    if counts.sum() <= max_expanded:
        row, copies = np.repeat(np.arange(len(order)), counts), np.ones(1, np.int64)
        part = rng.permutation(len(row)) % n_parts
    else:
        n_parts = min(n_parts, max(5 * MAX_COUNTS // len(order), MIN_CLUSTERS))
        drawn = rng.multinomial(counts, np.full(n_parts, 1 / n_parts))
        (row, part), copies = np.nonzero(drawn), drawn[drawn > 0]
    return Assignment(order[row], weights[row].map(lambda sums: sums * copies / counts[row]), part)


class ClusterBootstrap:
    """`N_RESAMPLES` resamples of the clusters, drawn with replacement.

    Without groups, the rows are sorted by `order` and assigned at random to a few hundred clusters.
    Each cluster is counted once, and a resample only reweights those counts.
    """

    def __init__(self, dataset: Dataset, order: Callable[[], Integers]) -> None:
        rng, clusters = np.random.default_rng(0), dataset.clusters
        self._factor = design_of(dataset).variance_factor
        if clusters is None:
            n_parts = max_clusters(len(dataset.classes))
            self._assignment = assign_to_parts(dataset, order(), n_parts, rng, MAX_COUNTS)
        else:
            rows = np.arange(len(dataset.true))
            self._assignment = Assignment(rows, dataset.weights, clusters.of_row)
        self.rows, self._n = self._assignment.rows, int(self._assignment.part.max()) + 1
        times_drawn = rng.multinomial(self._n, np.full(self._n, 1 / self._n), N_RESAMPLES)
        self._times_drawn = times_drawn.T.astype(np.float64)

    def clustered(self, dataset: Dataset) -> Dataset:
        """Return the `rows` of any dataset of the same cases, whose tallies `resample` can take."""
        rows, weights, part = self._assignment
        return dataset.reassigned(rows, weights, Clusters(part, self._n))

    def resample(self, tally: Tally, resamples: slice) -> Tally:
        """Return a tally's weight in each of some resamples, along a new last axis."""
        return Tally.of_rows(cluster_weights(tally) @ self._times_drawn[:, resamples])

    def variance(self, values: Floats, sample_size: float, degrees_of_freedom: float) -> Variance:
        """Return the variance of a statistic over the resamples in which it has a value.

        It rests on n units: the clusters, or `sample_size` if that is smaller. So it is scaled by
        n / (n - 1), and has n - 1 degrees of freedom unless the caller allows fewer.
        """
        known, n = values[~np.isnan(values)], min(max(sample_size, 2), self._n)
        if len(known) < 2 or n < 2:
            return Variance(np.inf)
        variance = self._factor * float(known.var(ddof=1)) * n / (n - 1)
        return Variance(variance, min(n - 1, degrees_of_freedom))
