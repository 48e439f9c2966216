"""Compare models on the same rows, and test whether they differ by more than noise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._errors import InputError
from accviz._inputs.alignment import indexes_disagree
from accviz._inputs.dataset import Dataset
from accviz._metrics.intervals import Estimate
from accviz._metrics.paired import SIGNIFICANCE, holm_adjusted, paired_difference, paired_p_value
from accviz._tally import Tally


@dataclass(frozen=True)
class ComparedModel:
    """One model, frozen at a threshold."""

    name: str
    sweep: ThresholdSweep

    @classmethod
    def of(cls, name: str, study: Study, threshold: float) -> ComparedModel:
        """Enter a report. A confidence floor is lifted, so that all rows are compared."""
        return cls(name, ThresholdSweep(study, study.without_floor(threshold)))

    def value(self, metric: str) -> float:
        """Give one of its metrics."""
        return self.sweep.value(metric, 0)


@dataclass(frozen=True)
class Pair:
    """What changes from model `a` to model `b`."""

    a: ComparedModel
    b: ComparedModel
    fixed: Tally
    broken: Tally
    difference: Estimate
    p_value: float
    p_adjusted: float

    @property
    def is_clear(self) -> bool:
        """Whether the difference is more than noise."""
        return self.p_adjusted < SIGNIFICANCE


@dataclass(frozen=True)
class PairedComparison:
    """Two or more models on the same rows."""

    models: Sequence[ComparedModel]
    pairs: Sequence[Pair]

    @classmethod
    def of(cls, models: Sequence[ComparedModel]) -> PairedComparison:
        """Test every pair."""
        for model in models:
            model.sweep.dataset.require_rows(f"compare, for {model.name!r},")
        for first, other in combinations(models, 2):
            if fault := _how_rows_differ(first.sweep.dataset, other.sweep.dataset):
                raise InputError(
                    f"{first.name!r} and {other.name!r} cannot be compared: {fault}. Build each "
                    "report from the same rows, in the same order and with the same options."
                )
        models = _with_shared_groups(models)
        dataset = models[0].sweep.dataset
        right = [each.sweep.study.counter.decisions(each.sweep.current).right for each in models]
        changes = []
        for a, b in combinations(range(len(models)), 2):
            cells = dataset.tally_by(2 * right[a] + right[b], 4)
            changes.append((models[a], models[b], (cells[1], cells[2], cells.sum())))
        p_values = np.array([paired_p_value(*counts[:2]) for _, _, counts in changes])
        pairs = [
            Pair(a, b, *counts[:2], paired_difference(*counts), float(raw), float(adjusted))
            for (a, b, counts), raw, adjusted in zip(
                changes, p_values, holm_adjusted(p_values), strict=True
            )
        ]
        return cls(models, pairs)


def _with_shared_groups(models: Sequence[ComparedModel]) -> Sequence[ComparedModel]:
    """Give the groups to the models that lack them, since the rows are the same."""
    given = (each.sweep.dataset.groups for each in models)
    groups = next((each for each in given if each is not None), None)
    if groups is None:
        return models

    def grouped(model: ComparedModel) -> ComparedModel:
        study = model.sweep.study
        if study.dataset.groups is not None:
            return model
        study = Study(replace(study.dataset, groups=groups), study.given_threshold)
        return ComparedModel.of(model.name, study, model.sweep.current)

    return list(map(grouped, models))


def _how_rows_differ(first: Dataset, other: Dataset) -> str | None:
    if len(first.true) != len(other.true):
        return f"one has {len(first.true):,} rows and the other {len(other.true):,}"
    if first.true.shape != other.true.shape:
        return "they have different labels"
    position = {label: i for i, label in enumerate(other.classes.labels)}
    in_other = np.array([position.get(label, -1) for label in first.classes.labels])
    if first.true.ndim == 2:
        is_same = (in_other >= 0).all() and np.array_equal(first.true, other.true[:, in_other])
    else:
        is_same = np.array_equal(in_other[first.true], other.true)
    if not is_same:
        return "their y_true differ"
    mine, theirs = first.require_rows("compare"), other.require_rows("compare")
    if indexes_disagree(mine.index, theirs.index):
        return "their rows have different indexes"
    if (first.origin.dropped or other.origin.dropped) and not mine.index.equals(theirs.index):
        return 'missing="drop" took different rows from each'
    if first.weighted != other.weighted:
        return "only one has sample_weight, so their rows have different weights"
    if not np.allclose(_relative_weights(first), _relative_weights(other), rtol=1e-6, atol=0):
        return "their rows have different weights"
    if first.groups is not None and other.groups is not None:
        my_numbers, their_numbers = (pd.factorize(each)[0] for each in (first.groups, other.groups))
        if (my_numbers != their_numbers).any():
            return "their rows are in different groups"
    positive, other_positive = first.classes.positive, other.classes.positive
    if positive is not None and other_positive is not None and in_other[positive] != other_positive:
        return "they have different positive classes"
    return None


def _relative_weights(dataset: Dataset) -> Floats:
    weights = dataset.weights or Tally.of_rows(np.ones(1))
    return np.stack([weights.rows, weights.weight / weights.weight.max()])
