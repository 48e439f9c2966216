"""Find the columns that `by` names or holds, and which of them are crossed with each other."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from accviz._data.dataset import Rows
from accviz._errors import InputError, suggestion
from accviz._inputs.columns.features import is_column, join_columns, table_of_columns
from accviz._text.phrases import InPython, Keyword

MAX_COLUMNS = 10

# For each column of subgroups, the positions of its parts in a table. Several parts are crossed.
PartPositions: TypeAlias = list[list[int]]


@dataclass(frozen=True)
class ByTable:
    """The columns of `by`, each held once, however many crossed columns it is a part of."""

    table: Any
    positions: PartPositions


def check_width(n_columns: int) -> None:
    """Refuse more columns than a page can show."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            "by",
            f"has {n_columns:,} columns, and the limit is {MAX_COLUMNS}.",
            "Pass fewer.",
            ("To search many columns for weak segments, pass them as ", Keyword("features"), "."),
        )


def has_inner_list(by: object) -> bool:
    """Tell whether `by` has a list inside it. Only a list crosses, since a tuple may be a name."""
    return isinstance(by, list | tuple) and any(isinstance(entry, list) for entry in by)


def parts_of(entry: object) -> list[Any]:
    """Return what one entry of `by` crosses, or a list of just that entry."""
    return entry if isinstance(entry, list) else [entry]


def distinct_parts(entries: Iterable[Sequence[Hashable]]) -> tuple[list[Any], PartPositions]:
    """Return each name once, and the positions of each entry's names among those."""
    distinct = dict.fromkeys(tuple(dict.fromkeys(entry)) for entry in entries)
    names = list(dict.fromkeys(name for entry in distinct for name in entry))
    return names, [[names.index(name) for name in entry] for entry in distinct]


def is_list_of_rows(by: object, n_rows: int) -> bool:
    """Tell whether `by` has several values for each row, which look like names to cross."""
    return isinstance(by, list | tuple) and len(by) == n_rows and all(map(is_list_like, by))


def joined_columns(by: Any, n_rows: int) -> Any:
    """Join a list of columns into a table, or into a `ByTable` if some of them are crossed.

    Anything else, such as names or a list of rows, is returned unchanged.
    """
    by = table_of_columns(by, n_rows, "by")
    if is_list_of_rows(by, n_rows) or not has_inner_list(by):
        return by
    entries = [parts_of(entry) if _are_columns(entry, n_rows) else [entry] for entry in by]
    columns = [column for entry in entries for column in entry]
    if not _are_columns(columns, n_rows):
        parts = (part for entry in by for part in parts_of(entry))
        if any(is_column(part, n_rows) and hasattr(part, "shape") for part in parts):
            cure = "Pass only names, or only columns that have a value for each row."
            raise InputError("by", "mixes columns with other values, such as names.", cure)
        return by
    table = join_columns(columns, n_rows, "by")
    if table.shape[1] != len(columns):
        raise InputError(
            "by",
            "has a whole table among the columns to cross.",
            InPython("Pass each column on its own, as in by=[[frame['race'], frame['sex']]]."),
        )
    # A column that is given twice is kept once, or its second copy would be renamed.
    firsts = (_first_copy(table, position) for position in range(len(columns)))
    kept, positions = distinct_parts([[next(firsts) for _ in entry] for entry in entries])
    return ByTable(table.iloc[:, kept], positions)


def named_features(by: object, rows: Rows) -> ByTable | None:
    """Return the features that `by` names, or None if it holds values itself."""
    available: list[Any] = [] if rows.features is None else list(rows.features.columns)
    if isinstance(by, str | int | np.integer) or (isinstance(by, tuple) and by in available):
        entries = [[by]]
    elif isinstance(by, list | tuple) and _may_be_names(by, rows.given_length):
        entries = list(map(parts_of, by))
    else:
        return None
    names, positions = distinct_parts(entries)
    if rows.features is None:
        if not all(isinstance(name, str) for name in names):
            return None
        raise InputError(
            "by",
            f"is {by!r}, but there are no features in which to look up that name.",
            ("Pass the column itself, or a table as ", Keyword("features"), "."),
        )
    for name in names:
        if name not in available:
            cause = f"names {name!r}, which is not a column of features."
            raise InputError(
                "by", cause, suggestion(name, available), InPython(crossing_hint(name))
            )
    return ByTable(rows.features.iloc[:, [available.index(name) for name in names]], positions)


def crossing_hint(unknown_name: object) -> str:
    """Return advice where a name that is no column looks like an attempt to cross columns."""
    parts = unknown_name.split("+") if isinstance(unknown_name, str) else unknown_name
    if not isinstance(parts, list | tuple) or len(parts) < 2 or "" in parts:
        return ""
    return f"To cross columns, pass a list inside the list, as in by={[list(parts)]!r}."


def _may_be_names(by: Sequence[Any], n_rows: int) -> bool:
    """Tell whether a list has the shape of names, and not that of a value or a row for each row."""
    if not 0 < len(by) <= MAX_COLUMNS or is_list_of_rows(by, n_rows):
        return False
    if len(by) == n_rows and not has_inner_list(by):
        return False
    return all(
        0 < len(parts) <= MAX_COLUMNS and all(isinstance(name, Hashable) for name in parts)
        for parts in map(parts_of, by)
    )


def _are_columns(entry: object, n_rows: int) -> bool:
    return isinstance(entry, list) and bool(entry) and all(is_column(x, n_rows) for x in entry)


def _first_copy(table: pd.DataFrame, position: int) -> int:
    """Return the position of the first column with the same name and values as this one."""
    column = table.iloc[:, position]
    same_name = (i for i in range(position) if table.columns[i] == column.name)
    return next((i for i in same_name if table.iloc[:, i].equals(column)), position)
