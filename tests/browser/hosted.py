"""What the tests of notebook hosts share: how to make a report, and to read its page."""

import re

import pytest
from playwright.sync_api import expect
from sklearn import metrics

from tests.browser.actions import drag
from tests.browser.hosted_data import p, y
from tests.browser.jupyter import LOAD_SECONDS

SETUP = f"""\
import sys
sys.path.insert(0, {__file__.rpartition("tests")[0]!r})
from accviz import Report, compare
from tests.browser.hosted_data import features, p, p3, y, y3
"""
# Longer than any of the page's own delays, so that a late change would have happened.
QUIET_MS = 700
LIVE = ".accviz:not([data-accviz])"
PAPER = {"light": "rgb(255, 255, 255)", "dark": "rgb(17, 17, 17)"}


def hook(within, name):
    """Return the visible element with this `data-test`. Using it fails if there are two."""
    return within.locator(f'[data-test="{name}"]:visible')


def shown_threshold(within):
    return float(hook(within, "threshold").input_value())


def shown_number(within, name):
    return float(hook(within, name).get_attribute("data-value"))


def assert_agrees_with_scikit_learn(within):
    """Check a page of `y` and `p` at the threshold that it shows, and return that."""
    threshold = shown_threshold(within)
    predicted = p >= threshold
    cells = [[shown_number(within, f"cell-{i}-{j}") for j in (0, 1)] for i in (0, 1)]
    assert cells == metrics.confusion_matrix(y, predicted).tolist()
    for name, score in [
        ("accuracy", metrics.accuracy_score),
        ("balanced-accuracy", metrics.balanced_accuracy_score),
    ]:
        assert abs(shown_number(within, name) - score(y, predicted)) < 1e-6
    return threshold


def drag_and_check(within, fraction):
    """Drag a page of `y` and `p`, check its numbers, and return its threshold."""
    drag(hook(within, "slider"), fraction)
    threshold = assert_agrees_with_scikit_learn(within)
    assert abs(threshold - fraction) < 0.02
    return threshold


def expect_slim_slider(within):
    """Scroll past the slider, and return the slim one, which has to be in view."""
    within.locator(".report:visible").evaluate("page => page.scrollIntoView({block: 'end'})")
    expect(hook(within, "slider")).not_to_be_in_viewport()
    slim = within.locator(".slim input:visible")
    expect(slim).to_be_in_viewport(ratio=1)
    return slim


def expect_theme(within, name):
    expect(within.locator(".frame:visible")).to_have_css("background-color", PAPER[name])


def live(lab, index):
    """Wait for a cell's widget to take over from its snapshot, and return the cell."""
    cell = lab.cell(index)
    expect(cell.locator(f"{LIVE} .frame")).to_be_visible()
    expect(cell.locator(".accviz:visible")).to_have_count(1)
    return cell


def enter(box, text):
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)
    box.press("Enter")


def expect_threshold(cell, threshold):
    expect(hook(cell, "threshold")).to_have_value(str(threshold))


def wait_for_snapshot(lab, index, threshold):
    for _ in range(100):
        if f'"threshold":{threshold}}}</script>' in lab.outputs(index)[0]["data"]["text/html"]:
            return
        lab.page.wait_for_timeout(200)
    pytest.fail(f"The snapshot never moved to {threshold}.")


def saved_threshold(notebook, index=1):
    html = notebook.cells[index].outputs[0]["data"]["text/html"]
    return float(re.search(r'"threshold":([^,"}]+)}</script>', html)[1])


def wait_for_widgets(page, count):
    expect(page.locator(f"{LIVE} .frame")).to_have_count(count, timeout=LOAD_SECONDS * 1000)
    expect(page.locator(".accviz:visible")).to_have_count(count)
    return page.locator(LIVE).all()


def expect_kernel_at(report, threshold):
    """Rows come from the kernel, so their number shows where its threshold is."""
    hook(report, "cell-0-1").click()
    expect(hook(report, "rows")).to_contain_text(f"of {((y == 0) & (p >= threshold)).sum()}")
