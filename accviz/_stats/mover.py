"""Intervals and tests for a function of several estimates, from the intervals of those.

Most use MOVER, the method of variance estimates recovery (Zou, Huang and Zhang, 2009): the distance
from each estimate to its limit stands for z standard errors, and the distances add in quadrature.
`joint_limits` serves `prevalence=`.
"""

import numpy as np

from accviz._arrays import Array, Floats
from accviz._data.tally import Tally, ratio, share
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import Z_95
from accviz._stats.intervals import Estimate, wilson_interval

# With 32 angles, a limit falls short by at most half a percent of its distance from the value.
ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


def mean_proportion_interval(design: SamplingDesign, successes: Tally, failures: Tally) -> Estimate:
    """Estimate the mean of k proportions along the first axis, such as balanced accuracy.

    Empty proportions are skipped. Each limit is the wider of two, since either alone covers too
    little somewhere: that of MOVER on Wilson's intervals, and that of Price and Bonett's (2004)
    Wald interval, which adds 2/k successes and 2/k failures to each proportion.
    """
    p, n = share(successes, failures), design.sizes_for_mean(successes, failures)
    k = np.count_nonzero(~np.isnan(p), axis=0)

    def mean(values: Array) -> Floats:
        return ratio(np.nansum(values, axis=0), k)

    def deviation_of_mean(variances: Array) -> Floats:
        return ratio(np.sqrt(np.nansum(variances, axis=0)), k)

    wilson, adjusted_n = wilson_interval(p, n), n + ratio(4, k)
    adjusted_p = (p * n + ratio(2, k)) / adjusted_n
    half_width = Z_95 * deviation_of_mean(adjusted_p * (1 - adjusted_p) / adjusted_n)
    below, above = (deviation_of_mean((limit - p) ** 2) for limit in (wilson.low, wilson.high))
    low = np.minimum(mean(p) - below, mean(adjusted_p) - half_width)
    high = np.maximum(mean(p) + above, mean(adjusted_p) + half_width)
    return Estimate(mean(p), np.maximum(low, 0), np.minimum(high, 1))


def weighted_terms(estimates: Estimate, weights: Floats) -> Floats:
    """Return the four terms that each estimate adds to `weighted_mean`, along a new first axis.

    They are w, w·value, (w(value - low))² and (w(high - value))², or all 0 where it has no
    interval. Running sums of them give the mean of any run of estimates.
    """
    weights = np.where(np.isnan(estimates.low), 0, weights)
    value, low, high = estimates.map(np.nan_to_num).parts
    below, above = weights * (value - low), weights * (high - value)
    return np.array([weights, weights * value, below**2, above**2])


def weighted_mean(summed_terms: Floats) -> Estimate:
    """Return MOVER's weighted mean of independent estimates, from their summed `weighted_terms`."""
    weight, total, below, above = summed_terms
    # A sum that was found by subtraction may round to just under 0.
    sums = Estimate(total, total - np.sqrt(np.abs(below)), total + np.sqrt(np.abs(above)))
    return sums.map(lambda part: ratio(part, weight))


def ratio_interval(
    numerator: Estimate, denominator: Estimate, correlation: Floats | float = 0
) -> Estimate:
    """Estimate the ratio of two proportions, by Donner and Zou's (2012) MOVER-R.

    Where the denominator can be 0, the largest float stands for infinity.
    """

    def lower_limit(a: Estimate, b: Estimate) -> Floats:
        product = a.value * b.value - correlation * (a.value - a.low) * (b.high - b.value)
        of_a = a.low * (2 * a.value - a.low)
        root = np.sqrt(np.maximum(product**2 - of_a * b.high * (2 * b.value - b.high), 0))
        return np.asarray(np.nan_to_num(ratio(of_a, product + root)))

    largest = float(np.finfo(float).max)
    return Estimate(
        value=np.fmin(ratio(numerator.value, denominator.value), largest),
        low=lower_limit(numerator, denominator),
        high=np.fmin(ratio(1, lower_limit(denominator, numerator)), largest),
    )


def unpaired_z_score(first: Estimate, second: Estimate) -> Floats:
    """Return the absolute difference of two independent estimates, in standard errors.

    The standard errors come from the two limits that face each other. For proportions, this is the
    test that goes with Newcombe's (1998) hybrid score interval.
    """
    difference = first.value - second.value
    distances = [
        np.where(sign * difference > 0, side.value - side.low, side.high - side.value)
        for sign, side in ((1, first), (-1, second))
    ]
    return np.where(difference == 0, 0.0, Z_95 * ratio(np.abs(difference), np.hypot(*distances)))


def joint_limits(design: SamplingDesign, successes: Tally, failures: Tally) -> Floats:
    """Return points on the joint limits of two proportions, at `ANGLES` along a new last axis.

    This is Newcombe's (2011) propagation of imprecision. At an angle θ, the first proportion moves
    to its Wilson limit for z·cos θ, and the second to that for z·cos(θ - φ), where cos φ is their
    correlation. The range of a smooth, monotonic function of the two over these points is about its
    95% interval. That is how metrics get their intervals under `prevalence=`.
    """
    correlation = design.correlation(successes, failures)
    z = Z_95 * np.cos(ANGLES - np.stack([0 * correlation, np.arccos(correlation)])[..., None])
    p = share(successes, failures)[..., None]
    n = design.effective_size(successes, failures)[..., None]
    return np.asarray((n * p + z**2 / 2 + z * np.sqrt(n * p * (1 - p) + z**2 / 4)) / (n + z**2))
