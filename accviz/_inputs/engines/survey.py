"""The first pass: count each pair of labels, and find the gaps and the range of the numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._arrays import Floats, Label, Mask
from accviz._data.dataset import Dataset
from accviz._data.origin import Origin
from accviz._inputs import alignment
from accviz._inputs.arguments import Arguments
from accviz._inputs.assemble import Source, assemble, ignored_rows
from accviz._inputs.containers import unwrap
from accviz._inputs.engines.grid import Grid
from accviz._inputs.engines.queries import (
    Lazy,
    across,
    collect,
    grouped,
    is_nan,
    one_if,
    tally_of,
    total,
)
from accviz._inputs.engines.subgroup_keys import with_codes
from accviz._inputs.engines.table import WEIGHTS, LazyTable
from accviz._inputs.labels.class_options import read_declared, read_ignored
from accviz._inputs.labels.codes import MAX_CLASSES, read_labels, too_many_classes
from accviz._inputs.numeric import Numbers, check_weights, infinite_values
from accviz._inputs.scores import resemblance, settle_kind


@dataclass(frozen=True)
class Survey:
    """What the first pass found. Any scores in `dataset` are zeros, until they are binned."""

    table: LazyTable
    dataset: Dataset
    spellings: dict[str, dict[Any, Label]]  # each column's labels, by the engine's value for them
    grid: Grid | None
    complete: Lazy  # the rows that have all their numbers


def take_survey(table: LazyTable, arguments: Arguments) -> Survey:
    """Group the rows by their labels, and read the groups as rows with `counts`."""
    fetched = _fetch_groups(table)
    alignment.check_lengths({"y_true": fetched})
    wanted, ignored = _without_ignored(fetched, arguments)
    groups, dropped = _usable_groups(wanted, table, arguments)
    complete = table.frame if len(groups) == len(fetched) else _complete_rows(table)
    weights = tally_of(groups)

    columns: dict[str, Any] = {argument: groups[argument] for argument in table.labels}
    kind = "margin"
    if table.score_argument == "confidence":  # whose least decides what the slider is
        columns["confidence"] = groups["confidence_low"]
        kind = _choose_grid(groups, table, arguments.score_kind).kind
    elif table.scores:  # their names and their number help to settle the classes
        blank = np.zeros((len(groups), len(table.scores)), np.float32)
        columns["y_score"] = pd.DataFrame(blank, columns=table.score_names)
    dataset = assemble(
        replace(
            arguments,
            **columns,
            by=None,
            sample_weight=None,
            counts=weights.rows,
            score_kind=kind,
        ),
        Source(Origin(dropped=dropped, ignored=ignored), has_rows=False),
    )
    spellings = {
        argument: dict(zip(groups[argument], dataset.classes.decode(codes).tolist(), strict=True))
        for argument, codes in (("y_true", dataset.true), ("y_pred", dataset.predicted))
        if argument in table.labels and codes is not None
    }
    grid = None
    if dataset.scores is not None:
        grid = _choose_grid(groups, table, arguments.score_kind)
        declared = arguments.score_kind != "auto"
        dataset = replace(
            dataset, scores=replace(dataset.scores, kind=grid.kind, declared=declared)
        )
        if arguments.score_kind == "logit":
            dataset = replace(dataset, origin=replace(dataset.origin, given_as="logits"))
        elif grid.kind == "margin" and not declared:
            resembles = resemblance(*_range_of_scores(groups, table))
            dataset = replace(dataset, origin=replace(dataset.origin, scores_resemble=resembles))
    return Survey(
        table,
        replace(dataset, weights=weights, subgroups=with_codes(table.subgroups, groups)),
        spellings,
        grid,
        complete,
    )


def _flags(table: LazyTable) -> dict[str, nw.Expr]:
    """Give the reasons, other than its labels, for which a row does not count."""
    flags = {}
    for argument, columns in table.numbers.items():
        size = nw.col("sum" if len(columns) > 1 else columns[0]).abs()
        flags[f"{argument}_gap"] = size.is_null() | is_nan(size)
    if "counts" in table.numbers:
        flags["absent"] = ~flags["counts_gap"] & (nw.col("counts") == 0)
    return flags


def _complete_rows(table: LazyTable) -> Lazy:
    flags = [*_flags(table).values(), *(nw.col(argument).is_null() for argument in table.labels)]
    frame = across(table.frame, columns, sum="sum") if (columns := _matrix(table)) else table.frame
    return frame.filter(total(map(one_if, flags)) == 0)


def _matrix(table: LazyTable) -> list[str]:
    """Name the columns of scores, if there are several."""
    return table.numbers[table.score_argument] if len(table.score_names) > 1 else []


def _fetch_groups(table: LazyTable) -> pd.DataFrame:
    """Give a row for each mix of labels and flags, with the extremes of its numbers."""
    frame, lows, highs, others = table.frame, {}, {}, {}
    for argument, columns in table.numbers.items():
        is_one = len(columns) == 1
        lows[f"{argument}_low"] = nw.col(columns if is_one else "least")
        highs[f"{argument}_high"] = nw.col(columns if is_one else "greatest")
    if "counts" in table.numbers:
        counts = nw.col("counts")
        highs["fraction"] = counts * one_if(counts.fill_null(0) % 1 > 0)
    if columns := _matrix(table):
        frame = across(frame, columns, least="min", greatest="max", sum="sum")
        lows["sum_low"] = highs["sum_high"] = nw.col("sum")
    if scores := table.scores:
        size = (
            scores[1] - scores[0] if len(scores) == 2 else highs[f"{table.score_argument}_high"]
        ).abs()
        others["decade"] = nw.when(size > 0).then(size).log(10)

    flags = _flags(table)
    query = grouped(
        frame.with_columns(**flags, **lows, **highs, **others) if flags else frame,
        [*table.labels, *table.keys, *flags],
        **{name: nw.col(name).min() for name in lows},
        **{name: nw.col(name).max() for name in highs},
        **{name: nw.col(name).mean() for name in others},
    )
    groups = collect(query.head(MAX_CLASSES))
    if len(groups) < MAX_CLASSES:
        return groups
    for argument in table.labels:  # many groups are fine, so long as they are pairs of classes
        _check_class_count(table.frame, argument)
    return collect(query)


def _check_class_count(frame: Lazy, argument: str) -> None:
    values = grouped(frame.select(argument).drop_nulls(), [argument])
    n_values = int(collect(values.select(n=nw.len()))["n"].iloc[0])
    if n_values > MAX_CLASSES:
        read_labels(unwrap(collect(values.head(MAX_CLASSES))[argument], argument))  # fractions?
        raise too_many_classes(argument, n_values)


def _without_ignored(groups: pd.DataFrame, arguments: Arguments) -> tuple[pd.DataFrame, int]:
    true = read_labels(unwrap(groups["y_true"], "y_true"))
    marked = ignored_rows(true, read_ignored(arguments.ignore))
    return groups[~marked], int(np.nansum(tally_of(groups).rows[marked]))


def _usable_groups(
    groups: pd.DataFrame, table: LazyTable, arguments: Arguments
) -> tuple[pd.DataFrame, int]:
    """Check gaps and weights as in memory. Give the groups that count, and the rows dropped."""
    declared = read_declared(arguments.classes) or ()
    gaps: dict[str, Mask] = {
        argument: read_labels(unwrap(groups[argument], argument), declared).missing()
        for argument in table.labels
    }
    for argument in table.numbers:
        if np.isinf(_extremes(groups, argument)).any():
            raise infinite_values(argument)
        gaps[argument] = groups[f"{argument}_gap"].to_numpy(bool)
    for argument, is_gap in gaps.items():
        if is_gap.any() and arguments.missing == "raise":
            is_text = any(isinstance(label, str) for label in groups.get(argument, ()))
            n_rows = int(groups["lines"][is_gap].sum())
            raise alignment.missing_values(
                argument, n_rows, is_text=is_text and argument == "y_pred"
            )
    incomplete = np.any(list(gaps.values()), axis=0)
    if incomplete.all():
        raise alignment.nothing_left()

    # A row with no count is dropped as one row, and a row repeated no times is not there.
    rows = np.where(gaps.get("counts", False), groups["lines"], tally_of(groups).rows)
    groups = groups[~incomplete]
    if "absent" in groups and not groups["absent"].all():
        groups = groups[~groups["absent"].to_numpy(bool)]
    for argument in WEIGHTS:
        if argument in table.numbers:
            fractions = groups["fraction"] if argument == "counts" else []
            check_weights(Numbers(argument, np.append(_extremes(groups, argument), fractions)))
    return groups, int(rows[incomplete].sum())


def _choose_grid(groups: pd.DataFrame, table: LazyTable, score_kind: str) -> Grid:
    (low, high, worst_sum), width = _range_of_scores(groups, table), len(table.scores)
    score_kind = "probability" if score_kind == "logit" else score_kind
    total = 1.0 if worst_sum is None else worst_sum
    if settle_kind(score_kind, low, high, total, table.score_argument) == "probability":
        if table.score_argument == "confidence":  # either class's probability may come of it
            low = min(low, 1 - high)
        return Grid.of_probabilities(table.score_dtype, low, high)
    if width == 2:  # the slider cuts their difference
        low, high = low - high, high - low
    known = groups.dropna(subset="decade")
    decade = np.average(known["decade"], weights=known["lines"]) if len(known) else 0
    return Grid.of_margins(table.score_dtype, low, high, float(decade))


def _range_of_scores(groups: pd.DataFrame, table: LazyTable) -> tuple[float, float, float | None]:
    """Give the least score, the greatest, and of several columns the row sum farthest from 1."""
    extremes = _extremes(groups, table.score_argument)
    sums = _extremes(groups, "sum") if len(table.scores) > 1 else None
    worst_sum = None if sums is None else float(sums[np.abs(sums - 1).argmax()])
    return float(extremes.min()), float(extremes.max()), worst_sum


def _extremes(groups: pd.DataFrame, name: str) -> Floats:
    return groups[[f"{name}_low", f"{name}_high"]].to_numpy(np.float64).ravel()
