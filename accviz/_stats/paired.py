"""Paired tests, of two sets of predictions on the same rows.

Each test and its interval rest on one statistic, so the interval excludes 0 exactly where the test
rejects. A row is *fixed* where only the second set gets it right, and *broken* where only the first
does. Together they are the discordant rows.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._data.tally import Tally, ratio, share
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import SIGNIFICANCE, Z_95, binomial_tail, normal_quantile
from accviz._stats.intervals import Estimate, wilson_interval
from accviz._stats.variance import Variance


class PairedTest(NamedTuple):
    """A test of no difference, and the function that gives its interval at any level alpha."""

    p_value: float
    interval: Callable[[float], Estimate]


NO_TEST = PairedTest(np.nan, lambda _: Estimate.bare(np.nan))


def mcnemar_p_value(design: SamplingDesign, fixed: Tally, broken: Tally) -> Floats:
    """Return the p-value of McNemar's exact test: two-sided binomial, on the discordant rows."""
    counts = design.effective_counts(fixed, broken)
    return np.minimum(2 * binomial_tail(np.maximum(*counts), np.minimum(*counts), 0.5), 1)


def paired_difference_interval(
    design: SamplingDesign, fixed: Tally, broken: Tally, total: Tally, alpha: float = SIGNIFICANCE
) -> Estimate:
    """Estimate the difference between two paired proportions, (fixed - broken) / total.

    That is d·(2β - 1), where d is the discordant rows' share of all rows, and β the fixed rows'
    share of those. d has Wilson's interval. The limit of β that faces ½ is Clopper and Pearson's,
    which agrees with McNemar's test, and the other is Jeffreys's. Each limit of the product adds in
    quadrature how far the two factors' limits move it.
    """
    parts = fixed + broken, total - fixed - broken
    # Wilson's interval depends on z only through z² / n.
    size = design.effective_size(*parts) * (Z_95 / normal_quantile(alpha / 2)) ** 2
    discordant = wilson_interval(share(*parts), size)
    difference = ratio(fixed.weight - broken.weight, total.weight)

    def lower_limit(wins: Floats, losses: Floats, value: Floats) -> Floats:
        prior = 0.5 * (wins < losses)
        shape = np.maximum(wins + prior, 1e-9), losses + 1 - prior
        beta = special.betaincinv(*shape, alpha / 2)
        factor = 2 * np.where(wins > 0, beta, 0) - 1
        shift = np.where(factor > 0, discordant.low, discordant.high) - discordant.value
        distance = np.hypot(value - discordant.value * factor, factor * shift)
        return np.asarray(value - distance).clip(-1)

    n_fixed, n_broken = design.effective_counts(fixed, broken)
    low = lower_limit(n_fixed, n_broken, difference)
    return Estimate(difference, low, -lower_limit(n_broken, n_fixed, -difference))


def mcnemar_test(design: SamplingDesign, fixed: Tally, broken: Tally, total: Tally) -> PairedTest:
    """Return McNemar's exact test of one difference between paired proportions."""
    interval = partial(paired_difference_interval, design, fixed, broken, total)
    return PairedTest(float(mcnemar_p_value(design, fixed, broken)), interval)


def paired_t_test(
    difference: float, variance: Variance, n_discordant: float, n_units: float
) -> PairedTest:
    """Return Student's two-sided test of a difference.

    Of `n_units` independent units, the two models can differ on `n_discordant`. A sign test on n of
    them gives at best a p-value of 2^(1 - n), whereas a variance that is estimated from so few can
    be 0. So the standard error is raised until the p-value is no smaller than that.

    Units that agree show that the difference is small, though they say nothing of its sign. Where
    nearly all do, the standard error is therefore not raised past the difference itself.
    """
    # A floor of 1 would give an infinite error, and one under 1e-30 is dropped as of no account.
    degrees_of_freedom, least_p = variance.degrees_of_freedom, 2.0 ** min(1 - n_discordant, -1e-3)
    largest_t = -float(special.stdtrit(degrees_of_freedom, max(least_p / 2, 1e-30)))
    largest_t = max(largest_t, 1 - max(n_discordant, 1) / max(n_units, 1))
    least_error = abs(difference) / largest_t * (least_p > 2e-30)
    standard_error = max(float(np.sqrt(variance.value)), least_error)
    t = abs(difference) / standard_error if standard_error else np.inf if difference else 0.0

    def interval(alpha: float) -> Estimate:
        half_width = standard_error * special.stdtrit(degrees_of_freedom, 1 - alpha / 2)
        return Estimate(
            *map(np.asarray, (difference, difference - half_width, difference + half_width))
        )

    p_value = float(2 * special.stdtr(degrees_of_freedom, -t))
    return PairedTest(max(p_value, least_p * (least_p > 2e-30)), interval)


def more_cautious_of(first: PairedTest, second: PairedTest) -> PairedTest:
    """Return the test that rejects only where both do, and in the same direction.

    Its interval holds both of theirs, and its value is that of the first.
    """

    def interval(alpha: float) -> Estimate:
        own, other = first.interval(alpha), second.interval(alpha)
        return Estimate(own.value, np.fmin(own.low, other.low), np.fmax(own.high, other.high))

    agree = first.interval(SIGNIFICANCE).value * second.interval(SIGNIFICANCE).value >= 0
    return PairedTest(max(first.p_value, second.p_value) if agree else 1.0, interval)
