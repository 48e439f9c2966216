"""Where a later model differs from the first: by class and by subgroup, the worst loss first."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.changes import (
    ClassChange,
    PairedChange,
    SubgroupChange,
    worst_first,
)
from accviz._blocks import Message, Section
from accviz._blocks.rows import Selection
from accviz._blocks.tables import Paging, Table, TextColumn
from accviz._data.dataset import MIN_ROWS, OTHER
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.figures import (
    WITHHELD,
    before_and_after,
    is_percentage,
    title_of,
    written_change,
)
from accviz._metrics.table import METRICS
from accviz._panels.comparison.ranking import text_table
from accviz._panels.values import rows_column
from accviz._text.wording import amount, counted, quoted

CHANGES_A_PAGE = 8
# Thirty models with a thousand classes each would make a page of megabytes.
MAX_ON_PAGE = 3000


def class_table(comparison: PairedComparison, changes: Sequence[ClassChange]) -> pd.DataFrame:
    """Return a row for each later model and class."""
    labels = comparison.models[0].sweep.dataset.classes.labels
    return _dataframe(comparison, changes, {"class": [labels[c.position] for c in changes]})


def subgroup_table(
    comparison: PairedComparison, changes: Sequence[SubgroupChange], for_export: bool = False
) -> pd.DataFrame:
    """Return a row for each later model and subgroup, in words if it is `for_export`."""
    subgroups = [c.subgroup.name if for_export else c.subgroup.value for c in changes]
    where = {
        "column": [c.partition.name if for_export else c.partition.column.name for c in changes],
        "subgroup": pd.Series(subgroups, dtype=object),
    }
    table = _dataframe(comparison, changes, where).assign(metric=[c.metric for c in changes])
    if for_export:
        is_private = np.array([change.is_private for change in changes], bool)
        table.loc[is_private, ["difference", "low", "high", "before", "after"]] = np.nan
    return table


def _dataframe(
    comparison: PairedComparison, changes: Sequence[PairedChange], where: dict[str, Any]
) -> pd.DataFrame:
    def column(name: str) -> Any:
        return np.array([getattr(change, name) for change in changes], np.float64)

    dataset = comparison.models[0].sweep.dataset
    figures = ("difference", "low", "high", "p_adjusted", "p_value", "before", "after")
    return pd.DataFrame(
        {
            "model": [change.model.name for change in changes],
            **where,
            **{name: rows_column(dataset, column(name)) for name in ("n", "fixed", "broken")},
            **{name: column(name) for name in figures},
        }
    )


def listed(assessor: ComparisonAssessor) -> list[Sequence[ClassChange | SubgroupChange]]:
    """Return the classes that have rows, and the subgroups, each from the worst loss."""
    classes = worst_first([change for change in assessor.classes if change.n])
    return [classes[:MAX_ON_PAGE], worst_first(assessor.subgroups)[:MAX_ON_PAGE]]


def name_of(comparison: PairedComparison, change: ClassChange | SubgroupChange) -> str:
    """Return the name of a change's class or subgroup."""
    if isinstance(change, SubgroupChange):
        return f"{change.partition.name}: {change.subgroup.name}"
    return comparison.models[0].sweep.dataset.classes.names[change.position]


def sections(assessor: ComparisonAssessor, with_rows: Sequence[PairedChange]) -> list[Section]:
    """Show the changes a page at a time. A click on one of `with_rows` lists its broken rows."""
    comparison, list_of = assessor.comparison, {c: i for i, c in enumerate(with_rows)}

    def selection(change: ClassChange | SubgroupChange) -> Selection | None:
        title = f"What {quoted(change.model.name)} broke in {quoted(name_of(comparison, change))}"
        return Selection(title, {"row_list": list_of[change]}) if change in list_of else None

    def on_page(table: Table, changes: Sequence[ClassChange | SubgroupChange]) -> Table:
        is_long = len(changes) > CHANGES_A_PAGE
        nouns = "subgroups"
        if isinstance(changes[0], ClassChange):
            nouns = comparison.models[0].sweep.task.class_nouns[1]
        nouns = nouns if len(comparison.models) == 2 else "changes"
        return replace(
            table,
            paging=Paging(CHANGES_A_PAGE, nouns) if is_long else None,
            selections=list(map(selection, changes)) if with_rows else (),
            highlighted=[i for i, change in enumerate(changes) if change.is_grave],
        )

    return _sections(assessor, MAX_ON_PAGE, on_page, "Shaded:")


def static_sections(assessor: ComparisonAssessor, most: int) -> list[Section]:
    """List up to `most` classes and as many subgroups, with a word beside each regression."""

    def marked(table: Table, changes: Sequence[PairedChange]) -> Table:
        marks = ["worse" * change.is_grave for change in changes]
        return replace(table, columns=[*table.columns, *[TextColumn("", marks)] * any(marks)])

    return _sections(assessor, most, marked, "“Worse” marks")


def _sections(
    assessor: ComparisonAssessor,
    most: int,
    finish: Callable[[Table, Sequence[ClassChange | SubgroupChange]], Table],
    mark: str,
) -> list[Section]:
    comparison, (first, *later), result = assessor.comparison, assessor.comparison.models, []
    to = quoted(later[0].name) if len(later) == 1 else "each challenger"
    totals = sum(bool(change.n) for change in assessor.classes), len(assessor.subgroups)
    nouns = first.sweep.task.class_nouns[0], "subgroup"
    for changes, total, noun in zip(listed(assessor), totals, nouns, strict=True):
        if not (changes := changes[:most]):
            continue
        title = f"What changed, by {noun}"
        title += f" (the worst {len(changes):,} of {total:,})" * (len(changes) < total)
        question = f"From {quoted(first.name)} to {to}. The clearest loss is first."
        table = finish(_table(comparison, changes, noun), changes)
        notes = [
            Message(note, is_footnote=True) for note in _notes(changes, f"{mark} a {noun}") if note
        ]
        result.append(Section(title, question, table, notes, is_wide=True, name=f"by_{noun}"))
    return result


def _table(
    comparison: PairedComparison, changes: Sequence[ClassChange | SubgroupChange], noun: str
) -> Table:
    first, metrics = comparison.models[0], list(dict.fromkeys(c.metric for c in changes))

    def cells(change: ClassChange | SubgroupChange) -> list[str]:
        name, (difference, interval) = name_of(comparison, change), written_change(change)
        if len(comparison.models) > 2:
            name += f", {change.model.name}"
        if len(metrics) > 1 and change.metric != comparison.metric:
            name += f" ({title_of(first, change.metric)})"
        # The line breaks show only on a narrow page.
        change_text = f"{difference}\n({interval})" if interval else difference
        values = "" if change.is_private else "\n→ ".join(before_and_after(change))
        counts = map(amount, (change.n, change.fixed, change.broken))
        return [name, values, change_text, *counts]

    metric = metrics[0] if len(metrics) == 1 else comparison.metric
    headings = [
        first.sweep.task.title(metric),
        f"Change{', points' * is_percentage(metric)} (95% interval)",
        *("Rows", "Fixed", "Broken"),
    ]
    heading = noun.title() + ", model" * (len(comparison.models) > 2)
    return replace(text_table(heading, headings, list(map(cells, changes))), key="changes")


def _notes(changes: Sequence[ClassChange | SubgroupChange], mark: str) -> list[str]:
    """Return sentences on the marked rows, and on any pool of subgroups."""
    worst = changes[0]
    amount_lost = "10 points" if METRICS[worst.metric].is_bounded else "10%"
    is_by_floor = isinstance(worst, ClassChange) and worst.model.sweep.defers_any(0)
    subgroups = (change.subgroup for change in changes if isinstance(change, SubgroupChange))
    is_pooled = any(subgroup.is_pool or subgroup.has_pool for subgroup in subgroups)
    return [
        f"{mark} with a significant loss of {amount_lost} or more." * worst.is_grave,
        "Here a deferred row counts as a miss." * is_by_floor,
        f"A total is {WITHHELD} if it could reveal one row’s price."
        * any(change.is_private for change in changes),
        f"{OTHER} pools the subgroups of under {counted(MIN_ROWS, 'row')}." * is_pooled,
    ]
