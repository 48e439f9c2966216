"""Figures with their intervals: as tiles, or as dots along tracks."""

from itertools import accumulate

import numpy as np
from matplotlib.colors import to_rgba

from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import number_now, words_now
from accviz._render.figure.lettering import LEADING, SMALL, shortened, width_of, wrapped
from accviz._render.figure.pen import HALF, PITCH, TONES, WHOLE, YELLOW, Drawing, Pen, zoomed_start
from accviz._text.wording import decimal, format_money, percent

TILE_HEIGHT, TILE_GAP, FIGURE_SIZE = 58.0, 14.0, 14.0
MOST_ABREAST = 5  # more would be too narrow for their titles
WIDEST_TITLE = 90.0

# The ends of a narrower interval need a decimal to be told apart.
NARROW = 0.02


def tiles(block: Intervals) -> Drawing:
    """Set the figures side by side, in two rows if they are many, or in two columns."""
    height = TILE_HEIGHT + LEADING * SMALL * bool(block.other_title)
    n_rows = -(-len(block.rows) // MOST_ABREAST)

    def paint(pen: Pen) -> None:
        per_row = 2 if pen.width < WHOLE - 1 else -(-len(block.rows) // n_rows)
        width = (pen.width + TILE_GAP) / per_row - TILE_GAP
        for i, tile in enumerate(block.rows):
            x, y = i % per_row * (width + TILE_GAP), i // per_row * (height + TILE_GAP)
            _draw_tile(pen, tile, x, y, width, block)

    n_lines = max(-(-len(block.rows) // 2), 2)
    folded = (WHOLE - TILE_GAP) / 2, n_lines * (height + TILE_GAP) - TILE_GAP
    return Drawing(paint, WHOLE, n_rows * (height + TILE_GAP) - TILE_GAP, folded=folded)


def _draw_tile(
    pen: Pen, tile: Interval, x: float, y: float, width: float, block: Intervals
) -> None:
    (low, high), figure, caption = tile.ends(), tile.written(), words_now(tile.caption)
    pen.write(x, y + 4, shortened(tile.title, width))
    pen.write(x, y + 24, figure, FIGURE_SIZE, bold=True, va="baseline")
    if not np.isnan(low):
        beside, finer = x + width_of(figure, FIGURE_SIZE, bold=True) + 3, int(high - low < NARROW)
        interval = f"{percent(low, finer).rstrip('%')}–{percent(high, finer)}"
        if tile.style == "decimal":
            interval = f"{decimal(low, 2 + finer)}–{decimal(high, 2 + finer)}"
        if tile.style == "money":
            interval = " to ".join(format_money([end], 2)[0] for end in (low, high))
        if width_of(interval, SMALL) <= x + width - beside + TILE_GAP / 2:
            pen.note(beside, y + 24, interval, va="baseline")
        else:
            caption = f"({interval}) {caption}"
    if tile.style != "money":
        pen.line([x, x + width], [y + 33] * 2, pen.faint, 3)
        filled = width * min(max(tile.value.now, 0), 1)
        pen.line([x, x + filled], [y + 33] * 2, TONES[tile.tone], 3, gid=tile.key)
        pen.line([x + width * number_now(tile.tick)] * 2, [y + 29.5, y + 36.5], pen.ink, 1.1)
    lines = wrapped(caption, width, SMALL, most=2)
    if other := tile.written_other():
        lines = [*lines, shortened(f"{block.other_title}: {other}", width, SMALL)]
    pen.write_lines(x, y + 44, lines, SMALL, color=pen.muted)


def dots(block: Intervals) -> Drawing:
    """Rule a track for each figure, with its name at the left and its value at the right."""
    rows = block.rows
    shares = [x for row in rows for x in (row.value.now, *row.ends(), number_now(row.tick))]
    start = zoomed_start([*shares, *(x for row in rows for x in row.samples)]) * block.is_zoomed
    titles = [shortened(row.title, WIDEST_TITLE) for row in rows]
    left = max(map(width_of, titles), default=0) + 12
    # A heading takes a line of its own.
    lines = list(accumulate(1 + bool(row.group) for row in rows))
    n_lines = max(lines, default=0)
    right = max([22, *(width_of(row.written()) for row in rows)]) + 12

    def paint(pen: Pen) -> None:
        pen.span(start, 1, left, pen.width - right)
        pitch = min((pen.height - PITCH) / max(n_lines, 1), 2 * PITCH)
        for line, row, title in zip(lines, rows, titles, strict=True):
            y = pitch * (line - 0.5)
            if row.group:
                pen.write(2, y - pitch, shortened(row.group, pen.width - 20), bold=True)
            if row.is_highlighted:
                pen.box(0, y, pen.width, pitch, to_rgba(YELLOW, 0.18))
            pen.write(2, y, title)
            pen.write(pen.width - 2, y, row.written(), ha="right")
            pen.line([start, 1], [y, y], pen.faint)
            _draw_marks(pen, row, y)
        foot = pitch * n_lines + PITCH / 2
        for share in (start, (start + 1) / 2, 1):
            pen.note(share, foot, percent(share), transform=pen.ax.transData, ha="center")

    return Drawing(paint, max(HALF, left + right + 80), PITCH * (n_lines + 1))


def _draw_marks(pen: Pen, row: Interval, y: float) -> None:
    colour, values = TONES[row.tone], row.samples or [row.value.now]
    pen.line(row.ends(), [y, y], to_rgba(colour, 0.35), 3)
    pen.dots(values, [y] * len(values), colour, alpha=0.65 if row.samples else 1, gid="values")
    tick, stroke = number_now(row.tick), 1.1 * pen.scale
    pen.dots(tick, y, pen.ink, 8, gid="tick", marker="|", markeredgewidth=stroke, zorder=3)
