"""Place drawings, under their headings, on a page, on a figure of their own or on given axes."""

import io
from collections.abc import Collection, Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from accviz._render.figure.lettering import LEADING, SMALL, literal, shortened, wrapped
from accviz._render.figure.pen import BLUE, ORANGE, WHOLE, Drawing, Pen
from accviz._text.wording import Remark

# Lengths are in points, of which an inch has 72.
MARGIN = 12.0
GAP = 20.0
TICKS_LEFT, TICKS_BELOW = 38.0, 26.0
TITLE, VERDICT, HEADING = 13.0, 8.5, 9.0
LEAST_ALONE = 270.0

# Small print is legible in a notebook, and in a PNG, at two pixels a point.
DPI = 144

# Of a forest plot, in matplotlib's default font.
INCHES_PER_ROW = 0.22

# On roomy axes, text grows up to about matplotlib's own size.
LARGEST_SCALE = 1.3


class ReportFigure(Figure):
    """A figure that pyplot does not know of, and that a notebook shows all the same."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_axes(n_rows: int) -> Axes:
    """Return the axes of a new figure in the user's style, with room for so many named rows."""
    figure = ReportFigure(layout="constrained")
    figure.set_figheight(max(figure.get_figheight(), INCHES_PER_ROW * (n_rows + 4)))
    FigureCanvasAgg(figure)
    return figure.subplots()


def onto(ax: Axes, drawing: Drawing) -> Figure:
    """Draw on the user's axes, with text that is sized to them. Their own title stays."""
    figure = ax.figure.figure  # past any subfigure
    width, height = (pixels * 72 / figure.dpi for pixels in (ax.bbox.width, ax.bbox.height))
    shapes = filter(None, [(drawing.width, drawing.height), drawing.folded])
    scale = min(max(min(width / w, height / h) for w, h in shapes), LARGEST_SCALE)
    pen = Pen(ax, width, height, scale)
    if not (ax.get_title("left") or ax.get_title() or ax.get_title("right")):
        title = shortened(drawing.title, pen.width, HEADING)
        ax.set_title(title, color=pen.ink, **literal(title, HEADING * scale))
    pen.sheet()
    drawing.paint(pen)
    return figure


def alone(drawing: Drawing) -> Figure:
    """Draw one drawing under its title, on a figure that is as large as it needs."""
    width = max(drawing.width, LEAST_ALONE)
    row = _Row({"": drawing}, [width])
    figure = _figure(width, row.height)
    row.draw(figure, MARGIN)
    return figure


def page(title: str, subtitle: str, verdict: Remark, drawings: Mapping[str, Drawing]) -> Figure:
    """Draw a heading and a verdict, and then the drawings in rows."""
    titles = wrapped(title, WHOLE, TITLE, bold=True, most=2)
    subtitles = wrapped(subtitle, WHOLE, SMALL)
    headline = wrapped(verdict.headline, WHOLE - 20, VERDICT, bold=True)
    rest = verdict._replace(headline="").worded(None)
    verdict_lines = headline + wrapped(rest, WHOLE - 20, VERDICT)
    above = LEADING * (TITLE * len(titles) + SMALL * len(subtitles)) + 7
    banner = LEADING * VERDICT * len(verdict_lines) + 12

    rows = _rows(drawings)
    figure = _figure(WHOLE, above + banner + sum(GAP * 0.7 + row.height for row in rows))
    pen = _pen(figure, "heading", MARGIN, MARGIN, WHOLE, above + banner)
    pen.sheet()
    pen.write_lines(0, LEADING * TITLE * 0.4, titles, TITLE, bold=True)
    y = LEADING * (TITLE * len(titles) + SMALL * 0.6)
    pen.write_lines(0, y, subtitles, SMALL, color=pen.muted)
    colour = ORANGE if verdict.severity == "warning" else BLUE
    pen.box(0, above + banner / 2, WHOLE, banner, to_rgba(colour, 0.09))
    pen.box(0, above + banner / 2, 2.5, banner, colour)
    for i, line in enumerate(verdict_lines):
        pen.write(10, above + 6 + LEADING * VERDICT * (i + 0.5), line, VERDICT, i < len(headline))

    top = MARGIN + above + banner
    for row in rows:
        row.draw(figure, top + GAP * 0.7)
        top += GAP * 0.7 + row.height
    return figure


class _Row:
    """Drawings side by side, whose headings line up."""

    def __init__(self, drawings: Mapping[str, Drawing], widths: Sequence[float]) -> None:
        self.drawings, self.widths = drawings, widths
        self.questions = [
            wrapped(drawing.question, width, SMALL)
            for drawing, width in zip(drawings.values(), widths, strict=True)
        ]
        self.n_lines = max(map(len, self.questions))
        self.heading = LEADING * HEADING + _under_title(self.n_lines)
        self.height = self.heading + max(
            drawing.height + TICKS_BELOW * drawing.has_ticks for drawing in drawings.values()
        )

    def draw(self, figure: Figure, top: float) -> None:
        left, top = MARGIN, top + self.heading
        for (name, drawing), width, question in zip(
            self.drawings.items(), self.widths, self.questions, strict=True
        ):
            inset = TICKS_LEFT * drawing.has_ticks
            pen = _pen(figure, name, left + inset, top, width - inset, drawing.height)
            _paint(pen, drawing, question, self.n_lines, outdent=inset)
            left += width + GAP


def _rows(drawings: Mapping[str, Drawing]) -> list[_Row]:
    """Fill each row in turn, and share out what is left of its width."""
    groups: list[dict[str, Drawing]] = []
    for name, drawing in drawings.items():
        if not groups or _spare_width([*groups[-1].values(), drawing]) < 0:
            groups.append({})
        groups[-1][name] = drawing
    rows = []
    for group in groups:
        widths = list(map(_outer_width, group.values()))
        extra = _spare_width(group.values()) / len(group)
        if len(group) == 1 and widths[0] < (WHOLE - GAP) / 2:  # stretched, it would look odd
            extra = (WHOLE - GAP) / 2 - widths[0]
        rows.append(_Row(group, [width + extra for width in widths]))
    return rows


def _spare_width(drawings: Collection[Drawing]) -> float:
    return WHOLE - sum(map(_outer_width, drawings)) - GAP * (len(drawings) - 1)


def _outer_width(drawing: Drawing) -> float:
    return drawing.width + TICKS_LEFT * drawing.has_ticks


def _under_title(n_lines: int) -> float:
    """Return the height that a question of `n_lines` lines takes under a title."""
    return LEADING * SMALL * n_lines + 8 * bool(n_lines)


def _figure(width: float, height: float) -> Figure:
    inches = (width + 2 * MARGIN) / 72, (height + 2 * MARGIN) / 72
    figure = ReportFigure(inches, DPI, facecolor="white")
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    return figure


def _pen(figure: Figure, name: str, left: float, top: float, width: float, height: float) -> Pen:
    across, down = figure.get_size_inches() * 72
    box = left / across, 1 - (top + height) / down, width / across, height / down
    return Pen(figure.add_axes(box, label=name), width, height, 1)


def _paint(
    pen: Pen, drawing: Drawing, question: Sequence[str], n_lines: int, outdent: float
) -> None:
    """Paint a drawing under its title and question, which start `outdent` points to its left."""
    room = _under_title(n_lines)
    title = shortened(drawing.title, pen.width + outdent, HEADING, bold=True)
    pen.ax.set_title(
        title, loc="left", x=-outdent / pen.width, y=1, pad=(room + 3) * pen.scale, color=pen.ink,
        **literal(title, HEADING * pen.scale, bold=True),
    )  # fmt: skip
    # Like the title, these keep their distance if a layout engine stretches the axes.
    for i, line in enumerate(question):
        rise = (room - LEADING * SMALL * (i + 0.7)) * pen.scale
        above = offset_copy(pen.ax.transAxes, pen.ax.figure.figure, -outdent, rise, "points")
        pen.note(0, 1, line, transform=above)
    if not drawing.has_ticks:
        pen.sheet()
    drawing.paint(pen)
