"""Decide which rows a comparison may drop because a model has no prediction for them.

A row that one model lacks is dropped for all. If that were allowed freely, a model could win or
pass a gate by leaving its hard rows empty.
"""

from argparse import Namespace

import numpy as np
import pandas as pd

from accviz._arrays import Floats, Integers, Mask
from accviz._cli.cells.names import as_label, is_nested
from accviz._cli.messages import UsageError
from accviz._inputs.containers import is_missing
from accviz._text.wording import counted

# A model may lack this many rows that another model has. That is less than the four or so errors
# that every interval of a gate leaves room for. A percentage would not be safe: in a large file, a
# tenth of a percent of the rows can decide the winner, or be all of a rare class.
MOST_MISSING_ROWS = 3
# Nor may they be more than this fraction of any class, which is half of a loss that gets a warning.
MOST_MISSING_OF_A_CLASS = 0.05


def rows_to_drop(frame: pd.DataFrame, flags: Namespace) -> Mask:
    """Mark the rows that any model lacks. Raise an error if dropping them could favour a model."""
    missing = {
        name: _has_missing_value(frame[list(columns)])
        for name, columns in flags.columns_of_model.items()
    }
    truth, by_model = frame[flags.true], list(missing.values())
    is_evaluated = ~(np.all(by_model, axis=0) | _has_missing_value(truth.to_frame()))
    if flags.ignore and not is_nested(truth):
        is_evaluated &= ~truth.isin([*flags.ignore, *map(as_label, flags.ignore)]).to_numpy(bool)
    for name, is_empty in missing.items():
        is_lacked = is_empty[is_evaluated]
        if is_lacked.any() and not _is_negligible(is_lacked, frame[is_evaluated], flags):
            raise UsageError(
                f"--model {name!r} has no prediction for {counted(is_lacked.sum(), 'row')} that "
                "another model predicts. Dropping such rows could hide its errors, so --missing "
                "drop does not apply. Fill the empty cells with the label or score that would be "
                "used when the model gives none."
            )
    return np.asarray(np.any(by_model, axis=0))


def _is_negligible(is_lacked: Mask, frame: pd.DataFrame, flags: Namespace) -> bool:
    """Return whether the marked rows are too few to matter, in all and in each class."""
    if is_lacked.sum() > MOST_MISSING_ROWS:
        return False
    classes = pd.factorize(frame[flags.true].astype(str))[0]
    sizes = _row_sizes(frame, flags, classes)
    lacked = np.bincount(classes, sizes * is_lacked)
    return bool(
        lacked.sum() <= MOST_MISSING_ROWS
        and (lacked <= MOST_MISSING_OF_A_CLASS * np.bincount(classes)).all()
    )


def _row_sizes(frame: pd.DataFrame, flags: Namespace, classes: Integers) -> Floats:
    """Count a row as several if its weight or price is several times the mean of its class."""
    prices = (flags.goal or {}).get("cost", {}).values()
    sizes = np.ones(len(frame))
    for name in {name for name in (flags.weight, *prices) if isinstance(name, str)}:
        values = pd.to_numeric(frame[name], errors="coerce").astype(float).abs()
        relative = values / values.groupby(classes).transform("mean")
        sizes *= np.fmax(relative.round(9).to_numpy(), 1)  # equal weights must give exactly 1
    return sizes


def _has_missing_value(table: pd.DataFrame) -> Mask:
    """Mark the rows with an empty cell, or with a missing value in a cell's list or mapping."""

    def is_incomplete(cell: object) -> bool:
        if isinstance(cell, list | dict):
            return any(map(is_incomplete, cell.values() if isinstance(cell, dict) else cell))
        return is_missing(cell)

    columns = (column for _, column in table.items())
    marks = [c.map(is_incomplete) if is_nested(c) else c.isna() for c in columns]
    return np.asarray(np.any(marks, axis=0), bool)
