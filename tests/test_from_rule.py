"""A frozen rule is judged on new rows as it decides them, and nothing is tuned again."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.datasets import make_classification
from sklearn.svm import LinearSVC

from accviz import DecisionRule, InputError, Report
from accviz._findings import verdict
from tests import kinds
from tests.pages import page_data, searchable
from tests.populations import Population

SAMPLES = Path(__file__).parent / "samples"
Y, P = kinds.binary_rows(2000)
NEW_Y, NEW_P = kinds.binary_rows(1500, seed=1)
AMOUNTS, NEW_AMOUNTS = np.linspace(10, 90, 2000), np.linspace(10, 90, 1500)
NAMES = np.array(["ok", "fraud"])
Y3, P3 = kinds.multiclass_rows(3, 600)
MARKS, MARK_SCORES = kinds.multilabel_rows()


def confirmed(goal, **options):
    return Report.from_rule(Report(Y, y_score=P, goal=goal).rule(), NEW_Y, NEW_P, **options)


def verdict_of(report):
    return verdict(report._view.sweep())


def severities(report):
    return {finding.code: finding.severity for finding in report.findings()}


def margins_of_the_first_class():
    X, y = make_classification(400, random_state=0)
    model = LinearSVC().fit(X, y)
    rule = Report.from_estimator(model, X, y, pos_label=0).rule(0.2)
    return rule, y[:300], model.decision_function(X[:300]), {}


def named_columns_in_another_order():
    scores = pd.DataFrame({"fraud": P, "ok": 1 - P})
    rule = Report(NAMES[Y], y_score=scores, pos_label="fraud").rule(0.3)
    return rule, NAMES[NEW_Y], pd.DataFrame({"ok": 1 - NEW_P, "fraud": NEW_P}), {}


def unnamed_columns_in_the_rules_order():
    names = np.array(["c", "a", "b"])
    rule = Report(names[Y3], y_score=pd.DataFrame(P3, columns=names), classes=["a", "b", "c"])
    return rule.rule(0.6), names[Y3][:300], P3[:300], {}


def two_classes_with_a_floor():
    rule = Report(Y, P > 0.5, confidence=P).rule(0.6)
    return rule, NEW_Y, NEW_P > 0.5, {"confidence": np.maximum(NEW_P, 1 - NEW_P)}


CASES = {
    "margins of the first class": margins_of_the_first_class,
    "named columns in another order": named_columns_in_another_order,
    "unnamed columns in the rule's order": unnamed_columns_in_the_rules_order,
    "two classes with a floor": two_classes_with_a_floor,
    "logits": lambda: (
        Report(Y, y_score=logit(P), score_kind="logit").rule(0.3), NEW_Y, logit(NEW_P), {}
    ),
    "half precision": lambda: (
        Report(Y, y_score=P.astype(np.float16)).rule(0.3), [0, 1, 1], [0.2999, 0.29995, 0.4], {}
    ),
    "margins that look like probabilities": lambda: (
        Report(Y, y_score=logit(P)).rule(0.2), NEW_Y, NEW_P, {}
    ),
    "labels with a confidence": lambda: (
        Report(Y3, y_score=P3).rule(0.6), Y3[:99], P3[:99].argmax(1), {"confidence": P3[:99].max(1)}
    ),
    "one threshold for all labels": lambda: (
        Report(MARKS, y_score=MARK_SCORES).rule(0.3), MARKS[:200], MARK_SCORES[:200], {}
    ),
    "one threshold per label label": lambda: (
        Report(MARKS, y_score=MARK_SCORES, goal={"min_recall": 0.9, "per_label": True}).rule(),
        MARKS[:200], pd.DataFrame(MARK_SCORES[:200]), {},
    ),
}  # fmt: skip


def assert_counts_as_it_predicts(rule, y, scores, **options):
    report = Report.from_rule(rule, y, scores, **options)
    predicted = rule.predict(scores, **options)
    rows = report.rows()
    if rule.task == "multilabel":
        flagged = report.confusion_matrix()[["fp", "tp"]].sum(axis=1)
        assert flagged.tolist() == predicted.sum(axis=0).tolist()
    else:
        assert rows["y_pred"].to_dict() == pd.Series(predicted).dropna().to_dict()
    assert replace(report.rule(), metrics=rule.metrics) == rule
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    assert "frozen rule" in searchable(report.to_html())


@pytest.mark.parametrize("case", CASES)
def test_the_report_counts_what_the_rule_predicts(case):
    rule, y, scores, options = CASES[case]()
    assert_counts_as_it_predicts(rule, y, scores, **options)


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("rule_[12]_*.json")), ids=lambda p: p.stem)
def test_a_rule_of_an_earlier_format_is_confirmed(sample):
    rule = DecisionRule.load(sample)
    rng, k = np.random.default_rng(0), len(rule.classes)
    y, scores = rng.choice(rule.classes, 80), rng.dirichlet(np.ones(k), 80)
    if rule.task == "multilabel":
        y = rng.random((80, k)) < scores
    assert_counts_as_it_predicts(rule, y, logit(scores) if rule.score_kind == "logit" else scores)


def test_the_verdict_sets_what_was_recorded_beside_what_happened():
    rule = Report(Y, y_score=P, goal={"min_recall": 0.8}).rule()
    report = Report.from_rule(rule, NEW_Y, NEW_P)
    recall = (NEW_P[NEW_Y == 1] >= rule.threshold).mean()
    assert (report.threshold, report.goal) == (rule.threshold, {"min_recall": 0.8})
    assert f"recall was {rule.metrics['recall']:.1%} (here {recall:.1%})" in str(report)
    assert report.to_dict()["rule"]["metrics"]["recall"] == rule.metrics["recall"]


def test_a_recorded_saving_is_scaled_to_these_rows_and_left_out_at_other_prices():
    rule = Report(Y, y_score=P, goal={"cost": {"fn": 10, "fp": 3}}).rule()
    html = Report.from_rule(rule, NEW_Y, NEW_P).to_html()
    recorded = page_data(html)["on_release"]["static"]["goal"]["recorded"]
    assert recorded == pytest.approx(rule.metrics["saving"] * 1500 / 2000, abs=0.1)
    other = Report.from_rule(rule, NEW_Y, NEW_P, goal={"cost": {"fn": 99, "fp": 3}})
    assert "it saved" not in str(other)
    assert "it saved" not in str(Report.from_rule(rule, NEW_Y, NEW_P, prevalence=0.1))
    assert other.threshold == rule.threshold


@pytest.mark.parametrize(
    ("shortfall", "severity"), [(-0.01, None), (0.01, "note"), (0.1, "warning")]
)
def test_a_missed_goal_is_a_warning_only_where_the_whole_interval_misses(shortfall, severity):
    rule = Report(Y, y_score=P).rule(0.3)
    values = Report.from_rule(rule, NEW_Y, NEW_P).metrics()["value"]
    for goal in (
        {"min_recall": values["recall"] + shortfall},
        {"max_flagged": values["flag_rate"] - shortfall},
    ):
        report = Report.from_rule(rule, NEW_Y, NEW_P, goal=goal)
        assert severities(report).get("goal-missed") == severity
        assert bool(report.check("no warnings")) == (severity != "warning")


def test_a_rule_brings_the_prevalence_that_it_was_chosen_for(tmp_path):
    report = Report(Y, y_score=P, prevalence=0.02, goal={"min_recall": 0.8})
    path = report.rule().save(tmp_path / "rule.json")
    for options, prevalence in (
        ({}, 0.02),
        ({"prevalence": 0.1}, 0.1),
        ({"prevalence": None}, None),
    ):
        by_hand = Report(NEW_Y, y_score=NEW_P, prevalence=prevalence, threshold=report.threshold)
        precision = Report.from_rule(path, NEW_Y, NEW_P, **options).metrics()["value"]["precision"]
        assert precision == by_hand.metrics()["value"]["precision"]


def test_coarse_scores_on_other_rows_are_not_taken_for_the_same_rows():
    y, answers = np.repeat([0, 1], 50), np.repeat([0.0, 1.0, 0.0, 1.0], [40, 10, 10, 40])
    rule = Report(y, y_score=answers).rule()
    assert "same-rows" not in severities(Report.from_rule(rule, y[::-1], answers[::-1]))


def test_a_verdict_is_green_only_at_the_rule_and_on_other_rows():
    rule = Report(Y, y_score=P, goal={"min_recall": 0.6}).rule(0.2)
    report = Report.from_rule(rule, NEW_Y, NEW_P)
    assert verdict_of(report).severity == "good"
    report.threshold = 0.19
    assert verdict_of(report).severity == "note"
    assert verdict_of(Report.from_rule(rule, Y, P)).severity == "warning"


@pytest.mark.parametrize(
    ("goal", "shift", "words"),
    [
        ({"min_recall": 0.9}, 15, "every row is flagged"),
        ({"min_recall": 0.9}, 3.5, "right for only"),
        ({"max_flagged": 0.2}, -15, "no row is flagged"),
    ],
)
def test_a_goal_that_drifted_scores_meet_by_losing_a_class_is_a_warning(goal, shift, words):
    rule = Report(Y, y_score=P, goal=goal).rule()
    report = Report.from_rule(rule, NEW_Y, expit(logit(NEW_P) + shift))
    assert (verdict_of(report).severity, words in verdict_of(report).message) == ("warning", True)
    assert not report.check("no warnings")


def test_a_number_of_flagged_rows_is_judged_as_the_share_that_it_was():
    rule = Report(Y, y_score=P, goal={"max_flagged": 200}).rule()
    report = Report.from_rule(rule, NEW_Y[:150], np.sqrt(NEW_P[:150]))
    assert report.goal == {"max_flagged": 0.1}
    assert severities(report)["goal-missed"] == "warning"


@pytest.mark.parametrize(("power", "severity"), [(0.5, None), (1.02, "note"), (2, "warning")])
def test_a_minimum_for_each_label_is_judged_on_each(power, severity):
    goal = {"min_recall": 0.9, "per_label": True}
    rule = Report(MARKS, y_score=MARK_SCORES, goal=goal).rule()
    report = Report.from_rule(rule, MARKS[1:], MARK_SCORES[1:] ** power)
    assert severities(report).get("goal-missed") == severity
    assert ("meets the goal" if severity is None else "misses the goal") in str(report)
    assert "the goal" in searchable(report.to_html())


def test_reversed_scores_get_a_cure_that_a_rule_allows():
    report = Report.from_rule(Report(Y, y_score=P).rule(), NEW_Y, 1 - NEW_P)
    assert report.findings()[0].message.endswith("Pass the scores of “1”, as for the rule.")


def test_a_rule_that_surely_loses_money_does_not_pass_for_having_no_warnings():
    report = confirmed({"cost": {"fn": 50, "fp": 1}})
    report.goal = {"cost": {"fn": 1, "fp": 1}}
    assert "The rule loses about" in report.to_dict()["verdict"]
    assert not report.check("no warnings")


@pytest.mark.parametrize("goal", [None, {"cost": {"fn": 10, "fp": 1}}, {"maximize": "f1"}], ids=str)
def test_no_output_recommends_another_threshold(goal):
    rule = Report(Y, y_score=P, goal=goal, threshold=0.9).rule()
    report = Report.from_rule(rule, NEW_Y, NEW_P)
    data = page_data(report.to_html())
    choices = data["precomputed"]["static"]["goals"]
    assert (choices["optima"], choices["minimums"], "costs" in choices) == ([], [], False)
    assert "threshold" not in data["on_release"]["static"].get("goal", {})
    remarks = str(report) + str(data["precomputed"]["per_stop"] + data["on_release"]["per_stop"])
    assert [x for x in (": at 0.", "best threshold", "tuned to") if x in remarks] == []
    assert ": at 0." in str(Report(NEW_Y, y_score=NEW_P, threshold=0.9))


def test_a_new_goal_moves_nothing_and_a_moved_slider_is_said_to_have_left_the_rule():
    report = confirmed({"min_recall": 0.8})
    frozen, _ = report.threshold, report.to_html()
    report.goal = {"cost": {"fn": 10, "fp": 1}}
    assert report.threshold == frozen
    assert "against flagging" in searchable(report.to_html()).partition('"verdict"')[2]
    report.threshold = 0.05
    assert f"This is not the rule’s threshold, which is {frozen}." in report.to_dict()["verdict"]


def test_the_intervals_need_no_allowance_unless_the_rows_are_those_that_chose_the_rule():
    chosen = Report(Y, y_score=P, goal={"maximize": "f1"})
    again = Report.from_rule(chosen.rule(), Y, P)
    pd.testing.assert_frame_equal(again.metrics(), chosen.metrics())
    assert severities(again)["same-rows"] == "warning"
    assert not Report.from_rule(chosen.rule(), Y, P.round(4)).check("no warnings")
    # Other scores, which rank the rows alike, and so have the same best threshold by chance.
    new = Report.from_rule(chosen.rule(), Y, P - 0.1 * (P - chosen.threshold))
    assert "same-rows" not in severities(new)
    assert new.metrics().loc["f1", "low"] > chosen.metrics().loc["f1", "low"]


def test_a_promise_gives_no_pass_after_from_rule():
    goal, y, scores = {"min_recall": 0.8, "confidence_level": 0.95}, Y[:500], P[:500]
    chosen = Report(y, y_score=scores, goal=goal)
    assert "as guaranteed" in str(chosen.check("recall >= 0.8"))
    frozen = Report.from_rule(chosen.rule(), y, scores)
    assert not frozen.check("recall >= 0.8")
    assert not frozen.one_vs_rest(1).check("recall >= 0.8")


def test_a_named_price_is_found_in_the_features_and_an_array_is_asked_for():
    goal, features = {"cost": {"fn": "amount", "fp": 5}}, pd.DataFrame({"amount": NEW_AMOUNTS})
    named = Report(Y, y_score=P, features=pd.DataFrame({"amount": AMOUNTS}), goal=goal).rule()
    array = Report(Y, y_score=P, goal={"cost": {"fn": AMOUNTS, "fp": 5}}).rule()
    flagged = named.threshold <= NEW_P
    cost = NEW_AMOUNTS @ (NEW_Y & ~flagged) + 5 * (flagged & (NEW_Y == 0)).sum()
    for rule, options in (
        (named, {"features": features}),
        (named, {"goal": {"cost": {"fn": NEW_AMOUNTS}}}),
        (array, {"goal": {"cost": {"fn": NEW_AMOUNTS, "fp": 5}}}),
    ):
        report = Report.from_rule(rule, NEW_Y, NEW_P, **options)
        assert report.metrics().loc["cost", "value"] == pytest.approx(cost)
        assert "it saved" in str(report)
    with pytest.raises(
        InputError, match=r"column 'amount', which these rows do not have.*features="
    ):
        Report.from_rule(named, NEW_Y, NEW_P)
    with pytest.raises(InputError, match=r"price of 'fn' for each row.*goal="):
        Report.from_rule(array, NEW_Y, NEW_P)


def test_gaps_indexes_and_new_classes_are_met_as_in_any_report():
    rule, gappy = Report(Y3, y_score=P3).rule(0.5), P3.copy()
    gappy[:7] = np.nan
    with pytest.raises(InputError, match="y_score is missing"):
        Report.from_rule(rule, Y3, gappy)
    assert "7 of 600 rows" in str(Report.from_rule(rule, Y3, gappy, missing="drop"))
    shuffled = pd.Series(Y3).sample(frac=1, random_state=0)
    assert "index-mismatch" in severities(Report.from_rule(rule, shuffled, pd.DataFrame(P3)))
    with_another = Report.from_rule(rule, np.append(Y3[1:], 7), P3)
    assert with_another.classification_report().index.tolist() == [0, 1, 2, 7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": 0.2}, "threshold comes from the rule"),
        ({"pos_label": 0}, "pos_label is set by the rule, which has a different value"),
        ({"score_kind": "margin"}, "score_kind is set by the rule"),
        (
            {"y_true": NAMES[NEW_Y]},
            "y_true contains 'fraud', 'ok', but the rule's classes are 0, 1",
        ),
        ({"y_score": logit(NEW_P)}, "y_score runs from .* chosen on probabilities"),
        ({"rule": NEW_Y}, "rule is a ndarray"),
    ],
)
def test_what_contradicts_the_rule_is_refused(arguments, message):
    usual = {"rule": Report(Y, y_score=P).rule(), "y_true": NEW_Y, "y_score": NEW_P}
    with pytest.raises(InputError, match=message):
        Report.from_rule(**usual | arguments)


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize("population", [Population(n_groups=600), Population(size=6, alike=0.5)])
def test_a_rule_that_just_meets_its_goal_seldom_gets_the_warning(population):
    rule = population.census.rule(0.2)
    rates = []
    for minimum in (rule.metrics["recall"], rule.metrics["recall"] + 0.12):
        rng, found = np.random.default_rng(0), []
        for _ in range(400):
            report = Report.from_rule(rule, **population.draw(rng), goal={"min_recall": minimum})
            found.append(severities(report))
        rates.append(np.mean([codes.get("goal-missed") == "warning" for codes in found]))
        assert not any("same-rows" in codes for codes in found)
    print(rates)
    assert rates[0] <= 0.04
    assert rates[1] >= 0.9


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize("n_labels", [3, 30])
def test_labels_that_each_just_meet_their_minimum_seldom_get_the_warning(n_labels):
    rng = np.random.default_rng(0)

    def sample(fall=0):
        marks = rng.random((600, n_labels)) < np.geomspace(0.5, 0.05, n_labels)
        return marks, rng.normal(marks * (2 - fall * (np.arange(n_labels) == 0)))

    marks, scores = sample()
    thresholds = [2 - stats.norm.ppf(0.8)] * n_labels  # each label's recall is then 80%
    rule = Report(marks, y_score=scores, threshold=thresholds).rule()
    goal = {"min_recall": 0.8, "per_label": True}

    def warning_rate(n_samples, fall):
        reports = (Report.from_rule(rule, *sample(fall), goal=goal) for _ in range(n_samples))
        return np.mean([severities(report).get("goal-missed") == "warning" for report in reports])

    by_chance, of_a_fall = warning_rate(400, 0), warning_rate(50, 0.6)
    print(by_chance, of_a_fall)
    assert by_chance <= 0.05
    assert of_a_fall >= 0.9
