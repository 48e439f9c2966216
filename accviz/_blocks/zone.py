"""Blocks for a review zone, whose figures follow two handles."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from accviz._blocks.series import NumberSeries
from accviz._text.wording import NumberStyle


@dataclass(frozen=True)
class ByHandle:
    """A number that is the sum of a series at the low handle and a series at the high one.

    Every figure of a zone splits so. A page therefore needs each stop, and not each pair of stops.
    """

    low: NumberSeries | None = None
    high: NumberSeries | None = None


@dataclass(frozen=True)
class ZoneFigure:
    """One headline figure. It has an interval everywhere only if it rests on one handle."""

    key: str
    title: str
    caption: str  # the words that follow the figure, under it and in the verdict
    value: ByHandle
    _: KW_ONLY
    ends: tuple[ByHandle, ByHandle] | None = None
    style: NumberStyle = "percent"
    tone: int = 0
    why_undefined: str = ""
    recorded: float | None = None  # when a frozen rule was chosen
    minimum: float | None = None  # that the goal sets


@dataclass(frozen=True)
class ZoneTiles:
    """A zone's headline figures, from which the script also words a verdict during a drag."""

    figures: Sequence[ZoneFigure]
    decimals: int
    recorded_title: str


@dataclass(frozen=True)
class ZoneCounts:
    """The negatives and then the positives, each by decision."""

    classes: Sequence[str]
    decisions: Sequence[str]
    counts: Sequence[Sequence[ByHandle]]
    captions: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Bounds:
    """A zone's two thresholds. `high` is None where it is infinite."""

    low: float
    high: float | None


@dataclass(frozen=True)
class SentZone:
    """The zone that Python has, with its exact figures. Its verdict is among the findings."""

    bounds: Bounds
    estimates: Mapping[str, tuple[NumberSeries, NumberSeries, NumberSeries]]
    home: Bounds | None  # that of the frozen rule, or else of the goal
    is_rule: bool
