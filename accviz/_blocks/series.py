"""Values that follow the slider. The page gets every stop, and a static output reads the first.

A series of one value holds at every stop.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from accviz._arrays import Floats
from accviz._data.cells import Cells
from accviz._text.wording import Remark

# Marks a field that is not sent to the page, since only the text and the figure need it.
STATIC_ONLY = {"is_static_only": True}


class NumberSeries:
    """Numbers of shape (stops,) or (rows, stops), sent to the page to `places` decimal places.

    The coordinates of a curve are also held as a series, which is then read whole and not by stop.
    """

    def __init__(self, values: ArrayLike, places: int = 4) -> None:
        self.values: Floats = np.atleast_1d(np.asarray(values, np.float64))
        self.places = places

    @property
    def now(self) -> float:
        """The number at the first stop."""
        return float(self.values.flat[0])


@dataclass(frozen=True)
class TextSeries:
    """A text at each stop."""

    texts: Sequence[str]


@dataclass(frozen=True)
class RemarkSeries:
    """A verdict or a finding at each stop, with None where there is nothing to say."""

    remarks: Sequence[Remark | None]


@dataclass(frozen=True)
class MatrixSeries:
    """A matrix at each stop, of which few cells change from one to the next."""

    cells: Cells
    n_stops: int
    places: int


@dataclass(frozen=True)
class Names:
    """Names that several blocks may share. The page gets them once."""

    names: Sequence[str]


Series: TypeAlias = NumberSeries | TextSeries | RemarkSeries | MatrixSeries | Names
Words: TypeAlias = str | TextSeries


def words_now(words: Words) -> str:
    """Return the text at the first stop."""
    return words if isinstance(words, str) else words.texts[0]


def number_now(series: NumberSeries | None) -> float:
    """Return the number at the first stop, or NaN if there is no series."""
    return np.nan if series is None else series.now
