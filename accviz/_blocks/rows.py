"""The user's own rows on the page: what a click asks for, and what it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from accviz._blocks.series import MatrixSeries, Names, NumberSeries

ROWS_A_PAGE, PICTURES_A_PAGE = 10, 24  # `examples.js` has the same


class RowFilter(TypedDict, total=False):
    """One cell of the matrix, one swap of labels, one slice, segment or subgroup."""

    cell: tuple[int, int]
    swap: tuple[int, int]  # the label that was missed, and the one that was given
    slice: Literal["low_confidence", "confidently_wrong"]
    segment: str
    subgroup: tuple[int, int]  # which column of `by`, and the code in it
    row_list: int  # which of a comparison's lists of broken rows


@dataclass(frozen=True)
class Selection:
    """Rows that a click opens."""

    title: str
    where: RowFilter


class RowsPage(TypedDict):
    """Some of `total` rows as text, each beginning with its index, truth and prediction."""

    columns: list[str]
    rows: list[list[str]]
    pictures: list[str]  # none, or a data URL a row, which is empty where there is no picture
    start: int
    total: int
    columns_left_out: int


@dataclass(frozen=True)
class SliceMarks:
    """Which examples are in a low-confidence slice, and which are confidently wrong outside it."""

    share: float
    low_confidence: NumberSeries  # (examples, stops), as is the next
    confidently_wrong: NumberSeries


@dataclass(frozen=True)
class Examples:
    """The example rows of an exported file, with what its script needs to filter and order them."""

    table: RowsPage
    scores: Sequence[float]
    is_two_sided: bool  # confidence is a score's distance from the threshold, not its size
    cells: MatrixSeries  # (examples, cells of each): 1 + row * width + column
    width: int
    predicted_by_cell: Sequence[str]  # empty where the slider changes no prediction
    is_right: NumberSeries  # (examples, stops), as are the next two
    is_accepted: NumberSeries
    slices: Sequence[SliceMarks]
    segments: Mapping[str, Sequence[int]]
    subgroups: Sequence[Sequence[int]]  # for each column of `by`, each example's code
    label_scores: tuple[Names, NumberSeries] | None  # (examples, labels), read whole
