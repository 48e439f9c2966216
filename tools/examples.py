"""Run the examples of a Markdown page in order, as a notebook would, for the site and the tests."""

import ast
import io
import os
import shlex
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple


class Output(NamedTuple):
    """What an example printed, and the value of its last line if that is an expression."""

    printed: str
    value: object = None


def is_example(language: str, code: str) -> bool:
    """Return whether a block is Python or an accviz command."""
    return language == "python" or (language == "sh" and code.startswith("accviz "))


def run_in_order(examples: Iterable[tuple[str, str]], page: str) -> Iterator[Output]:
    """Run (language, code) pairs in one namespace and an empty folder.

    Every warning is an error, so that no example relies on what a library has deprecated.
    """
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with _in_empty_folder():
        for language, code in examples:
            yield _run_python(code, namespace, page) if language == "python" else _run_command(code)


@contextmanager
def _in_empty_folder() -> Iterator[None]:
    start = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(start)


def _run_python(code: str, namespace: dict[str, Any], page: str) -> Output:
    module, name = ast.parse(code), f"an example of {page}"
    last = module.body.pop().value if isinstance(module.body[-1], ast.Expr) else ast.Constant(None)
    expression = ast.fix_missing_locations(ast.Expression(last))
    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", ResourceWarning)  # of whatever happens to be collected now
        exec(compile(module, name, "exec"), namespace)
        value = eval(compile(expression, name, "eval"), namespace)
    return Output(printed.getvalue(), value)


def _run_command(code: str) -> Output:
    command = [sys.executable, "-X", "utf8", "-m", *shlex.split(code.replace("\\\n", " "))]
    return Output(subprocess.check_output(command, encoding="utf-8"))
