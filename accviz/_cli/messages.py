"""Word the library's errors and advice for someone who typed flags, and has no Python."""

import re
import shlex
import warnings
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from accviz._analyses.thresholds.goals import METRIC_OPTIMISED_BY
from accviz._inputs.columns.prices import CELLS
from accviz._text.phrases import Interface


class UsageError(Exception):
    """Bad input, in words that already speak of flags."""


def warn(message: str) -> None:
    """Issue a warning, which the command prints on standard error when it ends."""
    warnings.warn(message, stacklevel=2)


def require_package(module: str, purpose: str, extra: str) -> Any:
    """Import and return a module, or raise an error that names the extra which installs it."""
    if not find_spec(package := module.partition(".")[0]):
        raise UsageError(f"{purpose} needs {package}. Run: pip install 'accviz[{extra}]'")
    return import_module(module)


GOAL_KEYS = (
    *("maximize", "confidence_level"),
    *(name for name in METRIC_OPTIMISED_BY if name != "cost"),
    *(f"cost.{cell}" for cell in CELLS),
)
_SAME_NAME = (
    *("by", "classes", "date_format", "encoding", "features", "goal", "groups", "ignore"),
    *("missing", "on", "pos_label", "prevalence", "score_kind", "threshold", "title"),
)
_SHARED_FLAGS = {
    **{name: f"--{name.replace('_', '-')}" for name in _SAME_NAME},
    **{name: f"--goal {name}" for name in (*GOAL_KEYS, "cost")},
    **{f"cost[{cell!r}]": f"--goal cost.{cell}" for cell in CELLS},
    "y_true": "--true",
    "sample_weight": "--weight",
    "requirement": "--require",
    "path": "--output",
    "best_threshold": "--goal",
}
_LIKE_A_FLAG = re.compile(r"-(?!\d+$)")
_REPORT_FLAGS = {"y_pred": "--pred", "y_score": "--score", "confidence": "--confidence"}
_COMPARE_FLAGS = {"y_pred": "--model", "y_score": "--model", "metric": "--metric"}
# For each command, the flag that stands for each of the library's arguments.
FLAGS = {"report": _SHARED_FLAGS | _REPORT_FLAGS, "compare": _SHARED_FLAGS | _COMPARE_FLAGS}


@dataclass(frozen=True)
class CommandLine(Interface):
    """Words phrases with the flags that one command has.

    >>> from accviz._text.phrases import Keyword
    >>> CommandLine("report").words(("Pass ", Keyword("pos_label", "not paid"), "."))
    "Pass --pos-label 'not paid'."
    >>> CommandLine("compare").words(("Pass ", Keyword("confidence"), "."))
    ''
    """

    command: str
    model: str | None = None  # in a comparison, the model that is at fault

    has_python = False

    def argument(self, name: str) -> str | None:
        """Return the argument's flag."""
        flag = FLAGS[self.command].get(name)
        return f"{flag} {self.model!r}" if flag == "--model" and self.model else flag

    def keyword(self, name: str, value: object) -> str | None:
        """Return the flag and any value, as they would be typed in a shell."""
        if (flag := FLAGS[self.command].get(name)) is None:
            return None
        if name == "cost" and isinstance(value, dict):
            return "--goal " + " ".join(f"cost.{cell}={price}" for cell, price in value.items())
        values = [] if value is ... else value if isinstance(value, list | tuple) else [value]
        typed = [shlex.quote(str(item)) for item in values]
        # Apart from its flag, a label such as -ve would be read as another flag.
        is_joined = name in GOAL_KEYS or (len(typed) == 1 and _LIKE_A_FLAG.match(typed[0]))
        return f"{flag}={''.join(typed)}" if is_joined else " ".join([flag, *typed])
