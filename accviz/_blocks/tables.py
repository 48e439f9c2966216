"""Blocks that put numbers in rows and columns: tables, the heatmap and the worst confusions."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

import numpy as np

from accviz._arrays import Array, Floats, Integers
from accviz._blocks.rows import Selection
from accviz._blocks.series import STILL, MatrixSeries, Names, NumberSeries, TextSeries
from accviz._data.tally import ratio
from accviz._text.wording import NumberStyle, written

CellKind = Literal["right", "error", "aside"]


@dataclass(frozen=True)
class Column:
    """A number for each row of a table."""

    title: str
    values: NumberSeries  # (rows, stops)
    style: NumberStyle = "amount"
    decimals: int = 0  # of a "decimal" or a "percent"
    _: KW_ONLY
    has_bars: bool = False  # for shares
    tone: int = 0
    why_undefined: str = ""
    footers: Sequence[NumberSeries] = ()

    def written(self, rows: Integers) -> list[str]:
        """Write these rows at the first stop, and then the footers."""
        values = [*self.values.values[rows, 0], *(footer.now for footer in self.footers)]
        return [written(value, self.style, self.decimals) for value in values]


@dataclass(frozen=True)
class TextColumn:
    """A text for each row of a table."""

    title: str
    texts: Sequence[str]
    is_names: bool = False  # set to the left, and free to wrap
    n_footers: int = field(default=0, metadata=STILL)  # which it leaves blank

    def written(self, rows: Integers) -> list[str]:
        """Give these rows, and then the footers."""
        return [self.texts[row] for row in rows] + [""] * self.n_footers


@dataclass(frozen=True)
class Paging:
    """How a table that is too long for the page shows a few rows at a time, with a search."""

    n_rows: int
    nouns: str


@dataclass(frozen=True)
class Table:
    """Named rows."""

    heading: str  # over the names
    names: Names
    columns: Sequence[Column | TextColumn]
    _: KW_ONLY
    footers: Sequence[str] = ()
    worst_by: int | None = None  # the column whose lowest rows come first, if not all fit
    paging: Paging | None = None
    is_sortable: bool = False
    details: Sequence[TextSeries] = ()  # on the page, a line under each name
    selections: Sequence[Selection] = ()
    key: str = ""

    def rows_that_fit(self, most: int) -> Integers:
        """Give all the rows, or the worst where there are too many and they can be ranked."""
        column = None if self.worst_by is None else self.columns[self.worst_by]
        ranking = column.values if isinstance(column, Column) else None
        return _rows_that_fit(len(self.names.names), ranking, most)


@dataclass(frozen=True)
class StaticHeatmap:
    """A heatmap at the first stop, with the rows that fit. Arrays are (down, across)."""

    down: Sequence[str]
    across: Sequence[str]
    counts: Array  # as `weight_sum` writes them
    shares: Floats  # of the true class
    kinds: Array  # of `CellKind`


@dataclass(frozen=True)
class Heatmap:
    """Counts with a row a class. Its columns are the same classes, unless it has `outcomes`."""

    names: Names
    cells: MatrixSeries
    _: KW_ONLY
    # Columns that come in pairs, each pair sharing out one true class.
    outcomes: Sequence[tuple[str, CellKind]] = ()
    other: str = ""  # a column after the classes, of answers that are none of them
    aside: str = ""  # a last column, of rows that are neither right nor wrong
    captions: Sequence[Sequence[str]] = ()  # a word in each cell
    paging: Paging | None = None  # it shows the rows that the page's paged table does
    has_short_counts: bool = False
    totals: NumberSeries | None = None  # of each row, where its cells are too rounded to add up
    worst_by: NumberSeries | None = field(default=None, metadata=STILL)

    def static(self, most: int) -> StaticHeatmap:
        """Lay it out for a still output."""
        names, counts = self.names.names, self.cells.cells.first()
        if self.outcomes:
            rows = _rows_that_fit(len(names), self.worst_by, most)
            pairs = counts[rows].clip(0).reshape(len(rows), -1, 2)
            shares = ratio(pairs, pairs.sum(axis=2, keepdims=True)).reshape(len(rows), -1)
            titles, kind = zip(*self.outcomes, strict=True)
            kinds = np.tile(kind, (len(rows), 1))
            return StaticHeatmap([names[row] for row in rows], titles, counts[rows], shares, kinds)
        across = [*names, *filter(None, [self.other])]
        k = len(across)
        counts = counts if counts[:, k:].any() else counts[:, :k]
        kinds = np.where(np.eye(len(names), counts.shape[1]) > 0, "right", "error")
        kinds[:, k:] = "aside"
        totals = counts.sum(axis=1, keepdims=True) if self.totals is None else self.totals.values
        shares = ratio(counts.clip(0), totals)
        return StaticHeatmap(names, [*across, self.aside][: counts.shape[1]], counts, shares, kinds)


@dataclass(frozen=True)
class Confusions:
    """The largest errors of a matrix with too many classes to draw."""

    names: Names
    cells: MatrixSeries
    headings: tuple[str, str, str]  # over the true class, the predicted one and the count
    none: str  # said where there is no error
    totals: NumberSeries | None = field(default=None, metadata=STILL)  # as a heatmap's
    heaviest: Sequence[int] = ()  # cells, in the order that settles ties of rounded sums
    other: str = ""  # as a heatmap's

    def table(self, most: int) -> tuple[Table, int]:
        """List the worst at the first stop, and say how many there are."""
        names, cells = self.names.names, self.cells.cells
        errors = cells.worst_confusions(self.heaviest)
        true, predicted, counts = (each[:most] for each in errors)
        sums = np.bincount(cells.cell // cells.shape[1], cells.value)
        shares = counts.clip(0) / (sums if self.totals is None else self.totals.values[:, 0])[true]
        columns: list[Column | TextColumn] = [
            TextColumn(
                self.headings[1], [(*names, self.other)[i] for i in predicted], is_names=True
            ),
            Column(self.headings[2], NumberSeries(counts[:, None]), "weight"),
            Column("Of class", NumberSeries(shares[:, None]), "percent", has_bars=True, tone=2),
        ]
        return Table(self.headings[0], Names([names[i] for i in true]), columns), len(errors[0])


def _rows_that_fit(n_rows: int, ranking: NumberSeries | None, most: int) -> Integers:
    if ranking is None or n_rows <= most:
        return np.arange(n_rows)
    return np.argsort(ranking.values[:, 0], kind="stable")[:most]
