"""What the verdict advises, and what the page says of the label that it calls weakest."""

import numpy as np
from playwright.sync_api import expect

from accviz import Report
from tests import kinds
from tests.browser.reading import (
    hook,
    remarks_of,
    shown_remarks,
    shown_threshold,
    table_text,
    type_into,
)


def test_one_click_reaches_the_short_threshold_that_the_verdict_advises(open_html):
    report = kinds.binary(threshold=0.9)
    page = open_html(report.to_html())
    link = hook(page, "verdict").get_by_role("button")
    advised = link.text_content()
    assert len(advised) <= len("0.12") < len(str(report.best_threshold()))
    advice = hook(page, "verdict").text_content().partition(advised)[2]
    link.click()
    assert shown_threshold(page) == float(advised)
    expect(hook(page, "slider")).to_be_focused()
    report.threshold = float(advised)
    assert shown_remarks(page) == remarks_of(report)
    balanced, accuracy = report.metrics().loc[["balanced_accuracy", "accuracy"], "value"]
    assert f"balanced accuracy is {balanced:.1%}, with accuracy {accuracy:.1%}" in advice
    page.get_by_role("button", name="Best balanced accuracy").click()
    assert shown_threshold(page) == report.best_threshold()


def test_the_swaps_speak_of_the_weakest_label_wherever_the_slider_is(open_html):
    y, scores = kinds.wolf_rows(2000)
    scores[:, 2] = np.where(y[:, 2], 0.6, scores[:, 2])  # so no fox is found above that
    page = open_html(Report(y.astype(int), y_score=scores, classes=kinds.ANIMALS).to_html())
    swaps = page.locator("section", has=page.locator(".swaps"))
    expect(hook(page, "verdict")).to_contain_text("The weakest label is “wolf”")
    assert [row[:2] for row in table_text(swaps.locator("tbody tr"))] == [["wolf", "husky"]]
    expect(swaps).not_to_contain_text("no single label")
    type_into(page, "threshold", 0.7)
    expect(hook(page, "verdict")).to_contain_text("finds none of “fox”")
    expect(swaps).to_contain_text(
        "“fox” is the weakest label, but no single label is given in its place more often than "
        "chance explains at threshold 0.5."
    )
