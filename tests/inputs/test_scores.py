"""How scores are told apart, where they are cut, and which are refused."""

import numpy as np
import pandas as pd
import pytest

from accviz import Report
from tests.inputs.reading import cells, codes, refusal, value


@pytest.mark.parametrize(
    ("scores", "options", "threshold"),
    [
        ([0.1, 0.8], {}, 0.5),
        ([-0.0005, 1.0005], {}, 0.5),
        ([[0.801, 0.204], [0.2, 0.797]], {}, 0.5),
        ([-0.3, 0.2], {}, 0),
        ([0.1, 0.8], {"score_kind": "margin"}, 0),
        ([[0.3, 0.1], [0.2, 0.4]], {}, 0),
    ],
)
def test_probabilities_are_cut_at_a_half_and_margins_at_zero(scores, options, threshold):
    report = Report([0, 1], y_score=scores, **options)
    assert report.threshold == threshold
    assert ("log_loss" in report.metrics().index) == (threshold == 0.5)


def test_two_columns_of_logits_score_as_their_difference():
    report = Report([0, 1, 1], y_score=[[9.0, 8.0], [-5.0, -3.0], [1.0, 0.5]])
    assert report.rows().sort_index()["y_score"].tolist() == [-1, 2, -0.5]


def test_logits_at_the_ends_of_their_type_do_not_overflow():
    logits = np.array([[6e4, -6e4], [-6e4, 6e4]], np.float16)
    assert cells(Report([0, 1], y_score=logits)) == [[1, 0], [0, 1]]


def test_scores_on_one_side_of_zero_flag_as_many_rows_as_are_positive():
    assert cells(Report([0, 1, 0, 0], y_score=[30, 55, 80, 12])) == [[2, 1], [1, 0]]


def test_a_score_on_the_threshold_is_positive_unless_the_predictions_say_otherwise():
    true, scores = [0, 0, 1], [0.2, 0.5, 0.8]
    assert cells(Report(true, y_score=scores)) == [[1, 1], [0, 1]]
    assert cells(Report(true, [0, 0, 1], y_score=scores)) == [[2, 0], [0, 1]]


def test_predictions_that_no_threshold_gives_are_judged_as_they_are():
    report = Report([0, 0, 1], [1, 0, 1], y_score=[0.2, 0.5, 0.8])
    assert (report.threshold, cells(report)) == (None, [[1, 1], [0, 1]])
    assert "scores-disagree" in codes(report)


def test_flagging_nothing_leaves_precision_undefined():
    assert np.isnan(value(Report([0, 1], y_score=[0.2, 0.4]), "precision"))


def test_the_other_classs_column_is_noticed():
    assert "scores-inverted" in codes(Report([0, 1] * 40, y_score=np.tile([0.9, 0.2], 40)))


def test_a_tie_between_classes_goes_to_the_first_column():
    scores = pd.DataFrame([[0.4, 0.4, 0.2]] * 3, columns=["c", "a", "b"])
    report = Report(["a", "b", "c"], y_score=scores, classes=["a", "b", "c"])
    assert cells(report) == [[0, 0, 1]] * 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "nothing to evaluate.*y_pred.*y_score"),
        ({"y_pred": [0.25, 0.5]}, "look like probabilities.*y_score="),
        ({"y_pred": [[0.7, 0.3], [0.2, 0.8]]}, "pass them as y_score="),
        ({"y_score": [0.5, None]}, "y_score is missing.*missing="),
        ({"y_score": [0.5, -np.inf]}, "infinite"),
        ({"y_score": [0.5, 10**400]}, "infinite"),
        ({"y_score": ["0.5", "0.7"]}, "contains text.*to_numeric"),
        ({"y_score": [1j, 2j]}, "not a number"),
        ({"y_score": np.array([1, 2], "datetime64[ns]")}, "dates"),
        ({"y_score": [[0.5, 0.5], [1.0]]}, "different lengths"),
        ({"y_score": [20, 70], "score_kind": "probability"}, "outside 0 to 1"),
        ({"y_score": [[0.5, 0.2]] * 2, "score_kind": "probability"}, "sums to 0.7"),
        ({"y_score": [0.2, 0.7], "score_kind": "probabilty"}, "Did you mean 'probability'"),
    ],
)
def test_what_cannot_be_scores_or_predictions_is_refused_with_the_reason(options, words):
    with refusal(words):
        Report([0, 1], **options)
