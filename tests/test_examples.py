"""The examples in the README and the docs run as written. test_install.py runs the notebooks."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

from accviz._findings import CHECKS
from tools.examples import is_example, run_in_order

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
GUIDE = sorted((ROOT / "docs" / "guide").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
MAX_WORDS_IN_GUIDE = 7000
# Room for a picture or two, but not for the saved state of a widget.
MAX_NOTEBOOK_BYTES = 300_000


def examples_of(page):
    """Return a page's Python. Only the guide also writes the files that its commands read."""
    blocks = CODE_BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if page in GUIDE or block[0] == "python"]


def run_python(*arguments, folder):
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


def test_there_are_examples_to_run_and_the_guide_has_no_code_that_cannot_be():
    assert ROOT / "notebooks" / "tour.ipynb" in NOTEBOOKS
    assert GUIDE
    for page in [ROOT / "README.md", *GUIDE]:
        assert examples_of(page)
        assert all(is_example(*block) for block in examples_of(page)), page.name


def test_the_guide_is_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in GUIDE) < MAX_WORDS_IN_GUIDE


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", list(filter(examples_of, PAGES)), ids=lambda page: f"{page.parent.name}/{page.name}"
)
def test_the_examples_of_a_page_run_in_order_with_no_warning(page):
    examples = examples_of(page)
    assert len(list(run_in_order(examples, page.name))) == len(examples)
    plt.close("all")


def test_an_example_that_is_deprecated_fails():
    example = "python", "import warnings; warnings.warn('old', FutureWarning)"
    with pytest.raises(FutureWarning):
        list(run_in_order([example], "a page"))


def test_the_readmes_links_lead_to_files():
    # The site's strict build checks those of every other page.
    links = re.findall(r'(?:\]\(|src=")([^)#"]+)', (ROOT / "README.md").read_text(encoding="utf-8"))
    assert links
    assert [link for link in links if not (ROOT / link).is_file()] == []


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
