"""The delete-one-cluster jackknife, on tallies that know their weight in each cluster.

A *deviation* is a statistic without one cluster, minus its value on all of them. Clusters run along
the last axis. Only `ClusterDesign` and its helpers call these functions.
"""

from collections.abc import Iterable

import numpy as np

from accviz._arrays import Floats, Integers
from accviz._data.tally import Tally, cluster_weights, ratio, remainder
from accviz._stats.distributions import Z_95, t_95
from accviz._stats.variance import Stratum


def jackknife(deviations: Floats, n_clusters: Integers | None = None) -> tuple[Floats, Floats]:
    """Return the jackknife variance and its degrees of freedom.

    For G clusters with deviations d, the variance is (G - 1) / G · Σd². The degrees of freedom are
    Satterthwaite's (1946), 3(Σd²)² / Σd⁴, which for normal deviations is about G, and at most
    G - 1. They are few where a few clusters make most of the variance.

    G counts the clusters that the statistic depends on. Without `n_clusters`, those are taken to be
    the ones whose deviation is not 0.
    """
    squares = np.nan_to_num(deviations) ** 2
    total = squares.sum(axis=-1)
    n = np.maximum(np.count_nonzero(squares, axis=-1) if n_clusters is None else n_clusters, 2)
    return total * (n - 1) / n, np.fmin(ratio(3 * total**2, sum_of_squares(squares)), n - 1)


def inflated_variance(deviations: Floats, n_clusters: Integers | None = None) -> Floats:
    """Return the jackknife variance times (t / z)², for the 95% quantiles of Student and normal.

    A formula that uses z, such as Wilson's, then has the width that t would give it. This is the
    adjustment that Korn and Graubard (1998) make to an effective sample size.
    """
    variance, degrees_of_freedom = jackknife(deviations, n_clusters)
    return np.asarray(variance * (t_95(degrees_of_freedom) / Z_95) ** 2)


def without_each_cluster(rows: Tally) -> Tally:
    """Return the weight that is left without each cluster in turn."""
    return Tally.of_rows(remainder(rows.weight[..., None], cluster_weights(rows)))


def proportion_deviations(successes: Tally, total: Tally) -> Floats:
    """Return the exact deviations of the proportion p = successes / total.

    For a cluster with s of the successes and m of the total, that is (p·m - s) / (total - m).
    """
    p = ratio(successes.weight, total.weight)[..., None]
    residuals = p * cluster_weights(total) - cluster_weights(successes)
    return np.nan_to_num(ratio(residuals, without_each_cluster(total).weight), copy=False)


def influence_deviations(strata: Iterable[Stratum]) -> Floats:
    """Return a statistic's deviations from its influence function.

    Leaving out a cluster takes away its rows' summed influence, divided by 1 - leverage, where the
    leverage is the cluster's share of the stratum's weight. For a stratified mean that is exact.
    """
    deviations = [
        cluster_weights(influence)
        * ratio(rows.weight[..., None], without_each_cluster(rows).weight)
        for rows, influence in strata
    ]
    return np.asarray(-np.nansum(deviations, axis=0))


def sum_of_squares(values: Floats) -> Floats:
    """Return Σx² along the last axis, without a temporary array of the squares."""
    return np.asarray(np.einsum("...i,...i->...", values, values))
