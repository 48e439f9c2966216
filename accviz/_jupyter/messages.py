"""What passes between the widget and its page. The script's types are generated from these."""

from typing import Literal, TypeAlias, TypedDict

from accviz._blocks.goals import GoalArguments
from accviz._blocks.rows import RowFilter, RowsPage
from accviz._render.page_data import OnRelease, Precomputed


class Traits(TypedDict):
    """The state that the two keep in step."""

    threshold: float | None
    _precomputed: Precomputed
    _on_release: OnRelease
    _twin: str  # names the saved page that the widget hides
    _stamp: str  # names the threshold and the goal, as it does on a saved page
    _variable: str  # what the user calls the report, if anything
    _click: str  # the id of the request that made the selection


class MoveRequest(TypedDict):
    """Go to an exact threshold."""

    kind: Literal["move"]
    id: str
    threshold: float


class GoalRequest(TypedDict):
    """Set a goal and go to its threshold, or clear it."""

    kind: Literal["goal"]
    id: str
    threshold: float  # where to be if the goal has none
    goal: GoalArguments | None


class RowsRequest(TypedDict):
    """Give a page of rows."""

    kind: Literal["rows"]
    id: str
    threshold: float | None  # the reader's last move, since a request may overtake the trait
    where: RowFilter
    page: int
    is_click: bool  # and not a turn of the page


class SaveRequest(TypedDict):
    """Update the saved page, as the slider is at "rest"; or hand that "snapshot" over."""

    kind: Literal["rest", "snapshot"]
    id: str


Request: TypeAlias = MoveRequest | GoalRequest | RowsRequest | SaveRequest


class Reply(TypedDict):
    """The answer to the request of this `id`."""

    id: str
    stamp: str
    rows: RowsPage | None
    saved: dict[str, str] | None  # the saved page, by its MIME types
