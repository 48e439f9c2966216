"""How much a threshold that was chosen on these rows flatters the model, by cross-validation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, best_threshold
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._arrays import Floats, Integers
from accviz._data.dataset import Dataset
from accviz._inputs.columns.prices import Prices

N_FOLDS = 10  # the "nine tenths" of the note in `findings/tuned.py`

Figures: TypeAlias = dict[str, float]  # the value of each metric


def figures_at(study: Study, threshold: float, prices: Prices | None) -> Figures:
    """Give the metrics of the predictions, with any saving."""
    metrics = study.metrics(threshold)
    found = {name: float(metrics.value(name)[0]) for name in metrics.names}
    if prices is not None:
        totals = CostTotals(metrics, prices).totals
        found |= {name: float(total.value[0]) for name, total in totals.items()}
    return found


def out_of_fold(study: Study, goals: Sequence[ChosenGoal]) -> list[Figures]:
    """Give each goal's figures where every row is cut at the threshold that other folds choose."""
    columns = [column for goal in goals if goal.prices for column in goal.prices.columns]
    dataset, lines, fold = _deal(study.dataset, columns)
    dataset = replace(
        dataset, groups=None, predicted=dataset.predicted if study.task.defers else None
    )
    scores = dataset.require_scores("A goal")
    reaches = np.zeros((len(goals), *scores.values.shape), np.float32)
    for number in np.unique(fold):
        held_out, kept = fold == number, np.flatnonzero(fold != number)
        others = Study(dataset.take(kept))
        for goal, own in zip(goals, reaches, strict=True):
            prices = goal.prices and goal.prices.take(lines[kept])
            own[held_out] = scores.values[held_out] >= _cut(others, goal, prices)
    return [
        figures_at(
            Study(replace(dataset, scores=replace(scores, values=own, grid=None))),
            0.5,
            goal.prices and goal.prices.take(lines),
        )
        for goal, own in zip(goals, reaches, strict=True)
    ]


def _cut(study: Study, goal: ChosenGoal, prices: Prices | None) -> Floats:
    """Give the goal's cut, or one that no score reaches if it cannot be met."""
    threshold = np.inf
    if study.dataset.total.weight > 0:
        with suppress(OutOfReachError):
            threshold = best_threshold(study, Goal(**goal.arguments | {"cost": prices}))
    counter = study.slider("A goal")
    return counter.cuts(threshold).astype(counter.scores.values.dtype)


def _deal(dataset: Dataset, prices: Sequence[Floats]) -> tuple[Dataset, Integers, Integers]:
    """Give the rows, sorted so that their order changes nothing, their places, and their folds."""
    rng, scores = np.random.default_rng(0), dataset.require_scores("A goal").values
    if dataset.groups is None and dataset.origin.max_times_tested > 1 and dataset.rows is not None:
        dataset = replace(dataset, groups=pd.factorize(dataset.rows.index)[0])  # a row's tests
    # What belongs above the threshold, and not the class's number, which depends on its name.
    if scores.ndim == 2:
        keys = [dataset.true.sum(axis=1), scores.max(axis=1), scores.min(axis=1)]
    else:
        positive = dataset.classes.positive if dataset.task == "binary" else None
        keys = [dataset.true == (dataset.predicted if positive is None else positive), scores]
    keys += [] if dataset.weights is None else [dataset.weights.weight]
    lines = np.lexsort([*keys, *prices][::-1])
    dataset = dataset.take(lines)
    if dataset.groups is not None:  # numbered by where each first comes, and not by its name
        groups, names = pd.factorize(dataset.groups)
        return dataset, lines, rng.permutation(len(names))[groups] % N_FOLDS
    weights = dataset.weights
    if weights is None or weights.rows.max() <= 1:
        return dataset, lines, rng.permutation(len(dataset.true)) % N_FOLDS
    # A line that counts several rows shares them out.
    counts = rng.multinomial(weights.rows.round().astype(int), np.full(N_FOLDS, 1 / N_FOLDS))
    line, fold = np.nonzero(counts)
    shared = weights[line].map(lambda sums: sums * counts[line, fold] / weights.rows[line])
    return replace(dataset.take(line), weights=shared), lines[line], fold
