"""Matrices of 0 and 1 are read as one-hot rows or as a multilabel task."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from accviz import Report
from tests.inputs.reading import assert_same_report, cells, labels, refusal, value

TRUE, PREDICTED = np.random.default_rng(0).integers(0, 2, (2, 40, 3))
TOPICS = ["sport", "art", "law"]


def test_multilabel_metrics_equal_scikit_learns():
    report = Report(TRUE, PREDICTED)
    expected = {
        "accuracy": metrics.accuracy_score(TRUE, PREDICTED),
        "hamming_loss": metrics.hamming_loss(TRUE, PREDICTED),
        "f1_micro": metrics.f1_score(TRUE, PREDICTED, average="micro"),
        "jaccard_samples": metrics.jaccard_score(
            TRUE, PREDICTED, average="samples", zero_division=0
        ),
    }
    assert {name: value(report, name) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("true_prefix", "prefix"), [("", ""), ("", "p_"), ("has_", "p_")])
@pytest.mark.parametrize("argument", ["y_pred", "y_score"])
def test_multilabel_columns_pair_by_name(true_prefix, prefix, argument):
    true = pd.DataFrame(TRUE, columns=TOPICS).add_prefix(true_prefix)
    answers = pd.DataFrame(PREDICTED, columns=TOPICS).add_prefix(prefix).iloc[:, [2, 0, 1]]
    expected = metrics.multilabel_confusion_matrix(TRUE, PREDICTED).reshape(3, 4)
    assert cells(Report(true, **{argument: answers})) == expected.tolist()


def test_classes_reorder_named_labels_and_unnamed_columns_follow_the_truth():
    report = Report(pd.DataFrame(TRUE, columns=TOPICS), PREDICTED, classes=TOPICS[::-1])
    assert labels(report) == TOPICS[::-1]
    assert cells(report) == cells(Report(TRUE, PREDICTED))[::-1]


def test_one_hot_rows_on_either_side_are_labels():
    true, predicted = np.array([0, 1, 2, 2]), np.array([0, 2, 2, 1])
    hot = np.eye(3)
    for pair in [(hot[true], predicted), (true, hot[predicted]), (hot[true], hot[predicted])]:
        assert_same_report(Report(*pair), Report(true, predicted))


def test_dummies_bring_their_labels():
    assert cells(Report(pd.get_dummies(["b", "a", "b"]), ["b", "a", "a"])) == [[1, 0], [1, 1]]


def test_one_hot_truth_is_multilabel_where_the_model_need_not_pick_one_class():
    assert "hamming_loss" in Report(np.eye(3), y_score=np.full((3, 3), 0.6)).metrics().index
    assert "hamming_loss" in Report(np.eye(3), np.triu(np.ones((3, 3)))).metrics().index


@pytest.mark.parametrize(
    ("true", "options", "words"),
    [
        (TRUE, {"y_pred": PREDICTED[:, :2]}, "3 columns, but y_pred has 2"),
        (TRUE, {"y_pred": PREDICTED[:, 0]}, "3 columns, but y_pred has 1"),
        (TRUE, {"y_pred": PREDICTED, "pos_label": 1}, "one_vs_rest"),
        (TRUE, {"y_pred": PREDICTED, "classes": ["a", "b"]}, "one label per column"),
        (TRUE * 2, {"y_pred": PREDICTED, "task": "multilabel"}, "only 0 and 1"),
        (np.arange(40) % 3, {"y_pred": PREDICTED}, "several classes or none"),
        (np.eye(3), {"y_pred": np.eye(4)[:3]}, "y_pred has 4 columns"),
        (np.eye(3), {"y_score": np.eye(4)[:3]}, "y_score has 4 columns"),
        (
            pd.DataFrame(TRUE, columns=TOPICS),
            {"y_pred": pd.DataFrame(PREDICTED, columns=["art", "sport", "tax"])},
            "Name each column",
        ),
    ],
)
def test_matrices_that_do_not_fit_together_are_refused(true, options, words):
    with refusal(words):
        Report(true, **options)
