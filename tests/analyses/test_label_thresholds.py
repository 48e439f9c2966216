"""Each label of a multilabel model can have a threshold of its own, be judged at it, and ship."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics as sk

from accviz import DecisionRule, InputError, Report, compare
from tests import kinds
from tests.pages import searchable

LABELS = ["sky", "dog", "boat"]
RNG = np.random.default_rng(0)
Y = pd.DataFrame(RNG.random((600, 3)) < [0.5, 0.2, 0.05], columns=LABELS)
P = pd.DataFrame(expit(RNG.normal(1.5 * Y - [0.5, 2, 3.5])).astype("f4"), columns=LABELS)
PER_LABEL = pd.Series([0.4, 0.3, 0.1], LABELS)
GOAL = {"maximize": "f1", "per_label": True}


@pytest.mark.parametrize("weight", [None, RNG.exponential(size=600)], ids=["plain", "weighted"])
def test_each_label_gets_the_best_f1_of_scikit_learns_curve(weight):
    report = Report(Y, y_score=P, sample_weight=weight)
    best = report.best_threshold("f1", per_label=True)
    assert list(best.index) == LABELS
    assert best.equals(report.best_threshold(per_label=True))
    table = Report(Y, y_score=P, sample_weight=weight, threshold=best).classification_report()
    for label in LABELS:
        precision, recall, _ = sk.precision_recall_curve(Y[label], P[label], sample_weight=weight)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
        assert table.loc[label, ["f1", "threshold"]].tolist() == pytest.approx(
            [f1.max(), best[label]]
        )


@pytest.mark.parametrize(
    "thresholds",
    [PER_LABEL, PER_LABEL[::-1], dict(PER_LABEL[::-1]), list(PER_LABEL), PER_LABEL.to_numpy()],
)
def test_a_report_and_its_rule_decide_by_each_labels_threshold(thresholds, tmp_path):
    report, flagged = (
        Report(Y, y_score=P, threshold=thresholds),
        (PER_LABEL.astype("f4") <= P).to_numpy(),
    )
    assert report.threshold.to_dict() == PER_LABEL.to_dict()
    assert report.to_dict()["threshold"] == list(PER_LABEL)
    assert report.metrics().loc["f1_macro", "value"] == pytest.approx(
        sk.f1_score(Y, flagged, average="macro")
    )
    assert "scores-disagree" not in [finding.code for finding in report.findings()]
    assert report.one_vs_rest("dog").threshold == 0.3
    assert Report(Y, y_score=P).rule(thresholds) == report.rule()
    rule = DecisionRule.load(report.rule().save(tmp_path / "rule.json"))
    assert rule == report.rule() == pickle.loads(pickle.dumps(rule))
    np.testing.assert_array_equal(rule.predict(P[LABELS[::-1]]), flagged)
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


def test_equal_thresholds_are_still_each_labels_own():
    report = Report(Y, y_score=P, threshold=[0.5] * 3, by=np.arange(600) % 2)
    pd.testing.assert_frame_equal(report.metrics(), Report(Y, y_score=P).metrics())
    assert report.threshold.tolist() == [0.5] * 3
    assert len(report.breakdown())


def test_setting_the_threshold_or_the_goal_goes_to_and_from_a_slider():
    report = Report(Y, y_score=P)
    before, widget = report.to_dict(), report.widget
    report.goal = GOAL
    assert not widget.is_open
    assert report.goal == pickle.loads(pickle.dumps(report)).goal == report.rule().goal == GOAL
    assert "Each label has its own threshold, each at its best F1." in searchable(report.to_html())
    assert "These thresholds are tuned to these rows" in str(report)
    assert report.threshold_curve([0.5])["f1_micro"][0] == before["metrics"]["f1_micro"]["value"]
    assert report.plot()
    report.threshold = PER_LABEL
    assert report.goal is None
    assert "tuned" not in str(report)
    report.threshold = 0.5
    assert report.to_dict() == before


def test_other_goals_hold_for_each_label_and_one_with_no_true_rows_is_left_alone():
    report = Report(Y, y_score=P, goal={"min_recall": 0.9, "per_label": True})
    alone = [Report(Y[label], y_score=P[label]).best_threshold(min_recall=0.9) for label in LABELS]
    assert report.threshold.tolist() == alone
    absent = Report(Y.assign(boat=False), y_score=P)
    assert absent.best_threshold("f1", per_label=True)["boat"] == 0.5
    both = compare({"one": Report(Y, y_score=P), "own": Report(Y, y_score=P, threshold=PER_LABEL)})
    assert both.to_dict()["models"]["own"]["threshold"] == list(PER_LABEL)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Report(Y, y_score=P, threshold=PER_LABEL[:2]), "one number for each of 3 labels"),
        (
            lambda: Report(Y, y_score=P, threshold=PER_LABEL.rename({"sky": "sea"})),
            "Name each label",
        ),
        (lambda: Report(Y, Y, threshold=PER_LABEL), "threshold needs scores"),
        (lambda: Report(Y, y_score=P, threshold=PER_LABEL, goal=GOAL), "threshold and goal cannot"),
        (lambda: Report(Y["sky"], y_score=P["sky"], goal=GOAL), "per_label is for a multilabel"),
        (lambda: compare(dict.fromkeys("ab", Report(Y, y_score=P)), goal=GOAL), "Give each report"),
        (
            lambda: Report(Y, y_score=1 - P).best_threshold(min_precision=0.9, per_label=True),
            "For the label '.+': min_precision=0.9 is out of reach",
        ),
    ],
)
def test_what_cannot_work_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize("metric", ["recall", "f1"])
def test_an_average_over_labels_is_pursued_as_each_labels_own_metric(metric):
    report = kinds.multilabel()
    expected = report.best_threshold(metric, per_label=True)
    for average in ("macro", "weighted"):
        assert report.best_threshold(f"{metric}_{average}", per_label=True).equals(expected)
    report.goal = {"maximize": "accuracy", "per_label": True}
    assert "each at its best accuracy" in repr(report)


def test_percentages_as_the_thresholds_of_labels_get_a_warning():
    with pytest.warns(UserWarning, match="For 50%, pass 0.5"):
        kinds.multilabel().rule([50, 30, 20, 10])
