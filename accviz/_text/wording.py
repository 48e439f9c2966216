"""Write numbers and names as the sentences of a report show them."""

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

# Of a sum of weights.
SIGNIFICANT_DIGITS = 3

NOT_AVAILABLE = "n/a"
UNITS = ("", "k", "M", "B", "T")

NumberStyle = Literal["amount", "weight", "decimal", "percent"]
Severity = Literal["warning", "note", "good"]


class Remark(NamedTuple):
    """The words of a finding or a verdict. The headline is set in bold."""

    severity: Severity
    headline: str
    detail: str = ""
    advice: str = ""  # on the threshold, which a goal silences
    how: Phrase = ""  # what to pass, for a reader who has Python or the command line
    # Under a goal, a slip in the input still "leads", and a complaint about accuracy "yields".
    under_goal: Literal["", "leads", "yields"] = ""
    fact: str = ""  # of several remarks that tell the same one, a page shows only the first

    @property
    def message(self) -> str:
        """All of it, for a user of Python."""
        return self.worded(PYTHON)

    def worded(self, interface: Interface | None) -> str:
        """Return all that is of use in an interface. The reader of a file has none."""
        how = "" if interface is None else interface.words(self.how)
        return sentences(self.headline, self.detail, self.advice, how)

    def given_a_goal(self) -> "Remark":
        """Give what is left to say once the user has chosen what matters."""
        severity = "note" if self.under_goal == "yields" else self.severity
        return self._replace(severity=severity, advice="")


def sentences(*parts: str) -> str:
    """Join those that are not empty."""
    return " ".join(filter(None, parts))


def decimal(value: float, places: int = 2) -> str:
    """Round half away from zero, as the page's script does, so that both show the same digits."""
    if math.isnan(value):
        return NOT_AVAILABLE
    scaled = math.floor(abs(float(value)) * 10**places + 0.5 + 1e-9)
    return _digits(-scaled if value < 0 else scaled, places)


@lru_cache(maxsize=4096)  # a page writes the same few percentages thousands of times
def _digits(scaled: int, places: int) -> str:
    return f"{scaled / 10**places:,.{places}f}"


@lru_cache(maxsize=4096)
def percent(share: float, places: int = 0) -> str:
    """Write a share as a percentage. Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return NOT_AVAILABLE
    text = decimal(100 * share, places)
    if not 0.01 <= share <= 0.99:
        least = 10.0**-places
        if 0 < share < 0.01 and float(text) == 0:
            return f"<{least:.{places}f}%"
        if 0.99 < share < 1 - 1e-12 and float(text) == 100:
            return f">{100 - least:.{places}f}%"
    return f"{text}%"


def portion(share: float) -> str:
    """Write a share to go before "of": "none", "under 1%", "43%", "over 99%" or "all"."""
    text = percent(share)
    return {"0%": "none", "<1%": "under 1%", ">99%": "over 99%", "100%": "all"}.get(text, text)


def places_apart(first: float, second: float, places: int = 0) -> int:
    """Give the decimals, from `places` up, at which two shares read as different percentages."""
    finer = range(places, places + MOST_EXTRA_PLACES)
    return next((n for n in finer if percent(first, n) != percent(second, n)), places)


def in_points(gap: float) -> str:
    """Write a difference of shares in percentage points, to two significant digits."""
    return counted(float(f"{100 * gap:.2g}"), "point")


def places_for_signs(low: float, high: float, places: int) -> int:
    """Give the decimals at which neither end of an interval, in points, reads as 0 unless it is."""
    finer = range(places, places + MOST_EXTRA_PLACES)
    least = min((abs(end) for end in (low, high) if end), default=1)
    return next((n for n in finer if 100 * least >= 0.5 / 10**n), finer[-1])


def points_between(low: float, high: float, places: int) -> str:
    """Write an interval of a difference in shares."""
    places = places_for_signs(low, high, places)
    return f"between {decimal(100 * low, places)} and {decimal(100 * high, places)} points"


def percent_places(rows: float) -> int:
    """Give the decimals that a headline percentage of this many rows deserves."""
    return 1 if rows >= ROWS_FOR_A_DECIMAL else 0


def amount(value: float) -> str:
    """Write a count in full, and a sum of weights to three significant digits or as a whole."""
    if abs(value) >= 100 or abs(value - round(value)) < 1e-9 * abs(value):
        return decimal(value, 0)
    return exact(float(f"{value:.3g}"))


def significant(value: float) -> float:
    """Round to three significant digits, half up."""
    power = math.floor(math.log10(value)) + 1 - SIGNIFICANT_DIGITS if value else 0
    return float(f"{math.floor(value / 10**power + 0.5 + 1e-9)}e{power}")


def roughly(totals: Sequence[float], digits: int) -> list[str]:
    """Write sums of money in one unit, to so many digits of the largest, as the page's script does.

    They get more digits where two would read alike, or the first would read as 0.

    >>> roughly([1_234_567, 912_000, 1_480_000], 2)
    ['1.2M', '0.9M', '1.5M']
    """
    power = math.floor(math.log10(max(map(abs, totals)) or 1) + 1e-9)
    unit = 0 if power < 4 else min(power // 3, len(UNITS) - 1)
    for last in range(power + 1 - digits, power - MOST_EXTRA_PLACES - 1, -1):
        steps = [math.floor(each / 10.0**last + 0.5 + 1e-9) for each in totals]
        if len(set(steps)) == len(set(totals)) and (steps[0] or not totals[0]):
            break
    values = [each * 10.0 ** (last - 3 * unit) for each in steps]
    is_whole = last < 0 and not unit and all(each % 10**-last == 0 for each in steps)
    places = 0 if is_whole else max(3 * unit - last, 0)
    return [decimal(each, places) + UNITS[unit] if each else "0" for each in values]


def weight_sum(value: float) -> str:
    """Write a count or a rounded sum of weights. Minus x stands for some weight under x."""
    return f"<{amount(-value)}" if value < 0 else amount(value)


def written(value: float, style: NumberStyle, places: int = 0) -> str:
    """Write a number in one of the styles."""
    if style == "weight":
        return weight_sum(value)
    if style == "amount":
        return NOT_AVAILABLE if math.isnan(value) else amount(value)
    return percent(value, places) if style == "percent" else decimal(value, places)


def interval(low: float, high: float, style: NumberStyle = "decimal", places: int = 3) -> str:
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
    """Write a p-value no more finely than it matters."""
    if value < 0.001:
        return "p < 0.001"
    is_marginal = 0 < abs(value - 0.05) < 0.0005  # and would read as exactly 0.05
    return f"p = {decimal(value, 5 if is_marginal else 3 if value < 0.1 else 2)}"


def in_sentence(title: str) -> str:
    """Drop a title's capital, unless it is a symbol's or a name's, as in F1."""
    is_common = title[1].islower() and not title.startswith(
        ("Matthews", "Cohen", "Jaccard", "Hamming", "Brier")
    )
    return title[0].lower() + title[1:] if is_common else title


def quoted(name: str) -> str:
    """Mark off the user's words from ours."""
    return f"“{name}”"


def shortened(text: str, most: int) -> str:
    """Cut a text to so many characters, the last of which then says so."""
    return text if len(text) <= most else text[: most - 1] + "…"


def in_words(items: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """Join items as "a, b and c", or as "a, b, c and 4 more" of `total`."""
    shown = list(items[:most])
    left = (len(items) if total is None else total) - len(shown)
    if left:
        shown.append(f"{left:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
