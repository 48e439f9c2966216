"""Give a file's columns their types, in the same way whichever format they came from."""

from __future__ import annotations

import ast
import re
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from accviz._cli.cells.any_type import as_it_looks
from accviz._cli.cells.date_formats import NO_DATES
from accviz._cli.cells.names import (
    as_identifiers,
    as_label,
    as_labels,
    as_text,
    is_nested,
    label_text,
    respelt,
    usual_spellings,
)
from accviz._cli.cells.number_formats import (
    SAMPLED_CELLS,
    NumberFormat,
    is_number,
    shown_decimal_mark,
)
from accviz._cli.columns import Column, Table, WantedColumns
from accviz._cli.messages import UsageError

_OF_ANY_TYPE = ("--by", "--features")
_OF_SCORES = ("--score", "--model")
_FRACTION = re.compile(r"-?0?[.,]\d+")


def with_types(tables: Sequence[Table], flags: Namespace, predicted: Sequence[str]) -> pd.DataFrame:
    """Read labels as labels, scores and prices as numbers, and the rest as whichever they are."""
    flag_of = WantedColumns.of(flags).flag_of
    cells = {str(name): column for table in tables for name, column in table.frame.items()}
    typed = _labels({name: cells[name] for name in (flags.true, *predicted)}, flags)
    for table in tables:
        names = [name for name in table.frame.columns if name not in typed]
        # A version such as 3.1 among the subgroups says nothing of how amounts are written.
        of_numbers = [
            name for name in names if flag_of[name] not in (*_OF_ANY_TYPE, "--groups", "--id")
        ]
        shown = {shown_decimal_mark(cells[name].iloc[:SAMPLED_CELLS]) for name in of_numbers}
        numbers = NumberFormat(flags.decimal, frozenset(filter(None, shown)), table.has_semicolons)
        for name in names:
            column, flag = cells[name], flag_of[name]
            if name in of_numbers:
                typed[name] = _as_numbers(column, flag, numbers)
            elif flag == "--groups":
                (typed[name],) = as_labels([as_identifiers(column, flag)])
            elif flag in _OF_ANY_TYPE:
                typed[name] = as_it_looks(
                    column, flag, numbers, table.keeps_types, flags.date_format
                )
    has_dates = any(column.dtype.kind == "M" for column in typed.values())
    if flags.date_format not in (None, NO_DATES) and not has_dates:
        raise UsageError(
            f"--date-format {flags.date_format!r} fits no column of --by or --features. "
            "Write it as in '%d/%m/%Y' for 31/01/2024, or leave it out."
        )
    return pd.DataFrame(typed).reset_index(drop=True)


def labels_in(column: Column, flags: Namespace) -> set[object] | None:
    """Return the distinct labels that a column would hold, or None if it holds lists."""
    if is_nested(column):
        return None
    texts = label_text(column, flags.classes, flags.ignore, is_truth=True)
    return set(map(as_label, texts.dropna().unique()))


def _labels(columns: dict[str, Column], flags: Namespace) -> dict[str, Column]:
    """Read the truth and the predictions alike."""
    for name, column in columns.items():
        if is_nested(column):
            raise UsageError(
                f"{'--true' if name == flags.true else '--pred'} {name!r} holds lists or records, "
                f"and not one label a row. Name a field in it, such as {name + '.label'!r}. "
                "Multilabel reports need Python."
            )
    texts = {
        name: label_text(own, flags.classes, flags.ignore, is_truth=name == flags.true)
        for name, own in columns.items()
    }
    true, kept = texts[flags.true], (*flags.classes, *flags.ignore)
    mended = usual_spellings(true, f"--true {flags.true!r}", kept)
    if flags.pred:
        _refuse_scores_as_labels(texts[flags.pred], true)
    # An answer that is spelt as the truth was stays right. Any other stays as the model gave it.
    typed = as_labels(
        [own.mask(own == true, respelt(true, mended)) if mended else own for own in texts.values()]
    )
    return dict(zip(texts, typed, strict=True))


def _refuse_scores_as_labels(predicted: Column, true: Column) -> None:
    """As text, each score would pass for a class of its own."""
    own, known = (set(map(as_label, column.dropna().unique())) for column in (predicted, true))
    if fraction := min(filter(_FRACTION.fullmatch, map(str, own - known)), default=None):
        raise UsageError(
            f"--pred holds fractions such as {fraction}, which look like scores. "
            "Pass that column as --score."
        )


def _as_numbers(column: Column, flag: str, numbers: NumberFormat) -> Column:
    is_ranked = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    if column.dtype.kind in "biuf" or is_nested(column) or (is_ranked and flag == "--confidence"):
        return column
    subject = f"{flag} {column.name!r}"
    values, texts, is_word = numbers.read_column(column, subject)
    if not is_word.any():
        return pd.Series(values, column.index)
    text = str(texts[is_word][0])
    if flag in _OF_SCORES and all(isinstance(as_label(word), bool) for word in texts):
        return as_labels([as_text(column)])[0]
    if flag in _OF_SCORES and text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError):
            return as_text(column).map(_as_scores, na_action="ignore")
    cure = "Write a number there, or leave the cell empty."
    if is_number(text):
        cure = "Write all of its numbers with one decimal mark and one unit."
    elif pd.isna(values).all() and flag == "--score":
        cure = "Predicted labels go in --pred."
    elif pd.isna(values).all() and flag == "--model":
        cure = "Predicted labels must be spelt as in --true."
    fault = "is not written as the other numbers are" if is_number(text) else "is not a number"
    raise UsageError(f"{subject} holds {text!r}, which {fault}. {cure}")


def _as_scores(text: str) -> object:
    """Read a list or a mapping as JSON or Python writes it, or an array as NumPy prints it."""
    return ast.literal_eval(
        re.sub(r"(?<=[\d.])\s+(?=[-\d])", ",", text) if "," not in text else text
    )
