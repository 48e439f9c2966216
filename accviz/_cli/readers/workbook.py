"""Read an Excel workbook: the visible sheet that has the wanted columns."""

import re
import warnings
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

import pandas as pd

from accviz._cli.columns import FileTable, WantedColumns
from accviz._cli.messages import UsageError, require_package
from accviz._cli.readers import grid
from accviz._errors import listing, suggestion

_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s[^>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
# The version of the calculation engine that XlsxWriter states. It stores 0 for every formula.
_NEVER_CALCULATED = 124519


def read_workbook(content: IO[bytes], wanted: WantedColumns, flags: Namespace) -> FileTable:
    """Read the wanted columns, with each cell of the type that it has."""
    load = require_package("openpyxl", "Reading Excel", "excel").load_workbook
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions, which do not affect the cells' values.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(load(content, read_only=True, data_only=True)) as book:
            sheet = _choose_sheet(book, wanted, flags)
            rows = _rows(sheet, flags.skip_rows)
            head = list(islice(rows, grid.HEADER_SEARCH_ROWS))
            if not head:
                return FileTable(pd.DataFrame(), [])
            if flags.no_header:
                names = grid.numbered(max(len(cells) for _, cells in head))
                wanted.require(wanted.find_in(names), names)
            else:
                position, _ = grid.find_header([cells for _, cells in head], wanted)
                names, head = list(map(str, head[position][1])), head[position + 1 :]
                grid.check_header(names, wanted, position == 0, _other_sheets_hint(book, sheet))
            width = len(names)
            padded = ((n, cells + [""] * (width - len(cells))) for n, cells in chain(head, rows))
            frame = grid.read_body(names, padded, wanted)
            stores_zeros = getattr(book.calculation, "calcId", None) == _NEVER_CALCULATED
            if suspects := _possibly_uncalculated(frame, wanted.find_in(names), stores_zeros):
                with closing(load(content, read_only=True)) as formulas:
                    _refuse_uncalculated(sheet, formulas[sheet.title], suspects)
    return FileTable(frame, names)


def _choose_sheet(book: Any, wanted: WantedColumns, flags: Namespace) -> Any:
    """Return the sheet of `--sheet`, or else the visible one with the most wanted columns."""
    by_name = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in by_name.values():
        sheet.reset_dimensions()  # which some programs state wrongly
    if flags.sheet is not None:
        if flags.sheet not in by_name:
            cure = suggestion(flags.sheet, by_name)
            raise UsageError(f"--sheet is {flags.sheet!r}, which is not a sheet. {cure}")
        return by_name[flags.sheet]

    def n_found(sheet: Any) -> int:
        last = flags.skip_rows + grid.HEADER_SEARCH_ROWS
        return grid.find_header(list(sheet.iter_rows(max_row=last, values_only=True)), wanted)[1]

    visible = [sheet for sheet in by_name.values() if sheet.sheet_state == "visible"]
    counts = {sheet.title: 0 if flags.no_header else n_found(sheet) for sheet in visible or book}
    first, *others = (name for name in counts if counts[name] == max(counts.values()))
    # Do not guess: one may hold the training rows, on which a requirement would wrongly pass.
    if others and counts[first] >= len(wanted.required):
        raise UsageError(
            f"The sheets {listing([first, *others])} all have those columns. Name the one to "
            "evaluate with --sheet."
        )
    return by_name[first]


def _other_sheets_hint(book: Any, sheet: Any) -> str:
    others = [other.title for other in book.worksheets if other is not sheet]
    cure = f"That is the sheet {sheet.title!r}. For another, pass --sheet with {listing(others)}."
    return cure if others else ""


def _rows(sheet: Any, n_skipped: int) -> Iterator[grid.Row]:
    """Yield the rows that are not empty. A merged cell's value is in each row that it covers."""
    starting = _merged_ranges(sheet)
    covering: dict[int, tuple[int, object]] = {}  # by column: the last row, and the value
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else value for value in values]
        for column, last in starting.get(number, ()):
            covering[column] = last, cells[column] if column < len(cells) else ""
        if number > n_skipped and any(str(cell).strip() for cell in cells):
            for column, (last, value) in covering.items():
                if number <= last:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = value
            yield number, cells


def _merged_ranges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """Return, by its first row, the first column and the last row of each merged range."""
    bounds = require_package("openpyxl.utils", "Reading Excel", "excel").range_boundaries
    ranges = defaultdict(list)
    # openpyxl lists them only once it holds every cell of every sheet in memory.
    with sheet._get_source() as source:
        for reference in _MERGED_RANGE.findall(source.read()):
            left, top, _, bottom = bounds(reference.decode())
            ranges[top].append((left - 1, bottom))
    return ranges


def _possibly_uncalculated(
    frame: pd.DataFrame, positions: dict[str, list[int]], stores_zeros: bool
) -> dict[int, set[int]]:
    """Return, by column position, the rows whose cell may be a formula that was never calculated.

    Such a cell is empty, or 0 if the program that wrote the file `stores_zeros`.
    """
    suspects = {}
    for name, column in frame.items():
        rows = column.index if stores_zeros and (column == 0).all() else column.index[column == ""]
        if len(rows):
            suspects[positions[str(name)][0]] = set(rows)
    return suspects


def _refuse_uncalculated(values: Any, formulas: Any, suspects: dict[int, set[int]]) -> None:
    """Refuse a suspect cell that is a formula with no value. The sheet is open in both forms."""
    formulas.reset_dimensions()
    last = max(map(max, suspects.values()))
    pairs = zip(values.iter_rows(max_row=last), formulas.iter_rows(max_row=last), strict=False)
    for number, (stored, written) in enumerate(pairs, 1):
        for column, rows in suspects.items():
            if number not in rows or column >= len(written):
                continue
            # A formula that was calculated, and gave empty text, has the type of text.
            if written[column].data_type == "f" and stored[column].data_type == "n":
                raise UsageError(
                    f"Cell {written[column].coordinate} contains a formula with no stored value. "
                    "Open the workbook in Excel or LibreOffice, recalculate it and save it."
                )
