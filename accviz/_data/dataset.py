"""The checked and encoded input: all that later layers know of what the user passed."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._data.classes import Classes
from accviz._data.origin import Origin
from accviz._data.tally import Clusters, Tally, tally_by
from accviz._errors import InputError
from accviz._text.phrases import LAZY_FRAME, STOP_STREAMING, InPython, Keyword, Sentences

TaskName: TypeAlias = Literal["binary", "multiclass", "multilabel"]
ScoreKind: TypeAlias = Literal["probability", "margin"]

# So few rows are too few to test, and a value or a figure of theirs could point to a person.
MIN_ROWS = 10
OTHER = "(other)"  # the name of a pool of subgroups, or of stray labels

# Groups are dealt into at most so many batches, which give an interval's width to about 3%.
# Each class is counted by batch, so many classes get fewer batches, down to the least.
MAX_CLUSTERS, MIN_CLUSTERS, MAX_CLASS_CLUSTERS = 512, 40, 2048


def max_clusters(n_classes: int) -> int:
    """Give how many batches a task of so many classes can afford."""
    return min(max(MAX_CLASS_CLUSTERS // n_classes, MIN_CLUSTERS), MAX_CLUSTERS)


@dataclass(frozen=True)
class ScoreMatrix:
    """One column of scores a class, in the user's order of columns, which settles ties."""

    values: Floats
    column_of: Integers  # for each class


@dataclass(frozen=True)
class ScoreDigest:
    """What an engine worked out from the scores before it binned them."""

    log_loss: float  # NaN for margins
    brier: float
    rank_weights: Floats | None = None  # multiclass: weight whose true class came 1st, 2nd, ...
    one_vs_rest: tuple[Dataset, ...] = ()  # multiclass: each class as a binned binary problem
    variances: tuple[float, float] = (np.nan, np.nan)  # of the log loss and the Brier score


@dataclass(frozen=True)
class Scores:
    """The scores that the slider cuts.

    `values` holds, for each row, the positive class's score (binary), the predicted class's
    score (multiclass) or every label's score (multilabel), in the user's own float type.
    """

    values: Floats
    kind: ScoreKind
    declared: bool  # False where the kind is our guess
    detail: ScoreMatrix | ScoreDigest | None = None
    negative: Floats | None = None  # binary: the other class's probability, where it was given
    overruled: bool = False  # multiclass: whether some prediction is not the top score
    share_overruled: float = 0  # of the rows, where another class scores higher
    grid: Floats | None = None  # binned scores: `values` are the bins' lower edges, from here
    means: Floats | None = None  # binned scores: the weighted mean score in each row's bin

    @property
    def natural_cut(self) -> float:
        """Where a score of this kind changes its mind."""
        return 0.5 if self.kind == "probability" else 0.0


@dataclass(frozen=True)
class Pictures:
    """The user's own `images`: arrays, Pillow images or paths."""

    sources: Any
    of_row: Integers | None  # where a sequence's rows share a picture
    folder: str  # where relative paths begin


@dataclass(frozen=True)
class Rows:
    """What ties each row back to the user's table."""

    index: pd.Index
    features: pd.DataFrame | None
    # Where rows were dropped or a splitter chose them: each one's place among so many given.
    places: Integers | None = None
    n_given: int | None = None
    pictures: Pictures | None = None  # for the rows as they were given

    @property
    def given_length(self) -> int:
        """How long a column must be to pair with the rows as they were given."""
        return self.n_given or len(self.index)


@dataclass(frozen=True)
class Subgroups:
    """One column of `by`: each row's subgroup, as its place among the `values`."""

    name: Hashable
    codes: Integers
    values: tuple[object, ...]  # the user's own, bands or periods; then OTHER, and None for a gap
    is_over_time: bool = False


@dataclass(frozen=True)
class Reweighting:
    """How `prevalence=` weighed a binary task's classes, whose shares are then no longer luck."""

    prevalence: float
    factors: tuple[float, ...]  # by which the negatives' and the positives' weights were multiplied
    had_weights: bool  # from `sample_weight`

    def turned_round(self) -> Reweighting:
        """Give the same, where the other class is the positive one."""
        return Reweighting(1 - self.prevalence, self.factors[::-1], self.had_weights)


@dataclass(frozen=True)
class Dataset:
    """Truth and predictions as class positions: (n,), or an (n, k) mask for multilabel."""

    task: TaskName
    classes: Classes
    true: Array
    predicted: Array | None  # None where only a threshold decides
    scores: Scores | None
    weights: Tally | None  # None where each row counts once
    rows: Rows | None  # None where only counts came: a matrix, or an engine
    origin: Origin = field(default_factory=Origin)
    groups: Integers | None = None  # each row's group, as a number; their names are not kept
    subgroups: tuple[Subgroups, ...] = ()  # the columns of `by`
    assigned_clusters: Clusters | None = (
        None  # the batches, where some whole that these rows are of set them
    )
    reweighting: Reweighting | None = None
    label_thresholds: tuple[float, ...] | None = None  # multilabel: those that gave `predicted`

    @property
    def weighted(self) -> bool:
        """Whether `sample_weight` or `prevalence` was given."""
        return self.weights is not None and self.weights.weighted

    @property
    def is_ignored(self) -> Mask:
        """For each class, whether `ignore=` left out its rows. The model may still predict it."""
        ignored = set(self.origin.ignored_labels)
        if not ignored or self.origin.is_one_vs_rest:  # whose False is not the label 0
            return np.zeros(len(self.classes), bool)
        return np.array([label in ignored for label in self.classes.labels])

    @property
    def has_class_scores(self) -> bool:
        """Whether every class has a score, and not only the predicted one a confidence."""
        is_floor_only = self.task == "multiclass" and self.origin.given_as == "confidence"
        return self.scores is not None and not is_floor_only

    @property
    def awaits_threshold(self) -> bool:
        """Whether it has scores, but judges decisions that no single threshold is meant to give.

        Those are made by a threshold for each label, or by which of many classes scores highest.
        """
        is_one_of_many = self.origin.singled_out == "one of many" and self.predicted is not None
        return is_one_of_many or self.label_thresholds is not None

    @property
    def knows_its_classes(self) -> bool:
        """Whether the user or the model listed them, so that none is just a stray prediction."""
        return bool(self.classes.declared or self.origin.model or self.has_class_scores)

    @property
    def whole_counts(self) -> bool:
        """Whether every cell of a confusion matrix is a whole number of rows."""
        return not self.weighted and self.origin.max_times_tested == 1

    @property
    def row_weights(self) -> Array:
        """Each row's weight, with its count."""
        return np.ones(len(self.true)) if self.weights is None else self.weights.weight

    @property
    def given_weights(self) -> Tally | None:
        """Each row's weight as the user gave it, whatever the `prevalence`."""
        if self.reweighting is None or self.weights is None:
            return self.weights
        if not self.reweighting.had_weights:
            return Tally.of_rows(self.weights.rows)
        is_positive = (self.true == self.classes.positive).astype(np.intp)
        return self.weights.times(1 / np.array(self.reweighting.factors)[is_positive])

    @cached_property
    def total(self) -> Tally:
        """All the rows."""
        if self.clusters is not None:
            return self.tally_by(np.zeros(len(self.true), np.int8), 1).sum()
        if self.weights is None:
            return Tally.of_rows(np.asarray(len(self.true)))
        return self.weights.sum()

    @cached_property
    def n_groups(self) -> int | None:
        """How many groups have rows, where `groups` was given."""
        return None if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    @cached_property
    def clusters(self) -> Clusters | None:
        """The independent units, where they are not the rows."""
        if self.groups is None or self.n_groups is None:
            return self.assigned_clusters
        if self.n_groups == len(self.true) and (not self.weights or self.weights.rows.max() <= 1):
            return None
        n, sizes = min(self.n_groups, max_clusters(len(self.classes))), np.bincount(self.groups)
        of_group = np.zeros(len(sizes), np.int16)
        of_group[sizes > 0] = np.random.default_rng(0).permutation(self.n_groups) % n
        return Clusters(of_group[self.groups], n)

    def tally_by(self, keys: Array, size: int) -> Tally:
        """Tally the rows by a key each, from 0 to `size` - 1."""
        return tally_by(keys, size, self.weights, self.clusters)

    def weights_of(self, rows: Mask | Integers | slice) -> Tally | None:
        """Give the weights of some rows."""
        return None if self.weights is None else self.weights[rows]

    def take(self, rows: Integers) -> Dataset:
        """Keep some rows, with only what counting them needs."""
        scores = self.scores
        if scores is not None:
            scores = Scores(scores.values[rows], scores.kind, scores.declared)
        return replace(
            self,
            true=self.true[rows],
            predicted=None if self.predicted is None else self.predicted[rows],
            scores=scores,
            weights=self.weights_of(rows),
            rows=None,
            groups=None if self.groups is None else self.groups[rows],
            subgroups=(),
            reweighting=None,  # the classes' shares of only some rows are luck again
            assigned_clusters=self.assigned_clusters and self.assigned_clusters[rows],
        )

    def part(self, rows: Integers) -> Dataset:
        """Keep some rows in the same batches, so that their tallies add up to the whole's."""
        return replace(
            self.take(rows), groups=None, assigned_clusters=self.clusters and self.clusters[rows]
        )

    def require_rows(self, purpose: str, aside: str = "") -> Rows:
        """Give the rows, or explain why `purpose`, which any `aside` follows, cannot be served."""
        if self.rows is None:
            source = InPython("a lazy frame or a confusion matrix", LAZY_FRAME)
            lack = "needs the rows themselves, and this report holds only counts, from "
            raise InputError(
                purpose,
                Sentences(aside, (lack, source, ".")),
                InPython("Build it from rows in memory.", STOP_STREAMING),
            )
        return self.rows

    def require_scores(self, purpose: str, aside: str = "") -> Scores:
        """Give the scores, or explain why `purpose` cannot be served."""
        if self.scores is None:
            raise InputError(
                purpose,
                Sentences(aside, "needs scores, and this report has none."),
                ("Pass ", Keyword("y_score"), "."),
            )
        return self.scores
