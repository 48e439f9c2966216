"""`rows_needed` gives a sample whose interval is about as wide as was asked."""

from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from accviz import InputError, Report
from tests import kinds
from tests.populations import Population


@pytest.mark.parametrize("found", [20, 38, 40])
@pytest.mark.parametrize("half_width", [0.01, 0.05, 0.2])
def test_a_proportion_gets_the_size_at_which_wilsons_interval_is_that_wide(found, half_width):
    report = Report.from_confusion_matrix([[150, 10], [40 - found, found]])
    positives = report.rows_needed("sensitivity", half_width=half_width) / 5
    low, high = proportion_confint(positives * found / 40, positives, method="wilson")
    assert (high - low) / 2 == pytest.approx(half_width, rel=0.02)


def test_with_groups_it_counts_groups():
    y, scores = kinds.binary_rows(2000)
    report = Report(y, y_score=scores, groups=np.arange(2000) // 10)
    _, low, high = report.metrics().loc["recall"]
    assert report.rows_needed("recall", (high - low) / 2) == 200


def test_a_share_is_no_width_for_money():
    y, scores = kinds.binary_rows(2000)
    report = Report(y, y_score=scores, goal={"cost": {"fn": 10, "fp": 3}})
    with pytest.raises(InputError, match=r"saving is an amount of money.*such as 200\.$"):
        report.rows_needed("saving")


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (kinds.binary_rows(600), {"prevalence": 0.1}),
        (kinds.binary_rows(600), {"goal": {"cost": {"fn": np.arange(600), "fp": 90}}}),
        (kinds.multiclass_rows(3, 600), {"threshold": 0.5}),
        (kinds.multilabel_rows(), {"goal": {"maximize": "f1", "per_label": True}}),
    ],
)
def test_every_metric_in_groups_needs_about_nine_times_as_many_for_a_third(rows, options):
    report = Report(rows[0], y_score=rows[1], groups=np.arange(600) // 10, **options)
    for name, (_, low, high) in report.metrics().dropna().iterrows():
        if low < high:  # a given prevalence fixes the baseline
            assert 4 * 60 < report.rows_needed(name, (high - low) / 6) < 11 * 60, name


def test_a_small_sample_and_an_unsure_check_point_to_it():
    report = Report([0, 1] * 20, [0, 1] * 17 + [0, 0] * 3)
    assert any("rows_needed" in x.message for x in report.findings() if x.code == "small-sample")
    assert 'rows_needed("recall", half_width=0.08)' in str(report.check("recall >= 0.8"))
    assert "rows_needed" not in str(report.check("recall >= 0.1"))


@pytest.mark.parametrize(
    ("metric", "half_width", "message"),
    [
        ("recal", 0.05, "Did you mean 'recall'"),
        ("n", 0.05, "metric cannot be 'n'"),
        ("precision", 0.05, "no interval on these rows.*No row is predicted"),
        ("recall", 5, "half_width is 5.*pass 0.05"),
        ("recall", 0, "half_width is 0"),
    ],
)
def test_a_question_with_no_answer_is_refused(metric, half_width, message):
    with pytest.raises(InputError, match=message):
        Report([0, 1] * 20, [0] * 40).rows_needed(metric, half_width=half_width)


BINARY = ("accuracy", "balanced_accuracy", "recall", "precision", "roc_auc")
OF_CLASSES = ("accuracy", "balanced_accuracy", "f1_macro", "coverage")
OF_LABELS = ("accuracy", "jaccard_samples", "f1_micro", "hamming_loss")
IN_GROUPS = {"n_groups": 60, "size": 6, "alike": 0.5}
THREE, LABELS = {"shares": (0.5, 0.3, 0.2)}, {"shares": (0.5, 0.3, 0.1), "is_multilabel": True}
MONEY = {"goal": {"cost": {"fn": 10, "fp": 3}}, "threshold": 0.3}


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("population", "names", "options"),
    [
        (Population(), BINARY, {}),
        (Population((0.93, 0.07), 2, n_groups=400), BINARY, {}),
        (Population(is_weighted=True), BINARY, {}),
        (Population(**IN_GROUPS), BINARY, {}),
        (Population(**IN_GROUPS | {"n_groups": 100}, is_skewed=True), BINARY, {}),
        (Population(**THREE), OF_CLASSES, {"threshold": 0.6}),
        (Population(**THREE, **IN_GROUPS), OF_CLASSES, {"threshold": 0.6}),
        (Population(**LABELS), OF_LABELS, {}),
        (Population(**LABELS, **IN_GROUPS), OF_LABELS, {}),
        (Population(), ("saving",), MONEY),
        (Population(**IN_GROUPS), ("saving",), MONEY),
    ],
)
def test_the_width_lands_within_10_percent_in_the_median(population, names, options):
    def half_width(report, name):
        """Money is a total, so its width is scaled to as many rows as the pilot has."""
        table = report.metrics()
        scale = population.n_groups * population.size / table.loc["n", "value"]
        return (
            (table.loc[name, "high"] - table.loc[name, "low"])
            / 2
            * (scale if options is MONEY else 1)
        )

    pilots, ratios = list(population.reports(100, **options)), {}
    for name in names:
        asked = np.median([half_width(pilot, name) for pilot in pilots]) / 3
        sizes = (replace(population, n_groups=pilot.rows_needed(name, asked)) for pilot in pilots)
        larger = (next(size.reports(1, seed + 1, **options)) for seed, size in enumerate(sizes))
        ratios[name] = round(float(np.median([half_width(x, name) for x in larger]) / asked), 3)
    print(ratios)
    assert {name: ratio for name, ratio in ratios.items() if abs(ratio - 1) > 0.1} == {}
