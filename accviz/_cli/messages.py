"""Word the library's errors and advice for someone who typed flags, and has no Python."""

import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from accviz._analyses.thresholds.goals import METRIC_OPTIMISED_BY
from accviz._analyses.zone.goal import ZONE_ARGUMENTS
from accviz._errors import InputError
from accviz._inputs.columns.prices import CELLS, REVIEW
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
REVIEW_KEYS = (
    *("low", "high"),
    *(name for name in ZONE_ARGUMENTS if name != "cost"),
    *(f"cost.{cell}" for cell in (*CELLS, REVIEW)),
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
_REPORT_FLAGS = {
    "y_pred": "--pred",
    "y_score": "--score",
    "confidence": "--confidence",
    "scores": "--score",
    "rule": "the rule",
}
_REVIEW_FLAGS = {
    **{name: f"--review {name}" for name in (*REVIEW_KEYS, "cost")},
    **{f"cost[{cell!r}]": f"--review cost.{cell}" for cell in (*CELLS, REVIEW)},
    "review_zone": "--review",
    "goal": "--review",
}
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
    has_zone: bool = False  # so that minimums and prices are those of --review

    has_python = False

    def argument(self, name: str) -> str | None:
        """Return the argument's flag."""
        flag = self._flag(name)
        return f"{flag} {self.model!r}" if flag == "--model" and self.model else flag

    def keyword(self, name: str, value: object) -> str | None:
        """Return the flag and any value, as they would be typed in a shell."""
        if (flag := self._flag(name)) is None:
            return None
        if name == "cost" and isinstance(value, dict):
            prices = " ".join(f"cost.{cell}={price}" for cell, price in value.items())
            return flag.removesuffix("cost") + prices
        values = [] if value is ... else value if isinstance(value, list | tuple) else [value]
        typed = [shlex.quote(str(item)) for item in values]
        # Apart from its flag, a label such as -ve would be read as another flag.
        is_joined = name in (*GOAL_KEYS, *REVIEW_KEYS) or (
            len(typed) == 1 and _LIKE_A_FLAG.match(typed[0])
        )
        return f"{flag}={''.join(typed)}" if is_joined else " ".join([flag, *typed])

    def _flag(self, name: str) -> str | None:
        return (FLAGS[self.command] | (_REVIEW_FLAGS if self.has_zone else {})).get(name)


@contextmanager
def as_flag(flag: str) -> Iterator[None]:
    """Word an error about a path as one about this flag."""
    try:
        yield
    except InputError as error:
        message = InputError(flag, error.cause, *error.cures).worded(CommandLine("report"))
        raise UsageError(message) from error
