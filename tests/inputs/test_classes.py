"""Which classes there are, in what order, which is positive, and which column is whose."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from accviz import Report
from accviz._inputs.labels.codes import LONG_COLUMN, MAX_CLASSES
from tests.inputs.reading import cells, codes, labels, refusal, value

# Each row is sure of the column of its own position.
SURE = np.eye(3) * 0.7 + 0.1


@pytest.mark.parametrize("held", [list, iter, np.array, pd.Index, pl.Series, pa.array])
def test_classes_order_the_display_and_the_unnamed_columns(held):
    order = ["red", "amber", "green"]
    report = Report(order, y_score=SURE, classes=held(order))
    assert (labels(report), value(report, "accuracy")) == (order, 1)


def test_a_categorical_orders_the_display_but_unnamed_columns_stay_sorted():
    true = pd.Categorical(["amber", "green", "red"], ["red", "amber", "green"])
    report = Report(true, y_score=SURE)
    assert (labels(report), value(report, "accuracy")) == (["red", "amber", "green"], 1)


@pytest.mark.parametrize("unused", ["", 7, 0.5])
def test_an_unused_category_that_could_not_be_a_class_is_ignored(unused):
    assert labels(Report(pd.Categorical(["a", "a"], ["a", unused]), ["a", "a"])) == ["a"]


@pytest.mark.parametrize(
    ("true", "columns"),
    [
        (["red", "amber", "green"], ["red", "amber", "green"]),
        (["red", "amber", "green"], ["P(Red)", "P(Amber)", "P(Green)"]),
        (["dark red", "amber", "green"], ["p_dark_red", "p_amber", "p_green"]),
        (["is_red", "is_amber", "is_green"], ["p_red", "p_amber", "p_green"]),
        (["p", "e", "x"], ["p_p", "p_e", "p_x"]),
        ([1, -1, 0], ["p_1", "p_-1", "p_0"]),
        ([10, 1, 100], ["10", "1", "100"]),
        ([3.0, 1.0, 2.0], ["p_3.0", "p_1.0", "p_2.0"]),
        ([True, False], ["p_1", "p_0"]),
        ([1, 0], [True, False]),
    ],
)
def test_columns_named_after_the_labels_are_matched_by_name(true, columns):
    scores = pd.DataFrame(np.eye(len(true)), columns=columns)
    assert value(Report(true, y_score=scores), "accuracy") == 1


def test_columns_may_be_named_after_the_class_names():
    scores = pd.DataFrame(np.eye(2), columns=["spam", "ham"])
    report = Report([1, 0], y_score=scores, class_names={0: "ham", 1: "spam"})
    assert value(report, "accuracy") == 1


def test_columns_named_by_integer_labels_keep_their_names_under_classes():
    scores = pd.DataFrame(SURE, columns=np.array([0, 1, 2]))
    assert value(Report([0, 1, 2], y_score=scores, classes=[2, 1, 0]), "accuracy") == 1


@pytest.mark.parametrize(
    ("true", "columns"),
    [
        ([1, 2, 3], ["0", "1", "2"]),
        ([1, 2, 3], ["p_0", "p_1", "p_2"]),
        (["a", "b", "c"], ["V1", "V2", "V3"]),
        (["a", "b", "c"], ["p_a", "p_b", "p_other"]),
    ],
)
def test_columns_whose_names_say_nothing_else_go_by_position(true, columns):
    assert value(Report(true, y_score=pd.DataFrame(SURE, columns=columns)), "accuracy") == 1


@pytest.mark.parametrize(
    ("true", "columns"),
    [
        (["a", "b", "c"], ["c", "b", "other"]),
        (["a", "b", "c"], ["p_c", "p_b", "p_other"]),
        ([1, 2, 3], [3, 2, 7]),
    ],
)
def test_columns_whose_names_contradict_their_positions_are_refused(true, columns):
    with refusal("y_score has the columns.*Name each column"):
        Report(true, y_score=pd.DataFrame(SURE, columns=columns))


@pytest.mark.parametrize(
    ("positive", "negative", "options"),
    [
        (1, 0, {"classes": [1, 0]}),
        (1, -1, {}),
        (True, False, {}),
        ("yes", "no", {}),
        ("fault", "ok", {"classes": ["ok", "fault"]}),
        ("no", "yes", {"pos_label": "no"}),
        (0, 1, {"pos_label": 0}),
    ],
)
def test_the_positive_class_follows_the_rules_in_order(positive, negative, options):
    report = Report([positive] * 4 + [negative], [positive] + [negative] * 4, **options)
    assert value(report, "recall") == 0.25


def test_a_lone_score_is_for_pos_label_and_two_columns_keep_their_classes():
    lone = Report(["a", "b"], y_score=[0.8, 0.3], pos_label="a")
    both = Report(["a", "b"], y_score=[[0.8, 0.2], [0.3, 0.7]], pos_label="a")
    assert cells(lone) == cells(both) == [[1, 0], [0, 1]]


@pytest.mark.parametrize(("lone", "pair"), [(0, [0, 1]), (-1, [-1, 1]), (True, [False, True])])
def test_a_lone_label_implies_its_partner(lone, pair):
    report = Report([lone, lone], y_score=[0.3, 0.6])
    assert labels(report) == pair
    assert "class-absent" in codes(report)
    assert np.isnan(value(report, "roc_auc"))


def test_integer_labels_from_zero_fill_the_columns_that_have_no_rows():
    report = Report([0, 0, 2], y_score=SURE)
    assert cells(report) == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]


def test_a_class_that_is_only_predicted_or_only_declared_has_a_row():
    assert labels(Report(["a", "b"], ["a", "c"])) == ["a", "b", "c"]
    assert cells(Report(["b"], ["b"], classes=["a", "b"])) == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("true", "predicted"),
    [([0, 1, 1], [-1, 1, 1]), ([0, 1, 2], [1, 2, 3]), (["cat", "dog"], ["cat", " Dog"])],
)
def test_labels_coded_differently_are_kept_apart_and_reported(true, predicted):
    assert "labels-differ" in codes(Report(true, predicted))


def test_class_names_go_by_label():
    report = Report([0, 0, 0, 1], [0] * 4, classes=[1, 0], class_names={0: "well", 1: "ill"})
    assert "predicting “well”" in str(report).replace("\n", " ")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pos_label": "Yes"}, "pos_label is 'Yes'.*Did you mean 'yes'"),
        ({"classes": ["yes", "no"]}, "Say which with pos_label="),
        ({"classes": ["no", "maybe"]}, "y_true contains 'yes', which classes= does not list"),
        ({"classes": ["no", "yes", "no"]}, "lists 'no' 2 times"),
        ({"classes": {"no", "yes"}}, "classes is of type set"),
        ({"classes": [0, 1]}, "classes contains numbers"),
        ({"classes": ["maybe", "no", "yes"]}, "y_score has one number per row"),
        ({"class_names": ["No", "Yes"]}, "0, 1 and so on, but 'no' is a label too"),
        ({"class_names": {"noo": "No"}}, "Did you mean 'no'"),
    ],
)
def test_unclear_options_about_the_classes_are_refused(options, words):
    with refusal(words):
        Report(["no", "yes"], y_score=[0.2, 0.7], **options)


@pytest.mark.parametrize("true", [["a", "b", "b"], [1, 2, 2]])
def test_more_columns_than_labels_asks_for_classes(true):
    with refusal("3 columns, but there are 2 classes.*classes="):
        Report(true, y_score=SURE)


def test_pos_label_among_three_classes_points_to_one_vs_rest():
    with refusal("one_vs_rest"):
        Report([0, 1, 2], [0, 1, 2], pos_label=2)


@pytest.mark.parametrize(
    "true",
    [np.arange(101), np.arange(500).astype(str), np.arange(MAX_CLASSES + 1).repeat(2)],
    ids=["numbers", "text", "past the limit"],
)
def test_identifiers_are_refused(true):
    with refusal("identifiers or a regression target"):
        Report(true, true)


def test_a_long_column_of_identifiers_is_refused_on_its_start():
    with refusal("y_true, in its first 100,000 rows"):
        Report(np.arange(LONG_COLUMN), np.zeros(LONG_COLUMN))


def test_the_limit_is_on_the_classes_of_truth_and_predictions_together():
    true = np.arange(MAX_CLASSES).repeat(2)
    with refusal("y_true with y_pred has 50,001"):
        Report(true, true + 1)


def test_many_real_classes_are_accepted():
    true = np.arange(21_841).repeat(2)
    assert value(Report(true, np.roll(true, 1)), "accuracy") == 0.5
    assert value(Report(range(200), range(200), classes=range(200)), "n") == 200


def test_the_index_of_class_names_is_not_taken_for_that_of_the_rows():
    names = pd.Series({"a": "Apple", "b": "Banana"})
    assert sorted(Report(list("abab"), list("abba"), class_names=names).rows().index) == [
        0,
        1,
        2,
        3,
    ]
