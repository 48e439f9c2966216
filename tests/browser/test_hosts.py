"""The slider in hosts other than JupyterLab: Notebook 7, Voilà, marimo and nbconvert's HTML."""

import re
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import servers
from tests.browser.hosted import (
    SETUP,
    assert_agrees_with_scikit_learn,
    drag_and_check,
    expect_kernel_at,
    expect_slim_slider,
    expect_theme,
    hook,
    wait_for_widgets,
)
from tests.browser.jupyter import LOAD_SECONDS, write_notebook

pytestmark = pytest.mark.slow

NODE_MODULES = Path(__file__).parents[2] / ".venv-hosts" / "node_modules"
REPORT = "report = Report(y, y_score=p)\nreport"


@pytest.fixture
def page(new_page):
    """A window so low that the slider can be scrolled out of it."""
    page = new_page()
    page.set_viewport_size({"width": 1200, "height": 500})
    return page


@pytest.mark.hosts
def test_the_slider_works_in_notebook_7(notebook7):
    notebook7.open([SETUP, REPORT], windowing=None)
    notebook7.run()
    (report,) = wait_for_widgets(notebook7.page, 1)
    notebook7.wait_until(f"report.threshold == {drag_and_check(report, 0.3)}")
    notebook7.execute("report.threshold = 0.654321")
    expect(hook(report, "threshold")).to_have_value("0.654321")
    expect_slim_slider(report)


@pytest.mark.hosts
def test_the_slider_works_in_voila_where_two_cells_hold_the_same_code(page, tmp_path):
    with servers.voila(write_notebook(tmp_path / "app.ipynb", [SETUP, REPORT, REPORT])) as url:
        page.goto(url, timeout=LOAD_SECONDS * 1000)
        first, second = wait_for_widgets(page, 2)
        expect_kernel_at(first, drag_and_check(first, 0.3))
        assert assert_agrees_with_scikit_learn(second) == 0.5
        expect_slim_slider(first)


@pytest.mark.hosts
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_slider_works_in_marimo(page, tmp_path, theme):
    cells = [
        f"{SETUP}import marimo as mo\nreport = Report(y, y_score=p)",
        "again = mo.ui.button(label='Run again', value=0, on_click=lambda runs: runs + 1)\nagain",
        "mo.vstack([mo.md(f'Run {again.value} at {report.threshold}.'), report])",
        "Report(y, y_score=p).snapshot()",
        "compare({'old': Report(y, p > 0.9), 'new': Report(y, p > 0.5)})",
    ]
    script = tmp_path / "app.py"
    script.write_text(
        f'# /// script\n# [tool.marimo.display]\n# theme = "{theme}"\n# ///\n'
        "import marimo\napp = marimo.App(width='medium')\n"
        + "".join(f"@app.cell\ndef _():\n{textwrap.indent(cell, '    ')}\n" for cell in cells),
        encoding="utf-8",
    )
    with servers.marimo(script) as url:
        page.goto(url)
        (report,) = wait_for_widgets(page, 1)
        expect_theme(report, theme)
        dragged = drag_and_check(report, 0.3)
        expect_kernel_at(report, dragged)

        # marimo closes a widget when its cell runs again, though the report lives on.
        page.get_by_role("button", name="Run again").click()
        expect(page.get_by_text(f"Run 1 at {dragged}.")).to_be_visible()
        expect(hook(report, "rows")).to_have_count(0)
        expect_kernel_at(report, drag_and_check(report, 0.6))

        snapshot, comparison = (page.locator("iframe").nth(i).content_frame for i in (0, 1))
        drag_and_check(snapshot, 0.7)
        expect(hook(comparison, "verdict")).to_contain_text("new")
        for frame in (snapshot, comparison):
            expect_theme(frame, theme)
            assert frame.locator("html").evaluate("html => html.scrollHeight <= innerHeight + 1")


def test_the_slider_works_offline_in_nbconvert_html(open_html, tmp_path):
    cells = [SETUP, REPORT, "report.threshold = 0.314159", "Report(y, y_score=p).snapshot()"]
    notebook = write_notebook(tmp_path / "report.ipynb", cells)
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "html", notebook]
    subprocess.run(command, env=servers.environment(tmp_path), check=True)
    page = open_html(notebook.with_suffix(".html"))
    saved, snapshot = page.locator(".accviz").all()
    assert assert_agrees_with_scikit_learn(saved) == 0.314159
    drag_and_check(saved, 0.7)
    assert assert_agrees_with_scikit_learn(snapshot) == 0.5
    drag_and_check(snapshot, 0.2)


@pytest.mark.hosts
def test_an_embedded_widget_waits_for_no_kernel_and_markdown_does_not_mention_one(page, tmp_path):
    notebook = write_notebook(tmp_path / "report.ipynb", [SETUP, REPORT])
    for options in (["--execute", "--inplace"], ["--to", "html"], ["--to", "markdown"]):
        command = [sys.executable, "-m", "nbconvert", *options, notebook]
        subprocess.run(command, env=servers.environment(tmp_path), check=True)
    assert "running kernel" not in notebook.with_suffix(".md").read_text(encoding="utf-8")

    # Online, the page fetches these scripts. Here it gets them from the packages on this machine.
    anywidget = Path(sys.prefix, "share", "jupyter", "nbextensions", "anywidget", "index.js")
    for address, script in {
        "require": NODE_MODULES / "requirejs" / "require.js",
        "html-manager": NODE_MODULES / "@jupyter-widgets/html-manager/dist/embed-amd.js",
        "anywidget": anywidget,
    }.items():
        page.route(re.compile(f"^https:.*{address}"), partial(_answer_with, script))
    page.goto(notebook.with_suffix(".html").as_uri())
    (report,) = wait_for_widgets(page, 1)
    expect(hook(report, "notice")).to_contain_text("not connected")
    drag_and_check(report, 0.3)
    hook(report, "cell-0-1").click()
    expect(hook(report, "rows")).to_have_count(0)


def _answer_with(script, route, _request):
    route.fulfill(path=script, headers={"Access-Control-Allow-Origin": "*"})
