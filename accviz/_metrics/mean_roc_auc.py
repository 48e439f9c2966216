"""ROC AUC as a mean: over classes or labels, and over the folds of a cross-validation.

A row has a part in the area of every class, so those areas are not independent. The variance of
their mean comes from each row's influence, summed over the classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from accviz._arrays import Floats, Integers, Mask, chunks
from accviz._data.dataset import Dataset, ScoreMatrix
from accviz._data.tally import Tally, ratio, tally_by
from accviz._metrics.influence import RowBins, roc_auc_influence
from accviz._stats import design_of
from accviz._stats.intervals import Estimate
from accviz._stats.roc_auc import bessel_correction, mean_roc_auc_interval, size_of_mean
from accviz._stats.variance import Influence, Stratum, kish_size
from accviz._threads import in_parallel

# A column of a wide matrix is slow to read by itself, so about this many scores are read at once.
BLOCK = 1 << 20


@dataclass(frozen=True)
class MeanArea:
    """The mean ROC AUC of some classes, with what its interval and a paired test need."""

    value: float
    classes: Integers  # those that have an area: with both positive and negative rows
    areas: Floats  # theirs
    sizes: Floats  # (classes, 2): Kish's sizes of their positives and of their negatives
    influence: Floats  # each row's, on `value`


def mean_over_classes(
    dataset: Dataset, classes: Sequence[int], rows: Integers | slice = slice(None)
) -> MeanArea:
    """Return the mean of each class's ROC AUC against the rest, in some of the rows."""
    n_rows, middle = len(dataset.true[rows]), len(classes) // 2
    halves = in_parallel(
        partial(_summed_over, dataset, rows),
        [classes[:middle], classes[middle:]],
        n_rows * len(classes),
    )
    (first, influence), (second, more) = halves
    table = np.reshape([*first, *second], (-1, 4))
    return MeanArea(
        value=float(ratio(table[:, 1].sum(), len(table)).clip(0, 1)),
        classes=table[:, 0].astype(np.intp),
        areas=table[:, 1].clip(0, 1),
        sizes=table[:, 2:],
        influence=(influence + more) / max(len(table), 1),
    )


def mean_over_folds(dataset: Dataset, classes: Sequence[int]) -> MeanArea | None:
    """Return the mean of the folds' own ROC AUC, or None unless every fold has every class."""
    if (fold_of_row := dataset.fold_of_row) is None:
        return None
    folds: list[tuple[Integers, MeanArea]] = []
    for fold in np.unique(fold_of_row):
        rows = np.flatnonzero(fold_of_row == fold)
        folds.append((rows, area := mean_over_classes(dataset, classes, rows)))
        if not len(area.classes) or not np.array_equal(area.classes, folds[0][1].classes):
            return None

    value, influence = np.mean([area.value for _, area in folds]), np.zeros(len(fold_of_row))
    weights = dataset.row_weights
    for tested, area in folds:
        # Influences add up to 0 within a fold. Where a fold is one group, such as a hospital, all
        # that can be seen of how groups differ is the fold's own distance from the mean.
        of_fold = (area.value - value) / weights[tested].sum()
        influence[tested] = (area.influence + of_fold) / len(folds)
    # scikit-learn's scorer ranks by margins, where the report's probabilities may tie.
    if (table := dataset.origin.folds) is not None and "test_roc_auc" in table:
        value = table["test_roc_auc"].mean()
    sizes = size_of_mean(np.array([area.sizes for _, area in folds]))
    areas = np.mean([area.areas for _, area in folds], axis=0)
    return MeanArea(float(value), folds[0][1].classes, areas, sizes, influence)


def mean_area_interval(dataset: Dataset, area: MeanArea) -> Estimate:
    """Return the mean ROC AUC with its interval, which allows for the dataset's design."""
    if not len(area.classes):
        return Estimate.bare(np.nan)
    variance = float(np.einsum("i,i,i", dataset.row_tally.squared_weight, *[area.influence] * 2))
    samples = [dataset.total]
    for position in area.classes.tolist():
        rows = np.flatnonzero(_is_positive(dataset, position, slice(None)))
        positives = dataset.tally_by(np.zeros(len(rows), np.int8), 1, rows)[0]
        samples += [positives, dataset.total - positives]
    overall, *effects = design_of(dataset).design_effects(
        lambda: Influence(_strata(dataset, area.influence), variance), samples
    )
    sizes = area.sizes / np.reshape(effects, (-1, 2))
    return mean_roc_auc_interval(area.value, area.areas, sizes, variance * overall)


def _summed_over(
    dataset: Dataset, rows: Integers | slice, classes: Sequence[int]
) -> tuple[list[tuple[float, ...]], Floats]:
    """Return (class, area, positives, negatives) for each class, and their summed influence."""
    weights, n_rows = dataset.weights_of(rows), len(dataset.true[rows])
    total = weights.sum() if weights else Tally.of_rows(np.asarray(n_rows))
    # A row that is tested again and again counts once in all, but is a whole row of each fold.
    repeats = 1 if isinstance(rows, slice) else dataset.origin.max_times_tested
    table: list[tuple[float, ...]] = []
    influence = np.zeros(n_rows)
    for block in chunks(len(classes), n_rows, BLOCK):
        columns = _score_columns(dataset, rows, classes[block])
        for position, scores in zip(classes[block], columns, strict=True):
            is_positive = _is_positive(dataset, position, rows)
            bins = RowBins.of(scores, is_positive, weights)
            if not (bins.positives.sum() > 0 and bins.negatives.sum() > 0):
                continue
            in_one_key = np.zeros(len(bins.positive_rows), np.int8)
            positives = tally_by(in_one_key, 1, weights and weights[bins.positive_rows])[0]
            sizes = np.fmax([kish_size(positives), kish_size(total - positives)], 1 / repeats)
            corrections = np.sqrt(bessel_correction(sizes * repeats))
            by_bin = roc_auc_influence(bins.positives, bins.negatives)
            influence += bins.by_row(*map(np.multiply, by_bin, corrections))
            table.append((position, bins.roc_auc, *sizes))
    return table, influence


def _is_positive(dataset: Dataset, position: int, rows: Integers | slice) -> Mask:
    true = dataset.true
    return true[rows, position] if true.ndim == 2 else true[rows] == position


def _score_columns(dataset: Dataset, rows: Integers | slice, classes: Sequence[int]) -> Floats:
    """Return these classes' scores, in shape (classes, rows)."""
    scores = dataset.require_scores("ROC AUC")
    if dataset.task == "binary":
        return scores.values[rows][None]
    matrix, columns = scores.values, np.asarray(classes)
    if isinstance(scores.detail, ScoreMatrix):
        matrix, columns = scores.detail.values, scores.detail.column_of[columns]
    block = (
        matrix.take(columns, axis=1) if isinstance(rows, slice) else matrix[rows[:, None], columns]
    )
    return np.ascontiguousarray(block.T)


def _strata(dataset: Dataset, influence: Floats) -> list[Stratum]:
    """Split the rows by class, so that leaving out a group allows for its share of each."""
    true = dataset.true
    keys, size = (true, len(dataset.classes)) if true.ndim == 1 else (np.zeros(len(true), int), 1)
    rows = dataset.tally_by(keys, size)
    sums = dataset.sum_by(keys, size, influence * dataset.row_weights)
    return [Stratum(rows[key], sums[key]) for key in range(size)]
