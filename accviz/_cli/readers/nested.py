"""Find the nested fields of JSON and Parquet by a dotted name, such as "prediction.scores.1"."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import pandas as pd

from accviz._cli.columns import Column, WantedColumns

# The error for an unknown column lists the fields of this many rows.
SAMPLED_ROWS = 20

# The keys and list positions that lead to a field, from the outside in.
FieldPath = tuple[str | int, ...]


def columns_by_path(
    keys: Sequence[str], read: Callable[[str, int | None], Column], wanted: WantedColumns
) -> tuple[pd.DataFrame, list[str]]:
    """Return the wanted columns, with rows numbered from 1, and the names to choose from.

    `keys` are the top-level fields. `read(key, n)` returns the first n values of one, or all of
    them if n is None.
    """
    read = cache(read)
    paths: list[FieldPath] = [(key,) for key in keys]
    direct = wanted.find_in(keys)
    if lacking := [column for column in wanted.flag_of if column not in direct]:
        for key in keys:
            # For a wanted field, any row may be the first to have it.
            is_outer = any(column.casefold().startswith(f"{key.casefold()}.") for column in lacking)
            values = read(key, None).dropna() if is_outer else ()
            paths += dict.fromkeys(path for value in values for path in _paths(value, (key,)))
    names = [".".join(map(str, path)) for path in paths]
    matches = wanted.find_in(names)
    if wanted.lacking(matches):
        samples = ((key, value) for key in keys for value in read(key, SAMPLED_ROWS))
        paths += (path for key, value in samples for path in _paths(value, (key,)))
        wanted.require(matches, list(dict.fromkeys(".".join(map(str, path)) for path in paths)))

    def column_at(path: FieldPath) -> Column:
        outermost = read(str(path[0]), None)
        if len(path) == 1:
            return outermost
        return pd.Series([_field(value, path[1:]) for value in outermost], dtype=object)

    columns = {
        column: wanted.single_copy(column, [column_at(paths[position]) for position in positions])
        for column, positions in matches.items()
    }
    frame = pd.concat(columns, axis=1)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), names


def _paths(value: object, path: FieldPath) -> Iterator[FieldPath]:
    """Yield the path of every field that is nested in `value`, which is itself at `path`."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from _paths(inner, (*path, key))


def _field(value: object, path: FieldPath) -> object:
    """Return the field at `path` in `value`, or None if there is none."""
    for key in path:
        if isinstance(value, list):
            value = value[key] if isinstance(key, int) and key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
