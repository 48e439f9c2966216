"""The facade: its state, and copies of it."""

import copy
import pickle

import pytest
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import GaussianNB

from accviz import InputError, Report
from tests import kinds


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
@pytest.mark.parametrize(
    "kind", ["binary", "weighted", "3 classes", "multilabel", "labels only", "folds"]
)
@pytest.mark.thorough
def test_a_copy_gives_the_same_page_and_has_a_threshold_of_its_own(kind, duplicate):
    report = kinds.KINDS[kind]()
    if report.threshold is not None:
        report.threshold = 0.61234
    copied = duplicate(report)
    assert copied.to_html() == report.to_html()
    if report.threshold is not None:
        copied.threshold = 0.1
        assert report.threshold == 0.61234


@pytest.mark.parametrize("threshold", [None, "0.3", float("nan"), float("inf"), True, [0.3]])
def test_a_threshold_that_is_no_finite_number_is_refused_and_changes_nothing(threshold):
    report = Report([0, 1], y_score=[0.2, 0.7])
    with pytest.raises(InputError, match="threshold"):
        report.threshold = threshold
    assert report.threshold == 0.5


def test_a_misspelt_attribute_or_option_is_an_error():
    with pytest.raises(AttributeError):
        Report([0, 1], y_score=[0.2, 0.7]).treshold = 0.3
    with pytest.raises(InputError, match="Did you mean 'title'"):
        Report.from_confusion_matrix([[1, 0], [0, 1]], titel="Spam")


@pytest.mark.parametrize(
    ("ask", "cure"),
    [
        (lambda report: setattr(report, "threshold", 0.3), "y_score="),
        (Report.threshold_curve, "y_score="),
        (Report.low_confidence, "y_score="),
        (Report.best_threshold, "y_score="),
        (Report.rule, "y_score="),
        (Report.calibration, "y_score="),
        (lambda report: report.top_k_accuracy(2), "y_score="),
        (Report.folds, "from_cv"),
        (Report.segments, "features="),
    ],
)
def test_a_question_that_labels_alone_cannot_answer_names_the_cure(ask, cure):
    with pytest.raises(InputError, match=cure):
        ask(Report([0, 1, 2], [0, 1, 1]))


@pytest.mark.parametrize("scores", [[0.05, 0.1, 0.85, 0.95], [10, 30, 20, 40]])
def test_a_copy_of_a_report_on_predictions_picks_the_same_thresholds(scores):
    report = Report([0, 0, 1, 1], [0, 0, 0, 1], y_score=scores)
    assert copy.deepcopy(report).best_threshold() == report.best_threshold()


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize("options", [{"threshold": 0.3}, {"y_pred": kinds.binary_rows()[0]}])
def test_either_class_against_the_rest_opens_on_the_same_decisions(label, options):
    report = kinds.binary(**options)
    singled_out = report.one_vs_rest(label).classification_report().loc[True]
    assert singled_out.tolist() == report.classification_report().loc[label].tolist()


def test_a_rule_of_one_class_against_the_rest_never_reads_the_columns_backwards():
    report = Report(["a", "b"], y_score=[[0.9, 0.1], [0.2, 0.8]], pos_label="a")
    assert report.one_vs_rest("a").rule().predict([[0.9, 0.1]]).tolist() == [True]
    with pytest.raises(InputError, match="pos_label="):
        report.one_vs_rest("b").rule()


def test_a_percentage_given_as_a_threshold_on_probabilities_warns():
    with pytest.warns(UserWarning, match="For 50%, pass 0.5") as caught:
        Report([0, 1], y_score=[0.2, 0.7], threshold=50)
    assert caught[0].filename == __file__


def test_rounded_probabilities_can_be_declared():
    scores = [[0.34, 0.34, 0.34], [0.1, 0.8, 0.1], [0.2, 0.2, 0.6]]
    with pytest.raises(InputError, match='pass score_kind="logit" or "probability"'):
        Report([0, 1, 2], y_score=scores).calibration()
    assert Report([0, 1, 2], y_score=scores, score_kind="probability").calibration()["n"].sum() == 3


@pytest.mark.parametrize(
    ("mistake", "cure"),
    [
        (lambda: Report(GaussianNB(), [[0], [1]]), "from_estimator"),
        (lambda: Report([0, 1], [0, 1], classes=["ham", "spam"]), "class_names="),
        (lambda: Report.from_cv(GaussianNB(), [[0]] * 8, [0, 1] * 4, cv=GroupKFold(2)), "groups="),
        (lambda: Report([0, 1], y_score=[0.2, 0.7]).rule().predict(0.7), "even for one row"),
    ],
)
def test_a_common_input_mistake_gets_its_own_cure(mistake, cure):
    with pytest.raises(InputError, match=cure):
        mistake()
