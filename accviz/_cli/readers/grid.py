"""Find the table in a grid of cells, as a CSV file or a sheet has: its header, and its rows."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from accviz._cli.cells.number_formats import is_number
from accviz._cli.columns import WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.other_rows import without_other_rows

# The row's number in the file, and its cells. An empty cell is "".
Row: TypeAlias = tuple[int, list[Any]]

# The header is looked for in so many rows. `--skip-rows` reaches one that is further down.
HEADER_WITHIN = 100
# A row of totals says so in one of its first cells.
LEADING_COLUMNS = 2


def names_in(cells: Sequence[object]) -> list[str]:
    """Read a row as the names of columns."""
    return [str(cell) for cell in cells]


def numbered(width: int) -> list[str]:
    """Name the columns of a file that has no header."""
    return [str(position + 1) for position in range(width)]


def find_header(rows: Sequence[Sequence[object]], wanted: WantedColumns) -> tuple[int, int]:
    """Return the first row that has the most wanted columns, and how many it has.

    Where no row has any, the widest is the likeliest, and serves to list the names.
    """
    best, most = 0, 0
    for position, cells in enumerate(rows):
        if (n_found := len(wanted.among(names_in(cells)))) > most:
            best, most = position, n_found
        if most == len(wanted.flag_of):
            break
    if rows and not most:
        best = int(np.argmax([sum(cell != "" for cell in cells) for cells in rows]))
    return best, most


def check_header(
    names: Sequence[str], wanted: WantedColumns, is_first: bool, cure: str = ""
) -> None:
    """Refuse a header that lacks a column, or that may as well be a row of data."""
    found, positions = wanted.among(names), numbered(len(names))
    are_positions = all(column in positions for column in wanted.required)
    if are_positions and (len(found) < len(wanted.required) or not is_first or _is_data(names)):
        raise UsageError(
            "It seems to have no header. Pass --no-header, which names the columns 1, 2 and so "
            "on. If its header is of numbers, add --skip-rows to pass over that."
        )
    if not found and any(map(is_number, names)):
        cure += " If it has no header, pass --no-header, which names the columns 1, 2 and so on."
    elif not found:
        cure += f" If the header is below the first {HEADER_WITHIN} rows, pass --skip-rows."
    wanted.require(found, names, cure.strip())


def _is_data(names: Sequence[str]) -> bool:
    return all(is_number(name) or not name for name in names)


def under_header(names: Sequence[str], rows: Iterator[Row], wanted: WantedColumns) -> pd.DataFrame:
    """Keep the wanted columns of rows that are as wide as the header, indexed by their numbers."""
    if (first := next(rows, None)) is None:
        return pd.DataFrame()
    found = wanted.among(names)
    leading = [place for place, name in enumerate(names) if name or first[1][place] != ""]
    leading = leading[:LEADING_COLUMNS]
    places = sorted({*leading, *chain.from_iterable(found.values())})
    # With one place, itemgetter would give no tuple.
    pick, numbers, kept = itemgetter(*places, places[0]), array("q"), list[Any]()
    for number, cells in chain([first], rows):
        numbers.append(number)
        kept += pick(cells)
    values = np.array(kept, object).reshape(len(numbers), -1)[:, :-1]
    grid = pd.DataFrame(values, np.array(numbers), places, object)
    grid = _without_repeated_headers(grid, names)
    frame = pd.DataFrame(
        {
            column: wanted.only_copy(column, [grid[place] for place in own])
            for column, own in found.items()
        },
        dtype=object,
    )
    return without_other_rows(frame, wanted, grid[leading], first[1])


def _without_repeated_headers(grid: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Join up files that were put end to end. Separate tables may be of different models."""
    named = [place for place, name in enumerate(names) if name and place in grid]
    texts = [names[place] for place in named]
    has_name = grid[named[0]].isin([*filter(None, names), f"\ufeff{names[0]}"])
    repeats = grid.loc[has_name, named].replace("^\ufeff", "", regex=True)
    # Where a name is also a value, as 0 or "a" can be, it shows in other rows too.
    if repeats.empty or not repeats.isin(names).all(axis=None) or any(map(is_number, texts)):
        return grid
    if not (repeats.nunique(axis=1) == len(set(texts))).all():
        return grid
    for number, cells in repeats.iterrows():
        position = grid.index.get_indexer(pd.Index([number]))[0]
        before = grid.iloc[position - 1]
        follows_on = before.name == grid.index[position] - 1 and (before != "").sum() > 1
        if cells.tolist() != texts or (position and not follows_on):
            raise UsageError(
                f"Row {number} is the header of a second table. Save each table as a file of its "
                "own, or put all the rows under one header."
            )
    return grid[~has_name]
