"""Paired tests, of two sets of predictions on the same rows.

Each test and its interval rest on one statistic, so the interval excludes 0 exactly where the test
rejects. A row is *fixed* where only the second set gets it right, and *broken* where only the first
does. Together they are the discordant rows.
"""

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._data.tally import Tally, ratio
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import SIGNIFICANCE, binomial_tail
from accviz._stats.intervals import Estimate, proportion_interval
from accviz._stats.variance import Variance


def mcnemar_p_value(design: SamplingDesign, fixed: Tally, broken: Tally) -> Floats:
    """Return the p-value of McNemar's exact test: two-sided binomial, on the discordant rows."""
    counts = design.effective_counts(fixed, broken)
    return np.minimum(2 * binomial_tail(np.maximum(*counts), np.minimum(*counts), 0.5), 1)


def paired_difference_interval(
    design: SamplingDesign, fixed: Tally, broken: Tally, total: Tally
) -> Estimate:
    """Estimate the difference between two paired proportions, (fixed - broken) / total.

    That is d·(2β - 1), where d is the discordant rows' share of all rows, and β the fixed rows'
    share of those. d has Wilson's interval. The limit of β that faces ½ is Clopper and Pearson's,
    which agrees with McNemar's test, and the other is Jeffreys's. Each limit of the product adds in
    quadrature how far the two factors' limits move it.
    """
    discordant = proportion_interval(design, fixed + broken, total - fixed - broken)
    difference = ratio(fixed.weight - broken.weight, total.weight)

    def lower_limit(wins: Floats, losses: Floats, value: Floats) -> Floats:
        prior = 0.5 * (wins < losses)
        shape = np.maximum(wins + prior, 1e-9), losses + 1 - prior
        beta = special.betaincinv(*shape, SIGNIFICANCE / 2)
        factor = 2 * np.where(wins > 0, beta, 0) - 1
        shift = np.where(factor > 0, discordant.low, discordant.high) - discordant.value
        distance = np.hypot(value - discordant.value * factor, factor * shift)
        return np.asarray(value - distance).clip(-1)

    n_fixed, n_broken = design.effective_counts(fixed, broken)
    low = lower_limit(n_fixed, n_broken, difference)
    return Estimate(difference, low, -lower_limit(n_broken, n_fixed, -difference))


def paired_t_test(
    difference: float, variance: Variance, n_discordant: float
) -> tuple[Estimate, float]:
    """Return the interval and the two-sided p-value of a difference, by Student's t.

    `n_discordant` is the number of independent units on which the two models can differ. A sign
    test on n of them gives at best a p-value of 2^(1 - n), whereas a variance that is estimated
    from so few can be 0. So the standard error is raised until the p-value is no smaller than that.
    """
    # A floor of 1 would give an infinite error, and one under 1e-30 is dropped as of no account.
    degrees_of_freedom, least_p = variance.degrees_of_freedom, 2.0 ** min(1 - n_discordant, -1e-3)
    largest_t = -special.stdtrit(degrees_of_freedom, max(least_p / 2, 1e-30))
    least_error = abs(difference) / largest_t * (least_p > 2e-30)
    standard_error = max(float(np.sqrt(variance.value)), least_error)
    t = abs(difference) / standard_error if standard_error else np.inf if difference else 0.0
    half_width = Variance(standard_error**2, degrees_of_freedom).half_width
    interval = Estimate(*(np.asarray(difference + side * half_width) for side in (0, -1, 1)))
    return interval, float(2 * special.stdtr(degrees_of_freedom, -t))
