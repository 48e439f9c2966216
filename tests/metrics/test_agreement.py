"""Every number equals scikit-learn's on the same input."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from accviz import Report
from tests.counts.samples import TASKS, draw

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SEEDS = range(12)
# Ratios that can have nothing under them: NaN here, and 0 or NaN in scikit-learn.
MAY_BE_UNDEFINED = {
    "net_benefit",
    "npv",
    "lift",
    "precision",
    "f1",
    "f1_micro",
    "kappa",
    "adjusted_balanced_accuracy",
}


def expected_metrics(sample, true, predicted, weight):
    pair, options = (true, predicted), {"sample_weight": weight}
    right = (true == predicted).reshape(len(true), -1).all(axis=1)
    _, answer = np.unique(true, axis=0, return_inverse=True)
    found = {
        "n": len(true),
        "n_correct": right.sum(),
        "accuracy": sk.accuracy_score(*pair, **options),
        "error_rate": sk.zero_one_loss(*pair, **options),
        "baseline_accuracy": np.bincount(answer.ravel(), weight).max() / weight.sum(),
    }
    for average in ("macro", "weighted"):
        values = sk.precision_recall_fscore_support(*pair, average=average, **options)
        names = (f"{name}_{average}" for name in ("precision", "recall", "f1"))
        found |= zip(names, values[:3], strict=True)
    if sample.task == "multilabel":
        return found | {
            "hamming_loss": sk.hamming_loss(*pair, **options),
            "jaccard_samples": sk.jaccard_score(*pair, average="samples", **options),
            "f1_micro": sk.f1_score(*pair, average="micro", **options),
        }
    with np.errstate(all="ignore"):
        adjusted = sk.balanced_accuracy_score(*pair, adjusted=True, **options)
        found |= {
            "balanced_accuracy": sk.balanced_accuracy_score(*pair, **options),
            "adjusted_balanced_accuracy": adjusted if np.isfinite(adjusted) else np.nan,
            "mcc": sk.matthews_corrcoef(*pair, **options),
            "kappa": sk.cohen_kappa_score(*pair, **options),
        }
    if sample.task == "binary":
        labels = [sample.positive, 1 - sample.positive]
        precision, recall, f1, _ = sk.precision_recall_fscore_support(
            *pair, labels=labels, **options
        )
        found |= {"precision": precision[0], "recall": recall[0], "f1": f1[0]}
        found |= {"specificity": recall[1], "false_positive_rate": 1 - recall[1]}
        found["flag_rate"] = np.average(predicted == sample.positive, weights=weight)
        found |= {
            "npv": precision[1],
            "lift": precision[0] / (np.average(true == sample.positive, weights=weight) or np.nan),
        }
    return found


def assert_agrees(report, sample, predicted, accepted):
    true, predicted, weight = sample.true[accepted], predicted[accepted], sample.weight[accepted]
    found = report.metrics()["value"].drop(
        ["roc_auc", "average_precision", "log_loss", "brier", "coverage"], errors="ignore"
    )
    expected = expected_metrics(sample, true, predicted, weight)
    if "net_benefit" in found and (t := report.threshold) is not None:
        flagged, is_positive = predicted == sample.positive, true == sample.positive
        worth = np.where(is_positive, 1, -t / (1 - t)) if 0 <= t < 1 else np.nan
        expected["net_benefit"] = np.average(flagged * worth, weights=weight)
    assert set(found.index) == set(expected)
    for name, value in found.items():
        if np.isnan(value) and name in MAY_BE_UNDEFINED:
            assert np.nan_to_num(expected[name]) == 0, name
        else:
            assert value == pytest.approx(expected[name], abs=1e-7), name

    options = {"labels": sample.classes, "sample_weight": weight}
    table = sk.precision_recall_fscore_support(true, predicted, zero_division=np.nan, **options)
    np.testing.assert_allclose(report.classification_report().iloc[:, :4].T, table, atol=1e-9)
    if sample.task == "multilabel":
        matrix = sk.multilabel_confusion_matrix(true, predicted, **options).reshape(-1, 4)
    else:
        matrix = sk.confusion_matrix(true, predicted, **options)
    np.testing.assert_allclose(report.confusion_matrix(), matrix, atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", TASKS)
def test_metrics_and_tables_agree_at_any_threshold(task, seed):
    sample = draw(task, seed)
    report = sample.report()
    for threshold in sample.thresholds:
        report.threshold = threshold
        predicted, accepted = sample.decide(threshold)
        if sample.weight[accepted].any():
            assert_agrees(report, sample, predicted, accepted)
        if task == "multiclass":
            coverage = report.metrics().loc["coverage", "value"]
            assert coverage == pytest.approx(np.average(accepted, weights=sample.weight))
            deferred = np.bincount(sample.true, sample.weight * ~accepted, len(sample.classes))
            np.testing.assert_allclose(report.classification_report()["deferred"], deferred)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("task", TASKS)
def test_predicted_labels_alone_agree(task, seed):
    sample = draw(task, seed)
    predicted, _ = sample.decide(sample.thresholds[0])
    report = sample.report(y_pred=predicted, y_score=None, score_kind="auto")
    assert report.threshold is None
    assert_agrees(report, sample, predicted, np.ones(len(predicted), bool))


@pytest.mark.parametrize("normalize", ["true", "pred", "all"])
def test_a_normalized_matrix_agrees(normalize):
    sample = draw("multiclass", 1)
    expected = sk.confusion_matrix(
        sample.true, sample.decide(0)[0], sample_weight=sample.weights, normalize=normalize
    )
    np.testing.assert_allclose(sample.report().confusion_matrix(normalize), expected)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", TASKS)
def test_the_curve_holds_the_metrics_of_each_threshold(task, seed):
    sample = draw(task, seed)
    report = sample.report()
    for _, row in report.threshold_curve([*sample.thresholds, 50]).iterrows():
        report.threshold = row["threshold"]
        values = report.metrics()["value"]
        shared = values.index.intersection(row.index)
        np.testing.assert_allclose(row[shared], values[shared], atol=1e-9)


def marks_of(sample):
    if sample.task == "multilabel":
        return sample.true.astype(bool)
    labels = [sample.positive] if sample.task == "binary" else sample.classes
    return sample.true[:, None] == labels


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", TASKS)
def test_metrics_of_the_scores_agree(task, seed):
    sample = draw(task, seed)
    found, options = sample.report().metrics()["value"], {"sample_weight": sample.weights}
    marks, scores = marks_of(sample), sample.scores.reshape(len(sample.true), -1).astype(float)
    areas = [
        sk.roc_auc_score(mark, column, **options)
        for mark, column in zip(marks.T, scores.T, strict=True)
        if sample.weight[mark].any()
    ]
    assert found["roc_auc"] == pytest.approx(np.mean(areas))
    if task == "binary":
        expected = sk.average_precision_score(marks, scores, **options)
        assert found["average_precision"] == pytest.approx(expected)
    if sample.kind == "margin" or task == "multilabel":
        assert "log_loss" not in found
        return
    squared_error = ((marks - scores) ** 2).sum(axis=1)
    assert found["brier"] == pytest.approx(np.average(squared_error, weights=sample.weights))
    true, labels = (marks[:, 0], None) if task == "binary" else (sample.true, sample.classes)
    expected = sk.log_loss(true, sample.scores, labels=labels, **options)
    # scikit-learn takes its logarithms in the scores' own float type.
    eps = float(np.finfo(sample.scores.dtype).eps)
    assert found["log_loss"] == pytest.approx(float(expected), rel=8 * eps)


@pytest.mark.parametrize("decimals", [2, 12])
def test_areas_agree_across_chunks(decimals):
    rng = np.random.default_rng(0)
    scores = rng.random(160_000).round(decimals)
    true = rng.random(len(scores)) < scores
    found = Report(true, y_score=scores).metrics()["value"]
    assert found["roc_auc"] == pytest.approx(sk.roc_auc_score(true, scores))
    assert found["average_precision"] == pytest.approx(sk.average_precision_score(true, scores))
    assert found["brier"] == pytest.approx(sk.brier_score_loss(true, scores))


@pytest.mark.parametrize("n", [63, 64, 70_000])
@pytest.mark.parametrize("of_truth", [0, 1e-300, 1e-9, 0.7, 1 - 1e-9])
def test_log_loss_agrees_when_every_row_is_as_extreme(of_truth, n):
    true = np.arange(n) % 2
    scores = np.where(true, of_truth, 1 - of_truth)
    found = Report(true, y_score=scores).metrics().loc["log_loss", "value"]
    assert found == pytest.approx(sk.log_loss(true, scores), rel=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_top_k_agrees_once_ties_go_to_the_first_column(seed):
    sample = draw("multiclass", seed)
    report, last = sample.report(), sample.classes[-1]
    for k in range(1, last + 1):
        # scikit-learn gives ties to the last column, so hand it the columns backwards.
        expected = sk.top_k_accuracy_score(
            last - sample.true,
            sample.scores[:, ::-1].astype(float),
            k=k,
            labels=sample.classes,
            sample_weight=sample.weights,
        )
        assert report.top_k_accuracy(k) == pytest.approx(expected)
    assert report.top_k_accuracy(1) == pytest.approx(report.metrics().loc["accuracy", "value"])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_one_vs_rest_is_the_binary_problem_of_that_column(task, seed):
    sample = draw(task, seed)
    report, mark, column = (
        sample.report().one_vs_rest(1),
        marks_of(sample)[:, 1],
        sample.scores[:, 1],
    )
    options = {"sample_weight": sample.weights}
    if task == "multiclass":  # it opens on the model's own predictions
        expected = sk.confusion_matrix(mark, sample.scores.argmax(axis=1) == 1, **options)
        np.testing.assert_allclose(report.confusion_matrix(), expected, atol=1e-9)
        report.threshold = 0.5
    expected = sk.confusion_matrix(mark, column >= report.threshold, **options)
    np.testing.assert_allclose(report.confusion_matrix(), expected, atol=1e-9)
    area = sk.roc_auc_score(mark, column, **options)
    assert report.metrics().loc["roc_auc", "value"] == pytest.approx(area)


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 6])
@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_calibration_agrees(task, seed):
    sample = draw(task, seed)
    if task == "binary":
        happened, scores = sample.true == sample.positive, sample.scores
    else:
        happened, scores = sample.right(0), sample.scores.max(axis=1)
    counts = np.random.default_rng(seed).integers(1, 4, len(scores))
    observed, mean_score = calibration_curve(
        happened.repeat(counts), scores.repeat(counts).astype(float), n_bins=10
    )
    for options in ({"sample_weight": counts / 7}, {"sample_weight": None, "counts": counts}):
        table = sample.report(**options).calibration()
        np.testing.assert_allclose(table[["observed", "mean_score"]].T, [observed, mean_score])
    assert table["n"].sum() == counts.sum()
