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
    _twin: str  # names the snapshot that the widget hides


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


class RestNotice(TypedDict):
    """The slider has been still for long enough to save the snapshot."""

    kind: Literal["rest"]


Request: TypeAlias = MoveRequest | GoalRequest | RowsRequest | RestNotice


class Reply(TypedDict):
    """The answer to the request of this `id`."""

    id: str
    rows: RowsPage | None
