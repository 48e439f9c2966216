"""Time the same work on this code and on the first release, each in a new process."""

import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

RELEASE = "93b75fd"
ROOT = Path(__file__).parent.parent


def now_and_in_release(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    """Give what a module's function returns with each. The release comes from git's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "release.zip"
        subprocess.run(["git", "archive", "-o", archive, RELEASE, "accviz"], cwd=ROOT, check=True)
        return [_with_package(path, function, arguments) for path in (ROOT, archive)]


def _with_package(path: Path, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    sys.path.insert(0, str(path))  # which a spawned process inherits
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(function, *arguments).result()
    finally:
        del sys.path[0]
