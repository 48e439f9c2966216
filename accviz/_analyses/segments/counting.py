"""Count the rows and the errors of many candidates at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from accviz._analyses.segments.binned_features import Segment
from accviz._analyses.segments.conditions import PAIRED_BINS, BinnedColumn
from accviz._analyses.segments.evidence import Evidence
from accviz._arrays import Array, Floats, Integers

# The one or two columns whose conditions make up a set of candidates.
Family: TypeAlias = tuple[BinnedColumn, ...]


class SearchRows:
    """Some rows of the table, set against their overall error rate or else `by_score`.

    Every count is a stack: rows and errors, and by score, the sums of each row's expected chance
    of error and of its square.
    """

    def __init__(self, evidence: Evidence, positions: Integers, by_score: bool = False) -> None:
        self.evidence, self.positions, self.by_score = evidence, positions, by_score
        self.errors = evidence.wrong[positions].astype(np.uint16)
        self._counts = None if evidence.counts is None else evidence.counts[positions]
        self._keys: dict[BinnedColumn, tuple[Array, Array]] = {}
        self._bins: dict[BinnedColumn, Array] = {}

    @cached_property
    def error_rate(self) -> float:
        return float(np.average(self.errors, weights=self._counts)) if len(self.errors) else 0.0

    def without(self, segment: Segment) -> SearchRows:
        others = np.delete(self.positions, self.find(segment.rows))
        return SearchRows(self.evidence, others, self.by_score)

    def sample(self, most: int) -> SearchRows:
        """Draw at most this many rows, the same ones each time."""
        # Counted rows are never sampled: dropping them in clumps would look like a pattern.
        if len(self.positions) <= most or self._counts is not None:
            return self
        drawn = np.random.default_rng(0).choice(self.positions, most, replace=False)
        return SearchRows(self.evidence, np.sort(drawn), self.by_score)

    def totals(self, subsets: Sequence[Integers]) -> Floats:
        """Return the stack of counts for each subset, which holds positions in the dataset."""
        terms = [self.counts, self.counts * self.errors, *self._moments]
        sums = [[term[places].sum() for term in terms] for places in map(self.find, subsets)]
        return np.reshape(sums, (len(subsets), len(terms))).T

    @cached_property
    def counts(self) -> Floats:
        """How many rows each position stands for."""
        return np.ones(len(self.positions)) if self._counts is None else self._counts

    @cached_property
    def judged_counts(self) -> Floats:
        """How many judged rows each row of the whole dataset stands for."""
        return self.evidence.judged * self.evidence.row_counts

    @cached_property
    def expected(self) -> Floats:
        """Each row's probability of error under the null hypothesis."""
        if self.by_score:
            return self.evidence.expected[self.positions]
        return np.full(len(self.positions), self.error_rate)

    @cached_property
    def _moments(self) -> list[Floats]:
        return [self.counts * self.expected**power for power in (1, 2) if self.by_score]

    @cached_property
    def _place_of_row(self) -> Integers:
        places = np.full(len(self.evidence.wrong), -1)
        places[self.positions] = np.arange(len(self.positions))
        return places

    def find(self, subset: Integers) -> Integers:
        """Return the indices into `positions` of those of the dataset's rows that are there."""
        places = self._place_of_row[subset]
        return np.asarray(places[places >= 0])

    def count(self, family: Family) -> Floats:
        """Count every candidate of a family, in one pass over the rows."""
        if len(family) == 1:
            (column,) = family
            size = len(column.values) + 1
            keys = self.errors.astype(np.intp) * size + self._bins_of(column)
            return column.totals(self._tabulate(keys, size))
        first, second = family
        table = self._tabulate(
            self._pair_keys(first)[0] + self._pair_keys(second)[1], PAIRED_BINS**2
        )
        square = table.reshape(-1, PAIRED_BINS, PAIRED_BINS)
        return (first.membership @ square @ second.membership.T).reshape(len(table), -1)

    def _tabulate(self, keys: Array, size: int) -> Floats:
        keys = keys.astype(np.intp, copy=False)
        (right, wrong), *moments = (
            np.bincount(keys, terms, 2 * size).reshape(2, size)
            for terms in (self._counts, *self._moments)
        )
        return np.array([right + wrong, wrong, *(moment.sum(axis=0) for moment in moments)], float)

    def _bins_of(self, column: BinnedColumn) -> Array:
        if column not in self._bins:
            is_whole = len(self.positions) == len(column.bins)
            self._bins[column] = column.bins if is_whole else column.bins.take(self.positions)
        return self._bins[column]

    def _pair_keys(self, column: BinnedColumn) -> tuple[Array, Array]:
        """Return a column's part in a row's cell number, as first of a pair and as second."""
        if column not in self._keys:
            bins = np.minimum(self._bins_of(column), PAIRED_BINS - 1).astype(np.uint16)
            self._keys[column] = (self.errors * PAIRED_BINS + bins) * PAIRED_BINS, bins
        return self._keys[column]
