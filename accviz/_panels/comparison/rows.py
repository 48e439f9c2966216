"""The rows that a later model broke or fixed: as a DataFrame, and as examples for a file."""

from collections.abc import Hashable
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.comparison.changes import (
    ClassChange,
    PairedChange,
    SubgroupChange,
    found_by,
    position_in,
)
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.rows.drill_down import Query, find_rows
from accviz._analyses.rows.example_rows import MAX_EXAMPLES
from accviz._arrays import Integers
from accviz._blocks.rows import RowsPage
from accviz._findings.comparison import ComparisonAssessor
from accviz._inputs.alignment import user_index
from accviz._panels import rows as row_tables
from accviz._panels.comparison.changes import listed
from accviz._panels.rows.pictures import thumbnails

CHANGES = ("broken", "fixed")
# A file holds this many of a class's or a subgroup's broken rows, as far as its limit allows.
FEWEST_EXAMPLES, MOST_EXAMPLES = 10, 50


def dataframe(
    first: ComparedModel, later: ComparedModel, change: str, position: int | None
) -> pd.DataFrame:
    """Return the rows that changed, under the user's index, with both answers and both scores."""
    wrong, right = (later, first) if change == "broken" else (first, later)
    return _table(first, later, _changed(wrong, right, first, position), position)


def examples(assessor: ComparisonAssessor) -> dict[PairedChange, RowsPage]:
    """Return some broken rows of the classes and subgroups, the worst first, up to a limit."""
    first, lists = assessor.comparison.models[0], listed(assessor)
    in_turn = (
        change for pair in zip_longest(*lists) for change in pair if change and change.broken
    )
    changes = list(in_turn)[: MAX_EXAMPLES // FEWEST_EXAMPLES]
    sizes = np.arange(FEWEST_EXAMPLES, MOST_EXAMPLES + 1)
    totals = np.minimum.outer(sizes, [change.broken for change in changes]).sum(axis=1)
    size = int(sizes[totals <= MAX_EXAMPLES].max())
    return {change: _examples_of(first, change, size) for change in changes}


def _examples_of(first: ComparedModel, change: ClassChange | SubgroupChange, size: int) -> RowsPage:
    later, position = change.model, change.position if isinstance(change, ClassChange) else None
    rows = _changed(later, first, first, position)
    if isinstance(change, SubgroupChange):
        rows = rows[np.isin(rows, change.subgroup.rows)]
    table, pair = _table(first, later, rows[:size], position), (first, later)
    columns = {
        "Index": list(map(row_tables.cell_text, table.index)),
        "True": row_tables.label_texts(first.sweep.study, table["y_true"]),
        "Before": row_tables.label_texts(first.sweep.study, table["y_pred_before"]),
        "After": row_tables.label_texts(later.sweep.study, table["y_pred_after"]),
    }
    for model, when in zip(pair, ("before", "after"), strict=True):
        if model.sweep.dataset.scores is not None:
            columns[f"Score {when}"] = list(
                map(row_tables.cell_text, table[f"y_score_{when}"].array)
            )
    features = table.iloc[:, 5 : row_tables.MAX_COLUMNS]
    texts = [*columns.values(), *(map(row_tables.cell_text, c.array) for _, c in features.items())]
    pictures = (thumbnails(m.sweep.dataset.require_rows("rows"), rows[:size]) for m in pair)
    return RowsPage(
        columns=[*columns, *map(str, features.columns)],
        rows=list(map(list, zip(*texts, strict=True))),
        pictures=next(filter(None, pictures), []),
        start=0,
        total=len(rows),
        columns_left_out=max(table.shape[1] - row_tables.MAX_COLUMNS, 0),
    )


def _changed(
    wrong: ComparedModel, right: ComparedModel, first: ComparedModel, position: int | None
) -> Integers:
    """Return the rows that only `right` gets right, from the other's most confident error.

    With a `position` among the first model's classes, they are that class's rows. Of a multilabel
    task they are the rows in which only `right` finds that label.
    """
    sweep, label = wrong.sweep, _label(wrong, first, position)
    slices = "errors", *["deferred"] * sweep.defers_any(0)
    errors: Integers = np.concatenate(
        [find_rows(sweep.study, sweep.current, Query(slice=name, label=label)) for name in slices]
    )
    if position is None:
        return errors[right.succeeds[errors]]
    is_changed = found_by(right, first, position) & ~found_by(wrong, first, position)
    return errors[is_changed[errors]]


def _label(model: ComparedModel, first: ComparedModel, position: int | None) -> int | None:
    """Return the label of a multilabel model whose score is to be shown, if one is named."""
    if position is None or not model.sweep.task.has_label_sets:
        return None
    return position_in(model, first, position)


def _table(
    first: ComparedModel, later: ComparedModel, rows: Integers, position: int | None
) -> pd.DataFrame:
    before, after = (
        row_tables.table_of(
            m.sweep.study, m.sweep.current, rows, Query(label=_label(m, first, position))
        )
        for m in (first, later)
    )
    answers: dict[Hashable, Any] = {"y_true": before["y_true"].array}
    for name in ("y_pred", "y_score"):
        answers |= {f"{name}_before": before[name].array, f"{name}_after": after[name].array}
    # Where the models have different features, the table has those of both.
    rest = before.iloc[:, 3:], after.loc[:, ~after.columns.isin(before.columns)]
    others = pd.concat([part.reset_index(drop=True) for part in rest], axis=1)
    taken = set[Hashable](others.columns)
    names = [row_tables.unique_name(name, set(answers), taken) for name in others.columns]
    others = others.set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    indexes = [model.sweep.dataset.require_rows("rows").index for model in (first, later)]
    table = pd.concat([pd.DataFrame(answers), *[others] * bool(names)], axis=1)
    return table.set_axis(user_index(indexes, len(indexes[0]))[rows])
