"""How much a threshold that was chosen on these rows flatters the model, by cross-validation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, best_threshold
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._arrays import Floats, Integers
from accviz._data.dataset import Dataset
from accviz._inputs.columns.prices import Prices
from accviz._stats.resampling import Assignment, assign_to_parts

N_FOLDS = 10  # the "10 folds" of the note in `_findings/tuned.py`

Figures: TypeAlias = dict[str, float]  # the value of each metric


def figures_at(study: Study, threshold: float, goal: ChosenGoal) -> Figures:
    """Return the figures that a goal is about: its one or two metrics, or the cost and saving."""
    metrics = study.metrics(threshold)
    if goal.prices is not None:
        totals = CostTotals(metrics, goal.prices).totals
        return {name: float(total.value[0]) for name, total in totals.items()}
    names = [goal.minimum[0], goal.optimised] if goal.minimum else [goal.optimised]
    return {name: float(metrics.value(name)[0]) for name in names}


def out_of_fold(study: Study, goals: Sequence[ChosenGoal]) -> list[Figures]:
    """Return each goal's figures where every row is cut at the other folds' threshold."""
    price_columns = [column for goal in goals if goal.prices for column in goal.prices.columns]
    rows, weights, fold = assign_folds(study.dataset, price_columns)
    dataset = study.dataset.reassigned(rows, weights)
    dataset = replace(dataset, predicted=dataset.predicted if study.task.defers else None)
    scores = dataset.require_scores("A goal")
    # The decisions, as scores of 0 and 1, so that the usual counters can count them.
    decisions = np.zeros((len(goals), *scores.values.shape), np.float32)
    for number in np.unique(fold):
        held_out, kept = fold == number, np.flatnonzero(fold != number)
        training = Study(dataset.take(kept))
        for goal, flagged in zip(goals, decisions, strict=True):
            prices = goal.prices and goal.prices.take(rows[kept])
            flagged[held_out] = scores.values[held_out] >= _cut(training, goal, prices)
    return [
        figures_at(
            Study(replace(dataset, scores=replace(scores, values=flagged, grid=None))),
            0.5,
            replace(goal, prices=goal.prices and goal.prices.take(rows)),
        )
        for goal, flagged in zip(goals, decisions, strict=True)
    ]


def assign_folds(dataset: Dataset, price_columns: Sequence[Floats]) -> Assignment:
    """Assign the rows to folds, in a way that their order does not change."""
    order = canonical_order(dataset, price_columns)
    return assign_to_parts(dataset, order, N_FOLDS, np.random.default_rng(0))


def canonical_order(dataset: Dataset, price_columns: Sequence[Floats] = ()) -> Integers:
    """Sort the rows by their content."""
    scores = dataset.require_scores("A goal").values
    # Sort by what belongs above the threshold. A class's position would depend on its name.
    if scores.ndim == 2:
        keys = [dataset.true.sum(axis=1), scores.max(axis=1), scores.min(axis=1)]
    else:
        positive = dataset.classes.positive if dataset.task == "binary" else None
        keys = [dataset.true == (dataset.predicted if positive is None else positive), scores]
    keys += [] if dataset.weights is None else [dataset.weights.weight]
    return np.lexsort([*keys, *price_columns][::-1])


def _cut(study: Study, goal: ChosenGoal, prices: Prices | None) -> Floats:
    """Return the goal's cut, or one that no score reaches if it cannot be met."""
    threshold = np.inf
    if study.dataset.total.weight > 0:
        with suppress(OutOfReachError):
            threshold = best_threshold(study, Goal(**goal.arguments | {"cost": prices}))
    counter = study.slider("A goal")
    return counter.cuts(threshold).astype(counter.scores.values.dtype)
