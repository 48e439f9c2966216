"""Choose which tests run, and keep what they write out of the checkout."""

import gc
from collections import defaultdict

import matplotlib as mpl
import pytest

mpl.use("Agg")

HOST_FIXTURES = {"lab_server", "notebook_server"}
ON_REQUEST = ("hosts", "lengthy", "spark")
NOT_QUICK = {"browser", "simulation", "slow", "thorough", *ON_REQUEST}
SLOW_ENGINES = ("dask", "duckdb")


class DoctestFolder:
    """A plug-in, since a plain fixture here would not reach the doctests in accviz/."""

    @pytest.fixture(autouse=True)
    def _run_doctests_in_a_temporary_folder(self, request, monkeypatch):
        if isinstance(request.node, pytest.DoctestItem):
            monkeypatch.chdir(request.getfixturevalue("tmp_path"))


def pytest_configure(config):
    config.pluginmanager.register(DoctestFolder())


def mark_quick(items):
    """Mark the first and the last case of every test that needs no browser and is not slow."""
    by_test = defaultdict(list)
    for item in items:
        is_slow = NOT_QUICK.intersection(mark.name for mark in item.iter_markers())
        if not is_slow and not any(engine in item.name for engine in SLOW_ENGINES):
            by_test[item.nodeid.partition("[")[0]].append(item)
    for cases in by_test.values():
        for item in {cases[0], cases[-1]}:
            item.add_marker("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if HOST_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    mark_quick(items)
    # Once started, Playwright holds the thread's event loop, and `asyncio.run` no longer works.
    items.sort(key=lambda item: "browser" in item.fixturenames)
    # A default `-m "not spark"` would be lost to any other -m on the command line.
    for mark in ON_REQUEST:
        if mark not in config.getoption("markexpr"):
            config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker(mark)])
            items[:] = [item for item in items if not item.get_closest_marker(mark)]


def pytest_collection_finish():
    # All that is imported by now stays, so no collection of garbage need walk through it again.
    gc.collect()
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum("No Chromium" in str(report.longrepr) for report in skipped):
        message = f"NO CHROMIUM: {count} BROWSER TESTS DID NOT RUN"
        terminalreporter.write_sep("!", message, red=True, bold=True)
