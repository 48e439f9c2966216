"""How each later model differs from the first, in each class and in each subgroup."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.differences import (
    at_fixed_thresholds,
    design_for,
    influence,
    t_test,
)
from accviz._analyses.comparison.models import ComparedModel, least_sure
from accviz._analyses.subgroups.partition import Partition, Subgroup
from accviz._analyses.weak_classes import MISSED_RECALL
from accviz._arrays import Floats, Integers, Mask
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE, Tally, ratio
from accviz._metrics.table import METRICS
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.paired import (
    NO_TEST,
    PairedTest,
    mcnemar_p_value,
    mcnemar_test,
    more_cautious_of,
    paired_difference_interval,
    paired_t_test,
)
from accviz._stats.significance import holm_adjusted
from accviz._stats.variance import Variance

# The least loss that is worth a warning: 10 points. Of a metric with no upper bound, such as a
# cost, it is that share of the first model's value.
WIDE_LOSS = 0.1
# A later model has lost a class that it misses, if the first found this share of it and the class's
# own p-value is under this level. Among a thousand classes, Holm's adjustment alone would let one
# of 15 rows go unnoticed. At twice the level, equal models lose a class in 7% of the samples of
# `test_equal_models_seldom_lose_one_of_a_thousand_small_classes`.
FOUND_RECALL, LOST_CLASS_LEVEL = 0.5, 0.005

# A sum of fewer rows' prices could give one of them away.
FEWEST_PRICES = 4

# Each row's outcome is 2 * (the first model is right) + (the later one is).
FIXED, BROKEN, BOTH_RIGHT = 1, 2, 3


@dataclass(frozen=True, kw_only=True, eq=False)
class PairedChange:
    """A later model against the first, in one metric on some rows. All is NaN with no value."""

    model: ComparedModel
    metric: str
    n: float  # this and the next two count rows, whatever their weight
    fixed: float
    broken: float
    before: float
    after: float
    low: float  # the 95% interval of `difference`, with no allowance for the other tests
    high: float
    p_value: float
    p_adjusted: float = math.nan
    is_private: bool = False  # its figures are kept out of every export

    @property
    def difference(self) -> float:
        """The later model's value minus the first's."""
        return self.after - self.before

    @property
    def loss(self) -> float:
        """By how much the later model is worse. A gain is negative."""
        return -PairedComparison.direction(self.metric) * self.difference

    @property
    def is_regression(self) -> bool:
        """Whether the loss is wide, and beyond chance over all the tests."""
        least = WIDE_LOSS * (1 if METRICS[self.metric].is_bounded else abs(self.before))
        return self.p_adjusted < SIGNIFICANCE and self.loss > max(least - TOLERANCE, 0)

    @property
    def is_grave(self) -> bool:
        """Whether it is a loss that the reader must see."""
        return self.is_regression


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassChange(PairedChange):
    """The change in one class's recall. `position` is among the first model's classes."""

    position: int
    # The first model gives this class to every row, and so finds all of it without any skill.
    was_only_answer: bool = False

    @property
    def is_regression(self) -> bool:
        """Whether the loss is wide and beyond chance, against a model that had some skill."""
        return super().is_regression and not self.was_only_answer

    @property
    def looks_lost(self) -> bool:
        """Whether the later model almost never finds a class that the first one found."""
        was_found = self.is_regression or self.before >= FOUND_RECALL - TOLERANCE
        return was_found and self.after < MISSED_RECALL - TOLERANCE

    @property
    def is_lost(self) -> bool:
        """Whether it `looks_lost`, on enough rows to believe it."""
        return self.looks_lost and (self.is_regression or self.p_value < LOST_CLASS_LEVEL)

    @property
    def is_grave(self) -> bool:
        """Whether it is a regression, or a lost class."""
        return self.is_regression or self.is_lost


@dataclass(frozen=True, kw_only=True, eq=False)
class SubgroupChange(PairedChange):
    """The change in one subgroup."""

    partition: Partition
    subgroup: Subgroup


ChangeT = TypeVar("ChangeT", bound=PairedChange)


def worst_first(changes: Sequence[ChangeT]) -> list[ChangeT]:
    """Sort changes: grave losses by size, other losses by p-value, then gains, then the untested.

    By size alone, a class of one row would come before every real loss.
    """

    def key(change: PairedChange) -> tuple[int, float, float]:
        if math.isnan(change.p_value):
            return 3, 0, 0
        if change.is_grave or change.loss <= 0:
            return 0 if change.is_grave else 2, -change.loss, 0
        return 1, change.p_value, -change.loss

    return sorted(changes, key=key)


def class_changes(comparison: PairedComparison) -> list[ClassChange]:
    """Test each class's recall by McNemar's exact test, with Holm's adjustment over them all.

    A row that a confidence floor defers counts as not found, or a model could hide a class there.
    """
    later = comparison.models[1:]
    return _adjusted([change for model in later for change in _by_class(comparison, model)])


def found_by(model: ComparedModel, first: ComparedModel, position: int) -> Mask:
    """Mark the rows of one of the first model's classes, or labels, that a model gets right."""
    true = first.sweep.dataset.true
    if true.ndim == 1:
        return np.asarray(model.succeeds & (true == position))
    return np.asarray(
        model.decisions.predicted[:, position_in(model, first, position)] & true[:, position]
    )


def position_in(model: ComparedModel, first: ComparedModel, position: int) -> int:
    """Return where a model's report has a class of the first's, which may be in another order."""
    return model.sweep.dataset.classes.labels.index(first.sweep.dataset.classes.labels[position])


def _by_class(comparison: PairedComparison, model: ComparedModel) -> Iterator[ClassChange]:
    first = comparison.models[0]
    design, dataset = design_for(first, model, "recall"), first.sweep.dataset
    cells = tally_by_class(dataset, outcomes_of(first, model), np.arange(len(dataset.true)))
    fixed, broken, total = cells[FIXED], cells[BROKEN], cells.sum()
    before, after = recalls_before_and_after(cells)
    with np.errstate(invalid="ignore", divide="ignore"):  # for a class with no rows
        estimates = paired_difference_interval(design, fixed, broken, total)
        p_values = np.where(total.weight > 0, mcnemar_p_value(design, fixed, broken), np.nan)
    is_tuned, answers = first.is_tuned or model.is_tuned, first.decisions.predicted
    only_answer = answers[0] if answers.ndim == 1 and (answers == answers[0]).all() else None
    for position, p_value in enumerate(p_values.tolist()):
        interval = estimates[position]
        if is_tuned and not math.isnan(p_value):
            variance = resampled_recall_variance(comparison, model, position)
            n_rows = float(total.rows[position])
            test = more_cautious_of(
                mcnemar_test(design, fixed[position], broken[position], total[position]),
                paired_t_test(float(interval.value), variance, n_rows, n_rows),
            )
            interval, p_values[position] = test.interval(SIGNIFICANCE), test.p_value
        yield ClassChange(
            model=model,
            metric="recall",
            n=float(total.rows[position]),
            fixed=float(fixed.rows[position]),
            broken=float(broken.rows[position]),
            before=float(before[position]),
            after=float(after[position]),
            low=float(interval.low),
            high=float(interval.high),
            p_value=float(p_values[position]),
            position=position,
            was_only_answer=bool(position == only_answer),
        )


def outcomes_of(first: ComparedModel, model: ComparedModel) -> Integers:
    """Return the outcome of each row, or for multilabel, of each row and label."""
    dataset = first.sweep.dataset
    if dataset.true.ndim == 1:
        before, after = first.succeeds, model.succeeds
    else:
        order = [position_in(model, first, position) for position in range(len(dataset.classes))]
        before, after = first.decisions.predicted, model.decisions.predicted[:, order]
    return np.asarray(2 * before.astype(np.int8) + after)


def tally_by_class(dataset: Dataset, outcomes: Integers, rows: Integers) -> Tally:
    """Tally some rows by their outcome and their true class, in shape (4, classes)."""
    k = len(dataset.classes)
    if dataset.true.ndim == 1:
        positions, outcomes = dataset.true[rows], outcomes[rows]
    else:  # a row counts once for each of its true labels
        among_rows, positions = np.nonzero(dataset.true[rows])
        rows = rows[among_rows]
        outcomes = outcomes[rows, positions]
    cells = dataset.tally_by(outcomes.astype(np.intp) * k + positions, 4 * k, rows)
    return cells.map(lambda sums: sums.reshape(4, k, *sums.shape[1:]))


def recalls_before_and_after(cells: Tally) -> tuple[Floats, Floats]:
    """Return each class's recall by the first model and by the challenger, from its outcomes."""
    weight, total = cells.weight, cells.weight.sum(axis=0)
    before, after = (ratio(weight[side] + weight[BOTH_RIGHT], total) for side in (BROKEN, FIXED))
    return before, after


def resampled_recall_variance(
    comparison: PairedComparison, model: ComparedModel, position: int
) -> Variance:
    """Return the variance of the change in a class's recall, with the thresholds tuned anew."""
    first, recalls = comparison.models[0], comparison.bootstrap.recalls
    changes = recalls(model)[position_in(model, first, position)] - recalls(first)[position]
    return comparison.bootstrap.variance(changes)


def subgroup_changes(
    comparison: PairedComparison, partitions: Sequence[Partition]
) -> list[SubgroupChange]:
    """Test the leading metric in each subgroup, with Holm's adjustment over them all.

    Where one of the two models lacks that metric, they are compared on one that labels have.
    """
    first, *later = comparison.models
    changes: dict[ComparedModel, list[SubgroupChange]] = {model: [] for model in later}
    for partition in partitions:
        for subgroup in partition.subgroups:
            a = on_rows(first, subgroup.rows, comparison.metric)
            for model in later:
                metric, b = comparison.metric, on_rows(model, subgroup.rows, comparison.metric)
                if not all(metric in side.metric_names for side in (first, model)):
                    metric = first.metric_for_labels
                test = subgroup_test(comparison, model, (a, b), metric)
                interval = test.interval(SIGNIFICANCE)
                cells = a.sweep.dataset.tally_by(2 * a.succeeds + b.succeeds, 4)
                change = SubgroupChange(
                    model=model,
                    metric=metric,
                    n=subgroup.n,
                    fixed=float(cells.rows[FIXED]),
                    broken=float(cells.rows[BROKEN]),
                    before=a.value(metric),
                    after=b.value(metric),
                    low=float(interval.low),
                    high=float(interval.high),
                    p_value=test.p_value,
                    partition=partition,
                    subgroup=subgroup,
                    is_private=_reveals_a_price(a, metric, cells.rows),
                )
                changes[model].append(change)
    return _adjusted([change for model in later for change in changes[model]])


def _reveals_a_price(model: ComparedModel, metric: str, by_outcome: Floats) -> bool:
    """Return whether a total, or its change, adds up the prices or weights of only a few rows."""
    if model.costs is None or not METRICS[metric].is_money:
        return False
    both_wrong, fixed, broken, _ = by_outcome
    sizes = both_wrong + fixed, both_wrong + broken, fixed + broken
    is_by_row = bool(model.costs.prices.columns) or model.sweep.dataset.weighted
    return is_by_row and any(0 < size < FEWEST_PRICES for size in sizes)


def on_rows(model: ComparedModel, rows: Integers, metric: str) -> ComparedModel:
    """Return a model on a subgroup's rows. Only its coverage is judged under a confidence floor."""
    return (model if metric == "coverage" else model.without_floor()).part(rows)


def subgroup_test(
    comparison: PairedComparison,
    model: ComparedModel,
    parts: tuple[ComparedModel, ComparedModel],
    metric: str,
) -> PairedTest:
    """Test a later model against the first in a subgroup. `parts` are the two, `on_rows`."""
    (a, b), first = parts, comparison.models[0]
    if math.isnan(b.value(metric) - a.value(metric)):
        return NO_TEST
    if metric in ("roc_auc", "average_precision"):
        return _test_by_rarest_class(a, b, metric)
    test = at_fixed_thresholds(a, b, metric)
    is_tuned = first.is_tuned or model.is_tuned
    if METRICS[metric].is_of_scores or not is_tuned:
        return test
    # The luck of the thresholds moves every subgroup, by about as much as it moves the whole.
    of_whole, scale = comparison.resampled_variance(first, model, metric), 1.0
    if METRICS[metric].is_money:
        scale = float(a.sweep.dataset.total.rows / first.sweep.dataset.total.rows)
    variance = float(test.interval(SIGNIFICANCE).standard_error) ** 2 + of_whole.value * scale**2
    return more_cautious_of(test, t_test(a, b, metric, of_whole._replace(value=variance)))


def _test_by_rarest_class(a: ComparedModel, b: ComparedModel, metric: str) -> PairedTest:
    """Test an area under a curve, with no more evidence than its smallest class can give.

    DeLong's variance is far too small where a subgroup has only a few positives.
    """
    design, support = least_sure([a, b]).design, a.sweep.metrics.confusion.support[:, 0]
    sizes = np.nan_to_num(design.minimum_size(support))
    n = float(sizes[sizes > 0].min() if len(sizes) == 2 else sizes.sum() - sizes.max())
    value, degrees_of_freedom = design.variance_from_rows(
        influence(b, metric) - influence(a, metric)
    )
    variance = Variance(value, min(degrees_of_freedom, max(n - 1, 1)))
    return paired_t_test(b.value(metric) - a.value(metric), variance, n, n)


def _adjusted(changes: list[ChangeT]) -> list[ChangeT]:
    adjusted = holm_adjusted(np.array([change.p_value for change in changes], np.float64))
    return [replace(c, p_adjusted=p) for c, p in zip(changes, adjusted.tolist(), strict=True)]
