"""Pack a value for each of the slider's stops into a few bytes. `web/series.js` unpacks them.

Neighbouring stops differ little, so each kind of series sends only the differences.
"""

import re
import string
from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from accviz._arrays import Array, Integers
from accviz._blocks.series import MatrixSeries, NumberSeries, RemarkSeries, Series, TextSeries
from accviz._text.phrases import PYTHON
from accviz._text.wording import Remark

_LETTERS = string.ascii_uppercase + string.ascii_lowercase
# These mean nothing to JSON, to HTML in a script or to a site's templates, and spell no decimal.
_DIGITS = np.frombuffer(f"{_LETTERS}0123456789!#$%&'()*+-/:;=>?@[]^_`|}}~".encode(), "S1")
_BASE = len(_DIGITS) // 2
_FIGURE = re.compile(r"(\d+(?:[.,]\d+)*)")
_COUNT = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3}){0,4}")  # and exact in JavaScript

# The codes of a series of numbers. Those between 0 and `LONG_RUN` say the last number so many
# times more, `LONG_RUN` is followed by such a count, and any higher one is a step from that number.
MISSING, LONG_RUN = 0, 9


# Decimal places, stops, and the codes of rows of so many numbers, end to end. A page has hundreds,
# so they go without keys.
PackedNumbers: TypeAlias = tuple[int, int, str]


class PackedTexts(TypedDict):
    """Each wording once, and for each stop its number and the figures that have changed in it.

    The number is left out where the wording stays. A remark is a text with a line for each field.
    """

    kind: Literal["texts", "remarks"]
    wordings: list[list[str]]
    changes: str


class PackedMatrix(TypedDict):
    """The cells that are ever used, and how many of them change at each stop: which, by what."""

    kind: Literal["matrix"]
    places: int
    width: int
    cells: str
    n_changes: str
    slots: str
    added: str  # 0 stands for minus the one before, as when rows move to the next cell


class PackedNames(TypedDict):
    """Names, as they are."""

    kind: Literal["names"]
    names: list[str]


Packed: TypeAlias = PackedNumbers | PackedTexts | PackedMatrix | PackedNames


def pack(series: Series) -> Packed:
    """Pack any series."""
    match series:
        case NumberSeries():
            return _numbers(series)
        case TextSeries(texts):
            return _texts("texts", texts)
        case RemarkSeries(remarks):
            return _texts("remarks", map(_as_lines, remarks))
        case MatrixSeries():
            return _matrix(series)
    return PackedNames(kind="names", names=list(series.names))


def _numbers(series: NumberSeries) -> PackedNumbers:
    present = np.isfinite(series.values.ravel())
    steps = np.diff(_quantize(series.values.ravel()[present], series.places), prepend=0)
    codes = np.full(len(present), MISSING)
    codes[present] = _zigzag(steps) + LONG_RUN + 1
    repeats = np.append(False, present[1:] == present[:-1])
    repeats[present] &= steps == 0
    firsts = np.flatnonzero(~repeats)
    n_repeats = np.diff(firsts, append=len(codes)) - 1
    triples = np.column_stack([codes[firsts], np.minimum(n_repeats, LONG_RUN), n_repeats])
    packed = _as_digits(triples[n_repeats[:, None] >= [0, 1, LONG_RUN]])
    return series.places, series.values.shape[-1], packed


def _as_lines(remark: Remark | None) -> str:
    if remark is None:
        return ""
    *words, how, under_goal, _ = remark  # the page has no use for the last field
    parts = (*map(str, words), PYTHON.words(how), under_goal)
    return "\n".join(part.replace("\n", " ") for part in parts)


def _texts(kind: Literal["texts", "remarks"], texts: Iterable[str]) -> PackedTexts:
    wordings: dict[tuple[str, ...], tuple[int, list[str]]] = {}
    changes, previous, previous_number = [], None, None
    for text in texts:
        if text == previous:
            changes.append("")
            continue
        parts = _FIGURE.split(text)
        wording, figures = tuple(parts[::2]), parts[1::2]
        number, last = wordings.get(wording, (len(wordings), [""] * len(figures)))
        changed = [
            _change(new, old) if new != old else "" for new, old in zip(figures, last, strict=True)
        ]
        changes.append("|".join([str(number) * (number != previous_number), *changed]).rstrip("|"))
        wordings[wording], previous, previous_number = (number, figures), text, number
    joined = ";".join(changes).rstrip(";")  # the last text holds from there on
    return PackedTexts(kind=kind, wordings=list(map(list, wordings)), changes=joined)


def _change(new: str, old: str) -> str:
    """Write a figure that has changed, or for a count its step, in letters."""
    if not (_COUNT.fullmatch(new) and _COUNT.fullmatch(old)):
        return new
    step = int(new.replace(",", "")) - int(old.replace(",", ""))
    natural, letters = 2 * abs(step) - (step < 0), ""
    while natural:
        natural, digit = divmod(natural, len(_LETTERS))
        letters = _LETTERS[digit] + letters
    return letters


def _matrix(series: MatrixSeries) -> PackedMatrix:
    cells = series.cells
    used, slot = np.unique(cells.cell, return_inverse=True)
    by_cell = np.lexsort((cells.stop, slot))
    values = _quantize(cells.value[by_cell], series.places)
    is_first = np.diff(slot[by_cell], prepend=-1) != 0
    added = np.empty_like(values)
    added[by_cell] = np.where(is_first, values, np.diff(values, prepend=0))
    real = added != 0
    steps = added[real]
    is_opposite = np.append(False, steps[1:] == -steps[:-1])[: len(steps)]
    return PackedMatrix(
        kind="matrix",
        places=series.places,
        width=cells.shape[1],
        cells=_as_digits(_zigzag(np.diff(used, prepend=0))),
        n_changes=_as_digits(np.bincount(cells.stop[real], minlength=series.n_stops)),
        slots=_as_digits(_zigzag(np.diff(slot[real], prepend=0))),
        added=_as_digits(_zigzag(np.where(is_opposite, 0, steps))),
    )


def _quantize(values: Array, places: int) -> Integers:
    """Round so that rounding again, to fewer places, gives what the exact value would.

    Only an exact value may end in 0 or 5, since those digits decide the second rounding.
    """
    scaled = values * 10.0**places
    nearest, floor = np.rint(scaled), np.floor(scaled)
    is_exact = np.abs(scaled - nearest) <= 1e-8 + 1e-13 * np.abs(scaled)
    return np.where(is_exact, nearest, floor + (floor % 5 == 0)).astype(np.int64)


def _zigzag(signed: Array) -> Integers:
    return np.where(signed < 0, -2 * signed - 1, 2 * signed).astype(np.int64)


def _as_digits(naturals: Array) -> str:
    """Write whole numbers low digit first. A digit from `_BASE` up says that more follow."""
    width = 1
    while _BASE**width <= int(naturals.max(initial=0)):
        width += 1
    shifted = naturals[:, None] // _BASE ** np.arange(width, dtype=np.int64)
    digits = shifted % _BASE + _BASE * (shifted >= _BASE)
    return bytes(_DIGITS[digits[(shifted > 0) | (np.arange(width) == 0)]]).decode()
