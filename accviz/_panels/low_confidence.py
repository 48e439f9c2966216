"""How the model does on the rows that it is least sure of, and what checking them would find."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from accviz._analyses.low_confidence import PANEL_SHARES, UnsureRows
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.axes import Axis
from accviz._arrays import Floats
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.rows import Selection
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._blocks.slices import Slice, Slices
from accviz._counts.interface import CONFIDENT
from accviz._data.tally import TOLERANCE
from accviz._panels.values import fine_places, text_series
from accviz._stats.intervals import Estimate
from accviz._text.wording import as_typed, counted, percent, portion, roughly, sentences

TITLE = "Low-confidence rows"

# Where a slice holds so many times its share, the sentence says why.
SWOLLEN = 1.5
# Fewer rows than this say nothing of whether their scores expect too much or too little.
LEAST_ROWS_TO_COMPARE = 10
# Nor can a slice be set against the rest, unless as many of those would hold so many errors.
LEAST_ERRORS_TO_COMPARE = 10
# From here up a count is written as "about 120k", which is all that a reader takes from it.
LARGE_COUNT = 100_000
# Decimals enough to place a mark on a chart, and to write a whole percentage.
PLACES = 3
# Of a percentage. With more, a slice of one row would give its weight away.
MOST_DECIMALS = 2


def section(sweep: ThresholdSweep) -> Section:
    """Offer ever larger slices of the least sure rows to choose from."""
    slices = [_slice(sweep, share) for share in PANEL_SHARES]
    return Section(TITLE, _question(sweep), Slices(slices))


def typed_slice(sweep: ThresholdSweep) -> Slice | None:
    """Give the chosen slice, unless it is one of those on offer."""
    is_typed = sweep.study.has_slider and sweep.share not in PANEL_SHARES
    return _slice(sweep, sweep.share) if is_typed else None


def static_section(sweep: ThresholdSweep) -> Section:
    """Show each different slice once, and the rows outside the chosen one."""
    if not sweep.unsure[sweep.share].rows[0]:  # a floor leaves no row to draw
        return summary(sweep)
    slices = {share: _slice(sweep, share) for share in sweep.unsure}
    chosen = slices[sweep.share]
    by_size = {option.size.texts[0]: option.accuracy for option in slices.values()}
    rows = [
        replace(row, title=f"{row.title} {size}", is_lit=size == chosen.size.texts[0])
        for size, row in by_size.items()
    ]
    if rest_size := chosen.rest_size.texts[0]:
        exact = NumberSeries(sweep.unsure[sweep.share].rest.value)
        rows.append(replace(chosen.rest, title=f"{chosen.rest.title} {rest_size}", value=exact))
    return Section(TITLE, _question(sweep), Intervals(rows), chosen.messages)


def summary(sweep: ThresholdSweep) -> Section:
    """Say how the chosen slice does, with the figures that the page shows as dots."""
    return Section(TITLE, "", messages=[_Wording(sweep, sweep.share).message(has_dots=False)])


def band(unsure: UnsureRows, axis: Axis) -> tuple[NumberSeries, NumberSeries]:
    """Give a slice's ends, as shares of the way along an axis."""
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
    return f"How right is it {sweep.task.where_unsure}? Dot: measured.{ticks}"


def _slice(sweep: ThresholdSweep, share: float) -> Slice:
    unsure, wording = sweep.unsure[share], _Wording(sweep, share)
    accuracy = NumberSeries(unsure.accuracy.value, fine_places(sweep.dataset))
    return Slice(
        share,
        size=text_series(sweep, wording.size),
        rest_size=text_series(sweep, wording.rest_size),
        accuracy=replace(
            _dot("Least sure", accuracy, unsure.accuracy),
            tick=NumberSeries(unsure.expected, PLACES),
        ),
        rest=_dot("The other", _same_percentages(unsure.rest.value), unsure.rest),
        messages=[wording.message(has_dots=True), _sure_errors(sweep, unsure)],
        bands=[band(unsure, axis) for axis in sweep.stops.axes],
    )


def _dot(title: str, value: NumberSeries, estimate: Estimate) -> Interval:
    ends = NumberSeries(estimate.low, PLACES), NumberSeries(estimate.high, PLACES)
    return Interval(title, value, *ends)


def _same_percentages(shares: Floats) -> NumberSeries:
    """Round down, since 0.8746 rounded to 0.875 would show as 88% beside a sentence with 87%."""
    return NumberSeries(np.floor((shares + TOLERANCE) * 10**PLACES) / 10**PLACES, PLACES)


@lru_cache(maxsize=4096)
def _count(rows: float, noun: str) -> str:
    """Write a count. That of repeated cross-validation is a mean over the repeats."""
    if rows >= LARGE_COUNT:
        return f"about {roughly([rows], 2)[0]} {noun}s"
    whole = max(round(rows), 1)
    return "about " * (abs(whole - rows) > 1e-6) + counted(whole, noun)


class _Wording:
    """The words for one slice, stop by stop."""

    def __init__(self, sweep: ThresholdSweep, share: float) -> None:
        self._sweep, self._share, self._unsure = sweep, share, sweep.unsure[share]
        self._rows: list[float] = self._unsure.rows.tolist()
        self._held: list[float] = self._unsure.held.tolist()

    def size(self, stop: int) -> str:
        """Write the share that the slice really holds, which ties make larger than was asked."""
        return percent(self._held[stop], self._places[stop]) if self._rows[stop] else self._asked

    def rest_size(self, stop: int) -> str:
        """Write the share that it leaves, if it leaves any."""
        if math.isnan(self._unsure.rest.value[stop]):
            return ""
        places = self._places[stop]
        # What the size leaves of 100%, even where both would round up.
        shown = math.floor(self._held[stop] * 100 * 10**places + 0.5 + 1e-9) / (100 * 10**places)
        return percent(1 - (shown if 0 < shown < 1 else self._held[stop]), places)

    @cached_property
    def _asked(self) -> str:
        return as_typed(self._share)

    @cached_property
    def _places(self) -> list[int]:
        """The decimals of its size, such that two sizes read alike only for the same rows."""
        held = self._unsure.held
        # A slice of 4.7% must not read as the next on offer, which holds 5% or more.
        is_just_under = [
            (share - 0.005 - 1e-9 <= held) & (held < share - TOLERANCE) for share in PANEL_SHARES
        ]
        of_offered = np.any(is_just_under, axis=0).astype(int)
        if self._share in PANEL_SHARES:
            return list(map(int, of_offered))
        is_offered = np.any(
            [self._sweep.unsure[share].held == held for share in PANEL_SHARES], axis=0
        )
        typed = len(self._asked.removesuffix("%").partition(".")[2])
        is_near_offered = np.any([abs(held - share) < 0.005 for share in PANEL_SHARES], axis=0)
        of_typed = np.maximum(min(typed, MOST_DECIMALS), is_near_offered)
        return list(map(int, np.where(is_offered, of_offered, of_typed)))

    def message(self, has_dots: bool) -> Message:
        """Say what checking the slice would find, and how right the other rows are."""
        return Message(
            text_series(self._sweep, lambda stop: self._sentences(stop, has_dots)),
            link=text_series(self._sweep, self._opening),
            selection=Selection("Least sure rows", {"slice": "low_confidence"}),
            key="low-confidence",
        )

    def _opening(self, stop: int) -> str:
        if not self._held[stop] > 0:
            return ""
        rows = _count(self._rows[stop], "least sure row")
        return f"Checking the {rows.removeprefix('about ').removeprefix('1 ')}"

    def _sentences(self, stop: int, has_dots: bool) -> str:
        if not self._held[stop] > 0:
            return "No rows are left to judge."
        accuracy = percent(float(self._unsure.accuracy.value[stop]))
        comparison = self._against_chance(stop) or self._against_scores(stop)
        return sentences(
            f"would find {self._errors_found(stop)}{comparison}.",
            f"Those rows are right {accuracy} of the time."
            * (not has_dots and self._rows[stop] > 1),
            self._of_the_rest(stop),
            self._why_swollen(stop),
        )

    def _errors_found(self, stop: int) -> str:
        errors, share = self._unsure.tallies.wrong.rows[stop], float(self._unsure.error_share[stop])
        if not share > 0:
            return "no errors"
        of_all = "all that there are" if share == 1 else f"{portion(share)} of all"
        by_weight = ", by weight" * (self._sweep.dataset.weighted and share < 1)
        return f"{_count(float(errors), 'error')} ({of_all}{by_weight})"

    def _against_chance(self, stop: int) -> str:
        """Say where the slice is not clearly worse than the rest, so that checking it is no use."""
        rest = self._unsure.rest.value[stop]
        is_telling = self._rows[stop] * (1 - rest) >= LEAST_ERRORS_TO_COMPARE
        is_no_worse = is_telling and self._unsure.accuracy.high[stop] >= rest
        return ", not clearly more than in rows picked at random" if is_no_worse else ""

    def _against_scores(self, stop: int) -> str:
        """Say where the accuracy that the scores expect lies outside the slice's interval."""
        accuracy, expected = self._unsure.accuracy, self._unsure.expected[stop]
        if self._rows[stop] < LEAST_ROWS_TO_COMPARE:
            return ""
        if expected > accuracy.high[stop] + TOLERANCE:
            return ", more than their scores expect"
        return (
            ", fewer than their scores expect" if expected < accuracy.low[stop] - TOLERANCE else ""
        )

    def _of_the_rest(self, stop: int) -> str:
        if not (size := self.rest_size(stop)):
            return "No other rows are left."
        accuracy = percent(float(self._unsure.rest.value[stop]))
        return f"The other {size} are right {accuracy} of the time."

    def _why_swollen(self, stop: int) -> str:
        rows, held = self._rows[stop], self._held[stop]
        # A whole row more than was asked for is only rounding.
        if held <= SWOLLEN * self._share or held * (rows - 1) / rows < self._share:
            return ""
        cause = "Tied scores or heavy rows" if self._sweep.dataset.weighted else "Tied scores"
        if self._sweep.dataset.require_scores("low_confidence").grid is not None:
            cause = "The bins in which the scores were counted"
        return f"{cause} make the slice larger than {self._asked}."


def _sure_errors(sweep: ThresholdSweep, unsure: UnsureRows) -> Message:
    """Count the confidently wrong outside a slice, wherever there are any."""
    how_sure = "in the surer half of the rows"
    if sweep.dataset.require_scores("low_confidence").kind == "probability":
        how_sure = f"with {percent(CONFIDENT)} confidence or more"
        if not sweep.task.defers:
            how_sure = "with a score far on the wrong side of the threshold"
    counts = [
        _count(n, "other error") if n else "" for n in unsure.tallies.sure_errors.rows.tolist()
    ]
    verbs = [count and ("were" if count.endswith("s") else "was") for count in counts]
    return Message(
        TextSeries([verb and f"{verb} made {how_sure}." for verb in verbs]),
        link=TextSeries([count.replace("about", "About") for count in counts]),
        selection=Selection("Confidently wrong", {"slice": "confidently_wrong"}),
        key="confidently-wrong",
    )
