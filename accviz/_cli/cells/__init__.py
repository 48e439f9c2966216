"""Convert a file's columns to labels, numbers and dates, in the same way for every format."""

import ast
import re
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from accviz._cli.cells.date_formats import NO_DATES
from accviz._cli.cells.inference import infer_type
from accviz._cli.cells.names import (
    as_identifiers,
    as_label,
    as_labels,
    as_text,
    correct_spellings,
    is_nested,
    label_text,
)
from accviz._cli.cells.number_formats import NumberFormat, is_number
from accviz._cli.columns import Column, FileTable, WantedColumns
from accviz._cli.messages import UsageError

_INFERRED_FLAGS = ("--by", "--features")
_NON_NUMERIC_FLAGS = (*_INFERRED_FLAGS, "--groups", "--id")
_SCORE_FLAGS = ("--score", "--model")
_FRACTION = re.compile(r"-?0?[.,]\d+")


def convert_types(
    tables: Sequence[FileTable], flags: Namespace, label_models: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the tables' columns as one frame, each with the type that its flag calls for.

    The truth, `--pred` and the `--model` columns in `label_models` become labels. Scores, weights
    and prices become numbers. The type of a column of `--by` or `--features` is inferred.
    """
    flag_of, date_format = WantedColumns.of(flags).flag_of, flags.date_format
    cells = {str(name): column for table in tables for name, column in table.frame.items()}
    labels = [flags.pred] if flags.pred else label_models
    typed = _read_labels({name: cells[name] for name in (flags.true, *labels)}, flags)
    for table in tables:
        names = [name for name in table.frame.columns if name not in typed]
        # A version such as 3.1 among the subgroups says nothing of how amounts are written.
        numeric = {name: cells[name] for name in names if flag_of[name] not in _NON_NUMERIC_FLAGS}
        numbers = NumberFormat(numeric.values(), flags.decimal, table.has_semicolons)
        for name in names:
            column, flag = cells[name], flag_of[name]
            if name in numeric:
                typed[name] = _as_numbers(column, flag, numbers)
            elif flag == "--groups":
                (typed[name],) = as_labels([as_identifiers(column, flag)])
            elif flag in _INFERRED_FLAGS:
                typed[name] = infer_type(column, flag, numbers, table.keeps_types, date_format)
    has_dates = any(column.dtype.kind == "M" for column in typed.values())
    if date_format not in (None, NO_DATES) and not has_dates:
        raise UsageError(
            f"--date-format {date_format!r} matches no column of --by or --features. Write it as "
            "in '%d/%m/%Y' for 31/01/2024, or leave it out."
        )
    return pd.DataFrame(typed).reset_index(drop=True)


def labels_in(column: Column, flags: Namespace) -> set[object] | None:
    """Return the distinct labels that a column would hold, or None if it holds lists."""
    if is_nested(column):
        return None
    texts = label_text(column, flags, is_truth=True)
    return set(map(as_label, texts.dropna().unique()))


def _read_labels(columns: dict[str, Column], flags: Namespace) -> dict[str, Column]:
    """Convert the columns of true and predicted labels together, so that they get one type."""
    for name, column in columns.items():
        if is_nested(column):
            raise UsageError(
                f"{'--true' if name == flags.true else '--pred'} {name!r} contains lists or "
                "records, and not one label per row. Name a field in it, such as "
                f"{name + '.label'!r}. Multilabel reports need Python."
            )
    texts = {
        name: label_text(column, flags, is_truth=name == flags.true)
        for name, column in columns.items()
    }
    true = texts[flags.true]
    corrected = correct_spellings(true, f"--true {flags.true!r}", (*flags.classes, *flags.ignore))
    if flags.pred:
        _refuse_scores_as_labels(texts[flags.pred], true)
    if corrected is not true:
        # A prediction that had the same misspelling stays right. Any other is left as it is.
        texts = {name: column.mask(column == true, corrected) for name, column in texts.items()}
    return dict(zip(texts, as_labels(list(texts.values())), strict=True))


def _refuse_scores_as_labels(predicted: Column, true: Column) -> None:
    """Refuse predictions that hold fractions, each of which would pass for a class of its own."""
    answers, known = (set(map(as_label, column.dropna().unique())) for column in (predicted, true))
    if fraction := min(filter(_FRACTION.fullmatch, map(str, answers - known)), default=None):
        raise UsageError(
            f"--pred contains fractions such as {fraction}, which look like scores. Pass that "
            "column as --score."
        )


def _as_numbers(column: Column, flag: str, numbers: NumberFormat) -> Column:
    """Convert a column to numbers, or refuse it. Scores may also be booleans or lists."""
    is_ranked = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    if column.dtype.kind in "biuf" or is_nested(column) or (is_ranked and flag == "--confidence"):
        return column
    subject = f"{flag} {column.name!r}"
    values, texts, is_word = numbers.read_column(column, subject)
    if not is_word.any():
        return pd.Series(values, column.index)
    text = str(texts[is_word][0])
    if flag in _SCORE_FLAGS and all(isinstance(as_label(word), bool) for word in texts):
        return as_labels([as_text(column)])[0]
    if flag in _SCORE_FLAGS and text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError):
            return as_text(column).map(_as_scores, na_action="ignore")
    fault, cure = "is not a number", "Write a number there, or leave the cell empty."
    if is_number(text):
        fault = "is not in the same format as the other numbers"
        cure = "Write all the numbers in that column with one decimal mark and one unit."
    elif pd.isna(values).all() and flag == "--score":
        cure = "Predicted labels go in --pred."
    elif pd.isna(values).all() and flag == "--model":
        cure = "Predicted labels must be spelt as in --true."
    raise UsageError(f"{subject} contains {text!r}, which {fault}. {cure}")


def _as_scores(text: str) -> object:
    """Read a list or a mapping as JSON or Python writes it, or an array as NumPy prints it."""
    with_commas = text if "," in text else re.sub(r"(?<=[\d.])\s+(?=[-\d])", ",", text)
    return ast.literal_eval(with_commas)
