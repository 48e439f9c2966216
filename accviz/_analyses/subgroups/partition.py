"""Each subgroup's metrics, counted as the whole is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from accviz._analyses.caching import cached_last_call
from accviz._analyses.segments.binned_features import rows_by_code
from accviz._analyses.tasks import task_of
from accviz._arrays import Floats, Integers
from accviz._counts.binary import BinaryCounter
from accviz._counts.interface import Counter
from accviz._data.dataset import BLOCKS_PER_PERIOD, OTHER, Dataset, Subgroups
from accviz._data.tally import ratio
from accviz._metrics.score_metrics import Areas, areas
from accviz._metrics.table import METRICS, Metrics
from accviz._stats import design_of
from accviz._stats.intervals import Estimate
from accviz._stats.roc_auc import hanley_mcneil_variance, roc_auc_interval
from accviz._text.wording import exact


@dataclass(frozen=True)
class Subgroup:
    """Some rows that share a value, a band or a period."""

    code: int
    value: object
    rows: Integers
    counter: Counter
    is_pool: bool = False  # whether it is OTHER, the pool of subgroups that are not shown
    has_pool: bool = False  # the few rows of OTHER have joined it

    @cached_property
    def n(self) -> float:
        """How many rows it has."""
        return round(float(self.counter.dataset.total.rows), 6)

    @property
    def is_period(self) -> bool:
        """Whether it has a place in time."""
        return isinstance(self.value, pd.Period)

    @property
    def name(self) -> str:
        """Its value in words, and whether other rows have joined it."""
        return _in_words(self.value) + f" + {OTHER}" * self.has_pool


def _in_words(value: object) -> str:
    if isinstance(value, tuple):  # of crossed columns
        return "+".join(map(_in_words, value))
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


class Partition:
    """The rows of a dataset, divided into subgroups by one column of `by`.

    `joined` is the code of any subgroup that a small pool has joined. `unpooled` is the partition
    from which this one was made, by pooling the subgroups that a page has no room for.
    """

    def __init__(
        self,
        counter: Counter,
        column: Subgroups,
        joined: int | None = None,
        unpooled: Partition | None = None,
    ) -> None:
        self.counter, self.column, self.joined, self._unpooled = counter, column, joined, unpooled
        self.name, self.is_over_time = str(column.name), column.is_over_time

    @property
    def unpooled(self) -> Partition:
        """The partition with all the subgroups that are tested."""
        return self._unpooled or self

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        """The subgroups that have rows, in the column's order."""
        dataset, counter_type, values = self.counter.dataset, type(self.counter), self.column.values
        return [
            Subgroup(
                code,
                values[code],
                rows,
                counter_type(dataset.part(rows)),
                is_pool=code == len(values) - 2,
                has_pool=code == self.joined,
            )
            for code, rows in enumerate(rows_by_code(self.column.codes))
            if len(rows)
        ]

    @cached_property
    def degrees_of_freedom(self) -> Floats:
        """The degrees of freedom of a test of each subgroup."""
        return np.array(
            [
                design_of(group.counter.dataset).subgroup_degrees_of_freedom()
                for group in self.subgroups
            ]
        )

    def metrics(self, thresholds: Floats) -> list[Metrics]:
        """Count each subgroup."""
        return [Metrics(g.counter.dataset, g.counter.confusion(thresholds)) for g in self.subgroups]

    @cached_last_call
    def by_period(self, threshold: float) -> list[Metrics]:
        """Count each of the `periods`."""
        return self.metrics(np.array([threshold]))[: len(self.periods)]

    def estimates(self, metric: str, counted: Sequence[Metrics]) -> Estimate:
        """Return a metric of shape (subgroups, thresholds), from the result of `metrics`."""
        if metric == "roc_auc":
            return self.roc_auc[:, None]
        return Estimate.stack([estimate_of(metric, metrics) for metrics in counted])

    @cached_property
    def roc_auc(self) -> Estimate:
        """Each subgroup's ROC AUC, where the task is binary."""
        return self._roc_auc(1, np.array([area.variance for area in self._areas]))

    @cached_property
    def roc_auc_to_compare(self) -> Estimate:
        """Each subgroup's ROC AUC, with an interval that is widened for tests between subgroups.

        Hanley and McNeil's variance is too small where some positives look just like negatives. So
        it is scaled up to DeLong's, by one factor for all, since a subgroup may have few positives.
        A pool of subgroups gets NaN, since its ROC AUC also gains from their base rates.
        """
        pooled_variances = np.zeros(2)
        for area in (area for area in self._areas if not np.isnan(area.roc)):
            sizes = area.sizes * area.design_effects
            both = area.variances.sum(), hanley_mcneil_variance(np.asarray(area.roc), *sizes)
            pooled_variances += sizes.min() * (sizes.min() - 1) * np.array(both)
        is_pool = np.array([subgroup.is_pool for subgroup in self.subgroups])
        widened = self._roc_auc(float(np.fmax(ratio(*pooled_variances), 1)), 0)
        return widened.map(lambda values: np.where(is_pool, np.nan, values))

    def _roc_auc(self, variance_factor: float, variances: Floats | float) -> Estimate:
        auc, positives, negatives = np.transpose([(area.roc, *area.sizes) for area in self._areas])
        estimate = roc_auc_interval(
            auc, positives / variance_factor, negatives / variance_factor, variances
        )
        if self.counter.dataset.require_scores("ROC AUC").grid is None:
            return estimate
        return estimate.widened(np.array([area.tied / 2 for area in self._areas]))

    @cached_property
    def _areas(self) -> list[Areas]:
        counters = (subgroup.counter for subgroup in self.subgroups)
        # The counter of a slider has sorted its scores already.
        ranked = (c if isinstance(c, BinaryCounter) else BinaryCounter(c.dataset) for c in counters)
        return [areas(design_of(counter.dataset), counter.ranking) for counter in ranked]

    @cached_property
    def periods(self) -> list[Subgroup]:
        """The subgroups that have a place in time, which come before all others."""
        return [subgroup for subgroup in self.subgroups if subgroup.is_period]

    @cached_property
    def blocks(self) -> Partition | None:
        """The same rows in blocks of time, each named by its period, if the dates allow that.

        They have no groups, of which a block may hold too few to give a variance.
        """
        column, dataset = self.column, self.counter.dataset
        if column.block_of_row is None:
            return None
        codes = column.codes.astype(np.int32) * BLOCKS_PER_PERIOD + column.block_of_row
        values = tuple(value for value in column.values for _ in range(BLOCKS_PER_PERIOD))
        counter = type(self.counter)(dataset.without_groups())
        return Partition(counter, Subgroups(column.name, codes, values, is_over_time=True))

    @cached_last_call
    def own_and_others(self, threshold: float) -> tuple[list[Metrics], list[Metrics]]:
        """Count each subgroup, and its other rows: for a period, the earlier ones."""
        own = self.metrics(np.array([threshold]))
        whole = earlier = self.counter.confusion(np.array([threshold]))
        others = []
        for group, metrics in zip(self.subgroups[::-1], own[::-1], strict=True):
            earlier = earlier.without(metrics.confusion)  # periods come before all else
            rest = earlier if group.is_period else whole.without(metrics.confusion)
            others.append(Metrics(metrics.dataset, rest))
        return own, others[::-1]


def metric_names(dataset: Dataset) -> list[str]:
    """List the metrics of a breakdown that this dataset has."""
    names = task_of(dataset).by_subgroup
    return [name for name in names if name not in METRICS or METRICS[name].applies_to(dataset)]


def estimate_of(metric: str, metrics: Metrics) -> Estimate:
    """Return a metric of the predictions, or for "prevalence" the positives' share."""
    if metric != "prevalence":
        return metrics[metric]
    cells = metrics.binary
    return metrics.share_of_truth(cells["tp"] + cells["fn"], cells["fp"] + cells["tn"])
