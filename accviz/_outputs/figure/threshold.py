"""The metrics along the threshold, over histograms of the scores."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from scipy import special

from accviz._analyses.axes import Axis
from accviz._analyses.low_confidence import DEFAULT_SHARE, unsure_rows_at
from accviz._arrays import Floats
from accviz._metrics.titles import title_of
from accviz._outputs import captions, tables
from accviz._outputs.figure.lettering import BODY, LEADING, SMALL, shortened
from accviz._outputs.figure.panel import BLUE, ORANGE, WHOLE, YELLOW, Panel, Pen, Subject, colour_of
from accviz._outputs.headlines import LINES, histogram_names
from accviz._wording import exact, percent

N_BINS = 60

# In points: the room for the lines' names, and the chart's height.
KEY, HEIGHT = 92.0, 135.0

# The two histograms lie under 0%, on the scale of the shares.
FLOORS, TALLEST_BAR = (-0.2, -0.37), 0.14


def threshold_curve(subject: Subject) -> Panel:
    """Show what moving the threshold gains and loses."""
    study, now = subject.study, subject.threshold
    study.slider("threshold_curve")
    axis, task = subject.stops.axes[0], study.dataset.task
    table = tables.curve_table(study, np.union1d(subject.stops.thresholds, now))
    thresholds = table["threshold"].to_numpy()
    at_now, xs, x_now = thresholds.searchsorted(now), _place(axis, thresholds), _place(axis, now)
    # Of the stops that lie beyond an end of the axis, only the nearest is drawn.
    drawn = slice(max(xs.searchsorted(axis.low, "right") - 1, 0), xs.searchsorted(axis.high) + 1)
    unsure = unsure_rows_at(study, now)
    has_band = bool(unsure.rows[0])
    title = captions.threshold_name(study)

    def paint(pen: Pen) -> None:
        ticks = {float(_place(axis, tick)): exact(tick) for tick in axis.ticks}
        scale = ", on a log-odds scale" * axis.is_log_odds
        pen.chart(axis.low, axis.high, ticks, (title + scale, ""), KEY)
        pen.ax.set_ylim(FLOORS[-1], 1.05)
        if has_band:
            band = _place(axis, [unsure.counts.low[0], unsure.counts.high[0]])
            pen.ax.axvspan(*band, color=YELLOW, alpha=0.2, linewidth=0, zorder=0.3)
        pen.line([x_now] * 2, pen.ax.get_ylim(), pen.ink, 0.8, gid="threshold", zorder=3)

        ends = []
        for name in reversed(LINES[task][:-1]):
            values, colour = table[name].to_numpy(), colour_of(name)
            is_main = name.endswith("accuracy")
            pen.line(xs[drawn], values[drawn], colour, 1.5 if is_main else 0.9, gid=name)
            pen.dots([x_now], [values[at_now]], colour, gid=f"{name}_now")
            if len(known := values[drawn][~np.isnan(values[drawn])]):
                ends.append((known[-1], title_of(name, subject.study.dataset.task), colour))
        if task != "multiclass":
            baseline = study.undeferred.value("baseline_accuracy")[0]
            pen.line([axis.low, axis.high], [baseline] * 2, pen.muted, linestyle=(0, (3, 3)))
            ends.append((baseline, "Baseline accuracy", pen.muted))
        _name_lines(pen, ends)
        _histograms(pen, subject, axis, float(x_now))

    question = f"What do I gain and lose by moving it from {exact(now)}?"
    question += f" Yellow: the least sure {percent(DEFAULT_SHARE)} of rows." * has_band
    return Panel(title, question, paint, WHOLE - 60, HEIGHT, has_ticks=True, folded=(280, HEIGHT))


def _place(axis: Axis, thresholds: Any) -> Floats:
    positions = special.logit(np.clip(thresholds, 0, 1)) if axis.is_log_odds else thresholds
    return np.asarray(np.clip(positions, axis.low, axis.high))


def _from_top(pen: Pen, share: float) -> float:
    bottom, top = pen.ax.get_ylim()
    return (top - share) / (top - bottom) * pen.height


def _name_lines(pen: Pen, ends: list[tuple[float, str, str]]) -> None:
    """Write each name by its line's end, moved just enough to clear the others."""
    ends = sorted(ends, reverse=True)
    steps = BODY * LEADING * np.arange(len(ends))
    slack = np.maximum.accumulate([_from_top(pen, share) for share, *_ in ends] - steps)
    ys = np.minimum(slack, _from_top(pen, 0) - steps[-1]) + steps
    for y, (_, name, colour) in zip(ys, ends, strict=True):
        pen.write(pen.width - KEY + 6, y, name, color=colour)


def _histograms(pen: Pen, subject: Subject, axis: Axis, x_now: float) -> None:
    """Draw each half of the rows to its own scale, paler under the threshold."""
    dataset = subject.study.dataset
    good, bad = axis.histograms(subject.study.ranking, N_BINS)
    names = reversed(histogram_names(subject.scene))
    colours = (ORANGE, BLUE) if dataset.task == "multiclass" else (pen.muted, ORANGE)
    halves = zip((bad, good), colours, strict=True)
    width = (axis.high - axis.low) / N_BINS
    xs = axis.low + width * (np.arange(N_BINS) + 0.5)
    for name, (weights, colour), floor in zip(names, halves, FLOORS, strict=True):
        used = weights > 0
        heights = TALLEST_BAR * np.maximum(weights[used] / (weights.max() or 1), 0.04)
        fills = [to_rgba(colour, 0.85 if x >= x_now else 0.4) for x in xs[used]]
        if fills:
            pen.ax.bar(xs[used], heights, 0.88 * width, floor, color=fills, linewidth=0)
        text, y = shortened(name, KEY - 6, SMALL), _from_top(pen, floor) - 4
        pen.write(pen.width - KEY + 6, y, text, SMALL, color=pen.muted)
