"""The panels that are curves, as plain charts for a paper: a textbook's axes, and no commentary."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from accviz._analyses.calibration import reliability
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._blocks import Section
from accviz._blocks.charts import Curves, Intervals, ThresholdChart, on_axis
from accviz._blocks.line_chart import ChartLine, LineChart, ReferenceLine
from accviz._data.tally import ratio
from accviz._panels.metric_tables import with_interval
from accviz._panels.scores import calibration, curves, decision_curves
from accviz._text.wording import exact

AXIS_LABELS = {
    "False positive rate": "False positive rate (1 − specificity)",
    "Recall": "Recall (sensitivity)",
    "Precision": "Precision (PPV)",
}
UNIT = np.array([0.0, 1.0])

# A decision curve is cut off this far under 0, as a share of the prevalence. Flagging every row
# loses without bound, and would flatten the rest.
DEEPEST_LOSS = 0.15


def plain_chart(sweep: ThresholdSweep, name: str, section: Section) -> LineChart | None:
    """Return a panel as a plain chart, or None if it is no chart of lines."""
    return _BUILDERS[name](sweep, section) if name in _BUILDERS else from_section(section)


def from_section(section: Section) -> LineChart | None:
    """Return the lines of a section as they are, or None if it has none."""
    match block := section.block:
        case ThresholdChart():
            return _along_threshold(block, section.title)
        case Curves():
            return from_curves(block)
    return None


def _ranking_curves(name: str, sweep: ThresholdSweep, section: Section) -> LineChart:
    """Return the ROC or the precision–recall curve, with the area under each line."""
    assert isinstance(section.block, Curves)
    chart, is_roc = from_curves(section.block), name == "roc"
    metric, title = ("roc_auc", "AUC") if is_roc else ("average_precision", "AP")
    if name in sweep.task.curves:
        # The curve is of the pooled scores, but its legend should agree with the tables.
        is_mean = is_roc and sweep.study.score_statistics.over_folds
        sweeps, title = [sweep], f"mean {title}" if is_mean else title
    else:
        sweeps = list(map(sweep.one_vs_rest, curves.areas_by_class(sweep)))
    lines = [
        replace(line, summary=f"{title} {with_interval(binary.estimate(metric))}", key="curve")
        for line, binary in zip(chart.lines, sweeps, strict=True)
    ]
    y_label = "True positive rate (sensitivity)" if is_roc else chart.y_label
    return replace(chart, y_label=y_label, lines=lines)


def _calibration(sweep: ThresholdSweep, section: Section) -> LineChart:
    """Return the reliability diagram, with the calibration slope or else the Brier score.

    Two classes are binned by deciles, which a caption can describe. A top class's confidence keeps
    the page's bins, since most of its deciles may lie at 1.
    """
    study, block, has_rows = sweep.study, section.block, sweep.dataset.rows is not None
    if not sweep.task.defers:
        block = calibration.diagram(sweep, reliability(study.design, study.ranking, "quantile"))
    assert isinstance(block, Curves)
    chart = from_curves(block)
    if has_rows and "calibration_slope" in sweep.all_metric_names:
        summary = f"slope {with_interval(sweep.estimate('calibration_slope'))}"
    elif "brier" in sweep.metric_names:
        summary = f"Brier score {with_interval(sweep.estimate('brier'), 3)}"
    else:
        summary = ""
    return replace(
        chart,
        x_label="Mean confidence" if sweep.task.defers else "Mean predicted probability",
        y_label="Accuracy" if sweep.task.defers else "Observed proportion of positives",
        lines=[replace(line, summary=summary) for line in chart.lines],
    )


def _gains(sweep: ThresholdSweep, section: Section) -> LineChart:
    """Return the gains chart, with the lift at the report's threshold."""
    assert isinstance(section.block, Curves)
    chart, summary = from_curves(section.block), _at_threshold(sweep, "lift", "lift", 2)
    lines = [replace(line, summary=summary, key="curve") for line in chart.lines]
    return replace(chart, x_label="Proportion of rows flagged", lines=lines)


def _decision_curve(sweep: ThresholdSweep, _section: Section) -> LineChart:
    """Return net benefit in its own units, as journals print it, and not as the page's share."""
    thresholds, of_model, of_all = decision_curves.net_benefits(sweep)
    prevalence, ends = sweep.study.prevalence, thresholds[[0, -1]]
    # Enough decimals for two digits of the prevalence, which is the most that net benefit can be.
    digits = max(3, 1 - math.floor(math.log10(prevalence)))
    summary = _at_threshold(sweep, "net_benefit", "", digits) if sweep.current <= ends[1] else ""
    return LineChart(
        "Threshold probability",
        "Net benefit",
        [ChartLine(thresholds, _cut_off(of_model, prevalence), summary=summary)],
        references=[
            ReferenceLine(thresholds, _cut_off(of_all, prevalence), "Treat all"),
            ReferenceLine(UNIT * ends[1], 0 * UNIT, "Treat none"),
        ],
        corners=((0, 0), (ends[1], prevalence)),
    )


def decision_curve_of_labels(sweep: ThresholdSweep, thresholds: Floats) -> ChartLine:
    """Return the net benefit of predicted labels, which flag the same rows at every threshold."""
    cells, total = sweep.metrics.binary, sweep.dataset.total.weight
    tp, fn, fp = (float(cells[name].weight[0] / total) for name in ("tp", "fn", "fp"))
    return ChartLine(thresholds, _cut_off(tp - fp * ratio(thresholds, 1 - thresholds), tp + fn))


def _cut_off(benefits: Floats, prevalence: float) -> Floats:
    return np.where(benefits >= -DEEPEST_LOSS * prevalence, benefits, np.nan)


def _subgroups(_sweep: ThresholdSweep, section: Section) -> LineChart:
    """Return a forest plot of the subgroups, or if there are only dates, lines over time."""
    if isinstance(section.block, Curves):
        return from_curves(section.block)
    assert isinstance(section.block, Intervals)
    rows, names, heading = section.block.rows, [], ""
    for row in rows:
        heading = row.group or heading
        names.append(f"{heading}: {row.title}")
    values, low, high = np.transpose([(row.value.now, *row.ends()) for row in rows])
    points = ChartLine(values, np.arange(len(rows), dtype=float), limits=(low, high))
    return LineChart("Value (95% interval)", "", [points], corners=((0, 0), (1, 0)), rows=names)


def _at_threshold(sweep: ThresholdSweep, metric: str, title: str, digits: int) -> str:
    if not sweep.study.has_slider:
        return ""
    estimate = with_interval(sweep.estimate(metric), digits)
    return f"{title} {estimate} at {exact(sweep.current)}".strip()


def from_curves(block: Curves) -> LineChart:
    """Return the curves of a page or a whole figure, without the dot at the threshold."""
    lines = [
        ChartLine(
            line.xs.values,
            line.ys.values,
            name=line.name,
            limits=line.whiskers and (line.whiskers[0].values, line.whiskers[1].values),
            has_markers=line.whiskers is not None,
            key=line.key or "curve",
        )
        for line in block.lines
    ]
    across = UNIT * block.most
    return LineChart(
        AXIS_LABELS.get(block.across, block.across),
        AXIS_LABELS.get(block.up, block.up) or "Value",
        lines,
        references=[ReferenceLine(across, np.array(block.reference))] if block.reference else [],
        corners=((0, block.most * block.is_zoomed), (block.most, block.most)),
        x_ticks=dict(zip(lines[0].xs.tolist(), block.x_labels, strict=False)),
    )


def _along_threshold(block: ThresholdChart, slider_title: str) -> LineChart:
    """Return the lines that the page starts with, on the axis that it starts with."""
    axis, thresholds = block.axes[0], np.array(block.thresholds)
    low, high = special.expit([axis.low, axis.high]) if axis.is_log_odds else (axis.low, axis.high)
    drawn = on_axis(thresholds, low, high)
    xs, lines = thresholds[drawn].clip(low, high), []
    for line in block.lines:
        if not line.is_optional:
            # A goal's line that can pass 1 is scaled, and says so in its title.
            values = line.curve.values[drawn]
            ys = np.where(values >= 0, values, np.nan)
            lines.append(ChartLine(xs, ys, name=line.title, key=line.key))
    marked = [block.current] if block.high is None else [block.current, block.high]
    return LineChart(
        slider_title,
        "Value",
        lines,
        corners=((low, 1), (high, 1)),
        thresholds=[threshold for threshold in marked if low <= threshold <= high],
        x_ticks={tick: exact(tick) for tick in axis.ticks if axis.is_log_odds},
        is_log_odds=axis.is_log_odds,
    )


_BUILDERS: dict[str, Callable[[ThresholdSweep, Section], LineChart]] = {
    "roc": partial(_ranking_curves, "roc"),
    "precision_recall": partial(_ranking_curves, "precision_recall"),
    "calibration": _calibration,
    "gains": _gains,
    "breakdown": _subgroups,
    "net_benefit": _decision_curve,
}
