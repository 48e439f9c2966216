"""Intervals and checks at a threshold that was chosen on the same rows."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special
from statsmodels.stats.proportion import proportion_confint

from accviz import InputError, Report
from tests.populations import Population

ROWS = Population((0.85, 0.15), 1, n_groups=500).draw(np.random.default_rng(0))
LABELS = Population((0.3, 0.2, 0.1, 0.1), 1, is_multilabel=True, n_groups=300)
PROMISE = {"min_recall": 0.8, "confidence_level": 0.95}


def wilson(report, metric):
    cells = report.confusion_matrix().to_numpy()
    hits, n = {"accuracy": (cells.trace(), cells.sum()), "recall": (cells[1, 1], cells[1].sum())}[
        metric
    ]
    return proportion_confint(hits, n, method="wilson")


def test_only_the_hopeful_end_moves_and_only_at_the_goals_threshold():
    report = Report(**ROWS, goal={"maximize": "mcc"})
    table, (low, high) = report.metrics(), wilson(report, "accuracy")
    assert low - 0.03 < table.loc["accuracy", "low"] < low - 0.002
    assert table.loc["accuracy", "high"] == pytest.approx(high)
    assert table.loc["error_rate", "high"] == pytest.approx(1 - table.loc["accuracy", "low"])
    assert report.to_dict()["metrics"]["mcc"] == table.loc["mcc"].to_dict()
    assert report.check("mcc > 0").table["low"].item() == table.loc["mcc", "low"]
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(report)).metrics(), table)
    report.threshold = 0.4321
    assert list(report.metrics().loc["recall"])[1:] == pytest.approx(wilson(report, "recall"))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1"])
def test_an_optimum_that_is_passed_on_by_hand_is_allowed_for_too(metric):
    tuned = Report(**ROWS, goal={"maximize": metric})
    by_hand = Report(**ROWS, threshold=Report(**ROWS).best_threshold(metric))
    pd.testing.assert_frame_equal(by_hand.metrics(), tuned.metrics())
    assert by_hand.metrics().loc["recall", "low"] < wilson(by_hand, "recall")[0] - 0.01


def test_so_are_the_best_thresholds_of_labels_but_no_others():
    rows = LABELS.draw(np.random.default_rng(0))
    tuned = Report(**rows, goal={"maximize": "f1", "per_label": True})
    best = Report(**rows).best_threshold("f1", per_label=True)
    pd.testing.assert_frame_equal(Report(**rows, threshold=best).metrics(), tuned.metrics())
    nearly = Report(**rows, threshold=pd.Series(best) - 1e-9).metrics()
    assert tuned.metrics().loc["f1_macro", "low"] < nearly.loc["f1_macro", "low"] - 0.02


@pytest.mark.parametrize(
    "goal", [{"maximize": "f1"}, {"cost": {"fn": 5, "fp": 1}}, PROMISE], ids=str
)
def test_neither_the_order_of_rows_nor_counts_change_the_allowance(goal):
    y, scores = ROWS["y_true"], ROWS["y_score"].round(2)
    table = pd.DataFrame({"y": y, "p": scores}).value_counts().reset_index()
    expected = Report(y, y_score=scores, goal=goal).metrics()
    for report in (
        Report(y[::-1], y_score=scores[::-1], goal=goal),
        Report(y, y_score=scores, goal=goal, sample_weight=np.full(len(y), 7.0)),
    ):
        pd.testing.assert_frame_equal(report.metrics(), expected)
    counted = Report(table["y"], y_score=table["p"], counts=table["count"], goal=goal)
    pd.testing.assert_frame_equal(counted.metrics(), expected)


def test_nor_do_the_names_of_the_groups():
    rows = Population(n_groups=40, size=8, alike=0.5).draw(np.random.default_rng(0))
    renamed = rows | {"groups": -rows["groups"]}
    tables = (Report(**given, goal={"maximize": "mcc"}).metrics() for given in (rows, renamed))
    pd.testing.assert_frame_equal(*tables)


def test_a_threshold_with_the_same_counts_gets_the_same_allowance():
    report = Report(**ROWS, goal={"maximize": "mcc"})
    expected, report.threshold = report.metrics(), report.threshold - 1e-12
    pd.testing.assert_frame_equal(report.metrics(), expected)


def test_one_label_keeps_the_goal_that_chose_its_threshold():
    rows, goal = LABELS.draw(np.random.default_rng(0)), {"min_precision": 0.5}
    label = Report(**rows, goal=goal | {"per_label": True}).one_vs_rest(1)
    alone = Report(rows["y_true"][:, 1], y_score=rows["y_score"][:, 1], goal=goal)
    assert label.goal == alone.one_vs_rest(True).goal == goal
    assert alone.one_vs_rest(False).goal is None
    pd.testing.assert_frame_equal(label.metrics(), alone.metrics())


def test_a_column_of_one_price_is_allowed_for_as_that_price_is():
    prices = ({"fn": 5, "fp": 1}, {"fn": np.full(500, 5.0), "fp": 1})
    pd.testing.assert_frame_equal(*(Report(**ROWS, goal={"cost": c}).metrics() for c in prices))


@pytest.mark.parametrize(
    ("goal", "covered", "not_covered"),
    [
        (PROMISE, ["recall >= 0.8", "sensitivity > 79%"], ["recall >= 0.81", "recall <= 0.9"]),
        (
            {"min_specificity": 0.9, "confidence_level": 0.95},
            ["specificity >= 0.9", "false_positive_rate <= 0.1"],
            ["false_positive_rate <= 0.095"],
        ),
    ],
)
def test_a_promise_passes_what_it_covers_at_its_own_threshold(goal, covered, not_covered):
    report = Report(**ROWS, goal=goal)
    assert report.check(*covered)
    assert "pass, as guaranteed" in str(report.check(*covered))
    assert not any(report.check(requirement) for requirement in not_covered)
    assert not Report(**ROWS, threshold=report.threshold).check(covered[0])
    assert not Report(**ROWS, goal=goal | {"confidence_level": 0.9}).check(covered[0])
    report.threshold -= 1e-9
    assert not report.check(covered[0])


def test_a_promise_passes_nothing_while_the_input_is_in_doubt():
    report = Report(ROWS["y_true"], y_score=1 - ROWS["y_score"], goal=PROMISE)
    assert report.check("recall >= 0.8").table["outcome"].item() == "unsure"


@pytest.mark.simulation
@pytest.mark.parametrize(
    ("population", "metric"),
    [
        (Population(n_groups=400), "recall"),
        (Population(n_groups=400, is_weighted=True), "recall"),
        (Population(n_groups=100, size=5, alike=0.5), "recall"),
        (Population(separation=2.5, n_groups=1000), "precision"),
        (Population((0.5, 0.3, 0.2), n_groups=1000), "accuracy"),
    ],
)
def test_a_promise_always_passes_a_check_of_its_own_minimum(population, metric):
    goal = {f"min_{metric}": 0.8, "confidence_level": 0.95}
    assert all(report.check(f"{metric} >= 0.8") for report in population.reports(15, goal=goal))


def true_figures(shares, separation, thresholds):
    """Return the figures of a `Population` at a threshold on its probabilities, or one a label."""
    share = np.asarray(shares)
    log_odds = special.logit(np.clip(thresholds, 0, 1)) - special.logit(share)
    cut = log_odds / separation + separation / 2
    recall, alarms = special.ndtr(separation - cut), special.ndtr(-cut)
    tp, fp = share * recall, (1 - share) * alarms
    f1 = 2 * tp / (tp + fp + share)
    return {
        "balanced_accuracy": np.mean(recall + 1 - alarms) / 2,
        "f1": np.mean(f1),
        "f1_macro": np.mean(f1),
        "precision": np.mean(tp / np.maximum(tp + fp, 1e-300)),
        "cost": np.mean(6 * (share - tp) + fp),
    }


NOISE = 1e-4  # a separation that leaves the scores distinct, and worthless
POPULATIONS = {
    "noise": Population((0.9, 0.1), NOISE, n_groups=500),
    "noise, 10,000 rows": Population((0.7, 0.3), NOISE, n_groups=10_000),
    "weak": Population((0.9, 0.1), 1, n_groups=500),
    "good": Population((0.7, 0.3), 2, n_groups=200),
    "weights": Population((0.8, 0.2), 0.7, n_groups=500, is_weighted=True),
    "groups": Population((0.8, 0.2), 0.7, n_groups=100, size=8, alike=0.7),
}
GOALS = {
    "balanced_accuracy": {"maximize": "balanced_accuracy"},
    "f1": {"maximize": "f1"},
    "precision": {"min_precision": 0.4},
    "cost": {"cost": {"fn": 6, "fp": 1}},
}


def false_passes(population, metric, n_samples):
    """Return how often a check passes a limit that the threshold just fails on new rows."""
    rng, passes = np.random.default_rng(0), 0
    for _ in range(n_samples):
        try:
            report = Report(**population.draw(rng), goal=GOALS[metric])
        except InputError:  # out of reach, so nothing passes
            continue
        truth = true_figures(population.shares[1], population.separation, report.threshold)[metric]
        n = report._view.study.dataset.true.size
        passes += bool(
            report.check(f"cost < {truth * n}" if metric == "cost" else f"{metric} > {truth:.9f}")
        )
    return passes / n_samples


@pytest.mark.simulation
def test_noise_seldom_passes_for_better_than_chance_at_its_best_threshold():
    assert false_passes(POPULATIONS["noise"], "balanced_accuracy", 200) <= 0.05


@pytest.mark.lengthy
@pytest.mark.parametrize("population", POPULATIONS)
def test_a_tuned_threshold_seldom_passes_a_check_falsely(population):
    rates = {metric: false_passes(POPULATIONS[population], metric, 600) for metric in GOALS}
    print(rates)
    assert max(rates.values()) <= 0.05


@pytest.mark.lengthy
@pytest.mark.parametrize("per_label", [True, False])
@pytest.mark.parametrize(("n_labels", "separation"), [(4, 1), (20, 1), (20, 2.5)])
def test_nor_do_the_thresholds_of_many_labels(n_labels, separation, per_label):
    population = replace(LABELS, shares=(0.2, 0.1) * (n_labels // 2), separation=separation)
    passes = []
    for report in population.reports(300, goal={"maximize": "f1_macro", "per_label": per_label}):
        thresholds = report._view.study.dataset.label_thresholds or report.threshold
        truth = true_figures(population.shares, separation, thresholds)["f1_macro"]
        passes.append(bool(report.check(f"f1_macro > {truth}")))
    print(np.mean(passes))
    assert np.mean(passes) <= 0.05
