"""A page leads with what matters, and leaves out what says nothing: on a desk, a phone or paper."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from accviz import Report
from tests import kinds
from tests.browser.actions import drag
from tests.browser.reading import hook, shown_cells, shown_threshold, type_into

PHONE = 390
WHOLE_SCALE = ["0%", "25%", "50%", "75%", "100%"]


@pytest.fixture(scope="module")
def iris():
    return Report.from_cv(LogisticRegression(max_iter=500), *load_iris(return_X_y=True))


def titles(page):
    return page.locator(".report > section > h3").all_text_contents()


def test_the_matrix_comes_before_a_floor_and_after_a_threshold(open_html, iris):
    expected = ["Confusion matrix", "Classification report", "Confidence threshold"]
    assert titles(open_html(iris.to_html()))[:3] == expected
    assert titles(open_html(kinds.binary().to_html()))[:2] == ["Threshold", "Confusion matrix"]
    drawn = [ax.get_label() for ax in iris.plot().axes]
    assert drawn.index("classification_report") < drawn.index("threshold_curve")


def test_the_deferred_column_shows_only_while_it_holds_rows(open_html, iris):
    page = open_html(iris.to_html(rows=True))
    heading = page.get_by_role("columnheader", name="deferred")
    expect(heading).to_be_hidden()
    expect(page.locator(".tile", has_text="Coverage").locator(".value")).to_have_text("100%")
    type_into(page, "threshold", 0.9)
    expect(heading).to_be_visible()
    hook(page, "cell-1-3").focus()
    type_into(page, "threshold", 0)
    expect(hook(page, "cell-1-3")).to_be_hidden()
    expect(page.locator('.cell[tabindex="0"]')).to_be_visible()


def test_a_figure_gives_coverage_only_where_rows_are_deferred():
    report = kinds.multiclass(3, 300)
    for report.threshold in (0, 0.9):
        texts = [text.get_text() for text in report.plot("accuracy").axes[0].texts]
        assert ("Coverage" in texts) == (report.threshold > 0)


@pytest.mark.parametrize("width", [1200, PHONE])
@pytest.mark.parametrize("kind", ["3 classes", "100 classes", "two with a floor"])
def test_nothing_above_a_floor_moves_its_slider_in_a_drag(open_html, kind, width):
    page = open_html(kinds.KINDS[kind]().to_html(), width=width)
    drag(hook(page, "slider"), 0.01, release=False)
    box = hook(page, "slider").bounding_box()
    for fraction in (0.5, 0.9, 1, 0):
        page.mouse.move(box["x"] + fraction * box["width"], box["y"] + 10)
        assert hook(page, "slider").bounding_box() == pytest.approx(box, abs=0.5)


def test_the_slim_slider_serves_until_a_floors_own_is_in_view(open_html):
    page = open_html(kinds.multiclass(10, 2000).to_html())
    slim = page.locator(".slim input")
    expect(hook(page, "slider")).not_to_be_in_viewport()
    expect(slim).to_be_in_viewport(ratio=1)
    slim.click()
    assert shown_threshold(page) > 0
    expect(page.locator(".heatmap")).to_be_in_viewport(ratio=1)
    page.locator(".goals").scroll_into_view_if_needed()
    expect(slim).to_be_hidden()


def test_a_zoom_is_set_apart_from_coverage_and_needs_something_to_show(open_html, iris):
    def ticks(report):
        return open_html(report.to_html()).locator(".chart .gridline").all_text_contents()

    assert ticks(iris) == ["90%", "95%", "100%", "none", "all"]
    y = np.arange(150) % 3
    sureness = np.linspace(0.4, 1, len(y))[:, None]
    scores = (1 - sureness) / 3 + sureness * np.eye(3)[y]
    assert ticks(Report(y, y_score=scores)) == WHOLE_SCALE
    scores[0] = 0.3, 0.4, 0.3  # one error, which should not fill the chart
    assert ticks(Report(y, y_score=scores))[0] == "90%"


def test_a_model_that_is_always_equally_sure_gets_a_slider_and_no_chart(open_html):
    report = Report.from_cv(DecisionTreeClassifier(random_state=0), *load_iris(return_X_y=True))
    page = open_html(report.to_html())
    expect(page.get_by_text("Every row has the same confidence")).to_be_visible()
    expect(page.locator(".chart .area")).to_be_hidden()
    expect(hook(page, "slider")).to_be_visible()
    assert not report.plot("threshold_curve").axes[0].lines


@pytest.mark.parametrize("kind", ["10 classes", "20 classes", "100 classes", "1,000 classes"])
def test_a_phone_shows_each_rows_commonest_mistake_with_no_scroll(open_html, kind):
    report = kinds.KINDS[kind]()
    page = open_html(report.to_html(rows=True), width=PHONE)
    expect(page.get_by_role("columnheader", name="top mistake")).to_be_visible()
    if hook(page, "slider").count():
        drag(hook(page, "slider"), 0.5)
        report.threshold = shown_threshold(page)
    overflows = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".scroller").evaluate_all(overflows) == 0

    matrix = report.confusion_matrix().to_numpy()
    errors = matrix * (1 - np.eye(len(matrix), dtype=int))
    cells = {at: count for at, count in shown_cells(page).items() if at[1] < len(matrix)}
    assert all(matrix[at] == count for at, count in cells.items())
    for row in {row for row, _ in cells}:
        assert max(errors[at] for at in cells if at[0] == row) == errors[row].max()
    row, column = max(cells, key=errors.__getitem__)
    name = hook(page, f"cell-{row}-{column}").locator("small").text_content().removeprefix("as ")
    hook(page, f"cell-{row}-{column}").click()
    expect(hook(page, "rows").get_by_role("heading")).to_contain_text(f"predicted {name}")

    page.set_viewport_size({"width": 1200, "height": 1000})
    expect(page.locator(".heatmap.square")).to_be_visible()
    expect(page.get_by_role("button", name="As a matrix")).to_be_hidden()
    assert all(matrix[at] == n for at, n in shown_cells(page).items() if at[1] < len(matrix))


def test_pictures_are_printed_without_their_table_unless_it_was_opened(open_html):
    y, scores = kinds.multiclass_rows(3, 200)
    report = Report(y, y_score=scores, images=np.zeros((200, 4, 4), np.uint8))
    page = open_html(report.to_html(rows=True))
    hook(page, "cell-0-1").click()
    table = hook(page, "rows").locator("table")
    page.emulate_media(media="print")
    expect(hook(page, "pictures")).to_be_visible()
    assert not table.evaluate("table => table.checkVisibility()")
    page.emulate_media(media="screen")
    page.get_by_text("As a table").click()
    page.emulate_media(media="print")
    expect(table).to_be_visible()


def test_top_k_stops_before_it_is_bound_to_be_right(open_html):
    def section(report):
        return open_html(report.to_html()).locator("section", has_text="Top-k accuracy")

    three = section(kinds.multiclass(3, 900))
    expect(three).to_contain_text("Top-2")
    expect(three).not_to_contain_text("Top-3")
    expect(three.locator(".plot")).to_have_count(0)
    expect(section(kinds.multiclass(5, 2000)).locator(".point")).to_have_count(4)
    expect(section(Report([0, 1, 2], y_score=0.1 + 0.7 * np.eye(3)))).to_have_count(0)


def test_the_slider_stays_in_its_place_when_it_is_let_go(open_html):
    page = open_html(kinds.multiclass(10, 2000).to_html(), width=390)
    for fraction in (0.6, 1, 0):
        drag(hook(page, "slider"), fraction, release=False)
        held = hook(page, "slider").bounding_box()["y"]
        page.mouse.up()
        assert hook(page, "slider").bounding_box()["y"] == pytest.approx(held, abs=1)
