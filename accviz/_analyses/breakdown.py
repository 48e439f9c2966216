"""Each subgroup's metrics, counted as the whole is, and set against those of the other rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from accviz._analyses.tasks import TASKS
from accviz._arrays import Floats, Integers
from accviz._counts.binary import BinaryCounter
from accviz._counts.interface import Counter
from accviz._inputs.dataset import Dataset, Subgroups
from accviz._inputs.one_vs_rest import one_vs_rest
from accviz._inputs.subgroups import OTHER, calendar_periods
from accviz._metrics.intervals import Estimate, proportion, unpaired_z_score
from accviz._metrics.paired import holm_adjusted
from accviz._metrics.sample_size import n_batches, two_sided_p
from accviz._metrics.scores import ScoreStatistics, areas
from accviz._metrics.table import METRICS, Metrics
from accviz._wording import exact

# A page shows so many subgroups a column. It pools the rest, with those too small to name.
MAX_SHOWN, MIN_ROWS = 50, 10


@dataclass(frozen=True)
class Subgroup:
    """Some rows that share a value, a band or a period."""

    code: int
    value: object
    rows: Integers
    counter: Counter

    @property
    def n(self) -> float:
        """How many rows it has."""
        return round(float(self.counter.dataset.total.rows), 6)

    @property
    def is_period(self) -> bool:
        """Whether it has a place in time."""
        return isinstance(self.value, pd.Period)

    @property
    def name(self) -> str:
        """Its value in words."""
        value = self.value
        if isinstance(value, pd.Interval) and value.closed == "left" and np.isreal(value.left):
            low, high = exact(value.left), exact(value.right)
            if np.isinf(value.left) or np.isinf(value.right):
                return f"under {high}" if np.isinf(value.left) else f"{low} or more"
            return f"{low} to under {high}"
        if isinstance(value, pd.Period) and value.freqstr.startswith("W"):
            return f"week of {value.start_time.date()}"
        return (
            "(missing)"
            if value is None
            else exact(value)
            if isinstance(value, float)
            else str(value)
        )


class Split:
    """The rows of a dataset, split by one column."""

    def __init__(self, counter: Counter, column: Subgroups, position: int | None = None) -> None:
        """`position` is the column's among the dataset's own, and `column` may pool that one."""
        self.counter, self.column, self._position = counter, column, position
        self.name, self.is_over_time = str(column.name), column.is_over_time
        self._last: tuple[float, list[Metrics], list[Metrics]] | None = None

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        """Those that have rows, in the column's order."""
        dataset, kind = self.counter.dataset, type(self.counter)
        return [
            Subgroup(code, self.column.values[code], rows, kind(dataset.part(rows)))
            for code, rows in enumerate(_rows_by_code(self.column.codes))
            if len(rows)
        ]

    @cached_property
    def freedom(self) -> Floats:
        """The degrees of freedom of a test of each: with groups, those of its rarer class."""
        if self.counter.dataset.batches is None:
            return np.full(len(self.subgroups), np.inf)
        parts = [each.counter.dataset for each in self.subgroups]
        tallies = [p.tally_by(p.true, 2) if p.task == "binary" else p.total for p in parts]
        return np.array([max(float(n_batches(each).min()) - 1, 2) for each in tallies])

    def metrics(self, thresholds: Floats) -> list[Metrics]:
        """Count each subgroup."""
        return [Metrics(g.counter.dataset, g.counter.confusion(thresholds)) for g in self.subgroups]

    def estimates(self, metric: str, counted: Sequence[Metrics]) -> Estimate:
        """Give a metric of (subgroups, thresholds), from what `metrics` gave."""
        if metric == "roc_auc":
            return self.roc_auc[:, None]
        return Estimate.stack([estimate_of(metric, each) for each in counted])

    @cached_property
    def roc_auc(self) -> Estimate:
        """Each subgroup's ROC AUC."""
        dataset = self.counter.dataset
        if isinstance(self.counter, BinaryCounter):  # whose scores are sorted already
            rankings = [
                [g.counter.ranking] for g in self.subgroups if isinstance(g.counter, BinaryCounter)
            ]
            found = [[areas(ranking) for ranking in own] for own in rankings]
        else:
            found = [[] for _ in self.subgroups]
            positive = dataset.classes.positive
            for position in range(len(dataset.classes)) if positive is None else [positive]:
                binary = one_vs_rest(dataset, position)
                rows = _rows_by_code(self._codes_in(binary))
                for own, group in zip(found, self.subgroups, strict=True):
                    own.append(areas(BinaryCounter(binary.part(rows[group.code])).ranking))
        return Estimate.stack([ScoreStatistics(dataset, own, None).roc_auc for own in found])

    def against_others(self, metric: str, threshold: float) -> tuple[Estimate, Estimate]:
        """Give a metric of each subgroup, and of its other rows: for a period, the earlier ones."""
        if metric == "roc_auc":
            return self.roc_auc, Estimate.stack(list(map(self._roc_auc_of_others, self.subgroups)))
        own, others = self._own_and_others(threshold)
        return self.estimates(metric, own)[:, 0], self.estimates(metric, others)[:, 0]

    def _own_and_others(self, threshold: float) -> tuple[list[Metrics], list[Metrics]]:
        if self._last is None or not np.array_equal(self._last[0], threshold, equal_nan=True):
            own = self.metrics(np.array([threshold]))
            whole = earlier = self.counter.confusion(np.array([threshold]))
            others = []
            for group, metrics in zip(self.subgroups[::-1], own[::-1], strict=True):
                earlier = earlier.without(metrics.confusion)  # periods come before all else
                rest = earlier if group.is_period else whole.without(metrics.confusion)
                others.append(Metrics(self.counter.dataset, rest))
            self._last = threshold, own, others[::-1]
        return self._last[1:]

    def _roc_auc_of_others(self, group: Subgroup) -> Estimate:
        dataset, codes = self.counter.dataset, self.column.codes
        rows = np.flatnonzero(codes < group.code if group.is_period else codes != group.code)
        found = [areas(BinaryCounter(dataset.part(rows)).ranking)] if len(rows) else []
        return ScoreStatistics(dataset, found, None).roc_auc

    def _codes_in(self, binary: Dataset) -> Integers:
        """Give the codes of one class's rows, which an engine has binned apart from the whole."""
        if binary.rows is not None or self._position is None:
            return self.column.codes
        given = self.counter.dataset.subgroups[self._position].codes
        pooled = np.zeros(given.max() + 1, np.int16)
        pooled[given] = self.column.codes
        return np.asarray(pooled[binary.subgroups[self._position].codes])


def shown_splits(counter: Counter) -> list[Split]:
    """Split by each of the dataset's columns, with no more subgroups than a page shows."""
    dataset = counter.dataset
    repeats = None if dataset.weights is None else dataset.weights.rows
    return [Split(counter, _pooled(own, repeats), i) for i, own in enumerate(dataset.subgroups)]


def metric_names(dataset: Dataset) -> list[str]:
    """List the metrics of a breakdown that this dataset has."""
    names = TASKS[dataset.task].by_subgroup
    return [name for name in names if name not in METRICS or METRICS[name].applies_to(dataset)]


def estimate_of(metric: str, metrics: Metrics) -> Estimate:
    """Give a metric of the predictions, or the positives' share."""
    if metric != "prevalence":
        return metrics[metric]
    cells = metrics.binary
    return proportion(cells["tp"] + cells["fn"], cells["fp"] + cells["tn"])


@dataclass(frozen=True)
class Gap:
    """One subgroup against its other rows, in one metric."""

    split: Split
    subgroup: Subgroup
    metric: str
    own: Estimate
    others: float
    p_adjusted: float

    @property
    def difference(self) -> float:
        """The subgroup's value less that of the others."""
        return float(self.own.value) - self.others


def gaps(splits: Sequence[Split], metrics: Sequence[str], threshold: float) -> list[Gap]:
    """Test every subgroup of these columns in these metrics, allowing for all those tests."""
    found, p_values = [], []
    for split in splits:
        for metric in metrics:
            own, others = split.against_others(metric, threshold)
            p_values += two_sided_p(unpaired_z_score(own, others), split.freedom).tolist()
            found += [
                (split, subgroup, metric, own[i], float(others.value[i]))
                for i, subgroup in enumerate(split.subgroups)
            ]
    adjusted = holm_adjusted(np.array(p_values, np.float64)).tolist()
    return [Gap(*each, p_value) for each, p_value in zip(found, adjusted, strict=True)]


def _pooled(column: Subgroups, repeats: Floats | None) -> Subgroups:
    values, codes = column.values[:-2], column.codes
    if column.is_over_time and len(values) > MAX_SHOWN:  # longer periods keep the line whole
        starts = pd.PeriodIndex(list(values)).start_time
        merged, longer = calendar_periods(starts).factorize(sort=True)
        values, codes = tuple(longer), np.append(merged, len(longer) + np.arange(2))[codes]
    sizes = np.bincount(codes, repeats, len(values) + 2)[:-2].round(6)
    place = np.arange(len(values) + 2, dtype=np.int16)
    is_pooled = (sizes < MIN_ROWS) | (np.argsort(-sizes, kind="stable").argsort() >= MAX_SHOWN)
    place[:-2][is_pooled] = len(values)
    return replace(column, codes=place[codes], values=(*values, OTHER, None))


def _rows_by_code(codes: Integers) -> list[Integers]:
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
