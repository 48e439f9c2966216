"""The exported file: offline, its slider works, and its numbers are scikit-learn's."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn import metrics

from accviz import Report
from accviz._wording import amount, decimal
from tests import kinds
from tests.browser.actions import drag
from tests.browser.reading import (
    hook,
    remarks_of,
    shown_cells,
    shown_matrix,
    shown_remarks,
    shown_threshold,
    table_text,
    type_into,
    value,
)


def assert_agrees_with_scikit_learn(page, y, scores, weights=None):
    predicted = scores >= shown_threshold(page)
    options = {"sample_weight": weights}
    matrix = metrics.confusion_matrix(y, predicted, **options)
    np.testing.assert_allclose(shown_matrix(page), matrix, rtol=0, atol=1e-10 * matrix.sum())
    accuracy = metrics.accuracy_score(y, predicted, **options)
    assert value(page, "accuracy") == pytest.approx(accuracy, abs=2e-6)
    balanced = metrics.balanced_accuracy_score(y, predicted, **options)
    assert value(page, "balanced-accuracy") == pytest.approx(balanced, abs=2e-6)


@pytest.mark.parametrize("scale", [None, 1e-9, 1e9])
def test_every_panel_follows_during_a_drag_with_no_request(open_html, scale):
    y, scores = kinds.binary_rows()
    weights = scale and scale * np.random.default_rng(0).lognormal(size=len(y))
    report = Report(y, y_score=scores, sample_weight=weights)
    page = open_html(report.to_html())
    for fraction in (0.15, 0.8, 0.02):
        drag(hook(page, "slider"), fraction, release=False)
        report.threshold = shown_threshold(page)
        assert report.threshold == pytest.approx(fraction, abs=0.01)
        assert_agrees_with_scikit_learn(page, y, scores, weights)
        unsure = report.low_confidence().accuracy
        assert value(page, "low-confidence-accuracy") == pytest.approx(unsure, abs=2e-6)
        assert hook(page, "verdict").text_content() == report.to_dict()["verdict"]
        page.mouse.up()
    assert page.attempted_requests == []


@pytest.mark.parametrize("kind", ["binary", "weighted", "margins", "3 classes", "multilabel"])
def test_the_page_shows_the_digits_and_findings_that_python_gives(open_html, kind):
    report = kinds.KINDS[kind]()
    page = open_html(report.to_html())
    page.get_by_role("button", name="All metrics").click()
    for key in ["Home", *["PageUp"] * 4, "End", *["PageDown"] * 6]:
        hook(page, "slider").press(key)
        report.threshold = shown_threshold(page)
        script = "cells => cells.map(cell => [cell.dataset.test.slice(7), cell.textContent])"
        shown = dict(page.locator('[data-test^="metric-"]').evaluate_all(script))
        assert shown == {
            name: amount(value) if name in ("n", "n_correct") else decimal(value, 3)
            for name, value in report.metrics()["value"].items()
        }

        table = report.classification_report()[["precision", "recall", "f1"]]
        lines = table_text(page.locator(".classes tbody tr"))[: len(table)]
        assert [line[1:4] for line in lines] == table.map(decimal).to_numpy().tolist()

        # A file keeps the segment that was found when it was written.
        shown, expected = (
            [text for text in texts if not text.startswith("Where ")]
            for texts in (shown_remarks(page), remarks_of(report))
        )
        assert shown == expected


def test_a_file_opens_at_a_threshold_between_stops_and_keys_move_one_stop(open_html):
    y, scores = kinds.binary_rows()
    report = Report(y, y_score=scores.astype("float32"))
    report.threshold = 0.1234567
    stops = report.threshold_curve()["threshold"]
    page = open_html(report.to_html())
    assert shown_threshold(page) == 0.1234567
    assert_agrees_with_scikit_learn(page, y, scores.astype("float32"))
    for stop in stops[stops > 0.1234567][:2]:
        hook(page, "slider").press("ArrowRight")
        assert shown_threshold(page) == stop
        expect(hook(page, "slider")).to_have_attribute("aria-valuetext", f"Threshold {stop}")


def test_a_typed_value_snaps_to_the_nearest_stop_and_shows_that_stop(open_html):
    y, scores = kinds.binary_rows()
    report = Report(y, y_score=scores)
    stops = report.threshold_curve()["threshold"].to_numpy()
    page = open_html(report.to_html())
    for typed in (0.3141592, 0.31415, 7, -1):
        type_into(page, "threshold", typed)
        assert shown_threshold(page) == stops[np.abs(stops - typed).argmin()]
        assert_agrees_with_scikit_learn(page, y, scores)
    type_into(page, "threshold", "")
    assert shown_threshold(page) == stops[0]


def test_the_floor_defers_rows_into_a_column_of_their_own(open_html):
    y, scores = kinds.multiclass_rows(5, 2000)
    page = open_html(Report(y, y_score=scores).to_html())
    for fraction in (0.9, 0.5, 1, 0):
        drag(hook(page, "slider"), fraction)
        answers = np.where(scores.max(axis=1) >= shown_threshold(page), scores.argmax(axis=1), 5)
        expected = metrics.confusion_matrix(y, answers, labels=range(6))[:5]
        np.testing.assert_array_equal(shown_matrix(page), expected)


def test_each_label_of_a_multilabel_task_follows_the_slider(open_html):
    y, scores = kinds.multilabel_rows()
    page = open_html(Report(y, y_score=scores).to_html())
    drag(hook(page, "slider"), 0.3)
    expected = metrics.multilabel_confusion_matrix(y, scores >= shown_threshold(page))
    np.testing.assert_array_equal(shown_matrix(page), expected.reshape(-1, 4))


def test_many_classes_get_ranked_confusions_and_a_table_that_drives_the_heatmap(open_html):
    y, scores = kinds.multiclass_rows(120, 6000)
    page = open_html(Report(y, y_score=scores).to_html())
    drag(hook(page, "slider"), 0.3)
    answers = np.where(scores.max(axis=1) >= shown_threshold(page), scores.argmax(axis=1), 120)
    matrix = metrics.confusion_matrix(y, answers, labels=range(121))
    errors = matrix[:120, :120] * (1 - np.eye(120, dtype=int))

    listed = np.array(table_text(page.locator(".confusions tbody tr")), dtype=int)
    assert listed[:, 2].tolist() == sorted(errors.ravel(), reverse=True)[: len(listed)]
    assert (errors[listed[:, 0], listed[:, 1]] == listed[:, 2]).all()

    page.get_by_role("searchbox").fill("11")
    page.get_by_role("button", name="Recall", exact=True).click()
    lines = table_text(page.locator(".classes tbody tr:not(.average):visible"))
    assert all("11" in line[0] for line in lines)
    assert [line[2] for line in lines] == sorted(line[2] for line in lines)
    cells = shown_cells(page)
    assert {row for row, _ in cells} == {int(line[0]) for line in lines}
    assert all(matrix[at] == number for at, number in cells.items())


def test_a_search_puts_the_very_class_first_and_each_row_shows_its_commonest_mistake(open_html):
    rng = np.random.default_rng(0)
    y = np.arange(20_000) % 200
    guess = np.where((rng.random(len(y)) < 0.3) & (y != 7), (y + rng.poisson(30, len(y))) % 200, y)
    names = {5: "Égret, which has a name far too long to stand over a column"}
    page = open_html(Report(y, guess, class_names=names).to_html(rows=True))
    errors = metrics.confusion_matrix(y, guess) * (1 - np.eye(200, dtype=int))
    cells = shown_cells(page)
    for row in {row for row, _ in cells}:
        assert max(errors[at] for at in cells if at[0] == row) == errors[row].max()
    assert "[" not in page.locator(".heatmap thead").text_content()

    for link in page.locator(".confusions .link").all():
        link.click()
        expect(hook(page, "rows").locator("tbody tr").first).to_be_visible()
    expect(hook(page, "rows").locator("thead th")).to_have_text(["Index", "True", "Predicted"])

    page.locator(".heatmap .cell").last.focus()
    for typed, first in (("7", "7"), ("egret", names[5])):
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(".classes tbody th").first).to_have_text(first)
    expect(page.locator('.cell[tabindex="0"]')).to_be_visible()


def test_lines_keep_their_places_while_a_key_is_kept_down_and_are_sorted_on_release(open_html):
    y, scores = kinds.multiclass_rows(120, 6000)
    page = open_html(Report(y, y_score=scores).to_html())
    lines = page.locator(".classes tbody tr:not(.average)")
    hook(page, "slider").focus()
    page.keyboard.down("PageUp")
    before = [line[0] for line in table_text(lines)]
    for _ in range(8):
        page.keyboard.down("PageUp")
    assert [line[0] for line in table_text(lines)] == before

    answers = np.where(scores.max(axis=1) >= shown_threshold(page), scores.argmax(axis=1), 120)
    matrix = metrics.confusion_matrix(y, answers, labels=range(121))
    assert all(matrix[at] == number for at, number in shown_cells(page).items())
    row_sums = page.locator(".heatmap tbody tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].reduce((sum, c) => sum + +(c.dataset.value ?? 0), 0))"
    )
    assert row_sums == [np.sum(y == int(name)) for name in before]

    page.keyboard.up("PageUp")
    after = table_text(lines)
    assert [line[0] for line in after] != before
    assert [line[3] for line in after] == sorted(line[3] for line in after)
    assert {row for row, _ in shown_cells(page)} == {int(line[0]) for line in after}


def test_crowded_scores_open_on_a_log_odds_axis_that_can_be_switched(open_html):
    page = open_html(kinds.KINDS["crowded"]().to_html())
    switch = page.get_by_role("button", name="Log-odds axis")
    expect(switch).to_have_attribute("aria-pressed", "true")
    drag(hook(page, "slider"), 0.25)
    assert 0 < shown_threshold(page) < 0.001
    switch.click()
    drag(hook(page, "slider"), 0.25)
    assert shown_threshold(page) == pytest.approx(0.25, abs=0.011)


def test_the_download_button_gives_a_working_file_at_the_dragged_threshold(open_html, tmp_path):
    y, scores, _ = kinds.rows_with_features()
    page = open_html(kinds.hostile().to_html())
    for generation, fraction in enumerate((0.2, 0.7)):
        drag(hook(page, "slider"), fraction)
        dragged = shown_threshold(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download HTML").click()
        download.value.save_as(path := tmp_path / f"{generation}.html")
        page = open_html(path)
        assert shown_threshold(page) == dragged
        assert page.title() == " ".join(kinds.HOSTILE)
        assert_agrees_with_scikit_learn(page, y, scores)
        assert page.attempted_requests == []


@pytest.mark.parametrize("scripts", [True, False])
def test_markup_in_names_titles_and_features_stays_text(open_html, scripts):
    page = open_html(kinds.hostile().to_html(rows=True), java_script_enabled=scripts)
    if scripts:
        hook(page, "segment").first.get_by_role("button").click()
        expect(hook(page, "rows").get_by_text(kinds.HOSTILE[1]).last).to_be_visible()
    for text in kinds.HOSTILE:
        expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()
    assert page.locator("img").count() == 0


def test_the_slider_stays_put_under_the_pointer_and_a_slim_one_stays_in_view(open_html):
    page = open_html(kinds.with_features().to_html(), width=800)
    page.locator("summary").click()
    drag(hook(page, "slider"), 0.5, release=False)
    box = hook(page, "slider").bounding_box()
    for fraction in np.linspace(0, 1, 12):
        page.mouse.move(box["x"] + fraction * box["width"], box["y"] + 10)
        assert hook(page, "slider").bounding_box()["y"] == pytest.approx(box["y"], abs=1)
    page.mouse.up()

    slim = page.locator(".slim input")
    expect(slim).to_be_hidden()
    page.set_viewport_size({"width": 800, "height": 400})
    page.locator(".more").scroll_into_view_if_needed()
    expect(slim).to_be_in_viewport()
    slim.click()
    assert shown_threshold(page) == pytest.approx(0.5, abs=0.02)


def test_line_labels_switch_lines_and_the_roc_marker_follows(open_html):
    page = open_html(kinds.binary().to_html())
    lines = page.locator(".chart .line:not(.off)")
    before = lines.count()
    page.locator(".legend").get_by_role("button", name="F1").click()
    assert lines.count() == before + 1

    page.get_by_role("button", name="ROC and precision").click()
    type_into(page, "threshold", 0.2)
    (tn, fp), (fn, tp) = shown_matrix(page)
    script = "marker => [marker.style.left, marker.style.bottom].map(parseFloat)"
    expected = [100 * fp / (fp + tn), 100 * tp / (tp + fn)]
    assert hook(page, "roc-marker").evaluate(script) == pytest.approx(expected, abs=0.02)


def test_segments_follow_the_slider_and_say_where_they_were_found(open_html):
    y, scores, features = kinds.rows_with_features()
    page = open_html(Report(y, y_score=scores, features=features).to_html())
    type_into(page, "threshold", 0.2)
    expect(hook(page, "segments-note")).to_contain_text("Found at threshold 0.5.")
    segment = hook(page, "segment").first
    expect(segment.locator("code")).to_have_text('plan = "basic"')
    inside = features["plan"] == "basic"
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y[inside], scores[inside] >= 0.2)
    expect(segment).to_contain_text(f"{fn} missed · {fp} false alarms")
    accuracy = float(segment.locator(".bar").get_attribute("data-value"))
    assert accuracy == pytest.approx((tn + tp) / inside.sum(), abs=1e-4)


def test_a_ratio_of_nothing_shows_n_a_with_its_reason(open_html):
    page = open_html(Report([0, 1, 1], y_score=[0.1, 0.4, 0.6], threshold=0.95).to_html())
    expect(hook(page, "precision")).to_have_text("n/a")
    expect(hook(page, "precision")).to_have_attribute("title", "No row is predicted as this class.")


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
    expect(page.get_by_text("holds 500 of the 500 rows")).to_be_visible()
    segment = report.segments()["segment"][0]
    picks = [
        (hook(page, "cell-1-0"), {"true": 1, "predicted": 0}),
        (page.get_by_role("button", name="Least sure 5%"), {"slice": "low_confidence"}),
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
    hook(page, cell).click()
    type_into(page, "threshold", 0.8)
    report.threshold = shown_threshold(page)
    assert {int(line[0]) for line in listed_rows(page)} == set(report.rows(**query).index) != set()
