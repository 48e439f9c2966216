"""Read one file, or join the truth in one file to the predictions in another."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from accviz._arrays import Integers
from accviz._cli.cells.names import as_identifiers
from accviz._cli.columns import MODEL_FLAGS, FileTable, WantedColumns
from accviz._cli.compound_names import expand_prefixes, resolve_compound_names
from accviz._cli.messages import UsageError
from accviz._cli.readers import read_table
from accviz._text.wording import counted


def read_files(flags: Namespace) -> tuple[list[FileTable], Namespace]:
    """Return a table for each file, with their rows aligned, and the flags that name the columns.

    The flags are a copy, with compound names settled. The truth is renamed there if it has the
    same name as the predictions in the other file.
    """
    tables = _read_tables(flags)
    if (expanded := expand_prefixes(tables, flags)) is not flags:
        tables = _read_tables(expanded)
    tables, flags = resolve_compound_names(tables, expanded)
    if len(tables) == 1:
        return tables, flags
    first, second = _align_rows(tables, flags)

    model_columns = [flags.pred, flags.confidence, *flags.score, *flags.model]
    if flags.true in model_columns:  # as in a competition's solution and submission
        if flags.true not in first or flags.true not in second:
            raise UsageError(
                f"{flags.true!r} is named as the truth and as the model's output, but only one "
                "file has it. Name the column of each file."
            )
        truth = f"{flags.true} in {flags.files[0].name}"
        first = first.rename(columns={flags.true: truth})
        flags.true = truth
    # Of a column that both files have, the model's comes from the second, any other from the first.
    flag_of = WantedColumns.of(flags).flag_of
    shared = first.columns.intersection(second.columns)
    first = first.drop(columns=[name for name in shared if flag_of[name] in MODEL_FLAGS])
    second = second.drop(columns=[name for name in shared if name in first])
    frames = zip(tables, (first, second), strict=True)
    return [replace(table, frame=frame) for table, frame in frames], flags


def _read_tables(flags: Namespace) -> list[FileTable]:
    """Read each file's share of the wanted columns, and refuse any column that no file has."""
    wanted = WantedColumns.of(flags)
    if len(flags.files) == 1:
        return [read_table(flags.files[0], wanted, flags)]
    in_each = WantedColumns(wanted.flag_of, required=[flags.id])
    tables = [read_table(file, in_each, flags) for file in flags.files]
    names = list(dict.fromkeys(name for table in tables for name in table.names))
    wanted.require([name for table in tables for name in table.frame.columns], names)
    return tables


def _align_rows(tables: list[FileTable], flags: Namespace) -> list[pd.DataFrame]:
    """Put both files' rows in the first's order, by `--id`. A row that one lacks is empty there."""
    first = _identifiers(tables[0], flags.files[0], flags)
    second = _identifiers(tables[1], flags.files[1], flags)
    # The position in the second file of each row of the first, or -1. Empty ids match nothing.
    in_second = np.where(first.isna(), -1, second.dropna().get_indexer(first))
    in_second = np.append(np.flatnonzero(second.notna()), -1)[in_second]
    only_second = np.setdiff1d(np.arange(len(second)), in_second)
    only_first = np.flatnonzero(in_second < 0)
    has_any_pair = len(only_first) < len(first)
    if (len(only_first) or len(only_second)) and not (flags.missing == "drop" and has_any_pair):
        unpaired = first[only_first], second[only_second]
        faults = [
            f"{str(other)!r} lacks {counted(len(ids), 'id')} of {str(file)!r}, such as "
            f"{'an empty one' if pd.isna(ids[0]) else repr(ids[0])}"
            for ids, file, other in zip(unpaired, flags.files, flags.files[::-1], strict=True)
            if len(ids)
        ]
        cure = "Add those rows, or pass --missing drop to evaluate only the rest."
        if flags.command == "compare":  # where dropping could hide one model's errors
            cure = "Add those rows. If no model predicts them, you can pass --missing drop instead."
        raise UsageError(
            f"--id {flags.id!r} does not pair every row: {', and '.join(faults)}. "
            + (cure if has_any_pair else "Write the ids the same way in both files.")
        )
    first_rows = np.append(np.arange(len(first)), np.full(len(only_second), -1))
    second_rows = np.append(in_second, only_second)
    return [_take_rows(tables[0].frame, first_rows), _take_rows(tables[1].frame, second_rows)]


def _identifiers(table: FileTable, file: Path, flags: Namespace) -> pd.Index:
    """Return a file's ids, and refuse any that are repeated."""
    ids = pd.Index(as_identifiers(table.frame[flags.id], "--id"), dtype=object)
    if len(repeated := ids[ids.duplicated() & ids.notna()].unique()):
        raise UsageError(
            f"--id {flags.id!r} repeats {counted(len(repeated), 'id')} in {str(file)!r}, such as "
            f"{repeated[0]!r}. Keep one row for each, or name a column that tells the rows apart."
        )
    return ids


def _take_rows(frame: pd.DataFrame, positions: Integers) -> pd.DataFrame:
    """Take rows by position, with missing values for -1."""
    if (positions < 0).any():  # pandas would make integers floats, and round the long ones
        frame = frame.astype({name: object for name in frame if frame[name].dtype.kind in "iub"})
    return frame.reset_index(drop=True).reindex(positions).reset_index(drop=True)
