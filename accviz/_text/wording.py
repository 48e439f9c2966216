"""Format numbers and names for the sentences of a report."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from accviz._text.phrases import PYTHON, Interface, Phrase

# Below this many rows, a tenth of a percent is less than one row.
ROWS_FOR_A_DECIMAL = 1000

# The most decimals that are added to tell one figure from another.
MOST_EXTRA_PLACES = 4

# A sum of weights is rounded to this many digits.
SIGNIFICANT_DIGITS = 3

NOT_AVAILABLE = "n/a"
_PORTIONS = {"0%": "none", "<1%": "under 1%", ">99%": "over 99%", "100%": "all"}
UNITS = ("", "k", "M", "B", "T")

NumberStyle = Literal["amount", "weight", "money", "decimal", "percent"]
Severity = Literal["warning", "note", "good"]


class Remark(NamedTuple):
    """The words of a finding or a verdict. The headline is set in bold."""

    severity: Severity
    headline: str
    detail: str = ""
    advice: str = ""  # on which threshold to use; dropped once there is a goal
    how: Phrase = ""  # what to pass, for a reader who has Python or the command line
    # Under a goal, an input warning still "leads" (it stays the verdict), and a complaint about
    # accuracy "yields" (it becomes a note).
    under_goal: Literal["", "leads", "yields"] = ""
    fact: str = ""  # a key: of several remarks with the same one, a page shows only the first
    metric: str = ""  # the metric of the breakdown that shows this finding
    followed_by: tuple["Remark", ...] = ()  # the rest of a verdict that is made of several remarks

    @property
    def message(self) -> str:
        """The whole text, worded for a user of Python."""
        return self.worded(PYTHON)

    def worded(self, interface: Interface | None) -> str:
        """Return the whole text for an interface. None, as for a file, leaves out `how`."""
        how = "" if interface is None else interface.words(self.how)
        rest = (remark.worded(interface) for remark in self.followed_by)
        return sentences(self.headline, self.detail, self.advice, how, *rest)

    def given_a_goal(self) -> "Remark":
        """Return the remark for use under a goal: without advice, and a note if it yields."""
        severity = "note" if self.under_goal == "yields" else self.severity
        return self._replace(severity=severity, advice="")


def sentences(*parts: str) -> str:
    """Join the sentences that are not empty, with spaces."""
    return " ".join(filter(None, parts))


def decimal(value: float, places: int = 2) -> str:
    """Format a number, rounding half away from zero so as to match the page's script."""
    if math.isnan(value):
        return NOT_AVAILABLE
    scaled = math.floor(abs(float(value)) * 10**places + 0.5 + 1e-9)
    return _digits(-scaled if value < 0 else scaled, places)


@lru_cache(maxsize=4096)  # a page writes the same few percentages thousands of times
def _digits(scaled: int, places: int) -> str:
    return f"{scaled / 10**places:,.{places}f}"


@lru_cache(maxsize=4096)
def percent(share: float, places: int = 0) -> str:
    """Format a share as a percentage. Only exactly 1 reads as 100%, and only 0 as 0%."""
    if math.isnan(share):
        return NOT_AVAILABLE
    if 0.01 <= share <= 0.99:  # as is usual, rounded as `decimal` does
        return _digits(math.floor(100 * share * 10**places + 0.5 + 1e-9), places) + "%"
    text, least = decimal(100 * share, places), 10.0**-places
    if 0 < share < 0.01 and float(text) == 0:
        return f"<{least:.{places}f}%"
    if 0.99 < share < 1 - 1e-12 and float(text) == 100:
        return f">{100 - least:.{places}f}%"
    return f"{text}%"


def portion(share: float) -> str:
    """Write a share to go before "of": "none", "under 1%", "43%", "over 99%" or "all"."""
    text = percent(share)
    return _PORTIONS.get(text, text)


def places_apart(first: float, second: float, places: int = 0) -> int:
    """Return the fewest decimals, from `places` up, that tell two shares apart as percentages."""
    finer = range(places, places + MOST_EXTRA_PLACES)
    return next((n for n in finer if percent(first, n) != percent(second, n)), places)


def in_points(gap: float) -> str:
    """Write a difference of shares in percentage points, to two significant digits."""
    return counted(float(f"{100 * gap:.2g}"), "point")


def places_for_signs(low: float, high: float, places: int) -> int:
    """Return the decimals at which no non-zero end of an interval, in points, reads as 0."""
    finer = range(places, places + MOST_EXTRA_PLACES)
    least = min((abs(end) for end in (low, high) if end), default=1)
    return next((n for n in finer if 100 * least >= 0.5 / 10**n), finer[-1])


def points_between(low: float, high: float, places: int) -> str:
    """Write the interval of a difference of shares, as "between 1.2 and 3.4 points"."""
    places = places_for_signs(low, high, places)
    return f"between {decimal(100 * low, places)} and {decimal(100 * high, places)} points"


def percent_places(rows: float) -> int:
    """Return the number of decimals for a headline percentage of this many rows."""
    return 1 if rows >= ROWS_FOR_A_DECIMAL else 0


def amount(value: float) -> str:
    """Format a count or a sum of weights: whole from 100 up, else to three significant digits."""
    if abs(value) >= 100 or abs(value - round(value)) < 1e-9 * abs(value):
        return decimal(value, 0)
    return exact(float(f"{value:.3g}"))


def significant(value: float) -> float:
    """Round to three significant digits, half up."""
    power = math.floor(math.log10(value)) + 1 - SIGNIFICANT_DIGITS if value else 0
    return float(f"{math.floor(value / 10**power + 0.5 + 1e-9)}e{power}")


def format_money(totals: Sequence[float], digits: int) -> list[str]:
    """Format sums of money in one unit, to `digits` significant digits of the largest.

    They get more digits where two would read alike, or the first would read as 0. The page's script
    does the same.

    >>> format_money([1_234_567, 912_000, 1_480_000], 2)
    ['1.2M', '0.9M', '1.5M']
    """
    power = math.floor(math.log10(max(map(abs, totals)) or 1) + 1e-9)
    unit = 0 if power < 4 else min(power // 3, len(UNITS) - 1)
    for last in range(power + 1 - digits, power - MOST_EXTRA_PLACES - 1, -1):
        steps = [math.floor(total / 10.0**last + 0.5 + 1e-9) for total in totals]
        if len(set(steps)) == len(set(totals)) and (steps[0] or not totals[0]):
            break
    values = [step * 10.0 ** (last - 3 * unit) for step in steps]
    is_whole = last < 0 and not unit and all(step % 10**-last == 0 for step in steps)
    places = 0 if is_whole else max(3 * unit - last, 0)
    return [decimal(value, places) + UNITS[unit] if value else "0" for value in values]


def weight_sum(value: float) -> str:
    """Format a count or a rounded sum of weights. A negative value -x encodes "less than x"."""
    return f"<{amount(-value)}" if value < 0 else amount(value)


def written(value: float, style: NumberStyle, places: int) -> str:
    """Format a number in a `NumberStyle`. `places` applies to decimals and percentages."""
    if style == "weight":
        return weight_sum(value)
    if style == "money":
        return format_money([value], SIGNIFICANT_DIGITS)[0]
    if style == "amount":
        return NOT_AVAILABLE if math.isnan(value) else amount(value)
    return percent(value, places) if style == "percent" else decimal(value, places)


def interval(low: float, high: float, style: NumberStyle, places: int) -> str:
    """Write an interval as "0.83 to 0.87", or nothing where there is none."""
    ends = (written(end, style, places) for end in (low, high))
    return "" if math.isnan(low) else " to ".join(ends)


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: "1 row", "1,200 rows"."""
    text = weight_sum(number)
    return f"{text} {noun if text == '1' else plural or noun + 's'}"


def exact(value: float) -> str:
    """Write the shortest text that reads back as this float, so that it can be copied."""
    if value == 0 or 1e-6 <= abs(value) < 1e16:
        return np.format_float_positional(value + 0.0, trim="-")
    return repr(float(value))


def as_typed(share: float) -> str:
    """Write a share as the percentage that the user would type."""
    return f"{exact(round(100 * share, 9))}%"


def p_value(value: float) -> str:
    """Format a p-value, as "p = 0.03" or "p < 0.001", with more digits very near 0.05."""
    if value < 0.001:
        return "p < 0.001"
    is_marginal = 0 < abs(value - 0.05) < 0.0005  # and would read as exactly 0.05
    return f"p = {decimal(value, 5 if is_marginal else 3 if value < 0.1 else 2)}"


def in_sentence(title: str) -> str:
    """Return a title with its first letter in lower case, unless it is a symbol or a name."""
    is_common = title[1].islower() and not title.startswith(
        ("Matthews", "Cohen", "Jaccard", "Hamming", "Brier")
    )
    return title[0].lower() + title[1:] if is_common else title


def quoted(name: str) -> str:
    """Put a name from the user's data in quotation marks."""
    return f"“{name}”"


def shortened(text: str, most: int) -> str:
    """Cut a text to `most` characters, ending with an ellipsis if any were dropped."""
    return text if len(text) <= most else text[: most - 1] + "…"


def in_words(items: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """Join items as "a, b and c", or as "a, b, c and 4 more" of `total`."""
    shown = list(items[:most])
    left = (len(items) if total is None else total) - len(shown)
    if left:
        shown.append(f"{left:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
