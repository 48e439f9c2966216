"""The metrics with their intervals: the main ones for the text, and all for the page."""

from dataclasses import replace

import numpy as np
import pandas as pd

from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import NumberSeries
from accviz._metrics.table import METRICS
from accviz._panels.values import estimate_series, money_series
from accviz._text.wording import counted

DECIMALS = 3


def dataframe(sweep: ThresholdSweep) -> pd.DataFrame:
    """Give a row a metric."""
    found = sweep.estimates()
    return pd.DataFrame(
        np.array([[each.value, each.low, each.high] for each in found.values()], np.float64),
        index=pd.Index(list(found), name="metric"),
        columns=["value", "low", "high"],
    )


def summary(sweep: ThresholdSweep) -> Section:
    """List the task's main metrics."""
    names = [name for name in sweep.task.summary if METRICS[name].applies_to(sweep.dataset)]
    rows = [replace(_row(sweep, name), title=sweep.task.title(name)) for name in names]
    if (costs := sweep.costs) is not None:
        rows += [
            Interval(METRICS[name].title, *money_series(costs, total), style="amount")
            for name, total in costs.totals.items()
        ]
    notes = []
    if sweep.defers_any(0):
        deferred = counted(float(sweep.metrics.coverage()[1].rows[0]), "row")
        notes.append(Message(f"The floor defers {deferred}."))
    return Section("Metrics", "What does it score?", Intervals(rows, "table"), notes)


def of_predictions(sweep: ThresholdSweep) -> Section:
    """List the metrics that a threshold can change."""
    what = "follow the slider" if sweep.study.has_slider else "judge the predicted labels"
    rows = [_row(sweep, name) for name in sweep.metrics.names]
    return Section("The predictions", f"These {what}.", Intervals(rows, "table"))


def of_scores(sweep: ThresholdSweep) -> Section | None:
    """List the metrics that it cannot."""
    rows = [_row(sweep, name) for name in sweep.study.score_metrics]
    question = "These are on all rows, whatever the threshold."
    return Section("The scores", question, Intervals(rows, "table")) if rows else None


def _row(sweep: ThresholdSweep, name: str) -> Interval:
    metric = METRICS[name]
    is_in_goals = sweep.study.has_slider and any(name == each[0] for each in sweep.task.minimums)
    if sweep.has(name) and (metric.is_count or name in sweep.task.lines or is_in_goals):
        value, low, high = estimate_series(sweep, name)  # which the page has anyway
    elif sweep.has(name):
        value, low, high = map(as_shown, vars(sweep.metrics[name]).values())
    else:
        found = sweep.study.score_metrics[name]
        value, low, high = (NumberSeries(each, 9) for each in (found.value, found.low, found.high))
    return Interval(
        metric.title,
        *(value, low, high),
        style="amount" if metric.is_count else "decimal",
        decimals=NumberSeries(DECIMALS, 0),
        why_undefined=metric.why_undefined,
        key=f"metric-{name}",
    )


def as_shown(values: Floats) -> NumberSeries:
    """Round as `decimal` does. A further place would double what these add to a file."""
    scale = 10**DECIMALS
    rounded = np.sign(values) * np.floor(np.abs(values) * scale + 0.5 + 1e-9) / scale
    return NumberSeries(rounded, DECIMALS)
