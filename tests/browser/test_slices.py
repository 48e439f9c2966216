"""Choosing the low-confidence slice, in a file."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from accviz import Report
from tests import kinds
from tests.browser.actions import axe, download, drag
from tests.browser.reading import hook, shown_threshold, value

Y, SCORES = kinds.binary_rows()


def names(page):
    return hook(page, "slices").locator(".dot-row:visible > :first-child").all_inner_texts()[:-1]


def sentence(page):
    return hook(page, "low-confidence").locator("..").text_content()


def test_the_band_the_sentence_the_rest_and_the_examples_follow_the_share(open_html):
    report = Report(Y[:400], y_score=SCORES[:400])  # so few that the file holds them all
    page = open_html(report.to_html(rows=True))
    drag(hook(page, "slider"), 0.3)
    threshold = shown_threshold(page)
    nearest = np.argsort(np.abs(SCORES[:400] - threshold))
    is_wrong = (SCORES[:400] >= threshold) != Y[:400]
    hook(page, "low-confidence").click()
    for percentage in (20, 1, 10, 5):
        page.get_by_role("button", name=f"Least confident {percentage}%").click()
        inside, outside = np.split(nearest, [4 * percentage])
        expect(page.locator(".lit")).to_contain_text(f"Least confident {percentage}%")
        assert names(page)[-1] == f"The other {100 - percentage}%"
        accuracy = 1 - is_wrong[inside].mean()
        assert value(page, "low-confidence-accuracy") == pytest.approx(accuracy, abs=1e-6)
        errors = is_wrong[inside].sum() or "no"
        assert f"the {len(inside)} least confident rows would find {errors} error" in sentence(page)
        assert f"are right {1 - is_wrong[outside].mean():.0%} of the time" in sentence(page)

        expect(page.locator(".keys").first).to_contain_text(f"least confident {percentage}%")
        band, axis = (page.locator(name).bounding_box() for name in (".behind .band", ".behind"))
        reach = np.abs(SCORES[inside] - threshold).max()
        assert (band["x"] - axis["x"]) / axis["width"] == pytest.approx(
            threshold - reach, abs=0.003
        )
        assert band["width"] / axis["width"] == pytest.approx(2 * reach, abs=0.003)

        expect(hook(page, "rows")).to_contain_text(f"{len(inside)} match")
        listed = hook(page, "rows").locator("tbody th").all_inner_texts()
        assert listed == list(map(str, inside[:10]))
    assert axe(page) == []


@pytest.mark.parametrize("build", [kinds.KINDS["3 classes"], kinds.multilabel, kinds.binary])
def test_a_share_that_was_set_in_python_is_one_more_choice_and_travels(open_html, build):
    report = build()
    report.low_confidence_share = 0.35
    page = open_html(report.to_html())
    assert len(names(page)) == 6
    expect(page.locator(".lit")).to_contain_text("Least confident 35%")
    for name, share in (("20%", 0.2), ("35%", 0.35), ("10%", 0.1)):
        page.get_by_role("button", name=f"Least confident {name}").click()
        drag(hook(page, "slider"), 0.4 + share)
        report.threshold = shown_threshold(page)
        unsure = report.low_confidence(share)
        assert value(page, "low-confidence-accuracy") == pytest.approx(unsure.accuracy, abs=1e-6)
    copy = open_html(download(page))
    assert sentence(copy) == sentence(page)


def test_a_slice_that_ties_swell_says_its_real_share_and_shows_once(open_html):
    scores = np.repeat([0.45, 0.2, 0.99], [80, 890, 30])
    page = open_html(Report(np.arange(1000) % 3 == 0, y_score=scores).to_html())
    assert names(page) == ["Least confident 8%", "Least confident 97%", "The other 92%"]
    assert "Tied scores make the slice larger than 5%." in sentence(page)
    page.get_by_role("button", name="Least confident 97%").click()
    assert names(page) == ["Least confident 8%", "Least confident 97%", "The other 3%"]
    assert re.match(r"Checking the 970 least confident rows .* The other 3% are", sentence(page))
