"""Every metric's interval holds the truth about 95% of the time. `-s` shows the figures."""

import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from accviz import Report
from tests.populations import Population, coverage

LABELS = {"shares": (0.4, 0.3, 0.2, 0.15), "separation": 2, "is_multilabel": True}
CLASSES = {"shares": (0.5, 0.3, 0.2), "separation": 2}
PATIENTS = {"n_groups": 100, "size": 20, "alike": 0.8}
POPULATIONS = {
    "200 rows": Population(),
    "200 rows, 10% positive": Population((0.9, 0.1)),
    "2,000 rows, 10% positive": Population((0.9, 0.1), n_groups=2000),
    "400 weighted rows": Population(n_groups=400, is_weighted=True),
    "200 rows, ten classes": Population((0.1,) * 10, 2),
    "200 weighted rows, three classes": Population(**CLASSES, is_weighted=True),
    "200 rows, four labels": Population(**LABELS),
    "100 even groups": Population(**PATIENTS),
    "100 skewed groups": Population(**PATIENTS, is_skewed=True),
    "100 skewed groups, weighted": Population(**PATIENTS, is_skewed=True, is_weighted=True),
    "1,000 groups of 3": Population(n_groups=1000, size=3, alike=0.8),
    "100 skewed groups, three classes": Population(**PATIENTS, **CLASSES, is_skewed=True),
    "100 even groups, four labels": Population(**PATIENTS, **LABELS),
}
SAMPLES = 800


@pytest.mark.lengthy
@pytest.mark.parametrize("name", POPULATIONS)
def test_intervals_cover_92_to_98_percent_of_the_time(name):
    population = POPULATIONS[name]
    # The first is 1 in every sample, and the second is the share of a class that the sample picks.
    found = coverage(population, SAMPLES).drop(["coverage", "baseline_accuracy"], errors="ignore")
    print(f"\n{name}: {found.min():.1%} ({found.idxmin()}) to {found.max():.1%} ({found.idxmax()})")
    assert found[~found.between(0.92, 0.98)].to_dict() == {}


@pytest.mark.parametrize("traits", [{}, CLASSES, LABELS], ids=["binary", "classes", "labels"])
@pytest.mark.parametrize("groups", [{}, PATIENTS], ids=["rows", "groups"])
def test_every_metric_but_the_counts_has_an_interval_whatever_the_order_of_rows(traits, groups):
    rng = np.random.default_rng(0)
    rows = Population(**traits, **groups, is_weighted=True).draw(rng)
    order = rng.permutation(len(rows["y_true"]))
    shuffled = {name: None if column is None else column[order] for name, column in rows.items()}
    table = Report(**rows, threshold=0.45).metrics().drop(["n", "n_correct"])
    table = table.query("value < 1")  # as coverage is, where no row is under the floor
    assert ((table["low"] < table["value"]) & (table["value"] < table["high"])).all()
    np.testing.assert_allclose(Report(**shuffled, threshold=0.45).metrics().loc[table.index], table)


def test_the_interval_of_kappa_is_statsmodels_where_rows_are_plenty():
    cells = np.array([[5200, 700, 300], [900, 2500, 100], [50, 650, 1100]])
    found, expected = (
        Report.from_confusion_matrix(cells).metrics().loc["kappa"],
        cohens_kappa(cells),
    )
    assert [found.low, found.high] == pytest.approx(
        [expected.kappa_low, expected.kappa_upp], abs=2e-4
    )
    assert found.high - found.low == pytest.approx(
        expected.kappa_upp - expected.kappa_low, rel=1e-3
    )


def test_with_one_class_the_correlation_could_be_anything():
    table = Report([0] * 20, [0] * 20, classes=[0, 1]).metrics()
    assert table.loc["mcc"].tolist() == [0, -1, 1]


def test_the_variance_of_a_multilabel_metric_follows_whole_rows():
    rows = Population(**LABELS, n_groups=20_000).draw(np.random.default_rng(0))
    report = Report(**rows)
    for threshold in (0.1, 0.5):
        report.threshold = threshold
        errors = ((rows["y_score"] >= threshold) != rows["y_true"]).mean(axis=1)
        found = report.metrics().loc["hamming_loss"]
        assert (found.high - found.low) / 3.92 == pytest.approx(
            errors.std() / 20_000**0.5, rel=0.01
        )
