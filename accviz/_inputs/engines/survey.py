"""The first pass: count each pair of labels, and find the gaps and the range of the numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._arrays import Floats, Label
from accviz._data.dataset import Dataset
from accviz._data.origin import Origin
from accviz._inputs import alignment, outcomes
from accviz._inputs.arguments import WEIGHTS, Arguments, class_options
from accviz._inputs.assemble import ignored_rows
from accviz._inputs.containers import unwrap
from accviz._inputs.engines import queries
from accviz._inputs.engines.grid import Grid
from accviz._inputs.engines.queries import Lazy, collect, count_by, one_if, tally_of
from accviz._inputs.engines.table import LazyTable
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.class_order import ColumnLayout
from accviz._inputs.labels.codes import MAX_CLASSES, Labels, read_labels, too_many_classes
from accviz._inputs.labels.indicators import is_multilabel
from accviz._inputs.numeric import Numbers, check_weights, infinite_values
from accviz._inputs.scores import resemblance, settle_kind, worst_row_sum


@dataclass(frozen=True)
class Survey:
    """What the first pass found."""

    table: LazyTable
    labels: Dataset  # an aggregated row for each pair of labels and subgroup, with no scores
    label_of_value: dict[str, dict[Any, Label]]  # for `y_true` and any `y_pred`
    grid: Grid | None  # None where there are no scores
    score_kind_is_declared: bool
    complete_rows: Lazy  # those with no null label, no missing number and no count of 0


def take_survey(table: LazyTable, arguments: Arguments) -> Survey:
    """Group the rows by their labels, and settle the task, the classes and the grid."""
    all_groups = _fetch_groups(table)
    alignment.check_lengths({"y_true": all_groups})
    options = class_options(arguments)
    is_ignored = ignored_rows(_read_labels(all_groups, "y_true"), options.ignored)
    groups, n_dropped = _usable_groups(all_groups[~is_ignored], table, arguments.missing, options)
    origin = Origin(
        title=None if arguments.title is None else str(arguments.title),
        dropped=n_dropped,
        ignored=int(np.nansum(tally_of(all_groups).rows[is_ignored])),
        ignored_labels=options.ignored,
    )
    labels = replace(
        _encode_groups(groups, table, arguments, options),
        weights=tally_of(groups),
        subgroups=table.subgroups_of(groups),
    )

    grid = _choose_grid(groups, table, arguments.score_kind) if table.scores else None
    if len(table.scores) > 1:
        are_named = outcomes.names_match_classes(tuple(table.score_names), labels.classes)
        origin = replace(origin, score_columns="fixed" if are_named else "by classes")
    if grid is not None:
        if table.score_argument == "confidence":
            origin = replace(origin, given_as="confidence")
            least = groups["confidence_low"].to_numpy(np.float64)
            if not outcomes.confidence_gives_probability(least, grid.kind, labels.classes):
                labels = replace(labels, task="multiclass")
        elif arguments.score_kind == "logit":
            origin = replace(origin, given_as="logits")
        if grid.kind == "margin" and arguments.score_kind == "auto":
            origin = replace(origin, scores_resemble=resemblance(*_range_of_scores(groups, table)))

    label_of_value = {
        argument: dict(zip(groups[argument], labels.classes.decode(codes).tolist(), strict=True))
        for argument, codes in (("y_true", labels.true), ("y_pred", labels.predicted))
        if codes is not None
    }
    return Survey(
        table=table,
        labels=replace(labels, origin=origin),
        label_of_value=label_of_value,
        grid=grid,
        score_kind_is_declared=arguments.score_kind != "auto",
        complete_rows=table.frame if len(groups) == len(all_groups) else _complete_rows(table),
    )


def _encode_groups(
    groups: pd.DataFrame, table: LazyTable, arguments: Arguments, options: ClassOptions
) -> Dataset:
    """Settle the task and the classes from the counted pairs of labels, and encode those."""
    counts, names, layout = tally_of(groups).rows, table.score_names, None
    check_weights(Numbers("counts", counts))  # only now is their total known
    true = _read_labels(groups, "y_true", options.declared)
    predicted = _read_labels(groups, "y_pred", options.declared) if "y_pred" in groups else None
    is_multilabel(true, predicted, None, arguments.task)  # raises for task="multilabel"
    if names and table.score_argument == "y_score":
        layout = ColumnLayout("y_score", len(names), tuple(names) if len(names) > 1 else None)
        options = replace(options, score_name=names[0] if len(names) == 1 else None)
    labels = outcomes.encode_labels(true, predicted, layout, options, counts)
    outcomes.check_task(arguments.task, labels.classes)
    return labels


def _read_labels(groups: pd.DataFrame, argument: str, declared: LabelList | None = None) -> Labels:
    return read_labels(unwrap(groups[argument], argument), declared)


def _exclusion_flags(table: LazyTable) -> dict[str, nw.Expr]:
    """Return a flag for each reason, other than its labels, for which a row does not count."""
    flags = {}
    for argument, columns in table.number_columns.items():
        magnitude = nw.col("sum" if len(columns) > 1 else columns[0]).abs()
        flags[f"{argument}_gap"] = magnitude.is_null() | queries.is_nan(magnitude)
    if "counts" in table.number_columns:
        flags["zero_count"] = ~flags["counts_gap"] & (nw.col("counts") == 0)
    return flags


def _complete_rows(table: LazyTable) -> Lazy:
    frame, flags = table.frame, list(_exclusion_flags(table).values())
    flags += [nw.col(argument).is_null() for argument in table.label_columns]
    if len(table.scores) > 1:
        frame = queries.across(frame, table.score_columns, sum="sum")
    return frame.filter(queries.add_all(map(one_if, flags)) == 0)


def _fetch_groups(table: LazyTable) -> pd.DataFrame:
    """Fetch a row for each combination of labels, subgroups and exclusion flags.

    Each numeric argument has its extremes in `<argument>_low` and `<argument>_high`, and several
    columns of scores have those of their row sums in `sum_low` and `sum_high`. `fraction` is the
    largest count that is not whole, or 0. `decade` is the mean log10 of the scores' magnitude.
    """
    frame, lows, highs, means = table.frame, {}, {}, {}
    for argument, columns in table.number_columns.items():
        lows[f"{argument}_low"] = nw.col(columns if len(columns) == 1 else "least")
        highs[f"{argument}_high"] = nw.col(columns if len(columns) == 1 else "greatest")
    if "counts" in table.number_columns:
        highs["fraction"] = nw.col("counts") * one_if(nw.col("counts").fill_null(0) % 1 > 0)
    if len(table.scores) > 1:
        frame = queries.across(frame, table.score_columns, least="min", greatest="max", sum="sum")
        lows["sum_low"] = highs["sum_high"] = nw.col("sum")
    if scores := table.scores:
        score = scores[1] - scores[0] if len(scores) == 2 else highs[f"{table.score_argument}_high"]
        means["decade"] = nw.when(score.abs() > 0).then(score.abs()).log(10)

    flags = _exclusion_flags(table)
    query = count_by(
        frame.with_columns(**flags, **lows, **highs, **means) if flags else frame,
        [*table.label_columns, *table.subgroup_columns, *flags],
        **{name: nw.col(name).min() for name in lows},
        **{name: nw.col(name).max() for name in highs},
        **{name: nw.col(name).mean() for name in means},
    )
    groups = collect(query.head(MAX_CLASSES))
    if len(groups) < MAX_CLASSES:
        return groups
    for argument in table.label_columns:  # many groups are fine if they are pairs of few classes
        values = count_by(table.frame.select(argument).drop_nulls(), [argument])
        n_values = int(collect(values.select(n=nw.len()))["n"].iloc[0])
        if n_values > MAX_CLASSES:
            _read_labels(collect(values.head(MAX_CLASSES)), argument)  # to refuse fractions as such
            raise too_many_classes(argument, n_values)
    return collect(query)


def _usable_groups(
    groups: pd.DataFrame, table: LazyTable, missing: str, options: ClassOptions
) -> tuple[pd.DataFrame, int]:
    """Return the groups that count, and the number of rows that were dropped for gaps.

    Gaps, infinities and bad weights raise the errors that they raise in memory.
    """
    gaps = {
        name: _read_labels(groups, name, options.declared).missing() for name in table.label_columns
    }
    for argument in table.number_columns:
        if np.isinf(_extremes(groups, argument)).any():
            raise infinite_values(argument)
        gaps[argument] = groups[f"{argument}_gap"].to_numpy(bool)
    for argument, is_gap in gaps.items():
        if is_gap.any() and missing == "raise":
            is_text = argument == "y_pred" and any(isinstance(v, str) for v in groups[argument])
            n_rows = int(groups["group_size"][is_gap].sum())
            raise alignment.missing_values(argument, n_rows, is_text=is_text)
    incomplete = np.any(list(gaps.values()), axis=0)
    if incomplete.all():
        raise alignment.all_rows_missing_error()

    # A row whose count is missing is dropped as one row. A row whose count is 0 does not exist.
    rows = np.where(gaps.get("counts", False), groups["group_size"], tally_of(groups).rows)
    groups = groups[~incomplete]
    if "zero_count" in groups and not groups["zero_count"].all():
        groups = groups[~groups["zero_count"].to_numpy(bool)]
    for argument in WEIGHTS:
        if argument in table.number_columns:
            fractions = groups["fraction"] if argument == "counts" else []
            check_weights(Numbers(argument, np.append(_extremes(groups, argument), fractions)))
    return groups, int(rows[incomplete].sum())


def _choose_grid(groups: pd.DataFrame, table: LazyTable, score_kind: str) -> Grid:
    """Decide whether the scores are probabilities or margins, and return a grid that suits them."""
    extremes, worst_sum = _range_of_scores(groups, table)
    low, high = float(extremes.min()), float(extremes.max())
    score_kind = "probability" if score_kind == "logit" else score_kind  # `open_table` converted
    row_sum = 1.0 if worst_sum is None else worst_sum
    if settle_kind(score_kind, extremes, row_sum, table.score_argument) == "probability":
        if table.score_argument == "confidence":  # a binary task also bins 1 - confidence
            low = min(low, 1 - high)
        return Grid.of_probabilities(table.score_dtype, low, high)
    if len(table.scores) == 2:  # the threshold applies to their difference
        low, high = low - high, high - low
    nonzero = groups.dropna(subset="decade")
    decade = np.average(nonzero["decade"], weights=nonzero["group_size"]) if len(nonzero) else 0
    return Grid.of_margins(table.score_dtype, low, high, float(decade))


def _range_of_scores(groups: pd.DataFrame, table: LazyTable) -> tuple[Floats, float | None]:
    """Return each group's extreme scores, and for several columns the row sum farthest from 1."""
    worst_sum = worst_row_sum(_extremes(groups, "sum")[:, None]) if len(table.scores) > 1 else None
    return _extremes(groups, table.score_argument), worst_sum


def _extremes(groups: pd.DataFrame, name: str) -> Floats:
    return groups[[f"{name}_low", f"{name}_high"]].to_numpy(np.float64).ravel()
