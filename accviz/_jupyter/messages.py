"""What passes between the widget and its page. The script's types are generated from these."""

from typing import Any, Literal, TypeAlias, TypedDict

from accviz._blocks.rows import RowFilter, RowsPage
from accviz._render.page_data import OnRelease, Precomputed


class Traits(TypedDict):
    """The state that the two keep in step."""

    threshold: float | None
    _precomputed: Precomputed
    _on_release: OnRelease
    _twin: str  # names the snapshot that the widget hides


class MoveRequest(TypedDict):
    """Go to an exact threshold, or to the best one for a goal if that can be met."""

    kind: Literal["move"]
    id: str
    threshold: float
    goal: dict[str, Any] | None  # the arguments of `best_threshold`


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


Request: TypeAlias = MoveRequest | RowsRequest | RestNotice


class Reply(TypedDict):
    """The answer to the request of this `id`."""

    id: str
    rows: RowsPage | None
