"""Reach the nested fields of JSON and Parquet by a dotted name, such as "prediction.scores.1"."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import pandas as pd

from accviz._cli.columns import Column, WantedColumns

# The fields that an error offers are those of so many rows.
SAMPLED_ROWS = 20

Path = tuple[str | int, ...]


def columns_by_path(
    keys: Sequence[str], read: Callable[[str, int | None], Column], wanted: WantedColumns
) -> tuple[pd.DataFrame, list[str]]:
    """Return the wanted columns, indexed from 1, and the names that there were to choose from.

    `read` gives the first so many rows, or with None all, of one of the outermost `keys`.
    """
    read = cache(read)
    paths: list[Path] = [(key,) for key in keys]
    direct = wanted.among(keys)
    if lacking := [column for column in wanted.flag_of if column not in direct]:
        for key in keys:
            # For a wanted field, any row may be the first to have it.
            is_outer = any(column.casefold().startswith(f"{key.casefold()}.") for column in lacking)
            values = read(key, None).dropna() if is_outer else ()
            paths += dict.fromkeys(path for value in values for path in _paths(value, (key,)))
    names = [".".join(map(str, path)) for path in paths]
    found = wanted.among(names)
    if any(column not in found for column in wanted.required):
        samples = ((key, value) for key in keys for value in read(key, SAMPLED_ROWS))
        paths += (path for key, value in samples for path in _paths(value, (key,)))
        wanted.require(found, list(dict.fromkeys(".".join(map(str, path)) for path in paths)))

    def column_at(path: Path) -> Column:
        outermost = read(str(path[0]), None)
        if len(path) == 1:
            return outermost
        return pd.Series([_field(value, path[1:]) for value in outermost], dtype=object)

    columns = {
        column: wanted.only_copy(column, [column_at(paths[place]) for place in places])
        for column, places in found.items()
    }
    frame = pd.concat(columns, axis=1)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), names


def _paths(value: object, path: Path) -> Iterator[Path]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from _paths(inner, (*path, key))


def _field(value: object, path: Path) -> object:
    for key in path:
        if isinstance(value, list):
            value = value[key] if isinstance(key, int) and key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
