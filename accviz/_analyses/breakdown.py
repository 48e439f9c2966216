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
from accviz._inputs.subgroups import MOST_PERIODS, OTHER, calendar_periods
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
        if (
            isinstance(value, pd.Interval)
            and value.closed == "left"
            and isinstance(value.left, int | float | np.number)
        ):
            low, high = exact(float(value.left)), exact(float(value.right))
            if np.isinf(value.left) or np.isinf(value.right):
                return f"under {high}" if np.isinf(value.left) else f"{low} or more"
            return f"{low} to under {high}"
        if isinstance(value, pd.Period) and value.freqstr.startswith("W"):
            return f"week of {value.start_time.date()}"
        if value is None:
            return "(missing)"
        return exact(value) if isinstance(value, float) else str(value)


class Split:
    """The rows of a dataset, split by one column."""

    def __init__(self, counter: Counter, column: Subgroups) -> None:
        self.counter, self.column = counter, column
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

    def by_period(self, threshold: float) -> list[Metrics]:
        """Count each of the `periods`."""
        return self.metrics(np.array([threshold]))[: len(self.periods)]

    def estimates(self, metric: str, counted: Sequence[Metrics]) -> Estimate:
        """Give a metric of (subgroups, thresholds), from what `metrics` gave."""
        if metric == "roc_auc":
            return self.roc_auc[:, None]
        return Estimate.stack([estimate_of(metric, each) for each in counted])

    @cached_property
    def roc_auc(self) -> Estimate:
        """Each subgroup's ROC AUC, where the task is binary."""
        dataset, found = self.counter.dataset, []
        for counter in (each.counter for each in self.subgroups):
            # That of a slider has sorted its scores already.
            ranked = (
                counter if isinstance(counter, BinaryCounter) else BinaryCounter(counter.dataset)
            )
            found.append(ScoreStatistics(dataset, [areas(ranked.ranking)], None).roc_auc)
        return Estimate.stack(found)

    @cached_property
    def periods(self) -> list[Subgroup]:
        """The subgroups that have a place in time, which come before all others."""
        return [each for each in self.subgroups if each.is_period]

    def against_others(self, metric: str, threshold: float) -> tuple[Estimate, Estimate]:
        """Give a metric of each subgroup, and of its other rows: for a period, the earlier ones."""
        if metric == "roc_auc":
            return self.roc_auc, self._roc_auc_of_others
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
                others.append(Metrics(metrics.dataset, rest))
            self._last = threshold, own, others[::-1]
        return self._last[1:]

    @cached_property
    def _roc_auc_of_others(self) -> Estimate:
        dataset, codes, found = self.counter.dataset, self.column.codes, []
        for group in self.subgroups:
            rows = np.flatnonzero(codes < group.code if group.is_period else codes != group.code)
            own = [areas(BinaryCounter(dataset.part(rows)).ranking)] if len(rows) else []
            found.append(ScoreStatistics(dataset, own, None).roc_auc)
        return Estimate.stack(found)


def shown_splits(counter: Counter) -> list[Split]:
    """Split by each of the dataset's columns, with no more subgroups than a page shows."""
    dataset = counter.dataset
    repeats = None if dataset.weights is None else dataset.weights.rows
    return [Split(counter, _pooled(own, repeats)) for own in dataset.subgroups]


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
    """Merge periods that are too short, and move small or surplus subgroups into OTHER."""
    values, codes = column.values[:-2], column.codes  # the last two are OTHER and the gap
    sizes = np.bincount(codes, repeats, len(values) + 2)[:-2].round(6)
    is_too_fine = len(values) > MAX_SHOWN or sizes[sizes < MIN_ROWS].sum() > sizes.sum() / 4
    if column.is_over_time and is_too_fine:  # longer periods keep the line whole
        most = int(np.clip(sizes.sum() // (2 * MIN_ROWS), 1, min(MOST_PERIODS, len(values))))
        starts = pd.PeriodIndex(list(values)).start_time
        merged, longer = calendar_periods(starts, sizes, most).factorize(sort=True)
        if len(longer) < len(values):
            values, codes = tuple(longer), np.append(merged, len(longer) + np.arange(2))[codes]
            sizes = np.bincount(merged, sizes)
    place = np.arange(len(values) + 2, dtype=np.int16)
    is_pooled = (sizes < MIN_ROWS) | (np.argsort(-sizes, kind="stable").argsort() >= MAX_SHOWN)
    place[:-2][is_pooled] = len(values)
    return replace(column, codes=place[codes], values=(*values, OTHER, None))


def _rows_by_code(codes: Integers) -> list[Integers]:
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
