"""The influence functions and the jackknife agree with working each statistic out again."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from accviz import Report
from accviz._metrics.influence import ScoreBins
from accviz._metrics.losses import losses_by_row
from accviz._metrics.row_influence import on_area
from accviz._stats.jackknife import influence_deviations
from accviz._stats.variance import Stratum
from tests.populations import Population

ROWS = Population(n_groups=25, size=6, alike=0.4, is_weighted=True).draw(np.random.default_rng(0))
Y, WEIGHT, GROUPS = ROWS["y_true"], ROWS["sample_weight"], ROWS["groups"]


@pytest.mark.parametrize("places", [1, 9], ids=["ties", "no ties"])
@pytest.mark.parametrize(
    ("name", "metric"), [("roc_auc", roc_auc_score), ("average_precision", average_precision_score)]
)
def test_a_rows_influence_is_the_derivative_of_scikit_learns_metric(name, metric, places):
    scores, step = ROWS["y_score"].round(places), 1e-6
    value, rows = metric(Y, scores, sample_weight=WEIGHT), np.arange(0, len(Y), 5)
    nudged = [WEIGHT + step * (np.arange(len(Y)) == row) for row in rows]
    derivatives = [(metric(Y, scores, sample_weight=weight) - value) / step for weight in nudged]
    study = Report(Y, y_score=scores, sample_weight=WEIGHT)._view.study
    # DeLong's variance divides by n - 1, which makes the influences on ROC AUC a little larger.
    tolerance = 0.03 if name == "roc_auc" else 1e-4
    assert on_area(name, study.dataset)[rows] == pytest.approx(derivatives, tolerance, 1e-8)


@pytest.mark.parametrize("places", [1, 9], ids=["ties", "no ties"])
def test_one_reports_roc_auc_has_the_influence_that_a_comparison_uses(places):
    study = Report(Y, y_score=ROWS["y_score"].round(places), groups=GROUPS)._view.study
    n = np.bincount(Y)[Y]
    by_row = on_area("roc_auc", study.dataset) * np.sqrt((n - 1) / n)
    binned = ScoreBins.of(study.ranking, ties_apart=True).roc_auc_influence()
    assert binned.variance == pytest.approx(by_row @ by_row)


def test_the_jackknife_of_a_stratified_loss_is_exact():
    def at_prevalence(rows):
        y, weight = Y[rows], WEIGHT[rows]
        factors = np.array([0.9, 0.1]) / np.bincount(y, weight)
        return log_loss(y, ROWS["y_score"][rows], sample_weight=weight * factors[y])

    dataset = Report(**ROWS, prevalence=0.1)._view.study.dataset
    strata = dataset.tally_by(dataset.true, 2)
    sums = dataset.sum_by(dataset.true, 2, losses_by_row(dataset)["log_loss"] * dataset.row_weights)
    scale = 1 / float(dataset.total.weight)
    deviations = influence_deviations(Stratum.of_total(strata[i], sums[i], scale) for i in (0, 1))
    exact = [at_prevalence(group != GROUPS) - at_prevalence(slice(None)) for group in range(25)]
    assert sorted(deviations) == pytest.approx(sorted(exact))
