"""The delete-one-cluster jackknife, on tallies that know their weight in each cluster.

A *deviation* is a statistic without one cluster, minus its value on all of them. Clusters run along
the last axis. Only `ClusterDesign` and its helpers call these functions.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from accviz._arrays import Array, Floats, chunks
from accviz._data.tally import TOLERANCE, Tally, cluster_weights, ratio, remainder
from accviz._stats.distributions import Z_95, t_95
from accviz._stats.variance import Stratum

CACHED_NUMBERS = 1 << 14


class ProportionSums(NamedTuple):
    """Sums over the clusters, each with s successes in a weight m, for a proportion p."""

    n_clusters: Floats  # that have any weight
    squares: Floats  # Σd², of the `proportion_deviations` d
    fourth_powers: Floats  # Σd⁴
    between: Floats  # Σ(s - p·m)² / m
    squared_sizes: Floats  # Σm²


def jackknife(deviations: Floats) -> tuple[Floats, Floats]:
    """Return `from_moments` of some deviations. The clusters are those whose deviation is not 0."""
    squares = np.fmax(deviations**2, 0)  # in place of NaN
    n_clusters = np.count_nonzero(squares, axis=-1)
    return from_moments(squares.sum(axis=-1), sum_of_squares(squares), n_clusters)


def from_moments(
    squares: Floats, fourth_powers: Floats, n_clusters: Array
) -> tuple[Floats, Floats]:
    """Return the jackknife variance and its degrees of freedom, from Σd² and Σd⁴.

    For G clusters with deviations d, the variance is (G - 1) / G · Σd². The degrees of freedom are
    Satterthwaite's (1946), 3(Σd²)² / Σd⁴, which for normal deviations is about G, and at most
    G - 1. They are few where a few clusters make most of the variance.
    """
    n = np.maximum(n_clusters, 2)
    return squares * (n - 1) / n, np.fmin(ratio(3 * squares**2, fourth_powers), n - 1)


def inflate(variance: Floats, degrees_of_freedom: Floats) -> Floats:
    """Return a variance times (t / z)², for the 95% quantiles of Student and normal.

    A formula that uses z, such as Wilson's, then has the width that t would give it. This is the
    adjustment that Korn and Graubard (1998) make to an effective sample size.
    """
    return np.asarray(variance * (t_95(degrees_of_freedom) / Z_95) ** 2)


def inflated_variance(deviations: Floats) -> Floats:
    """Return the jackknife variance of some deviations, after `inflate`."""
    return inflate(*jackknife(deviations))


def proportion_sums(successes: Tally, failures: Tally) -> ProportionSums:
    """Return all that the variance of a proportion needs of its clusters.

    A page asks for this at hundreds of thresholds, dozens of times. So it works in place, on as
    many of them at a time as stay in the processor's cache.
    """
    of_successes, of_failures = np.broadcast_arrays(*map(cluster_weights, (successes, failures)))
    *shape, n = of_successes.shape
    total = np.broadcast_to(successes.weight + failures.weight, shape).reshape(-1, 1)
    p = np.fmax(ratio(np.broadcast_to(successes.weight, shape).reshape(-1, 1), total), 0)
    of_successes, of_failures = of_successes.reshape(-1, n), of_failures.reshape(-1, n)
    sums = np.empty((5, len(total)))
    for run in chunks(len(total), n, CACHED_NUMBERS):
        sizes = np.add(of_successes[run], of_failures[run], dtype=np.float64)
        squares = p[run] * sizes
        squares -= of_successes[run]
        squares *= squares
        is_empty = sizes == 0
        sums[0, run], sums[4, run] = n - np.count_nonzero(is_empty, axis=1), sum_of_squares(sizes)
        rest = total[run] - sizes
        rest[rest <= TOLERANCE * total[run]] = np.inf  # the only cluster has no deviation
        sizes[is_empty] = 1
        sums[3, run] = np.divide(squares, sizes, out=sizes).sum(axis=1)
        squares /= np.square(rest, out=rest)
        sums[1, run], sums[2, run] = squares.sum(axis=1), sum_of_squares(squares)
    return ProportionSums(*sums.reshape(5, *shape))


def without_each_cluster(rows: Tally) -> Tally:
    """Return the weight that is left without each cluster in turn."""
    return Tally.of_rows(remainder(rows.weight[..., None], cluster_weights(rows)))


def proportion_deviations(successes: Tally, total: Tally) -> Floats:
    """Return the exact deviations of the proportion p = successes / total.

    For a cluster with s of the successes and m of the total, that is (p·m - s) / (total - m).
    """
    p = ratio(successes.weight, total.weight)[..., None]
    residuals = p * cluster_weights(total) - cluster_weights(successes)
    deviations = ratio(residuals, without_each_cluster(total).weight)
    return np.where(np.isnan(deviations), 0, deviations)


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
    return np.asarray(np.einsum("...i,...i->...", values, values, dtype=np.float64))
