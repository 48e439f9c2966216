"""The user's own rows: as a DataFrame, and as short text for the table on the page."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.rows.drill_down import Query, find_rows, label_to_show
from accviz._analyses.study import Study
from accviz._arrays import Array, Floats, Integers
from accviz._blocks.rows import RowsPage
from accviz._data.dataset import Dataset
from accviz._panels.rows.pictures import thumbnails
from accviz._panels.values import rows_column
from accviz._text.wording import quoted, shortened

# The page shows only a preview. `Report.selection` has every column in full.
MAX_COLUMNS = 33
MAX_CHARACTERS = 200
# A text can be opened on the page, so it is sent whole, up to the length of a short book's chapter.
MAX_TEXT = 50_000


def dataframe(study: Study, threshold: float, query: Query | None) -> pd.DataFrame:
    """Return the rows that a query finds, or none where there is no query."""
    positions = np.empty(0, np.intp) if query is None else find_rows(study, threshold, query)
    return table_of(study, threshold, positions, query or Query())


def page(
    study: Study, threshold: float, positions: Integers, query: Query, start: int, total: int
) -> RowsPage:
    """Write the rows at `positions` as text, with the index first.

    They are one page of a list of `total` rows, and begin at number `start` of that list.
    """
    table = table_of(study, threshold, positions, query)
    classes, shown = study.dataset.classes, table.iloc[:, :MAX_COLUMNS]
    columns = [[cell_text(key) for key in shown.index]]
    columns += [label_texts(study, shown.iloc[:, i]) for i in (0, 1)]  # true, and predicted
    headings = ["Index", "True", "Predicted", "Score", *map(str, shown.columns[3:])]
    columns += [list(map(cell_text, shown.iloc[:, i].array)) for i in range(2, shown.shape[1])]
    if study.dataset.scores is None:
        del headings[3], columns[3]
    elif study.task.defers and study.dataset.scores.kind == "probability":
        headings[3] = "Confidence"
    elif query.label is not None:
        headings[3] = f"Score of {quoted(classes.names[query.label])}"
    elif study.task.has_label_sets:
        which = label_to_show(study, threshold, positions, None, query.slice != "low_confidence")
        pairs = zip(study.dataset.scores.values[positions, which], which, strict=True)
        columns[3] = [f"{cell_text(score)} ({classes.names[label]})" for score, label in pairs]
    return RowsPage(
        columns=headings,
        rows=list(map(list, zip(*columns, strict=True))),
        pictures=thumbnails(study.dataset.require_rows("rows"), positions),
        start=start,
        total=total,
        columns_left_out=table.shape[1] - shown.shape[1],
    )


def table_of(study: Study, threshold: float, positions: Integers, query: Query) -> pd.DataFrame:
    """Return rows under the user's index: truth, prediction, score, features and any weights."""
    dataset = study.dataset
    rows = dataset.require_rows("rows")
    predicted = study.counter.decisions(threshold, positions).predicted
    results: dict[Hashable, Any] = {
        "y_true": _decode(dataset.true[positions], dataset),
        "y_pred": _decode(predicted, dataset),
        "y_score": _scores(study, threshold, positions, query),
    }
    weights: dict[Hashable, Any] = {}
    if (user_weights := dataset.given_weights) is not None:
        tally = user_weights[positions]
        if user_weights.weighted:
            weights["sample_weight"] = tally.weight / tally.rows
        if (user_weights.rows > 1).any():
            weights["counts"] = rows_column(dataset, tally.rows)

    parts = [pd.DataFrame(results), pd.DataFrame(weights)]
    if rows.features is not None:
        features = rows.features.iloc[positions].reset_index(drop=True)
        reserved, others = {*results, *weights}, set[Hashable](features.columns)
        names = [unique_name(name, reserved, others) for name in features.columns]
        parts.insert(1, features.set_axis(pd.Index(names, tupleize_cols=False), axis=1))
    table = pd.concat([part for part in parts if part.shape[1]], axis=1)
    return table.set_axis(rows.index[positions])


def label_texts(study: Study, labels: Iterable[Any]) -> list[str]:
    """Write each row's label, or its set of labels, by the names of the classes."""
    name_of = study.dataset.classes.name_of
    label_sets = labels if study.task.has_label_sets else ([label] for label in labels)
    return [", ".join(name_of.get(x) or cell_text(x) for x in row) for row in label_sets]


def cell_text(value: object) -> str:
    """Write a value for the table on the page. A missing value is left blank."""
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        digits = 6 if abs(float(value)) < 1e5 else 15  # a large float is often an identifier
        return "" if np.isnan(value) else f"{value:.{digits}g}"
    return shortened(str(value), MAX_TEXT if isinstance(value, str) else MAX_CHARACTERS)


def _decode(values: Array, dataset: Dataset) -> Any:
    """Return the user's labels for class positions; for multilabel, a tuple of labels per row."""
    if values.ndim == 1:
        return dataset.classes.decode(values)
    labels = dataset.classes.labels
    sets = [tuple(labels[i] for i in np.flatnonzero(marks)) for marks in values]
    return pd.Series(sets, dtype=object)


def _scores(study: Study, threshold: float, positions: Integers, query: Query) -> Floats:
    """Return one score per row. For multilabel, `label_to_show` chooses whose score that is."""
    if (scores := study.dataset.scores) is None:
        return np.full(len(positions), np.nan)
    if not study.task.has_label_sets:
        return scores.values[positions]
    labels = label_to_show(study, threshold, positions, query.label, shows_errors=False)
    return scores.values[positions, labels]


def unique_name(name: Hashable, reserved: set[Hashable], others: set[Hashable]) -> Hashable:
    """Return a feature's name, with a suffix if it is that of one of the table's own columns."""
    if name not in reserved:
        return name
    while name in reserved or name in others:
        name = f"{name}_feature"
    return name
