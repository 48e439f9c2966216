"""Count the rows and the errors of many candidates at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from accviz._analyses.segments.binned_features import BinnedFeatures, Segment
from accviz._analyses.segments.conditions import PAIRED_BINS, BinnedColumn
from accviz._arrays import Array, Floats, Integers, Mask

# The one or two columns whose conditions make up a set of candidates.
Family: TypeAlias = tuple[BinnedColumn, ...]


class SearchRows:
    """Some rows of the table. Every count is a stack of two: all the rows, and the errors."""

    def __init__(self, positions: Integers, wrong: Mask, counts: Floats | None) -> None:
        self.positions, self._wrong, self._counts = positions, wrong, counts
        self._errors = wrong[positions].astype(np.uint16)
        self._weights = None if counts is None else counts[positions]
        self._keys: dict[BinnedColumn, tuple[Array, Array]] = {}

    @classmethod
    def judged(cls, features: BinnedFeatures, wrong: Mask, judged: Mask | None) -> SearchRows:
        positions = np.arange(len(wrong)) if judged is None else np.flatnonzero(judged)
        return cls(positions, wrong, features.counts)

    @property
    def error_rate(self) -> float:
        return float(np.average(self._errors, weights=self._weights)) if len(self._errors) else 0.0

    def without(self, segment: Segment) -> SearchRows:
        others = self.positions[~np.isin(self.positions, segment.rows)]
        return SearchRows(others, self._wrong, self._counts)

    def sample(self, most: int) -> SearchRows:
        """Draw at most so many rows, the same ones each time."""
        # Counted rows are never sampled: dropping them in clumps would look like a pattern.
        if len(self.positions) <= most or self._counts is not None:
            return self
        drawn = np.random.default_rng(0).choice(self.positions, most, replace=False)
        return SearchRows(np.sort(drawn), self._wrong, None)

    def totals(self, segments: Sequence[Segment]) -> Floats:
        """Count the rows and the errors of each segment."""
        weights = np.zeros(len(self._wrong))
        weights[self.positions] = 1 if self._weights is None else self._weights
        sums = [[w[s.rows].sum() for s in segments] for w in (weights, weights * self._wrong)]
        return np.array(sums, dtype=float)

    def count(self, family: Family) -> Floats:
        """Count (2, candidates) rows and errors of a whole family, in one pass over the rows."""
        if len(family) == 1:
            (column,) = family
            size = len(column.values) + 1
            keys = self._errors * np.intp(size) + column.bins[self.positions].astype(np.intp)
            return column.totals(self._tabulate(keys, size))
        first, second = family
        table = self._tabulate(
            self._pair_keys(first)[0] + self._pair_keys(second)[1], PAIRED_BINS**2
        )
        square = table.reshape(2, PAIRED_BINS, PAIRED_BINS)
        return (first.membership @ square @ second.membership.T).reshape(2, -1)

    def _tabulate(self, keys: Array, size: int) -> Floats:
        table = np.bincount(keys, self._weights, minlength=2 * size).reshape(2, size).astype(float)
        table[0] += table[1]  # from right and wrong to all and wrong
        return table

    def _pair_keys(self, column: BinnedColumn) -> tuple[Array, Array]:
        """Give a column's part in a row's cell number, as first of a pair and as second."""
        if column not in self._keys:
            bins = np.minimum(column.bins[self.positions], PAIRED_BINS - 1).astype(np.uint16)
            self._keys[column] = (self._errors * PAIRED_BINS + bins) * PAIRED_BINS, bins
        return self._keys[column]
