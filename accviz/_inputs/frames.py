"""Pick a report's arguments out of a data frame by column name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._data.dataset import Dataset
from accviz._errors import InputError, suggestion
from accviz._inputs.arguments import ROW_ARGUMENTS, Arguments
from accviz._inputs.assemble import assemble
from accviz._inputs.columns.by_forms import (
    ByTable,
    PartPositions,
    crossing_hint,
    distinct_parts,
    has_inner_list,
    parts_of,
)
from accviz._inputs.containers import unwrap
from accviz._inputs.numeric import read_numbers
from accviz._text.phrases import Argument, InPython


def read_frame(frame: Any, arguments: Arguments) -> Dataset:
    """Return the dataset of a frame, whose columns the arguments in `ROW_ARGUMENTS` name.

    A lazy frame is counted by its own engine, and never collected.
    """
    try:  # pandas is not wrapped in narwhals, since its names may repeat
        is_pandas = isinstance(frame, pd.DataFrame)
        table = frame if is_pandas else nw.from_native(frame, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(
            "frame",
            "has several columns with the same name.",
            "Give each column a name of its own.",
        ) from error
    if isinstance(table, nw.LazyFrame) and not table.implementation.is_polars():
        available = list(table.to_native().columns)  # a schema would hide a repeated name
    elif isinstance(table, pd.DataFrame):
        available = list(table.columns)
    elif isinstance(table, nw.DataFrame | nw.LazyFrame):
        available = table.collect_schema().names()
    else:
        raise InputError(
            "frame",
            f"is a {type(frame).__name__}.",
            "Pass a pandas, Polars, PyArrow, DuckDB, Dask or Spark frame; Dask needs the "
            "narwhals-dask package.",
        )
    requested = {argument: getattr(arguments, argument) for argument in ROW_ARGUMENTS}
    by = requested.pop("by")
    names = {
        argument: _column_names(value, argument, available)
        for argument, value in requested.items()
        if value is not None or argument == "y_true"
    }
    by_positions: PartPositions = []
    if by is not None:
        names["by"], by_positions = _by_names(by, available)
    if isinstance(table, nw.LazyFrame):
        from accviz._inputs.engines import count_on_engine

        dataset = count_on_engine(table, names, by_positions, arguments)
    else:
        columns = {argument: _select(table, names[argument]) for argument in names}
        if by is not None:
            columns["by"] = ByTable(columns["by"], by_positions)
        dataset = assemble(replace(arguments, **columns))
    _refuse_repeated_header(dataset, names)
    return dataset


def with_price_columns(dataset: Dataset, goal: Any, frame: Any) -> Dataset:
    """Return the dataset, with the frame's columns that the goal names as prices.

    They are kept apart from the features, which are searched for segments.
    """
    rows = dataset.rows
    if not (isinstance(goal, Mapping) and isinstance(goal.get("cost"), Mapping) and rows):
        return dataset
    table = frame if isinstance(frame, pd.DataFrame) else nw.from_native(frame)
    columns = {}
    for cell, price in goal["cost"].items():
        if isinstance(price, str) and (rows.features is None or price not in rows.features):
            argument = f"cost[{cell!r}]"
            column = _select(table, _column_names(price, argument, list(table.columns)))
            values = read_numbers(unwrap(column, argument)).values
            columns[price] = values if rows.places is None else values[rows.places]
    if not columns:
        return dataset
    return replace(dataset, rows=replace(rows, prices=pd.DataFrame(columns)))


def _select(table: pd.DataFrame | nw.DataFrame[Any], names: list[Any]) -> Any:
    if not isinstance(table, pd.DataFrame):
        if table.implementation.is_polars():  # which would select by "*" or "^p.*$" as a pattern
            native = table.to_native()
            return type(native)({name: native.get_column(name) for name in names})
        return table[names].to_native()
    # By position, since pandas takes a list of True and False as a mask of rows.
    position = {name: i for i, name in enumerate(table.columns)}
    return table.iloc[:, [position[name] for name in names]]


def select_by(frame: pd.DataFrame, by: object) -> ByTable:
    """Return the columns of a frame that `by` names, as `read_by` takes them."""
    names, positions = _by_names(by, list(frame.columns))
    return ByTable(_select(frame, names), positions)


def _by_names(by: Any, available: Sequence[Hashable]) -> tuple[list[Any], PartPositions]:
    """Return the distinct names in `by`, and which of them make up each column of subgroups."""
    if has_inner_list(by):
        return distinct_parts(_column_names(parts_of(entry), "by", available) for entry in by)
    return distinct_parts([name] for name in _column_names(by, "by", available))


def _column_names(requested: Any, argument: str, available: Sequence[Hashable]) -> list[Any]:
    """Return an argument's column names as a list, and refuse any that is absent or ambiguous."""
    is_several = isinstance(requested, list | pd.Index | np.ndarray) or (
        isinstance(requested, tuple) and requested not in available
    )
    names = list(requested) if is_several else [requested]
    names = [name.item() if isinstance(name, np.generic) else name for name in names]
    if not names or not all(isinstance(name, Hashable) for name in names):
        raise InputError(
            argument,
            f"is a {type(requested).__name__}, but from_frame takes column names.",
            "Pass a name or a list of names, or pass the values to Report itself.",
        )
    n_available, n_requested = Counter(available), Counter(names)
    for name in names:
        if name not in n_available:
            raise InputError(
                argument,
                f"is {name!r}, which is not a column.",
                suggestion(name, available),
                InPython(crossing_hint(name) if argument == "by" else ""),
                InPython(_reading_hint(available)),
            )
        if n_available[name] > 1 or n_requested[name] > 1:
            raise InputError(
                argument,
                f"matches the column {name!r} more than once.",
                "Give each column a name of its own, and list it once.",
            )
    return names


def _reading_hint(available: Sequence[Hashable]) -> str:
    """Return advice where the column names suggest that a CSV file was read wrongly."""
    if len(available) == 1 and any(mark in str(available[0]) for mark in ";\t|,"):
        return "The frame has one column, so the file may have been read with the wrong sep=."
    if any(str(name).startswith("Unnamed: ") for name in available[1:]):
        return "If the file has lines above its header, read it with skiprows=."
    return ""


def _refuse_repeated_header(dataset: Dataset, names: Mapping[str, list[Any]]) -> None:
    """Refuse files joined end to end, whose later headers would count as two more classes."""
    labels = dataset.classes.labels
    headers = [names[argument][0] for argument in ("y_true", "y_pred") if argument in names]
    if dataset.task != "multiclass" or dataset.predicted is None or len(set(headers)) < 2:
        return
    if all(header in labels for header in headers):
        true, predicted = (labels.index(header) for header in headers)
        if np.array_equal(dataset.true == true, dataset.predicted == predicted):
            ending = f" contains {headers[1]!r}, which are the columns' own names."
            cause = f"contains {headers[0]!r} where ", Argument("y_pred"), ending
            raise InputError("y_true", cause, "The header seems to be repeated: drop those rows.")
