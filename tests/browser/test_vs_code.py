"""A saved notebook in VS Code, as code-server runs it: with no Jupyter extension or kernel."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import servers
from tests.browser.hosted import SETUP, drag_and_check, enter, expect_theme, expect_threshold, hook
from tests.browser.jupyter import LOAD_SECONDS, write_notebook

pytestmark = pytest.mark.hosts

SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "npm.fetchOnlinePackageInfo": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def code_server(folder, theme):
    data = folder / ".code-server"
    (data / "User").mkdir(parents=True)
    settings = json.dumps(SETTINGS | {"workbench.colorTheme": theme})
    (data / "User" / "settings.json").write_text(settings, encoding="utf-8")
    command = [
        *(shutil.which("code-server") or "code-server", "--bind-addr=127.0.0.1:{port}"),
        *("--auth=none", "--disable-telemetry", "--disable-update-check", "--disable-proxy"),
        *("--disable-workspace-trust", f"--user-data-dir={data}", f"--extensions-dir={data}/none"),
        folder / "work",
    ]
    return servers.serve(command, folder)


def open_from_explorer(page, name):
    """Until the editor has loaded its extensions, it opens a notebook as text."""
    for _ in range(LOAD_SECONDS):
        page.get_by_role("treeitem", name=name).dblclick(timeout=LOAD_SECONDS * 1000)
        page.wait_for_timeout(1000)
        if page.locator(".notebook-editor").count():
            return
    pytest.fail("VS Code never opened the file as a notebook.")


@pytest.mark.parametrize(("theme", "system"), [("dark", "light"), ("light", "dark")])
def test_a_saved_report_takes_the_editors_theme_and_keeps_its_keys(
    browser, tmp_path, theme, system
):
    (tmp_path / "work").mkdir()
    cells = [f"{SETUP}report = Report(y, y_score=p)\nreport", "untouched = 1"]
    path = write_notebook(tmp_path / "work" / "saved.ipynb", cells)
    command = [sys.executable, "-m", "nbconvert", "--execute", "--inplace", path]
    subprocess.run(command, env=servers.environment(tmp_path), check=True)

    # Not watched for errors: the editor throws its own, having no network.
    with (
        code_server(tmp_path, f"Default {theme.title()} Modern") as url,
        browser.new_page(viewport={"width": 1400, "height": 2400}, color_scheme=system) as page,
    ):
        page.goto(url)
        open_from_explorer(page, path.name)
        outputs = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        expect(outputs.locator(".accviz .frame")).to_be_visible(timeout=LOAD_SECONDS * 1000)
        expect_theme(outputs, theme)
        expect(hook(outputs, "notice")).to_contain_text("not connected")
        expect(outputs.get_by_text("needs a running kernel")).to_have_count(0)
        drag_and_check(outputs, 0.3)

        box = hook(outputs, "threshold")
        enter(box, "0.2")
        for key in ("End", "5", "Enter", "Home", "End"):
            page.keyboard.press(key)
            page.wait_for_timeout(200)
        expect_threshold(outputs, 0.25)
        expect(box).to_be_focused()

        page.keyboard.press("ControlOrMeta+s")
        page.wait_for_timeout(1000)
        assert [cell.source for cell in nbformat.read(path, as_version=4).cells] == cells
