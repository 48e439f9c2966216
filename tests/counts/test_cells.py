"""The matrix's changes from stop to stop, replayed, give the matrix at each stop."""

import numpy as np
import pytest

from tests.counts.samples import TASKS, draw


def plain_matrix(sample, threshold):
    predicted, accepted = sample.decide(threshold)
    k = len(sample.classes)
    if sample.task == "multilabel":
        cells = (2 * sample.true + predicted).T
        return np.array([np.bincount(cell, sample.weight, 4) for cell in cells])
    matrix = np.zeros((k, k + (sample.task == "multiclass")))
    np.add.at(matrix, (sample.true, np.where(accepted, predicted, k)), sample.weight)
    return matrix


# With many rows and few stops, cells are grouped in a table; otherwise by sorting.
@pytest.mark.parametrize(("n", "n_stops"), [(None, 40), (2000, 10)])
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("task", TASKS)
def test_replayed_changes_give_each_matrix(task, seed, n, n_stops):
    sample = draw(task, seed, n)
    on_scores = np.random.default_rng(seed).choice(sample.scores.ravel(), n_stops)
    thresholds = np.unique([*on_scores.tolist(), *sample.thresholds[: 3 + seed % 2], 50])
    cells = sample.report()._view.study.counter.cells(thresholds)
    assert (np.diff(cells.stop) >= 0).all()
    matrix = np.zeros(cells.shape)
    for stop, threshold in enumerate(thresholds.tolist()):
        matrix.flat[cells.cell[cells.stop == stop]] = cells.value[cells.stop == stop]
        np.testing.assert_allclose(matrix, plain_matrix(sample, threshold), atol=1e-9)
