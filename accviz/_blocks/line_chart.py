"""A plain chart of lines, which `plot(panel)` draws in the user's own matplotlib style."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from accviz._arrays import Floats


@dataclass(frozen=True)
class ChartLine:
    """One curve. Its legend entry is the model's label, then its `name`, and then its `summary`."""

    xs: Floats
    ys: Floats
    _: KW_ONLY
    name: str = ""  # where a model has several curves, such as one for each class
    summary: str = ""  # a metric with its interval
    limits: tuple[Floats, Floats] | None = None  # of each point's interval
    has_markers: bool = False
    key: str = "curve"


@dataclass(frozen=True)
class ReferenceLine:
    """A line to compare the curves with, such as that of guessing. Models may share one."""

    xs: Floats
    ys: Floats
    name: str = ""  # for the legend, if it needs an entry


@dataclass(frozen=True)
class LineChart:
    """One model's curves. The axes reach at least from the first of `corners` to the second."""

    x_label: str
    y_label: str
    lines: Sequence[ChartLine]
    _: KW_ONLY
    references: Sequence[ReferenceLine] = ()
    corners: tuple[tuple[float, float], tuple[float, float]] = (0, 0), (1, 1)
    thresholds: Sequence[float] = ()  # to mark with vertical lines
    x_ticks: Mapping[float, str] = field(default_factory=dict)
    is_log_odds: bool = False
    rows: Sequence[str] = ()  # makes it a forest plot, whose one line has a point for each
