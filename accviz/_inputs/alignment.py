"""Check that the arguments pair up row by row: lengths, missing values and pandas indexes."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import combinations

import numpy as np
import pandas as pd

from accviz._arrays import Array, Mask
from accviz._errors import InputError
from accviz._inputs.columns.groups import Groups
from accviz._inputs.labels.codes import Labels
from accviz._inputs.numeric import Numbers
from accviz._text.phrases import Argument, InPython, Keyword, OnCommandLine, Phrase, Sentences
from accviz._text.wording import counted

MISSING_CHOICES = ("raise", "drop")


def check_lengths(arguments: Mapping[str, Sized]) -> None:
    """Require as many rows in each argument as in the first, and at least one."""
    (first_name, reference), *others = arguments.items()
    if not len(reference):
        raise InputError(first_name, "is empty.", "Pass at least one row.")
    for name, other in others:
        if len(other) != len(reference):
            n_rows = counted(len(reference), "row")
            raise InputError(
                first_name,
                (f"has {n_rows} but ", Argument(name), f" has {len(other):,}."),
                "Rows are paired by position, so pass the same rows in each.",
            )


def incomplete_rows(
    columns: Sequence[Labels | Numbers | Groups], missing: str, places: Array | None = None
) -> Mask:
    """Return a mask of the rows with a missing value in any column.

    With `missing="raise"`, such a row is an error instead. If some rows are already left out,
    `places` holds each remaining row's position in the user's input, for the error message.
    """
    incomplete = np.zeros(len(columns[0]), bool)
    for column in columns:
        gaps = column.missing()
        if not gaps.any():
            continue
        if missing == "raise":
            is_text = isinstance(column, Labels) and any(isinstance(v, str) for v in column.values)
            first = gaps.argmax() if places is None else places[gaps].min()
            raise missing_values(column.argument, int(gaps.sum()), int(first), is_text)
        incomplete |= gaps
    if incomplete.all():
        raise all_rows_missing_error()
    return incomplete


def count_rows_in(mask: Mask, counts: Array | None) -> int:
    """Return how many rows the masked ones stand for, given each one's count.

    A row whose count is negative or missing counts once.
    """
    if counts is None:
        return int(np.count_nonzero(mask))
    return int(np.where(counts[mask] >= 0, counts[mask], 1).sum(dtype=np.float64))


def missing_values(
    argument: str, n_rows: int, first: int | None = None, is_text: bool = False
) -> InputError:
    """Return the error for an argument that is missing in `n_rows` rows.

    `first` is the position of the first such row, if known. `is_text` says that the argument holds
    text labels, for which the advice differs.
    """
    where: Phrase = ""
    if first is not None:
        where = InPython(
            f", first at position {first:,}", f", first in row {first + 1:,} of the data"
        )
    cause = f"is missing or blank in {counted(n_rows, 'row')}", where, "."
    read_csv_hint = InPython(
        'If a class is called "None" or "NA", pandas.read_csv read it as a missing value: read '
        "the file with keep_default_na=False."
    )
    drop = Keyword("missing", "drop")
    cure: Phrase = "Fill in the missing values, or pass ", drop, " to leave those rows out."
    if argument == "y_pred":
        stand_in = '"no answer"' if is_text else "-1"
        fill = (
            f"Replace each missing value with a label that is not a class, such as {stand_in}, "
            "and list the real classes in ",
            Keyword("classes"),
            ". If there are two, list the positive one last.",
        )
        # The compare command would read whole numbers with a -1 among them as scores.
        cure = Sentences(
            "A missing prediction is an error of the model, so leaving its row out would make the "
            "metrics optimistic.",
            fill if is_text else InPython(fill, otherwise=OnCommandLine(fill, "report")),
            OnCommandLine(("To compare only the other rows, pass ", drop, "."), "compare"),
        )
    return InputError(argument, cause, read_csv_hint if is_text else "", cure)


def all_rows_missing_error() -> InputError:
    """Return the error for when dropping the incomplete rows leaves none."""
    return InputError(
        None,
        ("Every row has a missing value, so ", Keyword("missing", "drop"), " leaves none."),
        "Fill in the missing values.",
    )


def misaligned_pair(indexes: Mapping[str, pd.Index]) -> tuple[str, str] | None:
    """Return the names of the first two arguments whose indexes disagree, or None."""
    for (name, index), (other_name, other) in combinations(indexes.items(), 2):
        if indexes_disagree(index, other):
            return name, other_name
    return None


def indexes_disagree(index: pd.Index, other: pd.Index) -> bool:
    """Tell whether two indexes suggest that their rows do not pair by position.

    The default index, 0 to n - 1, disagrees only with a shuffled copy of itself. Any other two
    indexes disagree unless they hold the same values in the same order.
    """
    if index.equals(other):
        return False
    named = [axis for axis in (index, other) if not _is_default(axis)]
    if len(named) < 2:
        return any(axis.dtype.kind in "iu" and _is_default(axis.sort_values()) for axis in named)
    # To pandas, the same values in a nullable type are another index.
    return index.dtype == other.dtype or not index.astype(object).equals(other.astype(object))


def user_index(indexes: Iterable[pd.Index], n_rows: int) -> pd.Index:
    """Return a copy of the first index that is not the default, or else 0 to `n_rows` - 1."""
    named = (index for index in indexes if not _is_default(index))
    return next(named, pd.RangeIndex(n_rows)).copy(deep=True)


def _is_default(index: pd.Index) -> bool:
    """Tell whether an index is 0 to n - 1, in that order."""
    if isinstance(index, pd.RangeIndex):
        return index.equals(pd.RangeIndex(len(index)))
    is_integer = index.dtype.kind in "iu" and not index.hasnans
    return is_integer and np.array_equal(index, np.arange(len(index)))
