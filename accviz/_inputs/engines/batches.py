"""Sum a batch of rows with many columns of scores in NumPy, as `binning.py` does in queries.

Dask's workers need not have accviz. So `streaming.py` sends them this module and
`_data/losses.py` by value, and this module must import nothing else of accviz's.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from accviz._data.losses import Column, log_loss

Array: TypeAlias = "np.ndarray[Any, Any]"
Columns: TypeAlias = "dict[str, Array]"

# Scores whose float32 differs only in these last bits share an entry of the table in `Cuts`.
LOW_BITS = 13
# Merging is cheaper in bulk, so up to this many rows of sums may wait to be merged.
MAX_UNMERGED = 1_000_000
# The columns of `ClassSums` that identify a group, beside the subgroups' codes.
GROUP_KEYS = ("score_column", "y_true", "y_pred", "lowest", "true_rank", "overruled", "beaten")


class ClassSums(NamedTuple):
    """All that is kept of multiclass scores: four tables with a row of sums for each group.

    A class is the position of its column of scores, and `lowest` identifies a bin. In `ranks`,
    `overruled` marks predictions that are not the first top-scoring class, and `beaten` those
    for which another class scores strictly higher.
    """

    bins: pd.DataFrame  # by pair of labels, and the bin of the predicted class's score
    ranks: pd.DataFrame  # by `true_rank`, the number of classes that rank above the true one
    one_vs_rest: pd.DataFrame  # by column, whether its class is true and is predicted, and bin
    one_vs_rest_losses: pd.DataFrame  # by column at least: only each column's totals are used


class Cuts:
    """Cuts in rising order, with a lookup table that spares most scores a binary search."""

    def __init__(self, values: Array) -> None:
        self.values = values
        floats = (np.arange(2 ** (32 - LOW_BITS), dtype=np.uint32) << LOW_BITS).view(np.float32)
        self._table = values.searchsorted(np.nan_to_num(floats), "right") - 1
        # A score's leading bits settle its bin, unless a cut has the same leading bits.
        self._table[_leading_bits(np.append(values, [0.0, -0.0, np.inf, -np.inf]))] = -1

    def bins_of(self, scores: Array) -> Array:
        """Return, for each score, the position of the highest cut that is at or below it."""
        bins: Array = self._table.take(_leading_bits(scores))
        unsure = np.flatnonzero(bins < 0)
        bins[unsure] = self.values.searchsorted(scores[unsure], "right") - 1
        return bins


@dataclass(frozen=True)
class BatchCounter:
    """Turns batches of rows into `ClassSums`, in which `lowest` is the lower edge of a bin."""

    score_columns: list[str]
    positions: dict[str, dict[Any, int]]  # for `y_true` and any `y_pred`, each value's class
    subgroup_columns: list[str]
    tally_columns: list[str]  # whichever of "rows", "weight" and "square" there are
    cuts: Cuts
    probability_dtype: np.dtype[Any] | None  # None for margins, which have no losses

    def count(self, batch: Mapping[str, Any] | pd.DataFrame) -> ClassSums:
        """Return the sums of one batch, without the rows whose labels are not classes."""
        labels = {name: _encode(batch[name], known) for name, known in self.positions.items()}
        is_known = np.all([codes >= 0 for codes in labels.values()], axis=0)
        kept = slice(None) if is_known.all() else is_known
        rows = {name: codes[kept] for name, codes in labels.items()}
        rows |= {name: np.asarray(batch[name])[kept] for name in self.subgroup_columns}
        tally = {name: np.asarray(batch[name])[kept] for name in self.tally_columns}
        scores = np.stack([np.asarray(batch[name])[kept] for name in self.score_columns])
        top = (scores == scores.max(axis=0)).argmax(axis=0)  # quicker along this axis than argmax
        rows.setdefault("y_pred", top)
        bins, ranks = self._sum_by_prediction(scores, top, rows, tally)
        return ClassSums(bins, ranks, *self._sum_by_column(scores, rows, tally))

    def merge(self, parts: Iterable[ClassSums]) -> ClassSums:
        """Add up the sums of one or more batches, without holding them all at once."""
        pending: list[ClassSums] = []
        for part in parts:
            pending.append(part)
            sizes = [len(sums.bins) + len(sums.one_vs_rest) for sums in pending]
            if sum(sizes[1:]) > max(sizes[0], MAX_UNMERGED):
                pending = [self._merge_all(pending)]
        return self._merge_all(pending)

    def _merge_all(self, parts: list[ClassSums]) -> ClassSums:
        keys = {*GROUP_KEYS, *self.subgroup_columns}
        tables = (pd.concat(pieces, ignore_index=True) for pieces in zip(*parts, strict=True))
        return ClassSums(*(_add_up(table, [k for k in table if k in keys]) for table in tables))

    def _sum_by_prediction(
        self, scores: Array, top: Array, rows: Columns, tally: Columns
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return `bins` and `ranks`, from scores of shape (classes, rows)."""
        true, predicted, row = rows["y_true"], rows["y_pred"], np.arange(scores.shape[1])
        top_score, score, true_score = scores[top, row], scores[predicted, row], scores[true, row]

        terms = {}
        if self.probability_dtype is not None:
            squares = sum(np.square(column.clip(0, 1)) for column in scores)
            brier = squares - 2 * true_score.clip(0, 1) + 1
            terms = {"probability": weighted(score.clip(0, 1), tally)}
            terms |= loss_terms(log_loss(true_score, self.probability_dtype), brier, tally)
        counts = {"group_size": np.ones(len(row), int), **tally}
        bin_keys = rows | {"lowest": self.cuts.values[self.cuts.bins_of(score)]}

        # The prediction ranks first, and ties go to the earlier column.
        is_earlier = np.arange(len(scores))[:, None] < true
        is_ahead = (scores > true_score) | ((scores == true_score) & is_earlier)
        is_ahead[predicted, row] = True
        rank = is_ahead.sum(axis=0) * (true != predicted)
        rank_keys = {"true_rank": rank, "overruled": top != predicted, "beaten": top_score > score}
        return (
            _add_up(pd.DataFrame(bin_keys | counts | terms), list(bin_keys)),
            _add_up(pd.DataFrame(rank_keys | counts), list(rank_keys)),
        )

    def _sum_by_column(
        self, scores: Array, rows: Columns, tally: Columns
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return `one_vs_rest` and `one_vs_rest_losses`, from scores of shape (classes, rows)."""
        subgroup = np.zeros(scores.shape[1], np.intp)  # one code for each combination of subgroups
        for name in self.subgroup_columns:
            subgroup = pd.factorize(subgroup * (rows[name].max(initial=0) + 1) + rows[name])[0]
        first_row = np.unique(subgroup, return_index=True)[1]
        shape = max(len(first_row), 1), 2, 2, len(self.cuts.values)

        pieces, totals = [], []
        for i, score in enumerate(scores):
            is_true = rows["y_true"] == i
            terms, losses = dict(tally), {}
            if self.probability_dtype is not None:
                probability = score.clip(0, 1)
                terms["probability"] = weighted(probability, tally)
                true_probability = np.where(is_true, probability, 1 - probability)
                loss = log_loss(true_probability, self.probability_dtype)
                losses = loss_terms(loss, np.square(probability - is_true), tally)
            column_totals = {name: values.sum() for name, values in (tally | losses).items()}
            totals.append({"score_column": i, "group_size": len(score)} | column_totals)
            outcome = 4 * subgroup + 2 * is_true + (rows["y_pred"] == i)
            cells, sums = _sum_by(outcome * shape[-1] + self.cuts.bins_of(score), terms)
            group, true, predicted, cut = np.unravel_index(cells, shape)
            keys = {"score_column": np.full(len(cells), i), "y_true": true, "y_pred": predicted}
            keys |= {name: rows[name][first_row[group]] for name in self.subgroup_columns}
            pieces.append(keys | {"lowest": self.cuts.values[cut]} | sums)
        bins = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
        return pd.DataFrame(bins, copy=False), pd.DataFrame(totals)


def loss_terms(log_losses: Column, brier: Column, tally: Mapping[str, Column]) -> dict[str, Column]:
    """Return what each row adds to the sums that give each loss's mean and variance.

    For a loss L and a weight w, those are w·L, w²·L and w²·L², each times the row's count. The
    columns may be NumPy arrays or narwhals expressions, and `tally` is as in `weighted`.
    """
    terms = {}
    for name, loss in (("log_loss", log_losses), ("brier", brier)):
        terms[name] = weighted(loss, tally)
        if "square" in tally:  # without weights, w²·L is w·L
            terms[f"{name}_by_square"] = weighted(loss, tally, "square")
        terms[f"{name}_squared"] = weighted(loss * loss, tally, "square")
    return terms


def weighted(values: Column, tally: Mapping[str, Column], by: str = "weight") -> Column:
    """Multiply each row's value by its "weight" or its "square", or else by its count.

    `tally` holds whichever of the columns "rows", "weight" and "square" there are.
    """
    factor = tally.get(by, tally.get("rows"))
    return values if factor is None else values * factor


def _leading_bits(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return values.astype(np.float32).view(np.uint32) >> LOW_BITS


def _encode(values: Any, positions: dict[Any, int]) -> Array:
    """Return each value's position, or -1 for a gap or a value that has none."""
    codes, distinct = pd.factorize(values)
    lookup = [positions.get(value, -1) for value in distinct]
    return np.asarray(np.take([*lookup, -1], codes))


def _sum_by(keys: Array, terms: Columns) -> tuple[Array, Columns]:
    """Return the keys that occur, and for each key its `group_size` and the sum of every term."""
    distinct = None
    if keys.max(initial=0) > len(keys):  # too sparse to give every possible key a slot
        keys, distinct = pd.factorize(keys)
    sizes = np.bincount(keys)
    used = np.flatnonzero(sizes)
    sums = {name: np.bincount(keys, term)[used] for name, term in terms.items()}
    return used if distinct is None else distinct, {"group_size": sizes[used], **sums}


def _add_up(table: pd.DataFrame, keys: list[Any]) -> pd.DataFrame:
    return table.groupby(keys, sort=False).sum().reset_index()
