"""Choose a goal's threshold again in each resample of the rows.

A threshold that was chosen on these rows varies from sample to sample, as the counts at it do. So
each resample picks its own from a few hundred candidates.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import ChosenGoal, flagged_share
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Floats, Integers, Mask, chunks
from accviz._counts import counter_for
from accviz._data.tally import TOLERANCE
from accviz._inputs.columns.prices import Prices
from accviz._metrics.table import Metrics
from accviz._stats.resampling import MAX_COUNTS, N_RESAMPLES, ClusterBootstrap
from accviz._stats.sequential_tests import last_passing_test

# "Near" is within this many times √(positives) ranks, which is 8 standard errors or more.
NEAR = 4


class Resampled(NamedTuple):
    """The figures of some resamples, in arrays that end in (candidates, resamples)."""

    on_the_rows: Metrics  # at the candidates, with no resampling
    metrics: Metrics
    cost: Floats | None
    best: Integers  # the candidate that each resample chooses


@dataclass(frozen=True)
class GoalSearch:
    """The search that led a goal to a `threshold`, to be repeated on resamples."""

    study: Study
    goal: ChosenGoal
    threshold: float

    def candidates(self, n: int) -> Floats:
        """Return rising thresholds at the positives' scores, and last one that no score reaches.

        Up to `n` are near the chosen one, and as many are spread over all the scores.
        """
        ranking, steps = self.study.ranking, np.linspace(-1, 1, n)
        positives, n_rows = ranking.positives, float(ranking.positives.total.rows)
        chosen = positives.rows_below(positives.rank(ranking.cuts(self.threshold)))
        near = chosen + NEAR * np.sqrt(n_rows) * steps * np.abs(steps)  # finest at the middle
        rows = np.concatenate([near, [chosen], np.linspace(0, n_rows, n)]).round()
        return np.union1d(positives.score_of_row(rows), [ranking.lowest, np.inf])

    def in_resamples(self, bootstrap: ClusterBootstrap, n: int) -> Iterator[Resampled]:
        """Yield the figures at `candidates(n)`, for as many resamples at a time as fit."""
        thresholds = self.candidates(min(n, max(n * 100 // len(self.study.dataset.classes), 25)))
        for on_the_rows, metrics, cost in resampled_at(
            thresholds, self.study, self.goal.prices, bootstrap
        ):
            objective = self.objective(metrics.value, thresholds) if cost is None else -cost
            yield Resampled(on_the_rows, metrics, cost, best_candidates(objective))

    def objective(self, value_of: Callable[[str], Floats], thresholds: Floats) -> Floats:
        """Return what the goal maximizes, by threshold and resample, or NaN past a limit."""
        goal = self.goal
        optimized = value_of(goal.optimised)
        if goal.kind == "max_flagged":
            limit = flagged_share(self.study, goal.arguments["max_flagged"])
            return np.where(value_of("flag_rate") <= limit + TOLERANCE, optimized, np.nan)
        if goal.minimum is None:
            return optimized
        metric, minimum = goal.minimum
        values = value_of(metric)
        if goal.is_guarantee and metric in ("precision", "accuracy"):
            return np.where(self._is_guaranteed(minimum, values, thresholds), optimized, np.nan)
        if goal.is_guarantee:  # a tolerance limit is at the same rank in every resample
            minimum = float(self.study.metrics(self.threshold).value(metric)[0])
        return np.where(values >= minimum - TOLERANCE, optimized, np.nan)

    def _is_guaranteed(self, minimum: float, rates: Floats, thresholds: Floats) -> Mask:
        """Run the guarantee's own sequence of tests on each resample's precision or accuracy."""
        study, alpha = self.study, 1 - self.goal.arguments["confidence_level"]
        tp, fp = study.ranking.above(thresholds[::-1])
        last = last_passing_test(
            study.design, tp, fp, study.ranking.total, np.array([minimum]), alpha, rates[::-1]
        )
        return np.asarray(np.arange(len(thresholds))[::-1, None] <= last)


def resampled_at(
    thresholds: Floats, study: Study, prices: Prices | None, bootstrap: ClusterBootstrap
) -> Iterator[tuple[Metrics, Metrics, Floats | None]]:
    """Yield the first three fields of `Resampled`, for as many resamples at a time as fit."""
    dataset = bootstrap.clustered(study.dataset)
    on_the_rows = Metrics(dataset, counts := counter_for(dataset).confusion(thresholds))
    prices = prices and prices.take(bootstrap.rows)
    priced = prices and CostTotals(on_the_rows, prices).priced(prices.of_cell)
    width = min(len(dataset.classes) * len(thresholds), MAX_COUNTS // 2)
    for run in chunks(N_RESAMPLES, width, MAX_COUNTS):
        resample = partial(bootstrap.resample, resamples=run)
        deferred = counts.deferred and resample(counts.deferred)
        metrics = Metrics(dataset, replace(counts.map(resample), deferred=deferred))
        cost = None
        if priced:
            cost = resample(priced).weight / metrics.confusion.total.weight * dataset.total.rows
        yield on_the_rows, metrics, cost


def best_candidates(objective: Floats) -> Integers:
    """Return the candidate with the most in each resample, and of equals the highest."""
    known = np.fmax(objective[::-1], -np.inf)  # in place of NaN
    return np.asarray(len(objective) - 1 - known.argmax(axis=0))
