"""The exported file: offline, its slider works, and its numbers are scikit-learn's."""

from html import escape

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn import metrics

from accviz import Report
from accviz._text.wording import amount, decimal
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
    if weights is not None:  # three significant digits of each class's total
        step = 10 ** (np.floor(np.log10(matrix.sum(axis=1, keepdims=True))) - 2)
        matrix = step * np.round(matrix / step)
    np.testing.assert_allclose(shown_matrix(page), matrix, rtol=0, atol=1e-10 * matrix.sum())
    accuracy = metrics.accuracy_score(y, predicted, **options)
    assert value(page, "accuracy") == pytest.approx(accuracy, abs=last_place(weights))
    balanced = metrics.balanced_accuracy_score(y, predicted, **options)
    assert value(page, "balanced-accuracy") == pytest.approx(balanced, abs=last_place(weights))


def last_place(weights):
    """Finer shares of weights would give single rows' weights away."""
    return 2e-6 if weights is None else 1e-4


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
        assert value(page, "low-confidence-accuracy") == pytest.approx(
            unsure, abs=last_place(weights)
        )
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
    report = Report(y, y_score=scores, score_kind="margin", threshold=0.5)
    stops = report.threshold_curve()["threshold"].to_numpy()
    page = open_html(report.to_html())
    for typed in (0.3141592, 0.31415, 7, -1):
        type_into(page, "threshold", typed)
        assert shown_threshold(page) == stops[np.abs(stops - typed).argmin()]
        expect(hook(page, "typed")).to_contain_text(f"no values at {typed}.")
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
        expected = expected if expected[:, 5].any() else expected[:, :5]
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

    page.get_by_role("button", name="ROC, precision").click()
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


@pytest.mark.parametrize(
    ("typed", "threshold", "hint"),
    [
        ("0,25", 0.25, ""),
        (" ,25 ", 0.25, ""),
        ("15 %", 0.15, ""),
        ("2e-1", 0.2, ""),
        ("15", 0.5, "15 is above every probability. For 15%, type 0.15."),
        ("-1", 0.5, "from 0 to 1"),
        ("150%", 0.5, "from 0 to 1"),
        ("0.2.5", 0.5, "Type a number"),
        ("1,250", 0.5, "Type 1250 or 1.25"),
    ],
)
def test_a_typed_number_is_read_as_meant_or_gets_a_hint(open_html, typed, threshold, hint):
    page = open_html(kinds.binary(n=300).to_html())
    type_into(page, "threshold", typed)
    assert shown_threshold(page) == threshold
    expect(hook(page, "typed")).to_contain_text(hint)
    assert hook(page, "typed").is_visible() == bool(hint)


def test_an_empty_cell_of_a_binary_matrix_has_its_zero_and_its_caption(open_html):
    page = open_html(Report([0, 0, 1], y_score=[0.1, 0.2, 0.3]).to_html())
    expect(hook(page, "cell-1-1")).to_have_text("00% · found")
    expect(hook(page, "cell-0-1")).to_have_text("00% · false alarms")


def test_a_weight_too_small_to_show_does_not_read_as_none(open_html):
    report = Report([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=[51_234.56, 12.34, 78.9, 300])
    page = open_html(report.to_html())
    expect(hook(page, "cell-0-1")).to_have_text("<100<1% · false alarms")
    assert shown_matrix(page).tolist() == [[51_200, 0], [79, 300]]


def test_the_deferred_rows_are_counted(open_html):
    y, scores = kinds.multiclass_rows(5, 3000)
    report = Report(y, y_score=scores, threshold=0.9, sample_weight=1 + y)
    deferred = f"{np.sum(scores.max(axis=1) < 0.9):,} rows"
    expect(open_html(report.to_html()).locator(".tiles")).to_contain_text(f"{deferred} deferred")
    assert f"The confidence threshold defers {deferred}." in str(report)


def test_rare_positives_fill_the_chart_and_so_does_an_accuracy_near_the_top(open_html):
    rng = np.random.default_rng(0)
    scores = rng.beta(1.5, 25, 10_000)
    page = open_html(Report(rng.random(len(scores)) < scores, y_score=scores).to_html())
    area, places = page.locator(".chart .area").bounding_box(), []
    for threshold in np.quantile(scores, [0.05, 0.99]).round(2):
        type_into(page, "threshold", threshold)
        places.append(page.locator(".cursor").bounding_box()["x"])
    assert places[1] - places[0] > 0.3 * area["width"]

    confidence = 1 - rng.beta(0.3, 4, 10_000).clip(0, 0.6)
    scores = np.column_stack([confidence, (1 - confidence) / 2, (1 - confidence) / 2])
    turn = np.arange(len(scores)) % 3
    scores = np.take_along_axis(scores, (np.arange(3) - turn[:, None]) % 3, axis=1)
    y = np.where(rng.random(len(turn)) < confidence, turn, (turn + 1) % 3)
    page = open_html(Report(y, y_score=scores).to_html())
    expect(page.locator(".chart .gridline")).to_have_text(["90%", "95%", "100%", "none", "all"])
    top, middle = (page.locator(".chart .gridline").nth(i).bounding_box()["y"] for i in (2, 1))
    dot = page.locator(".chart .point").first.bounding_box()
    drawn = 1 - 0.05 * (dot["y"] + dot["height"] / 2 - top) / (middle - top)
    assert drawn == pytest.approx(value(page, "accuracy"), abs=0.002)


def test_a_sandbox_that_drops_downloads_gets_another_way_to_the_file(open_html):
    html = escape(kinds.binary().to_html())
    frame = f'<iframe sandbox="allow-scripts" width=1000 height=900 srcdoc="{html}"></iframe>'
    page = open_html(f"<meta charset=utf-8><textarea></textarea>{frame}")
    inner = page.frame_locator("iframe")
    type_into(inner, "threshold", 0.3)
    inner.get_by_role("button", name="Download HTML").click()
    inner.get_by_role("button", name="Copy the file’s text").click()
    expect(inner.get_by_role("button", name="Copied")).to_be_focused()
    page.locator("textarea").press("ControlOrMeta+v")
    file = open_html(page.locator("textarea").input_value())
    assert shown_threshold(file) == 0.3
    file.get_by_role("button", name="Download HTML").click()
    expect(file.locator(".other-way")).to_be_hidden()


def test_a_tool_that_asks_only_for_html_gets_the_page_which_says_that_it_is_a_snapshot(open_html):
    page = open_html("<meta charset=utf-8>" + kinds.binary()._repr_html_())
    expect(hook(page, "notice")).to_be_hidden()
    drag(hook(page, "slider"), 0.2)
    assert_agrees_with_scikit_learn(page, *kinds.binary_rows())
    expect(hook(page, "notice")).to_contain_text("changes nothing in Python")


def test_rounding_many_small_weights_changes_no_share_and_no_order(open_html):
    rng = np.random.default_rng(0)
    y, weights = rng.integers(200, size=240_000), rng.uniform(0.5, 1.5, 240_000)
    guess = np.where(rng.random(len(y)) < 0.6, y, rng.integers(200, size=len(y)))
    report = Report(y, guess, sample_weight=weights)
    page, matrix = open_html(report.to_html()), report.confusion_matrix().to_numpy()
    row = next(iter(shown_cells(page)))[0]
    hook(page, f"cell-{row}-{row}").hover()
    share = int(hook(page, f"cell-{row}-{row}").get_attribute("title")[-4:-2])
    assert share == pytest.approx(100 * matrix[row, row] / matrix[row].sum(), abs=1.5)
    script = "row => [...row.cells].reduce((sum, cell) => sum + +(cell.dataset.value ?? 0), 0)"
    total = page.locator(".heatmap tbody tr").first.evaluate(script)
    assert total == pytest.approx(matrix[row].sum(), abs=5)

    order = np.argsort(-(matrix * (1 - np.eye(200))).ravel())[:5]
    worst = [[str(label) for label in divmod(cell, 200)] for cell in order]
    assert [line[:2] for line in table_text(page.locator(".confusions tbody tr"))[:5]] == worst
    lines = str(report).partition("Worst confusions")[2].splitlines()[2:7]
    assert [line.split()[:2] for line in lines] == worst
