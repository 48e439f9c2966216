"""With `by=`, a page leads with the warning, opens on its metric and reads out each period."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.special import softmax

from accviz import Report
from accviz._render import bundle
from accviz._text.wording import percent
from tests import kinds
from tests.browser.actions import download, drag
from tests.browser.reading import hook, remarks_of, shown_remarks, shown_threshold, type_into
from tests.browser.test_widget_updates import SETUP, traits_at
from tests.subgroup_reports import by_site, rows_by_site

GAP = "False positive rate is"


def assert_says_what_python_does(page, report):
    how = " See every subgroup with report.breakdown()."
    assert shown_remarks(page) == [text.replace(how, "") for text in remarks_of(report)]


def headlines(page):
    return hook(page, "verdict").locator("strong:visible").all_text_contents()


def shown_metric(page):
    return page.locator('.choices [aria-pressed="true"]')


def choose(page, title):
    page.locator(".choices").get_by_role("button", name=title, exact=True).click()


@pytest.mark.parametrize("goal", [None, {"min_recall": 0.8}])
def test_the_page_and_a_download_have_pythons_verdict(open_html, goal):
    report = by_site(goal=goal, threshold=0.5)
    page = open_html(report.to_html())
    assert_says_what_python_does(page, report)
    expect(page.locator(".verdict.warning > .badge")).to_have_text("!")
    assert page.locator(".report").inner_text().count(headlines(page)[0]) == 1
    assert f"<p>{shown_remarks(page)[0]}</p>" in download(page)


def test_the_former_verdict_follows_the_slider_and_a_typed_goal(open_html):
    page = open_html(by_site().to_html())
    gap, at_first = headlines(page)
    assert gap.endswith("(threshold 0.5).")
    type_into(page, "threshold", 0.6)
    assert headlines(page)[0] == gap
    assert headlines(page)[1].startswith("Accuracy is")
    assert headlines(page)[1] != at_first
    page.locator(".goals input:visible").first.fill("90")
    page.keyboard.press("Enter")
    assert headlines(page)[0] == gap
    assert headlines(page)[1].startswith("The goal is met")


@pytest.mark.parametrize("width", [1200, 390])
def test_a_drag_to_another_warning_keeps_the_gap_in_view_and_the_slider_in_place(open_html, width):
    page = open_html(by_site().to_html(), width=width)
    slider, top = hook(page, "slider"), "slider => slider.getBoundingClientRect().top + scrollY"
    before, gap = slider.evaluate(top), headlines(page)[0]
    height = page.locator(".verdict").bounding_box()["height"]
    drag(slider, 1, release=False)
    assert headlines(page)[1:] == [gap]
    assert slider.evaluate(top) == pytest.approx(before, abs=0.5)
    page.mouse.up()
    if width == 1200:  # a phone keeps no room once the drag is over
        assert page.locator(".verdict").bounding_box()["height"] == pytest.approx(height, abs=0.5)


def test_advice_after_a_gap_still_moves_the_slider(open_html):
    page = open_html(by_site(threshold=0.7).to_html())
    assert headlines(page)[0].startswith("Recall is")
    evidence = hook(page, "verdict").locator(".evidence")
    expect(evidence.first).to_be_visible()
    expect(evidence.last).to_be_hidden()
    link = hook(page, "verdict").get_by_role("button")
    advised = float(link.text_content())
    link.click()
    assert shown_threshold(page) == advised != 0.7


def test_no_green_tick_stands_over_subgroups_that_are_too_small(open_html):
    y, scores, _ = rows_by_site()
    expect(open_html(Report(y, y_score=scores).to_html()).locator(".verdict.good")).to_be_visible()
    report = Report(y, y_score=scores, by={"shop": [f"s{i // 5}" for i in range(len(y))]})
    page = open_html(report.to_html())
    expect(page.locator(".verdict.warning")).to_contain_text("too small to test")


def test_a_gap_leads_a_zone_also_once_a_handle_has_moved(open_html):
    zone = by_site().review_zone(min_recall=0.85, min_precision=0.95)
    page = open_html(zone.to_html())
    gap, calm = headlines(page)
    assert zone.to_dict()["verdict"].startswith(gap)
    assert calm in zone.to_dict()["verdict"]
    page.locator(".handles input").last.press("ArrowRight")
    assert headlines(page)[0] == gap
    assert "With it" in headlines(page)[1]
    assert "".join(shown_remarks(page)).count(gap) == 1


def test_each_export_opens_on_the_metric_of_its_own_finding(open_html):
    report = by_site()
    for threshold, title in [(0.5, "False positive rate"), (0.7, "Recall")]:
        report.threshold = threshold
        page = open_html(report.to_html())
        assert headlines(page)[0].startswith(title)
        expect(shown_metric(page)).to_have_text(title)


def test_dates_beside_another_column_open_on_the_metric_that_fell(open_html):
    y, scores, by = kinds.rows_with_subgroups()
    scores = np.where(by["day"].dt.month > 9, 1 - scores, scores)
    page = open_html(Report(y, y_score=scores, by={"day": by["day"], "all": y * 0}).to_html())
    expect(hook(page, "verdict")).to_contain_text("The model does worse")
    expect(shown_metric(page)).to_have_text("ROC AUC")


def test_a_multiclass_fall_in_roc_auc_opens_on_balanced_accuracy(open_html):
    rng, days = np.random.default_rng(0), pd.date_range("2023-01-01", "2023-12-31").repeat(8)
    y = rng.integers(3, size=len(days))
    logits = rng.normal(np.eye(3)[y] * np.where(days.month < 10, 3, 1)[:, None])
    page = open_html(Report(y, y_score=softmax(logits, axis=1), by=pd.Series(days)).to_html())
    assert headlines(page)[0].startswith("The model does worse from 2023-10 on")
    expect(shown_metric(page)).to_have_text("Balanced accuracy")


def show_widget(page, report):
    page.set_content("<main></main>")
    page.evaluate(SETUP, [bundle.widget_module(), traits_at(report, 0.5)])
    page.evaluate("() => { render() }")


def move_widget(page, report, threshold):
    page.evaluate("traits => update(traits)", traits_at(report, threshold))
    expect(hook(page, "threshold")).to_have_value(str(threshold))


def test_a_widget_follows_the_finding_until_the_reader_chooses_a_metric(page):
    show_widget(page, report := by_site())
    expect(shown_metric(page)).to_have_text("False positive rate")
    move_widget(page, report, 0.7)
    expect(shown_metric(page)).to_have_text("Recall")
    choose(page, "Precision")
    move_widget(page, report, 0.5)
    assert headlines(page)[0].startswith(GAP)
    expect(shown_metric(page)).to_have_text("Precision")
    report.widget.close()


def test_the_readers_metric_outlasts_a_page_that_is_drawn_again(page):
    show_widget(page, report := kinds.one_clinic_scores_lower())
    choose(page, "Precision")
    move_widget(page, report, 0.7)
    expect(page.locator(".breakdown")).to_contain_text("clinic 60")
    expect(shown_metric(page)).to_have_text("Precision")
    report.widget.close()


def recall_by_month(report):
    """Return each month's name, its recall with the interval, and its number of rows."""
    months = report.breakdown().query("metric == 'recall'").itertuples()
    return [
        (
            str(month.subgroup),
            f"{percent(month.value, 1)} ({percent(month.low, 1)[:-1]}–{percent(month.high, 1)})",
            f"{month.n} rows",
        )
        for month in months
    ]


@pytest.mark.parametrize("rows", [False, True])
def test_a_tap_reads_a_period_out_and_the_readout_follows_the_slider(open_html, rows):
    report = kinds.drifting()
    page = open_html(report.to_html(rows=rows), width=390, has_touch=True)
    choose(page, "Recall")
    hook(page, "subgroup-0-2").tap()
    readout = page.locator(".readout")
    expect(readout).to_have_text("{0}, {2}: {1}".format(*recall_by_month(report)[2]))
    expect(readout).to_be_in_viewport()
    expect(hook(page, "rows")).to_be_hidden()
    hook(page, "slider").press("PageDown")
    report.threshold = shown_threshold(page)
    expect(readout).to_have_text("{0}, {2}: {1}".format(*recall_by_month(report)[2]))
    if rows:
        readout.get_by_role("button").tap()
        expect(hook(page, "rows").get_by_role("heading")).to_contain_text("2023-03")


@pytest.mark.parametrize("medium", ["keyboard", "paper"])
def test_every_period_is_listed_at_the_sliders_threshold(open_html, medium):
    report = kinds.drifting()
    page = open_html(report.to_html())
    choose(page, "Recall")
    drag(hook(page, "slider"), 0.3)
    report.threshold = shown_threshold(page)
    lines = page.locator(".timeline li:visible")
    expect(lines).to_have_count(0)
    if medium == "paper":
        page.emulate_media(media="print")
    else:
        page.get_by_text("List the 12 periods").press("Enter")
    expect(lines).to_have_text([" ".join(month) for month in recall_by_month(report)])
