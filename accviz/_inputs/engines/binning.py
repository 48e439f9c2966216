"""The later passes: count the rows in each bin of scores, and sum the losses that bins hide."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._arrays import Floats, Label
from accviz._data.classes import positions_of
from accviz._data.dataset import Dataset, ScoreDigest, Scores
from accviz._data.losses import log_loss
from accviz._data.one_vs_rest import one_vs_rest
from accviz._data.tally import ratio, tally_by
from accviz._decimals import as_compared, shortest_decimal
from accviz._inputs.engines import queries
from accviz._inputs.engines.batches import BatchCounter, ClassSums, Cuts, loss_terms, weighted
from accviz._inputs.engines.grid import Grid
from accviz._inputs.engines.queries import GroupSums, Lazy, add_all, one_if
from accviz._inputs.engines.streaming import count_in_batches, should_count_in_batches
from accviz._inputs.engines.survey import Survey
from accviz._inputs.engines.table import SCORE_PREFIX, LazyTable
from accviz._inputs.labels.codes import code_type
from accviz._stats.variance import mean_and_variance

# In these queries, `y_true` and `y_pred` hold positions of classes, from `_encode_labels`.
TRUE, PREDICTED, SCORE = nw.col("y_true"), nw.col("y_pred"), nw.col("score")
TRUE_SCORE, TOP_SCORE = nw.col("true_score"), nw.col("top_score")

# Each row's probability of its true class, for the log loss, and its Brier score.
LossInputs: TypeAlias = tuple[nw.Expr, nw.Expr]


def bin_scores(survey: Survey, grid: Grid, prevalence: float | None) -> Dataset:
    """Return a dataset with an aggregated row for each pair of labels, subgroup and bin.

    Its losses are averaged at `prevalence`, but its rows are not yet reweighted to it.
    """
    table, classes, is_binary = survey.table, survey.labels.classes, survey.labels.task == "binary"
    if is_binary:
        order = tuple(sorted(classes.labels, key=lambda label: label == classes.pos_label))
        score, losses = _binary_score(survey, grid, order)
    elif table.score_argument == "confidence":
        order, (score,) = classes.labels + classes.off_list, table.scores
        losses = 0 * SCORE, 0 * SCORE  # no loss is ever shown
    else:
        return _bin_multiclass(survey, grid)
    frame = _encode_labels(survey, order).with_columns(score=score)
    bins = _count_bins(frame, [*table.label_columns, *table.subgroup_columns], grid, losses)
    thresholds = grid.thresholds()
    if is_binary and "y_pred" in bins:
        thresholds = np.union1d(thresholds, _reproducing_threshold(bins, grid))
    scores = _binned_scores(survey, grid, bins, thresholds, _digest(bins, prevalence))
    return _with_bins(survey.labels, table, bins, order, scores)


def _binary_score(survey: Survey, grid: Grid, order: Sequence[Label]) -> tuple[nw.Expr, LossInputs]:
    """Return the score to cut and its loss inputs. `order` is the negative, then the positive."""
    table, columns = survey.table, survey.labels.classes.columns
    if len(table.scores) == 1:
        (score,) = table.scores
        if table.score_argument == "confidence":  # as `positive_probability` does in memory
            under_half = float(np.nextafter(*np.array([0.5, 0], grid.dtype)))
            complement = (1 - score).round(15).cast(table.score_type).cast(nw.Float64)
            unflagged = complement.clip(0, under_half)
            score = nw.when(PREDICTED == 1).then(score.clip(0.5)).otherwise(unflagged)
        return score, _binary_loss_inputs(score)
    negative, positive = (table.scores[columns.index(label)] for label in order)
    margin = (positive - negative).cast(table.score_type).cast(nw.Float64)
    return margin if grid.kind == "margin" else positive, _binary_loss_inputs(positive, negative)


def _reproducing_threshold(bins: pd.DataFrame, grid: Grid) -> list[float]:
    """Return a list of the threshold that reproduces `y_pred`, or an empty one if none does.

    The answer is exact, since the rows of each bin are also grouped by `y_pred`.
    """
    flagged = bins["y_pred"].to_numpy() == 1
    above = float(np.where(flagged, -np.inf, bins["highest"]).max())
    at_most = float(np.where(flagged, bins["lowest"], np.inf).min())
    near = 0.5 if grid.kind == "probability" else 0.0
    return [shortest_decimal(above, at_most, near, grid.dtype)] if above < at_most else []


def _bin_multiclass(survey: Survey, grid: Grid) -> Dataset:
    classes, thresholds = survey.labels.classes, grid.thresholds()
    if should_count_in_batches(survey.complete_rows, len(classes.columns)):
        counter = BatchCounter(
            score_columns=survey.table.score_columns,
            positions=_label_positions(survey, classes.columns),
            subgroup_columns=survey.table.subgroup_columns,
            tally_columns=queries.tally_columns(survey.table.frame),
            cuts=Cuts(as_compared(thresholds, grid.dtype)),
            probability_dtype=grid.dtype if grid.kind == "probability" else None,
        )
        bins, ranks, by_column, losses = count_in_batches(survey.complete_rows, counter)
    else:
        bins, ranks, by_column, losses = _sums_from_queries(survey, grid)
    class_bins = dict(zip(classes.columns, _split_by_column(by_column), strict=True))
    class_losses = dict(zip(classes.columns, _split_by_column(losses), strict=True))

    def against_the_rest(position: int, label: Label) -> Dataset:
        binary, digest = one_vs_rest(survey.labels, position), _digest(class_losses[label])
        binary = replace(binary, origin=replace(binary.origin, singled_out="one of many"))
        scores = _binned_scores(survey, grid, class_bins[label], thresholds, digest)
        return _with_bins(binary, survey.table, class_bins[label], (False, True), scores)

    binaries = tuple(against_the_rest(i, label) for i, label in enumerate(classes.labels))
    by_rank = tally_by(ranks["true_rank"].to_numpy(int), len(classes), queries.tally_of(ranks))
    digest = replace(_digest(bins), rank_weights=by_rank.weight, one_vs_rest=binaries)
    scores = _binned_scores(survey, grid, bins, thresholds, digest)
    share = float(np.average(ranks["beaten"], weights=ranks["group_size"]))
    scores = replace(scores, overruled=bool(ranks["overruled"].any()), share_overruled=share)
    return _with_bins(survey.labels, survey.table, bins, classes.columns, scores)


def _split_by_column(sums: pd.DataFrame) -> Iterator[GroupSums]:
    """Yield the sums of each column of scores, in the columns' order."""
    arrays = {name: sums[name].to_numpy() for name in sums.columns}  # quicker to slice than a frame
    for _, rows in sorted(sums.groupby("score_column").indices.items()):
        yield {name: values[rows] for name, values in arrays.items()}


def _sums_from_queries(survey: Survey, grid: Grid) -> ClassSums:
    scores = survey.table.scores
    argmax = nw.min_horizontal(  # the first column that has the top score
        one_if(score < TOP_SCORE) * len(scores) + i for i, score in enumerate(scores)
    )
    frame = _encode_labels(survey, survey.labels.classes.columns)
    frame = frame.with_columns(top_score=nw.max_horizontal(scores)).with_columns(top=argmax)
    if "y_pred" in survey.table.label_columns:
        frame = frame.with_columns(score=_pick(scores, PREDICTED))
    else:
        frame = frame.with_columns(y_pred=nw.col("top"), score=TOP_SCORE)
    frame = frame.with_columns(true_score=_pick(scores, TRUE))

    squares = add_all(_square(score.clip(0, 1)) for score in scores)
    losses = TRUE_SCORE, squares - 2 * TRUE_SCORE.clip(0, 1) + 1
    bins = _count_bins(frame, ["y_true", "y_pred", *survey.table.subgroup_columns], grid, losses)
    by_column = _count_one_vs_rest(frame.drop("score"), survey, grid)
    return ClassSums(bins, _count_ranks(frame, scores), by_column, one_vs_rest_losses=by_column)


def _count_ranks(frame: Lazy, scores: Sequence[nw.Expr]) -> pd.DataFrame:
    """Count the rows by how many classes rank above the true one.

    The prediction ranks first, and ties go to the earlier column.
    """
    n_ahead = add_all(
        one_if((score > TRUE_SCORE) | ((score == TRUE_SCORE) & (i < TRUE)) | (i == PREDICTED))
        for i, score in enumerate(scores)
    )
    ranked = frame.with_columns(
        true_rank=n_ahead * one_if(TRUE != PREDICTED),
        overruled=nw.col("top") != PREDICTED,
        beaten=TOP_SCORE > SCORE,
    )
    return queries.collect(queries.count_by(ranked, ["true_rank", "overruled", "beaten"]))


def _count_one_vs_rest(frame: Lazy, survey: Survey, grid: Grid) -> pd.DataFrame:
    """Bin every column of scores in one pass, each as a binary problem for its class."""
    columns, subgroups = survey.table.score_columns, survey.table.subgroup_columns
    marked = frame.with_columns(
        true_column=nw.concat_str(nw.lit(SCORE_PREFIX), TRUE),
        predicted_column=nw.concat_str(nw.lit(SCORE_PREFIX), PREDICTED),
    )
    kept = ["true_column", "predicted_column", *subgroups, *queries.tally_columns(frame)]
    stacked = queries.stack_scores(marked, columns, kept).with_columns(
        y_true=one_if(nw.col("score_column") == nw.col("true_column")),
        y_pred=one_if(nw.col("score_column") == nw.col("predicted_column")),
    )
    keys = ["score_column", "y_true", "y_pred", *subgroups]
    bins = _count_bins(stacked, keys, grid, _binary_loss_inputs(SCORE))
    return bins.assign(score_column=bins["score_column"].map(columns.index))


def _label_positions(survey: Survey, order: Sequence[Label]) -> dict[str, dict[Any, int]]:
    """Return, for each column of labels, the position in `order` of each of its values."""
    return {
        argument: dict(zip(labels, positions_of(labels.values(), order), strict=True))
        for argument, labels in survey.label_of_value.items()
    }


def _encode_labels(survey: Survey, order: Sequence[Label]) -> Lazy:
    """Replace each label by its position in `order`, and drop the blank and the ignored ones."""
    codes = {
        name: add_all(one_if(nw.col(name) == value) * (i + 1) for value, i in positions.items()) - 1
        for name, positions in _label_positions(survey, order).items()
    }
    return survey.complete_rows.with_columns(**codes).filter(*(nw.col(name) >= 0 for name in codes))


def _pick(scores: Sequence[nw.Expr], position: nw.Expr) -> nw.Expr:
    """Return each row's score from the column at `position`."""
    return add_all(score * one_if(position == i) for i, score in enumerate(scores))


def _binary_loss_inputs(positive: nw.Expr, negative: nw.Expr | None = None) -> LossInputs:
    error = positive.clip(0, 1) - TRUE
    if negative is None:
        return (positive.clip(0, 1) - (1 - TRUE)).abs(), _square(error)
    squares = _square(error) + _square(negative.clip(0, 1) - (1 - TRUE))
    return _pick([negative, positive], TRUE), squares / 2


def _square(value: nw.Expr) -> nw.Expr:
    return value * value  # far quicker than a power


def _count_bins(frame: Lazy, keys: Sequence[str], grid: Grid, losses: LossInputs) -> pd.DataFrame:
    """Fetch a row for each group of `keys` and bin of `score`, with its `lowest` score.

    For probabilities, the row also has their weighted sum and the sums of `loss_terms`.
    """
    terms = {}
    if grid.kind == "probability":
        tally = {name: nw.col(name) for name in queries.tally_columns(frame)}
        frame = frame.with_columns(true_probability=losses[0], brier=losses[1])
        frame = frame.with_columns(log_loss=log_loss(nw.col("true_probability"), grid.dtype))
        terms = {"probability": weighted(SCORE.clip(0, 1), tally)}
        terms |= loss_terms(nw.col("log_loss"), nw.col("brier"), tally)
        frame = frame.with_columns(**terms)
    sums = {name: nw.col(name).sum() for name in terms}
    if "y_pred" in keys:  # for `_reproducing_threshold`
        sums["highest"] = SCORE.max()
    binned = grid.with_bins(frame)
    return queries.collect(queries.count_by(binned, [*keys, "bin"], lowest=SCORE.min(), **sums))


def _digest(groups: GroupSums, prevalence: float | None = None) -> ScoreDigest:
    """Return the mean and the variance of each loss, or NaN where the scores are margins.

    With a `prevalence`, the two classes are strata with fixed shares.
    """
    if "log_loss" not in groups:
        return ScoreDigest(log_loss=np.nan, brier=np.nan)
    weights = queries.tally_of(groups)
    by_square = "_by_square" if weights.weighted else ""
    shares, stratum = np.ones(1), np.zeros(len(weights.rows), int)
    if prevalence is not None:
        shares, stratum = np.array([1 - prevalence, prevalence]), np.asarray(groups["y_true"], int)
    strata = tally_by(stratum, len(shares), weights)

    def sums(loss: str) -> Floats:
        terms = (np.asarray(groups[name]) for name in (loss, loss + by_square, f"{loss}_squared"))
        return np.column_stack([np.bincount(stratum, term, len(shares)) for term in terms])

    log, brier = (mean_and_variance(strata, sums(loss), shares) for loss in ("log_loss", "brier"))
    return ScoreDigest(log_loss=log[0], brier=brier[0], variances=(log[1], brier[1]))


def _binned_scores(
    survey: Survey, grid: Grid, bins: GroupSums, thresholds: Floats, digest: ScoreDigest
) -> Scores:
    """Return a score for each row of `bins`: the highest threshold at or below its scores."""
    cuts = as_compared(thresholds, grid.dtype)
    values = cuts[cuts.searchsorted(np.asarray(bins["lowest"]), "right") - 1].astype(grid.dtype)
    means = None
    if grid.kind == "probability":
        means = np.nan_to_num(ratio(np.asarray(bins["probability"]), queries.tally_of(bins).weight))
    declared = survey.score_kind_is_declared
    return Scores(values, grid.kind, declared, detail=digest, grid=thresholds, means=means)


def _with_bins(
    dataset: Dataset, table: LazyTable, bins: GroupSums, order: Sequence[Label], scores: Scores
) -> Dataset:
    """Return the dataset with `bins` as its rows. Their labels are positions in `order`."""
    labels = dataset.classes.labels + dataset.classes.off_list
    position = np.array(positions_of(order, labels), code_type(len(labels)))
    return replace(
        dataset,
        true=position[np.asarray(bins["y_true"], int)],
        predicted=position[np.asarray(bins["y_pred"], int)] if "y_pred" in bins else None,
        scores=scores,
        weights=queries.tally_of(bins),
        subgroups=table.subgroups_of(bins),
    )
