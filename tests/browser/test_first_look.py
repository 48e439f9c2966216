"""What a binary page keeps back on opening is one click away."""

from playwright.sync_api import expect

from tests import kinds
from tests.browser.reading import hook


def test_evidence_waits_behind_advice_until_a_click_and_is_always_printed(open_html):
    report = kinds.binary(threshold=0.9)
    page, whole = open_html(report.to_html()), report.to_dict()["verdict"]
    verdict = hook(page, "verdict")
    expect(verdict.locator(".evidence")).to_be_hidden()
    expect(verdict.get_by_role("button")).to_be_visible()
    page.emulate_media(media="print")
    expect(verdict.locator(".evidence")).to_be_visible()
    page.emulate_media(media="screen")
    page.locator("summary", has_text="Evidence").click()
    expect(verdict).to_have_text(whole, use_inner_text=True)


def test_a_verdict_that_advises_no_threshold_is_shown_whole(open_html):
    report = kinds.binary()
    report.threshold = report.best_threshold()
    verdict = hook(open_html(report.to_html()), "verdict")
    expect(verdict).to_have_text(report.to_dict()["verdict"], use_inner_text=True)
