"""Write the user's rows as short text, for the table on the page."""

from __future__ import annotations

import numpy as np
import pandas as pd

from accviz._inputs.dataset import Dataset
from accviz._outputs.page.series import Json

# The page is for a look; report.selection has every column in full.
MOST_COLUMNS = 33
MOST_CHARACTERS = 200


def rows_as_text(table: pd.DataFrame, dataset: Dataset) -> Json:
    """Give the headings and the cells of a table from `rows_table`, its index first."""
    names = dict(zip(dataset.classes.labels, dataset.classes.names, strict=True))
    shown = table.iloc[:, :MOST_COLUMNS]
    columns = [[_cell(key) for key in shown.index]]
    for position in (0, 1):
        labels = shown.iloc[:, position]
        sets = labels if dataset.task == "multilabel" else ([label] for label in labels)
        columns.append([", ".join(names[label] for label in each) for each in sets])
    headings = ["Index", "True", "Predicted", "Score", *map(str, shown.columns[3:])]
    columns += [list(map(_cell, shown.iloc[:, i].array)) for i in range(2, shown.shape[1])]
    if dataset.scores is None:
        del headings[3], columns[3]
    return {
        "columns": headings,
        "rows": list(map(list, zip(*columns, strict=True))),
        "columnsLeftOut": table.shape[1] - shown.shape[1],
    }


def _cell(value: object) -> str:
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        digits = 6 if abs(float(value)) < 1e5 else 15  # a large float is often an identifier
        return "" if np.isnan(value) else f"{value:.{digits}g}"
    text = str(value)
    return text if len(text) <= MOST_CHARACTERS else text[: MOST_CHARACTERS - 1] + "…"
