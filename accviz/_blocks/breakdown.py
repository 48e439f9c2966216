"""The block that shows one metric at a time for every subgroup."""

from collections.abc import Sequence
from dataclasses import dataclass

from accviz._blocks.rows import Selection
from accviz._blocks.series import NumberSeries
from accviz._text.wording import NumberStyle


@dataclass(frozen=True)
class BreakdownMetric:
    """A metric that the reader can choose."""

    key: str
    title: str
    style: NumberStyle
    tone: int
    whole: NumberSeries  # the metric over all the rows
    why_undefined: str


@dataclass(frozen=True)
class BreakdownColumn:
    """One column's subgroups. The first `n_periods` are drawn as a line, and the rest as dots."""

    title: str
    names: Sequence[str]
    sizes: Sequence[str]
    selections: Sequence[Selection]
    n_periods: int
    # For each metric, its value and the ends of its interval, each of (subgroups, stops).
    figures: Sequence[tuple[NumberSeries, NumberSeries, NumberSeries]]


@dataclass(frozen=True)
class Breakdown:
    """Subgroups with intervals, on the page."""

    metrics: Sequence[BreakdownMetric]
    opens_on: int  # the index of the metric that is shown first, unless a warning names another
    columns: Sequence[BreakdownColumn]
