"""How many independent rows some weighted or grouped rows are worth.

Every interval and test is a formula for independent rows of equal weight, fed with these sizes.
With groups, the variance is that of a jackknife which leaves out one batch at a time.
"""

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._data.tally import Tally, cluster_weights, ratio, remainder

Z_95 = 1.959963984540054

# A variance under this is rounding: no row differs from the rest.
NO_VARIANCE = 1e-24


def share(good: Tally, bad: Tally) -> Floats:
    """Give the good rows' share of the weight."""
    return ratio(good.weight, good.weight + bad.weight)


def kish_size(rows: Tally) -> Floats:
    """Give the number of equal rows that hold as much information as these weighted ones."""
    if not rows.weighted:
        return rows.rows
    # Beside a far heavier row, a light row's square is lost from the running sums.
    return np.where(
        rows.weight > 0, np.fmin(ratio(rows.weight**2, rows.squared_weight), rows.rows), 0.0
    )


def least_size(rows: Tally) -> Floats:
    """Give what the rows are worth if all those of a group are alike: Kish's size of the groups."""
    if rows.by_cluster is None:
        return kish_size(rows)
    by_cluster = rows.by_cluster()
    return np.fmin(ratio(rows.weight**2, _sum_of_squares(by_cluster)), kish_size(rows))


def effective_size(good: Tally, bad: Tally) -> Floats:
    """Give a proportion's sample size.

    >>> from accviz._data.tally import Clusters, tally_by
    >>> patient = np.arange(2000) // 20  # a hundred, of whom 80 are always right
    >>> rows = tally_by(patient < 80, 2, None, Clusters(patient, 100))
    >>> round(float(effective_size(rows[1], rows[0])))
    100
    """
    size = _size_without_groups(good, bad)
    if good.by_cluster is None:
        return size
    p, total = share(good, bad), good + bad
    variance = np.fmax(
        jackknife_variance(proportion_shifts(good, total)), _pooled_variance(good, total)
    )
    # One batch, or rows that are all right or all wrong, cannot show that rows are independent.
    implied = np.where(n_clusters(total) > 1, ratio(p * (1 - p), variance), 0)
    return np.asarray(np.fmin(size, np.fmax(implied, least_size(total))))


def effective_counts(good: Tally, bad: Tally, unseen_groups: float = 0) -> tuple[Floats, Floats]:
    """Give the successes and failures of a binomial sample that is worth as much.

    With groups, it can allow for so many more whose rows are all alike.
    """
    size, rate = np.nan_to_num(effective_size(good, bad)), np.nan_to_num(share(good, bad))
    if unseen_groups and good.by_cluster is not None:
        least = np.nan_to_num(least_size(good + bad))
        size = np.fmax(least, ratio(size * least**2, least**2 + unseen_groups * size))
    return size * rate, size * (1 - rate)


def sizes_for_a_mean(good: Tally, bad: Tally) -> Floats:
    """Give sizes at which proportions along the first axis can be averaged as if independent.

    One group may hold rows of several of them, so they share the design effect of their mean.
    """
    sizes = _size_without_groups(good, bad)
    if good.by_cluster is None:
        return sizes
    p, total = share(good, bad), good + bad
    independent = np.nansum(ratio(p * (1 - p), sizes), axis=0)
    effect = np.fmax(
        ratio(jackknife_variance(proportion_shifts(good, total).sum(axis=0)), independent), 1
    )
    shows_nothing = (p == 0) | (p == 1) | (n_clusters(total) == 1)
    return np.fmin(sizes / effect, np.where(shows_nothing, least_size(total), np.inf))


def design_effect(shifts: Floats, variance: float, rows: Tally) -> float:
    """Give how many times more a figure varies over groups than its `variance` over `rows`."""
    if n_clusters(rows) < 2 or variance <= NO_VARIANCE:  # nothing shows that they are independent
        return float(kish_size(rows) / least_size(rows))
    return max(float(jackknife_variance(shifts)) / variance, 1)


def jackknife_variance(shifts: Floats) -> Floats:
    """Give a figure's variance from how it shifts without each batch, along the last axis.

    It is widened so that the normal quantile does the work of Student's. The degrees of freedom
    are Satterthwaite's, and so are few where a few batches make most of the shifts.
    """
    variance, freedom = variance_and_freedom(shifts)
    return np.asarray(variance * (special.stdtrit(freedom, 0.975) / Z_95) ** 2)


def variance_and_freedom(shifts: Floats) -> tuple[Floats, Floats]:
    """Give the jackknife's variance as it stands, and its degrees of freedom."""
    squares = np.nan_to_num(shifts) ** 2
    total, n = squares.sum(axis=-1), np.maximum(np.count_nonzero(squares, axis=-1), 2)
    return total * (n - 1) / n, np.fmin(ratio(3 * total**2, _sum_of_squares(squares)), n - 1)


def two_sided_p(z_scores: Floats, freedom: Floats) -> Floats:
    """Give p-values from intervals that `jackknife_variance` has widened.

    That matches Student's distribution at 5% only, and beyond there its tails are still heavier.
    """
    t = z_scores * special.stdtrit(freedom, 0.975) / Z_95
    return np.asarray(2 * np.maximum(special.stdtr(freedom, -t), special.ndtr(-z_scores)))


def without_each_cluster(rows: Tally) -> Tally:
    """Give the weight that is left without each batch, along a further last axis."""
    return Tally.of_rows(remainder(rows.weight[..., None], cluster_weights(rows)))


def n_clusters(rows: Tally) -> Floats:
    """Count the batches that hold some of these rows."""
    return np.asarray(np.count_nonzero(cluster_weights(rows), axis=-1))


def proportion_shifts(good: Tally, total: Tally) -> Floats:
    """Give how a proportion shifts without each batch."""
    p = ratio(good.weight, total.weight)[..., None]
    excess = p * cluster_weights(total) - cluster_weights(good)
    return np.nan_to_num(ratio(excess, without_each_cluster(total).weight), copy=False)


def _pooled_variance(good: Tally, total: Tally) -> Floats:
    """Give a proportion's variance if the rows of every batch are as alike as those of any other.

    The jackknife trusts a large group that happened to go well, and this does not.
    """
    p, sizes = ratio(good.weight, total.weight), cluster_weights(total)
    excess, row = (
        cluster_weights(good) - p[..., None] * sizes,
        ratio(total.squared_weight, total.weight),
    )
    between = (excess**2 / np.where(sizes > 0, sizes, 1)).sum(axis=-1)
    n, of_row = n_clusters(total), p * (1 - p) * row
    covariance = np.fmax(ratio(between - (n - 1) * of_row, total.weight - n * row), 0)
    pairs = _sum_of_squares(sizes) - total.squared_weight
    return ratio(of_row * total.weight + covariance * pairs, total.weight.astype(np.float64) ** 2)


def _size_without_groups(good: Tally, bad: Tally) -> Floats:
    """Give the smaller of Kish's size and what the weighted variance implies.

    Kish's alone is too large where the heavy rows are also the ones that go wrong.
    """
    total = good + bad
    if not total.weighted:
        return total.rows
    p = share(good, bad)
    spread = good.squared_weight * (1 - p) ** 2 + bad.squared_weight * p**2
    return np.fmin(kish_size(total), ratio(p * (1 - p) * total.weight**2, spread))


def _sum_of_squares(values: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", values, values))
