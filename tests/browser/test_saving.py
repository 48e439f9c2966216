"""A notebook saves the threshold that its page shows, or else the page says that it will not."""

import shutil
import time

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.hosted import (
    SETUP,
    assert_agrees_with_scikit_learn,
    drag_and_check,
    enter,
    expect_threshold,
    hook,
    live,
    saved_threshold,
    wait_for_snapshot,
)
from tests.browser.jupyter import PANEL, SYNC_SECONDS

REPORT = "report = Report(y, y_score=p)\nreport"
BOTH_APPS = pytest.mark.parametrize("app", ["lab", "notebook7"], indirect=True)
pytestmark = [pytest.mark.hosts, pytest.mark.slow, pytest.mark.usefixtures("browser")]


@pytest.fixture
def app(request):
    return request.getfixturevalue(request.param)


def press_save(app):
    """Save by keyboard, from wherever the focus is, and return what the file then holds."""
    before, deadline = app.path.stat().st_mtime_ns, time.monotonic() + SYNC_SECONDS
    app.page.keyboard.press("ControlOrMeta+s")
    while app.path.stat().st_mtime_ns == before:
        assert time.monotonic() < deadline, "Ctrl+S saved nothing."
        app.page.wait_for_timeout(100)
    while True:
        app.page.wait_for_timeout(300)
        try:
            return nbformat.read(app.path, as_version=4)
        except nbformat.reader.NotJSONError:  # a save is being written, perhaps the second
            assert time.monotonic() < deadline, "The notebook was never written in full."


@BOTH_APPS
def test_the_notebook_gets_the_keys_that_the_page_does_not_use(app):
    app.open([SETUP, REPORT, "pass"])
    app.run()
    cell = live(app, 1)
    # At once, before Python has sent the page for this threshold.
    assert drag_and_check(cell, 0.3) == saved_threshold(press_save(app))
    enter(hook(cell, "threshold"), "0,25")
    assert saved_threshold(press_save(app)) == 0.25
    cell.get_by_role("button", name="Best F1").click()
    best = app.evaluate("report.best_threshold('f1')")
    assert saved_threshold(press_save(app)) == best

    for control in (
        hook(cell, "slider"),
        hook(cell, "cell-0-1"),
        cell.locator(".fold:visible").first,
    ):
        count = app.evaluate("get_ipython().execution_count")
        control.click()
        app.page.keyboard.press("Shift+Enter")
        app.wait_until(f"get_ipython().execution_count == {count + 1}")
        expect_threshold(live(app, 1), 0.5)

    # To the notebook, these keys mean another cell, a heading, a new cell and "cut".
    hook(cell, "slider").click()
    for key in ("ArrowDown", "End"):
        app.page.keyboard.press(key)
    expect_threshold(cell, 1)
    enter(hook(cell, "threshold"), "1bx")
    assert [saved.cell_type for saved in app.save().cells] == ["code"] * 3
    drag_and_check(cell, 0.3)
    app.page.keyboard.press("b")
    expect(app.page.locator(".jp-Notebook .jp-Cell")).to_have_count(4)


@BOTH_APPS
def test_a_drag_is_saved_after_a_reload_a_reopening_and_a_paste(app):
    def cut_and_paste():
        app.select(1)
        app.command("notebook:cut-cell")
        app.select(0)
        app.command("notebook:paste-cell-below")

    app.open([SETUP, REPORT, "pass"])
    app.run()
    losses = [app.reload, cut_and_paste, *[app.close_and_reopen] * (app.server.app == "jupyterlab")]
    for lose_the_display_id, fraction in zip(losses, (0.2, 0.7, 0.4), strict=False):
        lose_the_display_id()
        dragged = drag_and_check(live(app, 1), fraction)
        wait_for_snapshot(app, 1, dragged)
        saved = app.save()
        assert saved_threshold(saved) == dragged
        assert f"threshold {dragged}" in saved.cells[1].outputs[0]["data"]["text/plain"]
        expect(hook(app.cell(1), "notice")).to_have_count(0)

    app.execute("report.threshold = 0.654321")
    wait_for_snapshot(app, 1, 0.654321)
    app.reopen_without_kernel()
    assert assert_agrees_with_scikit_learn(app.cell(1)) == 0.654321
    expect(hook(app.cell(1), "notice")).to_contain_text("not connected")


@pytest.mark.parametrize("ending", ["restartKernel()", "shutdown()"])
def test_a_page_says_that_it_is_not_connected_once_its_kernel_has_gone(lab, ending):
    lab.open([SETUP, REPORT])
    lab.run()
    cell = live(lab, 1)
    expect(cell.get_by_text("Not connected").locator("visible=true")).to_have_count(0)
    dragged = drag_and_check(cell, 0.15)
    lab.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.{ending} }}")
    expect(hook(cell, "notice")).to_contain_text("not connected")
    expect(cell.locator("header:visible")).to_contain_text("Not connected")
    assert assert_agrees_with_scikit_learn(cell) == saved_threshold(lab.save()) == dragged
    drag_and_check(cell, 0.7)
    hook(cell, "cell-0-1").click()
    expect(hook(cell, "rows")).to_have_count(0)


def test_a_page_says_so_while_python_has_not_answered_and_a_save_keeps_the_drag(lab):
    lab.open([SETUP, REPORT])
    lab.run()
    cell = live(lab, 1)
    lab.execute("import time; report._view.observers.insert(0, lambda: time.sleep(6))")
    dragged = drag_and_check(cell, 0.3)
    expect(hook(cell, "notice")).to_contain_text("Python has not answered")
    assert saved_threshold(lab.save()) == dragged
    expect(hook(cell, "notice")).to_have_count(0)
    assert lab.evaluate("report.threshold") == dragged
    # The page that stood in for Python's had no tables.
    lab.page.wait_for_function(
        f"{PANEL}.model.cells.get(1).outputs.get(0).data['text/html'].includes('<table>')"
    )


def test_a_copy_of_an_open_notebook_shows_its_saved_page(lab):
    lab.open([SETUP, REPORT])
    lab.run()
    dragged = drag_and_check(live(lab, 1), 0.3)
    lab.save()
    copy = shutil.copy(lab.path, lab.path.with_name(f"copy-{lab.path.name}"))
    lab.command("docmanager:open", path=copy.name)
    panel = lab.page.locator(".jp-NotebookPanel").nth(1)
    expect(hook(panel, "notice")).to_contain_text("not connected")
    assert assert_agrees_with_scikit_learn(panel) == dragged


def test_the_page_speaks_of_the_report_by_its_name_and_only_of_its_own_selection(lab):
    box = "import ipywidgets\nbox = ipywidgets.Output()\nbox"
    cells = ["churn = Report(y, y_score=p)\nchurn", "churn", "Report(y, y_score=p)", box]
    lab.open([SETUP, *cells, "box.append_display_data(churn)"])
    lab.run()
    first, second, nameless, boxed = (live(lab, index) for index in (1, 2, 3, 4))
    assert lab.outputs(5) == []

    dragged = drag_and_check(boxed, 0.3)
    expect(first.locator(".keep code:visible")).to_have_text(f"churn.threshold = {dragged}")
    nameless_threshold = drag_and_check(nameless, 0.6)
    expect(nameless.locator(".keep code:visible")).to_have_text(f"threshold={nameless_threshold}")

    hook(first, "cell-0-1").click()
    expect(hook(first, "rows")).to_contain_text("they are churn.selection")
    hook(second, "cell-1-0").click()
    expect(hook(second, "rows")).to_contain_text("they are churn.selection")
    expect(hook(first, "rows")).not_to_contain_text("selection")

    lab.execute("older, churn = churn, None")
    dragged = drag_and_check(first, 0.4)
    expect(first.locator(".keep code:visible")).to_have_text(f"older.threshold = {dragged}")


def test_typing_is_saved_exactly_and_no_answer_from_python_overwrites_it(lab):
    lab.open([SETUP, REPORT])
    lab.run()
    box = hook(live(lab, 1), "threshold")
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially("0.123456")
    press_save(lab)
    lab.page.wait_for_timeout(2500)
    saved = nbformat.read(lab.path, as_version=4)
    assert saved_threshold(saved) == 0.123456
    assert "<table>" in saved.cells[1].outputs[0]["data"]["text/html"]

    box.press("ControlOrMeta+a")
    box.press_sequentially("0.4")
    lab.execute("report.threshold = 0.654321")
    lab.page.wait_for_timeout(500)
    box.press_sequentially("56")
    box.press("Enter")
    lab.wait_until("report.threshold == 0.456")


def test_the_segments_follow_a_list_that_grows_and_shrinks(lab):
    lab.open([SETUP, "report = Report(y, y_score=p, features=features)\nreport"])
    lab.run()
    cell, lengths = live(lab, 1), []
    for threshold in (0.5, 0.99999, 0.4, 0.0, 0.5):
        lab.execute(f"report.threshold = {threshold}")
        segments = lab.evaluate("report.segments()['segment'].tolist()")
        expect_threshold(cell, f"{threshold:g}")
        expect(hook(cell, "segment").locator("code")).to_have_text(segments)
        lengths.append(len(segments))
    assert len(set(lengths)) > 1


def test_a_click_on_a_subgroup_selects_its_rows_in_python(lab):
    lab.open([SETUP, "report = Report(y, y_score=p, features=features, by='plan')\nreport"])
    lab.run()
    cell = live(lab, 1)
    cell.locator(".breakdown:visible").get_by_role("button", name="plus").click()
    lab.wait_until("set(report.selection.index) == set(features.query('plan == \"plus\"').index)")
    dragged = drag_and_check(cell, 0.3)
    expect(cell.locator("section:visible", has_text="What differs")).to_contain_text(f"{dragged})")
