"""A large matrix's digits and a long list's lines may lag in mid-drag, and at no other time."""

import re

import numpy as np
import pytest

from accviz import Report
from accviz._text.wording import decimal
from tests import kinds
from tests.browser.actions import drag
from tests.browser.reading import hook, shown_threshold, table_text, type_into, value

CLASSES = 24
PAUSE_MILLISECONDS = 50
CELLS = '[data-test^="cell-"]'


@pytest.fixture(scope="module")
def report():
    return kinds.multiclass(CLASSES, 12_000)


@pytest.fixture(scope="module")
def html(report):
    return report.to_html()


@pytest.fixture
def page(open_html, html):
    """The page with its clock stopped, so that a drag pauses only when a test says so."""
    return with_clock_stopped(open_html(html))


def with_clock_stopped(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    return page


def counts_at_the_slider(page, report):
    report.threshold = shown_threshold(page)
    deferred = report.classification_report()["deferred"]
    return np.column_stack([report.confusion_matrix(), deferred]).ravel().tolist()


def shown_counts(page):
    return [int(text or 0) for text in page.locator(CELLS).all_text_contents()]


def colours(page):
    script = "cells => cells.map(cell => getComputedStyle(cell).backgroundColor)"
    return page.locator(CELLS).evaluate_all(script)


def assert_exact(page, report):
    counts = counts_at_the_slider(page, report)
    assert page.locator(CELLS).all_text_contents() == [str(count or "") for count in counts]
    spoken = page.locator(".heatmap tbody").aria_snapshot()
    assert re.findall(r'- (?:grid)?cell "(\d+)"', spoken) == [str(count) for count in counts]
    table = report.classification_report()[["precision", "recall", "f1"]]
    lines = table_text(page.locator(".classes tbody tr"))
    assert [line[1:4] for line in lines[:CLASSES]] == table.map(decimal).to_numpy().tolist()
    assert lines[-1][4] == f"{report.confusion_matrix().to_numpy().sum():,}"


def test_every_count_and_line_follows_a_drag_that_never_pauses(page, report):
    drag(hook(page, "slider"), 0.7, release=False)
    hook(page, "slider").evaluate(
        "slider => { for (let i = 0; i < 30; i++) slider.dispatchEvent(new Event('input')) }"
    )
    assert_exact(page, report)


def test_many_subgroups_follow_a_drag_and_are_exact_at_a_pause_and_on_release(open_html):
    y, scores = kinds.binary_rows()
    site = np.arange(len(y)) % 20
    report = Report(y, y_score=scores, by={"site": [f"site {i:02}" for i in site]})
    page = with_clock_stopped(open_html(report.to_html()))
    page.locator(".choices").get_by_role("button", name="Recall").click()

    def is_exact():
        is_found = scores >= shown_threshold(page)
        recalls = [is_found[(site == i) & (y == 1)].mean() for i in range(20)]
        shown = [value(page, f"subgroup-0-{i}") for i in range(20)]
        return np.isclose(shown, recalls, atol=1e-4)

    drag(hook(page, "slider"), 0.1, release=False)
    assert 0 < is_exact().sum() < 20
    page.clock.run_for(PAUSE_MILLISECONDS)
    assert is_exact().all()
    page.mouse.up()
    drag(hook(page, "slider"), 0.6)
    assert is_exact().all()


def test_digits_are_exact_once_a_held_slider_pauses(page, report):
    for fraction in (0.9, 0.3):
        drag(hook(page, "slider"), fraction, release=False)
        assert shown_counts(page) != counts_at_the_slider(page, report)
        page.clock.run_for(PAUSE_MILLISECONDS)
        assert_exact(page, report)
        page.mouse.up()


def test_digits_are_exact_on_release_and_colours_never_lag(page, report):
    at_first = colours(page)
    drag(hook(page, "slider"), 0.9, release=False)
    in_mid_drag = colours(page)
    page.mouse.up()
    assert_exact(page, report)
    assert at_first != in_mid_drag == colours(page)


def test_keys_and_typing_are_exact_at_once(page, report):
    type_into(page, "threshold", 0.4)
    assert_exact(page, report)
    hook(page, "slider").focus()
    for _ in range(2):  # the second is the repeat of a key that is kept down
        page.keyboard.down("PageUp")
        assert_exact(page, report)
