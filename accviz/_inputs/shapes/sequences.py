"""Flatten batches, sequences and masks, so that each of their elements is a row."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Integers
from accviz._errors import InputError
from accviz._inputs.columns.features import read_features
from accviz._inputs.containers import Unwrapped, as_array, read_array

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Sequences:
    """The shape of the rows in each of the truth's sequences."""

    shapes: list[Shape]

    @classmethod
    def of(cls, true: Unwrapped, kept_axis: int | None = None) -> Sequences:
        """Take the shapes from the truth, up to any axis that stays within a row."""
        if true.is_ragged:
            return cls([part.shape[:kept_axis] for part in parts_of(true)])
        return cls([true.values.shape[1:][:kept_axis]] * len(true))

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def of_row(self) -> Integers:
        """The sequence that each row is from."""
        return np.repeat(np.arange(len(self)), list(map(math.prod, self.shapes)))

    def entry_of_row(self, n_entries: int) -> Integers | None:
        """Give each row's entry, if there is one a sequence, or one for each in a batch of them."""
        if n_entries == len(self):
            return self.of_row
        if min(map(len, self.shapes)) < 2 or n_entries != sum(shape[0] for shape in self.shapes):
            return None
        return Sequences([shape[1:] for shape in self.shapes for _ in range(shape[0])]).of_row

    def flatten(self, given: Unwrapped) -> Unwrapped | None:
        """Give a row for each element, keeping any further last axis. None for another shape."""
        is_flat = given.values.ndim <= 2 and not given.is_ragged
        if len(given) == len(self) and given.values.ndim > 1 and len(set(self.shapes)) == 1:
            if (last := _further_axes(given.values.shape[1:], self.shapes[0])) is not None:
                return Unwrapped(given.argument, np.asarray(given.values).reshape(-1, *last))
        elif len(given) == len(self) and (given.values.ndim > 1 or given.is_ragged):
            parts = parts_of(given)
            last_axes = {
                _further_axes(part.shape, shape)
                for part, shape in zip(parts, self.shapes, strict=True)
                if part.size or math.prod(shape)
            }
            if len(last_axes) == 1 and (last := last_axes.pop()) is not None:
                rows = np.concatenate([part.reshape(-1, *last) for part in parts if part.size])
                return Unwrapped(given.argument, rows)
        return given if is_flat and len(given) == len(self.of_row) else None

    def spread(self, container: Any, argument: str) -> Unwrapped:
        """Read a value for each row, or repeat one that is given for each sequence."""
        given = read_array(container, argument)
        if (flat := self.flatten(given)) is not None:
            return flat
        return replace(given, values=given.values[self._entries(argument, len(given))])

    def spread_table(self, container: Any, argument: str) -> pd.DataFrame:
        """Do the same for a table, whose columns may each hold sequences too."""
        if isinstance(container, list | tuple | np.ndarray):
            flat = self.flatten(read_array(container, argument))
            container = container if flat is None else flat.values
        if isinstance(container, dict):
            columns = {name: self.spread(each, argument) for name, each in container.items()}
            container = {name: each.values for name, each in columns.items()}
        table = read_features(container, argument)
        if len(table) == len(self.of_row):
            return table
        rows = table.iloc[self._entries(argument, len(table))]
        for i in np.flatnonzero(table.dtypes == np.dtype(object)).tolist():
            flat = self.flatten(read_array(table.iloc[:, i], argument))
            if flat is not None and not flat.is_matrix:
                rows = rows.copy()
                rows.isetitem(i, flat.values)
        return rows

    def _entries(self, argument: str, length: int) -> Integers:
        if (entries := self.entry_of_row(length)) is not None:
            return entries
        raise InputError(
            argument,
            f"has {length:,} entries, and y_true has {len(self):,} sequences with "
            f"{len(self.of_row):,} elements.",
            "Pass one entry a sequence, or one an element.",
        )


def parts_of(given: Unwrapped) -> list[Array]:
    """Give each sequence as an array."""
    return [row if type(row) is np.ndarray else as_array(row) for row in given.values]


def joined(given: Unwrapped, n_rows: int, is_list: bool) -> Unwrapped:
    """Join an answer's batches, where only that gives as many rows as the flat truth has."""
    values = given.values
    if len(given) == n_rows and values.ndim > 2 and sum(n > 1 for n in values.shape[1:]) <= 1:
        return replace(given, values=np.asarray(values).reshape(n_rows, -1))  # batches of one row
    if len(given) == n_rows or not (values.ndim > 1 or given.is_ragged) or given.columns:
        return given
    # A matrix, or pairs of scores, with too few rows can come to as many numbers by chance.
    if given.is_matrix and (not is_list or values.shape[1] == 2):
        return given
    parts = [np.atleast_1d(part) for part in parts_of(given) if part.size]
    if sum(map(len, parts)) != n_rows or len({part.shape[1:] for part in parts}) != 1:
        return given
    return replace(given, values=np.concatenate(parts))


def _further_axes(shape: Shape, of_truth: Shape) -> Shape | None:
    """Give the one axis or none that a shape has after the truth's. Axes of one do not count."""
    own, true = (tuple(n for n in each if n != 1) for each in (shape, of_truth))
    return own[len(true) :] if own[: len(true)] == true and len(own) <= len(true) + 1 else None
