"""The metrics along the threshold, over histograms of the scores."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from scipy import special

from accviz._arrays import Floats
from accviz._blocks.charts import Scale, SliderAxis, ThresholdChart, on_axis
from accviz._render.figure.lettering import BODY, LEADING, SMALL, shortened
from accviz._render.figure.pen import DASHED, TONES, WHOLE, YELLOW, Drawing, Pen
from accviz._text.wording import exact

# In points: the room for the lines' names, and the chart's height.
LEGEND_WIDTH, HEIGHT = 92.0, 135.0

# The two histograms lie under 0%, on the scale of the shares.
BASELINES, TALLEST_BAR = (-0.2, -0.37), 0.14


def chart(block: ThresholdChart, axis_name: str) -> Drawing:
    """Draw the lines that the page opens with, on the axis that it opens with."""
    axis = block.axes[0]
    xs, x_now = _position(axis, block.thresholds), float(_position(axis, block.current))
    x_high = x_now if block.high is None else float(_position(axis, block.high))
    drawn = on_axis(xs, axis.low, axis.high)
    band = [axis.low + end.now * (axis.high - axis.low) for end in block.band]
    gridlines = {
        float(_height(scale, tick)): label for scale in block.scales for tick, label in scale.ticks
    }

    def paint(pen: Pen) -> None:
        ticks = {float(_position(axis, tick)): exact(tick) for tick in axis.ticks}
        scale = ", on a log-odds scale" * axis.is_log_odds
        pen.chart(
            axis.low, axis.high, ticks, (axis_name + scale, ""), LEGEND_WIDTH, gridlines=gridlines
        )
        pen.ax.set_ylim(BASELINES[-1], 1.05)
        if not np.isnan(band).any():
            pen.ax.axvspan(band[0], band[1], color=YELLOW, alpha=0.2, linewidth=0, zorder=0.3)
        pen.line([x_now] * 2, pen.ax.get_ylim(), pen.ink, 0.8, gid="threshold", zorder=3)
        if block.high is not None:
            pen.line([x_high] * 2, pen.ax.get_ylim(), pen.ink, 0.8, gid="high", zorder=3)
        for strip in block.scales:
            if strip.title:
                pen.write(5, _from_top(pen, strip.top) - 6, strip.title, SMALL, bold=True)

        ends = []
        for line in reversed(block.lines):
            if line.is_optional:
                continue
            strip, colour = block.scales[line.scale], TONES[line.tone]
            ys, y_now = _height(strip, line.curve.values[drawn]), _height(strip, line.value.now)
            pen.line(xs[drawn], ys, colour, 0.9 if line.stroke == "thin" else 1.5, gid=line.key)
            pen.dots(x_high if line.is_at_high else x_now, y_now, colour, gid=f"{line.key}_now")
            if len(known := ys[~np.isnan(ys)]):
                ends.append((known[-1], line.title, colour))
        if block.baseline:
            _, height = block.baseline
            pen.line([axis.low, axis.high], [height] * 2, pen.muted, linestyle=DASHED)
            ends.append((height, "Baseline accuracy", pen.muted))
        _name_lines(pen, ends)
        _histograms(pen, block, x_now)

    return Drawing(paint, WHOLE - 60, HEIGHT, has_ticks=True, folded=(280, HEIGHT))


def _position(axis: SliderAxis, thresholds: Any) -> Floats:
    """Return where thresholds lie on the axis, clipped to its ends."""
    positions = special.logit(np.clip(thresholds, 0, 1)) if axis.is_log_odds else thresholds
    return np.asarray(np.clip(positions, axis.low, axis.high))


def _height(scale: Scale, shares: Any) -> Floats:
    """Return how far up the chart shares lie, with NaN for those under the scale."""
    along = (np.asarray(shares) - scale.least) / (1 - scale.least)
    return np.where(along >= 0, scale.bottom + along * (scale.top - scale.bottom), np.nan)


def _from_top(pen: Pen, share: float) -> float:
    """Return the distance in points from the top of the axes down to a height."""
    bottom, top = pen.ax.get_ylim()
    return (top - share) / (top - bottom) * pen.height


def _name_lines(pen: Pen, ends: list[tuple[float, str, str]]) -> None:
    """Write the names by the lines' ends, given as (height, name, colour), without overlap."""
    ends = sorted(ends, reverse=True)
    steps = BODY * LEADING * np.arange(len(ends))
    slack = np.maximum.accumulate([_from_top(pen, share) for share, *_ in ends] - steps)
    ys = np.minimum(slack, _from_top(pen, 0) - steps[-1]) + steps
    for y, (_, name, colour) in zip(ys, ends, strict=True):
        pen.write(pen.width - LEGEND_WIDTH + 6, y, name, color=colour)


def _histograms(pen: Pen, block: ThresholdChart, x_now: float) -> None:
    """Draw the two histograms of scores, each to its own scale and paler under the threshold."""
    axis = block.axes[0]
    for histogram, bars, baseline in zip(
        block.histograms[::-1], axis.bars[::-1], BASELINES, strict=True
    ):
        colour = pen.muted if histogram.tone is None else TONES[histogram.tone]
        used, width = np.flatnonzero(bars.values), (axis.high - axis.low) / len(bars.values)
        xs = axis.low + width * (used + 0.5)
        heights = TALLEST_BAR * np.maximum(bars.values[used], 0.04)
        if fills := [to_rgba(colour, 0.85 if x >= x_now else 0.4) for x in xs]:
            pen.ax.bar(xs, heights, 0.88 * width, baseline, color=fills, linewidth=0)
        name = shortened(histogram.name, LEGEND_WIDTH - 6, SMALL)
        pen.note(pen.width - LEGEND_WIDTH + 6, _from_top(pen, baseline) - 4, name)
