"""The goals that the page offers, and all that its script needs to judge one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from accviz._blocks.series import NumberSeries
from accviz._text.goal_phrases import Phrases


class GoalArguments(TypedDict, total=False):
    """The arguments of `best_threshold`."""

    maximize: str
    min_recall: float
    min_precision: float
    min_accuracy: float
    cost: Mapping[str, float | str]
    confidence_level: float
    max_flagged: float
    min_specificity: float


@dataclass(frozen=True)
class GoalMetric:
    """A metric that a goal can be about. Its title goes inside a sentence."""

    title: str
    value: NumberSeries
    low: NumberSeries
    high: NumberSeries
    is_decimal: bool = False


@dataclass(frozen=True)
class Workload:
    """A limit on the share of the rows that are flagged."""

    most: float  # the largest share allowed
    limit: str  # in words
    flagged: NumberSeries | None = None  # finer than the script can work it out from the errors
    ends: tuple[NumberSeries, NumberSeries] | None = None  # of its interval


@dataclass(frozen=True)
class Money:
    """The cost totals of a goal's prices. For typed prices the script adds up its own."""

    prices: str  # in words
    flagging: str  # what the cheaper constant prediction flags: "nothing" or "everything"
    baseline: float  # the cost of that constant prediction
    cost: NumberSeries
    saving: NumberSeries
    low: NumberSeries  # of the saving's interval
    high: NumberSeries
    outlook: NumberSeries  # 0 where it saves nothing, 1 where that could be luck, and else 2


@dataclass(frozen=True)
class RowPrices:
    """Rounded sums of a cell's price for each row, so that the other prices can be typed.

    A saving is small beside a class's total, so it is taken from the sums on one side alone.
    """

    clause: str  # as in "a missed “bad” costs its “amount”"
    flagged: NumberSeries  # over the rows of the cell's class that are flagged
    passed: NumberSeries
    whole: float  # over all the rows of that class
    least_step: float  # a sum is rounded to this, or to three significant digits if that is coarser


@dataclass(frozen=True)
class SetGoal:
    """The goal that a report has."""

    arguments: GoalArguments
    threshold: float | None  # None where it is out of reach
    maximized: GoalMetric | None = None
    workload: Workload | None = None
    money: Money | None = None
    row_prices: Mapping[str, RowPrices] | None = None  # by cell
    recorded: float | None = None  # its own metric, when a frozen rule was chosen


@dataclass(frozen=True)
class Optimum:
    """A metric's best threshold, and the first and last stop that are about as good."""

    metric: str
    threshold: float
    plateau: tuple[int, int]


@dataclass(frozen=True)
class Minimum:
    """A goal that holds one metric to a typed percentage, and makes the most of another."""

    metric: str
    gains: str  # the metric that is maximised
    offered: int  # the percentage that the box starts with
    safe: Sequence[tuple[float, float | None]]  # (percentage, threshold that guarantees it)


@dataclass(frozen=True)
class Costs:
    """The weights that a typed price multiplies, and that a typed workload limits."""

    misses: NumberSeries
    false_alarms: NumberSeries
    positives: float
    negatives: float
    unit: float | None  # what one unit of the four fields above stands for, if not one row
    rows: float
    outcomes: Mapping[str, str]  # each cell in words
    slack: float  # a cost within this share of the least is about as good


@dataclass(frozen=True)
class GoalChoices:
    """The goals that the page offers under the slider, and the phrases of their verdicts."""

    start: float
    optima: Sequence[Optimum]
    minimums: Sequence[Minimum]
    confidence: float
    costs: Costs | None
    metrics: Mapping[str, GoalMetric]
    decimals: NumberSeries
    phrases: Phrases
    positive: str  # the class's name, where there is one
    pos_label: str  # its label in Python, where the line to paste has to name it
    ranking: str  # a sentence on how the scores rank
    scores_rank: bool  # whether the scores clearly tell the classes apart
    drifts: bool  # there is a `skill-changed` warning, which voids a guarantee
    is_rule: bool = False  # `start` is a frozen rule's, so no goal is offered, and Python judges
