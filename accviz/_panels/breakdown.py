"""How the model does in each subgroup, and in each period."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.subgroups.gaps import WIDE_GAP, Gap, gap_metrics, gaps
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
from accviz._data.dataset import MIN_ROWS, OTHER
from accviz._errors import InputError
from accviz._findings import subgroups as findings
from accviz._inputs.alignment import indexes_disagree
from accviz._inputs.columns.by import read_by
from accviz._metrics.table import METRICS
from accviz._panels.values import rows_column
from accviz._stats.intervals import Estimate
from accviz._text.wording import (
    NOT_AVAILABLE,
    NumberStyle,
    Remark,
    amount,
    counted,
    decimal,
    in_points,
    in_sentence,
    in_words,
    written,
)

TITLE = "Breakdown"
COLUMNS = ("column", "subgroup", "metric", "n", "value", "low", "high", "difference", "p_adjusted")

# A share under this gets a decimal, and so does one as near to 100%.
SMALL_SHARE = 0.1
METRICS_A_TABLE = 4


def dataframe(sweep: ThresholdSweep, by: Any = None) -> pd.DataFrame:
    """Give a row for each subgroup and metric, however small the subgroup."""
    study, columns = sweep.study, sweep.dataset.subgroups
    if by is not None:
        rows = sweep.dataset.require_rows("breakdown(by)")
        origin = sweep.dataset.origin
        if rows.places is None and (origin.dropped or origin.given) and not isinstance(by, str):
            raise InputError(
                "by",
                "cannot be paired with the rows of this report, which an earlier release saved "
                "after choosing among them.",
                "Name a feature, or build the report again with by=.",
            )
        is_indexed = isinstance(by, pd.Series | pd.DataFrame) and rows.places is None
        if is_indexed and len(by) == len(rows.index) and indexes_disagree(rows.index, by.index):
            raise InputError(
                "by",
                "has another index than the report's rows, and rows pair by position.",
                "Put it in their order, or pass by.to_numpy() if it is.",
            )
        columns = read_by(by, rows, sweep.dataset.weights)
    _require(columns)
    return _table(sweep, [Partition(study.counter, column) for column in columns])


def records(sweep: ThresholdSweep) -> list[dict[str, object]] | None:
    """Give the same for the subgroups that a page shows, each by its name."""
    if not sweep.partitions:
        return None
    table = _table(sweep, sweep.partitions, by_name=True)
    return [dict(zip(COLUMNS, row, strict=True)) for row in table.itertuples(index=False)]


def section(sweep: ThresholdSweep) -> Section:
    """Show one metric at a time, at the reader's choice."""
    partitions, names = sweep.partitions, metric_names(sweep.dataset)
    _require(partitions)
    metrics = [
        BreakdownMetric(
            name,
            sweep.task.title(name),
            _style(name),
            METRICS[name].tone if name in METRICS else 3,
            NumberSeries(_of_the_whole(sweep, name)),
            METRICS[name].why_undefined if name in METRICS else "",
        )
        for name in names
    ]
    is_over_time = all(partition.is_over_time for partition in partitions)
    first = skill_metric(sweep.study) if is_over_time else sweep.task.gaps[0]
    columns = [_column(sweep, i, partition, names) for i, partition in enumerate(partitions)]
    block = Breakdown(metrics, names.index(first) if first in names else 0, columns)
    question = (
        f"{'Has it changed over time' if is_over_time else 'Whom does it fail'}? "
        "Pale: 95% interval. Dark mark: all rows."
    )
    return Section(TITLE, question, block, _on_pooling(partitions), is_wide=True)


def conclusions(sweep: ThresholdSweep) -> Section:
    """Say what was tested and found, for the subgroups at the current threshold."""
    study, said = sweep.study, []
    _require(sweep.partitions)
    if any(
        len(partition.subgroups) > 1 and not partition.is_over_time
        for partition in sweep.partitions
    ):
        tested = in_words([in_sentence(sweep.task.title(name)) for name in sweep.task.gaps])
        at = sweep.threshold_in_words(" at {}")
        at += ", and in ROC AUC" * ("roc_auc" in gap_metrics(sweep.dataset))
        none = (
            f"In {tested}{at}, no subgroup is "
            f"{in_points(WIDE_GAP)} from the other rows beyond chance. That does not show "
            "that they are equal: see the intervals."
        )
        said.append(_told(findings.subgroups_differ(sweep)) or none)
    if findings.timelines(study):
        skill = in_sentence(sweep.task.title(skill_metric(study)))
        said.append(_told(findings.skill_changed(study)) or f"There is no clear fall in {skill}.")
        said += [findings.moved_at_threshold(sweep), _told(findings.class_mix_changed(study))]
    said = said or ["There are no two subgroups or periods with enough rows to compare."]
    return Section(
        "What differs",
        "Is any of that more than chance?",
        messages=list(map(Message, said)),
        is_wide=True,
    )


def table(half: int, sweep: ThresholdSweep) -> Section | None:
    """List some of the metrics with their intervals. All would be too wide for a terminal."""
    partitions = sweep.partitions
    names = metric_names(sweep.dataset)[half * METRICS_A_TABLE :][:METRICS_A_TABLE]
    if not partitions or not names:
        return None
    counts = [partition.metrics(sweep.thresholds) for partition in partitions]
    columns = [
        TextColumn("Rows", [amount(g.n) for partition in partitions for g in partition.subgroups])
    ]
    for name in names:
        found = (
            partition.estimates(name, own)
            for partition, own in zip(partitions, counts, strict=True)
        )
        texts = [_with_interval(each[i, 0], name) for each in found for i in range(len(each.value))]
        columns.append(TextColumn(sweep.task.title(name), texts))
    rows = Names(
        [
            f"{partition.name}: {each.name}"
            for partition in partitions
            for each in partition.subgroups
        ]
    )
    title = f"{TITLE}, {'continued' if half else 'with 95% intervals'}"
    return Section(
        title,
        "",
        Table("", rows, columns),
        [] if half else [*_on_pooling(partitions), Message(findings.moved_at_threshold(sweep))],
    )


def static_section(sweep: ThresholdSweep) -> Section | None:
    """Show the subgroups in the metrics that findings go by, or else the periods."""
    _require(sweep.partitions)
    rows = []
    for partition in (each for each in sweep.partitions if not each.periods):
        counts = partition.metrics(sweep.thresholds)
        for name in gap_metrics(sweep.dataset):
            found = partition.estimates(name, counts)
            rows += [
                Interval(
                    subgroup.name,
                    *map(NumberSeries, vars(found[i]).values()),
                    tick=NumberSeries(_of_the_whole(sweep, name)),
                    style=_style(name),
                    tone=METRICS[name].tone,
                    group="" if i else f"{sweep.task.title(name)}, by {partition.name}",
                )
                for i, subgroup in enumerate(partition.subgroups)
            ]
    question = "Whom does it fail? Bar: 95% interval. Tick: all rows."
    return Section(TITLE, question, Intervals(rows)) if rows else over_time(sweep)


def over_time(sweep: ThresholdSweep) -> Section | None:
    """Show the model's skill, and what it finds, along the first column of dates."""
    partition = next((each for each in sweep.partitions if each.periods), None)
    if partition is None:
        return None
    periods, counts = partition.periods, partition.metrics(sweep.thresholds)
    figures = {skill_metric(sweep.study): skill_by_period(sweep.study, partition)}
    for name in [sweep.task.gaps[0], *["prevalence"] * sweep.task.has_positive_class]:
        figures[name] = partition.estimates(name, counts)[: len(periods), 0]
    xs, lines = NumberSeries((np.arange(len(periods)) + 0.5) / len(periods)), []
    for tone, (name, figure) in enumerate(figures.items()):
        value, low, high = map(NumberSeries, vars(figure).values())
        lines.append(Line(xs, value, name=sweep.task.title(name), tone=tone, whiskers=(low, high)))
    curves = Curves(partition.name, "", lines, x_labels=[each.name for each in periods])
    return Section("Over time", "Has it changed? Bar: 95% interval.", curves)


def beside_subgroups(sweep: ThresholdSweep) -> Section | None:
    """Show the periods, unless `static_section` does."""
    _require(sweep.partitions)
    return None if all(each.periods for each in sweep.partitions) else over_time(sweep)


def _require(columns: Sequence[object]) -> None:
    if not columns:
        raise InputError(
            "breakdown",
            "needs a column to split the rows by, and this report has none.",
            "Pass by=.",
        )


def _table(
    sweep: ThresholdSweep, partitions: Sequence[Partition], by_name: bool = False
) -> pd.DataFrame:
    """Test the metrics that a finding goes by as one family, and each of the others as its own."""
    names, found = metric_names(sweep.dataset), list[Gap]()
    tested = gap_metrics(sweep.dataset)
    families = [tested, *([name] for name in names if name not in tested)]
    for is_over_time in (False, True):
        alike = [partition for partition in partitions if partition.is_over_time == is_over_time]
        found += [gap for family in families for gap in gaps(alike, family, sweep.current)]
    found.sort(
        key=lambda g: (partitions.index(g.partition), g.subgroup.code, names.index(g.metric))
    )
    own = np.concatenate([_figures(partition, names, sweep.current) for partition in partitions])
    columns = (
        [gap.partition.name if by_name else gap.partition.column.name for gap in found],
        pd.Series([g.subgroup.name if by_name else g.subgroup.value for g in found], dtype=object),
        [gap.metric for gap in found],
        [gap.subgroup.n for gap in found],
        *own.T,
        [gap.difference for gap in found],
        [gap.p_adjusted for gap in found],
    )
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    table["n"] = rows_column(sweep.dataset, table["n"].to_numpy(float))
    return table


def _figures(partition: Partition, names: list[str], threshold: float) -> Floats:
    """Give the value and the ends of its interval, in a row for each subgroup and then metric."""
    counts = partition.own_and_others(threshold)[0]
    found = Estimate.stack([partition.estimates(name, counts)[:, 0] for name in names])
    return np.column_stack([each.T.ravel() for each in (found.value, found.low, found.high)])


def _column(
    sweep: ThresholdSweep, position: int, partition: Partition, names: list[str]
) -> BreakdownColumn:
    counts, subgroups = partition.metrics(sweep.thresholds), partition.subgroups
    found = (partition.estimates(name, counts) for name in names)
    return BreakdownColumn(
        partition.name,
        [each.name for each in subgroups],
        [counted(each.n, "row") for each in subgroups],
        [
            Selection(f"{partition.name}: {g.name}", {"subgroup": (position, g.code)})
            for g in subgroups
        ],
        len(partition.periods),
        [(NumberSeries(e.value), _end(e.low), _end(e.high)) for e in found],
    )


def _end(shares: Floats) -> NumberSeries:
    """Round the end of an interval to the one decimal of a percent that is shown, to save room."""
    return NumberSeries(np.floor(shares * 1000 + 0.5) / 1000, 3)


def _of_the_whole(sweep: ThresholdSweep, name: str) -> Floats:
    if name == "roc_auc":
        return sweep.study.score_metrics[name].value
    return estimate_of(name, sweep.metrics).value


def _style(name: str) -> NumberStyle:
    return "decimal" if name == "roc_auc" else "percent"


def _with_interval(estimate: Estimate, name: str) -> str:
    if np.isnan(estimate.value):
        return NOT_AVAILABLE
    is_small = not SMALL_SHARE <= estimate.value <= 1 - SMALL_SHARE
    scale, places = (1, 2) if _style(name) == "decimal" else (100, int(is_small))
    low, high = (decimal(scale * float(end), places) for end in (estimate.low, estimate.high))
    return f"{written(float(estimate.value), _style(name), places)} ({low}–{high})"


def _on_pooling(partitions: Sequence[Partition]) -> list[Message]:
    is_pooled = any(
        each.is_pool or each.has_pool for partition in partitions for each in partition.subgroups
    )
    text = f"{OTHER} pools the subgroups of under {MIN_ROWS} rows"
    if any(partition.unpooled is not partition for partition in partitions):
        text += f", and those beyond the {MAX_SHOWN} shown, which are each tested too"
    return [Message(f"{text}.", is_footnote=True)] * is_pooled


def _told(remark: Remark | None) -> str:
    return "" if remark is None else remark.worded(None)
