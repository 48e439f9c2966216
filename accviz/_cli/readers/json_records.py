"""Read JSON Lines, or a JSON document that holds a table."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd

from accviz._cli.columns import Column, FileTable, WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.non_data_rows import drop_non_data_rows
from accviz._cli.readers.nested import columns_by_path

# Between two values: spaces, commas, comments and the fence of a block of code.
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]+|(?://|#|```).*)*")
# A trailing comma. No quote follows it on its line, so it cannot be inside a string.
_LAST_COMMA = re.compile(r",(?=\s*[}\]][ \t}\],]*$)", re.MULTILINE)
_CURE = "JSON Lines has one object per line."


def read_json(text: IO[str], wanted: WantedColumns) -> FileTable:
    """Read the wanted fields, with each value of the type that it has. Long integers stay exact."""
    records = list(_values(_LAST_COMMA.sub("", text.read())))
    if len(records) == 1:
        records = _records_in(records[0], wanted)
    if not all(isinstance(record, dict) for record in records):
        raise UsageError(f"It contains values that have no field names. {_CURE}")
    records = list(filter(None, records))
    if not records:
        return FileTable(pd.DataFrame(), [])
    keys = list({key: None for fields in dict.fromkeys(map(tuple, records)) for key in fields})

    def read(key: str, n_rows: int | None) -> Column:
        return pd.Series([record.get(key) for record in records[:n_rows]], dtype=object)

    frame, names = columns_by_path(keys, read, wanted)
    return FileTable(drop_non_data_rows(frame, wanted), names)


def _values(text: str) -> Iterator[Any]:
    """Yield each top-level JSON value of a text."""
    decode, end = json.JSONDecoder().raw_decode, 0
    while (between := _BETWEEN_VALUES.match(text, end)) and between.end() < len(text):
        try:
            value, end = decode(text, between.end())
        except json.JSONDecodeError as error:
            raise UsageError(
                f"Line {error.lineno} is not valid JSON, at character {error.colno}: "
                f"{error.msg.removesuffix(' at')}. Fix that line. {_CURE}"
            ) from error
        yield value


def _records_in(document: Any, wanted: WantedColumns) -> list[Any]:
    """Return the rows of a single JSON value: an array of records, or a table as pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = list(map(str, document["columns"]))
        return [dict(zip(names, row, strict=True)) for row in document["data"]]
    arrays = [value for value in document.values() if isinstance(value, list) and value]
    if len(arrays) == 1 and isinstance(arrays[0][0], dict):
        return arrays[0]
    rows = list(document.values())
    if rows and all(isinstance(row, dict) for row in rows) and wanted.find_in(list(rows[0])):
        return rows
    if all(isinstance(value, list | dict) for value in document.values()):
        return pd.DataFrame(document, dtype=object).to_dict("records")
    return [document]
