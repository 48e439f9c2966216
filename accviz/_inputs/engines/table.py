"""Select the user's columns under fixed names, and refuse early what an engine cannot count."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._data.dataset import Subgroups
from accviz._errors import InputError
from accviz._inputs.arguments import WEIGHTS
from accviz._inputs.columns.by import cross_parts
from accviz._inputs.columns.by_forms import PartPositions, check_width
from accviz._inputs.containers import read_array, unwrap
from accviz._inputs.engines.queries import (
    GroupSums,
    Lazy,
    across,
    as_floats,
    first_rows,
    select_as,
    tally_of,
)
from accviz._inputs.engines.subgroup_keys import KEY_PREFIX, encode_subgroups, with_codes
from accviz._inputs.labels.codes import MAX_CLASSES, read_labels, too_many_classes
from accviz._inputs.numeric import read_numbers
from accviz._text.phrases import LAZY_FRAME, STOP_STREAMING, InPython, Phrase

LABELS = ("y_true", "y_pred")
SCORE_PREFIX = "score_"

# Enough rows to show identifiers or scores among the labels, before the engine groups by them.
PREVIEW_ROWS = 2 * MAX_CLASSES


@dataclass(frozen=True)
class LazyTable:
    """A frame whose columns are named after the arguments, with every number a float64."""

    frame: Lazy
    label_columns: list[str]  # "y_true", and "y_pred" if it was given
    number_columns: dict[str, list[str]]  # the columns of each numeric argument
    score_argument: str  # "y_score" or "confidence"
    score_names: list[str]  # the user's names for the columns of scores
    score_type: nw.dtypes.DType  # their float type, to which a threshold is rounded
    subgroups: tuple[Subgroups, ...]  # of each column that `by` names, before any are crossed
    by_positions: PartPositions

    def subgroups_of(self, groups: GroupSums) -> tuple[Subgroups, ...]:
        """Return the columns of `by`, with a code for each group that a query has fetched.

        Columns are crossed only here, since the groups are just the combinations that have rows.
        """
        parts = with_codes(self.subgroups, groups)
        return cross_parts(parts, self.by_positions, tally_of(groups).rows)

    @property
    def subgroup_columns(self) -> list[str]:
        """The columns of the subgroups' codes, by which every count is split."""
        return [f"{KEY_PREFIX}{i}" for i in range(len(self.subgroups))]

    @property
    def score_columns(self) -> list[str]:
        """The frame's names for the columns of scores, in the user's order."""
        return self.number_columns.get(self.score_argument, [])

    @cached_property
    def scores(self) -> list[nw.Expr]:
        """An expression for each of `score_columns`."""
        return [nw.col(name) for name in self.score_columns]

    @property
    def score_dtype(self) -> np.dtype[Any]:
        """The scores' type in NumPy."""
        return np.dtype(str(self.score_type).lower())


def open_table(
    frame: Lazy, names: Mapping[str, list[str]], by_positions: PartPositions, are_logits: bool
) -> LazyTable:
    """Check the columns' types and the first labels, and return the columns under fixed names.

    `names` holds the user's columns for each argument. Logits are converted to probabilities.
    """
    check_width(len(by_positions))
    _check_arguments(names)
    schema = frame.collect_schema()
    labels = [argument for argument in LABELS if argument in names]
    score_argument = "confidence" if "confidence" in names else "y_score"
    numbers = {argument: [argument] for argument in (score_argument, *WEIGHTS) if argument in names}
    if score_argument in names:
        numbers[score_argument] = [f"{SCORE_PREFIX}{i}" for i in range(len(names[score_argument]))]
    columns = {argument: [argument] for argument in labels} | numbers
    if "by" in names:
        columns["by"] = [f"{KEY_PREFIX}{i}" for i in range(len(names["by"]))]
    frame = _select_aliases(frame, names, columns)

    _check_first_labels(first_rows(frame.select(labels), PREVIEW_ROWS))
    for argument, aliases in numbers.items():
        for name, alias in zip(names[argument], aliases, strict=True):
            _check_numeric(frame, alias, name, schema[name], argument)
    frame = as_floats(frame, [alias for aliases in numbers.values() for alias in aliases])

    score_names = names.get(score_argument, [])
    types = {schema[name] for name in score_names}
    is_one_float = len(types) == 1 and all(dtype.is_float() for dtype in types)
    score_type = types.pop() if is_one_float and not are_logits else nw.Float64()
    subgroups, codes = [], {}
    for name, alias in zip(names.get("by", ()), columns.get("by", ()), strict=True):
        column, codes[alias] = encode_subgroups(frame, alias, name)
        subgroups.append(column)
    frame = _with_tally_columns(frame.with_columns(**codes) if codes else frame, names)
    return LazyTable(
        frame=_from_logits(frame, numbers["y_score"]) if are_logits and score_names else frame,
        label_columns=labels,
        number_columns=numbers,
        score_argument=score_argument,
        score_names=score_names,
        score_type=score_type,
        subgroups=tuple(subgroups),
        by_positions=by_positions,
    )


def _select_aliases(
    frame: Lazy, names: Mapping[str, list[str]], aliases: Mapping[str, list[str]]
) -> Lazy:
    """Select the columns under their aliases, and copy any that serves several arguments."""
    first_alias: dict[str, str] = {}
    copies = {}
    for argument in aliases:
        for name, alias in zip(names[argument], aliases[argument], strict=True):
            if first_alias.setdefault(name, alias) != alias:
                copies[alias] = nw.col(first_alias[name])
    frame = select_as(frame, first_alias)
    return frame.with_columns(**copies) if copies else frame


def _from_logits(frame: Lazy, columns: list[str]) -> Lazy:
    """Replace several columns by their softmax, or one column by its sigmoid."""
    # No exponent is positive, since some engines raise an error on overflow.
    if len(columns) == 1:
        logit = nw.col(columns)
        sigmoid = ((logit - logit.abs()) / 2).exp() / (1 + (0 - logit.abs()).exp())
        return frame.with_columns(sigmoid.alias(columns[0]))
    frame = across(frame, columns, top="max")
    frame = frame.with_columns(**{name: (nw.col(name) - nw.col("top")).exp() for name in columns})
    frame = across(frame, columns, total="sum")
    frame = frame.with_columns(**{name: nw.col(name) / nw.col("total") for name in columns})
    return frame.drop("top", "total")


def _with_tally_columns(frame: Lazy, names: Mapping[str, list[str]]) -> Lazy:
    """Add the columns of each row's tally, as `combine_weights` works them out in memory."""
    weight = importance = nw.col("sample_weight")
    if "counts" in names:
        frame, weight = frame.with_columns(rows=nw.col("counts")), nw.col("counts") * importance
    if "sample_weight" in names:
        frame = frame.with_columns(weight=weight, square=weight * importance)
    return frame


def _check_arguments(names: Mapping[str, list[str]]) -> None:
    cause = "needs the rows themselves, and ", LAZY_FRAME, " gives only counts."
    for argument in names.keys() & {"features", "images"}:
        cure = "Leave it out, or collect a sample of the frame and pass that."
        raise InputError(argument, cause, InPython(cure, STOP_STREAMING))
    if "groups" in names:
        cure = "Collect the frame, or a sample of whole groups, and pass that."
        raise InputError("groups", cause, InPython(cure, STOP_STREAMING))
    for argument in (*LABELS, *WEIGHTS, "confidence"):
        if (width := len(names.get(argument, ()))) > 1:
            cure = (
                "A lazy frame takes one label per row: collect a multilabel or one-hot frame first."
                if argument in LABELS
                else "Pass one number per row."
            )
            raise InputError(argument, f"has {width} columns.", cure)


def _check_first_labels(first: pd.DataFrame) -> None:
    """Refuse lists, identifiers and scores among the labels of the frame's first rows."""
    for argument in first.columns:
        column = read_array(first[argument], argument)
        if column.is_matrix or column.is_ragged:
            raise InputError(
                argument,
                "contains lists.",
                InPython(
                    "A lazy frame takes one label per row: collect a frame of sets, sequences or "
                    "one-hot rows first.",
                    otherwise="Pass a column with one label per row.",
                ),
            )
        kind = first[argument].dtype.kind  # fractions have an error of their own
        values = first[argument].astype(str) if kind == "O" else first[argument]  # to be hashable
        if kind != "f" and (n_values := values.nunique()) > MAX_CLASSES + 1:
            raise too_many_classes(argument, n_values, f", in its first {len(first):,} rows,")
        read_labels(column)


def _check_numeric(
    frame: Lazy, alias: str, name: str, dtype: nw.dtypes.DType, argument: str
) -> None:
    if dtype.is_numeric() or dtype.is_boolean():
        return
    cure: Phrase = "Pass plain columns of numbers, with one column per class for scores."
    if "vector" in str(dtype).lower() or dtype == nw.Unknown:
        cure = InPython(
            "If it contains Spark ML's vectors, add a column for each class, such as "
            f"pyspark.ml.functions.vector_to_array({name!r})[1], and name those.",
            otherwise=cure,
        )
    elif not dtype.is_nested():  # text gets the advice that it gets in memory
        read_numbers(unwrap(first_rows(frame.select(alias), PREVIEW_ROWS)[alias], argument))
    raise InputError(argument, f"is the column {name!r}, of type {dtype}.", cure)
