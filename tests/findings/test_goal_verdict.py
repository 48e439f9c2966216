"""A report with a goal judges that goal, keeps it, and says when it was tuned to these rows."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import RepeatedKFold

from accviz import DecisionRule, InputError, Report
from accviz._analyses.thresholds.goals import choose_goal
from accviz._analyses.thresholds.tuning import assign_folds, out_of_fold
from tests import kinds
from tests.populations import Population

RARE = Population((0.95, 0.05), separation=1, n_groups=8000)
ROWS = RARE.draw(np.random.default_rng(0))
COST, RECALL, F1 = {"cost": {"fn": 10, "fp": 1}}, {"min_recall": 0.8}, {"maximize": "f1"}


def severities(report):
    return {finding.code: finding.severity for finding in report.findings()}


@pytest.mark.parametrize("goal", [COST, RECALL, F1, RECALL | {"confidence_level": 0.9}], ids=str)
def test_a_goal_moves_the_slider_and_stays_when_it_moves_on(goal, tmp_path):
    report = Report(**ROWS)
    report.goal = goal
    assert report.threshold == report.best_threshold(**goal) == Report(**ROWS, goal=goal).threshold
    report.threshold = 0.3
    report.goal.clear()  # a copy
    for version in (report, copy.copy(report), pickle.loads(pickle.dumps(report))):
        assert (version.goal, version.threshold) == (goal, 0.3)
    assert json.loads(json.dumps(report.to_dict()))["goal"] == goal
    assert DecisionRule.load(report.rule().save(tmp_path / "rule.json")).goal == goal
    report.goal = None
    assert (report.goal, report.threshold) == (None, 0.3)
    assert "goal" not in report.rule().save(tmp_path / "rule.json").read_text()


def test_a_cost_gets_a_verdict_on_the_cost_and_no_finding_argues_with_it():
    report = Report(**ROWS, goal=COST)
    (_, alarms), (misses, hits) = confusion_matrix(
        ROWS["y_true"], ROWS["y_score"] >= report.threshold
    )
    verdict = report.to_dict()["verdict"]
    assert f"rows cost {10 * misses + alarms:,}, against {10 * (misses + hits):,}," in verdict
    assert "against flagging nothing." in verdict
    assert "The scores rank well" in verdict
    assert "warning" not in severities(report).values()
    report.threshold = 0.5
    assert severities(report)["no-better-than-baseline"] == "note"
    assert severities(report)["imbalance-hides-errors"] == "note"
    assert not [finding for finding in report.findings() if "threshold" in finding.message]


def test_scores_that_do_not_rank_keep_their_warning_under_a_goal():
    noise = np.random.default_rng(1).random(8000)
    report = Report(ROWS["y_true"], y_score=noise, goal=RECALL)
    assert severities(report)["no-better-than-baseline"] == "warning"
    assert "do not clearly tell the classes apart" in report.to_dict()["verdict"]


def test_an_input_warning_comes_before_the_goal():
    report = Report(ROWS["y_true"], y_score=1 - ROWS["y_score"], goal=RECALL)
    assert "point the wrong way" in repr(report)


def test_a_given_threshold_wins_and_the_goal_is_judged_there_even_out_of_reach():
    scores = {"y_true": [1, 0, 1, 0], "y_score": [0.2, 0.4, 0.6, 0.8]}
    report = Report(**scores, threshold=0.5, goal={"min_precision": 0.9})
    assert report.threshold == 0.5
    assert report.findings()[0].code == "goal-missed"
    assert "precision is 50%, and at least 90% is wanted" in repr(report)
    assert pickle.loads(pickle.dumps(report)).to_html()


def test_a_goal_that_is_barely_missed_does_not_read_as_met():
    report = Report(
        [1, 1, 0], y_score=[0.9, 0.1, 0.2], counts=[7999, 2001, 5000], threshold=0.5, goal=RECALL
    )
    assert "recall is 79.99%, and at least 80% is wanted" in repr(report)


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("f1", "such as {'maximize': 'f1'}"),
        ({"recall": 0.8}, "Did you mean 'min_recall'"),
        ({"min_recall": 80}, "For 80%, pass 0.8"),
        (RECALL | F1, "one goal"),
        ({"min_precision": 1, "confidence_level": 0.95}, "cannot guarantee"),
    ],
)
def test_a_bad_goal_is_refused_and_changes_nothing(goal, words):
    report = Report(**ROWS, goal=RECALL)
    before = report.threshold
    with pytest.raises(InputError, match=words):
        report.goal = goal
    assert (report.goal, report.threshold) == (RECALL, before)


def test_a_goal_needs_scores_that_give_the_predictions():
    with pytest.raises(InputError, match="goal needs scores"):
        Report([0, 1], [0, 1], goal=RECALL)
    with pytest.raises(InputError, match="Build it with threshold="):
        Report(**ROWS, y_pred=ROWS["y_true"], goal=RECALL)
    assert Report(**ROWS, y_pred=ROWS["y_true"], goal=RECALL, threshold=0.5).goal == RECALL


def test_a_lower_threshold_keeps_a_guarantee_of_recall_and_no_flagged_row_is_put_in_words():
    report = Report(**ROWS, goal=RECALL | {"confidence_level": 0.95})
    report.threshold *= 0.999
    assert "holds on new data from the same source" in report.to_dict()["verdict"]
    for goal in ({"min_precision": 0.1}, {"maximize": "precision"}):
        assert "no row here counts towards precision" in repr(
            Report(**ROWS, goal=goal, threshold=1)
        )


def test_the_note_on_tuning_ignores_the_names_of_classes_and_groups():
    def note(true, **options):
        report = Report(true, y_score=ROWS["y_score"][:600], goal=F1, **options)
        (message,) = (
            finding.message for finding in report.findings() if finding.code.startswith("tuned")
        )
        return message

    true, groups = ROWS["y_true"][:600], np.arange(600) % 50
    assert note(true) == note(np.array(["ok", "fraud"])[true], pos_label="fraud")
    assert note(true, groups=groups) == note(true, groups=groups.astype(str))


def test_the_tests_of_one_row_stay_in_one_fold():
    rows = Population(n_groups=100).draw(np.random.default_rng(0))
    arguments = LogisticRegression(), rows["y_score"][:, None], rows["y_true"]
    report = Report.from_cv(*arguments, cv=RepeatedKFold(n_repeats=3))
    dataset = report._view.study.dataset
    rows, _, fold = assign_folds(dataset, [])
    by_case = pd.Series(fold).groupby(dataset.rows.index[rows])
    assert by_case.agg(["nunique", "size"]).eq([1, 3]).all(axis=None)


def test_every_task_and_constructor_takes_a_goal():
    y, scores = kinds.multiclass_rows(4, 2000)
    assert "coverage" in Report(y, y_score=scores, goal={"min_accuracy": 0.9}).to_dict()["verdict"]
    y, scores = kinds.multilabel_rows()
    assert "best micro F1" in repr(Report(y, y_score=scores, goal={}))
    frame = pd.DataFrame({"y": ROWS["y_true"], "p": ROWS["y_score"]})
    assert Report.from_frame(frame, y_true="y", y_score="p", goal=F1).goal == F1


@pytest.mark.lengthy
def test_cross_validation_takes_back_most_of_what_tuning_on_400_rows_adds():
    population, figures, noted = Population((0.9, 0.1), 1.2, n_groups=400), [], []
    for report in population.reports(150, goal=F1):
        study = report._view.study
        (held_out,) = out_of_fold(study, [choose_goal(study, F1)])
        true = population.census.threshold_curve(report.threshold)["f1"][0]
        figures.append([report.metrics().loc["f1", "value"], held_out["f1"], true])
        noted.append("tuned-on-these-rows" in severities(report))
        assert noted[-1] == (figures[-1][0] - figures[-1][1] >= 0.01 - 1e-12)
    in_sample, cross_validated, true = np.mean(figures, axis=0)
    print(
        f"\nF1 {in_sample:.3f}, {cross_validated:.3f}, truly {true:.3f}; noted {np.mean(noted):.0%}"
    )
    assert in_sample - true > 0.04
    assert abs(cross_validated - true) < (in_sample - true) / 2
    assert np.mean(noted) >= 0.8


def test_plenty_of_rows_or_a_guarantee_get_no_note_on_tuning():
    for report in Population(n_groups=30_000).reports(3, goal=F1):
        assert "tuned-on-these-rows" not in severities(report)
    for report in Population(n_groups=150).reports(5, goal=RECALL | {"confidence_level": 0.9}):
        assert "tuned-on-these-rows" not in severities(report)


def test_folds_ignore_the_order_of_rows_and_keep_clusters_whole():
    rows = Population((0.8, 0.2), 1, n_groups=10, size=30, alike=0.7).draw(np.random.default_rng(3))
    y, scores, groups = rows["y_true"], rows["y_score"], rows["groups"]

    def out_of_fold_f1(order, **options):
        report = Report(y[order], y_score=scores[order], **options)
        study = report._view.study
        return out_of_fold(study, [choose_goal(study, F1)])[0]["f1"]

    forwards, backwards = np.arange(300), np.arange(300)[::-1]
    assert out_of_fold_f1(forwards) == out_of_fold_f1(backwards)
    cuts = [
        Report(y[groups != g], y_score=scores[groups != g]).best_threshold("f1") for g in range(10)
    ]
    assert out_of_fold_f1(forwards, groups=groups) == pytest.approx(
        f1_score(y, scores >= np.take(cuts, groups))
    )
