"""Line the arguments up row by row: lengths, gaps and pandas indexes."""

from collections.abc import Iterable, Mapping, Sized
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
    (first, reference), *others = arguments.items()
    if not len(reference):
        raise InputError(first, "is empty.", "Pass at least one row.")
    for name, other in others:
        if len(other) != len(reference):
            raise InputError(
                first,
                (
                    f"has {counted(len(reference), 'row')} but ",
                    Argument(name),
                    f" has {len(other):,}.",
                ),
                "Rows pair by position, so pass the same rows in each.",
            )


def incomplete_rows(
    columns: Iterable[Labels | Numbers | Groups], missing: str, places: Array | None = None
) -> Mask | None:
    """Mark the rows with a gap, if the user has asked to drop them; refuse them otherwise.

    `places` says where the user had each row, if some have already been left out.
    """
    incomplete = None
    for column in columns:
        gaps = column.missing()
        if not gaps.any():
            continue
        if missing == "raise":
            is_text = isinstance(column, Labels) and any(isinstance(v, str) for v in column.values)
            first = gaps.argmax() if places is None else places[gaps].min()
            raise missing_values(column.argument, int(gaps.sum()), int(first), is_text)
        incomplete = gaps if incomplete is None else incomplete | gaps
    if incomplete is not None and incomplete.all():
        raise nothing_left()
    return incomplete


def rows_in(marked: Mask, counts: Array | None) -> int:
    """Count the rows that the marked ones stand for. One with no usable count stands for itself."""
    if counts is None:
        return int(marked.sum())
    return int(np.where(counts[marked] >= 0, counts[marked], 1).sum(dtype=np.float64))


def missing_values(
    argument: str, n_rows: int, first: int | None = None, is_text: bool = False
) -> InputError:
    """Explain that an argument has gaps."""
    where: Phrase = ""
    if first is not None:
        where = InPython(
            f", first at position {first:,}", f", first in row {first + 1:,} of the data"
        )
    cause = f"is missing or blank in {counted(n_rows, 'row')}", where, "."
    misread = InPython(
        'If a class is called "None" or "NA", pandas.read_csv took it for a gap: read the file '
        "with keep_default_na=False."
    )
    drop = Keyword("missing", "drop")
    cure: Phrase = "Fill the gaps, or pass ", drop, " to leave those rows out."
    if argument == "y_pred":
        stand_in = '"no answer"' if is_text else "-1"
        fill = (
            f"Fill each gap with a label that is no class, such as {stand_in}, and list the real "
            "ones in ",
            Keyword("classes"),
            ". Of two, list the positive one last.",
        )
        # The compare command would read whole numbers with a -1 among them as scores.
        cure = Sentences(
            "Where the model gave no answer, that is an error, and leaving the row out would "
            "flatter it.",
            fill if is_text else InPython(fill, otherwise=OnCommandLine(fill, "report")),
            OnCommandLine(("To compare only the other rows, pass ", drop, "."), "compare"),
        )
    return InputError(argument, cause, misread if is_text else "", cure)


def nothing_left() -> InputError:
    """Explain that dropping the incomplete rows leaves none."""
    return InputError(
        None,
        ("Every row has a missing value, so ", Keyword("missing", "drop"), " leaves none."),
        "Fill them.",
    )


def pandas_indexes(arguments: Mapping[str, object]) -> dict[str, pd.Index]:
    """Collect the index of each argument that has one."""
    return {
        name: value.index
        for name, value in arguments.items()
        if isinstance(value, pd.Series | pd.DataFrame)
    }


def misaligned_pair(indexes: Mapping[str, pd.Index]) -> tuple[str, str] | None:
    """Name two arguments whose indexes suggest that their rows do not pair by position."""
    for (name, index), (other_name, other) in combinations(indexes.items(), 2):
        if indexes_disagree(index, other):
            return name, other_name
    return None


def indexes_disagree(index: pd.Index, other: pd.Index) -> bool:
    """Tell whether two indexes are one in two orders, or differ and both mean something."""
    if index.equals(other) or (_is_plain(index) and _is_plain(other)):
        return False
    if _is_plain(index) or _is_plain(other):
        named = other if _is_plain(index) else index
        return named.dtype.kind in "iu" and _is_plain(named.sort_values())
    # To pandas, the same values in a nullable type are another index.
    return index.dtype == other.dtype or not index.astype(object).equals(other.astype(object))


def user_index(indexes: Mapping[str, pd.Index], n_rows: int) -> pd.Index:
    """Choose the index that names the rows: the first that is more than 0…n-1."""
    named = (index for index in indexes.values() if not _is_plain(index))
    return next(named, pd.RangeIndex(n_rows)).copy(deep=True)


def _is_plain(index: pd.Index) -> bool:
    if isinstance(index, pd.RangeIndex):
        return index.equals(pd.RangeIndex(len(index)))
    is_whole = index.dtype.kind in "iu" and not index.hasnans
    return is_whole and np.array_equal(index, np.arange(len(index)))
