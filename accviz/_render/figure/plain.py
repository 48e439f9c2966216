"""A plain chart of lines, drawn as scikit-learn's displays are.

It takes the user's style and colour cycle, and leaves the title alone. Several can share one Axes.
"""

from collections.abc import Sequence
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import same_color
from matplotlib.lines import Line2D
from matplotlib.text import Text

from accviz._blocks.line_chart import ChartLine, LineChart, ReferenceLine
from accviz._render.figure.lettering import font_families, printable_line, shortened

REFERENCE, THRESHOLD, FOREST, GREY = "reference", "threshold", "forest", "0.55"
# In rows: how far the models of a forest plot are moved from their row's tick, in turn.
FOREST_OFFSETS = (0, 0.2, -0.2, 0.35, -0.35, 0.1, -0.1)
# Curves that share a colour are told apart by these, in turn.
DASHES = ((4, 2), (1, 1.5), (6, 1.5, 1, 1.5), (9, 2), (5, 1, 1, 1, 1, 1), (1, 3), (3, 4))
# In points of small print. A class's name that is longer would push the legend over the curves.
LONGEST_NAME = 130
MOST_TICKS = 6


def draw(ax: Axes, chart: LineChart, label: str, color: Any) -> None:
    """Add a model's curves to the axes, with an entry in the legend for each."""
    if chart.is_log_odds:
        ax.set_xscale("logit")
    for position, reference in enumerate(chart.references):
        _draw_reference(ax, reference, position)
    for line in chart.lines:
        if chart.rows:
            _draw_forest(ax, line, chart.rows, label, color)
        else:
            is_unnamed = not (label or line.summary) and any(r.name for r in chart.references)
            _draw_curve(ax, line, "Model" if is_unnamed else label, color)
    for threshold in chart.thresholds:
        ax.axvline(threshold, color=GREY, linewidth=0.8, gid=THRESHOLD, zorder=1)
    ax.update_datalim(chart.corners)
    ax.autoscale_view()
    if chart.x_ticks:
        ticks = list(chart.x_ticks)[:: ceil(len(chart.x_ticks) / MOST_TICKS)]
        ax.set_xticks(ticks, [chart.x_ticks[tick] for tick in ticks])
        ax.set_xticks([], minor=True)
    _keep_literal(ax.set_xlabel(_escaped(chart.x_label)))
    _keep_literal(ax.set_ylabel(chart.y_label))
    handles, _ = ax.get_legend_handles_labels()
    # The references come last, whichever model drew them.
    handles.sort(key=lambda handle: handle.get_gid() == REFERENCE)
    for text in ax.legend(handles=handles).get_texts() if handles else ():
        _keep_literal(text)


def _draw_curve(ax: Axes, line: ChartLine, label: str, color: Any) -> None:
    earlier = [other for other in ax.lines if other.get_gid() not in (REFERENCE, THRESHOLD)]
    (curve,) = ax.plot(line.xs, line.ys, gid=line.key, color=color)
    name = ", ".join(filter(None, [label, shortened(line.name, LONGEST_NAME)]))
    if entry := ": ".join(filter(None, [name, line.summary])):
        curve.set_label(_escaped(entry))
    if n_alike := sum(_looks_alike(curve, other) for other in earlier):
        curve.set_linestyle((0, DASHES[(n_alike - 1) % len(DASHES)]))
    if line.has_markers:
        curve.set(marker="o", markersize=0.7 * mpl.rcParams["lines.markersize"])
    if line.limits is not None:
        ax.vlines(line.xs, *line.limits, color=curve.get_color(), alpha=0.4, linewidth=1)


def _draw_forest(ax: Axes, points: ChartLine, rows: Sequence[str], label: str, color: Any) -> None:
    """Draw a point and its interval for each row, apart from those of any earlier model."""
    assert points.limits is not None
    n_earlier = sum(line.get_gid() == FOREST for line in ax.lines)
    names = [_escaped(shortened(row, 2 * LONGEST_NAME)) for row in rows]
    known = [tick.get_text() for tick in ax.get_yticklabels()] if n_earlier else []
    known += [name for name in names if name not in known]
    # Names that are shortened alike still get a row each.
    places = np.arange(len(names)) if names == known else np.array(list(map(known.index, names)))
    ys = places + FOREST_OFFSETS[n_earlier % len(FOREST_OFFSETS)]
    (dots,) = ax.plot(points.xs, ys, marker="o", linestyle="", color=color, gid=FOREST)
    if label:
        dots.set_label(_escaped(label))
    ax.hlines(ys, *points.limits, color=dots.get_color())
    ax.set_yticks(range(len(known)), known)
    ax.set_ylim(len(known) - 0.5, -0.5)
    for text in ax.get_yticklabels():
        _keep_literal(text)


def _looks_alike(curve: Line2D, other: Line2D) -> bool:
    """Return whether two curves share a colour, unless the user's style cycles through dashes."""
    cycles_dashes = {"linestyle", "dashes"} & set(mpl.rcParams["axes.prop_cycle"].keys)
    return not cycles_dashes and same_color(curve.get_color(), other.get_color())


def _draw_reference(ax: Axes, reference: ReferenceLine, position: int) -> None:
    """Draw a grey line, unless an earlier model has. The legend gets each name once."""
    points = np.column_stack([reference.xs, reference.ys])
    earlier = [line for line in ax.lines if line.get_gid() == REFERENCE]
    if any(np.array_equal(line.get_xydata(), points, equal_nan=True) for line in earlier):
        return
    # `add_line` takes no turn of the user's cycle, as `plot` would.
    line = Line2D(reference.xs, reference.ys, color=GREY, linewidth=0.8, gid=REFERENCE, zorder=1)
    line.set(linestyle=(0, DASHES[position]), marker="")
    if reference.name and reference.name not in (other.get_label() for other in earlier):
        line.set_label(reference.name)
    ax.add_line(line)


def _escaped(text: str) -> str:
    """Keep a user's text as it is, also in a legend that they draw again.

    Matplotlib reads dollar signs as maths, and hides a label that starts with an underscore.
    """
    line = printable_line(text).replace("$", r"\$")
    return f" {line}" if line.startswith("_") else line


def _keep_literal(text: Text) -> None:
    text.set(usetex=False, parse_math=True, fontfamily=font_families(text.get_text()))
