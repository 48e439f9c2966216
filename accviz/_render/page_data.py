"""Turn content into the data that the page's script reads.

A page has two parts, `Precomputed` and `OnRelease`, which are compressed separately. In both,
`static` is the blocks, field for field, with a number in place of each series. `per_stop` lists
those series, packed, and the number is a position in that list, counted from 1.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache
from typing import Annotated, Any, TypedDict, get_args

from accviz._blocks import Block, Chosen, Content
from accviz._blocks.goal_controls import SetGoal
from accviz._blocks.series import STATIC_ONLY, NumberSeries, Series, TextSeries
from accviz._render.codec import Packed, compress, pack
from accviz._text.phrases import PYTHON, Sentences

_BLOCKS = frozenset(get_args(Block))


class PrecomputedPart(TypedDict):
    """The part of a page that is worked out once, at all of the slider's stops."""

    thresholds: list[float]  # of the stops; empty where there is no slider
    static: Annotated[dict[str, Any], Content]
    per_stop: list[Packed | int]  # a number repeats the series at that position


class Precomputed(PrecomputedPart):
    """The precomputed part with its compressed form, which every later output reuses."""

    compressed: str


class SpareStop(TypedDict):
    """Every series of both parts, at a threshold that is not one of the stops."""

    threshold: float
    per_stop: list[Packed | int | None]  # None where the series is the same as at the stops


class OnRelease(TypedDict):
    """The part of a page that is worked out again whenever the slider is let go.

    Its series are numbered after those of the precomputed part.
    """

    static: Annotated[dict[str, Any], Chosen]
    per_stop: list[Packed | int]
    spares: list[SpareStop]  # the current threshold and the goal's, unless they are stops


class PageData(TypedDict):
    """All that a page is drawn from, before compression."""

    precomputed: Precomputed
    on_release: OnRelease
    share: float  # of the low-confidence slice, if the page has one
    threshold: float | None


class Sent(TypedDict):
    """The state in which Python exported a file."""

    threshold: float | None
    goal: SetGoal | None
    share: float


class Downloaded(TypedDict, total=False):
    """What the page adds to a copy of itself, which opens in the state that its reader left."""

    goal: SetGoal | None  # replaces the goal in `on_release`
    sent: Sent
    last_prices: SetGoal | None  # the last cost goal, which another goal may have replaced
    upper: float | None  # a zone's high threshold, or None if that is infinite


class CompressedPage(Downloaded):
    """`PageData` as a file holds it, with each of its two parts passed through `compress`."""

    precomputed: str
    on_release: str
    share: float
    threshold: float | None


def precomputed(content: Content, thresholds: list[float]) -> Precomputed:
    """Return the precomputed part of a page, from content that was worked out at `thresholds`."""
    packer = _Packer()
    static = packer.to_json(content)
    part = PrecomputedPart(thresholds=thresholds, static=static, per_stop=packer.series)
    return Precomputed(**part, compressed=compress(part))


def on_release(
    first_part: Precomputed, chosen: Chosen, spares: Sequence[tuple[float, Content, Chosen]] = ()
) -> OnRelease:
    """Return the part of a page that follows `first_part`.

    Each of `spares` is a threshold between the stops, with the content of both parts there.
    """
    packer = _Packer(n_earlier=len(first_part["per_stop"]))
    part = OnRelease(static=packer.to_json(chosen), per_stop=packer.series, spares=[])
    for threshold, *contents in spares:
        spare_packer = _Packer()
        spare_packer.to_json(contents)
        pairs = zip(spare_packer.series, first_part["per_stop"] + part["per_stop"], strict=True)
        per_stop = [
            None if at_spare == at_stops and not isinstance(at_spare, int) else at_spare
            for at_spare, at_stops in pairs
        ]
        part["spares"].append(SpareStop(threshold=threshold, per_stop=per_stop))
    return part


@cache
def sent_fields(dataclass: Any) -> list[Field[Any]]:
    """Return the fields of a kind of block, or of a part of one, that are sent to the page."""
    return [field for field in fields(dataclass) if field.metadata != STATIC_ONLY]


def is_omitted_if_empty(field: Field[Any]) -> bool:
    """Return whether a field's default is empty or zero, so that such a value need not be sent."""
    return field.default not in (MISSING, None) and not field.default


class _Packer:
    """Converts blocks to JSON values, and collects their series in `series`."""

    def __init__(self, n_earlier: int = 0) -> None:
        self.series: list[Packed | int] = []
        self._n_earlier = n_earlier
        self._first_positions: dict[Hashable, int] = {}

    def to_json(self, value: Any) -> Any:
        """Return a value as dicts, lists and scalars, with its position for each series."""
        if isinstance(value, str | float | int):  # as most are
            return value
        if isinstance(value, Series):
            return self._add_series(value)
        if isinstance(value, Sentences):
            return PYTHON.words(value)
        if is_dataclass(value):
            kind: Any = type(value)
            data = {"kind": kind.__name__} if kind in _BLOCKS else {}
            for field in sent_fields(kind):
                member = getattr(value, field.name)
                if member or not (member is None or is_omitted_if_empty(field)):
                    data[field.name] = self.to_json(member)
            return data
        if isinstance(value, Mapping):
            return {key: self.to_json(member) for key, member in value.items()}
        return list(map(self.to_json, value)) if isinstance(value, list | tuple) else value

    def _add_series(self, series: Series) -> int:
        """Append a series, or the position of an equal one, and return its own position."""
        position, packed = self._n_earlier + len(self.series) + 1, None
        if isinstance(series, NumberSeries):  # often repeated, and quicker to compare than pack
            key: Hashable = series.places, series.values.shape, series.values.tobytes()
        elif isinstance(series, TextSeries):
            key = tuple(series.texts)
        else:
            key = repr(packed := pack(series))
        first = self._first_positions.setdefault(key, position)
        self.series.append((packed or pack(series)) if first == position else first)
        return position
