"""What panels say and renderers draw: a few kinds of block, and the sections that hold them.

Blocks are plain data, and know nothing of tasks or counts. The page's script gets them field for
field, less those that are empty, and its types are generated from these classes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from accviz._blocks.breakdown import Breakdown
from accviz._blocks.charts import Curves, Intervals, ThresholdChart
from accviz._blocks.goal_controls import GoalChoices, SetGoal
from accviz._blocks.message import Message as Message
from accviz._blocks.rows import Examples, RowsPage
from accviz._blocks.series import STATIC_ONLY, RemarkSeries
from accviz._blocks.slices import Slice, Slices
from accviz._blocks.tables import Confusions, Heatmap, Table
from accviz._blocks.zone import SentZone, ZoneCounts, ZoneTiles
from accviz._text.phrases import Sentences
from accviz._text.wording import Remark

Block: TypeAlias = (
    Intervals
    | Table
    | Curves
    | Heatmap
    | Confusions
    | ThresholdChart
    | Breakdown
    | Slices
    | ZoneTiles
    | ZoneCounts
)


@dataclass(frozen=True)
class Section:
    """One panel's content. The last three fields are filled in from its entry in `PANELS`."""

    title: str
    question: str  # that it answers
    block: Block | None = None
    messages: Sequence[Message] = ()
    is_wide: bool = False
    name: str = field(default="", metadata=STATIC_ONLY)
    drawer: str = ""  # the title under "More" behind which the page folds it
    position: int = 0


@dataclass(frozen=True)
class Heading:
    """The title of a report or comparison, and the lines under it that describe the data."""

    title: str
    subtitle: str
    notes: Sequence[str] = ()
    hints: Sequence[Sentences] = ()  # of what else to pass, for a reader who can
    threshold: str = field(default="", metadata=STATIC_ONLY)  # the page has the slider to say it
    row_noun: str = "row"  # what the user's rows are called where they are listed
    has_rows: bool = False


@dataclass(frozen=True)
class Content:
    """A whole report or comparison."""

    heading: Heading
    verdict: RemarkSeries
    findings: Mapping[str, RemarkSeries]  # all but the verdict, by code
    sections: Sequence[Section]
    goals: GoalChoices | None = None

    @property
    def verdict_now(self) -> Remark:
        """The verdict at the first stop."""
        remark = self.verdict.remarks[0]
        assert remark is not None
        return remark


@dataclass(frozen=True)
class Chosen:
    """Content that is chosen for one threshold, and again whenever the slider is let go."""

    findings: Mapping[str, RemarkSeries] = field(default_factory=dict)
    sections: Sequence[Section] = ()
    examples: Examples | None = None
    goal: SetGoal | None = None
    typed_slice: Slice | None = None  # where the chosen share is none of those on offer
    zone: SentZone | None = None
    row_lists: Sequence[RowsPage] = ()  # examples that no slider changes, each of `total` rows
