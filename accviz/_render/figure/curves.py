"""Lines on two axes of shares."""

from matplotlib.colors import to_rgba

from accviz._blocks.charts import Curves, Line, percent_ticks
from accviz._render.figure.lettering import SMALL, shortened, width_of
from accviz._render.figure.pen import DASHED, TONES, Drawing, Pen, zoomed_start

# In points: a chart's side, the room for its last tick's label, and the most for a line's name.
SIDE, OVERHANG, WIDEST_NAME = 112.0, 10.0, 58.0
# With more points than this to name, as a year has months, a chart is twice as wide.
MOST_LABELS = 10


def curves(block: Curves) -> Drawing:
    """Draw the lines, with a key at their right if they have names."""
    named = [line for line in block.lines if line.name]
    widest = min(max((width_of(line.name, SMALL) for line in named), default=0), WIDEST_NAME)
    key = widest + 46 if named else OVERHANG
    ticks = dict(zip(block.lines[0].xs.values.tolist(), block.x_labels, strict=False))
    least = zoomed_start([y for line in block.lines for y in line.ys.values]) * block.is_zoomed

    def paint(pen: Pen) -> None:
        end = block.x_limit or block.most
        x_ticks = ticks or dict(percent_ticks(0, end / 2, end))
        pen.chart(0, end, x_ticks, (block.across, block.up), key, (least, block.most))
        if block.reference:
            pen.line([0, block.most], block.reference, pen.muted, linestyle=DASHED, gid="chance")
        for line in block.lines:
            _draw_line(pen, line, width=0.9 if named else 1.3)
        for i, line in enumerate(named):
            x, y = pen.width - key + 10, SIDE / len(TONES) * (i + 0.5)
            pen.box(x, y, 7, 2, TONES[line.tone])
            pen.write(x + 10, y, shortened(line.name, widest, SMALL), SMALL)
            pen.note(pen.width, y, line.aside, ha="right")

    width = SIDE * (2 if len(ticks) > MOST_LABELS else 1)
    return Drawing(paint, width + key, SIDE, has_ticks=True)


def _draw_line(pen: Pen, line: Line, width: float) -> None:
    xs, ys, colour = line.xs.values, line.ys.values, TONES[line.tone]
    if line.whiskers:
        pen.line([xs, xs], [end.values for end in line.whiskers], to_rgba(colour, 0.3), 2.5)
    if not line.is_scattered:
        pen.line(xs, ys, colour, width, gid="curve")
    if line.dots:
        pen.dots(xs, ys, colour, 3.8, gid=line.key)
    if line.marker:
        pen.dots(line.marker[0].now, line.marker[1].now, pen.ink, 5, gid="threshold")
