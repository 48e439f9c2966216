"""Turn content into the JSON that the page's script reads.

It has two halves. `static` is the blocks, field for field, with a number in place of each series.
`per_stop` lists those series, packed, and the number is a place in that list, counted from 1.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import MISSING, Field, fields, is_dataclass
from typing import Annotated, Any, TypedDict, get_args

from accviz._blocks import Block, Chosen, Content
from accviz._blocks.goal_controls import SetGoal
from accviz._blocks.series import STILL, NumberSeries, Series
from accviz._render.codec import Packed, pack
from accviz._text.phrases import PYTHON, Sentences


class Precomputed(TypedDict):
    """The part of a page that is worked out once."""

    thresholds: list[float]  # of the stops; none where there is no slider
    static: Annotated[dict[str, Any], Content]
    per_stop: list[Packed | int]  # a number says: the same as the series in that place


class SpareStop(TypedDict):
    """Every series of both parts, at a threshold that is not one of the stops."""

    threshold: float
    per_stop: list[Packed | int | None]  # None where it is the same as at the stops


class OnRelease(TypedDict):
    """The part that is worked out anew when the slider is let go. Its series follow the others."""

    static: Annotated[dict[str, Any], Chosen]
    per_stop: list[Packed | int]
    spares: list[SpareStop]  # the current threshold and the goal's, unless they are stops


class Sent(TypedDict):
    """Where a file opened when it left Python."""

    threshold: float | None
    goal: SetGoal | None
    share: float


class Downloaded(TypedDict, total=False):
    """What a file's download button adds, since the copy opens where its reader had moved to."""

    sent: Sent
    last_prices: SetGoal | None  # which the reader may have left for another goal


class PageData(Downloaded):
    """All that a page is drawn from."""

    precomputed: Precomputed
    on_release: OnRelease
    share: float  # of the low-confidence slice, if it has one
    threshold: float | None


class Tag(TypedDict):
    """What a block carries beside its fields: the name of its class."""

    kind: str


def precomputed(content: Content, thresholds: list[float]) -> Precomputed:
    """Pack content that was worked out at these stops."""
    packer = _Packer()
    return Precomputed(thresholds=thresholds, static=packer.plain(content), per_stop=packer.series)


def on_release(
    first: Precomputed, chosen: Chosen, spares: Sequence[tuple[float, Content, Chosen]] = ()
) -> OnRelease:
    """Pack what was chosen, and both parts once more at each spare threshold."""
    packer = _Packer(len(first["per_stop"]))
    second = OnRelease(static=packer.plain(chosen), per_stop=packer.series, spares=[])
    for threshold, *parts in spares:
        again = _Packer()
        again.plain(parts)
        pairs = zip(again.series, first["per_stop"] + second["per_stop"], strict=True)
        per_stop = [
            None if own == usual and not isinstance(own, int) else own for own, usual in pairs
        ]
        second["spares"].append(SpareStop(threshold=threshold, per_stop=per_stop))
    return second


def whole_page(content: Content, stops: list[float], start: float | None) -> PageData:
    """Pack a page on which nothing is chosen anew when a slider is let go."""
    first = precomputed(content, stops)
    return PageData(
        precomputed=first, on_release=on_release(first, Chosen()), share=0, threshold=start
    )


def sent_fields(kind: Any) -> list[Field[Any]]:
    """List the fields of a block, or of a part of one, that the page gets."""
    return [each for each in fields(kind) if each.metadata != STILL]


def is_omitted_if_empty(field: Field[Any]) -> bool:
    """Tell whether a field is empty by default, which is then what its absence says."""
    return field.default not in (MISSING, None) and not field.default


class _Packer:
    """Walks blocks, and gathers the series that it meets."""

    def __init__(self, n_before: int = 0) -> None:
        self.series: list[Packed | int] = []
        self._n_before = n_before
        self._first_places: dict[Hashable, int] = {}

    def plain(self, value: Any) -> Any:
        if isinstance(value, Series):
            return self._place(value)
        if isinstance(value, Sentences):
            return PYTHON.words(value)
        if is_dataclass(value):
            data = dict(Tag(kind=type(value).__name__)) if type(value) in get_args(Block) else {}
            for field in sent_fields(value):
                own = getattr(value, field.name)
                if own or not (own is None or is_omitted_if_empty(field)):
                    data[field.name] = self.plain(own)
            return data
        if isinstance(value, Mapping):
            return {key: self.plain(each) for key, each in value.items()}
        return list(map(self.plain, value)) if isinstance(value, list | tuple) else value

    def _place(self, series: Series) -> int:
        place, packed = self._n_before + len(self.series) + 1, None
        if isinstance(series, NumberSeries):  # often repeated, and quicker to compare than to pack
            key: Hashable = series.places, series.values.shape, series.values.tobytes()
        else:
            key = repr(packed := pack(series))
        first = self._first_places.setdefault(key, place)
        self.series.append((packed or pack(series)) if first == place else first)
        return place
