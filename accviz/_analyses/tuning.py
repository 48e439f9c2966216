"""How much a threshold that was chosen on these rows flatters the model, by cross-validation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from accviz._analyses.goals import ChosenGoal, Goal, OutOfReachError, best_threshold
from accviz._analyses.study import Study
from accviz._arrays import Floats, Integers
from accviz._inputs.dataset import Dataset
from accviz._metrics.table import Metrics

N_FOLDS = 10


def out_of_fold(study: Study, goals: Sequence[ChosenGoal]) -> list[Metrics]:
    """Give each goal's metrics where every row is cut at the threshold that other folds choose."""
    dataset, fold = _deal(study.dataset)
    dataset = replace(
        dataset, groups=None, predicted=dataset.predicted if study.task.defers else None
    )
    scores = dataset.require_scores("A goal")
    reaches = np.zeros((len(goals), *scores.values.shape), np.float32)
    for number in np.unique(fold):
        held_out = fold == number
        others = Study(dataset.take(np.flatnonzero(~held_out)))
        for goal, own in zip(goals, reaches, strict=True):
            own[held_out] = scores.values[held_out] >= _cut(others, goal)
    return [
        Study(replace(dataset, scores=replace(scores, values=own, grid=None))).metrics(0.5)
        for own in reaches
    ]


def _cut(study: Study, goal: ChosenGoal) -> Floats:
    """Give the goal's cut, or one that no score reaches if it cannot be met."""
    threshold = np.inf
    if study.dataset.total.weight > 0:
        with suppress(OutOfReachError):
            threshold = best_threshold(study, Goal(**goal.arguments))
    counter = study.slider("A goal")
    return counter.cuts(threshold).astype(counter.scores.values.dtype)


def _deal(dataset: Dataset) -> tuple[Dataset, Integers]:
    """Give the rows, sorted so that their order changes nothing, and each one's fold."""
    rng, scores = np.random.default_rng(0), dataset.require_scores("A goal").values
    if dataset.groups is None and dataset.origin.most_tests > 1 and dataset.rows is not None:
        dataset = replace(dataset, groups=pd.factorize(dataset.rows.index)[0])  # a row's tests
    # What belongs above the threshold, and not the class's number, which depends on its name.
    if scores.ndim == 2:
        keys = [dataset.true.sum(axis=1), scores.max(axis=1), scores.min(axis=1)]
    else:
        positive = dataset.classes.positive
        keys = [dataset.true == (dataset.predicted if positive is None else positive), scores]
    keys += [] if dataset.weights is None else [dataset.weights.weight]
    dataset = dataset.take(np.lexsort(keys[::-1]))
    if dataset.groups is not None:  # numbered by where each first comes, and not by its name
        groups, names = pd.factorize(dataset.groups)
        return dataset, rng.permutation(len(names))[groups] % N_FOLDS
    weights = dataset.weights
    if weights is None or weights.rows.max() <= 1:
        return dataset, rng.permutation(len(dataset.true)) % N_FOLDS
    # A line that counts several rows shares them out.
    counts = rng.multinomial(weights.rows.round().astype(int), np.full(N_FOLDS, 1 / N_FOLDS))
    line, fold = np.nonzero(counts)
    shared = weights[line].map(lambda sums: sums * counts[line, fold] / weights.rows[line])
    return replace(dataset.take(line), weights=shared), fold
