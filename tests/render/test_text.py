"""A report as text."""

import pytest

from accviz import Report
from accviz._text.wording import amount, percent
from tests import kinds


def lines_of(report):
    return [" ".join(line.split()) for line in str(report).splitlines()]


def test_text_has_the_verdict_and_the_main_tables():
    lines = lines_of(Report.from_confusion_matrix([[45, 10], [5, 40]], classes=["ham", "spam"]))
    assert "100 rows · positive class “spam”, 45% of rows" in lines
    assert any("Accuracy is 85%, well above the 55%" in line for line in lines)
    assert {"ham 45 10", "spam 5 40", "spam 0.80 0.89 0.84 45"} <= set(lines)
    assert "- Scores, passed to Report as y_score=, would add a threshold slider." in lines


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("weighted", "· weighted ·"),
        ("margins", "scores read as margins"),
        ("folds", "GaussianNB · 569 rows · out of fold, 5 folds"),
        ("1,000 classes", "Worst confusions"),
        ("multilabel", "multilabel, 4 labels"),
        ("comparison", "Ranking, by ROC AUC"),
    ],
)
def test_text_says_what_was_judged_and_stays_short(kind, words):
    text = str(kinds.KINDS[kind]())
    assert words in text
    assert len(text.splitlines()) < 70


def test_scores_with_no_natural_cut_say_where_the_report_opens():
    assert "no natural threshold. The report starts at 600" in str(
        Report([1, 1, 0], y_score=[720, 650, 410])
    )


def test_only_all_is_100_percent_and_only_none_is_0():
    shares = (0, 0.0001, 0.125, 0.9999, 1)
    assert [percent(share) for share in shares] == ["0%", "<1%", "13%", ">99%", "100%"]
    assert [amount(x) for x in (0, 0.012345, 12.345, 1234.5)] == ["0", "0.0123", "12.3", "1,235"]


def test_a_common_class_that_is_positive_by_default_points_to_pos_label():
    y = ["good"] * 90 + ["bad"] * 10
    assert "pass pos_label='bad'" in str(Report(y, y))
    assert "pos_label" not in str(Report(y, y, pos_label="good"))
    assert "pos_label" not in str(Report(y[80:], y[80:]))


def test_labels_passed_as_scores_are_not_told_to_move_the_threshold():
    y, scores = kinds.binary_rows()
    assert "this threshold wastes them" in str(Report(y, y_score=scores))
    text = str(Report(y, y_score=scores > 0.5))
    assert "The scores are all 0 or 1" in text
    assert "wastes" not in text


def test_multiclass_predictions_that_overrule_their_scores_are_pointed_out():
    y, scores = kinds.multiclass_rows(3, 300)
    assert "does not have the top score" in str(Report(y, y, y_score=scores))
    assert "top score" not in str(Report(y, scores.argmax(axis=1), y_score=scores))
