"""Content as a matplotlib figure: a whole report, or one section."""

from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from accviz._blocks import Content, Section
from accviz._blocks.charts import Curves, Intervals, ThresholdChart
from accviz._blocks.tables import Confusions, Heatmap, Table
from accviz._errors import InputError
from accviz._render.figure import curves, heatmap, intervals, layout, tables, threshold
from accviz._render.figure.lettering import BODY, LEADING, wrapped
from accviz._render.figure.pen import HALF, Drawing, Pen
from accviz._text.wording import sentences


def whole(content: Content) -> Figure:
    """Draw a report, with each section on axes that are labelled with its name."""
    heading = content.heading
    subtitle = " · ".join(filter(None, [heading.subtitle, heading.threshold, *heading.notes]))
    drawings = {section.name: _drawing(section) for section in content.sections}
    return layout.page(heading.title, subtitle, content.verdict_now, drawings)


def refuse_axes(ax: object) -> None:
    """Refuse axes that were passed for a whole figure."""
    if ax is not None:
        raise InputError(
            "ax",
            "holds one panel, and none is named.",
            'Name one, as in plot("confusion_matrix", ax=ax), or leave ax out for the whole '
            "report.",
        )


def one(section: Section, ax: object) -> Figure:
    """Draw a section on `ax`, or else on a figure of its own."""
    if ax is None:
        return layout.alone(_drawing(section))
    if not isinstance(ax, Axes):
        raise InputError("ax", f"is a {type(ax).__name__}.", "Pass one matplotlib Axes.")
    return layout.onto(ax, _drawing(section))


def _drawing(section: Section) -> Drawing:
    drawing, words = _block_drawing(section), sentences(*map(str, section.messages))
    question = sentences(section.question, drawing.question)
    if drawing.has_ticks:  # which take the room under the axes
        question = sentences(question, words)
    elif words:
        drawing = _with_paragraph(drawing, words, stretches=not isinstance(section.block, Table))
    return replace(drawing, title=section.title, question=question)


def _block_drawing(section: Section) -> Drawing:
    match block := section.block:
        case Intervals(layout="tiles"):
            return intervals.tiles(block)
        case Intervals():
            return intervals.dots(block)
        case Table():
            return tables.table(block)
        case Confusions():
            return tables.confusions(block)
        case Heatmap():
            return heatmap.heatmap(block)
        case Curves():
            return curves.curves(block)
        case ThresholdChart():
            return threshold.chart(block, section.title)
    return Drawing(lambda _pen: None, HALF, 0)


def _with_paragraph(drawing: Drawing, words: str, stretches: bool) -> Drawing:
    """Return a drawing with a paragraph added under it.

    Unless it `stretches`, the drawing keeps its height, and may leave tall axes partly empty.
    """

    def room(width: float) -> float:
        return BODY * LEADING * len(wrapped(words, width)) + 4

    def paint(pen: Pen) -> None:
        foot = room(pen.width) if drawing.height else pen.height
        pen.height -= foot if stretches else max(foot, pen.height - drawing.height)
        drawing.paint(pen)
        pen.write_lines(0, pen.height + BODY * LEADING * 0.7, wrapped(words, pen.width))

    folded = drawing.folded and (drawing.folded[0], drawing.folded[1] + room(drawing.folded[0]))
    return replace(drawing, paint=paint, height=drawing.height + room(drawing.width), folded=folded)
