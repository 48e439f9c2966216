"""The package installs and works away from the checkout: as a wheel, from git, and on Binder."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.test_examples import assert_reads_without_a_kernel

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
# uv links files from its cache, so a whole new environment takes seconds where pip takes minutes.
UV = (sys.executable, "-m", "uv", "--system-certs")
# Without the last two, Python would quietly use UTF-8 in the C locale.
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
WRITE_REPORT = """
import sys, accviz
assert accviz.__file__.startswith(sys.prefix), accviz.__file__
accviz.Report([0, 1, 1, 0], y_score=[0.1, 0.9, 0.4, 0.6], **{options!a}).to_html("report.html")
"""


def run(*command, folder, status=0, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=folder, env=inherited | variables, capture_output=True, check=False
    )
    assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
    return (done.stderr if status else done.stdout).decode()


def new_environment(*requirements, folder):
    """Install into an empty environment, from `folder`, and return its Python."""
    environment = folder / ".venv"
    run(*UV, "venv", "--python", sys.executable, environment, folder=folder)
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(*UV, "pip", "install", "--python", python, *requirements, folder=folder)
    return python


def write_report(python, folder, variables=None, **options):
    run(python, "-c", WRITE_REPORT.format(options=options), folder=folder, **(variables or {}))
    return (folder / "report.html").read_text(encoding="utf-8")


def copy_checkout(folder):
    """Copy what a clone would hold, with the edits that are not yet committed."""
    listing = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=ROOT
    )
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(*UV, "build", "--sdist", "--out-dir", folder, ROOT, folder=folder)
    (sdist,) = folder.glob("*.tar.gz")
    run(*UV, "build", "--wheel", "--out-dir", folder, sdist, folder=folder)
    (wheel,) = folder.glob("*.whl")
    return sdist, wheel


@pytest.fixture(scope="module")
def wheel_python(distributions, tmp_path_factory):
    return new_environment(distributions[1], folder=tmp_path_factory.mktemp("wheel"))


def test_the_distributions_hold_the_page_and_the_type_marker(distributions):
    web = (ROOT / "accviz" / "_render" / "web").rglob("*")
    page = {p.relative_to(ROOT).as_posix() for p in web if p.suffix in {".js", ".css", ".html"}}
    assert page
    with tarfile.open(distributions[0]) as sdist, zipfile.ZipFile(distributions[1]) as wheel:
        in_both = {name.partition("/")[2] for name in sdist.getnames()} & set(wheel.namelist())
    assert (page | {"accviz/py.typed"}) - in_both == set()


def test_the_wheel_writes_a_report(wheel_python, tmp_path):
    assert "verdict" in write_report(wheel_python, tmp_path)


def test_the_wheel_writes_chinese_names_in_an_ascii_locale(wheel_python, tmp_path):
    names = {0: "正常邮件", 1: "垃圾邮件"}
    html = write_report(wheel_python, tmp_path, ASCII_LOCALE, class_names=names)
    assert names[1] in html


def test_the_wheel_alone_runs_its_command_and_names_the_extras_that_it_lacks(
    wheel_python, tmp_path
):
    (tmp_path / "a.csv").write_text("y,p\n猫,0.9\ndog,0.2\n", encoding="utf-8")
    flags = ("--true", "y", "--score", "p")
    for command in ([wheel_python.with_name("accviz")], [wheel_python, "-m", "accviz"]):
        out = run(*command, "report", "a.csv", *flags, folder=tmp_path, **ASCII_LOCALE)
        assert 'positive class "\\u732b"' in out
    for name, extra in {"a.xlsx": "excel", "a.parquet": "parquet"}.items():
        (tmp_path / name).touch()
        assert f"accviz[{extra}]" in run(
            *command, "report", name, *flags, folder=tmp_path, status=2
        )


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal")
def test_the_command_shows_its_progress_on_a_terminal(wheel_python, tmp_path):
    (tmp_path / "a.csv").write_text("y,p\n1,0.9\n0,0.2\n")
    screen, terminal = os.openpty()
    command = [wheel_python.with_name("accviz"), "report", "a.csv", "--true", "y", "--score", "p"]
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.set_blocking(screen, False)  # with nothing shown, fail rather than wait
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert re.search("Reading a.csv.*Judging", shown, re.DOTALL)


def test_the_tests_of_deciding_and_shipping_pass_on_the_wheel(distributions, tmp_path):
    others = ("pytest", "duckdb", "statsmodels", "markdown-it-py")
    python = new_environment(f"{distributions[1]}[excel,parquet]", *others, folder=tmp_path)
    shutil.copytree(ROOT / "tests", tmp_path / "tests")
    names = ("check", "rule", "files", "money", "label_thresholds", "prevalence")
    tests = [next(tmp_path.glob(f"tests/**/test_{name}.py")) for name in names]
    tests += [tmp_path / f"tests/cli/test_{name}.py" for name in ("command_line", "formats")]
    run(python, "-m", "pytest", "-q", "-m", "not slow and not simulation", *tests, folder=tmp_path)


def test_an_install_from_a_git_url_writes_a_report(tmp_path):
    repository = copy_checkout(tmp_path / "repository")
    settings = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        run("git", *settings, *arguments, folder=repository)
    python = new_environment(f"git+{repository.as_uri()}", folder=tmp_path)
    assert "verdict" in write_report(python, tmp_path)


def test_the_binder_environment_runs_the_notebooks_from_top_to_bottom(tmp_path):
    # repo2docker installs binder/requirements.txt from the root of its copy of the repository.
    repository = copy_checkout(tmp_path)
    python = new_environment("-r", "binder/requirements.txt", folder=repository)
    notebooks = sorted((repository / "notebooks").glob("*.ipynb"))
    assert notebooks
    run(
        python, "-W", "error::RuntimeWarning", "notebooks/refresh.py", *notebooks, folder=repository
    )
    for notebook in notebooks:
        assert_reads_without_a_kernel(notebook)
