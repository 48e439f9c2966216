"""The later passes: count the rows in each bin, and sum what binning would lose."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._arrays import Floats, Label
from accviz._data.dataset import Dataset, ScoreDigest, Scores
from accviz._data.one_vs_rest import one_vs_rest
from accviz._data.tally import mean_and_variance, ratio, tally_by
from accviz._decimals import as_compared, shortest_decimal
from accviz._inputs.engines.batches import BatchCounter, ClassSums, Cuts
from accviz._inputs.engines.grid import Grid
from accviz._inputs.engines.queries import (
    GroupSums,
    Lazy,
    by_weight,
    collect,
    grouped,
    one_if,
    stack_scores,
    sums_in,
    tally_of,
    total,
)
from accviz._inputs.engines.streaming import count_in_batches, is_worth_streaming
from accviz._inputs.engines.subgroup_keys import with_codes
from accviz._inputs.engines.survey import Survey
from accviz._inputs.engines.table import SCORE_PREFIX
from accviz._inputs.labels.codes import code_type

# In the engine, `y_true` and `y_pred` become the numbers of their classes' columns of scores.
TRUE, PREDICTED, SCORE = nw.col("y_true"), nw.col("y_pred"), nw.col("score")

# What the losses are made from: each row's probability of the truth, and its squared error.
Errors: TypeAlias = tuple[nw.Expr, nw.Expr]
LOSSES = ("log_loss", "brier")


def bin_scores(survey: Survey, grid: Grid, prevalence: float | None) -> Dataset:
    """Give the surveyed dataset with a row for each bin of each pair of labels."""
    if survey.dataset.task == "binary":
        return _binary(survey, grid, prevalence)
    return (_multiclass if survey.dataset.has_class_scores else _with_confidence)(survey, grid)


def _binary(survey: Survey, grid: Grid, prevalence: float | None) -> Dataset:
    table, classes = survey.table, survey.dataset.classes
    assert classes.positive is not None
    order = classes.labels[1 - classes.positive], classes.labels[classes.positive]
    if len(table.scores) == 1:
        (score,) = table.scores
        if table.score_argument == "confidence":
            under_half = float(np.nextafter(*np.array([0.5, 0], grid.dtype)))
            other = (
                (1 - score).round(15).cast(table.score_type).cast(nw.Float64).clip(0, under_half)
            )
            score = nw.when(PREDICTED == 1).then(score.clip(0.5)).otherwise(other)
        errors = _binary_errors(score, None)
    else:
        negative, score = (table.scores[classes.columns.index(label)] for label in order)
        errors = _binary_errors(score, negative)
        if grid.kind == "margin":
            score = (score - negative).cast(table.score_type).cast(nw.Float64)

    frame = _numbered(survey, order).with_columns(score=score)
    bins = _count_bins(frame, [*table.labels, *table.keys], grid, errors)
    thresholds = grid.thresholds()
    if "y_pred" in bins:
        thresholds = np.union1d(thresholds, _reproducing_threshold(bins, grid))
    return _as_rows(survey.dataset, bins, order, thresholds, grid, _digest(bins, prevalence))


def _reproducing_threshold(bins: pd.DataFrame, grid: Grid) -> list[float]:
    """Find any threshold that gives `y_pred`. It is exact, since `y_pred` parts the bins too."""
    flagged = bins["y_pred"].to_numpy() == 1
    above = float(np.where(flagged, -np.inf, bins["highest"]).max())
    at_most = float(np.where(flagged, bins["lowest"], np.inf).min())
    near = 0.5 if grid.kind == "probability" else 0.0
    return [shortest_decimal(above, at_most, near, grid.dtype)] if above < at_most else []


def _with_confidence(survey: Survey, grid: Grid) -> Dataset:
    classes, (confidence,) = survey.dataset.classes, survey.table.scores
    order = classes.labels + classes.off_list
    frame = _numbered(survey, order).with_columns(score=confidence)
    keys = ["y_true", "y_pred", *survey.table.keys]
    bins = _count_bins(frame, keys, grid, (0 * SCORE, 0 * SCORE))  # no loss is ever shown
    return _as_rows(survey.dataset, bins, order, grid.thresholds(), grid, _digest(bins))


def _multiclass(survey: Survey, grid: Grid) -> Dataset:
    classes, thresholds = survey.dataset.classes, grid.thresholds()
    if is_worth_streaming(survey.complete, len(classes.columns)):
        bins, ranks, by_column, losses = _sums_of_batches(survey, grid, thresholds)
    else:
        bins, ranks, by_column, losses = _sums_of_queries(survey, grid)
    own_bins = dict(zip(classes.columns, _split_by_column(by_column), strict=True))
    own_losses = dict(zip(classes.columns, _split_by_column(losses), strict=True))

    def against_the_rest(position: int, label: Label) -> Dataset:
        alone, digest = one_vs_rest(survey.dataset, position), _digest(own_losses[label])
        return _as_rows(alone, own_bins[label], (False, True), thresholds, grid, digest)

    binary = tuple(against_the_rest(*each) for each in enumerate(classes.labels))
    by_rank = tally_by(ranks["place"].to_numpy(int), len(classes.columns), tally_of(ranks))
    digest = replace(_digest(bins), rank_weights=by_rank.weight, one_vs_rest=binary)
    dataset = _as_rows(survey.dataset, bins, classes.columns, thresholds, grid, digest)
    assert dataset.scores is not None
    overruled = bool(ranks["overruled"].any())
    share = float(np.average(ranks["beaten"], weights=ranks["lines"]))
    found = replace(dataset.scores, overruled=overruled, share_overruled=share)
    return replace(dataset, scores=found)


def _split_by_column(bins: pd.DataFrame) -> Iterator[GroupSums]:
    arrays = {name: bins[name].to_numpy() for name in bins.columns}  # quicker to slice than a frame
    for _, rows in sorted(bins.groupby("of").indices.items()):
        yield {name: values[rows] for name, values in arrays.items()}


def _sums_of_batches(survey: Survey, grid: Grid, thresholds: Floats) -> ClassSums:
    table, place = survey.table, _places(survey, survey.dataset.classes.columns)
    scores, sums = table.numbers["y_score"], sums_in(table.frame)
    tiny = _tiny(grid) if grid.kind == "probability" else None
    cuts = Cuts(as_compared(thresholds, grid.dtype))
    frame = survey.complete.select(*place, *table.keys, *sums, *scores)
    return count_in_batches(frame, BatchCounter(scores, place, table.keys, sums, cuts, tiny))


def _sums_of_queries(survey: Survey, grid: Grid) -> ClassSums:
    scores, order = survey.table.scores, survey.dataset.classes.columns
    best = nw.col("best")
    first_best = nw.min_horizontal(
        one_if(score < best) * len(scores) + i for i, score in enumerate(scores)
    )
    frame = _numbered(survey, order)
    guessed = frame.with_columns(best=nw.max_horizontal(scores)).with_columns(top=first_best)
    if "y_pred" in survey.table.labels:
        guessed = guessed.with_columns(score=_pick(scores, PREDICTED))
    else:
        guessed = guessed.with_columns(y_pred=nw.col("top"), score=best)
    guessed = guessed.with_columns(own=_pick(scores, TRUE))

    squares = total(_square(score.clip(0, 1)) for score in scores)
    errors = nw.col("own"), squares - 2 * nw.col("own").clip(0, 1) + 1
    bins = _count_bins(guessed, ["y_true", "y_pred", *survey.table.keys], grid, errors)
    by_column = _count_each_column(guessed.drop("score"), survey, grid)
    return ClassSums(bins, _count_ranks(guessed, scores), by_column, by_column)


def _count_ranks(frame: Lazy, scores: Sequence[nw.Expr]) -> pd.DataFrame:
    """Count by how many classes lead the true one. The prediction leads, and ties go by column."""
    own = nw.col("own")
    ahead = total(
        one_if((score > own) | ((score == own) & (i < TRUE)) | (i == PREDICTED))
        for i, score in enumerate(scores)
    )
    ranked = frame.with_columns(
        place=ahead * one_if(TRUE != PREDICTED),
        overruled=nw.col("top") != PREDICTED,
        beaten=nw.col("best") > SCORE,
    )
    return collect(grouped(ranked, ["place", "overruled", "beaten"]))


def _count_each_column(frame: Lazy, survey: Survey, grid: Grid) -> pd.DataFrame:
    """Bin every column in one pass, as a binary problem for its class."""
    columns, keys = survey.table.numbers["y_score"], survey.table.keys
    marked = frame.with_columns(
        own=nw.concat_str(nw.lit(SCORE_PREFIX), TRUE),
        chosen=nw.concat_str(nw.lit(SCORE_PREFIX), PREDICTED),
    )
    stacked = stack_scores(marked, columns, ["own", "chosen", *keys, *sums_in(frame)]).with_columns(
        y_true=one_if(nw.col("of") == nw.col("own")),
        y_pred=one_if(nw.col("of") == nw.col("chosen")),
    )
    keys = ["of", "y_true", "y_pred", *keys]
    bins = _count_bins(stacked, keys, grid, _binary_errors(SCORE, None))
    return bins.assign(of=bins["of"].map({name: i for i, name in enumerate(columns)}))


def _places(survey: Survey, order: Sequence[Label]) -> dict[str, dict[Any, int]]:
    """Give the place in `order` of each value of each column of labels."""
    place = {label: i for i, label in enumerate(order)}
    return {
        argument: {value: place[label] for value, label in spelt.items()}
        for argument, spelt in survey.spellings.items()
    }


def _numbered(survey: Survey, order: Sequence[Label]) -> Lazy:
    """Replace each label by its place in `order`, and leave out the rows with a blank one."""
    numbers = {
        name: total(one_if(nw.col(name) == value) * (i + 1) for value, i in places.items()) - 1
        for name, places in _places(survey, order).items()
    }
    return survey.complete.with_columns(**numbers).filter(*(nw.col(name) >= 0 for name in numbers))


def _pick(scores: Sequence[nw.Expr], column: nw.Expr) -> nw.Expr:
    return total(score * one_if(column == i) for i, score in enumerate(scores))


def _binary_errors(positive: nw.Expr, negative: nw.Expr | None) -> Errors:
    error = positive.clip(0, 1) - TRUE
    if negative is None:
        return (positive.clip(0, 1) - (1 - TRUE)).abs(), _square(error)
    squares = _square(error) + _square(negative.clip(0, 1) - (1 - TRUE))
    return _pick([negative, positive], TRUE), squares / 2


def _square(value: nw.Expr) -> nw.Expr:
    return value * value  # far quicker than a power


def _tiny(grid: Grid) -> float:
    return float(np.finfo(grid.dtype).eps)  # scikit-learn's floor under the logarithm


def _count_bins(frame: Lazy, keys: Sequence[str], grid: Grid, errors: Errors) -> pd.DataFrame:
    """Group by some keys and the bin of `score`. Probabilities and their errors are summed."""
    terms = {}
    if grid.kind == "probability":
        frame = frame.with_columns(of_truth=errors[0], brier=errors[1])
        of_truth = nw.col("of_truth").clip(_tiny(grid), 1 - _tiny(grid))
        frame = frame.with_columns(log_loss=0.0 - of_truth.log())
        terms = {"probability": by_weight(frame, SCORE.clip(0, 1))}
        for name in LOSSES:
            loss = nw.col(name)
            terms[name] = by_weight(frame, loss)
            if "square" in sums_in(frame):  # or else it is the same sum
                terms[f"{name}_by_square"] = by_weight(frame, loss, squared=True)
            terms[f"{name}_squared"] = by_weight(frame, _square(loss), squared=True)
        frame = frame.with_columns(**terms)
    sums = {name: nw.col(name).sum() for name in terms}
    if "y_pred" in keys:  # for `_reproducing_threshold`
        sums["highest"] = SCORE.max()
    binned = grid.with_bins(frame)
    return collect(grouped(binned, [*keys, "bin"], lowest=SCORE.min(), **sums))


def _digest(groups: GroupSums, prevalence: float | None = None) -> ScoreDigest:
    """Average the losses, which only probabilities have."""
    if "log_loss" not in groups:
        return ScoreDigest(np.nan, np.nan)
    weights = tally_of(groups)
    by_square = "_by_square" if weights.weighted else ""
    shares, stratum = np.ones(1), np.zeros(len(weights.rows), int)
    if prevalence is not None:
        shares, stratum = np.array([1 - prevalence, prevalence]), np.asarray(groups["y_true"], int)
    strata = tally_by(stratum, len(shares), weights)

    def sums(loss: str) -> Floats:
        terms = (np.asarray(groups[name]) for name in (loss, loss + by_square, f"{loss}_squared"))
        return np.column_stack([np.bincount(stratum, term, len(shares)) for term in terms])

    log_loss, brier = (mean_and_variance(strata, sums(loss), shares) for loss in LOSSES)
    return ScoreDigest(log_loss[0], brier[0], variances=(log_loss[1], brier[1]))


def _as_rows(
    dataset: Dataset,
    bins: GroupSums,
    order: Sequence[Label],
    thresholds: Floats,
    grid: Grid,
    digest: ScoreDigest,
) -> Dataset:
    """Make a row of each bin, with the highest threshold that its scores reach as its score."""
    cuts, weights = as_compared(thresholds, grid.dtype), tally_of(bins)
    values = cuts[cuts.searchsorted(np.asarray(bins["lowest"]), "right") - 1].astype(grid.dtype)
    means = None
    if grid.kind == "probability":
        means = np.nan_to_num(ratio(np.asarray(bins["probability"]), weights.weight))

    labels = dataset.classes.labels + dataset.classes.off_list
    declared = dataset.require_scores("Binning").declared
    position = np.array([labels.index(label) for label in order], code_type(len(labels)))
    return replace(
        dataset,
        true=position[np.asarray(bins["y_true"], int)],
        predicted=position[np.asarray(bins["y_pred"], int)] if "y_pred" in bins else None,
        scores=Scores(values, grid.kind, declared, digest, grid=thresholds, means=means),
        weights=weights,
        subgroups=with_codes(dataset.subgroups, bins),
    )
