"""Write numbers and names as the sentences of a report show them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

# Below this many rows, a tenth of a percent is less than one row.
ROWS_FOR_A_DECIMAL = 1000

NOT_AVAILABLE = "n/a"

NumberStyle = Literal["amount", "decimal", "percent"]
Severity = Literal["warning", "note", "sound"]


@dataclass(frozen=True)
class Remark:
    """The words of a finding or a verdict. The headline is set in bold."""

    severity: Severity
    headline: str
    detail: str

    @property
    def message(self) -> str:
        """All of it."""
        return f"{self.headline} {self.detail}".strip()


def decimal(value: float, places: int = 2) -> str:
    """Round half away from zero, as the page's script does, so that both show the same digits."""
    if math.isnan(value):
        return NOT_AVAILABLE
    scaled = math.floor(abs(float(value)) * 10**places + 0.5 + 1e-9)
    return _digits(-scaled if value < 0 else scaled, places)


@lru_cache(maxsize=4096)  # a page writes the same few percentages thousands of times
def _digits(scaled: int, places: int) -> str:
    return f"{scaled / 10**places:,.{places}f}"


def percent(share: float, places: int = 0) -> str:
    """Write a share as a percentage. Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return NOT_AVAILABLE
    text = decimal(100 * share, places)
    if not 0.01 <= share <= 0.99:
        least = 10.0**-places
        if share > 0 and float(text) == 0:
            return f"<{least:.{places}f}%"
        if share < 1 - 1e-12 and float(text) == 100:
            return f">{100 - least:.{places}f}%"
    return f"{text}%"


def percent_places(rows: float) -> int:
    """Give the decimals that a headline percentage of this many rows deserves."""
    return 1 if rows >= ROWS_FOR_A_DECIMAL else 0


def amount(value: float) -> str:
    """Write a count in full, and a sum of weights to three significant digits or as a whole."""
    if abs(value) >= 100 or abs(value - round(value)) < 1e-9 * abs(value):
        return decimal(value, 0)
    return exact(float(f"{value:.3g}"))


def written(value: float, style: NumberStyle, places: int = 0) -> str:
    """Write a number in one of the three styles."""
    if style == "amount":
        return NOT_AVAILABLE if math.isnan(value) else amount(value)
    return percent(value, places) if style == "percent" else decimal(value, places)


def interval(low: float, high: float, style: NumberStyle = "decimal", places: int = 3) -> str:
    """Write an interval as "0.83 to 0.87", or nothing where there is none."""
    ends = (written(end, style, places) for end in (low, high))
    return "" if math.isnan(low) else " to ".join(ends)


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: "1 row", "1,200 rows"."""
    text = amount(number)
    return f"{text} {noun if text == '1' else plural or noun + 's'}"


def exact(value: float) -> str:
    """Write the shortest text that reads back as this float, so that it can be copied."""
    if value == 0 or 1e-6 <= abs(value) < 1e16:
        return np.format_float_positional(value + 0.0, trim="-")
    return repr(float(value))


def p_value(value: float) -> str:
    """Write a p-value no more finely than it matters."""
    if value < 0.001:
        return "p < 0.001"
    return f"p = {decimal(value, 3 if value < 0.1 else 2)}"


def quoted(name: str) -> str:
    """Mark off the user's words from ours."""
    return f"“{name}”"


def in_words(items: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """Join items as "a, b and c", or as "a, b, c and 4 more" of `total`."""
    shown = list(items[:most])
    left = (len(items) if total is None else total) - len(shown)
    if left:
        shown.append(f"{left:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
