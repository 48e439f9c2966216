"""Tables, with bars under their shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from matplotlib.colors import to_rgba

from accviz._blocks.tables import Column, Confusions, Table, TextColumn
from accviz._render.figure.lettering import BODY, LEADING, SMALL, width_of, wrapped
from accviz._render.figure.pen import HALF, PITCH, TONES, Drawing, Pen

# Past this, a table shows only the worst.
MAX_ROWS = 12

PADDING = 5.0
WIDEST_BAR = 56


@dataclass(frozen=True)
class _WrittenColumn:
    title: str
    texts: Sequence[str]
    shares: Sequence[float] = ()
    tone: int = 0

    @cached_property
    def width(self) -> float:
        return max(width_of(self.title, SMALL), *map(width_of, self.texts)) + PADDING + 2


def confusions(block: Confusions) -> Drawing:
    """List the worst confusions, or say that there is none."""
    worst, n_errors = block.table(MAX_ROWS)
    if n_errors:
        question = f"The worst {len(worst.names.names)} of {n_errors:,}."
        return replace(table(worst), question=question)
    return Drawing(lambda pen: pen.write(0, PITCH / 2, block.none), HALF, 2 * PITCH)


def table(block: Table) -> Drawing:
    """Lay out the columns of names, and then those of numbers."""
    shown, n_rows = block.rows_that_fit(MAX_ROWS), len(block.names.names)
    names = {block.heading: [*(block.names.names[row] for row in shown), *block.footers]}
    numbers = []
    for column in block.columns:
        texts = [" ".join(text.splitlines()) for text in column.written(shown)]
        if isinstance(column, TextColumn) and column.is_names:
            names[column.title] = texts
        elif isinstance(column, Column) and column.has_bars:
            shares = np.nan_to_num(column.values.values[shown, 0]).tolist()
            numbers.append(_WrittenColumn(column.title, texts, shares, column.tone))
        else:
            numbers.append(_WrittenColumn(column.title, texts))
    drawing = _listing(names, numbers, len(block.footers))
    if block.worst_by is None or len(shown) == n_rows:
        return drawing
    ranked_by = block.columns[block.worst_by].title
    return replace(drawing, question=f"The worst {len(shown)} of {n_rows:,}, by {ranked_by}.")


def _listing(
    names: dict[str, list[str]], numbers: Sequence[_WrittenColumn], n_footers: int
) -> Drawing:
    """Lay out a table. `names` maps the heading of each column of names to its texts."""
    n_rows, least = len(numbers[0].texts), sum(column.width for column in numbers)
    wanted = [max(map(width_of, [head, *texts])) + PADDING for head, texts in names.items()]
    width = max(least + min(sum(wanted), 125 * len(names)), HALF - 30)
    n_lines = 2 if sum(wanted) > width - least + 1e-6 else 1
    least_pitch = PITCH + (n_lines - 1) * BODY * LEADING

    def paint(pen: Pen) -> None:
        pitch = min((pen.height - PITCH) / n_rows, 1.5 * least_pitch)
        ys = PITCH + pitch * (np.arange(n_rows) + 0.5)
        colours = [pen.ink] * (n_rows - n_footers) + [pen.muted] * n_footers
        for row in {0, n_rows - n_footers} - {n_rows}:
            pen.line([0, pen.width], [PITCH + pitch * row] * 2, pen.faint)

        spare = pen.width - least - sum(wanted)
        widths = _column_widths(numbers, least + max(spare, 0))
        room, x = pen.width - sum(widths), 0.0
        for (head, texts), wanted_width in zip(names.items(), wanted, strict=True):
            column_width = room * (wanted_width / sum(wanted) if spare > -1e-6 else 1 / len(names))
            pen.note(x, PITCH / 2, head)
            for y, text, colour in zip(ys, texts, colours, strict=True):
                pen.write_centred(
                    x, y, wrapped(text, column_width - PADDING, most=n_lines), color=colour
                )
            x += column_width
        for column, column_width in zip(numbers, widths, strict=True):
            for y, share in zip(ys, column.shares, strict=False):
                pen.box(x + 3, y, column_width - 3, 11, to_rgba(pen.muted, 0.07))
                pen.box(x + 3, y, (column_width - 3) * share, 11, to_rgba(TONES[column.tone], 0.24))
            x += column_width
            pen.note(x - 2, PITCH / 2, column.title, ha="right")
            for y, text, colour in zip(ys, column.texts, colours, strict=True):
                pen.write(x - 2, y, text, color=colour, ha="right")

    return Drawing(paint, width, PITCH + least_pitch * n_rows)


def _column_widths(columns: Sequence[_WrittenColumn], room: float) -> list[float]:
    """Return the columns' widths. The narrowest bars grow first, towards one common scale."""
    for bar in range(WIDEST_BAR, 0, -1):
        widths = [max(column.width, bar if column.shares else 0) for column in columns]
        if sum(widths) <= room:
            break
    return widths
