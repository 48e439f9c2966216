"""Content as a matplotlib figure: a whole report, or one section."""

import re
from collections.abc import Mapping
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from accviz._blocks import Content, Section
from accviz._blocks.charts import Curves, Intervals, ThresholdChart
from accviz._blocks.line_chart import LineChart
from accviz._blocks.tables import Confusions, Heatmap, Table
from accviz._errors import InputError
from accviz._render.figure import curves, heatmap, intervals, layout, plain, tables, threshold
from accviz._render.figure.lettering import BODY, LEADING, wrapped
from accviz._render.figure.pen import HALF, Drawing, Pen
from accviz._text.wording import sentences


def whole(content: Content) -> Figure:
    """Draw a report, with each section on axes that are labelled with its name."""
    heading = content.heading
    subtitle = " · ".join(filter(None, [heading.subtitle, heading.threshold, *heading.notes]))
    drawings = {section.name: _drawing(section) for section in content.sections}
    return layout.page(heading.title, subtitle, content.verdict_now, drawings)


def refuse_without_panel(**options: object) -> None:
    """Refuse `ax`, `label` or `color`, if it was passed for a whole figure."""
    for name, value in options.items():
        if value is not None:
            raise InputError(
                name,
                "is for one panel, and no panel is named.",
                f'Name one, as in plot("roc", {name}=...), or leave {name} out to draw them all.',
            )


def one(section: Section, ax: object, **of_curves: object) -> Figure:
    """Draw a section that has no curves on `ax`, or else on a figure of its own.

    The question that heads it on the page is left out. Any key to its marks goes under it.
    """
    for name, value in of_curves.items():
        if value is not None:
            cause = f"is for panels that draw curves, and “{section.title}” has none."
            raise InputError(name, cause, "Leave it out.")
    drawing = _block_drawing(section)
    key = [part for part in re.split(r"(?<=[.?]) ", section.question) if not part.endswith("?")]
    if words := sentences(*key, drawing.question, *map(str, section.messages)):
        drawing = _with_paragraph(drawing, words, stretches=not isinstance(section.block, Table))
    drawing = replace(drawing, title=section.title, question="")
    return layout.alone(drawing) if ax is None else layout.onto(_checked_axes(ax), drawing)


def charts(by_label: Mapping[str, LineChart], ax: object, color: object = None) -> Figure:
    """Draw each model's plain chart on `ax`, or else on one new figure."""
    if color is not None and not is_color_like(color):
        cure = 'Pass a matplotlib colour, such as "tab:red", "C1" or "#0b8577".'
        raise InputError("color", f"is {color!r}.", cure)
    n_rows = max(len(chart.rows) for chart in by_label.values())
    axes = layout.new_axes(n_rows) if ax is None else _checked_axes(ax)
    for label, chart in by_label.items():
        plain.draw(axes, chart, label, color)
    return axes.figure.figure  # past any subfigure


def _checked_axes(ax: object) -> Axes:
    if not isinstance(ax, Axes):
        raise InputError("ax", f"is a {type(ax).__name__}.", "Pass one matplotlib Axes.")
    return ax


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
