"""Find the header and the rows of a table in a grid of cells, from a CSV file or a sheet."""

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
from accviz._cli.non_data_rows import drop_non_data_rows

# The row's number in the file, and its cells. An empty cell is "".
Row: TypeAlias = tuple[int, list[Any]]

# The header is looked for in this many rows. `--skip-rows` reaches one that is further down.
HEADER_SEARCH_ROWS = 100
# A row of totals says so in one of its first cells.
LEADING_COLUMNS = 2


def numbered(width: int) -> list[str]:
    """Return "1", "2" and so on: the column names of a file that has no header."""
    return [str(position + 1) for position in range(width)]


def find_header(rows: Sequence[Sequence[object]], wanted: WantedColumns) -> tuple[int, int]:
    """Return the position of the first row with the most wanted columns, and how many it has.

    If no row has any, the fullest row is the likeliest header, and an error can list its names.
    """
    best, most = 0, 0
    for position, cells in enumerate(rows):
        if (n_found := len(wanted.find_in(list(map(str, cells))))) > most:
            best, most = position, n_found
        if most == len(wanted.flag_of):
            break
    if rows and not most:
        best = int(np.argmax([sum(cell != "" for cell in cells) for cells in rows]))
    return best, most


def check_header(
    names: Sequence[str], wanted: WantedColumns, is_first: bool, cure: str = ""
) -> None:
    """Refuse a header that lacks a required column, or that may be a row of data.

    `is_first` says that no row is above it. `cure` is added to the error for a missing column.
    """
    matches, positions = wanted.find_in(names), numbered(len(names))
    are_positions = all(column in positions for column in wanted.required)
    is_data = not is_first or all(is_number(name) or not name for name in names)
    if are_positions and (len(matches) < len(wanted.required) or is_data):
        raise UsageError(
            "It seems to have no header. Pass --no-header, which names the columns 1, 2 and so "
            "on. If its header consists of numbers, also pass --skip-rows to skip it."
        )
    if not matches and any(map(is_number, names)):
        cure += " If it has no header, pass --no-header, which names the columns 1, 2 and so on."
    elif not matches:
        cure += f" If the header is below the first {HEADER_SEARCH_ROWS} rows, pass --skip-rows."
    wanted.require(matches, names, cure.strip())


def read_body(names: Sequence[str], rows: Iterator[Row], wanted: WantedColumns) -> pd.DataFrame:
    """Return the wanted columns of the rows under the header, indexed by their row numbers.

    Every row must be at least as wide as `names`.
    """
    if (first := next(rows, None)) is None:
        return pd.DataFrame()
    matches = wanted.find_in(names)
    leading = [position for position, name in enumerate(names) if name or first[1][position] != ""]
    leading = leading[:LEADING_COLUMNS]
    positions = sorted({*leading, *chain.from_iterable(matches.values())})
    # One position is repeated, and dropped again below, so that itemgetter always returns a tuple.
    pick, numbers, kept = itemgetter(*positions, positions[0]), array("q"), list[Any]()
    for number, cells in chain([first], rows):
        numbers.append(number)
        kept += pick(cells)
    values = np.array(kept, object).reshape(len(numbers), -1)[:, :-1]
    grid = pd.DataFrame(values, np.array(numbers), positions, object)
    grid = _without_repeated_headers(grid, names)
    columns = {
        name: wanted.single_copy(name, [grid[position] for position in copies])
        for name, copies in matches.items()
    }
    return drop_non_data_rows(pd.DataFrame(columns, dtype=object), wanted, grid[leading], first[1])


def _without_repeated_headers(grid: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Drop the repeated headers of files that were concatenated.

    A header that starts a separate table is refused, since that may be of a different model.
    """
    named = [column for column, name in enumerate(names) if name and column in grid]
    texts = [names[column] for column in named]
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
