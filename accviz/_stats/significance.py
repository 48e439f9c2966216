"""Tests of independent estimates and counts, and corrections for making many tests."""

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._data.tally import Tally
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import SIGNIFICANCE, Z_95, binomial_log_likelihood_ratio, t_95


def two_sided_p_value(z_scores: Floats, degrees_of_freedom: Floats) -> Floats:
    """Return p-values for z-scores that were read off 95% intervals.

    With groups, those intervals already have the width of Student's t, but that matches its
    distribution at 5% only. So each z-score is turned back into a t statistic, and the larger of
    the two tails is taken.
    """
    t = z_scores * t_95(degrees_of_freedom) / Z_95
    tails = special.stdtr(degrees_of_freedom, -t), special.ndtr(-z_scores)
    return np.asarray(2 * np.maximum(*tails))


def homogeneity_p_value(proportions: Floats, sizes: Floats) -> float:
    """Test whether k proportions are equal, by Pearson's chi-squared test.

    The statistic is Σ n(p - p̄)² / p̄(1 - p̄), for their pooled value p̄, with k - 1 degrees of
    freedom.
    """
    pooled = np.average(proportions, weights=sizes)
    statistic = sizes @ (proportions - pooled) ** 2 / (pooled * (1 - pooled))
    return float(special.chdtrc(len(proportions) - 1, statistic))


def goodness_of_fit_p_value(
    design: SamplingDesign, successes: Tally, failures: Tally, expected: Floats
) -> float:
    """Test whether each bin's rate of successes is the `expected` one, by two G-tests.

    One has a degree of freedom for each bin. The other is of their total, and sees a steady bias
    sooner. The smaller p-value is doubled (Bonferroni). Unlike Pearson's, these likelihood-ratio
    tests bear bins that expect almost no successes.
    """

    def g_test(observed: Floats, rates: Floats, sizes: Floats) -> float:
        statistic = 2 * np.sum(sizes * binomial_log_likelihood_ratio(observed, 1, rates))
        return float(special.chdtrc(np.size(rates), max(statistic, 0)))

    expected, weight = expected.clip(1e-12, 1 - 1e-12), (successes + failures).weight
    sizes, overall_size = design.sizes_for_goodness_of_fit(successes, failures, expected)
    observed, shares = successes.weight / weight, weight / weight.sum()
    of_total = g_test((shares @ observed).clip(0, 1), shares @ expected, overall_size)
    return min(2 * min(g_test(observed, expected, sizes), of_total), 1)


def holm_adjusted(p_values: Floats) -> Floats:
    """Adjust p-values for multiple testing, by Holm's (1979) step-down method. NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full_like(p_values, np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def holm_level(adjusted_p_values: Floats) -> float:
    """Return the level at which Holm's method stopped: alpha over the tests that it did not reject.

    Every rejected test has an unadjusted p-value under that level, and no other has. So intervals
    at that level exclude 0 exactly where the method rejects.
    """
    return SIGNIFICANCE / max(int(np.count_nonzero(adjusted_p_values >= SIGNIFICANCE)), 1)
