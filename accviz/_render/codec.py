"""Encode each series as JSON that compresses well, and compress it. `web/series.js` decodes it.

Neighbouring stops differ little, so numbers are rounded, scaled to integers and sent as the
differences from one stop to the next. zlib then removes what repeats, in numbers and texts alike.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from accviz._arrays import Array, Integers
from accviz._blocks.series import MatrixSeries, NumberSeries, RemarkSeries, Series, TextSeries
from accviz._text.phrases import PYTHON
from accviz._text.wording import Remark

# On these data the default level, 6, takes up to twice as long and saves only a few percent more.
_ZLIB_LEVEL = 5


class PackedNumbers(TypedDict):
    """Rows of `n_stops` numbers each, end to end, in units of `10 ** -places`."""

    kind: Literal["numbers"]
    places: int
    n_stops: int
    differences: list[int | None]  # from the last number that is not missing; None if missing


class PackedTexts(TypedDict):
    """The text at each stop. A remark is sent as a text with one line for each of its fields."""

    kind: Literal["texts", "remarks"]
    texts: list[str | None]  # None where the text is the same as at the stop before


class PackedMatrix(TypedDict):
    """A sparse matrix at each stop, as the changes to its cells in order of stop.

    A cell is `row * width + column`, and its slot is its index among the cells that are ever used.
    """

    kind: Literal["matrix"]
    places: int
    width: int
    cell_differences: list[int]  # their running sums are the used cells, in ascending order
    n_changes: list[int]  # at each stop
    slot_differences: list[int]  # their running sums are the slot of each change
    increments: list[int]  # what each change adds, in units of `10 ** -places`


class PackedNames(TypedDict):
    """Names, which are the same at every stop."""

    kind: Literal["names"]
    names: list[str]


Packed: TypeAlias = PackedNumbers | PackedTexts | PackedMatrix | PackedNames


def pack(series: Series) -> Packed:
    """Return the JSON form of a series of any kind."""
    match series:
        case NumberSeries():
            return _pack_numbers(series)
        case TextSeries(texts):
            return PackedTexts(kind="texts", texts=_without_repeats(texts))
        case RemarkSeries(remarks):
            return PackedTexts(kind="remarks", texts=_without_repeats(_as_texts(remarks)))
        case MatrixSeries():
            return _pack_matrix(series)
    return PackedNames(kind="names", names=list(series.names))


def compress(data: object) -> str:
    """Return data as JSON, compressed by zlib and written in base64.

    Base64 has no character that could end a script element, whatever text the data holds.
    """
    text = json.dumps(
        data, ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")
    )
    # A lone surrogate has no UTF-8 form, and Python's escape for it is also JSON's.
    utf_8 = text.encode("utf-8", "backslashreplace")
    return base64.b64encode(zlib.compress(utf_8, _ZLIB_LEVEL)).decode()


def _pack_numbers(series: NumberSeries) -> PackedNumbers:
    values = series.values.ravel()
    is_present = np.isfinite(values)
    steps = _quantize(values[is_present], series.places)
    steps[1:] = steps[1:] - steps[:-1]
    differences: Array = steps
    if len(steps) < len(values):
        differences = np.full(len(values), None)
        differences[is_present] = steps
    return PackedNumbers(
        kind="numbers",
        places=series.places,
        n_stops=series.values.shape[-1],
        differences=differences.tolist(),
    )


def _as_texts(remarks: Sequence[Remark | None]) -> list[str]:
    """Word each run of equal remarks once. Most findings are the same at every stop."""
    texts: list[str] = []
    for remark, run in groupby(remarks):
        texts += [_remark_as_lines(remark) if remark else ""] * len(list(run))
    return texts


def _remark_as_lines(remark: Remark) -> str:
    how = PYTHON.words(remark.how)
    words = remark.headline, remark.detail, remark.advice, how
    fields = remark.severity, *words, remark.under_goal, remark.metric
    return "\n".join([field.replace("\n", " ") for field in fields])


def _without_repeats(texts: Sequence[str]) -> list[str | None]:
    return [None if text == previous else text for previous, text in pairwise([None, *texts])]


def _pack_matrix(series: MatrixSeries) -> PackedMatrix:
    cells = series.cells
    used_cells, slot = np.unique(cells.cell, return_inverse=True)
    by_cell = np.lexsort((cells.stop, slot))
    values = _quantize(cells.value[by_cell], series.places)
    is_first_of_cell = np.diff(slot[by_cell], prepend=-1) != 0
    increments = np.empty_like(values)
    increments[by_cell] = np.where(is_first_of_cell, values, np.diff(values, prepend=0))
    is_change = increments != 0  # rounding can leave a cell as it was
    return PackedMatrix(
        kind="matrix",
        places=series.places,
        width=cells.shape[1],
        cell_differences=np.diff(used_cells, prepend=0).tolist(),
        n_changes=np.bincount(cells.stop[is_change], minlength=series.n_stops).tolist(),
        slot_differences=np.diff(slot[is_change], prepend=0).tolist(),
        increments=increments[is_change].tolist(),
    )


def _quantize(values: Array, places: int) -> Integers:
    """Return the values in units of `10 ** -places`, rounded so that a second rounding is safe.

    The page rounds again, to fewer places, and must get the digits that the exact value would
    give. A last digit of 0 or 5 decides that rounding, so only an exact value may end in one.
    """
    scaled = values * 10.0**places
    nearest, floor = np.rint(scaled), np.floor(scaled).astype(np.int64)
    is_exact = np.abs(scaled - nearest) <= 1e-8 + 1e-13 * np.abs(scaled)
    return np.where(is_exact, nearest.astype(np.int64), floor + (floor % 5 == 0))
