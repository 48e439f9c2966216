"""The report in a real JupyterLab. Starting a notebook is slow, so each test makes a long visit."""

import inspect
import json
import re

import pytest
from playwright.sync_api import expect
from sklearn.metrics import accuracy_score

from tests import kinds
from tests.browser.actions import drag
from tests.browser.hosted import (
    QUIET_MS,
    SETUP,
    assert_agrees_with_scikit_learn,
    drag_and_check,
    enter,
    expect_slim_slider,
    expect_theme,
    expect_threshold,
    hook,
    live,
    shown_number,
    shown_threshold,
    wait_for_snapshot,
)
from tests.browser.hosted_data import p, p3, y, y3
from tests.pages import searchable

REPORT = "report = Report(y, y_score=p, features=features)\nreport"
AWKWARD = ["$a_b$", "</SCRIPT>", "<img src=x onerror=alert(1)>", "{{x}}"]


def record_frames(page):
    """Return two lists that fill with the text of what goes to the kernel, and what comes back."""
    sent, received = [], []

    def text(frame):
        return frame if isinstance(frame, str) else frame.decode(errors="replace")

    def listen(socket):
        socket.on("framesent", lambda frame: sent.append(text(frame)))
        socket.on("framereceived", lambda frame: received.append(text(frame)))

    page.on("websocket", listen)
    return sent, received


def expect_rows(cell, table, start=0):
    keys = hook(cell, "rows").locator("tbody th")
    expect(keys).to_have_text(list(table.index[start : start + 10]))
    expect(hook(cell, "rows")).to_contain_text(f"of {len(table):,}")


# Not marked `hosts`, so that `make test` drives one notebook from end to end.
def test_the_slider_and_the_kernel_share_one_threshold(lab, open_html, tmp_path):
    sent, _ = record_frames(lab.page)
    lab.open([SETUP, REPORT], windowing=None)
    lab.run()
    cell = live(lab, 1)
    assert assert_agrees_with_scikit_learn(cell) == 0.5

    # Every panel follows a drag, and the kernel hears nothing until it ends.
    panels = cell.locator(".report:visible > section:visible")
    before = panels.all_inner_texts()
    lab.page.wait_for_timeout(QUIET_MS)
    sent.clear()
    hook(cell, "threshold").click()  # its loss of focus must not end the drag
    drag(hook(cell, "slider"), 0.2, release=False)
    lab.page.wait_for_timeout(QUIET_MS)
    dragged = assert_agrees_with_scikit_learn(cell)
    assert dragged == pytest.approx(0.2, abs=0.02)
    assert len(before) >= 5
    assert not set(before) & set(panels.all_inner_texts())
    assert not [frame for frame in sent if "comm_msg" in frame]
    expect(hook(cell, "segments-note")).to_contain_text("at threshold 0.5.")
    lab.page.mouse.up()
    lab.wait_until(f"report.threshold == {dragged}")
    assert [frame for frame in sent if "comm_msg" in frame]
    expect(hook(cell, "segments-note")).to_contain_text(f"at threshold {dragged}.")
    segments = lab.evaluate("report.segments()['segment'].tolist()")
    expect(hook(cell, "segment").locator("code")).to_have_text(segments)

    # Python moves the page, on a stop or off one.
    stops = lab.evaluate("report.threshold_curve()['threshold'].tolist()")
    for threshold in (stops[300], 0.654321):
        lab.execute(f"report.threshold = {threshold}")
        expect_threshold(cell, threshold)
        assert_agrees_with_scikit_learn(cell)

    # An arrow key moves one stop.
    after = [stop for stop in stops if stop > 0.654321]
    for key, stop in [("ArrowRight", after[0]), ("ArrowUp", after[1]), ("ArrowDown", after[0])]:
        hook(cell, "slider").press(key)
        expect_threshold(cell, stop)
    lab.wait_until(f"report.threshold == {after[0]}")

    # So does each repeat of one that is kept down, and the kernel hears when it is let go.
    for _ in range(4):
        lab.page.keyboard.down("ArrowRight")
    lab.page.wait_for_timeout(QUIET_MS)
    expect_threshold(cell, after[4])
    lab.page.keyboard.up("ArrowRight")
    lab.wait_until(f"report.threshold == {after[4]}")

    # To the notebook, these keys mean a new cell, Markdown, a heading and "cut".
    enter(hook(cell, "threshold"), "abm1x")
    enter(hook(cell, "threshold"), "0.123456")
    lab.wait_until("report.threshold == 0.123456")
    expect_threshold(cell, 0.123456)
    assert_agrees_with_scikit_learn(cell)
    assert [saved.cell_type for saved in lab.save().cells] == ["code", "code"]

    enter(hook(cell, "goal-recall"), "83.6")
    exact = lab.evaluate("report.best_threshold(min_recall=0.836)")
    assert exact not in stops
    expect_threshold(cell, exact)
    assert lab.evaluate("report.threshold") == exact

    # A goal is one state too, and stays when the slider moves.
    assert lab.evaluate("report.goal") == {"min_recall": 0.836}
    expect(cell.get_by_text('report.goal = {"min_recall": 0.836}')).to_be_visible()
    cell.get_by_role("button", name="Clear the goal").click()
    lab.wait_until("report.goal is None")
    lab.execute("report.goal = {'min_recall': 0.836}; report.threshold = 0.654321")
    expect(hook(cell, "verdict")).to_contain_text("The goal is missed")
    expect(cell.get_by_text("; report.threshold = 0.654321")).to_be_visible()
    cell.get_by_role("button", name="Back to the goal").click()
    lab.wait_until(f"report.threshold == {exact}")
    expect_threshold(cell, exact)

    # Prices, typed or by row, get Python's own verdict.
    cell.get_by_role("button", name="More goals").click()
    enter(hook(cell, "goal-cost"), "7")
    lab.wait_until("report.goal == {'cost': {'fn': 7, 'fp': 1}}")
    for code in ("pass", "report.goal = {'cost': {'fn': 9e4 * p[::-1], 'fp': 5e3}}"):
        lab.execute(code)
        drag(hook(cell, "slider"), 0.4)
        lab.wait_until(f"report.threshold == {assert_agrees_with_scikit_learn(cell)}")
        expect(hook(cell, "verdict")).to_have_text(lab.evaluate("report.to_dict()['verdict']"))
    cell.get_by_role("button", name="A miss costs").click()
    lab.wait_until("report.threshold == report.best_threshold(**report.goal)")
    expect(hook(cell, "goal-cost")).to_have_value("per row")
    lab.execute("report.goal = {'min_recall': 0.836}")
    expect_threshold(cell, exact)

    with lab.page.expect_download() as download:
        cell.get_by_role("button", name="Download HTML").click()
    download.value.save_as(tmp_path / "report.html")
    file = open_html(tmp_path / "report.html")
    assert assert_agrees_with_scikit_learn(file) == exact
    drag_and_check(file, 0.7)
    assert file.attempted_requests == []

    for theme in ("Dark", "Light"):
        lab.use_theme(theme)
        expect_theme(cell, theme.lower())

    def pages_in_memory_after(runs):
        for _ in range(runs):
            lab.run(1)
            live(lab, 1)
        lab.page.request_gc()
        frames = "[...window[Symbol.for('accviz.frames')]]"
        return lab.page.evaluate(f"{frames}.filter(frame => frame.deref()).length")

    # From run to run the count goes up and down by one. A leak adds one for every run.
    before = pages_in_memory_after(runs=2)
    assert pages_in_memory_after(runs=8) <= before + 1


@pytest.mark.hosts
@pytest.mark.parametrize("windowing", [None, "full"])
def test_the_slim_slider_stays_in_view(lab, windowing):
    lab.page.set_viewport_size({"width": 1000, "height": 600})
    lab.open([SETUP, REPORT], windowing=windowing)
    lab.run()
    box = expect_slim_slider(live(lab, 1)).bounding_box()
    lab.page.mouse.click(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    lab.wait_until("0.2 < report.threshold < 0.3")


@pytest.mark.hosts
def test_a_click_opens_rows_that_the_saved_notebook_does_not_keep(lab):
    _, received = record_frames(lab.page)
    lab.open([SETUP, REPORT, "other = Report(y, y_score=p)\nother", "other.threshold = 0.314159"])
    lab.run()
    cell = live(lab, 1)

    hook(cell, "cell-0-1").click()
    expect(hook(cell, "rows").locator("tbody tr")).to_have_count(10)
    crossed = set(re.findall(r"private-key-\d+", "".join(received)))
    selection = lab.evaluate("report.selection")
    assert crossed == set(selection.index[:10])
    assert len(selection) == ((y == 0) & (p >= 0.5)).sum()
    expect_rows(cell, selection)
    cell.get_by_role("button", name="Next rows").click()
    expect_rows(cell, selection, start=10)

    for target, query in [
        (hook(cell, "segment").first.get_by_role("button"), "segment=0"),
        (hook(cell, "low-confidence"), "slice='low_confidence'"),
        (hook(cell, "confidently-wrong"), "slice='confidently_wrong'"),
        (hook(cell, "cell-1-0"), "true=1, predicted=0"),
    ]:
        target.click()
        expect_rows(cell, lab.evaluate(f"report.rows({query})"))
        assert lab.evaluate(f"report.selection.equals(report.rows({query}))")

    # Open rows follow the threshold, and asking for them never moves it back.
    lab.execute("for cut in (0.2, 0.3, 0.4):\n    report.threshold = cut")
    expect_rows(cell, lab.evaluate("report.selection"))
    lab.page.wait_for_timeout(QUIET_MS)
    assert lab.evaluate("report.threshold") == shown_threshold(cell) == 0.4
    enter(hook(cell, "threshold"), "0.456789")
    lab.page.wait_for_timeout(QUIET_MS)
    lab.wait_until("report.threshold == 0.456789")
    dragged = drag_and_check(cell, 0.8)
    expect(hook(cell, "rows")).to_contain_text(f"of {((y == 1) & (p < dragged)).sum()}")

    wait_for_snapshot(lab, 1, dragged)
    notebook = lab.save()
    pages = [searchable(notebook.cells[i].outputs[0]["data"]["text/html"]) for i in (1, 2)]
    assert "private-" not in json.dumps([notebook, pages])
    lab.reopen_without_kernel()
    for index, threshold in [(1, dragged), (2, 0.314159)]:
        assert assert_agrees_with_scikit_learn(lab.cell(index)) == threshold
        expect(lab.cell(index).locator(".jp-OutputArea-child:visible")).to_have_count(1)
        drag_and_check(lab.cell(index), 0.6)
    enter(hook(lab.cell(1), "threshold"), "0.2500001")
    assert assert_agrees_with_scikit_learn(lab.cell(1)) == 0.25


@pytest.mark.hosts
def test_reports_keep_out_of_each_others_way(lab):
    box = """\
import ipywidgets as widgets
boxed, linked, heard = Report(y, y_score=p), widgets.FloatText(), []
boxed.widget.observe(lambda change: heard.append(change.new), "threshold")
widgets.link((boxed.widget, "threshold"), (linked, "value"))
box = widgets.VBox([linked, boxed.widget])"""
    floor, labels = "floor = Report(y3, y_score=p3)\nfloor", "Report(y, p > 0.5, features=features)"
    lab.open([SETUP, REPORT, "report", floor, labels, box, "box"])
    lab.run()
    first, again, multiclass, no_slider, boxed = (live(lab, index) for index in (1, 2, 3, 4, 6))

    expect_threshold(again, drag_and_check(first, 0.3))
    expect_threshold(first, drag_and_check(again, 0.7))
    assert (shown_threshold(multiclass), shown_threshold(boxed)) == (0, 0.5)

    drag(hook(multiclass, "slider"), 0.6)
    threshold = shown_threshold(multiclass)
    lab.wait_until(f"floor.threshold == {threshold}")
    accepted = p3.max(axis=1) >= threshold
    accuracy = accuracy_score(y3[accepted], p3.argmax(axis=1)[accepted])
    assert shown_number(multiclass, "accuracy") == pytest.approx(accuracy, abs=1e-6)
    hook(multiclass, "cell-0-3").click()
    lab.wait_until(f"len(floor.selection) == {(~accepted & (y3 == 0)).sum()} > 0")

    expect(hook(no_slider, "slider")).to_have_count(0)
    hook(no_slider, "cell-1-1").click()
    expect(hook(no_slider, "rows")).to_contain_text(f"of {((y == 1) & (p > 0.5)).sum()}")

    dragged = drag_and_check(boxed, 0.25)
    lab.wait_until(f"heard == [{dragged}] and linked.value == {dragged}")
    lab.execute("linked.value = 0.41")
    expect_threshold(boxed, 0.41)

    # The first box is still on show after its cell has made others. Those that are not, close.
    lab.execute("shown = box.children[1]")
    lab.run(5)
    lab.execute("unseen = box.children[1]")
    lab.run(5)
    assert lab.evaluate("shown.comm is not None, unseen.comm is None") == (True, True)
    lab.wait_until(f"shown.threshold == {drag_and_check(boxed, 0.6)}")
    lab.run(6)
    lab.execute("boxed.widget")
    assert lab.evaluate("shown.comm is None")

    lab.reload()
    lab.wait_until(f"boxed.threshold == {drag_and_check(live(lab, 6), 0.35)}")


@pytest.mark.hosts
def test_names_stay_text_in_a_widget_a_snapshot_and_an_untrusted_notebook(lab):
    named = f"""\
names = {AWKWARD!r}
Report(names * 9, names * 8 + names[::-1], title=" ".join(names))"""
    comparison = "compare({'$a_b$': Report(y, p > 0.9), 'new': Report(y, p > 0.5)})"
    lab.open([SETUP, named, "Report(y, y_score=p).snapshot()", comparison, "%%latex\n$x_y$"])
    lab.run()

    def expect_text(heading):
        expect(lab.cell(4).locator("mjx-container")).to_be_visible()
        expect(lab.cell(1).locator(f"{heading}:visible")).to_have_text(" ".join(AWKWARD))
        for index, names in [(1, AWKWARD), (3, ["$a_b$"])]:
            expect(lab.cell(index).locator("img, mjx-container")).to_have_count(0)
            for name in names:
                expect(lab.cell(index).locator("th:visible", has_text=name).first).to_be_visible()

    live(lab, 1)
    expect_text("h2")
    drag_and_check(lab.cell(2), 0.3)
    expect(hook(lab.cell(3), "verdict")).to_contain_text("new")
    assert [list(output["data"]) for output in lab.outputs(2)] == [["text/plain", "text/html"]]

    lab.reopen_untrusted()
    expect_text("h3")
    expect(lab.page.locator(".accviz .frame")).to_have_count(0)
    expect(lab.cell(2)).to_contain_text(f"{accuracy_score(y, p >= 0.5):.1%}")
    assert "lasting" not in lab.cell(2).inner_text()


@pytest.mark.hosts
def test_the_line_to_paste_names_a_guessed_class_and_gives_the_page_s_report(lab):
    setup = f"{SETUP}\nimport numpy as np\nargs = dict(y_true=np.where(y, 'fraud', 'ok'))"
    lab.open([setup, "args['y_score'] = np.c_[p, 1 - p]\nreport = Report(**args)\nreport"])
    lab.run()
    cell = live(lab, 1)
    drag(hook(cell, "slider"), 0.2)
    threshold = shown_threshold(cell)
    lab.wait_until(f"report.threshold == {threshold}")
    line = f"pos_label='fraud', threshold={threshold}"
    expect(cell.locator(".report:visible")).to_contain_text(f"give Report {line}")
    assert lab.evaluate(f"Report(**args, {line}).metrics().equals(report.metrics())")
    cell.get_by_role("button", name="Best F1").click()
    lab.wait_until("report.goal == {'maximize': 'f1'}")


@pytest.mark.hosts
def test_the_page_comes_to_show_a_pooled_subgroup_once_a_finding_names_it(lab):
    source = inspect.getsource(kinds.one_clinic_scores_lower)
    lab.open(
        [f"{SETUP}\nimport numpy as np\n{source}", "report = one_clinic_scores_lower()\nreport"]
    )
    lab.run()
    cell = live(lab, 1)
    clinic = cell.locator(".breakdown:visible").get_by_role("button", name="clinic 60")
    expect(clinic).to_have_count(0)
    enter(hook(cell, "threshold"), "0.7")
    expect(clinic).to_have_count(1)
    expect_threshold(cell, 0.7)
    wait_for_snapshot(lab, 1, 0.7)
    clinic.click()
    expect(hook(cell, "rows")).to_contain_text("of 50")
    enter(hook(cell, "threshold"), "0.3")
    lab.wait_until("report.threshold == 0.3")
    expect(clinic).to_have_count(0)
