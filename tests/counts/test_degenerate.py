"""Extreme inputs give an answer or an InputError, and never a crash or a RuntimeWarning."""

import contextlib

import numpy as np
import pytest

from accviz import InputError, Report
from accviz._analyses.rows.drill_down import Query, find_rows

Y = [0, 1, 0, 1]
SETS = [[1, 1], [0, 1], [0, 0], [1, 0]]
LARGEST = np.finfo(float).max
CASES = {
    "one row": ([1], [0.7], {}),
    "one row of three classes": ([0], [[0.5, 0.3, 0.2]], {}),
    "one row of labels": ([[1, 1, 0]], [[0.9, 0.3, 0.2]], {}),
    "no positives": ([0, 0, 0], [0.1, 0.6, 0.3], {}),
    "no negatives": ([1, 1, 1], [0.1, 0.6, 0.3], {}),
    "no label applies": ([[0, 0], [0, 0]], [[0.1, 0.7], [0.2, 0.2]], {}),
    "constant": (Y, [0.5] * 4, {}),
    "constant zero": (Y, [0.0] * 4, {"score_kind": "margin"}),
    "constant points": (Y, [7.0] * 4, {}),
    "constant classes": ([0, 1, 2], np.full((3, 3), 1 / 3), {}),
    "constant logits": ([0, 1, 2], np.full((3, 3), -4.0), {}),
    "all wrong": ([1, 2, 0], np.eye(3), {}),
    "huge": (Y, [-1e300, 1e300, 1e299, 3.0], {}),
    "largest": (Y, [-LARGEST, LARGEST, LARGEST, 3.0], {}),
    "largest on one side": (Y, [1.0, LARGEST, LARGEST, 3.0], {}),
    "largest float16": (Y, np.array([-65504, 65504, 65504, 3], np.float16), {}),
    "largest logits": ([0, 1, 2], np.diag([LARGEST, 1, 2]) - [0, 1, 1], {}),
    "largest labels": (SETS, (2.0 * np.array(SETS[::-1]) - 1) * LARGEST, {}),
    "tiny": (Y, [0, 5e-324, 1e-310, 1e-300], {}),
    "one step apart": (Y, [5.0, np.nextafter(5, 6)] * 2, {}),
    "weightless positives": (Y, [0.1, 0.9, 0.6, 0.4], {"sample_weight": [1, 0, 2, 0]}),
    "weightless top": ([0, 1, 2], np.eye(3) * [3, 2, 1], {"sample_weight": [0, 0, 1]}),
    "weights far apart": (Y, [0.1, 0.9, 0.6, 0.4], {"sample_weight": [1e30, 1e-200, 1, 1e-9]}),
    "huge counts": (Y, [0.1, 0.9, 0.6, 0.4], {"counts": [10**12, 10**11, 10**10, 1]}),
}
GOALS = [{}, {"maximize": "mcc"}, {"cost": {"fn": 3, "fp": 1}}] + [
    {name: 0.9, "confidence_level": level}
    for name in ("min_recall", "min_precision", "min_accuracy")
    for level in (None, 0.95)
]
# The goals that must get an answer, except in the cases where no threshold can meet any.
ATTAINABLE = {
    "binary": GOALS[:3],
    "multiclass": [{"min_accuracy": 0.9, "confidence_level": None}],
    "multilabel": [{}],
}
HOPELESS = {"no label applies", "constant classes", "constant logits", "all wrong"}


@pytest.mark.parametrize("case", CASES)
def test_every_question_gets_an_answer_or_a_reason(case):
    true, scores, options = CASES[case]
    report = Report(true, y_score=scores, **options)
    assert np.isfinite(report.threshold)
    answered = []
    for goal in GOALS:
        with contextlib.suppress(InputError):
            assert np.isfinite(report.best_threshold(**goal))
            answered.append(goal)
    attainable = [] if case in HOPELESS else ATTAINABLE[report.to_dict()["task"]]
    assert answered[: len(attainable) or None] == attainable
    for threshold in (report.threshold, -LARGEST, 1e30, LARGEST):
        report.threshold = threshold
        table = report.metrics()
        assert not np.isinf(table).any(axis=None)
        assert not (table["low"] > table["value"] + 1e-12).any()
        assert not (table["high"] < table["value"] - 1e-12).any()
        assert (report.confusion_matrix() >= 0).all(axis=None)
        unsure = find_rows(report._view.study, threshold, Query(slice="low_confidence"))
        assert np.take(options.get("counts", [1] * 4), unsure).sum() == report.low_confidence().n
        words = " ".join([repr(report), *(finding.message for finding in report.findings())])
        assert "n/a" not in words
        assert "nan" not in words


def test_with_everything_deferred_the_verdict_says_so():
    report = Report([0, 1, 2, 2], y_score=np.eye(3)[[0, 1, 2, 1]], threshold=2)
    assert report.metrics().loc[["n", "coverage"], "value"].tolist() == [0, 0]
    assert "Every row is deferred" in repr(report)


def test_a_light_row_beside_a_heavy_one_keeps_its_interval():
    report = Report([1, 1, 0], y_score=[0.1, 0.9, 0.2], sample_weight=[1e9, 1, 1])
    assert report.metrics().loc["precision"].notna().all()


def test_a_far_threshold_still_orders_rows_by_nearness():
    report = Report(Y, y_score=[0.1, 0.9, 0.6, 0.4], threshold=1e30)
    assert report.rows(slice="low_confidence", share=1).index.tolist() == [1, 2, 3, 0]
