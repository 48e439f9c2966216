"""A review zone's page: two handles that cannot cross, and six counts that follow them."""

import math

import numpy as np
import pytest
from playwright.sync_api import expect

from accviz import Report, ReviewZone
from tests.browser.actions import THUMB_PIXELS, axe, download
from tests.browser.hosted import SETUP, live
from tests.browser.hosted import hook as visible
from tests.browser.hosted_data import p as P
from tests.browser.hosted_data import y as Y
from tests.browser.reading import hook, shown_matrix, type_into, value

PRICES = {"fn": 20, "fp": 5, "review": 1}
SIDES = ("low", "high")


@pytest.fixture(scope="module")
def zone():
    return Report(Y, y_score=P).review_zone(0.2345, 0.7, cost=PRICES, reviewer_accuracy=0.9)


@pytest.fixture(scope="module")
def html(zone):
    return zone.to_html()


def thresholds(within):
    texts = (visible(within, f"threshold-{side}").input_value() for side in SIDES)
    return tuple(math.inf if text == "none" else float(text) for text in texts)


def assert_counts_by_hand(page):
    low, high = thresholds(page)
    decisions = (low <= P).astype(int) + (high <= P)
    counts = [np.bincount(decisions[label == Y], minlength=3).tolist() for label in (0, 1)]
    assert shown_matrix(page).tolist() == counts
    return low, high


def path_of(within, side, fraction):
    """Return the points from a handle's middle to where it stands for `fraction` of the axis."""
    slider = visible(within, f"slider-{side}")
    slider.evaluate("input => input.scrollIntoView({block: 'center'})")
    box = slider.bounding_box()
    start = slider.evaluate("i => (i.value - i.min) / (i.max - i.min)")
    xs = np.linspace(start, fraction, 6) * (box["width"] - THUMB_PIXELS) + THUMB_PIXELS / 2
    return [(box["x"] + x, box["y"] + box["height"] / 2) for x in xs.tolist()]


def by_mouse(page, side, fraction, within=None):
    first, *others = path_of(within or page, side, fraction)
    page.mouse.move(*first)
    page.mouse.down()
    for point in others:
        page.mouse.move(*point)
    page.mouse.up()


def by_touch(page, side, fraction):
    session = page.context.new_cdp_session(page)
    for i, (x, y) in enumerate(path_of(page, side, fraction)):
        touch = {"type": "touchMove" if i else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize(("drag", "width"), [(by_mouse, 1200), (by_touch, 375)])
def test_both_handles_are_dragged_and_cannot_cross(open_html, html, drag, width):
    page = open_html(html, width, has_touch=drag is by_touch)
    assert assert_counts_by_hand(page) == (0.2345, 0.7)
    drag(page, "low", 0.1)
    drag(page, "high", 0.5)
    low, high = assert_counts_by_hand(page)
    assert (low, high) == pytest.approx((0.1, 0.5), abs=0.02)
    drag(page, "low", 0.9)
    assert assert_counts_by_hand(page) == (high, high)
    drag(page, "high", 0.1)
    assert assert_counts_by_hand(page) == (high, high)
    # Handles that have met can each be taken again.
    drag(page, "high", 1.02)
    drag(page, "low", 0.3)
    assert assert_counts_by_hand(page) == pytest.approx((0.3, math.inf), abs=0.02)
    assert page.attempted_requests == []


def test_both_handles_are_moved_by_keys_and_typed_and_cannot_cross(open_html, html):
    page = open_html(html)
    low, high = (page.get_by_role("slider", name=f"{side} threshold") for side in SIDES)
    low.press("ArrowLeft")
    high.press("PageUp")
    first, second = assert_counts_by_hand(page)
    assert (first < 0.2345, second > 0.7) == (True, True)
    low.press("End")
    assert assert_counts_by_hand(page) == (second, second)
    low.press("Home")
    high.press("End")
    assert assert_counts_by_hand(page)[1] == math.inf
    assert value(page, "review-rate") == 1
    type_into(page, "threshold-high", "60%")
    type_into(page, "threshold-low", 0.8)
    expect(page.get_by_text("cannot be above the high one")).to_be_visible()
    type_into(page, "threshold-low", 0.4)
    assert assert_counts_by_hand(page) == (0.4, 0.6)


@pytest.mark.parametrize(
    ("options", "price_of_a_miss"),
    [({}, 20), ({}, np.linspace(5, 60, len(Y))), ({"sample_weight": 1 + P}, 20)],
    ids=["flat", "by row", "weights"],
)
def test_the_figures_are_pythons_and_only_the_zone_that_was_sent_has_every_interval(
    open_html, options, price_of_a_miss
):
    report, prices = Report(Y, y_score=P, **options), PRICES | {"fn": price_of_a_miss}
    zone = report.review_zone(cost=prices, reviewer_accuracy=0.9)
    page = open_html(zone.to_html())
    expect(hook(page, "verdict")).to_have_text(zone.to_dict()["verdict"])
    intervals = page.locator(".tile .value span:not(:empty)")
    expect(intervals).to_have_count(6)
    type_into(page, "threshold-high", 0.8)
    type_into(page, "threshold-low", 0.3)
    zone.thresholds = 0.3, 0.8
    for name, expected in zone.metrics()["value"].drop("cost").items():
        assert value(page, name.replace("_", "-")) == pytest.approx(expected, rel=0.01), name
    expect(intervals).to_have_count(3)
    copy = open_html(download(page))
    assert thresholds(copy) == (0.3, 0.8)
    copy.get_by_role("button", name="The goal’s zone").click()
    expect(copy.locator(".verdict.good")).to_be_visible()


def test_a_frozen_zone_says_when_it_is_left_and_leads_back(open_html):
    rule = Report(Y[::2], y_score=P[::2]).review_zone(min_recall=0.9, min_precision=0.7).rule()
    page = open_html(ReviewZone.from_rule(rule, Y, P).to_html())
    by_mouse(page, "low", 0.9)
    expect(hook(page, "verdict")).to_contain_text("misses the goal")
    expect(hook(page, "verdict")).to_contain_text("not the rule’s zone")
    page.get_by_role("button", name="The rule,").click()
    assert assert_counts_by_hand(page) == (rule.review_from, rule.threshold)


@pytest.mark.parametrize(("width", "theme"), [(320, "light"), (1200, "dark")])
def test_it_fits_the_window_and_is_accessible(open_html, html, width, theme):
    page = open_html(html, width, theme)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert axe(page) == []


@pytest.mark.hosts
@pytest.mark.slow
def test_in_jupyterlab_it_is_in_step_with_python_and_saved_with_the_notebook(lab):
    lab.open([SETUP, "zone = Report(y, y_score=p).review_zone(0.2, 0.7)\nzone"])
    lab.run()
    cell = live(lab, 1)
    by_mouse(lab.page, "high", 0.5, cell)
    by_mouse(lab.page, "low", 0.3, cell)
    lab.wait_until(f"zone.thresholds == {thresholds(cell)}")
    expect(cell.locator(".tile:visible .value span:not(:empty)")).to_have_count(5)
    lab.evaluate("setattr(zone, 'thresholds', (0.12345, float('inf')))")
    expect(visible(cell, "threshold-high")).to_have_value("none")
    assert thresholds(cell) == (0.12345, math.inf)
    visible(cell, "threshold-high").fill("0.6789")
    visible(cell, "threshold-high").press("Enter")
    lab.wait_until("zone.thresholds == (0.12345, 0.6789)")
    expect(cell.locator(".keep:visible")).to_contain_text("zone.thresholds = (0.12345, 0.6789)")
    for _ in range(100):
        if "flagged from 0.6789" in (saved := lab.outputs(1)[0]["data"]["text/html"]):
            break
        lab.page.wait_for_timeout(200)
    assert "reviewed from 0.12345, flagged from 0.6789" in saved
    lab.reopen_without_kernel()
    expect(visible(lab.cell(1), "threshold-high")).to_have_value("0.6789")
    by_mouse(lab.page, "high", 0.9, lab.cell(1))
    assert thresholds(lab.cell(1))[1] > 0.8
