"""Work out which columns `--by race+sex`, `--model old=a,b,c` and `--model old` stand for.

A column that has the whole text as its name always wins. So the readers look for both that text
and its parts, and the choice is made here, once the files' names are known.
"""

from argparse import Namespace
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from shlex import quote
from typing import Any

from accviz._cli.cells import labels_in
from accviz._cli.cells.names import as_label
from accviz._cli.columns import FileTable, WantedColumns, columns_with_prefix
from accviz._cli.messages import UsageError
from accviz._errors import listing
from accviz._inputs.labels.column_names import match_names


def split_compound_names(flags: Namespace) -> dict[tuple[str, str], list[str]]:
    """Return the parts of each text of `--by` or `--model` that has any, by its flag and text."""
    parts_of = {}
    for text in flags.by:
        parts = [part.strip() for part in text.split("+")]
        if len(parts) > 1 and all(parts):
            parts_of["--by", text] = parts
    for text in flags.model:
        name, _, columns = text.partition("=")
        parts = [part.strip() for part in columns.split(",") if part.strip()]
        if name.strip() and parts:
            parts_of["--model", text] = parts
    return parts_of


def expand_prefixes(tables: Sequence[FileTable], flags: Namespace) -> Namespace:
    """Give each `--model` that is only a prefix its columns, such as old_cat and old_dog.

    Return `flags` itself if there is no such model. Otherwise the files must be read again.
    """
    cells = {name: column for table in tables for name, column in table.frame.items()}
    prefixes = [m for m in flags.model if m not in cells and ("--model", m) not in flags.parts_of]
    if not prefixes:
        return flags
    names = list(dict.fromkeys(name for table in tables for name in table.names))
    listed, ignored = (set(map(as_label, texts)) for texts in (flags.classes, flags.ignore))
    labels: set[Any] = (listed or labels_in(cells[flags.true], flags) or set()) - ignored
    flags = copy(flags)
    for prefix in prefixes:
        columns = columns_with_prefix(prefix, names)
        if match_names(columns, tuple(labels)) is None:
            raise UsageError(
                f"--model is {prefix!r}, which is not a column, and {listing(columns)} are not "
                f"one for each of the classes {listing(sorted(labels, key=str))}. Name one column, "
                f"or list one for each class, as in --model {quote(f'{prefix}=COL1,COL2')}."
            )
        flags.parts_of = flags.parts_of | {("--model", prefix): columns}
    return flags


def resolve_compound_names(
    tables: Sequence[FileTable], flags: Namespace
) -> tuple[list[FileTable], Namespace]:
    """Return the tables without the columns that are not needed after all, and the settled flags.

    In those, `by` and `model` list plain columns. `by_entries` holds the parts of each column of
    subgroups, and `columns_of_model` each model's columns under its name.
    """
    present = {name for table in tables for name in table.frame.columns}

    def columns_of(flag: str, text: str) -> list[str]:
        return [text] if text in present else list(flags.parts_of[flag, text])

    settled = copy(flags)
    settled.parts_of, settled.columns_of_model = {}, {}
    settled.by_entries = [columns_of("--by", text) for text in flags.by]
    for text in flags.model:
        name = text if text in present else text.partition("=")[0].strip()
        if name in settled.columns_of_model:
            raise UsageError(f"--model has two models called {name!r}. Give each its own name.")
        settled.columns_of_model[name] = columns_of("--model", text)
    settled.by = [name for entry in settled.by_entries for name in entry]
    settled.model = [name for columns in settled.columns_of_model.values() for name in columns]
    needed = list(WantedColumns.of(settled).flag_of)
    frames = (table.frame.loc[:, table.frame.columns.isin(needed)] for table in tables)
    return [replace(t, frame=frame) for t, frame in zip(tables, frames, strict=True)], settled
