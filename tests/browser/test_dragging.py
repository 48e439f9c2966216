"""A large matrix's digits may lag in mid-drag, and at no other time."""

import re

import numpy as np
import pytest

from tests import kinds
from tests.browser.actions import drag
from tests.browser.reading import hook, shown_threshold, type_into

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
    page = open_html(html)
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
