"""The calibration slope and intercept: logistic regressions of the truth on the log-odds.

Perfect probabilities have a slope of 1 and an intercept of 0 (Cox, 1958). A slope under 1 means
that they are too extreme. An intercept under 0 means that they are too high on average.
"""

import numpy as np
from scipy import special

from accviz._arrays import Floats, Mask
from accviz._data.dataset import Dataset
from accviz._stats import design_of
from accviz._stats.intervals import Estimate

# Of the mean log-likelihood's gradient. Newton's steps reach it in under ten as a rule.
TOLERANCE = 1e-12

# A probability of 0 has no log-odds, and forests give many. Leaving those rows out would hide the
# most overconfident errors. Clipping at machine precision would let a few of them decide the slope.
NEARLY_ZERO = 0.001
# For rare events, 0 is instead half of this quantile of the other scores. Their minimum would let
# one row move all the zeros.
LOW_QUANTILE = 0.05


def calibration_slope(dataset: Dataset) -> Estimate:
    """Estimate b in logit P(positive) = a + b · logit(score).

    It has no finite value unless the two classes' scores overlap.
    """
    from scipy import optimize  # slow to import, and no other metric needs it

    log_odds, is_positive, weights = _rows(dataset, "calibration_slope")
    positives, negatives = (log_odds[rows & (weights > 0)] for rows in (is_positive, ~is_positive))
    if not (_reaches_over(positives, negatives) and _reaches_over(negatives, positives)):
        return Estimate.bare(np.nan)
    center = weights @ log_odds
    scale = np.sqrt(weights @ (log_odds - center) ** 2)
    columns = np.stack([np.ones(len(log_odds)), (log_odds - center) / scale])
    start = np.array([special.logit(weights @ is_positive), 0])

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        linear = coefficients @ columns
        loss = weights @ np.logaddexp(0, np.where(is_positive, -linear, linear))
        return float(loss), columns @ (weights * (special.expit(linear) - is_positive))

    def hessian(coefficients: Floats) -> Floats:
        return _information(columns, weights, coefficients @ columns)

    fit = optimize.minimize(
        loss_and_gradient, start, jac=True, hess=hessian, method="trust-exact", tol=TOLERANCE
    )
    estimate = _last_coefficient(dataset, fit.x[1], columns, fit.x @ columns)
    return estimate.map(lambda part: part / scale)


def calibration_intercept(dataset: Dataset) -> Estimate:
    """Estimate a in logit P(positive) = a + logit(score), or calibration-in-the-large."""
    from scipy import optimize

    log_odds, is_positive, weights = _rows(dataset, "calibration_intercept")
    if not (weights[is_positive].any() and weights[~is_positive].any()):
        return Estimate.bare(np.nan)
    prevalence = weights @ is_positive

    def excess(intercept: float) -> float:
        return float(weights @ special.expit(intercept + log_odds) - prevalence)

    # At the first of these every probability is under the prevalence, and at the second over it.
    ends = special.logit(prevalence) - np.array([log_odds.max() + 1, log_odds.min() - 1])
    intercept = optimize.brentq(excess, ends[0], ends[1])
    return _last_coefficient(dataset, intercept, np.ones((1, len(log_odds))), intercept + log_odds)


def _rows(dataset: Dataset, metric: str) -> tuple[Floats, Mask, Floats]:
    """Return each row's log-odds, whether it is positive, and its share of the weight."""
    scores = dataset.require_scores(metric)
    if scores.grid is not None:  # in bins, whose edges distort the log-odds of the tails
        dataset.require_rows(metric)
    p, weights = scores.values.astype(np.float64).clip(0, 1), dataset.row_weights.astype(np.float64)
    near_zero, near_one = _without_zeros(p, weights), _without_zeros(1 - p, weights)
    log_odds = np.where(p < 0.5, special.logit(near_zero), -special.logit(near_one))
    return log_odds, dataset.true == dataset.classes.positive, weights / weights.sum()


def _without_zeros(p: Floats, weights: Floats) -> Floats:
    """Replace each 0 with `NEARLY_ZERO`, or with less if the other values are that small too."""
    if p.all():
        return p
    order = np.argsort(p)
    below = np.cumsum((weights * (p > 0))[order])
    small = p[order][below.searchsorted(LOW_QUANTILE * below[-1])] or 1
    return np.where(p > 0, p, max(min(NEARLY_ZERO, small / 2), np.finfo(float).tiny))


def _reaches_over(first: Floats, second: Floats) -> bool:
    """Return whether some value of the first lies above some value of the second."""
    return bool(first.max(initial=-np.inf) > second.min(initial=np.inf))


def _information(columns: Floats, weights: Floats, linear: Floats) -> Floats:
    """Return Fisher's information of a logistic regression with this linear predictor."""
    variances = special.expit(linear) * special.expit(-linear)
    return np.asarray((columns * (weights * variances)) @ columns.T)


def _last_coefficient(dataset: Dataset, value: float, columns: Floats, linear: Floats) -> Estimate:
    """Return a fitted coefficient with Wald's interval, on the sandwich variance.

    Unlike the regression's own variance, that holds with weights and groups, and where the
    calibration curve is no straight line in the log-odds.
    """
    weights = dataset.row_weights.astype(np.float64)
    residuals = (dataset.true == dataset.classes.positive) - special.expit(linear)
    by_row = np.linalg.pinv(_information(columns, weights, linear))[-1] @ columns
    # Extreme probabilities hold so little information that an influence's square could overflow.
    largest = np.abs(influence := by_row * residuals).max() or 1
    half_width = largest * design_of(dataset).variance_from_rows(influence / largest).half_width
    return Estimate(*map(np.asarray, (value, value - half_width, value + half_width)))
