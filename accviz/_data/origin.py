"""Where the input came from, and what was noticed while reading it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

import pandas as pd

from accviz._arrays import Label
from accviz._data.tally import Tally

GuessedFrom: TypeAlias = Literal[
    "a matrix", "a list of arrays", "lists with no repeats", "narrow masks"
]
Resemblance: TypeAlias = Literal["logits", "log-probabilities", "percentages"]


@dataclass(frozen=True)
class FrozenRule:
    """What a decision rule recorded when it was chosen, for a report that confirms it on new rows.

    `metrics` and `prices` are pairs of a name and a number. A price that differs by row is NaN.
    """

    threshold: float | tuple[float, ...]
    review_from: float | None = None
    metrics: tuple[tuple[str, float], ...] = ()
    prices: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Origin:
    """Facts about how the input was given, for the heading and the findings."""

    title: str | None = None
    model: str | None = None
    method: str | None = None  # the estimator's method that gave the scores
    folds: pd.DataFrame | None = None  # the scores of each fold of a cross-validation
    fold_sizes: Tally | None = None
    max_times_tested: int = 1  # the most times that a splitter tested one row
    singled_out: Literal["one of many", "negative class"] | None = None  # by one_vs_rest
    dropped: int = 0  # rows with a missing value
    given: int | None = None  # rows before any were dropped, where a splitter may not test them all
    is_pooled: bool = False  # from the folds of a cross-validation
    splits_groups: bool = False  # some fold trained on a group that it tested
    is_one_vs_rest: bool = False
    # What told each column of y_score's class, where it had several: the order of `classes`, or
    # something that this argument cannot change, such as their names.
    score_columns: Literal["by classes", "fixed"] | None = None
    misaligned: tuple[str, str] | None = None  # two arguments whose pandas indexes disagree
    ignored: int = 0  # rows whose true label is among those of `ignore`
    ignored_labels: tuple[Label, ...] = ()
    given_as: Literal["logits", "confidence"] | None = None  # what the scores were made from
    scores_resemble: Resemblance | None = None  # where nobody said what kind they are
    n_sequences: int = 0  # that were flattened into rows
    # What the truth came as, where only its shape says whether the task is multilabel.
    guessed_from: GuessedFrom | None = None
    is_frozen: bool = False  # cross-validation could not fit the model anew
    outliers: Label | None = None  # the class that an outlier detector's -1 stands for
    rule: FrozenRule | None = None  # that these rows confirm, and were not used to choose

    @property
    def is_refitted(self) -> bool:
        """Whether the predictions come from models that were trained on each other's test rows."""
        return self.is_pooled and not self.is_frozen
