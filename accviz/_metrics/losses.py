"""The log loss and the Brier score, with their intervals."""

import numpy as np

from accviz._arrays import Floats, chunks
from accviz._data.dataset import Dataset, ScoreDigest, ScoreMatrix, Scores
from accviz._data.tally import Tally, cluster_weights, mean_and_variance, ratio
from accviz._stats.intervals import Estimate
from accviz._stats.sample_size import Z_95, design_effect, kish_size, without_each_cluster
from accviz._threads import THREAD_CHUNK, in_parallel

# A small sample often lacks the rare, confident errors that make up much of a good model's loss. So
# the upper end adds half a row with this log loss and squared error, those of a truth given 10%.
UNSEEN_LOSSES = (2.3, 0.81)


def losses(dataset: Dataset, scores: Scores) -> tuple[Estimate, ...]:
    """Estimate both, in that order."""
    detail, weights, clusters = scores.detail, dataset.weights, dataset.clusters
    n_rows = float(kish_size(dataset.total))
    if isinstance(detail, ScoreDigest):
        known = zip((detail.log_loss, detail.brier), detail.variances, UNSEEN_LOSSES, strict=True)
        return tuple(_on_log_scale(*each, n_rows) for each in known)
    # With a prevalence, each class is a stratum, and only what varies within it is luck.
    n_strata = 1 if dataset.reweighting is None else 2
    strata = dataset.total[None] if n_strata == 1 else dataset.tally_by(dataset.true, 2)

    def of_run(rows: slice) -> tuple[Floats, Floats]:
        sums, by_cluster = np.zeros((2, n_strata, 3)), np.zeros((2, clusters.n if clusters else 0))
        for i, loss in enumerate(_of_rows(dataset, scores, detail, rows)):
            for stratum in range(n_strata):
                own = loss if n_strata == 1 else loss * (dataset.true[rows] == stratum)
                sums[i, stratum] = _sums(own, weights and weights[rows])
            if clusters is not None:
                weighted = loss if weights is None else loss * weights.weight[rows]
                by_cluster[i] = np.bincount(clusters.of_row[rows], weighted, clusters.n)
        return sums, by_cluster

    width = 1 if detail is None else detail.values.shape[1]
    runs = chunks(len(dataset.true), width, THREAD_CHUNK)
    by_run = in_parallel(of_run, runs, len(dataset.true) * width)
    sums, by_cluster = (np.sum(each, axis=0) for each in zip(*by_run, strict=True))
    found, total = [], dataset.total
    for own, own_by_batch, unseen in zip(sums, by_cluster, UNSEEN_LOSSES, strict=True):
        mean, variance = mean_and_variance(strata, own, strata.weight / total.weight)
        effect = 1.0
        if clusters is not None:
            excess = own[:, 0] / strata.weight @ cluster_weights(strata) - own_by_batch
            shifts = ratio(excess, without_each_cluster(total).weight)
            effect = design_effect(shifts, variance, total)
        found.append(_on_log_scale(mean, variance * effect, unseen, n_rows / effect))
    return tuple(found)


def _sums(loss: Floats, weights: Tally | None) -> tuple[float, float, float]:
    """Give Σwx, Σw²x and Σw²x²."""
    if weights is None:
        return (total := loss.sum()), total, np.einsum("i,i", loss, loss)
    by_square = loss * weights.squared_weight
    return (
        np.einsum("i,i", loss, weights.weight),
        by_square.sum(),
        np.einsum("i,i", by_square, loss),
    )


def losses_by_row(dataset: Dataset) -> Floats:
    """Give each row's log loss, and under that its squared error."""
    scores = dataset.require_scores("A loss")
    assert not isinstance(scores.detail, ScoreDigest)
    width = 1 if scores.detail is None else scores.detail.values.shape[1]
    runs = chunks(len(dataset.true), width)
    return np.hstack([_of_rows(dataset, scores, scores.detail, rows) for rows in runs])


def _on_log_scale(mean: float, variance: float, unseen: float, n_rows: float) -> Estimate:
    """Give the interval of a mean that a few large losses skew."""
    step = max(unseen - mean, 0) / (2 * n_rows + 1)
    low = mean * np.exp(-Z_95 * np.sqrt(variance) / mean) if mean > 0 else 0.0
    high = (mean + step) * np.exp(Z_95 * np.sqrt(variance + step**2) / (mean + step))
    return Estimate(*(np.asarray(each) for each in (mean, low, high)))


def _of_rows(
    dataset: Dataset, scores: Scores, matrix: ScoreMatrix | None, rows: slice
) -> tuple[Floats, Floats]:
    """Give each row's log loss and squared error."""
    if matrix is None:
        of_truth, squared_error = _binary_errors(dataset, scores, rows)
    else:
        values = _probabilities(matrix.values[rows])
        of_truth = values[np.arange(len(values)), matrix.column_of[dataset.true[rows]]]
        squared_error = np.einsum("ij,ij->i", values, values) - 2 * of_truth + 1
    tiny = float(np.finfo(scores.values.dtype).eps)  # scikit-learn's floor under the logarithm
    np.log(of_truth.clip(tiny, 1 - tiny, out=of_truth), out=of_truth)
    return np.negative(of_truth, out=of_truth), squared_error


def _binary_errors(dataset: Dataset, scores: Scores, rows: slice) -> tuple[Floats, Floats]:
    """Give each row's probability of the truth, and its squared error."""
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
