"""The checked and encoded input: all that later layers know of what the user passed."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Integers, Mask
from accviz._data.classes import Classes
from accviz._data.origin import Origin
from accviz._data.tally import Clusters, Tally, tally_by
from accviz._decimals import as_compared
from accviz._errors import InputError
from accviz._text.phrases import LAZY_FRAME, STOP_STREAMING, InPython, Keyword, Sentences

TaskName: TypeAlias = Literal["binary", "multiclass", "multilabel"]
ScoreKind: TypeAlias = Literal["probability", "margin"]

# Fewer rows than this are too few to test, and a figure of theirs could point to a person.
MIN_ROWS = 10
BLOCKS_PER_PERIOD = 4  # about a week, in a month
OTHER = "(other)"  # the name of a pool of subgroups, or of stray labels

# Past `MAX_CLUSTERS` groups, several share a cluster. That many give an interval's width to about
# 3%. Each class is counted in each cluster, so many classes get fewer, down to `MIN_CLUSTERS`.
MAX_CLUSTERS, MIN_CLUSTERS, MAX_CLASS_CLUSTERS = 512, 40, 2048


def max_clusters(n_classes: int) -> int:
    """Return the most clusters that a task with this many classes is counted in."""
    return min(max(MAX_CLASS_CLUSTERS // n_classes, MIN_CLUSTERS), MAX_CLUSTERS)


@dataclass(frozen=True)
class ScoreMatrix:
    """A column of scores for each class, in the user's order of columns, which settles ties."""

    values: Floats
    column_of: Integers  # each class's column


@dataclass(frozen=True)
class ScoreDigest:
    """The metrics that a lazy engine worked out from the raw scores, before it binned them."""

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
    declared: bool  # whether the user or the estimator said which kind they are
    detail: ScoreMatrix | ScoreDigest | None = None
    negative: Floats | None = None  # binary: the other class's probability, where it was given
    overruled: bool = False  # multiclass: whether some prediction is not the top score
    share_overruled: float = 0  # of the rows, where another class scores higher
    grid: Floats | None = None  # binned scores: `values` are the bins' lower edges, from here
    means: Floats | None = None  # binned scores: the weighted mean score in each row's bin

    @property
    def natural_cut(self) -> float:
        """The usual decision threshold: 0.5 for a probability, and 0 for a margin."""
        return 0.5 if self.kind == "probability" else 0.0


@dataclass(frozen=True)
class Pictures:
    """The user's own `images`: arrays, Pillow images or paths."""

    sources: Any
    of_row: Integers | None  # each row's picture, where the rows of a sequence share one
    folder: str  # where relative paths begin


@dataclass(frozen=True)
class Rows:
    """What ties each row back to the user's table."""

    index: pd.Index
    features: pd.DataFrame | None
    # Where rows were dropped or a splitter chose them: each row's position among `n_given`.
    places: Integers | None = None
    n_given: int | None = None
    pictures: Pictures | None = None  # for the rows as they were given
    prices: pd.DataFrame | None = None  # a frame's columns that a goal names, and `features` lacks

    @property
    def given_length(self) -> int:
        """How long a column must be to pair with the rows as they were given."""
        return self.n_given or len(self.index)


@dataclass(frozen=True)
class Subgroups:
    """One column of `by`: each row's subgroup, as its position in `values`."""

    name: Hashable
    codes: Integers
    values: tuple[object, ...]  # the user's own, bands or periods; then OTHER, and None for a gap
    is_over_time: bool = False
    # Where the dates are finer than the periods: which of `BLOCKS_PER_PERIOD` equal parts of its
    # period each row lies in.
    block_of_row: Integers | None = None


@dataclass(frozen=True)
class Reweighting:
    """How `prevalence=` reweighted two classes. Their shares are then fixed, and not sampled."""

    prevalence: float
    factors: tuple[float, ...]  # by which the negatives' and the positives' weights were multiplied
    had_weights: bool  # from `sample_weight`

    def turned_round(self) -> Reweighting:
        """Return this reweighting for a dataset in which the other class is positive."""
        return Reweighting(1 - self.prevalence, self.factors[::-1], self.had_weights)


@dataclass(frozen=True)
class Dataset:
    """The checked input of one report.

    `true` and `predicted` hold positions in `classes`, of shape (n,). For multilabel they are masks
    of shape (n, k). One entry may be an *aggregated row*, which stands for as many identical rows
    as its `weights.rows`: from `counts=`, a confusion matrix or a lazy engine's bin.
    """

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
    assigned_clusters: Clusters | None = None  # in place of `groups`, for a `part` or a resample
    reweighting: Reweighting | None = None
    label_thresholds: tuple[float, ...] | None = None  # multilabel: those that gave `predicted`
    fold_of_row: Integers | None = None  # where a cross-validation tested it
    training: Dataset | None = None  # the model's answers on the rows that it was fitted to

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

        They come from a threshold for each label, or from the top score among several classes.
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
    def row_tally(self) -> Tally:
        """Each row as a tally of its own, also where there are no weights."""
        return self.weights or Tally.of_rows(self.row_weights)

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
        """The tally of all rows."""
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
        """Each row's cluster, or None where the rows are independent.

        Each group is a cluster. Past `max_clusters`, a fixed shuffle shares the groups out.
        """
        if self.groups is None or self.n_groups is None:
            return self.assigned_clusters
        if self.n_groups == len(self.true) and (not self.weights or self.weights.rows.max() <= 1):
            return None
        n, sizes = min(self.n_groups, max_clusters(len(self.classes))), np.bincount(self.groups)
        of_group = np.zeros(len(sizes), np.int16)
        of_group[sizes > 0] = np.random.default_rng(0).permutation(self.n_groups) % n
        return Clusters(of_group[self.groups], n)

    def tally_by(self, keys: Array, size: int, rows: Integers | slice = slice(None)) -> Tally:
        """Tally all the rows, or some, by a key for each from 0 to `size` - 1."""
        return tally_by(keys, size, self.weights_of(rows), self.clusters and self.clusters[rows])

    def sum_by(self, keys: Array, size: int, values: Floats) -> Tally:
        """Sum a value for each row by such a key. The sums are the `weight` of the result."""
        return tally_by(keys, size, Tally.of_rows(values), self.clusters)

    def weights_of(self, rows: Mask | Integers | slice) -> Tally | None:
        """Return the weights of some rows, or None where each counts once."""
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
            fold_of_row=None,
            training=None,
            reweighting=None,  # `prevalence=` does not fix the classes' shares in a subset
            assigned_clusters=self.assigned_clusters and self.assigned_clusters[rows],
        )

    def part(self, rows: Integers) -> Dataset:
        """Keep some rows in the same clusters, so that their tallies add up to the whole's."""
        return replace(
            self.take(rows), groups=None, assigned_clusters=self.clusters and self.clusters[rows]
        )

    def reassigned(
        self, rows: Integers, weights: Tally | None, clusters: Clusters | None = None
    ) -> Dataset:
        """Take some rows with new weights and any new clusters, in place of their groups."""
        return replace(self.take(rows), weights=weights, groups=None, assigned_clusters=clusters)

    @property
    def most_copies(self) -> int:
        """How many times `copied` can repeat the groups, before they would share clusters."""
        return max(max_clusters(len(self.classes)) // self.n_groups, 1) if self.n_groups else 1

    def copied(self, copies: int) -> Dataset:
        """Repeat all the rows, end to end, with each copy of a group as a new group."""
        assert self.groups is not None
        offsets = np.arange(copies)[:, None] * (int(self.groups.max()) + 1)
        rows = np.tile(np.arange(len(self.true)), copies)
        return replace(self.take(rows), groups=(self.groups + offsets).ravel())

    def contradicts_groups_of(self, other: Dataset) -> bool:
        """Return whether both datasets of the same rows have groups, and those differ."""
        if self.groups is None or other.groups is None:
            return False
        return bool((pd.factorize(self.groups)[0] != pd.factorize(other.groups)[0]).any())

    def with_groups_from(self, others: Iterable[Dataset]) -> Dataset:
        """Return this dataset, with the groups of another of the same rows if it has none."""
        grouped = next((dataset for dataset in (self, *others) if dataset.groups is not None), self)
        return self if grouped is self else replace(self, groups=grouped.groups)

    def without_groups(self) -> Dataset:
        """Return the same rows, taken as independent."""
        return replace(self, groups=None, assigned_clusters=None)

    def with_label_thresholds(self, thresholds: tuple[float, ...]) -> Dataset:
        """Return the multilabel dataset whose predictions come from a threshold for each label."""
        values = self.require_scores("threshold").values
        predicted = values >= as_compared(thresholds, values.dtype).astype(values.dtype)
        return replace(self, predicted=predicted, label_thresholds=thresholds)

    def without_predictions(self) -> Dataset:
        """Return the dataset in which one threshold on the scores makes the predictions."""
        return replace(self, predicted=None, label_thresholds=None)

    def require_rows(self, purpose: str, aside: str = "") -> Rows:
        """Return the rows, or raise an error that `purpose` needs them, with `aside` after it."""
        if self.rows is None:
            source = InPython("a lazy frame or a confusion matrix", LAZY_FRAME)
            lack = "needs the rows themselves, and this report has only counts, from "
            raise InputError(
                purpose,
                Sentences(aside, (lack, source, ".")),
                InPython("Build it from rows in memory.", STOP_STREAMING),
            )
        return self.rows

    def require_scores(self, purpose: str, aside: str = "") -> Scores:
        """Return the scores, or raise an error that `purpose` needs them."""
        if self.scores is None:
            raise InputError(
                purpose,
                Sentences(aside, "needs scores, and this report has none."),
                ("Pass ", Keyword("y_score"), "."),
            )
        return self.scores
