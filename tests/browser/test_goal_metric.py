"""A goal's own metric has a headline figure and a line, and other rows' figures stand beside."""

import pytest
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression

from accviz import Report
from tests import kinds
from tests.browser.actions import drag
from tests.browser.reading import hook, remarks_of, shown_remarks, shown_threshold, type_into, value

Y, P = kinds.binary_rows()
COST = {"cost": {"fn": 10, "fp": 3}}


def assert_leads(page, report, name, title):
    report.threshold = shown_threshold(page)
    expect(page.locator(".tile .name").first).to_have_text(title)
    expected = report.metrics().loc[name, "value"]
    assert value(page, name.replace("_", "-")) == pytest.approx(expected, abs=1e-3)
    expect(page.locator(".legend").get_by_role("button", name=title, pressed=True)).to_be_visible()


@pytest.mark.parametrize(
    ("goal", "name", "title"),
    [
        (COST, "saving", "Saving"),
        ({"maximize": "f1"}, "f1", "F1"),
        ({"maximize": "mcc"}, "mcc", "Matthews correlation"),
        ({"min_specificity": 0.9}, "specificity", "Specificity"),
        ({"max_flagged": 200}, "flag_rate", "Flag rate"),
    ],
)
def test_it_leads_and_follows_the_slider(open_html, goal, name, title):
    report = Report(Y, y_score=P, goal=goal)
    page = open_html(report.to_html())
    drag(hook(page, "slider"), 0.35)
    assert_leads(page, report, name, title)
    assert name in {line.get_gid() for line in report.plot("threshold_curve").axes[0].lines}


def test_it_comes_with_typed_prices_and_goes_with_the_goal(open_html):
    page = open_html(Report(Y, y_score=P).to_html())
    page.get_by_role("button", name="More goals").click()
    type_into(page, "goal-cost", 10)
    type_into(page, "goal-alarm", 3)
    assert_leads(page, Report(Y, y_score=P, goal=COST), "saving", "Saving")
    expect(page.locator("path.of-goal:not(.off)")).to_have_count(1)
    page.get_by_role("button", name="Clear the goal").click()
    expect(page.locator(".of-goal:visible")).to_have_count(0)


@pytest.mark.parametrize("goal", [None, COST, {"min_recall": 0.8}], ids=str)
def test_a_frozen_rule_offers_no_goal_says_when_it_is_left_and_leads_back(open_html, goal):
    rule = Report(Y[:999], y_score=P[:999], goal=goal).rule()
    report = Report.from_rule(rule, Y[999:], P[999:])
    page = open_html(report.to_html())
    expect(page.locator(".goals button")).to_have_text([f"The rule, {rule.threshold}"])
    expect(page.locator(".tile .other").first).to_contain_text("Expected")
    assert shown_remarks(page) == remarks_of(report)
    drag(hook(page, "slider"), 0.7)
    expect(hook(page, "goal-status")).to_have_text("The slider is not at the rule’s threshold.")
    report.threshold = shown_threshold(page)
    assert shown_remarks(page) == remarks_of(report)
    page.locator(".goals button").click()
    assert shown_threshold(page) == rule.threshold


def test_the_training_figures_follow_the_slider(open_html):
    train, test = (P[:999, None], Y[:999]), (P[999:, None], Y[999:])
    report = Report.from_estimator(LogisticRegression().fit(*train), *test, train=train)
    page = open_html(report.to_html())
    type_into(page, "threshold", 0.2)
    report.threshold = 0.2
    expected = f"Training: {report.metrics().loc['accuracy', 'train']:.1%}"
    expect(page.locator(".tile .other").first).to_have_text(expected)
