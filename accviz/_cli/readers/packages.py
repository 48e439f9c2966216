"""Import an optional package that a format needs."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from accviz._cli.messages import UsageError


def require_package(module: str, purpose: str, extra: str) -> Any:
    """Import and return a module, or raise an error that names the extra which installs it."""
    if not find_spec(package := module.partition(".")[0]):
        raise UsageError(f"{purpose} needs {package}. Run: pip install 'accviz[{extra}]'")
    return import_module(module)
