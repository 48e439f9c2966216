"""The quantiles and tail probabilities that intervals and tests need.

Counts need not be whole numbers, since an effective sample size seldom is.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from accviz._arrays import Floats

# The level of a test, and one minus that of an interval.
SIGNIFICANCE = 0.05
# The standard normal quantile at 1 - SIGNIFICANCE / 2.
Z_95 = 1.959963984540054
# Resamples for a mean, such as an optimism. This many give it to a sixteenth of a standard error.
N_MULTIPLIERS = 128


def t_95(degrees_of_freedom: Floats | float) -> Floats:
    """Return the quantile of Student's t that gives a two-sided 95% interval."""
    return np.asarray(special.stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE / 2))


def multipliers(n: int) -> Floats:
    """Return fixed exponential weights for `n` units, in shape (n, resamples). Each averages 1."""
    return _multipliers(1 << n.bit_length())[:n]


@cache
def _multipliers(n: int) -> Floats:
    drawn = np.random.default_rng(0).exponential(size=(n, N_MULTIPLIERS))
    return np.asarray(drawn / drawn.mean(axis=1, keepdims=True))


def normal_quantile(probability: float) -> float:
    """Return the value that a standard normal variable stays below with this probability."""
    return float(special.ndtri(probability))


def binomial_tail(successes: Floats, failures: Floats, rate: Floats | float) -> Floats:
    """Return P(X ≥ successes) for X ~ Binomial(successes + failures, rate).

    That is the p-value of the exact one-sided binomial test. It is worked out as the regularized
    incomplete beta function I(rate; successes, failures + 1).
    """
    tail = special.betainc(np.maximum(successes, 1e-9), failures + 1, np.minimum(rate, 1))
    return np.where(successes > 0, tail, 1.0)


def poisson_tail(count: Floats, mean: Floats) -> Floats:
    """Return P(X ≥ count) for X ~ Poisson(mean)."""
    return np.asarray(special.gammainc(count, mean))


def binomial_log_likelihood_ratio(
    successes: ArrayLike, trials: ArrayLike, rate: ArrayLike
) -> Floats:
    """Return the log likelihood ratio of the observed rate against `rate`.

    For k successes in n trials it is k log(k / n·rate) + (n - k) log((n - k) / n(1 - rate)): n
    times the Kullback–Leibler divergence, and half of the G statistic.
    """
    expected, failures = np.multiply(trials, rate), np.maximum(np.subtract(trials, successes), 0)
    return np.asarray(
        special.rel_entr(np.asarray(successes), expected)
        + special.rel_entr(failures, np.multiply(trials, np.subtract(1, rate)))
    )
