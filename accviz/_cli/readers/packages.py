"""Import the reader of a format that the plain install leaves out."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from accviz._cli.messages import UsageError


def require_package(module: str, purpose: str, extra: str) -> Any:
    """Import a module, or name the extra that brings it."""
    if not find_spec(package := module.partition(".")[0]):
        raise UsageError(f"{purpose} needs {package}. Run: pip install 'accviz[{extra}]'")
    return import_module(module)
