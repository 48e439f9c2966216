"""What a row amounts to: weights, counts, gaps and indexes."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from accviz import Report
from tests.inputs.reading import assert_same_report, cells, codes, labels, refusal, value


def outcomes(task, rng, n_rows):
    true = np.arange(n_rows) % (2 if task in ("binary", "margins") else 3)
    odds = np.exp(rng.normal(size=(n_rows, 3)).round() + np.eye(3)[true])  # with ties
    scores = odds / odds.sum(axis=1, keepdims=True)
    return {
        "labels": {"y_true": true, "y_pred": scores.argmax(axis=1)},
        "binary": {"y_true": true, "y_score": scores[:, 1]},
        "margins": {"y_true": true, "y_score": np.log(odds[:, 1]).round()},
        "multiclass": {"y_true": true, "y_score": scores},
        "multilabel": {"y_true": rng.random((n_rows, 3)) < scores + 0.1, "y_score": scores},
    }[task]


@pytest.mark.parametrize("task", ["labels", "binary", "margins", "multiclass", "multilabel"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_counts_give_the_report_of_the_repeated_rows(task, weighted, seed):
    rng = np.random.default_rng(seed)
    arguments = outcomes(task, rng, 50)
    if weighted:
        arguments["sample_weight"] = rng.uniform(0.2, 3, 50)
    counts = rng.integers(0, 4 ** (seed + 1), 50)
    counted = Report(**arguments, counts=counts)
    repeated = Report(**{name: values.repeat(counts, axis=0) for name, values in arguments.items()})
    assert_same_report(counted, repeated)
    if task != "labels":
        counted.threshold = repeated.threshold = 0.62
        assert_same_report(counted, repeated)


def test_counts_find_the_segments_of_the_repeated_rows():
    table = pd.DataFrame({"right": [1, 0, 1, 0], "site": list("aabb"), "n": [190, 10, 30, 30]})
    rows = table.loc[table.index.repeat(table["n"])]
    counted = Report([1] * 4, table["right"], features=table[["site"]], counts=table["n"])
    repeated = Report([1] * 260, rows["right"], features=rows[["site"]])
    assert len(repeated.segments())
    pd.testing.assert_frame_equal(counted.segments(), repeated.segments(), check_dtype=False)


@pytest.mark.parametrize("seed", range(4))
def test_weighted_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    true, scores = outcomes("binary", rng, 80).values()
    weights = rng.exponential(size=80) * (rng.random(80) > 0.1)
    report = Report(true, y_score=scores, sample_weight=weights)
    for name, (function, answers) in {
        "accuracy": (metrics.accuracy_score, scores >= 0.5),
        "balanced_accuracy": (metrics.balanced_accuracy_score, scores >= 0.5),
        "f1": (metrics.f1_score, scores >= 0.5),
        "mcc": (metrics.matthews_corrcoef, scores >= 0.5),
        "roc_auc": (metrics.roc_auc_score, scores),
        "log_loss": (metrics.log_loss, scores),
    }.items():
        assert value(report, name) == pytest.approx(function(true, answers, sample_weight=weights))
    assert value(report, "n") == 80


def test_a_row_counted_no_times_brings_no_class():
    assert labels(Report(["a", "b", "c"], ["a", "b", "c"], counts=[2, 1, 0])) == ["a", "b"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sample_weight": [2, -0.5]}, "sample_weight contains -0.5"),
        ({"sample_weight": [0, 0]}, "0 for every row"),
        ({"sample_weight": [1e200, 1]}, "Rescale"),
        ({"sample_weight": [[1, 2], [3, 4]]}, "one number per row"),
        ({"sample_weight": [1, np.nan]}, "sample_weight is missing"),
        ({"sample_weight": [1]}, "2 rows but sample_weight has 1"),
        ({"counts": [1.5, 1]}, "whole rows.*sample_weight="),
        ({"counts": [0, 0]}, "0 for every row"),
        ({"counts": [1e30, 1]}, "too many rows"),
        ({"counts": [None, None], "missing": "drop"}, "leaves none"),
        ({"missing": "ignore"}, "Choose from 'raise', 'drop'"),
    ],
)
def test_what_cannot_weigh_rows_is_refused(options, words):
    with refusal(words):
        Report([0, 1], [0, 1], **options)


def test_dropping_takes_a_row_from_every_argument_and_keeps_the_users_index():
    true = pd.Series(["a", " ", "b", "c", "b"], index=list("vwxyz"))
    report = Report(
        true,
        y_score=[0.1, 0.2, 0.3, np.nan, 0.9],
        counts=[1, 20, 2, 300, 4],
        features={"age": [10, 20, 30, 40, 50]},
        missing="drop",
    )
    assert cells(report) == [[1, 0], [2, 4]]
    assert report.rows()["age"].to_dict() == {"v": 10, "x": 30, "z": 50}
    assert "320" in next(f.message for f in report.findings() if f.code == "rows-dropped")


def test_blank_text_is_a_class_where_it_is_declared():
    assert cells(Report(["", "x"], ["", ""], classes=["", "x"])) == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("index", "other", "is_suspect"),
    [
        ([5, 6, 7], [7, 6, 5], True),
        ([0, 1, 2], [2, 0, 1], True),
        ([5, 6, 7], ["a", "b", "c"], True),
        ([5, 6, 7], [0, 1, 2], False),
        ([5, 5, 7], [5, 5, 7], False),
        ([5, 6, 7], pd.Index([5, 6, 7], dtype="Int64"), False),
    ],
)
def test_rows_pair_by_position_and_indexes_only_raise_a_doubt(index, other, is_suspect):
    report = Report(pd.Series([0, 1, 1], index), pd.Series([0, 1, 0], other))
    assert cells(report) == [[1, 0], [1, 1]]
    assert ("index-mismatch" in codes(report)) == is_suspect
