"""The user's own rows: as a DataFrame, and as short text for the table on the page."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.study import Study
from accviz._arrays import Array, Floats, Integers
from accviz._blocks.rows import RowsPage
from accviz._inputs.dataset import Dataset
from accviz._panels.values import rows_column

# The page is for a look; report.selection has every column in full.
MAX_COLUMNS = 33
MAX_CHARACTERS = 200


def dataframe(study: Study, threshold: float, positions: Integers) -> pd.DataFrame:
    """Give these rows under the user's index: truth, prediction, score, and then the features."""
    dataset = study.dataset
    rows = dataset.require_rows("rows")
    predicted = study.counter.decisions(threshold, positions).predicted
    own: dict[Hashable, Any] = {
        "y_true": _decode(dataset.true[positions], dataset),
        "y_pred": _decode(predicted, dataset),
        "y_score": _deciding_scores(dataset, threshold, positions),
    }
    weights: dict[Hashable, Any] = {}
    if (tally := dataset.weights_of(positions)) is not None and dataset.weights is not None:
        if dataset.weighted:
            weights["sample_weight"] = tally.weight / tally.rows
        if (dataset.weights.rows > 1).any():
            weights["counts"] = rows_column(dataset, tally.rows)

    parts = [pd.DataFrame(own), pd.DataFrame(weights)]
    if rows.features is not None:
        features = rows.features.iloc[positions].reset_index(drop=True)
        taken = {*own, *weights}
        names = [_free_name(name, taken, set(features.columns)) for name in features.columns]
        parts.insert(1, features.set_axis(pd.Index(names, tupleize_cols=False), axis=1))
    table = pd.concat([part for part in parts if part.shape[1]], axis=1)
    return table.set_axis(rows.index[positions])


def as_text(study: Study, table: pd.DataFrame, start: int, total: int) -> RowsPage:
    """Write such a table, which begins at `start` of `total` rows, with its index first."""
    classes, shown = study.dataset.classes, table.iloc[:, :MAX_COLUMNS]
    names = dict(zip(classes.labels, classes.names, strict=True))
    columns = [[_cell(key) for key in shown.index]]
    for position in (0, 1):
        labels = shown.iloc[:, position]
        sets = labels if study.task.has_label_sets else ([label] for label in labels)
        columns.append([", ".join(names[label] for label in each) for each in sets])
    headings = ["Index", "True", "Predicted", "Score", *map(str, shown.columns[3:])]
    columns += [list(map(_cell, shown.iloc[:, i].array)) for i in range(2, shown.shape[1])]
    if study.dataset.scores is None:
        del headings[3], columns[3]
    rows, left_out = list(map(list, zip(*columns, strict=True))), table.shape[1] - shown.shape[1]
    return RowsPage(
        columns=headings, rows=rows, start=start, total=total, columns_left_out=left_out
    )


def _cell(value: object) -> str:
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        digits = 6 if abs(float(value)) < 1e5 else 15  # a large float is often an identifier
        return "" if np.isnan(value) else f"{value:.{digits}g}"
    text = str(value)
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def _decode(values: Array, dataset: Dataset) -> Any:
    if values.ndim == 1:
        return dataset.classes.decode(values)
    labels = dataset.classes.labels
    sets = [tuple(labels[i] for i in np.flatnonzero(marks)) for marks in values]
    return pd.Series(sets, dtype=object)


def _deciding_scores(dataset: Dataset, threshold: float, positions: Integers) -> Floats:
    """Give each row's score; for multilabel, that of the label nearest to the threshold."""
    if dataset.scores is None:
        return np.full(len(positions), np.nan)
    values = dataset.scores.values[positions]
    if values.ndim == 1:
        return values
    cut = dataset.scores.natural_cut if np.isnan(threshold) else threshold
    # Beyond the scores, a threshold only blurs their distances by rounding.
    centre = np.clip(cut, float(dataset.scores.values.min()), float(dataset.scores.values.max()))
    with np.errstate(over="ignore"):
        nearest = np.abs(values.astype(np.float64) - centre).argmin(axis=1)
    return np.asarray(values[np.arange(len(values)), nearest])


def _free_name(name: Hashable, reserved: set[Hashable], others: set[Hashable]) -> Hashable:
    if name not in reserved:
        return name
    while name in reserved or name in others:
        name = f"{name}_feature"
    return name
