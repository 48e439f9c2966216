"""The widget on the packages that Colab ships, in the classic Notebook that comes with them."""

import secrets
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import servers
from tests.browser.hosted import (
    SETUP,
    drag_and_check,
    enter,
    expect_kernel_at,
    expect_threshold,
    hook,
    saved_threshold,
    wait_for_widgets,
)
from tests.browser.jupyter import LOAD_SECONDS, write_notebook

pytestmark = pytest.mark.hosts

PYTHON = Path(__file__).parents[2] / ".venv-colab" / "bin" / "python"
SAVED = "Jupyter.notebook.get_cell(1).output_area.outputs[0].data['text/html']"


def test_the_widget_works_and_says_when_a_reload_stops_the_saving(page, tmp_path):
    check = "import ipywidgets; assert ipywidgets.__version__ == '7.7.1'"
    cells = [SETUP + check, "report = Report(y, y_score=p)\nreport"]
    path, token = write_notebook(tmp_path / "old.ipynb", cells), secrets.token_hex()
    command = [
        *(PYTHON, "-m", "notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *("--port={port}", "--port-retries=0", f"--NotebookApp.token={token}"),
    ]
    with servers.serve(command, tmp_path) as url:
        page.goto(f"{url}/notebooks/{path.name}?token={token}")
        is_ready = "window.Jupyter?.notebook?.kernel?.info_reply?.status === 'ok'"
        page.wait_for_function(f"() => {is_ready}", timeout=LOAD_SECONDS * 1000)
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        (report,) = wait_for_widgets(page, 1)
        enter(hook(report, "threshold"), "0.123456")
        expect_threshold(report, 0.123456)
        dragged = drag_and_check(report, 0.3)
        expect_kernel_at(report, dragged)
        page.wait_for_function(f"""() => {SAVED}.includes('"threshold":{dragged}}}<')""")
        page.evaluate("async () => { await Jupyter.notebook.save_notebook() }")
        assert saved_threshold(nbformat.read(path, as_version=4)) == dragged
        expect(hook(report, "notice")).to_have_count(0)

        page.reload()
        (report,) = wait_for_widgets(page, 1)
        expect_kernel_at(report, drag_and_check(report, 0.7))
        expect(hook(report, "notice")).to_contain_text("saved notebook will open at an earlier")

        page.evaluate("Jupyter.notebook.kernel.restart()")
        expect(hook(page, "notice")).to_contain_text("not connected")
