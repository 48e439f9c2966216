"""The log loss and the Brier score, with their intervals."""

from functools import partial

import numpy as np

from accviz._arrays import Floats, chunks
from accviz._data.dataset import Dataset, ScoreDigest, ScoreMatrix, Scores
from accviz._data.losses import log_loss
from accviz._data.tally import Tally
from accviz._stats import design_of
from accviz._stats.intervals import Estimate, skewed_mean_interval
from accviz._stats.tuned_constants import UNSEEN_LOSS
from accviz._stats.variance import Influence, Stratum, kish_size, mean_and_variance
from accviz._threads import THREAD_CHUNK, in_parallel

# The order in which arrays here hold the two.
LOSSES = ("log_loss", "brier")


def loss_estimates(dataset: Dataset) -> dict[str, Estimate]:
    """Return the log loss and the Brier score by name, each with a 95% interval.

    Each is a weighted mean of the rows' own losses. Under `prevalence=` the mean is stratified by
    class.
    """
    scores, design, total = dataset.require_scores("A loss"), design_of(dataset), dataset.total
    n_rows = float(kish_size(total))
    if isinstance(digest := scores.detail, ScoreDigest):
        known = zip(LOSSES, (digest.log_loss, digest.brier), digest.variances, strict=True)
        return {
            name: skewed_mean_interval(mean, variance, n_rows, UNSEEN_LOSS[name])
            for name, mean, variance in known
        }
    strata = dataset.tally_by(dataset.true, 2) if design.is_stratified else total[None]
    estimates = {}
    for name, sums in zip(LOSSES, _sums_by_stratum(dataset, len(strata.rows)), strict=True):
        mean, variance = mean_and_variance(strata, sums[:, :3], strata.weight / total.weight)
        (effect,) = design.design_effects(partial(_influence, strata, sums, variance), [total])
        estimates[name] = skewed_mean_interval(
            mean, variance * effect, n_rows / effect, UNSEEN_LOSS[name]
        )
    return estimates


def _influence(strata: Tally, sums: Floats, variance: float) -> Influence:
    """Return the influence function of a mean loss, from its part of `_sums_by_stratum`."""
    totals = Tally.of_rows(sums[:, 0]).with_clusters(lambda: sums[:, 3:])
    scale = 1 / strata.weight.sum()
    parts = [Stratum.of_total(strata[i], totals[i], scale) for i in range(len(sums))]
    return Influence(parts, variance)


def losses_by_row(dataset: Dataset) -> dict[str, Floats]:
    """Return each row's log loss and squared error, by the names of their metrics."""
    runs = chunks(len(dataset.true), _n_score_columns(dataset))
    return dict(zip(LOSSES, np.hstack([_losses(dataset, rows) for rows in runs]), strict=True))


def _sums_by_stratum(dataset: Dataset, n_strata: int) -> Floats:
    """Return for each loss x and each stratum Σwx, Σw²x, Σw²x², and then any `cluster_sums`."""
    design = design_of(dataset)

    def of_stratum(loss: Floats, rows: slice, stratum: int) -> Floats:
        within = loss if n_strata == 1 else loss * (dataset.true[rows] == stratum)
        return np.append(_sums(within, dataset.weights_of(rows)), design.cluster_sums(within, rows))

    def of_run(rows: slice) -> list[list[Floats]]:
        losses = _losses(dataset, rows)
        return [[of_stratum(loss, rows, i) for i in range(n_strata)] for loss in losses]

    n_rows, width = len(dataset.true), _n_score_columns(dataset)
    by_run = in_parallel(of_run, chunks(n_rows, width, THREAD_CHUNK), n_rows * width)
    return np.asarray(np.sum(by_run, axis=0))


def _sums(x: Floats, weights: Tally | None) -> tuple[float, float, float]:
    """Return Σwx, Σw²x and Σw²x². Unlike `@`, einsum starts no threads of its own."""
    if weights is None:
        return (total := x.sum()), total, np.einsum("i,i", x, x)
    w2x = x * weights.squared_weight
    return np.einsum("i,i", x, weights.weight), w2x.sum(), np.einsum("i,i", w2x, x)


def _n_score_columns(dataset: Dataset) -> int:
    matrix = dataset.require_scores("A loss").detail
    return matrix.values.shape[1] if isinstance(matrix, ScoreMatrix) else 1


def _losses(dataset: Dataset, rows: slice) -> tuple[Floats, Floats]:
    """Return the log loss and the squared error of each of some rows."""
    scores = dataset.require_scores("A loss")
    if isinstance(matrix := scores.detail, ScoreMatrix):
        values = _probabilities(matrix.values[rows])
        of_truth = values[np.arange(len(values)), matrix.column_of[dataset.true[rows]]]
        squared_error = np.einsum("ij,ij->i", values, values) - 2 * of_truth + 1
    else:
        of_truth, squared_error = _binary_errors(dataset, scores, rows)
    return log_loss(of_truth, scores.values.dtype), squared_error


def _binary_errors(dataset: Dataset, scores: Scores, rows: slice) -> tuple[Floats, Floats]:
    """Return each row's probability of its true class, and its squared error."""
    is_positive = dataset.true[rows] == dataset.classes.positive
    positive = _probabilities(scores.values[rows])
    squared_error = (positive - is_positive) ** 2
    if scores.negative is None:
        return np.abs(positive - ~is_positive), squared_error
    negative = _probabilities(scores.negative[rows])
    squared_error = (squared_error + (negative - ~is_positive) ** 2) / 2
    return np.where(is_positive, positive, negative), squared_error


def _probabilities(values: Floats) -> Floats:
    return np.asarray(values.astype(np.float64, copy=False).clip(0, 1))
