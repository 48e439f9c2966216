"""The influence functions and the jackknife agree with working each statistic out again."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from accviz import Report
from accviz._metrics import gradients
from accviz._metrics.influence import ScoreBins
from accviz._metrics.losses import losses_by_row
from accviz._metrics.row_influence import on_average_precision, on_predictions
from accviz._metrics.table import METRICS, Formula, Metric, formula_of
from accviz._stats.design.jackknife import influence_deviations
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
    is_roc = name == "roc_auc"
    found = (
        study.score_statistics.over_classes.influence
        if is_roc
        else on_average_precision(study.dataset)
    )
    assert found[rows] == pytest.approx(derivatives, tolerance, 1e-8)


@pytest.mark.parametrize("places", [1, 9], ids=["ties", "no ties"])
def test_one_reports_roc_auc_has_the_influence_that_a_comparison_uses(places):
    study = Report(Y, y_score=ROWS["y_score"].round(places), groups=GROUPS)._view.study
    n = np.bincount(Y)[Y]
    by_row = study.score_statistics.over_classes.influence * np.sqrt((n - 1) / n)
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


@pytest.mark.parametrize(
    "population",
    [Population(), Population((0.5, 0.3, 0.2)), Population((0.4, 0.2), is_multilabel=True)],
    ids=["binary", "multiclass", "multilabel"],
)
def test_every_gradient_agrees_with_finite_differences(population):
    rows, step = population.draw(np.random.default_rng(1)), 1e-6
    weight, direction = np.random.default_rng(2).lognormal(size=(2, len(rows["y_true"])))
    here, there = (
        Report(**rows | {"sample_weight": weights})._view.study
        for weights in (weight, weight + step * direction)
    )
    predicted = here.counter.decisions(here.start).predicted
    names = [name for name in here.undeferred.names if formula_of(name).linearize]
    assert len(names) >= 7
    for name in names:
        change = there.undeferred.value(name)[0] - here.undeferred.value(name)[0]
        influence = on_predictions(name, here.undeferred, predicted)
        assert influence @ direction == pytest.approx(change / step, 1e-3, 1e-7), name


def test_the_delta_method_lets_a_new_metric_pass_one(monkeypatch):
    formula = Formula(formula_of("lift").value, linearize=gradients.lift)
    metric = Metric("other_lift", "Lift", "higher", formula, ("binary",), can_pass_one=True)
    monkeypatch.setitem(METRICS, metric.name, metric)
    table = next(Population(n_groups=5000).reports(1)).metrics()
    assert table.loc["other_lift"].tolist() == pytest.approx(table.loc["lift"].tolist(), abs=0.01)


@pytest.mark.parametrize(
    ("sizes", "hits"),
    [
        ([10] * 20, [5] * 16 + [0, 0, 10, 10]),  # most groups have exactly the overall recall
        ([3, 30, 8, 12, 5, 20, 7, 9], [0, 27, 2, 11, 5, 6, 7, 1]),
        ([60, 4, 4, 4, 4, 4, 4], [31, 0, 4, 0, 4, 4, 0]),  # the correlation gives more variance
    ],
)
def test_recall_in_groups_has_the_interval_that_the_guide_describes(sizes, hits):
    sizes, hits = np.array(sizes), np.array(hits)
    n, g, p = sizes.sum(), len(sizes), hits.sum() / sizes.sum()
    d = (hits.sum() - hits) / (n - sizes) - p
    t = stats.t.ppf(0.975, min(3 * (d @ d) ** 2 / (d**4).sum(), g - 1))
    jackknife = (g - 1) / g * (d @ d) * (t / stats.norm.ppf(0.975)) ** 2
    chi_squared = ((hits - p * sizes) ** 2 / (sizes * p * (1 - p))).sum()
    correlation = max(0, (chi_squared - (g - 1)) / (n - g))
    exchangeable = p * (1 - p) / n * (1 + correlation * (sizes @ sizes / n - 1))
    size = np.clip(p * (1 - p) / max(jackknife, exchangeable), n**2 / (sizes @ sizes), n)

    flagged = np.concatenate([np.arange(w) < s for w, s in zip(sizes, hits, strict=True)])
    groups = np.append(np.repeat(np.arange(g), sizes), 0)
    report = Report([*[True] * n, False], [*flagged, False], groups=groups)
    expected = proportion_confint(p * size, size, method="wilson")
    assert report.metrics().loc["recall", ["low", "high"]].tolist() == pytest.approx(expected)
