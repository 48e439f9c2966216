"""Write the values and the differences of a comparison."""

import math
from functools import partial

from accviz._analyses.comparison import Pair, PairedComparison
from accviz._analyses.comparison.changes import PairedChange
from accviz._analyses.comparison.models import ComparedModel
from accviz._data.tally import TOLERANCE
from accviz._findings.rounding import shown_money
from accviz._metrics.table import METRICS
from accviz._text.wording import (
    NOT_AVAILABLE,
    amount,
    decimal,
    percent,
    places_apart,
    places_for_signs,
)

# These metrics of the scores are written as decimals, such as 0.85, and not as percentages.
DECIMAL_METRICS = ("roc_auc", "average_precision", "log_loss", "brier")
# A smaller change is written with a decimal.
FEW_POINTS = 0.03
WITHHELD = "withheld"


def title_of(model: ComparedModel, metric: str) -> str:
    """Return a metric's title as it is written inside a sentence."""
    return model.sweep.task.noun(metric)


def is_percentage(metric: str) -> bool:
    return not (METRICS[metric].is_money or metric in DECIMAL_METRICS or METRICS[metric].is_decimal)


def written_metric(model: ComparedModel, metric: str, value: float, places: int) -> str:
    """Write a value as money, as a percentage with `places` decimals, or as a decimal as fine."""
    if math.isnan(value):
        return NOT_AVAILABLE
    if (costs := model.costs) and METRICS[metric].is_money:
        return amount(float(shown_money(costs, value))) if math.isfinite(value) else "any amount"
    return percent(value, places) if is_percentage(metric) else decimal(value, places + 2)


def gain_of(pair: Pair, metric: str) -> tuple[str, str, str, str]:
    """Return as text how much better model `b` is than `a`: (gain, low, high, unit).

    `low` and `high` are the ends of the gain's interval, which allows for all the pairs, and so
    excludes 0 exactly where the pair is called more than noise. The unit is " points" or "".
    """
    sign = PairedComparison.direction(metric)
    gain, *ends = (sign * float(number) for number in pair.adjusted_difference.parts)
    if METRICS[metric].is_bounded:  # a wide interval can exceed the largest possible difference
        widest = 1 if is_percentage(metric) else 2
        ends = [min(max(end, -widest), widest) for end in ends]
    places = places_for_signs(min(ends), max(ends), pair.a.sweep.places(0))
    if not METRICS[metric].is_money and math.isfinite(sum(ends)):
        places = places_apart(ends[0], ends[1], places)
    numbers = gain, *sorted(ends)
    if is_percentage(metric):
        lead, low, high = (decimal(100 * number, places) for number in numbers)
        return lead, low, high, " points"
    lead, low, high = (written_metric(pair.a, metric, number, places) for number in numbers)
    return lead, low, high, ""


def before_and_after(change: PairedChange) -> tuple[str, str]:
    """Return the first model's value and the later one's, with enough decimals to differ."""
    if change.is_private:
        return WITHHELD, WITHHELD
    write, places = partial(written_metric, change.model, change.metric), _places(change)
    return write(change.before, places), write(change.after, places)


def written_change(change: PairedChange) -> tuple[str, str]:
    """Return a change and its interval, such as "-12" and "-19 to -5". A share is in points."""
    metric, places = change.metric, _places(change)
    if math.isnan(change.p_value):
        return NOT_AVAILABLE, ""
    if change.is_private:
        return WITHHELD, ""
    low, high = change.low, change.high
    if METRICS[metric].is_bounded and not METRICS[metric].can_be_negative:
        low, high = max(low, -1), min(high, 1)

    def signed(number: float, places: int) -> str:
        size = written_metric(change.model, metric, abs(number), places)
        size = decimal(100 * abs(number), places) if is_percentage(metric) else size
        return f"{'-' if number < 0 else '+'}{size}" if abs(number) > TOLERANCE else "0"

    of_ends = places_for_signs(low, high, places)
    return signed(change.difference, places), f"{signed(low, of_ends)} to {signed(high, of_ends)}"


def _places(change: PairedChange) -> int:
    """Return the decimals of a percentage for a change. Only an exact 0 then reads as 0."""
    size = abs(change.difference)
    if not size > TOLERANCE:
        return 0
    return places_for_signs(size, 0, int(size < FEW_POINTS))
