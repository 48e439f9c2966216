"""Drop the rows of a table that hold no data: a row of units, totals, and notes under it."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from accviz._arrays import Mask
from accviz._cli.cells.number_formats import is_number, loosely_as_numbers
from accviz._cli.columns import LABEL_FLAGS, Column, WantedColumns
from accviz._cli.messages import warn
from accviz._text.wording import in_words

# Beside other words, "Total" must have its capital, since "total junk" could be a review.
_TOTAL = re.compile(r"(?i:(sub-?|grand )?totals?):?|.{1,60}\s(Subtotal|Total):?|Total\s.{1,20}")
# At the foot of a table that has labels, these words also mark a row of totals.
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|(?i:sum|mean|average|avg|median|min|max|count|all|overall"
    r"|summe|gesamt\w*|totaal|totale|somme|suma|razem|итого|合计|总计|合計|합계):?"
)
_NOTE = re.compile(r"\s*[^\w\s].*|.*\S\s+\S.*", re.DOTALL)  # as "(400 rows)" or "Source: CRM"
# Only this many of the last rows are looked at for totals and notes.
MAX_FOOTERS = 20
# A stored total may have been rounded, or be the sum of numbers that were.
SUM_TOLERANCE = 0.005


def drop_non_data_rows(
    frame: pd.DataFrame,
    wanted: WantedColumns,
    leading: pd.DataFrame | None = None,
    first_row: Sequence[object] = (),
) -> pd.DataFrame:
    """Return `frame` without its rows of units, totals and notes, and warn of any.

    A CSV file or a sheet also passes its `leading` columns, where a word such as "Total" would be,
    and every cell of its `first_row`, which may hold units.
    """
    if frame.empty:
        return frame
    label_columns = [name for name in frame.columns if wanted.flag_of[name] in LABEL_FLAGS]
    labels = _as_text(frame[label_columns[0]]) if label_columns else None
    leading = frame.iloc[:, :0] if leading is None else leading
    total_words = _TOTAL if labels is None else _SUMMARY
    left_out: dict[str, list[int]] = {"units": [], "totals": [], "notes": []}

    def lacks_real_label(position: int) -> bool:
        """Tell whether a row's label is empty or unique, and its prediction is not a class."""
        if labels is None:
            return True
        answer = str(frame[label_columns[-1]].iloc[position])
        if (
            len(label_columns) > 1
            and answer
            and not is_number(answer)
            and (labels == answer).sum() > 1
        ):
            return False
        return bool(labels.iloc[position] == "" or (labels == labels.iloc[position]).sum() == 1)

    if len(frame) > 2 and _are_units(first_row, frame.iloc[:2]) and lacks_real_label(0):
        left_out["units"].append(0)
    for position in range(len(frame) - 1, max(len(frame) - 1 - MAX_FOOTERS, 1), -1):
        if not lacks_real_label(position):
            break
        so_far = slice(position + 1)
        if _is_note(leading.iloc[position], frame.iloc[position]):
            left_out["notes"].append(position)
        elif _is_called(leading.iloc[so_far], total_words) or _are_sums(frame.iloc[so_far], labels):
            left_out["totals"].append(position)
        else:
            break
    if labels is not None and not leading.empty:
        left_out["totals"] += _subtotals(leading, labels)
    is_data = np.ones(len(frame), bool)
    for kind, positions in left_out.items():
        numbers = [str(number) for number in frame.index[sorted(set(positions))]]
        if len(numbers) == 1:
            warn(f"Row {numbers[0]} contains {kind}, and is left out.")
        elif numbers:
            warn(f"Rows {in_words(numbers)} contain {kind}, and are left out.")
        is_data[positions] = False
    return frame if is_data.all() else frame[is_data]


def _as_text(column: Column) -> Column:
    """Return a column as text, with "" for a missing value."""
    if pd.api.types.infer_dtype(column, skipna=False) == "string":
        return column
    return column.astype(str).astype(object).mask(column.isna(), "")


def _are_units(first_row: Sequence[object], top: pd.DataFrame) -> bool:
    """Tell whether the first row holds units, such as "-, $, kg", and not incomplete data.

    `top` is the first two rows of the wanted columns.
    """
    filled = [cell for cell in first_row if cell != ""]
    if not filled or not all(isinstance(cell, str) and not is_number(cell) for cell in filled):
        return False
    pairs = list(zip(*top.to_numpy(), strict=True))
    if all(unit == "" for unit, _ in pairs):
        return not any(re.search(r"\d{3}", str(cell)) for cell in filled)  # as an id or a date has
    return any(is_number(str(value)) and unit not in ("", "NA") for unit, value in pairs)


def _is_note(leading: Column, cells: Column) -> bool:
    """Tell whether only a row's first cell is filled, with several words or a leading symbol."""
    first, *others = [str(cell) for cell in leading] or [""]
    filled = [str(cell) for cell in cells if str(cell)]
    is_only_cell = not any(others) and filled in ([], [first])
    return is_only_cell and bool(_NOTE.fullmatch(first)) and not is_number(first)


def _is_called(leading: pd.DataFrame, names: re.Pattern[str]) -> bool:
    """Tell whether the last row has a cell that matches `names`, and that no other row has."""
    return any(
        names.fullmatch(str(column.iloc[-1]).strip()) and (column == column.iloc[-1]).sum() == 1
        for _, column in leading.items()
    )


def _are_sums(frame: pd.DataFrame, labels: Column | None) -> bool:
    """Tell whether the last row holds the sum of some column, as `df.sum()` would write."""
    if labels is not None and labels.nunique() >= len(frame) - 1:
        return False  # every label is unique, and class 3 is no sum of 0, 1 and 2
    if labels is None and len(frame) <= MAX_FOOTERS:
        return False
    for column in (frame[name] for name in frame.columns):
        if is_number(str(column.iloc[-1])):
            *above, last = loosely_as_numbers(column)
            is_sum = np.isclose(np.nansum(above), last, rtol=SUM_TOLERANCE, atol=0)
            if is_sum and last > 2 * np.nanmax(above, initial=0):
                return True
    return False


def _subtotals(leading: pd.DataFrame, labels: Column) -> list[int]:
    """Return the positions of rows such as "North Total", anywhere in the table.

    Their label must be empty, or be the sum of the labels since the previous subtotal.
    """
    codes, distinct = pd.factorize(labels)
    counts = np.bincount(codes)
    is_rare = (np.asarray(distinct) == "") | (counts <= MAX_FOOTERS) & (counts < counts.max())

    def says_total(rows: pd.DataFrame) -> Mask:
        matches = [any(map(_TOTAL.fullmatch, map(str, row))) for row in rows.to_numpy()]
        return np.array(matches, bool)

    rare = np.flatnonzero(is_rare[codes])
    candidates = rare[says_total(leading.iloc[rare])]
    totals = [int(position) for position in candidates if labels.iloc[position] == ""]
    if not any(map(is_number, labels.iloc[candidates])):
        return totals
    # The labels were summed too. A sum of 0 or 1 looks like any label, so the sums are believed
    # only if one of them is a value that no other row has.
    numbers, start, sums = np.nan_to_num(loosely_as_numbers(labels)), 0, []
    for position in np.flatnonzero(says_total(leading)).tolist():
        if position > start and numbers[position] == numbers[start:position].sum():
            sums.append(position)
            start = position + 1
    return totals + sums * bool(set(labels.iloc[sums]) - set(labels.drop(labels.index[sums])))
