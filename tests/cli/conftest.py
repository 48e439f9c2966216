"""Run the command line in a folder of its own, which holds clean.csv."""

import json
import re
import shlex

import pytest

from accviz._cli import main
from tests.cli.loans import CSV

PYTHON = re.compile(r"y_true|y_pred|y_score|sample_weight|pos_label|Report|pandas|Traceback|\w\(")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clean.csv").write_text(CSV, encoding="utf-8")

    def run(command):
        return main(shlex.split(command)), *capsys.readouterr()

    return run


@pytest.fixture
def record(run, tmp_path):
    def record(command, warning=""):
        status, _, error = run(f"{command} -o record.json")
        assert (status, error) == (0, warning and f"accviz: warning: {warning}\n")
        return json.loads((tmp_path / "record.json").read_text(encoding="utf-8"))

    return record


@pytest.fixture
def refusal(run):
    def refusal(command):
        status, out, error = run(command)
        assert (status, out, error.count("\n")) == (2, "", 1)
        assert not PYTHON.search(error)
        assert "accviz stopped on an internal error" not in error
        return error

    return refusal
