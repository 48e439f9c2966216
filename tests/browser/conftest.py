"""Fixtures that give a test a page in Chromium: blank, on an exported file, or on a notebook."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import chromium
from tests.browser.jupyter import NotebookDriver, jupyter_server
from tests.browser.reading import wait_until_drawn

# Playwright's 5 s is too short for a widget's first drawing on a busy machine.
expect.set_options(timeout=20_000)
PAGE_HEIGHT = 1000
# What the hosts throw by themselves, each known by its message and the script that it comes from.
HOST_ERRORS = re.compile(
    # The widget manager, on opening any notebook that has no kernel.
    r"null \(reading 'kernel'\)\n.*/@jupyter-widgets/jupyterlab-manager/"
    # Notebook 7, while it loads its settings.
    r"|undefined \(reading 'schema'\)\n.*/static/notebook/"
)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = chromium.find(playwright)
        if path is None:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(chromium.MISSING)
        with chromium.launch(playwright, path) as browser:
            yield browser


@pytest.fixture
def page_errors():
    """The uncaught errors of this test's pages. Any that are left at the end fail it."""
    errors = []
    yield errors
    ours = [error for error in errors if not HOST_ERRORS.search(error)]
    assert not ours, "Uncaught in the page:\n" + "\n".join(ours)


@pytest.fixture
def new_page(browser, page_errors):
    """Open a watched page, with a browser context of its own that takes these options."""
    pages = []

    def new_page(width=1200, **options):
        page = browser.new_page(viewport={"width": width, "height": PAGE_HEIGHT}, **options)
        page.on("pageerror", lambda error: page_errors.append(error.stack or error.message))
        pages.append(page)
        return page

    yield new_page
    for page in pages:
        page.close()


@pytest.fixture
def page(new_page):
    return new_page(width=1400)


@pytest.fixture
def open_html(new_page, tmp_path_factory):
    """Open HTML text or a Path, offline. `page.attempted_requests` lists what else it asks for."""

    def open_html(html_or_path, width=1200, color_scheme="light", **options):
        path = html_or_path
        if not isinstance(path, Path):
            path = tmp_path_factory.mktemp("page") / "page.html"
            path.write_text(html_or_path, encoding="utf-8")
        url = path.resolve().as_uri()
        page = new_page(width, color_scheme=color_scheme, offline=True, **options)
        page.attempted_requests = []

        def record(request):
            if request.url != url and not request.url.startswith(("blob:", "data:")):
                page.attempted_requests.append(request.url)

        page.on("request", record)
        page.on("websocket", record)
        page.goto(url)
        if options.get("java_script_enabled", True):
            wait_until_drawn(page)
        return page

    return open_html


@pytest.fixture(scope="session")
def lab_server(browser, tmp_path_factory):
    with jupyter_server("jupyterlab", tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="session")
def notebook_server(browser, tmp_path_factory):
    with jupyter_server("notebook", tmp_path_factory.mktemp("notebook")) as server:
        yield server


@pytest.fixture
def lab(page, lab_server):
    driver = NotebookDriver(page, lab_server)
    yield driver
    driver.close()


@pytest.fixture
def notebook7(page, notebook_server):
    driver = NotebookDriver(page, notebook_server)
    yield driver
    driver.close()
