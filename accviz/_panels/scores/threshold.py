"""The chart of the metrics against the threshold, over histograms of the scores."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.axes import Axis
from accviz._analyses.thresholds.curve import Run, curve_runs
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Array, Floats
from accviz._blocks import Message, Section
from accviz._blocks.charts import (
    WHOLE_SCALE,
    Histogram,
    MetricLine,
    Scale,
    SliderAxis,
    ThresholdChart,
    percent_ticks,
)
from accviz._blocks.series import NumberSeries
from accviz._inputs.columns.prices import Prices
from accviz._metrics.table import METRICS, Metrics
from accviz._panels import low_confidence
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.values import decimals_series, metric_series, rows_column, weight_column
from accviz._text.wording import exact, format_money
from accviz._threads import in_parallel

HISTOGRAM_BINS = 60
GOAL_TONE = 7  # in the figure, a colour that no other metric has
# A bar may be a single row, whose weight its height should not give away.
WEIGHTED_BAR_PLACES = 3

# With a baseline this near to a half, accuracy and balanced accuracy draw nearly the same line.
NEARLY_EVEN = 0.05

# Where a zoomed scale of accuracy may start.
ZOOMED_STARTS = (0.99, 0.98, 0.96, 0.9, 0.8, 0.7, 0.6, 0.5)
# Floors that accept less than this share of the rows are ignored in choosing that start.
MIN_COVERAGE = 0.05
# A zoomed scale spans at least this many rows, so that a single error does not look like a cliff.
MIN_ROWS_IN_ZOOM = 10
# Coverage has words for ticks, so that they do not read as more of the accuracy's scale.
COVERAGE_STRIP = Scale(0, 0, 0.22, [(0, "none"), (1, "all")], "Rows accepted")

SAME_CONFIDENCE = "Every row has the same confidence, so a threshold defers all of them or none."


def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report has no threshold chart, or None if it has one."""
    return reason_from(sweep.study.slider, "threshold_curve")


def dataframe(study: Study, thresholds: Floats, prices: Prices | None = None) -> pd.DataFrame:
    """Return one row per threshold, in the order given.

    The thresholds are counted in runs. The first run gives the columns and their types, and the
    other runs fill in their own rows, on several threads if the task is binary and they are many.
    """
    if study.ranking.grid is not None:
        thresholds = np.array([study.ranking.snap(value) for value in thresholds])
    columns = {"threshold": thresholds.copy()}

    def fill(run: Run) -> None:
        where, metrics = run()
        for name, values in _columns(study, metrics).items():
            if name not in columns:
                columns[name] = np.empty(len(thresholds), values.dtype)
            columns[name][where] = values

    first, *others = curve_runs(study, thresholds)
    fill(first)
    in_parallel(fill, others, len(thresholds) if study.dataset.task == "binary" else 0)
    if prices is not None:
        rising, order = np.unique(thresholds, return_inverse=True)
        totals = CostTotals(study.metrics(rising), prices).values
        columns |= {name: values[order] for name, values in totals.items()}
    return pd.DataFrame(columns, copy=False)


def _columns(study: Study, metrics: Metrics) -> dict[str, Array]:
    dataset, columns = study.dataset, {}
    for name in metrics.names:
        if study.task.defers or not METRICS[name].is_of_truth:
            values = metrics.value(name)
            columns[name] = rows_column(dataset, values) if METRICS[name].is_count else values
    if study.task.error_kinds:
        columns |= {cell: weight_column(dataset, n.weight) for cell, n in metrics.binary.items()}
    return columns


def section(sweep: ThresholdSweep) -> Section:
    """Show the chart that the slider moves along."""
    chart = threshold_chart(sweep, sweep)
    effect = sweep.task.slider_effect.format(**sweep.dataset.classes.roles)
    notes = [Message(SAME_CONFIDENCE)] * chart.is_flat
    return Section(sweep.task.slider_title, effect, chart, notes, is_wide=True)


def static_section(sweep: ThresholdSweep) -> Section:
    """Show the chart in the figure, with marks at the current threshold and the slice."""
    thresholds = np.union1d(sweep.stops.thresholds, sweep.current)
    along = ThresholdSweep(sweep.study, sweep.current, thresholds, sweep.stops, sweep.goal)
    chart = _with_goal_line(threshold_chart(sweep, along), sweep, along)
    if chart.is_flat:
        return Section(sweep.task.slider_title, "", messages=[Message(SAME_CONFIDENCE)])
    question = f"What do I gain and lose by moving it from {exact(sweep.current)}?"
    unsure = sweep.unsure[sweep.share]
    if unsure.rows[0]:
        question += f" Yellow: the least confident {low_confidence.chosen_size(sweep)} of rows."
    band = low_confidence.band(unsure, sweep.stops.axes[0])
    return Section(sweep.task.slider_title, question, replace(chart, band=band))


def _with_goal_line(
    chart: ThresholdChart, sweep: ThresholdSweep, along: ThresholdSweep
) -> ThresholdChart:
    """Add a line for the goal's own metric, as the page's script does, if it has none."""
    if sweep.goal is None:
        return chart
    name = sweep.goal.own_metric
    if any(line.key == name for line in chart.lines):
        lines = [
            replace(line, is_optional=False) if line.key == name else line for line in chart.lines
        ]
        return replace(chart, lines=lines)
    curve, value = (
        side.costs.values[name] if side.costs else side.metrics.value(name)
        for side in (along, sweep)
    )
    title, top = sweep.task.title(name), 1.0
    if not METRICS[name].is_bounded:  # so the chart's 100% stands for a round amount
        known = curve[~np.isnan(curve)]
        highest = float(known.max(initial=0) or -known.min(initial=0) or 1)
        top = math.ceil(highest / (step := 10.0 ** math.floor(math.log10(highest)))) * step
        title += f", 0 to {format_money([top], 1)[0]}"
    series = NumberSeries(curve / top), NumberSeries(value / top)
    return replace(
        chart, lines=[*chart.lines, MetricLine(name, title, GOAL_TONE, *series, 0, "main", False)]
    )


def threshold_chart(sweep: ThresholdSweep, along: ThresholdSweep) -> ThresholdChart:
    """Draw the curves through the thresholds of `along`, and mark those of `sweep` on them."""
    scores = sweep.study.slider("threshold_curve").scores
    task = sweep.task
    above, below = (name.format(**sweep.dataset.classes.roles) for name in task.histogram_names)
    if task.defers:  # the baseline then changes with the floor, and no row belongs under it
        baseline, histograms = None, (Histogram(above, 0, True), Histogram(below, 2, True))
    else:
        baseline = f"always {sweep.baseline_answer(0)}", sweep.value("baseline_accuracy", 0)
        histograms = Histogram(above, 2, True), Histogram(below, None, False)
    is_even = baseline is None or abs(baseline[1] - 0.5) < NEARLY_EVEN
    scales = _scales(sweep.study, sweep.stops.thresholds)
    lines = [
        MetricLine(
            name,
            task.title(name),
            METRICS[name].tone,
            curve=metric_series(along, name),
            value=metric_series(sweep, name),
            scale=len(scales) - 1 if name == "coverage" else 0,
            stroke="thin" if rank > 1 else "broad" if rank == 0 and is_even else "main",
            is_optional=name == task.chart_metrics[-1],
        )
        for rank, name in enumerate(task.chart_metrics)
    ]
    return ThresholdChart(
        lines=lines,
        scales=scales,
        decimals=decimals_series(sweep.metrics.value("n")),
        baseline=baseline,
        is_floor=task.defers,
        is_flat=task.defers and sweep.study.ranking.lowest == sweep.study.ranking.highest,
        unit=scores.kind,
        histograms=histograms,
        axes=[_axis(sweep, axis) for axis in sweep.stops.axes],
        thresholds=along.thresholds.tolist(),
        current=sweep.current,
    )


def _scales(study: Study, stops: Floats) -> list[Scale]:
    """Zoom in on a high accuracy that a floor changes, and put coverage on a strip under it."""
    if not study.task.defers:
        return [WHOLE_SCALE]
    metrics = study.metrics(stops)
    accepts_enough = metrics.value("coverage") >= MIN_COVERAGE
    names = [name for name in study.task.chart_metrics[:-1] if name != "coverage"]
    lines = [metrics.value(name)[accepts_enough] for name in names]
    if all(np.allclose(line, line[:1]) for line in lines):
        return [WHOLE_SCALE]
    lowest = min(np.nanmin(line, initial=1) for line in lines)
    highest_start = min(lowest, 1 - MIN_ROWS_IN_ZOOM / metrics.value("n").max())
    for start in ZOOMED_STARTS:
        if start <= highest_start:
            return [Scale(start, 0.44, 1, percent_ticks(start, (start + 1) / 2, 1)), COVERAGE_STRIP]
    return [WHOLE_SCALE]


def _axis(sweep: ThresholdSweep, axis: Axis) -> SliderAxis:
    histograms = axis.histograms(sweep.study.ranking, HISTOGRAM_BINS)
    places = WEIGHTED_BAR_PLACES if sweep.dataset.weighted else 4
    bars = [NumberSeries(weights / (weights.max() or 1), places) for weights in histograms]
    return SliderAxis(axis.is_log_odds, axis.low, axis.high, axis.ticks.tolist(), bars)
