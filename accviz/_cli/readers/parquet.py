"""Read a Parquet file or folder with PyArrow, or leave it to Polars to count for `--stream`."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from accviz._cli.columns import Column, FileTable, WantedColumns
from accviz._cli.messages import UsageError, require_package
from accviz._cli.non_data_rows import drop_non_data_rows
from accviz._cli.readers.nested import columns_by_path

# These formats keep the files of earlier versions of a table, and a log of which ones count.
_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}
# Enough of a streamed file to show that a column is not what its type says.
SAMPLED_ROWS = 10_000


def read_parquet(file: Path, wanted: WantedColumns) -> FileTable:
    """Load the wanted columns."""
    table = _load(_dataset(file), file, wanted, None)
    return replace(table, frame=drop_non_data_rows(table.frame, wanted))


def scan_parquet(file: Path, wanted: WantedColumns) -> tuple[Any, FileTable]:
    """Return the wanted columns as a lazy frame of Polars, and their first rows."""
    dataset = _dataset(file)
    first_rows = _load(dataset, file, wanted, SAMPLED_ROWS)
    # Otherwise Polars cannot open a file that has a column at a fixed offset, such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    polars = require_package("polars", "--stream", "parquet")
    try:
        scan = polars.scan_parquet(dataset.files, glob=False, hive_partitioning=file.is_dir())
        schema = scan.collect_schema()
    except polars.exceptions.PanicException as error:  # not a subclass of Exception
        raise UsageError(
            "It has a type of column that Polars cannot open. Leave out --stream."
        ) from error
    names, matches, columns = list(schema), wanted.find_in(list(schema)), []
    wanted.require(matches, names, "For a nested field, leave out --stream.")
    for name, (position, *_) in matches.items():
        column, dtype = polars.nth(position), schema[names[position]]
        if dtype in (polars.String, polars.Binary):
            column = column.cast(polars.String).str.strip_chars().str.normalize("NFC")
        elif isinstance(dtype, polars.Datetime) and dtype.time_zone:
            column = column.cast(polars.Int64).cast(polars.Datetime(dtype.time_unit))  # in UTC
        columns.append(column.alias(name))
    return scan.select(columns), first_rows


def _load(dataset: Any, file: Path, wanted: WantedColumns, max_rows: int | None) -> FileTable:
    """Load the wanted columns of a PyArrow dataset: `max_rows` rows, or all if that is None."""
    metadata = dataset.schema.pandas_metadata or {}
    # pandas stores an index of evenly spaced integers as their range alone.
    ranges = {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in metadata.get("index_columns", ())
        if isinstance(index, dict) and index["name"] is not None and file.is_file()
    }
    # Parquet itself keeps categories only of text.
    columns = metadata.get("columns", ())
    categorical = {column["name"] for column in columns if column["pandas_type"] == "categorical"}
    field = import_module("pyarrow.dataset").field

    def read(name: str, n_rows: int | None) -> Column:
        n_rows = n_rows or max_rows
        if name not in dataset.schema.names:
            return pd.Series(ranges[name][:n_rows])
        scanner = dataset.scanner(columns={"values": field(name)})
        column = _as_pandas((scanner.to_table() if n_rows is None else scanner.head(n_rows))[0])
        return column.astype("category") if name in categorical else column

    keys = list(dict.fromkeys([*dataset.schema.names, *ranges]))
    frame, names = columns_by_path(keys, read, wanted)
    return FileTable(frame, names, keeps_types=True)


def _dataset(file: Path) -> Any:
    """Open a file or a folder as a PyArrow dataset, with the columns of all its files."""
    datasets = require_package("pyarrow.dataset", "Reading Parquet", "parquet")
    import_module("pandas.core.arrays.arrow.extension_types")  # registers periods and intervals
    for log, kind in _TABLE_LOGS.items():
        if file.is_dir() and (file / log).exists():
            raise UsageError(
                f"It is a {kind} table, whose files may contain outdated rows. Export its current "
                "rows as Parquet."
            )
    partitioning = "hive" if file.is_dir() else None
    dataset = datasets.dataset(file.resolve(), format="parquet", partitioning=partitioning)
    if not dataset.files:
        raise UsageError("It is a folder with no Parquet files. Name a file of predictions.")
    if len(dataset.files) == 1:
        return dataset
    # PyArrow takes the first file's schema, but a later file may have more columns or wider types.
    schemas = [dataset.schema, *(part.physical_schema for part in dataset.get_fragments())]
    schema = import_module("pyarrow").unify_schemas(schemas, promote_options="permissive")
    return datasets.dataset(file.resolve(), schema, "parquet", partitioning=partitioning)


def _as_pandas(values: Any) -> Column:
    """Convert a PyArrow column, keeping nested values as dicts and lists."""
    types = import_module("pyarrow").types
    if types.is_map(values.type):
        return pd.Series([row and dict(row) for row in values.to_pylist()], dtype=object)
    if types.is_nested(values.type):
        return pd.Series(values.to_pylist(), dtype=object)
    if types.is_binary(values.type) or types.is_large_binary(values.type):
        # Impala and older versions of Spark store text as bytes. Other bytes may be ids.
        texts = [row and row.decode(errors="backslashreplace") for row in values.to_pylist()]
        return pd.Series(texts, dtype=object)
    # As floats, long integers beside a missing value would be rounded.
    column: Column = values.to_pandas(integer_object_nulls=True)
    return column
