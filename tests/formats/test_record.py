"""`to_dict` is strict JSON, and what format 1 holds never changes."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

from accviz import Report
from tests import kinds
from tests.records import assert_same_numbers

SAMPLES = Path(__file__).parents[1] / "samples"
Y = np.array([0, 0, 0, 0, 1, 0, 1, 1, 0, 1])
SCORES = np.array([0.05, 0.1, 0.2, 0.3, 0.35, 0.55, 0.6, 0.7, 0.8, 0.95])
CHANCES = np.column_stack([1 - SCORES, 0.7 * SCORES, 0.3 * SCORES])

SAMPLED = {
    "binary": lambda: Report(Y, y_score=SCORES, class_names={0: "ham", 1: "spam"}, title="Mail"),
    "multiclass": lambda: Report([*Y[:-1], 2], y_score=CHANCES, threshold=0.45),
    "multilabel": lambda: Report(np.column_stack([Y, Y[::-1], 1 - Y]), y_score=CHANCES),
}
AWKWARD = {
    "labels only": lambda: Report(Y == 1, Y == 1),
    "a single class": lambda: Report(np.array(["a", "a"]), np.array(["a", "a"])),
    "nothing flagged": lambda: Report(Y.astype(np.uint8), y_score=SCORES, threshold=np.float32(2)),
    "weighted margins": lambda: Report(
        Y, y_score=(SCORES - 0.5).astype("f4"), sample_weight=SCORES
    ),
    "all deferred": lambda: Report([*Y[:-1], 2], y_score=CHANCES, threshold=1),
    "matrix": lambda: Report.from_confusion_matrix([[3, 0], [1, 0]]),
    "folds": lambda: Report.from_cv(GaussianNB(), *load_iris(return_X_y=True), cv=2),
}

# These hold sentences, whose wording may improve.
SENTENCES = ("verdict", "message")


def assert_plain(value):
    assert type(value) in (dict, list, str, int, float, bool, type(None))
    if isinstance(value, dict):
        assert all(type(key) is str for key in value)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        assert_plain(item)


def assert_kept(then, now, key=None):
    if then is None and key in ("low", "high"):  # a later release may add an interval
        return
    assert type(now) is type(then), key
    if key == "findings":  # a later release may find more
        now = [finding for finding in now if finding["code"] in {old["code"] for old in then}]
    if isinstance(then, dict):
        for name, value in then.items():
            assert_kept(value, now[name], name)
    elif isinstance(then, list):
        for pair in zip(then, now, strict=True):
            assert_kept(*pair)
    elif key not in (*SENTENCES, "low", "high"):  # `assert_same_numbers` judges the limits
        assert now == pytest.approx(then), key


@pytest.mark.parametrize("kind", SAMPLED | AWKWARD)
def test_a_record_is_strict_json_of_plain_types(kind):
    record = (SAMPLED | AWKWARD)[kind]().to_dict()
    assert_plain(record)
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    assert list(record) == list(SAMPLED["binary"]().to_dict())


@pytest.mark.parametrize("task", SAMPLED)
def test_nothing_of_format_1_has_changed(task):
    then = json.loads((SAMPLES / f"record_1_{task}.json").read_text())
    assert_kept(then, now := SAMPLED[task]().to_dict())
    assert_same_numbers(now, then)


def test_a_record_holds_scikit_learns_numbers_at_the_current_threshold():
    report = Report(Y, y_score=SCORES)
    report.threshold = 0.3
    record, flagged = report.to_dict(), SCORES >= 0.3
    assert (record["format"], record["threshold"], record["pos_label"]) == (1, 0.3, 1)
    assert record["confusion_matrix"] == metrics.confusion_matrix(Y, flagged).tolist()
    assert record["metrics"]["f1"]["value"] == pytest.approx(metrics.f1_score(Y, flagged))
    recalls = [row["recall"] for row in record["classification_report"]]
    assert recalls == pytest.approx(metrics.recall_score(Y, flagged, average=None))


def test_a_record_holds_every_field_of_a_finding_and_of_the_low_confidence_slice():
    report = Report(Y, y_score=SCORES)
    report.low_confidence_share = 0.5
    record = report.to_dict()
    assert record["findings"] == [asdict(finding) for finding in report.findings()] != []
    assert record["low_confidence"] == asdict(report.low_confidence())


def test_what_has_no_value_is_null():
    record = Report([0, 1], [0, 0]).to_dict()
    assert record["metrics"]["precision"] == {"value": None, "low": None, "high": None}
    assert [record[key] for key in ("threshold", "score_kind", "low_confidence")] == [None] * 3


def test_a_matrix_of_over_1000_classes_is_left_out():
    labels = list(range(1001))
    record = Report(labels, labels, classes=labels).to_dict()
    assert record["confusion_matrix"] is None
    assert len(record["classification_report"]) == 1001


def test_a_zones_record_is_as_in_the_sample_of_format_1():
    y, scores = kinds.binary_rows(60)
    prices = {"fn": 20, "fp": 5, "review": 1}
    record = Report(y, y_score=scores.round(3)).review_zone(0.2, 0.5, cost=prices).to_dict()
    assert_same_numbers(record, json.loads((SAMPLES / "zone_record_1.json").read_text()))
