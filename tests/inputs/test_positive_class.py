"""Which of two classes is positive, and what is refused where that is only a guess."""

import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics
from sklearn.ensemble import IsolationForest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from accviz import InputError, Report, compare
from accviz._cli import main
from tests import kinds
from tests.inputs.reading import cells, refusal, value

BIT, P = kinds.binary_rows(1500)
Y, GUESS = np.where(BIT, "fraud", "ok"), np.where(P >= 0.5, "fraud", "ok")
BOTH, X = np.c_[P, 1 - P], P[:, None]


def positive(report):
    return report.to_dict()["pos_label"]


def of_sizes(sizes, **options):
    labels = np.repeat(list(sizes), list(sizes.values()))
    return Report(labels, labels, **options)


def is_guess(report):
    try:
        report.check("recall >= 0.1")
    except InputError as error:
        return "pos_label" in str(error)
    return False


@pytest.mark.parametrize(
    ("sizes", "options", "expected", "is_guessed"),
    [
        ({"ham": 61, "spam": 39}, {}, "spam", False),
        ({"ham": 60, "spam": 40}, {}, "spam", True),
        ({"fraud": 40, "ok": 60}, {}, "ok", True),
        ({"fraud": 39, "ok": 61}, {}, "fraud", True),
        ({"fraud": 3, "ok": 26}, {}, "ok", True),
        ({"fraud": 3, "ok": 27}, {}, "fraud", True),
        ({"fraud": 1, "ok": 1}, {"counts": [5, 95]}, "fraud", True),
        ({"fraud": 5, "ok": 95}, {"sample_weight": [99] * 5 + [1] * 95}, "fraud", True),
        ({1: 5, 2: 95}, {}, 1, True),
        ({0: 5, 1: 95}, {}, 1, False),
        ({-1: 5, 1: 95}, {"classes": [1, -1]}, 1, False),
        ({"0": 5, "1": 95}, {}, "1", False),
        ({"no": 5, "Yes": 95}, {}, "Yes", False),
        ({"FALSE": 5, "TRUE": 95}, {}, "TRUE", False),
        ({"Negative": 5, "Positive": 95}, {}, "Positive", False),
        ({"no": 5, "yes": 95}, {"classes": ["yes", "no"]}, "no", False),
        ({"fraud": 5, "ok": 95}, {"classes": ["fraud", "ok"]}, "ok", False),
        ({"fraud": 5, "ok": 95}, {"pos_label": "ok"}, "ok", False),
        ({0: 5, 1: 95}, {"class_names": ["ill", "well"], "pos_label": "ill"}, 0, False),
        ({"a": 5, "b": 95}, {"class_names": {"a": "b", "b": "a"}, "pos_label": "a"}, "a", False),
    ],
)
def test_the_first_rule_that_applies_chooses_the_class(sizes, options, expected, is_guessed):
    report = of_sizes(sizes, **options)
    assert (positive(report), is_guess(report)) == (expected, is_guessed)


@pytest.mark.parametrize(
    "arguments",
    [
        {"y_pred": GUESS},
        {"y_score": BOTH},
        {"y_score": np.log(BOTH), "score_kind": "logit"},
        {"y_score": pd.DataFrame({"ok": 1 - P, "fraud": P})},
        {"y_pred": GUESS, "confidence": BOTH.max(axis=1)},
        {"y_pred": GUESS, "confidence": abs(2 * P - 1)},
    ],
    ids=range(6),
)
def test_the_rarer_class_is_shown_and_a_gate_on_it_asks_which_is_meant(arguments):
    report = Report(Y, **arguments)
    assert value(report, "recall") == metrics.recall_score(Y, GUESS, pos_label="fraud")
    assert report.check("accuracy >= 0.7")
    for metric in ("recall", "precision", "f1", "specificity", "fpr", "npv", "flag_rate", "lift"):
        with refusal("with pos_label='fraud' or pos_label='ok'"):
            report.check(f"{metric} >= 0")
    result = Report(Y, **arguments, pos_label="fraud").check("recall >= 0.8")
    assert result.table[["outcome", "pos_label"]].to_numpy().tolist() == [["fail", "fraud"]]
    assert all("Positive class “fraud”" in text for text in (str(result), result.to_markdown()))


def test_a_lazy_frame_chooses_as_rows_in_memory_do():
    frame = pl.DataFrame({"y": Y, "fraud": P, "ok": 1 - P, "score": 1 - P}).lazy()
    for scores, expected in [(["fraud", "ok"], "fraud"), ("fraud", "fraud"), ("score", "ok")]:
        report = Report.from_frame(frame, y_true="y", y_score=scores)
        assert positive(report) == expected
        assert cells(report) == metrics.confusion_matrix(Y, GUESS).tolist()


SETTINGS = {
    "threshold=": lambda make: make(threshold=0.8),
    "goal=": lambda make: make(goal={"min_recall": 0.9}),
    "prevalence=": lambda make: make(prevalence=0.99),
    "threshold": lambda make: setattr(make(), "threshold", 0.8),
    "goal": lambda make: setattr(make(), "goal", {"min_recall": 0.9}),
    "widget": lambda make: setattr(make().widget, "threshold", 0.8),
    "best_threshold": lambda make: make().best_threshold(min_recall=0.9),
    "threshold_curve": lambda make: make().threshold_curve([0.8]),
    "rule": lambda make: make().rule(0.8),
    "compare": lambda make: compare({"a": make(), "b": make()}, goal={"min_recall": 0.9}),
}
MODEL = LogisticRegression().fit(X, Y)
FIXED = FixedThresholdClassifier(LogisticRegression(), threshold=0.13, pos_label="fraud").fit(X, Y)
TURNED = {
    "rarer": lambda **more: Report(Y, y_score=BOTH, **more),
    "letter case": lambda **more: Report(np.where(BIT, "Yes", "no"), y_score=BOTH, **more),
    "misleading name": lambda **more: Report(Y, y_score=1 - pd.Series(P, name="p_fraud"), **more),
    "estimator": lambda **more: Report.from_estimator(FIXED, X, Y, **more),
    "classes": lambda **more: Report.from_estimator(MODEL, X, Y, classes=["ok", "fraud"], **more),
}


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.parametrize("make", TURNED.values(), ids=TURNED)
def test_nothing_that_could_be_meant_for_the_other_class_is_taken_in_silence(make, setting):
    with pytest.raises(InputError) as refused:
        setting(make)
    cures = re.findall(r"pos_label='(\w+)'", str(refused.value))
    assert len(cures) == 2
    for label in cures:
        setting(lambda label=label, **more: make(pos_label=label, **more))


def test_the_page_moves_a_report_whose_class_is_guessed_and_a_pickle_keeps_the_move():
    report = Report(Y, y_score=BOTH)
    report.widget.set_state({"threshold": 0.2})
    for moved in (report, pickle.loads(pickle.dumps(report))):
        assert value(moved, "recall") == (P[BIT == 1] >= 0.2).mean()
        with refusal("rule needs a report built with pos_label"):
            moved.rule()


def test_a_confidence_floor_means_the_same_for_either_class():
    report = Report(Y, GUESS, confidence=abs(2 * P - 1), threshold=0.4)
    assert value(report, "coverage") == pytest.approx((abs(2 * P - 1) >= 0.4).mean())
    assert report.rule().predict(["ok", "ok"], confidence=[0.3, 0.5]).tolist() == [None, "ok"]


def test_a_lone_column_that_names_no_class_stays_the_last_class_s():
    report = Report(Y, y_score=1 - P, threshold=0.8)
    assert report.rule().predict([0.7, 0.9]).tolist() == ["fraud", "ok"]
    with refusal("now read as the score of 'ok'"):
        report.check("recall >= 0.5")
    assert positive(Report(np.where(BIT, "Yes", "no"), y_score=1 - P)) == "no"


@pytest.mark.parametrize(
    "name", ["fraud", "p_fraud", ".pred_fraud", "fraud_probability", "ProbFraud", "P(Fraud)"]
)
@pytest.mark.parametrize(
    "column", [pd.Series, lambda p, name: pl.Series(name, p), lambda p, name: pa.table({name: p})]
)
def test_a_lone_column_may_name_its_class(name, column):
    report = Report(Y, y_score=column(P, name=name), threshold=0.2)
    assert value(report, "recall") == (P[BIT == 1] >= 0.2).mean()
    assert not is_guess(report)


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["No", "Yes"], "prob_no_show"),
        (["fraud", "ok"], "p_not_fraud"),
        (["p", "q"], "p"),
        ([0, 1], "p_0"),
    ],
)
def test_a_name_that_only_holds_a_label_names_no_class(labels, name):
    assert positive(Report(np.take(labels, BIT), y_score=pd.Series(P, name=name))) == labels[1]


def tuned():
    scoring = metrics.make_scorer(metrics.f1_score, pos_label="fraud")
    return TunedThresholdClassifierCV(LogisticRegression(), scoring=scoring, cv=2)


@pytest.mark.parametrize(
    "make",
    [
        lambda: FIXED,
        lambda: Report.from_estimator(MODEL, X, Y, pos_label="fraud").rule(0.13).wrap(MODEL),
        lambda: FrozenEstimator(FIXED),
        lambda: tuned().fit(X, Y),
        lambda: make_pipeline(StandardScaler(), tuned()).fit(X, Y),
        lambda: GridSearchCV(FIXED, {"threshold": [0.13, 0.3]}, cv=2).fit(X, Y),
    ],
    ids=["fixed", "rule", "frozen", "tuned", "pipeline", "search"],
)
def test_an_estimator_names_its_own_positive_class(make):
    model = make()
    report, recall = Report.from_estimator(model, X, Y), metrics.recall_score
    assert value(report, "recall") == recall(Y, model.predict(X), pos_label="fraud")
    assert not is_guess(report)
    assert (report.rule().predict(model.predict_proba(X)) == model.predict(X)).all()
    assert positive(Report.from_estimator(model, X, Y, pos_label="ok")) == "ok"


def test_a_detector_s_inliers_are_only_a_guess():
    detector, y = IsolationForest(n_estimators=5, random_state=0).fit(X), 1 - 2 * BIT
    assert is_guess(Report.from_estimator(detector, X, y))
    assert not is_guess(Report.from_estimator(detector, X, y, pos_label=-1))


def test_a_cross_validated_estimator_names_its_own_positive_class():
    for model in (FIXED, GridSearchCV(FIXED, {"threshold": [0.13]}, cv=2)):
        report = Report.from_cv(model, X, Y, cv=2)
        assert (positive(report), report.threshold, is_guess(report)) == ("fraud", 0.13, False)


@pytest.mark.parametrize("label", ["fraud", "ok"])
@pytest.mark.parametrize(
    "arguments", [{"y_pred": GUESS}, {"y_score": BOTH}, {"y_score": 1 - P, "threshold": 0.7}]
)
def test_a_comparison_aligns_a_guessed_class_and_keeps_its_decisions(arguments, label):
    guessed = Report(Y, **arguments)
    predicted = guessed.rows().sort_index()["y_pred"]
    both = compare({"old": guessed, "new": Report(Y, y_score=BOTH, pos_label=label)})
    for comparison in (both, pickle.loads(pickle.dumps(both))):
        old = comparison.metrics()["old"]
        assert old["recall"] == pytest.approx(metrics.recall_score(Y, predicted, pos_label=label))
        assert comparison.check("recall >= -1").table["pos_label"].tolist() == [label]
    if "y_score" in arguments:
        assert old["roc_auc"] == pytest.approx(metrics.roc_auc_score(BIT, P))


def test_two_guesses_do_not_make_a_known_class():
    both = compare({"old": Report(Y, GUESS), "new": Report(Y, y_score=1 - P)})
    assert both.check("accuracy >= -0.01")
    with refusal("pos_label"):
        both.check("recall >= -0.01")


@pytest.mark.parametrize("flags", [["--threshold", "0.2"], ["--require", "recall >= 0.1"]])
def test_the_command_line_asks_for_its_own_flag(flags, tmp_path, capsys):
    file = tmp_path / "scores.csv"
    pd.DataFrame({"y": Y, "p_fraud": P, "p_ok": 1 - P}).to_csv(file, index=False)
    command = ["report", str(file), "--true", "y", "--score", "p_fraud", "p_ok", *flags]
    assert main(command) == 2
    assert "with --pos-label fraud or --pos-label ok" in capsys.readouterr().err
    assert main([*command, "--pos-label", "fraud"]) == 0
