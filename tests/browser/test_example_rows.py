"""The example rows of a file: whatever can be clicked has some, listed as Python lists them."""

import numpy as np
import pytest
from playwright.sync_api import expect

from accviz import Report
from tests import kinds
from tests.browser.reading import hook, shown_cells, shown_threshold, table_text, type_into

FIRST_PIXELS = """(cards) => Promise.all(cards.map(async (card) => {
    const picture = card.querySelector("img");
    if (!picture) return null;
    await picture.decode();
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(picture, 0, 0);
    return canvas.getImageData(0, 0, 1, 1).data[0];
}))"""


def listed_rows(page):
    """Page through the table of rows, and return each line's cells."""
    rows = hook(page, "rows")
    following = rows.get_by_role("button", name="Next rows")
    lines = table_text(rows.locator("tbody tr"))
    while following.get_attribute("aria-disabled") == "false":
        following.click()
        lines += table_text(rows.locator("tbody tr"))
    return lines


def test_example_rows_are_filtered_and_ordered_as_python_does_wherever_the_slider_is(open_html):
    y, scores, features = kinds.rows_with_features(500)
    report = Report(y, y_score=scores, features=features)
    page = open_html(report.to_html(rows=True))
    expect(page.get_by_text("contains 500 of the 500 rows")).to_be_visible()
    segment = report.segments()["segment"][0]
    picks = [
        (hook(page, "cell-1-0"), {"true": 1, "predicted": 0}),
        (hook(page, "low-confidence"), {"slice": "low_confidence"}),
        (hook(page, "confidently-wrong"), {"slice": "confidently_wrong"}),
        (hook(page, "segment").first.get_by_role("button"), {"segment": segment}),
    ]
    for (control, query), threshold in zip(picks, (0.2, 0.35, 0.15, 0.3), strict=True):
        control.click()
        type_into(page, "threshold", threshold)
        report.threshold = threshold
        expected = report.rows(**query)[["y_true", "y_pred"]].reset_index().astype(str)
        assert len(expected)
        assert [line[:3] for line in listed_rows(page)] == expected.to_numpy().tolist()


@pytest.mark.parametrize(
    ("rows", "cell", "query"),
    [
        (kinds.multiclass_rows(4, 200), "cell-2-4", {"true": 2, "slice": "deferred"}),
        (kinds.multilabel_rows(200), "cell-1-3", {"true": 1, "predicted": 1}),
    ],
)
def test_example_rows_serve_the_other_tasks_too(open_html, rows, cell, query):
    report = Report(rows[0], y_score=rows[1])
    page = open_html(report.to_html(rows=True))
    type_into(page, "threshold", 0.6)
    hook(page, cell).click()
    type_into(page, "threshold", 0.8)
    report.threshold = shown_threshold(page)
    assert {int(line[0]) for line in listed_rows(page)} == set(report.rows(**query).index) != set()


def cells_without_examples(page):
    script = """cells => cells.filter(cell => {
      cell.click();
      return !cell.getRootNode().querySelector(".rows tbody tr");
    }).map(cell => cell.dataset.test)"""
    assert any(shown_cells(page).values())
    return page.locator('[data-test^="cell-"]:not([data-value="0"]):visible').evaluate_all(script)


def rare_positives():
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 14, 30_000)
    return Report(rng.random(len(scores)) < scores, y_score=scores, threshold=0.45)


@pytest.mark.parametrize(
    ("build", "keys"),
    [
        (rare_positives, ["Home", *["PageUp"] * 3, "End", "ArrowLeft", "PageDown"]),
        (lambda: kinds.multiclass(10, 30_000), ["PageUp"] * 3 + ["End", "PageDown"]),
        (lambda: kinds.multiclass(20, 20_000), []),
        (lambda: kinds.labels_only(1000, 50_000), []),
        (lambda: kinds.wolves(20_000), ["Home", "PageUp", "End", "PageDown"]),
    ],
)
def test_every_cell_that_has_rows_has_an_example(open_html, build, keys):
    page = open_html(build().to_html(rows=True))
    assert cells_without_examples(page) == []
    for key in keys:
        hook(page, "slider").press(key)
        assert cells_without_examples(page) == []


def test_with_more_cells_than_examples_each_class_has_a_right_answer(open_html):
    rng = np.random.default_rng(0)
    y = rng.integers(24, size=50_000)
    guess = np.where(rng.random(len(y)) < 0.7, y, rng.integers(24, size=len(y)))
    lacking = cells_without_examples(open_html(Report(y, guess).to_html(rows=True)))
    assert 0 < len(lacking) <= 24 * 24 - 490
    assert not {f"cell-{i}-{i}" for i in range(24)} & set(lacking)


def test_a_small_cell_is_there_whole(open_html):
    report = rare_positives()
    expected_rows = report.rows(true=True, predicted=True).index
    assert 1 < len(expected_rows) <= 10
    page = open_html(report.to_html(rows=True))
    hook(page, "cell-1-1").click()
    assert [int(line[0]) for line in listed_rows(page)] == list(expected_rows)


def test_a_multilabel_row_shows_the_score_of_the_label_in_question(open_html):
    y, scores = kinds.wolf_rows(300)
    report = kinds.wolves(300)
    page = open_html(report.to_html(rows=True))
    type_into(page, "threshold", 0.4)
    for control, label in [
        (hook(page, "cell-1-1"), 1),
        (page.locator(".swaps .link").first, 0),
    ]:
        control.click()
        heading = hook(page, "rows").locator("thead th").nth(3)
        expect(heading).to_have_text(f"Score of “{kinds.ANIMALS[label]}”")
        rows, shown = np.array([line[::3] for line in listed_rows(page)], float).T
        np.testing.assert_allclose(shown, scores[rows.astype(int), label], atol=1e-6)
        assert (np.diff(np.abs(shown - 0.4)) <= 0).all()
    is_swapped = y[:, 0] & ~y[:, 1] & (scores[:, 0] < 0.4) & (scores[:, 1] >= 0.4)
    assert sorted(rows) == list(np.flatnonzero(is_swapped))
    assert table_text(page.locator(".swaps tbody tr"))[0][:3] == ["wolf", "husky", str(len(rows))]

    hook(page, "confidently-wrong").click()
    for index, _, _, text in listed_rows(page):
        distances = np.abs(scores[int(index)] - 0.4) * (
            y[int(index)] != (scores[int(index)] >= 0.4)
        )
        assert text.endswith(f"({kinds.ANIMALS[distances.argmax()]})")


def test_the_slim_slider_outlasts_a_list_that_empties_and_closing_gives_the_focus_back(open_html):
    page = open_html(kinds.binary().to_html(rows=True))
    page.set_viewport_size({"width": 1200, "height": 800})
    hook(page, "cell-0-1").press("Enter")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    slim = page.locator(".slim input")
    box = slim.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 10, steps=10)
    expect(hook(page, "rows")).to_contain_text("none matches")
    page.wait_for_timeout(200)
    assert slim.bounding_box() == box
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 10, steps=10)
    page.mouse.up()
    assert shown_threshold(page) == pytest.approx(0.25, abs=0.03)

    page.get_by_role("button", name="Close").press("Enter")
    expect(hook(page, "cell-0-1")).to_be_focused()


@pytest.mark.parametrize("n_columns", [3, 30])
def test_paper_gets_every_column_of_the_rows_and_no_button(open_html, n_columns):
    y, scores = kinds.binary_rows(300)
    features = {f"a_long_feature_name_{i}": ["some words " * 9] * 300 for i in range(n_columns)}
    page = open_html(Report(y, y_score=scores, features=features).to_html(rows=True), width=700)
    hook(page, "cell-0-1").click()
    page.emulate_media(media="print")
    rows = hook(page, "rows")
    assert rows.locator(".scroller").evaluate("box => box.scrollWidth <= box.clientWidth + 1")
    expect(rows.locator("tbody tr").first.locator("td:visible")).to_have_count(3 + n_columns)
    expect(rows.locator("button:visible")).to_have_count(0)


def test_a_click_shows_the_pictures_of_those_rows(open_html):
    y, scores = kinds.multiclass_rows(3, 200)
    pictures = [np.full((4, 4), row + 2, np.uint8) for row in range(200)]
    report = Report(y, y_score=scores, images=pictures)
    missing = report.rows(slice="confidently_wrong").index[0]
    pictures[missing] = "not there.png"
    page = open_html(Report(y, y_score=scores, images=pictures).to_html(rows=True))
    picks = [
        (hook(page, "cell-1-1"), {"true": 1, "predicted": 1}),
        (hook(page, "low-confidence"), {"slice": "low_confidence"}),
        (hook(page, "confidently-wrong"), {"slice": "confidently_wrong"}),
    ]
    for control, query in picks:
        control.click()
        expected = report.rows(**query)[:24]
        cards = hook(page, "pictures").locator("figure")
        expect(cards).to_have_count(len(expected))
        assert cards.evaluate_all(FIRST_PIXELS) == [
            None if row == missing else row + 2 for row in expected.index
        ]
        true, predicted, confidence = expected.iloc[0]
        caption = f"True {true:.0f}Predicted {predicted:.0f}Confidence {confidence:.1f}"
        expect(cards.first).to_contain_text(caption[:-3])
    expect(cards.first).to_contain_text("No picture")
    assert not page.attempted_requests


def test_a_long_text_opens_in_full(open_html):
    text = "A dull film. " * 200 + "<b>The end.</b>"
    page = open_html(
        Report([0, 1], [1, 1], features={"review": [text, "Fine."]}).to_html(rows=True)
    )
    hook(page, "cell-0-1").click()
    expect(hook(page, "rows")).not_to_contain_text("The end.")
    page.get_by_role("button", name="Show all").click()
    expect(hook(page, "rows")).to_contain_text(text)


@pytest.mark.parametrize("floor", [None, 0.7])
def test_the_column_of_other_answers_lists_them(open_html, floor):
    truth, answer = kinds.language_model_rows(400)
    sure = {"confidence": np.linspace(0.3, 1, 400), "threshold": 0} if floor else {}
    report = Report(truth, answer, classes=kinds.MOODS, **sure)
    page = open_html(report.to_html(rows=True))
    if floor:
        type_into(page, "threshold", floor)
        report.threshold = shown_threshold(page)
    true = report.rows(predicted="other")["y_true"].iloc[0]
    hook(page, f"cell-{kinds.MOODS.index(true)}-3").click()
    expected = report.rows(true=true, predicted="other")
    assert [line[2] for line in listed_rows(page)] == list(expected["y_pred"])
