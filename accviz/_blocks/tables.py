"""Blocks that put numbers in rows and columns: tables, the heatmap and the worst confusions."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

import numpy as np

from accviz._arrays import Array, Floats, Integers
from accviz._blocks.rows import Selection
from accviz._blocks.series import STATIC_ONLY, MatrixSeries, Names, NumberSeries, TextSeries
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
        """Return the texts of these rows at the first stop, followed by those of the footers."""
        values = [*self.values.values[rows, 0], *(footer.now for footer in self.footers)]
        return [written(value, self.style, self.decimals) for value in values]


@dataclass(frozen=True)
class TextColumn:
    """A text for each row of a table."""

    title: str
    texts: Sequence[str]
    is_names: bool = False  # set to the left, and free to wrap
    n_footers: int = field(default=0, metadata=STATIC_ONLY)  # which it leaves blank

    def written(self, rows: Integers) -> list[str]:
        """Return the texts of these rows, followed by a blank for each footer."""
        return [self.texts[row] for row in rows] + [""] * self.n_footers


@dataclass(frozen=True)
class Paging:
    """How a table that is too long for the page shows a few rows at a time, with a search."""

    n_rows: int
    nouns: str  # what the rows are, in the plural


@dataclass(frozen=True)
class Table:
    """A table whose rows have names."""

    heading: str  # over the names
    names: Names
    columns: Sequence[Column | TextColumn]
    _: KW_ONLY
    footers: Sequence[str] = ()
    worst_by: int | None = None  # the column whose lowest rows come first, if not all fit
    paging: Paging | None = None
    is_sortable: bool = False
    details: Sequence[TextSeries] = ()  # on the page, a line under each name
    selections: Sequence[Selection | None] = ()
    highlighted: Sequence[int] = ()  # the rows that the page shades
    keeps_words_whole: bool = False  # a name breaks only between words, as in RandomForest
    key: str = ""

    def rows_that_fit(self, max_rows: int) -> Integers:
        """Return the indices of all rows, or of the worst `max_rows` if they can be ranked."""
        column = None if self.worst_by is None else self.columns[self.worst_by]
        ranking = column.values if isinstance(column, Column) else None
        return _rows_that_fit(len(self.names.names), ranking, max_rows)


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
    """A matrix of counts with one row per class. Its columns are the classes, or `outcomes`."""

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
    worst_by: NumberSeries | None = field(default=None, metadata=STATIC_ONLY)

    def static(self, max_rows: int) -> StaticHeatmap:
        """Return the heatmap at the first stop. With `outcomes`, only the worst rows are kept."""
        names, counts = self.names.names, self.cells.cells.first()
        if self.outcomes:
            rows = _rows_that_fit(len(names), self.worst_by, max_rows)
            pairs = counts[rows].clip(0).reshape(len(rows), -1, 2)
            shares = ratio(pairs, pairs.sum(axis=2, keepdims=True)).reshape(len(rows), -1)
            titles, kind = zip(*self.outcomes, strict=True)
            kinds = np.tile(kind, (len(rows), 1))
            return StaticHeatmap([names[row] for row in rows], titles, counts[rows], shares, kinds)
        across = [*names, *filter(None, [self.other])]
        n_answers = len(across)
        counts = counts if counts[:, n_answers:].any() else counts[:, :n_answers]
        kinds = np.where(np.eye(len(names), counts.shape[1]) > 0, "right", "error")
        kinds[:, n_answers:] = "aside"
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
    totals: NumberSeries | None = field(default=None, metadata=STATIC_ONLY)  # see `Heatmap`
    heaviest: Sequence[int] = ()  # cells, in the order that settles ties of rounded sums
    other: str = ""  # see `Heatmap`

    def table(self, max_rows: int) -> tuple[Table, int]:
        """Return a table of the worst confusions at the first stop, and the number of all."""
        names, cells = self.names.names, self.cells.cells
        errors = cells.worst_confusions(self.heaviest)
        true, predicted, counts = (array[:max_rows] for array in errors)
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


def _rows_that_fit(n_rows: int, ranking: NumberSeries | None, max_rows: int) -> Integers:
    if ranking is None or n_rows <= max_rows:
        return np.arange(n_rows)
    return np.argsort(ranking.values[:, 0], kind="stable")[:max_rows]
