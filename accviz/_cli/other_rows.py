"""Leave out the rows of a table that are no cases: units, totals and notes under it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from accviz._arrays import Mask
from accviz._cli.cells.number_formats import is_number, loosely_as_numbers
from accviz._cli.columns import OF_LABELS, Column, WantedColumns
from accviz._text.wording import in_words

# Beside other words it needs its capital, since "total junk" is a review.
_TOTAL = re.compile(r"(?i:(sub-?|grand )?totals?):?|.{1,60}\s(Subtotal|Total):?|Total\s.{1,20}")
# At the foot of a table that has labels, these mean as much.
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|(?i:sum|mean|average|avg|median|min|max|count|all|overall"
    r"|summe|gesamt\w*|totaal|totale|somme|suma|razem|итого|合计|总计|合計|합계):?"
)
_NOTE = re.compile(r"\s*[^\w\s].*|.*\S\s+\S.*", re.DOTALL)  # as "(400 rows)" or "Source: CRM"
# Only so many of the last rows are looked at for totals and notes.
MOST_FOOTERS = 20
# A stored total may have been rounded, or be the sum of numbers that were.
SUM_TOLERANCE = 0.005


def without_other_rows(
    frame: pd.DataFrame,
    wanted: WantedColumns,
    leading: pd.DataFrame | None = None,
    first_row: Sequence[object] = (),
) -> pd.DataFrame:
    """Drop those rows, and say so.

    A grid also gives its `leading` columns, where such rows say what they are, and all of the
    cells of its `first_row`.
    """
    if frame.empty:
        return frame
    of_labels = [name for name in frame.columns if wanted.flag_of[name] in OF_LABELS]
    labels = _as_text(frame[of_labels[0]]) if of_labels else None
    leading = frame.iloc[:, :0] if leading is None else leading
    left_out: dict[str, list[int]] = {"units": [], "totals": [], "notes": []}

    def is_alone(position: int) -> bool:
        """Tell whether the row has no label, or one of its own and no class's name as answer."""
        if labels is None:
            return True
        answer = str(frame[of_labels[-1]].iloc[position])
        if len(of_labels) > 1 and answer and not is_number(answer) and (labels == answer).sum() > 1:
            return False
        return bool(labels.iloc[position] == "" or (labels == labels.iloc[position]).sum() == 1)

    if len(frame) > 2 and _are_units(first_row, frame.iloc[:2]) and is_alone(0):
        left_out["units"].append(0)
    for position in range(len(frame) - 1, max(len(frame) - 1 - MOST_FOOTERS, 1), -1):
        if not is_alone(position):
            break
        if _is_note(leading.iloc[position], frame.iloc[position]):
            left_out["notes"].append(position)
        elif _is_named(
            leading.iloc[: position + 1], _TOTAL if labels is None else _SUMMARY
        ) or _are_sums(frame.iloc[: position + 1], labels):
            left_out["totals"].append(position)
        else:
            break
    if labels is not None and not leading.empty:
        left_out["totals"] += _subtotals(leading, labels)
    is_case = np.ones(len(frame), bool)
    for kind, positions in left_out.items():
        if numbers := [str(number) for number in frame.index[sorted(set(positions))]]:
            subject = (
                f"Row {numbers[0]} holds" if len(numbers) == 1 else f"Rows {in_words(numbers)} hold"
            )
            warnings.warn(
                f"{subject} {kind}, and {'is' if len(numbers) == 1 else 'are'} left out.",
                stacklevel=1,
            )
            is_case[positions] = False
    return frame if is_case.all() else frame[is_case]


def _as_text(column: Column) -> Column:
    if pd.api.types.infer_dtype(column, skipna=False) == "string":
        return column
    return column.astype(str).astype(object).mask(column.isna(), "")


def _are_units(first_row: Sequence[object], top: pd.DataFrame) -> bool:
    """Tell a row with no number in it, as "-, $, kg" is, from a case that lacks some values."""
    filled = [cell for cell in first_row if cell != ""]
    if not filled or not all(isinstance(cell, str) and not is_number(cell) for cell in filled):
        return False
    pairs = list(zip(*top.to_numpy(), strict=True))
    if all(unit == "" for unit, _ in pairs):
        return not any(re.search(r"\d{3}", str(cell)) for cell in filled)  # as an id or a date has
    return any(is_number(str(value)) and unit not in ("", "NA") for unit, value in pairs)


def _is_note(leading: Column, cells: Column) -> bool:
    """Tell a row that has only a first cell, which is of several words or opens with a mark."""
    first, *others = [str(cell) for cell in leading] or [""]
    filled = [str(cell) for cell in cells if str(cell)]
    is_all = not any(others) and filled in ([], [first])
    return is_all and bool(_NOTE.fullmatch(first)) and not is_number(first)


def _is_named(leading: pd.DataFrame, names: re.Pattern[str]) -> bool:
    """Tell whether the last row is called "Total" or the like, as no other is."""
    return any(
        names.fullmatch(str(column.iloc[-1]).strip()) and (column == column.iloc[-1]).sum() == 1
        for _, column in leading.items()
    )


def _are_sums(frame: pd.DataFrame, labels: Column | None) -> bool:
    """Tell whether the last row holds the sum of a column, as `df.sum()` gives."""
    if labels is not None and labels.nunique() >= len(frame) - 1:
        return False  # any row would be alone, and 3 follows 0, 1 and 2
    matches = []
    for column in (frame[name] for name in frame.columns):
        if is_number(str(column.iloc[-1])):
            *above, last = loosely_as_numbers(column)
            is_sum = np.isclose(np.nansum(above), last, rtol=SUM_TOLERANCE, atol=0)
            matches.append(bool(is_sum) and last > 2 * np.nanmax(above, initial=0))
    return any(matches) and (labels is not None or len(frame) > MOST_FOOTERS)


def _subtotals(leading: pd.DataFrame, labels: Column) -> list[int]:
    """Find rows such as "North Total" anywhere: with no label, or the sum of those above."""
    codes, distinct = pd.factorize(labels)
    counts = np.bincount(codes)
    is_odd = (np.asarray(distinct) == "") | (counts <= MOST_FOOTERS) & (counts < counts.max())

    def named(rows: pd.DataFrame) -> Mask:
        return np.array(
            [any(map(_TOTAL.fullmatch, map(str, row))) for row in rows.to_numpy()], bool
        )

    odd = np.flatnonzero(is_odd[codes])
    found = odd[named(leading.iloc[odd])]
    totals = [int(position) for position in found if labels.iloc[position] == ""]
    if not any(map(is_number, labels.iloc[found])):
        return totals
    # The labels are added up too, and a sum of 0 or 1 looks like any label.
    numbers, start, sums = np.nan_to_num(loosely_as_numbers(labels)), 0, []
    for position in np.flatnonzero(named(leading)).tolist():
        if position > start and numbers[position] == numbers[start:position].sum():
            sums.append(position)
            start = position + 1
    return totals + sums * bool(set(labels.iloc[sums]) - set(labels.drop(labels.index[sums])))
