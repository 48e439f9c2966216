"""Blocks that put numbers on a scale: intervals, curves, and the chart over the slider."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from accviz._arrays import Floats
from accviz._blocks.series import STATIC_ONLY, NumberSeries, Words, number_now
from accviz._text.wording import NumberStyle, interval, written


@dataclass(frozen=True)
class Interval:
    """One figure, with its 95% interval if it has one."""

    title: str
    value: NumberSeries
    low: NumberSeries | None = None
    high: NumberSeries | None = None
    _: KW_ONLY
    style: NumberStyle = "percent"
    decimals: NumberSeries | None = None  # how many to write; 0 if None
    text: str = ""  # written in place of the value
    why_undefined: str = ""
    caption: Words = ""
    tick: NumberSeries | None = None  # a reference value, such as the baseline
    other: NumberSeries | None = None  # the same figure on other rows, which `Intervals` names
    samples: Sequence[float] = ()  # drawn in place of the value, which is their mean
    tone: int = 0  # here and in every block: which colour and mark
    group: str = ""  # a heading over this row and those after it
    is_highlighted: bool = False
    key: str = ""

    def written(self) -> str:
        """Return the value at the first stop, as text."""
        return self.text or written(self.value.now, self.style, self._decimals_now)

    def written_other(self) -> str:
        """Return the figure on other rows at the first stop, or "" if there is none."""
        other = number_now(self.other)
        return "" if math.isnan(other) else written(other, self.style, self._decimals_now)

    def written_interval(self) -> str:
        """Return the interval at the first stop, as text in the style of the value."""
        return interval(*self.ends(), self.style, self._decimals_now)

    @property
    def _decimals_now(self) -> int:
        return int(self.decimals.now) if self.decimals else 0

    def ends(self) -> tuple[float, float]:
        """Return the ends of the interval at the first stop, or NaNs if there is none."""
        return number_now(self.low), number_now(self.high)


@dataclass(frozen=True)
class Intervals:
    """Figures as headline tiles, as dots on one scale of shares, or as a table."""

    rows: Sequence[Interval]
    layout: Literal["tiles", "dots", "table"] = "dots"
    is_zoomed: bool = False  # the scale starts near the lowest figure, not at 0
    is_cropped: bool = False  # on the page it also ends near the highest, not at 100%
    other_title: str = ""  # which rows any `other` figures are of
    key: str = ""


@dataclass(frozen=True)
class Line:
    """Points whose coordinates are shares. They are joined unless `is_scattered`."""

    xs: NumberSeries
    ys: NumberSeries
    _: KW_ONLY
    name: str = ""  # for the key
    aside: str = field(default="", metadata=STATIC_ONLY)  # beside the name
    tone: int = 0
    marker: tuple[NumberSeries, NumberSeries] | None = None  # where the threshold is
    whiskers: tuple[NumberSeries, NumberSeries] | None = None  # each point's interval
    dots: Sequence[str] = ()  # a dot on each point, with this text on hover
    is_scattered: bool = False
    key: str = ""


@dataclass(frozen=True)
class Curves:
    """Lines on two named axes of shares."""

    across: str
    up: str
    lines: Sequence[Line]
    reference: tuple[float, float] | None = None  # a dotted line's height at each side
    x_labels: Sequence[str] = ()  # one for each point, in place of percentages
    is_zoomed: bool = False
    most: float = 1  # the share at which both axes end
    x_limit: float | None = None  # where the horizontal axis ends, if not at `most`


@dataclass(frozen=True)
class Scale:
    """Shares from `least` up to 100%, on a strip of a chart. A lower share is not drawn."""

    least: float
    bottom: float  # as shares of the chart's height
    top: float
    ticks: Sequence[tuple[float, str]]  # each share that gets a grid line, and its label
    title: str = ""  # over the strip, where a chart has several


def percent_ticks(*shares: float) -> list[tuple[float, str]]:
    """Return each share with its label as a percentage."""
    return [(share, f"{100 * share:g}%") for share in shares]


WHOLE_SCALE = Scale(0, 0, 1, percent_ticks(0, 0.25, 0.5, 0.75, 1))


@dataclass(frozen=True)
class MetricLine:
    """One metric along the threshold."""

    key: str
    title: str
    tone: int
    curve: NumberSeries  # over the chart's thresholds
    value: NumberSeries
    scale: int  # an index into the chart's `scales`
    stroke: Literal["thin", "main", "broad"]
    is_optional: bool  # off until the reader asks for it
    is_at_high: bool = False  # it is read at a review zone's high threshold


@dataclass(frozen=True)
class Histogram:
    """The name and look of one of the two histograms of scores under the curves."""

    name: str
    tone: int | None  # None for grey
    belongs_above: bool  # whether its rows are right when above the threshold


@dataclass(frozen=True)
class SliderAxis:
    """A scale for thresholds, from `low` to `high`; in log-odds, if it is that kind."""

    is_log_odds: bool
    low: float
    high: float
    ticks: Sequence[float]
    bars: Sequence[NumberSeries] = ()  # of each histogram, as shares of its tallest


def on_axis(positions: Floats, low: float, high: float) -> slice:
    """Select the rising positions that lie on an axis, and the nearest beyond each of its ends."""
    return slice(max(positions.searchsorted(low, "right") - 1, 0), positions.searchsorted(high) + 1)


@dataclass(frozen=True, kw_only=True)
class ThresholdChart:
    """Metrics along the threshold, over histograms of the scores. The page adds the slider."""

    lines: Sequence[MetricLine]
    scales: Sequence[Scale]
    decimals: NumberSeries
    baseline: tuple[str, float] | None  # its name and height
    unit: Literal["probability", "margin", "share"]  # of what the slider sets
    is_floor: bool = False  # the slider defers rows, and the chart stands after the matrix
    is_flat: bool = False  # the lines would say nothing, so the page draws only the slider
    has_zone: bool = False  # the slider has two handles
    histograms: Sequence[Histogram] = ()  # two, the lower first, or none
    axes: Sequence[SliderAxis]  # it opens on the first
    thresholds: Sequence[float] = field(default=(), metadata=STATIC_ONLY)
    current: float = field(default=0, metadata=STATIC_ONLY)
    high: float | None = field(default=None, metadata=STATIC_ONLY)  # of a zone from `current`
    # The least sure rows' ends, as shares of the first axis. The page has them from its slice.
    band: Sequence[NumberSeries] = field(default=(), metadata=STATIC_ONLY)
