"""Sum a batch of rows with many columns of scores in NumPy, as `binning.py` does in queries.

Dask sends this module to its workers by value, so it imports nothing of accviz's.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

Array: TypeAlias = "np.ndarray[Any, Any]"
Columns: TypeAlias = "dict[str, Array]"

# Scores whose float32 differs only in these last bits share an entry of the table in `Cuts`.
LOW_BITS = 13
# Merging costs less in bulk, so this many groups may wait for it.
MAX_UNMERGED = 1_000_000


class ClassSums(NamedTuple):
    """All that is kept of multiclass scores, as sums by group."""

    bins: pd.DataFrame  # by pair of labels, and the bin of the predicted class's score
    ranks: pd.DataFrame  # by the number of classes that lead the true one
    one_vs_rest: pd.DataFrame  # by column, whether its class is true and is predicted, and bin
    one_vs_rest_losses: pd.DataFrame  # by column at least: only their totals are used


class Cuts:
    """Rising cuts, with a table that spares most scores a search among them."""

    def __init__(self, values: Array) -> None:
        self.values = values
        floats = (np.arange(2 ** (32 - LOW_BITS), dtype=np.uint32) << LOW_BITS).view(np.float32)
        self._table = values.searchsorted(np.nan_to_num(floats), "right") - 1
        # A score's leading bits settle its place, unless a cut has them too.
        self._table[_leading_bits(np.append(values, [0.0, -0.0, np.inf, -np.inf]))] = -1

    def reached_by(self, scores: Array) -> Array:
        """Give the position of the highest cut that each score reaches."""
        found: Array = self._table.take(_leading_bits(scores))
        unsure = np.flatnonzero(found < 0)
        found[unsure] = self.values.searchsorted(scores[unsure], "right") - 1
        return found


@dataclass(frozen=True)
class BatchCounter:
    """Turns batches into `ClassSums`, in which `lowest` is the cut at the foot of a bin."""

    scores: list[str]
    places: dict[str, dict[Any, int]]  # for `y_true` and any `y_pred`, each value's column
    keys: list[str]  # the columns of the subgroups' codes
    sums: list[str]  # whichever of "rows", "weight" and "square" there are
    cuts: Cuts
    tiny: float | None  # the floor under the logarithm, or None for margins, which have no losses

    def count(self, batch: Mapping[str, Any] | pd.DataFrame) -> ClassSums:
        """Sum the rows whose labels are classes."""
        labels = {name: _look_up(batch[name], places) for name, places in self.places.items()}
        is_known = np.all([each >= 0 for each in labels.values()], axis=0)
        kept = slice(None) if is_known.all() else is_known
        rows = {name: np.asarray(batch[name])[kept] for name in (*self.keys, *self.sums)}
        rows |= {name: each[kept] for name, each in labels.items()}
        scores = np.stack([np.asarray(batch[name])[kept] for name in self.scores])
        top = (scores == scores.max(axis=0)).argmax(axis=0)  # quicker along this axis than argmax
        rows.setdefault("y_pred", top)
        return ClassSums(*self._by_prediction(scores, top, rows), *self._by_column(scores, rows))

    def merge(self, parts: Iterable[ClassSums]) -> ClassSums:
        """Add up the sums of at least one batch, without holding them all."""
        held: list[ClassSums] = []
        for part in parts:
            held.append(part)
            sizes = [len(each.bins) + len(each.one_vs_rest) for each in held]
            if sum(sizes[1:]) > max(sizes[0], MAX_UNMERGED):
                held = [self._merged(held)]
        return self._merged(held)

    def _merged(self, parts: list[ClassSums]) -> ClassSums:
        keys = {"of", "y_true", "y_pred", *self.keys, "lowest", "place", "overruled", "beaten"}
        tables = (pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True))
        return ClassSums(*(_add_up(each, [key for key in each if key in keys]) for each in tables))

    def _by_prediction(
        self, scores: Array, top: Array, rows: Columns
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give `bins` and `ranks`, from scores of shape (classes, rows)."""
        true, predicted, row = rows["y_true"], rows["y_pred"], np.arange(scores.shape[1])
        best, score, own = scores[top, row], scores[predicted, row], scores[true, row]

        terms = {}
        if self.tiny is not None:
            squares = sum(np.square(column.clip(0, 1)) for column in scores)
            terms = {"probability": _by_weight(rows, score.clip(0, 1))}
            terms |= self._losses(rows, own, squares - 2 * own.clip(0, 1) + 1)
        tallies = {"lines": np.ones(len(row), int), **{name: rows[name] for name in self.sums}}
        keys = {"y_true": true, "y_pred": predicted, **{name: rows[name] for name in self.keys}}
        keys["lowest"] = self.cuts.values[self.cuts.reached_by(score)]

        # The prediction leads, and ties go by column.
        is_ahead = (scores > own) | ((scores == own) & (np.arange(len(scores))[:, None] < true))
        is_ahead[predicted, row] = True
        place = is_ahead.sum(axis=0) * (true != predicted)
        rank = {"place": place, "overruled": top != predicted, "beaten": best > score}
        return (
            _add_up(pd.DataFrame(keys | tallies | terms), list(keys)),
            _add_up(pd.DataFrame(rank | tallies), list(rank)),
        )

    def _by_column(self, scores: Array, rows: Columns) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Bin each column as a binary problem for its class, and total its losses."""
        subgroup = np.zeros(scores.shape[1], np.intp)
        for name in self.keys:
            subgroup = pd.factorize(subgroup * (rows[name].max(initial=0) + 1) + rows[name])[0]
        example = np.unique(subgroup, return_index=True)[1]
        shape = max(len(example), 1), 2, 2, len(self.cuts.values)

        tallies = {name: rows[name] for name in self.sums}
        whole = {"lines": scores.shape[1]} | {name: each.sum() for name, each in tallies.items()}
        found, totals = [], []
        for i, score in enumerate(scores):
            is_true = rows["y_true"] == i
            terms, losses = dict(tallies), {}
            if self.tiny is not None:
                probability = score.clip(0, 1)
                terms["probability"] = _by_weight(rows, probability)
                of_truth = np.where(is_true, probability, 1 - probability)
                losses = self._losses(rows, of_truth, np.square(probability - is_true))
            totals.append({"of": i} | whole | {name: each.sum() for name, each in losses.items()})
            outcome = 4 * subgroup + 2 * is_true + (rows["y_pred"] == i)
            cell = outcome * shape[-1] + self.cuts.reached_by(score)
            cells, sums = _sum_by(cell, terms)
            group, true, predicted, cut = np.unravel_index(cells, shape)
            keys = {"of": np.full(len(cells), i), "y_true": true, "y_pred": predicted}
            keys["lowest"] = self.cuts.values[cut]
            found.append(keys | {name: rows[name][example[group]] for name in self.keys} | sums)
        bins = {name: np.concatenate([each[name] for each in found]) for name in found[0]}
        return pd.DataFrame(bins, copy=False), pd.DataFrame(totals)

    def _losses(self, rows: Columns, of_truth: Array, brier: Array) -> Columns:
        """Give what each row adds to the sums of losses."""
        assert self.tiny is not None
        terms = {}
        log_loss = -np.log(of_truth.clip(self.tiny, 1 - self.tiny))
        for name, loss in (("log_loss", log_loss), ("brier", brier)):
            terms[name] = _by_weight(rows, loss)
            if "square" in rows:  # or else it is the same sum
                terms[f"{name}_by_square"] = _by_weight(rows, loss, squared=True)
            terms[f"{name}_squared"] = _by_weight(rows, loss * loss, squared=True)
        return terms


def _leading_bits(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return values.astype(np.float32).view(np.uint32) >> LOW_BITS


def _look_up(values: Any, places: dict[Any, int]) -> Array:
    codes, distinct = pd.factorize(values)
    found: Array = np.array([*(places.get(value, -1) for value in distinct), -1])[codes]
    return found


def _by_weight(rows: Columns, values: Array, squared: bool = False) -> Array:
    weight = rows.get("square" if squared else "weight", rows.get("rows"))
    return values if weight is None else values * weight


def _sum_by(keys: Array, terms: Columns) -> tuple[Array, Columns]:
    """Give the keys that occur, with the `lines` and the sums of each."""
    distinct = None
    if keys.max(initial=0) > len(keys):  # too sparse for a slot each
        keys, distinct = pd.factorize(keys)
    lines = np.bincount(keys)
    used = np.flatnonzero(lines)
    sums = {name: np.bincount(keys, term)[used] for name, term in terms.items()}
    return used if distinct is None else distinct, {"lines": lines[used], **sums}


def _add_up(table: pd.DataFrame, keys: list[Any]) -> pd.DataFrame:
    return table.groupby(keys, sort=False).sum().reset_index()
