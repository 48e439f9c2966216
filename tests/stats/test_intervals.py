"""Intervals equal statsmodels', and cover the truth. `-s` shows the figures of methods.md."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from accviz import Report
from accviz._data.tally import Tally
from accviz._stats.intervals import proportion_interval
from accviz._stats.mover import mean_proportion_interval
from accviz._stats.paired import mcnemar_p_value, paired_difference_interval
from accviz._stats.roc_auc import roc_auc_interval
from accviz._stats.significance import holm_adjusted
from tests.counts.samples import TASKS, draw
from tests.populations import INDEPENDENT

SAMPLES = 4000

# Each class's rows, each class's recall, and the weights.
ORDINARY = {
    "100 rows, even": ([50, 50], [0.8, 0.8], None),
    "1,000 rows, 10% rare": ([900, 100], [0.95, 0.6], None),
    "300 rows, three classes": ([150, 100, 50], [0.9, 0.8, 0.7], None),
}
HARD = {
    "5 rare rows": ([195, 5], [0.95, 0.6], None),
    "5 rare rows, seldom missed": ([195, 5], [0.95, 0.9], None),
    "recall near 1": ([200, 50], [0.995, 0.98], None),
    "ten classes": ([60, 40, 30, 20, 20, 10, 10, 10, 5, 5], np.linspace(0.98, 0.7, 10), None),
    "ten classes near 1": ([20] * 10, [0.98] * 10, None),
    "skewed weights": ([400, 100], [0.9, 0.7], "skewed"),
    "class-balancing weights": ([475, 25], [0.95, 0.6], "balancing"),
    "class-balancing weights, 5 rare rows": ([195, 5], [0.95, 0.6], "balancing"),
}


def covered(estimate, truth):
    return np.mean((estimate.low <= truth) & (truth <= estimate.high))


def coverages(name, sizes, recalls, weigh):
    """Give how often the intervals of accuracy and of balanced accuracy hold the truth."""
    rng, sizes, recalls = np.random.default_rng(0), np.array(sizes), np.array(recalls)
    # Each sample draws its own mix of classes, and is redrawn if it lacks one.
    drawn = rng.multinomial(sizes.sum(), sizes / sizes.sum(), 2 * SAMPLES)
    support = drawn[drawn.all(axis=1)][:SAMPLES].T
    hits = rng.binomial(support, recalls[:, None])

    def tally(rows):
        if weigh is None:
            return Tally.of_rows(rows)
        if weigh == "balancing":
            return Tally(rows, rows / support, rows / support**2)
        cell = np.repeat(np.arange(rows.size), rows.ravel())
        weight = rng.lognormal(size=len(cell))
        sums = (np.bincount(cell, weight**power, rows.size) for power in (1, 2))
        return Tally(rows, *(part.reshape(rows.shape) for part in sums))

    good, bad = tally(hits), tally(support - hits)
    accuracy = np.average(recalls, weights=None if weigh == "balancing" else sizes)
    found = (
        covered(proportion_interval(INDEPENDENT, good.sum(), bad.sum()), accuracy),
        covered(mean_proportion_interval(INDEPENDENT, good, bad), recalls.mean()),
    )
    print(f"\n{name}: accuracy {found[0]:.1%}, balanced accuracy {found[1]:.1%}")
    return found


@pytest.mark.parametrize("name", ORDINARY)
@pytest.mark.simulation
def test_ordinary_cases_are_covered_93_to_98_percent_of_the_time(name):
    assert all(0.93 <= rate <= 0.98 for rate in coverages(name, *ORDINARY[name]))


@pytest.mark.parametrize("name", HARD)
@pytest.mark.simulation
def test_hard_cases_are_covered_at_least_92_percent_of_the_time(name):
    assert min(coverages(name, *HARD[name])) >= 0.92


@pytest.mark.parametrize(("positives", "negatives", "area"), [(50, 50, 0.5), (20, 200, 0.85)])
@pytest.mark.simulation
def test_newcombes_interval_of_roc_auc_covers_the_truth_of_normal_scores(
    positives, negatives, area
):
    scores = np.random.default_rng(0).normal(size=(SAMPLES, positives + negatives))
    scores[:, :positives] += np.sqrt(2) * special.ndtri(area)
    wins = stats.rankdata(scores, axis=1)[:, :positives].sum(axis=1) - sum(range(positives + 1))
    found = covered(roc_auc_interval(wins / (positives * negatives), positives, negatives, 0), area)
    print(f"\nROC AUC of {area}: {found:.1%}")
    assert found >= 0.93


@pytest.mark.parametrize("cells", [(45, 10, 5, 40), (3, 0, 0, 1), (0, 2, 7, 0), (9000, 3, 80, 1)])
def test_proportions_get_wilson_intervals(cells):
    tn, fp, fn, tp = cells
    table = Report.from_confusion_matrix([[tn, fp], [fn, tp]]).metrics()[["low", "high"]]
    for name, (good, bad) in {
        "accuracy": (tn + tp, fp + fn),
        "error_rate": (fp + fn, tn + tp),
        "precision": (tp, fp),
        "recall": (tp, fn),
        "specificity": (tn, fp),
    }.items():
        expected = proportion_confint(good, good + bad, method="wilson")
        assert table.loc[name].tolist() == pytest.approx(expected, abs=1e-12)


def tallies(*counts):
    return (Tally.of_rows(np.asarray(count)) for count in counts)


@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (5, 0), (7, 7), (12, 30), (4000, 4150)])
def test_the_paired_test_is_exact_mcnemar(fixed, broken):
    expected = mcnemar([[0, fixed], [broken, 0]], exact=True).pvalue
    assert mcnemar_p_value(INDEPENDENT, *tallies(fixed, broken)) == pytest.approx(expected)


@pytest.mark.simulation
def test_the_interval_of_a_paired_difference_covers_the_truth():
    fixed, broken, _ = np.random.default_rng(0).multinomial(200, [0.08, 0.03, 0.89], SAMPLES).T
    assert (
        0.93
        <= covered(paired_difference_interval(INDEPENDENT, *tallies(fixed, broken, 200)), 0.05)
        <= 0.98
    )


def test_two_weighted_rows_that_are_both_fixed_prove_nothing():
    both, none = Tally(*np.array([2.0, 3.0, 5.0])), Tally(*np.zeros(3))
    assert mcnemar_p_value(INDEPENDENT, both, none) > 0.05


def test_holm_agrees():
    p_values = np.array([0.04, 0.001, 0.6, 0.011, 0.04])
    assert holm_adjusted(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("seed", [1, 2, 5, 7])
@pytest.mark.parametrize("task", TASKS)
def test_scaling_the_weights_changes_no_interval_and_no_p_value(task, seed):
    sample = draw(task, seed)
    plain, scaled = (
        sample.report(sample_weight=sample.weight * scale, threshold=sample.thresholds[2])
        for scale in (1, 1000)
    )
    pd.testing.assert_frame_equal(plain.metrics(), scaled.metrics(), rtol=1e-9)
    assert vars(plain.low_confidence()) == pytest.approx(vars(scaled.low_confidence()), nan_ok=True)
    assert plain.findings() == scaled.findings()


def test_rounding_does_not_pick_the_baseline_among_balanced_classes():
    rng = np.random.default_rng(0)
    true, predicted = (rng.random((2, 300)) < 0.23).astype(int)
    weights = 1 / np.bincount(true)[true]
    for scale in (1, 3, 7, 1000, 1e-3):
        assert "predicting “0”" in repr(Report(true, predicted, sample_weight=weights * scale))
