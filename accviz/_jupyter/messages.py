"""What passes between the widget and its page. The script's types are generated from these."""

from typing import Literal, TypeAlias, TypedDict

from accviz._blocks.goal_controls import GoalArguments
from accviz._blocks.rows import RowFilter, RowsPage


class Traits(TypedDict):
    """Python's state. The page only reads it, and asks for any change with a request.

    ipywidgets holds back a trait's second change while the kernel is busy. Requests go at once, so
    they keep their order among themselves and with the cells that are run.
    """

    _threshold: float | None  # apart from the public `threshold`, which a user's link may set
    _share: float  # of the low-confidence slice
    _precomputed: str  # both parts of the page are compressed, as in a file
    _on_release: str
    _saved_id: str  # of the saved page that the widget hides
    _stamp: str  # a hash of the threshold, the goal and the share, as on a saved page
    _variable: str  # what the user calls the report, if anything
    _click: str  # the id of the request that made the selection


class ThresholdMove(TypedDict):
    """Go to a threshold."""

    kind: Literal["threshold"]
    threshold: float


class GoalMove(TypedDict):
    """Set a goal and go to its threshold, if it has one; or clear the goal."""

    kind: Literal["goal"]
    goal: GoalArguments | None


class ShareMove(TypedDict):
    """Choose the share of the low-confidence slice."""

    kind: Literal["share"]
    share: float


class ZoneMove(TypedDict):
    """Move a review zone. `high` is None where it is infinite."""

    kind: Literal["zone"]
    low: float
    high: float | None


Move: TypeAlias = ThresholdMove | GoalMove | ShareMove | ZoneMove


class MoveRequest(TypedDict):
    """Change the report, as the reader has changed the page."""

    kind: Literal["move"]
    id: str
    move: Move
    # Earlier moves are still unanswered, and the page has all the figures for this one. So Python
    # catches up first, and leaves such work as the search for segments until the slider rests.
    is_in_burst: bool


class RowsRequest(TypedDict):
    """Ask for one page of the rows that match a filter."""

    kind: Literal["rows"]
    id: str
    where: RowFilter
    page: int
    is_click: bool  # and not a turn of the page


class SaveRequest(TypedDict):
    """Ask Python to update the saved page ("rest"), or to return it in the reply ("snapshot")."""

    kind: Literal["rest", "snapshot"]
    id: str


Request: TypeAlias = MoveRequest | RowsRequest | SaveRequest


class Reply(TypedDict):
    """The answer to the request of this `id`."""

    id: str
    stamp: str
    refusal: str  # why a move could not be made, if so
    rows: RowsPage | None
    saved: dict[str, str] | None  # the saved page, by its MIME types
