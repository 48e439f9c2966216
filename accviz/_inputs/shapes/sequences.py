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
    """The shape of each of the truth's sequences, whose elements become rows when flattened."""

    shapes: list[Shape]

    @classmethod
    def from_truth(cls, true: Unwrapped, kept_axis: int | None = None) -> Sequences:
        """Return the sequences of the truth.

        With `kept_axis=-1`, the last axis is not flattened, as it holds the labels of one row.
        """
        if true.is_ragged:
            return cls([part.shape[:kept_axis] for part in sequence_arrays(true)])
        return cls([true.values.shape[1:][:kept_axis]] * len(true))

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def of_row(self) -> Integers:
        """For each row, the position of the sequence that it is from."""
        return np.repeat(np.arange(len(self)), list(map(math.prod, self.shapes)))

    def entry_of_row(self, n_entries: int) -> Integers | None:
        """Return which of `n_entries` entries belongs to each row, or None if the number is wrong.

        There may be one entry for each sequence. If the sequences are batches, such as of
        sentences, there may instead be one for each member of a batch.
        """
        if n_entries == len(self):
            return self.of_row
        if min(map(len, self.shapes)) < 2 or n_entries != sum(shape[0] for shape in self.shapes):
            return None
        return Sequences([shape[1:] for shape in self.shapes for _ in range(shape[0])]).of_row

    def flatten(self, raw: Unwrapped) -> Unwrapped | None:
        """Return an argument with one row for each element, or None if its shape does not fit.

        It may have one more axis than the truth, such as for classes, which becomes the columns. An
        argument that already has a row for each element is returned unchanged.
        """
        is_flat = raw.values.ndim <= 2 and not raw.is_ragged
        if len(raw) == len(self) and raw.values.ndim > 1 and len(set(self.shapes)) == 1:
            if (last := _extra_axes(raw.values.shape[1:], self.shapes[0])) is not None:
                return Unwrapped(raw.argument, np.asarray(raw.values).reshape(-1, *last))
        elif len(raw) == len(self) and is_nested(raw):
            parts = sequence_arrays(raw)
            last_axes = {
                _extra_axes(part.shape, shape)
                for part, shape in zip(parts, self.shapes, strict=True)
                if part.size or math.prod(shape)
            }
            if len(last_axes) == 1 and (last := last_axes.pop()) is not None:
                rows = np.concatenate([part.reshape(-1, *last) for part in parts if part.size])
                return Unwrapped(raw.argument, rows)
        return raw if is_flat and len(raw) == len(self.of_row) else None

    def spread(self, container: Any, argument: str) -> Unwrapped:
        """Return one value for each row, repeating those that are given once for each sequence."""
        raw = read_array(container, argument)
        if (flat := self.flatten(raw)) is not None:
            return flat
        return replace(raw, values=raw.values[self._entries(argument, len(raw))])

    def spread_table(self, container: Any, argument: str) -> pd.DataFrame:
        """Return a table with one row for each element, repeating rows given for each sequence.

        A column that itself holds sequences is flattened instead of repeated.
        """
        if isinstance(container, list | tuple | np.ndarray):
            flat = self.flatten(read_array(container, argument))
            container = container if flat is None else flat.values
        if isinstance(container, dict):
            container = {name: self.spread(container[name], argument).values for name in container}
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
        """Return `entry_of_row(length)`, and refuse an argument whose length does not fit."""
        if (entries := self.entry_of_row(length)) is not None:
            return entries
        raise InputError(
            argument,
            f"has {length:,} entries, and y_true has {len(self):,} sequences with "
            f"{len(self.of_row):,} elements.",
            "Pass one entry per sequence, or one per element.",
        )


def is_nested(raw: Unwrapped) -> bool:
    """Tell whether each of an argument's entries is an array or a list, and not one value."""
    return raw.values.ndim > 1 or raw.is_ragged


def sequence_arrays(raw: Unwrapped) -> list[Array]:
    """Return each of an argument's sequences or batches as an array."""
    return [row if type(row) is np.ndarray else as_array(row) for row in raw.values]


def join_batches(raw: Unwrapped, n_rows: int, is_list: bool) -> Unwrapped:
    """Concatenate an answer's batches, if only that gives the `n_rows` rows of a flat truth.

    Otherwise return it unchanged. `is_list` says that the user passed a list or a tuple.
    """
    values = raw.values
    if len(raw) == n_rows and values.ndim > 2 and sum(n > 1 for n in values.shape[1:]) <= 1:
        return replace(raw, values=np.asarray(values).reshape(n_rows, -1))  # batches of one row
    if len(raw) == n_rows or not is_nested(raw) or raw.columns:
        return raw
    # A matrix, or pairs of scores, with too few rows can come to as many numbers by chance.
    if raw.is_matrix and (not is_list or values.shape[1] == 2):
        return raw
    parts = [np.atleast_1d(part) for part in sequence_arrays(raw) if part.size]
    if sum(map(len, parts)) != n_rows or len({part.shape[1:] for part in parts}) != 1:
        return raw
    return replace(raw, values=np.concatenate(parts))


def _extra_axes(shape: Shape, true_shape: Shape) -> Shape | None:
    """Return what `shape` has after `true_shape`: () or one axis. Return None if it does not fit.

    Axes of length 1 are ignored in both.
    """
    axes, true_axes = (tuple(n for n in sizes if n != 1) for sizes in (shape, true_shape))
    extra = axes[len(true_axes) :]
    return extra if axes[: len(true_axes)] == true_axes and len(extra) <= 1 else None
