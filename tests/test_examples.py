"""The examples in the README and the docs run as written. test_install.py runs the notebooks."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from accviz._findings import CHECKS

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PYTHON_BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
# Room for a picture or two, but not for the saved state of a widget.
MAX_NOTEBOOK_BYTES = 300_000


def script_of(markdown):
    """Return a page's Python blocks as one script, each line under its number in the page."""
    script = ""
    for block in PYTHON_BLOCK.finditer(markdown):
        script += "\n" * (markdown.count("\n", 0, block.start(2)) - script.count("\n"))
        script += textwrap.dedent(block[2])
    return script


def run_python(*arguments, folder):
    # A process of its own, so an example has only what a reader would, and leaves nothing behind.
    command = [sys.executable, "-W", "error::RuntimeWarning", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace")


def cells_of(notebook):
    return json.loads(notebook.read_text(encoding="utf-8"))["cells"]


def assert_reads_without_a_kernel(notebook):
    text = notebook.read_text(encoding="utf-8")
    assert notebook.stat().st_size <= MAX_NOTEBOOK_BYTES, "Run notebooks/refresh.py."
    assert "<h4>Confusion matrix" in text, "Run notebooks/refresh.py."
    checkout = str(notebook.parents[1])
    for unwanted in ("<script", "vnd.jupyter.widget", '"stderr"', "site-packages", checkout):
        assert text.count(unwanted) == 0, f"{notebook.name} holds {unwanted}"


def test_there_are_examples_to_run():
    assert ROOT / "notebooks" / "tour.ipynb" in NOTEBOOKS
    assert "accviz" in script_of((ROOT / "README.md").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.exists() and "```python" in page.read_text(encoding="utf-8")],
    ids=lambda page: page.name,
)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    script = tmp_path / f"{page.name}.py"
    script.write_text(script_of(page.read_text(encoding="utf-8")), encoding="utf-8")
    run_python(script, folder=tmp_path)


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.name)
def test_a_committed_notebook_is_small_and_shows_its_tables(notebook):
    assert_reads_without_a_kernel(notebook)


def test_each_finding_fires_on_the_trap_that_names_it(capsys):
    namespace, named, caught = {}, [], set()
    for cell in cells_of(ROOT / "notebooks" / "ways-accuracy-misleads.ipynb"):
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            named = re.findall(
                r"`([\w-]+)`", "".join(re.findall(r"(?:Caught|Noted) by .*", source))
            )
            continue
        *steps, last = source.splitlines()
        exec("\n".join(steps), namespace)
        if isinstance(shown := eval(last, namespace), namespace["Report"]):
            namespace["show"](shown)
        fired = re.findall(r"^([\w-]+) \(", capsys.readouterr().out, re.MULTILINE)
        assert set(named) <= set(fired), source
        caught.update(named)
    assert caught == set(CHECKS)


@pytest.mark.slow
def test_the_demo_writes_the_tours_report_and_prints_its_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUTF8", "1")
    verdict = run_python(ROOT / "notebooks" / "demo.py", folder=tmp_path).splitlines()[0]
    assert "91.3%" in verdict
    assert verdict in (tmp_path / "spam-filter.html").read_text(encoding="utf-8")
    assert verdict in (ROOT / "notebooks" / "tour.ipynb").read_text(encoding="utf-8")
