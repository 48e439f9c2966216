"""The 95% confidence interval of ROC AUC."""

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._data.tally import ratio
from accviz._stats.distributions import SIGNIFICANCE, Z_95
from accviz._stats.intervals import Estimate
from accviz._stats.tuned_constants import RARE_CLASS


def hanley_mcneil_variance(auc: Floats, n_positives: Floats, n_negatives: Floats) -> Floats:
    """Return Hanley and McNeil's (1982) variance of ROC AUC, in Newcombe's (2006) symmetric form.

    For an area A, m positives and n negatives, it is
    A(1 - A) (1 + N((1 - A)/(2 - A) + A/(1 + A))) / mn, where N = (m + n)/2 - 1.
    """
    others = (n_positives + n_negatives) / 2 - 1
    inflation = 1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return ratio(auc * (1 - auc) * inflation, n_positives * n_negatives)


def roc_auc_interval(
    auc: Floats, n_positives: Floats, n_negatives: Floats, variance: Floats | float
) -> Estimate:
    """Return the wider limits of two intervals for ROC AUC, at these effective sizes.

    Newcombe's assumes a shape for the scores, and is too short where a few positives look just
    like negatives. DeLong's takes the `variance` that the rows themselves show, and is too short
    where the sample happens to lack such positives.

    Of m rows of a class, a share 1 - 0.025^(1/m) could go unseen. If they scored as the other class
    does, they would lose half of their pairs. So no sample shows an area above 1 less half that.
    """
    low, high = _newcombe_limits(auc, n_positives, n_negatives)
    # On the logit scale, the standard error is divided by A(1 - A). It is 0 at either end.
    half_width = np.nan_to_num(ratio(Z_95 * np.sqrt(variance), auc * (1 - auc)))
    below, above = (special.expit(special.logit(auc) + side * half_width) for side in (-1, 1))
    unseen = 1 - (SIGNIFICANCE / 2) ** ratio(1, np.minimum(n_positives, n_negatives))
    low = np.minimum(np.minimum(low, below), 1 - unseen / 2)
    high = np.maximum(np.maximum(high, above), unseen / 2)
    return Estimate(auc, low, high).around(auc)


def mean_roc_auc_interval(value: float, areas: Floats, sizes: Floats, variance: float) -> Estimate:
    """Return the interval of a mean of `areas`, whose effective `sizes` are of shape (areas, 2).

    The mean's `variance` misses what a rare class happens not to show. So each limit is at least as
    far out as any one class's own limit would move it, and as all the rare ones' would together.
    """
    n_positives, n_negatives = size_of_mean(sizes).clip(1)
    mean = roc_auc_interval(np.asarray(value), n_positives, n_negatives, variance)
    if len(areas) == 1:
        return mean
    own = roc_auc_interval(areas, sizes[:, 0].clip(1), sizes[:, 1].clip(1), 0)
    is_rare = sizes.min(axis=1) < RARE_CLASS
    below, above = (
        max(distances.max(), np.linalg.norm(distances[is_rare])) / len(areas)
        for distances in (areas - own.low, own.high - areas)
    )
    low, high = np.minimum(mean.low, value - below), np.maximum(mean.high, value + above)
    return Estimate(mean.value, low.clip(0), high.clip(max=1))


def bessel_correction(size: Floats) -> Floats:
    """Return n / (n - 1), but at most 2, since DeLong's variance divides by n - 1."""
    return np.asarray(1 + 1 / np.fmax(size - 1, 1))


def size_of_mean(sizes: Floats) -> Floats:
    """Return k² / Σ(1/n) along the first axis: the size of one estimate as sure as their mean."""
    return np.asarray(len(sizes) ** 2 / (1 / sizes).sum(axis=0))


def _newcombe_limits(auc: Floats, n_positives: Floats, n_negatives: Floats) -> Floats:
    """Return the limits of Newcombe's (2006) score interval, along a new first axis.

    It holds every A with (A - auc)² ≤ z² · variance(A). Both limits are found by bisection.
    """
    inside, outside = np.array([auc, auc]), np.array([np.zeros_like(auc), np.ones_like(auc)])
    for _ in range(40):
        middle = (inside + outside) / 2
        variance = hanley_mcneil_variance(middle, n_positives, n_negatives)
        is_inside = (middle - auc) ** 2 <= Z_95**2 * variance
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    return inside
