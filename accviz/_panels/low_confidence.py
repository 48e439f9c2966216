"""How the model does on the rows that it is least sure of, and what checking them would find."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from accviz._analyses.low_confidence import PANEL_SHARES, UnsureRows
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.axes import Axis
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.rows import Selection
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._blocks.slices import Slice, Slices
from accviz._counts.interface import CONFIDENT
from accviz._data.tally import TOLERANCE
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.values import interval_ends, max_share_places, text_series
from accviz._text.phrases import InPython, Sentences
from accviz._text.wording import as_typed, counted, format_money, percent, portion, sentences

TITLE = "Low-confidence rows"

# Where a slice holds more than this many times the share that was asked for, the text says why.
OVERSIZE_FACTOR = 1.5
# A slice needs this many rows to be compared with the accuracy that its scores predict.
MIN_ROWS_TO_COMPARE = 10
# A slice is compared with the rest only if, at their error rate, it would hold this many errors.
MIN_ERRORS_TO_COMPARE = 10
# From here up a count is written as "about 120k", which is all that a reader takes from it.
LARGE_COUNT = 100_000
# Enough decimal places to put a mark on a chart, and to write a whole percentage.
PLACES = 3
# The most decimals in a slice's size as a percentage. More would reveal a single row's weight.
MAX_SIZE_DECIMALS = 2
# A share this near to a whole percentage rounds to it.
HALF_POINT = 0.005


def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report has no low-confidence slice, or None if it has one."""
    return reason_from(sweep.study.slider, "low_confidence")


def section(sweep: ThresholdSweep) -> Section:
    """Offer ever larger slices of the least sure rows to choose from."""
    slices = [_slice(sweep, share) for share in PANEL_SHARES]
    return Section(TITLE, _question(sweep), Slices(slices), _way_to_a_zone(sweep))


def typed_slice(sweep: ThresholdSweep) -> Slice | None:
    """Return the slice of the user's own share, or None if the page offers that share anyway."""
    is_typed = sweep.study.has_slider and sweep.share not in PANEL_SHARES
    return _slice(sweep, sweep.share) if is_typed else None


def static_section(sweep: ThresholdSweep) -> Section:
    """Show each slice of a distinct size, and the rows outside the chosen slice."""
    if not sweep.unsure[sweep.share].rows[0]:  # a floor leaves no row to draw
        return summary(sweep)
    slices = {share: _slice(sweep, share) for share in sweep.unsure}
    chosen = slices[sweep.share]
    by_size = {option.size.texts[0]: option.accuracy for option in slices.values()}
    rows = [
        replace(row, title=f"{row.title} {size}", is_highlighted=size == chosen.size.texts[0])
        for size, row in by_size.items()
    ]
    if rest_size := chosen.rest_size.texts[0]:
        value = NumberSeries(sweep.unsure[sweep.share].rest.value)  # not rounded down
        rows.append(replace(chosen.rest, title=f"{chosen.rest.title} {rest_size}", value=value))
    return Section(TITLE, _question(sweep), Intervals(rows), chosen.messages)


def summary(sweep: ThresholdSweep) -> Section:
    """Say how the chosen slice does, with the figures that the page shows as dots."""
    message = _Wording(sweep, sweep.share).message(has_dots=False)
    return Section(TITLE, "", messages=[message, *_way_to_a_zone(sweep)])


def _way_to_a_zone(sweep: ThresholdSweep) -> list[Message]:
    """Say how to send such rows to a person, unless these rows are to confirm a frozen rule."""
    if not (sweep.task.has_positive_class and sweep.study.goal_can_move):
        return []
    how = InPython(
        "To send such rows to a person, make them a review zone with report.review_zone().",
        "To send such rows to a person, set a review zone with --review.",
    )
    return [Message("", how=Sentences(how), is_footnote=True, key="to-review-zone")]


def band(unsure: UnsureRows, axis: Axis) -> tuple[NumberSeries, NumberSeries]:
    """Return where a slice starts and ends, as fractions of the way along an axis."""
    low, high = (
        NumberSeries(np.where(unsure.rows > 0, axis.share_along(end), np.nan), PLACES)
        for end in (unsure.tallies.low, unsure.tallies.high)
    )
    return low, high


def chosen_size(sweep: ThresholdSweep) -> str:
    """Write the share that the chosen slice really holds at the first stop."""
    return _Wording(sweep, sweep.share).size(0)


def _question(sweep: ThresholdSweep) -> str:
    has_ticks = sweep.dataset.require_scores("low_confidence").kind == "probability"
    ticks = " Tick: expected." * has_ticks
    return f"How accurate is it {sweep.task.where_unsure}? Dot: measured.{ticks}"


def _slice(sweep: ThresholdSweep, share: float) -> Slice:
    unsure, wording = sweep.unsure[share], _Wording(sweep, share)
    accuracy = NumberSeries(unsure.accuracy.value, max_share_places(sweep.dataset))
    expected = NumberSeries(unsure.expected, PLACES)
    # Round down, since 0.8746 rounded to 0.875 would show as 88% beside a sentence with 87%.
    rest = NumberSeries(np.floor((unsure.rest.value + TOLERANCE) * 10**PLACES) / 10**PLACES, PLACES)
    return Slice(
        share,
        size=text_series(sweep, wording.size),
        rest_size=text_series(sweep, wording.rest_size),
        accuracy=Interval(
            "Least confident", accuracy, *interval_ends(unsure.accuracy, PLACES), tick=expected
        ),
        rest=Interval("The other", rest, *interval_ends(unsure.rest, PLACES)),
        messages=[wording.message(has_dots=True), _confident_errors(sweep, unsure)],
        bands=[band(unsure, axis) for axis in sweep.stops.axes],
    )


@lru_cache(maxsize=4096)
def _count(rows: float, noun: str) -> str:
    """Write a count, with "about" if it is large, or a mean over cross-validation repeats."""
    if rows >= LARGE_COUNT:
        return f"about {format_money([rows], 2)[0]} {noun}s"
    whole = max(round(rows), 1)
    return "about " * (abs(whole - rows) > 1e-6) + counted(whole, noun)


@lru_cache(maxsize=4096)
def _checking(rows: float) -> str:
    counted_rows = _count(rows, "least confident row")
    return f"Checking the {counted_rows.removeprefix('about ').removeprefix('1 ')}"


@lru_cache(maxsize=4096)
def _rest_size(held: float, places: int) -> str:
    """Subtract a slice's size as it is shown, so that both add up to 100% even if both round up."""
    shown = math.floor(held * 100 * 10**places + 0.5 + 1e-9) / (100 * 10**places)
    return percent(1 - (shown if 0 < shown < 1 else held), places)


def _size_decimals(sweep: ThresholdSweep, share: float) -> list[int]:
    """Return how many decimals to write in the size of the slice for `share`, at each stop.

    The sizes are shown side by side, so two slices of different rows should not read the same.
    """
    size, offered = sweep.unsure[share].held, np.array(PANEL_SHARES)[:, None]

    # An offered slice is written as a whole percentage, unless that would round up to an offered
    # share: a slice of 4.7% must not read like the 5% slice, which holds 5% or more.
    rounds_up = (offered - HALF_POINT - 1e-9 <= size) & (size < offered - TOLERANCE)
    if_offered = np.where(rounds_up.any(axis=0), 1, 0)

    # A typed slice keeps the decimals that were typed, and has at least one near an offered share.
    n_typed = min(len(as_typed(share).removesuffix("%").partition(".")[2]), MAX_SIZE_DECIMALS)
    is_near_offered = (abs(size - offered) < HALF_POINT).any(axis=0)
    if_typed = np.where(is_near_offered, max(n_typed, 1), n_typed)

    # A typed slice with the same rows as an offered one counts as that one.
    is_offered = np.any([size == sweep.unsure[other].held for other in PANEL_SHARES], axis=0)
    return list(np.where(is_offered, if_offered, if_typed).tolist())


class _Wording:
    """The words for the slice of one share, stop by stop.

    `_rows` is how many rows the slice has at each stop, and `_held` its share of the weight.
    """

    def __init__(self, sweep: ThresholdSweep, share: float) -> None:
        self._sweep, self._share, unsure = sweep, share, sweep.unsure[share]
        self._rows: list[float] = unsure.rows.tolist()
        self._held: list[float] = unsure.held.tolist()
        self._asked, self._places = as_typed(share), _size_decimals(sweep, share)
        # A page words thousands of stops, and plain floats are quicker to read than an array's.
        self._accuracy, self._low, self._high = (part.tolist() for part in unsure.accuracy.parts)
        self._rest, self._expected = unsure.rest.value.tolist(), unsure.expected.tolist()
        self._errors, self._of_all = unsure.tallies.wrong.rows.tolist(), unsure.error_share.tolist()
        self._is_weighted = sweep.dataset.weighted

    def size(self, stop: int) -> str:
        """Write the share that the slice really holds, which ties make larger than was asked."""
        return percent(self._held[stop], self._places[stop]) if self._rows[stop] else self._asked

    def rest_size(self, stop: int) -> str:
        """Write the share of the rows outside the slice, or "" if there are none."""
        return (
            "" if math.isnan(self._rest[stop]) else _rest_size(self._held[stop], self._places[stop])
        )

    def message(self, has_dots: bool) -> Message:
        """Say what checking the slice would find, and how right the other rows are.

        The slice's own accuracy is left out if `has_dots`, since a chart then shows it.
        """
        return Message(
            text_series(self._sweep, lambda stop: self._sentences(stop, has_dots)),
            link=text_series(self._sweep, self._link),
            selection=Selection("Least confident rows", {"slice": "low_confidence"}),
            key="low-confidence",
        )

    def _link(self, stop: int) -> str:
        """Write the first words of the sentence, which link to the rows."""
        return _checking(self._rows[stop]) if self._held[stop] > 0 else ""

    def _sentences(self, stop: int, has_dots: bool) -> str:
        if not self._held[stop] > 0:
            return "No rows are left to evaluate."
        comparison = self._against_chance(stop) or self._against_scores(stop)
        has_accuracy = not has_dots and self._rows[stop] > 1
        return sentences(
            f"would find {self._errors_found(stop)}{comparison}.",
            f"Those rows are right {percent(self._accuracy[stop])} of the time."
            if has_accuracy
            else "",
            self._rest_sentence(stop),
            self._why_oversized(stop),
        )

    def _errors_found(self, stop: int) -> str:
        errors, share = self._errors[stop], self._of_all[stop]
        if not share > 0:
            return "no errors"
        of_all = "all the errors" if share == 1 else f"{portion(share)} of all"
        by_weight = ", by weight" * (self._is_weighted and share < 1)
        return f"{_count(float(errors), 'error')} ({of_all}{by_weight})"

    def _against_chance(self, stop: int) -> str:
        """Return a clause if the slice is not clearly worse than the rest, or else nothing."""
        rest = self._rest[stop]
        is_large_enough = self._rows[stop] * (1 - rest) >= MIN_ERRORS_TO_COMPARE
        is_no_worse = is_large_enough and self._high[stop] >= rest
        return ", not clearly more than in rows picked at random" if is_no_worse else ""

    def _against_scores(self, stop: int) -> str:
        """Return a clause if the accuracy that the scores expect is outside the interval."""
        expected = self._expected[stop]
        if self._rows[stop] < MIN_ROWS_TO_COMPARE:
            return ""
        if expected > self._high[stop] + TOLERANCE:
            return ", more than their scores predict"
        is_better = expected < self._low[stop] - TOLERANCE
        return ", fewer than their scores predict" if is_better else ""

    def _rest_sentence(self, stop: int) -> str:
        if not (size := self.rest_size(stop)):
            return "No other rows are left."
        accuracy = percent(self._rest[stop])
        return f"The other {size} are right {accuracy} of the time."

    def _why_oversized(self, stop: int) -> str:
        rows, held = self._rows[stop], self._held[stop]
        # Up to one row more than was asked for is only rounding.
        if held <= OVERSIZE_FACTOR * self._share or held * (rows - 1) / rows < self._share:
            return ""
        cause = "Tied scores or large weights" if self._is_weighted else "Tied scores"
        if self._sweep.dataset.require_scores("low_confidence").grid is not None:
            cause = "The bins in which the scores were counted"
        return f"{cause} make the slice larger than {self._asked}."


def _confident_errors(sweep: ThresholdSweep, unsure: UnsureRows) -> Message:
    """Count the confident errors outside a slice, at each stop that has any."""
    how_sure = "in the more confident half of the rows"
    if sweep.dataset.require_scores("low_confidence").kind == "probability":
        how_sure = f"with {percent(CONFIDENT)} confidence or more"
        if not sweep.task.defers:
            how_sure = "with a score far on the wrong side of the threshold"
    n_errors = unsure.tallies.sure_errors.rows.tolist()
    counts = [_count(n, "other error") if n else "" for n in n_errors]
    verbs = [count and ("were" if count.endswith("s") else "was") for count in counts]
    return Message(
        TextSeries([verb and f"{verb} made {how_sure}." for verb in verbs]),
        link=TextSeries([count.replace("about", "About") for count in counts]),
        selection=Selection("Confidently wrong", {"slice": "confidently_wrong"}),
        key="confidently-wrong",
    )
