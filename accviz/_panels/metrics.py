"""The metrics with their intervals: the main ones for the text, and all for the page."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import NumberSeries
from accviz._metrics.table import METRICS
from accviz._panels import other_rows
from accviz._panels.metric_tables import chosen_metrics
from accviz._panels.values import (
    DECIMALS,
    as_series,
    estimate_series,
    money_series,
    rounded_as_shown,
)
from accviz._stats.intervals import Estimate
from accviz._text.wording import counted


def dataframe(sweep: ThresholdSweep, names: object = None) -> pd.DataFrame:
    """Return one row per metric, with its value, its interval and any value on training rows."""
    labels, metrics = chosen_metrics([sweep], sweep.metric_names, names)
    table = as_dataframe({name: sweep.estimate(name) for name in metrics}).loc[metrics]
    if sweep.study.training is not None:
        table["train"] = [float(sweep.on_training_rows(name)[0]) for name in metrics]
    return table.set_axis(labels)


def as_dataframe(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """Return one row per estimate."""
    rows = [estimate.parts for estimate in estimates.values()]
    index = pd.Index(list(estimates), name="metric")
    return pd.DataFrame(np.array(rows, np.float64), index, ["value", "low", "high"])


def summary(sweep: ThresholdSweep) -> Section:
    """List the task's main metrics."""
    names = [name for name in sweep.task.summary if METRICS[name].applies_to(sweep.dataset)]
    rows = [replace(_row(sweep, name), title=sweep.task.title(name)) for name in names]
    if (costs := sweep.costs) is not None:
        rows += [
            Interval(
                METRICS[name].title,
                *money_series(costs, total),
                style="amount",
                other=other_rows.series(sweep, name),
            )
            for name, total in costs.totals.items()
        ]
    notes = []
    if sweep.defers_any(0):
        deferred = counted(float(sweep.metrics.coverage()[1].rows[0]), "row")
        notes.append(Message(f"The confidence threshold defers {deferred}."))
    return Section("Metrics", "What does it score?", _table(sweep, rows), notes)


def prediction_metrics(sweep: ThresholdSweep) -> Section:
    """List the metrics that a threshold can change."""
    what = "follow the slider" if sweep.study.has_slider else "evaluate the predicted labels"
    rows = [_row(sweep, name) for name in sweep.metrics.names]
    return Section("The predictions", f"These {what}.", _table(sweep, rows))


def score_metrics(sweep: ThresholdSweep) -> Section | None:
    """List the metrics of the scores themselves, which no threshold changes."""
    rows = [_row(sweep, name) for name in sweep.study.score_metrics]
    question = "These are on all rows, whatever the threshold."
    if rows and sweep.study.score_statistics.over_folds:
        question += " ROC AUC is the mean of the folds’ own."
    return Section("The scores", question, _table(sweep, rows)) if rows else None


def _table(sweep: ThresholdSweep, rows: list[Interval]) -> Intervals:
    return Intervals(rows, "table", other_title=other_rows.title(sweep))


def _row(sweep: ThresholdSweep, name: str) -> Interval:
    metric = METRICS[name]
    is_goal = sweep.study.has_slider and name in (minimum[0] for minimum in sweep.task.minimums)
    series: Iterable[NumberSeries]
    if not sweep.has(name):
        series = as_series(sweep.study.score_metrics[name], 9)
    elif metric.is_count or name in sweep.task.chart_metrics or is_goal:
        series = estimate_series(sweep, name)  # which the page has anyway
    else:
        series = map(rounded_as_shown, sweep.metrics[name].parts)
    return Interval(
        metric.title,
        *series,
        style="amount" if metric.is_count else "decimal",
        decimals=NumberSeries(DECIMALS, 0),
        why_undefined=metric.why_undefined,
        other=other_rows.series(sweep, name),
        key=f"metric-{name}",
    )
