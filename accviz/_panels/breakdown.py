"""How the model does in each subgroup, and in each period."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from accviz._analyses.subgroups.gaps import WIDE_GAP, gap_metrics, gaps
from accviz._analyses.subgroups.partition import Partition, estimate_of, metric_names
from accviz._analyses.subgroups.pooling import MAX_SHOWN
from accviz._analyses.subgroups.skill import skill_by_period, skill_metric
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._blocks import Message, Section
from accviz._blocks.breakdown import Breakdown, BreakdownColumn, BreakdownMetric
from accviz._blocks.charts import Curves, Interval, Intervals, Line
from accviz._blocks.rows import Selection
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Table, TextColumn
from accviz._data.dataset import MIN_ROWS, OTHER, Subgroups
from accviz._findings import subgroups as findings
from accviz._metrics.table import METRICS, Metrics
from accviz._panels.applicability import NotApplicable
from accviz._panels.values import as_series, rows_column
from accviz._stats.intervals import Estimate
from accviz._text.wording import (
    NOT_AVAILABLE,
    NumberStyle,
    Remark,
    amount,
    counted,
    decimal,
    in_points,
    in_words,
    written,
)

TITLE = "Breakdown"
NO_COLUMN = NotApplicable(
    "breakdown", "needs a column to split the rows by, and this report has none.", "Pass by=."
)

# A share within this of 0% or 100% is written with one decimal.
SMALL_SHARE = 0.1
# More would make a table too wide for a terminal.
METRICS_PER_TABLE = 4


def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report has no breakdown, or None if it has one."""
    return None if sweep.dataset.subgroups else NO_COLUMN


def dataframe(sweep: ThresholdSweep, columns: Sequence[Subgroups]) -> pd.DataFrame:
    """Return one row per metric and subgroup of these columns, however small the subgroup."""
    if not columns:
        raise NO_COLUMN.as_error()
    return _table(sweep, [Partition(sweep.study.counter, column) for column in columns])


def records(sweep: ThresholdSweep) -> list[dict[Hashable, object]] | None:
    """Return the breakdown as records, for the subgroups that a page shows and by their names."""
    if not sweep.partitions:
        return None
    return _table(sweep, sweep.partitions, by_name=True).to_dict("records")


def section(sweep: ThresholdSweep) -> Section:
    """Show one metric at a time, at the reader's choice."""
    partitions, names = sweep.partitions, metric_names(sweep.dataset)
    metrics = [
        BreakdownMetric(
            key=name,
            title=sweep.task.title(name),
            style=_style(name),
            tone=METRICS[name].tone if name in METRICS else 3,
            whole=_overall(sweep, name),
            why_undefined=METRICS[name].why_undefined if name in METRICS else "",
        )
        for name in names
    ]
    is_over_time = all(partition.is_over_time for partition in partitions)
    first = skill_metric(sweep.study) if is_over_time else sweep.task.gaps[0]
    columns = [_column(sweep, i, partition, names) for i, partition in enumerate(partitions)]
    block = Breakdown(metrics, names.index(first) if first in names else 0, columns)
    question = "Has it changed over time?" if is_over_time else "Which subgroups do worse?"
    question += " Pale: 95% interval. Dark mark: all rows."
    return Section(TITLE, question, block, _pooling_notes(partitions), is_wide=True)


def conclusions(sweep: ThresholdSweep) -> Section:
    """Say what was tested and found, for the subgroups at the current threshold.

    A warning is not repeated, since the verdict states it in full.
    """
    study, partitions, texts = sweep.study, sweep.partitions, []
    if any(len(partition.subgroups) > 1 and not partition.is_over_time for partition in partitions):
        tested = in_words([sweep.task.noun(name) for name in sweep.task.gaps])
        tested += sweep.threshold_in_words(" at {}")
        tested += ", and in ROC AUC" * ("roc_auc" in gap_metrics(sweep.dataset))
        no_gap = (
            f"In {tested}, no subgroup differs from the other rows both by {in_points(WIDE_GAP)} "
            "and by more than chance. That does not show that they are equal: see the intervals."
        )
        some_gap = (
            "Some subgroups differ from the other rows by more than chance explains"
            f"{sweep.threshold_in_words(' ({})')}. The warning at the top says which."
        )
        texts.append(some_gap if findings.subgroups_differ(sweep) else no_gap)
    if findings.timelines(study):
        skill = sweep.task.noun(skill_metric(study))
        if findings.skill_changed(study):
            texts.append(
                f"In some periods {skill} is clearly lower. The warning at the top says which."
            )
        else:
            texts.append(findings.skill_rose(study) or f"There is no clear fall in {skill}.")
        if findings.errors_rose(sweep):
            texts.append("But the model’s errors have risen. The warning at the top says when.")
        texts += [findings.moved_at_threshold(sweep), _text_of(findings.class_mix_changed(study))]
    texts = texts or ["Too few subgroups or periods have enough rows to compare."]
    question = "Is any of that more than chance?"
    return Section("What differs", question, messages=list(map(Message, texts)), is_wide=True)


def text_table(sweep: ThresholdSweep, part: int) -> Section | None:
    """List the first (`part` 0) or the next (`part` 1) few metrics, with their intervals."""
    names = metric_names(sweep.dataset)[part * METRICS_PER_TABLE :][:METRICS_PER_TABLE]
    if not names:
        return None
    row_names, sizes, cells = [], [], {name: list[str]() for name in names}
    for partition in sweep.partitions:
        row_names += [f"{partition.name}: {subgroup.name}" for subgroup in partition.subgroups]
        sizes += [amount(subgroup.n) for subgroup in partition.subgroups]
        metrics = partition.metrics(sweep.thresholds)
        for name in names:
            estimates = _estimates(sweep, partition, name, metrics)
            cells[name] += [_with_interval(estimates[i, 0], name) for i in range(len(metrics))]
    columns = [TextColumn(sweep.task.title(name), texts) for name, texts in cells.items()]
    table = Table("", Names(row_names), [TextColumn("Rows", sizes), *columns])
    if part:
        return Section(f"{TITLE}, continued", "", table)
    notes = [*_pooling_notes(sweep.partitions), Message(findings.moved_at_threshold(sweep))]
    return Section(f"{TITLE}, with 95% intervals", "", table, notes)


def static_section(sweep: ThresholdSweep) -> Section | None:
    """Show the subgroups in the metrics that findings test; or if there are only dates, periods."""
    rows = []
    for partition in (partition for partition in sweep.partitions if not partition.periods):
        metrics = partition.metrics(sweep.thresholds)
        for name in gap_metrics(sweep.dataset):
            estimates = _estimates(sweep, partition, name, metrics)
            rows += [
                Interval(
                    subgroup.name,
                    *as_series(estimates[i]),
                    tick=_overall(sweep, name),
                    style=_style(name),
                    decimals=NumberSeries(2 if _style(name) == "decimal" else 0),
                    tone=METRICS[name].tone,
                    group="" if i else f"{sweep.task.title(name)}, by {partition.name}",
                )
                for i, subgroup in enumerate(partition.subgroups)
            ]
    question = "Which subgroups do worse? Bar: 95% interval. Tick: all rows."
    return Section(TITLE, question, Intervals(rows)) if rows else over_time(sweep)


def beside_subgroups(sweep: ThresholdSweep) -> Section | None:
    """Show the periods, unless `static_section` already does."""
    return None if all(partition.periods for partition in sweep.partitions) else over_time(sweep)


def over_time(sweep: ThresholdSweep) -> Section | None:
    """Show the drift metric, the main gap metric and any prevalence along the first date column."""
    partition = next((partition for partition in sweep.partitions if partition.periods), None)
    if partition is None:
        return None
    periods, metrics = partition.periods, partition.metrics(sweep.thresholds)
    estimates = {skill_metric(sweep.study): skill_by_period(sweep.study, partition)}
    for name in [sweep.task.gaps[0], *["prevalence"] * sweep.task.has_positive_class]:
        estimates[name] = _estimates(sweep, partition, name, metrics)[: len(periods), 0]
    xs, lines = NumberSeries((np.arange(len(periods)) + 0.5) / len(periods)), []
    for tone, (name, estimate) in enumerate(estimates.items()):
        value, low, high = as_series(estimate)
        lines.append(Line(xs, value, name=sweep.task.title(name), tone=tone, whiskers=(low, high)))
    curves = Curves(partition.name, "", lines, x_labels=[period.name for period in periods])
    return Section("Over time", "Has it changed? Bar: 95% interval.", curves)


def _table(
    sweep: ThresholdSweep, partitions: list[Partition], by_name: bool = False
) -> pd.DataFrame:
    """Return one row per subgroup and metric, labelled by the user's values or `by_name` in words.

    The p-values are adjusted within families. The metrics that findings test form one family, and
    every other metric its own. Periods and other subgroups are never in the same family.
    """
    names, tested = metric_names(sweep.dataset), gap_metrics(sweep.dataset)
    families, rows = [tested, *([name] for name in names if name not in tested)], []
    for is_over_time in (False, True):
        alike = [partition for partition in partitions if partition.is_over_time == is_over_time]
        rows += [gap for family in families for gap in gaps(alike, family, sweep.current)]
    rows.sort(
        key=lambda gap: (
            partitions.index(gap.partition),
            gap.subgroup.code,
            names.index(gap.metric),
        )
    )
    values = np.concatenate([_values(sweep, partition, names) for partition in partitions])
    subgroups = [gap.subgroup.name if by_name else gap.subgroup.value for gap in rows]
    columns = {
        "column": [gap.partition.name if by_name else gap.partition.column.name for gap in rows],
        "subgroup": pd.Series(subgroups, dtype=object),
        "metric": [gap.metric for gap in rows],
        "n": rows_column(sweep.dataset, np.array([gap.subgroup.n for gap in rows], float)),
        **dict(zip(("value", "low", "high"), values.T, strict=True)),
        "difference": [gap.difference for gap in rows],
        "p_adjusted": [gap.p_adjusted for gap in rows],
    }
    return pd.DataFrame(columns)


def _estimates(
    sweep: ThresholdSweep, partition: Partition, name: str, metrics: Sequence[Metrics]
) -> Estimate:
    """Return a metric by subgroup and stop. A tuned threshold widens it as it does the whole's."""
    estimates = partition.estimates(name, metrics)
    return sweep.metrics.allowing_for_choice(name, estimates) if sweep.has(name) else estimates


def _values(sweep: ThresholdSweep, partition: Partition, names: list[str]) -> Floats:
    """Return (value, low, high) in shape (subgroups × metrics, 3), sorted by subgroup first."""
    metrics = partition.own_and_others(sweep.current)[0]
    stacked = Estimate.stack([_estimates(sweep, partition, name, metrics)[:, 0] for name in names])
    return np.column_stack([part.T.ravel() for part in stacked.parts])


def _column(
    sweep: ThresholdSweep, index: int, partition: Partition, names: list[str]
) -> BreakdownColumn:
    """Return what the page shows of a partition, which is column number `index` of `by`."""
    metrics, subgroups = partition.metrics(sweep.thresholds), partition.subgroups
    estimates = (_estimates(sweep, partition, name, metrics) for name in names)
    return BreakdownColumn(
        title=partition.name,
        names=[subgroup.name for subgroup in subgroups],
        sizes=[counted(subgroup.n, "row") for subgroup in subgroups],
        selections=[
            Selection(f"{partition.name}: {subgroup.name}", {"subgroup": (index, subgroup.code)})
            for subgroup in subgroups
        ],
        n_periods=len(partition.periods),
        figures=[(NumberSeries(e.value), _rounded(e.low), _rounded(e.high)) for e in estimates],
    )


def _rounded(interval_ends: Floats) -> NumberSeries:
    """Round to the one decimal of a percentage that is shown, which keeps the page small."""
    return NumberSeries(np.floor(interval_ends * 1000 + 0.5) / 1000, 3)


def _overall(sweep: ThresholdSweep, name: str) -> NumberSeries:
    """Return a metric of all the rows, to set the subgroups against."""
    if name == "roc_auc":
        return NumberSeries(sweep.study.score_statistics.pooled_roc_auc.value)
    return NumberSeries(estimate_of(name, sweep.metrics).value)


def _style(name: str) -> NumberStyle:
    return "decimal" if name == "roc_auc" else "percent"


def _with_interval(estimate: Estimate, name: str) -> str:
    """Write one value of the metric `name` with its interval, as in "83% (79–86)"."""
    if np.isnan(estimate.value):
        return NOT_AVAILABLE
    is_extreme = not SMALL_SHARE <= estimate.value <= 1 - SMALL_SHARE
    scale, places = (1, 2) if _style(name) == "decimal" else (100, int(is_extreme))
    low, high = (decimal(scale * float(end), places) for end in (estimate.low, estimate.high))
    return f"{written(float(estimate.value), _style(name), places)} ({low}–{high})"


def _pooling_notes(partitions: Sequence[Partition]) -> list[Message]:
    """Return a footnote on which subgroups were pooled, if any were."""
    subgroups = (subgroup for partition in partitions for subgroup in partition.subgroups)
    is_pooled = any(subgroup.is_pool or subgroup.has_pool for subgroup in subgroups)
    text = f"{OTHER} pools the subgroups of under {MIN_ROWS} rows"
    if any(partition.unpooled is not partition for partition in partitions):
        text += f", and those beyond the {MAX_SHOWN} shown, which are still tested separately"
    return [Message(f"{text}.", is_footnote=True)] if is_pooled else []


def _text_of(remark: Remark | None) -> str:
    return "" if remark is None else remark.worded(None)
