"""A grid of counts, with right answers and errors shaded apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from matplotlib.colors import to_rgba

from accviz._blocks.tables import Heatmap, StaticHeatmap
from accviz._render.figure.lettering import BODY, SMALL, shortened, width_of, wrapped
from accviz._render.figure.pen import BLUE, HALF, MUTED, ORANGE, WHOLE, Drawing, Pen, Style
from accviz._render.figure.tables import MAX_ROWS
from accviz._text.wording import percent, weight_sum

COLOURS = {"right": BLUE, "error": ORANGE, "aside": MUTED}

# Up to this many columns, a cell has room for its share, and a heading can wrap and stay level.
FEW_COLUMNS = 4

# The most room for a name, in points: beside the grid, and upright over it.
WIDEST_NAME, TALLEST_NAME = 85.0, 62.0
AXIS_NAME = 12.0


def heatmap(block: Heatmap) -> Drawing:
    """Shade each cell by its share of the true class."""
    grid, n_rows = block.static(MAX_ROWS), len(block.names.names)
    if block.outcomes:
        worst = f"The worst {len(grid.down)} of {n_rows:,}, by F1." * (len(grid.down) < n_rows)
        return replace(_Layout(grid, ("Label", ""), []).drawing(), question=worst)
    # A sum that is too small to show is still more than 0%.
    shares = np.where(grid.counts < 0, 1e-9, grid.shares)
    notes = [list(map(percent, row)) for row in shares] if n_rows < FEW_COLUMNS else []
    for i, j in product(range(len(block.captions)), range(len(grid.across))):
        notes[i][j] += f" · {block.captions[i][j]}"
    drawing = _Layout(grid, ("True", "Predicted"), notes).drawing()
    return replace(drawing, question="Shaded by share of the true class.")


@dataclass(frozen=True)
class _Layout:
    grid: StaticHeatmap
    axis_names: tuple[str, str]
    notes: Sequence[Sequence[str]]  # a second line for each cell, or for none

    def drawing(self) -> Drawing:
        cell = max(self._widest_count(SMALL) + 4, 20)
        if self.notes:
            cell = max(cell, *(width_of(note, SMALL) + 6 for row in self.notes for note in row))
        width = min(max(self._left() + cell * len(self.grid.across), HALF), WHOLE)
        height = self._top(width)[0] + len(self.grid.down) * (36 if self.notes else 17)
        return Drawing(self._paint, width, height)

    def _widest_count(self, size: float, bold: bool = False) -> float:
        return width_of(max(map(weight_sum, self.grid.counts.ravel()), key=len), size, bold)

    def _left(self) -> float:
        return AXIS_NAME + min(max(map(width_of, self.grid.down)), WIDEST_NAME) + 5

    def _top(self, width: float) -> tuple[float, bool]:
        """Return the height of the headings, and whether they stand upright."""
        widest, above = max(map(width_of, self.grid.across)), AXIS_NAME * bool(self.axis_names[1])
        if widest <= (width - self._left()) / len(self.grid.across) - 3:
            return above + 13, False
        if len(self.grid.across) <= FEW_COLUMNS:
            return above + 23, False
        return above + min(widest, TALLEST_NAME) + 5, True

    def _paint(self, pen: Pen) -> None:
        pen.sheet()
        left, (top, is_upright) = self._left(), self._top(pen.width)
        width = (pen.width - left) / len(self.grid.across)
        height = (pen.height - top) / len(self.grid.down)
        xs = left + width * (np.arange(len(self.grid.across)) + 0.5)
        ys = top + height * (np.arange(len(self.grid.down)) + 0.5)
        muted: Style = {"color": pen.muted, "ha": "center"}
        pen.write(4, ys.mean(), self.axis_names[0], SMALL, rotation=90, va="center", **muted)
        pen.write(xs.mean(), 4, self.axis_names[1], SMALL, **muted)
        for y, name in zip(ys, self.grid.down, strict=True):
            lines = wrapped(name, WIDEST_NAME, most=2 if height > 24 else 1)
            pen.write_lines(left - 5, y, lines, ha="right")
        for x, name in zip(xs, self.grid.across, strict=True):
            if is_upright and (len(name) > 3 or width_of(name) > width - 3):  # numbers stay level
                text = shortened(name, TALLEST_NAME)
                pen.write(x, top - 4, text, rotation=90, ha="center", va="bottom")
            else:
                lines = wrapped(name, width - 3, most=2)
                pen.write_lines(x, top - 2 - 5 * len(lines), lines, ha="center")

        is_bold = bool(self.notes)
        size = min(10 if is_bold else BODY, BODY * (width - 4) / self._widest_count(BODY, is_bold))
        for i, j in product(range(len(ys)), range(len(xs))):
            count = self.grid.counts[i, j]
            strength = 0.1 + 0.9 * self.grid.shares[i, j] if count else 0.04
            fill = to_rgba(COLOURS[self.grid.kinds[i, j]] if count else pen.muted, strength)
            pen.box(xs[j] - width / 2 + 0.6, ys[i], width - 1.2, height - 1.2, fill)
            if count or len(xs) == 2:
                style: Style = {"color": "white" if strength > 0.82 else pen.ink, "ha": "center"}
                pen.write(xs[j], ys[i] - 5 * is_bold, weight_sum(count), size, is_bold, **style)
                if self.notes:
                    pen.write(xs[j], ys[i] + 7, self.notes[i][j], SMALL, **style)
