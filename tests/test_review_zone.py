"""A review zone as its user meets it: its members, its rule, its gate and its refusals."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from accviz import DecisionRule, InputError, Report, ReviewZone
from accviz._findings.zone import ZoneAssessor
from tests import kinds
from tests.pages import page_data, searchable

SAMPLES = Path(__file__).parent / "samples"
Y, P = kinds.binary_rows(2000)
NEW_Y, NEW_P = kinds.binary_rows(2000, seed=1)
PRICES = {"fn": 20, "fp": 5, "review": 1}
MINIMUMS = {"min_recall": 0.9, "min_precision": 0.6}


@pytest.fixture(scope="module")
def report():
    return Report(Y, y_score=P)


def severities(judged):
    return {finding.code: finding.severity for finding in judged.findings()}


def test_with_no_argument_it_reviews_the_low_confidence_slice():
    report = Report(Y, y_score=P.round(2), threshold=0.3)
    report.low_confidence_share = 0.1
    reviewed = report.review_zone().rows("reviewed")
    assert set(reviewed.index) == set(report.rows(slice="low_confidence").index)
    assert "review_zone()" in str(report)
    assert report.threshold == 0.3


def test_its_rows_are_those_of_the_matrix_under_the_users_index():
    frame = pd.DataFrame({"y": np.where(Y, "bad", "good"), "p": P, "age": Y + 30})
    frame.index += 1000
    report = Report.from_frame(frame, y_true="y", y_score="p", features=["age"], pos_label="bad")
    zone = report.review_zone(0.2, 0.6)
    for decision, counts in zone.confusion_matrix().items():
        rows = zone.rows(decision)
        assert rows["y_true"].value_counts().to_dict() == counts.to_dict()
        assert rows["y_score"].equals(frame["p"][rows.index])
        assert list(rows) == ["y_true", "y_score", "age"]
    assert zone.confusion_matrix().loc["bad", "flagged"] == ((P >= 0.6) & (Y == 1)).sum()


def test_setting_the_thresholds_moves_every_figure_and_keeps_the_goal(report):
    zone = report.review_zone(**MINIMUMS)
    assert "goal-missed" not in severities(zone)
    zone.thresholds = np.array([0.4, np.inf])
    assert zone.thresholds == (0.4, math.inf)
    assert zone.confusion_matrix()["reviewed"].sum() == (P >= 0.4).sum()
    assert severities(zone)["goal-missed"] == "warning"
    assert json.loads(json.dumps(zone.to_dict(), allow_nan=False))["thresholds"] == [0.4, None]


def test_a_dear_review_gives_the_best_single_threshold(report):
    low, high = report.review_zone(cost=PRICES | {"review": 50}).thresholds
    assert low == high == report.best_threshold(cost={"fn": 20, "fp": 5})


def test_the_verdict_says_what_it_assumes_of_the_reviewer_and_what_the_reviews_are_worth(report):
    verdict = report.review_zone(cost=PRICES, reviewer_accuracy=0.9).to_dict()["verdict"]
    assert "right 90% of the time" in verdict
    assert "the best single threshold saves" in verdict
    assert "always right" in report.review_zone(cost=PRICES).to_dict()["verdict"]


@pytest.mark.parametrize("thresholds", [(0, math.inf), (0, 0), (1, 1)])
def test_a_zone_that_needs_no_model_is_a_warning(report, thresholds):
    assert not report.review_zone(*thresholds).check("no warnings")


@pytest.mark.parametrize(
    ("thresholds", "words"),
    [((0.9, 0.95), "are missed"), ((0.001, 0.01), "are flagged with no review")],
)
def test_a_zone_that_loses_a_class_does_not_pass_for_having_no_warnings(report, thresholds, words):
    zone = report.review_zone(*thresholds)
    (warning,) = (finding for finding in zone.findings() if finding.severity == "warning")
    assert warning.code == "class-missed"
    assert words in warning.message
    assert warning.message in zone.to_dict()["verdict"]
    assert not zone.check("no warnings")


def test_a_gate_on_a_zone(report):
    zone = report.review_zone(**MINIMUMS, confidence_level=0.95)
    assert zone.check("recall >= 0.9", "precision >= 0.6", "review_rate < 70%", "no warnings")
    assert zone.check("review_rate < 5%").table["outcome"].tolist() == ["fail"]
    assert not report.review_zone(**MINIMUMS).check("recall >= 0.9")
    backwards = Report(Y, y_score=1 - P).review_zone(0.01, 0.02)
    assert backwards.check("recall >= 0.1").table["outcome"].tolist() == ["unsure"]
    with pytest.raises(InputError, match=r"cannot be checked.*'review': 1"):
        zone.check("saving > 0")
    with pytest.raises(InputError, match="needs a review zone"):
        report.check("review_rate < 5%")


def test_its_rule_decides_as_the_zone_counted(tmp_path):
    scores = P.astype(np.float32)
    zone = Report(np.where(Y, "bad", "ok"), y_score=scores, pos_label="bad").review_zone(0.1, 0.7)
    rule = DecisionRule.load(zone.rule().save(tmp_path / "rule.json"))
    assert (rule, rule.review_from, rule.threshold) == (zone.rule(), 0.1, 0.7)
    decided = pd.Series(rule.predict(scores, deferred="ask")).value_counts()
    assert decided[["ok", "ask", "bad"]].tolist() == zone.confusion_matrix().sum().tolist()
    assert rule.predict([0.09, 0.1, 0.7]).tolist() == ["ok", None, "bad"]
    with pytest.raises(InputError, match="deferred is 'ok', which is a class"):
        rule.predict(scores, deferred="ok")
    with pytest.raises(InputError, match="wrap cannot send a row to a person"):
        rule.wrap(LogisticRegression().fit(P[:, None], Y))


def test_the_sample_of_format_3_decides_as_it_did_and_is_what_is_saved(tmp_path):
    sample = SAMPLES / "rule_3_zone.json"
    rule = DecisionRule.load(sample)
    assert (json.loads(sample.read_text())["threshold"], rule.threshold) == (None, math.inf)
    assert rule.predict([0.19, 0.2, 1.0], deferred=-1).tolist() == [0, -1, -1]
    assert rule.save(tmp_path / "again.json").read_text() == sample.read_text()
    assert ReviewZone.from_rule(sample, NEW_Y, NEW_P).thresholds == (0.2, math.inf)


@pytest.mark.parametrize(
    "changes",
    [
        {"prevalence": 2},
        {"review_from": "0.2"},
        {"review_from": None},
        {"threshold": 0.1},
        {"format": 2},
    ],
    ids=str,
)
def test_a_damaged_zone_is_refused(changes, tmp_path):
    record = json.loads((SAMPLES / "rule_3_zone.json").read_text()) | changes
    (path := tmp_path / "rule.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="is damaged"):
        DecisionRule.load(path)


def test_a_frozen_zone_keeps_its_thresholds_prices_and_reviewer(report):
    rule = report.review_zone(cost=PRICES, reviewer_accuracy=0.9).rule()
    frozen = ReviewZone.from_rule(rule, NEW_Y, NEW_P)
    by_hand = Report(NEW_Y, y_score=NEW_P).review_zone(
        rule.review_from, rule.threshold, cost=PRICES, reviewer_accuracy=0.9
    )
    pd.testing.assert_frame_equal(frozen.metrics(), by_hand.metrics())
    verdict = frozen.to_dict()["verdict"]
    assert "When the rule was chosen, it saved" in verdict
    assert "best single threshold" not in searchable(frozen.to_html())
    frozen.thresholds = 0.3, 0.4
    assert "not the rule’s zone" in frozen.to_dict()["verdict"]


def test_a_frozen_zone_that_misses_its_goal_is_a_warning_only_if_surely(report):
    rule = report.review_zone(**MINIMUMS).rule()
    found = (NEW_P[NEW_Y == 1] >= rule.review_from).mean()
    for minimum, severity in ((found + 0.01, "note"), (found + 0.05, "warning")):
        frozen = ReviewZone.from_rule(rule, NEW_Y, NEW_P, goal={"min_recall": minimum})
        assert severities(frozen)["goal-missed"] == severity
        assert frozen.thresholds == (rule.review_from, rule.threshold)


@pytest.mark.parametrize("goal", [{"min_recall": 0.95, "min_precision": 0.6}, {"cost": PRICES}])
def test_another_reviewer_is_judged_by_the_rules_own_goal(report, goal):
    rule = report.review_zone(**goal).rule()
    frozen = ReviewZone.from_rule(rule, NEW_Y, NEW_P, goal={"reviewer_accuracy": 0.3})
    assert frozen.to_dict()["goal"] == goal | {"reviewer_accuracy": 0.3}
    assert not frozen.check("no warnings")
    assert "it saved" not in str(frozen)


def severity(zone):
    return ZoneAssessor(zone._view.zone).verdict.severity


def test_a_frozen_zone_is_green_only_at_the_rule_and_on_other_rows(report):
    rule = report.review_zone(cost=PRICES).rule()
    frozen = ReviewZone.from_rule(rule, NEW_Y, NEW_P)
    assert severity(frozen) == "good"
    frozen.thresholds = rule.review_from + 0.01, rule.threshold
    assert severity(frozen) == "note"
    assert severity(ReviewZone.from_rule(rule, Y, P)) == "warning"
    assert not ReviewZone.from_rule(rule, Y, P).check("no warnings")


def test_a_zone_is_not_green_where_one_threshold_saves_more_or_nearly_all_is_reviewed(report):
    assert severity(report.review_zone(0.05, 0.9, cost=PRICES)) == "good"
    assert severity(report.review_zone(0.05, 0.9, cost=PRICES | {"review": 3})) == "note"
    assert not report.review_zone(0.005, math.inf, **MINIMUMS).check("no warnings")


def test_only_a_promise_of_95_percent_on_these_rows_passes_a_check_by_itself(report, monkeypatch):
    def outcome(zone):
        return zone.check("recall >= 0.9").table["outcome"].item()

    # With one minimum the promise is one-sided, and the interval still reaches below it.
    zone = report.review_zone(min_recall=0.9, confidence_level=0.95)
    assert zone.metrics().loc["recall", "low"] < 0.9
    assert outcome(zone) == "pass"
    assert outcome(report.review_zone(min_recall=0.9, confidence_level=0.9)) == "unsure"
    assert outcome(ReviewZone.from_rule(zone.rule(), Y, P)) == "unsure"
    monkeypatch.setattr("accviz._findings.subgroups.skill_changed", lambda study: True)
    assert outcome(zone) == "unsure"


def test_a_zone_notes_its_own_tuning_and_a_model_that_is_too_good():
    def codes(zone):
        return [finding.code for finding in zone.findings()]

    few = Report(Y[:300], y_score=P[:300])
    assert "tuned-on-these-rows" in codes(few.review_zone(cost=PRICES))
    assert "tuned-on-these-rows" not in codes(few.review_zone(0.1, 0.7, cost=PRICES))
    assert "too-good" in codes(Report(Y, y_score=(Y + P) / 2).review_zone(cost=PRICES))


def test_a_precision_alone_that_is_out_of_reach_is_refused(report):
    with pytest.raises(InputError, match=r"min_precision=0.999 is out of reach.*add min_recall"):
        report.review_zone(min_precision=0.999, confidence_level=0.95)


def test_each_kind_of_rule_is_sent_to_its_own_class(report):
    with pytest.raises(InputError, match=r"ReviewZone\.from_rule"):
        Report.from_rule(report.review_zone().rule(), NEW_Y, NEW_P)
    with pytest.raises(InputError, match=r"Pass it to Report\.from_rule"):
        ReviewZone.from_rule(report.rule(), NEW_Y, NEW_P)


def test_a_lazy_frame_gives_the_same_counts(report):
    frame = pl.DataFrame({"y": Y, "p": P}).lazy()
    zone = Report.from_frame(frame, y_true="y", y_score="p").review_zone(cost=PRICES)
    assert zone.confusion_matrix().equals(report.review_zone(*zone.thresholds).confusion_matrix())
    assert zone.to_html()


@pytest.mark.parametrize(
    "options",
    [{"sample_weight": 1 + P}, {"prevalence": 0.05}, {"groups": np.arange(2000) // 5}],
    ids=["weights", "prevalence", "groups"],
)
def test_every_output_and_a_pickle_hold_the_same_zone(options):
    prices = PRICES | {"fn": np.linspace(10, 90, 2000)}
    zone = Report(Y, y_score=P, **options).review_zone(cost=prices, reviewer_accuracy=0.95)
    assert pickle.loads(pickle.dumps(zone)).to_dict() == zone.to_dict()
    assert page_data(zone.to_html())["threshold"] == zone.thresholds[0]
    assert "Reviewed" in zone.to_markdown()
    lines = {line.get_gid(): line for ax in zone.plot().axes for line in ax.lines}
    assert lines["precision_now"].get_xdata()[0] == lines["high"].get_xdata()[0]
    assert lines["recall_now"].get_xdata()[0] == lines["threshold"].get_xdata()[0]


def test_no_output_holds_a_row_or_its_price(tmp_path):
    amounts = np.random.default_rng(0).uniform(1000, 9000, 2000).round(2)
    amounts[top := np.argmax(P * Y)] = 73519.37
    features = pd.DataFrame({"name": ["Ann Vogel"] * 2000, "amount": amounts})
    prices = {"fn": "amount", "fp": 900, "review": 200}
    zone = Report(Y, y_score=P, features=features).review_zone(cost=prices)
    html, rule = zone.to_html(), zone.rule().save(tmp_path / "rule.json").read_text()
    text = searchable(html) + str(zone) + json.dumps(zone.to_dict()) + rule
    assert [secret for secret in ("Vogel", "73519", repr(float(P[top]))) if secret in text] == []
    part = page_data(html)["precomputed"]
    saving = part["static"]["sections"][0]["block"]["figures"][0]["value"]
    assert [part["per_stop"][saving[side] - 1]["places"] < -1 for side in saving] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"low": 0.7, "high": 0.3}, "low is 0.7, which is above high, 0.3"),
        ({"low": 0.3}, "high is missing, and low is given.*math.inf"),
        ({"low": math.nan, "high": 0.3}, "low is nan"),
        ({"cost": {"fn": 20, "fp": 5}}, "needs the price of a miss, of a false alarm and of a rev"),
        ({"cost": PRICES, "min_recall": 0.9}, "minimums or prices"),
        ({"cost": PRICES, "confidence_level": 0.9}, "applies only to a goal with a minimum"),
        ({"min_recall": 95}, "For 95%, pass 0.95"),
        ({"cost": PRICES, "reviewer_accuracy": 90}, "reviewer_accuracy is 90"),
        ({"min_recall": 0.999, "confidence_level": 0.99}, "can guarantee is 0.98"),
    ],
)
def test_bad_arguments_are_refused(report, arguments, message):
    with pytest.raises(InputError, match=message):
        report.review_zone(**arguments)


def test_a_zone_needs_binary_scores_of_a_known_class():
    with pytest.raises(InputError, match="review_zone needs scores"):
        Report(Y, Y).review_zone()
    with pytest.raises(InputError, match=r"needs two classes.*one_vs_rest"):
        (classes := kinds.multiclass(3, 200)).review_zone()
    assert classes.one_vs_rest(1).review_zone(0.2, 0.8).thresholds == (0.2, 0.8)
    guessed = Report(np.where(Y, "fraud", "ok"), y_score=np.column_stack([P, 1 - P]))
    with pytest.raises(InputError, match="review_zone needs a report built with pos_label"):
        guessed.review_zone(0.2, 0.8)
    with pytest.warns(UserWarning, match="above every probability"):
        Report(Y, y_score=P).review_zone(35, 65)
