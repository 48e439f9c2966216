"""A grid of counts, with right answers and errors shaded apart."""

from collections.abc import Sequence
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
        return _grid(grid, "Label", "", [], worst)
    # A sum that is too small to show is still more than 0%.
    shares = np.where(grid.counts < 0, 1e-9, grid.shares)
    notes = [list(map(percent, row)) for row in shares] if n_rows < FEW_COLUMNS else []
    for i, j in product(range(len(block.captions)), range(len(grid.across))):
        notes[i][j] += f" · {block.captions[i][j]}"
    return _grid(grid, "True", "Predicted", notes, "Shaded by share of the true class.")


def _grid(
    grid: StaticHeatmap,
    down_name: str,
    across_name: str,
    notes: Sequence[Sequence[str]],
    question: str,
) -> Drawing:
    """Lay out the cells and their headings. `notes` has a second line for each cell, or none."""
    n_down, n_across = grid.counts.shape
    longest_count = max(map(weight_sum, grid.counts.ravel()), key=len)
    left = AXIS_NAME + min(max(map(width_of, grid.down)), WIDEST_NAME) + 5
    widest, above = max(map(width_of, grid.across)), AXIS_NAME * bool(across_name)

    def headings(width: float) -> tuple[float, bool]:
        """Return the height of the headings, and whether they stand upright."""
        if widest <= (width - left) / n_across - 3:
            return above + 13, False
        if n_across <= FEW_COLUMNS:
            return above + 23, False
        return above + min(widest, TALLEST_NAME) + 5, True

    def paint(pen: Pen) -> None:
        top, is_upright = headings(pen.width)
        width, height = (pen.width - left) / n_across, (pen.height - top) / n_down
        xs = left + width * (np.arange(n_across) + 0.5)
        ys = top + height * (np.arange(n_down) + 0.5)
        pen.note(4, ys.mean(), down_name, rotation=90, ha="center", va="center")
        pen.note(xs.mean(), 4, across_name, ha="center")
        for y, name in zip(ys, grid.down, strict=True):
            lines = wrapped(name, WIDEST_NAME, most=2 if height > 24 else 1)
            pen.write_centred(left - 5, y, lines, ha="right")
        for x, name in zip(xs, grid.across, strict=True):
            if is_upright and (len(name) > 3 or width_of(name) > width - 3):  # numbers stay level
                text = shortened(name, TALLEST_NAME)
                pen.write(x, top - 4, text, rotation=90, ha="center", va="bottom")
            else:
                lines = wrapped(name, width - 3, most=2)
                pen.write_centred(x, top - 2 - 5 * len(lines), lines, ha="center")

        is_bold = bool(notes)
        size_that_fits = BODY * (width - 4) / width_of(longest_count, bold=is_bold)
        size = min(10 if is_bold else BODY, size_that_fits)
        for i, j in product(range(n_down), range(n_across)):
            count = grid.counts[i, j]
            strength = 0.1 + 0.9 * grid.shares[i, j] if count else 0.04
            fill = to_rgba(COLOURS[grid.kinds[i, j]] if count else pen.muted, strength)
            pen.box(xs[j] - width / 2 + 0.6, ys[i], width - 1.2, height - 1.2, fill)
            if count or n_across == 2:
                style: Style = {"color": "white" if strength > 0.82 else pen.ink, "ha": "center"}
                pen.write(xs[j], ys[i] - 5 * is_bold, weight_sum(count), size, is_bold, **style)
                if notes:
                    pen.write(xs[j], ys[i] + 7, notes[i][j], SMALL, **style)

    note_widths = (width_of(note, SMALL) + 6 for row in notes for note in row)
    cell = max(width_of(longest_count, SMALL) + 4, 20, *note_widths)
    width = min(max(left + cell * n_across, HALF), WHOLE)
    height = headings(width)[0] + n_down * (36 if notes else 17)
    return Drawing(paint, width, height, question=question)
