"""Parse requirements such as "recall >= 0.8" and "recall[cat] >= 0.8".

The text is matched by a regular expression, and never run as code.
"""

import math
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from accviz._data.tally import TOLERANCE
from accviz._errors import InputError, check_choice
from accviz._metrics.names import canonical_name, metric_suggestion
from accviz._metrics.table import METRICS

ON_CHOICES = ("interval", "value")  # what must meet a requirement
NO_WARNINGS = "no warnings"
_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
# The brackets run from the first "[" to the last "]", so a name may hold anything.
_PATTERN = re.compile(
    r"\s*(\w+)(?:\s*\[(.*)\])?\s*([<>]=?)\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)"
    r"(?:\s*(%))?\s*",
    re.IGNORECASE | re.DOTALL,
)
_COMPLEMENTS = {"accuracy": "error_rate", "specificity": "false_positive_rate"}
_EXAMPLES = f'"recall >= 0.8", "error_rate < 5%", "recall[cat] >= 0.6" or "{NO_WARNINGS}"'


@dataclass(frozen=True)
class Requirement:
    """A limit on a metric. With no metric, it requires that there be no warnings.

    `text` is as the user typed it, and `selector` is what stood in any brackets.
    """

    text: str
    metric: str = ""
    sign: str = "<="
    limit: float = 0
    selector: str | None = None

    def about(self, name: str) -> "Requirement":
        """Return the requirement with one class's or subgroup's name in place of a star."""
        before, after = self.text.partition("[")[0], self.text.rpartition("]")[2]
        return replace(self, text=f"{before}[{name}]{after}")

    def is_met_by(self, value: float) -> bool:
        """Return whether a value meets the limit. Within rounding error, it equals the limit."""
        is_on_limit = math.isclose(value, self.limit, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        return bool(_OPERATORS[self.sign](self.limit if is_on_limit else value, self.limit))

    def is_implied_by(self, metric: str, minimum: float) -> bool:
        """Return whether it must hold if a metric is at least `minimum`."""
        if self.metric == _COMPLEMENTS.get(metric):
            return self.sign[0] == "<" and self.limit >= 1 - minimum - TOLERANCE
        return self.metric == metric and self.sign[0] == ">" and self.limit <= minimum + TOLERANCE


def read_requirements(texts: Sequence[object], on: object) -> list[Requirement]:
    """Validate the arguments of `check`, and return its requirements."""
    check_choice("on", on, ON_CHOICES)
    if not texts:
        cure = f"Pass at least one, such as {_EXAMPLES}."
        raise InputError("check", "has no requirements.", cure)
    return list(map(_parse, texts))


def _parse(original: object) -> Requirement:
    if not isinstance(original, str):
        cure = f"Pass each requirement as a separate string, such as {_EXAMPLES}."
        raise InputError("requirement", f"is {original!r}.", cure)
    if " ".join(original.split()).lower() == NO_WARNINGS:
        return Requirement(original)
    if not (match := _PATTERN.fullmatch(original)):
        cure = f"Write one metric, one of >=, >, <= and <, and a number, such as {_EXAMPLES}."
        raise InputError("requirement", f"{original!r} cannot be read.", cure)
    typed, selector, sign, number, percent = match.groups()
    if (name := canonical_name(typed)) not in METRICS:
        cure = metric_suggestion(typed, METRICS)
        raise InputError("requirement", f"{original!r} names no metric.", cure)
    limit = float(Decimal(number) / (100 if percent else 1))
    if abs(limit) > 1 and METRICS[name].is_bounded:  # so it could never pass, or never fail
        raise InputError(
            "requirement",
            f"{original!r} is out of range, since {name} is at most 1.",
            "Write a fraction such as 0.8, or a percentage such as 80%.",
        )
    return Requirement(original, name, sign, limit, selector)
