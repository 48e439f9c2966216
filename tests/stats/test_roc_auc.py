"""The interval of ROC AUC, for one class and as a mean over classes or labels."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import roc_auc_score

from accviz import Report
from accviz._findings.advice import ranking_clause
from accviz._stats.roc_auc import roc_auc_interval

DESIGNS = ["rows", "weights", "groups"]


def delong_variance(y, scores, weight):
    """Work it out from every pair of a positive and a negative."""
    wins = np.sign(scores[y][:, None] - scores[~y]) / 2 + 0.5
    area = roc_auc_score(y, scores, sample_weight=weight)
    variance = 0
    for pairs, own, other in ((wins, weight[y], weight[~y]), (wins.T, weight[~y], weight[y])):
        size = own.sum() ** 2 / (own**2).sum()
        squares = (own * (pairs @ other / other.sum() - area)) ** 2
        variance += squares.sum() / own.sum() ** 2 * size / (size - 1)
    return variance


def some_positives_hidden(rng, n, hidden=0.2, design="rows"):
    """Return a report's arguments and the true area, where some positives look like negatives."""
    y = rng.random(n) < 0.05
    y[0] = True
    signal = 3.2 * (y & (rng.random(n) >= hidden))
    area = hidden / 2 + (1 - hidden) * special.ndtr(3.2 / np.sqrt(2))
    return in_design(rng, y, signal, design), area


def in_design(rng, y, signal, design):
    """Add standard normal noise to the scores. In groups, rows share their truth and most of it."""
    weight = rng.lognormal(0, 0.7, len(y)) if design == "weights" else None
    if design != "groups":
        return {"y_true": y, "y_score": rng.normal(signal), "sample_weight": weight}
    groups = np.repeat(np.arange(len(y)), rng.integers(1, 6, len(y)))
    shared = rng.normal(signal, 0.8)[groups]
    return {"y_true": y[groups], "y_score": rng.normal(shared, 0.6), "groups": groups}


def interval(arguments):
    return Report(**arguments)._view.study.score_metrics["roc_auc"]


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("places", [0, 1, 9])
def test_where_positives_hide_the_interval_is_delongs_on_the_logit_scale(places, is_weighted):
    rng = np.random.default_rng(0)
    rows, _ = some_positives_hidden(rng, 3000, design="weights" if is_weighted else "rows")
    y, scores = rows["y_true"], rows["y_score"].round(places)
    weight = rows["sample_weight"] if is_weighted else np.ones(len(y))
    area, *limits = Report(**rows | {"y_score": scores}).metrics().loc["roc_auc"]
    error = np.sqrt(delong_variance(y, scores, weight)) / (area * (1 - area))
    expected = special.expit(stats.norm.interval(0.95, special.logit(area), error))
    assert limits == pytest.approx(expected)


def test_delongs_variance_is_summed_rightly_over_many_runs_of_positives():
    rng = np.random.default_rng(0)
    y = rng.random(300_000) < 0.4
    scores, weight = rng.normal(y).round(3), rng.lognormal(0, 0.5, len(y))
    statistics = Report(y, y_score=scores, sample_weight=weight)._view.study.score_statistics
    by_row = weight * statistics.over_classes.influence
    assert statistics.areas[0].variance == pytest.approx(by_row @ by_row)


def test_one_pair_out_of_order_among_many_rows_leaves_the_interval_short():
    scores = np.arange(400_000.0)
    scores[[199_999, 200_000]] = scores[[200_000, 199_999]]
    assert interval({"y_true": np.arange(400_000) >= 200_000, "y_score": scores}).low > 0.9999


def test_a_few_positives_that_all_rank_first_do_not_prove_a_near_perfect_area():
    found = interval({"y_true": np.arange(300) >= 285, "y_score": np.arange(300.0)})
    unseen = stats.binomtest(0, 15).proportion_ci().high
    assert [found.low, found.high] == pytest.approx([1 - unseen / 2, 1])


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_a_rows_influence_on_the_mean_is_the_derivative_of_scikit_learns(task):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=600)
    truth = np.eye(4, dtype=bool)[labels] if task == "multiclass" else rng.random((600, 4)) < 0.3
    scores, weight = rng.normal(truth).round(1), rng.lognormal(0, 0.3, 600)
    report = Report(labels if task == "multiclass" else truth, y_score=scores, sample_weight=weight)
    mean, rows = report._view.study.score_statistics.over_classes, np.arange(0, 600, 40)
    nudged = [weight + 1e-6 * (np.arange(600) == row) for row in rows]
    areas = np.array([roc_auc_score(truth, scores, sample_weight=w) for w in (weight, *nudged)])
    assert mean.value == pytest.approx(areas[0])
    assert mean.influence[rows] == pytest.approx((areas[1:] - areas[0]) / 1e-6, 0.01, 2e-6)


def test_a_gate_on_fifty_classes_can_pass():
    rng = np.random.default_rng(0)
    y = rng.integers(50, size=2000)
    assert Report(y, y_score=rng.normal(1.5 * np.eye(50)[y])).check("roc_auc >= 0.83")


@pytest.mark.lengthy
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("n", "hidden"), [(300, 0.2), (2000, 0.2), (2000, 0.4), (20_000, 0.05)])
def test_the_interval_holds_where_some_positives_look_negative(n, hidden, design):
    rng, held = np.random.default_rng(0), []
    for _ in range(2500 if n < 10_000 else 1000):
        rows, truth = some_positives_hidden(rng, n, hidden, design)
        found = interval(rows)
        held.append(found.low <= truth <= found.high)
    print(f"{np.mean(held):.1%}")
    assert 0.93 <= np.mean(held) <= (0.98 if n > 300 else 0.99)


@pytest.mark.lengthy
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("kind", [3, 10, 50, "long tail", "labels"])
def test_the_interval_of_a_mean_over_classes_holds(kind, design):
    rng, held = np.random.default_rng(0), []
    k = {"long tail": 20, "labels": 8}.get(kind, kind)
    shares = 1 / np.arange(1, k + 1) if kind == "long tail" else np.ones(k)
    for _ in range(600):
        y = np.append(np.arange(k), rng.choice(k, 600, p=shares / shares.sum()))
        truth = rng.random((600, k)) < 0.15 if kind == "labels" else np.eye(k)[y]
        found = interval(in_design(rng, truth if kind == "labels" else y, 1.3 * truth, design))
        held.append(found.low <= special.ndtr(1.3 / np.sqrt(2)) <= found.high)
    print(f"{np.mean(held):.1%}")
    assert 0.92 <= np.mean(held) <= 0.98


@pytest.mark.simulation
@pytest.mark.parametrize(("positives", "negatives"), [(20, 200), (100, 100), (100, 2000)])
@pytest.mark.parametrize("area", [0.5, 0.75, 0.9])
def test_with_normal_scores_the_interval_is_under_a_tenth_wider_than_newcombes(
    positives, negatives, area
):
    rng, y, widths = np.random.default_rng(0), np.arange(positives + negatives) < positives, []
    for _ in range(60):
        found = interval({"y_true": y, "y_score": rng.normal(y * 2**0.5 * special.ndtri(area))})
        newcombes = roc_auc_interval(found.value, positives, negatives, 0)
        widths.append([found.standard_error, newcombes.standard_error])
    ours, theirs = np.mean(widths, axis=0)
    print(f"{ours / theirs - 1:.1%}")
    assert ours < 1.1 * theirs


@pytest.mark.simulation
@pytest.mark.parametrize(
    ("area", "positives", "words", "least", "most"),
    [
        (0.65, 30, "rank well", 0, 0.03),
        (0.75, 30, "rank weakly", 0, 0.03),
        (0.85, 100, "rank well", 0.95, 1),
        (0.6, 300, "rank weakly", 0.95, 1),
    ],
)
def test_scores_rank_well_or_weakly_only_where_the_interval_says_so(
    area, positives, words, least, most
):
    rng, y = np.random.default_rng(0), np.arange(1000) < positives
    studies = (
        Report(y, y_score=rng.normal(y * 2**0.5 * special.ndtri(area)))._view.study
        for _ in range(300)
    )
    print(share := np.mean([words in ranking_clause(study) for study in studies]))
    assert least <= share <= most


@pytest.mark.simulation
@pytest.mark.parametrize(("n_rare", "positives"), [(1, 1), (1, 3), (1, 10), (4, 2)])
def test_a_rare_class_that_is_hard_seldom_lifts_the_low_end_over_the_truth(n_rare, positives):
    rng, is_rare = np.random.default_rng(0), np.arange(10) < n_rare
    y = np.repeat(np.arange(10), np.where(is_rare, positives, 60))
    seen = np.where(is_rare, 0.6, 1)  # the share of a class that the model can tell
    truth = np.mean(seen * special.ndtr(3.5 / np.sqrt(2)) + (1 - seen) / 2)
    signals = (3.5 * np.eye(10)[y] * (rng.random(len(y)) < seen[y])[:, None] for _ in range(200))
    lows = [interval({"y_true": y, "y_score": rng.normal(signal)}).low for signal in signals]
    print(share := np.mean(np.greater(lows, truth)))
    assert share <= 0.04
